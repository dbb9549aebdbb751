"""The A* tool, which replays a search step by step beside the jump points and the smoothed path."""

import math
from typing import Literal

import numpy as np
from imgui_bundle import imgui
from numpy.typing import NDArray

from assets_code import palette
from engine import Path, SlicedSearch, Waypoints
from engine.nav.jump_points.explanation import jumps_between
from game.lab import art, maps
from game.lab.terrain import Cell, Terrain
from game.lab.tool import NO_PATH_NOTICE, Brush, MapTool, Table, format_duration, radio_buttons, timed
from game.render.atlas import Atlas
from game.render.lines import outlined_path, segments
from game.render.sprites import Sprites, tint
from game.ui import icons, widgets

EXPANDED_COLOUR = (150, 96, 230)
_FRONTIER_COLOUR = palette.SPARK
_JUMP_COLOUR = palette.CREAM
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


def whole_search(terrain: Terrain, start: Cell, goal: Cell) -> tuple[SlicedSearch, float]:
    """Run plain A* to its end, and return it with the seconds that it took. `find_path` might use jump points."""
    search = terrain.grid.search(start, goal)
    _, seconds = timed(lambda: search.step(terrain.kinds.size + 1))
    return search, seconds


class AStarTool(MapTool):
    """Finds a path, and lets the player play, step or scrub through the search."""

    title = "A*"
    short_title = "A*"
    icon = "\uf4d7"
    hint = "Paint in the way, then press play to watch A* spread. Paint a forest, and the jump points give way to it."
    description = (
        "The cheapest path, then pulled straight. Where all ground costs the same, jump points skip most of A*'s work."
    )
    legend = (
        (EXPANDED_COLOUR, "Expanded"),
        (_FRONTIER_COLOUR, "Waiting"),
        (_JUMP_COLOUR, "Jumps"),
        (palette.ROUTE_WALK, "Raw"),
        (palette.ROUTE_BREAK, "Smoothed"),
    )

    def __init__(self, brush: Brush) -> None:
        super().__init__(brush)
        self.set_map(Terrain(maps.dead_end()), {"start": (5, 15), "goal": (42, 13)})
        self.rule = "Sight"
        self.playing = False
        self._pending_cells = 0.0

    def solve(self) -> None:
        grid = self.terrain.grid
        ends = (self.endpoints["start"], self.endpoints["goal"])
        # This also brings the jump table up to date, so that neither search's time includes that.
        self.jumps = jumps_between(grid, *ends)
        self.jump_path, self._jump_seconds = timed(lambda: None if self.jumps is None else grid.find_path(*ends))
        self.search, self._astar_seconds = whole_search(self.terrain, *ends)
        self.total_expanded = self.search.expanded
        self.path = self.search.path
        self.notice = "" if self.path else NO_PATH_NOTICE
        self.playing = False
        self._smooth()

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
        done = self.search.done
        jump_path = self.jump_path
        paths = (self.path, jump_path, self.smoothed) if done else (None, None, None)
        expanded = f"{self.search.expanded:,}"
        if not done:
            expanded += f" of {self.total_expanded:,}"
        times = (
            format_duration(self._astar_seconds),
            format_duration(self._jump_seconds) if jump_path else "–",
            f"+{format_duration(self._smoothing_seconds)}",
        )
        return [
            ("", "A*", "Jumps", "Smoothed"),
            ("Expanded", expanded, f"{jump_path.expanded:,}" if jump_path else "–", ""),
            ("Length", *map(format_length, paths)),
            ("Cost", *map(format_cost, paths)),
            ("Points", *(str(len(path.cells)) if path else "–" for path in paths)),
            ("Time", *times),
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
        jumps = np.empty((0, 3, 2)) if self.jumps is None else self.jumps + 0.5
        return [
            *(segments(atlas, jumps[:, i], jumps[:, i + 1], 0.7 * width, tint(_JUMP_COLOUR)) for i in range(2)),
            *outlined_path(atlas, path_centres(self.path), width, tint(palette.ROUTE_WALK)),
            *outlined_path(atlas, path_centres(self.smoothed), width, tint(palette.ROUTE_BREAK)),
            *art.dots(atlas, jumps[:, 2], 2 * width, _JUMP_COLOUR),
            *art.dots(atlas, path_centres(self.smoothed), 2.4 * width, palette.ROUTE_BREAK),
        ]
