"""The File and map menus: new, open, save, export and share. None drops unsaved work without asking."""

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
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sharing.model import SharedMap
from game.sandbox import map_dialogs, sharing
from game.sandbox.document import Document
from game.sandbox.recording import Recording
from game.sandbox.session import Session
from game.sharing.opening import paste_code
from game.tab import Host
from game.ui import icons, widgets
from game.ui.file_picker import FilePicker

_NEW_MAP_SIZE = (32, 22)
_MIN_EXPORTED_SECONDS = 120
_SEED_LIMIT = 100_000
"""A random map's seed is below this."""
_MIN_TITLE_WIDTH = 90
_SHARE_KEYS = "Ctrl+Shift+C"


@functools.cache
def _ready_scenarios() -> list[Scenario]:
    return [load(name) for name in ready_maps()]


class FileCommands:
    """The sandbox's file commands, with their menus and dialogs."""

    def __init__(self, host: Host, session: Session) -> None:
        self._host = host
        self._dialogs = host.dialogs
        self._session = session
        self._family = FAMILIES[1]

    def menus(self, map_width: float, show_labels: bool) -> None:
        """Build the File, map and Random menus. Without `show_labels`, some of them show only an icon."""
        if widgets.drop_down("File", "file", "New, open, save, export and share"):
            self._file_menu()
            imgui.end_popup()
        imgui.same_line()
        document = self._session.document
        title = widgets.literal(document.name)
        if document.unsaved:
            title = f"• {title}"
        if show_labels:
            title = f"{icons.MAP}  {title}"
        if map_width < _MIN_TITLE_WIDTH:
            title = icons.MAP
            map_width = 0
        if widgets.drop_down(title, "maps", "Choose a ready map", map_width):
            for scenario in _ready_scenarios():
                if widgets.choice(scenario.name, chosen=scenario.name == document.name):
                    self._replace(Document(scenario))
                widgets.tooltip(scenario.description)
            imgui.end_popup()
        imgui.same_line()
        random_label = f"{icons.DICE}  Random" if show_labels else icons.DICE
        if widgets.drop_down(random_label, "random", "A random map. N gives another of its kind."):
            for family in FAMILIES:
                if widgets.choice(f"Random {family}", "N" if family == self._family else ""):
                    self._family = family
                    self.random_map()
            imgui.end_popup()

    def random_map(self) -> None:
        """Open a new random map of the family that was last chosen."""
        self._replace(Document(generate(self._family, random.randrange(_SEED_LIMIT))))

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
            (("Resize the map…", "", self._resize), ("Name and description…", "", self._rename)),
        ):
            imgui.separator()
            for label, keys, action in group:
                if widgets.choice(label, keys):
                    action()
        imgui.separator()
        if widgets.choice("Share the map…", "" if sharing.has_result(self._session) else _SHARE_KEYS):
            sharing.share_map(self._host, self._session)
        if sharing.has_result(self._session) and widgets.choice("Share the result…", _SHARE_KEYS):
            self.share()
        if widgets.choice("Paste a code", "Ctrl+V"):
            paste_code(self._host)

    def share(self) -> None:
        """Share the result if both battles have ended, and else the map."""
        if sharing.has_result(self._session):
            sharing.share_result(self._host, self._session)
        else:
            sharing.share_map(self._host, self._session)

    def open_shared(self, shared: SharedMap) -> None:
        """Open a code's map, under the planners of its result if it has one."""
        self.confirm_unsaved(lambda: self._session.open(Document(shared.scenario), shared.planners))

    def _rename(self) -> None:
        map_dialogs.ask_title(self._dialogs, self._session)

    def _resize(self) -> None:
        def resize(width: int, height: int) -> None:
            self._session.edit(lambda scenario: editing.resize(scenario, width, height))

        size = (self._session.scenario.width, self._session.scenario.height)
        map_dialogs.ask_size(self._dialogs, "Resize the map", "Resize", size, resize)

    def confirm_unsaved(self, proceed: Callable[[], None]) -> None:
        """Call `proceed` now if nothing is unsaved, or else once the player has saved or discarded the changes."""
        document = self._session.document
        if not document.unsaved:
            proceed()
            return
        answers = {"Save": lambda: self.save(proceed), "Discard": proceed, "Cancel": None}
        self._dialogs.ask("Save your changes?", f"{document.name} has changes that are not saved.", answers)

    def _replace(self, document: Document) -> None:
        self.confirm_unsaved(lambda: self._session.open(document))

    def new(self) -> None:
        def create(width: int, height: int) -> None:
            self._replace(Document(editing.blank(width, height)))

        map_dialogs.ask_size(self._dialogs, "New map", "Create", _NEW_MAP_SIZE, create)

    def _start_folder(self) -> Path:
        recent = self._host.settings.recent_files
        known = self._session.document.path or (Path(recent[0]) if recent else None)
        return known.parent if known else Path.home()

    def _suggested_stem(self) -> str:
        document = self._session.document
        return document.path.stem if document.path else re.sub(r"\W+", "-", document.name.lower()).strip("-") or "map"

    def browse(self) -> None:
        self._dialogs.open(
            "Open a map", FilePicker(self._start_folder(), ".toml", self._read, also=SUFFIXES), width=600
        )

    def open(self, path: Path) -> None:
        """Open or import a file, and tell the player if it cannot be read."""
        if error_message := self._read(path):
            self._dialogs.alert("That file cannot be opened", error_message)

    def _read(self, path: Path) -> str | None:
        """Open or import a file. Returns an error message if that fails."""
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
        """Import a map. The document gets no path, so saving asks for one and leaves the imported file alone."""
        self._replace(Document(import_scenario(path, options)))
        self._host.settings.remember_file(path)

    def save(self, on_saved: Callable[[], None] | None = None) -> None:
        """Save, asking for a path if there is none. `on_saved` is called only if the save succeeds."""
        path = self._session.document.path
        if path is None:
            self.save_as(on_saved)
        elif error_message := self._write(on_saved, path):
            self._dialogs.ask(
                "The map was not saved", error_message, {"Save as…": lambda: self.save_as(on_saved), "Cancel": None}
            )

    def save_as(self, on_saved: Callable[[], None] | None = None) -> None:
        picker = FilePicker(
            self._start_folder(), ".toml", functools.partial(self._write, on_saved), f"{self._suggested_stem()}.toml"
        )
        self._dialogs.open("Save the map", picker, width=600)

    def _write(self, on_saved: Callable[[], None] | None, path: Path) -> str | None:
        try:
            self._session.document.save(path)
        except ScenarioError as error:
            return str(error)
        self._host.settings.remember_file(path)
        self._dialogs.notify(f"Saved {path}")
        if on_saved:
            on_saved()
        return None

    def export(self) -> None:
        """Ask for a file, and record the battle into it as a GIF."""
        if self._session.cannot_start:
            self._dialogs.notify("A battle needs a unit and a building before it can be exported.")
        else:
            self._dialogs.open(
                "Export a GIF",
                FilePicker(self._start_folder(), ".gif", self._record, f"{self._suggested_stem()}.gif"),
                600,
            )

    def _record(self, path: Path) -> None:
        session = self._session
        planners = [battle.planner_name for battle in session.battles]
        max_seconds = max(_MIN_EXPORTED_SECONDS, session.timeline.end / TICKS_PER_SECOND)
        steps = Recording(self._host.stage, session.scenario, planners, max_seconds=max_seconds).write(path)

        def body() -> bool:
            try:
                progress = next(steps, None)
            except OSError as error:
                self._dialogs.alert("The GIF was not saved", f"{path}: {error.strerror or error}")
                return True
            except PlannerFailed as error:
                self._dialogs.alert("The GIF was not saved", str(error))
                return True
            if progress is None:
                self._dialogs.notify(f"Saved {path}", seconds=6)
                return True
            widgets.paragraph(f"{widgets.literal(path.name)}: {progress:.0%}", palette.TEXT_DIM)
            imgui.progress_bar(progress, (-1, 14), "")
            return widgets.button("Cancel", width=110)

        self._dialogs.open("Recording the battle", body)
