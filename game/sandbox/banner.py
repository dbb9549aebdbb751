"""The sandbox's one line of news or advice. It keeps off the map wherever the window has room for it."""

from imgui_bundle import imgui

from assets_code import palette
from game.render.camera import Box
from game.ui import theme, widgets

_FONT_SIZES = (18, 16, 14)
_PADDING = 6
_MAP_MARGIN = 10


def draw_banner(text: str, is_victory: bool, free_strip: Box, maps: Box) -> None:
    """Draw the text in the strip, as large as fits. If no size does, draw it at the bottom of the maps."""
    colours = (palette.ACCENT, palette.INK) if is_victory else (palette.PANEL, palette.WARNING)
    for size in _FONT_SIZES if is_victory else _FONT_SIZES[1:]:
        with theme.bold(size):
            if imgui.calc_text_size(text).x + 4 * _PADDING < free_strip.width:
                middle = free_strip.left + free_strip.width / 2
                bottom = free_strip.top + (free_strip.height + size) / 2 + _PADDING
                widgets.pill(text, middle, bottom, free_strip.width, *colours, _PADDING)
                return
    with theme.bold():
        middle = maps.left + maps.width / 2
        widgets.pill(text, middle, maps.bottom - _MAP_MARGIN, maps.width - 2 * _MAP_MARGIN, *colours, _PADDING)
