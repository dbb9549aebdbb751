"""A* between two cells, walls included, on the same queue and cost model as the Dijkstra."""

import math

from engine.grid.graph import Graph, can_move, xy_of
from engine.grid.neighbours import DIRECTIONS
from engine.kernels import Ints, inlined, kernel
from engine.nav.descent import TIE, descend
from engine.nav.dijkstra import Search, begin, touch
from engine.nav.frontier import defer, get, lowest_key, next_bucket, open_window, push
from engine.nav.pricing import Pricing, toll

_BUCKETS_A_STEP = 4
"""Estimates crowd far closer than costs do. Narrow buckets keep cells from being expanded out of turn, and again."""


@inlined
def _octile(dx: int, dy: int) -> float:
    return max(abs(dx), abs(dy)) + (math.sqrt(2) - 1) * min(abs(dx), abs(dy))


@inlined
def _estimate(graph: Graph, cell: int, start: int, cheapest_step: float) -> float:
    (x, y), (start_x, start_y) = xy_of(graph, cell), xy_of(graph, start)
    return _octile(x - start_x, y - start_y) * cheapest_step


@inlined
def _expand(search: Search, graph: Graph, pricing: Pricing, cell: int, start: int, cheapest_step: float) -> None:
    inside = search.costs[cell] + toll(graph, pricing, cell)
    window = open_window(search.frontier)
    touch(search, cell - graph.stride - 1, cell + graph.stride + 2)
    for k in range(DIRECTIONS):
        neighbour = cell + graph.neighbours.offset[k]
        cost = inside + graph.neighbours.length[k] * graph.cost[cell]
        if cost * TIE < search.costs[neighbour] and can_move(graph, cell, k):
            search.costs[neighbour] = cost
            key = cost + _estimate(graph, neighbour, start, cheapest_step)
            push(search.frontier, window, key, neighbour, True)


@kernel
def astar(
    search: Search, graph: Graph, pricing: Pricing, ends: tuple[int, int], cheapest_step: float, route: Ints
) -> int:
    """Write the cheapest route into `route` and return its number of cells, or 0 if there is none.

    It searches from the goal, so `search.costs[start]` is the route's cost.
    """
    start, goal = ends
    frontier = search.frontier
    begin(search, cheapest_step / _BUCKETS_A_STEP)
    search.costs[goal] = 0.0
    touch(search, goal, goal + 1)
    defer(frontier, _estimate(graph, goal, start, cheapest_step), goal)
    while True:
        slot = next_bucket(frontier)
        if slot < 0 or lowest_key(frontier) * TIE >= search.costs[start]:
            break
        frontier.fill[slot] -= 1  # newest first, which runs straight at the start among equals
        key, cell = get(frontier.ring, slot * frontier.room + frontier.fill[slot])
        current = key == search.costs[cell] + _estimate(graph, cell, start, cheapest_step)
        if current and key * TIE < search.costs[start]:
            _expand(search, graph, pricing, cell, start, cheapest_step)
            search.work += 1
    return descend(graph, pricing, search.costs, start, route) if search.costs[start] < math.inf else 0
