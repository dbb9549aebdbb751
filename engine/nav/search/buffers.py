"""Scratch buffers for the library's searches."""

import weakref

import numpy as np

from engine.grid.neighbours import DIRECTIONS
from engine.kernels import Bundle, Bytes, Ints, IntTable, Longs
from engine.nav.search.bucket_queue import ENTRY, Entries
from engine.nav.search.dijkstra import Search, new_search
from engine.nav.search.node_search import NodeSearch, new_visits

MAX_BATCH = 16
"""The most cells that A* expands together. Even the smallest map's `Search.batch` holds more."""


class Scratch(Bundle):
    search: Search
    field_search: Search
    """A search that shares the queue of `search` but writes straight into a flow field's costs."""
    nodes: NodeSearch
    """For searches that touch few cells, and so should not clear them all. It shares that queue too, and `route`."""
    entered_by: Bytes
    """For each cell that A* has reached: the direction it was entered in, and whether it is closed."""
    batch_moves: Longs
    """The moves to try from one batch of A*: a byte for each cell, and eight cells to a word."""
    improved: Entries
    """The cells that one batch of A* has improved."""
    route: Ints
    points: IntTable
    """The last path found, as rows (x, y)."""


def new_scratch(cell_count: int) -> Scratch:
    search = new_search(cell_count)
    route = np.empty(cell_count, np.int32)
    return Scratch(
        search=search,
        field_search=Search(search.costs, search.frontier, search.batch, search.improves),
        nodes=NodeSearch(new_visits(cell_count), search.frontier, route),
        entered_by=np.zeros(cell_count, np.uint8),
        batch_moves=np.zeros(MAX_BATCH // 8, np.int64),
        improved=np.empty(MAX_BATCH * DIRECTIONS, ENTRY),
        route=route,
        points=np.empty((cell_count, 2), np.int32),
    )


class Workspace(list[Scratch]):
    """A pool of idle buffers: `take` one, and `append` it when done. It grows to the number of concurrent searches.

    Grids of one size share a pool, which keeps the buffers in the CPU's cache.
    """

    def __init__(self, cell_count: int) -> None:
        self._cell_count = cell_count

    def take(self) -> Scratch:
        try:
            return self.pop()
        except IndexError:
            return new_scratch(self._cell_count)

    def __reduce__(self) -> tuple[object, tuple[int]]:
        return workspace_for, (self._cell_count,)


_IN_USE: weakref.WeakValueDictionary[int, Workspace] = weakref.WeakValueDictionary()


def workspace_for(cell_count: int) -> Workspace:
    return _IN_USE.setdefault(cell_count, Workspace(cell_count))
