"""The A* tool, which replays a search step by step and shows the raw and smoothed paths."""

import math
from typing import Literal

import numpy as np
from imgui_bundle import imgui
from numpy.typing import NDArray

from assets_code import palette
from engine import Path, Waypoints
from game.lab import art, maps
from game.lab.terrain import Terrain
from game.lab.tool import NO_PATH_NOTICE, Brush, MapTool, Table, format_duration, radio_buttons, timed
from game.render.atlas import Atlas
from game.render.lines import outlined_path
from game.render.sprites import Sprites, tint
from game.ui import icons, widgets

EXPANDED_COLOUR = (150, 96, 230)
_FRONTIER_COLOUR = palette.SPARK
_REPLAY_SECONDS = 4.0
_SMOOTHING_RULES: dict[str, Literal["sight", "box", "collinear"]] = {
    "Sight": "sight",
    "Box": "box",
    "Collinear": "collinear",
}
_RULE_TIPS = (
    "Smooth wherever the straight line is clear",
    "Smooth only where the whole box round the line is clear",
    "Drop only the cells in the middle of a straight run",
)


def path_centres(path: Path | Waypoints) -> NDArray[np.float64]:
    """Return the centres of a path's cells."""
    return np.asarray(path.cells) + 0.5


def format_length(path: Path | Waypoints | None) -> str:
    """Format a path's length in cells, or a dash if there is no path."""
    return f"{np.hypot(*np.diff(path_centres(path), axis=0).T).sum():.1f}" if path else "–"


def format_cost(path: Path | Waypoints | None) -> str:
    """Format a path's cost, or a dash if there is no path."""
    return f"{path.cost:.1f}" if path else "–"


class AStarTool(MapTool):
    """Finds a path, and lets the player play, step or scrub through the search."""

    title = "A*"
    short_title = "A*"
    icon = "\uf4d7"
    hint = "Drag the runner or the flag, paint in the way, then press play to watch the search spread."
    description = "The cheapest path, found a slice at a time and then pulled straight."
    legend = (
        (EXPANDED_COLOUR, "Expanded"),
        (_FRONTIER_COLOUR, "Waiting"),
        (palette.ROUTE_WALK, "Raw"),
        (palette.ROUTE_BREAK, "Smoothed"),
    )

    def __init__(self, brush: Brush) -> None:
        super().__init__(brush)
        self.set_map(Terrain(maps.dead_end()), {"start": (5, 16), "goal": (42, 13)})
        self.rule = "Sight"
        self.playing = False
        self._pending_cells = 0.0

    def solve(self) -> None:
        grid = self.terrain.grid
        ends = (self.endpoints["start"], self.endpoints["goal"])
        self.path, self._search_seconds = timed(lambda: grid.find_path(*ends))
        self.notice = "" if self.path else NO_PATH_NOTICE
        self.playing = False
        self._smooth()
        self.search = grid.search(*ends)
        self.search.step(self.terrain.kinds.size + 1)
        self.total_expanded = self.search.expanded

    def _smooth(self) -> None:
        path = self.path
        rule = _SMOOTHING_RULES[self.rule]
        self.smoothed, self._smoothing_seconds = timed(lambda: self.terrain.grid.smooth(path, rule) if path else None)
        self.version += 1

    def seek(self, expanded: int) -> None:
        """Show the search as it stands after expanding this many cells."""
        if expanded < self.search.expanded:
            self.search = self.terrain.grid.search(self.endpoints["start"], self.endpoints["goal"])
        steps = expanded - self.search.expanded
        if expanded >= self.total_expanded:
            steps += 1  # The search needs one more step to find that it has finished.
        if steps > 0:
            self.search.step(steps)
        if self.search.done:
            self.playing = False
        self.version += 1

    def play_or_pause(self) -> None:
        if self.search.done:
            self.seek(0)
        self.playing = not (self.playing or self.search.done)

    def advance(self, seconds: float) -> None:
        super().advance(seconds)
        if self.playing:
            cells, self._pending_cells = divmod(
                self._pending_cells + seconds * self.total_expanded / _REPLAY_SECONDS, 1
            )
            self.seek(self.search.expanded + int(cells))

    def stats(self) -> Table:
        paths = (self.path, self.smoothed) if self.search.done else (None, None)
        expanded = f"{self.search.expanded:,}"
        if not self.search.done:
            expanded += f" of {self.total_expanded:,}"
        return [
            ("", "Raw", "Smoothed"),
            ("Cells expanded", expanded, ""),
            ("Length", *map(format_length, paths)),
            ("Cost", *map(format_cost, paths)),
            ("Points", *(str(len(path.cells)) if path else "–" for path in paths)),
            ("Time", format_duration(self._search_seconds), f"+{format_duration(self._smoothing_seconds)}"),
        ]

    def controls(self) -> None:
        icon = icons.PAUSE if self.playing else icons.PLAY
        if widgets.icon_button(icon, "lab play", "Watch the search (Space)", highlighted=True):
            self.play_or_pause()
        imgui.same_line()
        if widgets.icon_button(icons.STEP, "lab step", "Expand one cell"):
            self.playing = False
            self.seek(1 if self.search.done else self.search.expanded + 1)
        imgui.same_line()
        imgui.set_next_item_width(-1)
        moved, expanded = imgui.slider_float(
            "##lab search", self.search.expanded, 0, self.total_expanded, "", widgets.CLAMPED
        )
        widgets.tooltip("Scrub through the search")
        if moved and not math.isnan(expanded):
            self.playing = False
            self.seek(round(expanded))
        rule = radio_buttons(list(_SMOOTHING_RULES), self.rule, _RULE_TIPS)
        if rule != self.rule:
            self.rule = rule
            self._smooth()

    def ground_overlay(self, pane: int) -> NDArray[np.uint32]:
        texels = np.zeros(self.terrain.kinds.shape, np.uint32)
        texels[tuple(np.asarray(self.search.closed_cells).T[::-1])] = tint(EXPANDED_COLOUR, 0.6)
        texels[tuple(np.asarray(self.search.open_cells).T[::-1])] = tint(_FRONTIER_COLOUR, 0.8)
        return texels

    def static_sprites(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        if not (self.search.done and self.path and self.smoothed):
            return []
        width = max(0.15, 2.2 / zoom)
        return [
            *outlined_path(atlas, path_centres(self.path), width, tint(palette.ROUTE_WALK)),
            *outlined_path(atlas, path_centres(self.smoothed), width, tint(palette.ROUTE_BREAK)),
            *art.dots(atlas, path_centres(self.smoothed), 2.4 * width, palette.ROUTE_BREAK),
        ]
