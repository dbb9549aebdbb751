"""The debug view's marks: a route, its walls, attack positions and the followed unit."""

from collections.abc import Sequence

import numpy as np

from engine.grid.graph import cell_at, xy_of
from engine.grid.kinds import BREAKABLE
from engine.kernels import NONE, Bools, Bundle, IntTable, helper, inlined, kernel
from engine.sim.site import Site
from engine.sim.world import World
from game.render.kernels.figures import FEET_BELOW_CELLS, Figures, place_of
from game.render.kernels.sprite_buffer import (
    UNTINTED,
    Art,
    Sheet,
    View,
    put,
    put_bar,
    put_dashed_circle,
    put_line,
    with_alpha,
)

_Cells = Sequence[tuple[int, int]]
_LEAST_BAR_ZOOM = 26.0
"""Whole walls show their bars only from close by, where the bars do not hide them."""


class Marks(Bundle):
    """Cells are rows of (x, y)."""

    route: IntTable
    breaks: Bools
    """For each cell of the route, whether it is one of the walls."""
    walls: IntTable
    positions: IntTable
    unit: int
    """The route starts from this unit, which is ringed. Or NONE."""
    radius: float
    """Of a circle round the unit while it is in a group, or 0."""


def new_marks(route: _Cells, walls: _Cells, positions: _Cells = (), unit: int = NONE, radius: float = 0.0) -> Marks:
    broken = set(walls)
    way, crossed, posts = (np.array(cells, np.int32).reshape(-1, 2) for cells in (route, walls, positions))
    return Marks(way, np.array([cell in broken for cell in route], np.bool_), crossed, posts, unit, radius)


@inlined
def _line_width(view: View) -> float:
    return max(0.15, 2.5 / view.zoom)


@inlined
def _is_wall(site: Site, x: int, y: int) -> bool:
    return site.graph.access[cell_at(site.graph, x, y)] == BREAKABLE


@helper
def _put_wall_bar(sheet: Sheet, art: Art, site: Site, x: int, y: int) -> None:
    """A damaged wall has its bar already."""
    cell = cell_at(site.graph, x, y)
    if _is_wall(site, x, y) and not site.damaged[cell]:
        put_bar(sheet, art, x + 0.5, y - 0.05, 0.8, site.graph.hp[cell] / site.full_hp[cell])


@helper
def _put_route(sheet: Sheet, art: Art, view: View, site: Site, marks: Marks, first: int, x: float, y: float) -> None:
    """From (x, y) through the cells from `first` on, blue where it walks and orange where it breaks."""
    route = marks.route
    width = _line_width(view)
    for inked in (True, False):
        from_x, from_y = x, y
        from_wall = False
        for step in range(first, len(route)):
            to_x, to_y = route[step, 0], route[step, 1]
            to_wall = marks.breaks[step] and _is_wall(site, to_x, to_y)
            tint = art.ink if inked else art.breaking if from_wall or to_wall else art.walking
            put_line(sheet, art, from_x, from_y, to_x + 0.5, to_y + 0.5, width * 1.7 if inked else width, tint)
            from_x, from_y = to_x + 0.5, to_y + 0.5
            from_wall = to_wall


@helper
def _put_followed(sheet: Sheet, art: Art, view: View, world: World, figures: Figures, marks: Marks) -> None:
    """What is left of the unit's route, its marker, and its squad's radius."""
    x, y = place_of(figures, view, marks.unit)
    first = 0
    ahead_x, ahead_y = xy_of(world.site.graph, world.troops.to[marks.unit])
    for step in range(len(marks.route)):
        if marks.route[step, 0] == ahead_x and marks.route[step, 1] == ahead_y:
            first = step
            break
    _put_route(sheet, art, view, world.site, marks, first, x, y)
    span = max(1.5, 14 / view.zoom)
    put(sheet, art.ring, x, y + FEET_BELOW_CELLS, span * 1.12, span * 0.74, art.ink, 0.0)
    put(sheet, art.ring, x, y + FEET_BELOW_CELLS, span, span * 0.64, UNTINTED, 0.0)
    if marks.radius > 0 and world.troops.group[marks.unit] != NONE:
        put_dashed_circle(sheet, art, view, x, y, marks.radius, 0.55 * _line_width(view), with_alpha(UNTINTED, 0.85))


@kernel
def put_marks(sheet: Sheet, art: Art, view: View, world: World, figures: Figures, marks: Marks) -> None:
    site = world.site
    walls = marks.walls
    close = view.zoom >= _LEAST_BAR_ZOOM
    span = 6.5 * _line_width(view)
    for y in range(view.top, min(view.bottom, site.graph.height) if close else 0):
        for x in range(view.left, min(view.right, site.graph.width)):
            _put_wall_bar(sheet, art, site, x, y)
    if 0 <= marks.unit < world.troops.count:
        _put_followed(sheet, art, view, world, figures, marks)
    elif len(marks.route):
        _put_route(sheet, art, view, site, marks, 0, marks.route[0, 0] + 0.5, marks.route[0, 1] + 0.5)
    for wall in range(len(walls)):
        if not close:
            _put_wall_bar(sheet, art, site, walls[wall, 0], walls[wall, 1])
        if _is_wall(site, walls[wall, 0], walls[wall, 1]):
            put(sheet, art.cross, walls[wall, 0] + 0.5, walls[wall, 1] + 0.5, span, span, art.breaking, 0.0)
    for post in range(len(marks.positions)):
        put(
            sheet, art.diamond, marks.positions[post, 0] + 0.5, marks.positions[post, 1] + 0.5, 0.5, 0.5, art.cream, 0.0
        )
