"""Keeps units moving while their planner is behind: one field leads them all to the nearest buildings.

A unit that is sent off in this way keeps its place in the planner's queue, and gets its own decision in turn.
"""

import math

from engine.kernels import NONE, Bundle, Ints, helper, inlined, ints, kernel
from engine.nav.search.bucket_queue import lowest_key
from engine.planners.budget import (
    UNKNOWN,
    PlanningContext,
    RequestQueue,
    begin_planning,
    end_planning,
    has_budget,
    mark_served,
    needs_decision,
    new_context,
    request_decision,
)
from engine.planners.fields import building_for, lay_route, price_standing_buildings
from engine.planners.resumable_field import leads_nowhere, may_use_field, open_field, search_for_start, seed_buildings
from engine.planners.single_unit import pricing_for
from engine.sim.combat.damage import ability_of
from engine.sim.orders import give_order
from engine.sim.site import stands
from engine.sim.unit_table import ROUTE_BLOCKED
from engine.sim.world import World

_PATIENCE_ROUNDS = 3
"""A unit waits this long for its own decision before it is sent off without one."""


class Fallback(Bundle):
    context: PlanningContext
    """A queue and a field of its own, so that the planner's search is not disturbed."""
    no_route_at_version: Ints
    """By unit: the map's version when no route was found for it, or NONE."""

    transient = ("context",)


def new_fallback(world: World) -> Fallback:
    return Fallback(new_context(world), ints(len(world.troops.x), NONE))


@inlined
def _has_nowhere_to_go(world: World, unit: int) -> bool:
    troops = world.troops
    if troops.target[unit] == NONE:
        return troops.node[unit] == NONE or troops.state[unit] == ROUTE_BLOCKED
    return not stands(world.site, troops.target[unit])


@inlined
def _field_key(world: World, unit: int) -> int:
    """All the units that can hit the same things from the same cells share one field."""
    return ability_of(world.troops, unit)


@helper
def _send_off(world: World, fallback: Fallback, unit: int, at_walls: int) -> None:
    context = fallback.context
    if not may_use_field(context, _field_key(world, unit), unit, False):
        if not open_field(world, context, _field_key(world, unit), unit, False):
            return
        price_standing_buildings(world, context, NONE)
    if not seed_buildings(world, context):
        return
    pricing = pricing_for(world, context.field.unit)
    start, _ = search_for_start(world, context, pricing, unit, math.inf)
    if start == UNKNOWN:
        return
    if start == NONE:
        fallback.no_route_at_version[unit] = context.field.map_version
    else:
        node = lay_route(world, context, pricing, start)
        target = building_for(world, context, world.routes.last[node], world.troops.range[unit])
        if not leads_nowhere(world, context, node, target):
            give_order(world, unit, node, target, at_walls)
    mark_served(context, unit, context.search.work)


@helper
def _share_field(world: World, fallback: Fallback, at_walls: int, only_reached: bool) -> None:
    """Send off the units that can use the field at hand, or only those that it has reached already."""
    context = fallback.context
    for unit in context.requests.queue[: context.requests.count]:
        if not has_budget(context):
            return
        if only_reached and context.search.costs[world.troops.to[unit]] >= lowest_key(context.search.frontier):
            continue
        if needs_decision(world, context, unit) and may_use_field(context, _field_key(world, unit), unit, False):
            _send_off(world, fallback, unit, at_walls)


@kernel
def send_off_idle_units(world: World, fallback: Fallback, requests: RequestQueue, at_walls: int) -> None:
    """Give a route to the units in a planner's queue that have none, and have waited too long."""
    context = fallback.context
    begin_planning(world, context)
    for unit in context.requests.queue[: context.requests.count]:
        context.requests.waiting[unit] = requests.waiting[unit] and _has_nowhere_to_go(world, unit)
    for unit in requests.queue[: requests.count]:
        is_overdue = requests.round - requests.made_in_round[unit] + 1 >= _PATIENCE_ROUNDS
        may_have_route = fallback.no_route_at_version[unit] != world.site.version
        if is_overdue and may_have_route and _has_nowhere_to_go(world, unit):
            request_decision(context.requests, unit)
    # The units that the field has reached go first, so that they do not wait for one that is far away.
    _share_field(world, fallback, at_walls, True)
    _share_field(world, fallback, at_walls, False)
    for unit in context.requests.queue[: context.requests.count]:
        if has_budget(context) and needs_decision(world, context, unit):
            _send_off(world, fallback, unit, at_walls)
            _share_field(world, fallback, at_walls, False)
    end_planning(world, context)
