"""Draws scenes into a picture instead of the window."""

from collections.abc import Iterable

from PIL import Image

from assets_code import palette
from game.render.camera import Box, Camera
from game.render.render_context import RenderContext
from game.render.scene import Scene


class Offscreen:
    """A framebuffer of a fixed size in pixels."""

    def __init__(self, stage: RenderContext, size: tuple[int, int]) -> None:
        self._stage = stage
        self._target = stage.ctx.framebuffer(color_attachments=[stage.ctx.texture(size)])

    def picture(self, camera: Camera, scenes: Iterable[tuple[Scene, Box]]) -> Image.Image:
        """Draw each scene in its box, on the window's background. The scenes must be up to date."""
        with self._target.activate():
            self._target.clear(color=(*palette.BACKGROUND, 255))
            for scene, box in scenes:
                scene.fill()
                with self._stage.panel(box, camera):
                    scene.draw()
            pixels = self._target.read(components=4)
        image = Image.frombytes("RGBA", self._target.size, pixels)
        return image.convert("RGB").transpose(Image.Transpose.FLIP_TOP_BOTTOM)
