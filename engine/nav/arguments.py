"""Checks on callers' arguments. The kernels check nothing, so every public call goes through these first."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.nav.path import Cell

MAX_CELLS = 8192 * 8192
_MIN_VALUE = 1e-30
_MAX_VALUE = 1e30
"""Within these bounds, products and sums of costs, speeds and hit points neither overflow nor round to 0."""
_RANGE = f"from {_MIN_VALUE:g} to {_MAX_VALUE:g}"
_FLOATS = (float, np.floating)
_RULES = {
    "cost": f"costs are above 0 ({_RANGE}): mark a blocked cell with inf, or use NavGrid.from_walkable",
    "step factor": f"factors are above 0 ({_RANGE}): forbid a step with inf",
    "wall_hp": f"hit points are finite (at most {_MAX_VALUE:g}), and 0 where there is no wall",
}


def _is_valid(name: str, values: Any) -> Any:
    if name == "wall_hp":
        return (values >= 0) & (values <= _MAX_VALUE)
    return ((values >= _MIN_VALUE) & (values <= _MAX_VALUE)) | (values == math.inf)


def checked_value(name: str, value: float, point: Sequence[int]) -> float:
    """A cell's cost, step factor or wall_hp."""
    if not _is_valid(name, value):
        raise ValueError(f"{name} is {value} at ({point[0]}, {point[1]}), but {_RULES[name]}")
    return float(value)


def checked_array(name: str, values: ArrayLike, shape: tuple[int, ...] | None = None) -> NDArray[np.float64]:
    """A map's costs, step factors or wall_hp. With no shape given, any array [y, x] will do."""
    array = np.asarray(values)
    if shape is None and (array.ndim != 2 or not 0 < array.size <= MAX_CELLS):
        raise ValueError(f"{name} must be an array [y, x] of 1 to {MAX_CELLS:,} cells, not one of shape {array.shape}")
    if shape is not None and array.shape != shape:
        raise ValueError(f"{name} has shape {array.shape}, but this map needs {shape}")
    array = array.astype(np.float64, copy=False)
    if not (valid := _is_valid(name, array)).all():
        place = np.unravel_index(valid.argmin(), array.shape)
        checked_value(name, float(array[place]), (int(place[1]), int(place[0])))
    return array


def whole_number(value: Any) -> int:
    """An integer, or a float such as 3.0, as an `int`. Anything else raises `TypeError`."""
    if isinstance(value, _FLOATS) and float(value).is_integer():
        return int(value)
    return operator.index(value)


def checked_point(point: Sequence[int], role: str) -> Cell:
    try:
        x, y = point
        return whole_number(x), whole_number(y)
    except (TypeError, ValueError):
        raise ValueError(f"{role} must be a pair of whole numbers (x, y), not {point!r}") from None


def checked_points(points: ArrayLike, role: str) -> NDArray[np.int64]:
    """An array of cells as rows (x, y). A coordinate that is beyond any map may come back smaller, but still beyond."""
    array = np.asarray(points)
    is_table = array.shape[1:] == (2,) and array.dtype.kind in "iuf"
    if not (is_table and np.isfinite(array).all() and (array == np.floor(array)).all()):
        array = np.array([checked_point(point, role) for point in array.tolist()], np.float64).reshape(-1, 2)
    return np.clip(array.astype(np.float64), -1, MAX_CELLS).astype(np.int64)


def checked_goal_values(values: ArrayLike, goal_count: int) -> NDArray[np.float64]:
    array = np.asarray(values)
    if array.shape != (goal_count,) or array.dtype.kind not in "biuf":
        raise ValueError(f"values must hold one number for each of the {goal_count} goals, not {values!r:.60}")
    array = array.astype(np.float64)
    if not (valid := np.abs(array) <= _MAX_VALUE).all():
        index = valid.argmin()
        raise ValueError(f"values[{index}] is {array[index]}, but values are finite (at most {_MAX_VALUE:g} in size)")
    return array


def checked_speed_and_dps(speed: float, dps: float) -> tuple[float, float]:
    if not _MIN_VALUE <= speed <= _MAX_VALUE:
        raise ValueError(f"speed must be finite and above 0 ({_RANGE}), not {speed}")
    if dps != 0 and not _MIN_VALUE <= dps <= _MAX_VALUE:
        raise ValueError(f"dps must be 0, or finite and above 0 ({_RANGE}), not {dps}")
    return float(speed), float(dps)


def checked_count(name: str, count: int, least: int, most: int) -> int:
    if not isinstance(count, int | np.integer) or not least <= count <= most:
        raise ValueError(f"{name} must be a whole number from {least} to {most:,}, not {count!r}")
    return int(count)


def checked_amount(name: str, amount: float, *, zero: bool = True) -> float:
    if not 0 <= amount <= _MAX_VALUE or (amount < _MIN_VALUE and not zero):
        raise ValueError(f"{name} must be finite and {'at least' if zero else 'above'} 0, not {amount}")
    return float(amount)
