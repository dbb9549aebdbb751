"""A wrong argument gets a clear error, and changes nothing."""

import math
import pickle

import numpy as np
import pytest

from engine import NavGrid
from engine.raid import Action, Raid, UnknownPlanner
from tests.support.host_game import Weakest, game_on

HERE = (0.5, 0.5)
THERE = (1.5, 1.5)
MISTAKES = {
    "target off the map": (lambda raid: raid.add_target((8, 0), hp=1), r"\(8, 0\) is off the map"),
    "target between cells": (lambda raid: raid.add_target((0.5, 0), hp=1), "whole numbers"),
    "target over the edge": (lambda raid: raid.add_target((0, 2), size=2, hp=1), "over the edge"),
    "targets overlap": (lambda raid: raid.add_target((6, 0), size=2, hp=1), "overlap target 0"),
    "target of size 0": (lambda raid: raid.add_target((1, 1), size=0, hp=1), "size must be"),
    "target with no hp": (lambda raid: raid.add_target((1, 1), hp=0), "hp must be from 0.001 to 1e"),
    "target with NaN hp": (lambda raid: raid.add_target((1, 1), hp=math.nan), "not nan"),
    "negative range": (lambda raid: raid.add_target((1, 1), hp=1, range=-1), "range must be"),
    "dead zone past the range": (
        lambda raid: raid.add_target((1, 1), hp=1, range=3, min_range=4),
        "min_range must be from 0 to 3",
    ),
    "negative dead zone": (lambda raid: raid.add_target((1, 1), hp=1, range=3, min_range=-1), "min_range must be"),
    "negative splash": (lambda raid: raid.add_target((1, 1), hp=1, splash=-1), "splash must be"),
    "NaN splash": (lambda raid: raid.add_target((1, 1), hp=1, splash=math.nan), "splash .* not nan"),
    "text for required": (lambda raid: raid.add_target((1, 1), hp=1, required="no"), "required must be True or False"),
    "unknown target": (lambda raid: raid.set_target_hp(2, 5), "2 is not a target"),
    "True for a target": (lambda raid: raid.set_target_hp(True, 0), "True is not a target"),
    "fallen target": (lambda raid: raid.set_target_hp(1, 5), "has fallen"),
    "NaN for a target's hp": (lambda raid: raid.set_target_hp(0, math.nan), "hp must be at most 1e"),
    "text for hp": (lambda raid: raid.set_target_hp(0, "5"), "must be a number"),
    "unit off the map": (lambda raid: raid.add_units([HERE, (8, 1)], speed=1, dps=1), r"position 1 is \(8, 1\)"),
    "three coordinates": (lambda raid: raid.add_units([(1, 1, 1)], speed=1, dps=1), r"rows of \(x, y\)"),
    "ragged positions": (lambda raid: raid.add_units([HERE, (1,)], speed=1, dps=1), "equal length"),
    "no speed": (lambda raid: raid.add_units([HERE], speed=0, dps=1), "speed must be from 0.001"),
    "too few speeds": (lambda raid: raid.add_units([HERE, HERE], speed=[1], dps=1), "one for each of 2"),
    "tiny dps": (lambda raid: raid.add_units([HERE], speed=1, dps=1e-9), "or 0 for a unit"),
    "tiny wall dps": (lambda raid: raid.add_units([HERE], speed=1, dps=1, wall_dps=1e-9), "wall_dps must be at least"),
    "negative wall dps": (lambda raid: raid.add_units([HERE], speed=1, dps=1, wall_dps=-1), "wall_dps must be from 0"),
    "negative unit range": (lambda raid: raid.add_units([HERE], speed=1, dps=1, range=-1), "range must be from 0"),
    "too long a range": (lambda raid: raid.add_units([HERE], speed=1, dps=1, range=33), "range must be from 0 to 32"),
    "too few ranges": (lambda raid: raid.add_units([HERE, HERE], speed=1, dps=1, range=[1]), "one for each of 2"),
    "infinite hp": (lambda raid: raid.add_units([HERE], speed=1, dps=1, hp=math.inf), "not inf"),
    "too many units": (lambda raid: raid.add_units(np.ones((250_000, 2)), speed=1, dps=1), "at most 250,000"),
    "NaN position": (lambda raid: raid.update_units([0, 1], [THERE, (math.nan, 1)], hp=5), "position 1"),
    "negative position": (lambda raid: raid.update_units([0], [(-0.01, 1)]), "off the map"),
    "too few positions": (lambda raid: raid.update_units([0, 1], [THERE], hp=5), "2 units, but 1"),
    "NaN wound": (lambda raid: raid.update_units([0, 1], [THERE, THERE], hp=[5, math.nan]), "not nan"),
    "two places at once": (lambda raid: raid.update_units([1, 0, 1], [THERE] * 3), "unit 1 is listed twice"),
    "removed twice": (lambda raid: raid.remove_units([0, 0]), "unit 0 is listed twice"),
    "removed unit": (lambda raid: raid.remove_units([0, 2]), "unit 2 has been removed"),
    "unknown unit": (lambda raid: raid.orders([3]), "3 is not a unit"),
    "negative id": (lambda raid: raid.routes([-1]), "-1 is not a unit"),
    "huge id": (lambda raid: raid.orders([2**32]), "is not a unit"),
    "fractional id": (lambda raid: raid.hand_back([0.5]), "whole numbers"),
    "nested ids": (lambda raid: raid.orders([[0, 1]]), "flat list"),
    "a mask for ids": (lambda raid: raid.remove_units([True, False]), "must be numbers"),
    "a set of ids": (lambda raid: raid.orders({0, 1}), "in a list or an array"),
    "time running back": (lambda raid: raid.think(-1), "seconds must be from 0"),
    "NaN seconds": (lambda raid: raid.think(math.nan), "not nan"),
    "sent off the map": (lambda raid: raid.command_move([0], (0, -1)), "off the map"),
    "one unknown among those sent": (lambda raid: raid.command_wait([0, 9]), "9 is not a unit"),
    "nothing to attack": (lambda raid: raid.command_attack([0], (1, 1)), r"no wall or target stands at \(1, 1\)"),
    "explaining a list": (lambda raid: raid.explain([0, 1]), "one id"),
    "explaining the removed": (lambda raid: raid.explain(2), "has been removed"),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_is_named_and_changes_nothing(mistake):
    game = game_on("...1...D ...1.... ...1...D", ("even", 0, 0, 3), planner="solo")
    game.step()
    game.remove([2])
    game.demolish(1)
    pickle.dumps(game.raid)  # The first one tidies the routes.
    before = pickle.dumps(game.raid)
    call, message = MISTAKES[mistake]
    with pytest.raises(ValueError, match=message):
        call(game.raid)
    assert pickle.dumps(game.raid) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"grid": np.ones((3, 3))}, "must be a NavGrid"),
        ({"grid": NavGrid(np.ones((3, 3)), layout="square-4")}, "layout square-8"),
        ({"grid": NavGrid(np.ones((1, 2049)))}, "at most 2,048 cells"),
        ({"stacking": "no"}, "True or False"),
        ({"thinking": 0}, "thinking must be from 0.1 to 100"),
    ],
)
def test_a_raid_refuses_what_it_cannot_work_with(arguments, message):
    with pytest.raises(ValueError, match=message):
        Raid(**{"grid": NavGrid(np.ones((3, 3)))} | arguments)


