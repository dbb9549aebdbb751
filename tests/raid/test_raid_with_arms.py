"""Combined arms in a host game. A unit here walks 3 cells a second and deals 30 damage, so a depot takes it 10 s."""

import math
import pickle

import numpy as np
import pytest

from engine import NavGrid
from engine.raid import Action, Raid
from engine.scenario.model import BuildingType, UnitType
from tests.support.host_game import HostGame, Weakest
from tests.support.scenes import scene, with_types

EVEN = ("even", 0, 0)
ARCHER = UnitType(speed=3, dps=30, hp=100, range=3)


def game_with(drawing, *deployments, planner="army", **types):
    return HostGame(with_types(scene(drawing, *deployments), **types), planner, frame_seconds=1 / 30)


def about(seconds):
    return pytest.approx(seconds, abs=0.25)


def walk(cells):
    """A unit acts as soon as it enters a cell, which is half a cell short of the centre."""
    return (cells - 0.5) / 3


def test_an_archer_stops_in_range_and_shoots_over_the_wall(planner):
    game = game_with("....4.D", EVEN, planner=planner, even=ARCHER)
    assert game.run() == about(walk(3) + 10)
    assert list(game.fell_at) == [(6, 0)]


def test_a_plug_in_uses_range():
    assert game_with("....4.D", EVEN, planner=Weakest, even=ARCHER).run() == about(walk(3) + 10)


def test_an_archer_is_told_to_hit_a_cell_of_a_large_target_that_is_in_its_range(planner):
    game = game_with("H..#. ...#. ...#.", ("even", 4, 2), planner=planner, even=UnitType(3, 1000, 100, range=2))
    assert game.run() == about(2)


def test_a_wall_is_priced_by_the_wall_dps():
    drawing = "..4.D .###. ....."
    sapper = game_with(drawing, EVEN, planner="solo", even=UnitType(3, 30, 100, wall_dps=2000))
    assert sapper.run() == about(walk(3) + 0.5 + 10)
    helpless = game_with(drawing, EVEN, planner="solo", even=UnitType(3, 3000, 100, wall_dps=0))
    assert helpless.run() < walk(7) + 0.2
    assert (list(sapper.fell_at), list(helpless.fell_at)) == ([(2, 0), (4, 0)], [(4, 0)])


def test_the_armys_sapper_opens_the_way_for_a_unit_that_cannot():
    types = {"even": UnitType(3, 30, 100, wall_dps=0), "scout": UnitType(3, 0, 100, wall_dps=100)}
    assert game_with("...1..D", EVEN, ("scout", 0, 0), **types).run(30) == about(walk(5) + 1 + 10)


def test_an_optional_target_is_left_standing(planner):
    game = game_with("D.....D", ("even", 1, 0), planner=planner, optional=[(0, 0)])
    assert game.run() == about(walk(4) + 10)
    game.play(1)
    assert [building.hp for building in game.buildings.values()] == [300]


def test_the_forecast_ends_with_the_last_required_target():
    game = game_with("D.....D", ("even", 1, 0), optional=[(0, 0)])
    game.play(1)
    assert game.raid.forecast().seconds == about(walk(4) + 10 - 1)
    game.run()
    assert game.raid.forecast().seconds == 0


def test_the_army_shoots_a_mortar_from_inside_its_dead_zone():
    mortar = BuildingType(size=1, hp=300, range=9, dps=30, min_range=2.8, splash=1)
    game = game_with("......C", EVEN, even=UnitType(3, 30, 100, range=5), cannon=mortar)
    assert game.run(30) < math.inf
    assert game.deaths == 0


def test_each_unit_may_have_its_own_range_and_wall_dps_also_after_a_pickle(planner):
    raid = Raid(NavGrid(np.ones((1, 6)), np.array([[0, 100, 0, 0, 0, 0]])), planner)
    raid.add_target((5, 0), hp=1e5, required=np.True_)
    units = raid.add_units([(0.5, 0.5)] * 2, speed=3, dps=30, range=[5, 0], wall_dps=[0, 60])
    for each in (pickle.loads(pickle.dumps(raid)), raid):
        each.think(0.1)
        orders = each.orders(units)
        assert orders.action.tolist() == [Action.ATTACK] * 2
        assert orders.cell.tolist() == [[5, 0], [1, 0]]


def test_units_of_very_many_types_keep_their_true_reach():
    ranges = np.linspace(0, 9, 60)
    raid = Raid(NavGrid(np.array([[1, *[math.inf] * 4, 1]])), "solo")
    raid.add_target((5, 0), hp=1e5)
    units = raid.add_units([(0.5, 0.5)] * 60, speed=3, dps=30, range=ranges)
    raid.think(0.1)
    assert (raid.orders(units).action == Action.ATTACK).tolist() == (ranges >= 5).tolist()


def test_an_archer_that_is_told_to_attack_does_so_from_its_range():
    game = game_with("D...... ....#.D", ("even", 6, 0), planner="solo", even=ARCHER)
    game.raid.command_attack([0], (0, 0))
    game.play(3)
    assert (game.raiders[0].cell, game.orders.cell.tolist()) == ((3, 0), [[0, 0]])


def test_the_reason_says_that_it_shoots_over_the_wall():
    game = game_with(".1.D", EVEN, planner="solo", even=ARCHER)
    game.step()
    assert "Shoots over the wall: 10.0 s against 14.0 s breaking it." in game.raid.explain(0).reason
