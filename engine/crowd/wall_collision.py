"""Points and straight moves among square cells. Any cell that is not PASSABLE is a wall here."""

import math

from engine.grid.graph import Graph, cell_at, xy_of
from engine.grid.kinds import PASSABLE
from engine.kernels import helper, inlined, unsigned

_CORNER = 1e-9
"""A line that crosses a column and a row this nearly at once goes through the corner, and needs both flanks open."""
_SKIN_CELLS = 1e-3
_MOST_MARGIN_CELLS = 0.4


@inlined
def length_of(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@inlined
def cell_under(graph: Graph, x: float, y: float) -> int:
    """The cell that holds a point. A point off the map is in the blocked border."""
    return cell_at(graph, math.floor(min(max(x, -1.0), graph.width)), math.floor(min(max(y, -1.0), graph.height)))


@inlined
def centre_of(graph: Graph, cell: int) -> tuple[float, float]:
    x, y = xy_of(graph, cell)
    return x + 0.5, y + 0.5


@inlined
def is_open(graph: Graph, cell: int) -> bool:
    return graph.access[unsigned(cell)] == PASSABLE


@inlined
def is_plainly_free(graph: Graph, x: float, y: float, dx: float, dy: float) -> bool:
    """A test with no division, which spares most casts: the move stays in a square of two open cells by two."""
    if abs(dx) + abs(dy) > 2:
        return False
    column, row = math.floor(x), math.floor(y)
    across, down = math.floor(x + dx) - column, math.floor(y + dy) - row
    if (abs(across) | abs(down)) > 1:
        return False
    cell = cell_at(graph, column, row)
    upright = down * graph.stride
    return is_open(graph, cell + across) & is_open(graph, cell + upright) & is_open(graph, cell + across + upright)


@inlined
def _first_crossing(start: float, change: float) -> float:
    return (math.floor(start) + (change > 0) - start) / change if change else math.inf


@helper
def cast(graph: Graph, x: float, y: float, dx: float, dy: float, dearest: float) -> tuple[float, bool]:
    """The share of a move from a point of the map that is free, inf if all, and whether it ends on an upright face.

    Ground that costs more than `dearest` stops it too. The first cell is not looked at.
    """
    cell = cell_under(graph, x, y)
    sideways = 1 if dx > 0 else -1
    upright = graph.stride if dy > 0 else -graph.stride
    next_column, next_row = _first_crossing(x, dx), _first_crossing(y, dy)
    while min(next_column, next_row) <= 1 + _CORNER:
        share = min(next_column, next_row)
        across = next_column < next_row
        if abs(next_column - next_row) < _CORNER and not is_open(graph, cell + (upright if across else sideways)):
            return share, not across
        if across:
            cell = cell + sideways
            next_column = next_column + 1 / abs(dx)
        else:
            cell = cell + upright
            next_row = next_row + 1 / abs(dy)
        if not is_open(graph, cell) or graph.cost[unsigned(cell)] > dearest:
            return share, across
    return math.inf, False


@inlined
def in_sight(graph: Graph, x: float, y: float, to_x: float, to_y: float) -> bool:
    """Whether the line from a point of the map to another point is free of walls."""
    return cast(graph, x, y, to_x - x, to_y - y, math.inf)[0] > 1 + _CORNER


@helper
def free_share(graph: Graph, x: float, y: float, dx: float, dy: float) -> float:
    """How much of a move can be made, from 0 to 1, stopping just short of any wall."""
    share, across = cast(graph, x, y, dx, dy, math.inf)
    return 1.0 if share == math.inf else max(share - _SKIN_CELLS / abs(dx if across else dy), 0.0)


@helper
def _slide(graph: Graph, x: float, y: float, dx: float, dy: float) -> tuple[float, float]:
    """Of going straight on, along the row and along the column, the move that gets farthest."""
    straight = free_share(graph, x, y, dx, dy)
    if straight == 1:
        return dx, dy
    along_x, along_y = free_share(graph, x, y, dx, 0.0) * dx, free_share(graph, x, y, 0.0, dy) * dy
    if straight * (dx * dx + dy * dy) >= max(along_x * dx, along_y * dy):
        return straight * dx, straight * dy
    return (along_x, 0.0) if along_x * dx >= along_y * dy else (0.0, along_y)


@inlined
def _standoff(graph: Graph, cell: int, step: int, at: float, margin: float) -> float:
    """The shift along one axis that leaves a margin to the walls on either side."""
    inside = at - math.floor(at)
    if not is_open(graph, cell - step) and inside < margin:
        return margin - inside
    if not is_open(graph, cell + step) and inside > 1 - margin:
        return 1 - margin - inside
    return 0.0


@inlined
def walk(graph: Graph, x: float, y: float, dx: float, dy: float, radius: float) -> tuple[float, float]:
    """Where a move from open ground ends. Whatever its length, the straight line to that point is free of walls."""
    if not is_plainly_free(graph, x, y, dx, dy):
        dx, dy = _slide(graph, x, y, dx, dy)
    end_x, end_y = x + dx, y + dy
    margin = min(radius, _MOST_MARGIN_CELLS)
    cell = cell_under(graph, end_x, end_y)
    if not is_open(graph, cell):  # rounding, on a line that grazes a wall
        return x, y
    off_x, off_y = _standoff(graph, cell, 1, end_x, margin), _standoff(graph, cell, graph.stride, end_y, margin)
    if off_x or off_y:
        most = max(abs(dx), abs(dy), margin / 8)  # a body that rounds a corner is eased out, not thrown
        clear_x, clear_y = end_x + min(max(off_x, -most), most), end_y + min(max(off_y, -most), most)
        if in_sight(graph, x, y, clear_x, clear_y):
            return clear_x, clear_y
    return end_x, end_y


@helper
def climb_out(graph: Graph, x: float, y: float) -> tuple[float, float]:
    """Where a body goes when a wall is raised on it: over the nearest side that is open. With none, it stays."""
    column, row = math.floor(x), math.floor(y)
    best = math.inf
    end_x, end_y = x, y
    inner_x = min(max(x, column + _SKIN_CELLS), column + 1 - _SKIN_CELLS)
    inner_y = min(max(y, row + _SKIN_CELLS), row + 1 - _SKIN_CELLS)
    for side in range(4):
        edge = 1 + _SKIN_CELLS if side & 1 else -_SKIN_CELLS
        out_x, out_y = (column + edge, inner_y) if side < 2 else (inner_x, row + edge)
        gap = abs(out_x - x) + abs(out_y - y)
        if gap < best and is_open(graph, cell_under(graph, out_x, out_y)):
            end_x, end_y = out_x, out_y
            best = gap
    return end_x, end_y
