"""The plan, the forecast and the reasons, held against what then happens."""

import math

import pytest

from engine.raid import Forecast, Task
from engine.scenario import load
from engine.scenario.generators import generate
from tests.support.host_game import Building, HostGame, Raider, Weakest, game_on

PAIR = ("even", 0, 0, 2)
WALL_OR_WALK = f"...1..D {'.####.# ' * 8}......#"


def test_armys_plan_says_who_hits_what_and_when():
    game = game_on("...1..D", PAIR)
    game.play(0.2)
    wall, depot = game.raid.plan()
    assert (wall.units, wall.cell, wall.target) == ((0, 1), (3, 0), None)
    assert (depot.units, depot.cell, depot.target) == ((0, 1), (6, 0), 0)
    assert (wall.ends - wall.begins, depot.ends - depot.begins) == pytest.approx((100 / 60, 5), abs=0.05)
    assert game.raid.forecast().seconds == pytest.approx(depot.ends)
    game.run()
    assert game.fell_at == pytest.approx({(3, 0): 0.2 + wall.ends, (6, 0): 0.2 + depot.ends}, abs=0.25)


@pytest.mark.parametrize("scenario", [load("l-corner"), generate("base", 1), generate("fort", 2)], ids=lambda s: s.name)
def test_a_settled_forecast_comes_true(scenario):
    game = HostGame(scenario, "army", 1 / 30)
    game.step()
    while game.raid.forecast().thinking:
        game.step()
    finish = game.seconds + game.raid.forecast().seconds
    standing = set(game.buildings)
    assert {task.target for task in game.raid.plan()} - {None} == standing
    assert game.run() == pytest.approx(finish, rel=0.05)
    assert game.raid.forecast() == Forecast(0, 0, thinking=False)


def test_a_large_armys_forecast_comes_true():
    game = game_on(f"{'.' * 12} {'.' * 12}", ("even", 0, 0, 450))
    game.build(Building(11, 0, 1, hp=450 * 30 * 2))
    game.play(1)
    assert game.raid.forecast().seconds == pytest.approx(10 / 3 + 2 - 1, abs=0.25)
    assert sorted(unit for task in game.raid.plan() for unit in task.units) == list(range(450))
    assert game.run() == pytest.approx(10 / 3 + 2, abs=0.25)


def test_the_forecast_is_infinite_while_no_plan_wins():
    game = game_on("...#.D", PAIR)
    assert game.raid.forecast() == Forecast(math.inf, 0, thinking=True)
    game.play(2)
    assert game.raid.forecast().seconds == math.inf
    game.set_cell((3, 0))
    game.play(0.5)
    assert game.raid.forecast().seconds == pytest.approx(4 / 3 + 5 - 0.5, abs=0.25)
    game.remove([0, 1])
    assert game.raid.forecast() == Forecast(math.inf, 0, thinking=False)


def test_with_no_target_the_forecast_is_zero_before_the_first_thought_too():
    assert game_on("...", PAIR).raid.forecast() == Forecast(0, 0, thinking=False)


def test_the_forecast_takes_in_a_new_target_and_new_units():
    game = game_on("..D...", PAIR)
    game.play(1)
    before = game.raid.forecast().seconds
    game.build(Building(5, 0, 1, hp=600))
    game.play(0.5)
    assert game.raid.forecast().seconds == pytest.approx(before + 3 / 3 + 10 - 0.5, abs=0.25)
    game.spawn(Raider(4.5, 0.5, 3, 600, 100))
    game.play(0.5)
    finish = game.seconds + game.raid.forecast().seconds
    assert game.run() == pytest.approx(finish, abs=0.25)


@pytest.mark.parametrize("name", ["classic", "solo", "squad", Weakest])
def test_other_planners_list_each_units_target_and_forecast_nothing(name):
    game = game_on("....D", PAIR, planner=name)
    game.step()
    assert game.raid.plan() == [Task((0, 1), (4, 0), 0, None, None)]
    assert game.raid.forecast() is None


@pytest.mark.parametrize("name", ["solo", "squad", "army", Weakest])
def test_a_decision_gives_the_way_taken_and_the_one_passed_over(name):
    game = game_on(WALL_OR_WALK, PAIR, planner=name)
    game.step()
    decision = game.raid.explain(1)
    assert (decision.unit, decision.members) == (1, (0, 1))
    assert (decision.chosen.target, decision.chosen.breaks, decision.chosen.route[-1]) == (0, [(3, 0)], (5, 0))
    (walking,) = decision.alternatives
    assert (walking.breaks, walking.seconds) == ([], pytest.approx(22 / 3 + 5, abs=0.25))
    assert decision.reason == (
        f"It is breaking 1 wall to reach target 0, which should fall in {decision.chosen.seconds:.1f} s. "
        f"Walking round would take {walking.seconds:.1f} s."
    )
    assert game.run() == pytest.approx(decision.chosen.seconds, abs=0.25)


def test_a_crowd_under_fire_is_told_when_its_target_will_fall():
    game = game_on("............C", ("fast", 0, 0, 300), planner="solo")
    game.play(0.2)
    seconds = game.raid.explain(299).chosen.seconds
    assert game.run() == pytest.approx(0.2 + seconds, abs=0.25)


def test_a_unit_with_nothing_to_do_says_why(planner):
    game = game_on("..#.D 1.#..", PAIR, planner=planner)
    raid = game.raid
    assert raid.explain(0).reason == "The planner has not thought about it yet."
    game.set_cell((0, 1))
    game.play(0.5)
    assert (raid.explain(0).chosen, raid.explain(0).reason) == (None, "There is no target that it can reach.")
    raid.command_move(0, (1, 1))
    raid.command_attack(1, (4, 0))
    assert raid.explain(0).reason == "The game told it to go to (1, 1)."
    assert raid.explain(1).reason == "The game told it to attack (4, 0)."


def test_reports_use_ids_after_many_units_have_gone(planner):
    game = game_on("....D", ("even", 0, 0, 50), planner=planner)
    game.step()
    game.remove(list(range(49)))
    game.spawn(Raider(0.5, 0.5, 3, 30, 100))
    game.play(0.2)
    assert [task.units for task in game.raid.plan()] == [(49, 50)]
    assert game.raid.explain(50).members == (49, 50)
