"""The card that ends a game, in victory or defeat."""

from imgui_bundle import imgui

from assets_code import palette
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.siege.campaign import Campaign
from engine.siege.state import BASE
from game.render.camera import Box
from game.siege import messages
from game.siege.cards import BUTTON_GAP, CARD_PADDING_X, centred_card, centred_text
from game.siege.debrief_screen import explain_attack, retry_button
from game.siege.screens import Screens
from game.siege.session import Session
from game.ui import icons, widgets

_WIDTH = 400
_MAP_SHARE_COVERED = 0.6
"""The card stands in this share of the window, on the side away from the base, so that the player sees its fate."""


def end_screen(session: Session, screens: Screens, shown_score: int, area: Box) -> None:
    campaign = session.campaign
    is_victory = campaign.ending == "won"
    title, sentence = messages.ENDINGS[campaign.ending or "won"]
    side_width = min(max(area.width * _MAP_SHARE_COVERED, _WIDTH), area.width)
    is_base_on_left = campaign.map.buildings[BASE].x < campaign.map.width / 3
    side = Box(area.right - side_width if is_base_on_left else area.left, area.top, side_width, area.height)
    with centred_card("siege end", side, _WIDTH) as width:
        centred_text(title, width, 48, palette.ACCENT if is_victory else palette.BAD)
        centred_text(sentence, width, 16, palette.TEXT)
        imgui.separator()
        centred_text(f"{shown_score:,} points", width, 28, palette.TEXT)
        centred_text(f"{icons.TROPHY}  {_record_line(session)}", width, 16)
        imgui.separator()
        for name, value in _summary(campaign, width):
            widgets.text(name, palette.TEXT_DIM)
            imgui.same_line(width + CARD_PADDING_X - imgui.calc_text_size(value).x)
            widgets.text(value)
        imgui.separator()
        if not is_victory:
            explain_attack(session)
            retry_button(session, width)
        button_width = (width - BUTTON_GAP) / 2
        if widgets.button("Play this seed again", width=button_width):
            screens.play_again()
        imgui.same_line()
        if widgets.button("Another game", highlighted=True, width=button_width):
            screens.choose_another_game()


def _record_line(session: Session) -> str:
    if session.is_best_score:
        return "A new best score!"
    if not session.campaign.is_ranked:
        return "No record, after a retry or a test switch"
    return f"Your best: {session.saves.best_scores.get(session.campaign.record_key, 0):,}"


def _summary(campaign: Campaign, width: float) -> list[tuple[str, str]]:
    map_name = widgets.shortened(widgets.literal(campaign.original_map.name or "Your own"), width / 3)
    return [
        ("Waves held", str(campaign.wave) if campaign.endless else f"{campaign.wave} of {campaign.wave_count}"),
        ("Enemies slain", f"{campaign.kills:,}"),
        ("Time in battle", messages.minutes_and_seconds(campaign.ticks / TICKS_PER_SECOND)),
        ("Game", f"{map_name}, {campaign.level.capitalize()}, seed {campaign.seed}"),
    ]
