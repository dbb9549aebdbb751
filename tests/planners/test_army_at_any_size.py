"""What `army` promises whatever the size of the map, the town or the army."""

import itertools
import math
import pickle

import numpy as np
import pytest

from engine.analysis.forecast_accuracy import forecast_errors
from engine.battle import Battle
from engine.planners.budget import WORK_PER_TICK
from tests.support.budgets import set_budget
from tests.support.large_scenes import field, hurried, plots, ring, set_in_rock, town

with_and_without_stacking = pytest.mark.parametrize("stacking", [True, False])


def seconds_to_win(scenario, planner="army"):
    result = Battle(scenario, planner).run(200)
    assert result.outcome == "won"
    return result.seconds


def vast_plain(side, units, stacking=True):
    """Ten waves along the bottom, and two walled headquarters along the top."""
    keeps = [(8, 8), (side - 9, 8)]
    walls = ring(*keeps[0], 4, "2") | ring(*keeps[1], 4, "2")
    names = itertools.cycle(["fast", "balanced", "heavy"])
    waves = [(next(names), wave * side // 10, side - 1, units // 10) for wave in range(10)]
    return field(side, side, [("hq", x - 1, y - 1) for x, y in keeps], waves, walls, stacking)


@pytest.mark.parametrize(("buildings", "units", "stacking"), [(3, 4, True), (6, 9, False), (12, 150, True)])
def test_a_battle_set_in_rock_takes_about_as_long_as_the_bare_one(buildings, units, stacking):
    bare = hurried(town(buildings, units, seed=units, stacking=stacking))
    assert seconds_to_win(set_in_rock(bare, 300, 190, 120)) == pytest.approx(seconds_to_win(bare), rel=0.05)


def test_there_is_no_cliff_as_buildings_are_added():
    counts = [24, 48, 49]
    # One town's time varies by several percent with the luck of the search, so each figure is the mean of three.
    seconds_each = [np.mean([seconds_to_win(town(count, 30, seed)) for seed in range(3)]) / count for count in counts]
    assert all(later < 1.1 * earlier for earlier, later in itertools.pairwise(seconds_each))


def test_there_is_no_cliff_as_units_are_added():
    counts = [100, 400, 401, 1000]
    seconds = [seconds_to_win(town(8, count, hp=1000)) for count in counts]
    assert all(later < 1.08 * earlier for earlier, later in itertools.pairwise(seconds))


@pytest.mark.parametrize(("buildings", "units", "stacking"), [(70, 450, True), (24, 450, False)])
def test_it_beats_the_simple_planners_in_a_large_town(buildings, units, stacking):
    scenario = hurried(town(buildings, units, seed=1, stacking=stacking))
    assert seconds_to_win(scenario) < min(seconds_to_win(scenario, rival) for rival in ("classic", "solo", "squad"))


@with_and_without_stacking
def test_units_set_out_promptly_on_a_vast_plain(stacking):
    side = 700
    battle = Battle(vast_plain(side, 1000, stacking), "army")
    battle.run(3)
    # The slowest walk 1.5 cells a second, so all of them had set out after one second and a half.
    assert (battle.positions[:, 1] < side - 0.5 - 1.5).all()


@pytest.mark.parametrize(
    "make", [lambda: vast_plain(500, 1000), lambda: town(200, 600, stacking=False)], ids=["plain", "town"]
)
def test_no_tick_overspends_its_work_budget(make):
    battle = Battle(make(), "army")
    context = battle.planner.context
    works = []
    for _ in range(90):
        debt = context.requests.debt
        battle.step()
        works.append(context.search.work - debt)
    assert WORK_PER_TICK / 2 < max(works) < 2 * WORK_PER_TICK


@pytest.mark.parametrize(("budget", "stacking"), [(WORK_PER_TICK, False), (4000, True)])
def test_a_snapshot_in_the_middle_of_planning_plays_on_alike(budget, stacking):
    battle, other = (Battle(town(60, 200, stacking=stacking), "army") for _ in range(2))
    set_budget(battle, budget)
    set_budget(other, budget)
    snapshots = []
    was_thinking = []
    for tick in (1, 2, 5, 17):
        battle.run(tick / 30)
        was_thinking.append(battle.planner.agenda().thinking)
        snapshots.append(battle.snapshot())
    assert all(was_thinking[:3])
    straight = battle.run(2)
    for snapshot in snapshots:
        other.restore(snapshot)
        assert other.run(2) == straight


def test_a_pickled_battle_plays_on_alike():
    battle = Battle(town(60, 200, stacking=False), "army")
    battle.run(17 / 30)
    copy = pickle.loads(pickle.dumps(battle))
    assert copy.run(2) == battle.run(2)


@pytest.mark.parametrize("units", [6, 12, 24])
def test_it_keeps_up_with_squad_in_a_grid_of_rooms(units):
    # A wall next to a corner has room for fewer hitters, so the way in with the fewest hit points is not the quickest.
    walls = {(x, y): "2" for x in range(25) for y in (6, 12, 18)}
    walls |= {(x, y): "3" for x in (6, 12, 18) for y in range(23)}
    scenario = field(25, 23, [("hq", 2, 8)], [("balanced", 7, 20, units)], walls, stacking=False)
    assert seconds_to_win(scenario) <= 1.03 * seconds_to_win(scenario, "squad")


def outgunned(guns, units):
    """Each cannon outlasts the whole army, so the battle cannot be won."""
    cannons = [("cannon", x, y + 12, 1e6) for x, y in plots(guns, seed=0, pitch=5)]
    return field(50, cannons[-1][2] + 6, cannons, [("fast", 5, 0, units // 2), ("fast", 40, 0, units // 2)])


@pytest.mark.parametrize(("guns", "units"), [(3, 6), (60, 200)])
def test_an_outgunned_army_says_so_and_does_not_turn_back_and_forth(guns, units):
    battle = Battle(hurried(outgunned(guns, units)), "army")
    battle.run(1)
    agenda = battle.planner.agenda()
    assert agenda.cannot_win and agenda.finish_seconds == math.inf
    headings = np.zeros((units, 2))
    turns = np.zeros(units, int)
    while battle.goes_on(300):
        before = battle.positions
        battle.step()
        steps = np.nan_to_num(battle.positions - before)
        turns += (steps * headings).sum(axis=1) < -1e-9
        headings = np.where(steps.any(axis=1, keepdims=True), steps, headings)
    assert battle.outcome == "lost"
    assert turns.max() <= 2
    assert battle.building_hp.min() < 1e6


def test_the_frozen_forecast_of_hundreds_of_units_is_close():
    sizes = [(10, 300, True), (20, 600, False), (60, 450, True), (60, 200, False)]
    towns = [town(buildings, units, seed, stacking, hp=2000) for seed, (buildings, units, stacking) in enumerate(sizes)]
    errors = forecast_errors(towns)
    assert errors.mean < 0.03 and errors.worst < 0.08
