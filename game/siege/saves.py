"""What Siege keeps on disk. It never writes over a file that it cannot read, or that another window has saved."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from engine.scenario import ScenarioError
from engine.siege import saves
from engine.siege.campaign import Campaign


class SiegeSaves:
    def __init__(self, folder: Path | None) -> None:
        """With no folder nothing is read or written."""
        self._game_file, self._score_file = (folder and folder / f"siege-{name}.json" for name in ("game", "scores"))
        self.troubles: list[str] = []
        """What the player has yet to be told."""
        self.game: Campaign | None = None
        self.best: dict[str, int] = {}
        with self._reporting("The saved game cannot be read. {}. The file will be kept."):
            if self._game_file and self._game_file.exists():
                self.game = saves.load_game(self._game_file)
        with self._reporting("The best scores cannot be read. {}. The file will be kept."):
            if self._score_file and self._score_file.exists():
                self.best = saves.load_scores(self._score_file)
        self._ours = self.game
        """The game that this window last read from the file, or wrote to it."""

    @contextlib.contextmanager
    def _reporting(self, words: str = "{}") -> Iterator[None]:
        try:
            yield
        except (ScenarioError, OSError) as error:
            self.troubles.append(words.format(error))

    def keep(self, game: Campaign) -> None:
        """Save a game that goes on, or note the score of one that has ended."""
        self.game = None if game.ending else game
        if self._game_file and self.game != self._ours:
            with self._reporting():
                self._write_game(self._game_file)
        if game.ending and game.score > self.best.get(game.level, 0):
            self.best[game.level] = game.score
            if self._score_file:
                with self._reporting():
                    self._write_scores(self._score_file)

    def _write_game(self, path: Path) -> None:
        found = self._ours
        with self._sparing(path):
            found = saves.load_game(path) if path.exists() else found
        if self.game is not None:
            if found != self._ours:
                self.troubles.append(f"The game that another window saved is now {saves.set_aside(path, 'other')}")
            saves.save_game(self.game, path)
        elif found == self._ours:
            path.unlink(missing_ok=True)
        self._ours = self.game

    def _write_scores(self, path: Path) -> None:
        with self._sparing(path):
            for level, score in (saves.load_scores(path) if path.exists() else {}).items():
                self.best[level] = max(score, self.best.get(level, 0))
        saves.save_scores(self.best, path)

    @contextlib.contextmanager
    def _sparing(self, path: Path) -> Iterator[None]:
        try:
            yield
        except ScenarioError:
            self.troubles.append(f"The file that could not be read is now {saves.set_aside(path, 'damaged')}")
