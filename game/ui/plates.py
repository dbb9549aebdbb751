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


def draw(window_height: float, pixels_per_point: float, within: Box) -> None:
    gl.glEnable(gl.GL_SCISSOR_TEST)
    for box, (red, green, blue) in _queued:
        if scissor((box.left, box.top, box.right, box.bottom), within, window_height, pixels_per_point):
            gl.glClearColor(red / 255, green / 255, blue / 255, 1)
            gl.glClear(gl.GL_COLOR_BUFFER_BIT)


def scissor(edges: tuple[float, float, float, float], within: Box, window_height: float, scale: float) -> bool:
    """Clip drawing to the part of (left, top, right, bottom) that is within a box. Returns whether any is."""
    left, right = round(scale * max(edges[0], within.left)), round(scale * min(edges[2], within.right))
    low = round(scale * (window_height - min(edges[3], within.bottom)))
    high = round(scale * (window_height - max(edges[1], within.top)))
    if visible := right > left and high > low:
        gl.glScissor(left, low, right - left, high - low)
    return visible
