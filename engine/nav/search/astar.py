"""A* from one cell to another, on the same queue and cost model as the Dijkstra. It can pause after any cell."""

import math
from typing import TypeAlias

from engine.grid.lattice import axial_of, grid_distance, point_of
from engine.grid.neighbours import DIRECTIONS, GROUP_SIZE
from engine.kernels import NONE, helper, inlined, kernel, lowest_bit, unsigned
from engine.kernels.primitives import undercuts
from engine.nav.maps.search_graph import SearchGraph, step_cost
from engine.nav.pricing import Pricing, priced_in_seconds, wall_cost
from engine.nav.search.bucket_queue import Window, get, lowest_key, next_bucket, open_window, push, push_heap
from engine.nav.search.buffers import Scratch
from engine.nav.search.canonical_ordering import MASKS
from engine.nav.search.descent import TIE
from engine.nav.search.dijkstra import begin, mark_dirty

SearchResult: TypeAlias = tuple[int, float, int]
"""How many of `Scratch.points` are the path (0 for none), its cost in cells, and how many cells were expanded."""

CLOSED = 16
"""The bit of `Scratch.entered_by` that marks an expanded cell. The bits below it hold a direction."""
_BUCKETS_PER_STEP = 5
"""A*'s keys lie much closer together than Dijkstra's, so narrow buckets keep cells from being expanded out of order and
then again. With more, the largest rise in one step on plain ground (two diagonals) would overshoot the ring.
"""
_WITH_TIES = 1 - 1e-9
"""A search ends when its lowest key, times a margin, reaches the goal's cost. This margin also takes in every tie."""


@inlined
def estimate_between(search_graph: SearchGraph, cell: int, other: int) -> float:
    q, r = axial_of(search_graph.lattice, cell)
    other_q, other_r = axial_of(search_graph.lattice, other)
    return grid_distance(search_graph.lattice, q - other_q, r - other_r) * search_graph.cheapest_step


@inlined
def _promising_moves(scratch: Scratch, search_graph: SearchGraph, cell: int, cost_here: float) -> int:
    """The legal moves that could improve a neighbour, if that neighbour were as cheap as any cell on the map."""
    offset = search_graph.graph.neighbours.offset
    length = search_graph.graph.neighbours.length
    moves = 0
    for group in (0, GROUP_SIZE):
        offsets = (offset[group], offset[group + 1], offset[group + 2], offset[group + 3])
        offer = (cost_here + length[group] * search_graph.cheapest_step) * TIE
        moves |= undercuts(scratch.search.costs, cell, offsets, offer) << group
    return moves & search_graph.graph.moves[unsigned(cell)]


@inlined
def _crowding_cost(search_graph: SearchGraph, neighbour: int, direction: int) -> float:
    if len(search_graph.crowding) == 0:
        return 0.0
    return (
        search_graph.crowding[neighbour]
        * search_graph.graph.cost[neighbour]
        * search_graph.graph.neighbours.length[direction]
    )


@inlined
def _expand(
    scratch: Scratch,
    search_graph: SearchGraph,
    pricing: Pricing,
    window: Window,
    cell: int,
    goal: tuple[int, int],
    uniform: bool,
) -> None:
    costs = scratch.search.costs
    lattice = search_graph.lattice
    table = search_graph.graph.neighbours
    cheapest = search_graph.cheapest_step
    cost_here = costs[unsigned(cell)]
    arrival = scratch.entered_by[unsigned(cell)]
    scratch.entered_by[unsigned(cell)] = arrival | CLOSED
    if uniform:
        legal = search_graph.graph.moves[unsigned(cell)]
        # `0 |` widens the byte to the signed integer that the other branch gives.
        moves = 0 | search_graph.ordering.successors[unsigned(arrival * MASKS + legal)]
    else:
        moves = _promising_moves(scratch, search_graph, cell, cost_here)
    q, r = axial_of(lattice, cell)
    while moves:
        k = lowest_bit(moves)
        moves &= moves - 1
        neighbour = cell + table.offset[unsigned(k)]
        if uniform:
            cost = cost_here + table.length[unsigned(k)] * cheapest
        else:
            cost = cost_here + step_cost(search_graph, pricing, cell, k) + _crowding_cost(search_graph, neighbour, k)
        if cost * TIE < costs[unsigned(neighbour)]:
            costs[unsigned(neighbour)] = cost
            scratch.entered_by[unsigned(neighbour)] = k
            dq = q - goal[0] + lattice.step_q[unsigned(k)]
            dr = r - goal[1] + lattice.step_r[unsigned(k)]
            push(scratch.search.frontier, window, cost + grid_distance(lattice, dq, dr) * cheapest, neighbour, True)


