"""Each ready map of combined arms teaches what its description says."""

import numpy as np
import pytest
from msgspec.structs import replace

from engine.battle import Battle
from engine.scenario import editing, load
from engine.sim.events import Event


def fought(scenario, planner):
    battle = Battle(scenario, planner)
    battle.run()
    return battle


def living_hp(battle):
    troops = battle.world.troops
    return troops.hp[: troops.count].tolist()


def test_archers_shoot_over_the_wall(planner):
    scenario = load("over-the-wall")
    result = fought(scenario, planner).result()
    without_bows = fought(editing.change_unit_type(scenario, "archer", range=0), planner).result()
    assert (result.outcome, result.walls_damaged) == ("won", 0)
    assert result.ticks < 0.6 * without_bows.ticks


def test_sappers_open_each_wall_before_the_heavy_units_need_it():
    scenario = load("sappers-first")
    heavies_only = replace(scenario, deployments=scenario.deployments[1:])
    no_walls = replace(heavies_only, rows=tuple(row.replace("5", ".") for row in scenario.rows))
    together, alone, unopposed = (fought(each, "army").result() for each in (scenario, heavies_only, no_walls))
    assert (together.outcome, together.walls_destroyed) == ("won", 3)
    assert together.ticks < 1.05 * unopposed.ticks < 0.65 * alone.ticks


def test_catapults_take_the_fort_unhurt_only_because_they_outrange_it(planner):
    scenario = load("out-of-range")
    battle = fought(scenario, planner)
    assert battle.outcome == "won"
    assert living_hp(battle) == [150] * 3
    outranged = fought(editing.change_unit_type(scenario, "catapult", range=5), planner)
    if planner == "army":  # It shares the fire out, so that nobody dies.
        assert sum(living_hp(outranged)) < 0.5 * 3 * 150
    else:
        assert min(living_hp(outranged)) <= 0


def test_archers_live_only_inside_the_dead_zone():
    scenario = load("dead-zone")
    battle = fought(scenario, "army")
    troops = battle.world.troops
    assert (battle.outcome, battle.result().units_lost) == ("won", 0)
    assert (np.hypot(troops.x[:3] - 22, troops.y[:3] - 10) < 4).all()
    assert fought(scenario, "classic").outcome == "lost"


@pytest.mark.parametrize(("splash", "crowds_outcome"), [(1.5, "lost"), (0, "won")])
def test_it_is_the_splash_that_kills_a_crowd(splash, crowds_outcome):
    scenario = editing.change_building_type(load("spread-out"), "mortar", splash=splash)
    assert fought(scenario, "classic").outcome == crowds_outcome


def test_a_force_that_spreads_out_wins():
    result = fought(load("spread-out"), "army").result()
    assert result.outcome == "won"
    assert result.units_lost <= 4


def test_only_the_gun_that_matters_is_taken():
    scenario = load("optional-guns")
    battle = fought(scenario, "army")
    fallen = battle.events[battle.events["event"] == Event.BUILDING_FELL][["x", "y"]].tolist()
    assert (battle.outcome, fallen) == ("won", [(20, 6), (24, 3)])
    assert fought(scenario, "classic").outcome == "lost"
