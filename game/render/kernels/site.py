"""Draws standing buildings, damaged walls, and the defences' barrels and shots."""

import math

from engine.grid.graph import cell_at, xy_of
from engine.kernels import NONE, Bools, Bundle, Floats, Ints, IntTable, helper, inlined, kernel
from engine.sim.combat.defence_rules import has_dead_zone, has_splash
from engine.sim.site import Site, stands
from engine.sim.world import World
from game.render.kernels.figures import Figures, interpolated_position
from game.render.kernels.projectiles import put_shell
from game.render.kernels.sprite_buffer import (
    FLASH_SECONDS,
    UNTINTED,
    Art,
    SpriteBuffer,
    View,
    brighten,
    damage_stage,
    in_view,
    put,
    put_health_bar,
    put_line,
    with_alpha,
)

_SHOTS_PER_SECOND = 2.0
_SHELLS_PER_SECOND = 0.75
_MAX_TUBE_TILT_RADIANS = 0.5
_TUBE_LENGTH_SHARE = 0.3
"""From the middle of a mortar to its muzzle, as a share of its size."""
_SCRATCHED = 0.9
"""A wall with more than this share of its hit points has no bar."""
_STRUCK_WALL_SWELL = 0.2
_STRUCK_BUILDING_SQUASH_CELLS = 0.1
_STRUCK_WALL_BRIGHTNESS = 0.18
_STRUCK_BUILDING_BRIGHTNESS = 0.09
"""A building is large and may be struck without a pause, so it flashes less than a unit."""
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


class Blows(Bundle):
    """By target: the times, in seconds, until which it shows that it has been struck."""

    flash_until: Floats
    bar_until: Floats


@inlined
def _flash(view: View, blows: Blows, target: int) -> float:
    """Return 1 as a blow lands on a target, which soon falls back to 0."""
    return min(max((blows.flash_until[target] - view.seconds) / FLASH_SECONDS, 0.0), 1.0)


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


@inlined
def _is_damaged_wall(site: Site, cell: int) -> bool:
    return site.damaged[cell] and site.building_at[cell] == NONE and stands(site, cell)


@inlined
def _health(site: Site, target: int) -> float:
    return site.graph.hp[target] / site.full_hp[target]


@kernel
def put_wall_damage(sheet: SpriteBuffer, art: Art, view: View, site: Site, posts: Ints, blows: Blows) -> None:
    """Draw the cracks of damaged walls, and the flashes of those that are being struck.

    `posts` has the frame of a lone wall for each cell kind. It is NONE for a gate, whose doors show its damage.
    """
    for y in range(view.top, min(view.bottom, site.graph.height)):
        for x in range(view.left, min(view.right, site.graph.width)):
            cell = cell_at(site.graph, x, y)
            if not _is_damaged_wall(site, cell) or posts[site.kind[cell]] == NONE:
                continue
            flash = _flash(view, blows, cell)
            if flash > 0:
                size = 1 + _STRUCK_WALL_SWELL * flash
                put(sheet, posts[site.kind[cell]], x + 0.5, y + 0.5, size, size, UNTINTED, 0.0)
                brighten(sheet, sheet.count - 1, _STRUCK_WALL_BRIGHTNESS * flash)
            stage = damage_stage(art, _health(site, cell))
            if stage > 0:
                put(sheet, art.cracks[stage], x + 0.5, y + 0.5, 1.0, 1.0, UNTINTED, 0.0)


@inlined
def _stands_in_view(view: View, site: Site, building: int) -> bool:
    x, y = building_centre(site, building)
    half = site.buildings.size[building] / 2
    nearest_x = min(max(float(view.left), x - half), x + half)
    nearest_y = min(max(float(view.top), y - half), y + half)
    return _is_standing(site, building) and in_view(view, nearest_x, nearest_y)


