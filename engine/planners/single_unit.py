"""How a unit that plans alone chooses its target and route.

`solo`, `fixed-price` and `health-price` all decide this way, each with its own `DecisionRules`. `squad` and `army` use
it for the units that they cannot plan for, such as those that do no damage.
"""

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


class DecisionRules(NamedTuple):
    pricing: Pricing
    attacker: int
    """The unit whose time to destroy a building is part of the cost, or NONE to count only the way there."""
    switch_below: float
    """A new plan must cost less than this share of the old one."""
    field_key: int
    """Units with the same key can share a field."""


@inlined
def pricing_for(world: World, unit: int) -> Pricing:
    """The pricing in which a wall costs the time that this unit needs to break it."""
    return priced_in_seconds(world.troops.speed[unit], world.troops.dps[unit])


@inlined
def solo_rules(world: World, unit: int) -> DecisionRules:
    """The rules by which walls and buildings cost the time that this unit needs to destroy them."""
    unit_type = world.troops.type[unit] + 0  # Adding widens the int32, so that all rules compile to one tuple type.
    return DecisionRules(pricing_for(world, unit), unit, SWITCH_BELOW, unit_type)


@helper
def begin_unit_field(world: World, context: PlanningContext, rules: DecisionRules, free_for: int) -> None:
    """Start a field to all the standing buildings. If `free_for` is a unit, it leads only to the cells free for it."""
    begin_field(world, context, rules.field_key if free_for == NONE else NONE)
    seed_standing_buildings(world, context, rules.attacker, free_for)


@helper
def _search_best_route(
    world: World, context: PlanningContext, rules: DecisionRules, unit: int, limit: float
) -> tuple[int, float]:
    """Returns the first cell and the cost of a unit's best route, or NONE and inf if none costs less than `limit`."""
    if not world.stacking and can_attack(world.troops, unit):
        begin_unit_field(world, context, rules, unit)
        start, cost = best_start(world, context, rules.pricing, unit, limit)
        # Only a unit that has no plan at all goes on to queue at a position that is taken.
        if start != NONE or limit < math.inf:
            return start, cost
    if context.field_key != rules.field_key:
        begin_unit_field(world, context, rules, NONE)
    return best_start(world, context, rules.pricing, unit, limit)


@helper
def decide_by_rules(
    world: World, context: PlanningContext, hysteresis: Hysteresis, unit: int, rules: DecisionRules
) -> None:
    """Give a unit the best order there is, unless its present one is nearly as good."""
    troops = world.troops
    pricing = rules.pricing
    work_before = context.search.work
    count_inbound(world, context, unit, -1)
    old_walk, old_breaking = order_costs(world, context, pricing, unit)
    old_cost = old_walk + old_breaking + attack_cost(world, rules.attacker, troops.target[unit])
    if troops.state[unit] == ROUTE_BLOCKED:
        old_cost = math.inf
    start, new_cost = _search_best_route(world, context, rules, unit, old_cost * rules.switch_below)
    node = NONE if start == NONE else lay_route(world, context, pricing, start)
    detour_cells = 0.0
    if hysteresis.switches[unit] > 0:
        new_walk, _ = route_costs(world, context, pricing, node)
        detour_cells = new_walk - old_walk
    # `should_switch` always applies SWITCH_BELOW, so the old time is scaled to give these rules' threshold instead.
    old_seconds = old_cost / (SWITCH_BELOW / rules.switch_below) / troops.speed[unit]
    new_seconds = new_cost / troops.speed[unit]
    if should_switch(world, hysteresis, unit, old_seconds, new_seconds, detour_cells):
        building = building_for(world, context, world.routes.last[node])
        give_order(world, unit, node, building, BREAK_WALLS)
    elif old_cost == math.inf and new_cost == math.inf:
        cancel_order(world, unit)
    count_inbound(world, context, unit, 1)
    mark_served(context, unit, work_before)


@inlined
def decide_alone(world: World, context: PlanningContext, hysteresis: Hysteresis, unit: int) -> None:
    """Decide for a unit as `solo` does."""
    decide_by_rules(world, context, hysteresis, unit, solo_rules(world, unit))


@inlined
def budget_for_sharing(context: PlanningContext, unit: int) -> int:
    """The work up to which other units may still use the field of a unit whose decision has just spent the budget.

    A field is lost at the end of the tick. If nobody could share it, a crowd on a large map would pay for a whole field
    for each unit. Sharing may cost as much again as the decision did, but no more than one search of the map.
    """
    cell_count = len(context.inbound)
    return context.search.work + min(context.requests.work[unit], cell_count)
