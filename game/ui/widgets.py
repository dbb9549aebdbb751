"""Small controls in the game's style."""

import contextlib
import functools
import math
from collections.abc import Iterator

from imgui_bundle import imgui

from assets_code import palette
from assets_code.palette import Colour
from game.platforms import key_names
from game.render.camera import Box
from game.ui import backgrounds, icons, theme
from game.ui.theme import CONTROL_HEIGHT, packed

ICON_WIDTH = 34
CLAMPED = imgui.SliderFlags_.always_clamp
# Worked out once, since looking up and combining enums runs Python code.
_RESTED_ON = int(imgui.HoveredFlags_.for_tooltip | imgui.HoveredFlags_.allow_when_disabled)
_TEXT = int(imgui.Col_.text)
_FRAME_PADDING = int(imgui.StyleVar_.frame_padding)
_TABLE = int(imgui.TableFlags_.sizing_stretch_prop | imgui.TableFlags_.borders_inner_h)
_FITTED = int(imgui.TableColumnFlags_.width_fixed)
_STRETCHED = int(imgui.TableColumnFlags_.width_stretch)
_PADDED = int(imgui.ChildFlags_.always_use_window_padding)
_LIT = (
    (int(imgui.Col_.button), packed(palette.ACCENT)),
    (int(imgui.Col_.button_hovered), packed(palette.lighter(palette.ACCENT, 0.3))),
    (int(imgui.Col_.button_active), packed(palette.lighter(palette.ACCENT, 0.5))),
    (_TEXT, packed(palette.TEXT_ON_ACCENT)),
)


def printable(words: str) -> str:
    """On one line, and without what is not Unicode, which ImGui refuses."""
    return words if words.isprintable() else "".join(letter if letter.isprintable() else " " for letter in words)


@functools.lru_cache(maxsize=512)
def literal(words: str) -> str:
    """A user's text, safe in a label: ImGui would hide all that follows ##."""
    return printable(words).replace("#", "#\u200b")


def shortened(words: str, width: float) -> str:
    """As much of a text as fits a width."""
    full = imgui.calc_text_size(words).x
    if full <= width:
        return words
    kept = max(int(len(words) * width / full), 1)
    while kept > 1 and imgui.calc_text_size(words[:kept] + "…").x > width:
        kept -= 1
    return words[:kept] + "…"


def cursor() -> tuple[float, float]:
    place = imgui.get_cursor_screen_pos()
    return place.x, place.y


def text(words: str, colour: Colour = palette.TEXT) -> None:
    imgui.push_style_color(_TEXT, packed(colour))
    imgui.text_unformatted(words)
    imgui.pop_style_color()


def label(words: str, colour: Colour = palette.TEXT_DIM) -> None:
    """Text in a row of controls."""
    imgui.align_text_to_frame_padding()
    text(words, colour)


def paragraph(words: str, colour: Colour = palette.TEXT) -> None:
    imgui.push_text_wrap_pos(0)
    text(words, colour)
    imgui.pop_text_wrap_pos()


def heading(words: str) -> None:
    with theme.bold():
        text(words, palette.ACCENT)


def centred(words: str, x: float, top: float, colour: Colour) -> None:
    imgui.set_cursor_screen_pos((x - imgui.calc_text_size(words).x / 2, top))
    text(words, colour)


def progress(share: float, words: str, x: float, top: float) -> None:
    """A bar round `x`, with words beneath it."""
    imgui.set_cursor_screen_pos((x - 200, top))
    imgui.push_style_color(imgui.Col_.frame_bg, theme.vector(palette.PANEL_LIGHT))
    imgui.progress_bar(share, (400, 12), "")
    imgui.pop_style_color()
    centred(words, x, top + 22, palette.TEXT_DIM)


def legend(colour: Colour, words: str) -> None:
    x, y = cursor()
    imgui.get_window_draw_list().add_rect_filled((x, y + 3), (x + 11, y + 14), packed(colour), 3)
    imgui.set_cursor_screen_pos((x + 16, y))
    text(words)


def pill(
    words: str,
    x: float,
    y: float,
    most_width: float,
    fill: Colour = palette.BACKGROUND,
    ink: Colour = palette.TEXT,
    padding: float = 7,
    draw: imgui.ImDrawList | None = None,
) -> None:
    """Text on a rounded plate whose bottom edge is centred on (x, y). It takes no clicks."""
    draw = draw or imgui.get_window_draw_list()
    wrap = most_width - 4 * padding
    size = imgui.calc_text_size(words, False, wrap)
    left, top = round(x - size.x / 2), round(y - padding - size.y)
    corners = (left - 2 * padding, top - padding), (left + size.x + 2 * padding, y)
    draw.add_rect_filled(*corners, packed(fill, 0.94), 14)
    draw.add_text(imgui.get_font(), imgui.get_font_size(), (left, top), packed(ink), words, wrap)


