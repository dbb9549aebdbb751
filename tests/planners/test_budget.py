import numpy as np
import pytest

from engine.battle import Battle
from tests.support.budgets import set_budget
from tests.support.referee import judge, record
from tests.support.scenes import random_scene, scene

budgeted = pytest.mark.parametrize("name", ["classic", "solo", "squad"])


@budgeted
def test_past_the_budget_units_take_turns_oldest_first(name):
    waves = [(("even", "fast")[row % 2], 0, 2 * row, 1, 0 if row < 6 else 0.1) for row in range(10)]
    drawing = " ".join(["." * 29 + "D"] + ["." * 30] * 19)
    battle = Battle(scene(drawing, *waves, stacking=False, squad_radius=0), name)
    set_budget(battle, 100)
    trace = record(battle)
    set_off = (trace.x > 0.5).argmax(axis=0)
    assert set_off[0] == 0 and (np.diff(set_off) > 0).all()
    assert trace.result.outcome == "won"


@budgeted
@pytest.mark.parametrize("seed", range(10))
def test_a_starved_planner_still_finishes_fairly(name, seed):
    battle = Battle(random_scene(seed), name)
    set_budget(battle, 200)
    trace = record(battle)
    judge(battle.scenario, trace)
    assert trace.result.outcome != "timeout"


@budgeted
def test_a_field_that_overspends_serves_the_whole_crowd_that_waits_for_it(name):
    battle = Battle(scene(" ".join(["." * 39 + "D"] + ["." * 40] * 39), ("even", 0, 39, 50)), name)
    set_budget(battle, 100)
    battle.step()
    assert (battle.world.troops.y < 39.5).all()
