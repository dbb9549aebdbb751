"""Units' whole routes as a game reads them."""

from dataclasses import dataclass

import numpy as np

from engine.grid.graph import xy_of
from engine.kernels import NONE, Ints, IntTable, Longs, kernel
from engine.sim.world import World


@dataclass(frozen=True, eq=False)
class Routes:
    """What is left of some units' routes. `routes[i]` is the i-th unit's, as rows (x, y).

    A route begins at the next cell to walk to, and includes the walls that the unit will break on the way.
    """

    cells: IntTable
    """The cells of all the routes, one route after another."""
    starts: Longs
    """Route i is `cells[starts[i] : starts[i + 1]]`."""

    def __len__(self) -> int:
        """How many routes there are."""
        return len(self.starts) - 1

    def __getitem__(self, index: int) -> IntTable:
        index = range(len(self))[index]
        return self.cells[self.starts[index] : self.starts[index + 1]]


def read_routes(world: World, rows: Ints) -> Routes:
    """The routes of the units in these rows of the table."""
    starts = np.zeros(len(rows) + 1, np.int64)
    _measure(world, rows, starts)
    cells = np.empty((starts[-1], 2), np.int32)
    _copy(world, rows, cells)
    return Routes(cells, starts)


@kernel
def _measure(world: World, rows: Ints, starts: Longs) -> None:
    for index in range(len(rows)):
        starts[index + 1] = starts[index]
        node = world.troops.node[rows[index]]
        while node != NONE:
            starts[index + 1] += 1
            node = world.routes.next[node]


@kernel
def _copy(world: World, rows: Ints, cells: IntTable) -> None:
    count = 0
    for unit in rows:
        node = world.troops.node[unit]
        while node != NONE:
            cells[count, 0], cells[count, 1] = xy_of(world.site.graph, world.routes.cell[node])
            count += 1
            node = world.routes.next[node]
