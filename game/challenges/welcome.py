"""The first start's screen, which offers the tutorial while `army` takes a base behind it."""

from collections.abc import Sequence

from imgui_bundle import imgui

from assets_code import palette
from assets_code.icon import icon_image
from engine.battle import Match
from engine.challenges.catalogue import LEVEL_IDS, built_in
from engine.challenges.scoring import ARMY
from game.challenges import controls
from game.challenges.board import Board
from game.challenges.controls import GAP
from game.challenges.verdict import Choice
from game.render.camera import Box
from game.tab import Host
from game.ui import backgrounds, theme, widgets
from game.ui.pictures import Pictures

_CARD_SHARE = 0.33
_MIN_CARD_WIDTH = 290
_REST_SECONDS = 2.5
"""The battle starts again this long after it has ended."""
_PITCH = (
    "This army finds the quickest way into any base.\n\n"
    "Build one that holds it up, or lead the attack yourself and race it. Four short levels show you how."
)


class Welcome:
    def __init__(self, host: Host, pictures: Pictures, choices: Sequence[Choice]) -> None:
        """The first of the choices is the main one."""
        self._pictures = pictures
        self._choices = choices
        self._match = Match(built_in(LEVEL_IDS[-1]).scenario, [ARMY])
        self.board = Board(host, self._match.scenario)
        self._rested_seconds = 0.0
        self._restarts = 0

    def interface(self, box: Box) -> None:
        scale = controls.scale_for(box)
        card = Box(box.left, box.top, round(max(box.width * _CARD_SHARE, _MIN_CARD_WIDTH)), box.height)
        self.board.place(Box(card.right + GAP, box.top, box.width - card.width - GAP, box.height))
        backgrounds.add(card, palette.PANEL, rounding=10)
        middle = card.left + card.width / 2
        left = card.left + 24 * scale
        width = card.width - 48 * scale
        top = card.top + (card.height - 480 * scale) / 2
        side = 96 * scale
        imgui.set_cursor_screen_pos((middle - side / 2, top))
        imgui.image(self._pictures.of(icon_image, 192), (side, side))
        with theme.bold(round(32 * scale)):
            controls.draw_text("Beat the planner", middle, top + 126 * scale, palette.ACCENT, 0.5)
        imgui.set_cursor_screen_pos((left, top + 160 * scale))
        imgui.push_text_wrap_pos(left + width)
        with controls.text_size(round(17 * scale)):
            widgets.text(_PITCH)
        imgui.pop_text_wrap_pos()
        top += 312 * scale
        for index, choice in enumerate(self._choices):
            place = Box(left, top, width, (42 if index else 58) * scale)
            if controls.big_button(choice.caption, choice.name, place, choice.tip, is_main=index == 0):
                choice.action()
            top = place.bottom + GAP

    def advance(self, seconds: float) -> None:
        self._match.advance(seconds)
        self._rested_seconds = self._rested_seconds + seconds if self._match.finished else 0.0
        if self._rested_seconds > _REST_SECONDS:
            self._match.reset()
            self._restarts += 1

    def fill(self, seconds: float) -> None:
        match = self._match
        blend = 1.0 if match.finished else match.clock.blend
        self.board.fill(match.battles[0].world, match.scenario, (blend, seconds, self._restarts))

    def draw(self) -> None:
        self.board.draw()
