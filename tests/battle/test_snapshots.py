"""Snapshots, and the live changes that stand on them."""

import msgspec
import numpy as np
import pytest

from engine.battle import Battle, Match
from engine.scenario import editing
from engine.scenario.ticks import due_tick
from tests.support.budgets import set_budget
from tests.support.referee import record
from tests.support.scenes import random_scene, scene


def new_battle(scenario, planner, budget):
    battle = Battle(scenario, planner)
    if budget:
        set_budget(battle, budget)
    return battle


def until(scenario, tick):
    """Without what is due after a tick."""
    past = {
        key: tuple(x for x in getattr(scenario, key) if due_tick(x.time) <= tick) for key in ("deployments", "edits")
    }
    return msgspec.structs.replace(scenario, **past)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("budget", [None, 20])
def test_restoring_and_playing_on_equals_playing_straight_through(planner, seed, budget):
    scenario, snapshots = random_scene(seed), []
    straight, battle = new_battle(scenario, planner, budget).run(15), new_battle(scenario, planner, budget)
    for tick in (0, 2, 31, 100):
        battle.run(tick / 30)
        snapshots.append(battle.snapshot())
    assert battle.run(15) == straight
    for snapshot in (snapshots[2], *snapshots):
        for each in (battle, new_battle(scenario, planner, budget)):
            each.restore(snapshot)
            assert each.tick == snapshot.tick
            assert each.run(15) == straight


@pytest.mark.parametrize("name", ["classic", "solo", "squad"])
def test_the_work_of_a_decision_does_not_depend_on_the_scratch_left_by_another(name):
    scenario = scene(" ".join(["." * 39 + "D"] + ["." * 40] * 39), ("even", 0, 39), ("even", 37, 0, 1, 0.1))
    played, fresh = Battle(scenario, name), Battle(scenario, name)
    played.step()
    fresh.restore(played.snapshot())
    for battle in (played, fresh):
        battle.run(max_seconds=0.1)
    assert played.explain(1).work == fresh.explain(1).work > 0


@pytest.mark.parametrize(
    "other",
    [
        scene("....D", ("even", 0, 0)),
        scene("...D", ("even", 1, 0)),
        scene("...D", ("even", 0, 0), stacking=False),
        scene("...D", ("even", 0, 0), edits=[(0.5, 1, 0, "m")]),
    ],
)
def test_another_past_is_refused_and_nothing_is_lost(other):
    battle = Battle(scene("...D", ("even", 0, 0)), "solo")
    battle.run(max_seconds=1)
    with pytest.raises(ValueError, match="another battle"):
        battle.revise(other)
    assert battle.run().ticks == 320


@pytest.mark.parametrize("seed", range(12))
def test_live_drops_and_edits_equal_a_replay(planner, seed):
    scenario = random_scene(seed)
    battle, replay = Battle(until(scenario, 0), planner), Battle(scenario, planner)
    due = {due_tick(item.time) for item in (*scenario.deployments, *scenario.edits)}
    while battle.tick < max(due) and battle.outcome != "won":
        if battle.tick + 1 in due:
            battle.revise(until(scenario, battle.tick + 1))
        battle.step()
    assert battle.run() == replay.run()


@pytest.mark.parametrize(("drawing", "outcome"), [(".~...D", "stuck"), ("..C...", "lost")])
@pytest.mark.parametrize("idle_ticks", [0, 20])
def test_a_drop_revives_a_battle_that_was_over(planner, drawing, outcome, idle_ticks):
    match = Match(scene(drawing, ("even", 0, 0)), [planner])
    battle = match.battles[0]
    assert battle.run().outcome == outcome
    for _ in range(idle_ticks):
        match.step()
    match.revise(editing.deploy(match.scenario, "heavy", 3, 0, match.next_tick_time))
    assert not match.finished
    assert battle.run() == Battle(match.scenario, planner).run()
    assert battle.outcome == "won"


@pytest.mark.parametrize("seed", range(12))
def test_nobody_reads_the_future(planner, seed):
    whole, blind = (record(Battle(each, planner), 1.5) for each in (random_scene(seed), until(random_scene(seed), 45)))
    for column in ("x", "y", "hit"):
        ticks, units = blind.x.shape
        np.testing.assert_array_equal(getattr(whole, column)[:ticks, :units], getattr(blind, column))
