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
    from game.tab import Host, Tab
    from game.window import GameWindow

FIRST_MAP = "l-corner"
FIRST_PLANNERS = ("classic", DEFAULT_PLANNER)


def open_window(
    scenario: Scenario,
    settings: Settings,
    path: Path | None = None,
    planners: Sequence[str] = FIRST_PLANNERS,
    interactive: bool = True,
    headless: bool = False,
) -> "GameWindow":
    """Open a window that shows progress until the planners are ready, and then the scenario.

    Pass `attended=False` when no player is there, as in profiling. This raises `NoOpenGL` if nothing can be drawn.
    """

    def make_tabs(host: "Host") -> list["Tab"]:
        from game.lab.tab import lab_tab
        from game.sandbox.tab import Sandbox
        from game.siege.tab import siege_tab

        return [Sandbox(host, scenario, path, planners), lab_tab(host), siege_tab(host)]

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


def play_in_window(file: str | None = None) -> int:
    """Let the player play a scenario, a ready map or a map to import. Returns the exit status."""
    settings = load_settings()
    to_import = Path(file) if file and _is_opened_in_the_window(file) else None
    scenario = load(FIRST_MAP if file is None or to_import else file)
    path = Path(file).absolute() if file and not to_import and Path(file).is_file() else None
    if path:
        settings.remember_file(path)
    window = open_window(scenario, settings, path)
    window.file_to_open = to_import
    return window.play()
