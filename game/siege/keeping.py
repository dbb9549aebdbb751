"""What Siege keeps on disk for the player. A file that cannot be read is reported, and never written over."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from engine.scenario import ScenarioError
from engine.siege import saves
from engine.siege.campaign import Campaign

_Kept = TypeVar("_Kept")


class Keeping:
    def __init__(self, folder: Path | None) -> None:
        """With no folder nothing is read or written."""
        self._game_file, self._score_file = (folder and folder / f"siege-{name}.json" for name in ("game", "scores"))
        self._unreadable: set[Path] = set()
        self.troubles: list[str] = []
        """What the player has yet to be told."""
        self.game = self._load(self._game_file, saves.load_game, "The saved game")
        self.best = self._load(self._score_file, saves.load_scores, "The best scores") or {}

    def _load(self, path: Path | None, read: Callable[[Path], _Kept], what: str) -> _Kept | None:
        try:
            return read(path) if path and path.exists() else None
        except (ScenarioError, OSError) as error:
            self._unreadable |= {path} if path else set()
            self.troubles.append(f"{what} cannot be read. {error}. The file will be kept.")
            return None

    def _write(self, path: Path | None, write: Callable[[Path], None]) -> None:
        if path is None:
            return
        try:
            if path in self._unreadable:
                with contextlib.suppress(FileNotFoundError):
                    self.troubles.append(f"The file that could not be read is now {saves.set_aside(path)}")
                self._unreadable.remove(path)
            write(path)
        except (ScenarioError, OSError) as error:
            self.troubles.append(str(error))

    def keep(self, game: Campaign) -> None:
        """Save a game that goes on, or note the score of one that has ended."""
        if game.ending is None:
            if game != self.game:
                self.game = game
                self._write(self._game_file, lambda path: saves.save_game(game, path))
            return
        self.game = None
        self._write(self._game_file, lambda path: path.unlink(missing_ok=True))
        if game.score > self.best.get(game.level, 0):
            self.best[game.level] = game.score
            self._write(self._score_file, lambda path: saves.save_scores(self.best, path))
