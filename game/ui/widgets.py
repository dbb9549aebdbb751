"""Small controls in the game's style."""

import contextlib
import functools
import math
from collections.abc import Iterator

from imgui_bundle import imgui

from assets_code import palette
from assets_code.palette import Colour
from game.operating_systems import key_names
from game.render.camera import Box
from game.ui import backgrounds, icons, theme
from game.ui.theme import CONTROL_HEIGHT, packed

ICON_WIDTH = 34
_FITTED_ROW_GAP = 3
CLAMPED = imgui.SliderFlags_.always_clamp
# These are worked out once, because looking up and combining enums runs Python code.
_HOVERED_FOR_TOOLTIP = int(imgui.HoveredFlags_.for_tooltip | imgui.HoveredFlags_.allow_when_disabled)
_TEXT = int(imgui.Col_.text)
_FRAME_PADDING = int(imgui.StyleVar_.frame_padding)
_ITEM_SPACING = int(imgui.StyleVar_.item_spacing)
_TABLE = int(imgui.TableFlags_.sizing_stretch_prop | imgui.TableFlags_.borders_inner_h)
_FITTED = int(imgui.TableColumnFlags_.width_fixed)
_STRETCHED = int(imgui.TableColumnFlags_.width_stretch)
_PADDED = int(imgui.ChildFlags_.always_use_window_padding)
_HIGHLIGHT_COLOURS = (
    (int(imgui.Col_.button), packed(palette.ACCENT)),
    (int(imgui.Col_.button_hovered), packed(palette.lighter(palette.ACCENT, 0.3))),
    (int(imgui.Col_.button_active), packed(palette.lighter(palette.ACCENT, 0.5))),
    (_TEXT, packed(palette.TEXT_ON_ACCENT)),
)


def printable(caption: str) -> str:
    """Replace line breaks and other unprintable characters with spaces. ImGui refuses text that is not Unicode."""
    return caption if caption.isprintable() else "".join(letter if letter.isprintable() else " " for letter in caption)


@functools.lru_cache(maxsize=512)
def literal(caption: str) -> str:
    """Escape a user's text for use in a label, where ImGui would hide everything after ##."""
    return printable(caption).replace("#", "#\u200b")


def shortened(caption: str, width: float) -> str:
    """Cut a text short with an ellipsis if it is wider than `width`."""
    full = imgui.calc_text_size(caption).x
    if full <= width:
        return caption
    kept = max(int(len(caption) * width / full), 1)
    while kept > 1 and imgui.calc_text_size(caption[:kept] + "…").x > width:
        kept -= 1
    return caption[:kept] + "…"


def cursor() -> tuple[float, float]:
    """Return the screen position at which the next control will go."""
    place = imgui.get_cursor_screen_pos()
    return place.x, place.y


def text(caption: str, colour: Colour = palette.TEXT) -> None:
    imgui.push_style_color(_TEXT, packed(colour))
    imgui.text_unformatted(caption)
    imgui.pop_style_color()


def label(caption: str, colour: Colour = palette.TEXT_DIM) -> None:
    """Show text that lines up with a row of controls."""
    imgui.align_text_to_frame_padding()
    text(caption, colour)


def paragraph(caption: str, colour: Colour = palette.TEXT) -> None:
    """Show text that wraps at the edge of its card."""
    imgui.push_text_wrap_pos(0)
    text(caption, colour)
    imgui.pop_text_wrap_pos()


def heading(caption: str) -> None:
    with theme.bold():
        text(caption, palette.ACCENT)


def centred(caption: str, x: float, top: float, colour: Colour) -> None:
    imgui.set_cursor_screen_pos((x - imgui.calc_text_size(caption).x / 2, top))
    text(caption, colour)


def draw_text(caption: str, left: float, top: float, colour: Colour = palette.TEXT) -> float:
    """Draw text at a point, outside the layout, and return the x at which it ends."""
    imgui.get_window_draw_list().add_text((round(left), top), packed(colour), caption)
    return left + imgui.calc_text_size(caption).x


