"""`army` under fire. The test cannon is one cell, with 300 hp, range 4 and 30 dps; an `even` unit has 100 hp."""

import itertools
import math

import msgspec
import numpy as np
import pytest

from engine.battle import Battle
from engine.grid.graph import unpad
from engine.planners.army.districts import planner as districts
from engine.scenario import editing, load
from engine.scenario.generators import generate
from engine.sim.danger import danger_map
from engine.sim.events import Event
from tests.support.scenes import scene


def test_the_danger_map_equals_brute_force():
    scenario = generate("battery", 1)
    site, truth = Battle(scenario, "solo").world.site, np.zeros((scenario.height, scenario.width))
    cannons = [building for building in scenario.buildings if building.type == "cannon"]
    for cannon, y, x in itertools.product(cannons, range(scenario.height), range(scenario.width)):
        truth[y, x] += 30 * (math.dist((x + 0.5, y + 0.5), (cannon.x + 1, cannon.y + 1)) <= 7)
    assert truth.max() >= 60 and (unpad(site.graph, danger_map(site)) == truth).all()


@pytest.mark.parametrize("stacking", [True, False])
def test_it_breaks_a_thick_wall_to_keep_off_a_road_under_fire(stacking):
    scenario = editing.set_stacking(load("under-the-guns"), stacking)
    result = Battle(scenario, "army").run()
    assert (result.outcome, result.units_lost) == ("won", 0) and result.walls_destroyed >= 2
    assert Battle(scenario, "solo").run().outcome == "lost"


def test_the_tours_alone_keep_off_that_road_too(monkeypatch):
    monkeypatch.setattr(districts, "MAX_DISTRICTS", 0)
    battle = Battle(load("under-the-guns"), "army")
    assert battle.run().outcome == "won" and battle.events["event"][6] == Event.WALL_STRUCK


def test_it_walks_round_the_fire_of_a_cannon_that_it_cannot_reach():
    rows = ["." * 21] * 7 + [".........###.........", ".........#C#........D", ".........###........."]
    scenario = scene(" ".join(rows), ("even", 0, 8))
    battle, blind = Battle(scenario, "army"), Battle(scenario, "solo")
    assert battle.run().outcome == blind.run().outcome == "stuck"
    assert battle.world.site.buildings.standing == 1
    assert battle.world.troops.hp[0] == 100 and blind.world.troops.hp[0] < 50


def test_it_destroys_a_cannon_before_the_depots_under_it():
    scenario = scene("........... .....D..... .......C... .....D..... ...........", ("even", 0, 2, 6))
    battle = Battle(scenario, "army")
    result, first = battle.run(), battle.events[battle.events["event"] == Event.BUILDING_FELL][0]
    assert (first["x"], first["y"], result.units_lost) == (7, 2, 0)
    assert Battle(scenario, "solo").run().units_lost > 0


def test_the_forecast_counts_on_no_damage_from_the_dead():
    """Three walk 4 cells in 40 ticks, 30 of them under fire. The first dies after 70 more, when they have dealt 210.

    Two deal the last 90 in 45 ticks. With three to the end it would take 140 ticks in all.
    """
    battle = Battle(scene(".....C", ("even", 0, 0, 3)), "army")
    battle.run(0.2)
    agenda, result = battle.planner.agenda(), battle.run()
    assert result.ticks == pytest.approx(40 + 70 + 45, abs=1)
    assert agenda.finish_seconds * 30 == pytest.approx(result.ticks, abs=4)
    assert agenda.losses == result.units_lost == 1


def test_a_hopeless_attack_is_still_made_and_has_no_forecast_finish():
    battle = Battle(scene(".......C", ("even", 0, 0)), "army")
    battle.run(0.5)
    assert battle.planner.agenda().finish_seconds == math.inf
    assert battle.run(30).outcome == "lost"


@pytest.mark.parametrize("seed", range(4))
def test_on_batteries_it_loses_no_more_than_solo_and_restores_exactly(seed):
    scenario = editing.set_stacking(generate("battery", seed), seed % 2 == 0)
    battle, fresh = Battle(scenario, "army"), Battle(scenario, "army")
    battle.run(9)
    fresh.restore(battle.snapshot())
    battle.explain(int(np.argmax(battle.world.troops.hp)))
    result = battle.run()
    assert result.outcome == "won" and result.units_lost <= Battle(scenario, "solo").run().units_lost
    assert fresh.run() == result


def test_a_wall_that_falls_in_no_time_does_not_hang_the_forecast():
    """Its fall was once worked out as 0 / 0, and the guns then fired for ever."""
    drawing = ".1...2..2.2.1 ........C.1.. ............. ......2.....1 ..2...1~2.1.f .........f... ............."
    scenario = scene(drawing, ("fast", 8, 3, 12, 0.04), stacking=False)
    lethal = {"cannon": msgspec.structs.replace(scenario.building_types["cannon"], range=1, dps=1e9)}
    scenario = msgspec.structs.replace(scenario, building_types=scenario.building_types | lethal)
    assert Battle(editing.set_hp(scenario, 8, 0, 1e-9), "army").run(30).outcome == "won"


def test_a_candidate_reports_the_damage_taken_on_its_route():
    battle = Battle(scene("........C", ("even", 0, 0)), "solo")
    battle.step()
    assert battle.explain(0).plan.damage == pytest.approx(4 / 3 * 30)  # four cells in range, at 3 cells a second
