"""The game's own commands, and a plug-in's orders to wait."""

import math

import pytest

from engine.planners.plain import Order, PlainPlanner
from engine.raid import Action, PlannerError
from tests.support.host_game import Building, Raider, Weakest, game_on

PAIR = ("even", 4, 0, 2)


def test_a_unit_goes_where_it_is_sent_and_stays_while_the_others_fight(planner):
    game = game_on("........D .........", PAIR, planner=planner)
    game.play(0.5)
    game.raid.command_move([0], (0, 1))
    assert game.run() == pytest.approx(2.5 / 3 + 10, abs=0.25)
    assert game.raiders[0].cell == (0, 1)
    assert game.orders.action[0] == Action.WAIT


def test_a_unit_that_is_shoved_from_its_place_goes_back():
    game = game_on("......", PAIR)
    game.raid.command_move([0], (1, 0))
    game.play(2)
    game.raiders[0].x = 5.5
    game.play(2)
    assert game.raiders[0].cell == (1, 0)


@pytest.mark.parametrize(("wall_hp", "broken"), [(10, [(2, 0)]), (1000, [])])
def test_a_sent_unit_breaks_a_wall_only_if_that_is_quicker(wall_hp, broken):
    game = game_on("..... ..#.. ..#.. .....", PAIR)
    game.set_cell((2, 0), wall_hp=wall_hp)
    game.raid.command_move([0], (0, 0))
    game.play(4)
    assert (game.raiders[0].cell, list(game.fell_at)) == ((0, 0), broken)


def test_a_unit_that_cannot_get_there_waits_until_it_can():
    game = game_on("..#..", PAIR)
    game.raid.command_move([0], (0, 0))
    game.play(1)
    assert game.orders.action[0] == Action.WAIT
    game.set_cell((2, 0))
    game.play(2)
    assert game.raiders[0].cell == (0, 0)


@pytest.mark.parametrize("stacking", [True, False])
@pytest.mark.parametrize(("cell", "corner"), [((0, 0), (0, 0)), ((10, 1), (9, 0))], ids=["wall", "target"])
def test_units_attack_what_they_are_told_to_and_then_wait(planner, stacking, cell, corner):
    game = game_on("1.....D.... ...........", PAIR, planner=planner, stacking=stacking)
    game.build(Building(9, 0, 2, hp=100))
    game.raid.command_attack([0, 1], cell)
    game.play(5)
    assert list(game.fell_at) == [corner]
    assert game.orders.action.tolist() == [Action.WAIT] * 2
    assert game.buildings[0].hp == 300


def test_a_command_that_is_repeated_in_every_frame_is_one_command():
    game = game_on("1.....D", PAIR)
    numbers = set()
    for _ in range(60):
        game.raid.command_attack([0], (0, 0))
        game.step()
        numbers.add(game.orders.number[0])
    assert len(numbers) == 1


@pytest.mark.parametrize("stacking", [True, False])
@pytest.mark.parametrize("name", ["classic", "fixed-price", "solo", "squad", "army", Weakest])
def test_units_that_are_handed_back_rejoin_the_fight(name, stacking):
    game = game_on("........D .........", PAIR, planner=name, stacking=stacking)
    game.raid.command_wait([0, 1])
    game.play(2)
    assert [raider.x for raider in game.raiders.values()] == [4.5, 4.5]
    assert game.raid.plan() == []
    game.raid.hand_back([0, 1])
    assert game.run() == pytest.approx(2 + 2.5 / 3 + 5, abs=0.4)


def test_a_unit_that_is_taken_and_handed_back_within_a_frame_goes_on(planner):
    game = game_on("........D", PAIR, planner=planner)
    game.play(0.5)
    game.raid.command_wait([0])
    game.raid.hand_back([0, 1])
    assert game.run() == pytest.approx(2.5 / 3 + 5, abs=0.25)


def test_a_large_army_takes_back_its_units():
    game = game_on("........D", ("even", 0, 0, 450))
    game.play(0.2)
    game.raid.command_wait(range(0, 450, 2))
    game.play(0.2)
    assert game.orders.action.tolist() == [Action.WAIT, Action.MOVE] * 225
    game.raid.hand_back(range(450))
    game.play(0.2)
    assert game.orders.action.tolist() == [Action.MOVE] * 450


class Patient(PlainPlanner):
    """Each unit waits 3 s before it sets off."""

    def prepare(self):
        self.has_waited = set()

    def decide(self, unit):
        if unit.id in self.has_waited:
            return self.quickest(unit, self.buildings()[0].cell)
        self.has_waited.add(unit.id)
        return Order.wait(3)


@pytest.mark.parametrize("frames_per_s", [5, 60, 500])
def test_a_plug_ins_wait_is_in_the_games_seconds(frames_per_s):
    game = game_on(".D", ("even", 0, 0), planner=Patient, frame_seconds=1 / frames_per_s)
    assert game.run() == pytest.approx(3 + 10, abs=0.25)


def test_a_plug_ins_wait_outlasts_other_units_coming_and_going():
    game = game_on(".D", ("scout", 0, 0, 200), ("even", 0, 0), planner=Patient)
    game.play(1)
    game.remove(list(range(200)))
    game.spawn(Raider(0.5, 0.5, 3, 0, 100))
    assert game.run() == pytest.approx(3 + 10, abs=0.25)


def test_a_raid_goes_on_after_its_plug_in_has_failed():
    class FailsOnce(Weakest):
        def decide(self, unit):
            self.calls = getattr(self, "calls", 0) + 1
            return 1 / 0 if self.calls == 1 else super().decide(unit)

    game = game_on("......D", PAIR, planner=FailsOnce)
    with pytest.raises(PlannerError, match=r"FailsOnce\.decide, for unit 0 .* ZeroDivisionError"):
        game.step()
    assert game.run() < math.inf
    assert game.raiders[0].cell == game.raiders[1].cell == (5, 0)
