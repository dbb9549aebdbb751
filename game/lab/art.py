"""The pictures that only the Lab needs, and the sprites that several of its tools share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from assets_code import effects, palette, units, walls
from assets_code.canvas import Canvas
from assets_code.palette import Colour
from assets_code.shapes import box, path
from assets_code.terrain import terrain_image
from game.lab.terrain import OPEN, STYLES, WALL, Terrain
from game.render.atlas import Atlas
from game.render.sprites import Sprites, sprites, tint

HEX_SPRITE_CELLS = 1.2
"""The width of a hex's sprite, in cells. A hex is taller than the distance between two centres."""
_UNTINTED = tint(palette.WHITE)
_HEX_ANGLES = np.radians(np.arange(30, 390, 60))
_HEX_CORNERS = 0.5 + np.stack([np.cos(_HEX_ANGLES), np.sin(_HEX_ANGLES)], axis=1) / np.sqrt(3) / HEX_SPRITE_CELLS
_HOP_RADIANS_PER_SECOND = 9
_HOP_PHASE_STEP_RADIANS = 1.7
_LOW_DISCREPANCY_STEPS = (0.7549, 0.5698)
"""Multiples of these, modulo 1, cover a square evenly. They are the R2 sequence."""


def kind_image(kind: int) -> Image.Image:
    """Draw one cell of a kind."""
    image = terrain_image(np.full((1, 1), kind), STYLES, 64)
    if kind == WALL:
        image.alpha_composite(walls.wall_image(*STYLES[kind], 0))
    return image


def hex_image(kind: int | None, flat: bool) -> Image.Image:
    """Draw a hex of one kind or, if `kind` is None, a white one to be tinted."""
    canvas = Canvas(64)
    corners = _HEX_CORNERS[:, ::-1] if flat else _HEX_CORNERS
    canvas.fill(corners, palette.WHITE, grow=0.01)
    hexagon = Image.new("RGBA", (64, 64), "white") if kind is None else kind_image(kind)
    hexagon.putalpha(canvas.image().getchannel("A"))
    rim = Canvas(64)
    rim.line(np.vstack([corners, corners[:1]]), palette.INK, 0.025, 0.22)
    hexagon.alpha_composite(rim.image())
    return hexagon


def arrow_image() -> Image.Image:
    canvas = Canvas(32)
    canvas.line(path(0.12, 0.5, 0.85, 0.5), palette.WHITE, 0.14)
    canvas.line(path(0.58, 0.24, 0.88, 0.5, 0.58, 0.76), palette.WHITE, 0.14)
    return canvas.image()


def block_image(colour: Colour, grassy: bool) -> Image.Image:
    """Draw a platform's tile, seen from the side."""
    canvas = Canvas(48)
    canvas.fill(box(-1, -1, 2, 2), palette.darker(colour, 0.45))
    canvas.fill(box(0.04, 0.04, 0.96, 0.96, 0.12), colour)
    canvas.fill(box(0.14, 0.14, 0.6, 0.26, 0.05), palette.lighter(colour, 0.25))
    if grassy:
        canvas.fill(box(-1, -1, 2, 0.42), palette.darker(STYLES[OPEN][1], 0.3))
        canvas.fill(box(-1, -1, 2, 0.32), STYLES[OPEN][1])
    return canvas.image()


def tints(colours: NDArray[Any], alpha: ArrayLike = 255) -> NDArray[np.uint32]:
    """Pack an array [..., RGB] into tints, which can also be used as a texture's texels."""
    return (colours.astype(np.int64) @ (1, 1 << 8, 1 << 16) | np.asarray(alpha, np.int64) << 24).astype(np.uint32)


def heat_colours(fractions: NDArray[Any]) -> NDArray[np.uint8]:
    """Return the heat ramp's colours for values from 0 to 1."""
    return palette.heat_ramp()[(fractions.clip(0, 1) * 255).astype(np.uint8)]


def scattered_points(count: int) -> NDArray[Any]:
    """Return points spread evenly over the unit square, to keep units on one cell from hiding each other."""
    return np.arange(count)[:, None] * _LOW_DISCREPANCY_STEPS % 1


def hop_heights(count: int, seconds: float) -> NDArray[np.float64]:
    """Return how high each of several walking units is in its hop, from 0 to 1. They are out of step."""
    return np.abs(np.sin(seconds * _HOP_RADIANS_PER_SECOND + np.arange(count) * _HOP_PHASE_STEP_RADIANS))


def sprites_at(
    frame: ArrayLike, points: NDArray[Any], size: float, colour: ArrayLike = _UNTINTED, angle: ArrayLike = 0.0
) -> Sprites:
    """Return a square sprite centred on each row of (x, y)."""
    return sprites(frame, points[..., 0], points[..., 1], size, size, colour, angle)


def terrain_sprites(atlas: Atlas, terrain: Terrain) -> Sprites:
    """Return what the ground's texture does not show: walls on a square grid, and all but open ground on hexes."""
    if terrain.layout.is_hex:
        flat = terrain.layout.name.startswith("flat")
        shown = terrain.kinds != OPEN
        frames = np.zeros(len(STYLES))
        for kind in np.unique(terrain.kinds[shown]).tolist():
            frames[kind] = atlas.frame(hex_image, kind, flat)
        return sprites_at(frames[terrain.kinds[shown]], terrain.centres[shown], HEX_SPRITE_CELLS)
    is_wall = terrain.kinds == WALL
    frames = np.array([atlas.frame(walls.wall_image, *STYLES[WALL], mask) for mask in range(16)])
    return sprites(frames[walls.join_masks(is_wall)[is_wall]], *terrain.centres[is_wall].T)


def dots(atlas: Atlas, points: NDArray[Any], size: float, colour: Colour) -> list[Sprites]:
    """Return an outlined dot on each row of (x, y)."""
    disc = atlas.frame(effects.disc_image)
    x, y = points.T
    return [sprites(disc, x, y, size * 1.45, colour=tint(palette.INK)), sprites(disc, x, y, size, colour=tint(colour))]


def crowd_sprites(
    atlas: Atlas, points: NDArray[Any], size: float, heading: ArrayLike = 1, seconds: float = 0
) -> Sprites:
    """Return small attackers. They face left where `heading` is negative, and hop once `seconds` is above 0."""
    hop = 0.12 * size * hop_heights(len(points), seconds) if seconds > 0 else 0.0
    frame = atlas.frame(units.unit_image, "balanced")
    width = np.where(np.asarray(heading) < 0, -size, size)
    return sprites(frame, points[:, 0], points[:, 1] - 0.2 * size - hop, width, size)


def marker(atlas: Atlas, name: str, point: NDArray[Any], zoom: float) -> list[Sprites]:
    """Return the draggable marker of the start or a goal. It stays large enough to grab at any zoom."""
    size = max(1.7, 25 / zoom)
    x, y = point
    figure = atlas.frame(units.unit_image, "fast") if name == "start" else atlas.frame(effects.spawn_flag_image)
    return [
        *dots(atlas, point[None], size * 0.62, palette.CREAM),
        sprites(figure, x + 0.05 * size, y - 0.28 * size, size * 1.1),
    ]
