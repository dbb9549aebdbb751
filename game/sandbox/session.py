"""What the player can do to a document and the battles on it. It needs no window."""

import contextlib
import time
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from engine.battle import Battle, Timeline
from engine.battle.match import PlannerFailed
from engine.grid.graph import cell_at
from engine.grid.kinds import BLOCKED, BREAKABLE, DEFAULT, PASSABLE
from engine.scenario import Scenario, editing
from engine.scenario.editing import Cell
from engine.scenario.model import Deployment, Edit, due_tick
from game.sandbox.document import Document, Draft

_SEEK_TICKS_AT_ONCE = 4
_SEEK_SECONDS_A_FRAME = 0.03
_STAND_IN = "classic"


class Session:
    def __init__(self, document: Document, planners: Sequence[str]) -> None:
        self.document = document
        self.timeline = Timeline(document.scenario, planners)
        self.playing = True
        self.jumps = 0
        """Counts restarts and seeks, after which a view must look at the worlds afresh."""
        self.restarts = 0
        self.seeking: int | None = None
        self.failure = ""
        """What to tell the player about a planner that had to be replaced."""
        self._brushed: set[Edit] = set()
        self._paused_by_edit = False

    @property
    def scenario(self) -> Scenario:
        return self.document.scenario

    @property
    def battles(self) -> list[Battle]:
        return self.timeline.battles

    @property
    def waiting(self) -> bool:
        """With nobody to attack or nothing to attack, the battle does not start."""
        return not (self.scenario.deployments and self.scenario.buildings)

    @property
    def running(self) -> bool:
        return self.playing and not self.waiting and not self.timeline.finished and self.seeking is None

    @property
    def blend(self) -> float:
        """How far between the last two ticks to draw."""
        return self.timeline.clock.blend if self.running else 1.0

    def advance(self, seconds: float) -> None:
        with self.surviving_planners():
            if self.seeking is not None:
                self._seek_on(self.seeking)
            elif self.running:
                self.timeline.advance(seconds)

    def _seek_on(self, tick: int) -> None:
        """Replay for part of a frame, so that the window stays alive however large the battle."""
        self.jumps = self.jumps + 1
        until = time.perf_counter() + _SEEK_SECONDS_A_FRAME
        while not self.timeline.seek(tick, _SEEK_TICKS_AT_ONCE):
            if time.perf_counter() > until:
                return
        self.seeking = None

    @contextlib.contextmanager
    def surviving_planners(self) -> Iterator[None]:
        """A planner that fails inside this gives up its panel, and the battle waits at its start."""
        try:
            yield
        except PlannerFailed as error:
            if error.planner == _STAND_IN:
                raise
            names = [battle.planner_name for battle in self.battles]
            replaced = f"\n\n{_STAND_IN} has taken its place. The map is as you left it." * (error.planner in names)
            self.failure = f"{error}{replaced}"
            self.playing = False
            self._restart([_STAND_IN if name == error.planner else name for name in names])

    def play_or_pause(self) -> None:
        """At the end of a battle, play it again."""
        if self.timeline.finished:
            self.seek(0)
        self.playing = self.timeline.finished or not self.playing
        self._paused_by_edit = False

    def step(self, ticks: int) -> None:
        """Pause, one tick later or earlier."""
        self.playing = False
        if ticks < 0:
            self.seek((self.timeline.tick if self.seeking is None else self.seeking) - 1)
        elif not self.waiting and not self.timeline.finished:
            with self.surviving_planners():
                self.timeline.step()

    def seek(self, tick: int) -> None:
        tick = min(max(tick, 0), self.timeline.end)
        self.seeking = None if tick == self.timeline.tick else tick

    def jump_to_event(self, direction: int) -> None:
        """Pause at the next or the previous event, or failing that at that end of the timeline."""
        ticks = np.concatenate([events["tick"] for events in self.timeline.history])
        now = self.timeline.tick
        self.playing = False
        if direction > 0:
            self.seek(int(ticks[ticks > now].min(initial=self.timeline.end)))
        else:
            self.seek(int(ticks[ticks < now].max(initial=0)))

    def open(self, document: Document) -> None:
        self.document = document
        self.playing = True
        self._restart()

    def reset(self, planners: Sequence[str] | None = None) -> None:
        """Start again, with the units dropped in mid-battle in the opening wave."""
        self.document.draft = self.document.draft.settled()
        self._restart(planners)

    def _restart(self, planners: Sequence[str] | None = None) -> None:
        with self.surviving_planners():
            self.timeline.reset(self.scenario, planners)
        self.jumps = self.jumps + 1
        self.restarts = self.restarts + 1
        self.seeking = None
        self._brushed = set()

    def edit(self, change: Callable[[Scenario], Scenario], pause: bool = True) -> bool:
        """Apply a pure edit and reset both worlds. Returns whether it changed anything."""
        before = self.document.draft.settled().scenario
        after = change(before)
        if after == before:
            return False
        self.document.change(Draft(after))
        self._restart()
        if pause and self.playing:
            self.playing = False
            self._paused_by_edit = True
        return True

    def undo(self) -> None:
        if self.document.past:
            self.document.undo()
            self._restart()

    def redo(self) -> None:
        if self.document.future:
            self.document.redo()
            self._restart()

    def _access(self, cell: Cell) -> set[int]:
        """What a cell is like now, in each world."""
        if not (0 <= cell[0] < self.scenario.width and 0 <= cell[1] < self.scenario.height):
            return {BLOCKED}
        graphs = (battle.world.site.graph for battle in self.battles)
        return {int(graph.access[cell_at(graph, *cell)]) for graph in graphs}

    def is_open(self, cell: Cell) -> bool:
        """Whether a unit can be dropped here: on open ground, be it in one panel only."""
        return PASSABLE in self._access(cell)

    def drop(self, type_name: str, cells: Iterable[Cell], count: int = 1) -> bool:
        """Land units in both panels at once, or after a win start again with them. Returns whether any landed."""
        chosen = [self._open_in_both(cell) for cell in cells if self.is_open(cell)]
        won = any(battle.outcome == "won" for battle in self.battles)
        draft = self.document.draft if won else self._without_later_input()
        scenario = draft.scenario
        when = self.timeline.next_tick_time
        for x, y in chosen:
            scenario = editing.deploy(scenario, type_name, x, y, when, count)
        added = scenario.deployments[len(draft.scenario.deployments) :]
        if not added:
            return False
        self.document.change(Draft(scenario, draft.dropped.union(added) if when else draft.dropped))
        self.playing |= self._paused_by_edit or won
        self._paused_by_edit = False
        if won or not when:
            self.reset() if won else self._restart()
        else:
            self._go_on()
        return True

    def _open_in_both(self, cell: Cell) -> Cell:
        """A breach may be in one panel only; the unit then lands beside it, and not inside the other's wall."""
        steps = sorted(editing.rectangle((-3, -3), (3, 3), filled=True), key=lambda step: step[0] ** 2 + step[1] ** 2)
        nearby = ((cell[0] + dx, cell[1] + dy) for dx, dy in steps)
        return next((near for near in nearby if self._access(near) == {PASSABLE}), cell)

    def brush(self, cells: Iterable[Cell], letter: str | None) -> bool:
        """Raise walls, or with None take them away, in mid-battle. Returns whether anything changed."""
        wanted = PASSABLE if letter else BREAKABLE
        chosen = [cell for cell in cells if wanted in self._access(cell)]
        if self.timeline.tick == 0:
            return self.edit(lambda scenario: editing.paint(scenario, chosen, letter or DEFAULT.letter), pause=False)
        if all(battle.outcome == "won" for battle in self.battles):
            return False
        draft = self._without_later_input()
        scenario = editing.add_edits(draft.scenario, chosen, letter or DEFAULT.letter, self.timeline.next_tick_time)
        if scenario is draft.scenario:
            return False
        self._brushed.update(scenario.edits[len(draft.scenario.edits) :])
        self.document.change(Draft(scenario, draft.dropped))
        self._go_on()
        return True

    def _without_later_input(self) -> Draft:
        """The draft, less what the player did after this tick. What the map itself has scheduled stays."""
        scenario, dropped = self.document.draft
        if self.timeline.tick == self.timeline.end:
            return self.document.draft
        own: set[Deployment | Edit] = {*dropped, *self._brushed}
        later = {entry for entry in own if due_tick(entry.time) > self.timeline.tick}
        edits = tuple(edit for edit in scenario.edits if edit not in later)
        waves = tuple(wave for wave in scenario.deployments if wave not in later)
        return Draft(replace(scenario, deployments=waves, edits=edits), dropped)

    def _go_on(self) -> None:
        """Take up the changed scenario. The tick that is played shows the change at once, paused or not."""
        with self.surviving_planners():
            self.timeline.revise(self.scenario)
            self.timeline.step()
        self.seeking = None
