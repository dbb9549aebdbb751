"""The OpenGL resources that all panels share: the context, the shaders and the atlas."""

import contextlib
from collections.abc import Iterator

from arcade import ArcadeContext

from game.render.atlas import Atlas
from game.render.camera import Box, Camera

GROUND_UNIT, HEAT_UNIT, TRACES_UNIT, _ATLAS_UNIT, _RECTS_UNIT = range(5)

_SPRITE_VERTEX = """#version 330
in vec4 in_box; in vec2 in_pose; in vec4 in_tint;
out vec4 v_box; out vec2 v_pose; out vec4 v_tint;
void main() {
    v_box = in_box;
    v_pose = in_pose;
    float brightness = 1 + 3 * fract(in_pose.y);
    v_tint = vec4(in_tint.rgb * in_tint.a * brightness, in_tint.a);
}
"""
_SPRITE_GEOMETRY = """#version 330
layout(points) in;
layout(triangle_strip, max_vertices = 4) out;
uniform vec4 view; uniform sampler2D rects;
in vec4 v_box[]; in vec2 v_pose[]; in vec4 v_tint[];
out vec2 uv; flat out vec4 tint;
void main() {
    vec4 rect = texelFetch(rects, ivec2(int(v_pose[0].y), 0), 0);
    vec4 visible = texelFetch(rects, ivec2(int(v_pose[0].y), 1), 0);
    float c = cos(v_pose[0].x), s = sin(v_pose[0].x);
    for (int i = 0; i < 4; i++) {
        vec2 corner = mix(visible.xy, visible.zw, vec2(i & 1, i >> 1));
        vec2 place = v_box[0].xy + mat2(c, s, -s, c) * ((corner - 0.5) * v_box[0].zw);
        gl_Position = vec4((place - view.xy) * view.zw, 0, 1);
        uv = mix(rect.xy, rect.zw, corner);
        tint = v_tint[0];
        EmitVertex();
    }
    EndPrimitive();
}
"""
_SPRITE_FRAGMENT = """#version 330
uniform sampler2D atlas;
in vec2 uv; flat in vec4 tint; out vec4 colour;
void main() { colour = texture(atlas, uv) * tint; }
"""
_GROUND_VERTEX = """#version 330
uniform vec4 view; uniform vec4 cells;
out vec2 uv; out vec2 place;
void main() {
    uv = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    place = mix(cells.xy, cells.zw, uv);
    gl_Position = vec4((place - view.xy) * view.zw, 0, 1);
}
"""
# The channels of the traces are those of `kernels.traces`.
_TRACED_GROUND = """#version 330
uniform sampler2D ground; uniform sampler2D traces; uniform vec2 map_size;
in vec2 uv; in vec2 place; out vec4 colour;
const vec3 LUSH = vec3(0.84, 0.91, 0.94), SUNLIT = vec3(1.16, 1.09, 1.06), SHADE = vec3(0.64, 0.71, 0.82);
const vec3 DIRT = vec3(1.14, 0.99, 0.68), SOOT = vec3(0.25, 0.2, 0.2);
vec3 traced_ground() {
    vec4 trace = texture(traces, place / map_size);
    vec3 rgb = texture(ground, uv).rgb;
    rgb = mix(rgb, DIRT * rgb.g, 0.3 * clamp(24 * trace.r - 5, 0, 1) + min(0.9 * trace.r, 0.58));
    rgb = mix(rgb, SOOT, min(1.3 * trace.g, 0.6));
    rgb *= mix(LUSH, SUNLIT, trace.a);
    return rgb * mix(vec3(1), SHADE, clamp(2.5 * trace.b - 1.1, 0, 1));
}
"""
_GROUND_FRAGMENT = _TRACED_GROUND + "void main() { colour = vec4(traced_ground(), 1); }"
# The heat map is mixed in here, since a second quad would touch every pixel twice.
_HEAT_MAP_FRAGMENT = f"""{_TRACED_GROUND}
uniform sampler2D heat;
void main() {{
    vec4 over = texelFetch(heat, ivec2(place), 0);
    colour = vec4(mix(traced_ground(), over.rgb, over.a), 1);
}}
"""


