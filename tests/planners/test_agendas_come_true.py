"""The army's agenda, which the Plan page shows, agrees with itself and with what then happens."""

import math

import numpy as np
import pytest
from msgspec.structs import replace

from engine.battle import Battle, Event
from engine.planners.reasons import reason_for
from engine.scenario import editing
from engine.scenario.generators import generate
from engine.scenario.model import UnitType
from engine.scenario.ticks import TICKS_PER_SECOND

FAMILIES = ("base", "battery", "tunnels", "rooms", "outposts", "village", "trickle", "gates")


def opening_of(family, seed):
    """A map on which nothing lands or changes after the start."""
    scenario = editing.set_stacking(generate(family, seed), seed % 2 == 0)
    return replace(scenario, deployments=tuple(wave for wave in scenario.deployments if wave.time == 0), edits=())


def held_agenda(battle):
    """Let the army think, and then keep it to its plan."""
    battle.run(1)
    battle.planner.hold_plan()
    return battle.planner.agenda()


def fall_seconds(battle):
    falls = battle.events[battle.events["event"] == Event.BUILDING_FELL]
    return {(x, y): tick / TICKS_PER_SECOND for tick, _, _, x, y in falls.tolist()}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("family", FAMILIES)
def test_the_bars_end_at_the_forecast_throughout_a_battle(family, seed):
    battle = Battle(editing.set_stacking(generate(family, seed), seed == 0))
    forecasts = 0
    while battle.run(battle.seconds + 1.1).outcome == "timeout" and battle.seconds < 40:
        agenda = battle.planner.agenda()
        assert all(task.begins <= task.ends for task in agenda.tasks)
        if agenda.finish_seconds < math.inf:
            forecasts += 1
            assert max(task.ends for task in agenda.tasks) == pytest.approx(agenda.finish_seconds, abs=0.1)
    assert forecasts


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("family", ["base", "tunnels", "rooms", "outposts", "village"])
def test_each_building_falls_when_its_bar_ends(family, seed):
    battle = Battle(opening_of(family, seed))
    agenda = held_agenda(battle)
    fallen_already = fall_seconds(battle)
    battle.run()
    bars = {task.target: task.ends for task in agenda.tasks if not task.is_wall}
    assert fallen_already | bars == pytest.approx(fall_seconds(battle), abs=0.1 * battle.seconds)


@pytest.mark.parametrize("seed", range(6))
def test_an_army_that_cannot_win_does_the_harm_that_it_names(seed):
    scenario = opening_of("battery", seed)
    few = replace(scenario.deployments[0], type="balanced", count=2)
    frail = {"balanced": UnitType(speed=3, dps=60, hp=120)}
    battle = Battle(replace(scenario, deployments=(few,), unit_types=scenario.unit_types | frail))
    agenda = held_agenda(battle)
    assert agenda.cannot_win and "cannot win" in reason_for(battle.explain(0), str)
    cells = [(building.x, building.y) for building in scenario.buildings]
    shares = agenda.damaged | {task.target: 1.0 for task in agenda.tasks if not task.is_wall}
    named = np.array([shares.get(cell, 0.0) for cell in cells])
    hp_before = battle.building_hp
    assert battle.run().outcome != "won"
    done = (hp_before - battle.building_hp) / np.maximum(hp_before, 1)
    # Each of the two units may die sooner or later than forecast, which changes the harm to its last building.
    assert done.any() and np.count_nonzero(abs(named - done) > 0.1) <= 2
    assert abs(named - done).sum() < 1
