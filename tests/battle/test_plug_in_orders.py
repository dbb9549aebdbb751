"""A plug-in's orders to wait, and orders that it replaces. An `even` unit takes 10 ticks a cell and 300 a depot."""

import math

import pytest

from engine.battle import Battle
from engine.planners.plain import Order, PlainPlanner, PlannerError
from tests.support.host_game import Weakest
from tests.support.scenes import scene

EVEN = ("even", 0, 0)


class WaitsFirst(Weakest):
    def prepare(self):
        self.decisions = 0

    def decide(self, unit):
        self.decisions += 1
        return Order.wait(2) if self.decisions == 1 else super().decide(unit)


class WaitsForEver(PlainPlanner):
    def decide(self, unit):
        return Order.wait()


def test_a_wait_does_not_end_the_battle_as_stuck():
    result = Battle(scene("..D", EVEN), WaitsFirst).run()
    assert (result.outcome, result.ticks) == ("won", 60 + 10 + 300)
    assert Battle(scene("..D", EVEN), WaitsForEver).run(max_seconds=5).outcome == "timeout"


def test_a_change_of_the_map_does_not_end_a_wait():
    assert Battle(scene("..D.", EVEN, edits=[(1, 3, 0, "m")]), WaitsFirst).run().ticks == 60 + 10 + 300


def test_a_snapshot_keeps_a_wait():
    battle = Battle(scene("..D", EVEN), WaitsFirst)
    battle.run(max_seconds=1)
    snapshot = battle.snapshot()
    straight_through = battle.run()
    battle.restore(snapshot)
    assert battle.run() == straight_through


def test_a_battle_is_stuck_once_the_waiting_unit_is_dead():
    class OneWaits(PlainPlanner):
        def decide(self, unit):
            return Order.wait() if unit.id == 1 else None

    result = Battle(scene(".........C", EVEN, ("even", 8, 0)), OneWaits).run()
    assert (result.outcome, result.units_lost) == ("stuck", 1)


def test_none_stands_until_the_map_changes_and_then_ends_as_stuck():
    asked = []

    class Idle(PlainPlanner):
        def decide(self, unit):
            asked.append(battle.tick)

    battle = Battle(scene("..D.", EVEN, edits=[(1, 3, 0, "m")]), Idle)
    assert (battle.run().outcome, asked) == ("stuck", [1, 30])


@pytest.mark.parametrize("seconds", [0, -1, math.nan])
def test_a_wait_must_last(seconds):
    with pytest.raises(PlannerError, match="longer than 0"):
        Order.wait(seconds)


def test_revise_orders_ends_a_wait_at_any_tick():
    class Signal(WaitsForEver):
        def revise_orders(self, seconds):
            return {unit.id: self.quickest(unit, (2, 0)) for unit in self.units()} if seconds == 3 else {}

    assert Battle(scene("..D", EVEN), Signal).run().ticks == 89 + 10 + 300


def test_revise_orders_turns_one_hitter_and_leaves_the_other():
    class Turns(Weakest):
        def revise_orders(self, seconds):
            first, second = self.units()
            assert seconds != 1 or first.target == second.target == (0, 0)
            return {second.id: self.quickest(second, (4, 0))} if seconds == 1 else {}

    battle = Battle(scene("D...D", ("even", 1, 0, 2)), Turns)
    battle.run(max_seconds=2)
    assert battle.building_hp.tolist() == [300 - 60 - 29, 300 - 11]


@pytest.mark.parametrize(
    ("orders", "message"),
    [({7: None}, "7 is not the id"), ({0: Order([(1, 0)])}, "must begin at"), (None, "AttributeError")],
)
def test_a_wrong_revision_is_blamed_on_the_planner(orders, message):
    class Wrong(Weakest):
        def revise_orders(self, seconds):
            return orders

    with pytest.raises(PlannerError, match=rf"Wrong\.revise_orders, in tick 1: .*{message}"):
        Battle(scene("..D", EVEN), Wrong).step()
