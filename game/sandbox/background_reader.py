"""Reads a battle on another thread, so that the window can go on drawing."""

import concurrent.futures
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

_Result = TypeVar("_Result")


class BackgroundReader:
    """Runs one job at a time. A job may only read the battles, and they must not change while it `is_busy`."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "battle reader")
        self._job: Future[Any] | None = None

    @property
    def is_busy(self) -> bool:
        return self._job is not None and not self._job.done()

    def start(self, job: Callable[[], _Result]) -> Future[_Result]:
        future = self._thread.submit(job)
        self._job = future
        return future

    def wait(self) -> None:
        """Wait until no job is running. A job's error is left for whoever asks for its result."""
        if self._job:
            concurrent.futures.wait([self._job])
