"""Benchmarks: long paths beside the installed peers, and how time and memory grow with the map."""

import importlib.util
import itertools
import math
import time
import timeit
import tracemalloc
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from engine.analysis.benchmarks import OURS, random_costs, scipy_graph
from engine.kernels import FloatTable
from engine.nav.navgrid import Method, NavGrid
from engine.nav.path import Cell

Finder: TypeAlias = Callable[[Cell, Cell], Any]
"""Gives a path's cells as an array [n, 2] of (x, y)."""

PATH_MAPS = ((100, "mixed"), (512, "mixed"), (100, "rooms"), (512, "rooms"), (512, "blocks"))
GROWTH_SIDES = (100, 256, 512, 1024)
_ROUNDS = 3
_TRIPS = 4
_ROOM_CELLS = 20
_SHORT_CALLS = 2000


def _ours(cost: FloatTable, method: Method = "astar") -> Finder:
    grid = NavGrid(cost)

    def find(start: Cell, goal: Cell) -> Any:
        path = grid.find_path(start, goal, method)
        return np.asarray(path.cells if path else None)

    return find


def _pyastar2d(cost: FloatTable) -> Finder:
    import pyastar2d

    weights = cost.astype(np.float32)
    return lambda start, goal: pyastar2d.astar_path(weights, start[::-1], goal[::-1], allow_diagonal=True)[:, ::-1]


def _tcod(cost: FloatTable) -> Finder:
    import tcod.path

    finder = tcod.path.AStar(np.where(cost < math.inf, cost, 0).T.astype(np.int8), math.sqrt(2))
    return lambda start, goal: np.array([start, *finder.get_path(*start, *goal)])


def _dijkstra3d(cost: FloatTable) -> Finder:
    import dijkstra3d

    weights = np.asfortranarray(cost.T, np.float32)
    return lambda start, goal: dijkstra3d.dijkstra(weights, start, goal, connectivity=8, compass=True)


def _scipy(cost: FloatTable) -> Finder:
    from scipy.sparse.csgraph import dijkstra

    graph = scipy_graph(cost)
    width = cost.shape[1]

    def find(start: Cell, goal: Cell) -> Any:
        _, predecessors = dijkstra(graph, indices=goal[1] * width + goal[0], return_predecessors=True)
        cells = [start[1] * width + start[0]]
        while predecessors[cells[-1]] >= 0:
            cells.append(predecessors[cells[-1]])
        return np.stack(np.divmod(cells, width)[::-1], axis=1)

    return find


def _pathfinding(cost: FloatTable) -> Finder:
    from pathfinding.core.diagonal_movement import DiagonalMovement
    from pathfinding.core.grid import Grid
    from pathfinding.finder.a_star import AStarFinder

    grid = Grid(matrix=np.where(cost < math.inf, cost, 0).tolist())
    finder = AStarFinder(diagonal_movement=DiagonalMovement.only_when_no_obstacle)
    return lambda start, goal: np.array(
        [(n.x, n.y) for n in finder.find_path(grid.node(*start), grid.node(*goal), grid)[0]]
    )


_PEERS = {
    "pyastar2d": _pyastar2d,
    "tcod": _tcod,
    "dijkstra3d": _dijkstra3d,
    "scipy": _scipy,
    "pathfinding": _pathfinding,
}


def missing_path_peers() -> list[str]:
    return [name for name in _PEERS if importlib.util.find_spec(name) is None]


