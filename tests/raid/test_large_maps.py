"""The game's own commands on a map that takes several frames to search."""

import pickle

import numpy as np

from engine import NavGrid
from engine.planners.budget import WORK_PER_TICK
from engine.raid import Action, Raid

SIDE = 600
FRAME_SECONDS = 1 / 30


def commanded_raid():
    """Three groups of ten, each sent to another far corner."""
    grid = NavGrid(np.ones((SIDE, SIDE)))
    raid = Raid(grid, "solo")
    units = raid.add_units([(0.5 + unit, 0.5) for unit in range(30)], speed=2, dps=10)
    for group in range(3):
        raid.command_move(units[group::3], (SIDE - 1 - group, SIDE - 1))
    return grid, raid


def test_commands_are_routed_within_the_budget_while_the_map_changes_in_every_frame():
    grid, raid = commanded_raid()
    for frame in range(20):
        grid.set_cell((300, 0), 1 + frame % 2)
        raid.think(FRAME_SECONDS)
        assert raid._router.context.search.work < 1.5 * WORK_PER_TICK
    assert (raid.orders(raid.units).action == Action.MOVE).all()
    routes = raid.routes(raid.units)
    assert [routes[unit][-1].tolist() for unit in range(30)] == [[SIDE - 1 - unit % 3, SIDE - 1] for unit in range(30)]


def test_a_raid_that_is_saved_in_mid_search_gives_the_same_orders():
    _, raid = commanded_raid()
    raid.think(2 * FRAME_SECONDS)
    assert (raid.orders(raid.units).action == Action.WAIT).all()
    loaded = pickle.loads(pickle.dumps(raid))
    for _ in range(16):
        raid.think(FRAME_SECONDS)
        loaded.think(FRAME_SECONDS)
        assert loaded.orders(raid.units).action.tolist() == raid.orders(raid.units).action.tolist()
    assert (raid.orders(raid.units).action == Action.MOVE).all()
