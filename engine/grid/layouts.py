"""The shapes that a map's cells can have, and conversions between their coordinates."""

import math
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.grid.lattice import Lattice, axial_from_xy, axial_under, world_offset, xy_from_axial
from engine.grid.neighbours import DIRECTIONS, GROUP_SIZE, Neighbours, square_neighbours
from engine.kernels import FloatTable, LongTable, kernel

LayoutName: TypeAlias = Literal[
    "square-8", "square-4", "pointy-odd", "pointy-even", "flat-odd", "flat-even", "square-8-cut"
]
"""The name of a cell shape. `Layout` explains each."""
_STRAIGHT = [(0, -1), (-1, 0), (1, 0), (0, 1)]
_STEPS = {4: _STRAIGHT, 6: [*_STRAIGHT, (1, -1), (-1, 1)], 8: [*_STRAIGHT, (-1, -1), (1, -1), (-1, 1), (1, 1)]}
_MAX_COORDINATE = 1e15
"""Beyond about this many cells, a float can no longer tell neighbouring cells apart."""


class Layout:
    """The shape of a map's cells, and conversions between cell, axial and world coordinates.

    Each conversion takes one pair or an array of pairs, and returns the same shape. In the world, y grows with the
    rows, the centres of neighbours are `spacing` apart, and cell (0, 0) is centred at half of `spacing`.

    Args:
        name: "square-8" or "square-4" for squares with that many neighbours. With "square-8-cut" a diagonal step may
            also cut a corner, or pass between two blocked cells. Hexes have "pointy" or "flat" tops, and "-odd" or
            "-even" says which rows of pointy hexes are shifted right, or which columns of flat ones down.

    >>> hexes = Layout("pointy-odd")
    >>> hexes.to_axial((3, 2)).tolist(), hexes.to_world((0, 1), spacing=10).round(1).tolist()
    ([2, 2], [10.0, 13.7])
    >>> hexes.from_world((10, 13), spacing=10).tolist()
    [0, 1]
    """

    def __init__(self, name: LayoutName = "square-8") -> None:
        if name not in get_args(LayoutName):
            raise ValueError(f"layout must be one of {', '.join(get_args(LayoutName))}, not {name!r}")
        self.name = name
        """The `LayoutName` that this layout was made with."""
        self.is_hex = not name.startswith("square")
        """Whether the cells are hexes."""
        self._steps = _STEPS[6 if self.is_hex else int(name.split("-")[1])]
        self._transposed = name.startswith("flat")
        self.directions = tuple((r, q) if self._transposed else (q, r) for q, r in self._steps)
        """The step of each direction: (dx, dy) on squares, axial (dq, dr) on hexes."""
        self._lattice = lattice_for(self, 1, 1)

    def __repr__(self) -> str:
        return f"Layout({self.name!r})"

    def to_axial(self, cells: ArrayLike) -> NDArray[np.int64]:
        """Convert cells to axial coordinates (q, r), in which a direction is the same step everywhere.

        Args:
            cells: Whole numbers (x, y). On squares they come back unchanged.
        """
        q, r = axial_from_xy(self._lattice, *_integer_pairs(cells))
        return np.stack((r, q) if self._transposed else (q, r), axis=-1)

    def from_axial(self, axial: ArrayLike) -> NDArray[np.int64]:
        """Convert axial coordinates to cells (x, y).

        Args:
            axial: Whole numbers (q, r).
        """
        q, r = _integer_pairs(axial)
        return np.stack(xy_from_axial(self._lattice, *((r, q) if self._transposed else (q, r))), axis=-1)

    def to_world(self, cells: ArrayLike, spacing: float = 1.0) -> NDArray[np.float64]:
        """The world positions of the centres of cells.

        Args:
            cells: Whole numbers (x, y).
            spacing: The distance between the centres of neighbours, in world units. Finite and above 0.
        """
        centres = world_offset(self._lattice, *axial_from_xy(self._lattice, *_integer_pairs(cells)))
        return (np.stack(centres, axis=-1) + 0.5) * checked_spacing(spacing)

    def from_world(self, points: ArrayLike, spacing: float = 1.0) -> NDArray[np.int64]:
        """The cells that hold world positions. They may be off the map.

        Args:
            points: World positions (x, y), within 1e15 cells of the origin.
            spacing: The distance between the centres of neighbours, in world units. Finite and above 0.
        """
        scaled = _pairs(np.asarray(points, np.float64), "points") / checked_spacing(spacing)
        if not (np.abs(scaled) < _MAX_COORDINATE).all():
            raise ValueError(f"points must be numbers within {_MAX_COORDINATE:g} cells of the map")
        cells = np.empty(scaled.shape, np.int64)
        _locate(self._lattice, np.ascontiguousarray(scaled.reshape(-1, 2)), cells.reshape(-1, 2))
        return cells

    def neighbours(self, cells: ArrayLike) -> NDArray[np.int64]:
        """The cells one step away, as an array [..., direction, 2]. They may be off the map.

        Args:
            cells: Whole numbers (x, y).
        """
        return self.from_axial(self.to_axial(cells)[..., None, :] + self.directions)

    def rises(self, heights: ArrayLike) -> NDArray[np.float64]:
        """How far each step climbs, as an array [y, x, direction] from which to make `step_factors`.

        Args:
            heights: An array [y, x] in any unit. A step off the map counts as level.

        >>> Layout("square-4").rises([[0, 5]])[0, 0].tolist()
        [0.0, 0.0, 5.0, 0.0]
        """
        level = np.asarray(heights, np.float64)
        if level.ndim != 2:
            raise ValueError(f"heights must be an array [y, x], not one of shape {level.shape}")
        all_cells = np.indices(level.shape)[::-1].transpose(1, 2, 0)
        x, y = _integer_pairs(self.neighbours(all_cells))
        inside = (x >= 0) & (x < level.shape[1]) & (y >= 0) & (y < level.shape[0])
        reached = level[np.where(inside, y, 0), np.where(inside, x, 0)]
        return np.where(inside, reached - level[..., None], 0.0)


