"""The tools for units among other units: following a shared path, formations and the spatial hash."""

import numpy as np
from numpy.typing import NDArray

from assets_code import palette
from assets_code.palette import FORCE_COLOURS
from engine.crowd import SHAPES
from engine.crowd.formations import slot_position
from engine.nav.navgrid import map_state_of
from game.lab import art, maps
from game.lab.crowd_tool import CrowdTool, force_legend, rings
from game.lab.terrain import Cell, Kinds
from game.lab.tool import NO_PATH_NOTICE, Table, radio_buttons
from game.render.atlas import SOLID, Atlas
from game.render.lines import dashed_circle, outlined_path, segments
from game.render.sprites import Sprites, faded, sprites, tint
from game.ui import widgets
from game.ui.plurals import counted

_REPLANNED_COLOUR = (255, 70, 230)
_REPLAN_SHOWN_SECONDS = 1.5


class FollowTool(CrowdTool):
    """Sends a stream of units along one shared path. Each replans by itself when it gets stuck."""

    title = "Path following"
    short_title = "Following"
    icon = "\uf4d7"
    hint = "Paint a wall across the path. After 1.5 s without progress, a unit replans two waypoints."
    description = (
        "They share one smoothed path, which is found again only when you move an end. The rest is up to each unit."
    )
    arrow_behaviours = ("path", "avoid", "separate")
    legend = (*force_legend(*arrow_behaviours), (_REPLANNED_COLOUR, "Replanned"))
    force = 20.0
    trails = False
    _MAX_UNITS = 14
    _SPAWN_INTERVAL_SECONDS = 0.8

    def initial_map(self) -> tuple[Kinds, dict[str, Cell]]:
        return maps.bends(), {"start": (3, 4), "goal": (28, 15)}

    def populate(self) -> None:
        self._path_endpoints: tuple[Cell, ...] = ()
        self._next_spawn_seconds = 0.0
        self.arrived = 0

    def solve(self) -> None:
        grid = self.terrain.grid
        ends = (self.endpoints["start"], self.endpoints["goal"])
        path = grid.find_path(*ends)
        self.notice = "" if path else NO_PATH_NOTICE
        if path and ends != self._path_endpoints:
            self._path_endpoints = ends
            self.path = grid.smooth(path)
            self.crowd.remove(self.active_units)

    def give_orders(self) -> None:
        self.arrived += int(self.crowd.arrived.sum())
        self.crowd.remove(self.crowd.arrived)
        if self.elapsed_seconds >= self._next_spawn_seconds and len(self.crowd) < self._MAX_UNITS:
            self._next_spawn_seconds = self.elapsed_seconds + self._SPAWN_INTERVAL_SECONDS
            self.crowd.follow(self.spawn(self.random_open_points(1, self.handles()["start"], 1)), self.path)

    def extra_stats(self) -> Table:
        return [("Arrived, replans", f"{self.arrived}, {self.crowd.bodies.replans}")]

    def static_sprites(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        points = np.asarray(self.path.cells) + 0.5
        line = outlined_path(atlas, points, max(0.07, 1.5 / zoom), tint(palette.CREAM))
        return [*line, *art.dots(atlas, points, 0.34, palette.CREAM)]

    def guide_sprites(self, atlas: Atlas, width: float) -> list[Sprites]:
        crowd = self.crowd
        parts = []
        replanned = self.active_units[crowd.seconds_since_replan[self.active_units] < _REPLAN_SHOWN_SECONDS]
        for unit in replanned:
            corners = crowd.bodies.detour_end[unit] - crowd.bodies.detour_at[unit]
            points = np.vstack([crowd.positions[unit], crowd.waypoints(unit)[:corners] + 0.5])
            parts += outlined_path(atlas, points, width, tint(_REPLANNED_COLOUR))
        return [*parts, rings(atlas, crowd.positions[replanned], 0.8, _REPLANNED_COLOUR)]


class FormationTool(CrowdTool):
    """Marches a squad in formation behind a leader, back and forth between its home and the flag."""

    title = "Formations"
    short_title = "Formations"
    icon = "\uf0c0"
    hint = "Change the shape on the march. Drag the flag, or paint a narrow gate for them to file through."
    description = (
        "Each follower arrives at a slot that moves and turns with the leader. A slot beyond a wall is drawn in."
    )
    arrow_behaviours = ("formation", "separate", "avoid")
    legend = (*force_legend(*arrow_behaviours), (palette.CREAM, "Slot"))
    force = 25.0
    trails = False
    shape = "V"
    _SHAPES = tuple(name.capitalize() for name in SHAPES)

    def initial_map(self) -> tuple[Kinds, dict[str, Cell]]:
        return maps.meadow(), {"goal": (26, 9)}

    def populate(self) -> None:
        self._home = (6, 10)
        self._outward = True
        (self._leader,) = self.spawn(np.array([self._home]) + 0.5, 0.5)
        self._squad = self.spawn(self.random_open_points(8, np.array([3, 10]), 20))

    def solve(self) -> None:
        self._outward = True
        self.crowd.travel(self._leader, self.endpoints["goal"])

    def give_orders(self) -> None:
        self.crowd.form(self._squad, self._leader, self.shape.lower(), spacing=1.5)
        if self.crowd.arrived[self._leader] and self._mean_slot_distance() < 0.3:
            self._outward = not self._outward
            self.crowd.travel(self._leader, self.endpoints["goal"] if self._outward else self._home)

    def _slots(self) -> NDArray[np.float64]:
        bodies = self.crowd.bodies
        graph = map_state_of(self.terrain.grid).graph
        followers = self._squad[bodies.leader[self._squad] == self._leader]
        return np.array([slot_position(bodies, graph, unit) for unit in followers]).reshape(-1, 2)

    def _mean_slot_distance(self) -> float:
        slots = self._slots()
        return float(np.hypot(*(slots - self.crowd.positions[self._squad]).T).mean()) if len(slots) else 0.0

    def unit_types(self) -> dict[str, NDArray[np.int32]]:
        return {"heavy": self.active_units[:1]}

    def extra_stats(self) -> Table:
        return [("Mean distance from the slot", f"{self._mean_slot_distance():.2f} cells")]

    def controls(self) -> None:
        self.shape = radio_buttons(
            self._SHAPES, self.shape, ("Abreast of the leader", "A wedge", "Ranks behind the leader")
        )
        super().controls()

    def guide_sprites(self, atlas: Atlas, width: float) -> list[Sprites]:
        slots = self._slots()
        links = segments(
            atlas, self.crowd.positions[self._squad[: len(slots)]], slots, width * 0.6, tint(palette.CREAM, 0.6)
        )
        return [links, rings(atlas, slots, 0.55, palette.CREAM, 0.16)]


class HashTool(CrowdTool):
    """Shows the spatial hash's bins, and which of them a query has to look in."""

    title = "Spatial hash"
    short_title = "Hash"
    icon = "\uf00a"
    hint = "Drag the flag. Only units in the lit bins are measured to find those inside the ring."
    description = "Units are sorted into square bins each tick. Each then looks in the bins round it, not at everyone."
    legend = (((16, 96, 84), "A full bin"), (FORCE_COLOURS["separate"], "Bins tried"), (palette.WHITE, "Found"))
    speed = 1.5
    unit_size = 0.75
    trails = False
    count = 200
    query_radius_cells = 2.5

    def initial_map(self) -> tuple[Kinds, dict[str, Cell]]:
        return maps.meadow(), {"goal": (16, 10)}

    def populate(self) -> None:
        self.crowd.remove(self.active_units[self.count :])
        self.crowd.wander(self.spawn(self.random_open_points(self.count - len(self.crowd))))

    def stats(self) -> Table:
        made, saved = self.crowd.checks
        return [
            (counted(len(self.crowd), "unit"), "A tick"),
            ("Checks with the hash", f"{made:,}"),
            ("Checks of every pair", f"{made + saved:,}"),
            ("Saved", f"{saved / max(made + saved, 1):.1%}"),
            ("Inside the ring", f"{len(self.crowd.near(self.goal_position, self.query_radius_cells))}"),
        ]

    def controls(self) -> None:
        if count := widgets.slider("Crowd", self.count, (10, 1000), "%.0f", "How many wander about.", True):
            self.count = round(count)
            self.populate()
        tip = "How far to look round the flag."
        if radius := widgets.slider("Ring", self.query_radius_cells, (1, 6), "%.1f cells", tip):
            self.query_radius_cells = radius

    def guide_sprites(self, atlas: Atlas, width: float) -> list[Sprites]:
        found = self.crowd.near(self.goal_position, self.query_radius_cells)
        side = self.crowd.bodies.bins.side
        edges_x, edges_y = (np.append(np.arange(0, length, side), length) for length in self.size)
        x, y = self.crowd.positions[self.active_units].T
        counts = np.histogram2d(y, x, (edges_y, edges_x))[0].ravel()
        left, top = (grid.ravel() for grid in np.meshgrid(edges_x[:-1], edges_y[:-1]))
        bin_widths, bin_heights = (grid.ravel() for grid in np.meshgrid(np.diff(edges_x), np.diff(edges_y)))
        query_min = self.goal_position - self.query_radius_cells
        query_max = self.goal_position + self.query_radius_cells
        in_columns = (left + side > query_min[0]) & (left <= query_max[0])
        in_rows = (top + side > query_min[1]) & (top <= query_max[1])
        tried = in_columns & in_rows
        shade = faded(tint(self.legend[0][0]), 0.1 + 0.6 * counts / max(counts.max(), 4))
        colours = np.where(tried, tint(FORCE_COLOURS["separate"], 0.7), shade)
        return [
            sprites(
                SOLID, left + bin_widths / 2, top + bin_heights / 2, bin_widths - width, bin_heights - width, colours
            ),
            dashed_circle(
                atlas, self.goal_position[0], self.goal_position[1], self.query_radius_cells, width, tint(palette.INK)
            ),
            *art.dots(atlas, self.crowd.positions[found], 0.62, palette.WHITE),
        ]
