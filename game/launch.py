"""Opens the window with its tabs. Importing this needs no OpenGL."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from engine.planners.registry import DEFAULT_PLANNER
from engine.scenario import Scenario
from game.display import starting_opengl
from game.settings import Settings
from game.warming import Warming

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
    attended: bool = True,
    headless: bool = False,
) -> "GameWindow":
    """A window that shows progress until the planners are ready, and then the scenario. May raise `NoOpenGL`."""

    def tabs(host: "Host") -> list["Tab"]:
        from game.lab.tab import lab_tab
        from game.sandbox.tab import Sandbox
        from game.siege.tab import siege_tab

        return [Sandbox(host, scenario, path, planners), lab_tab(host), siege_tab(host)]

    with starting_opengl(headless):
        from game.window import GameWindow

        window = GameWindow(settings, attended)
    window.start(Warming(planners, others_too=attended), tabs)
    return window
