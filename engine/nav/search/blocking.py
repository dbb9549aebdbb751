"""Whether a way would be left if some cells were blocked. The cells are marked in scratch, so the map is only read."""

import math

from engine.kernels import NONE, Ints, inlined, kernel
from engine.nav.maps.search_graph import SearchGraph, step_cost_or_inf
from engine.nav.pricing import priced_in_seconds
from engine.nav.search.astar import estimate_between
from engine.nav.search.node_search import NodeSearch, close_next, offer, record, restart

_BLOCKED = 1
"""The `via` of a cell that is taken to be blocked."""


@inlined
def _is_seen(nodes: NodeSearch, cell: int) -> bool:
    return nodes.visits[cell]["stamp"] >= nodes.stamp


@inlined
def _is_blocked(nodes: NodeSearch, cell: int) -> bool:
    return _is_seen(nodes, cell) and nodes.visits[cell]["via"] == _BLOCKED


@kernel
def has_way_round(
    nodes: NodeSearch, search_graph: SearchGraph, blocked: Ints, start: int, goal: int, dps: float
) -> bool:
    """Search from a cell that can be entered. Any way will do, so the cell nearest to the goal always goes first."""
    pricing = priced_in_seconds(1.0, dps)
    steps = search_graph.graph.neighbours
    restart(nodes)
    for cell in blocked:
        record(nodes, cell, math.inf, NONE, _BLOCKED)
    if _is_blocked(nodes, start) or _is_blocked(nodes, goal):
        return False
    offer(nodes, start, 0.0, 0.0, NONE, NONE)
    cell = close_next(nodes)
    while cell != goal and cell != NONE:
        for k in range(search_graph.lattice.directions):
            neighbour = cell + steps.offset[k]
            if _is_seen(nodes, neighbour) or step_cost_or_inf(search_graph, pricing, cell, k) == math.inf:
                continue
            flank = steps.flank[k]
            if flank == 0 or not (_is_blocked(nodes, cell + flank) or _is_blocked(nodes, neighbour - flank)):
                offer(nodes, neighbour, 0.0, estimate_between(search_graph, neighbour, goal), cell, NONE)
        cell = close_next(nodes)
    return cell == goal
