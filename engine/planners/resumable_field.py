"""The field in `context.search`, built so that it can stop when the budget is spent and go on in the next tick.

A decision that runs out of budget leaves its unit in the queue, and is made again in the next tick. It then finds its
field as far as it had got. Every function here does at least one step of work, so no decision is held up for ever.

The map may change while a field grows, and the field is not begun again for that. Its routes are read off the map as it
is, so they are always legal, but they may be slower than they could be or stop short. `finish_request` therefore puts
the unit back in the queue. A field serves only the requests that are older than itself, so newer ones cannot keep it.
"""

import math

from engine.kernels import NONE, helper, inlined
from engine.nav.pricing import Pricing
from engine.nav.search.dijkstra import expand
from engine.planners.budget import (
    CLEARED_CELLS_PER_WORK,
    TIE_CELLS,
    UNKNOWN,
    WORK_PER_TICK,
    PlanningContext,
    forget_field,
    has_budget,
    mark_served,
    request_again,
    spend,
)
from engine.planners.fields import begin_field, seed_attack_cells
from engine.sim.orders import start_count, start_option
from engine.sim.site import stands
from engine.sim.world import World


@inlined
def _work_left(context: PlanningContext) -> int:
    return max(1, context.budget - context.search.work)


@helper
def open_field(world: World, context: PlanningContext, key: int, unit: int, is_private: bool) -> bool:
    """Clear the last field and begin an empty one for a unit. Returns False if the budget ran out first.

    A private field leaves out the attack positions that other units hold or are heading for.
    """
    search = context.search
    forget_field(context)
    work = max(0, search.end - search.first) // CLEARED_CELLS_PER_WORK
    if work > _work_left(context):
        work = _work_left(context)
        first_cleared = search.end - work * CLEARED_CELLS_PER_WORK
        search.costs[first_cleared : search.end] = math.inf
        search.end = first_cleared
        spend(context, work)
        return False
    spend(context, work)
    begin_field(world, context, key)
    field = context.field
    field.round = context.requests.round
    field.map_version = world.site.version
    field.unit = unit
    field.range_cells = world.troops.range[unit]
    field.is_private = is_private
    field.seeded_buildings = 0
    field.work = 0
    return True


@inlined
def is_costly(context: PlanningContext) -> bool:
    """Whether the field has taken more than a tick's work. That is too much to repeat for each unit of a crowd."""
    return context.field.work > WORK_PER_TICK


@inlined
def may_use_field(context: PlanningContext, key: int, unit: int, wants_private: bool) -> bool:
    """Whether the field at hand will do for a waiting unit. A costly one does in place of a private one."""
    field = context.field
    if context.field_key != key or context.requests.made_in_round[unit] > field.round:
        return False
    if wants_private:
        return field.unit == unit or is_costly(context)
    return not field.is_private


@helper
def seed_buildings(world: World, context: PlanningContext) -> bool:
    """Seed the cells round each building, at its `context.building_cost`. Returns False if the budget ran out first."""
    field = context.field
    targets = world.site.buildings.cell
    free_for = field.unit if field.is_private else NONE
    while field.seeded_buildings < len(targets):
        building = field.seeded_buildings
        work_before = context.search.work
        if context.building_cost[building] < math.inf and stands(world.site, targets[building]):
            seed_attack_cells(
                world, context, targets[building], context.building_cost[building], field.range_cells, free_for
            )
        spend(context, 1)
        field.work += context.search.work - work_before
        field.seeded_buildings += 1
        if not has_budget(context):
            return False
    return True


@helper
def search_for_start(
    world: World, context: PlanningContext, pricing: Pricing, unit: int, limit: float
) -> tuple[int, float]:
    """Expand the field until it reaches a unit, and choose the cell from which the unit should set out.

    A unit in mid-step can finish the step or turn back, so there can be more than one. Returns that cell and the cost
    of the whole way. The cell is NONE if every way costs `limit` or more, and UNKNOWN if the budget ran out first.
    """
    search = context.search
    best_cell = NONE
    best_cost = limit
    for option in range(start_count(world, unit)):
        cell, cost_to_cell = start_option(world, unit, option)
        if cost_to_cell >= best_cost:
            continue
        work_before = search.work
        is_done = expand(search, world.site.graph, pricing, cell, best_cost - cost_to_cell, _work_left(context))
        context.field.work += search.work - work_before
        if not is_done:
            return UNKNOWN, math.inf
        if cost_to_cell + search.costs[cell] < best_cost - TIE_CELLS:
            best_cell = cell
            best_cost = cost_to_cell + search.costs[cell]
    spend(context, 2)
    if best_cell == NONE:
        return NONE, math.inf
    return best_cell, best_cost


@inlined
def is_outdated(world: World, context: PlanningContext) -> bool:
    """Whether a wall or building has fallen, or the map has been edited, since the field was begun."""
    return context.field.map_version != world.site.version


@inlined
def leads_nowhere(world: World, context: PlanningContext, node: int, target: int) -> bool:
    """Whether a route off an older field ends where it begins, at no target. A wall on the way may have been mended."""
    is_older = context.field.round != context.requests.round
    return is_older and node != NONE and world.routes.next[node] == NONE and target == NONE


@inlined
def finish_request(context: PlanningContext, unit: int, work_before: int, must_repeat: bool) -> None:
    """Take a unit out of the queue. If its decision must be repeated, it joins the back of the queue again."""
    mark_served(context, unit, work_before)
    if must_repeat:
        request_again(context.requests, unit)
