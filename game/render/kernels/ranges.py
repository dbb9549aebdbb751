"""Draws where the defences can shoot: one outline round all that they cover, or the rings of a single one."""

import math

import numpy as np

from engine.grid.graph import xy_of
from engine.kernels import Bundle, Floats, Ints, helper, inlined, ints, kernel
from engine.sim.combat.defence_rules import is_in_range
from engine.sim.site import Site
from game.render.kernels.projectiles import MAX_DRAWN_RADIUS_CELLS
from game.render.kernels.sprite_buffer import Art, SpriteBuffer, View, in_view, put_dashed_circle, put_line, with_alpha

_SEGMENT_POINTS = 14.0
_LINE_POINTS = 2.0
_MIN_SEGMENTS = 16
_MAX_SEGMENTS = 360
_HALVINGS = 5
"""Where a segment passes into another gun's range, the place is found by halving it this many times."""


@helper
def _put_ring(sheet: SpriteBuffer, art: Art, view: View, x: float, y: float, radius: float, tint: int) -> None:
    """Draw a dashed ring, with an outline so that it shows on any ground."""
    width = max(0.09, 1.5 / view.zoom)
    put_dashed_circle(sheet, art, view, x, y, radius, 2 * width, with_alpha(art.ink, 0.45))
    put_dashed_circle(sheet, art, view, x, y, radius, width, tint)


@kernel
def put_range(
    sheet: SpriteBuffer, art: Art, view: View, x: float, y: float, range_cells: float, min_range_cells: float
) -> None:
    """Draw a defence's range as a red ring, and any dead zone as a pale blue one."""
    _put_ring(sheet, art, view, x, y, range_cells, art.bad)
    if min_range_cells > 0:
        _put_ring(sheet, art, view, x, y, min_range_cells, art.walking)


class Guns(Bundle):
    """The standing defences, from left to right."""

    building: Ints
    x: Floats
    y: Floats
    longest_range: float
    near: Ints
    near_count: int = 0
    """Scratch: the rows of the guns that may reach the circle being drawn. The last that did so comes first."""


def standing_guns(site: Site) -> Guns:
    buildings = site.buildings
    shooting = np.flatnonzero((buildings.dps > 0) & (site.graph.hp[buildings.cell] > 0))
    x, y = np.add(xy_of(site.graph, buildings.cell[shooting]), buildings.size[shooting] / 2)
    order = np.argsort(x)
    longest_range = float(buildings.range[shooting].max(initial=0))
    return Guns(shooting[order].astype(np.int32), x[order], y[order], longest_range, ints(len(order)))


@helper
def _find_near(guns: Guns, site: Site, gun: int, radius: float) -> None:
    reach = radius + guns.longest_range
    other = gun
    while other > 0 and guns.x[gun] - guns.x[other - 1] <= reach:
        other -= 1
    guns.near_count = 0
    while other < len(guns.x) and guns.x[other] - guns.x[gun] <= reach:
        if other != gun and abs(guns.y[other] - guns.y[gun]) <= radius + site.buildings.range[guns.building[other]]:
            guns.near[guns.near_count] = other
            guns.near_count += 1
        other += 1


@inlined
def _on_circle(guns: Guns, gun: int, radius: float, angle: float) -> tuple[float, float]:
    return guns.x[gun] + radius * math.cos(angle), guns.y[gun] + radius * math.sin(angle)


@helper
def _is_edge(view: View, site: Site, guns: Guns, gun: int, radius: float, angle: float) -> bool:
    """Return whether a point on a circle round a gun is in view, on the map and out of every other gun's reach."""
    x, y = _on_circle(guns, gun, radius, angle)
    if not (in_view(view, x, y) and 0 <= x <= site.graph.width and 0 <= y <= site.graph.height):
        return False
    for index in range(guns.near_count):
        other = guns.near[index]
        if is_in_range(site, guns.building[other], (x - guns.x[other]) ** 2 + (y - guns.y[other]) ** 2):
            guns.near[index] = guns.near[0]
            guns.near[0] = other
            return False
    return True


@helper
def _end_of_edge(view: View, site: Site, guns: Guns, gun: int, radius: float, on_edge: float, off_edge: float) -> float:
    for _ in range(_HALVINGS):
        middle = (on_edge + off_edge) / 2
        if _is_edge(view, site, guns, gun, radius, middle):
            on_edge = middle
        else:
            off_edge = middle
    return on_edge


@helper
def _put_edge(
    sheet: SpriteBuffer, art: Art, view: View, site: Site, guns: Guns, gun: int, radius: float, tint: int
) -> None:
    """Draw the arcs of a circle round a gun that no other gun reaches."""
    is_across = view.left - radius <= guns.x[gun] <= view.right + radius
    if not (is_across and view.top - radius <= guns.y[gun] <= view.bottom + radius):
        return
    _find_near(guns, site, gun, radius)
    segments = min(max(int(2 * math.pi * radius * view.zoom / _SEGMENT_POINTS), _MIN_SEGMENTS), _MAX_SEGMENTS)
    width = _LINE_POINTS / view.zoom
    ends_on_edge = _is_edge(view, site, guns, gun, radius, 0.0)
    for segment in range(segments):
        start = 2 * math.pi * segment / segments
        end = 2 * math.pi * (segment + 1) / segments
        starts_on_edge = ends_on_edge
        ends_on_edge = _is_edge(view, site, guns, gun, radius, end)
        if not (starts_on_edge or ends_on_edge):
            continue
        if not starts_on_edge:
            start = _end_of_edge(view, site, guns, gun, radius, end, start)
        elif not ends_on_edge:
            end = _end_of_edge(view, site, guns, gun, radius, start, end)
        x, y = _on_circle(guns, gun, radius, start)
        to_x, to_y = _on_circle(guns, gun, radius, end)
        put_line(sheet, art, x, y, to_x, to_y, width, tint)


@kernel
def put_ranges(sheet: SpriteBuffer, art: Art, view: View, site: Site, guns: Guns, tint: int) -> None:
    """Draw the outline of all that the guns cover. Round a dead zone it is pale blue."""
    for gun in range(len(guns.x)):
        range_cells = min(site.buildings.range[guns.building[gun]], MAX_DRAWN_RADIUS_CELLS)
        min_range_cells = site.buildings.min_range[guns.building[gun]]
        _put_edge(sheet, art, view, site, guns, gun, range_cells, tint)
        if 0 < min_range_cells < MAX_DRAWN_RADIUS_CELLS:
            _put_edge(sheet, art, view, site, guns, gun, min_range_cells, art.walking)
