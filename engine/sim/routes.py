"""The pool that holds every unit's route.

A route is a linked list of nodes, one for each cell. To *lay* a route is to add it to the pool. The routes that are
read off one field form a *batch*. Where two of them meet they share the rest of their nodes, so a crowd takes little
memory.
"""

from typing import Any

import numpy as np

from engine.grid.graph import Graph
from engine.kernels import NONE, Bundle, Floats, Ints, helper, inlined, ints, kernel
from engine.nav.pricing import Pricing
from engine.nav.search.descent import next_cell

MAX_ROUTE_NODES = 16_384
"""A longer route is laid a part at a time, so that laying it does not hold up a tick."""


class Routes(Bundle):
    cell: Ints
    next: Ints
    last: Ints
    """For each node: its cell, the next node or NONE, and the cell in which its route ends."""
    node_at: Ints
    """For each cell: its node in the current batch. It is never cleared, so read it through `node_in_batch`."""
    used: int = 0
    batch: int = 0
    """The first node of the current batch."""

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle leaves out the room that is not in use."""
        used = np.s_[: self.used]
        return Routes, (self.cell[used], self.next[used], self.last[used], self.node_at, self.used, self.batch)


def new_routes(cell_count: int) -> Routes:
    return Routes(ints(0), ints(0), ints(0), ints(cell_count))


def make_room(routes: Routes, heads: Ints, count: int, nodes: int) -> None:
    """Make room for this many more nodes. `heads[:count]` are the routes in use, and are updated if they move."""
    if routes.used + nodes > len(routes.cell):
        live = _live_part(routes, heads[:count], routes.used + 2 * nodes)
        routes.cell = live.cell
        routes.next = live.next
        routes.last = live.last
        routes.used = routes.batch = live.used


def compact(routes: Routes, heads: Ints) -> None:
    """Drop the nodes that no route in `heads` leads to. The pool keeps its memory, as fresh pages are slow to touch."""
    live = _live_part(routes, heads, routes.used)
    for own, moved in ((routes.cell, live.cell), (routes.next, live.next), (routes.last, live.last)):
        own[: live.used] = moved[: live.used]
    routes.used = routes.batch = live.used


def _live_part(routes: Routes, heads: Ints, capacity: int) -> Routes:
    """A new pool with only the routes in use. The old pool's nodes are overwritten."""
    # Three arrays and not one, because numpy asks for huge pages from 4 MB up, and touching each clears 2 MB.
    cell, following, last = (np.empty(capacity, np.int32) for _ in range(3))
    live = Routes(cell, following, last, routes.node_at)
    _move_live(routes, heads, live)
    return live


@kernel
def _move_live(old: Routes, heads: Ints, new: Routes) -> None:
    """Copy the nodes that `heads` lead to.

    A node that has moved leaves a forwarding address, so that shared tails stay shared: its `cell` becomes NONE, and
    its `last` the new node.
    """
    for index in range(len(heads)):
        node = heads[index]
        previous = NONE
        while node != NONE:
            moved_before = old.cell[node] == NONE
            if not moved_before:
                old.last[node] = _add(new, old.cell[node], old.last[node])
                old.cell[node] = NONE
            new_node = old.last[node]
            if previous == NONE:
                heads[index] = new_node
            else:
                new.next[previous] = new_node
            if moved_before:
                break
            previous = new_node
            node = old.next[node]


@inlined
def _add(routes: Routes, cell: int, last: int) -> int:
    node = routes.used
    routes.cell[node] = cell
    routes.next[node] = NONE
    routes.last[node] = last
    routes.used += 1
    return node


@inlined
def begin_batch(routes: Routes) -> None:
    """Start a batch. The routes laid from now on come from a new field, so they share nothing with earlier ones."""
    routes.batch = routes.used


@inlined
def node_in_batch(routes: Routes, cell: int) -> int:
    """The node of the current batch that later routes may join in a cell, or NONE."""
    node = routes.node_at[cell]
    return node if routes.batch <= node < routes.used and routes.cell[node] == cell else NONE


@helper
def lay_cells(routes: Routes, cells: Ints) -> int:
    """Lay a route through these cells, in consecutive nodes, and return the first."""
    first = routes.used
    for cell in cells:
        node = _add(routes, cell, cells[-1])
        routes.next[node] = node + 1
        routes.node_at[cell] = NONE  # A stale entry could happen to name this node, and so offer it as a tail.
    routes.next[routes.used - 1] = NONE
    return first


@helper
def lay_shared_cells(routes: Routes, cells: Ints, tail: int) -> int:
    """Lay a route through these cells that goes on at the node `tail`, or NONE. Later routes may share it."""
    if len(cells) == 0:
        return tail
    first = lay_cells(routes, cells)
    routes.next[routes.used - 1] = tail
    for node in range(first, routes.used):
        offer_as_tail(routes, node)
        if tail != NONE:
            routes.last[node] = routes.last[tail]
    return first


@inlined
def offer_as_tail(routes: Routes, node: int) -> None:
    """Let the later routes of this batch that reach this node's cell share it and the nodes after it."""
    routes.node_at[routes.cell[node]] = node


@helper
def lay_descent(routes: Routes, graph: Graph, pricing: Pricing, costs: Floats, start: int) -> int:
    """Lay the route that goes down a field until it reaches a seed or joins this batch. Returns its first node.

    It is cut short after `MAX_ROUTE_NODES`. An order to follow such a route has no target, so the unit asks again.
    """
    first = routes.used
    cell = start
    tail = node_in_batch(routes, start)
    if tail != NONE:
        return tail
    while cell != NONE and tail == NONE and routes.used - first < MAX_ROUTE_NODES:
        node = _add(routes, cell, cell)
        routes.next[node] = node + 1
        offer_as_tail(routes, node)
        cell = next_cell(graph, pricing, costs, cell)
        tail = NONE if cell == NONE else node_in_batch(routes, cell)
    last_new = routes.used - 1
    routes.next[last_new] = tail
    routes.last[first : routes.used] = routes.last[last_new if tail == NONE else tail]
    return first
