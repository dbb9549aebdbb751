"""`RequestQueue`: ask for paths now, and collect them in a later frame."""

import collections
import copy
import dataclasses
import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple, Self

import numpy as np

from engine.nav.arguments import checked_count, checked_pace
from engine.nav.many_paths.batch_search import CHUNK, MAX_THREADS, search_chunk
from engine.nav.maps.map_state import MapState
from engine.nav.navgrid import NavGrid
from engine.nav.path import Path


class _Request(NamedTuple):
    terms: tuple[MapState, tuple[float, float]]
    ends: tuple[int, int]
    answer: Future[Path | None]


class RequestQueue:
    """Finds exact paths on background threads.

    A request is answered for the map as it stood when it was made, so edits in the meantime are safe and the answer
    does not depend on timing. The first request after an edit copies the map.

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
        self._version: int | None = None

    def submit(
        self, start: Sequence[int], goal: Sequence[int], *, speed: float = 1.0, dps: float = 0.0
    ) -> Future[Path | None]:
        """Ask for what `find_path` would return. Bad arguments raise here, at once."""
        if self._closed:
            raise RuntimeError("this queue has been closed")
        ground = self._grid._ground
        pace = checked_pace(speed, dps)
        ends = ground.cell(start, "start"), ground.cell(goal, "goal")
        answer: Future[Path | None] = Future()
        if not self._grid._regions(dps).may_join(*ends):
            answer.set_result(None)
            return answer
        if self._version != ground.edits.version:
            self._frozen = _frozen(ground)
            self._version = ground.edits.version
        self._waiting.append(_Request((self._frozen, pace), ends, answer))
        self._pool.submit(self._answer_some)
        return answer

    @property
    def waiting(self) -> int:
        """How many requests no thread has taken yet."""
        return len(self._waiting)

    def close(self) -> None:
        """Cancel the waiting requests, and let those under way finish."""
        self._closed = True
        self._pool.shutdown(cancel_futures=True)
        while self._waiting:
            answer = self._waiting.popleft().answer
            answer.cancel()
            answer.set_running_or_notify_cancel()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def _take_some(self) -> list[_Request]:
        """A share of the oldest requests, all on the same terms. A busy main thread gives up the GIL only rarely."""
        taken: list[_Request] = []
        with self._lock:
            share = min(len(self._waiting) // self._threads + 1, CHUNK)
            while self._waiting and len(taken) < share and (not taken or self._waiting[0].terms == taken[0].terms):
                taken.append(self._waiting.popleft())
        return [request for request in taken if request.answer.set_running_or_notify_cancel()]

    def _answer_some(self) -> None:
        if not (requests := self._take_some()):
            return
        ground, pace = requests[0].terms
        try:
            paths = search_chunk(ground, np.array([request.ends for request in requests], np.int32), pace)
        except Exception as error:  # or their callers would wait for ever
            for request in requests:
                request.answer.set_exception(error)
        else:
            for request, path in zip(requests, paths, strict=True):
                request.answer.set_result(path)


def _frozen(ground: MapState) -> MapState:
    """A copy to search on, which later edits do not reach."""
    frozen = copy.copy(ground)
    frozen.graph = copy.deepcopy(ground.graph)
    frozen.board = dataclasses.replace(ground.board, graph=frozen.graph, factors=ground.board.factors.copy())
    return frozen
