"""Worked examples of range, damage to walls, dead zones, splash and optional buildings.

An `even` unit takes 10 ticks a cell and deals one hit point a tick, as a gun does here. A depot has 300.
"""

import math

import pytest

from engine.battle import Battle
from engine.planners.reasons import reason_for
from engine.scenario.model import BuildingType, UnitType
from tests.support.referee import judge, record
from tests.support.scenes import scene, with_types

EVEN = ("even", 0, 0)


def even(dps=30, **arms):
    return UnitType(speed=3, dps=dps, hp=100, **arms)


def gun(**arms):
    return BuildingType(**{"size": 1, "hp": 300, "range": 6, "dps": 30} | arms)


def refereed(scenario, planner):
    trace = record(Battle(scenario, planner))
    judge(scenario, trace)
    return trace.result


@pytest.mark.parametrize(
    ("drawing", "range_cells", "ticks"),
    [
        (".......D", 3, 40 + 300),
        (".......D", 2.99, 50 + 300),
        (".......D", 0.5, 60 + 300),  # a short range still hits what it touches
        (".......D", 32, 300),
        (".4~#D", 4, 300),  # shots pass over everything
        (".#### ##### ##### ####D", 5, 300),  # three down and four across
        ("#H.. #... #... #### .###", math.sqrt(5), 2000),  # the nearest of the target's cells counts
    ],
)
def test_a_unit_shoots_from_the_first_cell_in_range(planner, drawing, range_cells, ticks):
    start = ("even", 0, 4) if "H" in drawing else EVEN
    result = refereed(with_types(scene(drawing, start), even=even(range=range_cells)), planner)
    assert (result.outcome, result.ticks, result.walls_damaged) == ("won", ticks, 0)


def test_a_target_just_out_of_range_is_out_of_reach(planner):
    scenario = with_types(scene(".#### ##### ##### ####D", EVEN), even=even(range=4.99))
    assert refereed(scenario, planner).outcome == "stuck"


@pytest.mark.parametrize(("stacking", "ticks"), [(True, 100), (False, 300)])
def test_without_stacking_a_cell_holds_one_archer(planner, stacking, ticks):
    scenario = with_types(scene(".~~D", (*EVEN, 3), stacking=stacking), even=even(range=3))
    assert refereed(scenario, planner).ticks == ticks


def test_archers_whose_cell_is_taken_step_to_others_in_range(planner):
    # One shoots from the start and two are 10 ticks late: 10 + 290 / 3.
    scenario = with_types(scene(".~~~ .~~D .~~~", ("even", 0, 1, 3), stacking=False), even=even(range=3.2))
    assert refereed(scenario, planner).ticks == 107


@pytest.mark.parametrize(("wall_dps", "wall_ticks"), [(None, 100), (300, 10), (15, 200)])
def test_walls_take_the_wall_dps_and_buildings_the_dps(planner, wall_dps, wall_ticks):
    scenario = with_types(scene("...1..D", EVEN), even=even(wall_dps=wall_dps))
    assert refereed(scenario, planner).ticks == 20 + wall_ticks + 30 + 300


@pytest.mark.parametrize(("drawing", "outcome"), [(".1.D", "stuck"), (".1.D .#.# ...#", "won")])
def test_a_unit_with_no_wall_dps_walks_round_or_is_stuck(planner, drawing, outcome):
    result = refereed(with_types(scene(drawing, EVEN), even=even(wall_dps=0)), planner)
    assert (result.outcome, result.walls_damaged) == (outcome, 0)


def test_a_unit_with_only_wall_dps_hurts_no_building_and_takes_no_position_there(planner):
    scenario = with_types(scene(".D", ("scout", 0, 0), EVEN, stacking=False), scout=even(dps=0, wall_dps=300))
    assert refereed(scenario, planner).ticks == 300


@pytest.mark.parametrize("stacking", [True, False])
def test_the_army_has_a_sapper_open_the_way_for_a_unit_that_cannot(stacking):
    scenario = scene("...1..D", EVEN, ("scout", 0, 0), stacking=stacking)
    result = refereed(with_types(scenario, even=even(wall_dps=0), scout=even(dps=0, wall_dps=300)), "army")
    assert (result.outcome, result.ticks) == ("won", pytest.approx(20 + 10 + 30 + 300, abs=3))


def wounds(drawing, columns, ticks=2, **types):
    """What scouts, who stand still in these columns, lose in some ticks."""
    battle = Battle(with_types(scene(drawing, *(("scout", x, 0) for x in columns)), **types), "solo")
    for _ in range(ticks):
        battle.step()
    return (battle.scenario.unit_types["scout"].hp - battle.unit_hp).tolist()


