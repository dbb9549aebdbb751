"""Times worked out by hand. An `even` unit takes 10 ticks a cell and 300 to bring down a depot."""

import math

import msgspec
import pytest

from engine.battle import Battle
from engine.scenario import editing, load
from engine.scenario.model import Terrain
from engine.sim.events import Event
from tests.support.referee import record
from tests.support.scenes import random_scene, scene

EVEN = ("even", 0, 0)


def ticks_of(battle, event):
    return battle.events["tick"][battle.events["event"] == event].tolist()


@pytest.mark.parametrize(
    ("drawing", "ticks"),
    [
        (".D", 300),
        (".....D", 40 + 300),
        ("..f=m.D", 10 + 30 + 10 + 30 + 10 + 300),
        ("..r.D", 10 + 5 + 10 + 300),
        ("...1..D", 20 + 100 + 30 + 300),
        (".12D", 100 + 10 + 250 + 10 + 300),
        (".... .... .... ...D", math.ceil(20 * math.sqrt(2)) + 300),
        (".#D ...", 10 + 10 + 300),  # no corner is cut
        (".# #D", 300),  # but a corner may be hit across
    ],
)
def test_one_unit(planner, drawing, ticks):
    result = Battle(scene(drawing, EVEN, terrain={"r": Terrain("road", 0.5)}), planner).run()
    assert (result.outcome, result.ticks) == ("won", ticks)


def test_arriving_uses_up_the_tick_and_damage_past_zero_is_lost(planner):
    # 7.5 ticks a cell, and 2/3 of a hit point a tick.
    scenario = editing.set_hp(scene("..1D", ("fast", 0, 0)), 2, 0, 1.0)
    assert Battle(scenario, planner).run().ticks == 8 + 2 + 8 + 450


def test_the_wall_multiplier_covers_own_hit_points_and_painted_walls(planner):
    scenario = editing.set_hp(scene(".1.D", EVEN, edits=[(0, 2, 0, "1")], wall_hp_multiplier=2), 1, 0, 15.0)
    assert Battle(scenario, planner).run().ticks == 30 + 10 + 200 + 10 + 300


def test_a_late_unit_walks_in_its_landing_tick(planner):
    battle = Battle(scene("...D", (*EVEN, 1, 1.01)), planner)
    trace = record(battle)
    assert ticks_of(battle, Event.LANDED) == [31]
    assert math.isnan(trace.x[29, 0]) and trace.x[30, 0] == pytest.approx(0.6)
    assert trace.result.ticks == 30 + 20 + 300


@pytest.mark.parametrize(("stacking", "ticks"), [(True, 20 + 100), (False, 20 + 300)])
def test_a_corridor_has_one_position(planner, stacking, ticks):
    assert Battle(scene("...D", (*EVEN, 3), stacking=stacking), planner).run().ticks == ticks


def test_units_whose_position_is_taken_step_aside(planner):
    # One hits from the start and two are 10 ticks late: 10 + 290 / 3.
    trace = record(Battle(scene(".# .D .#", ("even", 0, 1, 3), stacking=False), planner))
    assert trace.result.ticks == 107
    assert sorted(trace.y[-2, trace.hit[-2] >= 0]) == [0.5, 1.5, 2.5]


def test_a_harmless_unit_takes_no_position(planner):
    assert Battle(scene(".D", ("scout", 0, 0), EVEN, stacking=False), planner).run().ticks == 300


def test_a_defence_kills_the_lowest_id_first_and_the_battle_is_lost(planner):
    # They come into range at tick 20, and each lasts 100 ticks.
    scenario = editing.set_hp(scene("......C", (*EVEN, 2)), 6, 0, 900.0)
    battle = Battle(scenario, planner)
    trace = record(battle)
    assert ticks_of(battle, Event.DIED) == [119, 219]
    assert (trace.result.outcome, trace.result.ticks, trace.result.units_lost) == ("lost", 219, 2)
    assert trace.x[118, 0] == 5.5 and math.isnan(trace.x[119, 0])


