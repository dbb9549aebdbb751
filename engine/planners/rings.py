"""Square rings of cells, for looking outwards from a cell."""

from engine.grid.graph import Graph, cell_at, on_map, xy_of
from engine.kernels import helper, inlined
from engine.sim.site import NOWHERE


@inlined
def ring_offset(radius: int, index: int) -> tuple[int, int]:
    """The offset of one of the `8 * radius` cells on a ring, clockwise from its top-left corner."""
    side, along = divmod(index, 2 * radius)
    if side == 0:
        return along - radius, -radius
    if side == 1:
        return radius, along - radius
    if side == 2:
        return radius - along, radius
    return -radius, radius - along


@helper
def ring_cell(graph: Graph, centre: int, radius: int, index: int) -> int:
    """That cell of the ring round a centre, or NOWHERE if it is off the map."""
    x, y = xy_of(graph, centre)
    dx, dy = ring_offset(radius, index)
    return cell_at(graph, x + dx, y + dy) if on_map(graph, x + dx, y + dy) else NOWHERE
