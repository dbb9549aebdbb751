"""The two rows above the map: the state of the game, and the make-up of the wave. Sizes are in points."""

import math

import numpy as np
from imgui_bundle import imgui

from assets_code import defenders, palette
from engine.siege import rules
from engine.siege.campaign import Campaign
from engine.siege.waves import Army, next_army
from game.render.camera import Box
from game.siege import messages
from game.siege.pictures import enemy_picture
from game.siege.session import Phase, Session
from game.ui import icons, theme, widgets
from game.ui.pictures import Pictures
from game.ui.plurals import counted
from game.ui.theme import CONTROL_HEIGHT, packed
from game.ui.widgets import draw_text, draw_text_ending_at

ROW_GAP = 6
ROW_HEIGHT = CONTROL_HEIGHT + ROW_GAP
STATUS_HEIGHT = ROW_HEIGHT + CONTROL_HEIGHT
MIN_WIDTH_FOR_FULL_LABELS = 1000
_MIN_WIDTH_FOR_ENEMY_NAMES = 900
_TEXT_TOP = 7
"""This centres a line of text in a row."""
_GOOD_ABOVE_HEALTH = 0.5
_WARNING_ABOVE_HEALTH = 0.25
_COUNTING_SECONDS = 0.25
"""The score that is shown closes most of its distance to the true one in this time."""


