"""The HPA* tool, which shows its clusters and entrances and compares it with A* on the same trip."""

import numpy as np
from imgui_bundle import imgui
from numpy.typing import NDArray

from assets_code import palette
from game.lab import art, maps
from game.lab.terrain import Terrain
from game.lab.tool import NO_PATH_NOTICE, Brush, MapTool, Table, format_duration, timed
from game.lab.tools.astar import EXPANDED_COLOUR, format_cost, format_length, path_centres, whole_search
from game.render.atlas import Atlas
from game.render.lines import outlined_path, segments
from game.render.sprites import Sprites, tint


class HpaTool(MapTool):
    """Runs A* and HPA* between the same endpoints, and counts the clusters that an edit rebuilds."""

    title = "HPA*"
    short_title = "HPA*"
    icon = "\uf00a"
    hint = "Drag the flag, or paint across the route: only the clusters that you touch are rebuilt."
    description = (
        "A* looks at every shaded cell. HPA* hops between the entrances of clusters, for a path nearly as cheap."
    )
    legend = (
        (palette.ROUTE_WALK, "A*"),
        (EXPANDED_COLOUR, "Expanded by A*"),
        (palette.ROUTE_BREAK, "HPA*"),
        (palette.CREAM, "Entrances"),
    )
    brush_radius = 1.6

    def __init__(self, brush: Brush) -> None:
        super().__init__(brush)
        self.set_map(Terrain(maps.countryside(129, 81)), {"start": (6, 42), "goal": (110, 66)})
        self.shows_edges = False
        self.shows_expanded = True
        self.rebuilt = 0

    def solve(self) -> None:
        grid = self.terrain.grid
        ends = (self.endpoints["start"], self.endpoints["goal"])
        hierarchy = grid.hierarchy
        built_before = grid.hierarchy.clusters_built
        # Reading the entrances rebuilds the edited clusters now, so that neither search's time includes that.
        self._entrances = np.asarray(hierarchy.entrances) + 0.5
        if hierarchy.clusters_built != built_before:
            self.rebuilt = hierarchy.clusters_built - built_before
        self._route = hierarchy.route(*ends)
        search, self._astar_seconds = whole_search(self.terrain, *ends)
        self.astar_path = search.path
        self._expanded = np.asarray(search.closed_cells)
        hits = hierarchy.cache_hits
        self.hpa_path, self._hpa_seconds = timed(lambda: grid.find_path(*ends, "hpa"))
        self._cached = hierarchy.cache_hits > hits
        self.notice = "" if self.astar_path else NO_PATH_NOTICE

    def stats(self) -> Table:
        astar_path = self.astar_path
        hpa_path = self.hpa_path
        excess = ""
        if astar_path and hpa_path and astar_path.cost:
            excess = f" (+{max(hpa_path.cost / astar_path.cost - 1, 0):.1%})"
        expanded = "cached" if self._cached else f"{hpa_path.expanded if hpa_path else 0:,}"
        return [
            ("", "A*", "HPA*"),
            ("Expanded", f"{len(self._expanded):,}", expanded),
            ("Length", format_length(astar_path), format_length(hpa_path)),
            ("Cost", format_cost(astar_path), format_cost(hpa_path) + excess),
            ("Time", format_duration(self._astar_seconds), format_duration(self._hpa_seconds)),
            ("Clusters last built", "", f"{self.rebuilt} of {len(self.terrain.grid.hierarchy.boxes)}"),
        ]

    def controls(self) -> None:
        toggled_shading, self.shows_expanded = imgui.checkbox("Shade what A* expands", self.shows_expanded)
        toggled_links, self.shows_edges = imgui.checkbox("Show the links between entrances", self.shows_edges)
        if toggled_shading or toggled_links:
            self.version += 1

    def ground_overlay(self, pane: int) -> NDArray[np.uint32]:
        texels = np.zeros(self.terrain.kinds.shape, np.uint32)
        opacity = 0.58 if self.shows_expanded else 0.0
        texels[self._expanded[:, 1], self._expanded[:, 0]] = tint(EXPANDED_COLOUR, opacity)
        return texels

    def static_sprites(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        hierarchy = self.terrain.grid.hierarchy
        width = max(0.35, 2.2 / zoom)
        boxes = hierarchy.boxes + 0.5
        border_tint = tint(palette.CREAM, 0.6)
        parts = [segments(atlas, boxes[:, :2], boxes[:, end], 1.2 / zoom, border_tint) for end in ([2, 1], [0, 3])]
        if self.shows_edges:
            links = np.unique(hierarchy.edges.reshape(-1, 4), axis=0) + 0.5
            # Each link is listed in both directions. Keep the one whose first end comes first in reading order.
            links = links[links[:, :2] @ (1, 1e4) < links[:, 2:] @ (1, 1e4)]
            parts.append(segments(atlas, links[:, :2], links[:, 2:], 1 / zoom, tint(palette.WHITE, 0.3)))
        parts += art.dots(atlas, self._entrances, 1.8 * width, palette.CREAM)
        if self.astar_path and self.hpa_path and self._route:
            parts += outlined_path(atlas, path_centres(self.astar_path), 2.1 * width, tint(palette.ROUTE_WALK))
            parts += outlined_path(atlas, path_centres(self.hpa_path), 0.8 * width, tint(palette.ROUTE_BREAK))
            parts += art.dots(atlas, np.asarray(self._route.waypoints) + 0.5, 2.6 * width, palette.ROUTE_BREAK)
        return parts
