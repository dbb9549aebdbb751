"""Large plain backgrounds, drawn by clearing a rectangle.

ImGui would texture and blend each of their pixels, which is slow on a software renderer.
"""

import functools
from typing import TypeAlias

from imgui_bundle import imgui
from pyglet import gl

from assets_code.palette import Colour
from game.render.camera import Box
from game.ui.theme import packed

Edges: TypeAlias = tuple[float, float, float, float]
"""Left, top, right and bottom."""

_queued: list[tuple[Edges, Colour]] = []


@functools.lru_cache(maxsize=256)
def _parts(box: Box, rounding: float) -> tuple[Edges, list[tuple[imgui.ImVec2, imgui.ImVec2, int]]]:
    """Split a background into its plain middle and its rounded top and bottom."""
    left, top, right, bottom = (round(edge) for edge in (box.left, box.top, box.right, box.bottom))
    ends = [
        (imgui.ImVec2(left, top), imgui.ImVec2(right, top + rounding + 1), int(imgui.ImDrawFlags_.round_top)),
        (imgui.ImVec2(left, bottom - rounding - 1), imgui.ImVec2(right, bottom), int(imgui.ImDrawFlags_.round_bottom)),
    ]
    return (left, top + rounding, right, bottom - rounding), ends if rounding else []


def add(box: Box, colour: Colour, rounding: float = 0) -> None:
    """Queue a background, above the maps and beneath all controls. ImGui draws only its rounded ends."""
    middle, ends = _parts(box, rounding)
    for corner, opposite, flags in ends:
        imgui.get_window_draw_list().add_rect_filled(corner, opposite, packed(colour), rounding, flags)
    _queued.append((middle, colour))


def clear() -> None:
    _queued.clear()


def draw(window_height: float, pixels_per_point: float, within: Box) -> None:
    """Draw the parts of the queued backgrounds that lie within a box."""
    gl.glEnable(gl.GL_SCISSOR_TEST)
    for edges, (red, green, blue) in _queued:
        if scissor(edges, within, window_height, pixels_per_point):
            gl.glClearColor(red / 255, green / 255, blue / 255, 1)
            gl.glClear(gl.GL_COLOR_BUFFER_BIT)


@functools.lru_cache(maxsize=512)
def _scissor_rect(edges: Edges, within: Box, window_height: float, scale: float) -> tuple[int, int, int, int] | None:
    left = round(scale * max(edges[0], within.left))
    right = round(scale * min(edges[2], within.right))
    low = round(scale * (window_height - min(edges[3], within.bottom)))
    high = round(scale * (window_height - max(edges[1], within.top)))
    return (left, low, right - left, high - low) if right > left and high > low else None


def scissor(edges: Edges, within: Box, window_height: float, scale: float) -> bool:
    """Clip drawing to the part of a rectangle that is within a box. Returns False if there is no such part."""
    if pixels := _scissor_rect(edges, within, window_height, scale):
        gl.glScissor(*pixels)
    return pixels is not None
