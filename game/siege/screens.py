"""The start and pause screens, which are cards on top of the map, and the help. Sizes are in points."""

import dataclasses
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from imgui_bundle import imgui

from assets_code import defenders, palette
from engine.scenario import Scenario, ScenarioError, load
from engine.scenario.errors import errors_prefixed_with
from engine.siege import rules
from engine.siege.campaign import OWN_MAP, Campaign, new_campaign
from engine.siege.map_import import to_siege_map
from engine.siege.maps import BUILT_IN_MAPS
from game.render.camera import Box
from game.siege import messages
from game.siege.cards import BUTTON_GAP, CARD_PADDING_X, centred_card, centred_text
from game.siege.pictures import enemy_picture
from game.siege.session import Session
from game.ui import icons, widgets
from game.ui.dialogs import Dialogs, entered
from game.ui.file_picker import FilePicker
from game.ui.pictures import Pictures
from game.ui.shortcuts import Shortcut, list_shortcuts

_RANDOM_SEED_LIMIT = 100_000
"""A random seed is kept short, so that a player can pass it on."""
_CONTROLS_LEFT = 74
"""On the start screen, the controls begin this far from the card's edge, after their labels."""


def random_seed() -> int:
    return secrets.randbelow(_RANDOM_SEED_LIMIT)


@dataclass
class GameChoice:
    """What is chosen on the start screen."""

    level: str = "easy"
    map_kind: str = "river"
    own_map: Scenario | None = None
    endless: bool = False
    seed: int = field(default_factory=random_seed)

    def campaign(self) -> Campaign:
        is_own = self.map_kind == OWN_MAP
        scenario = self.own_map if is_own and self.own_map else BUILT_IN_MAPS[self.map_kind].make(self.seed)
        return new_campaign(scenario, self.level, self.seed, map_kind=self.map_kind, endless=self.endless)


def _row_label(name: str) -> None:
    widgets.label(name)
    imgui.same_line(_CONTROLS_LEFT)


def _button_width(row_width: float, count: int) -> float:
    return (row_width - (count - 1) * BUTTON_GAP) / count


