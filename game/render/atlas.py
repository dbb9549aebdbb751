"""One texture that holds every sprite, drawn the first time that it is asked for."""

from collections.abc import Callable, Hashable

import numpy as np
from arcade import ArcadeContext
from arcade.gl import Texture2D
from numpy.typing import NDArray
from PIL import Image
from pyglet import gl

_SIDE_PX = 2048
_MOST_FRAMES = 1024
_LEVELS = 4
_GUTTER_PX = 2 ** (_LEVELS - 1)
"""One texel of the smallest mipmap, so that no sprite bleeds into its neighbour."""
_FRINGE_PX = 2
"""Filtering spreads a sprite's edge about this far."""

SOLID = 0
"""A plain white frame, for bars and boxes. It also stands in for whatever a full atlas has no room for."""


def _inked_share(image: Image.Image) -> NDArray[np.float64]:
    """Left, top, right and bottom, from 0 to 1. Software rendering pays for a clear pixel as for any other."""
    margin = np.array([-1, -1, 1, 1]) * _FRINGE_PX
    return (((image.getbbox() or (0, 0, 0, 0)) + margin) / np.tile(image.size, 2)).clip(0, 1)


def _add_clear_mipmaps(texture: Texture2D) -> None:
    """`build_mipmaps` would filter the empty texture, which takes a software renderer a tenth of a second."""
    texture.use()
    gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MAX_LEVEL, _LEVELS - 1)
    for level in range(1, _LEVELS):
        side = _SIDE_PX >> level
        gl.glTexImage2D(
            gl.GL_TEXTURE_2D, level, gl.GL_RGBA8, side, side, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, bytes(4 * side**2)
        )


class Atlas:
    def __init__(self, ctx: ArcadeContext) -> None:
        self.texture = ctx.texture((_SIDE_PX, _SIDE_PX), data=bytes(4 * _SIDE_PX**2))
        _add_clear_mipmaps(self.texture)
        self.texture.filter = ctx.LINEAR_MIPMAP_NEAREST, ctx.LINEAR
        self.rects = ctx.texture((_MOST_FRAMES, 2), dtype="f4", filter=(ctx.NEAREST, ctx.NEAREST))
        """For each frame: its place in the texture, and beneath that the part of it that is worth drawing."""
        self._frames: dict[Hashable, int] = {}
        self._shelves: dict[int, tuple[int, int]] = {}
        self._free_top = _GUTTER_PX
        self._count = 0
        self._add(Image.new("RGBA", (32, 32), "white"), inset_px=12)

    def frame(self, draw: Callable[..., Image.Image], *arguments: Hashable) -> int:
        """The number of the sprite that `draw(*arguments)` gives."""
        key = (draw, arguments)
        if key not in self._frames:
            self._frames[key] = self._add(draw(*arguments))
        return self._frames[key]

    def _add(self, image: Image.Image, inset_px: int = 0) -> int:
        width, height = (-(-side // _GUTTER_PX) * _GUTTER_PX for side in image.size)
        if self._count == _MOST_FRAMES or (place := self._place(width + _GUTTER_PX, height + _GUTTER_PX)) is None:
            return SOLID
        x, y = place
        padded = image.convert("RGBa").crop((0, 0, width, height))
        for level in range(_LEVELS):
            small = padded.reduce(2**level)
            self.texture.write(small.tobytes(), level, (x >> level, y >> level, *small.size))
        rect = (x + inset_px, y + inset_px, x + image.width - inset_px, y + image.height - inset_px)
        rows = np.array([np.divide(rect, _SIDE_PX), _inked_share(image)], np.float32)
        self.rects.write(rows.tobytes(), viewport=(self._count, 0, 1, 2))
        self._count += 1
        return self._count - 1

    def _place(self, width: int, height: int) -> tuple[int, int] | None:
        """Sprites of one height share a shelf."""
        x, y = self._shelves.get(height, (_SIDE_PX, 0))
        if x + width > _SIDE_PX:
            if self._free_top + height > _SIDE_PX:
                return None
            x, y = _GUTTER_PX, self._free_top
            self._free_top = self._free_top + height
        self._shelves[height] = x + width, y
        return x, y
