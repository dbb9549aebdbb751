"""The cards on which the start, pause and end screens are laid out. Sizes are in points."""

import contextlib
from collections.abc import Iterator

from imgui_bundle import imgui

from assets_code import palette
from game.render.camera import Box
from game.ui import theme, widgets

CARD_PADDING_X = 22
_CARD_PADDING_Y = 16
BUTTON_GAP = 6


@contextlib.contextmanager
def centred_card(name: str, area: Box, width: float) -> Iterator[float]:
    """Open a centred window that is as high as its contents, and yield the width inside it."""
    centre = (area.left + area.width / 2, area.top + area.height / 2)
    imgui.set_next_window_pos(centre, imgui.Cond_.always, (0.5, 0.5))
    imgui.set_next_window_size_constraints((width, 0), (width, area.height))
    imgui.push_style_var(imgui.StyleVar_.window_padding, imgui.ImVec2(CARD_PADDING_X, _CARD_PADDING_Y))
    flags = imgui.WindowFlags_
    imgui.begin(name, None, flags.no_title_bar | flags.no_move | flags.always_auto_resize | flags.no_focus_on_appearing)
    imgui.pop_style_var()
    try:
        yield imgui.get_content_region_avail().x
    finally:
        imgui.end()


def centred_text(text: str, width: float, size: float, colour: palette.Colour = palette.ACCENT) -> None:
    x, y = widgets.cursor()
    with theme.bold(size):
        widgets.centred(text, x + width / 2, y, colour)
