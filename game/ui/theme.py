"""The interface's fonts, shapes and colours, from the art's palette."""

import contextlib
import functools
from pathlib import Path

import imgui_bundle
from imgui_bundle import imgui

from assets_code import palette
from assets_code.palette import Colour

MARGIN = 10
CONTROL_HEIGHT = 30
TEXT_SIZE = 16
FONTS = Path(imgui_bundle.__file__).parent / "assets" / "fonts"
REGULAR_FONT = FONTS / "Roboto" / "Roboto-Regular.ttf"
BOLD_FONT = FONTS / "Roboto" / "Roboto-Bold.ttf"
ICON_FONT = FONTS / "Font_Awesome_6_Free-Solid-900.otf"

_COLOURS = {
    palette.TEXT: "text input_text_cursor",
    palette.TEXT_DIM: "text_disabled",
    palette.PANEL: "window_bg popup_bg",
    palette.BACKGROUND: "frame_bg",
    palette.PANEL_LIGHT: "frame_bg_hovered frame_bg_active title_bg title_bg_active table_border_light separator",
    palette.BORDER: "border table_border_strong scrollbar_grab",
    palette.BUTTON: "button header",
    palette.BUTTON_HOVER: "button_hovered header_hovered scrollbar_grab_hovered",
    palette.BUTTON_ACTIVE: "button_active header_active scrollbar_grab_active text_selected_bg",
    palette.ACCENT: "check_mark plot_histogram nav_cursor slider_grab",
    palette.lighter(palette.ACCENT, 0.4): "slider_grab_active",
}
_fonts: list[imgui.ImFont] = []
"""The current context's regular and bold fonts."""


@functools.cache
def vector(colour: Colour, alpha: float = 1.0) -> imgui.ImVec4:
    """Convert a colour for ImGui's styles."""
    return imgui.ImVec4(colour[0] / 255, colour[1] / 255, colour[2] / 255, alpha)


@functools.lru_cache(maxsize=1024)
def packed(colour: Colour, alpha: float = 1.0) -> int:
    """Convert a colour for ImGui's draw lists."""
    return imgui.IM_COL32(*colour, round(255 * alpha))


def apply() -> None:
    """Load the fonts and set the style of the current ImGui context."""
    fonts = imgui.get_io().fonts
    style = imgui.get_style()
    merged = imgui.ImFontConfig()
    merged.merge_mode = True
    for path in (REGULAR_FONT, BOLD_FONT):
        fonts.add_font_from_file_ttf(str(path), TEXT_SIZE)
        fonts.add_font_from_file_ttf(str(ICON_FONT), TEXT_SIZE - 2, merged)
    _fonts[:] = fonts.fonts
    style.font_size_base = TEXT_SIZE
    style.window_rounding = 10
    style.child_rounding = 10
    style.popup_rounding = 10
    style.frame_rounding = 7
    style.grab_rounding = 7
    style.scrollbar_rounding = 7
    style.window_padding = imgui.ImVec2(12, 10)
    style.frame_padding = imgui.ImVec2(10, (CONTROL_HEIGHT - TEXT_SIZE) / 2)
    style.item_spacing = imgui.ImVec2(6, 6)
    style.cell_padding = imgui.ImVec2(6, 2)
    style.window_title_align = imgui.ImVec2(0.5, 0.5)
    style.scrollbar_size = 11
    style.grab_min_size = 14
    style.disabled_alpha = 0.4
    style.hover_delay_short = 0.3
    style.circle_tessellation_max_error = 0.5  # Software rendering pays for each triangle of a rounded corner.
    for colour, names in _COLOURS.items():
        for name in names.split():
            style.set_color_(getattr(imgui.Col_, name), vector(colour))
    for name in ("scrollbar_bg", "table_header_bg"):
        style.set_color_(getattr(imgui.Col_, name), vector(palette.PANEL, 0))
    style.set_color_(imgui.Col_.modal_window_dim_bg, vector(palette.darker(palette.BACKGROUND, 0.5), 0.7))


class _Bold:
    """This is a class because `contextlib.contextmanager` costs several times as much, and it is used a great deal."""

    def __init__(self, size: float) -> None:
        self._size = size

    def __enter__(self) -> None:
        imgui.push_font(_fonts[-1], self._size)

    def __exit__(self, *_error: object) -> None:
        imgui.pop_font()


@functools.cache
def bold(size: float = TEXT_SIZE) -> contextlib.AbstractContextManager[None]:
    """Return a context in which text is bold and of this size."""
    return _Bold(size)
