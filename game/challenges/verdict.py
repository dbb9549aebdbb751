"""The card that ends a battle: its stars, its time, and where to go next."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from imgui_bundle import imgui

from assets_code import palette
from engine.challenges.model import MAX_STARS
from game.challenges import controls
from game.challenges.stars import draw_star
from game.render.camera import Box
from game.ui import theme, widgets

_DELAY_SECONDS = 0.6
"""The last building's fall is seen before the card covers it."""
_STAR_SECONDS = 0.3
_BUTTON_HEIGHT = 40


class Choice(NamedTuple):
    """A button of the card."""

    caption: str
    name: str
    tip: str
    action: Callable[[], object]


class Verdict:
    def __init__(self, stars: int, headline: str, comment: str) -> None:
        self.stars = stars
        self.headline = headline
        self.comment = comment
        self.note = ""
        """A last line, such as that this is a new best."""
        self._shown_at = imgui.get_time() + _DELAY_SECONDS

    def interface(self, area: Box, scale: float, rows: Sequence[Sequence[Choice]]) -> None:
        """Show the card with rows of buttons. The very first is the main one."""
        age = imgui.get_time() - self._shown_at
        if age < 0:
            return
        pitch = _BUTTON_HEIGHT * scale + controls.GAP
        height = 200 * scale + len(rows) * pitch + 2 * controls.GAP
        chosen = None
        with controls.floating_card("verdict", area, 440 * scale, height) as box:
            middle = box.left + box.width / 2
            self._stars(middle, box.top + 44 * scale, scale, age)
            with theme.bold(round(28 * scale)):
                controls.draw_text(self.headline, middle, box.top + 110 * scale, palette.TEXT, 0.5)
            with controls.text_size(round(16 * scale)):
                controls.draw_text(self.comment, middle, box.top + 143 * scale, palette.TEXT_DIM, 0.5)
                controls.draw_text(
                    widgets.shortened(self.note, box.width), middle, box.top + 167 * scale, palette.GOOD, 0.5
                )
            for index, row in enumerate(rows):
                top = box.bottom - (len(rows) - index) * pitch + controls.GAP
                places = controls.columns(Box(box.left, top, box.width, _BUTTON_HEIGHT * scale), len(row))
                for choice, place in zip(row, places, strict=True):
                    if controls.big_button(choice.caption, choice.name, place, choice.tip, choice is rows[0][0]):
                        chosen = choice
        if chosen:
            chosen.action()

    def _stars(self, middle: float, y: float, scale: float, age: float) -> None:
        """The stars light up one after another, each with a bounce."""
        for index in range(MAX_STARS):
            is_middle = index == MAX_STARS // 2
            progress = age / _STAR_SECONDS - index
            is_lit = index < self.stars and progress > 0
            bounce = round(3 * math.sin(math.pi * progress)) / 10 if is_lit and progress < 1 else 0
            size = (80 if is_middle else 64) * scale * (1 + bounce)
            draw_star(middle + (index - 1) * 80 * scale, y - 6 * scale * is_middle, size, is_lit)
