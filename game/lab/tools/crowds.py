"""Tools for units among others: separation, a shared path, formations and the spatial hash."""

import numpy as np
from numpy.typing import NDArray

from assets_code import palette
from assets_code.palette import FORCE_COLOURS
from engine.crowd import SHAPES
from engine.crowd.formations import slot_position
from game.lab import art, scenes
from game.lab.crowd_tool import CrowdTool, keys, rings
from game.lab.terrain import Cell, Kinds
from game.lab.tool import NO_WAY, Table, pick
from game.render.atlas import SOLID, Atlas
from game.render.lines import dashed_circle, inked_path, segments
from game.render.sprites import Sprites, faded, sprites, tint
from game.ui import widgets
from game.ui.words import counted

_REPLANNED = (255, 70, 230)
_REPLAN_SHOWN_S = 1.5


class SeparationTool(CrowdTool):
    title = "Separation"
    short = "Separation"
    icon = "\uf31e"
    hint = "All want the same spot. Drag the flag, then slide the weight to 0 and back."
    about = "Neighbours push each other apart by the inverse square of their distance, before any goal gets its force."
    shown = ("separate", "arrive")
    legend = keys(*shown)
    force = 20.0
    weight = 1.5
    trails = False
    _RADIUS = 0.6

    def scene(self) -> tuple[Kinds, dict[str, Cell]]:
        return scenes.meadow(), {"goal": (16, 10)}

    def populate(self) -> None:
        self.crowd.add(self.free_points(30), speed=self.speed, force=self.force, radius=self._RADIUS)

    def direct(self) -> None:
        self.crowd.arrive(self.everyone, self.flag, weight=0.15)
        self.crowd.set_weight(self.everyone, "separate", self.weight)

    def figures(self) -> Table:
        points = self.crowd.positions @ (1, 1j)
        return [("Mean gap to the nearest", f"{np.sort(abs(points - points[:, None]))[:, 1].mean():.2f} cells")]

    def controls(self) -> None:
        super().controls()
        weight = widgets.slider("Weight", self.weight, (0, 3), "%.1f", "At 0 they walk through each other.")
        self.weight = self.weight if weight is None else weight

    def aids(self, atlas: Atlas, width: float) -> list[Sprites]:
        return [rings(atlas, self.crowd.positions, self._RADIUS, palette.CREAM, 0.08)]


