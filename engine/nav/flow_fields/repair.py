"""Repairs a field after cells have changed, touching only the part that depended on them."""

import math

from engine.grid.graph import Graph, can_move
from engine.grid.kinds import BLOCKED
from engine.grid.neighbours import DIRECTIONS
from engine.kernels import Floats, Ints, helper, inlined
from engine.nav.pricing import Pricing, entry_cost
from engine.nav.search.bucket_queue import reset
from engine.nav.search.descent import TIE
from engine.nav.search.dijkstra import Search, seed, settle_all


@helper
def cost_via_neighbours(graph: Graph, pricing: Pricing, costs: Floats, cell: int) -> float:
    """The least cost that a cell's neighbours offer it."""
    best = math.inf
    if graph.access[cell] != BLOCKED:
        for k in range(DIRECTIONS):
            if can_move(graph, cell, k):
                neighbour = cell + graph.neighbours.offset[k]
                best = min(best, costs[neighbour] + entry_cost(graph, pricing, neighbour, graph.neighbours.length[k]))
    return best


@inlined
def _invalidate_around(graph: Graph, pricing: Pricing, costs: Floats, centre: int, cleared: Ints, count: int) -> int:
    """Clear each cost at or beside a cell that its neighbours no longer explain. Goals, at 0, stay."""
    for k in range(DIRECTIONS + 1):
        cell = centre + (graph.neighbours.offset[k] if k < DIRECTIONS else 0)
        if 0 < costs[cell] < math.inf and cost_via_neighbours(graph, pricing, costs, cell) > costs[cell] * TIE:
            costs[cell] = math.inf
            cleared[count] = cell
            count += 1
    return count


@helper
def reseed_around(search: Search, graph: Graph, pricing: Pricing, centre: int) -> None:
    """Queue what a cheaper cell improves: itself, and the neighbours that step into it or past its corners."""
    for k in range(DIRECTIONS + 1):
        cell = centre + (graph.neighbours.offset[k] if k < DIRECTIONS else 0)
        seed(search, cell, cost_via_neighbours(graph, pricing, search.costs, cell))


@helper
def repair(search: Search, graph: Graph, pricing: Pricing, changed: Ints, cheapest_step: float, cleared: Ints) -> None:
    """Update a finished field, whose seeds start at 0, after some cells changed their cost.

    First the costs that depended on a cell that is now more expensive are cleared, outward from it. Then the cleared
    cells and those around each change are seeded from their neighbours. `cleared` is scratch, one entry per cell.
    """
    count = 0
    for cell in changed:
        count = _invalidate_around(graph, pricing, search.costs, cell, cleared, count)
    done = 0
    while done < count:
        count = _invalidate_around(graph, pricing, search.costs, cleared[done], cleared, count)
        done += 1
    reset(search.frontier, cheapest_step)
    for cell in cleared[:count]:
        seed(search, cell, cost_via_neighbours(graph, pricing, search.costs, cell))
    for cell in changed:
        reseed_around(search, graph, pricing, cell)
    settle_all(search, graph, pricing)
