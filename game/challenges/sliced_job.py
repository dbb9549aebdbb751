"""Work that is done a little in each frame, so that the window goes on answering."""

import time
from collections.abc import Callable
from typing import Generic, TypeVar

from engine.challenges.forecast import Steps

_Value = TypeVar("_Value")


class SlicedJob(Generic[_Value]):
    """Runs a generator in slices, and passes what it returns to `on_done`."""

    def __init__(self, steps: Steps[_Value], on_done: Callable[[_Value], None]) -> None:
        self._steps = steps
        self._on_done = on_done
        self.is_done = False

    def run_until(self, deadline: float) -> None:
        """Work until the job is done, or `time.perf_counter` has passed the deadline."""
        try:
            while not self.is_done and time.perf_counter() < deadline:
                next(self._steps)
        except StopIteration as stop:
            self.is_done = True
            self._on_done(stop.value)
