"""The text on top of the map: the overlays' legends, hints and banners. Sizes are in points."""

from imgui_bundle import imgui

from assets_code import palette
from engine.siege import rules
from game.render.camera import Box
from game.siege import messages, overlays
from game.siege.art import SHOW_STATES
from game.siege.builder import Builder
from game.siege.pane import Pane
from game.siege.session import Phase, Session
from game.ui import theme, widgets
from game.ui.theme import packed

_DECISION_LABEL_ABOVE_CELLS = 2.1
_WAVE_HINT_SECONDS = 8
_WARN_BELOW_COMMANDER_HEALTH = 0.35
_BANNER_MARGIN = 10
_LEGEND_MARGIN = 6
_LEGEND_PADDING = 8
_LEGEND_ENTRY_GAP = 12
_LEGEND_LINE_HEIGHT = 21
_SWATCH_SIZE = 11
_SWATCH_INDENT = 15


def draw_text(text: str, x: float, y: float, colour: palette.Colour = palette.TEXT) -> float:
    """Draw text with its top-left corner at a point, and return the x at which it ends."""
    imgui.get_window_draw_list().add_text((round(x), y), packed(colour), text)
    return x + imgui.calc_text_size(text).x


def draw_map_labels(session: Session, builder: Builder, pane: Pane) -> None:
    draw_list = imgui.get_window_draw_list()
    box = pane.box
    draw_list.push_clip_rect((box.left, box.top), (box.right, box.bottom), True)
    if pane.overlay_mask & SHOW_STATES:
        for x, y, text in overlays.decision_labels(session.fight):
            screen_x, screen_y = pane.camera.to_screen(box, x, y - _DECISION_LABEL_ABOVE_CELLS)
            widgets.pill(text, screen_x, screen_y, max_width=200, padding=2)
    top = box.top + _LEGEND_MARGIN
    for index, overlay in enumerate(overlays.OVERLAYS):
        if pane.is_overlay_on(index):
            area = Box(box.left + _LEGEND_MARGIN, top, box.width - 2 * _LEGEND_MARGIN, 0)
            top = _draw_legend(f"{index + 1} {overlay.name}", overlay.legend(session.fight), area)
    if session.phase is Phase.BUILD:
        _draw_build_banners(session, box, top)
        _draw_pointer_label(builder, box)
    elif session.phase is Phase.WAVE:
        _draw_wave_banner(session, box)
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


def _draw_build_banners(session: Session, box: Box, below_legends: float) -> None:
    _draw_banner(messages.preview_summary(session.preview), box, box.bottom - 8)
    campaign = session.campaign
    if campaign.wave == 0 and campaign.gold == rules.STARTING_GOLD:
        headline = messages.BUILD_HINT
    else:
        # The first purchase dismisses the report.
        headline = "" if session.can_undo else session.wave_report
    if headline:
        with theme.bold():
            _draw_banner(headline, box, below_legends + 34, palette.ACCENT, palette.INK)


def _draw_pointer_label(builder: Builder, box: Box) -> None:
    if not builder.pointer or not builder.pointer_label:
        return
    x, y = imgui.get_mouse_pos()
    half_width = imgui.calc_text_size(builder.pointer_label).x / 2 + 14
    x = min(max(x, box.left + half_width), box.right - half_width)
    widgets.pill(builder.pointer_label, x, y - 22, box.width - 2 * _BANNER_MARGIN, padding=4)


def _draw_wave_banner(session: Session, box: Box) -> None:
    fight = session.fight
    if fight.outcome == "held":
        with theme.bold(28):
            _draw_banner("Wave held", box, box.top + box.height / 3, palette.ACCENT, palette.INK, padding=10)
    elif session.paused:
        return
    elif session.campaign.wave == 0 and fight.seconds < _WAVE_HINT_SECONDS:
        _draw_banner(messages.WAVE_HINT, box, box.bottom - 8)
    elif 0 < fight.commander_health < _WARN_BELOW_COMMANDER_HEALTH:
        _draw_banner(messages.COMMANDER_WARNING, box, box.bottom - 8, palette.BAD, palette.INK)


def _draw_legend(title: str, legend: overlays.Legend, area: Box) -> float:
    """Draw a legend on a panel, wrapped to the width of the area. Returns the y at which the next one can begin."""
    entries: overlays.Legend = [(None, title), *legend]
    positions: list[tuple[float, float]] = []
    x = area.left + _LEGEND_PADDING
    y = area.top + 4
    right = 0.0
    for colour, text in entries:
        width = imgui.calc_text_size(text).x + (_SWATCH_INDENT if colour else 0)
        if positions and x + width > area.right - _LEGEND_PADDING:
            x = area.left + _LEGEND_PADDING
            y += _LEGEND_LINE_HEIGHT
        positions.append((x, y))
        right = max(right, x + width)
        x += width + _LEGEND_ENTRY_GAP
    bottom = y + _LEGEND_LINE_HEIGHT

    draw_list = imgui.get_window_draw_list()
    draw_list.add_rect_filled((area.left, area.top), (right + _LEGEND_PADDING, bottom), packed(palette.PANEL, 0.9))
    draw_text(title, *positions[0], palette.ACCENT)
    for (colour, text), (x, y) in zip(legend, positions[1:], strict=True):
        if colour:
            draw_list.add_rect_filled((x, y + 3), (x + _SWATCH_SIZE, y + 3 + _SWATCH_SIZE), packed(colour))
            x += _SWATCH_INDENT
        draw_text(text, x, y)
    return bottom + 3
