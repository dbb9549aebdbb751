"""What a program can read from a `Battle`, and a battle in a pickle."""

import pickle

import numpy as np
import pytest

from engine.battle import Action, Battle, Event, UnknownPlanner
from engine.planners.plain import PlainPlanner
from engine.scenario import load
from tests.support.host_game import Weakest
from tests.support.scenes import scene


def play(battle, ticks):
    for _ in range(ticks):
        battle.step()
    return battle


def test_the_arrays_follow_a_worked_example():
    """The unit walks a cell in ten ticks, and deals one hit point a tick."""
    battle = Battle(scene("...1..D", ("even", 0, 0), ("even", 0, 0, 1, 100)), "solo")
    assert (battle.positions.shape, battle.unit_hp.shape, battle.orders.action.shape) == ((0, 2), (0,), (0,))

    play(battle, 5)
    assert battle.positions.tolist() == [[pytest.approx(1.0), 0.5]]
    assert (battle.orders.action.tolist(), battle.orders.waypoint.tolist()) == ([Action.MOVE], [[1.5, 0.5]])

    play(battle, 15 + 40)
    assert (battle.orders.action.tolist(), battle.orders.cell.tolist()) == ([Action.ATTACK], [[3, 0]])
    assert battle.wall_hp.tolist() == [[0, 0, 0, 60, 0, 0, 0]]
    assert (battle.unit_hp.tolist(), battle.building_hp.tolist()) == ([100], [300])

    play(battle, 60 + 30 + 50)
    assert (battle.wall_hp.any(), battle.building_hp.tolist()) == (False, [250])
    battle.run()
    assert battle.building_hp.tolist() == [0]


def test_an_attack_gives_the_index_of_its_building():
    battle = play(Battle(scene("D.......D", ("even", 7, 0), ("even", 1, 0), ("even", 4, 0)), "solo"), 2)
    assert battle.orders.target.tolist() == [1, 0, -1]


def test_the_dead_keep_their_rows():
    battle = Battle(scene("..C", ("scout", 1, 0), ("even", 0, 0)), "solo")
    play(battle, 60)
    assert battle.unit_hp.tolist() == [0, pytest.approx(90)]
    assert np.isnan(battle.positions).all(axis=1).tolist() == [True, False]
    assert battle.orders.action.tolist() == [Action.WAIT, Action.ATTACK]
    assert battle.events[-1].tolist() == (50, Event.DIED, 0, 1, 0)


def test_the_events_tell_the_story():
    battle = Battle(scene("...1..D", ("even", 0, 0), edits=[(3, 0, 0, "m")]), "solo")
    battle.run()
    assert battle.events.dtype.names == ("tick", "event", "unit", "x", "y")
    assert battle.events.tolist() == [
        (1, Event.LANDED, 0, 0, 0),
        (21, Event.WALL_STRUCK, 0, 3, 0),
        (90, Event.EDITED, -1, 0, 0),
        (120, Event.WALL_FELL, 0, 3, 0),
        (151, Event.BUILDING_STRUCK, 0, 6, 0),
        (450, Event.BUILDING_FELL, 0, 6, 0),
    ]


@pytest.mark.parametrize("name", ["positions", "unit_hp", "building_hp", "wall_hp", "events"])
def test_an_array_is_a_read_only_copy(name):
    battle = play(Battle(scene(".1.C", ("even", 0, 0, 3)), "solo"), 1)
    array = getattr(battle, name)
    before = array.tobytes()
    with pytest.raises(ValueError, match="read-only"):
        array[0] = array[0]
    battle.run()
    assert array.tobytes() == before != getattr(battle, name).tobytes()


def test_a_planner_can_be_passed_as_a_class():
    battle = Battle(scene("...1..D", ("even", 0, 0)), Weakest)
    assert (battle.planner_name, battle.run().ticks) == ("Weakest", 450)


@pytest.mark.parametrize(("choice", "message"), [(PlainPlanner, "no method decide"), (dict, "subclass"), (3, "a name")])
def test_anything_else_is_refused(choice, message):
    with pytest.raises(UnknownPlanner, match=message):
        Battle(scene("..D", ("even", 0, 0)), choice)


@pytest.mark.parametrize("choice", ["classic", "solo", "squad", "army", Weakest])
def test_a_pickle_is_small_and_plays_on_alike(choice):
    battle = play(Battle(load("l-corner"), choice), 20)
    pickled_battle = pickle.dumps(battle)
    pickled_snapshot = pickle.dumps(battle.snapshot())
    assert max(len(pickled_battle), len(pickled_snapshot)) < 100_000
    restored = Battle(load("l-corner"), choice)
    restored.restore(pickle.loads(pickled_snapshot))
    assert pickle.loads(pickled_battle).run() == restored.run() == battle.run()
