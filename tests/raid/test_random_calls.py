"""Seeded games that make every call in any order, on maps that never stop changing."""

import copy
import math
import pickle
import random

import numpy as np
import pytest

from engine.planners.registry import planner_names
from engine.raid import Action
from tests.support.host_game import Building, HostGame, Raider, Weakest
from tests.support.scenes import random_scene

PLANNERS = [*planner_names(), "army", "army", Weakest]


def any_cell(game):
    return game.random.randrange(game.grid.width), game.random.randrange(game.grid.height)


def some_units(game, share=0.3):
    return [unit for unit in game.raiders if game.random.random() < share]


def paint(game):
    dice = game.random
    game.set_cell(any_cell(game), dice.choice([1, 1, 1, 0.3, 3, math.inf]), dice.choice([0, 0, 20, 200]))


def build(game):
    dice = game.random
    new = Building(*any_cell(game), dice.choice([1, 1, 2, 3]), dice.choice([30, 300]), 3, dice.choice([0, 0, 0, 40]))
    cells = [(new.x + dx, new.y + dy) for dx in range(new.size) for dy in range(new.size)]
    if all(x < game.grid.width and y < game.grid.height and game.target_on((x, y)) is None for x, y in cells):
        game.build(new)


def demolish(game):
    """Sometimes a smaller building takes the place of the old one at once."""
    if game.buildings:
        target = game.random.choice(list(game.buildings))
        old = game.buildings[target]
        game.demolish(target)
        if game.random.random() < 0.5:
            game.build(Building(old.x, old.y, 1, 100))


def reinforce(game):
    dice = game.random
    for _ in range(dice.choice([1, 1, 3, 25])):
        x, y = any_cell(game)
        game.spawn(Raider(x + dice.random(), y + dice.random(), dice.choice([2, 3.3]), dice.choice([0, 20, 50]), 60))


def kill(game):
    game.remove(some_units(game, game.random.choice([0.2, 0.9])))


def shove(game):
    for unit in some_units(game):
        game.shove(game.raiders[unit], 1.5)


def teleport(game):
    for unit in some_units(game, 0.1):
        x, y = any_cell(game)
        game.raiders[unit].x, game.raiders[unit].y = x + 0.3, y + 0.8


def command(game):
    cell = any_cell(game)
    if game.target_on(cell) is not None or game.is_wall(cell):
        game.raid.command_attack(some_units(game), cell)
    elif game.random.random() < 0.7:
        game.raid.command_move(some_units(game), cell)
    else:
        game.raid.command_wait(some_units(game))


def hand_back(game):
    game.raid.hand_back(some_units(game, 0.7))


def change_frame_rate(game):
    game.frame_seconds = game.random.choice([0, 1 / 200, 1 / 60, 1 / 30, 1 / 10])


UPSETS = [paint, paint, build, demolish, reinforce, kill, shove, teleport, command, hand_back, change_frame_rate]


def upset(game):
    while game.random.random() < 0.2:
        game.random.choice(UPSETS)(game)


def ask_everything(game, dice):
    """The reports must speak only of units and targets that are there."""
    for task in game.raid.plan():
        assert set(task.units) <= game.raiders.keys()
        assert task.target == game.target_on(task.cell)
    if forecast := game.raid.forecast():
        assert forecast.seconds >= 0 and 0 <= forecast.losses <= len(game.raiders)
    if game.raiders:
        unit = dice.choice(list(game.raiders))
        decision = game.raid.explain(unit)
        assert unit in decision.members and set(decision.members) <= game.raiders.keys()
        assert "nan" not in decision.reason and "inf" not in decision.reason
    assert len(game.raid.routes(game.raid.units)) == len(game.raiders)


def new_game(seed):
    game = HostGame(random_scene(seed), PLANNERS[seed // 2 % len(PLANNERS)], 1 / 20, thinking=0.1)
    game.random.seed(seed)
    return game


@pytest.mark.parametrize("seed", range(2 * len(PLANNERS)))
def test_asking_and_saving_change_no_order(seed):
    """One game is left alone. The other is questioned, and replaced by its own copy, at any moment."""
    plain = new_game(seed)
    pestered = new_game(seed)
    dice = random.Random(seed)
    for frame in range(150):
        for game in (plain, pestered):
            upset(game)
        if dice.random() < 0.15:
            ask_everything(pestered, dice)
        if dice.random() < 0.02:
            pestered = dice.choice([copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))])(pestered)
        plain.step()
        pestered.step()
        assert plain.last_orders() == pestered.last_orders(), f"frame {frame}"


@pytest.mark.parametrize("seed", range(100, 100 + 2 * len(PLANNERS)))
def test_once_the_upsets_end_every_target_in_reach_falls(seed):
    game = new_game(seed)
    for _ in range(150):
        upset(game)
        game.step()
    game.raid.hand_back(game.raid.units)
    game.frame_seconds = 1 / 10
    quiet_frames = 0
    while game.buildings and quiet_frames < 100:
        armed = np.array([raider.dps > 0 for raider in game.raiders.values()], bool)
        game.step()
        quiet_frames = 0 if (game.orders.action[armed] != Action.WAIT).any() else quiet_frames + 1
        assert game.seconds < 400
    assert game.targets_in_reach() == []
