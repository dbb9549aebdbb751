"""Connects Dear ImGui to the window."""

import arcade
from imgui_bundle import imgui

from game import operating_systems
from game.render.camera import Box
from game.ui import backgrounds, theme
from game.ui.input import Input
from game.ui.renderer import Renderer


class Backend:
    """Owns the ImGui context, and the input and the renderer that go with it."""

    def __init__(self, window: arcade.Window) -> None:
        self._window = window
        imgui.set_current_context(imgui.create_context())
        imgui.get_io().set_ini_filename("")
        imgui.get_io().config_mac_osx_behaviors = operating_systems.is_macos()
        theme.apply()
        self._renderer = Renderer(window.ctx)
        self.input = Input(window)

    def begin(self, seconds: float) -> None:
        """Start building a new interface, `seconds` after the last one."""
        io = imgui.get_io()
        width, height = self._window.get_size()
        io.display_size = imgui.ImVec2(max(width, 1), max(height, 1))
        io.display_framebuffer_scale = imgui.ImVec2(*[self._window.get_pixel_ratio()] * 2)
        io.delta_time = max(seconds, 1e-4)
        backgrounds.clear()
        imgui.new_frame()

    def draw(self, within: Box) -> None:
        """Draw the part of the last built interface that lies within a box."""
        data = imgui.get_draw_data()
        scale = self._window.get_pixel_ratio()
        backgrounds.draw(self._window.height, scale, within)
        self._renderer.draw(data, scale, within)
        self._window.ctx.screen.scissor = None  # arcade remembers it, and would not set it again.
