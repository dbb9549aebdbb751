"""Is the battle won, lost or stuck?"""

from engine.kernels import helper
from engine.sim.world import LOST, RUNNING, STUCK, WON, World

_QUIET_TICKS = 3
"""A claim that is given up or a new order shows within two ticks; after three without either, nothing will."""


@helper
def judge(world: World) -> None:
    """Set the outcome. A stuck or lost battle runs again if something new is scheduled."""
    to_land = world.landed < len(world.schedule.unit_tick)
    to_change = world.edits_applied < len(world.schedule.edit_tick)
    if world.site.buildings.standing == 0:
        outcome = WON
    elif world.troops.alive == 0 and not to_land:
        outcome = LOST
    elif world.quiet_ticks >= _QUIET_TICKS and not to_land and not to_change:
        outcome = STUCK
    else:
        outcome = RUNNING
    if outcome != world.outcome:
        world.outcome = outcome
        world.ended = world.tick
