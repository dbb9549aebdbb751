"""A Hold level being played: the build, its forecast and its battle."""

import time
from collections.abc import Callable

from msgspec.structs import replace

from engine.battle import Battle
from engine.challenges.forecast import Forecast, Steps, Ways, compare_ways, play_ahead
from engine.challenges.model import Attempt, Level
from engine.challenges.scoring import ARMY
from engine.scenario import Scenario
from engine.sim.world import World
from game.challenges.build_editor import BuildEditor
from game.challenges.play import Play
from game.challenges.sliced_job import SlicedJob
from game.sandbox import tools as toolbox
from game.sandbox.tools import Tools

_PATIENCE_SECONDS = 0.25
"""A forecast that takes longer than this is shown as it grows. A quicker one would only flicker."""


class HoldPlay(Play):
    def __init__(self, level: Level, notify: Callable[[str], None]) -> None:
        super().__init__(level)
        self.editor = BuildEditor(level, notify)
        self.plot = self.editor.plot
        self.tools = Tools(self.editor, notify)
        self.chosen: str | None = None
        """The thing on sale that a click builds, or None for the eraser."""
        self.forecast: Forecast | None = None
        """The newest that is complete. While `is_forecasting`, it is of an earlier build."""
        self.ways: Ways | None = None
        self.partial: Forecast | None = None
        """The forecast of this build as far as it has come, if it is taking a while."""
        self._forecast_scenario: Scenario | None = None
        self._attempt = Attempt()
        self.choose(next(iter(level.challenge.prices), None))
        self._follow_editor()

    @property
    def attempt(self) -> Attempt:
        self._follow_editor()
        return self._attempt

    @property
    def world(self) -> World:
        return self.editor.battles[0].world

    @property
    def scenario(self) -> Scenario:
        return self.editor.scenario

    @property
    def coins_left(self) -> int:
        return self.plot.coins_left(self.attempt)

    @property
    def strength(self) -> int:
        """The hit points of the walls on the dial."""
        dial = self.level.challenge.dial
        return self.attempt.strength or (dial.least if dial else 0)

    def choose(self, name: str | None) -> None:
        """Choose something on sale, or with None the eraser."""
        tools = self.tools
        self.chosen = name
        if name is None:
            tools.choose(toolbox.ERASE)
        elif self.plot.is_building(name):
            tools.choose(toolbox.BUILD)
            tools.building_type = name
        else:
            kind = self.plot.kinds_for_sale[name]
            tools.choose(toolbox.WALL if kind.hp else toolbox.TERRAIN)
            tools.wall = tools.terrain = kind.letter

    def set_strength(self, hp: float) -> None:
        """Turn the dial to the nearest step that the coins allow."""
        dial = self.level.challenge.dial
        if dial is None or self.has_started:
            return
        most = min(dial.most, self.strength + self.coins_left // dial.price * dial.step) if dial.price else dial.most
        steps = round((min(max(hp, dial.least), most) - dial.least) / dial.step)
        self.editor.set_attempt(replace(self.attempt, strength=dial.least + steps * dial.step))

    def load(self, attempt: Attempt) -> None:
        self.back_to_planning()
        self.editor.set_attempt(attempt)
        self.editor.document.end_gesture()

    def undo(self) -> None:
        if not self.has_started:
            self.editor.undo()

    def redo(self) -> None:
        if not self.has_started:
            self.editor.redo()

    def start(self) -> None:
        self.tools.drag_start = None
        super().start()

    def back_to_planning(self) -> None:
        super().back_to_planning()
        self.editor.reset()

    def _step(self) -> None:
        self.editor.battles[0].step()

    def advance(self, seconds: float, is_real_time: bool = False) -> None:
        self._follow_editor()
        super().advance(seconds, is_real_time)

    def _follow_editor(self) -> None:
        """Begin a new forecast if the build has changed."""
        if self.scenario is self._forecast_scenario:
            return
        if self.scenario != self._forecast_scenario:
            self._attempt = self.editor.attempt
            self.partial = None
            self._job = SlicedJob(self._look_ahead(self.scenario, self._attempt), self._show)
            self.jumps += 1
        self._forecast_scenario = self.scenario

    def _look_ahead(self, scenario: Scenario, attempt: Attempt) -> Steps[tuple[Forecast, Ways | None]]:
        patience_ends = time.perf_counter() + _PATIENCE_SECONDS

        def show_partial(partial: Forecast) -> None:
            if time.perf_counter() > patience_ends:
                self.partial = partial

        forecast = yield from play_ahead(self.level, self.goals, Battle(scenario, ARMY), on_progress=show_partial)
        ways = (yield from compare_ways(self.level, self.goals, attempt)) if self.level.challenge.dial else None
        return forecast, ways

    def _show(self, found: tuple[Forecast, Ways | None]) -> None:
        self.forecast, self.ways = found
        self.partial = None
