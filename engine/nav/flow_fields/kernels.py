"""The kernels of a flow field: filling it, and reading steps off it."""

import math

from engine.grid.graph import can_move
from engine.grid.kinds import PASSABLE
from engine.grid.lattice import index_at, point_of
from engine.grid.neighbours import DIRECTIONS
from engine.kernels import NONE, Floats, FloatTable, Ints, IntTable, helper, inlined, kernel, unsigned
from engine.nav.flow_fields.repair import repair
from engine.nav.maps.search_graph import SearchGraph, step_cost_or_inf
from engine.nav.pricing import Pricing, priced_in_seconds, wall_cost
from engine.nav.search.bucket_queue import get, lowest_key, next_bucket, open_window, push
from engine.nav.search.descent import TIE
from engine.nav.search.dijkstra import UNLIMITED, Search, begin, expand, mark_dirty, seed, take_batch

_NEXT_FLOAT = 1 + 2.0**-52
"""Multiplying a cost by this raises it by one or two of the smallest amounts possible."""
_MAX_STEPS_IN_A_COST = 2.0**50
"""In a cost of more than this many steps, one more step may be lost in the rounding."""


@inlined
def _cost_between(search_graph: SearchGraph, pricing: Pricing, cell: int, k: int, forward: bool) -> float:
    """The cost of the step from a cell in direction k, or of the step back. It is inf if that is not allowed."""
    source = cell if forward else cell + search_graph.graph.neighbours.offset[unsigned(k)]
    direction = k if forward else search_graph.lattice.opposite[unsigned(k)]
    return step_cost_or_inf(search_graph, pricing, source, direction)


@helper
def _expand_by_steps(search: Search, search_graph: SearchGraph, pricing: Pricing, limit: float, outward: bool) -> None:
    """Like `expand`, but slower, since it prices each step by itself. Every step raises the cost, however large."""
    frontier = search.frontier
    while True:
        slot = next_bucket(frontier)
        if slot < 0 or lowest_key(frontier) > limit:
            break
        count = take_batch(search, slot)
        window = open_window(frontier)
        for i in range(count):
            here, cell = get(search.batch, i)
            for k in range(search_graph.lattice.directions):
                neighbour = cell + search_graph.graph.neighbours.offset[unsigned(k)]
                if search.costs[unsigned(neighbour)] > here and can_move(search_graph.graph, cell, k):
                    cost = max(here + _cost_between(search_graph, pricing, cell, k, outward), here * _NEXT_FLOAT)
                    if cost < search.costs[unsigned(neighbour)]:
                        search.costs[unsigned(neighbour)] = cost
                        push(frontier, window, cost, neighbour, True)


@inlined
def value_of(values: Floats, index: int) -> float:
    """A goal's starting value. Goals that all start at 0 have no array of them."""
    return values[index] if len(values) else 0.0


@helper
def _seed_goals(search: Search, search_graph: SearchGraph, pricing: Pricing, goals: Ints, values: Floats) -> None:
    mark_dirty(search, 0, len(search.costs))
    begin(search, search_graph.cheapest_step)
    mark_dirty(search, 0, len(search.costs))
    for index in range(len(goals)):
        if goals[index] != NONE and wall_cost(search_graph.graph, pricing, goals[index]) < math.inf:
            seed(search, goals[index], value_of(values, index))


@helper
def _store_costs(search_graph: SearchGraph, found: Floats, costs: Floats, hide_walls: bool, limit: float) -> None:
    """Copy a search's costs, without those over the limit and those of walls that cannot be entered."""
    access = search_graph.graph.access
    if hide_walls or limit < math.inf:
        for cell in range(len(costs)):
            hidden = (found[cell] > limit) | (hide_walls & (access[cell] != PASSABLE))
            costs[cell] = math.inf if hidden else found[cell]
    elif found.ctypes.data != costs.ctypes.data:
        for cell in range(len(costs)):
            costs[cell] = found[cell]


@kernel
def compute_field(
    search: Search,
    search_graph: SearchGraph,
    costs: Floats,
    goals: Ints,
    values: Floats,
    speed: float,
    dps: float,
    limit: float,
    outward: bool,
) -> None:
    """Compute a field in `search.costs` and leave it in `costs`, which may be the same array.

    `values` and `limit` are in cells, and at least 0.
    """
    pricing = priced_in_seconds(speed, dps)
    by_steps = outward or len(search_graph.factors) > 0 or (dps > 0 and len(search_graph.walls_ahead.hp) > 0)
    if not by_steps:
        _seed_goals(search, search_graph, pricing, goals, values)
        expand(search, search_graph.graph, pricing, NONE, limit * TIE, UNLIMITED)
        # Where a step is lost, neighbours cost the same, and nothing would say which of them leads on.
        by_steps = min(lowest_key(search.frontier), limit) > _MAX_STEPS_IN_A_COST * search_graph.cheapest_step
    if by_steps:
        _seed_goals(search, search_graph, pricing, goals, values)
        _expand_by_steps(search, search_graph, pricing, limit * TIE, outward)
    _store_costs(search_graph, search.costs, costs, dps == 0 and search_graph.has_walls, limit * TIE)


