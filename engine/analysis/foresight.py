"""Army's forecast of the finish, against the real one."""

import math
import statistics
from collections.abc import Iterable
from dataclasses import dataclass
from typing import cast

from engine.battle import Battle
from engine.planners.army import Army
from engine.scenario import Scenario
from engine.scenario.model import TICKS_PER_SECOND

_EARLY_TICKS = TICKS_PER_SECOND // 2


@dataclass(frozen=True)
class Errors:
    """Each error is |forecast - real| / real. A missing forecast, or a battle that is not won, counts as 1."""

    maps: int
    early: float
    """The mean, half a second after the last landing. The plan may still improve, which counts as error."""
    settled: float
    """The mean, when army first stops thinking after the last landing; if it never does, the early forecast counts."""
    never_settled: int
    worst_settled: float
    worst_map: str


def forecast_errors(scenarios: Iterable[Scenario]) -> Errors:
    errors = [(*_errors(scenario), scenario.name) for scenario in scenarios]
    early, settled, restless, _ = zip(*errors, strict=True)
    _, worst, _, name = max(errors, key=lambda error: error[1])
    return Errors(len(errors), statistics.fmean(early), statistics.fmean(settled), sum(restless), worst, name)


def _errors(scenario: Scenario) -> tuple[float, float, bool]:
    """The early and the settled error, and whether army thought to the end."""
    battle, units = Battle(scenario, "army"), scenario.unit_count
    army, early, settled, ticks = cast(Army, battle.planner), math.inf, None, 0
    while battle.goes_on(3600) and (settled is None or ticks < _EARLY_TICKS):
        battle.step()
        if battle.world.troops.landed == units:
            agenda, ticks = army.agenda(), ticks + 1
            early = agenda.finish_seconds if ticks <= _EARLY_TICKS else early
            settled = agenda.finish_seconds if settled is None and not agenda.thinking else settled
    result = battle.run()
    real = result.seconds if result.outcome == "won" else math.inf
    return _error(early, real), _error(early if settled is None else settled, real), settled is None


def _error(forecast: float, real: float) -> float:
    return abs(forecast / real - 1) if forecast < math.inf else 1.0
