"""Draws standing buildings, damaged walls, and the defences' barrels, shots, ranges and dead zones."""

import math

from engine.grid.graph import cell_at, xy_of
from engine.kernels import NONE, Bools, Bundle, Floats, IntTable, helper, inlined, kernel
from engine.sim.combat.defence_rules import has_dead_zone, has_splash
from engine.sim.site import Site, stands
from engine.sim.world import World
from game.render.kernels.figures import Figures, interpolated_position
from game.render.kernels.projectiles import put_shell
from game.render.kernels.sprite_buffer import (
    UNTINTED,
    Art,
    SpriteBuffer,
    View,
    damage_stage,
    in_view,
    put,
    put_dashed_circle,
    put_health_bar,
    put_line,
    with_alpha,
)

_SHOTS_PER_SECOND = 2.0
_SHELLS_PER_SECOND = 0.75
_MAX_TUBE_TILT_RADIANS = 0.5
_TUBE_LENGTH_SHARE = 0.3
"""From the middle of a mortar to its muzzle, as a share of its size."""
_MIN_TAG_ZOOM = 9.0
_TAG_WIDTH_CELLS = 1.7
_MIN_TAG_WIDTH_POINTS = 54.0
_OPTIONAL_DASHES_PER_CELL = 2
_TURN_RADIANS_PER_SECOND = 14.0
_SHOT_PHASE_STEP = 0.37
"""Each defence is this far ahead of the one before in its cycle, so that they do not all fire together."""
# The stages of a shot's animation end at these fractions of the time between two shots.
_FLASH_END = 0.22
_FLIGHT_END = 0.4
_BURST_END = 0.7


class BuildingSprites(Bundle):
    """How a scenario's buildings are drawn. Each array has one row per building."""

    frames: IntTable
    """The atlas frames, with one column per damage stage."""
    has_barrel: Bools
    bearing: Floats
    """The direction in which the barrel points, in radians."""
    marks_optional: bool = True
    """Whether a building that need not fall is marked as such."""


@inlined
def lobs_shells(site: Site, building: int) -> bool:
    return has_splash(site, building) or has_dead_zone(site, building)


@inlined
def shot_phase(site: Site, building: int, seconds: float) -> float:
    """Return a number that grows with time. The defence fires whenever it passes a whole number."""
    per_second = _SHELLS_PER_SECOND if lobs_shells(site, building) else _SHOTS_PER_SECOND
    return seconds * per_second + building * _SHOT_PHASE_STEP


@inlined
def building_centre(site: Site, building: int) -> tuple[float, float]:
    x, y = xy_of(site.graph, site.buildings.cell[building])
    size = site.buildings.size[building]
    return x + size / 2, y + size / 2


@inlined
def _is_standing(site: Site, building: int) -> bool:
    return site.building_at[site.buildings.cell[building]] == building and stands(site, site.buildings.cell[building])


@inlined
def is_firing(world: World, building: int) -> bool:
    return world.outcome == 0 and world.site.buildings.aim[building] != NONE


@inlined
def _recoil(view: View, world: World, building: int) -> float:
    """Return 1 as a defence fires, which soon falls back to 0."""
    if not is_firing(world, building):
        return 0.0
    return max(1 - 2 * (shot_phase(world.site, building, view.seconds) % 1), 0.0) ** 2


@inlined
def _tube_tilt(building_sprites: BuildingSprites, building: int) -> float:
    return _MAX_TUBE_TILT_RADIANS * math.cos(building_sprites.bearing[building])


@helper
def _put_tube(
    sheet: SpriteBuffer, art: Art, view: View, world: World, building_sprites: BuildingSprites, building: int
) -> None:
    """Draw a mortar's tube, which leans towards its victim and squats as it fires."""
    x, y = building_centre(world.site, building)
    size = world.site.buildings.size[building]
    squat = 0.25 * _recoil(view, world, building)
    put(sheet, art.tube, x, y, size * (1 + squat), size * (1 - squat), UNTINTED, _tube_tilt(building_sprites, building))


