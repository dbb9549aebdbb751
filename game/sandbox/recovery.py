"""Keeps a copy of unsaved work on disk, where the next start finds it after a crash."""

import contextlib
import os
import secrets
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import BinaryIO

from engine.scenario import Scenario, ScenarioError, save
from game.settings import data_folder

_EVERY_SECONDS = 1.0


def _claim(copy: Path) -> BinaryIO:
    """Lock a file beside a copy. The system unlocks it when it is closed, or however its process ends."""
    lock = copy.with_suffix(".lock").open("ab")
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(lock.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        lock.close()
        raise
    return lock


def _in_use(copy: Path) -> bool:
    """Whether the window that writes a copy is still open."""
    if not os.access(copy.with_suffix(".lock"), os.W_OK):
        return False
    try:
        _claim(copy).close()
    except OSError as error:
        return isinstance(error, BlockingIOError | PermissionError)
    return False


def discard(copy: Path) -> None:
    """In a read-only folder it stays, and is offered again."""
    for path in (copy, copy.with_suffix(".lock")):
        with contextlib.suppress(OSError):
            path.unlink()


class Recovery:
    """Each window has a file of its own, so two of them never write over each other's work."""

    def __init__(self) -> None:
        self._folder = data_folder() / "recovery"
        self.path = self._folder / f"{secrets.token_hex(6)}.toml"
        self._writer = ThreadPoolExecutor(1)
        self._closing = threading.Event()
        self._lock: BinaryIO | None = None
        self._wanted: Scenario | None = None
        self._queued = False
        self.failure = ""
        """Why the last copy could not be written."""

    def left_behind(self) -> list[Path]:
        """The copies that other runs have left, the newest first."""
        times = {}
        with contextlib.suppress(OSError):
            for copy in self._folder.glob("*.toml"):
                with contextlib.suppress(OSError):
                    if copy != self.path and not _in_use(copy):
                        times[copy] = copy.stat().st_mtime
        return sorted(times, key=times.__getitem__, reverse=True)

    def adopt(self, copy: Path) -> None:
        """Make another run's copy this one's."""
        self._hold()
        with contextlib.suppress(OSError):
            copy.replace(self.path)
            discard(copy)

    def follow(self, unsaved: Scenario | None) -> None:
        """Call each frame. A thread writes the change a moment later, even if another tab is open by then."""
        if unsaved is not self._wanted or self.failure:
            self._wanted = unsaved
            if not self._queued:
                self._queued = True
                self._writer.submit(self._write_soon)

    def _write_soon(self) -> None:
        if not self._closing.wait(_EVERY_SECONDS):
            self._queued = False
            self._write(self._wanted)

    def _hold(self) -> None:
        with contextlib.suppress(OSError):  # A disk without locks can still keep the copy.
            self._folder.mkdir(parents=True, exist_ok=True)
            self._lock = self._lock or _claim(self.path)

    def _write(self, scenario: Scenario | None) -> None:
        try:
            if scenario is None:
                with contextlib.suppress(OSError):
                    self.path.unlink()
            else:
                self._folder.mkdir(parents=True, exist_ok=True)
                self._hold()
                save(scenario, self.path)
        except (OSError, ScenarioError) as error:
            self.failure = str(error)
        else:
            self.failure = ""

    def close(self, unsaved: Scenario | None) -> None:
        """Leave a copy of this for the next start, or with None leave none."""
        self._closing.set()
        self._writer.shutdown()
        self._write(unsaved)
        if self._lock:
            self._lock.close()
            with contextlib.suppress(OSError):
                self.path.with_suffix(".lock").unlink()
