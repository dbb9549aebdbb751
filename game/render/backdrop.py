"""Caches the parts of a panel that seldom change in a framebuffer of the panel's size."""

from collections.abc import Callable, Hashable

from arcade import ArcadeContext
from arcade.gl import Framebuffer, Texture2D
from pyglet import gl

from assets_code import palette
from game.render.render_context import GROUND_UNIT, RenderContext

_CLEAR_COLOUR = (*palette.mix(palette.BACKGROUND, palette.PANEL, 0.6), 255)


class Backdrop:
    """A cached picture of a panel's static layers.

    With it, a frame copies each pixel once instead of filtering the ground, mixing in the heat map and blending the
    walls.
    """

    def __init__(self, stage: RenderContext) -> None:
        self._stage = stage
        self._framebuffer: Framebuffer | None = None
        self._cached_state: Hashable = None

    def draw(self, state: Hashable, paint: Callable[[], None], shift_px: tuple[int, int] = (0, 0)) -> None:
        """Copy the picture to the open panel, moved right and down by `shift_px`.

        `paint` redraws it first if `state` or the panel's size has changed.
        """
        stage = self._stage
        ctx = self._stage.ctx
        size = self._stage.panel_px
        if self._framebuffer is None or self._framebuffer.size != size:
            self._framebuffer = ctx.framebuffer(color_attachments=[_bgra_texture(ctx, size)])
            self._cached_state = None
        if state != self._cached_state:
            self._cached_state = state
            with self._framebuffer.activate(), stage.upside_down():
                self._framebuffer.clear(color=_CLEAR_COLOUR)
                paint()
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, self._framebuffer.glo)  # type: ignore[attr-defined]
        if shift_px != (0, 0):
            self._copy(0, 0)  # This fills the edges that the shift uncovers.
        self._copy(*shift_px)
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, ctx.active_framebuffer.glo)  # type: ignore[attr-defined]

    def repaint_rows(self, top_px: int, bottom_px: int, paint: Callable[[], None]) -> None:
        """Redraw a band of the picture, between two distances from the top of the open panel."""
        framebuffer = self._framebuffer
        if framebuffer is None or framebuffer.size != self._stage.panel_px:
            return
        top_px = max(top_px, 0)
        with framebuffer.activate(), self._stage.upside_down():
            framebuffer.scissor = (0, top_px, framebuffer.width, max(bottom_px - top_px, 0))
            gl.glClearColor(*(channel / 255 for channel in _CLEAR_COLOUR))
            gl.glClear(gl.GL_COLOR_BUFFER_BIT)
            paint()
            framebuffer.scissor = None

    def _copy(self, right_px: int, down_px: int) -> None:
        """Blit the part of the shifted picture that lies in the panel. The picture's row 0 is its top."""
        panel_left, panel_bottom, width, height = self._stage.panel_viewport_px
        left, right = max(right_px, 0), width + min(right_px, 0)
        top, bottom = max(down_px, 0), height + min(down_px, 0)
        source = (left - right_px, bottom - down_px, right - right_px, top - down_px)
        target = (panel_left + left, panel_bottom + height - bottom, panel_left + right, panel_bottom + height - top)
        gl.glBlitFramebuffer(*source, *target, gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST)


def _bgra_texture(ctx: ArcadeContext, size: tuple[int, int]) -> Texture2D:
    """Make a texture with the window's BGRA channel order.

    If its rows are in the window's order too, a software renderer can blit it with memcpy.
    """
    texture = ctx.texture(size, filter=(ctx.NEAREST, ctx.NEAREST))
    texture.use(GROUND_UNIT)
    gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, gl.GL_RGBA, *size, 0, gl.GL_BGRA, gl.GL_UNSIGNED_BYTE, None)
    return texture
