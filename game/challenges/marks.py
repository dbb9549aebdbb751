"""The sprites that a level lays over its map: zones, routes, troops that have yet to land, and the guide's rings."""

import math
from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike, NDArray

from assets_code import effects, palette, units
from assets_code.palette import Colour
from engine.battle import Event
from engine.challenges.forecast import Forecast
from engine.kernels import Floats, IntTable
from engine.scenario import Deployment, Scenario
from engine.scenario.shapes import Cell
from engine.sim.unit_table import planned_mask
from engine.sim.world import World
from game.challenges.thumbnails import ghost_picture
from game.render import lines
from game.render.atlas import SOLID, Atlas
from game.render.sprite_set import unit_frame
from game.render.sprites import Sprites, sprites, tint

_ROUTE_WIDTH_CELLS = 0.11
_BORDER_WIDTH_CELLS = 0.07
_SIDES = (((0, -1), (0, 0), (1, 0)), ((0, 1), (0, 1), (1, 1)), ((-1, 0), (0, 0), (0, 1)), ((1, 0), (1, 0), (1, 1)))
"""For each side of a cell: the neighbour beyond it, and its two ends."""
_HUDDLE = ((0.0, 0.0), (-0.45, -0.25), (0.45, -0.25), (-0.4, 0.3), (0.4, 0.3))
"""Where the figures of a group stand round its cell. A larger group shows no more of them."""
_GHOST_TINT = tint(palette.WHITE, 0.6)
_FLOW_CELLS_PER_SECOND = 1.5
_PULSES_PER_SECOND = 1.2


def _centres(cells: Collection[Cell]) -> tuple[ArrayLike, ArrayLike]:
    x, y = np.array(list(cells), float).reshape(-1, 2).T + 0.5
    return x, y


def region(atlas: Atlas, cells: set[Cell], colour: Colour, alpha: float) -> list[Sprites]:
    """Tint some cells, and draw a border round them."""
    if not cells:
        return []
    edges = np.array(
        [
            (x + start[0], y + start[1], x + end[0], y + end[1])
            for x, y in cells
            for (dx, dy), start, end in _SIDES
            if (x + dx, y + dy) not in cells
        ],
        float,
    )
    border = lines.segments(atlas, edges[:, :2], edges[:, 2:], _BORDER_WIDTH_CELLS, tint(colour, 0.9))
    return [sprites(SOLID, *_centres(cells), colour=tint(colour, alpha)), border]


def route(atlas: Atlas, starts: IntTable, ends: IntTable, colour: Colour, shift: float = 0.0) -> list[Sprites]:
    """Draw steps from cell to cell. A `shift` keeps the routes of several groups apart."""
    offset = (0.5 + shift, 0.5 - shift)
    outline = lines.segments(atlas, starts + offset, ends + offset, 1.8 * _ROUTE_WIDTH_CELLS, tint(palette.INK))
    return [outline, lines.segments(atlas, starts + offset, ends + offset, _ROUTE_WIDTH_CELLS, tint(colour))]


def flow(atlas: Atlas, starts: IntTable, ends: IntTable, seconds: float, shift: float = 0.0) -> Sprites:
    """Draw beads that run along a route, to show its direction."""
    places = starts + (ends - starts) * (seconds * _FLOW_CELLS_PER_SECOND % 1)
    return sprites(atlas.frame(effects.dot_image), places[:, 0] + 0.5 + shift, places[:, 1] + 0.5 - shift, 0.26)


def dotted_route(atlas: Atlas, forecast: Forecast) -> Sprites:
    """Draw a route that is not taken."""
    x, y = np.concatenate([forecast.ends, (forecast.starts + forecast.ends) / 2]).T + 0.5
    return sprites(atlas.frame(effects.dot_image), x, y, 0.24, colour=tint(palette.CREAM, 0.85))


def breaches(atlas: Atlas, forecast: Forecast) -> Sprites:
    """Put a cross on each wall that will fall."""
    cells = forecast.cells_of(Event.WALL_FELL)
    return sprites(atlas.frame(effects.cross_image), *_centres(cells), 0.8, colour=tint(palette.ROUTE_BREAK))


def deaths(atlas: Atlas, forecast: Forecast) -> Sprites:
    """Put a skull where each unit will die."""
    return sprites(atlas.frame(effects.skull_image), *_centres(forecast.cells_of(Event.DIED)), 0.85)


def troops(atlas: Atlas, scenario: Scenario, wave: Deployment, cell: Cell) -> Sprites:
    """Draw a group that is still to land, faintly."""
    places = np.array(sorted(_HUDDLE[: wave.count], key=lambda place: place[1])) + cell
    x, y = (places + np.array((0.5, 0.3))).T
    frame = unit_frame(atlas, scenario, wave.type)
    return sprites(frame, x, y, units.UNIT_SPAN_CELLS, colour=tint(palette.WHITE, 0.6))


def positions(world: World, ids: NDArray[np.integer], blend: float) -> tuple[Floats, Floats]:
    """The x and y of some units, `blend` of the way between the last two ticks."""
    table = world.troops
    x, y = table.last_x[ids], table.last_y[ids]
    return x + (table.x[ids] - x) * blend, y + (table.y[ids] - y) * blend


def ghosts(atlas: Atlas, scenario: Scenario, world: World, blend: float) -> Sprites:
    """Draw the units of another battle as ghosts."""
    ids = np.flatnonzero(planned_mask(world.troops))
    x, y = positions(world, ids, blend)
    types = list(scenario.unit_types.items())
    frames = [atlas.frame(ghost_picture, *types[unit_type]) for unit_type in world.troops.type[ids].tolist()]
    return sprites(frames, x, y - 0.2, units.UNIT_SPAN_CELLS, colour=_GHOST_TINT)


def ring(atlas: Atlas, x: ArrayLike, y: ArrayLike, size: float, colour: Colour, alpha: float = 1.0) -> Sprites:
    return sprites(atlas.frame(effects.ring_image, 128, 0.12), x, y, size, colour=tint(colour, alpha))


def pulse(seconds: float) -> float:
    """A value that swings between 0 and 1, for what should catch the eye."""
    return 0.5 + 0.5 * math.sin(2 * math.pi * _PULSES_PER_SECOND * seconds)
