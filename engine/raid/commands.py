"""The game's own commands. The planner leaves a commanded unit alone, and a route is found for it here."""

import math

from engine.grid.kinds import BLOCKED
from engine.kernels import NONE, Ints, helper, inlined, kernel
from engine.nav.search.dijkstra import seed
from engine.planners.base import KernelPlanner
from engine.planners.budget import (
    SCANNED_REQUESTS_PER_WORK,
    UNKNOWN,
    PlanningContext,
    begin_planning,
    end_planning,
    has_budget,
    mark_served,
    needs_decision,
    request_decision,
    spend,
)
from engine.planners.fields import lay_route, seed_attack_cells
from engine.planners.resumable_field import (
    finish_request,
    is_outdated,
    leads_nowhere,
    may_use_field,
    open_field,
    search_for_start,
)
from engine.planners.single_unit import pricing_for
from engine.sim.combat.reach import is_in_reach
from engine.sim.orders import allow_preemption, cancel_order, give_order, set_group, take_request
from engine.sim.site import target_at
from engine.sim.unit_table import BREAK_WALLS, BY_PLANNER, IDLE, MANUAL_ATTACK, MANUAL_WAIT, ROUTE_BLOCKED, is_alive
from engine.sim.world import World

_PATIENCE_ROUNDS = 30
"""Units that have no route go before those that have one, unless those have waited this long."""


class CommandRouter(KernelPlanner):
    """Finds the quickest route for each commanded unit alone, within a work budget of its own."""

    def allocate(self) -> None:
        super().allocate()
        self.context.requests.is_for_commands = True

    def plan(self) -> None:
        self.prepare_tick()
        _route_commanded_units(self.world, self.context)


@kernel
def set_command(world: World, rows: Ints, command: int, cell: int) -> None:
    """Give units a command of the game's, or with BY_PLANNER hand them back."""
    troops = world.troops
    for unit in rows:
        was_manual = troops.command[unit] != BY_PLANNER
        if troops.command[unit] == command and troops.command_cell[unit] == cell:
            continue
        if command == BY_PLANNER:
            troops.manual -= 1
            troops.hand_backs += 1
        elif not was_manual:
            troops.manual += 1
        troops.command[unit] = command
        troops.command_cell[unit] = cell
        troops.state[unit] = IDLE
        troops.asking[unit] = True
        cancel_order(world, unit)
        set_group(world, unit, NONE)
        allow_preemption(world, unit, False)


@inlined
def _field_key(world: World, unit: int) -> int:
    """Units of one type with the same command share a field."""
    troops = world.troops
    type_and_cell = troops.type[unit] * len(world.holder) + troops.command_cell[unit]
    return 2 * type_and_cell + int(troops.command[unit] == MANUAL_ATTACK)


@helper
def _route(world: World, context: PlanningContext, unit: int) -> None:
    """Find a unit's route. If the budget runs out first, the unit goes on waiting."""
    troops = world.troops
    cell = troops.command_cell[unit]
    target = NONE
    if troops.command[unit] == MANUAL_ATTACK:
        target = target_at(world.site, cell)
        if target == NONE:
            troops.command[unit] = MANUAL_WAIT
            troops.command_cell[unit] = NONE
    if troops.command[unit] == MANUAL_WAIT:
        cancel_order(world, unit)
        mark_served(context, unit, context.search.work)
        return
    if not may_use_field(context, _field_key(world, unit), unit, False):
        if not open_field(world, context, _field_key(world, unit), unit, False):
            return
        if target != NONE:
            seed_attack_cells(world, context, target, 0.0, troops.range[unit], NONE)
        elif world.site.graph.access[cell] != BLOCKED:
            seed(context.search, cell, 0.0)
    pricing = pricing_for(world, unit)
    start, _ = search_for_start(world, context, pricing, unit, math.inf)
    if start == UNKNOWN:
        return
    must_repeat = is_outdated(world, context)
    if start == NONE:
        cancel_order(world, unit)
    else:
        node = lay_route(world, context, pricing, start)
        last = world.routes.last[node]
        arrives = last == cell if target == NONE else is_in_reach(world.site, last, target, troops.range[unit])
        must_repeat = must_repeat or leads_nowhere(world, context, node, cell if arrives else NONE)
        give_order(world, unit, node, target if arrives else NONE, BREAK_WALLS)
    finish_request(context, unit, context.search.work, must_repeat)


@helper
def _share_field(world: World, context: PlanningContext) -> None:
    """Route the waiting units that can use the field at hand."""
    for unit in context.requests.queue[: context.requests.count]:
        if not has_budget(context):
            return
        if needs_decision(world, context, unit) and may_use_field(context, _field_key(world, unit), unit, False):
            _route(world, context, unit)
    spend(context, context.requests.count // SCANNED_REQUESTS_PER_WORK)


@kernel
def _route_commanded_units(world: World, context: PlanningContext) -> None:
    """Any change of the map makes all the commanded units look for a better route."""
    troops = world.troops
    requests = context.requests
    map_changed = begin_planning(world, context)[1]
    for unit in range(troops.count):
        if is_alive(troops, unit) and troops.command[unit] != BY_PLANNER and (take_request(world, unit) or map_changed):
            request_decision(requests, unit)
    _share_field(world, context)
    for only_urgent in (True, False):
        for unit in requests.queue[: requests.count]:
            is_overdue = requests.round - requests.made_in_round[unit] > _PATIENCE_ROUNDS
            if only_urgent and troops.state[unit] > ROUTE_BLOCKED and not is_overdue:
                continue
            if has_budget(context) and needs_decision(world, context, unit):
                _route(world, context, unit)
                _share_field(world, context)
    end_planning(world, context)