def _long_trips(cost: FloatTable, count: int) -> list[tuple[Cell, Cell]]:
    """Trips from the left edge to the right, within the middle cell's region."""
    regions = NavGrid(cost).regions()
    rng = np.random.default_rng(0)
    joined = regions == regions[len(cost) // 2, cost.shape[1] // 2]
    left, right = (rng.choice(np.flatnonzero(joined[:, x]), count, replace=False).tolist() for x in (0, -1))
    return [((0, y), (cost.shape[1] - 1, other)) for y, other in zip(left, right, strict=True)]


def _timed(job: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    started = time.perf_counter()
    result = job(*arguments)
    return (time.perf_counter() - started) * 1e3, result


def room_costs(side: int) -> FloatTable:
    """Rooms on ground of one cost, with a door at a random place in each wall. Jump points suit such a map."""
    rng = np.random.default_rng(0)
    cost = np.ones((side, side))
    lines = range(_ROOM_CELLS - 1, side - 1, _ROOM_CELLS)
    for view in (cost, cost.T):
        view[lines] = math.inf
    for view, line, first in itertools.product((cost, cost.T), lines, range(0, side, _ROOM_CELLS)):
        view[line, rng.integers(first, min(first + _ROOM_CELLS - 1, side))] = 1
    return cost


def block_costs(side: int) -> FloatTable:
    """Ground of one cost with a fifth of the cells blocked at random, which is too cluttered for jump points."""
    cost = np.where(np.random.default_rng(0).random((side, side)) < 0.2, math.inf, 1.0)
    cost[side // 2, side // 2] = 1
    return cost


_GROUNDS: dict[str, Callable[[int], FloatTable]] = {
    "mixed": lambda side: random_costs(side, side, 0),
    "rooms": room_costs,
    "blocks": block_costs,
}


def short_call_microseconds() -> float:
    """The time of `find_path` between neighbours, nearly all of which is the call and not the search."""
    grid = NavGrid(np.ones((100, 100)))
    return min(timeit.repeat(lambda: grid.find_path((5, 5), (6, 5)), number=_SHORT_CALLS)) / _SHORT_CALLS * 1e6


def path_figures(side: int, ground: str) -> dict[str, dict[str, float]]:
    """Each library's ms for a long path, and its cost over the optimum. Below 0, the library cuts corners."""
    cost = _GROUNDS[ground](side)
    finders = {OURS: _ours(cost), f"{OURS} hpa": _ours(cost, "hpa")}
    finders |= {name: maker(cost) for name, maker in _PEERS.items() if name not in missing_path_peers()}
    warm_up, *trips = _long_trips(cost, 1 + _ROUNDS * _TRIPS)
    best = dict.fromkeys(finders, math.inf)
    total_cost = dict.fromkeys(finders, 0.0)
    for finder in finders.values():
        finder(*warm_up)
    for turn, (name, finder) in itertools.product(range(_ROUNDS), finders.items()):
        runs = [_timed(finder, *trip) for trip in trips[turn::_ROUNDS]]
        best[name] = min(best[name], sum(ms for ms, _ in runs) / _TRIPS)
        for cells in (np.asarray(cells, np.int64) for _, cells in runs):
            total_cost[name] += float(np.hypot(*np.diff(cells, axis=0).T) @ cost[cells[1:, 1], cells[1:, 0]])
    return {name: {"ms": best[name], "excess": total_cost[name] / total_cost[OURS] - 1} for name in finders}


def growth_figures(side: int) -> dict[str, float]:
    """Our times in ms, and the megabytes of a grid with its buffers and a field, and of the clusters on top."""
    cost = random_costs(side, side, 0)
    first, *trips = _long_trips(cost, 6)
    tracemalloc.start()
    grid = NavGrid(cost)
    field = grid.flow_field([first[1]])
    _ = grid.find_path(*first)
    grid_bytes = tracemalloc.get_traced_memory()[0]
    clusters_ms, _ = _timed(grid.find_path, *first, "hpa")
    all_bytes = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return {
        "grid_ms": _timed(NavGrid, cost)[0],
        "field_ms": min(_timed(field.recompute, [goal])[0] for _, goal in trips),
        "astar_ms": float(np.median([_timed(grid.find_path, *trip)[0] for trip in trips])),
        "hpa_ms": float(np.median([_timed(grid.find_path, *trip, "hpa")[0] for trip in trips])),
        "clusters_ms": clusters_ms,
        "grid_mb": grid_bytes / 1e6,
        "clusters_mb": (all_bytes - grid_bytes) / 1e6,
    }


def thread_speedup(threads: int = 2) -> float:
    """How many times as fast a batch of long paths is on several threads as on one."""
    cost = random_costs(256, 256, 0)
    grid = NavGrid(cost)
    trips = _long_trips(cost, 128)
    runs = [[_timed(lambda n=n: grid.find_paths(trips, threads=n))[0] for n in (1, threads)] for _ in range(_ROUNDS)]
    alone, together = np.min(runs, axis=0)
    return float(alone / together)
