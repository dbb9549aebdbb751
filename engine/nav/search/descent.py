"""Reading routes off a field of costs. Searches store no directions: the next step is the neighbour that explains
a cell's cost, which also makes ties independent of the order in which cells were settled."""

import math

from engine.grid.graph import Graph, can_move
from engine.grid.neighbours import DIRECTIONS
from engine.kernels import NONE, Floats, Ints, helper, inlined
from engine.nav.pricing import Pricing, entry_cost

TIE = 1 + 1e-12
"""Costs within this factor are equal; they differ only by the order of their sums."""


@inlined
def next_cell(graph: Graph, pricing: Pricing, costs: Floats, cell: int) -> int:
    """The next step from a cell, with ties going to the first in row-major order. NONE at a seed or a dead end."""
    here = costs[cell]
    best = NONE
    if here == math.inf:
        return NONE
    for k in range(DIRECTIONS):
        neighbour = cell + graph.neighbours.offset[k]
        if costs[neighbour] < here and can_move(graph, cell, k) and (best == NONE or neighbour < best):
            through = costs[neighbour] + entry_cost(graph, pricing, neighbour, graph.neighbours.length[k])
            if through <= here * TIE:
                best = neighbour
    return best


@helper
def descend(graph: Graph, pricing: Pricing, costs: Floats, start: int, route: Ints) -> int:
    """Write the cells from `start` to its seed into `route`, and return how many there are."""
    count = 0
    cell = start
    while cell != NONE:
        route[count] = cell
        count += 1
        cell = next_cell(graph, pricing, costs, cell)
    return count
