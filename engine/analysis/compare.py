"""Plays planners against maps, on as many processes as there are cores."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from typing import TypeAlias

from engine.battle import Battle, Result
from engine.planners.plain.errors import PlannerError, blamed_on
from engine.scenario import Scenario

_UNITS_PER_PROCESS = 10
_MAX_PROCESSES = 61
"""Windows cannot wait on more."""


@dataclass(frozen=True)
class Entry:
    """A map in a comparison. Maps of one group, such as a family or a folder, are also summed up together."""

    name: str
    group: str
    scenario: Scenario


Played: TypeAlias = tuple[int, str, Result]
"""An entry's index in the list, a planner's name, and its result."""


def processes_for(entries: Sequence[Entry]) -> int:
    """One for each core, unless the battles are so small that they would end before a process had started."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, 1 + sum(entry.scenario.unit_count for entry in entries) // _UNITS_PER_PROCESS)


def play_all(
    entries: Sequence[Entry], planners: Sequence[str], max_seconds: float, processes: int = 1
) -> Generator[Played, None, None]:
    """Every planner on every map, as the battles end. Prepare their kernels first, or each process compiles its own."""
    largest_first = sorted(range(len(entries)), key=lambda index: -entries[index].scenario.unit_count)
    battles = [(index, entries[index], planner, max_seconds) for index in largest_first for planner in planners]
    processes = min(processes, len(battles), _MAX_PROCESSES)
    if processes <= 1:
        yield from (_play(*battle) for battle in battles)
        return
    with _pool(processes) as pool:
        with _sigint_blocked():
            futures = [pool.submit(_play, *battle) for battle in battles]
        yield from (future.result() for future in as_completed(futures))


def _play(index: int, entry: Entry, planner: str, max_seconds: float) -> Played:
    with blamed_on(f"the planner {planner!r} failed on {entry.name}"):
        return index, planner, Battle(entry.scenario, planner).run(max_seconds)


@contextlib.contextmanager
def _pool(processes: int) -> Iterator[ProcessPoolExecutor]:
    """Processes that end with the block, even in the middle of a battle."""
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _start_worker)
    try:
        yield pool
    except BrokenProcessPool:
        raise PlannerError("a process died in a battle: memory ran out, or a planner crashed it") from None
    finally:
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        pool.shutdown()


@contextlib.contextmanager
def _sigint_blocked() -> Iterator[None]:
    """Block Ctrl-C. Workers inherit the signal mask, so it cannot reach one that is still importing."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout = sys.stderr  # Keep what a planner prints out of the results.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
