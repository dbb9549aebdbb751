"""Points and straight moves among square cells. Any cell that is not PASSABLE is a wall here."""

import math

from engine.grid.graph import Graph, cell_at, xy_of
from engine.grid.kinds import PASSABLE
from engine.kernels import helper, inlined, unsigned

_CORNER_TOLERANCE = 1e-9
"""A line that crosses a column and a row this nearly at once goes through the corner, and needs both flanks open."""
_TINY = 1e-12
_SKIN_CELLS = 1e-3
"""A move stops this far short of a wall, so that rounding never puts a body inside it."""


@inlined
def length_of(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@inlined
def clamp_length(x: float, y: float, limit: float) -> tuple[float, float]:
    squared = x * x + y * y
    scale = limit / math.sqrt(squared) if squared > limit * limit else 1.0
    return x * scale, y * scale


@inlined
def direction_of(x: float, y: float) -> tuple[float, float]:
    """A vector of length 1, or (0, 0) for (0, 0)."""
    inverse = 1 / max(length_of(x, y), _TINY)
    return x * inverse, y * inverse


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
def is_trivially_free(graph: Graph, x: float, y: float, dx: float, dy: float) -> bool:
    """A quick test that avoids most raycasts: whether the move stays within a block of 2 x 2 open cells."""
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
def raycast(graph: Graph, x: float, y: float, dx: float, dy: float, max_cost: float) -> tuple[float, bool]:
    """Cast a ray from a point of the map. Returns the free share of it (inf if all), and whether it hit a vertical
    face.

    Ground that costs more than `max_cost` stops it too. The first cell is not tested.
    """
    cell = cell_under(graph, x, y)
    step_x = 1 if dx > 0 else -1
    step_y = graph.stride if dy > 0 else -graph.stride
    next_column, next_row = _first_crossing(x, dx), _first_crossing(y, dy)
    while min(next_column, next_row) <= 1 + _CORNER_TOLERANCE:
        share = min(next_column, next_row)
        crosses_column = next_column < next_row
        if abs(next_column - next_row) < _CORNER_TOLERANCE and not is_open(
            graph, cell + (step_y if crosses_column else step_x)
        ):
            return share, not crosses_column
        if crosses_column:
            cell += step_x
            next_column += 1 / abs(dx)
        else:
            cell += step_y
            next_row += 1 / abs(dy)
        if not is_open(graph, cell) or graph.cost[unsigned(cell)] > max_cost:
            return share, crosses_column
    return math.inf, False


@inlined
def in_sight(graph: Graph, x: float, y: float, to_x: float, to_y: float) -> bool:
    """Whether the line from a point of the map to another point is free of walls."""
    return raycast(graph, x, y, to_x - x, to_y - y, math.inf)[0] > 1 + _CORNER_TOLERANCE


@helper
def free_share(graph: Graph, x: float, y: float, dx: float, dy: float) -> float:
    """How much of a move can be made, from 0 to 1, stopping just short of any wall."""
    share, across = raycast(graph, x, y, dx, dy, math.inf)
    return 1.0 if share == math.inf else max(share - _SKIN_CELLS / abs(dx if across else dy), 0.0)


@helper
def _slide(graph: Graph, x: float, y: float, dx: float, dy: float) -> tuple[float, float]:
    """Slide along a wall: of the move itself and its two axis components, take the one that gets farthest."""
    straight = free_share(graph, x, y, dx, dy)
    if straight == 1:
        return dx, dy
    along_x = free_share(graph, x, y, dx, 0.0) * dx
    along_y = free_share(graph, x, y, 0.0, dy) * dy
    if straight * (dx * dx + dy * dy) >= max(along_x * dx, along_y * dy):
        return straight * dx, straight * dy
    return (along_x, 0.0) if along_x * dx >= along_y * dy else (0.0, along_y)


@inlined
def move_and_slide(graph: Graph, x: float, y: float, dx: float, dy: float) -> tuple[float, float]:
    """Where a move from open ground ends. Whatever its length, the straight line to that point is free of walls."""
    if is_trivially_free(graph, x, y, dx, dy):
        return x + dx, y + dy
    dx, dy = _slide(graph, x, y, dx, dy)
    if not is_open(graph, cell_under(graph, x + dx, y + dy)):  # Rounding can do this to a line that grazes a wall.
        return x, y
    return x + dx, y + dy


@helper
def offset_from_wall(graph: Graph, x: float, y: float, radius: float) -> tuple[float, float]:
    """The vector to a point from the nearest spot of wall. If none is within `radius`, the vector is that long."""
    best_x, best_y = radius, 0.0
    for row in range(math.floor(max(y - radius, -1.0)), math.floor(min(y + radius, graph.height)) + 1):
        for column in range(math.floor(max(x - radius, -1.0)), math.floor(min(x + radius, graph.width)) + 1):
            if is_open(graph, cell_at(graph, column, row)):
                continue
            dx = x - min(max(x, column), column + 1)
            dy = y - min(max(y, row), row + 1)
            if dx * dx + dy * dy < best_x * best_x + best_y * best_y:
                best_x, best_y = dx, dy
    return best_x, best_y


@helper
def _push_from_walls(graph: Graph, x: float, y: float, radius: float) -> tuple[float, float]:
    for _ in range(2):  # In a corner there are two walls.
        dx, dy = offset_from_wall(graph, x, y, radius)
        distance = length_of(dx, dy)
        if not 0 < distance < radius:
            break
        x += dx * (radius / distance - 1)
        y += dy * (radius / distance - 1)
    return x, y


@inlined
def clear_of_walls(graph: Graph, x: float, y: float, radius: float) -> tuple[float, float]:
    """The nearest place at which a disc overlaps no wall. A point that is inside a wall stays there."""
    if radius < 0.5 and radius <= x < graph.width - radius and radius <= y < graph.height - radius:
        corner = cell_at(graph, int(x - radius), int(y - radius))
        below = corner + graph.stride
        if is_open(graph, corner) & is_open(graph, corner + 1) & is_open(graph, below) & is_open(graph, below + 1):
            return x, y
    return _push_from_walls(graph, x, y, radius)


@helper
def push_out_of_wall(graph: Graph, x: float, y: float) -> tuple[float, float]:
    """Where a body goes when a wall is built on it: across the nearest open side. With none open, it stays."""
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
