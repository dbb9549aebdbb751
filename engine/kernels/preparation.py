"""Getting kernels ready before they are called, so that no tick or frame waits for the compiler."""

import concurrent.futures
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from engine.kernels.extension import EXTENSION

if TYPE_CHECKING:
    from engine.kernels.jit.pool import Job

_REPORT_SECONDS = 0.1


class Preparation:
    """Kernels that other processes are compiling."""

    def __init__(self, jobs: Sequence["Job"]) -> None:
        self._jobs = jobs

    @property
    def done(self) -> bool:
        """Whether all are ready. Raises `CompileError` if one cannot be compiled."""
        finished = [job.future.result() for job in self._jobs if job.future.done()]
        return len(finished) == len(self._jobs)

    @property
    def share(self) -> float:
        """How much of the work is done, from 0 to 1."""
        if not self._jobs:
            return 1.0
        return sum(job.share * job.size for job in self._jobs) / sum(job.size for job in self._jobs)

    def wait(self, progress: Callable[[float], object] | None = None) -> None:
        """Return once all are ready. Until then `progress` is given the share, ten times a second."""
        while not self.done:
            if progress:
                progress(self.share)
            concurrent.futures.wait([job.future for job in self._jobs], _REPORT_SECONDS)


def prepare(*packages: str, urgent: bool = True) -> Preparation:
    """Load the kernels of these modules and packages from the cache, and start compiling those that it lacks.

    Urgent kernels go before all that are waiting, and others after them. With the extension there is nothing to do.
    """
    if EXTENSION:
        return Preparation([])
    from engine.kernels.jit.loading import load_in_background

    return Preparation(load_in_background(packages, urgent))


def warm_up(progress: Callable[[float], object] | None = None) -> None:
    """Get all of the engine's compiled code ready. Call it once, while your game loads: nothing compiles afterwards.

    With a wheel it returns at once. Installed from source, the first call compiles on every core and keeps the
    result for later runs.

    Args:
        progress: Called about ten times a second while compiling, with the share that is done, from 0 to 1.
    """
    prepare("engine").wait(progress)