def draw_text_ending_at(caption: str, right: float, top: float, colour: Colour = palette.TEXT) -> None:
    draw_text(caption, right - imgui.calc_text_size(caption).x, top, colour)


def progress(fraction: float, caption: str, x: float, top: float) -> None:
    """Show a progress bar centred on `x`, with a caption beneath it."""
    imgui.set_cursor_screen_pos((x - 200, top))
    imgui.push_style_color(imgui.Col_.frame_bg, theme.vector(palette.PANEL_LIGHT))
    imgui.progress_bar(fraction, (400, 12), "")
    imgui.pop_style_color()
    centred(caption, x, top + 22, palette.TEXT_DIM)


def legend(colour: Colour, caption: str) -> None:
    """Show one entry of a legend: a square of colour and its meaning."""
    x, y = cursor()
    imgui.get_window_draw_list().add_rect_filled((x, y + 3), (x + 11, y + 14), packed(colour), 3)
    imgui.set_cursor_screen_pos((x + 16, y))
    text(caption)


def pill(
    caption: str,
    x: float,
    y: float,
    max_width: float,
    fill: Colour = palette.BACKGROUND,
    ink: Colour = palette.TEXT,
    padding: float = 7,
    draw_list: imgui.ImDrawList | None = None,
) -> None:
    """Draw text on a rounded background whose bottom edge is centred on (x, y). It takes no clicks."""
    draw_list = draw_list or imgui.get_window_draw_list()
    wrap = max_width - 4 * padding
    size = imgui.calc_text_size(caption, False, wrap)
    left, top = round(x - size.x / 2), round(y - padding - size.y)
    corners = (left - 2 * padding, top - padding), (left + size.x + 2 * padding, y)
    draw_list.add_rect_filled(*corners, packed(fill, 0.94), 14)
    draw_list.add_text(imgui.get_font(), imgui.get_font_size(), (left, top), packed(ink), caption, wrap)


def tooltip(caption: str) -> None:
    """Give the last control a tooltip."""
    if caption and imgui.is_item_hovered(_HOVERED_FOR_TOOLTIP):
        imgui.begin_tooltip()
        imgui.push_text_wrap_pos(340)
        imgui.text_unformatted(caption)
        imgui.pop_text_wrap_pos()
        imgui.end_tooltip()


@functools.lru_cache(maxsize=64)
def _button_size(width: float) -> imgui.ImVec2:
    return imgui.ImVec2(width, CONTROL_HEIGHT)


def button(caption: str, tip: str = "", highlighted: bool = False, width: float = 0, enabled: bool = True) -> bool:
    """Show a button and return whether it was pressed. `highlighted` marks a chosen option or a main answer."""
    if highlighted:
        for part, colour in _HIGHLIGHT_COLOURS:
            imgui.push_style_color(part, colour)
    if not enabled:
        imgui.begin_disabled()
    pressed = imgui.button(caption, _button_size(width))
    if not enabled:
        imgui.end_disabled()
    if highlighted:
        imgui.pop_style_color(len(_HIGHLIGHT_COLOURS))
    if imgui.is_item_hovered(_HOVERED_FOR_TOOLTIP):
        tooltip(tip)
    return pressed


def icon_button(icon: str, name: str, tip: str, highlighted: bool = False, enabled: bool = True) -> bool:
    """Show a small button with only an icon. `name` is its ImGui id."""
    imgui.push_style_var_x(_FRAME_PADDING, 0.0)
    pressed = button(f"{icon}###{name}", tip, highlighted, ICON_WIDTH, enabled)
    imgui.pop_style_var()
    return pressed