class Screens:
    """`begin` is called with the game that the player has chosen to play."""

    def __init__(
        self,
        session: Session,
        choice: GameChoice,
        dialogs: Dialogs,
        pictures: Pictures,
        begin: Callable[[Campaign], None],
    ) -> None:
        self._session = session
        self._choice = choice
        self._dialogs = dialogs
        self._pictures = pictures
        self._begin = begin
        self._folder = Path.cwd()
        self.shortcuts: Sequence[Shortcut] = ()

    def leave_to_start_screen(self) -> None:
        self._session.save()
        self._session.show_start_screen(self._choice.campaign())

    def open_map(self, path: Path) -> str | None:
        """Choose the player's own map. Returns an error message if the file cannot be used."""
        try:
            scenario = load(path)
            with errors_prefixed_with(str(path)):
                self._choice.own_map = to_siege_map(scenario)
        except ScenarioError as error:
            return str(error)
        self._choice.map_kind = OWN_MAP
        self._folder = path.parent
        self.leave_to_start_screen()
        return None

    def _confirm_and_begin(self, campaign: Campaign) -> None:
        """Begin a new game. If that would replace a save in which anything has happened, ask first."""
        saved = self._session.saves.campaign
        if saved is None or (saved.wave == 0 and saved.map == saved.original_map):
            self._begin(campaign)
            return
        message = f"Your saved game, at wave {saved.wave + 1} on {saved.level.capitalize()}, will be lost."
        answers = {"New game": lambda: self._begin(campaign), "Cancel": None}
        self._dialogs.ask("Begin a new game?", message, answers)

    def start_screen(self, area: Box) -> None:
        with centred_card("siege start", area, 540) as width:
            self._start_heading(width)
            imgui.separator()
            before = dataclasses.replace(self._choice)
            controls_width = width + CARD_PADDING_X - _CONTROLS_LEFT
            button_width = _button_width(controls_width, 3)
            self._level_row(button_width)
            self._map_row(controls_width)
            self._length_row(controls_width)
            self._seed_row(button_width)
            if before != self._choice:
                self._session.show_start_screen(self._choice.campaign())
            imgui.separator()
            self._start_buttons(width)

    def _start_heading(self, width: float) -> None:
        """The title, between the Commander and a mirrored enemy who faces him."""
        left, top = widgets.cursor()
        right = left + width
        draw_list = imgui.get_window_draw_list()
        commander = self._pictures.of(defenders.commander_image)
        enemy = enemy_picture(self._pictures, self._session.campaign, "heavy")
        draw_list.add_image(commander, (left + 62, top - 8), (left + 132, top + 62))
        draw_list.add_image(enemy, (right - 132, top - 8), (right - 62, top + 62), uv_min=(1, 0), uv_max=(0, 1))
        imgui.dummy((0, 2))
        centred_text("Siege", width, 44)
        imgui.dummy((0, 2))
        widgets.paragraph("The attacker is clever and honest. You win by shaping where it wants to go.")

    def _level_row(self, button_width: float) -> None:
        _row_label("Level")
        for level in rules.LEVELS:
            if widgets.button(level.capitalize(), highlighted=level == self._choice.level, width=button_width):
                self._choice.level = level
            imgui.same_line()
        imgui.new_line()
        imgui.set_cursor_pos_x(_CONTROLS_LEFT)
        widgets.paragraph(messages.LEVEL_DESCRIPTIONS[self._choice.level], palette.TEXT_DIM)

    def _map_row(self, width: float) -> None:
        choice = self._choice
        _row_label("Map")
        button_width = _button_width(width, len(BUILT_IN_MAPS) + 1)
        for kind in BUILT_IN_MAPS:
            if widgets.button(kind.capitalize(), highlighted=kind == choice.map_kind, width=button_width):
                choice.map_kind = kind
            imgui.same_line()
        if widgets.button(
            "Your own…", "A scenario file, such as the Sandbox saves", choice.map_kind == OWN_MAP, button_width
        ):
            self._dialogs.open("Defend your own map", FilePicker(self._folder, ".toml", self.open_map), width=600)
        imgui.set_cursor_pos_x(_CONTROLS_LEFT)
        hint = "A map of your own." if choice.map_kind == OWN_MAP else BUILT_IN_MAPS[choice.map_kind].hint
        widgets.paragraph(hint, palette.TEXT_DIM)

    def _length_row(self, width: float) -> None:
        _row_label("Waves")
        wave_count = len(self._session.campaign.rulebook.waves)
        for endless, caption in ((False, f"Hold {wave_count}"), (True, "Endless")):
            if widgets.button(caption, highlighted=endless == self._choice.endless, width=_button_width(width, 3)):
                self._choice.endless = endless
            imgui.same_line()
        imgui.new_line()

    def _seed_row(self, input_width: float) -> None:
        _row_label("Seed")
        imgui.set_next_item_width(input_width)
        _, typed_seed = imgui.input_int("##seed", self._choice.seed, 0)
        self._choice.seed = min(max(typed_seed, 0), rules.MAX_SEED)
        widgets.tooltip("The same seed, map and level give the same waves and the same dice")
        imgui.same_line()
        if widgets.icon_button(icons.DICE, "another seed", "Another seed"):
            self._choice.seed = random_seed()
        best_scores = self._session.saves.best_scores
        if best_score := best_scores.get(self._session.campaign.record_key):
            imgui.same_line(0, 12)
            widgets.label(f"{icons.TROPHY}  Best: {best_score:,}", palette.ACCENT)
        if best_score := best_scores.get(self._choice.level):
            imgui.same_line(0, 12)
            widgets.label(f"In 1.0: {best_score:,}")

    def _start_buttons(self, width: float) -> None:
        session = self._session
        saved = self._session.saves.campaign
        pressed_enter = entered() and not self._dialogs.is_open and not imgui.get_io().want_text_input
        if saved:
            text = f"{icons.PLAY}  Continue: wave {saved.wave + 1} on {saved.level.capitalize()}###continue"
            tooltip = widgets.literal(f"{saved.original_map.name}, seed {saved.seed}")
            if widgets.button(text, tooltip, True, width) or pressed_enter:
                self._begin(saved)
                return
        if widgets.button("New game", highlighted=not saved, width=width * 0.65) or pressed_enter:
            self._confirm_and_begin(session.campaign)
        imgui.same_line()
        if widgets.button("How to play", "H", width=width * 0.35 - BUTTON_GAP):
            self.open_help()

    def _restarted_campaign(self) -> Campaign:
        campaign = self._session.campaign
        return new_campaign(
            campaign.original_map, campaign.level, campaign.seed, map_kind=campaign.map_kind, endless=campaign.endless
        )

    def pause_screen(self, area: Box) -> None:
        session = self._session
        with centred_card("siege pause", area, 320) as width:
            centred_text("Paused", width, 30)
            centred_text(messages.level_and_seed(session.campaign), width, 16, palette.TEXT_DIM)
            if widgets.button("Resume", "Esc", True, width):
                session.paused = False
            if widgets.button("How to play", "H", width=width):
                self.open_help()
            if widgets.button("Start this game again", width=width):
                session.save()
                self._confirm_and_begin(self._restarted_campaign())
            if widgets.button("Save and leave", width=width):
                self.leave_to_start_screen()
            if session.is_mid_wave:
                widgets.paragraph(f"If you leave now, this wave begins again. {messages.NO_RECORD}", palette.TEXT_DIM)

    def play_again(self) -> None:
        self._begin(self._restarted_campaign())

    def choose_another_game(self) -> None:
        self._choice.seed = random_seed()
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
