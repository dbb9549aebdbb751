"""What searches return."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

from engine.kernels import IntTable

Cell: TypeAlias = tuple[int, int]
"""A cell's coordinates (x, y), counted from 0 at the top left."""


class Cells(Sequence[Cell]):
    """A read-only sequence of (x, y), equal to a list of the same. `np.asarray` gives its array [n, 2] with no copy.

    >>> cells = Cells(np.array([[0, 0], [1, 0]]))
    >>> cells == [(0, 0), (1, 0)], cells[-1], np.asarray(cells).shape
    (True, (1, 0), (2, 2))
    """

    __slots__ = ("_array",)

    def __init__(self, array: IntTable) -> None:
        self._array = array

    def __reduce__(self) -> tuple[object, tuple[IntTable]]:
        return Cells, (self._array,)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        # This is the only way to the array, so it is locked here and searches are spared the time.
        self._array.setflags(write=False)
        return np.array(self._array, dtype, copy=copy)

    def __len__(self) -> int:
        """The number of cells."""
        return len(self._array)

    @overload
    def __getitem__(self, index: int) -> Cell: ...
    @overload
    def __getitem__(self, index: slice) -> "Cells": ...
    def __getitem__(self, index: int | slice) -> "Cell | Cells":
        if isinstance(index, slice):
            return Cells(self._array[index])
        return self._array.item(index, 0), self._array.item(index, 1)

    def __iter__(self) -> Iterator[Cell]:
        return zip(*self._array.T.tolist(), strict=True)

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, Cells | list | tuple) else NotImplemented

    def __repr__(self) -> str:
        return repr(list(self))


@dataclass(slots=True)
class Path:
    """A path from one cell to another, step by step."""

    cells: Cells
    """The cells (x, y) from the start to the goal, both included."""
    cost: float
    """The seconds that it takes at `speed`, breaking walls included. At speed 1 that is also its weighted length."""
    breaks: list[Cell]
    """The walls to break, in the order in which the path meets them."""
    speed: float = 1.0
    """The speed that the path was found for, in cells per second."""
    expanded: int = field(default=0, compare=False)
    """The cells and abstract nodes that the search expanded; 0 if the path was read from a field or a cache."""


@dataclass(slots=True)
class Waypoints:
    """A path of straight lines between the centres of cells."""

    cells: Cells
    """The cells (x, y) at which the path starts, turns and ends."""
    cost: float
    """Seconds if it came from `NavGrid.smooth`, and the length in cells if it came from a `CornerGraph`."""
    expanded: int = field(default=0, compare=False)
    """How many corners the search expanded, or 0 for a smoothed path."""
