"""What seldom changes in a panel, kept as a picture of the panel's own size."""

from collections.abc import Callable, Hashable

from arcade import ArcadeContext
from arcade.gl import Framebuffer, Texture2D
from pyglet import gl

from assets_code import palette
from game.render.render_context import GROUND_UNIT, Stage

_SURROUND = (*palette.mix(palette.BACKGROUND, palette.PANEL, 0.6), 255)


class Backdrop:
    """A frame then copies each pixel once, where it would filter the ground, mix in the heat and blend the walls."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._picture: Framebuffer | None = None
        self._painted: Hashable = None

    def draw(self, state: Hashable, paint: Callable[[], None]) -> None:
        """Fill the open panel. `paint` is called only when the `state` or the panel's size is new."""
        stage = self._stage
        ctx = self._stage.ctx
        size = self._stage.panel_px
        if self._picture is None or self._picture.size != size:
            self._picture = ctx.framebuffer(color_attachments=[_window_like_texture(ctx, size)])
            self._painted = None
        if state != self._painted:
            self._painted = state
            with self._picture.activate(), stage.upside_down():
                self._picture.clear(color=_SURROUND)
                paint()
        left, bottom, width, height = stage.panel_viewport_px
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, self._picture.glo)  # type: ignore[attr-defined]
        gl.glBlitFramebuffer(
            0, size[1], size[0], 0, left, bottom, left + width, bottom + height, gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST
        )
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, ctx.active_framebuffer.glo)  # type: ignore[attr-defined]


def _window_like_texture(ctx: ArcadeContext, size: tuple[int, int]) -> Texture2D:
    """With a window's order of channels, and painted in its order of rows, a software renderer blits it by memcpy."""
    texture = ctx.texture(size, filter=(ctx.NEAREST, ctx.NEAREST))
    texture.use(GROUND_UNIT)
    gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, gl.GL_RGBA, *size, 0, gl.GL_BGRA, gl.GL_UNSIGNED_BYTE, None)
    return texture
