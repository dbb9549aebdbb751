"""What follows a wave: a card beside the map that says how it went, and the choice of an upgrade below it."""

from imgui_bundle import imgui

from assets_code import palette
from engine.siege.scoring import Reward
from engine.siege.upgrades import offered_upgrades
from game.render.camera import Box
from game.siege import messages
from game.siege.session import Session
from game.ui import icons, theme, widgets
from game.ui.theme import packed
from game.ui.widgets import draw_text

DEBRIEF_WIDTH = 300
CHOICE_HEIGHT = 104
_CHOICE_HEADING_HEIGHT = 24
_CARD_GAP = 8
_CARD_PADDING = 12


def debrief_card(session: Session, box: Box) -> None:
    with widgets.card("siege debrief", box):
        with theme.bold(22):
            widgets.text(f"Wave {session.campaign.wave} held", palette.ACCENT)
        explain_attack(session)
        if session.debrief and session.debrief.other_route:
            widgets.legend(palette.ROOF_RED, "this way")
            imgui.same_line(0, 14)
            widgets.legend(palette.WHITE, "the next best")
        imgui.separator()
        _reward_table(session.rewards)
        retry_button(session, imgui.get_content_region_avail().x)


def explain_attack(session: Session) -> None:
    """Say where the wave came in, and why."""
    widgets.paragraph(messages.where_they_came_in(session.debrief))
    widgets.paragraph(messages.why_they_came_there(session.debrief, session.campaign.level), palette.INFO)


def retry_button(session: Session, width: float) -> None:
    tooltip = f"Go back to just before the wave, and change what you built. {messages.NO_RECORD}"
    if widgets.button(f"{icons.RESET}  Try this wave again###retry", tooltip, width=width):
        session.retry_wave()


def _reward_table(rewards: list[Reward]) -> None:
    if not widgets.begin_table("rewards", "", icons.COINS, icons.TROPHY):
        return
    for reason, points, gold in rewards:
        widgets.row(
            reason, f"+{gold}" if gold else "", f"{points:+,}", colour=palette.BAD if points < 0 else palette.TEXT
        )
    imgui.end_table()


def upgrade_choice(session: Session, box: Box) -> None:
    """A card for each upgrade on offer, or a plain button if there is none."""
    offer = offered_upgrades(session.campaign)
    if not offer:
        imgui.set_cursor_screen_pos((box.right - DEBRIEF_WIDTH, box.top))
        if widgets.button("Continue", "1", highlighted=True, width=DEBRIEF_WIDTH):
            session.leave_debrief()
        return
    with theme.bold():
        draw_text("Choose one upgrade", box.left + 2, box.top + 2, palette.ACCENT)
    width = (box.width - _CARD_GAP * (len(offer) - 1)) / len(offer)
    for index, name in enumerate(offer):
        left = box.left + index * (width + _CARD_GAP)
        card = Box(left, box.top + _CHOICE_HEADING_HEIGHT, width, box.height - _CHOICE_HEADING_HEIGHT)
        if _upgrade_card(card, index + 1, name, session.campaign.rulebook.upgrades[name].hint):
            session.leave_debrief(index)
            return


def _upgrade_card(box: Box, number: int, name: str, hint: str) -> bool:
    imgui.set_cursor_screen_pos(box[:2])
    is_pressed = imgui.button(f"###upgrade {number}", box[2:])
    left = box.left + _CARD_PADDING
    with theme.bold(19):
        draw_text(f"{number}  {name.capitalize()}", left, box.top + 8)
    wrap = box.width - 2 * _CARD_PADDING
    draw_list = imgui.get_window_draw_list()
    draw_list.add_text(imgui.get_font(), imgui.get_font_size(), (left, box.top + 34), packed(palette.CREAM), hint, wrap)
    return is_pressed
