"""A* from one cell to another, on the same queue and cost model as the Dijkstra. It can pause after any cell."""

import math
from typing import TypeAlias

from engine.grid.lattice import open_distance, point_of, spot_of
from engine.grid.neighbours import DIRECTIONS, GROUP
from engine.kernels import NONE, helper, inlined, kernel, lowest_bit, unsigned
from engine.kernels.primitives import undercuts
from engine.nav.maps.search_graph import SearchGraph, step_cost
from engine.nav.pricing import Pricing, priced_in_seconds, toll
from engine.nav.search.bucket_queue import Window, defer, get, lowest_key, next_bucket, open_window, push
from engine.nav.search.buffers import Scratch
from engine.nav.search.canonical_ordering import MASKS
from engine.nav.search.descent import TIE
from engine.nav.search.dijkstra import begin, touch

Found: TypeAlias = tuple[int, float, int]
"""How many of `Scratch.points` are the path (0 for none), its cost in cells, and how many cells were expanded."""

CLOSED = 16
_BUCKETS_A_STEP = 5
"""Estimates crowd far closer than costs do. Narrow buckets keep cells from being expanded out of turn, and again.
With more, the largest rise in one step on plain ground, two diagonals, would fall beyond the queue's ring."""


@inlined
def estimate_between(board: SearchGraph, cell: int, other: int) -> float:
    q, r = spot_of(board.lattice, cell)
    other_q, other_r = spot_of(board.lattice, other)
    return open_distance(board.lattice, q - other_q, r - other_r) * board.cheapest_step


@inlined
def _promising_moves(scratch: Scratch, board: SearchGraph, cell: int, here: float) -> int:
    """The legal moves that could improve a neighbour, were it as cheap as any on the map."""
    offset = board.graph.neighbours.offset
    length = board.graph.neighbours.length
    moves = 0
    for group in (0, GROUP):
        offsets = (offset[group], offset[group + 1], offset[group + 2], offset[group + 3])
        offer = (here + length[group] * board.cheapest_step) * TIE
        moves |= undercuts(scratch.search.costs, cell, offsets, offer) << group
    return moves & board.graph.moves[unsigned(cell)]


@inlined
def _surcharge(board: SearchGraph, neighbour: int, direction: int) -> float:
    if len(board.crowding) == 0:
        return 0.0
    return board.crowding[neighbour] * board.graph.cost[neighbour] * board.graph.neighbours.length[direction]


@inlined
def _expand(
    scratch: Scratch,
    board: SearchGraph,
    pricing: Pricing,
    window: Window,
    cell: int,
    goal: tuple[int, int],
    uniform: bool,
) -> None:
    costs = scratch.search.costs
    lattice = board.lattice
    table = board.graph.neighbours
    cheapest = board.cheapest_step
    here = costs[unsigned(cell)]
    arrival = scratch.came[unsigned(cell)]
    scratch.came[unsigned(cell)] = arrival | CLOSED
    if uniform:
        moves = 0 | board.onward[unsigned(arrival * MASKS + board.graph.moves[unsigned(cell)])]
    else:
        moves = _promising_moves(scratch, board, cell, here)
    q, r = spot_of(lattice, cell)
    while moves:
        k = lowest_bit(moves)
        moves &= moves - 1
        neighbour = cell + table.offset[unsigned(k)]
        if uniform:
            cost = here + table.length[unsigned(k)] * cheapest
        else:
            cost = here + step_cost(board, pricing, cell, k) + _surcharge(board, neighbour, k)
        if cost * TIE < costs[unsigned(neighbour)]:
            costs[unsigned(neighbour)] = cost
            scratch.came[unsigned(neighbour)] = k
            dq, dr = q - goal[0] + lattice.step_q[unsigned(k)], r - goal[1] + lattice.step_r[unsigned(k)]
            push(scratch.search.frontier, window, cost + open_distance(lattice, dq, dr) * cheapest, neighbour, True)


