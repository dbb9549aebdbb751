"""The shapes that a map's cells can have, and conversions between their coordinates."""

import math
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.grid.lattice import Lattice, plane_step, point_at, spot_at, spot_under
from engine.grid.neighbours import DIRECTIONS, GROUP, Neighbours, square_neighbours
from engine.kernels import FloatTable, LongTable, kernel

LayoutName: TypeAlias = Literal["square-8", "square-4", "pointy-odd", "pointy-even", "flat-odd", "flat-even"]
_STRAIGHT = [(0, -1), (-1, 0), (1, 0), (0, 1)]
_STEPS = {4: _STRAIGHT, 6: [*_STRAIGHT, (1, -1), (-1, 1)], 8: [*_STRAIGHT, (-1, -1), (1, -1), (-1, 1), (1, 1)]}
_FARTHEST = 1e15


class Layout:
    """Squares with eight or four neighbours, or hexes with pointy or flat tops.

    `odd` and `even` say which rows of pointy hexes are pushed right, or which columns of flat ones down. In the world,
    y grows with the rows, neighbours' centres are `spacing` apart, and cell (0, 0) is centred at half of that.
    Each conversion takes one pair or an array of pairs.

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
        self.is_hex = not name.startswith("square")
        self._steps = _STEPS[6 if self.is_hex else int(name[-1])]
        self._flip = name.startswith("flat")
        self.directions = tuple((r, q) if self._flip else (q, r) for q, r in self._steps)
        """The step of each direction: (dx, dy) on squares, axial (dq, dr) on hexes."""
        self._lattice = lattice_for(self, 1, 1)

    def __repr__(self) -> str:
        return f"Layout({self.name!r})"

    def to_axial(self, cells: ArrayLike) -> NDArray[np.int64]:
        """Axial (q, r), in which a direction is the same step everywhere. On squares that is (x, y) itself."""
        q, r = spot_at(self._lattice, *_whole_pairs(cells))
        return np.stack((r, q) if self._flip else (q, r), axis=-1)

    def from_axial(self, axial: ArrayLike) -> NDArray[np.int64]:
        q, r = _whole_pairs(axial)
        return np.stack(point_at(self._lattice, *((r, q) if self._flip else (q, r))), axis=-1)

    def to_world(self, cells: ArrayLike, spacing: float = 1.0) -> NDArray[np.float64]:
        """The cells' centres."""
        centres = plane_step(self._lattice, *spot_at(self._lattice, *_whole_pairs(cells)))
        return (np.stack(centres, axis=-1) + 0.5) * checked_spacing(spacing)

    def from_world(self, points: ArrayLike, spacing: float = 1.0) -> NDArray[np.int64]:
        """The cells that hold these points. They may be off the map."""
        scaled = _pairs(np.asarray(points, np.float64), "points") / checked_spacing(spacing)
        if not (np.abs(scaled) < _FARTHEST).all():
            raise ValueError(f"points must be numbers within {_FARTHEST:g} cells of the map")
        cells = np.empty(scaled.shape, np.int64)
        _locate(self._lattice, np.ascontiguousarray(scaled.reshape(-1, 2)), cells.reshape(-1, 2))
        return cells

    def neighbours(self, cells: ArrayLike) -> NDArray[np.int64]:
        """An array [..., direction, 2] of the cells one step away. They may be off the map."""
        return self.from_axial(self.to_axial(cells)[..., None, :] + self.directions)

    def rises(self, heights: ArrayLike) -> NDArray[np.float64]:
        """From heights [y, x], how far each step climbs, as an array [y, x, direction]. A step off the map is level.

        >>> Layout("square-4").rises([[0, 5]])[0, 0].tolist()
        [0.0, 0.0, 5.0, 0.0]
        """
        level = np.asarray(heights, np.float64)
        if level.ndim != 2:
            raise ValueError(f"heights must be an array [y, x], not one of shape {level.shape}")
        x, y = _whole_pairs(self.neighbours(np.indices(level.shape)[::-1].transpose(1, 2, 0)))
        inside = (x >= 0) & (x < level.shape[1]) & (y >= 0) & (y < level.shape[0])
        return np.where(inside, level[y * inside, x * inside] - level[..., None], 0.0)


def checked_spacing(spacing: float) -> float:
    if not 0 < spacing < math.inf:
        raise ValueError(f"spacing must be finite and above 0, not {spacing}")
    return float(spacing)


def _pairs(values: NDArray[Any], name: str) -> NDArray[Any]:
    if values.shape[-1:] != (2,):
        raise ValueError(f"{name} must be a pair or an array of pairs, not of shape {values.shape}")
    return values


def _whole_pairs(cells: ArrayLike) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    pairs = _pairs(np.asarray(cells), "cells")
    if pairs.dtype.kind not in "iu":
        raise ValueError(f"cells must be whole numbers, not {pairs.dtype}")
    return pairs[..., 0].astype(np.int64), pairs[..., 1].astype(np.int64)


def lattice_for(layout: Layout, width: int, height: int) -> Lattice:
    steps = layout._steps + [(0, 0)] * (DIRECTIONS - len(layout._steps))
    stride = (height if layout._flip else width) + 2
    return Lattice(
        step_q=np.array([q for q, _ in steps]),
        step_r=np.array([r for _, r in steps]),
        opposite=np.array([steps.index((-q, -r)) for q, r in steps]),
        directions=len(layout._steps),
        width=width,
        height=height,
        stride=stride,
        hexes=layout.is_hex,
        even=layout.name.endswith("even"),
        transposed=layout._flip,
        diagonal_extra=1.0 if len(layout._steps) == GROUP else math.sqrt(2) - 1,
        per_row=1 / (2 * stride - layout.is_hex),
    )


def neighbours_for(lattice: Lattice) -> Neighbours:
    if lattice.directions == DIRECTIONS:
        return square_neighbours(lattice.stride)
    offset = lattice.step_r * lattice.stride + lattice.step_q
    return Neighbours(offset, np.ones(DIRECTIONS), np.zeros_like(offset))


@kernel
def _locate(lattice: Lattice, points: FloatTable, cells: LongTable) -> None:
    for i in range(len(points)):
        q, r = spot_under(lattice, points[i, 0], points[i, 1])
        cells[i, 0], cells[i, 1] = point_at(lattice, q, r)