@helper
def _put_barrel(
    sheet: SpriteBuffer, art: Art, view: View, world: World, building_sprites: BuildingSprites, building: int
) -> None:
    x, y = building_centre(world.site, building)
    size = world.site.buildings.size[building]
    angle = building_sprites.bearing[building]
    recoil = 0.11 * size * _recoil(view, world, building)
    x, y = x - recoil * math.cos(angle), y - recoil * math.sin(angle)
    # The barrel is mirrored when it points left, so that its lit side stays up.
    put(sheet, art.barrel, x, y, float(size), math.copysign(size / 2, math.cos(angle)), UNTINTED, angle)


@helper
def _put_optional_mark(sheet: SpriteBuffer, art: Art, view: View, x: float, y: float, size: float) -> None:
    """Draw a dashed border round a building that need not fall, and a tag that says so."""
    dashes = int(_OPTIONAL_DASHES_PER_CELL * size)
    length = 0.6 * size / dashes
    width = max(0.08, 1.2 / view.zoom)
    for dash in range(dashes):
        along = size * ((dash + 0.5) / dashes - 0.5)
        for edge in (-size / 2, size / 2):
            put(sheet, art.solid, x + along, y + edge, length, width, UNTINTED, 0.0)
            put(sheet, art.solid, x + edge, y + along, width, length, UNTINTED, 0.0)
    if view.zoom >= _MIN_TAG_ZOOM:
        tag_width = max(_TAG_WIDTH_CELLS, _MIN_TAG_WIDTH_POINTS / view.zoom)
        tag_height = tag_width / art.tag_aspect
        put(sheet, art.optional_tag, x, y + size / 2 + 0.3 * tag_height, tag_width, tag_height, UNTINTED, 0.0)


@kernel
def put_wall_damage(sheet: SpriteBuffer, art: Art, view: View, site: Site, is_gate: Bools) -> None:
    """Draw the cracks and bars of damaged walls. `is_gate` is by cell kind; a gate's doors show its damage."""
    for y in range(view.top, min(view.bottom, site.graph.height)):
        for x in range(view.left, min(view.right, site.graph.width)):
            cell = cell_at(site.graph, x, y)
            if site.damaged[cell] and site.building_at[cell] == NONE:
                health = site.graph.hp[cell] / site.full_hp[cell]
                stage = damage_stage(art, health)
                if stage > 0 and not is_gate[site.kind[cell]]:
                    put(sheet, art.cracks[stage], x + 0.5, y + 0.5, 1.0, 1.0, UNTINTED, 0.0)
                put_health_bar(sheet, art, x + 0.5, y - 0.05, 0.8, health)


@kernel
def put_site(sheet: SpriteBuffer, art: Art, view: View, world: World, building_sprites: BuildingSprites) -> None:
    """Draw the standing buildings and their health bars."""
    site = world.site
    buildings = world.site.buildings
    for bar_pass in (False, True):  # Bars and tags come in a second pass, so that no building covers one.
        for building in range(len(buildings.cell)):
            x, y = building_centre(site, building)
            cell = buildings.cell[building]
            size = float(buildings.size[building])
            nearest_x = min(max(float(view.left), x - size / 2), x + size / 2)
            nearest_y = min(max(float(view.top), y - size / 2), y + size / 2)
            if not (_is_standing(site, building) and in_view(view, nearest_x, nearest_y)):
                continue
            health = site.graph.hp[cell] / site.full_hp[cell]
            if not bar_pass:
                put(
                    sheet, building_sprites.frames[building, damage_stage(art, health)], x, y, size, size, UNTINTED, 0.0
                )
                if building_sprites.has_barrel[building] and lobs_shells(site, building):
                    _put_tube(sheet, art, view, world, building_sprites, building)
                elif building_sprites.has_barrel[building]:
                    _put_barrel(sheet, art, view, world, building_sprites, building)
                continue
            if building_sprites.marks_optional and not buildings.required[building]:
                _put_optional_mark(sheet, art, view, x, y, size)
            if health < 1:
                put_health_bar(sheet, art, x, y - size / 2 - 0.1, size * 0.8, health)


