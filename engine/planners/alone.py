"""One unit's choice of target and route. `solo` and the two priced planners are this, each on its own terms; a
squad's strays and harmless units use it too."""

import math
from typing import NamedTuple

from engine.kernels import NONE, helper, inlined
from engine.nav.pricing import Pricing, priced_in_seconds
from engine.planners.desk import Desk, best_start, count_heading, served
from engine.planners.fields import (
    begin_field,
    building_for,
    hitting_cost,
    lay_route,
    order_costs,
    route_costs,
    seed_standing,
)
from engine.planners.resolve import SWITCH_BELOW, Resolve, switches
from engine.sim.orders import cancel_order, give_order
from engine.sim.troops import BLOCKED_IN, BREAK_WALLS
from engine.sim.world import World


class Terms(NamedTuple):
    """How a unit weighs its choices."""

    pricing: Pricing
    hitter: int
    """The unit whose time at a building is counted, or NONE to count only the way there."""
    switch_below: float
    """A new plan must cost less than this share of the old one."""
    key: int
    """Units with the same key can share a field."""


@inlined
def pricing_for(world: World, unit: int) -> Pricing:
    return priced_in_seconds(world.troops.speed[unit], world.troops.dps[unit])


@inlined
def own_terms(world: World, unit: int) -> Terms:
    """Everything at the time that it takes this unit."""
    return Terms(pricing_for(world, unit), unit, SWITCH_BELOW, world.troops.type[unit] + 0)


@helper
def begin_lone_field(world: World, desk: Desk, terms: Terms, free_for: int) -> None:
    begin_field(world, desk, terms.key if free_for == NONE else NONE)
    seed_standing(world, desk, terms.hitter, free_for)


@helper
def _best_route(world: World, desk: Desk, terms: Terms, unit: int, limit: float) -> tuple[int, float]:
    if not world.stacking and world.troops.dps[unit] > 0:
        begin_lone_field(world, desk, terms, unit)
        start, cost = best_start(world, desk, terms.pricing, unit, limit)
        if start != NONE or limit < math.inf:
            return start, cost
    if desk.field_key != terms.key:
        begin_lone_field(world, desk, terms, NONE)
    return best_start(world, desk, terms.pricing, unit, limit)


@helper
def decide_on(terms: Terms, world: World, desk: Desk, resolve: Resolve, unit: int) -> None:
    troops, pricing, before = world.troops, terms.pricing, desk.search.work
    count_heading(world, desk, unit, -1)
    old_walk, tolls = order_costs(world, desk, pricing, unit)
    old = old_walk + tolls + hitting_cost(world, terms.hitter, troops.target[unit])
    old = math.inf if troops.state[unit] == BLOCKED_IN else old
    start, new = _best_route(world, desk, terms, unit, old * terms.switch_below)
    node = NONE if start == NONE else lay_route(world, desk, pricing, start)
    detour = route_costs(world, desk, pricing, node)[0] - old_walk if resolve.turns[unit] else 0.0
    old_seconds = old / (SWITCH_BELOW / terms.switch_below) / troops.speed[unit]  # `switches` has its own threshold
    if switches(world, resolve, unit, old_seconds, new / troops.speed[unit], detour):
        give_order(world, unit, node, building_for(world, desk, world.routes.last[node]), BREAK_WALLS)
    elif old == new == math.inf:
        cancel_order(world, unit)
    count_heading(world, desk, unit, 1)
    served(desk, unit, before)


@inlined
def decide_alone(world: World, desk: Desk, resolve: Resolve, unit: int) -> None:
    decide_on(own_terms(world, unit), world, desk, resolve, unit)
