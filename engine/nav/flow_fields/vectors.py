"""Flow vectors: a heading for a unit anywhere in a cell. It can have any angle, yet never leads into an obstacle."""

import math

from engine.grid.kinds import PASSABLE
from engine.grid.lattice import axial_of, axial_under, grid_distance, index_at, world_offset, xy_from_axial
from engine.kernels import NONE, Bundle, Floats, FloatTable, Ints, helper, inlined, kernel
from engine.nav.flow_fields.kernels import best_step
from engine.nav.maps.search_graph import SearchGraph, step_cost_or_inf
from engine.nav.pricing import Pricing, priced_in_seconds

_EPSILON = 1e-9
_MIN_AGREEMENT = 0.5
"""If the cosine between a blend and the best step is lower, the blended steps have cancelled out, as at a fork."""
CACHE_COLUMNS = 4
_X, _Y, _BEST, _UPDATE = range(CACHE_COLUMNS)


class VectorField(Bundle):
    """A field as the vectors read it."""

    search_graph: SearchGraph
    costs: Floats
    goals: Ints
    nearest_goals: Ints
    """Each cell's index into `goals`. It is empty if there is only one goal."""
    cache: FloatTable
    """A row per cell, filled when a unit first stands there. Its columns are `_X` to `_UPDATE`."""
    speed: float
    dps: float
    update: int = 0
    """The field's version, counted from 1. A cached row from another version is stale."""


@inlined
def _normalised(x: float, y: float) -> tuple[float, float]:
    length = math.sqrt(x * x + y * y)
    return (x / length, y / length) if length > _EPSILON else (0.0, 0.0)


@inlined
def _step_vector(search_graph: SearchGraph, direction: int) -> tuple[float, float]:
    return world_offset(
        search_graph.lattice, search_graph.lattice.step_q[direction], search_graph.lattice.step_r[direction]
    )


@inlined
def _is_diagonal(search_graph: SearchGraph, direction: int) -> bool:
    return search_graph.graph.neighbours.length[direction] > 1


@helper
def _heading(field: VectorField, pricing: Pricing, cell: int) -> tuple[float, float]:
    """Point straight at the goal if nothing delays the walk there. Otherwise blend the downhill steps by what they
    save.
    """
    search_graph = field.search_graph
    lattice = field.search_graph.lattice
    here = field.costs[cell]
    goal = field.goals[field.nearest_goals[cell] if len(field.nearest_goals) else 0]
    q, r = axial_of(lattice, cell)
    goal_q, goal_r = axial_of(lattice, goal)
    way = here - field.costs[goal]
    if abs(way - grid_distance(lattice, goal_q - q, goal_r - r) * search_graph.graph.cost[cell]) <= way * _EPSILON:
        x, y = world_offset(lattice, goal_q - q, goal_r - r)
        return _normalised(x, y)
    x = y = 0.0
    for k in range(lattice.directions):
        saving = here - field.costs[cell + search_graph.graph.neighbours.offset[k]]
        if saving > 0:
            weight = (
                saving / step_cost_or_inf(search_graph, pricing, cell, k)
            ) ** 2 / search_graph.graph.neighbours.length[k]
            dx, dy = _step_vector(search_graph, k)
            x, y = x + weight * dx, y + weight * dy
    return _normalised(x, y)


@helper
def _is_safe(field: VectorField, pricing: Pricing, cell: int, best: int, x: float, y: float) -> bool:
    """Whether every cell that a heading can lead into is open, no farther from the goal, and no more expensive."""
    search_graph = field.search_graph
    graph = field.search_graph.graph
    max_cost = max(graph.cost[cell], graph.cost[cell + graph.neighbours.offset[best]])
    for k in range(search_graph.lattice.directions):
        dx, dy = _step_vector(search_graph, k)
        neighbour = cell + graph.neighbours.offset[k]
        ahead = min(x * dx, y * dy) if _is_diagonal(search_graph, k) else x * dx + y * dy
        if ahead > _EPSILON and not (
            graph.access[neighbour] == PASSABLE
            and graph.cost[neighbour] <= max_cost
            and field.costs[neighbour] <= field.costs[cell] + max_cost * _EPSILON
            and step_cost_or_inf(search_graph, pricing, cell, k) < math.inf
        ):
            return False
    return True


@helper
def _cache_cell(field: VectorField, pricing: Pricing, cell: int) -> None:
    """Cache a cell's best step and its heading. The heading is (0, 0) unless it is safe from anywhere in the cell."""
    search_graph = field.search_graph
    k, _ = best_step(field.search_graph, pricing, field.costs, cell, False)
    x = y = 0.0
    if (
        k != NONE
        and field.costs[cell] < math.inf
        and (len(field.nearest_goals) == 0 or field.nearest_goals[cell] != NONE)
    ):
        x, y = _heading(field, pricing, cell)
        step_x, step_y = _step_vector(search_graph, k)
        agreement = (x * step_x + y * step_y) / search_graph.graph.neighbours.length[k]
        if not (agreement >= _MIN_AGREEMENT and _is_safe(field, pricing, cell, k, x, y)):
            x = y = 0.0
    field.cache[cell, _X] = x
    field.cache[cell, _Y] = y
    field.cache[cell, _BEST] = k
    field.cache[cell, _UPDATE] = field.update


@inlined
def _vector(field: VectorField, pricing: Pricing, cell: int, off_x: float, off_y: float) -> tuple[float, float]:
    """The vector for a unit this far from a cell's centre."""
    if field.cache[cell, _UPDATE] != field.update:
        _cache_cell(field, pricing, cell)
    search_graph = field.search_graph
    x, y = field.cache[cell, _X], field.cache[cell, _Y]
    k = int(field.cache[cell, _BEST])
    if x or y or k == NONE:
        return x, y
    step_x, step_y = _step_vector(search_graph, k)
    # A diagonal is taken through the very corner, so that the unit strays into neither flank.
    share = 0.5 if _is_diagonal(search_graph, k) else 1.0
    x, y = _normalised(share * step_x - off_x, share * step_y - off_y)
    return (x, y) if x or y else _normalised(step_x, step_y)


@kernel
def find_vectors(field: VectorField, positions: FloatTable, spacing: float, vectors: FloatTable) -> None:
    lattice = field.search_graph.lattice
    pricing = priced_in_seconds(field.speed, field.dps)
    for i in range(len(positions)):
        x, y = positions[i, 0] / spacing, positions[i, 1] / spacing
        vectors[i, 0] = vectors[i, 1] = 0.0
        if -1 < x < lattice.width + 1 and -1 < y < lattice.height + 1:
            q, r = axial_under(lattice, x, y)
            column, row = xy_from_axial(lattice, q, r)
            centre_x, centre_y = world_offset(lattice, q, r)
            if 0 <= column < lattice.width and 0 <= row < lattice.height:
                cell = index_at(lattice, column, row)
                vectors[i, 0], vectors[i, 1] = _vector(field, pricing, cell, x - centre_x - 0.5, y - centre_y - 0.5)
