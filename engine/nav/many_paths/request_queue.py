"""`RequestQueue`: ask for paths now, and collect them in a later frame."""

import collections
import copy
import dataclasses
import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple, Self

import numpy as np

from engine.nav.arguments import checked_count, checked_speed_and_dps
from engine.nav.jump_points.table import JumpTable
from engine.nav.many_paths.batch_search import CHUNK_SIZE, MAX_THREADS, search_chunk
from engine.nav.maps.map_state import MapState
from engine.nav.navgrid import NavGrid, map_state_of, pathfinder_of
from engine.nav.path import Path


class _Request(NamedTuple):
    batch_key: tuple[MapState, tuple[float, float], JumpTable | None]
    ends: tuple[int, int]
    future: Future[Path | None]


class RequestQueue:
    """Finds exact paths on background threads.

    A request is answered for the map as it stood when it was made, so edits in the meantime are safe and the answer
    does not depend on timing. The first request after an edit copies the map.

    Args:
        grid: The map to search.
        threads: The number of background threads, from 1 to 256.

    >>> with RequestQueue(NavGrid([[1, 1, 1]])) as queue:
    ...     request = queue.submit((0, 0), (2, 0))
    ...     request.result().cost  # a game would look at request.done() each frame
    2.0
    """

    def __init__(self, grid: NavGrid, threads: int = 1) -> None:
        self._grid = grid
        self._threads = checked_count("threads", threads, 1, MAX_THREADS)
        self._pool = ThreadPoolExecutor(self._threads, "breachline-requests")
        self._waiting: collections.deque[_Request] = collections.deque()
        self._lock = threading.Lock()
        self._closed = False
        self._table_snapshot: JumpTable | None = None
        self._version: int | None = None

    def submit(
        self, start: Sequence[int], goal: Sequence[int], *, speed: float = 1.0, dps: float = 0.0
    ) -> Future[Path | None]:
        """Ask for the path that `NavGrid.find_path` would return. Bad arguments raise here, not in the future.

        Args:
            start: The cell (x, y) to start from.
            goal: The cell (x, y) to reach.
            speed: Cells per second, as in `NavGrid.find_path`.
            dps: Damage per second to walls, as in `NavGrid.find_path`.

        Raises:
            RuntimeError: The queue has been closed.
        """
        if self._closed:
            raise RuntimeError("this queue has been closed")
        map_state = map_state_of(self._grid)
        pace = checked_speed_and_dps(speed, dps)
        ends = map_state.cell(start, "start"), map_state.cell(goal, "goal")
        future: Future[Path | None] = Future()
        if not pathfinder_of(self._grid).regions(dps).may_connect(*ends):
            future.set_result(None)
            return future
        table = pathfinder_of(self._grid).jump_tables.table_for(dps)
        with self._lock:
            if self._version != map_state.edits.version:
                self._snapshot = _snapshot_of(map_state)
                self._table_snapshot = None
                self._version = map_state.edits.version
            if table and not self._table_snapshot:
                self._table_snapshot = dataclasses.replace(
                    table, open_neighbours=table.open_neighbours.copy(), jumps=table.jumps.copy()
                )
            self._waiting.append(
                _Request((self._snapshot, pace, self._table_snapshot if table else None), ends, future)
            )
        self._pool.submit(self._run_batch)
        return future

    @property
    def waiting(self) -> int:
        """How many requests no thread has taken yet."""
        return len(self._waiting)

    def close(self) -> None:
        """Cancel the waiting requests, and let those under way finish."""
        self._closed = True
        self._pool.shutdown(cancel_futures=True)
        while self._waiting:
            future = self._waiting.popleft().future
            future.cancel()
            future.set_running_or_notify_cancel()

    def __enter__(self) -> Self:
        """Use the queue in a `with` block, which closes it at the end."""
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def _take_batch(self) -> list[_Request]:
        """Take this thread's share of the oldest requests that have the same map, speed and dps.

        They are taken in batches because a busy main thread gives up the GIL only rarely.
        """
        taken: list[_Request] = []
        with self._lock:
            share = min(len(self._waiting) // self._threads + 1, CHUNK_SIZE)
            while (
                self._waiting and len(taken) < share and (not taken or self._waiting[0].batch_key == taken[0].batch_key)
            ):
                taken.append(self._waiting.popleft())
        return [request for request in taken if request.future.set_running_or_notify_cancel()]

    def _run_batch(self) -> None:
        if not (requests := self._take_batch()):
            return
        map_state, pace, table = requests[0].batch_key
        try:
            paths = search_chunk(map_state, np.array([request.ends for request in requests], np.int32), pace, table)
        except Exception as error:  # Otherwise the callers would wait for ever.
            for request in requests:
                request.future.set_exception(error)
        else:
            for request, path in zip(requests, paths, strict=True):
                request.future.set_result(path)


def _snapshot_of(map_state: MapState) -> MapState:
    """A copy to search on, which later edits do not reach."""
    snapshot = copy.copy(map_state)
    snapshot.graph = copy.deepcopy(map_state.graph)
    search_graph = map_state.search_graph
    snapshot.search_graph = dataclasses.replace(
        search_graph,
        graph=snapshot.graph,
        factors=search_graph.factors.copy(),
        walls_ahead=copy.deepcopy(search_graph.walls_ahead),
    )
    return snapshot
