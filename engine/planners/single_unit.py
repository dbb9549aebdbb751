"""One unit's choice of target and route. `solo` and the two priced planners are this, each on its own terms; a
squad's strays and harmless units use it too."""

import math
from typing import NamedTuple

from engine.kernels import NONE, helper, inlined
from engine.nav.pricing import Pricing, priced_in_seconds
from engine.planners.budget import PlanningContext, best_start, count_inbound, mark_served
from engine.planners.fields import (
    attack_cost,
    begin_field,
    building_for,
    lay_route,
    order_costs,
    route_costs,
    seed_standing_buildings,
)
from engine.planners.hysteresis import SWITCH_BELOW, Hysteresis, should_switch
from engine.sim.combat.damage import can_attack
from engine.sim.orders import cancel_order, give_order
from engine.sim.unit_table import BREAK_WALLS, ROUTE_BLOCKED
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
def begin_lone_field(world: World, context: PlanningContext, terms: Terms, free_for: int) -> None:
    begin_field(world, context, terms.key if free_for == NONE else NONE)
    seed_standing_buildings(world, context, terms.hitter, free_for)


@helper
def _best_route(world: World, context: PlanningContext, terms: Terms, unit: int, limit: float) -> tuple[int, float]:
    if not world.stacking and can_attack(world.troops, unit):
        begin_lone_field(world, context, terms, unit)
        start, cost = best_start(world, context, terms.pricing, unit, limit)
        if start != NONE or limit < math.inf:
            return start, cost
    if context.field_key != terms.key:
        begin_lone_field(world, context, terms, NONE)
    return best_start(world, context, terms.pricing, unit, limit)


@helper
def decide_on(terms: Terms, world: World, context: PlanningContext, hysteresis: Hysteresis, unit: int) -> None:
    troops = world.troops
    pricing = terms.pricing
    before = context.search.work
    count_inbound(world, context, unit, -1)
    old_walk, tolls = order_costs(world, context, pricing, unit)
    old = old_walk + tolls + attack_cost(world, terms.hitter, troops.target[unit])
    old = math.inf if troops.state[unit] == ROUTE_BLOCKED else old
    start, new = _best_route(world, context, terms, unit, old * terms.switch_below)
    node = NONE if start == NONE else lay_route(world, context, pricing, start)
    detour = route_costs(world, context, pricing, node)[0] - old_walk if hysteresis.turns[unit] else 0.0
    old_seconds = (
        old / (SWITCH_BELOW / terms.switch_below) / troops.speed[unit]
    )  # `should_switch` has its own threshold
    if should_switch(world, hysteresis, unit, old_seconds, new / troops.speed[unit], detour):
        give_order(world, unit, node, building_for(world, context, world.routes.last[node]), BREAK_WALLS)
    elif old == new == math.inf:
        cancel_order(world, unit)
    count_inbound(world, context, unit, 1)
    mark_served(context, unit, before)


@inlined
def decide_alone(world: World, context: PlanningContext, hysteresis: Hysteresis, unit: int) -> None:
    decide_on(own_terms(world, unit), world, context, hysteresis, unit)
