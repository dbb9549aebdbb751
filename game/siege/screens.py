"""The start, pause and end screens, which are cards on top of the map, and the help. Sizes are in points."""

import contextlib
import secrets
from collections.abc import Iterator, Sequence
from pathlib import Path

from imgui_bundle import imgui

from assets_code import defenders, palette, units
from engine.scenario import Scenario, ScenarioError, load
from engine.scenario.errors import errors_prefixed_with
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.siege import rules
from engine.siege.campaign import Campaign, new_campaign
from engine.siege.map_import import to_siege_map
from engine.siege.maps import river_map, seeded_map
from engine.siege.waves import WAVES
from game.render.camera import Box
from game.siege import messages
from game.siege.session import Session
from game.ui import icons, theme, widgets
from game.ui.dialogs import Dialogs, entered
from game.ui.file_picker import FilePicker
from game.ui.pictures import Pictures
from game.ui.shortcuts import Shortcut, list_shortcuts

_RIVER_MAP = "River"
_SEEDED_MAP = "Seeded"
_OWN_MAP = "Your own…"
_MAP_TOOLTIPS = {
    _RIVER_MAP: "Three bridges and some woods",
    _SEEDED_MAP: "Another country for every seed",
    _OWN_MAP: "A scenario file, such as the Sandbox saves",
}
_RANDOM_SEED_LIMIT = 100_000
"""A random seed is kept short, so that a player can pass it on."""
_CARD_PADDING_X = 22
_CARD_PADDING_Y = 16
_BUTTON_GAP = 6
_CONTROLS_LEFT = 74
"""On the start screen, the controls begin this far from the card's edge, after their labels."""


def random_seed() -> int:
    return secrets.randbelow(_RANDOM_SEED_LIMIT)


@contextlib.contextmanager
def _card(name: str, area: Box, width: float) -> Iterator[float]:
    """Open a centred window that is as high as its contents, and yield the width inside it."""
    centre = (area.left + area.width / 2, area.top + area.height / 2)
    imgui.set_next_window_pos(centre, imgui.Cond_.always, (0.5, 0.5))
    imgui.set_next_window_size_constraints((width, 0), (width, area.height))
    imgui.push_style_var(imgui.StyleVar_.window_padding, imgui.ImVec2(_CARD_PADDING_X, _CARD_PADDING_Y))
    flags = imgui.WindowFlags_
    imgui.begin(name, None, flags.no_title_bar | flags.no_move | flags.always_auto_resize | flags.no_focus_on_appearing)
    imgui.pop_style_var()
    try:
        yield imgui.get_content_region_avail().x
    finally:
        imgui.end()


def _centred_text(text: str, width: float, size: float, colour: palette.Colour = palette.ACCENT) -> None:
    x, y = widgets.cursor()
    with theme.bold(size):
        widgets.centred(text, x + width / 2, y, colour)


def _row_label(name: str) -> None:
    widgets.label(name)
    imgui.same_line(_CONTROLS_LEFT)


