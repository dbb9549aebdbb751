"""Lines and circles, made of sprites so that they share a batch with everything else."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from assets_code import palette
from assets_code.effects import stroke_image
from game.render.atlas import Atlas
from game.render.kernels.sprite_buffer import LINE_OVERLAP, STROKE_WIDTH_SCALE
from game.render.sprites import Sprites, sprites, tint


def segments(atlas: Atlas, starts: NDArray[Any], ends: NDArray[Any], width: float, colour: ArrayLike) -> Sprites:
    """Return smooth-edged lines between rows of (x, y). They overlap a little, so that a bend shows no gap."""
    dx, dy = (ends - starts).T
    x, y = (starts + ends).T / 2
    length = np.hypot(dx, dy) + width * LINE_OVERLAP
    return sprites(atlas.frame(stroke_image), x, y, length, width * STROKE_WIDTH_SCALE, colour, np.arctan2(dy, dx))


def outlined_path(atlas: Atlas, points: NDArray[Any], width: float, colour: ArrayLike) -> list[Sprites]:
    """Return a line through the points, with a dark outline so that it shows on any ground.

    `colour` is one tint, or an array with a tint for each segment.
    """
    starts = points[:-1]
    ends = points[1:]
    return [segments(atlas, starts, ends, width * 1.7, tint(palette.INK)), segments(atlas, starts, ends, width, colour)]


def dashed_circle(atlas: Atlas, x: float, y: float, radius: float, width: float, colour: int) -> Sprites:
    """Return a circle of 36 dashes."""
    angles = np.linspace(0, 2 * np.pi, 72, endpoint=False)
    points = np.stack([x + radius * np.cos(angles), y + radius * np.sin(angles)], axis=1)
    return segments(atlas, points[::2], points[1::2], width, colour)
