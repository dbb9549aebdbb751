"""The one Dijkstra: backward from any number of seeds, with wall prices, on a bucket queue.

Buckets are as wide as the cheapest step. No cell can then improve another in its own bucket, so the order inside a
bucket does not matter and the result is exact. A search can stop early and be taken up again: `begin`, `seed`, then
`expand` as often as needed.
"""

import math
from typing import Any

import numpy as np

from engine.grid.graph import Graph
from engine.grid.kinds import PASSABLE
from engine.grid.neighbours import DIRECTIONS, GROUP_SIZE
from engine.kernels import NONE, Bundle, Bytes, Floats, helper, inlined, lowest_bit, unsigned
from engine.kernels.primitives import undercuts
from engine.nav.pricing import Pricing, wall_cost
from engine.nav.search.bucket_queue import (
    ENTRY,
    BucketQueue,
    Entries,
    get,
    lowest_key,
    new_bucket_queue,
    next_bucket,
    open_window,
    push,
    push_heap,
    put,
    reset,
    restore_queue,
    save_queue,
)

UNLIMITED = 1 << 62


class Search(Bundle):
    """A search's buffers, to be used again and again."""

    costs: Floats
    """From each cell to its cheapest seed, that seed's starting cost included."""
    frontier: BucketQueue
    batch: Entries
    """The bucket that is being settled."""
    improves: Bytes
    """For each cell of the batch, a bit for each direction in which it lowers a neighbour's cost."""
    first: int = 0
    end: int = 0
    """Only the cells from `first` up to `end` hold a cost."""
    work: int = 0
    """Cells settled, over all searches."""


