"""Breachline's engine: grid navigation that prices walls in seconds, and the battles built on it.

Each name is imported on first use, so `import engine` loads neither numpy nor numba.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.grid.layouts import Layout as Layout
    from engine.nav.field import FlowField as FlowField
    from engine.nav.navgrid import NavGrid as NavGrid
    from engine.nav.path import Path as Path
    from engine.nav.path import Waypoints as Waypoints
    from engine.nav.platforms.boarders import Boarders as Boarders
    from engine.nav.platforms.world import Platforms as Platforms
    from engine.nav.requests import RequestQueue as RequestQueue
    from engine.scenario.importers import read_map as read_map
    from engine.scenario.importers import read_problems as read_problems
else:
    _HOMES = {
        "Boarders": "nav.platforms.boarders",
        "FlowField": "nav.field",
        "Layout": "grid.layouts",
        "NavGrid": "nav.navgrid",
        "Path": "nav.path",
        "Platforms": "nav.platforms.world",
        "RequestQueue": "nav.requests",
        "Waypoints": "nav.path",
        "read_map": "scenario.importers",
        "read_problems": "scenario.importers",
    }
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'engine' has no attribute {name!r}")
        return globals().setdefault(name, getattr(importlib.import_module(f"engine.{_HOMES[name]}"), name))

    def __dir__() -> list[str]:
        return sorted({*globals(), *_HOMES})
