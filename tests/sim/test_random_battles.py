import os

import pytest

from engine.battle import Battle
from engine.scenario import dumps, loads
from tests.support.referee import judge, record
from tests.support.scenes import armed_scene, odd_scene, random_scene

SEEDS = range(100, 140)
ODD_SEEDS = range(int(os.environ.get("FUZZ_ROUNDS", 16)))
ARMED_SEEDS = range(20, 20 + int(os.environ.get("FUZZ_ROUNDS", 12)))


def battle_of(seed):
    return random_scene(seed, rugged=seed % 3 == 0)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_battle_ends_fairly_and_the_same_way_twice(planner, seed):
    scenario = battle_of(seed)
    trace = record(Battle(scenario, planner))
    judge(scenario, trace)
    assert trace.result.outcome != "timeout"
    assert Battle(scenario, planner).run() == trace.result


@pytest.mark.parametrize("seed", ODD_SEEDS)
def test_an_odd_battle_ends_fairly_and_the_same_way_after_a_save(planner, seed):
    scenario = odd_scene(seed)
    trace = record(Battle(scenario, planner), max_seconds=900)
    judge(scenario, trace)
    assert trace.result.outcome != "timeout"
    assert (saved := loads(dumps(scenario))) == scenario
    assert Battle(saved, planner).run() == trace.result


def test_the_random_battles_come_to_every_outcome():
    assert {Battle(battle_of(seed), "solo").run().outcome for seed in SEEDS} == {"won", "stuck", "lost"}


@pytest.mark.parametrize("seed", ARMED_SEEDS)
def test_a_battle_of_combined_arms_ends_fairly(planner, seed):
    scenario = armed_scene(seed)
    trace = record(Battle(scenario, planner))
    judge(scenario, trace)
    assert trace.result.outcome != "timeout"


def test_the_battles_of_combined_arms_come_to_every_outcome():
    assert {Battle(armed_scene(seed), "solo").run().outcome for seed in ARMED_SEEDS} == {"won", "stuck", "lost"}
