"""Keeps the autosave up to date, and asks the player whether to restore work that an earlier run left unsaved."""

import logging
import tempfile
from pathlib import Path

from engine.scenario import Scenario, ScenarioError, load, save
from game.sandbox.autosave import Recovery, discard
from game.sandbox.document import Document
from game.sandbox.session import Session
from game.tab import Host

_log = logging.getLogger(__name__)


class AutosaveDialogs:
    """The part of autosaving that the player sees. `Recovery` does the writing."""

    def __init__(self, host: Host, session: Session) -> None:
        self._attended = host.interactive
        self._dialogs = host.dialogs
        self._session = session
        self._recovery = Recovery()
        self._warned = False
        self._discarded: Scenario | None = None
        self._to_offer = self._recovery.orphaned_copies() if host.interactive else []

    @property
    def has_offers(self) -> bool:
        return bool(self._to_offer)

    @property
    def _unsaved(self) -> Scenario | None:
        """Return the scenario if it has changes that should be autosaved, or else None."""
        document = self._session.document
        wanted = self._attended and document.unsaved and document.scenario is not self._discarded
        return document.scenario if wanted else None

    def update(self) -> None:
        """Autosave any change, and offer the next copy that an earlier run left. Call this in every frame."""
        self._recovery.update(self._unsaved)
        if self._recovery.failure and not self._warned:
            self._warned = True
            self._dialogs.notify(f"No copy can be kept against a crash, so save often. {self._recovery.failure}", 8)
        if self._to_offer and not self._dialogs.is_open:
            self._offer(self._to_offer.pop(0))

    def _offer(self, copy: Path) -> None:
        """Ask about one copy. All are offered in turn, or a newer one that is put off would hide the rest for ever."""
        answers = {"Restore": lambda: self._restore(copy), "Discard": lambda: discard(copy), "Later": None}
        more = f" {len(self._to_offer):,} more to come." if self._to_offer else ""
        message = f"Breachline was left with a map that had not been saved.{more}"
        self._dialogs.ask("Restore unsaved work?", message, answers)

    def _restore(self, copy: Path) -> None:
        try:
            self._session.open(Document(load(copy), saved=False))
        except ScenarioError as error:
            answers = {"Keep it": None, "Discard": lambda: discard(copy)}
            self._dialogs.ask("It cannot be restored", str(error), answers)
        else:
            self._recovery.adopt(copy)
            if self._to_offer:
                self._dialogs.notify("There is more unsaved work, which the next start will offer.", 8)
            self._to_offer = []

    def discard_unsaved(self) -> None:
        """Note that the player has agreed to lose the unsaved changes, so that no copy of them is kept."""
        self._discarded = self._session.scenario

    def close(self) -> None:
        """Keep a copy of any unsaved work that the player did not discard, and say in the terminal where it is."""
        unsaved = self._unsaved
        recovery = self._recovery
        recovery.close(unsaved)
        if unsaved and not recovery.failure:
            _log.warning("breachline: the next start will offer to restore your unsaved map, from %s", recovery.path)
        elif unsaved:
            try:
                fallback_path = Path(tempfile.gettempdir(), f"breachline-{recovery.path.name}")
                save(unsaved, fallback_path)
            except (OSError, ScenarioError):
                _log.warning("breachline: your unsaved map could not be kept: %s", recovery.failure)
            else:
                _log.warning("breachline: %s. Your unsaved map is in %s", recovery.failure, fallback_path)