@helper
def start_search(scratch: Scratch, search_graph: SearchGraph, pricing: Pricing, start: int, goal: int) -> None:
    """Begin a search, which `resume_search` then runs."""
    search = scratch.search
    begin(search, search_graph.cheapest_step / _BUCKETS_PER_STEP)
    if (
        wall_cost(search_graph.graph, pricing, start) < math.inf
        and wall_cost(search_graph.graph, pricing, goal) < math.inf
    ):
        search.costs[start] = 0.0
        scratch.entered_by[start] = DIRECTIONS
        mark_dirty(search, start, start + 1)
        push_heap(search.frontier, estimate_between(search_graph, start, goal), start)


@inlined
def _advance(
    scratch: Scratch, search_graph: SearchGraph, pricing: Pricing, goal: int, budget: int, margin: float, uniform: bool
) -> int:
    search = scratch.search
    frontier = scratch.search.frontier
    goal_axial = axial_of(search_graph.lattice, goal)
    expanded = 0
    first = goal
    last = goal
    while expanded < budget:
        slot = next_bucket(frontier)
        if slot < 0 or lowest_key(frontier) * margin >= search.costs[goal]:
            break
        window = open_window(frontier)
        while frontier.fill[unsigned(slot)] > 0 and expanded < budget:
            # Taking the newest first breaks ties toward the goal.
            top = frontier.fill[unsigned(slot)] - 1
            frontier.fill[unsigned(slot)] = top
            key, cell = get(frontier.ring, slot * window[3] + top)
            if scratch.entered_by[unsigned(cell)] < CLOSED and key * margin < search.costs[unsigned(goal)]:
                _expand(scratch, search_graph, pricing, window, cell, goal_axial, uniform)
                expanded += 1
                first = min(first, cell)
                last = max(last, cell)
    mark_dirty(search, first - search_graph.graph.stride - 1, last + search_graph.graph.stride + 2)
    return expanded


@helper
def trace_path(scratch: Scratch, search_graph: SearchGraph, pricing: Pricing, end: int) -> tuple[int, float]:
    """Write the path to a cell into `scratch.points`. Returns its number of cells, and its cost without crowding."""
    if scratch.search.costs[end] == math.inf:
        return 0, math.inf
    table = search_graph.graph.neighbours
    cell = end
    count = 1
    cost = 0.0
    scratch.route[0] = end
    while True:
        k = scratch.entered_by[unsigned(cell)] & (CLOSED - 1)
        if k == DIRECTIONS:
            break
        cell -= table.offset[unsigned(k)]
        cost += (
            table.length[unsigned(k)] * search_graph.cheapest_step
            if search_graph.uniform
            else step_cost(search_graph, pricing, cell, k)
        )
        scratch.route[unsigned(count)] = cell
        count += 1
    for i in range(count):
        scratch.points[i, 0], scratch.points[i, 1] = point_of(
            search_graph.lattice, scratch.route[unsigned(count - 1 - i)]
        )
    return count, cost


@helper
def resume_search(
    scratch: Scratch, search_graph: SearchGraph, pricing: Pricing, goal: int, budget: int, margin: float
) -> SearchResult:
    """Expand up to `budget` cells. If fewer were needed, the search is over and has the cheapest path, if any."""
    if search_graph.uniform:  # a constant in each call, so that each loop is compiled without the other's tests
        expanded = _advance(scratch, search_graph, pricing, goal, budget, margin, True)
    else:
        expanded = _advance(scratch, search_graph, pricing, goal, budget, margin, False)
    count, cost = trace_path(scratch, search_graph, pricing, goal) if expanded < budget else (0, math.inf)
    return count, cost, expanded


@inlined
def shortest_path(
    scratch: Scratch, search_graph: SearchGraph, pricing: Pricing, start: int, goal: int, budget: int
) -> SearchResult:
    start_search(scratch, search_graph, pricing, start, goal)
    return resume_search(scratch, search_graph, pricing, goal, budget, TIE)


@kernel
def astar(
    scratch: Scratch,
    search_graph: SearchGraph,
    start: int,
    goal: int,
    speed: float,
    dps: float,
    budget: int,
    all_ties: bool,
) -> SearchResult:
    """Expand up to `budget` cells. If `start` is NONE, it resumes the last search.

    With `all_ties` it goes on until every cell of every cheapest path has its cost.
    """
    pricing = priced_in_seconds(speed, dps)
    if start != NONE:
        start_search(scratch, search_graph, pricing, start, goal)
    return resume_search(scratch, search_graph, pricing, goal, budget, _WITH_TIES if all_ties else TIE)