@kernel
def put_site(
    sheet: SpriteBuffer, art: Art, view: View, world: World, building_sprites: BuildingSprites, blows: Blows
) -> None:
    """Draw the standing buildings, which flash and squat under a blow."""
    site = world.site
    buildings = world.site.buildings
    for building in range(len(buildings.cell)):
        if not _stands_in_view(view, site, building):
            continue
        x, y = building_centre(site, building)
        cell = buildings.cell[building]
        size = buildings.size[building]
        flash = _flash(view, blows, cell)
        squash = _STRUCK_BUILDING_SQUASH_CELLS * flash
        frame = building_sprites.frames[building, damage_stage(art, _health(site, cell))]
        put(sheet, frame, x, y + squash / 2, size + squash, size - squash, UNTINTED, 0.0)
        brighten(sheet, sheet.count - 1, _STRUCK_BUILDING_BRIGHTNESS * flash)
        if building_sprites.has_barrel[building] and lobs_shells(site, building):
            _put_tube(sheet, art, view, world, building_sprites, building)
        elif building_sprites.has_barrel[building]:
            _put_barrel(sheet, art, view, world, building_sprites, building)
    for building in range(len(buildings.cell)):  # A second pass, so that no building covers a tag.
        if (
            building_sprites.marks_optional
            and not buildings.required[building]
            and _stands_in_view(view, site, building)
        ):
            x, y = building_centre(site, building)
            _put_optional_mark(sheet, art, view, x, y, float(buildings.size[building]))


@kernel
def put_site_bars(sheet: SpriteBuffer, art: Art, view: View, site: Site, blows: Blows, with_walls: bool) -> None:
    """Draw the health bars of damaged buildings and, if `with_walls`, of the walls that were struck a moment ago."""
    for building in range(len(site.buildings.cell)):
        cell = site.buildings.cell[building]
        if _stands_in_view(view, site, building) and _health(site, cell) < 1:
            x, y = building_centre(site, building)
            size = site.buildings.size[building]
            put_health_bar(sheet, art, x, y - size / 2 - 0.1, size * 0.8, _health(site, cell))
    if not with_walls:
        return
    for row in range(view.top, min(view.bottom, site.graph.height)):
        for column in range(view.left, min(view.right, site.graph.width)):
            cell = cell_at(site.graph, column, row)
            if not _is_damaged_wall(site, cell):
                continue
            if view.shows_every_bar or (view.seconds < blows.bar_until[cell] and _health(site, cell) < _SCRATCHED):
                put_health_bar(sheet, art, column + 0.5, row - 0.05, 0.8, _health(site, cell))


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
    """Draw a cannonball with its trail on the line from a muzzle to a victim, and then its burst."""
    x, y, to_x, to_y = line
    width = max(0.07, 1.2 / view.zoom)
    if view.shows_aims:
        put_line(sheet, art, x, y, to_x, to_y, width, with_alpha(art.flame_tint, 0.75 - 0.5 * phase))
    if phase < _FLIGHT_END:
        progress = phase / _FLIGHT_END
        ball_x, ball_y = x + (to_x - x) * progress, y + (to_y - y) * progress
        put_line(
            sheet,
            art,
            (x + 2 * ball_x) / 3,
            (y + 2 * ball_y) / 3,
            ball_x,
            ball_y,
            2.5 * width,
            with_alpha(art.cream, 0.6),
        )
        put(sheet, art.dot, ball_x, ball_y, 0.42, 0.42, art.cannonball_tint, 0.0)
    elif phase < _BURST_END:
        progress = (phase - _FLIGHT_END) / (_BURST_END - _FLIGHT_END)
        burst_size = 0.6 + progress / 2
        put(sheet, art.flash, to_x, to_y, burst_size, burst_size, with_alpha(UNTINTED, 2 - 2 * progress), progress)


@inlined
def splash_centre(view: View, figures: Figures, world: World, unit: int) -> tuple[float, float]:
    """Return where a victim truly is. In a mob, its figure stands elsewhere."""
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
