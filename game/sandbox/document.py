"""The scenario being worked on, with its file and its undo history."""

from collections import deque
from pathlib import Path
from typing import NamedTuple

from engine.scenario import Scenario, editing, save
from engine.scenario.model import Deployment

_MOST_UNDOS = 200


class Draft(NamedTuple):
    scenario: Scenario
    dropped: frozenset[Deployment] = frozenset()
    """The deployments that the player made in mid-battle."""

    def settled(self) -> "Draft":
        """With those moved to the opening wave."""
        late = [index for index, wave in enumerate(self.scenario.deployments) if wave in self.dropped]
        return Draft(editing.to_opening_wave(self.scenario, late))


class Document:
    def __init__(self, scenario: Scenario, path: Path | None = None, saved: bool = True) -> None:
        self.draft = Draft(scenario)
        self.path = path
        self._saved = scenario if saved else None
        self._compared: Scenario | None = None
        self._differs = False
        self.past: deque[Draft] = deque(maxlen=_MOST_UNDOS)
        self.future: list[Draft] = []
        self._in_gesture = False

    @property
    def scenario(self) -> Scenario:
        return self.draft.scenario

    @property
    def name(self) -> str:
        return self.path.name if self.path else self.scenario.name or "Untitled"

    @property
    def unsaved(self) -> bool:
        if self._compared is not self.scenario:
            self._compared = self.scenario
            self._differs = self.scenario != self._saved
        return self._differs

    def change(self, draft: Draft) -> None:
        """All the changes up to the next `end_gesture` are undone as one."""
        if not self._in_gesture:
            self.past.append(self.draft)
        self.draft = draft
        self.future = []
        self._in_gesture = True

    def end_gesture(self) -> None:
        self._in_gesture = False

    def undo(self) -> None:
        self.future.append(self.draft)
        self.draft = self.past.pop()
        self._in_gesture = False

    def redo(self) -> None:
        self.past.append(self.draft)
        self.draft = self.future.pop()
        self._in_gesture = False

    def save(self, path: Path) -> None:
        """If this raises `ScenarioError`, nothing has changed."""
        save(self.scenario, path)
        self.path = path
        self._saved = self.scenario
        self._compared = None
