"""Draws what moves by itself, whether or not the battle does: ripples on water, and flags."""

import math

from engine.grid.graph import cell_at
from engine.kernels import NONE, Bools, Bundle, Floats, Ints, IntTable, inlined, kernel
from engine.sim.site import Site, stands
from game.render.kernels.figures import MIN_ANIMATED_ZOOM
from game.render.kernels.sprite_buffer import UNTINTED, Art, SpriteBuffer, View, in_view, put, with_alpha

_MAX_RIPPLES = 140
_RIPPLES_PER_CELL = 0.6
_RIPPLE_SECONDS = 2.2
_RIPPLE_SIZE_CELLS = 0.75
FLAG_FRAMES_PER_SECOND = 9.0


class Flags(Bundle):
    """The flags of a map, one per row."""

    x: Floats
    y: Floats
    size: Floats
    building: Ints
    """The building that flies it for as long as it stands, or NONE."""
    frames: IntTable


@inlined
def _is_open_water(site: Site, is_water: Bools, x: int, y: int) -> bool:
    """Whether a cell and the one below it are water, so that a ripple can drift from one into the other."""
    cell = cell_at(site.graph, x, y)
    return is_water[site.kind[cell]] and is_water[site.kind[cell + site.graph.stride]]


@inlined
def _chance(x: int, y: int, salt: int) -> float:
    """Return a number from 0 to 1 that looks random, and is always the same for its arguments."""
    return abs(math.sin(12.9898 * x + 78.233 * y + 37.719 * salt) * 43758.5453) % 1


@kernel
def put_ripples(sheet: SpriteBuffer, art: Art, view: View, site: Site, is_water: Bools, seconds: float) -> None:
    """Draw ripples that swell, drift down the map and fade. `is_water` is by cell kind."""
    if view.zoom < MIN_ANIMATED_ZOOM:
        return
    right, bottom = min(view.right, site.graph.width), min(view.bottom, site.graph.height)
    water = 0
    for y in range(view.top, bottom):
        for x in range(view.left, right):
            water += _is_open_water(site, is_water, x, y)
    share = min(_RIPPLES_PER_CELL, _MAX_RIPPLES / max(water, 1))
    for y in range(view.top, bottom):
        for x in range(view.left, right):
            if not _is_open_water(site, is_water, x, y) or _chance(x, y, 0) > share:
                continue
            cycles = seconds / _RIPPLE_SECONDS + _chance(x, y, 1)
            progress = cycles % 1
            swell = math.sin(math.pi * progress)
            at_x = x + 0.42 + 0.16 * _chance(x, y, int(cycles))
            width = _RIPPLE_SIZE_CELLS * (0.5 + 0.4 * swell)
            put(
                sheet,
                art.ripple,
                at_x,
                y + 0.5 + progress,
                width,
                _RIPPLE_SIZE_CELLS,
                with_alpha(UNTINTED, 0.75 * swell),
                0.0,
            )


@kernel
def put_flags(sheet: SpriteBuffer, view: View, site: Site, flags: Flags, seconds: float) -> None:
    """Draw the flags in view. From afar, the buildings have none."""
    for flag in range(len(flags.x)):
        building = flags.building[flag]
        flies = building == NONE or (view.zoom >= MIN_ANIMATED_ZOOM and stands(site, site.buildings.cell[building]))
        if flies and in_view(view, flags.x[flag], flags.y[flag]):
            frame = flags.frames[flag, (int(seconds * FLAG_FRAMES_PER_SECOND) + flag) % flags.frames.shape[1]]
            put(sheet, frame, flags.x[flag], flags.y[flag], flags.size[flag], flags.size[flag], UNTINTED, 0.0)
