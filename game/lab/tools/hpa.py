"""HPA*'s clusters and entrances, against A* on the same trip."""

import numpy as np
from imgui_bundle import imgui
from numpy.typing import NDArray

from assets_code import palette
from game.lab import art, scenes
from game.lab.terrain import Terrain
from game.lab.tool import NO_WAY, Brush, MapTool, Table, duration, timed
from game.lab.tools.astar import EXPANDED, centres, cost, length
from game.render.atlas import Atlas
from game.render.lines import inked_path, segments
from game.render.sprites import Sprites, tint


class HpaTool(MapTool):
    title = "HPA*"
    short = "HPA*"
    icon = "\uf00a"
    hint = "Drag the flag, or paint across the route: only the clusters that you touch are rebuilt."
    about = "A* looks at every shaded cell. HPA* hops between the entrances of clusters, for a path nearly as cheap."
    legend = (
        (palette.ROUTE_WALK, "A*"),
        (EXPANDED, "Expanded by A*"),
        (palette.ROUTE_BREAK, "HPA*"),
        (palette.CREAM, "Entrances"),
    )
    brush_radius = 1.6

    def __init__(self, brush: Brush) -> None:
        super().__init__(brush)
        self.stand_on(Terrain(scenes.countryside(129, 81)), {"start": (6, 42), "goal": (110, 66)})
        self.shows_edges = False
        self.shows_expanded = True
        self.rebuilt = 0

    def solve(self) -> None:
        grid = self.terrain.grid
        ends = (self.ends["start"], self.ends["goal"])
        hierarchy = grid.hierarchy
        before = grid.hierarchy.clusters_built
        # Asked for first, so that neither search is charged for catching up with an edit.
        self._entrances = np.asarray(hierarchy.entrances) + 0.5
        self.rebuilt = hierarchy.clusters_built - before or self.rebuilt
        self._route = hierarchy.route(*ends)
        search = grid.search(*ends)
        search.step(self.terrain.kinds.size + 1)
        self._expanded = np.asarray(search.closed_cells)
        hits = hierarchy.cache_hits
        self.exact, self._exact_seconds = timed(lambda: grid.find_path(*ends))
        self.rough, self._rough_seconds = timed(lambda: grid.find_path(*ends, "hpa"))
        self._cached = hierarchy.cache_hits > hits
        self.notice = NO_WAY * (not self.exact)

    def answer(self) -> Table:
        exact = self.exact
        rough = self.rough
        excess = f" (+{max(rough.cost / exact.cost - 1, 0):.1%})" if exact and rough and exact.cost else ""
        expanded = "cached" if self._cached else f"{rough.expanded if rough else 0:,}"
        return [
            ("", "A*", "HPA*"),
            ("Expanded", f"{len(self._expanded):,}", expanded),
            ("Length", length(exact), length(rough)),
            ("Cost", cost(exact), cost(rough) + excess),
            ("Time", duration(self._exact_seconds), duration(self._rough_seconds)),
            ("Clusters last built", "", f"{self.rebuilt} of {len(self.terrain.grid.hierarchy.boxes)}"),
        ]

    def controls(self) -> None:
        shaded, self.shows_expanded = imgui.checkbox("Shade what A* expands", self.shows_expanded)
        linked, self.shows_edges = imgui.checkbox("Show the links between entrances", self.shows_edges)
        self.version += shaded or linked

    def wash(self, pane: int) -> NDArray[np.uint32]:
        texels = np.zeros(self.terrain.kinds.shape, np.uint32)
        texels[self._expanded[:, 1], self._expanded[:, 0]] = tint(EXPANDED, 0.58 * self.shows_expanded)
        return texels

    def still(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        hierarchy = self.terrain.grid.hierarchy
        width = max(0.35, 2.2 / zoom)
        boxes = hierarchy.boxes + 0.5
        rule = tint(palette.CREAM, 0.6)
        parts = [segments(atlas, boxes[:, :2], boxes[:, end], 1.2 / zoom, rule) for end in ([2, 1], [0, 3])]
        if self.shows_edges:
            links = np.unique(hierarchy.edges.reshape(-1, 4), axis=0) + 0.5
            links = links[links[:, :2] @ (1, 1e4) < links[:, 2:] @ (1, 1e4)]
            parts.append(segments(atlas, links[:, :2], links[:, 2:], 1 / zoom, tint(palette.WHITE, 0.3)))
        parts += art.dots(atlas, self._entrances, 1.8 * width, palette.CREAM)
        if self.exact and self.rough and self._route:
            parts += inked_path(atlas, centres(self.exact), 2.1 * width, tint(palette.ROUTE_WALK))
            parts += inked_path(atlas, centres(self.rough), 0.8 * width, tint(palette.ROUTE_BREAK))
            parts += art.dots(atlas, np.asarray(self._route.waypoints) + 0.5, 2.6 * width, palette.ROUTE_BREAK)
        return parts
