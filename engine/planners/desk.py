"""What the planners share: search buffers, the work budget, and the queue of units that wait for a decision."""

import math

import numpy as np

from engine.grid.graph import Graph
from engine.kernels import NONE, Bools, Bundle, Floats, Ints, Longs, helper, inlined, ints
from engine.nav.dijkstra import UNLIMITED, Search, expand, new_search
from engine.nav.pricing import Pricing
from engine.sim.orders import start_count, start_option
from engine.sim.troops import is_alive
from engine.sim.world import World

WORK_PER_TICK = 80_000
"""The budget, in cells settled. Other work is counted at about what it costs beside that."""


class Turns(Bundle):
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


class Desk(Bundle):
    turns: Turns
    search: Search
    building_cost: Floats
    """The starting cost of each building's seeds in the current field; inf if it has none."""
    heading: Ints
    """With stacking off, while planning: how many units are on their way to attack from each cell."""
    budget: int = WORK_PER_TICK
    field_key: int = NONE
    """What the field in `search` is for, so that the next unit may use it too. It never outlives the tick."""
    field_tick: int = NONE
    """The tick in which that field was begun."""

    transient = ("search", "building_cost", "heading")


def new_desk(world: World) -> Desk:
    units, cells = len(world.troops.x), len(world.site.kind)
    turns = Turns(ints(units), np.zeros(units, np.bool_), np.zeros(units, np.bool_), np.zeros(units, np.int64))
    return Desk(turns, new_search(cells), np.zeros(len(world.site.buildings.cell)), ints(cells))


@inlined
def spend(desk: Desk, work: int) -> None:
    desk.search.work += work


@inlined
def has_budget(desk: Desk) -> bool:
    return desk.search.work < desk.budget


@inlined
def ask(turns: Turns, unit: int) -> None:
    """Put a unit in the queue, unless it is there already."""
    turns.waiting[unit] = True
    if not turns.listed[unit]:
        turns.queue[turns.count], turns.listed[unit] = unit, True
        turns.count += 1


@helper
def open_tick(world: World, desk: Desk) -> tuple[int, bool]:
    """Start a tick's planning. Returns the first newcomer's id, and whether the map has changed since the last."""
    turns = desk.turns
    newcomers, changed = turns.seen_landed, turns.seen_version != world.site.version
    for unit in range(newcomers, world.troops.landed):
        turns.waiting[unit], turns.listed[unit], turns.work[unit] = False, False, 0
    turns.seen_landed, turns.seen_version = world.troops.landed, world.site.version
    desk.search.work, desk.field_key, desk.field_tick = turns.debt, NONE, NONE
    return newcomers, changed


@inlined
def take_request(world: World, unit: int) -> bool:
    """Whether a unit has asked for an order since the last call."""
    asking, world.troops.asking[unit] = world.troops.asking[unit], False
    return asking


@inlined
def is_due(world: World, desk: Desk, unit: int) -> bool:
    return desk.turns.waiting[unit] and is_alive(world.troops, unit)


@inlined
def served(desk: Desk, unit: int, work_before: int) -> None:
    desk.turns.waiting[unit], desk.turns.work[unit] = False, desk.search.work - work_before


@helper
def close_tick(world: World, desk: Desk) -> bool:
    """End a tick's planning. Returns whether any unit is still waiting."""
    turns, kept = desk.turns, 0
    for unit in turns.queue[: turns.count]:
        turns.listed[unit] = is_due(world, desk, unit)
        turns.queue[kept] = unit
        kept += turns.listed[unit]
    turns.count, turns.debt = kept, max(0, desk.search.work - desk.budget)
    return kept > 0


@inlined
def count_heading(world: World, desk: Desk, unit: int, change: int) -> None:
    """Add a unit to `desk.heading`, or take it out. One that holds a position at its target is heading nowhere."""
    troops = world.troops
    if not world.stacking and troops.goal[unit] != NONE and troops.dps[unit] > 0:
        desk.heading[troops.goal[unit]] += change * (troops.engaged[unit] != troops.target[unit])


@helper
def count_all_heading(world: World, desk: Desk, change: int) -> None:
    if not world.stacking and desk.turns.count > 0:
        for unit in range(world.troops.landed):
            count_heading(world, desk, unit, change)


@inlined
def is_free_for(world: World, desk: Desk, cell: int, unit: int) -> bool:
    """Whether no other unit holds a cell or is heading for it. The unit must be out of `desk.heading`."""
    return desk.heading[cell] == 0 and (world.holder[cell] == NONE or world.holder[cell] == unit)


@inlined
def best_start(world: World, desk: Desk, pricing: Pricing, unit: int, limit: float) -> tuple[int, float]:
    """`best_start_on` the real map."""
    return best_start_on(world.site.graph, world, desk, pricing, unit, limit)


@helper
def best_start_on(
    graph: Graph, world: World, desk: Desk, pricing: Pricing, unit: int, limit: float
) -> tuple[int, float]:
    """Search until the field reaches a unit. Returns the cell to start from and the whole cost, or NONE and inf.

    Costs of `limit` and more are not searched for.
    """
    best_cell, best_cost = NONE, limit
    for option in range(start_count(world, unit)):
        cell, lead = start_option(world, unit, option)
        if lead < best_cost:
            expand(desk.search, graph, pricing, cell, best_cost - lead, UNLIMITED)
            if lead + desk.search.costs[cell] < best_cost - 1e-9:
                best_cell, best_cost = cell, lead + desk.search.costs[cell]
    spend(desk, 2)
    return best_cell, math.inf if best_cell == NONE else best_cost
