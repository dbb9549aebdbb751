"""The work budget of the simple planners. A small budget on a small map stands in for the real one on a large map."""

import math
import pickle

import numpy as np
import pytest
from msgspec.structs import replace

from engine.battle import Battle
from engine.planners.budget import WORK_PER_TICK
from engine.scenario.model import UnitType
from engine.sim.routes import MAX_ROUTE_NODES
from tests.support.budgets import set_budget, step_and_count_work
from tests.support.referee import judge, record
from tests.support.scenes import UNITS, random_scene, scene

simple_planners = pytest.mark.parametrize("name", ["classic", "fixed-price", "health-price", "solo", "squad"])
with_and_without_stacking = pytest.mark.parametrize("stacking", [True, False])


def plain(side, marks):
    """A drawing of open ground, with these letters at their (x, y)."""
    rows = [["."] * side for _ in range(side)]
    for (x, y), letter in marks.items():
        rows[y][x] = letter
    return " ".join(map("".join, rows))


def walled_depot(x, y):
    return {(x + dx, y + dy): "1" for dx in range(-2, 3) for dy in range(-2, 3) if 2 in (abs(dx), abs(dy))} | {
        (x, y): "D"
    }


def flicker(x, y, ticks):
    """Edits that change one cell in every tick."""
    return [(tick / 30, x, y, "m."[tick % 2]) for tick in range(1, ticks)]


def starved(scenario, name, budget):
    battle = Battle(scenario, name)
    set_budget(battle, budget)
    return battle


def has_set_out(battle):
    return battle.world.troops.order_number[: battle.world.troops.count] > 0


@pytest.mark.parametrize("name", ["classic", "solo", "squad"])
def test_past_the_budget_units_take_turns_oldest_first(name):
    waves = [(("even", "fast")[row % 2], 0, 2 * row, 1, 0 if row < 6 else 0.1) for row in range(10)]
    drawing = " ".join(["." * 29 + "D"] + ["." * 30] * 19)
    battle = starved(scene(drawing, *waves, stacking=False, squad_radius=0), name, 200)
    decided_in = {}
    while len(decided_in) < 10 and battle.goes_on(20):
        battle.step()
        for unit in np.flatnonzero(battle.planner.context.requests.work):
            decided_in.setdefault(unit, battle.tick)
    assert list(decided_in) == list(range(10))
    assert len(set(decided_in.values())) >= 5  # Units that can share a field are served together.
    assert battle.run().outcome == "won"


@simple_planners
@pytest.mark.parametrize("budget", [5, 200])
@pytest.mark.parametrize("seed", range(10))
def test_a_starved_planner_still_finishes_fairly(name, seed, budget):
    battle = starved(random_scene(seed), name, budget)
    trace = record(battle)
    judge(battle.scenario, trace)
    assert trace.result.outcome != "timeout"


@simple_planners
def test_a_search_in_slices_finds_the_same_route_as_one_in_a_single_tick(name):
    dice = np.random.default_rng(0)
    marks = {(x, y): dice.choice(list("#mf")) for x, y in dice.integers(2, 40, (400, 2)).tolist()}
    scenario = scene(plain(40, marks | {(39, 0): "D"}), ("even", 0, 39))
    whole = Battle(scenario, name).run()
    battle = starved(scenario, name, 100)
    while not has_set_out(battle).any():
        battle.step()
    waited_ticks = battle.tick - 1
    assert waited_ticks > 5
    assert battle.run().ticks == pytest.approx(whole.ticks + waited_ticks, abs=1)


@simple_planners
@with_and_without_stacking
def test_no_tick_overspends_on_a_large_map_that_changes_in_every_tick(name, stacking):
    side = 600
    marks = walled_depot(side - 5, 4) | {(side - 30, 2): "D"}
    waves = [(("even", "fast", "heavy", "scout")[wave % 4], 7 * wave, side - 1, 5) for wave in range(40)]
    battle = Battle(scene(plain(side, marks), *waves, edits=flicker(300, 0, 60), stacking=stacking), name)
    works = [step_and_count_work(battle) for _ in range(30)]
    assert WORK_PER_TICK < max(works) < 2 * WORK_PER_TICK
    # One search of the map takes five ticks. The units that do damage need one, and the scouts another.
    assert has_set_out(battle).all()


