"""What can be hit from where.

Any unit can hit a wall or a building from a passable cell that touches it, corners included. A unit with a range can
also hit from a cell whose centre is within that range of the centre of one of the target's cells. Shots pass over
everything.
"""

from typing import Any

from engine.grid.graph import Graph, can_move, cell_at, on_map, xy_of
from engine.grid.kinds import PASSABLE
from engine.grid.neighbours import DIRECTIONS
from engine.kernels import NONE, helper, inlined
from engine.sim.site import NOWHERE, Site, size_of, target_at

MELEE = 0.0
"""The range of a unit that hits only what it touches."""
_ROUNDING_CELLS = 1e-9
_ROUND_THE_CORNER_CELLS = 2.001
"""Two straight steps, and a little more so that a cell with a direct step wins a tie."""


@inlined
def is_ranged(range_cells: Any) -> Any:
    """Whether a range reaches any cell that does not touch the unit's own. From Python it also takes an array."""
    return range_cells + _ROUNDING_CELLS >= 2


@inlined
def reach_radius(range_cells: float) -> int:
    """How many rows or columns away from a target a unit can be, and still hit it."""
    return max(int(range_cells + _ROUNDING_CELLS), 1)


@inlined
def squared_reach(range_cells: float) -> int:
    """The largest squared distance in cells that a range covers. If two ranges agree in this, they hit the same."""
    return max(int((range_cells + _ROUNDING_CELLS) ** 2), 2)


@helper
def squared_gap(site: Site, cell: int, target: int) -> int:
    """The squared distance from a cell to the nearest cell of a target."""
    x, y = xy_of(site.graph, cell)
    left, top = xy_of(site.graph, target)
    last = size_of(site, target) - 1
    across = max(left - x, x - left - last, 0)
    down = max(top - y, y - top - last, 0)
    return across * across + down * down


@inlined
def is_in_reach(site: Site, cell: int, target: int, range_cells: float) -> bool:
    """Whether a target is near enough to be hit from a cell."""
    return squared_gap(site, cell, target) <= squared_reach(range_cells)


@inlined
def can_hit_from(site: Site, cell: int, target: int, range_cells: float) -> bool:
    """Whether a unit can stand on a cell and hit a target from there."""
    return site.graph.access[cell] == PASSABLE and is_in_reach(site, cell, target, range_cells)


@inlined
def cells_in_reach(range_cells: float) -> int:
    """How many values `index` has in `target_in_reach`."""
    return (2 * reach_radius(range_cells) + 1) ** 2 if is_ranged(range_cells) else DIRECTIONS


@helper
def _target_in_range(site: Site, cell: int, index: int, range_cells: float) -> int:
    radius = reach_radius(range_cells)
    row, column = divmod(index, 2 * radius + 1)
    x, y = xy_of(site.graph, cell)
    is_in_range = (column - radius) ** 2 + (row - radius) ** 2 <= squared_reach(range_cells)
    if not is_in_range or not on_map(site.graph, x + column - radius, y + row - radius):
        return NONE
    return target_at(site, cell_at(site.graph, x + column - radius, y + row - radius))


@inlined
def target_in_reach(site: Site, cell: int, index: int, range_cells: float) -> int:
    """The target on one of the cells that a unit can hit from where it stands, or NONE."""
    if is_ranged(range_cells):
        return _target_in_range(site, cell, index, range_cells)
    return target_at(site, cell + site.graph.neighbours.offset[index])


@inlined
def attack_cell_count(site: Site, target: int, range_cells: float) -> int:
    """How many values `index` has in `attack_cell`."""
    size = size_of(site, target)
    return (size + 2 * reach_radius(range_cells)) ** 2 if is_ranged(range_cells) else 4 * size + 4


@helper
def _firing_cell(site: Site, target: int, index: int, range_cells: float) -> int:
    size = size_of(site, target)
    radius = reach_radius(range_cells)
    row, column = divmod(index, size + 2 * radius)
    across = max(radius - column, column - radius - size + 1, 0)
    down = max(radius - row, row - radius - size + 1, 0)
    left, top = xy_of(site.graph, target)
    is_in_range = 0 < across * across + down * down <= squared_reach(range_cells)
    if not is_in_range or not on_map(site.graph, left + column - radius, top + row - radius):
        return NOWHERE
    return cell_at(site.graph, left + column - radius, top + row - radius)


@inlined
def attack_cell(site: Site, target: int, index: int, range_cells: float) -> int:
    """One of the cells that have a target in reach, in row-major order, whether or not a unit can stand on it.

    For a ranged unit the indices cover a square. Those outside the range give NOWHERE, which is never passable.
    """
    if is_ranged(range_cells):
        return _firing_cell(site, target, index, range_cells)
    size = size_of(site, target)
    stride = site.graph.stride
    corner = target - stride - 1
    past_top_row = index - (size + 2)
    if past_top_row < 0:
        return corner + index
    if past_top_row < 2 * size:
        row = 1 + (past_top_row >> 1)
        column = (past_top_row & 1) * (size + 1)
        return corner + row * stride + column
    return corner + (size + 1) * stride + past_top_row - 2 * size


@inlined
def walk_into_wall(graph: Graph, wall: int, direction: int) -> float:
    """The walk in cells from a wall's neighbour in a direction into the wall's own cell, once it has fallen."""
    return graph.neighbours.length[direction] if can_move(graph, wall, direction) else _ROUND_THE_CORNER_CELLS
