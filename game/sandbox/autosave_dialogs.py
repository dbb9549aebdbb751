"""What the player is asked and told about the copies of unsaved work."""

import logging
import tempfile
from pathlib import Path

from engine.scenario import Scenario, ScenarioError, load, save
from game.sandbox.document import Document
from game.sandbox.recovery import Recovery, discard
from game.sandbox.session import Session
from game.tab import Host

_log = logging.getLogger(__name__)


class AutosaveDialogs:
    def __init__(self, host: Host, session: Session) -> None:
        self._attended = host.attended
        self._dialogs = host.dialogs
        self._session = session
        self._recovery = Recovery()
        self._warned = False
        self._given_up: Scenario | None = None
        self._to_offer = self._recovery.left_behind() if host.attended else []

    @property
    def _unsaved(self) -> Scenario | None:
        document = self._session.document
        wanted = self._attended and document.unsaved and document.scenario is not self._given_up
        return document.scenario if wanted else None

    def follow(self) -> None:
        """Call each frame."""
        self._recovery.follow(self._unsaved)
        if self._recovery.failure and not self._warned:
            self._warned = True
            self._dialogs.notify(f"No copy can be kept against a crash, so save often. {self._recovery.failure}", 8)
        if self._to_offer and not self._dialogs.is_open:
            self._offer(self._to_offer.pop(0))

    def _offer(self, copy: Path) -> None:
        """One after another, or a newer copy that is kept for later would hide the rest for ever."""
        answers = {"Restore": lambda: self._restore(copy), "Discard": lambda: discard(copy), "Later": None}
        more = f" {len(self._to_offer):,} more to come." * bool(self._to_offer)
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

    def give_up(self) -> None:
        """The player has agreed to lose what is unsaved."""
        self._given_up = self._session.scenario

    def close(self) -> None:
        """Work that was not given up is kept, and the terminal says where."""
        unsaved = self._unsaved
        recovery = self._recovery
        recovery.close(unsaved)
        if unsaved and not recovery.failure:
            _log.warning("breachline: the next start will offer to restore your unsaved map, from %s", recovery.path)
        elif unsaved:
            try:
                save(unsaved, spare := Path(tempfile.gettempdir(), f"breachline-{recovery.path.name}"))
            except (OSError, ScenarioError):
                _log.warning("breachline: your unsaved map could not be kept: %s", recovery.failure)
            else:
                _log.warning("breachline: %s. Your unsaved map is in %s", recovery.failure, spare)
