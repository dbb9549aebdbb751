"""Loads many kernels into this process, from the cache or through the pool."""

import threading
from collections.abc import Iterable

from engine.kernels.jit.catalogue import find_kernels
from engine.kernels.jit.lazy import LazyKernel
from engine.kernels.jit.pool import Job, Pool
from engine.kernels.jit.target import this_process

_pool = Pool()
_jobs: dict[LazyKernel, Job] = {}
_lock = threading.Lock()


def load_in_background(packages: Iterable[str], urgent: bool) -> list[Job]:
    """Load what is cached at once. Returns the jobs that compile and load the other kernels."""
    missing = [listed for listed in find_kernels(packages) if not listed.kernel.load_from_cache()]
    with _lock:
        for listed in missing:
            job = _jobs.get(listed.kernel)
            if job is None or job.future.done():  # One that has failed gets another try.
                _jobs[listed.kernel] = Job(listed, this_process(), listed.kernel.load)
        jobs = [_jobs[listed.kernel] for listed in missing]
    _pool.submit(jobs, urgent)
    return jobs
