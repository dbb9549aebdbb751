"""The pages beside or under the panels. A page is a list of cards, and a card is a function that fills one."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence

from imgui_bundle import imgui

from game.render.camera import Box
from game.settings import Settings
from game.ui import icons, theme, widgets

TABS_HEIGHT = theme.CONTROL_HEIGHT + 6
UPRIGHT_WIDTH = 400
_TAB_WIDTH = 86
_UPRIGHT_TAB_WIDTH = 60
_PART_WIDTH = 96
_MIN_WIDTH_FOR_PARTS = 920
"""A narrower dock has no room for the parts' buttons."""
_GAP = 10
_MIN_CARD_WIDTH = 300

Card = Callable[[], None]


class Dock:
    """Shows a row of page buttons and the cards of the open page."""

    def __init__(self, settings: Settings, pages: Mapping[str, Sequence[Card]]) -> None:
        self._settings = settings
        self._pages = pages
        self.page = next(iter(pages))
        self.parts: dict[str, Mapping[str, Sequence[Card]]] = {}
        """By page: the named parts that it is shown in, one at a time, when its cards do not fit side by side."""
        self._part = ""
        self.buttons_right = 0.0
        """Where the row of page buttons ended when it was last built."""

    def interface(self, box: Box, upright: bool = False) -> None:
        """Build the page buttons and, if the box has room, the open page's cards, in a row or else `upright`."""
        settings = self._settings
        imgui.set_cursor_screen_pos(box[:2])
        tab_width = _UPRIGHT_TAB_WIDTH if upright else _TAB_WIDTH
        for name in self._pages:
            lit = settings.dock_open and name == self.page
            if widgets.button(f"{name}###page {name}", highlighted=lit, width=tab_width):
                self.page = name
                settings.dock_open = True
            imgui.same_line(0, 4)
        cards = self._pages[self.page]
        shows_cards = box.height > 2 * TABS_HEIGHT
        can_split = shows_cards and self.page in self.parts and box.width >= _MIN_WIDTH_FOR_PARTS
        if can_split and not _fit_side_by_side(box, len(cards)):
            cards = self._part_buttons(self.parts[self.page])
        self.buttons_right = widgets.cursor()[0]
        imgui.set_cursor_screen_pos((box.right - widgets.ICON_WIDTH, box.top))
        icon = icons.FOLD if settings.dock_open else icons.UNFOLD
        if widgets.icon_button(icon, "fold", "Hide or show these pages (Tab)"):
            self.toggle()
        if shows_cards:
            self._cards(cards, Box(box.left, box.top + TABS_HEIGHT, box.width, box.height - TABS_HEIGHT), upright)

    def toggle(self) -> None:
        """Hide or show the pages."""
        self._settings.dock_open = not self._settings.dock_open

    def _part_buttons(self, parts: Mapping[str, Sequence[Card]]) -> Sequence[Card]:
        """Build a button for each part of the open page, and return the cards of the chosen one."""
        if self._part not in parts:
            self._part = next(iter(parts))
        imgui.same_line(0, 2 * _GAP)
        for name in parts:
            if widgets.button(f"{name}###part {name}", highlighted=name == self._part, width=_PART_WIDTH):
                self._part = name
            imgui.same_line(0, 4)
        return parts[self._part]

    def _cards(self, cards: Sequence[Card], box: Box, upright: bool) -> None:
        places = _rows(box, len(cards)) if upright else _columns(box, len(cards))
        for column, (column_box, in_column) in enumerate(places):
            with widgets.card(f"{self.page} {column}", column_box):
                for index, card in enumerate(cards[in_column]):
                    if index:
                        imgui.separator()
                    card()


def _fit_side_by_side(box: Box, card_count: int) -> bool:
    return box.width >= card_count * _MIN_CARD_WIDTH


def _rows(box: Box, card_count: int) -> list[tuple[Box, slice]]:
    """As `_columns`, with one card above another."""
    height = (box.height + _GAP) / card_count - _GAP
    return [
        (Box(box.left, round(box.top + row * (height + _GAP)), box.width, round(height)), slice(row, row + 1))
        for row in range(card_count)
    ]


@functools.lru_cache(maxsize=8)
def _columns(box: Box, card_count: int) -> list[tuple[Box, slice]]:
    """Return each column's box and which cards it holds.

    If the cards do not fit side by side, they share two columns that scroll.
    """
    columns = card_count if _fit_side_by_side(box, card_count) else 2
    width = (box.width - _GAP * (columns - 1)) / columns
    per_column = math.ceil(card_count / columns)
    return [
        (
            Box(round(box.left + column * (width + _GAP)), box.top, round(width), box.height),
            slice(column * per_column, (column + 1) * per_column),
        )
        for column in range(columns)
    ]
