"""The player's best attempt at each level, and the file that keeps them."""

from pathlib import Path
from typing import Annotated

import msgspec

from engine.challenges.model import HOLD, MAX_STARS, Attempt, Kind
from engine.scenario.errors import errors_prefixed_with
from engine.scenario.saved_files import SavedFile, read_saved, set_aside_if_damaged, warn_on_error, write_saved

FORMAT = 1
FILE_NAME = "challenge-progress.json"


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An attempt that earned a star, and its result."""

    kind: Kind
    stars: Annotated[int, msgspec.Meta(ge=1, le=MAX_STARS)]
    ticks: Annotated[int, msgspec.Meta(ge=0, le=10**9)] | None
    """How long the attackers took to win, or None if they failed."""
    attempt: Attempt

    def beats(self, other: "Record | None") -> bool:
        return other is None or self._rank() > other._rank()

    def _rank(self) -> tuple[int, bool, int]:
        ticks = self.ticks or 0
        return self.stars, self.ticks is None, ticks if self.kind == HOLD else -ticks


class _SavedProgress(SavedFile, forbid_unknown_fields=True):
    records: dict[str, Record]


def load_records(path: Path) -> dict[str, Record]:
    """Read the records by level id. On failure it raises `ScenarioError`, which names the file and the cause."""
    with errors_prefixed_with(str(path)):
        return read_saved(path, _SavedProgress, FORMAT).records


class Progress:
    """The records. A file that is damaged, and what another window has saved, are never lost."""

    def __init__(self, folder: Path | None) -> None:
        """With no folder, nothing is read or written."""
        self._path = folder / FILE_NAME if folder else None
        self.records: dict[str, Record] = {}
        self.warnings: list[str] = []
        """Messages that have yet to be shown to the player."""
        with warn_on_error(self.warnings, "Your progress cannot be read. {}. The file will be kept."):
            if self._path and self._path.exists():
                self.records = load_records(self._path)

    def stars(self, level_id: str) -> int:
        record = self.records.get(level_id)
        return record.stars if record else 0

    def add(self, level_id: str, record: Record) -> bool:
        """Keep a record if it is the level's best, and save. Returns whether it is."""
        is_best = self._keep_if_best(level_id, record)
        if self._path:
            with warn_on_error(self.warnings):
                self._merge_file(self._path)
                write_saved(self._path, _SavedProgress(FORMAT, self.records))
        return is_best

    def _keep_if_best(self, level_id: str, record: Record) -> bool:
        is_best = record.beats(self.records.get(level_id))
        if is_best:
            self.records[level_id] = record
        return is_best

    def _merge_file(self, path: Path) -> None:
        """Take in what another window has saved, or move a file that cannot be read out of the way."""
        if path.exists():
            with set_aside_if_damaged(path, self.warnings):
                for level_id, record in load_records(path).items():
                    self._keep_if_best(level_id, record)
