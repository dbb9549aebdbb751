"""Keeps a copy of unsaved work on disk, where the next start finds it after a crash."""

import contextlib
import secrets
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from engine.scenario import Scenario, ScenarioError, save
from game.sandbox.document import Document
from game.settings import data_folder

_EVERY_SECONDS = 1.0


class Recovery:
    """Each window has a file of its own, so two of them never write over each other's work."""

    def __init__(self) -> None:
        self._folder = data_folder() / "recovery"
        self._path = self._folder / f"{secrets.token_hex(6)}.toml"
        self._writer = ThreadPoolExecutor(1)
        self._job: Future[None] | None = None
        self._kept: Scenario | None = None
        self._waited_seconds = 0.0
        self.failure = ""
        """Why the last copy could not be written."""

    def left_behind(self) -> Path | None:
        """The newest copy that another run has left."""
        with contextlib.suppress(OSError):
            others = (path for path in self._folder.glob("*.toml") if path != self._path)
            return max(others, key=lambda path: path.stat().st_mtime, default=None)
        return None

    def adopt(self, copy: Path) -> None:
        """Make another run's copy this one's."""
        with contextlib.suppress(OSError):
            copy.replace(self._path)

    def follow(self, document: Document, seconds: float) -> None:
        """Call each frame. The writing is done on a thread."""
        self._waited_seconds += seconds
        if self._waited_seconds < _EVERY_SECONDS or (self._job and not self._job.done()):
            return
        self._waited_seconds, wanted = 0.0, document.scenario if document.unsaved else None
        if wanted is not self._kept or (wanted and not self._path.exists()):
            self._kept, self._job = wanted, self._writer.submit(self._write, wanted)

    def _write(self, scenario: Scenario | None) -> None:
        try:
            if scenario is None:
                self._path.unlink(missing_ok=True)
            else:
                self._folder.mkdir(parents=True, exist_ok=True)
                save(scenario, self._path)
        except (OSError, ScenarioError) as error:
            self.failure = str(error)

    def close(self) -> None:
        self._writer.submit(self._write, None)
        self._writer.shutdown()
