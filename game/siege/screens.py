"""The cards that lie over the map: start, pause and the end. And the help."""

import contextlib
import secrets
from collections.abc import Iterator, Sequence
from pathlib import Path

from imgui_bundle import imgui

from assets_code import defenders, palette, units
from engine.scenario import Scenario, ScenarioError, load
from engine.scenario.errors import errors_prefixed_with
from engine.scenario.model import TICKS_PER_SECOND
from engine.siege import rules
from engine.siege.campaign import Campaign, new_campaign
from engine.siege.maps import adopt, river_map, seeded_map
from game.render.camera import Box
from game.siege import messages
from game.siege.session import Session
from game.ui import icons, theme, widgets
from game.ui.dialogs import Dialogs, entered
from game.ui.file_picker import FilePicker
from game.ui.pictures import Pictures
from game.ui.shortcuts import Shortcut, list_shortcuts

RIVER = "River"
SEEDED = "Seeded"
OWN = "Your own…"
_LABEL_WIDTH = 74


def fresh_seed() -> int:
    return secrets.randbelow(100_000)


@contextlib.contextmanager
def _card(name: str, room: Box, width: float) -> Iterator[float]:
    """A window in the middle, as high as its contents. Gives the width inside it."""
    imgui.set_next_window_pos((room.left + room.width / 2, room.top + room.height / 2), imgui.Cond_.always, (0.5, 0.5))
    imgui.set_next_window_size_constraints((width, 0), (width, room.height))
    imgui.push_style_var(imgui.StyleVar_.window_padding, imgui.ImVec2(22, 16))
    flags = imgui.WindowFlags_
    imgui.begin(name, None, flags.no_title_bar | flags.no_move | flags.always_auto_resize | flags.no_focus_on_appearing)
    imgui.pop_style_var()
    try:
        yield imgui.get_content_region_avail().x
    finally:
        imgui.end()


def _title(words: str, width: float, size: float, colour: palette.Colour = palette.ACCENT) -> None:
    x, y = widgets.cursor()
    with theme.bold(size):
        widgets.centred(words, x + width / 2, y, colour)


def _row(name: str) -> None:
    widgets.label(name)
    imgui.same_line(_LABEL_WIDTH)