def new_search(cell_count: int) -> Search:
    frontier = new_bucket_queue(cell_count)
    return Search(
        costs=np.full(cell_count, math.inf),
        frontier=frontier,
        batch=np.empty(frontier.bucket_capacity, ENTRY),
        improves=np.empty((frontier.bucket_capacity // 8 + 2) * 8, np.uint8),
    )


def save_search(search: Search) -> dict[str, Any]:
    """A copy of a search as far as it has got, without its unused space."""
    return {
        "costs": search.costs[search.first : search.end].copy(),
        "first": search.first,
        "end": search.end,
        "frontier": save_queue(search.frontier),
    }


def restore_search(search: Search, saved: dict[str, Any]) -> None:
    """Make a search on a map of the same size go on from what `save_search` returned."""
    search.costs[search.first : search.end] = math.inf
    search.first = saved["first"]
    search.end = saved["end"]
    search.costs[search.first : search.end] = saved["costs"]
    restore_queue(search.frontier, saved["frontier"])


@helper
def begin(search: Search, cheapest_step: float) -> None:
    """Forget the last search. No step on the graph may cost less than `cheapest_step`."""
    search.costs[search.first : search.end] = math.inf
    search.first = len(search.costs)
    search.end = 0
    reset(search.frontier, cheapest_step)


@inlined
def mark_dirty(search: Search, first: int, end: int) -> None:
    """Note that these cells may hold a cost, which `begin` must clear."""
    search.first = max(0, min(search.first, first))
    search.end = max(search.end, end)


@inlined
def seed(search: Search, cell: int, cost: float) -> None:
    """Make a cell a goal, with a starting cost."""
    if cost < search.costs[cell]:
        search.costs[cell] = cost
        mark_dirty(search, cell, cell + 1)
        push_heap(search.frontier, cost, cell)


# The CPU cannot predict whether a neighbour improves. So a bucket is settled in several short passes, which count with
# booleans and use bit masks on purpose, to have almost no branch that depends on the map.


@inlined
def take_batch(search: Search, slot: int) -> int:
    """Empty a bucket into `search.batch`, leaving out superseded entries. Returns how many are left."""
    frontier = search.frontier
    count = 0
    start = slot * frontier.bucket_capacity
    end = slot * frontier.bucket_capacity + frontier.fill[slot]
    for at in range(start, end):
        key, cell = get(frontier.ring, at)
        put(search.batch, count, key, cell)
        count += key == search.costs[unsigned(cell)]
    frontier.fill[slot] = 0
    return count


@inlined
def add_wall_costs(search: Search, graph: Graph, pricing: Pricing, count: int) -> None:
    """Turn each key of the batch into the cost of having entered its cell."""
    first = len(search.costs)
    last = 0
    for i in range(count):
        key, cell = get(search.batch, i)
        if graph.access[unsigned(cell)] != PASSABLE:
            put(search.batch, i, key + wall_cost(graph, pricing, cell), cell)
        first = min(first, cell)
        last = max(last, cell)
    mark_dirty(search, first - graph.stride - 1, last + graph.stride + 2)


@inlined
def _find_improvements(search: Search, graph: Graph, group: int, count: int) -> None:
    """Note, for each cell of the batch, the directions of a group in which it lowers a neighbour's cost."""
    offset = graph.neighbours.offset
    length = graph.neighbours.length[group]
    offsets = (offset[group], offset[group + 1], offset[group + 2], offset[group + 3])
    for i in range(count):
        entered_cost, cell = get(search.batch, i)
        better = undercuts(search.costs, cell, offsets, entered_cost + graph.cost[unsigned(cell)] * length)
        search.improves[unsigned(i)] = better & (graph.moves[unsigned(cell)] >> group)
    for i in range(8):
        search.improves[unsigned(count + i)] = 0


@inlined
def _word_at(values: Bytes, first: int) -> int:
    """Eight bytes as one word. This compiles to one load, and `view` would put numba's own path into a wheel."""
    word = 0
    for place in range(8):
        word |= int(values[unsigned(first + place)]) << 8 * place
    return word


@inlined
def _apply_improvements(search: Search, graph: Graph, group: int, count: int) -> None:
    """Visit the noted directions, reading eight cells' bits as one word."""
    window = open_window(search.frontier)
    length = graph.neighbours.length[group]
    for word in range((count + 7) >> 3):
        bits = _word_at(search.improves, 8 * word)
        while bits:
            bit = lowest_bit(bits)
            bits &= bits - 1
            entered_cost, cell = get(search.batch, 8 * word + (bit >> 3))
            cost = entered_cost + graph.cost[unsigned(cell)] * length
            neighbour = cell + graph.neighbours.offset[unsigned(group + (bit & 7))]
            known = search.costs[unsigned(neighbour)]  # Another cell of the batch may have offered less.
            search.costs[unsigned(neighbour)] = cost if cost < known else known
            push(search.frontier, window, cost, neighbour, cost < known)


@helper
def expand(search: Search, graph: Graph, pricing: Pricing, until: int, limit: float, max_cells: int) -> bool:
    """Settle cells until the cost of `until` is final, or all of them if it is NONE.

    It stops sooner once every cost below `limit` is final. Returns False if it had to stop after about `max_cells`.
    """
    frontier = search.frontier
    settled = 0
    while settled < max_cells:
        slot = next_bucket(frontier)
        edge = lowest_key(frontier) + frontier.width
        if slot < 0 or edge > limit or (until != NONE and search.costs[until] < edge):
            break
        count = take_batch(search, slot)
        add_wall_costs(search, graph, pricing, count)
        for group in range(0, DIRECTIONS, GROUP_SIZE):  # Straight steps go first, and rule out most diagonals.
            _find_improvements(search, graph, group, count)
            _apply_improvements(search, graph, group, count)
        settled += count
    search.work += settled
    return settled < max_cells


@inlined
def settle(search: Search, graph: Graph, pricing: Pricing, cell: int) -> float:
    """The final cost of one cell, searching no farther than that needs."""
    expand(search, graph, pricing, cell, math.inf, UNLIMITED)
    return search.costs[cell]


@inlined
def settle_all(search: Search, graph: Graph, pricing: Pricing) -> None:
    expand(search, graph, pricing, NONE, math.inf, UNLIMITED)
