"""The game's own commands. The planner leaves a commanded unit alone, and a route is found for it here."""

import math

from engine.grid.kinds import BLOCKED
from engine.kernels import NONE, Ints, helper, kernel
from engine.nav.search.dijkstra import seed
from engine.planners.base import KernelPlanner
from engine.planners.budget import PlanningContext, begin_planning, best_start, end_planning, has_budget
from engine.planners.fields import begin_field, lay_route, seed_attack_cells
from engine.planners.single_unit import pricing_for
from engine.sim.orders import allow_preemption, cancel_order, give_order, set_group, take_request
from engine.sim.site import target_at
from engine.sim.unit_table import BREAK_WALLS, BY_PLANNER, IDLE, MANUAL_ATTACK, MANUAL_WAIT, ROUTE_BLOCKED, is_alive
from engine.sim.world import World


class CommandRouter(KernelPlanner):
    """Finds the quickest route for each commanded unit alone, within a work budget of its own."""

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


@helper
def _route(world: World, context: PlanningContext, unit: int) -> None:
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
        return
    # Units of one type with the same command share a field.
    key = (troops.type[unit] * len(world.holder) + cell) * 2 + int(target != NONE)
    if context.field_key != key:
        begin_field(world, context, key)
        if target != NONE:
            seed_attack_cells(world, context, target, 0.0, NONE)
        elif world.site.graph.access[cell] != BLOCKED:
            seed(context.search, cell, 0.0)
    pricing = pricing_for(world, unit)
    start = best_start(world, context, pricing, unit, math.inf)[0]
    if start == NONE:
        cancel_order(world, unit)
    else:
        give_order(world, unit, lay_route(world, context, pricing, start), target, BREAK_WALLS)


@kernel
def _route_commanded_units(world: World, context: PlanningContext) -> None:
    """Units that have no route go first. Any change of the map makes all the others look for a better one."""
    troops = world.troops
    map_changed = begin_planning(world, context)[1]
    for idle_only in (True, False):
        for unit in range(troops.count):
            if not is_alive(troops, unit) or troops.command[unit] == BY_PLANNER:
                continue
            if map_changed and idle_only:
                troops.asking[unit] = True
            if idle_only and troops.state[unit] > ROUTE_BLOCKED:
                continue
            if has_budget(context) and take_request(world, unit):
                _route(world, context, unit)
    end_planning(world, context)
