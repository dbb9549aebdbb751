"""Draws stars."""

from imgui_bundle import imgui

from assets_code import palette
from engine.challenges.model import MAX_STARS
from game.ui import icons, theme
from game.ui.theme import packed

PITCH = 1.05
"""From one star to the next, as a share of their size."""


def draw_star(x: float, y: float, size: float, is_lit: bool) -> None:
    """Draw a star that is centred on a point of the screen."""
    with theme.bold(max(round(size), 1)):
        extent = imgui.calc_text_size(icons.STAR)
        colour = packed(palette.ACCENT if is_lit else palette.BORDER)
        imgui.get_window_draw_list().add_text((x - extent.x / 2, y - extent.y / 2), colour, icons.STAR)


def draw_stars(left: float, y: float, size: float, lit: int, count: int = MAX_STARS) -> None:
    """Draw a row of stars, of which the first are lit."""
    for index in range(count):
        draw_star(left + (index + 0.5) * size * PITCH, y, size, index < lit)
