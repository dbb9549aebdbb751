"""Joins ImGui to the window."""

import ctypes
from typing import Any

import arcade
from imgui_bundle import imgui
from imgui_bundle.python_backends import pyglet_backend
from pyglet import gl
from pyglet.window import mouse

from game.render.camera import Box
from game.ui import plates, theme

_INDEX_TYPE = gl.GL_UNSIGNED_SHORT if imgui.INDEX_SIZE == 2 else gl.GL_UNSIGNED_INT


class _Renderer(pyglet_backend.PygletProgrammablePipelineRenderer):  # type: ignore[misc, name-defined]
    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> None:
        self.on_mouse_motion(x, y, 0, 0)
        super().on_mouse_press(x, y, button, modifiers)

    def _on_mouse_button(self, button: int, down: bool) -> None:
        """The stock handler takes a mouse's back and forward buttons for the left one."""
        if button in (mouse.LEFT, mouse.MIDDLE, mouse.RIGHT):
            super()._on_mouse_button(button, down)

    def on_mouse_drag(self, x: float, y: float, dx: float, dy: float, _buttons: int, _modifiers: int) -> None:
        """The stock handler takes two held buttons for a press of the left one."""
        self.on_mouse_motion(x, y, dx, dy)

    def on_text(self, text: str) -> None:
        super().on_text("".join(filter(str.isprintable, text)))

    def draw(self, data: imgui.ImDrawData, scale: float, within: Box) -> None:
        """In place of the stock `render`, which saves and restores all of OpenGL's state through slow wrappers."""
        self._update_textures()
        width, height = data.display_size.x, data.display_size.y
        projection = (ctypes.c_float * 16)(2 / width, 0, 0, 0, 0, -2 / height, 0, 0, 0, 0, -1, 0, -1, 1, 0, 1)
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFunc(gl.GL_SRC_ALPHA, gl.GL_ONE_MINUS_SRC_ALPHA)
        gl.glActiveTexture(gl.GL_TEXTURE0)
        gl.glViewport(0, 0, int(width * scale), int(height * scale))
        gl.glUseProgram(int(self._shader_handle))
        gl.glUniformMatrix4fv(int(self._attrib_proj_mtx), 1, gl.GL_FALSE, projection)
        gl.glBindVertexArray(int(self._vao_handle))
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, int(self._vbo_handle))
        gl.glBindBuffer(gl.GL_ELEMENT_ARRAY_BUFFER, int(self._elements_handle))
        for draw_list in data.cmd_lists:
            _draw_list(draw_list, height, scale, within)
        gl.glBindVertexArray(0)


def _draw_list(draw_list: imgui.ImDrawList, height: float, scale: float, within: Box) -> None:
    uploaded = False
    for command in draw_list.cmd_buffer:
        clip = command.clip_rect
        if plates.scissor((clip.x, clip.y, clip.z, clip.w), within, height, scale):
            if not uploaded:
                uploaded = True
                _upload(draw_list)
            gl.glBindTexture(gl.GL_TEXTURE_2D, command.tex_ref.get_tex_id())
            gl.glDrawElements(gl.GL_TRIANGLES, command.elem_count, _INDEX_TYPE, command.idx_offset * imgui.INDEX_SIZE)


def _upload(draw_list: imgui.ImDrawList) -> None:
    vertices, indices = draw_list.vtx_buffer, draw_list.idx_buffer
    gl.glBufferData(gl.GL_ARRAY_BUFFER, vertices.size() * imgui.VERTEX_SIZE, vertices.data_address(), gl.GL_STREAM_DRAW)
    gl.glBufferData(
        gl.GL_ELEMENT_ARRAY_BUFFER, indices.size() * imgui.INDEX_SIZE, indices.data_address(), gl.GL_STREAM_DRAW
    )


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

    def draw(self, within: Box) -> None:
        data, scale = imgui.get_draw_data(), self._window.get_pixel_ratio()
        plates.draw(self._window.height, scale, within)
        self._renderer.draw(data, scale, within)
        # arcade remembers these two, and would not set them again.
        self._window.ctx.screen.scissor = self._window.ctx.active_program = None