def picture_button(picture: imgui.ImTextureRef, name: str, tip: str, highlighted: bool, caption: str = "") -> bool:
    """Show a button with a picture, and with a caption after it if one is given."""
    x, y = cursor()
    if caption:
        room_for_picture = " " * 8
        pressed = button(f"{room_for_picture}{caption}###{name}", tip, highlighted)
    else:
        pressed = button(f"###{name}", tip, highlighted, ICON_WIDTH + 2)
    imgui.get_window_draw_list().add_image(picture, (x + 5, y + 2), (x + 31, y + 28))
    return pressed


def drop_down(caption: str, name: str, tip: str, width: float = 0) -> bool:
    """Show a button that opens a menu. If this returns True, fill the menu and call `imgui.end_popup`."""
    x, y = cursor()
    shown = shortened(caption, width - 40) if width else caption
    if button(f"{shown}  {icons.DROP_DOWN}###{name}", tip, width=width):
        imgui.open_popup(name)
    if not imgui.is_popup_open(name):
        return False
    imgui.set_next_window_pos((x, y + CONTROL_HEIGHT + 4))
    return imgui.begin_popup(name)


def choice(caption: str, keys: str = "", chosen: bool = False, enabled: bool = True) -> bool:
    """Show an item of a menu, and return whether it was chosen."""
    return imgui.menu_item(caption, key_names(keys), chosen, enabled)[0]


def slider(
    name: str, value: float, value_range: tuple[float, float], value_format: str, tip: str, logarithmic: bool = False
) -> float | None:
    """Show a labelled slider across the column. Returns the new value if it was moved, or else None."""
    label(name, palette.TEXT)
    imgui.same_line(94)
    imgui.set_next_item_width(-92)
    flags = CLAMPED | (imgui.SliderFlags_.logarithmic if logarithmic else 0)
    # The value stands beside the slider, where the handle cannot cover it.
    moved, new_value = imgui.slider_float(
        f"##{name}", value, min(value_range[0], value), max(value_range[1], value), f"##{value_format}", flags
    )
    tooltip(key_names(f"{tip} Ctrl+click to type a value."))
    imgui.same_line()
    label(value_format % new_value)
    return round(new_value, 3) if moved and not math.isnan(new_value) else None  # Clamping lets a typed "nan" through.


@contextlib.contextmanager
def fitted_rows(count: int) -> Iterator[None]:
    """Make the rows of controls inside this as much lower as it takes for `count` of them to fit in their card."""
    style = imgui.get_style()
    pitch = (imgui.get_content_region_avail().y + _FITTED_ROW_GAP) // count
    padding = min(max((pitch - _FITTED_ROW_GAP - imgui.get_font_size()) // 2, 1), style.frame_padding.y)
    imgui.push_style_var_y(_FRAME_PADDING, padding)
    imgui.push_style_var_y(_ITEM_SPACING, _FITTED_ROW_GAP)
    try:
        yield
    finally:
        imgui.pop_style_var(2)


def begin_table(name: str, *headings: str) -> bool:
    """Start a table with a row of headings. If this returns True, add rows and call `imgui.end_table`."""
    if not imgui.begin_table(name, len(headings), _TABLE):
        return False
    for column in range(len(headings)):  # Columns of numbers fit their contents, and the first takes the rest.
        imgui.table_setup_column("", _FITTED if column else _STRETCHED)
    row(*headings, colour=palette.TEXT_DIM)
    return True


def row(*cells: str, colour: Colour = palette.TEXT) -> None:
    """Add cells to the open table."""
    imgui.push_style_color(_TEXT, packed(colour))
    for cell in cells:
        imgui.table_next_column()
        imgui.text_unformatted(cell)
    imgui.pop_style_color()


@contextlib.contextmanager
def card(name: str, box: Box) -> Iterator[None]:
    """Put the controls inside this on a rounded panel, which scrolls if they do not fit."""
    imgui.set_cursor_screen_pos((box.left, box.top))
    backgrounds.add(box, palette.PANEL, rounding=10)
    imgui.begin_child(name, (box.width, box.height), _PADDED)
    try:
        yield
    finally:
        imgui.end_child()
