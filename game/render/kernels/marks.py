"""Draws the debug view's marks: a route, its walls, attack positions, the followed unit and the guns' zones."""

from collections.abc import Sequence

import numpy as np

from engine.grid.graph import cell_at, xy_of
from engine.grid.kinds import BREAKABLE
from engine.kernels import NONE, Bools, Bundle, IntTable, helper, inlined, kernel
from engine.sim.combat.defence_rules import is_shooting
from engine.sim.combat.reach import can_hit_from, reach_radius
from engine.sim.site import Site, size_of, stands
from engine.sim.world import World
from game.render.kernels.figures import FEET_BELOW_CELLS, Figures, interpolated_position
from game.render.kernels.projectiles import MAX_DRAWN_RADIUS_CELLS
from game.render.kernels.site import building_centre, is_firing, splash_centre
from game.render.kernels.sprite_buffer import (
    UNTINTED,
    Art,
    SpriteBuffer,
    View,
    in_view,
    put,
    put_dashed_circle,
    put_health_bar,
    put_line,
    with_alpha,
)

_Cells = Sequence[tuple[int, int]]
_MIN_BAR_ZOOM = 26.0
"""Undamaged walls show their health bars only when zoomed in this far, where the bars do not hide them."""
_MIN_FIRING_POSITION_ZOOM = 5.0
_MAX_ZONES = 24
"""No more dead zones and splashes than this are shaded, since a software renderer pays for each of their pixels."""


class Marks(Bundle):
    """What the debug view draws on the map. The tables hold one cell per row, as (x, y)."""

    route: IntTable
    breaks: Bools
    """For each cell of the route, whether it is one of the walls."""
    walls: IntTable
    positions: IntTable
    unit: int
    """The unit that the route starts from, which gets a ring, or NONE."""
    radius: float
    """The radius of the circle drawn round the unit while it is in a group, or 0 for no circle."""


def _cell_table(cells: _Cells) -> IntTable:
    return np.array(cells, np.int32).reshape(-1, 2)


def new_marks(route: _Cells, walls: _Cells, positions: _Cells = (), unit: int = NONE, radius: float = 0.0) -> Marks:
    """Pack lists of cells into `Marks`."""
    broken = set(walls)
    breaks = np.array([cell in broken for cell in route], np.bool_)
    return Marks(_cell_table(route), breaks, _cell_table(walls), _cell_table(positions), unit, radius)


@inlined
def _line_width(view: View) -> float:
    return max(0.15, 2.5 / view.zoom)


@inlined
def _is_wall(site: Site, x: int, y: int) -> bool:
    return site.graph.access[cell_at(site.graph, x, y)] == BREAKABLE


@helper
def _put_wall_bar(sheet: SpriteBuffer, art: Art, site: Site, x: int, y: int) -> None:
    """Draw the health bar of an undamaged wall. A damaged wall gets its bar from `put_site_bars`."""
    cell = cell_at(site.graph, x, y)
    if _is_wall(site, x, y) and not site.damaged[cell]:
        put_health_bar(sheet, art, x + 0.5, y - 0.05, 0.8, site.graph.hp[cell] / site.full_hp[cell])


@helper
def _put_route(
    sheet: SpriteBuffer, art: Art, view: View, site: Site, marks: Marks, first: int, x: float, y: float
) -> None:
    """Draw the route from (x, y) through its cells from index `first` on.

    It is blue where the unit walks and orange where it breaks a wall. The dark outline is drawn in a first pass.
    """
    route = marks.route
    width = _line_width(view)
    for outline in (True, False):
        from_x, from_y = x, y
        from_wall = False
        for step in range(first, len(route)):
            to_x, to_y = route[step, 0], route[step, 1]
            to_wall = marks.breaks[step] and _is_wall(site, to_x, to_y)
            if outline:
                tint = art.ink
            elif from_wall or to_wall:
                tint = art.breaking
            else:
                tint = art.walking
            put_line(sheet, art, from_x, from_y, to_x + 0.5, to_y + 0.5, width * 1.7 if outline else width, tint)
            from_x, from_y = to_x + 0.5, to_y + 0.5
            from_wall = to_wall


