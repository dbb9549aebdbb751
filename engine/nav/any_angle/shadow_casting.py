"""Which corners can be seen from a cell, by casting shadows: the work follows the area in view, not the map."""

import math

from engine.grid.graph import Graph, xy_of
from engine.grid.kinds import PASSABLE
from engine.kernels import Bundle, Bytes, FloatTable, Ints, helper, inlined


class View(Bundle):
    is_corner: Bytes
    slopes: FloatTable
    """Two rows, used in turn, of the pairs of slopes between which light still passes."""
    seen: Ints
    count: int = 0
    """How many corners are in `seen`."""
    reach: int = 0
    """No cell farther than this along either axis bears on the view."""


@inlined
def is_corner(graph: Graph, cell: int) -> bool:
    """Whether a passable cell lies diagonally off a corner that juts out. Shortest lines bend only at such cells."""
    access = graph.access
    found = False
    if access[cell] == PASSABLE:
        for sideways in (-1, 1):
            for upright in (-graph.stride, graph.stride):
                open_flanks = access[cell + sideways] == PASSABLE and access[cell + upright] == PASSABLE
                found |= open_flanks and access[cell + sideways + upright] != PASSABLE
    return found


@helper
def _scan_gap(
    graph: Graph, view: View, foot: int, aside: int, depth: int, gap: tuple[float, float], filled: int, edges: int
) -> int:
    """Follow the light between two slopes through one column. Returns how far the next row of slopes is filled.

    `edges` says which corners this octant reports: 1 for those on its axis, 2 on its diagonal, 4 in between.
    """
    low, high = gap
    passing = view.slopes[depth & 1]
    for row in range(max(int(low * (depth - 0.5) - 0.5), 0), min(int(high * (depth + 0.5) + 0.5), depth) + 1):
        cell = foot + row * aside
        shade_from = (2 * row - 1) / (2 * depth + 1)
        shade_to = (2 * row + 1) / (2 * depth - 1)
        if shade_from >= high:
            break
        if graph.access[cell] != PASSABLE:
            if low < shade_from:
                passing[filled] = low
                passing[filled + 1] = shade_from
                filled = filled + 2
            low = max(low, shade_to)
        elif (
            view.is_corner[cell] and low < row / depth < high and edges & (1 if row == 0 else 2 if row == depth else 4)
        ):
            view.seen[view.count] = cell
            view.count += 1
    if low < min(high, 1.0):
        passing[filled] = low
        passing[filled + 1] = high
        filled = filled + 2
    return filled


@helper
def _scan_octant(graph: Graph, view: View, centre: int, ahead: int, aside: int, edges: int) -> None:
    view.slopes[0, 0] = -1e-12
    view.slopes[0, 1] = 1 + 1e-12
    depth = 0
    filled = 2
    while filled > 0:
        gaps = view.slopes[depth & 1]
        previous = filled
        # The diagonal also grazes the cell just outside the octant.
        if gaps[previous - 1] > 1 and graph.access[centre + depth * ahead + (depth + 1) * aside] != PASSABLE:
            gaps[previous - 1] = 1.0
        depth = depth + 1
        filled = 0
        for i in range(0, previous, 2):
            filled = _scan_gap(graph, view, centre + depth * ahead, aside, depth, (gaps[i], gaps[i + 1]), filled, edges)
    view.reach = max(view.reach, depth + 1)


@helper
def look_round(graph: Graph, view: View, centre: int) -> None:
    """List, each once, the corners in sight of a passable cell."""
    view.count = view.reach = 0
    for across in (-1, 1):
        for down in (-graph.stride, graph.stride):
            _scan_octant(graph, view, centre, across, down, 6 + (down > 0))
            _scan_octant(graph, view, centre, down, across, 4 + (across > 0))


@inlined
def apart(graph: Graph, cell: int, other: int) -> float:
    x, y = xy_of(graph, cell)
    other_x, other_y = xy_of(graph, other)
    return math.sqrt((x - other_x) ** 2 + (y - other_y) ** 2)
