"""New, open, save and export. Nothing here drops unsaved work without asking."""

import functools
import random
import re
from collections.abc import Callable
from pathlib import Path

from imgui_bundle import imgui

from assets_code import palette
from engine.battle.match import PlannerFailed
from engine.scenario import Scenario, ScenarioError, editing, load, ready_maps
from engine.scenario.generators import FAMILIES, generate
from engine.scenario.importers import SUFFIXES, LayerChoiceNeeded, Options, import_scenario
from engine.scenario.model import TICKS_PER_SECOND
from game.sandbox import map_dialogs
from game.sandbox.document import Document
from game.sandbox.recording import Recording
from game.sandbox.session import Session
from game.tab import Host
from game.ui import icons, widgets
from game.ui.file_picker import FilePicker

_NEW_MAP_SIZE = (32, 22)
_LEAST_EXPORTED_SECONDS = 120
_SEEDS = 100_000
_LEAST_NAMED_WIDTH = 90


@functools.cache
def _ready() -> list[Scenario]:
    return [load(name) for name in ready_maps()]


class Files:
    def __init__(self, host: Host, session: Session) -> None:
        self._host = host
        self._dialogs = host.dialogs
        self._session = session
        self._family = FAMILIES[1]

    def menus(self, map_width: float, named: bool) -> None:
        if widgets.drop_down("File", "file", "New, open, save and export"):
            self._file_menu()
            imgui.end_popup()
        imgui.same_line()
        document = self._session.document
        title = f"{f'{icons.MAP}  ' * named}{'• ' * document.unsaved}{widgets.literal(document.name)}"
        title, map_width = (title, map_width) if map_width >= _LEAST_NAMED_WIDTH else (icons.MAP, 0)
        if widgets.drop_down(title, "maps", "Choose a ready map", map_width):
            for scenario in _ready():
                if widgets.choice(scenario.name, chosen=scenario.name == document.name):
                    self._replace(Document(scenario))
                widgets.tooltip(scenario.description)
            imgui.end_popup()
        imgui.same_line()
        if widgets.drop_down(icons.DICE + "  Random" * named, "random", "A random map. N gives another of its kind."):
            for family in FAMILIES:
                if widgets.choice(f"Random {family}", "N" * (family == self._family)):
                    self._family = family
                    self.random_map()
            imgui.end_popup()

    def random_map(self) -> None:
        self._replace(Document(generate(self._family, random.randrange(_SEEDS))))

    def _file_menu(self) -> None:
        recent = self._host.settings.recent_files
        if widgets.choice("New map…", "Ctrl+N"):
            self.new()
        if widgets.choice("Open…", "Ctrl+O"):
            self.browse()
        if imgui.begin_menu("Open recent", bool(recent)):
            for index, path in enumerate(map(Path, recent)):
                if widgets.choice(f"{widgets.literal(path.name)}###recent {index}"):
                    self.open(path)
                widgets.tooltip(widgets.literal(str(path)))
            imgui.end_menu()
        for group in (
            (
                ("Save", "Ctrl+S", self.save),
                ("Save as…", "Ctrl+Shift+S", self.save_as),
                ("Export a GIF…", "Ctrl+E", self.export),
            ),
            (("Resize the map…", "", self._resize), ("Name and description…", "", self._retitle)),
        ):
            imgui.separator()
            for words, keys, action in group:
                if widgets.choice(words, keys):
                    action()

    def _retitle(self) -> None:
        map_dialogs.ask_title(self._dialogs, self._session)

    def _resize(self) -> None:
        def resize(width: int, height: int) -> None:
            self._session.edit(lambda scenario: editing.resize(scenario, width, height))

        size = (self._session.scenario.width, self._session.scenario.height)
        map_dialogs.ask_size(self._dialogs, "Resize the map", "Resize", size, resize)

    def unless_unsaved(self, go_on: Callable[[], None]) -> None:
        document = self._session.document
        if not document.unsaved:
            go_on()
            return
        answers = {"Save": lambda: self.save(go_on), "Discard": go_on, "Cancel": None}
        self._dialogs.ask("Save your changes?", f"{document.name} has changes that are not saved.", answers)

    def _replace(self, document: Document) -> None:
        self.unless_unsaved(lambda: self._session.open(document))

    def new(self) -> None:
        def create(width: int, height: int) -> None:
            self._replace(Document(editing.blank(width, height)))

        map_dialogs.ask_size(self._dialogs, "New map", "Create", _NEW_MAP_SIZE, create)

    def _folder(self) -> Path:
        recent = self._host.settings.recent_files
        known = self._session.document.path or (Path(recent[0]) if recent else None)
        return known.parent if known else Path.home()

    def _stem(self) -> str:
        document = self._session.document
        return document.path.stem if document.path else re.sub(r"\W+", "-", document.name.lower()).strip("-") or "map"

    def browse(self) -> None:
        self._dialogs.open("Open a map", FilePicker(self._folder(), ".toml", self._read, also=SUFFIXES), width=600)

    def open(self, path: Path) -> None:
        if complaint := self._read(path):
            self._dialogs.tell("That file cannot be opened", complaint)

    def _read(self, path: Path) -> str | None:
        path = path.absolute()
        try:
            if path.suffix.lower() in SUFFIXES:
                self._import(path, Options())
            else:
                self._replace(Document(load(path), path))
                self._host.settings.remember_file(path)
        except LayerChoiceNeeded as question:
            map_dialogs.ask_layers(self._dialogs, path.name, question.layers, functools.partial(self._import, path))
        except ScenarioError as error:
            return str(error)
        return None

    def _import(self, path: Path, options: Options) -> None:
        """The document gets no path, so that saving asks for one and leaves the imported file alone."""
        self._replace(Document(import_scenario(path, options)))
        self._host.settings.remember_file(path)

    def save(self, then: Callable[[], None] | None = None) -> None:
        if (path := self._session.document.path) is None:
            self.save_as(then)
        elif complaint := self._write(then, path):
            self._dialogs.ask(
                "The map was not saved", complaint, {"Save as…": lambda: self.save_as(then), "Cancel": None}
            )

    def save_as(self, then: Callable[[], None] | None = None) -> None:
        picker = FilePicker(self._folder(), ".toml", functools.partial(self._write, then), f"{self._stem()}.toml")
        self._dialogs.open("Save the map", picker, width=600)

    def _write(self, then: Callable[[], None] | None, path: Path) -> str | None:
        try:
            self._session.document.save(path)
        except ScenarioError as error:
            return str(error)
        self._host.settings.remember_file(path)
        self._dialogs.notify(f"Saved {path}")
        if then:
            then()
        return None

    def export(self) -> None:
        if self._session.waiting:
            self._dialogs.notify("A battle needs a unit and a building before it can be exported.")
        else:
            self._dialogs.open(
                "Export a GIF", FilePicker(self._folder(), ".gif", self._record, f"{self._stem()}.gif"), 600
            )

    def _record(self, path: Path) -> None:
        session = self._session
        planners = [battle.planner_name for battle in session.battles]
        most_seconds = max(_LEAST_EXPORTED_SECONDS, session.timeline.end / TICKS_PER_SECOND)
        steps = Recording(self._host.stage, session.scenario, planners, most_seconds=most_seconds).write(path)

        def body() -> bool:
            try:
                share = next(steps, None)
            except OSError as error:
                self._dialogs.tell("The GIF was not saved", f"{path}: {error.strerror or error}")
                return True
            except PlannerFailed as error:
                self._dialogs.tell("The GIF was not saved", str(error))
                return True
            if share is None:
                self._dialogs.notify(f"Saved {path}", seconds=6)
                return True
            widgets.paragraph(f"{widgets.literal(path.name)}: {share:.0%}", palette.TEXT_DIM)
            imgui.progress_bar(share, (-1, 14), "")
            return widgets.button("Cancel", width=110)

        self._dialogs.open("Recording the battle", body)
