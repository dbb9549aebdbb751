"""The kernels of a flow field: filling it, and reading steps off it."""

import math

from engine.grid.kinds import PASSABLE
from engine.grid.lattice import index_at, point_of
from engine.grid.neighbours import DIRECTIONS
from engine.kernels import NONE, Floats, FloatTable, Ints, IntTable, helper, inlined, kernel, unsigned
from engine.nav.flow_fields.repair import repair
from engine.nav.maps.search_graph import SearchGraph, step_cost_or_inf, step_factor
from engine.nav.pricing import Pricing, priced_in_seconds, wall_cost
from engine.nav.search.bucket_queue import get, lowest_key, next_bucket, open_window, push
from engine.nav.search.descent import TIE
from engine.nav.search.dijkstra import UNLIMITED, Search, add_wall_costs, begin, expand, mark_dirty, seed, take_batch


@helper
def _expand_directed(search: Search, search_graph: SearchGraph, pricing: Pricing, limit: float) -> None:
    """Like `expand`, but with step factors. The search runs backward, so a unit steps from neighbour to cell."""
    graph = search_graph.graph
    frontier = search.frontier
    table = search_graph.graph.neighbours
    while True:
        slot = next_bucket(frontier)
        if slot < 0 or lowest_key(frontier) + frontier.width > limit:
            break
        count = take_batch(search, slot)
        add_wall_costs(search, graph, pricing, count)
        window = open_window(frontier)
        for i in range(count):
            entered_cost, cell = get(search.batch, i)
            for k in range(search_graph.lattice.directions):
                neighbour = cell + table.offset[k]
                length = table.length[k] * step_factor(search_graph, neighbour, search_graph.lattice.opposite[k])
                cost = entered_cost + length * graph.cost[cell]
                if cost < search.costs[unsigned(neighbour)] and (graph.moves[cell] >> k) & 1:
                    search.costs[unsigned(neighbour)] = cost
                    push(frontier, window, cost, neighbour, True)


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
    search: Search, search_graph: SearchGraph, costs: Floats, goals: Ints, speed: float, dps: float, limit: float
) -> None:
    """Compute a field in `search.costs` and leave it in `costs`, which may be the same array. `limit` is in cells."""
    pricing = priced_in_seconds(speed, dps)
    mark_dirty(search, 0, len(search.costs))
    begin(search, search_graph.cheapest_step)
    for goal in goals:
        if goal != NONE and wall_cost(search_graph.graph, pricing, goal) < math.inf:
            seed(search, goal, 0.0)
    if len(search_graph.factors):
        _expand_directed(search, search_graph, pricing, limit * TIE)
    else:
        expand(search, search_graph.graph, pricing, NONE, limit * TIE, UNLIMITED)
    _store_costs(search_graph, search.costs, costs, dps == 0 and search_graph.has_walls, limit * TIE)


@kernel
def repair_field(
    search: Search, search_graph: SearchGraph, edited: Ints, speed: float, dps: float, spare: Ints
) -> None:
    """Repair the field in `search.costs`, which has no limit, on a board without step factors."""
    repair(search, search_graph.graph, priced_in_seconds(speed, dps), edited, search_graph.cheapest_step, spare)
    if dps == 0 and search_graph.has_walls:
        _store_costs(search_graph, search.costs, search.costs, True, math.inf)


@kernel
def convert_to_seconds(search_graph: SearchGraph, costs: Floats, speed: float, table: FloatTable) -> None:
    for y in range(search_graph.lattice.height):
        for x in range(search_graph.lattice.width):
            table[y, x] = costs[unsigned(index_at(search_graph.lattice, x, y))] / speed


@helper
def best_step(search_graph: SearchGraph, pricing: Pricing, costs: Floats, cell: int) -> tuple[int, float]:
    """The direction of the next step or NONE, and the cost from here. It also leads out of a cell that cannot be
    entered.
    """
    here = costs[cell]
    best = NONE
    best_cost = math.inf
    if here == math.inf and wall_cost(search_graph.graph, pricing, cell) < math.inf:
        return NONE, here
    for k in range(DIRECTIONS):
        there = costs[unsigned(cell + search_graph.graph.neighbours.offset[k])]
        if there < here:
            through = there + step_cost_or_inf(search_graph, pricing, cell, k)
            if through * TIE < best_cost:
                best = k
                best_cost = through
    return (best, min(here, best_cost)) if best_cost <= here * TIE * TIE else (NONE, here)


@kernel
def step_from(search_graph: SearchGraph, costs: Floats, cell: int, speed: float, dps: float) -> tuple[int, float]:
    return best_step(search_graph, priced_in_seconds(speed, dps), costs, cell)


@kernel
def trace_path(
    search_graph: SearchGraph, costs: Floats, cell: int, speed: float, dps: float, points: IntTable
) -> tuple[int, int]:
    """Write the path from a cell to its goal into `points`. Returns its number of cells, and the last one."""
    pricing = priced_in_seconds(speed, dps)
    count = 0
    while True:
        points[count, 0], points[count, 1] = point_of(search_graph.lattice, cell)
        count += 1
        k, _ = best_step(search_graph, pricing, costs, cell)
        if k == NONE:
            return count, cell
        cell += search_graph.graph.neighbours.offset[k]


@kernel
def find_directions(search_graph: SearchGraph, costs: Floats, speed: float, dps: float, directions: Ints) -> None:
    pricing = priced_in_seconds(speed, dps)
    directions[:] = NONE
    for y in range(search_graph.lattice.height):
        for x in range(search_graph.lattice.width):
            cell = index_at(search_graph.lattice, x, y)
            directions[cell], _ = best_step(search_graph, pricing, costs, cell)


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
    search_graph: SearchGraph, costs: Floats, directions: Ints, goals: Ints, nearest_goals: Ints
) -> None:
    """Label each cell with the index in `goals` of the goal that it flows to."""
    nearest_goals[:] = NONE
    for index in range(len(goals) - 1, -1, -1):
        if goals[index] != NONE and costs[goals[index]] == 0:
            nearest_goals[goals[index]] = index
    for cell in range(len(nearest_goals)):
        _propagate_goal(search_graph, directions, nearest_goals, cell)
