"""Standing buildings, damaged walls, and the defences' barrels, shots and ranges."""

import math

from engine.grid.graph import cell_at, xy_of
from engine.kernels import NONE, Bools, Bundle, Floats, IntTable, helper, inlined, kernel
from engine.sim.site import Site, stands
from engine.sim.world import World
from game.render.kernels.figures import Figures, place_of
from game.render.kernels.sprite_buffer import (
    UNTINTED,
    Art,
    Sheet,
    View,
    in_sight,
    put,
    put_bar,
    put_dashed_circle,
    put_line,
    stage_of,
    with_alpha,
)

SHOTS_PER_SECOND = 2.0
_RADIANS_PER_SECOND = 14.0
_FLASH = 0.22
_FLIGHT = 0.4
_BURST = 0.7
"""The shares of the time between two shots by which the flash is over, the ball has landed, and its burst is over."""


class Works(Bundle):
    """How a scenario's buildings look. All is by building."""

    frames: IntTable
    """And by damage stage."""
    has_barrel: Bools
    bearing: Floats


@inlined
def shot_phase(building: int, seconds: float) -> float:
    """Counts a defence's shots; one leaves as it passes a whole number."""
    return seconds * SHOTS_PER_SECOND + building * 0.37


@inlined
def _centre(site: Site, building: int) -> tuple[float, float]:
    x, y = xy_of(site.graph, site.buildings.cell[building])
    size = site.buildings.size[building]
    return x + size / 2, y + size / 2


@inlined
def _is_up(site: Site, building: int) -> bool:
    return site.building_at[site.buildings.cell[building]] == building and stands(site, site.buildings.cell[building])


@inlined
def is_firing(world: World, building: int) -> bool:
    return world.outcome == 0 and world.site.buildings.aim[building] != NONE


@helper
def _put_barrel(sheet: Sheet, art: Art, view: View, world: World, works: Works, building: int) -> None:
    x, y = _centre(world.site, building)
    size = world.site.buildings.size[building]
    angle = works.bearing[building]
    kick = 0.0
    if is_firing(world, building):
        kick = 0.11 * size * max(1 - 2 * (shot_phase(building, view.seconds) % 1), 0.0) ** 2
    x, y = x - kick * math.cos(angle), y - kick * math.sin(angle)
    # Mirrored when it points left, so that its lit side stays up.
    put(sheet, art.barrel, x, y, float(size), math.copysign(size / 2, math.cos(angle)), UNTINTED, angle)


@helper
def _put_wall_damage(sheet: Sheet, art: Art, view: View, site: Site) -> None:
    for y in range(view.top, min(view.bottom, site.graph.height)):
        for x in range(view.left, min(view.right, site.graph.width)):
            cell = cell_at(site.graph, x, y)
            if site.damaged[cell] and site.building_at[cell] == NONE:
                share = site.graph.hp[cell] / site.full_hp[cell]
                stage = stage_of(art, share)
                if stage > 0:
                    put(sheet, art.cracks[stage], x + 0.5, y + 0.5, 1.0, 1.0, UNTINTED, 0.0)
                put_bar(sheet, art, x + 0.5, y - 0.05, 0.8, share)


@kernel
def put_site(sheet: Sheet, art: Art, view: View, world: World, works: Works, with_walls: bool) -> None:
    """Buildings with a bar on each damaged one, and the cracks and bars of walls."""
    site = world.site
    buildings = world.site.buildings
    for bars in range(2):
        for building in range(len(buildings.cell)):
            x, y = _centre(site, building)
            cell = buildings.cell[building]
            size = float(buildings.size[building])
            nearest_x = min(max(float(view.left), x - size / 2), x + size / 2)
            nearest_y = min(max(float(view.top), y - size / 2), y + size / 2)
            if not (_is_up(site, building) and in_sight(view, nearest_x, nearest_y)):
                continue
            share = site.graph.hp[cell] / site.full_hp[cell]
            if not bars:
                put(sheet, works.frames[building, stage_of(art, share)], x, y, size, size, UNTINTED, 0.0)
                if works.has_barrel[building]:
                    _put_barrel(sheet, art, view, world, works, building)
            elif share < 1:
                put_bar(sheet, art, x, y - size / 2 - 0.1, size * 0.8, share)
    if with_walls:
        _put_wall_damage(sheet, art, view, site)


@kernel
def turn_barrels(view: View, world: World, works: Works, figures: Figures, seconds: float) -> None:
    """Each swings the shorter way towards the unit that it shoots."""
    for building in range(len(works.bearing)):
        unit = world.site.buildings.aim[building]
        if 0 <= unit < figures.count:
            x, y = _centre(world.site, building)
            to_x, to_y = place_of(figures, view, unit)
            turn = (math.atan2(to_y - y, to_x - x) - works.bearing[building] + math.pi) % (2 * math.pi) - math.pi
            works.bearing[building] += min(max(turn, -_RADIANS_PER_SECOND * seconds), _RADIANS_PER_SECOND * seconds)


@kernel
def put_shots(sheet: Sheet, art: Art, view: View, world: World, works: Works, figures: Figures) -> None:
    """A faint line to each unit that is being shot, and in turn a flash, a ball and a burst."""
    for building in range(len(works.bearing)):
        unit = world.site.buildings.aim[building]
        if not (is_firing(world, building) and unit < figures.count):
            continue
        x, y = _centre(world.site, building)
        to_x, to_y = place_of(figures, view, unit)
        size = world.site.buildings.size[building]
        angle = works.bearing[building]
        ahead_x, ahead_y = math.cos(angle), math.sin(angle)
        phase = shot_phase(building, view.seconds) % 1
        if works.has_barrel[building]:
            x, y = x + 0.46 * size * ahead_x, y + 0.46 * size * ahead_y
        put_line(sheet, art, x, y, to_x, to_y, max(0.07, 1.2 / view.zoom), with_alpha(art.fire, 0.75 - 0.5 * phase))
        if phase < _FLIGHT:
            along = phase / _FLIGHT
            put(sheet, art.dot, x + (to_x - x) * along, y + (to_y - y) * along, 0.42, 0.42, art.iron, 0.0)
        elif phase < _BURST:
            along = (phase - _FLIGHT) / (_BURST - _FLIGHT)
            put(
                sheet,
                art.flash,
                to_x,
                to_y,
                0.6 + along / 2,
                0.6 + along / 2,
                with_alpha(UNTINTED, 2 - 2 * along),
                along,
            )
        if phase < _FLASH:
            span = 1.4 - 2 * phase
            tint = with_alpha(UNTINTED, 2 - 2 * phase / _FLASH)
            put(sheet, art.flash, x + 0.3 * span * ahead_x, y + 0.3 * span * ahead_y, span, 0.8 * span, tint, angle)


@kernel
def put_range(sheet: Sheet, art: Art, view: View, x: float, y: float, reach: float) -> None:
    """A dashed ring, inked so that it shows on any ground."""
    width = max(0.09, 1.5 / view.zoom)
    put_dashed_circle(sheet, art, view, x, y, reach, 2 * width, with_alpha(art.ink, 0.45))
    put_dashed_circle(sheet, art, view, x, y, reach, width, art.bad)


@kernel
def put_ranges(sheet: Sheet, art: Art, view: View, site: Site) -> None:
    for building in range(len(site.buildings.cell)):
        if site.buildings.dps[building] > 0 and _is_up(site, building):
            x, y = _centre(site, building)
            put_range(sheet, art, view, x, y, site.buildings.range[building])
