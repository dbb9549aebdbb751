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
    from engine.nav.any_angle.corner_graph import CornerGraph
    from engine.nav.flow_fields.flow_field import FlowField
    from engine.nav.hpa.hierarchy import Hierarchy, Route
    from engine.nav.many_paths.path_groups import PathGroup
    from engine.nav.many_paths.request_queue import RequestQueue
    from engine.nav.navgrid import NavGrid
    from engine.nav.path import Cell, Cells, Path, Waypoints
    from engine.nav.platforms.boarders import Boarders, BoarderState
    from engine.nav.platforms.platform_world import Jump, Platforms
    from engine.nav.search.sliced_search import SlicedSearch
    from engine.scenario.importers import read_map, read_problems
else:
    _HOMES = {
        "BoarderState": "nav.platforms.boarders",
        "Boarders": "nav.platforms.boarders",
        "Cell": "nav.path",
        "Cells": "nav.path",
        "CornerGraph": "nav.any_angle.corner_graph",
        "FlowField": "nav.flow_fields.flow_field",
        "Hierarchy": "nav.hpa.hierarchy",
        "Jump": "nav.platforms.platform_world",
        "Layout": "grid.layouts",
        "LayoutName": "grid.layouts",
        "NavGrid": "nav.navgrid",
        "Path": "nav.path",
        "PathGroup": "nav.many_paths.path_groups",
        "Platforms": "nav.platforms.platform_world",
        "RequestQueue": "nav.many_paths.request_queue",
        "Route": "nav.hpa.hierarchy",
        "SlicedSearch": "nav.search.sliced_search",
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
