"""Chooses and runs the search between two cells. `NavGrid` checks the arguments first."""

from engine.kernels import NONE, Ints
from engine.nav.hpa.hierarchy import Hierarchy
from engine.nav.jump_points.search import find_uniform_path
from engine.nav.jump_points.table import JumpTableCache
from engine.nav.locks import Lock
from engine.nav.maps.map_state import MapState
from engine.nav.maps.regions import Regions
from engine.nav.path import Cell, Cells, Path
from engine.nav.search.astar import astar
from engine.nav.search.blocking import has_way_round
from engine.nav.search.dijkstra import UNLIMITED
from engine.nav.search.straight_ties import straighten


class Pathfinder:
    """It owns what the searches build on a map: the regions, the jump table and the clusters."""

    def __init__(self, map_state: MapState) -> None:
        self._map = map_state
        self.walking_regions = Regions(map_state, through_walls=False)
        self._breaching_regions = Regions(map_state, through_walls=True)
        self.jump_tables = JumpTableCache(map_state)
        self._hierarchy: Hierarchy | None = None
        self._lock = Lock()

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_hierarchy": None}

    def regions(self, dps: float) -> Regions:
        return self._breaching_regions if dps else self.walking_regions

    def hierarchy(self) -> Hierarchy:
        with self._lock:
            if self._hierarchy is None:
                self._hierarchy = Hierarchy(self._map, self.walking_regions, self._walk_between)
            return self._hierarchy

    def uses_clusters(self, method: str, dps: float) -> bool:
        if method not in ("astar", "hpa"):
            raise ValueError(f"method must be 'astar' or 'hpa', not {method!r}")
        map_state = self._map
        return method == "hpa" and not (map_state.is_hex or map_state.has_step_factors or (dps and map_state.has_walls))

    def path(self, start: int, goal: int, use_hpa: bool, speed: float, dps: float, straight: bool) -> Path | None:
        """The path by HPA*, jump points or A*. A short search notices every call here, so there are few."""
        regions = self._breaching_regions if dps else self.walking_regions
        if not regions.may_connect(start, goal):
            return None
        map_state = self._map
        if use_hpa and not straight:
            path = self.hierarchy()._path(start, goal, speed)
        elif not straight and (table := self.jump_tables.table_for(dps)):
            scratch = map_state.workspace.take()
            count, cost, expanded = find_uniform_path(scratch, map_state.search_graph, table, start, goal)
            path = Path(Cells(scratch.points[:count].copy()), cost / speed, [], speed, expanded) if count else None
            map_state.workspace.append(scratch)
        else:
            path = self._astar_path(start, goal, speed, dps, straight)
        if path is None:
            regions.exact()  # An edit may have split the region. Relabel it, so that the next such call fails at once.
        return path

    def _astar_path(self, start: int, goal: int, speed: float, dps: float, straight: bool) -> Path | None:
        map_state = self._map
        scratch = map_state.workspace.take()
        count, cost, expanded = astar(scratch, map_state.search_graph, start, goal, speed, dps, UNLIMITED, straight)
        if straight and count:
            count = straighten(scratch, map_state.search_graph, start, goal, speed, dps)
        path = map_state.path(scratch.points[:count], cost, speed, dps, expanded) if count else None
        map_state.workspace.append(scratch)
        return path

    def path_to_nearest(
        self, start: int, goal: int, use_hpa: bool, speed: float, dps: float, straight: bool
    ) -> Path | None:
        """The path to the reachable cell that is nearest to an unreachable goal."""
        nearest = self.regions(dps).nearest(start, goal, dps)
        return None if nearest == NONE else self.path(start, nearest, use_hpa, speed, dps, straight)

    def would_block(self, cells: Ints, start: int, goal: int, through_walls: bool) -> bool:
        if not self.regions(through_walls).may_connect(start, goal):
            return True
        map_state = self._map
        blocked = map_state.positions_covering(cells)
        scratch = map_state.workspace.take()
        has_way = has_way_round(scratch.nodes, map_state.search_graph, blocked, start, goal, float(through_walls))
        map_state.workspace.append(scratch)
        return not has_way

    def _walk_between(self, start: Cell, goal: Cell) -> Path | None:
        return self.path(self._map.cell(start, "start"), self._map.cell(goal, "goal"), False, 1.0, 0.0, False)
