"""Checks on the arguments of `Crowd`'s methods. The kernels behind them check nothing."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.kernels import Bools, Floats, FloatTable, Ints

LARGEST = 1e9


def _numbers(name: str, values: ArrayLike) -> NDArray[Any]:
    array = np.asarray(values)
    if array.dtype.kind not in "iuf":
        raise ValueError(f"{name} must be numbers, not {values!r:.60}")
    return array


def checked_units(units: ArrayLike, active: Bools, name: str = "units") -> Ints:
    """The ids named by one id, a list of ids, or a mask with an entry for each row of the crowd's arrays."""
    array = np.atleast_1d(units)
    if array.dtype == bool and array.shape == active.shape:
        return np.flatnonzero(array & active).astype(np.int32)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise ValueError(f"{name} must be an id, a list of ids or a mask of {len(active)} booleans, not {units!r:.60}")
    known = (array >= 0) & (array < len(active))
    known[known] = active[array[known].astype(np.intp)]
    if not known.all():
        raise ValueError(f"there is no unit {array[known.argmin()]} in this crowd")
    return array.astype(np.int32)


def checked_points(name: str, points: ArrayLike, count: int | None = None) -> FloatTable:
    """An array of rows (x, y). If a count is given, a single point is repeated that many times."""
    array = _numbers(name, points)
    rows = array.reshape(-1, 2) if array.shape in ((2,), (0,)) else array
    if rows.ndim != 2 or rows.shape[1] != 2 or (count is not None and len(rows) not in (1, count)):
        size = "n" if count is None else count
        raise ValueError(f"{name} must be a point (x, y) or an array [{size}, 2], not one of shape {array.shape}")
    if not (valid := (np.abs(rows) <= LARGEST).all(axis=1)).all():
        raise ValueError(f"{name} must be finite and within {LARGEST:g}, not {tuple(rows[valid.argmin()].tolist())}")
    return np.broadcast_to(rows, (len(rows) if count is None else count, 2)).astype(np.float64, order="C")


def checked_amounts(name: str, values: ArrayLike, count: int, least: float = 0.0, most: float = LARGEST) -> Floats:
    """An array of `count` numbers, from either one number for all or one for each."""
    array = _numbers(name, values)
    if array.shape not in ((), (count,)):
        raise ValueError(f"{name} must be one number or {count}, not an array of shape {array.shape}")
    if not (valid := (array >= least) & (array <= most)).all():
        raise ValueError(f"{name} must be from {least:g} to {most:g}, not {array.flat[valid.argmin()]}")
    return np.full(count, array, np.float64)


def checked_number(name: str, value: float, least: float = 0.0, most: float = LARGEST) -> float:
    return float(checked_amounts(name, value, 1, least, most)[0])


def checked_choice(name: str, value: str, options: Sequence[str]) -> int:
    if value not in options:
        raise ValueError(f"{name} must be one of {', '.join(options)}, not {value!r}")
    return options.index(value)
