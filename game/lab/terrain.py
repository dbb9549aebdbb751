"""A map that can be painted. It keeps the cell kinds that are drawn in step with the `NavGrid` that is searched."""

import math

import numpy as np
from numpy.typing import NDArray

from assets_code.tiles import Style
from engine import Layout, NavGrid
from engine.grid.kinds import BLOCKED, BREAKABLE, PASSABLE, registered_kinds

Cell = tuple[int, int]
Kinds = NDArray[np.uint8]

KINDS = list(registered_kinds().values())
STYLES: list[Style] = [(kind.pattern, kind.colour) for kind in KINDS]
COSTS = np.array([math.inf if kind.access == BLOCKED else kind.cost for kind in KINDS])
HIT_POINTS = np.array([kind.hp for kind in KINDS], np.float64)

# The Lab paints with a few of the registered kinds. These are their indices in `KINDS`.
OPEN = 0
SLOW = [index for index, kind in enumerate(KINDS) if kind.access == PASSABLE and kind.cost > 1][:2]
SOLID = [index for index, kind in enumerate(KINDS) if kind.access == BLOCKED][:2]
WALL = [index for index, kind in enumerate(KINDS) if kind.access == BREAKABLE][1]
BRUSHES = (OPEN, *SLOW, *SOLID, WALL)


def walkable(kinds: Kinds) -> NDArray[np.bool_]:
    """Return which of these cells a unit can walk on without breaking anything."""
    return (np.isfinite(COSTS) & (HIT_POINTS == 0))[kinds]


class Terrain:
    """A tool's map, on squares or hexes."""

    def __init__(self, kinds: Kinds, layout: Layout | None = None) -> None:
        self.kinds = kinds
        self.layout = layout or Layout()
        self.grid = NavGrid(COSTS[kinds], HIT_POINTS[kinds], layout=self.layout)
        self.version = 0
        self.centres = self.layout.to_world(np.indices(kinds.shape)[::-1].transpose(1, 2, 0))
        """The world position of each cell's centre, indexed [y, x]."""
        width, height = np.ceil(self.centres.max(axis=(0, 1)) + 0.5).astype(int).tolist()
        self.size: tuple[int, int] = width, height

    def cell_under(self, point: NDArray[np.float64]) -> Cell:
        """Return the cell of the map that is nearest to a world position."""
        x, y = self.layout.from_world(point).clip(0, (self.grid.width - 1, self.grid.height - 1)).tolist()
        return x, y

    def centre(self, cell: Cell) -> NDArray[np.float64]:
        return self.centres[cell[1], cell[0]]

    def is_walkable(self, cell: Cell) -> bool:
        return bool(walkable(self.kinds[cell[1], cell[0]]))

    def stroke(self, start: NDArray[np.float64], end: NDArray[np.float64], radius: float) -> NDArray[np.bool_]:
        """Return a mask of the cells that a round brush covers as it moves from `start` to `end`."""
        direction = end - start
        offsets = self.centres - start
        along = (offsets @ direction / max(float(direction @ direction), 1e-9)).clip(0, 1)
        return np.linalg.norm(offsets - along[..., None] * direction, axis=-1) <= radius

    def paint(self, covered: NDArray[np.bool_], kind: int) -> bool:
        """Set the covered cells to a kind, and return whether any changed.

        The grid is edited one cell at a time, so that it can repair its cached searches.
        """
        changed = np.argwhere(covered & (self.kinds != kind)).tolist()
        for y, x in changed:
            self.grid.set_cell((x, y), COSTS[kind], HIT_POINTS[kind])
        self.kinds[covered] = kind
        if changed:
            self.version += 1
        return bool(changed)