@helper
def _put_followed(sheet: SpriteBuffer, art: Art, view: View, world: World, figures: Figures, marks: Marks) -> None:
    """Draw the rest of the followed unit's route, its ring, and its squad's radius."""
    x, y = interpolated_position(figures, view, marks.unit)
    first = 0
    ahead_x, ahead_y = xy_of(world.site.graph, world.troops.to[marks.unit])
    for step in range(len(marks.route)):
        if marks.route[step, 0] == ahead_x and marks.route[step, 1] == ahead_y:
            first = step
            break
    _put_route(sheet, art, view, world.site, marks, first, x, y)
    size_cells = max(1.5, 14 / view.zoom)
    put(sheet, art.ring, x, y + FEET_BELOW_CELLS, size_cells * 1.12, size_cells * 0.74, art.ink, 0.0)
    put(sheet, art.ring, x, y + FEET_BELOW_CELLS, size_cells, size_cells * 0.64, UNTINTED, 0.0)
    if marks.radius > 0 and world.troops.group[marks.unit] != NONE:
        put_dashed_circle(sheet, art, view, x, y, marks.radius, 0.55 * _line_width(view), with_alpha(UNTINTED, 0.85))


@helper
def _put_firing_positions(sheet: SpriteBuffer, art: Art, view: View, world: World, unit: int) -> None:
    """Put a dot on each cell from which a unit with range could hit the target of its order."""
    site = world.site
    range_cells = world.troops.range[unit]
    target = world.troops.hit[unit] if world.troops.hit[unit] != NONE else world.troops.target[unit]
    if range_cells == 0 or not stands(site, target) or view.zoom < _MIN_FIRING_POSITION_ZOOM:
        return
    left, top = xy_of(site.graph, target)
    margin = reach_radius(range_cells)
    end = size_of(site, target) + margin
    size_cells = max(0.26, 4 / view.zoom)
    for y in range(max(top - margin, view.top, 0), min(top + end, view.bottom, site.graph.height)):
        for x in range(max(left - margin, view.left, 0), min(left + end, view.right, site.graph.width)):
            if can_hit_from(site, cell_at(site.graph, x, y), target, range_cells):
                put(sheet, art.dot, x + 0.5, y + 0.5, size_cells, size_cells, art.cream, 0.0)


@helper
def _put_zone(sheet: SpriteBuffer, art: Art, view: View, x: float, y: float, radius: float, tint: int) -> int:
    """Shade a disc if it has a size and is in view. Returns how many were drawn."""
    nearest_x = min(max(float(view.left), x - radius), x + radius)
    nearest_y = min(max(float(view.top), y - radius), y + radius)
    if radius == 0 or not in_view(view, nearest_x, nearest_y):
        return 0
    width = 2 * min(radius, MAX_DRAWN_RADIUS_CELLS)
    put(sheet, art.disc, x, y, width, width, tint, 0.0)
    return 1


@kernel
def put_zones(sheet: SpriteBuffer, art: Art, view: View, world: World, figures: Figures) -> None:
    """Shade each standing defence's dead zone in blue, and the splash round its victim in red."""
    site = world.site
    buildings = site.buildings
    zones = 0
    for building in range(len(buildings.cell)):
        if zones >= _MAX_ZONES or not is_shooting(site, building):
            continue
        x, y = building_centre(site, building)
        zones += _put_zone(sheet, art, view, x, y, buildings.min_range[building], with_alpha(art.walking, 0.5))
        if is_firing(world, building) and buildings.aim[building] < figures.count:
            x, y = splash_centre(view, figures, world, buildings.aim[building])
            zones += _put_zone(sheet, art, view, x, y, buildings.splash[building], with_alpha(art.splash_tint, 0.55))


@kernel
def put_marks(sheet: SpriteBuffer, art: Art, view: View, world: World, figures: Figures, marks: Marks) -> None:
    """Draw the debug view's marks, except for the zones, which lie beneath the buildings."""
    site = world.site
    walls = marks.walls
    zoomed_in = view.zoom >= _MIN_BAR_ZOOM
    size_cells = 6.5 * _line_width(view)
    if zoomed_in:
        for y in range(view.top, min(view.bottom, site.graph.height)):
            for x in range(view.left, min(view.right, site.graph.width)):
                _put_wall_bar(sheet, art, site, x, y)
    if 0 <= marks.unit < world.troops.count:
        _put_firing_positions(sheet, art, view, world, marks.unit)
        _put_followed(sheet, art, view, world, figures, marks)
    elif len(marks.route):
        _put_route(sheet, art, view, site, marks, 0, marks.route[0, 0] + 0.5, marks.route[0, 1] + 0.5)
    for wall in range(len(walls)):
        if not zoomed_in:
            _put_wall_bar(sheet, art, site, walls[wall, 0], walls[wall, 1])
        if _is_wall(site, walls[wall, 0], walls[wall, 1]):
            put(sheet, art.cross, walls[wall, 0] + 0.5, walls[wall, 1] + 0.5, size_cells, size_cells, art.breaking, 0.0)
    for index in range(len(marks.positions)):
        centre_x = marks.positions[index, 0] + 0.5
        centre_y = marks.positions[index, 1] + 0.5
        put(sheet, art.diamond, centre_x, centre_y, 0.5, 0.5, art.cream, 0.0)
