"""The marshal's tick: a stopgap for those at a loss, and then turns for the cohorts that have waited longest."""

import math

from engine.kernels import NONE, helper
from engine.planners.army.stopgap import is_at_a_loss, send_to_nearest
from engine.planners.army.strategy.dispatch import Marshal, dispatch, is_movable
from engine.planners.army.strategy.ledger import tally
from engine.planners.desk import Desk, has_budget
from engine.sim.troops import is_alive
from engine.sim.world import World

_URGENT_TICKS = 1000
"""A unit that is new, or whose building has fallen, counts as having waited this much longer."""
_TALLY_TICKS = 15


@helper
def _note_needs(world: World, marshal: Marshal, newcomers: int, changed: bool) -> None:
    troops = world.troops
    for unit in range(troops.landed):
        if unit >= newcomers or ((changed or troops.asking[unit]) and is_at_a_loss(world, unit)):
            urgent = float(world.tick - _URGENT_TICKS)
            marshal.due[unit] = urgent if unit >= newcomers else min(marshal.due[unit], urgent)
            marshal.arrival[unit], marshal.rest[unit], troops.group[unit] = math.inf, 0, NONE
            marshal.doomed[unit], marshal.stopgap_due = False, True


@helper
def _longest_waiting(world: World, marshal: Marshal) -> int:
    """Of equals the slowest, so that the near buildings go to those who cannot reach the far ones."""
    troops, first, earliest = world.troops, NONE, (float(world.tick), math.inf)
    for unit in range(troops.landed):
        if (marshal.due[unit], troops.speed[unit]) < earliest and is_movable(world, unit):
            first, earliest = unit, (marshal.due[unit], troops.speed[unit])
    return first


@helper
def command_cohorts(world: World, desk: Desk, marshal: Marshal, newcomers: int, changed: bool) -> bool:
    """One tick. There must be an armed unit and a building. Returns whether some unit still waits for an order."""
    landing = newcomers < world.troops.landed
    if newcomers == 0:
        marshal.survey.opens[:] = 0.0
        marshal.finish_tick = math.inf
    _note_needs(world, marshal, newcomers, changed)
    if marshal.stopgap_due and (has_budget(desk) or landing):
        marshal.stopgap_due = not send_to_nearest(world, desk, marshal.survey.caution, 0)
    while has_budget(desk):
        first = _longest_waiting(world, marshal)
        desk.search.work += world.troops.landed // 8
        if first == NONE:
            break
        dispatch(world, desk, marshal, first)
    if world.tick % _TALLY_TICKS == 0:
        marshal.finish_tick = tally(world, desk, marshal.ledger, marshal.arrival)
        marshal.losses = 0
        for unit in range(world.troops.landed):
            marshal.losses += marshal.doomed[unit] or not is_alive(world.troops, unit)
    return marshal.stopgap_due