def checked_spacing(spacing: float) -> float:
    if not 0 < spacing < math.inf:
        raise ValueError(f"spacing must be finite and above 0, not {spacing}")
    return float(spacing)


def _pairs(values: NDArray[Any], name: str) -> NDArray[Any]:
    if values.shape[-1:] != (2,):
        raise ValueError(f"{name} must be a pair or an array of pairs, not of shape {values.shape}")
    return values


def _integer_pairs(cells: ArrayLike) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    pairs = _pairs(np.asarray(cells), "cells")
    if pairs.dtype.kind == "f":
        is_whole = (pairs == np.floor(pairs)) & (np.abs(pairs, dtype=np.float64) < _MAX_COORDINATE)
        if not is_whole.all():
            raise ValueError(f"cells must be whole numbers, not {pairs[~is_whole][0]}")
    elif pairs.dtype.kind not in "iu":
        raise ValueError(f"cells must be whole numbers, not {pairs.dtype}")
    return pairs[..., 0].astype(np.int64), pairs[..., 1].astype(np.int64)


def lattice_for(layout: Layout, width: int, height: int) -> Lattice:
    steps = layout._steps + [(0, 0)] * (DIRECTIONS - len(layout._steps))
    stride = (height if layout._transposed else width) + 2
    return Lattice(
        step_q=np.array([q for q, _ in steps]),
        step_r=np.array([r for _, r in steps]),
        opposite=np.array([steps.index((-q, -r)) for q, r in steps]),
        directions=len(layout._steps),
        width=width,
        height=height,
        stride=stride,
        is_hex=layout.is_hex,
        even=layout.name.endswith("even"),
        transposed=layout._transposed,
        diagonal_extra=1.0 if len(layout._steps) == GROUP_SIZE else math.sqrt(2) - 1,
        inverse_row_pitch=1 / (2 * stride - layout.is_hex),
    )


def cuts_corners(layout: Layout) -> bool:
    return layout.name == "square-8-cut"


def neighbours_for(layout: Layout, lattice: Lattice) -> Neighbours:
    if lattice.directions == DIRECTIONS:
        neighbours = square_neighbours(lattice.stride)
        if cuts_corners(layout):
            neighbours.flank[:] = 0
        return neighbours
    offset = lattice.step_r * lattice.stride + lattice.step_q
    return Neighbours(offset, np.ones(DIRECTIONS), np.zeros_like(offset))


@kernel
def _locate(lattice: Lattice, points: FloatTable, cells: LongTable) -> None:
    for i in range(len(points)):
        q, r = axial_under(lattice, points[i, 0], points[i, 1])
        cells[i, 0], cells[i, 1] = xy_from_axial(lattice, q, r)
