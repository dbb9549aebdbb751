"""The checks between `Raid`'s callers and the kernels, which check nothing."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.grid.graph import Graph
from engine.kernels import Floats, FloatTable, Longs
from engine.scenario import limits


def _numbers(name: str, values: ArrayLike) -> NDArray[Any]:
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} must be numbers, in rows of equal length") from None
    if array.dtype.kind not in "iuf":
        raise ValueError(f"{name} must be numbers, in a list or an array, not {values!r:.60}")
    return array


def _range_in_words(least: float, most: float) -> str:
    return f"at most {most:g}" if least == -math.inf else f"from {least:g} to {most:g}"


def checked_ids(units: ArrayLike) -> Longs:
    """One id, or a flat list of them."""
    ids = _numbers("units", units)
    if ids.ndim > 1 or (ids.size and ids.dtype.kind == "f"):
        raise ValueError(f"units must be an id or a flat list of ids, which are whole numbers, not {units!r:.60}")
    return np.array(ids, np.int64, ndmin=1)


def checked_positions(graph: Graph, positions: ArrayLike) -> FloatTable:
    """Rows (x, y) of points on the map. One pair on its own is one row."""
    points = _numbers("positions", positions)
    if points.size and (points.ndim not in (1, 2) or points.shape[-1] != 2):
        raise ValueError(f"positions must be rows of (x, y), not an array of shape {points.shape}")
    points = np.array(points, np.float64, order="C").reshape(-1, 2)
    on_map = (points >= 0) & (points < (graph.width, graph.height))
    if not on_map.all():
        row = int(on_map.all(axis=1).argmin())
        x, y = points[row]
        raise ValueError(
            f"position {row} is ({x:g}, {y:g}), which is off the map: "
            f"x is from 0 to under {graph.width}, and y from 0 to under {graph.height}"
        )
    return points


def checked_column(name: str, values: ArrayLike, count: int, least: float, most: float) -> Floats:
    """One number for all of `count` units, or one for each."""
    array = _numbers(name, values)
    if array.ndim and array.shape != (count,):
        raise ValueError(f"{name} must be one number, or one for each of {count} units, not of shape {array.shape}")
    in_range = (array >= least) & (array <= most)
    if not in_range.all():
        raise ValueError(f"{name} must be {_range_in_words(least, most)}, not {array.flat[in_range.argmin()]:g}")
    return np.full(count, array, np.float64)


def checked_number(name: str, value: float, least: float, most: float) -> float:
    if isinstance(value, bool) or not isinstance(value, float | int | np.floating | np.integer):
        raise ValueError(f"{name} must be a number, not {value!r:.60}")
    if not least <= value <= most:
        raise ValueError(f"{name} must be {_range_in_words(least, most)}, not {value}")
    return float(value)


def checked_flag(name: str, value: bool) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, not {value!r:.60}")
    return bool(value)


def checked_dps(name: str, values: ArrayLike, count: int) -> Floats:
    dps = checked_column(name, values, count, 0, limits.DPS)
    if ((dps > 0) & (dps < limits.MIN_RATE)).any():
        raise ValueError(f"{name} must be at least {limits.MIN_RATE}, or 0 for a unit that does no damage")
    return dps
