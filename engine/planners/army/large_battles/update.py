"""The marshal's tick: a stopgap for those at a loss, and then turns for the cohorts that have waited longest."""

import math

from engine.kernels import NONE, helper
from engine.planners.army.fallback import needs_fallback, send_to_nearest
from engine.planners.army.large_battles.assignments import tally
from engine.planners.army.large_battles.dispatch import LargeBattlePlanner, dispatch, is_movable
from engine.planners.budget import PlanningContext, has_budget
from engine.sim.orders import set_group
from engine.sim.unit_table import follows_planner
from engine.sim.world import World

_URGENT_TICKS = 1000
"""A unit that is new, or whose building has fallen, counts as having waited this much longer."""
_TALLY_TICKS = 15


@helper
def _note_needs(world: World, planner: LargeBattlePlanner, newcomers: int, changed: bool) -> None:
    troops = world.troops
    for unit in range(troops.count):
        if unit >= newcomers or ((changed or troops.asking[unit]) and needs_fallback(world, unit)):
            urgent = float(world.tick - _URGENT_TICKS)
            planner.due[unit] = urgent if unit >= newcomers else min(planner.due[unit], urgent)
            planner.arrival[unit] = math.inf
            planner.rest[unit] = 0
            set_group(world, unit, NONE)
            planner.doomed[unit] = False
            planner.fallback_due = True


@helper
def _longest_waiting(world: World, planner: LargeBattlePlanner) -> int:
    """Of equals the slowest, so that the near buildings go to those who cannot reach the far ones."""
    troops = world.troops
    first = NONE
    earliest = (float(world.tick), math.inf)
    for unit in range(troops.count):
        if (planner.due[unit], troops.speed[unit]) < earliest and is_movable(world, unit):
            first = unit
            earliest = (planner.due[unit], troops.speed[unit])
    return first


@helper
def command_cohorts(
    world: World, context: PlanningContext, planner: LargeBattlePlanner, newcomers: int, changed: bool
) -> bool:
    """One tick. There must be an armed unit and a building. Returns whether some unit still waits for an order."""
    landing = newcomers < world.troops.count
    if newcomers == 0:
        planner.survey.opens[:] = 0.0
        planner.finish_tick = math.inf
    _note_needs(world, planner, newcomers, changed)
    if planner.fallback_due and (has_budget(context) or landing):
        planner.fallback_due = not send_to_nearest(world, context, planner.survey.threat_map, 0)
    while has_budget(context):
        first = _longest_waiting(world, planner)
        context.search.work += world.troops.count // 8
        if first == NONE:
            break
        dispatch(world, context, planner, first)
    if world.tick % _TALLY_TICKS == 0:
        planner.finish_tick = tally(world, context, planner.assignments, planner.arrival)
        planner.losses = 0
        for unit in range(world.troops.count):
            planner.losses += planner.doomed[unit] or not follows_planner(world.troops, unit)
    return planner.fallback_due
