"""The corner graph tool, in a labyrinth whose walls can be shot away."""

import numpy as np
from imgui_bundle import imgui

from assets_code import damage, effects, palette
from game.lab import art, maps
from game.lab.terrain import HIT_POINTS, OPEN, STYLES, WALL, Terrain
from game.lab.tool import Brush, MapTool, Point, Table, format_duration, radio_buttons, timed
from game.lab.tools.astar import format_length, path_centres, whole_search
from game.render.atlas import Atlas
from game.render.lines import outlined_path, segments
from game.render.sprites import Sprites, sprites, tint

_BLAST_RADIUS = 1.1
_BLAST_SECONDS = 0.35
_MAX_LINES = 4000
"""A hall full of holes has so many lines of sight that drawing them all would hide the map."""


class CornerTool(MapTool):
    """Compares A* over the corner graph with A* over cells, while the player shoots and builds walls."""

    title = "Corner graph"
    short_title = "Corners"
    icon = "\uf5ee"
    hint = "Click a wall to shoot a hole in it, and watch the path take the short cut."
    description = (
        "A* over only the corners that block sight. Its paths run at any angle, and it keeps up as walls fall."
    )
    legend = ((palette.ROUTE_BREAK, "By corners"), (palette.ROUTE_WALK, "By cells"), (palette.CREAM, "Sight lines"))
    uses_brush = False

    def __init__(self, brush: Brush) -> None:
        super().__init__(brush)
        self.set_map(Terrain(maps.labyrinth()), {"start": (2, 2), "goal": (46, 30)})
        self.mode = "Shoot"
        self.shows_lines = True
        self._fallen = np.zeros(self.terrain.kinds.shape, bool)
        self._blast_position = np.zeros(2)
        self._blast_age_seconds = _BLAST_SECONDS

    def stroke(self, start: Point, end: Point) -> None:
        """Build walls under the stroke, or shoot them away, as the mode says."""
        self.brush_radius = _BLAST_RADIUS if self.mode == "Shoot" else MapTool.brush_radius
        covered = self.cells_under_stroke(start, end)
        if self.mode == "Build":
            self._fallen &= ~covered
            if self.terrain.paint(covered, WALL):
                self.needs_solve = True
            return
        hit = covered & (HIT_POINTS[self.terrain.kinds] > 0)
        if hit.any():
            self._fallen |= hit
            self._blast_position = end
            self._blast_age_seconds = 0.0
            if self.terrain.paint(hit, OPEN):
                self.needs_solve = True

    def solve(self) -> None:
        grid = self.terrain.grid
        ends = (self.endpoints["start"], self.endpoints["goal"])
        self.nodes = np.asarray(grid.corners.nodes) + 0.5
        self._sight_lines = grid.corners.edges + 0.5
        search, self._cell_seconds = whole_search(self.terrain, *ends)
        self.by_cells = search.path
        self.by_corners, self._corner_seconds = timed(lambda: grid.corners.find_path(*ends))
        self.notice = "" if self.by_corners else "No way through. Shoot a hole."

    def advance(self, seconds: float) -> None:
        super().advance(seconds)
        self._blast_age_seconds += seconds

    def stats(self) -> Table:
        paths = self.by_corners, self.by_cells
        return [
            ("A* over", "Corners", "Cells"),
            ("Nodes", f"{len(self.nodes):,}", f"{np.count_nonzero(self.terrain.kinds == OPEN):,}"),
            ("Expanded", *(f"{path.expanded:,}" if path else "–" for path in paths)),
            ("Length", *map(format_length, paths)),
            ("Points", *(str(len(path.cells)) if path else "–" for path in paths)),
            ("Time", format_duration(self._corner_seconds), format_duration(self._cell_seconds)),
        ]

    def controls(self) -> None:
        self.mode = radio_buttons(("Shoot", "Build"), self.mode, ("A click destroys walls", "A click adds a wall"))
        changed, self.shows_lines = imgui.checkbox("Show which corners see each other", self.shows_lines)
        if changed:
            self.version += 1

    def static_sprites(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        width = max(0.15, 2.2 / zoom)
        rubble = atlas.frame(damage.debris_image, STYLES[WALL][1])
        parts = [sprites(rubble, *self.terrain.centres[self._fallen].T)]
        if self.shows_lines:
            lines = self._sight_lines[:: len(self._sight_lines) // _MAX_LINES + 1]
            parts.append(segments(atlas, lines[:, 0], lines[:, 1], 1.3 / zoom, tint(palette.CREAM, 0.65)))
        parts += art.dots(atlas, self.nodes, 1.7 * width, palette.CREAM)
        if self.by_cells and self.by_corners:
            parts += outlined_path(atlas, path_centres(self.by_cells), 0.7 * width, tint(palette.ROUTE_WALK))
            parts += outlined_path(atlas, path_centres(self.by_corners), width, tint(palette.ROUTE_BREAK))
            parts += art.dots(atlas, path_centres(self.by_corners), 2.2 * width, palette.ROUTE_BREAK)
        return parts

    def dynamic_sprites(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        age = self._blast_age_seconds / _BLAST_SECONDS
        if age >= 1:
            return []
        return [
            art.sprites_at(
                atlas.frame(effects.dust_image), self._blast_position, 2.5 + 2 * age, colour=tint(palette.DUST, 1 - age)
            ),
            art.sprites_at(
                atlas.frame(effects.spark_image), self._blast_position, 3 * (1 - age), colour=tint(palette.FLAME)
            ),
        ]
