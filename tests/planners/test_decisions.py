"""What classic, solo and squad choose, and when they plan again."""

import numpy as np
import pytest

from engine.battle import Battle
from engine.scenario import editing
from engine.sim.events import Event
from tests.support.referee import judge, record
from tests.support.scenes import scene

pricing = pytest.mark.parametrize("name", ["solo", "squad"])
THIN_WALL = ".1.D .#.. .#.. .#.. ...."  # the way round is 4 down, 2 across and 3 up


def first_struck(battle):
    battle.run()
    struck = battle.events[np.isin(battle.events["event"], [Event.WALL_STRUCK, Event.BUILDING_STRUCK])]
    return struck["x"][0], struck["y"][0]


@pytest.mark.parametrize(("limit", "ticks"), [(None, 90 + 300), (9, 90 + 300), (8.9, 100 + 20 + 300)])
def test_classics_walk_limit(limit, ticks):
    assert Battle(scene(THIN_WALL, ("even", 0, 0), classic_max_walk=limit), "classic").run().ticks == ticks


def test_classic_walks_past_its_limit_when_there_is_no_wall():
    scenario = scene(THIN_WALL.replace("1", "#"), ("even", 0, 0), classic_max_walk=2)
    assert Battle(scenario, "classic").run().ticks == 90 + 300


def test_classic_hits_the_wall_nearest_the_building_however_strong():
    assert first_struck(Battle(scene(".1.. .1.. .5.D", ("heavy", 0, 0)), "classic")) == (1, 2)


def test_classic_passes_over_a_building_that_it_cannot_reach():
    assert first_struck(Battle(scene("D~.....D", ("even", 2, 0)), "classic")) == (7, 0)


@pricing
@pytest.mark.parametrize(("hp", "ticks"), [(69.0, 69 + 20 + 300), (71.0, 90 + 300)])
def test_a_wall_is_broken_only_if_that_is_quicker(name, hp, ticks):
    assert Battle(editing.set_hp(scene(THIN_WALL, ("even", 0, 0)), 1, 0, hp), name).run().ticks == ticks


@pytest.mark.parametrize(("name", "ticks"), [("solo", 90 + 150), ("squad", 50 + 20 + 150)])
def test_only_a_squad_counts_its_damage_together(name, ticks):
    assert Battle(scene(THIN_WALL, ("even", 0, 0, 2)), name).run().ticks == ticks


@pricing
@pytest.mark.parametrize(("hp", "first"), [(304.0, (10, 0)), (300.0, (0, 0))])
def test_a_new_plan_must_be_a_tenth_faster(name, hp, first):
    # At the edit the old plan has 59 + 300 ticks left, of which 90% is 323.1. The new one takes 21 + hp.
    scenario = scene("D~~.......D", ("even", 3, 0), edits=[(2 / 30, x, 0, "=") for x in (1, 2)])
    scenario = editing.set_hp(scenario, 0, 0, hp)
    assert first_struck(Battle(scenario, name)) == first


@pricing
@pytest.mark.parametrize("stacking", [True, False])
def test_nobody_goes_on_hitting_beside_a_fresh_hole(name, stacking):
    scenario = scene(".4.. .4.D .4..", ("even", 0, 1, 3), edits=[(1, 1, 0, ".")], stacking=stacking)
    trace = record(Battle(scenario, name))
    assert (trace.hit[28] >= 0).any() and (trace.hit[29:45] < 0).all()
    assert (trace.result.outcome, trace.result.walls_destroyed) == ("won", 0)


def gates(shut, period, count, stacking):
    """Two far-apart gates, of which one is open at a time, for two minutes."""
    rows = ["....#...."] * 21
    rows[0], rows[10], rows[20] = ".........", "....#...D", f"....{shut}...."
    edits = [
        (turn * period, 4, y, shut if turn % 2 == side else ".")
        for turn in range(1, int(120 / period))
        for y, side in ((0, 1), (20, 0))
    ]
    return scene(" ".join(rows), ("balanced", 0, 10, count), edits=edits, stacking=stacking)


@pytest.mark.parametrize("shut", ["5", "#"])
@pytest.mark.parametrize("period", [0.5, 0.9, 2.7, 4])
@pytest.mark.parametrize(("count", "stacking"), [(1, True), (4, False)])
def test_gates_that_open_in_turn_make_no_unit_oscillate_for_ever(planner, shut, period, count, stacking):
    scenario = gates(shut, period, count, stacking)
    trace = record(Battle(scenario, planner), max_seconds=90)
    assert trace.result.outcome == "won"
    judge(scenario, trace)


def chains(places, radius):
    """Each unit's lowest id among those that it is linked to."""
    linked = np.linalg.norm(places[:, None] - places, axis=2) <= radius + 1e-9
    for middle in range(len(places)):
        linked |= linked[:, [middle]] & linked[middle]
    return linked.argmax(axis=1)


@pytest.mark.parametrize("radius", [0, 1, 2.5, 5, 100])
def test_squads_are_the_chains_of_armed_units_within_the_radius(radius):
    dice = np.random.default_rng(7)
    kinds = dice.choice(["fast", "heavy", "even", "scout"], 40).tolist()
    waves = [(kind, *dice.integers(1, 40, 2).tolist()) for kind in kinds]
    battle = Battle(scene(" ".join(["D" + "." * 39] + ["." * 40] * 39), *waves, squad_radius=radius), "squad")
    troops = battle.world.troops
    armed = np.flatnonzero(np.array(kinds) != "scout")
    for _ in range(150):
        places = np.column_stack([troops.x, troops.y])[armed]
        battle.step()
        if battle.tick % 6 == 0:
            leaders = armed[chains(places, radius)]
            expected = np.full(len(kinds), -1)
            expected[armed] = np.where(np.bincount(leaders)[leaders] > 1, leaders, -1)
            assert troops.group.tolist() == expected.tolist()
