"""Measures how well `army` forecasts the time at which a battle ends."""

import math
import statistics
from collections.abc import Iterable
from dataclasses import dataclass
from typing import cast

from msgspec.structs import replace

from engine.battle import Battle
from engine.planners.army import Army
from engine.scenario import Scenario

_SECONDS_TO_THINK = 1.0


@dataclass(frozen=True)
class Errors:
    """Each error is |forecast - real| / real. A missing forecast, or a battle that is not won, counts as 1."""

    maps: int
    mean: float
    worst: float
    worst_map: str


def forecast_errors(scenarios: Iterable[Scenario]) -> Errors:
    errors = [(_error(scenario), scenario.name) for scenario in scenarios]
    return Errors(len(errors), statistics.fmean(error for error, _ in errors), *max(errors))


def _error(scenario: Scenario) -> float:
    """Take the forecast a second after the last landing, or as soon after that as it is ready, and play that plan out.

    The plan is frozen, since finding a better one later would count as an error of the forecast. Edits after the last
    landing are left out, since no planner may know of them.
    """
    last_landing = max(wave.time for wave in scenario.deployments)
    known_edits = tuple(edit for edit in scenario.edits if edit.time <= last_landing)
    battle = Battle(replace(scenario, edits=known_edits), "army")
    battle.run(last_landing + _SECONDS_TO_THINK)
    army = cast(Army, battle.planner)
    while battle.goes_on() and not army.has_fresh_forecast:
        battle.step()
    forecast = army.agenda().finish_seconds
    army.hold_plan()
    result = battle.run()
    return abs(forecast / result.seconds - 1) if result.outcome == "won" and forecast < math.inf else 1.0