class StatusBar:
    def __init__(self, session: Session, pictures: Pictures) -> None:
        self._session = session
        self._pictures = pictures
        self.shown_score = 0
        self._counted_at_seconds = 0.0
        self._army_key: tuple[object, ...] = ()

    def interface(self, box: Box) -> None:
        session = self._session
        is_wide = box.width >= MIN_WIDTH_FOR_FULL_LABELS
        self._count_up()
        self._figures(box, is_wide)
        if session.phase is Phase.BUILD:
            self._start_wave_button(box, is_wide)
        elif session.phase is Phase.WAVE:
            time_left = messages.minutes_and_seconds(session.fight.seconds_left)
            text = f"{session.fight.enemies_left} {'enemies' if is_wide else 'left'}  ·  {icons.CLOCK} {time_left}"
            with theme.bold():
                draw_text_ending_at(text, box.right - 2, box.top + _TEXT_TOP)
        if session.phase is not Phase.END:
            self._army_row(Box(box.left, box.top + ROW_HEIGHT - 4, box.width, CONTROL_HEIGHT))

    def _count_up(self) -> None:
        now = imgui.get_time()
        share = 1 - math.exp((self._counted_at_seconds - now) / _COUNTING_SECONDS)
        self._counted_at_seconds = now
        score = self._session.score
        self.shown_score = min(self.shown_score + math.ceil(share * (score - self.shown_score)), score)

    def _figures(self, box: Box, is_wide: bool) -> None:
        session = self._session
        campaign = session.campaign
        fight = session.fight
        draw_list = imgui.get_window_draw_list()
        top = box.top
        gap = 22 if is_wide else 10
        with theme.bold(19):
            x = draw_text(_wave_title(fight.campaign, is_wide), box.left + 2, top + 5) + gap
            draw_list.add_image(self._pictures.of(defenders.coin_image), (x, top + 4), (x + 22, top + 26))
            gold_right = draw_text(f"{campaign.gold:,}", x + 26, top + 5, palette.ACCENT)
            x = max(gold_right, x + 60) + gap  # The minimum keeps the health bars still as the gold changes.
        for name, health in (("Base", fight.base_health), ("Commander", fight.commander_health)):
            x = _health_bar(name, health, x, top, is_wide) + gap / 2
        draw_list.add_image(self._pictures.of(defenders.archer_image), (x, top - 3), (x + 32, top + 29))
        x = draw_text(f"{fight.allies_left}/{rules.MAX_ALLIES}", x + 33, top + _TEXT_TOP) + gap
        is_counting = self.shown_score != session.score
        with theme.bold():
            draw_text(
                f"{icons.TROPHY} {self.shown_score:,}",
                x,
                top + _TEXT_TOP,
                palette.ACCENT if is_counting else palette.TEXT,
            )

    def _start_wave_button(self, box: Box, is_wide: bool) -> None:
        width = 190 if is_wide else 124
        caption = "Start wave (Space)" if is_wide else "Start wave"
        imgui.set_cursor_screen_pos((box.right - width, box.top))
        if widgets.button(f"{icons.PLAY}  {caption}###start wave", "Space", highlighted=True, width=width):
            self._session.start_wave()

    def _next_army(self) -> Army:
        campaign = self._session.campaign
        key = (campaign.seed, campaign.level, campaign.wave, campaign.rulebook_name)
        if key != self._army_key:
            self._army_key = key
            self._army = next_army(campaign)
        return self._army

    def _army_row(self, box: Box) -> None:
        """Before a wave this shows who is coming, and during one who is left."""
        session = self._session
        army = self._next_army()
        is_wave = session.phase is Phase.WAVE
        title = army.theme.capitalize() if is_wave else f"Next: {army.theme}"
        if army.toughness > 1:
            title += f", health ×{army.toughness:.1f}"
        with theme.bold():
            x = draw_text(title, box.left + 2, box.top + _TEXT_TOP, palette.BAD) + 14
        counts = self._enemies_left() if is_wave else army.counts
        for name in army.counts:
            x = self._enemy_count(name, counts[name], x, box) + 12

    def _enemies_left(self) -> dict[str, int]:
        fight = self._session.fight
        names = list(fight.campaign.rulebook.enemies)
        return dict(zip(names, np.bincount(fight.types_left(), minlength=len(names)).tolist(), strict=True))

    def _enemy_count(self, name: str, count: int, left: float, box: Box) -> float:
        """Draw an enemy's picture and number, with a tooltip. Returns the x at which they end."""
        campaign = self._session.campaign
        picture = enemy_picture(self._pictures, campaign, name)
        imgui.get_window_draw_list().add_image(picture, (left, box.top - 1), (left + 30, box.top + 29))
        entry = campaign.rulebook.enemies[name]
        caption = counted(count, entry.called) if box.width >= _MIN_WIDTH_FOR_ENEMY_NAMES else str(count)
        right = draw_text(caption, left + 31, box.top + _TEXT_TOP, palette.TEXT if count else palette.TEXT_DIM)
        imgui.set_cursor_screen_pos((left, box.top + 4))
        imgui.dummy((right - left, box.height - 4))
        figures = (
            f"{entry.hp:g} hit points, {entry.dps:g} damage a second, and {entry.unit_type().dps_to_walls:g} to walls."
        )
        widgets.tooltip(f"{entry.called.capitalize()}. {entry.hint}\n{figures}")
        return right


def _wave_title(campaign: Campaign, is_wide: bool) -> str:
    number = campaign.wave + 1
    if campaign.endless:
        return f"Wave {number}"
    return f"Wave {number} of {campaign.wave_count}" if is_wide else f"{number}/{campaign.wave_count}"


def _health_bar(name: str, health: float, left: float, top: float, is_wide: bool) -> float:
    """Draw a bar with its name above it, and return the x of its right edge."""
    draw_list = imgui.get_window_draw_list()
    width = 150 if is_wide else 104
    health = max(health, 0)
    if health > _GOOD_ABOVE_HEALTH:
        colour = palette.GOOD
    elif health > _WARNING_ABOVE_HEALTH:
        colour = palette.WARNING
    else:
        colour = palette.BAD
    draw_list.add_rect_filled((left, top + 21), (left + width, top + 29), packed(palette.PANEL_LIGHT))
    draw_list.add_rect_filled((left, top + 21), (left + width * health, top + 29), packed(colour))
    draw_text(name, left, top + 2)
    if is_wide:
        draw_text_ending_at(f"{health:.0%}", left + width, top + 2, palette.TEXT_DIM)
    return left + width
