"""Decides whether the battle is won, lost or stuck."""

from engine.kernels import helper
from engine.sim.world import LOST, RUNNING, STUCK, WON, World

_QUIET_TICKS = 3
"""A new order or a freed position gets a unit going within two ticks, so three quiet ticks mean that none will."""


@helper
def update_outcome(world: World) -> None:
    """Set the outcome. A stuck or lost battle runs again if something new is scheduled."""
    units_to_come = world.landed < len(world.schedule.unit_tick)
    edits_to_come = world.edits_applied < len(world.schedule.edit_tick)
    if world.site.buildings.required_standing == 0:
        outcome = WON
    elif world.troops.alive == 0 and not units_to_come:
        outcome = LOST
    elif world.quiet_ticks >= _QUIET_TICKS and not units_to_come and not edits_to_come:
        outcome = STUCK
    else:
        outcome = RUNNING
    if outcome != world.outcome:
        world.outcome = outcome
        world.ended = world.tick
