"""What the planners share: search buffers, the work budget, and the queue of units that wait for a decision."""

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
"""The budget, in cells settled. Other work is counted at about what it costs beside that."""


class RequestQueue(Bundle):
    """Requests for a decision, oldest first."""

    queue: Ints
    waiting: Bools
    listed: Bools
    """By unit: whether it wants a decision, and whether it is in `queue`, which is tidied once a tick."""
    work: Longs
    """By unit: what its last decision cost."""
    count: int = 0
    debt: int = 0
    """A decision once begun is finished. What it overspends comes off the next ticks' budgets."""
    seen_landed: int = 0
    seen_version: int = 0


class PlanningContext(Bundle):
    requests: RequestQueue
    search: Search
    position_search: PositionSearch
    building_cost: Floats
    """The starting cost of each building's seeds in the current field; inf if it has none."""
    heading: Ints
    """With stacking off, while planning: how many units are on their way to attack from each cell."""
    budget: int = WORK_PER_TICK
    field_key: int = NONE
    """What the field in `search` is for, so that the next unit may use it too. It never outlives the tick."""
    field_tick: int = NONE
    """The tick in which that field was begun."""

    transient = ("search", "position_search", "building_cost", "heading")


def new_context(world: World) -> PlanningContext:
    cells = len(world.site.kind)
    return PlanningContext(
        requests=RequestQueue.zeros(len(world.troops.x)),
        search=new_search(cells),
        position_search=new_position_search(world.site),
        building_cost=np.zeros(len(world.site.buildings.cell)),
        heading=ints(cells),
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
    """Start a tick's planning. Returns the first newcomer's id, and whether the map has changed since the last."""
    requests = context.requests
    newcomers = requests.seen_landed
    changed = requests.seen_version != world.site.version
    for unit in range(newcomers, world.troops.count):
        requests.waiting[unit] = False
        requests.listed[unit] = False
        requests.work[unit] = 0
    requests.seen_landed = world.troops.count
    requests.seen_version = world.site.version
    context.search.work = requests.debt
    context.field_key = NONE
    context.field_tick = NONE
    return newcomers, changed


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
    """End a tick's planning. Returns whether any unit is still waiting."""
    requests = context.requests
    kept = 0
    for unit in requests.queue[: requests.count]:
        requests.listed[unit] = needs_decision(world, context, unit)
        requests.queue[kept] = unit
        kept += requests.listed[unit]
    requests.count = kept
    requests.debt = max(0, context.search.work - context.budget)
    return kept > 0


@inlined
def count_heading(world: World, context: PlanningContext, unit: int, change: int) -> None:
    """Add a unit to `context.heading`, or take it out. One that holds a position at its target is heading nowhere."""
    troops = world.troops
    if not world.stacking and troops.goal[unit] != NONE and can_attack(troops, unit):
        context.heading[troops.goal[unit]] += change * (troops.engaged[unit] != troops.target[unit])


@helper
def count_all_heading(world: World, context: PlanningContext, change: int) -> None:
    if not world.stacking and context.requests.count > 0:
        for unit in range(world.troops.count):
            count_heading(world, context, unit, change)


@inlined
def is_free_for(world: World, context: PlanningContext, cell: int, unit: int) -> bool:
    """Whether no other unit holds a cell or is heading for it. The unit must be out of `context.heading`."""
    return context.heading[cell] == 0 and (world.holder[cell] == NONE or world.holder[cell] == unit)


@inlined
def best_start(world: World, context: PlanningContext, pricing: Pricing, unit: int, limit: float) -> tuple[int, float]:
    """`best_start_on` the real map."""
    return best_start_on(world.site.graph, world, context, pricing, unit, limit)


@helper
def best_start_on(
    graph: Graph, world: World, context: PlanningContext, pricing: Pricing, unit: int, limit: float
) -> tuple[int, float]:
    """Search until the field reaches a unit. Returns the cell to start from and the whole cost, or NONE and inf.

    Costs of `limit` and more are not searched for.
    """
    best_cell = NONE
    best_cost = limit
    for option in range(start_count(world, unit)):
        cell, lead = start_option(world, unit, option)
        if lead < best_cost:
            expand(context.search, graph, pricing, cell, best_cost - lead, UNLIMITED)
            if lead + context.search.costs[cell] < best_cost - 1e-9:
                best_cell = cell
                best_cost = lead + context.search.costs[cell]
    spend(context, 2)
    return best_cell, math.inf if best_cell == NONE else best_cost
