"""Siege's files in the player's data folder. A file that is damaged, or that another window saved, is never lost."""

from pathlib import Path

from engine.scenario.saved_files import set_aside, set_aside_if_damaged, warn_on_error
from engine.siege import saves
from engine.siege.campaign import Campaign


class SiegeSaves:
    """The saved game and the best scores. With no folder, nothing is read or written."""

    def __init__(self, folder: Path | None) -> None:
        self._game_file = folder / "siege-game.json" if folder else None
        self._scores_file = folder / "siege-scores.json" if folder else None
        self.warnings: list[str] = []
        """Messages that have yet to be shown to the player."""
        self.campaign: Campaign | None = None
        """The game that the player can continue."""
        self.best_scores: dict[str, int] = {}
        with warn_on_error(self.warnings, "The saved game cannot be read. {}. The file will be kept."):
            if self._game_file and self._game_file.exists():
                self.campaign = saves.load_game(self._game_file)
        with warn_on_error(self.warnings, "The best scores cannot be read. {}. The file will be kept."):
            if self._scores_file and self._scores_file.exists():
                self.best_scores = saves.load_scores(self._scores_file)
        self._last_synced = self.campaign
        """The game that this window last read from the file, or wrote to it."""

    def is_record(self, campaign: Campaign) -> bool:
        """Whether a game has ended with a score that counts, and that beats the best so far."""
        is_best = campaign.score > self.best_scores.get(campaign.record_key, 0)
        return campaign.ending is not None and campaign.is_ranked and is_best

    def save(self, campaign: Campaign) -> None:
        """Save a game in progress. For one that has ended, delete the save and record the score."""
        self.campaign = None if campaign.ending else campaign
        if self._game_file and self.campaign != self._last_synced:
            with warn_on_error(self.warnings):
                self._write_game(self._game_file)
        if self.is_record(campaign):
            self.best_scores[campaign.record_key] = campaign.score
            if self._scores_file:
                with warn_on_error(self.warnings):
                    self._write_scores(self._scores_file)

    def _write_game(self, path: Path) -> None:
        is_from_other_window = False
        if path.exists():
            with set_aside_if_damaged(path, self.warnings):
                is_from_other_window = saves.load_game(path) != self._last_synced
        if self.campaign is not None:
            if is_from_other_window:
                self.warnings.append(f"The game that another window saved is now {set_aside(path, 'other')}")
            saves.save_game(self.campaign, path)
        elif not is_from_other_window:
            path.unlink(missing_ok=True)
        self._last_synced = self.campaign

    def _write_scores(self, path: Path) -> None:
        """Merge the scores with those in the file, which another window may have raised, and write them."""
        if path.exists():
            with set_aside_if_damaged(path, self.warnings):
                for key, score in saves.load_scores(path).items():
                    self.best_scores[key] = max(score, self.best_scores.get(key, 0))
        saves.save_scores(self.best_scores, path)
