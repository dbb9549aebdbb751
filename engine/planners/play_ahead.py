"""Forecasts when a unit's target falls, by playing everyone's present orders on a copy of the world."""

import copy
import math

from engine.grid.spatial_hash import new_spatial_hash
from engine.kernels import kernel
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.movement.cell_to_cell import move_units
from engine.sim.site import stands
from engine.sim.systems.defence_targeting import fire_defences
from engine.sim.unit_table import is_alive
from engine.sim.world import World

_MAX_UNIT_TICKS = 1_000_000
"""The most ticks that are played, times the number of units. This many take about as long as a frame."""
_MIN_TICKS = 10 * TICKS_PER_SECOND
"""The world is not copied if no more than this could be played."""
_MAX_TICKS = 3600 * TICKS_PER_SECOND


def seconds_until_target_falls(world: World, unit: int, target: int) -> float | None:
    """The seconds until a unit's target falls, if nobody gets a new order, lands or edits the map.

    It is inf if the unit dies and the target is left standing. It is None if the battle is too large to play ahead, or
    if the orders run out first.
    """
    max_ticks = min(_MAX_UNIT_TICKS // world.troops.count, _MAX_TICKS)
    if max_ticks <= _MIN_TICKS:
        return None
    ahead = copy.deepcopy(world)
    ahead.bins = new_spatial_hash(world.troops.count)  # A raid never fires its defences, so its own may be too small.
    _play_until_it_falls(ahead, target, max_ticks)
    if not stands(ahead.site, target):
        return (ahead.tick - world.tick) / TICKS_PER_SECOND
    return None if is_alive(ahead.troops, unit) else math.inf


@kernel
def _play_until_it_falls(world: World, target: int, max_ticks: int) -> None:
    """Play until the target falls, nobody has anything left to do, or time is up."""
    world.quiet_ticks = 0
    for _ in range(max_ticks):
        world.tick += 1
        any_unit_busy = move_units(world)
        fire_defences(world)
        world.quiet_ticks = 0 if any_unit_busy else world.quiet_ticks + 1
        # A unit may free a position for one that has already had its turn, so one quiet tick proves nothing.
        if not stands(world.site, target) or world.quiet_ticks > 1:
            return
