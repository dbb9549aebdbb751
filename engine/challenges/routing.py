"""Finds the way for a group under a player's command. It breaks a wall unasked only if there is no way round."""

import math

from engine.grid.kinds import BLOCKED
from engine.kernels import NONE, Ints, helper, kernel
from engine.nav.pricing import Pricing, walls_blocked
from engine.nav.search.dijkstra import seed, settle
from engine.planners.budget import PlanningContext
from engine.planners.fields import begin_field, lay_route, seed_attack_cells
from engine.planners.single_unit import pricing_for
from engine.sim.orders import cancel_order, give_order, start_count, start_option
from engine.sim.unit_table import BREAK_WALLS
from engine.sim.world import World


@helper
def _route(world: World, context: PlanningContext, unit: int, cell: int, target: int, pricing: Pricing) -> bool:
    """Send a unit the cheapest way to a target, or with NONE to a cell. Returns whether there is a way."""
    graph = world.site.graph
    begin_field(world, context, NONE)
    if target != NONE:
        seed_attack_cells(world, context, target, 0.0, world.troops.range[unit], NONE)
    elif graph.access[cell] != BLOCKED:
        seed(context.search, cell, 0.0)
    best_start = NONE
    best_cost = math.inf
    for option in range(start_count(world, unit)):
        start, cost = start_option(world, unit, option)
        if cost < math.inf:
            cost += settle(context.search, graph, pricing, start)
        if cost < best_cost:
            best_start = start
            best_cost = cost
    if best_start == NONE:
        return False
    give_order(world, unit, lay_route(world, context, pricing, best_start), target, BREAK_WALLS)
    return True


@kernel
def send(world: World, context: PlanningContext, units: Ints, cell: int, target: int) -> None:
    """Send units to hit a target, or with NONE to stand on a cell. One that has no way there stands still."""
    for unit in units:
        if target != NONE and world.troops.engaged[unit] == target == world.troops.target[unit]:
            continue
        if _route(world, context, unit, cell, target, walls_blocked()):
            continue
        if not _route(world, context, unit, cell, target, pricing_for(world, unit)):
            cancel_order(world, unit)
