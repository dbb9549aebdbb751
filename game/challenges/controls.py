"""The large controls of Challenges, which grow a little with the window."""

import contextlib
from collections.abc import Iterator

from imgui_bundle import imgui

from assets_code import palette
from assets_code.palette import Colour
from game.challenges import marks
from game.render.camera import Box
from game.ui import theme, widgets
from game.ui.theme import packed

GAP = 8
_BASE_SIZE = (1100, 680)
_MAX_SCALE = 1.4
_SMALL_BUTTON_WIDTH = 38


def scale_for(box: Box) -> float:
    """How much larger than usual text is in a tab of this size. It goes in steps, since each size is a new font."""
    scale = min(box.width / _BASE_SIZE[0], box.height / _BASE_SIZE[1], _MAX_SCALE)
    return max(round(scale * 8) / 8, 1.0)


@contextlib.contextmanager
def text_size(size: float) -> Iterator[None]:
    """Make the regular text inside this another size."""
    imgui.push_font(None, size)
    try:
        yield
    finally:
        imgui.pop_font()


def draw_text(text: str, x: float, y: float, colour: Colour = palette.TEXT, align: float = 0.0) -> None:
    """Draw a line whose middle is at height `y`. `align` is 0 to begin at `x`, 0.5 to centre it and 1 to end there."""
    extent = imgui.calc_text_size(text)
    imgui.get_window_draw_list().add_text((round(x - align * extent.x), round(y - extent.y / 2)), packed(colour), text)


def tile(name: str, box: Box, tip: str = "", fill: Colour = palette.BUTTON) -> bool:
    """Show a blank button, to draw on. Returns whether it was pressed."""
    imgui.set_cursor_screen_pos(box[:2])
    pressed = imgui.invisible_button(name, (max(box.width, 1), max(box.height, 1)))
    colour = palette.lighter(fill, 0.18) if imgui.is_item_hovered() else fill
    imgui.get_window_draw_list().add_rect_filled(box[:2], (box.right, box.bottom), packed(colour), 8)
    widgets.tooltip(tip)
    return pressed


def big_button(caption: str, name: str, box: Box, tip: str = "", is_main: bool = False) -> bool:
    fill = palette.ACCENT if is_main else palette.BUTTON
    pressed = tile(name, box, tip, fill)
    with theme.bold(round(min(box.height * 0.44, 26))):
        text = widgets.shortened(caption, box.width - 8)
        draw_text(text, box.left + box.width / 2, box.top + box.height / 2, palette.ink_on(fill), 0.5)
    return pressed


def outline(box: Box, colour: Colour, alpha: float = 1.0) -> None:
    corners = (box.left - 1, box.top - 1), (box.right + 1, box.bottom + 1)
    imgui.get_window_draw_list().add_rect(*corners, packed(colour, alpha), rounding=9, thickness=3)


def beckon(box: Box) -> None:
    """Draw a pulsing outline round the control that the player should use next."""
    outline(box, palette.WHITE, round(marks.pulse(imgui.get_time()), 1))


def columns(box: Box, count: int, max_width: float = 1e9) -> list[Box]:
    """Split a box into equal parts, side by side."""
    width = min((box.width - GAP * (count - 1)) / count, max_width)
    return [Box(box.left + index * (width + GAP), box.top, width, box.height) for index in range(count)]


def small_buttons_at_right(box: Box, count: int, scale: float) -> list[Box]:
    """The places of a row of buttons with only an icon, which ends at the right of a box."""
    width = count * (_SMALL_BUTTON_WIDTH * scale + GAP) - GAP
    return columns(Box(box.right - width, box.top, width, box.height), count)


@contextlib.contextmanager
def floating_card(name: str, area: Box, width: float, height: float) -> Iterator[Box]:
    """Open a window in the middle of an area, above the map. Yields the box inside its margins."""
    width = min(width, area.width - 2 * GAP)
    left = round(area.left + (area.width - width) / 2)
    top = round(area.top + (area.height - height) / 2)
    imgui.set_next_window_pos((left, top))
    imgui.set_next_window_size((width, height))
    flags = imgui.WindowFlags_
    imgui.begin(
        name, None, flags.no_decoration | flags.no_move | flags.no_scroll_with_mouse | flags.no_focus_on_appearing
    )
    try:
        yield Box(left + 2 * GAP, top + 2 * GAP, width - 4 * GAP, height - 4 * GAP)
    finally:
        imgui.end()
