"""Benchmarks: whole flow fields beside the installed peers, and a planning round."""

import importlib.util
import math
import statistics
import time
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from engine.analysis.timing import play_timed
from engine.battle import Battle
from engine.kernels import FloatTable
from engine.nav.navgrid import NavGrid
from engine.scenario.generators import scattered_squads

Job: TypeAlias = Callable[[tuple[int, int]], Any]
"""Computes one whole field, to a goal (x, y)."""

FIELD_SIZES = ((40, 28), (100, 100), (512, 512))
OURS = "breachline"
_ROUNDS = 8
_CELLS_PER_ROUND = 160_000
"""A round covers about this many cells, so a small size gets more maps."""


def random_costs(width: int, height: int, seed: int) -> FloatTable:
    """Mostly cost 1, a tenth cost 3 and a tenth blocked, with an open middle."""
    cost = np.random.default_rng(seed).choice([1.0, 3.0, math.inf], (height, width), p=[0.8, 0.1, 0.1])
    cost[height // 2 - 1 : height // 2 + 2, width // 2 - 1 : width // 2 + 2] = 1
    return cost


def _ours(cost: FloatTable) -> Job:
    grid = NavGrid(cost)
    return lambda goal: grid.flow_field([goal]).costs


def _dijkstra3d(cost: FloatTable) -> Job:
    import dijkstra3d

    weights = np.asfortranarray(cost.T, np.float32)
    return lambda goal: dijkstra3d.distance_field(weights, goal)


def _tcod(cost: FloatTable) -> Job:
    import tcod.path

    weights = np.where(np.isfinite(cost), cost, 0).astype(np.int32)

    def job(goal: tuple[int, int]) -> Any:
        distance = tcod.path.maxarray(cost.shape, np.int32)
        distance[goal[1], goal[0]] = 0
        return tcod.path.dijkstra2d(distance, weights, 100, 141, out=distance)

    return job


def scipy_graph(cost: FloatTable) -> Any:
    """A sparse matrix of the steps, against the direction of travel."""
    from scipy.sparse import csr_array

    width = cost.shape[1]
    edges = []
    free = np.pad(np.isfinite(cost), 1)
    y, x = np.nonzero(np.isfinite(cost))
    for dx, dy in ((dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy):
        legal = free[y + 1 + dy, x + 1 + dx] & free[y + 1 + dy, x + 1] & free[y + 1, x + 1 + dx]
        cells = (y * width + x)[legal]
        edges.append((cost.flat[cells] * math.hypot(dx, dy), cells, cells + dy * width + dx))
    weights, entered, left = (np.concatenate(column) for column in zip(*edges, strict=True))
    indices = np.array([entered, left], np.int32)  # The searches of scipy 1.14 take no other type.
    return csr_array((weights, tuple(indices)), shape=(cost.size, cost.size))


def _scipy(cost: FloatTable) -> Job:
    from scipy.sparse.csgraph import dijkstra

    graph = scipy_graph(cost)
    width = cost.shape[1]
    return lambda goal: dijkstra(graph, indices=goal[1] * width + goal[0])


_PEERS = {"dijkstra3d": _dijkstra3d, "scipy": _scipy, "tcod": _tcod}


def missing_peers() -> list[str]:
    return [name for name in _PEERS if importlib.util.find_spec(name) is None]


def field_milliseconds(width: int, height: int) -> dict[str, float]:
    """Each library's best time for one whole field.

    The libraries take turns, and maps and goals rotate: repeating one search trains the branch predictor.
    """
    makers = {OURS: _ours} | {name: maker for name, maker in _PEERS.items() if name not in missing_peers()}
    map_count = min(64, max(2, _CELLS_PER_ROUND // (width * height)))
    maps = [random_costs(width, height, seed) for seed in range(map_count)]
    jobs = {name: [maker(cost) for cost in maps] for name, maker in makers.items()}
    best = dict.fromkeys(jobs, math.inf)
    for turn in range(_ROUNDS):
        goal = (width // 2 + turn % 3 - 1, height // 2 + turn // 3 - 1)
        for name, library_jobs in jobs.items():
            best[name] = min(best[name], _mean_milliseconds(library_jobs, goal))
    return best


def _mean_milliseconds(jobs: Sequence[Job], goal: tuple[int, int]) -> float:
    started = time.perf_counter()
    for job in jobs:
        job(goal)
    return (time.perf_counter() - started) * 1e3 / len(jobs)


def planning_round_milliseconds(maps: int = 5, repeats: int = 5) -> float:
    """The worst tick of a ten-squad battle, in which every squad decides: best of the repeats, median of the maps."""
    scenarios = [scattered_squads(seed) for seed in range(maps)]
    worst = [[play_timed(Battle(each, "squad"), 60).max for each in scenarios] for _ in range(repeats)]
    return statistics.median(map(min, zip(*worst, strict=True)))
