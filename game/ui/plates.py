"""Large plain backgrounds. ImGui would texture and blend each of their pixels, which software rendering feels."""

from imgui_bundle import imgui
from pyglet import gl

from assets_code.palette import Colour
from game.render.camera import Box
from game.ui.theme import packed

_queued: list[tuple[Box, Colour]] = []


def add(box: Box, colour: Colour, rounding: float = 0) -> None:
    """A plate above the maps and beneath all controls. Only its rounded ends are left to ImGui."""
    left, top, right, bottom = (round(edge) for edge in (box.left, box.top, box.right, box.bottom))
    if rounding:
        draw, end = imgui.get_window_draw_list(), rounding + 1
        draw.add_rect_filled((left, top), (right, top + end), packed(colour), rounding, imgui.ImDrawFlags_.round_top)
        draw.add_rect_filled(
            (left, bottom - end), (right, bottom), packed(colour), rounding, imgui.ImDrawFlags_.round_bottom
        )
    _queued.append((Box(left, top + rounding, right - left, max(bottom - top - 2 * rounding, 0)), colour))


def forget() -> None:
    _queued.clear()


def draw(window_height: float, pixels_per_point: float) -> None:
    gl.glEnable(gl.GL_SCISSOR_TEST)
    for box, (red, green, blue) in _queued:
        area = (box.left, window_height - box.bottom, max(box.width, 0), box.height)
        gl.glScissor(*(round(points * pixels_per_point) for points in area))
        gl.glClearColor(red / 255, green / 255, blue / 255, 1)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)
