"""The scenario being worked on, with its file and its undo history."""

from collections import deque
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from engine.scenario import Scenario, editing, limits, load, save
from engine.scenario.model import Deployment

_MAX_UNDOS = 200


def with_own_title(scenario: Scenario, name: str) -> Scenario:
    """Return the scenario without what is left of the blank map's title, which is true only of an empty map.

    `name` replaces that map's name. A name or description that the player gave is kept.
    """
    blank = load("blank")
    return replace(
        scenario,
        name=name if scenario.name == blank.name else scenario.name,
        description="" if scenario.description == blank.description else scenario.description,
    )


def _name_from(path: Path) -> str:
    """A file's name may hold bytes that are not text, which a scenario cannot store."""
    return path.stem.encode(errors="replace").decode()[: limits.NAME_CHARACTERS]


class Draft(NamedTuple):
    """One state of the document, as the undo history keeps it."""

    scenario: Scenario
    dropped: frozenset[Deployment] = frozenset()
    """The deployments that the player dropped while a battle was running."""

    def with_drops_in_opening_wave(self) -> "Draft":
        """Return this draft with the dropped units moved to the opening wave."""
        late = [index for index, wave in enumerate(self.scenario.deployments) if wave in self.dropped]
        return Draft(editing.to_opening_wave(self.scenario, late))


class Document:
    """A scenario, the file that it came from, and the stacks for undo and redo."""

    def __init__(self, scenario: Scenario, path: Path | None = None, saved: bool = True) -> None:
        self.draft = Draft(scenario)
        self.path = path
        self._saved = scenario if saved else None
        self._compared: Scenario | None = None
        self._differs = False
        self.undo_stack: deque[Draft] = deque(maxlen=_MAX_UNDOS)
        self.redo_stack: list[Draft] = []
        self._in_gesture = False

    @property
    def scenario(self) -> Scenario:
        return self.draft.scenario

    @property
    def name(self) -> str:
        return self.path.name if self.path else self.scenario.name or "Untitled"

    @property
    def unsaved(self) -> bool:
        """Whether there is work that closing would lose. Each new scenario is compared only once."""
        if self._compared is not self.scenario:
            self._compared = self.scenario
            self._differs = self._differs_from_saved()
        return self._differs

    def _differs_from_saved(self) -> bool:
        """On a map with no file, such as a ready one, dropping units and toggling stacking are play and not work."""
        saved = self._saved
        if saved is None or self.path:
            return self.scenario != saved
        return replace(self.scenario, deployments=saved.deployments, stacking=saved.stacking) != saved

    def change(self, draft: Draft) -> None:
        """Make a change. All changes up to the next `end_gesture`, such as one drag, are undone together."""
        if not self._in_gesture:
            self.undo_stack.append(self.draft)
        self.draft = draft
        self.redo_stack = []
        self._in_gesture = True

    def end_gesture(self) -> None:
        self._in_gesture = False

    def undo(self) -> None:
        self.redo_stack.append(self.draft)
        self.draft = self.undo_stack.pop()
        self._in_gesture = False

    def redo(self) -> None:
        self.undo_stack.append(self.draft)
        self.draft = self.redo_stack.pop()
        self._in_gesture = False

    def save(self, path: Path) -> None:
        """Save to a file. If this raises `ScenarioError`, nothing has changed."""
        scenario = with_own_title(self.scenario, _name_from(path))
        save(scenario, path)
        self.draft = self.draft._replace(scenario=scenario)
        self.path = path
        self._saved = self.scenario
        self._compared = None
