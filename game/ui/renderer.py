"""Draws ImGui's triangles.

imgui-bundle's own renderer needs PyOpenGL, which takes a quarter of a second to import, and it saves and restores all
of OpenGL's state in each frame.
"""

import ctypes

from arcade import ArcadeContext
from arcade.gl import Texture2D
from imgui_bundle import imgui
from pyglet import gl

from game.render.camera import Box
from game.ui import backgrounds

_INDEX_TYPE = gl.GL_UNSIGNED_SHORT if imgui.INDEX_SIZE == 2 else gl.GL_UNSIGNED_INT
_VERTEX = """#version 330
uniform vec2 window;
layout(location = 0) in vec2 place; layout(location = 1) in vec2 in_uv; layout(location = 2) in vec4 in_tint;
out vec2 uv; out vec4 tint;
void main() {
    uv = in_uv;
    tint = in_tint;
    gl_Position = vec4(place / window * vec2(2, -2) + vec2(-1, 1), 0, 1);
}
"""
_FRAGMENT = """#version 330
uniform sampler2D picture;
in vec2 uv; in vec4 tint; out vec4 colour;
void main() { colour = texture(picture, uv) * tint; }
"""
_ATTRIBUTES = (
    (2, gl.GL_FLOAT, imgui.VERTEX_BUFFER_POS_OFFSET),
    (2, gl.GL_FLOAT, imgui.VERTEX_BUFFER_UV_OFFSET),
    (4, gl.GL_UNSIGNED_BYTE, imgui.VERTEX_BUFFER_COL_OFFSET),
)
"""For each location in the vertex shader: the number of components, their type, and their offset in a vertex."""


class Renderer:
    """An OpenGL renderer for ImGui's draw data."""

    def __init__(self, ctx: ArcadeContext) -> None:
        self._ctx = ctx
        self._program = ctx.program(vertex_shader=_VERTEX, fragment_shader=_FRAGMENT)
        self._textures: dict[int, Texture2D] = {}
        self._vertex_array = gl.GLuint()
        self._vertices = gl.GLuint()
        self._indices = gl.GLuint()
        gl.glGenVertexArrays(1, ctypes.byref(self._vertex_array))
        gl.glGenBuffers(1, ctypes.byref(self._vertices))
        gl.glGenBuffers(1, ctypes.byref(self._indices))
        self._bind_buffers()
        for location, (components, kind, offset) in enumerate(_ATTRIBUTES):
            gl.glEnableVertexAttribArray(location)
            gl.glVertexAttribPointer(location, components, kind, kind != gl.GL_FLOAT, imgui.VERTEX_SIZE, offset)
        gl.glBindVertexArray(0)
        imgui.get_io().backend_flags |= imgui.BackendFlags_.renderer_has_textures
        system = imgui.get_platform_io()
        system.renderer_texture_max_width = ctx.info.MAX_TEXTURE_SIZE
        system.renderer_texture_max_height = ctx.info.MAX_TEXTURE_SIZE

    def _bind_buffers(self) -> None:
        gl.glBindVertexArray(self._vertex_array)
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._vertices)
        gl.glBindBuffer(gl.GL_ELEMENT_ARRAY_BUFFER, self._indices)

    def _sync_texture(self, request: imgui.ImTextureData) -> None:
        """Create, update or delete a font texture, as ImGui asks. It adds each glyph when that is first shown."""
        if request.status == imgui.ImTextureStatus.want_destroy:
            self._textures.pop(request.unique_id).delete()  # type: ignore[no-untyped-call]
            request.set_tex_id(0)
            request.status = imgui.ImTextureStatus.destroyed
            return
        pixels = request.get_pixels_array().reshape(request.height, request.width, 4)
        if request.status == imgui.ImTextureStatus.want_create:
            edge = self._ctx.CLAMP_TO_EDGE
            texture = self._ctx.texture(
                (request.width, request.height), data=pixels.tobytes(), wrap_x=edge, wrap_y=edge
            )
            self._textures[request.unique_id] = texture
            request.set_tex_id(texture.glo.value)  # type: ignore[attr-defined]
        else:
            for part in request.updates:
                changed = pixels[part.y : part.y + part.h, part.x : part.x + part.w]
                self._textures[request.unique_id].write(changed.tobytes(), viewport=(part.x, part.y, part.w, part.h))
        request.status = imgui.ImTextureStatus.ok

    def draw(self, data: imgui.ImDrawData, scale: float, within: Box) -> None:
        """Draw what lies `within` a part of the window. `scale` is the pixels per point."""
        for texture in imgui.get_platform_io().textures:
            if texture.status not in (imgui.ImTextureStatus.ok, imgui.ImTextureStatus.destroyed):
                self._sync_texture(texture)
        width, height = data.display_size.x, data.display_size.y
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFunc(gl.GL_SRC_ALPHA, gl.GL_ONE_MINUS_SRC_ALPHA)
        gl.glActiveTexture(gl.GL_TEXTURE0)
        gl.glViewport(0, 0, int(width * scale), int(height * scale))
        self._program.use()  # type: ignore[no-untyped-call]
        self._program["window"] = width, height
        self._bind_buffers()
        for draw_list in data.cmd_lists:
            _draw_list(draw_list, height, scale, within)
        gl.glBindVertexArray(0)


def _draw_list(draw_list: imgui.ImDrawList, height: float, scale: float, within: Box) -> None:
    uploaded = False
    for command in draw_list.cmd_buffer:
        clip = command.clip_rect
        if backgrounds.scissor((clip.x, clip.y, clip.z, clip.w), within, height, scale):
            if not uploaded:
                uploaded = True
                _upload(draw_list)
            gl.glBindTexture(gl.GL_TEXTURE_2D, command.tex_ref.get_tex_id())
            gl.glDrawElements(gl.GL_TRIANGLES, command.elem_count, _INDEX_TYPE, command.idx_offset * imgui.INDEX_SIZE)


def _upload(draw_list: imgui.ImDrawList) -> None:
    vertices = draw_list.vtx_buffer
    indices = draw_list.idx_buffer
    gl.glBufferData(gl.GL_ARRAY_BUFFER, vertices.size() * imgui.VERTEX_SIZE, vertices.data_address(), gl.GL_STREAM_DRAW)
    gl.glBufferData(
        gl.GL_ELEMENT_ARRAY_BUFFER, indices.size() * imgui.INDEX_SIZE, indices.data_address(), gl.GL_STREAM_DRAW
    )
