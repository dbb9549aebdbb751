"""Each ready map teaches what its description says."""

import numpy as np
import pytest

from engine.battle import Battle
from engine.scenario import editing, load, ready_maps
from engine.sim.events import Event
from tests.support.referee import judge, record

DEADLY = ("under-the-guns", "dead-zone", "spread-out", "optional-guns")
"""Blind to the guns, both planners lose on these maps."""
LESSONS = [name for name in ready_maps() if 0 < load(name).unit_count < 1_000 and name not in DEADLY]


def broken(scenario, planner):
    """The walls that fall, as (x, y, name of the kind)."""
    battle = Battle(scenario, planner)
    assert battle.run().outcome == "won"
    fallen = battle.events[battle.events["event"] == Event.WALL_FELL][["x", "y"]].tolist()
    return [(x, y, scenario.kinds()[scenario.rows[y][x]].name) for x, y in fallen]


@pytest.mark.parametrize("name", LESSONS)
def test_squad_never_loses_to_classic(name):
    squad, classic = (record(Battle(load(name), planner)) for planner in ("squad", "classic"))
    judge(load(name), squad)
    assert squad.result.outcome == classic.result.outcome == "won"
    assert squad.result.ticks <= classic.result.ticks


@pytest.mark.parametrize("name", ["l-corner", "maze", "double-layer"])
def test_classic_walks_where_squad_breaks(name):
    assert not broken(load(name), "classic") and broken(load(name), "squad")


def test_squad_finds_the_castles_gate():
    assert [broken(load("castle"), planner)[0][2] for planner in ("classic", "squad")] == ["gold", "wood"]


def test_with_no_way_in_the_two_break_different_walls():
    assert broken(load("no-way-in"), "classic")[0] != broken(load("no-way-in"), "squad")[0]


def test_the_best_of_the_mixed_levels_is_not_the_weakest():
    assert [kind for _, _, kind in broken(load("mixed-levels"), "squad")] in (["stone"], ["iron"])


def test_stacking_decides_whether_the_narrow_passage_is_taken():
    on, off = (broken(editing.set_stacking(load("narrow-passage"), mode), "squad") for mode in (True, False))
    assert on and off and not set(on) & set(off)


def test_one_walks_and_a_few_break():
    alone = load("crowd-effect")
    few = editing.deploy(alone, "balanced", alone.spawns[0].x, alone.spawns[0].y, count=2)
    assert (len(broken(alone, "squad")), len(broken(few, "squad"))) == (0, 1)


def test_reinforcements_turn_the_first_unit_back():
    trace = record(Battle(load("reinforcements"), "squad"))
    southward = np.diff(trace.y[:, 0])
    assert (southward[:55] > 0).all() and (southward[60:120] < 0).any()
    assert trace.result.walls_destroyed == 1