class Screens:
    def __init__(self, session: Session, dialogs: Dialogs, pictures: Pictures) -> None:
        self._session = session
        self._dialogs = dialogs
        self._pictures = pictures
        self._level = session.campaign.level
        self._seed = session.campaign.seed
        self._map_choice = _RIVER_MAP
        self._own_map: Scenario | None = None
        self._folder = Path.cwd()
        self.shortcuts: Sequence[Shortcut] = ()

    def _chosen_campaign(self) -> Campaign:
        """A new game with the map, the level and the seed that are chosen on the start screen."""
        if self._map_choice == _OWN_MAP and self._own_map:
            scenario = self._own_map
        elif self._map_choice == _SEEDED_MAP:
            scenario = seeded_map(self._seed)
        else:
            scenario = river_map()
        return new_campaign(scenario, self._level, self._seed)

    def leave_to_start_screen(self) -> None:
        self._session.save()
        self._session.show_start_screen(self._chosen_campaign())

    def open_map(self, path: Path) -> str | None:
        """Choose the player's own map. Returns an error message if the file cannot be used."""
        try:
            scenario = load(path)
            with errors_prefixed_with(str(path)):
                self._own_map = to_siege_map(scenario)
        except ScenarioError as error:
            return str(error)
        self._map_choice = _OWN_MAP
        self._folder = path.parent
        self.leave_to_start_screen()
        return None

    def _confirm_and_begin(self, campaign: Campaign) -> None:
        """Begin a new game. If that would replace a save in which anything has happened, ask first."""
        saved = self._session.saves.campaign
        if saved is None or (saved.wave == 0 and saved.map == saved.original_map):
            self._session.begin(campaign)
            return
        message = f"Your saved game, at wave {saved.wave + 1} on {saved.level.capitalize()}, will be lost."
        answers = {"New game": lambda: self._session.begin(campaign), "Cancel": None}
        self._dialogs.ask("Begin a new game?", message, answers)

    def start_screen(self, area: Box) -> None:
        with _card("siege start", area, 470) as width:
            self._start_heading(width)
            imgui.separator()
            before = (self._level, self._map_choice, self._seed)
            controls_width = width + _CARD_PADDING_X - _CONTROLS_LEFT
            button_width = (controls_width - 2 * _BUTTON_GAP) / 3
            self._level_row(button_width)
            self._map_row(button_width)
            self._seed_row(button_width)
            if before != (self._level, self._map_choice, self._seed):
                self._session.show_start_screen(self._chosen_campaign())
            imgui.separator()
            self._start_buttons(width)

    def _start_heading(self, width: float) -> None:
        """The title, between the Commander and a mirrored enemy who faces him."""
        left, top = widgets.cursor()
        right = left + width
        draw_list = imgui.get_window_draw_list()
        commander = self._pictures.of(defenders.commander_image)
        enemy = self._pictures.of(units.unit_image, "heavy")
        draw_list.add_image(commander, (left + 62, top - 8), (left + 132, top + 62))
        draw_list.add_image(enemy, (right - 132, top - 8), (right - 62, top + 62), uv_min=(1, 0), uv_max=(0, 1))
        imgui.dummy((0, 2))
        _centred_text("Siege", width, 44)
        imgui.dummy((0, 2))
        widgets.paragraph(
            f"Build the walls, command the defence, and hold {len(WAVES)} waves "
            "against an attacker that looks for your weak spot."
        )

    def _level_row(self, button_width: float) -> None:
        _row_label("Level")
        for level in rules.LEVELS:
            if widgets.button(level.capitalize(), highlighted=level == self._level, width=button_width):
                self._level = level
            imgui.same_line()
        imgui.new_line()
        imgui.set_cursor_pos_x(_CONTROLS_LEFT)
        widgets.paragraph(messages.LEVEL_DESCRIPTIONS[self._level], palette.TEXT_DIM)

    def _map_row(self, button_width: float) -> None:
        _row_label("Map")
        for choice, tooltip in _MAP_TOOLTIPS.items():
            if widgets.button(choice, tooltip, choice == self._map_choice, button_width):
                if choice == _OWN_MAP:
                    picker = FilePicker(self._folder, ".toml", self.open_map)
                    self._dialogs.open("Defend your own map", picker, width=600)
                else:
                    self._map_choice = choice
            imgui.same_line()
        imgui.new_line()

    def _seed_row(self, input_width: float) -> None:
        _row_label("Seed")
        imgui.set_next_item_width(input_width)
        _, typed_seed = imgui.input_int("##seed", self._seed, 0)
        self._seed = min(max(typed_seed, 0), rules.MAX_SEED)
        widgets.tooltip("The same seed, map and level give the same waves and the same dice")
        imgui.same_line()
        if widgets.icon_button(icons.DICE, "another seed", "Another seed"):
            self._seed = random_seed()
        if best_score := self._session.saves.best_scores.get(self._level):
            imgui.same_line(0, 16)
            widgets.label(f"{icons.TROPHY}  Best: {best_score:,}", palette.ACCENT)

    def _start_buttons(self, width: float) -> None:
        session = self._session
        saved = self._session.saves.campaign
        pressed_enter = entered() and not self._dialogs.is_open and not imgui.get_io().want_text_input
        if saved:
            text = f"{icons.PLAY}  Continue: wave {saved.wave + 1} on {saved.level.capitalize()}###continue"
            tooltip = widgets.literal(f"{saved.original_map.name}, seed {saved.seed}")
            if widgets.button(text, tooltip, True, width) or pressed_enter:
                session.begin(saved)
                return
        if widgets.button("New game", highlighted=not saved, width=width * 0.65) or pressed_enter:
            self._confirm_and_begin(session.campaign)
        imgui.same_line()
        if widgets.button("How to play", "H", width=width * 0.35 - _BUTTON_GAP):
            self.open_help()

    def _restarted_campaign(self) -> Campaign:
        campaign = self._session.campaign
        return new_campaign(campaign.original_map, campaign.level, campaign.seed)

    def pause_screen(self, area: Box) -> None:
        session = self._session
        with _card("siege pause", area, 320) as width:
            _centred_text("Paused", width, 30)
            _centred_text(messages.level_and_seed(session.campaign), width, 16, palette.TEXT_DIM)
            if widgets.button("Resume", "Esc", True, width):
                session.paused = False
            if widgets.button("How to play", "H", width=width):
                self.open_help()
            if widgets.button("Start this game again", width=width):
                session.save()
                self._confirm_and_begin(self._restarted_campaign())
            if widgets.button("Save and leave", "A wave in progress will begin again", width=width):
                self.leave_to_start_screen()

    def end_screen(self, area: Box) -> None:
        session = self._session
        campaign = self._session.campaign
        title, sentence = messages.ENDINGS[campaign.ending or "won"]
        with _card("siege end", area, 400) as width:
            _centred_text(title, width, 40, palette.ACCENT if campaign.ending == "won" else palette.BAD)
            _centred_text(sentence, width, 16, palette.TEXT)
            imgui.separator()
            _centred_text(f"{campaign.score:,} points", width, 28, palette.TEXT)
            if session.is_best_score:
                record = "A new best score!"
            else:
                record = f"Best on {campaign.level.capitalize()}: {session.saves.best_scores.get(campaign.level, 0):,}"
            _centred_text(f"{icons.TROPHY}  {record}", width, 16)
            imgui.separator()
            for name, value in (
                ("Waves held", f"{campaign.wave} of {len(WAVES)}"),
                ("Enemies slain", f"{campaign.kills:,}"),
                ("Base left", f"{session.fight.base_health:.0%}"),
                ("Time in battle", messages.minutes_and_seconds(campaign.ticks / TICKS_PER_SECOND)),
                ("Map", widgets.shortened(widgets.literal(campaign.original_map.name or "Your own"), width / 2)),
                ("Level and seed", f"{campaign.level.capitalize()}, {campaign.seed}"),
            ):
                widgets.text(name, palette.TEXT_DIM)
                imgui.same_line(width + _CARD_PADDING_X - imgui.calc_text_size(value).x)
                widgets.text(value)
            imgui.separator()
            button_width = (width - _BUTTON_GAP) / 2
            if widgets.button("Play this seed again", highlighted=True, width=button_width):
                session.begin(self._restarted_campaign())
            imgui.same_line()
            if widgets.button("Another game", width=button_width):
                self._seed = random_seed()
                self.leave_to_start_screen()

    def open_help(self) -> None:
        self._dialogs.open("How to play Siege", self._help_body, width=980)

    def _help_body(self) -> bool:
        """Build the help, and return whether to close it."""
        for paragraph in messages.HELP_PARAGRAPHS:
            widgets.paragraph(paragraph)
        imgui.separator()
        list_shortcuts(self.shortcuts)
        # The H that opened the help must not close it too.
        pressed_h = imgui.is_key_pressed(imgui.Key.h, False) and not imgui.is_window_appearing()
        return widgets.button("Close", highlighted=True, width=110) or pressed_h
