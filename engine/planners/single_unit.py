"""How a unit that plans alone chooses its target and route.

`solo`, `fixed-price` and `health-price` all decide this way, each with its own `DecisionRules`. `squad` and `army` use
it for the units that they cannot plan for, such as those that do no damage.
"""

import math
from typing import NamedTuple

from engine.kernels import NONE, helper, inlined
from engine.nav.pricing import Pricing, priced_in_seconds
from engine.planners.budget import (
    SCANNED_REQUESTS_PER_WORK,
    UNKNOWN,
    PlanningContext,
    count_inbound,
    has_budget,
    mark_unfinished,
    needs_decision,
    spend,
)
from engine.planners.fields import (
    attack_cost,
    building_for,
    lay_route,
    order_costs,
    price_standing_buildings,
    route_costs,
)
from engine.planners.hysteresis import SWITCH_BELOW, Hysteresis, should_switch
from engine.planners.resumable_field import (
    finish_request,
    is_costly,
    is_outdated,
    leads_nowhere,
    may_use_field,
    open_field,
    search_for_start,
    seed_buildings,
)
from engine.sim.combat.damage import ability_of, can_attack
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
    """Units with the same key can share a field. It is their type, or with no `attacker` their `ability_of`."""


@inlined
def pricing_for(world: World, unit: int) -> Pricing:
    """The pricing in which a wall costs the time that this unit needs to break it."""
    return priced_in_seconds(world.troops.speed[unit], world.troops.wall_dps[unit])


@inlined
def solo_rules(world: World, unit: int) -> DecisionRules:
    """The rules by which walls and buildings cost the time that this unit needs to destroy them."""
    unit_type = world.troops.type[unit] + 0  # Adding widens the int32, so that all rules compile to one tuple type.
    return DecisionRules(pricing_for(world, unit), unit, SWITCH_BELOW, unit_type)


@inlined
def _wants_private_field(world: World, unit: int) -> bool:
    return not world.stacking and can_attack(world.troops, unit)


@helper
def _search_field(
    world: World, context: PlanningContext, rules: DecisionRules, unit: int, is_private: bool, limit: float
) -> tuple[int, float]:
    """Begin or go on with a field to all the standing buildings, and return what `search_for_start` does."""
    if not may_use_field(context, rules.field_key, unit, is_private):
        if not open_field(world, context, rules.field_key, unit, is_private):
            return UNKNOWN, math.inf
        price_standing_buildings(world, context, rules.attacker)
    if not seed_buildings(world, context):
        return UNKNOWN, math.inf
    return search_for_start(world, context, rules.pricing, unit, limit)


@helper
def _search_best_route(
    world: World, context: PlanningContext, rules: DecisionRules, unit: int, limit: float
) -> tuple[int, float]:
    """Returns the first cell and the cost of a unit's best route, as `search_for_start` does."""
    if _wants_private_field(world, unit) and context.field.crowded_out_unit != unit:
        start, cost = _search_field(world, context, rules, unit, True, limit)
        # Only a unit that has no plan at all goes on to queue at a position that is taken.
        if start != NONE or limit < math.inf:
            return start, cost
        context.field.crowded_out_unit = unit
    start, cost = _search_field(world, context, rules, unit, False, limit)
    if start != UNKNOWN:
        context.field.crowded_out_unit = NONE
    return start, cost


@helper
def _decide(world: World, context: PlanningContext, hysteresis: Hysteresis, unit: int, rules: DecisionRules) -> None:
    troops = world.troops
    pricing = rules.pricing
    work_before = context.search.work
    old_walk, old_breaking = order_costs(world, context, pricing, unit)
    old_cost = old_walk + old_breaking + attack_cost(world, rules.attacker, troops.target[unit])
    if troops.state[unit] == ROUTE_BLOCKED:
        old_cost = math.inf
    start, new_cost = _search_best_route(world, context, rules, unit, old_cost * rules.switch_below)
    if start == UNKNOWN:
        mark_unfinished(context, unit, work_before)
        return
    node = NONE if start == NONE else lay_route(world, context, pricing, start)
    building = NONE if node == NONE else building_for(world, context, world.routes.last[node], troops.range[unit])
    must_repeat = is_outdated(world, context) or leads_nowhere(world, context, node, building)
    if must_repeat and building == NONE and old_cost < math.inf:
        new_cost = math.inf  # The new route stops short of a building, so the old one is better.
    detour_cells = 0.0
    if hysteresis.switches[unit] > 0:
        new_walk, _ = route_costs(world, context, pricing, node)
        detour_cells = new_walk - old_walk
    # `should_switch` always applies SWITCH_BELOW, so the old time is scaled to give these rules' threshold instead.
    old_seconds = old_cost / (SWITCH_BELOW / rules.switch_below) / troops.speed[unit]
    new_seconds = new_cost / troops.speed[unit]
    if should_switch(world, hysteresis, unit, old_seconds, new_seconds, detour_cells):
        give_order(world, unit, node, building, BREAK_WALLS)
    elif old_cost == math.inf and new_cost == math.inf:
        cancel_order(world, unit)
    finish_request(context, unit, work_before, must_repeat)


@helper
def decide_by_rules(
    world: World, context: PlanningContext, hysteresis: Hysteresis, unit: int, rules: DecisionRules
) -> None:
    """Give a waiting unit the best order there is, unless its present one is nearly as good.

    If the budget runs out first, the unit goes on waiting, and the next call for it goes on with the search.
    """
    count_inbound(world, context, unit, -1)
    _decide(world, context, hysteresis, unit, rules)
    count_inbound(world, context, unit, 1)


@inlined
def decide_alone(world: World, context: PlanningContext, hysteresis: Hysteresis, unit: int) -> None:
    """Decide for a unit as `solo` does."""
    decide_by_rules(world, context, hysteresis, unit, solo_rules(world, unit))


@helper
def share_field(world: World, context: PlanningContext, hysteresis: Hysteresis, rules: DecisionRules) -> None:
    """Decide for the waiting units that can use the field at hand, which was begun under these rules."""
    if not has_budget(context) or not (world.stacking or is_costly(context)):
        return
    for unit in context.requests.queue[: context.requests.count]:
        if not has_budget(context):
            return
        key = ability_of(world.troops, unit) if rules.attacker == NONE else world.troops.type[unit]
        if key != rules.field_key or not needs_decision(world, context, unit):
            continue
        if may_use_field(context, key, unit, _wants_private_field(world, unit)):
            decide_by_rules(world, context, hysteresis, unit, rules)
    spend(context, context.requests.count // SCANNED_REQUESTS_PER_WORK)
