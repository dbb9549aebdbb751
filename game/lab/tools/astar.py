"""A*, a slice at a time, with its raw and smoothed paths."""

import math
from typing import Literal

import numpy as np
from imgui_bundle import imgui
from numpy.typing import NDArray

from assets_code import palette
from engine import Path, Waypoints
from game.lab import art, scenes
from game.lab.terrain import Terrain
from game.lab.tool import NO_WAY, Brush, MapTool, Table, duration, pick, timed
from game.render.atlas import Atlas
from game.render.lines import inked_path
from game.render.sprites import Sprites, tint
from game.ui import icons, widgets

EXPANDED = (150, 96, 230)
_WAITING = palette.SPARK
_REPLAY_SECONDS = 4.0
_RULES: dict[str, Literal["sight", "box", "collinear"]] = {"Sight": "sight", "Box": "box", "Collinear": "collinear"}
_RULE_TIPS = (
    "Smooth wherever the straight line is clear",
    "Smooth only where the whole box round the line is clear",
    "Drop only the cells in the middle of a straight run",
)


def centres(way: Path | Waypoints) -> NDArray[np.float64]:
    return np.asarray(way.cells) + 0.5


def length(way: Path | Waypoints | None) -> str:
    return f"{np.hypot(*np.diff(centres(way), axis=0).T).sum():.1f}" if way else "–"


def cost(way: Path | Waypoints | None) -> str:
    return f"{way.cost:.1f}" if way else "–"


class AStarTool(MapTool):
    title = "A*"
    short = "A*"
    icon = "\uf4d7"
    hint = "Drag the runner or the flag, paint in the way, then press play to watch the search spread."
    about = "The cheapest path, found a slice at a time and then pulled straight."
    legend = (
        (EXPANDED, "Expanded"),
        (_WAITING, "Waiting"),
        (palette.ROUTE_WALK, "Raw"),
        (palette.ROUTE_BREAK, "Smoothed"),
    )

    def __init__(self, brush: Brush) -> None:
        super().__init__(brush)
        self.stand_on(Terrain(scenes.dead_end()), {"start": (5, 16), "goal": (42, 13)})
        self.rule = "Sight"
        self.playing = False
        self._owed = 0.0

    def solve(self) -> None:
        grid = self.terrain.grid
        ends = (self.ends["start"], self.ends["goal"])
        self.path, self._seconds = timed(lambda: grid.find_path(*ends))
        self.notice = NO_WAY * (not self.path)
        self.playing = False
        self._smooth()
        self.search = grid.search(*ends)
        self.search.step(self.terrain.kinds.size + 1)
        self.total = self.search.expanded

    def _smooth(self) -> None:
        path = self.path
        rule = _RULES[self.rule]
        self.smoothed, self._smoothing_seconds = timed(lambda: self.terrain.grid.smooth(path, rule) if path else None)
        self.version += 1

    def seek(self, expanded: int) -> None:
        """Show the search as it stands after so many cells."""
        if expanded < self.search.expanded:
            self.search = self.terrain.grid.search(self.ends["start"], self.ends["goal"])
        if (more := expanded - self.search.expanded + (expanded >= self.total)) > 0:
            self.search.step(more)
        self.playing &= not self.search.done
        self.version += 1

    def play_or_pause(self) -> None:
        if self.search.done:
            self.seek(0)
        self.playing = not (self.playing or self.search.done)

    def advance(self, seconds: float) -> None:
        super().advance(seconds)
        if self.playing:
            cells, self._owed = divmod(self._owed + seconds * self.total / _REPLAY_SECONDS, 1)
            self.seek(self.search.expanded + int(cells))

    def answer(self) -> Table:
        ways = (self.path, self.smoothed) if self.search.done else (None, None)
        expanded = f"{self.search.expanded:,}" + f" of {self.total:,}" * (not self.search.done)
        return [
            ("", "Raw", "Smoothed"),
            ("Cells expanded", expanded, ""),
            ("Length", *map(length, ways)),
            ("Cost", *map(cost, ways)),
            ("Points", *(str(len(way.cells)) if way else "–" for way in ways)),
            ("Time", duration(self._seconds), f"+{duration(self._smoothing_seconds)}"),
        ]

    def controls(self) -> None:
        if widgets.icon_button(
            icons.PAUSE if self.playing else icons.PLAY, "lab play", "Watch the search (Space)", True
        ):
            self.play_or_pause()
        imgui.same_line()
        if widgets.icon_button(icons.STEP, "lab step", "Expand one cell"):
            self.playing = False
            self.seek(1 if self.search.done else self.search.expanded + 1)
        imgui.same_line()
        imgui.set_next_item_width(-1)
        moved, expanded = imgui.slider_float("##lab search", self.search.expanded, 0, self.total, "", widgets.CLAMPED)
        widgets.tooltip("Scrub through the search")
        if moved and not math.isnan(expanded):
            self.playing = False
            self.seek(round(expanded))
        if (rule := pick(list(_RULES), self.rule, _RULE_TIPS)) != self.rule:
            self.rule = rule
            self._smooth()

    def wash(self, pane: int) -> NDArray[np.uint32]:
        texels = np.zeros(self.terrain.kinds.shape, np.uint32)
        texels[tuple(np.asarray(self.search.closed_cells).T[::-1])] = tint(EXPANDED, 0.6)
        texels[tuple(np.asarray(self.search.open_cells).T[::-1])] = tint(_WAITING, 0.8)
        return texels

    def still(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        if not (self.search.done and self.path and self.smoothed):
            return []
        width = max(0.15, 2.2 / zoom)
        return [
            *inked_path(atlas, centres(self.path), width, tint(palette.ROUTE_WALK)),
            *inked_path(atlas, centres(self.smoothed), width, tint(palette.ROUTE_BREAK)),
            *art.dots(atlas, centres(self.smoothed), 2.4 * width, palette.ROUTE_BREAK),
        ]
