"""A map as the library's kernels see it: a graph of any layout, with its step factors and crowding costs."""

import math

import numpy as np

from engine.grid.graph import Graph, can_move, legal_moves
from engine.grid.kinds import BREAKABLE
from engine.grid.lattice import Lattice, index_at
from engine.grid.neighbours import DIRECTIONS
from engine.kernels import Bundle, Floats, Longs, helper, inlined, kernel, unsigned
from engine.nav.pricing import Pricing, entry_cost
from engine.nav.search.canonical_ordering import Ordering


class WallsAhead(Bundle):
    """What a wide unit must break to take a step: the walls that it covers after the step, and did not before."""

    hp: Floats
    """The hit points of the real walls. Empty unless the unit is wide and breaks walls."""
    offsets: Longs
    starts: Longs
    """The cells that a step in direction k newly covers lie at `offsets[starts[k] : starts[k + 1]]` from its start."""


NARROW = WallsAhead(np.empty(0), np.empty(0, np.int64), np.empty(0, np.int64))


class SearchGraph(Bundle):
    graph: Graph
    lattice: Lattice
    factors: Floats
    """At `cell * DIRECTIONS + k`, what multiplies the step from a cell in direction k. Empty if all are 1."""
    crowding: Floats
    """A path group's surcharge on each cell, as a share of its cost. Empty outside a group."""
    ordering: Ordering
    walls_ahead: WallsAhead
    cheapest_step: float = 1.0
    has_walls: bool = False
    uniform: bool = False
    """Whether the map has eight directions, one cost, and no walls, factors or crowding. A* then takes a fast path."""


@inlined
def step_factor(search_graph: SearchGraph, cell: int, direction: int) -> float:
    return search_graph.factors[unsigned(cell * DIRECTIONS + direction)] if len(search_graph.factors) else 1.0


@helper
def _hp_ahead(walls: WallsAhead, cell: int, direction: int) -> float:
    hp = 0.0
    for i in range(walls.starts[direction], walls.starts[direction + 1]):
        hp += walls.hp[cell + walls.offsets[i]]
    return hp


@inlined
def step_cost(search_graph: SearchGraph, pricing: Pricing, cell: int, direction: int) -> float:
    """The whole cost of a step that `can_move` allows."""
    graph = search_graph.graph
    length = graph.neighbours.length[unsigned(direction)] * step_factor(search_graph, cell, direction)
    entered = cell + graph.neighbours.offset[unsigned(direction)]
    if len(search_graph.walls_ahead.hp) and graph.access[entered] == BREAKABLE:
        breaking = pricing.flat + _hp_ahead(search_graph.walls_ahead, cell, direction) * pricing.per_hp[0]
        return breaking + length * graph.cost[entered]
    return entry_cost(graph, pricing, entered, length)


@inlined
def step_cost_or_inf(search_graph: SearchGraph, pricing: Pricing, cell: int, direction: int) -> float:
    """The whole cost of any step; inf if it is not allowed."""
    return (
        step_cost(search_graph, pricing, cell, direction) if can_move(search_graph.graph, cell, direction) else math.inf
    )


@kernel
def refresh_moves(graph: Graph, lattice: Lattice, box: tuple[int, int, int, int]) -> None:
    """Recompute the legal moves in an inclusive box (left, top, right, bottom), which may reach past the map."""
    left, top, right, bottom = box
    for y in range(max(top, 0), min(bottom + 1, lattice.height)):
        for x in range(max(left, 0), min(right + 1, lattice.width)):
            cell = index_at(lattice, x, y)
            graph.moves[cell] = legal_moves(graph, cell)
