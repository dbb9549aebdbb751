"""A texture atlas that holds every sprite. Each sprite is drawn into it the first time that it is asked for."""

import math
from collections.abc import Callable, Hashable

import numpy as np
from arcade import ArcadeContext
from arcade.gl import Texture2D
from numpy.typing import NDArray
from PIL import Image
from pyglet import gl

_SIDE_PX = 2048
_MAX_FRAMES = 1024
_MIP_LEVELS = 4
_GUTTER_PX = 2 ** (_MIP_LEVELS - 1)
"""The gap between sprites is one texel of the smallest mipmap, so that no sprite bleeds into its neighbour."""
_SHARPENING_LOD_BIAS = -0.4
"""It is set on the texture. Passed in the shader, it would make llvmpipe choose a mipmap for every pixel."""
_FRINGE_PX = 2
"""Filtering spreads a sprite's edge about this far."""

SOLID = 0
"""The number of a plain white frame, for bars and boxes. It is also returned when the atlas is full."""


def _visible_bounds(image: Image.Image) -> NDArray[np.float64]:
    """Return the left, top, right and bottom of the image's visible part, as fractions of its size.

    Only that part is drawn, because a software renderer pays as much for a transparent pixel as for any other.
    """
    margin = np.array([-1, -1, 1, 1]) * _FRINGE_PX
    bounds = image.getbbox() or (0, 0, 0, 0)
    return ((bounds + margin) / np.tile(image.size, 2)).clip(0, 1)


def _add_clear_mipmaps(texture: Texture2D) -> None:
    """Allocate blank mipmaps. `build_mipmaps` would take a software renderer 0.1 s to filter the empty texture."""
    texture.use()
    gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MAX_LEVEL, _MIP_LEVELS - 1)
    for level in range(1, _MIP_LEVELS):
        side = _SIDE_PX >> level
        gl.glTexImage2D(
            gl.GL_TEXTURE_2D, level, gl.GL_RGBA8, side, side, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, bytes(4 * side**2)
        )


class Atlas:
    """Packs sprite images into one texture, and hands out a frame number for each."""

    def __init__(self, ctx: ArcadeContext) -> None:
        self.texture = ctx.texture((_SIDE_PX, _SIDE_PX), data=bytes(4 * _SIDE_PX**2))
        _add_clear_mipmaps(self.texture)
        self.texture.filter = ctx.LINEAR_MIPMAP_NEAREST, ctx.LINEAR
        self.texture.wrap_x = self.texture.wrap_y = ctx.CLAMP_TO_EDGE
        self.texture.use()
        gl.glTexParameterf(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_LOD_BIAS, _SHARPENING_LOD_BIAS)
        self.rects = ctx.texture((_MAX_FRAMES, 2), dtype="f4", filter=(ctx.NEAREST, ctx.NEAREST))
        """Each frame has a column. Row 0 is its rectangle in the texture, and row 1 is its visible part."""
        self._frames: dict[Hashable, int] = {}
        self._next_free_by_height: dict[int, tuple[int, int]] = {}
        """Sprites of the same height are packed side by side in a row. This maps a height to its next free spot."""
        self._free_top = _GUTTER_PX
        self._count = 0
        self._add(Image.new("RGBA", (32, 32), "white"), inset_px=12)

    def frame(self, draw: Callable[..., Image.Image], *arguments: Hashable) -> int:
        """Return the frame number of the image `draw(*arguments)`, which is drawn only on the first call."""
        key = (draw, arguments)
        if key not in self._frames:
            self._frames[key] = self._add(draw(*arguments))
        return self._frames[key]

    def _add(self, image: Image.Image, inset_px: int = 0) -> int:
        width = math.ceil(image.width / _GUTTER_PX) * _GUTTER_PX
        height = math.ceil(image.height / _GUTTER_PX) * _GUTTER_PX
        if self._count == _MAX_FRAMES:
            return SOLID
        corner = self._allocate(width + _GUTTER_PX, height + _GUTTER_PX)
        if corner is None:
            return SOLID
        x, y = corner
        padded = image.convert("RGBa").crop((0, 0, width, height))
        for level in range(_MIP_LEVELS):
            small = padded.reduce(2**level)
            self.texture.write(small.tobytes(), level, (x >> level, y >> level, *small.size))
        rect = (x + inset_px, y + inset_px, x + image.width - inset_px, y + image.height - inset_px)
        rows = np.array([np.divide(rect, _SIDE_PX), _visible_bounds(image)], np.float32)
        self.rects.write(rows.tobytes(), viewport=(self._count, 0, 1, 2))
        self._count += 1
        return self._count - 1

    def _allocate(self, width: int, height: int) -> tuple[int, int] | None:
        """Reserve a rectangle of the texture and return its top-left corner, or None if there is no room."""
        x, y = self._next_free_by_height.get(height, (_SIDE_PX, 0))
        if x + width > _SIDE_PX:
            if self._free_top + height > _SIDE_PX:
                return None
            x, y = _GUTTER_PX, self._free_top
            self._free_top += height
        self._next_free_by_height[height] = x + width, y
        return x, y
