"""The text on top of the map: hints, warnings and labels. Sizes are in points."""

import math

from imgui_bundle import imgui

from assets_code import palette
from game.render.camera import Box
from game.siege import messages, overlays
from game.siege.art import SHOW_STATES
from game.siege.builder import Builder
from game.siege.feedback import Feedback
from game.siege.pane import Pane
from game.siege.session import Phase, Session
from game.ui import theme, widgets
from game.ui.theme import packed

_DECISION_LABEL_ABOVE_CELLS = 2.1
_WAVE_HINT_SECONDS = 16
_BANNER_MARGIN = 10
_ALARM_BORDER = 10
_ALARM_PULSES_PER_SECOND = 1.5


def draw_map_labels(session: Session, builder: Builder, pane: Pane, feedback: Feedback) -> None:
    draw_list = imgui.get_window_draw_list()
    box = pane.box
    draw_list.push_clip_rect((box.left, box.top), (box.right, box.bottom), True)
    if pane.overlay_mask & SHOW_STATES:
        for x, y, text in overlays.decision_labels(session.fight):
            screen_x, screen_y = pane.camera.to_screen(box, x, y - _DECISION_LABEL_ABOVE_CELLS)
            widgets.pill(text, screen_x, screen_y, max_width=200, padding=2)
    if session.phase is Phase.BUILD:
        _draw_camp_counts(session, pane)
        _draw_build_banners(session, box)
        _draw_pointer_label(builder, box)
    elif session.phase is Phase.WAVE:
        _draw_wave_banner(session, feedback, box)
    draw_list.pop_clip_rect()


def _draw_banner(
    text: str,
    box: Box,
    bottom: float,
    fill: palette.Colour = palette.BACKGROUND,
    ink: palette.Colour = palette.TEXT,
    padding: float = 7,
) -> None:
    """Draw text that is centred across the map."""
    widgets.pill(text, box.left + box.width / 2, bottom, box.width - 2 * _BANNER_MARGIN, fill, ink, padding)


def _draw_camp_counts(session: Session, pane: Pane) -> None:
    """Label each camp that the next wave comes from with the number that it sends."""
    with theme.bold():
        for camp, count in session.fight.enemies_by_camp.items():
            x, y = pane.camera.to_screen(pane.box, camp.x + 0.5, camp.y + 1)
            widgets.pill(str(count), x, y + 26, 200, palette.ROOF_RED, palette.WHITE, padding=4)


def _draw_build_banners(session: Session, box: Box) -> None:
    _draw_banner(messages.preview_summary(session.preview), box, box.bottom - 6, padding=5)
    campaign = session.campaign
    if campaign.wave == 0 and campaign.map == campaign.original_map:
        with theme.bold():
            _draw_banner(messages.BUILD_HINT, box, box.top + box.height / 4, palette.ACCENT, palette.INK)


def _draw_pointer_label(builder: Builder, box: Box) -> None:
    if not builder.pointer or not builder.pointer_label:
        return
    x, y = imgui.get_mouse_pos()
    half_width = imgui.calc_text_size(builder.pointer_label).x / 2 + 14
    x = min(max(x, box.left + half_width), box.right - half_width)
    widgets.pill(builder.pointer_label, x, y - 22, box.width - 2 * _BANNER_MARGIN, padding=4)


def _draw_wave_banner(session: Session, feedback: Feedback, box: Box) -> None:
    fight = session.fight
    if fight.outcome == "held":
        with theme.bold(28):
            text = "They withdraw" if fight.enemies_left else "Wave held"
            _draw_banner(text, box, box.top + box.height / 3, palette.ACCENT, palette.INK, padding=10)
    elif feedback.is_urgent:
        pulse = 0.55 + 0.35 * math.sin(imgui.get_time() * _ALARM_PULSES_PER_SECOND * math.tau)
        corners = (box.left, box.top), (box.right, box.bottom)
        imgui.get_window_draw_list().add_rect(
            *corners, packed(palette.ROOF_RED, round(pulse, 1)), thickness=2 * _ALARM_BORDER
        )
        with theme.bold(22):
            _draw_banner(feedback.warning, box, box.top + 56, palette.ROOF_RED, palette.WHITE)
    elif feedback.warning:
        _draw_banner(feedback.warning, box, box.bottom - 2, palette.WARNING, palette.INK, padding=3)
    elif session.campaign.wave == 0 and fight.seconds < _WAVE_HINT_SECONDS and fight.abilities.by_name:
        _draw_banner(messages.WAVE_HINT, box, box.bottom - 6)
