"""The pages under the timeline. A page is a list of cards, and a card is a function that fills one."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence

from imgui_bundle import imgui

from game.render.camera import Box
from game.settings import Settings
from game.ui import icons, theme, widgets

TABS_HEIGHT = theme.CONTROL_HEIGHT + 6
_GAP = 10
_MIN_CARD_WIDTH = 300

Card = Callable[[], None]


class Dock:
    """Shows a row of page buttons and the cards of the open page."""

    def __init__(self, settings: Settings, pages: Mapping[str, Sequence[Card]]) -> None:
        self._settings = settings
        self._pages = pages
        self.page = next(iter(pages))

    def interface(self, box: Box) -> None:
        """Build the page buttons and, if the box has room, the open page's cards."""
        settings = self._settings
        imgui.set_cursor_screen_pos(box[:2])
        for name in self._pages:
            lit = settings.dock_open and name == self.page
            if widgets.button(f"{name}###page {name}", highlighted=lit, width=86):
                self.page = name
                settings.dock_open = True
            imgui.same_line(0, 4)
        imgui.set_cursor_screen_pos((box.right - widgets.ICON_WIDTH, box.top))
        icon = icons.FOLD if settings.dock_open else icons.UNFOLD
        if widgets.icon_button(icon, "fold", "Hide or show these pages (Tab)"):
            self.toggle()
        if box.height > 2 * TABS_HEIGHT:
            self._cards(Box(box.left, box.top + TABS_HEIGHT, box.width, box.height - TABS_HEIGHT))

    def toggle(self) -> None:
        """Hide or show the pages."""
        self._settings.dock_open = not self._settings.dock_open

    def _cards(self, box: Box) -> None:
        cards = self._pages[self.page]
        for column, (column_box, in_column) in enumerate(_columns(box, len(cards))):
            with widgets.card(f"{self.page} {column}", column_box):
                for index, card in enumerate(cards[in_column]):
                    if index:
                        imgui.separator()
                    card()


@functools.lru_cache(maxsize=8)
def _columns(box: Box, card_count: int) -> list[tuple[Box, slice]]:
    """Return each column's box and which cards it holds.

    If the cards do not fit side by side, they share two columns that scroll.
    """
    columns = card_count if box.width >= card_count * _MIN_CARD_WIDTH else 2
    width = (box.width - _GAP * (columns - 1)) / columns
    per_column = math.ceil(card_count / columns)
    return [
        (
            Box(round(box.left + column * (width + _GAP)), box.top, round(width), box.height),
            slice(column * per_column, (column + 1) * per_column),
        )
        for column in range(columns)
    ]
