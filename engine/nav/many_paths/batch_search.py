"""Runs many searches in one compiled call, so that threads seldom wait for the GIL."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from typing import TypeAlias

import numpy as np

from engine.kernels import NONE, Floats, FloatTable, IntTable, helper, kernel
from engine.nav.hpa.clusters import Clusters
from engine.nav.hpa.search import HpaQuery, hpa_path, new_hpa_query
from engine.nav.jump_points.search import uniform_path
from engine.nav.jump_points.table import JumpTable
from engine.nav.maps.map_state import MapState
from engine.nav.maps.search_graph import SearchGraph
from engine.nav.path import Path
from engine.nav.pricing import priced_in_seconds
from engine.nav.search.astar import SearchResult, shortest_path
from engine.nav.search.buffers import Scratch
from engine.nav.search.dijkstra import UNLIMITED

MAX_THREADS = 256
CHUNK_SIZE = 32
"""The most searches that a thread takes at once."""
Hpa: TypeAlias = tuple[Clusters, HpaQuery]
_NO_PATH = (0, 0.0, 0)
_CHUNKS_PER_THREAD = 8


@helper
def _store_result(scratch: Scratch, result: SearchResult, points: IntTable, results: Floats) -> bool:
    """Copy a search's path to the start of `points`, and its figures to `results`. Returns whether there was room."""
    count, cost, expanded = result
    if count > len(points):
        return False
    for at in range(count):
        points[at, 0], points[at, 1] = scratch.points[at, 0], scratch.points[at, 1]
    results[0] = count
    results[1] = cost
    results[2] = expanded
    return True


@kernel
def _search_astar(
    scratch: Scratch,
    search_graph: SearchGraph,
    pace: tuple[float, float],
    ends: IntTable,
    points: IntTable,
    results: FloatTable,
) -> int:
    """Search with A* until `points` is full, and return how many are done. A row of `results` is a `SearchResult`."""
    pricing = priced_in_seconds(pace[0], pace[1])
    used = 0
    for i in range(len(ends)):
        start = ends[i, 0]
        goal = ends[i, 1]
        result = _NO_PATH if start == NONE else shortest_path(scratch, search_graph, pricing, start, goal, UNLIMITED)
        if not _store_result(scratch, result, points[used:], results[i]):
            return i
        used += result[0]
    return len(ends)


@kernel
def _search_hpa(
    scratch: Scratch, search_graph: SearchGraph, hpa: Hpa, ends: IntTable, points: IntTable, results: FloatTable
) -> int:
    """As `_search_astar`, with HPA*."""
    clusters, query = hpa
    used = 0
    for i in range(len(ends)):
        start = ends[i, 0]
        goal = ends[i, 1]
        result = _NO_PATH if start == NONE else hpa_path(scratch, search_graph, clusters, query, start, goal)
        if not _store_result(scratch, result, points[used:], results[i]):
            return i
        used += result[0]
    return len(ends)


@kernel
def _search_uniform(
    scratch: Scratch, search_graph: SearchGraph, table: JumpTable, ends: IntTable, points: IntTable, results: FloatTable
) -> int:
    """As `_search_astar`, on uniform ground."""
    used = 0
    for i in range(len(ends)):
        start = ends[i, 0]
        goal = ends[i, 1]
        result = _NO_PATH if start == NONE else uniform_path(scratch, search_graph, table, start, goal)
        if not _store_result(scratch, result, points[used:], results[i]):
            return i
        used += result[0]
    return len(ends)


def search_chunk(
    map_state: MapState, ends: IntTable, pace: tuple[float, float], index: Hpa | JumpTable | None
) -> list[Path | None]:
    """A path for each row (start, goal), by the search that `index` belongs to, or by A* if it is None.

    A start of NONE stands for a pair that is known to have no path.
    """
    scratch = map_state.workspace.take()
    results = np.empty((len(ends), 3))
    points = np.empty((CHUNK_SIZE * 2 * (map_state.width + map_state.height), 2), np.int32)
    paths: list[Path | None] = []
    while len(paths) < len(ends):
        remaining = ends[len(paths) :]
        if index is None:
            done = _search_astar(scratch, map_state.search_graph, pace, remaining, points, results)
        elif isinstance(index, JumpTable):
            done = _search_uniform(scratch, map_state.search_graph, index, remaining, points, results)
        else:
            done = _search_hpa(scratch, map_state.search_graph, index, remaining, points, results)
        used = 0
        for count, cost, expanded in results[:done].tolist():
            paths.append(
                map_state.path(points[used : used + int(count)], cost, *pace, int(expanded)) if count else None
            )
            used += int(count)
        if len(paths) < len(ends):
            points = np.empty((min(4 * len(points), CHUNK_SIZE * map_state.cell_count), 2), np.int32)
    map_state.workspace.append(scratch)
    return paths


def search_batch(
    map_state: MapState, ends: IntTable, pace: tuple[float, float], threads: int, index: Clusters | JumpTable | None
) -> list[Path | None]:
    """Threads take small chunks as they come free, which evens out long and short searches."""
    size = min(max(len(ends) // (_CHUNKS_PER_THREAD * threads), 1), CHUNK_SIZE)
    paths: list[Path | None] = [None] * len(ends)
    chunk_starts = itertools.count(0, size)

    def work() -> None:
        own_index = (index, new_hpa_query(index)) if isinstance(index, Clusters) else index
        while (first := next(chunk_starts)) < len(ends):
            paths[first : first + size] = search_chunk(map_state, ends[first : first + size], pace, own_index)

    with ThreadPoolExecutor(threads, "breachline-paths") as pool:
        workers = [pool.submit(work) for _ in range(min(threads, len(ends)) - 1)]
        work()
        for worker in workers:
            worker.result()
    return paths
