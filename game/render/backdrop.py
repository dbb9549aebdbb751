"""What seldom changes in a panel, kept as a picture of the panel's own size."""

from collections.abc import Callable, Hashable

from arcade.gl import Framebuffer

from assets_code import palette
from game.render.stage import GROUND_UNIT, Stage

_SURROUND = (*palette.mix(palette.BACKGROUND, palette.PANEL, 0.6), 255)


class Backdrop:
    """A frame then copies each pixel once, where it would filter the ground, mix in the heat and blend the walls."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._picture: Framebuffer | None = None
        self._painted: Hashable = None

    def draw(self, state: Hashable, paint: Callable[[], None]) -> None:
        """Fill the open panel. `paint` is called only when the `state` or the panel's size is new."""
        stage, ctx, size = self._stage, self._stage.ctx, self._stage.panel_px
        if self._picture is None or self._picture.size != size:
            edge = ctx.CLAMP_TO_EDGE
            texture = ctx.texture(size, filter=(ctx.NEAREST, ctx.NEAREST), wrap_x=edge, wrap_y=edge)
            self._picture, self._painted = ctx.framebuffer(color_attachments=[texture]), None
        if state != self._painted:
            self._painted = state
            with self._picture.activate():
                self._picture.clear(color=_SURROUND)
                paint()
        self._picture.color_attachments[0].use(GROUND_UNIT)
        ctx.disable(ctx.BLEND)  # type: ignore[no-untyped-call]
        stage.quad.render(stage.copy_program, vertices=4)
        ctx.enable(ctx.BLEND)
