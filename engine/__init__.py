"""Breachline's engine: grid navigation that prices walls in seconds, and the battles built on it.

Each name is imported on first use, so `import engine` does not even load numpy.
"""

import importlib
from typing import TYPE_CHECKING

__all__ = [
    "BoarderState",
    "Boarders",
    "Cell",
    "Cells",
    "CornerGraph",
    "FlowField",
    "Hierarchy",
    "Jump",
    "Layout",
    "LayoutName",
    "NavGrid",
    "Path",
    "PathGroup",
    "Platforms",
    "RequestQueue",
    "Route",
    "SlicedSearch",
    "Waypoints",
    "read_map",
    "read_problems",
    "warm_up",
]

if TYPE_CHECKING:
    from engine.grid.layouts import Layout, LayoutName
    from engine.kernels.preparation import warm_up
    from engine.nav.corners import CornerGraph
    from engine.nav.field import FlowField
    from engine.nav.groups import PathGroup
    from engine.nav.hpa.hierarchy import Hierarchy, Route
    from engine.nav.navgrid import NavGrid
    from engine.nav.path import Cell, Cells, Path, Waypoints
    from engine.nav.platforms.boarders import Boarders, BoarderState
    from engine.nav.platforms.world import Jump, Platforms
    from engine.nav.requests import RequestQueue
    from engine.nav.sliced import SlicedSearch
    from engine.scenario.importers import read_map, read_problems
else:
    _HOMES = {
        "BoarderState": "nav.platforms.boarders",
        "Boarders": "nav.platforms.boarders",
        "Cell": "nav.path",
        "Cells": "nav.path",
        "CornerGraph": "nav.corners",
        "FlowField": "nav.field",
        "Hierarchy": "nav.hpa.hierarchy",
        "Jump": "nav.platforms.world",
        "Layout": "grid.layouts",
        "LayoutName": "grid.layouts",
        "NavGrid": "nav.navgrid",
        "Path": "nav.path",
        "PathGroup": "nav.groups",
        "Platforms": "nav.platforms.world",
        "RequestQueue": "nav.requests",
        "Route": "nav.hpa.hierarchy",
        "SlicedSearch": "nav.sliced",
        "Waypoints": "nav.path",
        "read_map": "scenario.importers",
        "read_problems": "scenario.importers",
        "warm_up": "kernels.preparation",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'engine' has no attribute {name!r}")
        return globals().setdefault(name, getattr(importlib.import_module(f"engine.{_HOMES[name]}"), name))

    def __dir__() -> list[str]:
        return sorted({*globals(), *_HOMES})
