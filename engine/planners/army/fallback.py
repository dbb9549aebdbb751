"""The fallback, which keeps units moving until a real plan is ready: one field leads to the nearest buildings."""

import math

from engine.kernels import NONE, helper, inlined
from engine.nav.pricing import priced_in_seconds
from engine.planners.army.threat_map import ThreatMap, update_threat_map
from engine.planners.budget import PlanningContext, best_start_on, is_planned_attacker
from engine.planners.fields import begin_field, building_for, lay_route_on, seed_standing_buildings
from engine.sim.orders import give_order
from engine.sim.site import stands
from engine.sim.unit_table import BREAK_WALLS, ROUTE_BLOCKED
from engine.sim.world import World

_MAX_WORK = 150_000
"""Getting units moving comes first, so the fallback may do this much beyond the budget. Later ticks pay it back."""
_UNITS_AT_A_WALL = 3
"""Walls are priced as if this many average units broke them together."""


@inlined
def needs_fallback(world: World, unit: int) -> bool:
    """Whether an attacker has no order that it can follow: its route is blocked, or its target is gone."""
    troops = world.troops
    if not is_planned_attacker(troops, unit):
        return False
    return troops.state[unit] == ROUTE_BLOCKED or not stands(world.site, troops.target[unit])


@helper
def send_to_nearest(world: World, context: PlanningContext, threat_map: ThreatMap, first_unit: int) -> bool:
    """Give an order to each unit from `first_unit` on that needs one. Returns False if the work ran out first."""
    troops = world.troops
    total_speed = 0.0
    total_dps = 0.0
    count = 0
    for unit in range(first_unit, troops.count):
        if needs_fallback(world, unit):
            total_speed += troops.speed[unit]
            total_dps += troops.dps[unit]
            count += 1
    if count == 0:
        return True
    # Only the ratio of speed to damage matters, so the totals serve as well as the means.
    pricing = priced_in_seconds(total_speed, total_dps * min(count, _UNITS_AT_A_WALL))
    update_threat_map(world, context, threat_map)
    begin_field(world, context, NONE)
    seed_standing_buildings(world, context, NONE, NONE)
    work_limit = context.search.work + _MAX_WORK
    for unit in range(first_unit, troops.count):
        if not needs_fallback(world, unit):
            continue
        start, _ = best_start_on(threat_map.graph, world, context, pricing, unit, math.inf)
        if start == NONE:
            continue
        node = lay_route_on(threat_map.graph, world, context, pricing, start)
        building = building_for(world, context, world.routes.last[node])
        give_order(world, unit, node, building, BREAK_WALLS)
        if context.search.work > work_limit:
            return False
    return True
