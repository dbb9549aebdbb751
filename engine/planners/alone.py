"""One unit's choice of target and route by total time. `solo` is this; a squad's strays and harmless units use it."""

import math

from engine.kernels import NONE, helper, inlined
from engine.nav.pricing import Pricing, priced_in_seconds
from engine.planners.desk import Desk, best_start, count_heading, served
from engine.planners.fields import begin_field, building_for, lay_route, order_costs, route_costs, seed_buildings
from engine.planners.resolve import SWITCH_BELOW, Resolve, switches
from engine.sim.orders import cancel_order, give_order
from engine.sim.site import stands
from engine.sim.troops import BLOCKED_IN, BREAK_WALLS
from engine.sim.world import World


@inlined
def pricing_for(world: World, unit: int) -> Pricing:
    return priced_in_seconds(world.troops.speed[unit], world.troops.dps[unit])


@inlined
def _hitting_cost(world: World, unit: int, target: int) -> float:
    """The time that a unit needs to bring a target down, in cells. A harmless one only wants to get there."""
    troops = world.troops
    if not stands(world.site, target):
        return math.inf
    return world.site.graph.hp[target] * troops.speed[unit] / troops.dps[unit] if troops.dps[unit] > 0 else 0.0


@helper
def begin_type_field(world: World, desk: Desk, unit: int, free_for: int) -> None:
    """Start the field for a unit's type: seeds round every building, at the time it takes to bring it down."""
    begin_field(world, desk, world.troops.type[unit] if free_for == NONE else NONE)
    for building in range(len(desk.building_cost)):
        desk.building_cost[building] = _hitting_cost(world, unit, world.site.buildings.cell[building])
    seed_buildings(world, desk, free_for)


@helper
def _best_route(world: World, desk: Desk, unit: int, limit: float) -> tuple[int, float]:
    if not world.stacking and world.troops.dps[unit] > 0:
        begin_type_field(world, desk, unit, unit)
        start, cost = best_start(world, desk, pricing_for(world, unit), unit, limit)
        if start != NONE or limit < math.inf:
            return start, cost
    if desk.field_key != world.troops.type[unit]:
        begin_type_field(world, desk, unit, NONE)
    return best_start(world, desk, pricing_for(world, unit), unit, limit)


@helper
def decide_alone(world: World, desk: Desk, resolve: Resolve, unit: int) -> None:
    troops, pricing, before = world.troops, pricing_for(world, unit), desk.search.work
    count_heading(world, desk, unit, -1)
    old_walk, tolls = order_costs(world, desk, pricing, unit)
    old = old_walk + tolls + _hitting_cost(world, unit, troops.target[unit])
    old = math.inf if troops.state[unit] == BLOCKED_IN else old
    start, new = _best_route(world, desk, unit, old * SWITCH_BELOW)
    node = NONE if start == NONE else lay_route(world, desk, pricing, start)
    detour = route_costs(world, desk, pricing, node)[0] - old_walk if resolve.turns[unit] else 0.0
    if switches(world, resolve, unit, old / troops.speed[unit], new / troops.speed[unit], detour):
        give_order(world, unit, node, building_for(world, desk, world.routes.last[node]), BREAK_WALLS)
    elif old == new == math.inf:
        cancel_order(world, unit)
    count_heading(world, desk, unit, 1)
    served(desk, unit, before)
