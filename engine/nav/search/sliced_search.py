"""An A* search that runs a few cells at a time."""

import math
from typing import Any

from engine.kernels import NONE
from engine.nav.arguments import checked_count
from engine.nav.locks import Lock
from engine.nav.maps.map_state import MapState
from engine.nav.maps.regions import Regions
from engine.nav.path import Cells, Path
from engine.nav.search.astar import CLOSED, astar
from engine.nav.search.bucket_queue import restore_queue, save_queue
from engine.nav.search.dijkstra import UNLIMITED


class SlicedSearch:
    """An exact A* search that runs a few cells at a time. Get one from `NavGrid.search`.

    If the grid is edited before the search is done, it starts again.

    >>> from engine import NavGrid
    >>> search = NavGrid([[1] * 6]).search((0, 0), (5, 0))
    >>> search.step(2), search.closed_cells, search.open_cells
    (False, [(0, 0), (1, 0)], [(2, 0)])
    >>> search.step(100), search.path.cost
    (True, 5.0)
    """

    def __init__(self, map_state: MapState, regions: Regions, ends: tuple[int, int], pace: tuple[float, float]) -> None:
        self._map = map_state
        self._regions = regions
        self._ends = ends
        self._pace = pace
        self._lock = Lock()
        self._scratch = map_state.workspace.take()
        self._log = map_state.edits if pace[1] else map_state.walking_edits
        self.path: Path | None = None
        """The cheapest path once the search is done. It is None until then, and if there is no path."""
        self.expanded = 0
        """How many cells have been expanded so far, restarts included."""
        self._start()

    def __del__(self) -> None:
        self._map.workspace.append(self._scratch)

    def __getstate__(self) -> dict[str, Any]:
        """Save only the part of the pooled buffers that this search has used."""
        search = self._scratch.search
        used = slice(search.first, search.end)
        progress = (used, search.costs[used], self._scratch.entered_by[used], save_queue(search.frontier))
        return vars(self) | {"_scratch": progress}

    def __setstate__(self, state: dict[str, Any]) -> None:
        used, costs, entered_by, queue = state["_scratch"]
        scratch = state["_map"].workspace.take()
        vars(self).update(state, _scratch=scratch)
        search = scratch.search
        search.costs[:] = math.inf
        search.costs[used] = costs
        search.first = used.start
        search.end = used.stop
        scratch.entered_by[used] = entered_by
        restore_queue(search.frontier, queue)

    def _start(self) -> None:
        astar(self._scratch, self._map.search_graph, *self._ends, *self._pace, 0, False)
        self._version = self._log.version
        self.done = not self._regions.may_connect(*self._ends)
        """Whether the search has ended, with a path or without."""

    def step(self, iterations: int = 1) -> bool:
        """Advance the search, and return whether it is done.

        Args:
            iterations: The most cells to expand, at least 1.
        """
        budget = checked_count("iterations", iterations, 1, UNLIMITED)
        with self._lock:
            if not self.done and self._version != self._log.version:
                self._start()
            if not self.done:
                self._advance(budget)
            return self.done

    def _advance(self, budget: int) -> None:
        goal = self._ends[1]
        count, cost, expanded = astar(self._scratch, self._map.search_graph, NONE, goal, *self._pace, budget, False)
        self.expanded += expanded
        if count:
            self.path = self._map.path(self._scratch.points[:count], cost, *self._pace, self.expanded)
        self.done = expanded < budget

    @property
    def open_cells(self) -> Cells:
        """The cells that have been reached and wait to be expanded."""
        return self._cells(closed=False)

    @property
    def closed_cells(self) -> Cells:
        """The cells that have been expanded."""
        return self._cells(closed=True)

    def _cells(self, closed: bool) -> Cells:
        reached = self._scratch.search.costs < math.inf
        return Cells(self._map.points_where(reached & ((self._scratch.entered_by >= CLOSED) == closed)))
