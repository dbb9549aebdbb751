"""What the planners share: search buffers, the work budget, and the queue of units that wait for a decision.

Work is counted, not timed, so that a battle plays out the same on every machine. One unit of work is one cell settled
by a search. The numbers that are passed to `spend` put other jobs at about what they cost compared with that.
"""

import math

import numpy as np

from engine.grid.graph import Graph
from engine.kernels import NONE, Bools, Bundle, Floats, Ints, Longs, helper, inlined, ints
from engine.nav.pricing import Pricing
from engine.nav.search.dijkstra import UNLIMITED, Search, expand, new_search
from engine.sim.combat.damage import can_attack
from engine.sim.combat.positions import PositionSearch, new_position_search
from engine.sim.orders import start_count, start_option
from engine.sim.unit_table import UnitTable, follows_planner
from engine.sim.world import World

WORK_PER_TICK = 80_000
_TIE_CELLS = 1e-9
"""Costs closer than this are equal, so that rounding never decides between two starting cells."""


class RequestQueue(Bundle):
    """The units that wait for a decision, oldest request first."""

    queue: Ints
    waiting: Bools
    """By unit: whether it wants a decision."""
    listed: Bools
    """By unit: whether it is in `queue`. A unit that has been served stays listed until the end of the tick."""
    work: Longs
    """By unit: what its last decision cost."""
    count: int = 0
    debt: int = 0
    """Work done beyond the budget. A decision is never interrupted, so the excess comes off the next ticks."""
    seen_unit_count: int = 0
    seen_map_version: int = 0


class PlanningContext(Bundle):
    requests: RequestQueue
    search: Search
    position_search: PositionSearch
    building_cost: Floats
    """By building: the starting cost of its seeds in the current field, or inf if it has none."""
    inbound: Ints
    """By cell: how many units are on their way to attack from it. Filled only while planning with stacking off."""
    budget: int = WORK_PER_TICK
    field_key: int = NONE
    """Identifies the field in `search`, so that the next unit can reuse it. It is cleared every tick."""
    field_tick: int = NONE
    """The tick in which that field was begun."""

    transient = ("search", "position_search", "building_cost", "inbound")


def new_context(world: World) -> PlanningContext:
    cells = len(world.site.kind)
    return PlanningContext(
        requests=RequestQueue.zeros(len(world.troops.x)),
        search=new_search(cells),
        position_search=new_position_search(world.site),
        building_cost=np.zeros(len(world.site.buildings.cell)),
        inbound=ints(cells),
    )


@inlined
def spend(context: PlanningContext, work: int) -> None:
    context.search.work += work


@inlined
def has_budget(context: PlanningContext) -> bool:
    return context.search.work < context.budget


@inlined
def request_decision(requests: RequestQueue, unit: int) -> None:
    """Put a unit in the queue, unless it is there already."""
    requests.waiting[unit] = True
    if not requests.listed[unit]:
        requests.queue[requests.count] = unit
        requests.listed[unit] = True
        requests.count += 1


@helper
def begin_planning(world: World, context: PlanningContext) -> tuple[int, bool]:
    """Start a tick's planning. Returns the first unit that is new since the last call, and whether the map changed."""
    requests = context.requests
    first_new_unit = requests.seen_unit_count
    map_changed = requests.seen_map_version != world.site.version
    for unit in range(first_new_unit, world.troops.count):
        requests.waiting[unit] = False
        requests.listed[unit] = False
        requests.work[unit] = 0
    requests.seen_unit_count = world.troops.count
    requests.seen_map_version = world.site.version
    context.search.work = requests.debt
    forget_field(context)
    return first_new_unit, map_changed


@inlined
def forget_field(context: PlanningContext) -> None:
    """Stop the field in `context.search` from being reused."""
    context.field_key = NONE
    context.field_tick = NONE


@inlined
def is_planned_attacker(troops: UnitTable, unit: int) -> bool:
    """Whether a unit follows the planner and can do damage."""
    return follows_planner(troops, unit) and can_attack(troops, unit)


@inlined
def needs_decision(world: World, context: PlanningContext, unit: int) -> bool:
    return context.requests.waiting[unit] and follows_planner(world.troops, unit)


@inlined
def mark_served(context: PlanningContext, unit: int, work_before: int) -> None:
    context.requests.waiting[unit] = False
    context.requests.work[unit] = context.search.work - work_before


@helper
def end_planning(world: World, context: PlanningContext) -> bool:
    """Drop the served units from the queue, and carry any debt over. Returns whether a unit is still waiting."""
    requests = context.requests
    kept = 0
    for unit in requests.queue[: requests.count]:
        requests.listed[unit] = needs_decision(world, context, unit)
        if requests.listed[unit]:
            requests.queue[kept] = unit
            kept += 1
    requests.count = kept
    requests.debt = max(0, context.search.work - context.budget)
    return kept > 0


@inlined
def count_inbound(world: World, context: PlanningContext, unit: int, change: int) -> None:
    """Add a unit to `context.inbound` (`change` is 1) or take it out (-1), unless it has reached its target."""
    troops = world.troops
    if world.stacking or troops.goal[unit] == NONE or not can_attack(troops, unit):
        return
    if troops.engaged[unit] != troops.target[unit]:
        context.inbound[troops.goal[unit]] += change


@helper
def count_all_inbound(world: World, context: PlanningContext, change: int) -> None:
    """Fill `context.inbound` before a tick's decisions (`change` is 1), or empty it after them (-1)."""
    if not world.stacking and context.requests.count > 0:
        for unit in range(world.troops.count):
            count_inbound(world, context, unit, change)


@inlined
def is_free_for(world: World, context: PlanningContext, cell: int, unit: int) -> bool:
    """Whether no other unit holds a cell or is on its way to it. Take the unit out of `context.inbound` first."""
    return context.inbound[cell] == 0 and (world.holder[cell] == NONE or world.holder[cell] == unit)


@inlined
def best_start(world: World, context: PlanningContext, pricing: Pricing, unit: int, limit: float) -> tuple[int, float]:
    """Call `best_start_on` with the real map."""
    return best_start_on(world.site.graph, world, context, pricing, unit, limit)


@helper
def best_start_on(
    graph: Graph, world: World, context: PlanningContext, pricing: Pricing, unit: int, limit: float
) -> tuple[int, float]:
    """Expand the current field until it reaches a unit, and choose the cell from which the unit should set out.

    A unit in mid-step can finish the step or turn back, so there can be more than one. Returns that cell and the cost
    of the whole way, or NONE and inf if every way costs `limit` or more.
    """
    best_cell = NONE
    best_cost = limit
    for option in range(start_count(world, unit)):
        cell, cost_to_cell = start_option(world, unit, option)
        if cost_to_cell < best_cost:
            expand(context.search, graph, pricing, cell, best_cost - cost_to_cell, UNLIMITED)
            cost = cost_to_cell + context.search.costs[cell]
            if cost < best_cost - _TIE_CELLS:
                best_cell = cell
                best_cost = cost
    spend(context, 2)
    if best_cell == NONE:
        return NONE, math.inf
    return best_cell, best_cost