@simple_planners
def test_seeding_many_buildings_and_clearing_a_field_are_spread_over_ticks(name):
    marks = {(x, y): "D" for x in range(0, 60, 2) for y in range(0, 30, 2)}
    drawing = " ".join(row + "." * 540 for row in plain(60, marks).split()[:32]) + (" " + "." * 600) * 568
    battle = starved(scene(drawing, ("even", 70, 599), ("fast", 70, 1), squad_radius=0), name, 2000)
    works = [step_and_count_work(battle) for _ in range(400)]
    assert max(works) < 3 * 2000  # A search stops only between buckets, and here one holds up to 1,000 cells.
    assert has_set_out(battle).all()


@simple_planners
@with_and_without_stacking
def test_each_unit_gets_its_own_decision_although_the_map_never_stops_changing(name, stacking):
    waves = [("even", 0, 29, 3), ("fast", 9, 29, 3), ("heavy", 18, 29, 3), ("scout", 27, 29)]
    scenario = scene(plain(30, walled_depot(25, 4)), *waves, edits=flicker(0, 0, 300), stacking=stacking)
    battle = starved(scenario, name, 300)
    battle.run(9)
    assert (battle.planner.context.requests.work[:10] > 0).all()
    assert battle.run().outcome == "won"


@simple_planners
def test_a_way_that_opens_behind_a_search_is_still_found(name):
    barrier = {(x, 3): "#" for x in range(40)}
    scenario = scene(plain(40, barrier | {(0, 4): "D"}), ("even", 0, 0), edits=[(0.3, 2, 3, ".")])
    assert starved(scenario, name, 60).run(60).outcome == "won"


@simple_planners
def test_a_near_unit_does_not_wait_for_a_far_one(name):
    battle = starved(scene(plain(100, {(0, 0): "D"}), ("even", 99, 99), ("even", 9, 9)), name, 500)
    battle.run(8 / 30)
    assert has_set_out(battle).tolist() == [False, True]


@simple_planners
@with_and_without_stacking
def test_a_small_battle_costs_no_more_on_a_large_map(name, stacking):
    def total_work(side):
        battle = Battle(scene(plain(side, walled_depot(8, 8)), ("even", 1, 1, 4), stacking=stacking), name)
        work = 0
        while battle.goes_on(60):
            work += step_and_count_work(battle)
        assert battle.outcome == "won"
        return work

    # Clearing a field costs a little for each whole row that it has touched.
    assert total_work(400) < 1.5 * total_work(60)


@pytest.mark.parametrize("name", ["fixed-price", "solo"])
def test_without_stacking_a_far_crowd_shares_one_search(name):
    battle = Battle(scene(plain(400, {(399, 0): "D"}), ("even", 0, 399, 50), stacking=False), name)
    assert sum(step_and_count_work(battle) for _ in range(20)) < 2 * 400 * 400
    assert battle.planner.context.requests.count == 0


@simple_planners
def test_a_route_that_is_too_long_to_lay_is_walked_in_parts(name):
    width, lanes = 200, 101
    rows = []
    for lane in range(lanes):
        rows += ["." * width, "#" * (width - 1) + "." if lane % 2 == 0 else "." + "#" * (width - 1)]
    rows[-2] = "." * (width - 1) + "D"
    steps = lanes * (width + 1) - 4
    assert steps > MAX_ROUTE_NODES
    scenario = scene(" ".join(rows), ("even", 0, 0))
    scenario = replace(scenario, unit_types=UNITS | {"even": UnitType(speed=900, dps=9000, hp=1)})
    result = Battle(scenario, name).run(60)
    assert result.outcome == "won"
    assert result.ticks == pytest.approx(math.ceil(steps / 30), abs=10)


@simple_planners
@with_and_without_stacking
def test_a_snapshot_or_a_pickle_taken_in_mid_search_plays_on_alike(name, stacking):
    waves = [("even", 0, 23, 4), ("fast", 3, 22, 2), ("heavy", 14, 23, 2), ("scout", 20, 23)]
    marks = walled_depot(19, 4) | {(3, 3): "D"}
    scenario = scene(plain(24, marks), *waves, edits=flicker(0, 0, 40), stacking=stacking, classic_max_walk=12)
    straight = starved(scenario, name, 150).run(6)
    battle = starved(scenario, name, 150)
    other = starved(scenario, name, 150)
    for tick in range(1, 120, 7):
        battle.run(tick / 30)
        other.restore(battle.snapshot())
        assert other.run(6) == straight
        assert pickle.loads(pickle.dumps(battle)).run(6) == straight
    assert battle.run(6) == straight
