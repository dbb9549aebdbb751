"""Compiles kernels on every core. numba holds a global lock, so each core gets a process.

They are plain subprocesses: `multiprocessing` would run the user's main script again in each.
"""

import atexit
import collections
import contextlib
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import NamedTuple

from engine.kernels.errors import CompileError
from engine.kernels.jit import cache
from engine.kernels.jit.catalogue import Listed
from engine.kernels.jit.target import Target

_MOST_WORKERS = 8
"""Each takes some 400 MB, and with this many the longest kernel alone sets the time."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Request(NamedTuple):
    """What a worker is sent."""

    module: str
    attribute: str
    target: Target
    file_name: str
    """What the asker would call the result in the cache. It shows whether both have read the same source."""


@dataclass(eq=False)
class Job:
    """One kernel to compile for one target."""

    listed: Listed
    target: Target
    receive: Callable[[bytes], object]
    """Is given the machine code, on another thread, before the future is done."""
    future: Future[None] = field(default_factory=Future)
    size: int = field(init=False)
    share: float = 0.0
    """How much of it is done, from 0 to 1."""

    def __post_init__(self) -> None:
        self.size = sum(part.size for part in self.listed.kernel.function.with_callees())


def _start_worker() -> "subprocess.Popen[bytes]":
    command = [sys.executable, "-P", "-c", "from engine.kernels.compiler.worker import serve; serve()"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.BELOW_NORMAL_PRIORITY_CLASS | subprocess.CREATE_NO_WINDOW
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(command, env=environment, creationflags=flags, **pipes)  # type: ignore[call-overload]


def _ask(worker: "subprocess.Popen[bytes]", job: Job) -> bytes:
    assert worker.stdin and worker.stdout
    function = job.listed.kernel.function
    request = Request(job.listed.module, job.listed.attribute, job.target, cache.file_name(function, job.target))
    try:
        pickle.dump(request, worker.stdin)
        worker.stdin.flush()
        while isinstance(answer := pickle.load(worker.stdout), float):
            job.share = answer
    except (OSError, EOFError, pickle.UnpicklingError):
        worker.kill()
        answer = f"the compiler's process ended with status {worker.wait()}. Memory may have run out."
    if isinstance(answer, str):
        raise CompileError(f"{function.name} could not be compiled: {answer}")
    return answer


def _stop_worker(worker: "subprocess.Popen[bytes]") -> None:
    worker.kill()
    with contextlib.suppress(OSError):
        worker.communicate()


class Pool:
    """A queue of jobs, and a thread for each worker process. Both end when the queue is empty."""

    def __init__(self) -> None:
        self._queue: collections.deque[Job] = collections.deque()
        self._workers: dict[threading.Thread, subprocess.Popen[bytes]] = {}
        self._lock = threading.Lock()
        atexit.register(self._stop)

    def submit(self, jobs: Sequence[Job], urgent: bool = False) -> None:
        """Queue jobs, largest first so that the workers end together. Urgent ones that already wait move forward."""
        with self._lock:
            waiting = [job for job in jobs if not (job.future.running() or job.future.done())]
            waiting.sort(key=lambda job: -job.size)
            ordered = [*waiting, *self._queue] if urgent else [*self._queue, *waiting]
            self._queue = collections.deque(dict.fromkeys(ordered))
            wanted = min(usable_cores(), _MOST_WORKERS, len(self._workers) + len(self._queue))
            while len(self._workers) < wanted:
                worker = _start_worker()
                thread = threading.Thread(target=self._feed, args=(worker,), name="compiling", daemon=True)
                self._workers[thread] = worker
                thread.start()

    def _next_job(self) -> Job | None:
        with self._lock:
            if not self._queue:
                del self._workers[threading.current_thread()]
                return None
            job = self._queue.popleft()
            job.future.set_running_or_notify_cancel()
            return job

    def _feed(self, worker: "subprocess.Popen[bytes]") -> None:
        while job := self._next_job():
            try:
                job.receive(_ask(worker, job))
            except Exception as error:  # Whoever waits for the job raises it.
                job.future.set_exception(error)
            else:
                job.share = 1.0
                job.future.set_result(None)
        _stop_worker(worker)

    def _stop(self) -> None:
        """At the program's exit, when no thread may still be inside LLVM."""
        with self._lock:
            self._queue.clear()
            workers = dict(self._workers)
        for thread, worker in workers.items():
            worker.kill()
            thread.join()
