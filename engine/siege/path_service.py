"""Answers the requests for errands, a few each tick: A* for the Commander, and HPA* leg by leg for all others."""

import math

import numpy as np

from engine.grid.graph import cell_at, xy_of
from engine.kernels import NONE, ints
from engine.nav.navgrid import NavGrid
from engine.nav.path import Cell
from engine.siege.state import COMMANDER, SiegeState
from engine.siege.systems.path_requests import take_leg

LEGS_A_TICK = 3
_SHARED_CELLS = 4
"""Bodies that set out from one square of this side for the same goal share a route."""
_SHORTEST_LEG_CELLS = 5


class PathService:
    def __init__(self, siege: SiegeState, grid: NavGrid) -> None:
        self._siege = siege
        self._site = siege.world.site
        self.grid = grid
        self._version = self._site.version
        self._routes: dict[tuple[int, int, Cell], list[Cell]] = {}
        self.ahead: dict[int, list[Cell]] = {}
        """By body on an errand: the entrances that it has yet to pass, and then its goal."""
        self.planned = self.cache_hits = self.legs = self.expanded = 0
        """Routes planned and shared, legs refined, and the cells that the Commander's last search expanded."""

    def serve(self) -> None:
        path_requests = self._siege.path_requests
        answered = 0
        while path_requests.served < path_requests.asked and answered < LEGS_A_TICK:
            body = int(path_requests.queue[path_requests.served % len(path_requests.queue)])
            path_requests.served += 1
            path_requests.listed[body] = False
            if path_requests.goal[body] != NONE:
                self.answer(body)
                answered += 1

    def answer(self, body: int) -> None:
        """Give a body the next leg of its errand."""
        siege = self._siege
        graph = self._site.graph
        here = (int(siege.bodies.x[body]), int(siege.bodies.y[body]))
        goal = xy_of(graph, int(siege.path_requests.goal[body]))
        if siege.path_requests.fresh[body]:
            self.ahead[body] = [goal] if body == COMMANDER else list(self._route(here, goal))
        stops = self.ahead[body]
        while len(stops) > 1 and math.dist(here, stops[0]) < _SHORTEST_LEG_CELLS:
            del stops[0]
        path = self.grid.find_path(here, stops[0], nearest=True)
        cells = cell_at(graph, *np.asarray(path.cells).T).astype(np.int32) if path else ints(0)
        take_leg(siege, body, cells, not path or len(stops) == 1 or path.cells[-1] != stops[0])
        self.legs += body != COMMANDER
        if path and body == COMMANDER:
            self.expanded = path.expanded

    def _route(self, start: Cell, goal: Cell) -> list[Cell]:
        if self._version != self._site.version:
            self._version = self._site.version
            self._routes.clear()
        key = (start[0] // _SHARED_CELLS, start[1] // _SHARED_CELLS, goal)
        if key in self._routes:
            self.cache_hits += 1
        else:
            route = self.grid.hierarchy.route(start, goal)
            self._routes[key] = (list(route.waypoints[1:]) if route else []) or [goal]
            self.planned = self.planned + 1
        return self._routes[key]
