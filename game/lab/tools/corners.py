"""The corner graph, in a labyrinth that can be shot to pieces."""

import numpy as np
from imgui_bundle import imgui

from assets_code import damage, effects, palette
from game.lab import art, scenes
from game.lab.terrain import HIT_POINTS, OPEN, STYLES, WALL, Terrain
from game.lab.tool import Brush, MapTool, Point, Table, duration, pick, timed
from game.lab.tools.astar import centres, length
from game.render.atlas import Atlas
from game.render.lines import inked_path, segments
from game.render.sprites import Sprites, sprites, tint

_BLAST_RADIUS = 1.1
_BLAST_SECONDS = 0.35
_MOST_LINES = 4000
"""A shot-up hall has so many lines of sight that they would hide the map."""


class CornerTool(MapTool):
    title = "Corner graph"
    short = "Corners"
    icon = "\uf5ee"
    hint = "Click a wall to shoot a hole in it, and watch the path take the short cut."
    about = "A* over only the corners that block sight. Its paths run at any angle, and it keeps up as walls fall."
    legend = ((palette.ROUTE_BREAK, "By corners"), (palette.ROUTE_WALK, "By cells"), (palette.CREAM, "Sight lines"))
    paints = False

    def __init__(self, brush: Brush) -> None:
        super().__init__(brush)
        self.stand_on(Terrain(scenes.labyrinth()), {"start": (2, 2), "goal": (46, 30)})
        self.mode = "Shoot"
        self.shows_lines = True
        self._fallen = np.zeros(self.terrain.kinds.shape, bool)
        self._blast = np.zeros(2)
        self._blast_age = _BLAST_SECONDS

    def stroke(self, start: Point, end: Point) -> None:
        self.brush_radius = _BLAST_RADIUS if self.mode == "Shoot" else 0.75
        covered = self.covered(start, end)
        if self.mode == "Build":
            self._fallen &= ~covered
            self.stale |= self.terrain.paint(covered, WALL)
        elif (hit := covered & (HIT_POINTS[self.terrain.kinds] > 0)).any():
            self._fallen |= hit
            self._blast = end
            self._blast_age = 0.0
            self.stale |= self.terrain.paint(hit, OPEN)

    def solve(self) -> None:
        grid = self.terrain.grid
        ends = (self.ends["start"], self.ends["goal"])
        self.nodes = np.asarray(grid.corners.nodes) + 0.5
        self._lines = grid.corners.edges + 0.5
        self.by_cells, self._cell_seconds = timed(lambda: grid.find_path(*ends))
        self.by_corners, self._corner_seconds = timed(lambda: grid.corners.find_path(*ends))
        self.notice = "" if self.by_corners else "No way through. Shoot a hole."

    def advance(self, seconds: float) -> None:
        super().advance(seconds)
        self._blast_age += seconds

    def answer(self) -> Table:
        ways = self.by_corners, self.by_cells
        return [
            ("A* over", "Corners", "Cells"),
            ("Nodes", f"{len(self.nodes):,}", f"{np.count_nonzero(self.terrain.kinds == OPEN):,}"),
            ("Expanded", *(f"{way.expanded:,}" if way else "–" for way in ways)),
            ("Length", *map(length, ways)),
            ("Points", *(str(len(way.cells)) if way else "–" for way in ways)),
            ("Time", duration(self._corner_seconds), duration(self._cell_seconds)),
        ]

    def controls(self) -> None:
        self.mode = pick(("Shoot", "Build"), self.mode, ("A click destroys walls", "A click adds a wall"))
        changed, self.shows_lines = imgui.checkbox("Show which corners see each other", self.shows_lines)
        self.version += changed

    def still(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        width = max(0.15, 2.2 / zoom)
        rubble = atlas.frame(damage.debris_image, STYLES[WALL][1])
        parts = [sprites(rubble, *self.terrain.centres[self._fallen].T)]
        if self.shows_lines:
            lines = self._lines[:: len(self._lines) // _MOST_LINES + 1]
            parts.append(segments(atlas, lines[:, 0], lines[:, 1], 1.3 / zoom, tint(palette.CREAM, 0.65)))
        parts += art.dots(atlas, self.nodes, 1.7 * width, palette.CREAM)
        if self.by_cells and self.by_corners:
            parts += inked_path(atlas, centres(self.by_cells), 0.7 * width, tint(palette.ROUTE_WALK))
            parts += inked_path(atlas, centres(self.by_corners), width, tint(palette.ROUTE_BREAK))
            parts += art.dots(atlas, centres(self.by_corners), 2.2 * width, palette.ROUTE_BREAK)
        return parts

    def moving(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        if (age := self._blast_age / _BLAST_SECONDS) >= 1:
            return []
        return [
            art.placed(atlas.frame(effects.dust_image), self._blast, 2.5 + 2 * age, colour=tint(palette.DUST, 1 - age)),
            art.placed(atlas.frame(effects.spark_image), self._blast, 3 * (1 - age), colour=tint(palette.FLAME)),
        ]
