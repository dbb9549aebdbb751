"""The quick first plan: one shared field sends every unit that has nothing to do to the nearest building."""

import math

from engine.kernels import NONE, helper, inlined
from engine.nav.pricing import priced_in_seconds
from engine.planners.army.threat_map import ThreatMap, update_threat_map
from engine.planners.budget import PlanningContext, best_start_on, is_planned_attacker
from engine.planners.fields import begin_field, building_for, lay_route_on, seed_standing
from engine.sim.orders import give_order
from engine.sim.site import stands
from engine.sim.unit_table import BREAK_WALLS, ROUTE_BLOCKED
from engine.sim.world import World

_WORK = 150_000
"""Getting units under way comes first, so this has an allowance of its own. It is owed to later ticks."""
_CREW = 3
"""Walls are priced for this many average units, or all if they are fewer."""


@inlined
def needs_fallback(world: World, unit: int) -> bool:
    troops = world.troops
    return is_planned_attacker(troops, unit) and (
        troops.state[unit] == ROUTE_BLOCKED or not stands(world.site, troops.target[unit])
    )


@helper
def send_to_nearest(world: World, context: PlanningContext, threat_map: ThreatMap, first: int) -> bool:
    """Give an order to each unit from `first` on that is at a loss. Returns False if some must wait a tick."""
    troops = world.troops
    speed = 0.0
    dps = 0.0
    count = 0
    for unit in range(first, troops.count):
        if needs_fallback(world, unit):
            speed = speed + troops.speed[unit]
            dps = dps + troops.dps[unit]
            count = count + 1
    if count == 0:
        return True
    pricing = priced_in_seconds(speed, dps * min(count, _CREW))
    update_threat_map(world, context, threat_map)
    begin_field(world, context, NONE)
    seed_standing(world, context, NONE, NONE)
    work_limit = context.search.work + _WORK
    for unit in range(first, troops.count):
        if needs_fallback(world, unit):
            start = best_start_on(threat_map.graph, world, context, pricing, unit, math.inf)[0]
            if start != NONE:
                node = lay_route_on(threat_map.graph, world, context, pricing, start)
                give_order(world, unit, node, building_for(world, context, world.routes.last[node]), BREAK_WALLS)
                if context.search.work > work_limit:
                    return False
    return True
