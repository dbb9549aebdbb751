"""The game's art as textures that ImGui can show."""

from collections.abc import Callable, Hashable

from arcade import ArcadeContext
from arcade.gl import Texture2D
from imgui_bundle import imgui
from PIL import Image


class Pictures:
    """A cache of textures, keyed by the function that draws each one and its arguments."""

    def __init__(self, ctx: ArcadeContext) -> None:
        self._ctx = ctx
        self._textures: dict[Hashable, tuple[Texture2D, imgui.ImTextureRef]] = {}

    def of(self, draw: Callable[..., Image.Image], *arguments: Hashable) -> imgui.ImTextureRef:
        """Return the texture of the image `draw(*arguments)`. It looks best at its own size or half of it."""
        key = (draw, arguments)
        if key not in self._textures:
            image = draw(*arguments)
            edge = self._ctx.CLAMP_TO_EDGE
            texture = self._ctx.texture(image.size, data=image.tobytes(), wrap_x=edge, wrap_y=edge)
            self._textures[key] = texture, imgui.ImTextureRef(texture.glo.value)  # type: ignore[attr-defined]
        return self._textures[key][1]
