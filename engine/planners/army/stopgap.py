"""The quick first plan: one shared field sends every unit that has nothing to do to the nearest building."""

import math

from engine.kernels import NONE, helper, inlined
from engine.nav.pricing import priced_in_seconds
from engine.planners.army.caution import Caution, update_caution
from engine.planners.desk import Desk, best_start_on
from engine.planners.fields import begin_field, building_for, lay_route_on, seed_standing
from engine.sim.orders import give_order
from engine.sim.site import stands
from engine.sim.troops import BLOCKED_IN, BREAK_WALLS, is_armed
from engine.sim.world import World

_WORK = 150_000
"""Getting units under way comes first, so this has an allowance of its own. It is owed to later ticks."""
_CREW = 3
"""Walls are priced for this many average units, or all if they are fewer."""


@inlined
def is_at_a_loss(world: World, unit: int) -> bool:
    troops = world.troops
    return is_armed(troops, unit) and (troops.state[unit] == BLOCKED_IN or not stands(world.site, troops.target[unit]))


@helper
def send_to_nearest(world: World, desk: Desk, caution: Caution, first: int) -> bool:
    """Give an order to each unit from `first` on that is at a loss. Returns False if some must wait a tick."""
    troops, speed, dps, count = world.troops, 0.0, 0.0, 0
    for unit in range(first, troops.landed):
        if is_at_a_loss(world, unit):
            speed, dps, count = speed + troops.speed[unit], dps + troops.dps[unit], count + 1
    if count == 0:
        return True
    pricing = priced_in_seconds(speed, dps * min(count, _CREW))
    update_caution(world, desk, caution)
    begin_field(world, desk, NONE)
    seed_standing(world, desk, NONE, NONE)
    work_limit = desk.search.work + _WORK
    for unit in range(first, troops.landed):
        if is_at_a_loss(world, unit):
            start = best_start_on(caution.graph, world, desk, pricing, unit, math.inf)[0]
            if start != NONE:
                node = lay_route_on(caution.graph, world, desk, pricing, start)
                give_order(world, unit, node, building_for(world, desk, world.routes.last[node]), BREAK_WALLS)
                if desk.search.work > work_limit:
                    return False
    return True
