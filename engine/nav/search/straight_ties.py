"""Choosing, of all the cheapest paths, the one that keeps nearest to the straight line."""

import math

from engine.grid.lattice import axial_of, point_of, world_offset
from engine.kernels import NONE, inlined, kernel
from engine.nav.maps.search_graph import SearchGraph, step_cost_or_inf
from engine.nav.pricing import priced_in_seconds
from engine.nav.search.buffers import Scratch
from engine.nav.search.descent import TIE
from engine.nav.search.node_search import chain_to, close_next, cost_of, improves, offer, restart


@inlined
def _vector_between(search_graph: SearchGraph, cell: int, other: int) -> tuple[float, float]:
    q, r = axial_of(search_graph.lattice, cell)
    other_q, other_r = axial_of(search_graph.lattice, other)
    return world_offset(search_graph.lattice, other_q - q, other_r - r)


@kernel
def straighten(scratch: Scratch, search_graph: SearchGraph, start: int, goal: int, speed: float, dps: float) -> int:
    """Replace the path that A* has just found with `all_ties`, and return how many cells the new one has.

    A second search runs back from the goal, over only the steps that explain A*'s costs. It minimises the sum of the
    cells' squared distances from the line.
    """
    pricing = priced_in_seconds(speed, dps)
    costs = scratch.search.costs
    nodes = scratch.nodes
    line_x, line_y = _vector_between(search_graph, start, goal)
    restart(nodes)
    offer(nodes, goal, 0.0, 0.0, NONE, NONE)
    cell = close_next(nodes)
    while cell != start and cell != NONE:
        for k in range(search_graph.lattice.directions):
            before = cell - search_graph.graph.neighbours.offset[k]
            if costs[before] == math.inf:
                continue
            if costs[before] + step_cost_or_inf(search_graph, pricing, before, k) <= costs[cell] * TIE * TIE:
                x, y = _vector_between(search_graph, start, before)
                straying = cost_of(nodes, cell) + (x * line_y - y * line_x) ** 2
                if improves(nodes, before, straying):
                    offer(nodes, before, straying, 0.0, cell, NONE)
        cell = close_next(nodes)
    count = chain_to(nodes, cell)
    for i in range(count):
        scratch.points[i, 0], scratch.points[i, 1] = point_of(search_graph.lattice, nodes.chain[count - 1 - i])
    return count