@helper
def set_out(scratch: Scratch, board: SearchGraph, pricing: Pricing, start: int, goal: int) -> None:
    """Begin a search, for `carry_on`."""
    search = scratch.search
    begin(search, board.cheapest_step / _BUCKETS_A_STEP)
    if toll(board.graph, pricing, start) < math.inf and toll(board.graph, pricing, goal) < math.inf:
        search.costs[start] = 0.0
        scratch.came[start] = DIRECTIONS
        touch(search, start, start + 1)
        defer(search.frontier, estimate_between(board, start, goal), start)


@inlined
def _advance(scratch: Scratch, board: SearchGraph, pricing: Pricing, goal: int, budget: int, uniform: bool) -> int:
    search = scratch.search
    frontier = scratch.search.frontier
    goal_spot = spot_of(board.lattice, goal)
    expanded = 0
    first = goal
    last = goal
    while expanded < budget:
        slot = next_bucket(frontier)
        if slot < 0 or lowest_key(frontier) * TIE >= search.costs[goal]:
            break
        window = open_window(frontier)
        while frontier.fill[unsigned(slot)] > 0 and expanded < budget:
            top = frontier.fill[unsigned(slot)] - 1  # newest first, which runs straight at the goal among equals
            frontier.fill[unsigned(slot)] = top
            key, cell = get(frontier.ring, slot * window[3] + top)
            if scratch.came[unsigned(cell)] < CLOSED and key * TIE < search.costs[unsigned(goal)]:
                _expand(scratch, board, pricing, window, cell, goal_spot, uniform)
                expanded = expanded + 1
                first = min(first, cell)
                last = max(last, cell)
    touch(search, first - board.graph.stride - 1, last + board.graph.stride + 2)
    return expanded


@helper
def _trace(scratch: Scratch, board: SearchGraph, pricing: Pricing, end: int) -> tuple[int, float]:
    """Write the way to a cell into `scratch.points`. Returns its number of cells, and its cost without crowding."""
    if scratch.search.costs[end] == math.inf:
        return 0, math.inf
    table = board.graph.neighbours
    cell = end
    count = 1
    cost = 0.0
    scratch.route[0] = end
    while True:
        k = scratch.came[unsigned(cell)] & (CLOSED - 1)
        if k == DIRECTIONS:
            break
        cell -= table.offset[unsigned(k)]
        cost += table.length[unsigned(k)] * board.cheapest_step if board.uniform else step_cost(board, pricing, cell, k)
        scratch.route[unsigned(count)] = cell
        count += 1
    for i in range(count):
        scratch.points[i, 0], scratch.points[i, 1] = point_of(board.lattice, scratch.route[unsigned(count - 1 - i)])
    return count, cost


@helper
def carry_on(scratch: Scratch, board: SearchGraph, pricing: Pricing, goal: int, budget: int) -> Found:
    """Expand up to `budget` cells. If fewer were needed, the search is over and has the cheapest path, if any."""
    if board.uniform:  # a constant in each call, so that each loop is compiled without the other's tests
        expanded = _advance(scratch, board, pricing, goal, budget, True)
    else:
        expanded = _advance(scratch, board, pricing, goal, budget, False)
    count, cost = _trace(scratch, board, pricing, goal) if expanded < budget else (0, math.inf)
    return count, cost, expanded


@inlined
def shortest(scratch: Scratch, board: SearchGraph, pricing: Pricing, start: int, goal: int, budget: int) -> Found:
    set_out(scratch, board, pricing, start, goal)
    return carry_on(scratch, board, pricing, goal, budget)


@kernel
def astar(scratch: Scratch, board: SearchGraph, start: int, goal: int, speed: float, dps: float, budget: int) -> Found:
    """Search for up to `budget` cells. With NONE for a start, it goes on with the last search."""
    pricing = priced_in_seconds(speed, dps)
    if start != NONE:
        set_out(scratch, board, pricing, start, goal)
    return carry_on(scratch, board, pricing, goal, budget)
