"""Work that is done a little in each frame, so that the window goes on answering."""

import math
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from engine.challenges.forecast import Steps

_Value = TypeVar("_Value")
_FIRST_SLICE_SECONDS = 0.015
_LONGEST_SLICE_SECONDS = 0.12
"""The slices double in length. A drag begins a new job at each cell, so it stays smooth, yet the last job ends soon."""


class SlicedJob(Generic[_Value]):
    """Runs a generator in slices, and passes what it returns to `on_done`."""

    def __init__(self, steps: Steps[_Value], on_done: Callable[[_Value], None]) -> None:
        self._steps = steps
        self._on_done = on_done
        self._slice_seconds = _FIRST_SLICE_SECONDS
        self.is_done = False

    def run(self, is_real_time: bool) -> None:
        """Do a frame's share of the work. If the frames do not follow the wall clock, that is all of it."""
        deadline = time.perf_counter() + self._slice_seconds if is_real_time else math.inf
        self._slice_seconds = min(2 * self._slice_seconds, _LONGEST_SLICE_SECONDS)
        try:
            while not self.is_done and time.perf_counter() < deadline:
                next(self._steps)
        except StopIteration as stop:
            self.is_done = True
            self._on_done(stop.value)
