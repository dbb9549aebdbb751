"""Many searches in one compiled call, so that threads seldom meet at the GIL."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from typing import TypeAlias

import numpy as np

from engine.kernels import NONE, FloatTable, IntTable, kernel
from engine.nav.astar import shortest
from engine.nav.board import Board
from engine.nav.dijkstra import UNLIMITED
from engine.nav.ground import Ground
from engine.nav.hpa.clusters import Clusters
from engine.nav.hpa.search import Trip, new_trip, rough_path
from engine.nav.path import Path
from engine.nav.pricing import priced_in_seconds
from engine.nav.workspace import Scratch

MAX_THREADS = 256
CHUNK = 32
"""The most searches that a thread takes at once."""
Hpa: TypeAlias = tuple[Clusters, Trip] | None


@kernel
def _search_many(
    scratch: Scratch,
    board: Board,
    hpa: Hpa,
    ends: IntTable,
    pace: tuple[float, float],
    points: IntTable,
    found: FloatTable,
) -> int:
    """Search until `points` is full, and return how many are done. A row of `found` is a `Found`."""
    used = 0
    for i in range(len(ends)):
        if ends[i, 0] == NONE:
            count, cost, expanded = 0, 0.0, 0
        elif hpa is None:
            pricing = priced_in_seconds(pace[0], pace[1])
            count, cost, expanded = shortest(scratch, board, pricing, ends[i, 0], ends[i, 1], UNLIMITED)
        else:
            count, cost, expanded = rough_path(scratch, board, hpa[0], hpa[1], ends[i, 0], ends[i, 1])
        if used + count > len(points):
            return i
        for at in range(count):
            points[used + at, 0], points[used + at, 1] = scratch.points[at, 0], scratch.points[at, 1]
        found[i, 0], found[i, 1], found[i, 2] = count, cost, expanded
        used += count
    return len(ends)


def search_chunk(ground: Ground, ends: IntTable, pace: tuple[float, float], hpa: Hpa = None) -> list[Path | None]:
    """A path for each row (start, goal). A start of NONE stands for a pair that is known to have none."""
    scratch, found = ground.workspace.take(), np.empty((len(ends), 3))
    points = np.empty((CHUNK * 2 * (ground.width + ground.height), 2), np.int32)
    paths: list[Path | None] = []
    while len(paths) < len(ends):
        done, used = _search_many(scratch, ground.board, hpa, ends[len(paths) :], pace, points, found), 0
        for count, cost, expanded in found[:done].tolist():
            paths.append(ground.path(points[used : used + int(count)], cost, *pace, int(expanded)) if count else None)
            used += int(count)
        if len(paths) < len(ends):
            points = np.empty((min(4 * len(points), CHUNK * ground.cell_count), 2), np.int32)
    ground.workspace.append(scratch)
    return paths


def search_batch(
    ground: Ground, ends: IntTable, pace: tuple[float, float], threads: int, clusters: Clusters | None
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
