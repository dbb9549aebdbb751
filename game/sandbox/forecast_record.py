"""Keeps the Why page's forecasts, to show how they turned out."""

import math
from typing import NamedTuple

from engine.battle import Battle
from engine.grid.graph import cell_at
from engine.planners.protocol import Cell
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.events import Event
from game.sandbox import messages
from game.sandbox.unit_report import UnitReport


class _Forecast(NamedTuple):
    target: Cell
    name: str
    made_at: float
    falls_at: float


def _landings_and_edits(battle: Battle) -> tuple[int, int]:
    """Return how many units have landed and how many edits have been made. No forecast can foresee either."""
    world = battle.world
    return world.troops.count, world.edits_applied


class ForecastRecord:
    """Holds the first forecast for the followed unit's target, and tells of it only once that target has fallen."""

    def __init__(self) -> None:
        self._pending: _Forecast | None = None
        self._inputs = (0, 0)
        self._fell_at = 0.0
        self.verdict = ""
        """When the last target fell, and what had been forecast. It is empty until one has."""

    def update(self, battle: Battle) -> None:
        """Judge the forecast if its target has fallen, and drop whatever the battle has overtaken or gone back on."""
        if battle.seconds < self._fell_at:
            self.verdict = ""
        forecast = self._pending
        inputs = _landings_and_edits(battle)
        graph = battle.world.site.graph
        if forecast is None or inputs != self._inputs or battle.seconds < forecast.made_at:
            self._pending = None
        elif graph.hp[cell_at(graph, *forecast.target)] <= 0:
            self._pending = None
            self._judge(battle, forecast)
        self._inputs = inputs

    def note(self, report: UnitReport) -> None:
        """Keep a report's forecast, unless there is an earlier one for the same target."""
        explanation = report.explanation
        plan = explanation.plan
        if plan is None or explanation.seconds == math.inf:
            self._pending = None
        elif self._pending is None or self._pending.target != plan.target:
            falls_at = explanation.clock + explanation.seconds
            self._pending = _Forecast(plan.target, report.target_name, explanation.clock, falls_at)

    def _judge(self, battle: Battle, forecast: _Forecast) -> None:
        log = battle.world.log
        events = log.entries[: log.count]
        x, y = forecast.target
        is_fall = (events["event"] == Event.BUILDING_FELL.value) | (events["event"] == Event.WALL_FELL.value)
        ticks = events["tick"][is_fall & (events["x"] == x) & (events["y"] == y)]
        if len(ticks):
            self._fell_at = float(ticks[-1]) / TICKS_PER_SECOND
            fell, made, due = map(messages.format_seconds, (self._fell_at, forecast.made_at, forecast.falls_at))
            self.verdict = f"Earlier, {forecast.name} fell at {fell}. At {made} it was forecast for {due}."
