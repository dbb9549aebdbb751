"""Whether a point is on a goal's side of the walls. A rock does not divide two places, but a wall or a doorway does."""

import math

from engine.crowd.wall_collision import cell_under, centre_of, is_open, length_of
from engine.grid.graph import Graph
from engine.kernels import helper, inlined

_MIN_WALL_CELLS = 4
"""A row of blocked cells that is shorter than this is a rock."""
_MIN_JAMB_CELLS = 3
"""A doorway is a gap in a row of blocked cells that goes on for this long on both sides."""
_MAX_DOORWAY_CELLS = 8
_AXES = 4
_STRAIGHT, _DIAGONAL = range(2)


@inlined
def _axis_step(graph: Graph, axis: int) -> int:
    """The step along a row, a falling diagonal, a column or a rising diagonal."""
    return 1 if axis == 0 else graph.stride + axis - 2


@inlined
def _is_border(graph: Graph, cell: int) -> bool:
    column = cell % graph.stride
    return cell < graph.stride or cell >= len(graph.access) - graph.stride or column == 0 or column == graph.stride - 1


@helper
def _blocked_run(graph: Graph, cell: int, step: int, most: int) -> int:
    """How many cells in a row are blocked, from this one on. The map's edge is a wall, but makes none of a rock."""
    if _is_border(graph, cell):
        return most
    count = 0
    while count < most and not is_open(graph, cell) and not _is_border(graph, cell):
        cell += step
        count += 1
    return count


@helper
def _cells_to_jamb(graph: Graph, cell: int, step: int) -> int:
    """The open cells between one cell and a doorway's side, or `_MAX_DOORWAY_CELLS` if there is no such side."""
    for count in range(_MAX_DOORWAY_CELLS):
        cell += step
        if not is_open(graph, cell):
            is_jamb = _blocked_run(graph, cell, step, _MIN_JAMB_CELLS) == _MIN_JAMB_CELLS
            return count if is_jamb else _MAX_DOORWAY_CELLS
    return _MAX_DOORWAY_CELLS


@helper
def _doorway_width(graph: Graph, cell: int, first_axis: int) -> int:
    """The width of the doorway that an open cell is in, on an axis or at right angles to it. It is large for none."""
    narrowest = _MAX_DOORWAY_CELLS + 1
    for axis in range(first_axis, _AXES, 2):
        step = _axis_step(graph, axis)
        width = 1 + _cells_to_jamb(graph, cell, step)
        if width < narrowest:
            narrowest = min(narrowest, width + _cells_to_jamb(graph, cell, -step))
    return narrowest


@helper
def _is_part_of_wall(graph: Graph, cell: int) -> bool:
    for axis in range(_AXES):
        step = _axis_step(graph, axis)
        length = _blocked_run(graph, cell, step, _MIN_WALL_CELLS) + _blocked_run(graph, cell, -step, _MIN_WALL_CELLS)
        if length - 1 >= _MIN_WALL_CELLS:
            return True
    return False


@helper
def is_on_goal_side(graph: Graph, cell: int, goal: int) -> bool:
    """Whether the line between two cells meets no wall, and passes no doorway that is narrower than the goal's."""
    x, y = centre_of(graph, cell)
    goal_x, goal_y = centre_of(graph, goal)
    samples = math.ceil(2 * length_of(goal_x - x, goal_y - y))
    goal_width = 0
    if is_open(graph, goal):
        goal_width = min(_doorway_width(graph, goal, _STRAIGHT), _doorway_width(graph, goal, _DIAGONAL))
    widest_diagonal = 0
    last = goal
    for sample in range(samples):
        here = cell_under(graph, x + (goal_x - x) * sample / samples, y + (goal_y - y) * sample / samples)
        if here == last:
            continue
        last = here
        if is_open(graph, here):
            # The corner of a room is narrow along a diagonal too. It is a doorway only with more room before it.
            diagonal = _doorway_width(graph, here, _DIAGONAL)
            if _doorway_width(graph, here, _STRAIGHT) < goal_width or diagonal < min(goal_width, widest_diagonal):
                return False
            widest_diagonal = max(widest_diagonal, diagonal)
        elif _is_part_of_wall(graph, here):
            return False
    return True
