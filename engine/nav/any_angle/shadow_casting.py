"""Finds the corners visible from a cell by shadow casting. The work depends on the area in view, not on the map."""

import math

from engine.grid.graph import Graph, xy_of
from engine.grid.kinds import PASSABLE
from engine.kernels import Bundle, Bytes, FloatTable, Ints, helper, inlined

_ON_AXIS = 1
_ON_DIAGONAL = 2
_INTERIOR = 4
"""Bits that say which corners an octant reports. Octants share their edges, and each corner must be listed once."""
_SLOPE_MARGIN = 1e-12
"""Widens an octant just enough to include its axis and its diagonal."""


class View(Bundle):
    is_corner: Bytes
    slopes: FloatTable
    """The pairs of slopes between which light still passes. The two rows serve alternate columns."""
    seen: Ints
    count: int = 0
    """How many corners are in `seen`."""
    reach: int = 0
    """No cell farther away than this, along either axis, affects the view."""


@inlined
def is_corner(graph: Graph, cell: int) -> bool:
    """Whether a passable cell lies diagonally off a corner that juts out. Shortest lines bend only at such cells."""
    access = graph.access
    found = False
    if access[cell] == PASSABLE:
        for step_x in (-1, 1):
            for step_y in (-graph.stride, graph.stride):
                open_flanks = access[cell + step_x] == PASSABLE and access[cell + step_y] == PASSABLE
                found |= open_flanks and access[cell + step_x + step_y] != PASSABLE
    return found


@helper
def _part_of_octant(row: int, depth: int) -> int:
    if row == 0:
        return _ON_AXIS
    return _ON_DIAGONAL if row == depth else _INTERIOR


@helper
def _scan_gap(
    graph: Graph,
    view: View,
    axis_cell: int,
    row_step: int,
    depth: int,
    gap: tuple[float, float],
    filled: int,
    reported: int,
) -> int:
    """Follow the light between two slopes through one column, and return how many of the next slopes are filled."""
    low, high = gap
    passing = view.slopes[depth & 1]
    first_row = max(int(low * (depth - 0.5) - 0.5), 0)
    last_row = min(int(high * (depth + 0.5) + 0.5), depth)
    for row in range(first_row, last_row + 1):
        cell = axis_cell + row * row_step
        shadow_from = (2 * row - 1) / (2 * depth + 1)
        shadow_to = (2 * row + 1) / (2 * depth - 1)
        if shadow_from >= high:
            break
        if graph.access[cell] != PASSABLE:
            if low < shadow_from:
                passing[filled] = low
                passing[filled + 1] = shadow_from
                filled += 2
            low = max(low, shadow_to)
        elif view.is_corner[cell] and low < row / depth < high and reported & _part_of_octant(row, depth):
            view.seen[view.count] = cell
            view.count += 1
    if low < min(high, 1.0):
        passing[filled] = low
        passing[filled + 1] = high
        filled += 2
    return filled


@helper
def _scan_octant(graph: Graph, view: View, centre: int, depth_step: int, row_step: int, reported: int) -> None:
    view.slopes[0, 0] = -_SLOPE_MARGIN
    view.slopes[0, 1] = 1 + _SLOPE_MARGIN
    depth = 0
    filled = 2
    while filled > 0:
        gaps = view.slopes[depth & 1]
        previous = filled
        # The diagonal also grazes the cell just outside the octant.
        if gaps[previous - 1] > 1 and graph.access[centre + depth * depth_step + (depth + 1) * row_step] != PASSABLE:
            gaps[previous - 1] = 1.0
        depth += 1
        filled = 0
        for i in range(0, previous, 2):
            filled = _scan_gap(
                graph, view, centre + depth * depth_step, row_step, depth, (gaps[i], gaps[i + 1]), filled, reported
            )
    view.reach = max(view.reach, depth + 1)


@helper
def find_visible_corners(graph: Graph, view: View, centre: int) -> None:
    """Write the corners that are visible from a passable cell into `view.seen`, each once."""
    view.count = 0
    view.reach = 0
    for across in (-1, 1):
        for down in (-graph.stride, graph.stride):
            _scan_octant(graph, view, centre, across, down, _INTERIOR | _ON_DIAGONAL | (_ON_AXIS if down > 0 else 0))
            _scan_octant(graph, view, centre, down, across, _INTERIOR | (_ON_AXIS if across > 0 else 0))


@inlined
def distance_between(graph: Graph, cell: int, other: int) -> float:
    x, y = xy_of(graph, cell)
    other_x, other_y = xy_of(graph, other)
    return math.sqrt((x - other_x) ** 2 + (y - other_y) ** 2)