@pytest.mark.parametrize(
    ("arms", "lost"),
    [
        ({}, [2, 0, 0, 0, 0]),
        ({"min_range": 2}, [2, 0, 0, 0, 0]),  # the edge of the dead zone is under fire
        ({"min_range": 2.01}, [0, 2, 0, 0, 0]),  # with no splash, a unit on the victim's own cell is unhurt
        ({"min_range": 6}, [0, 0, 0, 2, 0]),
        ({"min_range": 4.5, "range": 5.5}, [0, 0, 0, 0, 0]),
        ({"min_range": 3, "splash": 0.01}, [0, 2, 2, 0, 0]),
        ({"min_range": 3, "splash": 1.99}, [0, 2, 2, 0, 0]),
        ({"min_range": 3, "splash": 2}, [2, 2, 2, 2, 0]),  # splash reaches into the dead zone
        ({"min_range": 3, "splash": 4}, [2, 2, 2, 2, 2]),  # and beyond the range
    ],
)
def test_whom_a_defence_hurts(arms, lost):
    assert wounds("C#.#.#.#.", [2, 4, 4, 6, 8], cannon=gun(**arms)) == pytest.approx(lost)


def test_a_unit_that_dies_is_no_victim_for_the_next_defence():
    # The first gun kills the nearer scout, so the second shoots the farther one in that same tick.
    assert wounds("CC#.#.", [3, 5], ticks=1, cannon=gun(dps=1500)) == [50, 50]


def test_splash_kills_each_unit_once(planner):
    scenario = with_types(scene(".....C", (*EVEN, 7)), cannon=gun(dps=300, splash=1))
    result = refereed(scenario, planner)
    assert (result.outcome, result.ticks, result.units_lost) == ("lost", 10, 7)


def test_a_unit_inside_the_dead_zone_is_safe(planner):
    # It is shot at until it is nearer than 3 cells, which is for the first 20 ticks.
    battle = Battle(with_types(scene(".....C", EVEN), cannon=gun(min_range=3)), planner)
    assert battle.run().ticks == 40 + 300
    assert battle.unit_hp.tolist() == pytest.approx([100 - 20])


def test_the_battle_is_won_with_an_optional_building_standing(planner):
    battle = Battle(with_types(scene("D.....D", ("even", 1, 0)), optional=[(0, 0)]), planner)
    assert (battle.run().outcome, battle.tick) == ("won", 40 + 300)
    assert battle.building_hp.tolist() == [300, 0]


def test_an_optional_building_in_the_way_is_taken(planner):
    result = refereed(with_types(scene("..D..D", EVEN), optional=[(2, 0)]), planner)
    assert (result.outcome, result.ticks) == ("won", pytest.approx(10 + 300 + 30 + 300, abs=3))


def test_an_optional_building_out_of_reach_does_not_matter(planner):
    assert refereed(with_types(scene(".D#D", EVEN), optional=[(3, 0)]), planner).ticks == 300


def test_a_squad_has_only_units_of_one_range_that_can_hurt_the_same_things():
    names = ("even", "even", "fast", "balanced", "heavy")
    scenario = scene("........D", *((name, 0, 0) for name in names))
    battle = Battle(with_types(scenario, balanced=even(range=3), heavy=even(wall_dps=0)), "squad")
    battle.step()
    assert [sorted(battle.explain(unit).members) for unit in (0, 3, 4)] == [[0, 1, 2], [3], [4]]


@pytest.mark.parametrize(
    ("drawing", "sentence"),
    [
        # The first of 10 + 300 ticks is over. Going in takes 100 more for the wall, and 20 to walk.
        ("..1.D", "Shoots over the wall: 10.3 s against 14.3 s breaking it."),
        ("..4.D .....", "Shoots over the wall: 10.3 s against 11.2 s walking round."),
        ("..1#D", "Shoots over the wall, and there is no way in."),
    ],
)
def test_the_explanation_sets_shooting_over_a_wall_against_going_in(planner, drawing, sentence):
    battle = Battle(with_types(scene(drawing, EVEN), even=even(range=3)), planner)
    battle.step()
    assert sentence in reason_for(battle.explain(0), str)
    assert battle.run().ticks == 10 + 300


@pytest.mark.parametrize("stacking", [True, False])
def test_going_in_still_counts_the_walk_and_the_wall_once_the_shooting_has_begun(planner, stacking):
    battle = Battle(with_types(scene(".1.D", EVEN, stacking=stacking), even=even(range=3)), planner)
    battle.run(2)
    assert "Shoots over the wall: 8.0 s against 12.0 s breaking it." in reason_for(battle.explain(0), str)


def test_shooting_across_open_ground_is_not_called_shooting_over_a_wall(planner):
    battle = Battle(with_types(scene("....D ..1..", EVEN), even=even(range=3)), planner)
    battle.step()
    assert "over the wall" not in reason_for(battle.explain(0), str)
