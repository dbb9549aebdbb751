import pytest

from engine.battle import Battle
from tests.support.referee import judge, record
from tests.support.scenes import random_scene

SEEDS = range(100, 140)


def battle_of(seed):
    return random_scene(seed, rugged=seed % 3 == 0)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_battle_ends_fairly_and_the_same_way_twice(planner, seed):
    scenario = battle_of(seed)
    trace = record(Battle(scenario, planner))
    judge(scenario, trace)
    assert trace.result.outcome != "timeout"
    assert Battle(scenario, planner).run() == trace.result


def test_the_random_battles_come_to_every_outcome():
    assert {Battle(battle_of(seed), "solo").run().outcome for seed in SEEDS} == {"won", "stuck", "lost"}
