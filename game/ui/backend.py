"""Joins ImGui to the window."""

from typing import Any

import arcade
from imgui_bundle import imgui
from imgui_bundle.python_backends import pyglet_backend

from game.ui import plates, theme


class _Renderer(pyglet_backend.PygletProgrammablePipelineRenderer):  # type: ignore[misc, name-defined]
    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> None:
        self.on_mouse_motion(x, y, 0, 0)
        super().on_mouse_press(x, y, button, modifiers)

    def on_mouse_drag(self, x: float, y: float, dx: float, dy: float, _buttons: int, _modifiers: int) -> None:
        """The stock handler takes two held buttons for a press of the left one."""
        self.on_mouse_motion(x, y, dx, dy)

    def on_text(self, text: str) -> None:
        super().on_text("".join(filter(str.isprintable, text)))


class Backend:
    def __init__(self, window: arcade.Window) -> None:
        self._window = window
        imgui.set_current_context(imgui.create_context())
        imgui.get_io().set_ini_filename("")
        theme.apply()
        self._renderer: Any = _Renderer(window)
        window.push_handlers(on_deactivate=self.release_keys)

    def release_keys(self) -> None:
        """A key that is let go while another window has the focus would stay down."""
        imgui.get_io().clear_input_keys()

    def begin(self, seconds: float) -> None:
        io, (width, height) = imgui.get_io(), self._window.get_size()
        io.display_size = imgui.ImVec2(max(width, 1), max(height, 1))
        io.display_framebuffer_scale = imgui.ImVec2(*[self._window.get_pixel_ratio()] * 2)
        io.delta_time = max(seconds, 1e-4)
        plates.forget()
        imgui.new_frame()

    def draw(self) -> None:
        data, scale = imgui.get_draw_data(), self._window.get_pixel_ratio()
        plates.draw(self._window.height, scale)
        self._renderer.render(data)
        self._window.ctx.screen.scissor = None  # The plates have moved it.
        if scale != 1:  # Rendering scales the clip rectangles in place, and a screenshot renders them again.
            data.scale_clip_rects(imgui.ImVec2(1 / scale, 1 / scale))
