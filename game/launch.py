"""Opens the window with its tabs. Importing this needs no OpenGL."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from engine.planners.registry import DEFAULT_PLANNER
from engine.scenario import Scenario, load
from game.display import starting_opengl
from game.needed_kernels import SandboxKernels
from game.settings import Settings, load_settings

if TYPE_CHECKING:
    from engine.challenges.model import Level
    from game.tab import Host, Tab
    from game.window import GameWindow

SANDBOX = "Sandbox"
FIRST_MAP = "l-corner"
FIRST_PLANNERS = ("classic", DEFAULT_PLANNER)


def open_window(
    scenario: Scenario,
    settings: Settings,
    path: Path | None = None,
    planners: Sequence[str] = FIRST_PLANNERS,
    interactive: bool = True,
    headless: bool = False,
    first_tab: str = SANDBOX,
    level: "Level | None" = None,
) -> "GameWindow":
    """Open a window that shows progress until the planners are ready, and then the scenario.

    `first_tab` is the title of the tab to open, and `level` is one for Challenges to begin with.

    Pass `attended=False` when no player is there, as in profiling. This raises `NoOpenGL` if nothing can be drawn.
    """

    def make_tabs(host: "Host") -> tuple[list["Tab"], "Tab"]:
        from game.challenges.tab import challenges_tab
        from game.lab.tab import lab_tab
        from game.sandbox.tab import Sandbox
        from game.siege.tab import siege_tab

        sandbox = Sandbox(host, scenario, path, planners)
        challenges = challenges_tab(host, lambda: window.shell.show(sandbox), level)
        tabs: list[Tab] = [challenges, sandbox, lab_tab(host), siege_tab(host)]
        first = next((tab for tab in tabs if tab.title == first_tab), sandbox)
        return tabs, sandbox if sandbox.has_work_to_restore and level is None else first

    kernels = SandboxKernels(
        planners, everything=interactive
    )  # This comes first, so that any compiling starts at once.
    with starting_opengl(headless):
        from game.window import GameWindow

        window = GameWindow(settings, interactive)
    window.start(kernels, make_tabs)
    return window


def _is_opened_in_the_window(file: str) -> bool:
    """A map to import or a code may need a dialog, so it is opened as if it had been dropped on the window."""
    from engine.scenario.importers import SUFFIXES  # Here, so that a start with no file does not wait for the imports.
    from engine.sharing.files import is_code_file

    return Path(file).suffix.lower() in SUFFIXES or is_code_file(Path(file))


def level_in(file: str) -> "Level | None":
    """Read a level of Challenges. Returns None if the file is of another kind."""
    from engine.challenges.catalogue import is_level, load_level  # Here, for the same reason.

    return load_level(file) if not _is_opened_in_the_window(file) and is_level(file) else None


def play_in_window(file: str | None = None) -> int:
    """Let the player play a level, a scenario, a ready map or a map to import. Returns the exit status."""
    settings = load_settings()
    if file and (level := level_in(file)):
        return open_window(load(FIRST_MAP), settings, first_tab="Challenges", level=level).play()
    to_import = Path(file) if file and _is_opened_in_the_window(file) else None
    scenario = load(FIRST_MAP if file is None or to_import else file)
    path = Path(file).absolute() if file and not to_import and Path(file).is_file() else None
    if path:
        settings.remember_file(path)
    window = open_window(scenario, settings, path, first_tab=SANDBOX if file else settings.last_tab)
    window.file_to_open = to_import
    return window.play()
