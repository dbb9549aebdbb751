"""What the planners share: search buffers, the work budget, and the queue of units that wait for a decision.

Work is counted, not timed, so that a battle plays out the same on every machine. One unit of work is one cell settled
by a search. The numbers that are passed to `spend` put other jobs at about what they cost compared with that.
"""

import math
from typing import Any

import numpy as np

from engine.grid.graph import Graph
from engine.kernels import NONE, Bools, Bundle, Floats, Ints, Longs, helper, inlined, ints
from engine.nav.pricing import Pricing
from engine.nav.search.dijkstra import UNLIMITED, Search, expand, new_search, restore_search, save_search
from engine.sim.combat.damage import can_attack
from engine.sim.combat.position_sharing import PositionSearch, new_position_search
from engine.sim.orders import start_count, start_option
from engine.sim.routes import begin_batch
from engine.sim.snapshot import load_bundle, save_bundle
from engine.sim.unit_table import BY_PLANNER, UnitTable, follows_planner, is_alive
from engine.sim.world import World

WORK_PER_TICK = 80_000
CLEARED_CELLS_PER_WORK = 64
SCANNED_REQUESTS_PER_WORK = 16
UNKNOWN = -2
"""In place of an answer: the budget ran out before a search could tell."""
TIE_CELLS = 1e-9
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
    unfinished_work: Longs
    """By unit: what the decision that it waits for has cost in earlier ticks."""
    made_in_round: Longs
    """By unit: the round in which it began to wait."""
    repeats: Bools
    """By unit: whether it joins the queue again at the end of the tick."""
    has_repeats: bool = False
    count: int = 0
    round: int = 0
    """Counts the calls of `begin_planning`. A battle makes one a tick, and a raid may make more."""
    is_for_commands: bool = False
    """Whether it holds the units that follow a game's own commands, in place of those that follow the planner."""
    debt: int = 0
    """Work done beyond the budget, by a step that cannot be split. It comes off the next ticks."""
    seen_unit_count: int = 0
    seen_map_version: int = 0


class FieldState(Bundle):
    """What is needed to go on with a field in a later tick. See `resumable_field`."""

    round: int = NONE
    """The round in which it was begun, or NONE if it cannot be resumed."""
    map_version: int = NONE
    unit: int = NONE
    """The unit for which it was begun."""
    range_cells: float = 0.0
    """It leads to the cells from which a unit with this range can hit."""
    is_private: bool = False
    seeded_buildings: int = 0
    work: int = 0
    crowded_out_unit: int = NONE
    """A unit in mid-decision whose private field has shown that it can reach no free position."""


class PlanningContext(Bundle):
    requests: RequestQueue
    field: FieldState
    search: Search
    position_search: PositionSearch
    building_cost: Floats
    """By building: the starting cost of its seeds in the current field, or inf if it has none."""
    inbound: Ints
    """By cell: how many units are on their way to attack from it. Filled only while planning with stacking off."""
    budget: int = WORK_PER_TICK
    field_key: int = NONE
    """Identifies the field in `search`, so that the next unit can reuse it."""
    field_tick: int = NONE
    """The tick in which that field was begun."""

    transient = ("search", "position_search", "building_cost", "inbound")


def new_context(world: World, budget: int = WORK_PER_TICK) -> PlanningContext:
    cells = len(world.site.kind)
    return PlanningContext(
        requests=RequestQueue.zeros(len(world.troops.x)),
        field=FieldState(),
        search=new_search(cells),
        position_search=new_position_search(world.site),
        building_cost=np.zeros(len(world.site.buildings.cell)),
        inbound=ints(cells),
        budget=budget,
    )


def save_context(context: PlanningContext) -> dict[str, Any]:
    """A copy of a context. It holds the field only if a later tick may go on with it."""
    search = context.search
    saved = {"bundle": save_bundle(context), "first": search.first, "end": search.end}
    if context.field.round != NONE:
        saved |= {"search": save_search(search), "building_cost": context.building_cost.copy()}
    return saved


def load_context(context: PlanningContext, saved: dict[str, Any]) -> None:
    search = context.search
    load_bundle(context, saved["bundle"])
    if "search" in saved:
        restore_search(search, saved["search"])
        load_bundle(context, {"building_cost": saved["building_cost"]})
    else:
        # Clearing the last field is counted as work, so its extent is restored even though its costs are not.
        search.costs[search.first : search.end] = math.inf
        search.first = saved["first"]
        search.end = saved["end"]


@inlined
def spend(context: PlanningContext, work: int) -> None:
    context.search.work += work


@inlined
def has_budget(context: PlanningContext) -> bool:
    return context.search.work < context.budget


@inlined
def request_decision(requests: RequestQueue, unit: int) -> None:
    """Put a unit in the queue, unless it is there already."""
    if not requests.waiting[unit] or not requests.listed[unit]:
        requests.made_in_round[unit] = requests.round
        requests.unfinished_work[unit] = 0
    requests.waiting[unit] = True
    if not requests.listed[unit]:
        requests.queue[requests.count] = unit
        requests.listed[unit] = True
        requests.count += 1


@inlined
def request_again(requests: RequestQueue, unit: int) -> None:
    """Have a unit that has just been served join the back of the queue at the end of the tick."""
    requests.repeats[unit] = True
    requests.has_repeats = True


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
    requests.round += 1
    context.search.work = requests.debt
    if context.field.round == NONE:
        forget_field(context)
    else:
        begin_batch(world.routes)  # The pool may have been compacted since the field's last routes were laid.
    return first_new_unit, map_changed


@inlined
def forget_field(context: PlanningContext) -> None:
    """Stop the field in `context.search` from being reused."""
    context.field_key = NONE
    context.field_tick = NONE
    context.field.round = NONE


@inlined
def is_planned_attacker(troops: UnitTable, unit: int) -> bool:
    """Whether a unit follows the planner and can do damage."""
    return follows_planner(troops, unit) and can_attack(troops, unit)


@inlined
def needs_decision(world: World, context: PlanningContext, unit: int) -> bool:
    is_commanded = world.troops.command[unit] != BY_PLANNER
    is_in_charge = is_alive(world.troops, unit) and is_commanded == context.requests.is_for_commands
    return context.requests.waiting[unit] and is_in_charge


@inlined
def mark_unfinished(context: PlanningContext, unit: int, work_before: int) -> None:
    """Note that a unit's decision has run out of budget. The unit keeps its place in the queue."""
    context.requests.unfinished_work[unit] += context.search.work - work_before


@inlined
def mark_served(context: PlanningContext, unit: int, work_before: int) -> None:
    requests = context.requests
    requests.waiting[unit] = False
    requests.work[unit] = requests.unfinished_work[unit] + context.search.work - work_before
    requests.unfinished_work[unit] = 0


@helper
def _queue_repeats(world: World, requests: RequestQueue) -> None:
    """These requests count as the next round's, so that no field of this one serves them."""
    requests.has_repeats = False
    for unit in range(world.troops.count):
        if requests.repeats[unit]:
            requests.repeats[unit] = False
            request_decision(requests, unit)
            requests.made_in_round[unit] = requests.round + 1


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
    if kept == 0 or context.field_key == NONE:
        forget_field(context)
    if requests.has_repeats:
        _queue_repeats(world, requests)
    requests.debt = max(0, context.search.work - context.budget)
    return requests.count > 0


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
            if cost < best_cost - TIE_CELLS:
                best_cell = cell
                best_cost = cost
    spend(context, 2)
    if best_cell == NONE:
        return NONE, math.inf
    return best_cell, best_cost
