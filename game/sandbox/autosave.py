"""Autosave: keeps a copy of unsaved work on disk, where the next start finds it after a crash."""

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

_WRITE_DELAY_SECONDS = 1.0


def _lock_copy(copy: Path) -> BinaryIO:
    """Lock the file beside a copy, or raise `OSError`. The system unlocks it when it is closed or its process dies."""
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
        _lock_copy(copy).close()
    except OSError as error:
        return isinstance(error, BlockingIOError | PermissionError)
    return False


def discard(copy: Path) -> None:
    """Delete a copy and its lock. In a read-only folder it stays, and will be offered again."""
    for path in (copy, copy.with_suffix(".lock")):
        with contextlib.suppress(OSError):
            path.unlink()


class Recovery:
    """Writes one window's autosave. Each window has its own file, so that two never overwrite each other's work."""

    def __init__(self) -> None:
        self._folder = data_folder() / "recovery"
        self.path = self._folder / f"{secrets.token_hex(6)}.toml"
        self._writer = ThreadPoolExecutor(1)
        self._closing = threading.Event()
        self._lock: BinaryIO | None = None
        self._latest: Scenario | None = None
        self._queued = False
        self.failure = ""
        """Why the last copy could not be written, or empty if it was."""

    def orphaned_copies(self) -> list[Path]:
        """Return the copies that other runs have left, newest first."""
        times = {}
        with contextlib.suppress(OSError):
            for copy in self._folder.glob("*.toml"):
                with contextlib.suppress(OSError):
                    if copy != self.path and not _in_use(copy):
                        times[copy] = copy.stat().st_mtime
        return sorted(times, key=times.__getitem__, reverse=True)

    def adopt(self, copy: Path) -> None:
        """Take over another run's copy as this run's own."""
        self._acquire_lock()
        with contextlib.suppress(OSError):
            copy.replace(self.path)
            discard(copy)

    def update(self, unsaved: Scenario | None) -> None:
        """Autosave this scenario, or with None remove the copy.

        Call this in every frame. A thread does the writing a moment later, even if another tab is open by then.
        """
        if unsaved is not self._latest or self.failure:
            self._latest = unsaved
            if not self._queued:
                self._queued = True
                self._writer.submit(self._write_soon)

    def _write_soon(self) -> None:
        if not self._closing.wait(_WRITE_DELAY_SECONDS):
            self._queued = False
            self._write(self._latest)

    def _acquire_lock(self) -> None:
        with contextlib.suppress(OSError):  # A disk without locks can still keep the copy.
            self._folder.mkdir(parents=True, exist_ok=True)
            self._lock = self._lock or _lock_copy(self.path)

    def _write(self, scenario: Scenario | None) -> None:
        try:
            if scenario is None:
                with contextlib.suppress(OSError):
                    self.path.unlink()
            else:
                self._folder.mkdir(parents=True, exist_ok=True)
                self._acquire_lock()
                save(scenario, self.path)
        except (OSError, ScenarioError) as error:
            self.failure = str(error)
        else:
            self.failure = ""

    def close(self, unsaved: Scenario | None) -> None:
        """Stop the writer, and leave a copy of `unsaved` for the next start. With None, leave no copy."""
        self._closing.set()
        self._writer.shutdown()
        self._write(unsaved)
        if self._lock:
            self._lock.close()
            with contextlib.suppress(OSError):
                self.path.with_suffix(".lock").unlink()