def test_a_defence_shoots_the_nearest_and_stops_when_it_falls():
    battle = Battle(scene(".#.C#D", ("scout", 0, 0), ("heavy", 2, 0)), "solo")
    assert battle.run().outcome == "stuck"
    assert battle.world.troops.hp.tolist() == pytest.approx([50, 600 - 59])


def test_rounding_does_not_decide_a_defences_tie():
    # Units 2 and 3 walk mirrored ways round the cannon, so the lower id is shot all along.
    battle = Battle(random_scene(191), "squad")
    battle.run(max_seconds=2)
    assert battle.world.troops.hp[3] == battle.scenario.unit_types[battle.scenario.deployments[1].type].hp


def test_it_is_not_lost_while_a_wave_is_to_come(planner):
    battle = Battle(scene(".C", EVEN, ("heavy", 0, 0, 1, 10)), planner)
    assert (battle.run().outcome, battle.result().ticks) == ("won", 299 + 200 / 5)


@pytest.mark.parametrize(("drawing", "unit"), [(".~.D", "even"), (".1.D", "scout"), ("...D", "scout")])
def test_stuck_within_a_second(planner, drawing, unit):
    result = Battle(scene(drawing, (unit, 0, 0)), planner).run()
    assert result.outcome == "stuck" and result.ticks <= 30 and result.walls_damaged == 0


def test_it_is_not_stuck_while_an_edit_is_to_come(planner):
    assert Battle(scene(".~.D", EVEN, edits=[(5, 1, 0, "=")]), planner).run().ticks == 149 + 20 + 300


def test_time_runs_out(planner):
    result = Battle(scene(".D", EVEN), planner).run(max_seconds=2)
    assert (result.outcome, result.ticks) == ("timeout", 60)


def test_a_removed_wall_is_damaged_but_not_destroyed(planner):
    result = Battle(scene(".1.D", EVEN, edits=[(1, 1, 0, ".")]), planner).run()
    assert (result.ticks, result.walls_damaged, result.walls_destroyed) == (29 + 20 + 300, 1, 0)


def test_a_repainted_wall_is_whole_again(planner):
    assert Battle(scene(".1.D", EVEN, edits=[(1, 1, 0, "1")]), planner).run().ticks == 29 + 100 + 20 + 300


@pytest.mark.parametrize(("tick", "ticks"), [(4, 3 + 3 + 100 + 20 + 300), (8, 20 + 300)])
def test_a_unit_turns_back_from_a_new_wall_unless_it_is_inside(planner, tick, ticks):
    # A planner may take a tick to hear that the way is shut.
    assert Battle(scene("...D", EVEN, edits=[(tick / 30, 1, 0, "1")]), planner).run().ticks in (ticks, ticks + 1)


def test_a_buried_unit_leaves_its_cell_before_it_hits_again(planner):
    assert Battle(scene(".D ..", EVEN, edits=[(1, 0, 0, "#")]), planner).run().ticks in (310, 311)


@pytest.mark.parametrize(
    ("name", "pinned"),
    [
        ("classic", "52510b96c74fdb4bc5d05fc9d9ae62ac"),
        ("solo", "615e6012222091d516de8395fde84e5a"),
        ("squad", "e407258f9693f6f12ddaf53cb332905b"),
    ],
)
def test_the_state_hash_is_pinned(name, pinned):
    assert Battle(editing.set_stacking(load("castle"), False), name).run().state_hash == pinned


def test_the_hash_covers_the_battle_and_not_its_name():
    scenario = scene("...D", EVEN)
    renamed, moved = msgspec.structs.replace(scenario, name="Other"), scene("...D", ("even", 1, 0))
    first, second, third = (Battle(each, "solo").run().state_hash for each in (scenario, renamed, moved))
    assert first == second != third
