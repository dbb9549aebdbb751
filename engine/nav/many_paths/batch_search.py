"""Many searches in one compiled call, so that threads seldom meet at the GIL."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from typing import TypeAlias

import numpy as np

from engine.kernels import NONE, Floats, FloatTable, IntTable, helper, kernel
from engine.nav.hpa.clusters import Clusters
from engine.nav.hpa.search import Trip, new_trip, rough_path
from engine.nav.maps.map_state import MapState
from engine.nav.maps.search_graph import SearchGraph
from engine.nav.path import Path
from engine.nav.pricing import priced_in_seconds
from engine.nav.search.astar import Found, shortest
from engine.nav.search.buffers import Scratch
from engine.nav.search.dijkstra import UNLIMITED

MAX_THREADS = 256
CHUNK = 32
"""The most searches that a thread takes at once."""
Hpa: TypeAlias = tuple[Clusters, Trip]
_NO_PATH = (0, 0.0, 0)


@helper
def _keep(scratch: Scratch, result: Found, points: IntTable, found: Floats) -> bool:
    """Copy a search's path to the start of `points`, and its figures to `found`. Returns whether there was room."""
    count, cost, expanded = result
    if count > len(points):
        return False
    for at in range(count):
        points[at, 0], points[at, 1] = scratch.points[at, 0], scratch.points[at, 1]
    found[0] = count
    found[1] = cost
    found[2] = expanded
    return True


@kernel
def _search_exactly(
    scratch: Scratch, board: SearchGraph, pace: tuple[float, float], ends: IntTable, points: IntTable, found: FloatTable
) -> int:
    """Search with A* until `points` is full, and return how many are done. A row of `found` is a `Found`."""
    pricing = priced_in_seconds(pace[0], pace[1])
    used = 0
    for i in range(len(ends)):
        start = ends[i, 0]
        goal = ends[i, 1]
        result = _NO_PATH if start == NONE else shortest(scratch, board, pricing, start, goal, UNLIMITED)
        if not _keep(scratch, result, points[used:], found[i]):
            return i
        used += result[0]
    return len(ends)


@kernel
def _search_roughly(
    scratch: Scratch, board: SearchGraph, hpa: Hpa, ends: IntTable, points: IntTable, found: FloatTable
) -> int:
    """As `_search_exactly`, with HPA*."""
    clusters, trip = hpa
    used = 0
    for i in range(len(ends)):
        start = ends[i, 0]
        goal = ends[i, 1]
        result = _NO_PATH if start == NONE else rough_path(scratch, board, clusters, trip, start, goal)
        if not _keep(scratch, result, points[used:], found[i]):
            return i
        used += result[0]
    return len(ends)


def search_chunk(
    ground: MapState, ends: IntTable, pace: tuple[float, float], hpa: Hpa | None = None
) -> list[Path | None]:
    """A path for each row (start, goal). A start of NONE stands for a pair that is known to have none."""
    scratch = ground.workspace.take()
    found = np.empty((len(ends), 3))
    points = np.empty((CHUNK * 2 * (ground.width + ground.height), 2), np.int32)
    paths: list[Path | None] = []
    while len(paths) < len(ends):
        remaining = ends[len(paths) :]
        if hpa is None:
            done = _search_exactly(scratch, ground.board, pace, remaining, points, found)
        else:
            done = _search_roughly(scratch, ground.board, hpa, remaining, points, found)
        used = 0
        for count, cost, expanded in found[:done].tolist():
            paths.append(ground.path(points[used : used + int(count)], cost, *pace, int(expanded)) if count else None)
            used += int(count)
        if len(paths) < len(ends):
            points = np.empty((min(4 * len(points), CHUNK * ground.cell_count), 2), np.int32)
    ground.workspace.append(scratch)
    return paths


def search_batch(
    ground: MapState, ends: IntTable, pace: tuple[float, float], threads: int, clusters: Clusters | None
) -> list[Path | None]:
    """Threads take small chunks as they come free, which evens out long and short searches."""
    size = min(max(len(ends) // (8 * threads), 1), CHUNK)
    paths: list[Path | None] = [None] * len(ends)
    firsts = itertools.count(0, size)

    def work() -> None:
        hpa = None if clusters is None else (clusters, new_trip(clusters))
        while (first := next(firsts)) < len(ends):
            paths[first : first + size] = search_chunk(ground, ends[first : first + size], pace, hpa)

    with ThreadPoolExecutor(threads, "breachline-paths") as pool:
        helpers = [pool.submit(work) for _ in range(min(threads, len(ends)) - 1)]
        work()
        for each in helpers:
            each.result()
    return paths