@kernel
def turn_barrels(view: View, world: World, building_sprites: BuildingSprites, figures: Figures, seconds: float) -> None:
    """Turn each barrel the shorter way round towards the unit that it shoots."""
    for building in range(len(building_sprites.bearing)):
        unit = world.site.buildings.aim[building]
        if 0 <= unit < figures.count:
            x, y = building_centre(world.site, building)
            to_x, to_y = interpolated_position(figures, view, unit)
            turn = (math.atan2(to_y - y, to_x - x) - building_sprites.bearing[building] + math.pi) % (
                2 * math.pi
            ) - math.pi
            max_turn = _TURN_RADIANS_PER_SECOND * seconds
            building_sprites.bearing[building] += min(max(turn, -max_turn), max_turn)


@helper
def _put_muzzle_flash(sheet: SpriteBuffer, art: Art, x: float, y: float, angle: float, phase: float) -> None:
    if phase < _FLASH_END:
        size = 1.4 - 2 * phase
        tint = with_alpha(UNTINTED, 2 - 2 * phase / _FLASH_END)
        x += 0.3 * size * math.cos(angle)
        y += 0.3 * size * math.sin(angle)
        put(sheet, art.flash, x, y, size, 0.8 * size, tint, angle)


@helper
def _put_cannonball(
    sheet: SpriteBuffer, art: Art, view: View, line: tuple[float, float, float, float], phase: float
) -> None:
    """Draw a faint line from a muzzle to a victim, and on it a cannonball and a burst in turn."""
    x, y, to_x, to_y = line
    put_line(sheet, art, x, y, to_x, to_y, max(0.07, 1.2 / view.zoom), with_alpha(art.flame_tint, 0.75 - 0.5 * phase))
    if phase < _FLIGHT_END:
        progress = phase / _FLIGHT_END
        put(sheet, art.dot, x + (to_x - x) * progress, y + (to_y - y) * progress, 0.42, 0.42, art.cannonball_tint, 0.0)
    elif phase < _BURST_END:
        progress = (phase - _FLIGHT_END) / (_BURST_END - _FLIGHT_END)
        burst_size = 0.6 + progress / 2
        put(sheet, art.flash, to_x, to_y, burst_size, burst_size, with_alpha(UNTINTED, 2 - 2 * progress), progress)


@inlined
def splash_centre(view: View, figures: Figures, world: World, unit: int) -> tuple[float, float]:
    """Return where a victim truly is. Its figure stands a little aside, so that a stack looks like a crowd."""
    x, y = interpolated_position(figures, view, unit)
    return x + world.troops.x[unit] - figures.x[unit], y + world.troops.y[unit] - figures.y[unit]


@kernel
def put_shots(
    sheet: SpriteBuffer, art: Art, view: View, world: World, building_sprites: BuildingSprites, figures: Figures
) -> None:
    """Draw the muzzle flash of each defence that is firing, and its cannonball or its shell."""
    site = world.site
    for building in range(len(building_sprites.bearing)):
        unit = site.buildings.aim[building]
        if not (is_firing(world, building) and unit < figures.count):
            continue
        x, y = building_centre(site, building)
        size = site.buildings.size[building] if building_sprites.has_barrel[building] else 0
        phase = shot_phase(site, building, view.seconds) % 1
        if lobs_shells(site, building):
            angle = _tube_tilt(building_sprites, building) - math.pi / 2
            x += _TUBE_LENGTH_SHARE * size * math.cos(angle)
            y += _TUBE_LENGTH_SHARE * size * math.sin(angle)
            to_x, to_y = splash_centre(view, figures, world, unit)
            put_shell(sheet, art, view, (x, y, to_x, to_y), site.buildings.splash[building], phase)
        else:
            angle = building_sprites.bearing[building]
            x += 0.46 * size * math.cos(angle)
            y += 0.46 * size * math.sin(angle)
            to_x, to_y = interpolated_position(figures, view, unit)
            _put_cannonball(sheet, art, view, (x, y, to_x, to_y), phase)
        _put_muzzle_flash(sheet, art, x, y, angle, phase)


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


@kernel
def put_ranges(sheet: SpriteBuffer, art: Art, view: View, site: Site) -> None:
    """Draw the range of every standing defence."""
    for building in range(len(site.buildings.cell)):
        if site.buildings.dps[building] > 0 and _is_standing(site, building):
            x, y = building_centre(site, building)
            put_range(sheet, art, view, x, y, site.buildings.range[building], site.buildings.min_range[building])
