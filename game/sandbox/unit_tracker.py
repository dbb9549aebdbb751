"""Follows one unit in one battle for the debug view, asking the planner no more often than a frame can afford."""

import numpy as np

from engine.battle import Battle
from engine.battle.match import blaming
from engine.grid.graph import unpad
from engine.grid.kinds import BREAKABLE, PASSABLE
from engine.kernels import NONE
from engine.planners.protocol import Candidate, Cell, Explanation
from engine.scenario.model import TICKS_PER_SECOND
from engine.sim.events import Event
from engine.sim.unit_table import DEAD, WALKING
from game.render.heat import HeatMap
from game.render.kernels.marks import Marks, new_marks
from game.render.render_context import Stage
from game.sandbox import messages
from game.sandbox.schedule import Schedule

_LEAST_GAP_SECONDS = 0.5
_PAUSE_SECONDS = 0.3
"""A battle that has stood still this long can spare the time for a fresh answer."""
_CELLS_EXPLAINED_A_SECOND = 50_000


class Follower:
    def __init__(self, stage: Stage) -> None:
        self.heat = HeatMap(stage)
        self.hovered: Candidate | None = None
        self._waited_seconds = self._still_seconds = self._gap_seconds = 0.0
        self._tick = 0
        self._asked: tuple[int, ...] = ()
        self._restarts = -1
        self._forget()

    def _forget(self) -> None:
        self.explanation: Explanation | None = None
        self.schedule: Schedule | None = None
        self._marks: Marks | None = None
        self._marks_of: Candidate | None = None
        self.alone = False
        """Whether the unit shares its plan with no other."""
        self.sentence = ""
        self.goals: list[str] = []
        """A name for each candidate."""
        self.forecasts: dict[Cell, tuple[str, float]] = {}
        """For the unit's target, and its earlier ones that fell: its name, and when it was first forecast to fall."""
        self.falls: dict[Cell, float] = {}
        self.walls: list[str] = []
        """The cells of a table. For each level: its name and full hit points, and how many stand and are damaged."""

    def is_live(self, battle: Battle) -> bool:
        """Whether the explanation is of a unit that is on the field."""
        troops = battle.world.troops
        explanation = self.explanation
        return bool(explanation and explanation.unit < troops.count and troops.state[explanation.unit] > DEAD)

    def marks(self, battle: Battle) -> Marks | None:
        """What to draw on the map: the hovered candidate, or else the unit's own route."""
        told = self.explanation
        way = self.hovered
        scenario = battle.scenario
        if told and (self._marks is None or way is not self._marks_of):
            plan = way or told.plan
            positions = [cell for stage in plan.positions for cell in stage] if plan else []
            if way:
                self._marks = new_marks(way.route, way.walls, positions)
            else:
                radius = scenario.settings.squad_radius
                shown = not told.agenda and radius < max(scenario.width, scenario.height)
                self._marks = new_marks(told.route, told.breaks, positions, told.unit, radius * shown)
            self._marks_of = way
        return self._marks

    def update(self, battle: Battle, chosen: int | None, restarts: int, seconds: float, may_ask: bool) -> bool:
        """Returns whether it asked the planner, which only one follower should do in a frame."""
        world = battle.world
        tick = battle.world.tick
        if restarts != self._restarts:
            self._restarts = restarts
            self._asked = ()
            self._forget()
        self._waited_seconds += seconds
        self._still_seconds = self._still_seconds + seconds if tick == self._tick else 0.0
        self._tick = tick
        question = (-1 if chosen is None else chosen, tick)
        first = self.explanation is None and world.troops.alive > 0
        urgent = first or question[:1] != self._asked[:1] or self._still_seconds > _PAUSE_SECONDS
        if not may_ask or question == self._asked or not (urgent or self._waited_seconds >= self._gap_seconds):
            return False
        self._gap_seconds = max(
            _LEAST_GAP_SECONDS, battle.scenario.width * battle.scenario.height / _CELLS_EXPLAINED_A_SECOND
        )
        self._waited_seconds = 0.0
        self._asked = question
        self._count(battle)
        if battle.outcome == "won" or (unit := self._unit(battle, chosen)) is None:
            return False
        with blaming(battle.planner_name):
            self._ask(battle, unit)
        return True

    def _unit(self, battle: Battle, chosen: int | None) -> int | None:
        """The chosen unit while it lives, else the first active one, and for choice one that has a part in the plan."""
        state = battle.world.troops.state[: battle.world.troops.count]
        if chosen is not None and chosen < len(state) and state[chosen] > DEAD:
            return chosen
        planned = (battle.world.troops.group[: len(state)] != NONE) | (self.schedule is None)
        for wanted in ((state >= WALKING) & planned, state >= WALKING, state > DEAD):
            if wanted.any():
                return int(wanted.argmax())
        return None

    def _ask(self, battle: Battle, unit: int) -> None:
        graph = battle.world.site.graph
        self.explanation = explanation = battle.explain(unit)
        self._marks = None
        self.alone = bool(battle.world.troops.group[unit] == NONE)
        self.heat.show(explanation.field, unpad(graph, graph.access) == PASSABLE)
        self.sentence = messages.why(battle, explanation)
        self.goals = messages.candidate_names(battle, explanation.candidates)
        self.schedule = Schedule(battle, explanation.agenda) if explanation.agenda else None
        if plan := explanation.plan:
            kept = {*self.falls, plan.target}
            self.forecasts = {cell: forecast for cell, forecast in self.forecasts.items() if cell in kept}
            self.forecasts.setdefault(
                plan.target, (messages.name_at(battle, plan.target), battle.seconds + plan.seconds)
            )

    def _count(self, battle: Battle) -> None:
        site = battle.world.site
        kinds = battle.scenario.kinds().values()
        events = battle.events
        standing, damaged = (np.bincount(ids, minlength=len(kinds)) for ids in (site.kind, site.kind[site.damaged]))
        self.walls = [
            cell
            for index, kind in enumerate(kinds)
            if kind.access == BREAKABLE and standing[index]
            for cell in (kind.name, f"{site.kinds.hp[index]:,g}", f"{standing[index]:,}", f"{damaged[index]:,}")
        ]
        falls = events[(events["event"] == Event.BUILDING_FELL.value) | (events["event"] == Event.WALL_FELL.value)]
        self.falls = {
            (x, y): float(ticks[0]) / TICKS_PER_SECOND
            for x, y in self.forecasts
            if len(ticks := falls["tick"][(falls["x"] == x) & (falls["y"] == y)])
        }
