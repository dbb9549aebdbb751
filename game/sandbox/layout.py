"""Where the panels, the playback bar and the dock go, so that the map shows as large as it can."""

from typing import NamedTuple

from engine.scenario import Scenario
from game.render.camera import Box
from game.sandbox.dock import TABS_HEIGHT, UPRIGHT_WIDTH
from game.sandbox.panel import HEADING_HEIGHT
from game.ui import theme

GAP = 10
_BAR_MARGIN = 8
_PLAYBACK_BAR_HEIGHT = theme.CONTROL_HEIGHT + 2 * _BAR_MARGIN
_DOCK_HEIGHTS = (190, 330)
_MAX_DOCK_FRACTION = 0.38
"""In a short window the dock gets no more than this fraction of the height, and its cards scroll."""
_STACKED_LAYOUT_GAIN = 1.15
"""The panels go one above the other only if that shows the map this many times larger."""


class Layout(NamedTuple):
    maps: Box
    """The box round all the panels."""
    panels: list[Box]
    playback_bar: Box
    dock: Box
    dock_is_beside: bool = False


def lay_out(area: Box, scenario: Scenario, panel_count: int, dock_open: bool) -> Layout:
    """The dock goes under the playback bar, or beside a single panel if that shows the map larger."""
    below = _with_dock_below(area, scenario, panel_count, dock_open)
    if panel_count > 1 or not dock_open:
        return below
    return max(below, _with_dock_beside(area), key=lambda layout: _zoom(scenario, *layout.panels[0][2:]))


def _zoom(scenario: Scenario, panel_width: float, panel_height: float) -> float:
    return min(panel_width / scenario.width, (panel_height - HEADING_HEIGHT) / scenario.height)


def _with_dock_beside(area: Box) -> Layout:
    height = area.height - theme.CONTROL_HEIGHT - _BAR_MARGIN
    panel = Box(area.left, area.top, area.width - UPRIGHT_WIDTH - GAP, height)
    bar = Box(area.left, panel.bottom + _BAR_MARGIN, area.width, theme.CONTROL_HEIGHT)
    return Layout(panel, [panel], bar, Box(panel.right + GAP, area.top, UPRIGHT_WIDTH, height), dock_is_beside=True)


def _with_dock_below(area: Box, scenario: Scenario, panel_count: int, dock_open: bool) -> Layout:
    """Two panels go side by side or one above the other. The dock gets the height that they leave."""
    shared_height = area.height - _PLAYBACK_BAR_HEIGHT
    min_dock_height, max_dock_height = _DOCK_HEIGHTS if dock_open else (TABS_HEIGHT - 6,) * 2
    height = shared_height - min(min_dock_height, round(_MAX_DOCK_FRACTION * shared_height))
    panel_width = int(area.width + GAP) // panel_count - GAP
    panel_height = int(height + GAP) // panel_count - GAP
    zoom_beside = _zoom(scenario, panel_width, height)
    sides = range(panel_count)
    if _zoom(scenario, area.width, panel_height) > _STACKED_LAYOUT_GAIN * zoom_beside:
        panels = [Box(area.left, area.top + side * (panel_height + GAP), area.width, panel_height) for side in sides]
    else:
        height = round(max(zoom_beside * scenario.height + HEADING_HEIGHT, shared_height - max_dock_height))
        panels = [Box(area.left + side * (panel_width + GAP), area.top, panel_width, height) for side in sides]
    maps = Box(area.left, area.top, area.width, height)
    bar = Box(area.left, maps.bottom + _BAR_MARGIN, area.width, theme.CONTROL_HEIGHT)
    dock_top = maps.bottom + _PLAYBACK_BAR_HEIGHT
    return Layout(maps, panels, bar, Box(area.left, dock_top, area.width, area.bottom - dock_top))
