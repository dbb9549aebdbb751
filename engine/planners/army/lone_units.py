"""The units that `army` leaves to plan for themselves.

Those are the harmless ones that no district uses as decoys, and sappers that have nobody to open a way for. While the
oscillation guard is up, it is all the units.
"""

from engine.kernels import NONE, Bundle, helper, inlined, kernel
from engine.planners.army.oscillation_guard import OscillationGuard, is_oscillating
from engine.planners.army.tours.assignments import Assignments
from engine.planners.budget import (
    PlanningContext,
    begin_planning,
    count_all_inbound,
    end_planning,
    has_budget,
    is_planned_attacker,
    needs_decision,
    request_decision,
)
from engine.planners.hysteresis import Hysteresis, is_waiting, reset_hysteresis, wait_is_over
from engine.planners.single_unit import decide_alone
from engine.sim.combat.damage import is_armed
from engine.sim.orders import allow_preemption, cancel_order, set_group, take_request
from engine.sim.unit_table import UnitTable, follows_planner
from engine.sim.world import World


class LoneUnits(Bundle):
    hysteresis: Hysteresis
    guard: OscillationGuard
    is_everyone: bool = False
    """Whether the oscillation guard has tripped, so that each unit plans for itself."""
    has_attackers: bool = False
    has_waiting_units: bool = False
    """Whether a unit that plans alone is waiting for a closed route to reopen."""


@inlined
def _has_attackers(troops: UnitTable) -> bool:
    unit = 0
    while unit < troops.count and not is_planned_attacker(troops, unit):
        unit += 1
    return unit < troops.count


@helper
def _begin_tick(
    world: World, context: PlanningContext, state: LoneUnits, assignments: Assignments, finish_tick: float
) -> None:
    """Queue the units that plan alone and need a decision."""
    troops = world.troops
    first_new_unit, map_changed = begin_planning(world, context)
    was_in_command = state.has_attackers and not state.is_everyone
    state.is_everyone = is_oscillating(world, state.guard, finish_tick)
    state.has_attackers = _has_attackers(troops)
    state.has_waiting_units = False
    for unit in range(troops.count):
        if unit >= first_new_unit:
            reset_hysteresis(world, state.hysteresis, unit)
        is_commanded = state.has_attackers and is_armed(troops, unit) and follows_planner(troops, unit)
        allow_preemption(world, unit, is_commanded and not state.is_everyone)
        is_alone = state.is_everyone or not (is_commanded or assignments.has_district_orders[unit])
        if is_alone and follows_planner(troops, unit):
            state.has_waiting_units |= is_waiting(world, state.hysteresis, unit)
            if troops.asking[unit] or map_changed or wait_is_over(world, state.hysteresis, unit):
                _request_lone_decision(world, context, unit, was_in_command)
        else:
            context.requests.waiting[unit] = False


@inlined
def _request_lone_decision(world: World, context: PlanningContext, unit: int, was_commanded: bool) -> None:
    if was_commanded and is_armed(world.troops, unit):
        # A district's order may end at a wall, so its cost cannot be compared with that of a whole route.
        cancel_order(world, unit)
        set_group(world, unit, NONE)
    request_decision(context.requests, unit)


@kernel
def plan_lone_units(
    world: World, context: PlanningContext, state: LoneUnits, assignments: Assignments, finish_tick: float
) -> None:
    """Start the tick, and give orders to the units that plan alone."""
    _begin_tick(world, context, state, assignments, finish_tick)
    count_all_inbound(world, context, 1)
    for unit in context.requests.queue[: context.requests.count]:
        if has_budget(context) and needs_decision(world, context, unit):
            decide_alone(world, context, state.hysteresis, unit)
    count_all_inbound(world, context, -1)


@kernel
def end_tick(world: World, context: PlanningContext, state: LoneUnits) -> bool:
    """Clear the units' requests. Returns whether a unit that plans alone is still waiting."""
    for unit in range(world.troops.count):
        if follows_planner(world.troops, unit):
            take_request(world, unit)
    return end_planning(world, context) or state.has_waiting_units
