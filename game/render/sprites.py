"""Sprites as rows of an array, and batches that draw any number of them in one call."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from arcade.gl import BufferDescription
from numpy.typing import ArrayLike, NDArray
from pyglet import gl

from assets_code.palette import Colour
from game.render.kernels.sprite_buffer import COLUMNS, UNTINTED
from game.render.render_context import RenderContext

Sprites: TypeAlias = NDArray[np.float32]
"""Each row is a sprite: x, y, width and height in cells, angle in radians, atlas frame, and the bits of its tint."""

NO_SPRITES: Sprites = np.zeros((0, COLUMNS), np.float32)


def tint(colour: Colour, alpha: float = 1.0) -> int:
    """Pack a colour and an alpha into one integer, as 0xAABBGGRR."""
    return colour[0] | colour[1] << 8 | colour[2] << 16 | round(255 * alpha) << 24


def faded(tints: ArrayLike, alpha: NDArray[Any]) -> NDArray[np.uint32]:
    """Return the tints with their alpha replaced."""
    return np.asarray(tints, np.uint32) & 0xFFFFFF | (alpha.clip(0, 1) * 255).astype(np.uint32) << 24


def sprites(
    frame: ArrayLike,
    x: ArrayLike,
    y: ArrayLike,
    width: ArrayLike = 1.0,
    height: ArrayLike | None = None,
    colour: ArrayLike = UNTINTED,
    angle: ArrayLike = 0.0,
) -> Sprites:
    """Return a sprite centred on each (x, y).

    Each argument is a number or an array as long as `x`. A negative width mirrors the sprite.
    """
    rows = np.empty((np.size(x), COLUMNS), np.float32)
    rows[:, 0] = x
    rows[:, 1] = y
    rows[:, 2] = width
    rows[:, 3] = width if height is None else height
    rows[:, 4] = angle
    rows[:, 5] = frame
    rows.view(np.uint32)[:, 6] = colour
    return rows


class SpriteBatch:
    """A sprite list on the GPU. It keeps what it was last filled with, and draws it in that order."""

    def __init__(self, stage: RenderContext) -> None:
        self._stage = stage
        self.count = 0
        self._buffer = stage.ctx.buffer(reserve=64 * 4 * COLUMNS, usage="stream")
        self._buffer_id = self._buffer.glo  # type: ignore[attr-defined]
        layout = BufferDescription(self._buffer, "4f 2f 4f1", ["in_box", "in_pose", "in_tint"])
        self._geometry = stage.ctx.geometry([layout], mode=stage.ctx.POINTS)

    def fill(self, parts: Iterable[Sprites]) -> None:
        """Replace the batch's sprites with these."""
        rows = np.concatenate([NO_SPRITES, *parts])
        self.count = len(rows)
        if self.count:
            # One call gives the buffer new memory and fills it, so it never waits for the last frame's drawing.
            gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._buffer_id)
            gl.glBufferData(gl.GL_ARRAY_BUFFER, rows.nbytes, rows.tobytes(), gl.GL_STREAM_DRAW)

    def draw(self) -> None:
        """Draw into the panel that the stage has open."""
        if self.count:
            self._geometry.render(self._stage.sprite_program, vertices=self.count)