@pytest.mark.parametrize(("choice", "message"), [("armee", "Did you mean 'army'"), (Weakest.decide, "subclass")])
def test_an_unknown_planner_is_refused_at_once(choice, message):
    with pytest.raises(UnknownPlanner, match=message):
        Raid(NavGrid(np.ones((3, 3))), choice)


def test_a_step_factor_set_in_mid_raid_is_refused():
    game = game_on("...D", ("even", 0, 0))
    game.grid.set_step((0, 0), (1, 0), 2)
    with pytest.raises(ValueError, match="step factors"):
        game.step()


def test_arrays_of_any_type_and_stride_are_read_and_not_kept():
    raid = Raid(NavGrid(np.ones((3, 9))), "solo")
    raid.add_target(np.array([8, 1]), size=np.int8(1), hp=np.float32(5))
    positions = np.array([[0.5, 7.5], [1.5, 1.5]], np.float32).T
    speeds = np.array([2.0, 3.0])
    speeds.setflags(write=False)
    units = raid.add_units(positions, speed=speeds, dps=np.uint8(9))
    positions[:] = 0
    units[:] = 7
    raid.think(np.float32(0.1))
    assert raid.orders(np.array([0, 1], np.uint8)[::-1]).action.tolist() == [Action.ATTACK, Action.MOVE]


def test_a_blow_may_take_more_hit_points_than_are_left():
    game = game_on("...D", ("even", 0, 0))
    game.raiders[0].hp = -5
    game.step()
    assert game.orders.action.tolist() == [Action.MOVE]
    game.raid.set_target_hp(0, -5)
    game.raid.set_target_hp(0, -10)
    assert game.raid.plan() == []
