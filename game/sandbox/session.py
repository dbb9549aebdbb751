"""Everything that the player can do to a document and its battles. None of it needs a window."""

import contextlib
import math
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
from engine.scenario.model import Deployment, Edit
from engine.scenario.ticks import TICKS_PER_SECOND, due_tick
from engine.sim.clock import LONGEST_FRAME_SECONDS
from game.sandbox.background_reader import BackgroundReader
from game.sandbox.document import Document, Draft

_SEEK_SECONDS_PER_FRAME = 0.03
_PLAY_SECONDS_PER_FRAME = 0.02
"""In real time, a frame starts no more ticks once it has spent this long on them."""
_SPEED_SAMPLE_SECONDS = 2.0
_FALLBACK_PLANNER = "classic"
"""This planner takes over the panel of one that fails."""


class Session:
    """A document, and the timeline of the battles that are played on it."""

    def __init__(self, document: Document, planners: Sequence[str]) -> None:
        self.document = document
        self.timeline = Timeline(document.scenario, planners)
        self.playing = True
        self.jumps = 0
        """Counts restarts and seeks. When it changes, a view must drop what it remembers of the worlds."""
        self.restarts = 0
        self.seeking: int | None = None
        """The tick that a seek in progress is heading for."""
        self.failure = ""
        """What to tell the player about a planner that had to be replaced."""
        self.reader = BackgroundReader()
        """While it is busy the battles stand still."""
        self.speed_share = 1.0
        """The share of the chosen speed that the battles have lately reached."""
        self._wanted_seconds = 0.0
        self._played_seconds = 0.0
        self._live_edits: set[Edit] = set()
        self._paused_by_edit = False

    @property
    def scenario(self) -> Scenario:
        return self.document.scenario

    @property
    def battles(self) -> list[Battle]:
        return self.timeline.battles

    @property
    def cannot_start(self) -> bool:
        """Whether the battle cannot start, because it has no units or no buildings."""
        return not (self.scenario.deployments and self.scenario.buildings)

    @property
    def running(self) -> bool:
        return self.playing and not self.cannot_start and not self.timeline.finished and self.seeking is None

    @property
    def blend(self) -> float:
        """How far between the last two ticks to draw, from 0 to 1."""
        return self.timeline.clock.blend if self.running else 1.0

    def advance(self, seconds: float, is_real_time: bool = False) -> None:
        """Let `seconds` pass, in playing or in seeking. In real time, ticks that do not fit in a frame must wait."""
        with self.replacing_failed_planners():
            if self.running:
                self._play(seconds, _PLAY_SECONDS_PER_FRAME if is_real_time else math.inf)
            elif self.seeking is not None and not self.reader.is_busy:
                self._continue_seek(self.seeking)

    def _play(self, seconds: float, max_real_seconds: float) -> None:
        timeline = self.timeline
        tick_before = timeline.tick
        deadline = time.perf_counter() + max_real_seconds
        if not self.reader.is_busy:
            timeline.advance(seconds, has_time=lambda: time.perf_counter() < deadline)
        # One stall, such as loading a map, says nothing of the speed.
        self._wanted_seconds += min(seconds, LONGEST_FRAME_SECONDS) * timeline.clock.speed
        self._played_seconds += (timeline.tick - tick_before) / TICKS_PER_SECOND
        if self._wanted_seconds >= _SPEED_SAMPLE_SECONDS * timeline.clock.speed:
            self.speed_share = self._played_seconds / self._wanted_seconds
            self._wanted_seconds = 0.0
            self._played_seconds = 0.0

    def _continue_seek(self, tick: int) -> None:
        """Replay towards a tick for part of a frame, so that the window responds however large the battle is."""
        self.jumps += 1
        deadline = time.perf_counter() + _SEEK_SECONDS_PER_FRAME
        while not self.timeline.seek(tick, most_ticks=1):
            if time.perf_counter() > deadline:
                return
        self.seeking = None

    @contextlib.contextmanager
    def replacing_failed_planners(self) -> Iterator[None]:
        """If a planner fails inside this, replace it with the fallback and pause the battle at its start."""
        try:
            yield
        except PlannerFailed as error:
            if error.planner == _FALLBACK_PLANNER:
                raise
            names = [battle.planner_name for battle in self.battles]
            self.failure = str(error)
            if error.planner in names:
                self.failure += f"\n\n{_FALLBACK_PLANNER} has taken its place. The map is as you left it."
            self.playing = False
            self._restart([_FALLBACK_PLANNER if name == error.planner else name for name in names])

    def play_or_pause(self) -> None:
        """Toggle playing. At the end of a battle, play it again from the start."""
        if self.timeline.finished:
            self.seek(0)
        self.playing = self.timeline.finished or not self.playing
        self._paused_by_edit = False

    def step(self, ticks: int) -> None:
        """Pause, and go one tick back if `ticks` is negative, or else one tick on."""
        self.playing = False
        if ticks < 0:
            self.seek((self.timeline.tick if self.seeking is None else self.seeking) - 1)
        elif not self.cannot_start and not self.timeline.finished:
            self.reader.wait()
            with self.replacing_failed_planners():
                self.timeline.step()

    def seek(self, tick: int) -> None:
        """Start going to a tick. `advance` gets there, over several frames if need be."""
        tick = min(max(tick, 0), self.timeline.end)
        self.seeking = None if tick == self.timeline.tick else tick

    def jump_to_event(self, direction: int) -> None:
        """Pause at the next or the previous event. If there is none, go to that end of the timeline."""
        ticks = np.concatenate([events["tick"] for events in self.timeline.history])
        now = self.timeline.tick
        self.playing = False
        if direction > 0:
            self.seek(int(ticks[ticks > now].min(initial=self.timeline.end)))
        else:
            self.seek(int(ticks[ticks < now].max(initial=0)))

    def open(self, document: Document, planners: Sequence[str] | None = None) -> None:
        self.document = document
        self.playing = True
        self._restart(planners)

    def reset(self, planners: Sequence[str] | None = None) -> None:
        """Start again, with the units dropped in mid-battle in the opening wave."""
        self.document.draft = self.document.draft.with_drops_in_opening_wave()
        self._restart(planners)

    def _restart(self, planners: Sequence[str] | None = None) -> None:
        with self.replacing_failed_planners():
            self.timeline.reset(self.scenario, planners)
        self.jumps += 1
        self.restarts += 1
        self.speed_share = 1.0
        self.seeking = None
        self._live_edits = set()

    def edit(self, change: Callable[[Scenario], Scenario], pause: bool = True) -> bool:
        """Apply a pure edit and reset both worlds. Returns whether it changed anything."""
        before = self.document.draft.with_drops_in_opening_wave().scenario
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
        if self.document.undo_stack:
            self.document.undo()
            self._restart()

    def redo(self) -> None:
        if self.document.redo_stack:
            self.document.redo()
            self._restart()

    def _access(self, cell: Cell) -> set[int]:
        """Return the access that a cell has now in each of the worlds."""
        if not (0 <= cell[0] < self.scenario.width and 0 <= cell[1] < self.scenario.height):
            return {BLOCKED}
        graphs = (battle.world.site.graph for battle in self.battles)
        return {int(graph.access[cell_at(graph, *cell)]) for graph in graphs}

    def is_open(self, cell: Cell) -> bool:
        """Whether a unit can be dropped on a cell, which needs open ground in at least one panel."""
        return PASSABLE in self._access(cell)

    def drop(self, type_name: str, cells: Iterable[Cell], count: int = 1) -> bool:
        """Land units in both panels now or, after a win, start again with them. Returns whether any were added."""
        chosen = [self._nearest_open_in_both(cell) for cell in cells if self.is_open(cell)]
        won = any(battle.outcome == "won" for battle in self.battles)
        draft = self.document.draft if won else self._without_later_input()
        scenario = draft.scenario
        landing_seconds = self.timeline.next_tick_time
        for x, y in chosen:
            scenario = editing.deploy(scenario, type_name, x, y, landing_seconds, count)
        added = scenario.deployments[len(draft.scenario.deployments) :]
        if not added:
            return False
        self.document.change(Draft(scenario, draft.dropped.union(added) if landing_seconds else draft.dropped))
        if self._paused_by_edit or won:
            self.playing = True
        self._paused_by_edit = False
        if won:
            self.reset()
        elif not landing_seconds:
            self._restart()
        else:
            self._apply_live_change()
        return True

    def _nearest_open_in_both(self, cell: Cell) -> Cell:
        """Return the nearest cell that is open in both panels.

        A wall may have fallen in one panel only, and the unit must not land inside it in the other.
        """
        steps = sorted(editing.rectangle((-3, -3), (3, 3), filled=True), key=lambda step: step[0] ** 2 + step[1] ** 2)
        nearby = ((cell[0] + dx, cell[1] + dy) for dx, dy in steps)
        return next((near for near in nearby if self._access(near) == {PASSABLE}), cell)

    def paint_live(self, cells: Iterable[Cell], letter: str | None) -> bool:
        """Build walls of the kind `letter` in mid-battle, or with None remove them.

        Returns whether anything changed.
        """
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
        self._live_edits.update(scenario.edits[len(draft.scenario.edits) :])
        self.document.change(Draft(scenario, draft.dropped))
        self._apply_live_change()
        return True

    def _without_later_input(self) -> Draft:
        """Return the draft without what the player did after this tick. What the map itself schedules is kept."""
        scenario, dropped = self.document.draft
        if self.timeline.tick == self.timeline.end:
            return self.document.draft
        player_input: set[Deployment | Edit] = {*dropped, *self._live_edits}
        later = {entry for entry in player_input if due_tick(entry.time) > self.timeline.tick}
        edits = tuple(edit for edit in scenario.edits if edit not in later)
        waves = tuple(wave for wave in scenario.deployments if wave not in later)
        return Draft(replace(scenario, deployments=waves, edits=edits), dropped)

    def _apply_live_change(self) -> None:
        """Carry on under the changed scenario. One tick is played, so that the change shows even while paused."""
        self.reader.wait()
        with self.replacing_failed_planners():
            self.timeline.revise(self.scenario)
            self.timeline.step()
        self.seeking = None
