"""Draws where the defences can shoot: one outline round all that they cover, or the rings of a single one."""

import math

from engine.kernels import helper, inlined, kernel
from engine.sim.combat.defence_rules import is_in_range, is_shooting
from engine.sim.site import Site
from game.render.kernels.projectiles import MAX_DRAWN_RADIUS_CELLS
from game.render.kernels.site import building_centre
from game.render.kernels.sprite_buffer import Art, SpriteBuffer, View, in_view, put_dashed_circle, put_line, with_alpha

_SEGMENT_CELLS = 0.7
_MIN_SEGMENTS = 24
_MAX_SEGMENTS = 360
_HALVINGS = 5
"""Where a segment passes into another gun's range, the place is found by halving it this many times."""
_OUTSIDE_CELLS = 1e-3
"""An edge is tested this far to its safe side, where its own gun does not reach."""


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


@inlined
def _on_circle(site: Site, building: int, radius: float, angle: float) -> tuple[float, float]:
    x, y = building_centre(site, building)
    return x + radius * math.cos(angle), y + radius * math.sin(angle)


@helper
def _is_edge(view: View, site: Site, building: int, radius: float, angle: float) -> bool:
    """Return whether a point on a circle round a building is in view, on the map and out of every gun's reach."""
    x, y = _on_circle(site, building, radius, angle)
    if not (in_view(view, x, y) and 0 <= x <= site.graph.width and 0 <= y <= site.graph.height):
        return False
    buildings = len(site.buildings.cell)
    for step in range(buildings):
        other = (building + step) % buildings  # Those that were built next are the likeliest to be near.
        if is_shooting(site, other):
            other_x, other_y = building_centre(site, other)
            if is_in_range(site, other, (x - other_x) ** 2 + (y - other_y) ** 2):
                return False
    return True


@helper
def _end_of_edge(view: View, site: Site, building: int, radius: float, on_edge: float, off_edge: float) -> float:
    for _ in range(_HALVINGS):
        middle = (on_edge + off_edge) / 2
        if _is_edge(view, site, building, radius, middle):
            on_edge = middle
        else:
            off_edge = middle
    return on_edge


@helper
def _put_edge(sheet: SpriteBuffer, art: Art, view: View, site: Site, building: int, radius: float, tint: int) -> None:
    """Draw the arcs of a circle round a building that no gun reaches."""
    segments = min(max(int(2 * math.pi * radius / _SEGMENT_CELLS), _MIN_SEGMENTS), _MAX_SEGMENTS)
    width = max(0.09, 1.8 / view.zoom)
    ends_on_edge = _is_edge(view, site, building, radius, 0.0)
    for segment in range(segments):
        start = 2 * math.pi * segment / segments
        end = 2 * math.pi * (segment + 1) / segments
        starts_on_edge = ends_on_edge
        ends_on_edge = _is_edge(view, site, building, radius, end)
        if not (starts_on_edge or ends_on_edge):
            continue
        if not starts_on_edge:
            start = _end_of_edge(view, site, building, radius, end, start)
        elif not ends_on_edge:
            end = _end_of_edge(view, site, building, radius, start, end)
        x, y = _on_circle(site, building, radius, start)
        to_x, to_y = _on_circle(site, building, radius, end)
        put_line(sheet, art, x, y, to_x, to_y, width, tint)


@kernel
def put_ranges(sheet: SpriteBuffer, art: Art, view: View, site: Site, tint: int) -> None:
    """Draw the outline of all that the standing defences cover. Round a dead zone it is pale blue."""
    buildings = site.buildings
    for building in range(len(buildings.cell)):
        if not is_shooting(site, building):
            continue
        range_cells = min(buildings.range[building], MAX_DRAWN_RADIUS_CELLS)
        _put_edge(sheet, art, view, site, building, range_cells + _OUTSIDE_CELLS, tint)
        if _OUTSIDE_CELLS < buildings.min_range[building] < MAX_DRAWN_RADIUS_CELLS:
            _put_edge(sheet, art, view, site, building, buildings.min_range[building] - _OUTSIDE_CELLS, art.walking)
