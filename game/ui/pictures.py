"""The game's art as textures that ImGui can show."""

from collections.abc import Callable, Hashable

from arcade import ArcadeContext
from arcade.gl import Texture2D
from imgui_bundle import imgui
from PIL import Image


class Pictures:
    def __init__(self, ctx: ArcadeContext) -> None:
        self._ctx = ctx
        self._textures: dict[Hashable, Texture2D] = {}

    def of(self, draw: Callable[..., Image.Image], *arguments: Hashable) -> imgui.ImTextureRef:
        """The picture that `draw(*arguments)` gives. It looks best at its own size or half of it."""
        key = (draw, arguments)
        if key not in self._textures:
            image, edge = draw(*arguments), self._ctx.CLAMP_TO_EDGE
            self._textures[key] = self._ctx.texture(image.size, data=image.tobytes(), wrap_x=edge, wrap_y=edge)
        return imgui.ImTextureRef(self._textures[key].glo.value)  # type: ignore[attr-defined]