def tooltip(words: str) -> None:
    """Explain the last control."""
    if words and imgui.is_item_hovered(_RESTED_ON):
        imgui.begin_tooltip()
        imgui.push_text_wrap_pos(340)
        imgui.text_unformatted(words)
        imgui.pop_text_wrap_pos()
        imgui.end_tooltip()


@functools.lru_cache(maxsize=64)
def _button_size(width: float) -> imgui.ImVec2:
    return imgui.ImVec2(width, CONTROL_HEIGHT)


def button(words: str, tip: str = "", lit: bool = False, width: float = 0, enabled: bool = True) -> bool:
    """`lit` marks the chosen one of several, or a dialog's main answer."""
    if lit:
        for part, colour in _LIT:
            imgui.push_style_color(part, colour)
    if not enabled:
        imgui.begin_disabled()
    pressed = imgui.button(words, _button_size(width))
    if not enabled:
        imgui.end_disabled()
    if lit:
        imgui.pop_style_color(len(_LIT))
    if imgui.is_item_hovered(_RESTED_ON):
        tooltip(tip)
    return pressed


def icon_button(icon: str, name: str, tip: str, lit: bool = False, enabled: bool = True) -> bool:
    imgui.push_style_var_x(_FRAME_PADDING, 0.0)
    pressed = button(f"{icon}###{name}", tip, lit, ICON_WIDTH, enabled)
    imgui.pop_style_var()
    return pressed


def picture_button(picture: imgui.ImTextureRef, name: str, tip: str, lit: bool, words: str = "") -> bool:
    """A button with a piece of the art, and perhaps words after it."""
    x, y = cursor()
    pressed = button(f"{' ' * 8}{words}###{name}" if words else f"###{name}", tip, lit, 0 if words else ICON_WIDTH + 2)
    imgui.get_window_draw_list().add_image(picture, (x + 5, y + 2), (x + 31, y + 28))
    return pressed


def drop_down(words: str, name: str, tip: str, width: float = 0) -> bool:
    """A button with a menu under it. If this returns True, fill the menu and call `imgui.end_popup`."""
    x, y = cursor()
    shown = shortened(words, width - 40) if width else words
    if button(f"{shown}  {icons.DROP_DOWN}###{name}", tip, width=width):
        imgui.open_popup(name)
    if not imgui.is_popup_open(name):
        return False
    imgui.set_next_window_pos((x, y + CONTROL_HEIGHT + 4))
    return imgui.begin_popup(name)


def choice(words: str, keys: str = "", chosen: bool = False, enabled: bool = True) -> bool:
    """A line of a menu."""
    return imgui.menu_item(words, key_names(keys), chosen, enabled)[0]


def slider(
    name: str, value: float, span: tuple[float, float], form: str, tip: str, curved: bool = False
) -> float | None:
    """A labelled slider across the column. Returns the new value when it is moved."""
    label(name, palette.TEXT)
    imgui.same_line(94)
    imgui.set_next_item_width(-92)
    flags = CLAMPED | (imgui.SliderFlags_.logarithmic if curved else 0)
    # The value stands beside the slider, where the handle cannot cover it.
    moved, new = imgui.slider_float(f"##{name}", value, min(span[0], value), max(span[1], value), f"##{form}", flags)
    tooltip(key_names(f"{tip} Ctrl+click to type a value."))
    imgui.same_line()
    label(form % new)
    return round(new, 3) if moved and not math.isnan(new) else None  # Clamping lets a typed "nan" through.


def begin_table(name: str, *headings: str) -> bool:
    if not imgui.begin_table(name, len(headings), _TABLE):
        return False
    for column in range(len(headings)):  # Figures keep their room, and the names take the rest.
        imgui.table_setup_column("", _FITTED if column else _STRETCHED)
    row(*headings, colour=palette.TEXT_DIM)
    return True


def row(*cells: str, colour: Colour = palette.TEXT) -> None:
    imgui.push_style_color(_TEXT, packed(colour))
    for cell in cells:
        imgui.table_next_column()
        imgui.text_unformatted(cell)
    imgui.pop_style_color()


@contextlib.contextmanager
def card(name: str, box: Box) -> Iterator[None]:
    """A rounded plate that scrolls if its contents need it."""
    imgui.set_cursor_screen_pos((box.left, box.top))
    backgrounds.add(box, palette.PANEL, rounding=10)
    imgui.begin_child(name, (box.width, box.height), _PADDED)
    try:
        yield
    finally:
        imgui.end_child()
