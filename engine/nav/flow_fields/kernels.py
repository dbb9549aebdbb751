"""The kernels of a flow field: filling it, and reading steps off it."""

import math

from engine.grid.kinds import PASSABLE
from engine.grid.lattice import index_at, point_of
from engine.grid.neighbours import DIRECTIONS
from engine.kernels import NONE, Floats, FloatTable, Ints, IntTable, helper, inlined, kernel, unsigned
from engine.nav.flow_fields.repair import repair
from engine.nav.maps.search_graph import SearchGraph, factor_of, price_of_step
from engine.nav.pricing import Pricing, priced_in_seconds, toll
from engine.nav.search.bucket_queue import get, lowest_key, next_bucket, open_window, push
from engine.nav.search.descent import TIE
from engine.nav.search.dijkstra import UNLIMITED, Search, add_tolls, begin, expand, seed, take_batch, touch


@helper
def _expand_directed(search: Search, board: SearchGraph, pricing: Pricing, limit: float) -> None:
    """`expand`, with a last pass that prices each step on its own. The walker goes from the neighbour to the cell."""
    graph = board.graph
    frontier = search.frontier
    table = board.graph.neighbours
    while True:
        slot = next_bucket(frontier)
        if slot < 0 or lowest_key(frontier) + frontier.width > limit:
            break
        count = take_batch(search, slot)
        add_tolls(search, graph, pricing, count)
        window = open_window(frontier)
        for i in range(count):
            inside, cell = get(search.batch, i)
            for k in range(board.lattice.directions):
                neighbour = cell + table.offset[k]
                length = table.length[k] * factor_of(board, neighbour, board.lattice.opposite[k])
                cost = inside + length * graph.cost[cell]
                if cost < search.costs[unsigned(neighbour)] and (graph.moves[cell] >> k) & 1:
                    search.costs[unsigned(neighbour)] = cost
                    push(frontier, window, cost, neighbour, True)


@helper
def _keep(board: SearchGraph, found: Floats, costs: Floats, hide_walls: bool, limit: float) -> None:
    """Copy a search's costs, without those over the limit and those of walls that cannot be entered."""
    access = board.graph.access
    if hide_walls or limit < math.inf:
        for cell in range(len(costs)):
            hidden = (found[cell] > limit) | (hide_walls & (access[cell] != PASSABLE))
            costs[cell] = math.inf if hidden else found[cell]
    elif found.ctypes.data != costs.ctypes.data:
        for cell in range(len(costs)):
            costs[cell] = found[cell]


@kernel
def fill(
    search: Search, board: SearchGraph, costs: Floats, goals: Ints, speed: float, dps: float, limit: float
) -> None:
    """Compute a field in `search.costs` and leave it in `costs`, which may be the same array. `limit` is in cells."""
    pricing = priced_in_seconds(speed, dps)
    touch(search, 0, len(search.costs))
    begin(search, board.cheapest_step)
    for goal in goals:
        if goal != NONE and toll(board.graph, pricing, goal) < math.inf:
            seed(search, goal, 0.0)
    if len(board.factors):
        _expand_directed(search, board, pricing, limit * TIE)
    else:
        expand(search, board.graph, pricing, NONE, limit * TIE, UNLIMITED)
    _keep(board, search.costs, costs, dps == 0 and board.has_walls, limit * TIE)


@kernel
def mend(search: Search, board: SearchGraph, edited: Ints, speed: float, dps: float, spare: Ints) -> None:
    """Repair the field in `search.costs`, which has no limit, on a board without step factors."""
    repair(search, board.graph, priced_in_seconds(speed, dps), edited, board.cheapest_step, spare)
    if dps == 0 and board.has_walls:
        _keep(board, search.costs, search.costs, True, math.inf)


@kernel
def in_seconds(board: SearchGraph, costs: Floats, speed: float, table: FloatTable) -> None:
    for y in range(board.lattice.height):
        for x in range(board.lattice.width):
            table[y, x] = costs[unsigned(index_at(board.lattice, x, y))] / speed


@helper
def best_step(board: SearchGraph, pricing: Pricing, costs: Floats, cell: int) -> tuple[int, float]:
    """The direction of the next step, or NONE, and the cost from here. A cell that cannot be entered has a way out."""
    here = costs[cell]
    best = NONE
    least = math.inf
    if here == math.inf and toll(board.graph, pricing, cell) < math.inf:
        return NONE, here
    for k in range(DIRECTIONS):
        there = costs[unsigned(cell + board.graph.neighbours.offset[k])]
        if there < here:
            through = there + price_of_step(board, pricing, cell, k)
            if through * TIE < least:
                best = k
                least = through
    return (best, min(here, least)) if least <= here * TIE * TIE else (NONE, here)


@kernel
def step_from(board: SearchGraph, costs: Floats, cell: int, speed: float, dps: float) -> tuple[int, float]:
    return best_step(board, priced_in_seconds(speed, dps), costs, cell)


@kernel
def follow(board: SearchGraph, costs: Floats, cell: int, speed: float, dps: float, points: IntTable) -> tuple[int, int]:
    """Write the way down from a cell into `points`. Returns how many it has, and the last cell."""
    pricing = priced_in_seconds(speed, dps)
    count = 0
    while True:
        points[count, 0], points[count, 1] = point_of(board.lattice, cell)
        count += 1
        k, _ = best_step(board, pricing, costs, cell)
        if k == NONE:
            return count, cell
        cell += board.graph.neighbours.offset[k]


@kernel
def find_directions(board: SearchGraph, costs: Floats, speed: float, dps: float, directions: Ints) -> None:
    pricing = priced_in_seconds(speed, dps)
    directions[:] = NONE
    for y in range(board.lattice.height):
        for x in range(board.lattice.width):
            cell = index_at(board.lattice, x, y)
            directions[cell], _ = best_step(board, pricing, costs, cell)


@inlined
def _hand_down(board: SearchGraph, directions: Ints, owners: Ints, first: int) -> None:
    offset = board.graph.neighbours.offset
    end = first
    while owners[end] == NONE and directions[end] != NONE:
        end += offset[directions[end]]
    while first != end:
        owners[first] = owners[end]
        first += offset[directions[first]]


@kernel
def find_owners(board: SearchGraph, costs: Floats, directions: Ints, goals: Ints, owners: Ints) -> None:
    """Label each cell with the place in `goals` of the goal that it flows to."""
    owners[:] = NONE
    for place in range(len(goals) - 1, -1, -1):
        if goals[place] != NONE and costs[goals[place]] == 0:
            owners[goals[place]] = place
    for cell in range(len(owners)):
        _hand_down(board, directions, owners, cell)