class Screens:
    def __init__(self, session: Session, dialogs: Dialogs, pictures: Pictures) -> None:
        self._session = session
        self._dialogs = dialogs
        self._pictures = pictures
        self.level = session.game.level
        self.seed = session.game.seed
        self.source = RIVER
        self._own: Scenario | None = None
        self._folder = Path.cwd()
        self.shortcuts: Sequence[Shortcut] = ()

    def _chosen(self) -> Campaign:
        land = self._own if self.source == OWN else seeded_map(self.seed) if self.source == SEEDED else None
        return new_campaign(land or river_map(), self.level, self.seed)

    def to_start(self) -> None:
        self._session.save()
        self._session.show(self._chosen())

    def open_map(self, path: Path) -> str | None:
        """Returns what is wrong with the file, if anything."""
        try:
            scenario = load(path)
            with errors_prefixed_with(str(path)):
                self._own = adopt(scenario)
        except ScenarioError as error:
            return str(error)
        self.source = OWN
        self._folder = path.parent
        self.to_start()
        return None

    def _begin(self, game: Campaign) -> None:
        saved = self._session.keeping.game
        if saved is None or (saved.wave == 0 and saved.fort == saved.land):
            self._session.begin(game)
            return
        message = f"Your saved game, at wave {saved.wave + 1} on {saved.level.capitalize()}, will be lost."
        self._dialogs.ask("Begin a new game?", message, {"New game": lambda: self._session.begin(game), "Cancel": None})

    def start(self, room: Box) -> None:
        session = self._session
        with _card("siege start", room, 470) as width:
            x, y = widgets.cursor()
            draw = imgui.get_window_draw_list()
            draw.add_image(self._pictures.of(defenders.commander_image), (x + 62, y - 8), (x + 132, y + 62))
            draw.add_image(
                self._pictures.of(units.unit_image, "heavy"),
                (x + width - 132, y - 8),
                (x + width - 62, y + 62),
                (1, 0),
                (0, 1),
            )
            imgui.dummy((0, 2))
            _title("Siege", width, 44)
            imgui.dummy((0, 2))
            widgets.paragraph(
                f"Build the walls, command the defence, and hold {len(rules.WAVES)} waves "
                "against an attacker that looks for your weak spot."
            )
            imgui.separator()
            if self._choices((width - _LABEL_WIDTH + 22 - 12) / 3):
                session.show(self._chosen())
            imgui.separator()
            self._start_buttons(width)

    def _choices(self, each: float) -> bool:
        before = self.level, self.source, self.seed
        _row("Level")
        for level in rules.LEVELS:
            self.level = (
                level if widgets.button(level.capitalize(), highlighted=level == self.level, width=each) else self.level
            )
            imgui.same_line()
        imgui.new_line()
        imgui.set_cursor_pos_x(_LABEL_WIDTH)
        widgets.paragraph(messages.LEVELS[self.level], palette.TEXT_DIM)
        _row("Map")
        for source, tip in (
            (RIVER, "Three bridges and some woods"),
            (SEEDED, "Another country for every seed"),
            (OWN, "A scenario file, such as the Sandbox saves"),
        ):
            if widgets.button(source, tip, source == self.source, each):
                if source == OWN:
                    self._dialogs.open("Defend your own map", FilePicker(self._folder, ".toml", self.open_map), 600)
                else:
                    self.source = source
            imgui.same_line()
        imgui.new_line()
        _row("Seed")
        imgui.set_next_item_width(each)
        self.seed = min(max(imgui.input_int("##seed", self.seed, 0)[1], 0), rules.LARGEST_SEED)
        widgets.tooltip("The same seed, map and level give the same waves and the same dice")
        imgui.same_line()
        if widgets.icon_button(icons.DICE, "another seed", "Another seed"):
            self.seed = fresh_seed()
        if best := self._session.keeping.best.get(self.level):
            imgui.same_line(0, 16)
            widgets.label(f"{icons.TROPHY}  Best: {best:,}", palette.ACCENT)
        return before != (self.level, self.source, self.seed)

    def _start_buttons(self, width: float) -> None:
        session = self._session
        saved = self._session.keeping.game
        pressed = entered() and not self._dialogs.is_open and not imgui.get_io().want_text_input
        if saved:
            words = f"{icons.PLAY}  Continue: wave {saved.wave + 1} on {saved.level.capitalize()}###continue"
            if widgets.button(words, widgets.literal(f"{saved.land.name}, seed {saved.seed}"), True, width) or pressed:
                session.begin(saved)
                return
        if widgets.button("New game", highlighted=not saved, width=width * 0.65) or pressed:
            self._begin(session.game)
        imgui.same_line()
        if widgets.button("How to play", "H", width=width * 0.35 - 6):
            self.help()

    def _again(self) -> Campaign:
        game = self._session.game
        return new_campaign(game.land, game.level, game.seed)

    def pause(self, room: Box) -> None:
        session = self._session
        with _card("siege pause", room, 320) as width:
            _title("Paused", width, 30)
            _title(f"{session.game.level.capitalize()}  ·  seed {session.game.seed}", width, 16, palette.TEXT_DIM)
            if widgets.button("Resume", "Esc", True, width):
                session.paused = False
            if widgets.button("How to play", "H", width=width):
                self.help()
            if widgets.button("Start this game again", width=width):
                session.save()
                self._begin(self._again())
            if widgets.button("Save and leave", "A wave in progress will begin again", width=width):
                self.to_start()

    def end(self, room: Box) -> None:
        session = self._session
        game = self._session.game
        title, sentence = messages.ENDINGS[game.ending or "won"]
        with _card("siege end", room, 400) as width:
            _title(title, width, 40, palette.ACCENT if game.ending == "won" else palette.BAD)
            _title(sentence, width, 16, palette.TEXT)
            imgui.separator()
            _title(f"{game.score:,} points", width, 28, palette.TEXT)
            best = f"Best on {game.level.capitalize()}: {session.keeping.best.get(game.level, 0):,}"
            _title(f"{icons.TROPHY}  {'A new best score!' if session.is_best else best}", width, 16)
            imgui.separator()
            for name, value in (
                ("Waves held", f"{game.wave} of {len(rules.WAVES)}"),
                ("Enemies slain", f"{game.kills:,}"),
                ("Base left", f"{session.fight.base_health:.0%}"),
                ("Time in battle", messages.clock(game.ticks / TICKS_PER_SECOND)),
                ("Map", widgets.shortened(widgets.literal(game.land.name or "Your own"), width / 2)),
                ("Level and seed", f"{game.level.capitalize()}, {game.seed}"),
            ):
                widgets.text(name, palette.TEXT_DIM)
                imgui.same_line(width + 22 - imgui.calc_text_size(value).x)
                widgets.text(value)
            imgui.separator()
            if widgets.button("Play this seed again", highlighted=True, width=width / 2 - 3):
                session.begin(self._again())
            imgui.same_line()
            if widgets.button("Another game", width=width / 2 - 3):
                self.seed = fresh_seed()
                self.to_start()

    def help(self) -> None:
        self._dialogs.open("How to play Siege", self._help_body, width=980)

    def _help_body(self) -> bool:
        for rule in messages.RULES:
            widgets.paragraph(rule)
        imgui.separator()
        list_shortcuts(self.shortcuts)
        again = imgui.is_key_pressed(imgui.Key.h, False) and not imgui.is_window_appearing()
        return widgets.button("Close", highlighted=True, width=110) or again
