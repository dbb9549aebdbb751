"""The few pictures that only the Lab needs, and sprites that several tools share."""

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

HEX_SPAN = 1.2
_PLAIN = tint(palette.WHITE)
_HEX_ANGLES = np.radians(np.arange(30, 390, 60))
_HEX = 0.5 + np.stack([np.cos(_HEX_ANGLES), np.sin(_HEX_ANGLES)], axis=1) / np.sqrt(3) / HEX_SPAN


def kind_image(kind: int) -> Image.Image:
    """The middle of a patch of one kind."""
    image = terrain_image(np.full((1, 1), kind), STYLES, 64)
    if kind == WALL:
        image.alpha_composite(walls.wall_image(*STYLES[kind], 0))
    return image


def hex_image(kind: int | None, flat: bool) -> Image.Image:
    """A hex of one kind, or a white one to tint."""
    canvas = Canvas(64)
    corners = _HEX[:, ::-1] if flat else _HEX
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
    """A platform's tile, seen from the side."""
    canvas = Canvas(48)
    canvas.fill(box(-1, -1, 2, 2), palette.darker(colour, 0.45))
    canvas.fill(box(0.04, 0.04, 0.96, 0.96, 0.12), colour)
    canvas.fill(box(0.14, 0.14, 0.6, 0.26, 0.05), palette.lighter(colour, 0.25))
    if grassy:
        canvas.fill(box(-1, -1, 2, 0.42), palette.darker(STYLES[OPEN][1], 0.3))
        canvas.fill(box(-1, -1, 2, 0.32), STYLES[OPEN][1])
    return canvas.image()


def tints(colours: NDArray[Any], alpha: ArrayLike = 255) -> NDArray[np.uint32]:
    """An array [..., RGB] as tints, which are also a texture's texels."""
    return (colours.astype(np.int64) @ (1, 1 << 8, 1 << 16) | np.asarray(alpha, np.int64) << 24).astype(np.uint32)


def heat(shares: NDArray[Any]) -> NDArray[np.uint8]:
    """The ramp's colours for shares from 0 to 1."""
    return palette.heat_ramp()[(shares.clip(0, 1) * 255).astype(np.uint8)]


def placed(
    frame: ArrayLike, points: NDArray[Any], size: float, colour: ArrayLike = _PLAIN, angle: ArrayLike = 0.0
) -> Sprites:
    """A square sprite on each row of (x, y)."""
    return sprites(frame, points[..., 0], points[..., 1], size, size, colour, angle)


def terrain_sprites(atlas: Atlas, terrain: Terrain) -> Sprites:
    """What the ground's texture does not show: walls on squares, and all but open ground on hexes."""
    if terrain.layout.is_hex:
        flat = terrain.layout.name.startswith("flat")
        shown = terrain.kinds != OPEN
        frames = np.zeros(len(STYLES))
        for kind in np.unique(terrain.kinds[shown]).tolist():
            frames[kind] = atlas.frame(hex_image, kind, flat)
        return placed(frames[terrain.kinds[shown]], terrain.centres[shown], HEX_SPAN)
    standing = terrain.kinds == WALL
    frames = np.array([atlas.frame(walls.wall_image, *STYLES[WALL], mask) for mask in range(16)])
    return sprites(frames[walls.join_masks(standing)[standing]], *terrain.centres[standing].T)


def dots(atlas: Atlas, points: NDArray[Any], size: float, colour: Colour) -> list[Sprites]:
    disc = atlas.frame(effects.disc_image)
    x, y = points.T
    return [sprites(disc, x, y, size * 1.45, colour=tint(palette.INK)), sprites(disc, x, y, size, colour=tint(colour))]


def crowd(atlas: Atlas, points: NDArray[Any], size: float, heading: ArrayLike = 1, seconds: float = 0) -> Sprites:
    """Small attackers that hop along, and face left where `heading` is below 0."""
    hop = 0.12 * size * np.abs(np.sin(seconds * 9 + np.arange(len(points)) * 1.7)) * (seconds > 0)
    frame = atlas.frame(units.unit_image, "balanced")
    width = np.where(np.asarray(heading) < 0, -size, size)
    return sprites(frame, points[:, 0], points[:, 1] - 0.2 * size - hop, width, size)


def marker(atlas: Atlas, name: str, point: NDArray[Any], zoom: float) -> list[Sprites]:
    """The start or a goal, on a ring that invites a drag. It stays large enough to grab."""
    size = max(1.7, 25 / zoom)
    x, y = point
    figure = atlas.frame(units.unit_image, "fast") if name == "start" else atlas.frame(effects.spawn_flag_image)
    return [
        *dots(atlas, point[None], size * 0.62, palette.CREAM),
        sprites(figure, x + 0.05 * size, y - 0.28 * size, size * 1.1),
    ]