class RenderContext:
    """Owns the shader programs and the atlas, and directs drawing to one panel at a time."""

    def __init__(self, ctx: ArcadeContext) -> None:
        self.ctx = ctx
        self.atlas = Atlas(ctx)
        self.pixels_per_point = 1.0
        self.allows_shaking = True
        self.panel_px = (1, 1)
        """The size of the open panel."""
        self.panel_viewport_px = (0, 0, 1, 1)
        """The open panel's left, bottom, width and height in the framebuffer."""
        self._view: tuple[float, ...] = ()
        self.sprite_program = ctx.program(
            vertex_shader=_SPRITE_VERTEX, geometry_shader=_SPRITE_GEOMETRY, fragment_shader=_SPRITE_FRAGMENT
        )
        self.ground_program = ctx.program(vertex_shader=_GROUND_VERTEX, fragment_shader=_GROUND_FRAGMENT)
        self.heat_map_program = ctx.program(vertex_shader=_GROUND_VERTEX, fragment_shader=_HEAT_MAP_FRAGMENT)
        self.sprite_program["atlas"] = _ATLAS_UNIT
        self.sprite_program["rects"] = _RECTS_UNIT
        self.heat_map_program["heat"] = HEAT_UNIT
        self.ground_program["traces"] = TRACES_UNIT
        self.heat_map_program["traces"] = TRACES_UNIT
        self.no_traces = ctx.texture((1, 1), data=bytes((0, 0, 0, 128)))
        self.quad = ctx.geometry(mode=ctx.TRIANGLE_STRIP)

    @contextlib.contextmanager
    def panel(self, box: Box, camera: Camera, pixels_per_point: float | None = None) -> Iterator[None]:
        """Open a panel. Inside this, the ground and sprite batches draw into `box` of the active framebuffer."""
        ctx = self.ctx
        scale = pixels_per_point or self.pixels_per_point
        target = ctx.active_framebuffer
        old_viewport = target.viewport
        # The window's own framebuffer takes points, and any other takes pixels.
        height = target.height / scale if target.is_default else target.height
        left = round(box.left)
        bottom = round(height - box.bottom)
        target.viewport = (left, bottom, round(box.width), round(box.height))
        density = scale if target.is_default else 1
        self.panel_px = max(int(round(box.width) * density), 1), max(int(round(box.height) * density), 1)
        # This is not read back from the viewport, because arcade rounds it down when setting it and again when getting
        # it.
        self.panel_viewport_px = (int(left * density), int(bottom * density), *self.panel_px)
        self._set_view(camera.view)
        self.atlas.texture.use(_ATLAS_UNIT)
        self.atlas.rects.use(_RECTS_UNIT)
        ctx.enable(ctx.BLEND)
        ctx.blend_func = ctx.ONE, ctx.ONE_MINUS_SRC_ALPHA
        try:
            yield
        finally:
            target.viewport = old_viewport

    def row_px(self, y: float) -> int:
        """Return how far below the top of the open panel a map's y lies."""
        _, middle_y, _, scale_y = self._view
        return round((1 - (y - middle_y) * scale_y) * self.panel_px[1] / 2)

    @contextlib.contextmanager
    def upside_down(self) -> Iterator[None]:
        """Flip the open panel vertically for whatever is drawn inside this."""
        x, y, scale_x, scale_y = self._view
        self._set_view((x, y, scale_x, -scale_y))
        yield
        self._set_view((x, y, scale_x, scale_y))

    @contextlib.contextmanager
    def shifted(self, right_px: int, down_px: int) -> Iterator[None]:
        """Move whatever is drawn inside this across the open panel."""
        x, y, scale_x, scale_y = self._view
        width_px, height_px = self.panel_px
        self._set_view((x - 2 * right_px / width_px / scale_x, y + 2 * down_px / height_px / scale_y, scale_x, scale_y))
        yield
        self._set_view((x, y, scale_x, scale_y))

    def _set_view(self, view: tuple[float, ...]) -> None:
        if view == self._view:
            return
        self._view = view
        for program in (self.sprite_program, self.ground_program, self.heat_map_program):
            program["view"] = view
