"""What can be hit from where: a wall or a building, from any passable cell that touches it, corners included."""

from engine.grid.graph import Graph, can_move, xy_of
from engine.grid.kinds import PASSABLE
from engine.grid.neighbours import DIRECTIONS
from engine.kernels import helper, inlined
from engine.sim.site import Site, size_of, target_at

CELLS_IN_REACH = DIRECTIONS
"""How many cells a unit can hit from where it stands."""
_ROUND_THE_CORNER_CELLS = 2.001
"""Two straight steps, and a little more so that a cell with a direct step wins a tie."""


@helper
def is_in_reach(site: Site, cell: int, target: int) -> bool:
    """Whether a target is near enough to be hit from a cell."""
    x, y = xy_of(site.graph, cell)
    left, top = xy_of(site.graph, target)
    size = size_of(site, target)
    return left - 1 <= x <= left + size and top - 1 <= y <= top + size


@inlined
def can_hit_from(site: Site, cell: int, target: int) -> bool:
    """Whether a unit can stand on a cell and hit a target from there."""
    return site.graph.access[cell] == PASSABLE and is_in_reach(site, cell, target)


@inlined
def target_in_reach(site: Site, cell: int, index: int) -> int:
    """The target on one of the `CELLS_IN_REACH` of a cell, or NONE."""
    return target_at(site, cell + site.graph.neighbours.offset[index])


@inlined
def attack_cell_count(site: Site, target: int) -> int:
    """How many cells have a target in reach, whether or not a unit can stand on them."""
    return 4 * size_of(site, target) + 4


@inlined
def attack_cell(site: Site, target: int, index: int) -> int:
    """One of those cells, in row-major order."""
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
