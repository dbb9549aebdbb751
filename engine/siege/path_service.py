"""Answers the units' own path requests, a few in each tick.

The Commander gets his whole path from A*. Any other unit gets a coarse route from HPA*, which is refined one leg at a
time as the unit walks it.
"""

import math

import numpy as np

from engine.grid.graph import cell_at, xy_of
from engine.kernels import NONE, ints
from engine.nav.navgrid import NavGrid
from engine.nav.path import Cell
from engine.siege.nav_mirror import NavMirror
from engine.siege.state import COMMANDER, SiegeState
from engine.siege.systems.path_requests import start_leg

_LEGS_PER_TICK = 3
_ROUTE_SHARING_CELLS = 4
"""The map is divided into squares of this side. Units that go from one square to the same goal share a route."""
_MIN_LEG_CELLS = 5
"""An entrance that is nearer than this is skipped, so that a unit does not turn aside just to touch it."""


class PathService:
    def __init__(self, siege: SiegeState, mirror: NavMirror) -> None:
        self._siege = siege
        self._site = siege.world.site
        self._mirror = mirror
        self._route_cache: dict[tuple[NavGrid, int, int, Cell], list[Cell]] = {}
        self._cached_map_version = self._site.version
        self.stops_ahead: dict[int, list[Cell]] = {}
        """For each unit with a request, the cluster entrances that it has yet to pass, and then its goal."""

        # The overlays show these figures.
        self.routes_planned = 0
        self.cache_hits = 0
        self.legs_refined = 0
        self.commander_cells_expanded = 0

    def serve_queue(self) -> None:
        """Answer the oldest requests, as many as one tick allows."""
        requests = self._siege.path_requests
        answered = 0
        while requests.queue_head < requests.queue_tail and answered < _LEGS_PER_TICK:
            unit = int(requests.queue[requests.queue_head % len(requests.queue)])
            requests.queue_head += 1
            requests.is_queued[unit] = False
            if requests.goal[unit] != NONE:
                self.give_next_leg(unit)
                answered += 1

    def give_next_leg(self, unit: int) -> None:
        """Set a unit walking to the next stop on the way to its goal."""
        siege = self._siege
        graph = self._site.graph
        here = (int(siege.bodies.x[unit]), int(siege.bodies.y[unit]))
        goal = xy_of(graph, int(siege.path_requests.goal[unit]))
        grid = self._mirror.defenders_grid if unit < siege.first_attacker else self._mirror.grid
        if siege.path_requests.is_new[unit]:
            self.stops_ahead[unit] = [goal] if unit == COMMANDER else list(self._coarse_route(grid, here, goal))
        stops = self.stops_ahead[unit]
        while len(stops) > 1 and math.dist(here, stops[0]) < _MIN_LEG_CELLS:
            del stops[0]
        path = grid.find_path(here, stops[0], nearest=True)
        if path:
            xs, ys = np.asarray(path.cells).T
            is_cut_short = path.cells[-1] != stops[0]
            start_leg(siege, unit, cell_at(graph, xs, ys).astype(np.int32), len(stops) == 1 or is_cut_short)
        else:
            start_leg(siege, unit, ints(0), True)
        if unit != COMMANDER:
            self.legs_refined += 1
        elif path:
            self.commander_cells_expanded = path.expanded

    def _coarse_route(self, grid: NavGrid, start: Cell, goal: Cell) -> list[Cell]:
        """The stops of HPA*'s route after the start, or only the goal if there is no route."""
        if self._cached_map_version != self._site.version:
            self._cached_map_version = self._site.version
            self._route_cache.clear()
        key = (grid, start[0] // _ROUTE_SHARING_CELLS, start[1] // _ROUTE_SHARING_CELLS, goal)
        if key in self._route_cache:
            self.cache_hits += 1
        else:
            route = grid.hierarchy.route(start, goal)
            stops = list(route.waypoints[1:]) if route else []
            self._route_cache[key] = stops or [goal]
            self.routes_planned += 1
        return self._route_cache[key]
