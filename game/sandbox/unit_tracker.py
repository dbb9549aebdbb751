"""Tracks one unit in one battle for the debug view. It asks the planner no more often than frames can afford."""

from concurrent.futures import Future

import numpy as np

from engine.battle import Battle
from engine.grid.kinds import BREAKABLE
from engine.kernels import NONE
from engine.planners.protocol import Candidate, Explanation
from engine.sim.unit_table import DEAD, WALKING
from game.render.heat import HeatMap
from game.render.kernels.marks import Marks, new_marks
from game.render.render_context import RenderContext
from game.sandbox.background_reader import BackgroundReader
from game.sandbox.forecast_record import ForecastRecord
from game.sandbox.schedule import Schedule, Target
from game.sandbox.unit_report import UnitReport, report_on

_MIN_INTERVAL_SECONDS = 0.5
_PAUSE_SECONDS = 0.3
"""Once a battle has been paused for this long, there is time to spare for a fresh explanation."""
_CELLS_EXPLAINED_PER_SECOND = 50_000
"""An explanation searches the whole map, so a larger map gets one less often."""
_MAX_CELLS_IN_A_FRAME = 70_000
_MAX_UNITS_IN_A_FRAME = 20_000
"""A larger battle is explained in the background, since the window would stutter."""


class UnitTracker:
    """Holds the latest explanation of the followed unit, in the forms that the panel and the cards show."""

    def __init__(self, stage: RenderContext, reader: BackgroundReader) -> None:
        self._reader = reader
        self.heat = HeatMap(stage)
        self.hovered: Candidate | None = None
        self._waited_seconds = 0.0
        self._paused_seconds = 0.0
        self._interval_seconds = 0.0
        self._tick = 0
        self._last_query: tuple[int, ...] = ()
        self._restarts = -1
        self._clear()

    def _clear(self) -> None:
        self._awaited: Future[UnitReport] | None = None
        self.explanation: Explanation | None = None
        self.schedule: Schedule | None = None
        self._marks: Marks | None = None
        self._marks_candidate: Candidate | None = None
        self.alone = False
        """Whether the unit shares its plan with no other."""
        self.sentence = ""
        self.candidate_names: list[str] = []
        """A name for each candidate."""
        self.named_targets: list[Target] = []
        """The buildings that get a numbered badge, the most important first."""
        self.record = ForecastRecord()
        self.wall_table: list[str] = []
        """The table's cells. Each wall kind has four: name, full hit points, number standing and number damaged."""

    def is_live(self, battle: Battle) -> bool:
        """Whether there is an explanation, and its unit is alive in the battle."""
        troops = battle.world.troops
        explanation = self.explanation
        return bool(explanation and explanation.unit < troops.count and troops.state[explanation.unit] > DEAD)

    def marks(self, battle: Battle) -> Marks | None:
        """Return what to draw on the map: the hovered candidate's route, or else the unit's own."""
        explanation = self.explanation
        hovered = self.hovered
        scenario = battle.scenario
        if explanation and (self._marks is None or hovered is not self._marks_candidate):
            plan = hovered or explanation.plan
            positions = [cell for stage in plan.positions for cell in stage] if plan else []
            if hovered:
                self._marks = new_marks(hovered.route, hovered.walls, positions)
            else:
                radius = scenario.settings.squad_radius
                if explanation.agenda or radius >= max(scenario.width, scenario.height):
                    radius = 0.0
                self._marks = new_marks(explanation.route, explanation.breaks, positions, explanation.unit, radius)
            self._marks_candidate = hovered
        return self._marks

    def update(self, battle: Battle, chosen: int | None, restarts: int, seconds: float, may_ask: bool) -> bool:
        """Ask the planner for a new explanation if one is due and `may_ask` allows it, and return whether it did.

        `chosen` is the unit that the player picked, if any.
        """
        world = battle.world
        tick = battle.world.tick
        if restarts != self._restarts:
            self._restarts = restarts
            self._last_query = ()
            self._clear()
        if self._awaited and self._awaited.done():
            awaited = self._awaited
            self._awaited = None
            self._show(awaited.result())
        self._waited_seconds += seconds
        self._paused_seconds = self._paused_seconds + seconds if tick == self._tick else 0.0
        self._tick = tick
        query = (-1 if chosen is None else chosen, tick)
        if not may_ask or self._awaited or query == self._last_query:
            return False
        first = self.explanation is None and world.troops.alive > 0
        choice_changed = query[:1] != self._last_query[:1]
        is_overtaken = bool(self.explanation and (battle.outcome == "won" or battle.seconds < self.explanation.clock))
        urgent = first or choice_changed or is_overtaken or self._paused_seconds > _PAUSE_SECONDS
        if not urgent and self._waited_seconds < self._interval_seconds:
            return False
        map_cells = battle.scenario.width * battle.scenario.height
        self._interval_seconds = max(_MIN_INTERVAL_SECONDS, map_cells / _CELLS_EXPLAINED_PER_SECOND)
        self._waited_seconds = 0.0
        self._last_query = query
        self._update_wall_table(battle)
        self.record.update(battle)
        unit = None if battle.outcome == "won" else self._unit_to_follow(battle, chosen)
        if unit is None:
            self.explanation = None
            if not battle.outcome:
                self.schedule = None
            return False
        if map_cells > _MAX_CELLS_IN_A_FRAME or world.troops.count > _MAX_UNITS_IN_A_FRAME:
            self._awaited = self._reader.start(lambda: report_on(battle, unit))
        else:
            self._show(report_on(battle, unit))
        return True

    def _unit_to_follow(self, battle: Battle, chosen: int | None) -> int | None:
        """Return the chosen unit while it lives. Otherwise prefer an active unit, and best of all one in the plan."""
        state = battle.world.troops.state[: battle.world.troops.count]
        if chosen is not None and chosen < len(state) and state[chosen] > DEAD:
            return chosen
        planned = (battle.world.troops.group[: len(state)] != NONE) | (self.schedule is None)
        for wanted in ((state >= WALKING) & planned, state >= WALKING, state > DEAD):
            if wanted.any():
                return int(wanted.argmax())
        return None

    def _show(self, report: UnitReport) -> None:
        self.explanation = report.explanation
        self._marks = None
        self.alone = report.is_alone
        self.sentence = report.sentence
        self.candidate_names = report.candidate_names
        self.schedule = report.schedule
        self.named_targets = report.named_targets
        self.heat.show(report.explanation.field, report.is_open)
        self.record.note(report)

    def _update_wall_table(self, battle: Battle) -> None:
        site = battle.world.site
        kinds = battle.scenario.kinds().values()
        standing, damaged = (np.bincount(ids, minlength=len(kinds)) for ids in (site.kind, site.kind[site.damaged]))
        self.wall_table = [
            cell
            for index, kind in enumerate(kinds)
            if kind.access == BREAKABLE and standing[index]
            for cell in (kind.name, f"{site.kinds.hp[index]:,g}", f"{standing[index]:,}", f"{damaged[index]:,}")
        ]
