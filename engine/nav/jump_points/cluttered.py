"""A* for uniform ground that is too cluttered for jumps to pay.

Among scattered obstacles the CPU cannot predict which moves a cell has, nor which of them improve a neighbour. So, as
in the Dijkstra, cells are expanded a batch at a time, in passes that have almost no branch that depends on the map.
"""

from engine.grid.lattice import axial_of, grid_distance
from engine.kernels import helper, inlined, lowest_bit, unsigned
from engine.nav.jump_points.table import JumpTable, successors_of
from engine.nav.maps.search_graph import SearchGraph
from engine.nav.pricing import walls_blocked
from engine.nav.search.astar import CLOSED, SearchResult, start_search, trace_path
from engine.nav.search.bucket_queue import get, lowest_key, next_bucket, open_window, push, put
from engine.nav.search.buffers import MAX_BATCH, Scratch
from engine.nav.search.descent import TIE
from engine.nav.search.dijkstra import mark_dirty


@inlined
def _take_batch(scratch: Scratch, search_graph: SearchGraph, table: JumpTable, slot: int, bound: float) -> int:
    """Close a bucket's newest cells that could still beat `bound`, and note their costs and moves. Returns how many.

    Taking only the newest few breaks ties toward the goal.
    """
    search = scratch.search
    frontier = search.frontier
    fill = frontier.fill[unsigned(slot)]
    left = max(fill - MAX_BATCH, 0)
    frontier.fill[unsigned(slot)] = left
    count = 0
    first = len(search.costs)
    last = 0
    scratch.batch_moves[:] = 0
    for at in range(left, fill):
        key, cell = get(frontier.ring, slot * frontier.bucket_capacity + at)
        arrival = scratch.entered_by[unsigned(cell)]
        wanted = (arrival < CLOSED) & (key * TIE < bound)
        scratch.entered_by[unsigned(cell)] = arrival | wanted * CLOSED
        put(search.batch, count, search.costs[unsigned(cell)], cell)
        moves = successors_of(table, cell, arrival & (CLOSED - 1)) * wanted
        scratch.batch_moves[unsigned(count >> 3)] |= moves << 8 * (count & 7)
        count += wanted
        first = min(first, cell)
        last = max(last, cell)
    mark_dirty(search, first - search_graph.graph.stride - 1, last + search_graph.graph.stride + 2)
    return count


@inlined
def _try_moves(scratch: Scratch, search_graph: SearchGraph, count: int) -> int:
    """Take the noted moves, reading eight cells' bits as one word. Returns how many cells are in `improved`."""
    search = scratch.search
    steps = search_graph.graph.neighbours
    cell_cost = search_graph.cheapest_step
    improved = 0
    for word in range((count + 7) >> 3):
        bits = scratch.batch_moves[unsigned(word)]
        while bits:
            bit = lowest_bit(bits)
            bits &= bits - 1
            k = bit & 7
            cost, cell = get(search.batch, 8 * word + (bit >> 3))
            cost += steps.length[unsigned(k)] * cell_cost
            neighbour = cell + steps.offset[unsigned(k)]
            known = search.costs[unsigned(neighbour)]
            improves = cost * TIE < known
            search.costs[unsigned(neighbour)] = cost if cost < known else known
            arrival = int(scratch.entered_by[unsigned(neighbour)])
            scratch.entered_by[unsigned(neighbour)] = arrival + (k - arrival) * improves
            put(scratch.improved, improved, cost, neighbour)
            improved += improves
    return improved


@inlined
def _queue_improved(scratch: Scratch, search_graph: SearchGraph, count: int, goal: tuple[int, int]) -> None:
    """All keys are worked out first, since each push has to wait until the last one's bucket is known."""
    for i in range(count):
        cost, cell = get(scratch.improved, i)
        q, r = axial_of(search_graph.lattice, cell)
        estimate = grid_distance(search_graph.lattice, q - goal[0], r - goal[1]) * search_graph.cheapest_step
        put(scratch.improved, i, cost + estimate, cell)
    window = open_window(scratch.search.frontier)
    for i in range(count):
        key, cell = get(scratch.improved, i)
        push(scratch.search.frontier, window, key, cell, True)


@helper
def cluttered_path(
    scratch: Scratch, search_graph: SearchGraph, table: JumpTable, start: int, goal: int
) -> SearchResult:
    """Like `shortest_path`, on uniform ground with walls blocked."""
    search = scratch.search
    goal_axial = axial_of(search_graph.lattice, goal)
    start_search(scratch, search_graph, walls_blocked(), start, goal)
    expanded = 0
    while True:
        slot = next_bucket(search.frontier)
        if slot < 0 or lowest_key(search.frontier) * TIE >= search.costs[goal]:
            break
        while search.frontier.fill[unsigned(slot)] > 0:
            count = _take_batch(scratch, search_graph, table, slot, search.costs[unsigned(goal)])
            improved = _try_moves(scratch, search_graph, count)
            _queue_improved(scratch, search_graph, improved, goal_axial)
            expanded += count
    count, cost = trace_path(scratch, search_graph, walls_blocked(), goal)
    return count, cost, expanded
