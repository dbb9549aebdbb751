"""Path groups: paths found together keep out of each other's way."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from engine.grid.lattice import index_at
from engine.kernels import FloatTable, Ints, IntTable, ints, kernel
from engine.nav.arguments import checked_amount, checked_count
from engine.nav.locks import Lock
from engine.nav.maps.map_state import MapState
from engine.nav.maps.regions import Regions
from engine.nav.maps.search_graph import SearchGraph
from engine.nav.path import Path
from engine.nav.search.astar import astar
from engine.nav.search.dijkstra import UNLIMITED

MAX_SPREAD = 31


class PathGroup:
    """Spreads paths out: each one makes the cells near it more expensive for the group's later paths.

    Get one from `NavGrid.path_group` for each order to a group of units, and then drop it. The grid is not changed.

    >>> from engine import NavGrid
    >>> group = NavGrid(np.ones((3, 9))).path_group(penalty=1, spread=1)
    >>> sorted(group.find_path((0, 1), (8, 1)).cells[4] for _ in range(3))
    [(4, 0), (4, 1), (4, 2)]
    """

    def __init__(
        self, map_state: MapState, regions: Regions, penalty: float, spread: int, pace: tuple[float, float]
    ) -> None:
        self._map = map_state
        self._regions = regions
        self._pace = pace
        self._penalty = checked_amount("penalty", penalty)
        if checked_count("spread", spread, 1, MAX_SPREAD) % 2 == 0:
            raise ValueError(f"spread is the side of a box centred on the path, so it must be odd, not {spread}")
        self._reach = int(spread) // 2
        self._crowding = np.zeros(map_state.cell_count)
        self._last_path = ints(map_state.cell_count)
        self._path_count = 0
        self._lock = Lock()
        self._version: int | None = None

    @property
    def crowding(self) -> FloatTable:
        """An array [y, x] of the penalties so far, as a share of each cell's cost."""
        return self._map.on_map(self._crowding).copy()

    def find_path(self, start: Sequence[int], goal: Sequence[int]) -> Path | None:
        """Find the group's next path.

        Args:
            start: The cell (x, y) to start from.
            goal: The cell (x, y) to reach.

        Returns:
            The path, whose `cost` leaves out the penalties, or None if there is none.
        """
        map_state = self._map
        ends = map_state.cell(start, "start"), map_state.cell(goal, "goal")
        if not self._regions.may_connect(*ends):
            return None
        with self._lock:
            return self._next_path(*ends)

    def _next_path(self, start: int, goal: int) -> Path | None:
        map_state = self._map
        if self._version != map_state.edits.version:
            self._board = dataclasses.replace(map_state.search_graph, crowding=self._crowding, uniform=False)
            self._version = map_state.edits.version
        scratch = map_state.workspace.take()
        count, cost, expanded = astar(scratch, self._board, start, goal, *self._pace, UNLIMITED, False)
        self._path_count += 1
        _add_crowding(
            self._board, scratch.points[:count], self._reach, self._penalty, self._last_path, self._path_count
        )
        path = map_state.path(scratch.points[:count], cost, *self._pace, expanded) if count else None
        map_state.workspace.append(scratch)
        return path


@kernel
def _add_crowding(
    search_graph: SearchGraph, points: IntTable, reach: int, penalty: float, last_path: Ints, path: int
) -> None:
    """Add the penalty to a path's cells, and a third of it to those beside. An even band would leave lanes unused."""
    lattice = search_graph.lattice
    for i in range(len(points)):
        cell = index_at(lattice, points[i, 0], points[i, 1])
        search_graph.crowding[cell] += penalty
        last_path[cell] = path
    for i in range(len(points)):
        for y in range(max(points[i, 1] - reach, 0), min(points[i, 1] + reach + 1, lattice.height)):
            for x in range(max(points[i, 0] - reach, 0), min(points[i, 0] + reach + 1, lattice.width)):
                cell = index_at(lattice, x, y)
                if last_path[cell] != path:
                    search_graph.crowding[cell] += penalty / 3
                    last_path[cell] = path