class FollowTool(CrowdTool):
    title = "Path following"
    short = "Following"
    icon = "\uf4d7"
    hint = "Paint a wall across the path. After 1.5 s without progress, a unit replans two waypoints."
    about = "They share one smoothed path, which is found again only when you move an end. The rest is up to each unit."
    shown = ("path", "avoid", "separate")
    legend = (*keys(*shown), (_REPLANNED, "Replanned"))
    force = 20.0
    trails = False
    _MOST_UNITS = 14
    _GAP_S = 0.8

    def scene(self) -> tuple[Kinds, dict[str, Cell]]:
        return scenes.bends(), {"start": (3, 4), "goal": (28, 15)}

    def populate(self) -> None:
        self._found_for: tuple[Cell, ...] = ()
        self._next_s = 0.0
        self.arrived = 0

    def solve(self) -> None:
        grid = self.terrain.grid
        ends = (self.ends["start"], self.ends["goal"])
        path = grid.find_path(*ends)
        self.notice = "" if path else NO_WAY
        if path and ends != self._found_for:
            self._found_for = ends
            self.way = grid.smooth(path)
            self.crowd.remove(self.everyone)

    def direct(self) -> None:
        self.arrived += int(self.crowd.arrived.sum())
        self.crowd.remove(self.crowd.arrived)
        if self.clock >= self._next_s and len(self.crowd) < self._MOST_UNITS:
            self._next_s = self.clock + self._GAP_S
            self.crowd.follow(self.spawn(self.free_points(1, self.handles()["start"], 1)), self.way)

    def figures(self) -> Table:
        return [("Arrived, replans", f"{self.arrived}, {self.crowd.bodies.replans}")]

    def still(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        points = np.asarray(self.way.cells) + 0.5
        line = inked_path(atlas, points, max(0.07, 1.5 / zoom), tint(palette.CREAM))
        return [*line, *art.dots(atlas, points, 0.34, palette.CREAM)]

    def aids(self, atlas: Atlas, width: float) -> list[Sprites]:
        crowd = self.crowd
        parts = []
        stuck = self.everyone[crowd.seconds_since_replan[self.everyone] < _REPLAN_SHOWN_S]
        for unit in stuck:
            corners = crowd.bodies.detour_end[unit] - crowd.bodies.detour_at[unit]
            points = np.vstack([crowd.positions[unit], crowd.waypoints(unit)[:corners] + 0.5])
            parts += inked_path(atlas, points, width, tint(_REPLANNED))
        return [*parts, rings(atlas, crowd.positions[stuck], 0.8, _REPLANNED)]


class FormationTool(CrowdTool):
    title = "Formations"
    short = "Formations"
    icon = "\uf0c0"
    hint = "Change the shape on the march. Drag the flag, or paint a narrow gate for them to file through."
    about = "Each follower arrives at a slot that moves and turns with the leader. A slot beyond a wall is drawn in."
    shown = ("formation", "separate", "avoid")
    legend = (*keys(*shown), (palette.CREAM, "Slot"))
    force = 25.0
    trails = False
    shape = "V"
    _SHAPES = tuple(name.capitalize() for name in SHAPES)

    def scene(self) -> tuple[Kinds, dict[str, Cell]]:
        return scenes.meadow(), {"goal": (26, 9)}

    def populate(self) -> None:
        self._home = (6, 10)
        self._outward = True
        (self._leader,) = self.spawn(np.array([self._home]) + 0.5, 0.5)
        self._squad = self.spawn(self.free_points(8, np.array([3, 10]), 20))

    def solve(self) -> None:
        self._outward = True
        self.crowd.travel(self._leader, self.ends["goal"])

    def direct(self) -> None:
        self.crowd.form(self._squad, self._leader, self.shape.lower(), spacing=1.5)
        if self.crowd.arrived[self._leader] and self._error() < 0.3:
            self._outward = not self._outward
            self.crowd.travel(self._leader, self.ends["goal"] if self._outward else self._home)

    def _slots(self) -> NDArray[np.float64]:
        bodies = self.crowd.bodies
        graph = self.terrain.grid._ground.graph
        led = self._squad[bodies.leader[self._squad] == self._leader]
        return np.array([slot_position(bodies, graph, unit) for unit in led]).reshape(-1, 2)

    def _error(self) -> float:
        slots = self._slots()
        return float(np.hypot(*(slots - self.crowd.positions[self._squad]).T).mean()) if len(slots) else 0.0

    def looks(self) -> dict[str, NDArray[np.int32]]:
        return {"heavy": self.everyone[:1]}

    def figures(self) -> Table:
        return [("Mean distance from the slot", f"{self._error():.2f} cells")]

    def controls(self) -> None:
        self.shape = pick(self._SHAPES, self.shape, ("Abreast of the leader", "A wedge", "Ranks behind the leader"))
        super().controls()

    def aids(self, atlas: Atlas, width: float) -> list[Sprites]:
        slots = self._slots()
        ties = segments(
            atlas, self.crowd.positions[self._squad[: len(slots)]], slots, width * 0.6, tint(palette.CREAM, 0.6)
        )
        return [ties, rings(atlas, slots, 0.55, palette.CREAM, 0.16)]


class HashTool(CrowdTool):
    title = "Spatial hash"
    short = "Hash"
    icon = "\uf00a"
    hint = "Drag the flag. Only units in the lit bins are measured to find those inside the ring."
    about = "Units are sorted into square bins each tick. Each then looks in four bins, not at every other unit."
    legend = (((16, 96, 84), "A full bin"), (FORCE_COLOURS["separate"], "Bins tried"), (palette.WHITE, "Found"))
    speed = 1.5
    unit_size = 0.75
    trails = False
    count = 200
    reach_cells = 2.5

    def scene(self) -> tuple[Kinds, dict[str, Cell]]:
        return scenes.meadow(), {"goal": (16, 10)}

    def populate(self) -> None:
        self.crowd.remove(self.everyone[self.count :])
        self.crowd.wander(self.spawn(self.free_points(self.count - len(self.crowd))))

    def answer(self) -> Table:
        made, saved = self.crowd.checks
        return [
            (counted(len(self.crowd), "unit"), "A tick"),
            ("Checks with the hash", f"{made:,}"),
            ("Checks of every pair", f"{made + saved:,}"),
            ("Saved", f"{saved / max(made + saved, 1):.1%}"),
            ("Inside the ring", f"{len(self.crowd.near(self.flag, self.reach_cells))}"),
        ]

    def controls(self) -> None:
        if count := widgets.slider("Crowd", self.count, (10, 1000), "%.0f", "How many wander about.", True):
            self.count = round(count)
            self.populate()
        tip = "How far to look round the flag."
        self.reach_cells = widgets.slider("Ring", self.reach_cells, (1, 6), "%.1f cells", tip) or self.reach_cells

    def aids(self, atlas: Atlas, width: float) -> list[Sprites]:
        found = self.crowd.near(self.flag, self.reach_cells)
        side = self.crowd.bodies.bins.side
        edges_x, edges_y = (np.append(np.arange(0, length, side), length) for length in self.size)
        x, y = self.crowd.positions[self.everyone].T
        counts = np.histogram2d(y, x, (edges_y, edges_x))[0].ravel()
        (left, top), (wide, high) = (
            (part.ravel() for part in np.meshgrid(*pair))
            for pair in ((edges_x[:-1], edges_y[:-1]), (np.diff(edges_x), np.diff(edges_y)))
        )
        low = self.flag - self.reach_cells
        far = self.flag + self.reach_cells
        tried = (left + side > low[0]) & (left <= far[0]) & (top + side > low[1]) & (top <= far[1])
        shade = faded(tint(self.legend[0][0]), 0.1 + 0.6 * counts / max(counts.max(), 4))
        colours = np.where(tried, tint(FORCE_COLOURS["separate"], 0.7), shade)
        return [
            sprites(SOLID, left + wide / 2, top + high / 2, wide - width, high - width, colours),
            dashed_circle(atlas, self.flag[0], self.flag[1], self.reach_cells, width, tint(palette.INK)),
            *art.dots(atlas, self.crowd.positions[found], 0.62, palette.WHITE),
        ]
