"""Saving a raid, and a raid that goes on for a long time."""

import pickle
import random
import tracemalloc

import numpy as np
import pytest

from engine import NavGrid
from engine.raid import Action, Raid
from engine.scenario.generators import generate
from tests.support.host_game import HostGame, Raider, game_on


def test_a_saved_game_goes_on_as_the_original_does(planner):
    game = HostGame(generate("battery", 1), planner, 1 / 50)
    game.raid.command_move([0], (0, 0))
    game.play(0.5)
    loaded = pickle.loads(pickle.dumps(game))
    for _ in range(150):
        game.step()
        loaded.step()
        assert loaded.last_orders() == game.last_orders()
    assert (loaded.raid.plan(), loaded.raid.forecast()) == (game.raid.plan(), game.raid.forecast())


def test_a_loaded_raid_follows_its_own_grid_only():
    game = game_on(".1.D", ("even", 0, 0))
    game.step()
    grid, raid = pickle.loads(pickle.dumps((game.grid, game.raid)))
    grid.set_cell((1, 0))
    for each in (raid, game.raid):
        each.think(0.1)
    assert (raid.orders(0).action[0], game.raid.orders(0).action[0]) == (Action.MOVE, Action.ATTACK)


def test_a_raid_adds_little_to_the_pickle_of_its_grid(planner):
    game = HostGame(generate("fort", 1), planner)
    game.play(1)
    assert len(pickle.dumps((game.grid, game.raid))) < len(pickle.dumps(game.grid)) + 80_000


def test_what_was_in_memory_before_does_not_swell_a_pickle(monkeypatch):
    def noisy_empty(shape, dtype=float):
        array = np.zeros(shape, dtype)
        first_bytes = array.reshape(-1).view(np.uint8)[:100_000]
        first_bytes[:] = np.frombuffer(random.Random(0).randbytes(len(first_bytes)), np.uint8)
        return array

    scenario = generate("fort", 1)
    with monkeypatch.context() as patch:
        patch.setattr(np, "empty", noisy_empty)
        game = HostGame(scenario, "army")
        game.play(1)
    assert len(pickle.dumps((game.grid, game.raid))) < len(pickle.dumps(game.grid)) + 80_000


@pytest.mark.parametrize("stacking", [True, False])
@pytest.mark.parametrize("name", ["squad", "army"])
def test_ids_are_never_reused_and_memory_stays_bounded(name, stacking):
    raid = Raid(NavGrid(np.ones((12, 12))), name, stacking=stacking, thinking=0.1)
    dice = np.random.default_rng(0)
    held_bytes = []
    tracemalloc.start()
    try:
        for wave in range(70):
            targets = [raid.add_target((x, 11), hp=50, range=2, dps=5) for x in range(10)]
            units = raid.add_units(dice.uniform(0, 9, (40, 2)), speed=dice.uniform(2, 3, 40), dps=20)
            assert (targets[0], units[0], len(raid.units)) == (10 * wave, 40 * wave, 40)
            raid.think(0.1)
            assert (raid.orders(units).action != Action.WAIT).any()
            raid.remove_units(units)
            for target in targets:
                raid.set_target_hp(target, 0)
            held_bytes.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert min(held_bytes[-20:]) < min(held_bytes[10:30]) + 50_000


@pytest.mark.parametrize("stacking", [True, False])
def test_a_hitter_is_not_disturbed_while_others_come_and_go(planner, stacking):
    game = game_on("........D", ("scout", 0, 0, 20), ("even", 7, 0), planner=planner, stacking=stacking)
    game.step()
    for _ in range(10):
        game.remove([unit for unit in game.raiders if unit != 20])
        for _ in range(70):
            game.spawn(Raider(0.5, 0.5, 3, 0, 50))
        game.play(0.1)
    assert game.run() == pytest.approx(10, abs=0.1)


def test_many_different_units_are_rounded_into_types_and_all_get_orders(planner):
    raid = Raid(NavGrid(np.ones((9, 30))), planner)
    raid.add_target((29, 4), hp=1e6)
    units = raid.add_units([(0.5, 4.5)] * 300, speed=np.linspace(2, 3, 300), dps=np.linspace(20, 30, 300))
    raid.think(0.2)
    assert (raid.orders(units).action == Action.MOVE).all()