@kernel
def repair_field(
    search: Search, search_graph: SearchGraph, edited: Ints, speed: float, dps: float, spare: Ints
) -> None:
    """Repair the field in `search.costs`, which the fast search computed from goals at 0, with no limit."""
    repair(search, search_graph.graph, priced_in_seconds(speed, dps), edited, search_graph.cheapest_step, spare)
    if dps == 0 and search_graph.has_walls:
        _store_costs(search_graph, search.costs, search.costs, True, math.inf)


@kernel
def convert_to_seconds(
    search_graph: SearchGraph, costs: Floats, speed: float, offset: float, table: FloatTable
) -> None:
    for y in range(search_graph.lattice.height):
        for x in range(search_graph.lattice.width):
            table[y, x] = costs[unsigned(index_at(search_graph.lattice, x, y))] / speed + offset


@helper
def best_step(
    search_graph: SearchGraph, pricing: Pricing, costs: Floats, cell: int, outward: bool
) -> tuple[int, float]:
    """The direction of the next step or NONE, and the cost from here. It also leads out of a cell that cannot be
    entered. In an outward field it leads back along the way that came here.
    """
    here = costs[cell]
    best = NONE
    best_cost = math.inf
    if here == math.inf and wall_cost(search_graph.graph, pricing, cell) < math.inf:
        return NONE, here
    for k in range(DIRECTIONS):
        there = costs[unsigned(cell + search_graph.graph.neighbours.offset[k])]
        if there < here:
            through = there + _cost_between(search_graph, pricing, cell, k, not outward)
            if through * TIE < best_cost:
                best = k
                best_cost = through
    return (best, min(here, best_cost)) if best_cost <= here * TIE * TIE else (NONE, here)


@kernel
def step_from(
    search_graph: SearchGraph, costs: Floats, cell: int, speed: float, dps: float, outward: bool
) -> tuple[int, float]:
    return best_step(search_graph, priced_in_seconds(speed, dps), costs, cell, outward)


@kernel
def trace_path(
    search_graph: SearchGraph, costs: Floats, cell: int, speed: float, dps: float, outward: bool, points: IntTable
) -> tuple[int, int]:
    """Write the path from a cell to its goal into `points`. Returns its number of cells, and the last one."""
    pricing = priced_in_seconds(speed, dps)
    count = 0
    while True:
        points[count, 0], points[count, 1] = point_of(search_graph.lattice, cell)
        count += 1
        k, _ = best_step(search_graph, pricing, costs, cell, outward)
        if k == NONE:
            return count, cell
        cell += search_graph.graph.neighbours.offset[k]


@kernel
def find_directions(
    search_graph: SearchGraph, costs: Floats, speed: float, dps: float, outward: bool, directions: Ints
) -> None:
    pricing = priced_in_seconds(speed, dps)
    directions[:] = NONE
    for y in range(search_graph.lattice.height):
        for x in range(search_graph.lattice.width):
            cell = index_at(search_graph.lattice, x, y)
            directions[cell], _ = best_step(search_graph, pricing, costs, cell, outward)


@inlined
def _propagate_goal(search_graph: SearchGraph, directions: Ints, nearest_goals: Ints, first: int) -> None:
    """Follow the field to the first cell whose goal is known, and give that goal to the cells on the way."""
    offset = search_graph.graph.neighbours.offset
    end = first
    while nearest_goals[end] == NONE and directions[end] != NONE:
        end += offset[directions[end]]
    while first != end:
        nearest_goals[first] = nearest_goals[end]
        first += offset[directions[first]]


@kernel
def find_nearest_goals(
    search_graph: SearchGraph, costs: Floats, directions: Ints, goals: Ints, values: Floats, nearest_goals: Ints
) -> None:
    """Label each cell with the index in `goals` of the goal that it flows to."""
    nearest_goals[:] = NONE
    for index in range(len(goals) - 1, -1, -1):
        goal = goals[index]
        if goal != NONE and directions[goal] == NONE and costs[goal] == value_of(values, index):
            nearest_goals[goal] = index
    for cell in range(len(nearest_goals)):
        _propagate_goal(search_graph, directions, nearest_goals, cell)
