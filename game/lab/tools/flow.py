"""A flow field on squares or hexes, and a crowd that follows it."""

from typing import ClassVar

import numpy as np
from imgui_bundle import imgui
from numpy.typing import NDArray

from assets_code import palette
from engine import Layout
from game.lab import art, scenes
from game.lab.terrain import COSTS, OPEN, STYLES, Terrain, walkable
from game.lab.tool import Brush, MapTool, Table, duration, pick, timed
from game.lab.tools.astar import cost
from game.render.atlas import Atlas
from game.render.lines import inked_path
from game.render.sprites import Sprites, tint
from game.ui import widgets
from game.ui.words import counted

_CELLS_PER_SECOND = 4.5
_MOST_UNITS = 5000
_WANDER_RADIANS = 0.5
_HEAT_SHARE = 0.72
_FARTHEST_SHADE = 0.8
"""Beyond this, the ramp is too dark for the arrows."""
_SECOND_GOAL = (3, 26)


class FlowTool(MapTool):
    title = "Flow field"
    short = "Flow"
    icon = "\uf72e"
    hint = "Drag the flag and the whole crowd turns. Paint over a gate and the field mends itself."
    about = "One search outward from the goal tells every cell which way to go, however large the crowd."
    legend = ((palette.SPARK, "Near"), ((112, 80, 124), "Far"), (palette.ROUTE_WALK, "The runner's path"))
    layouts: ClassVar[dict[str, Layout]] = {"8 neighbours": Layout("square-8"), "4 neighbours": Layout("square-4")}

    def __init__(self, brush: Brush) -> None:
        super().__init__(brush)
        self._rng = np.random.default_rng(0)
        self.count = 400
        self.paused = False
        self.arrived = 0
        self._clock = 0.0
        self.ends = {"start": (4, 5), "goal": (34, 15)}
        self._lay_out(next(iter(self.layouts)), scenes.fort())

    def _lay_out(self, name: str, kinds: NDArray[np.uint8]) -> None:
        self.layout = name
        self.stand_on(Terrain(kinds, self.layouts[name]), self.ends)
        self._goals: list[tuple[int, int]] = []
        self.field = self.terrain.grid.flow_field([])
        self.units = np.empty((0, 2))
        self._heading = np.zeros(0)

    def solve(self) -> None:
        goals = [cell for name, cell in self.ends.items() if name != "start"]
        self._work = "Time to mend" if goals == self._goals else "Time to compute"
        self._seconds = timed(lambda: self.field.costs if goals == self._goals else self.field.recompute(goals))[1]
        self._goals = goals
        costs = self.field.costs
        self._reached, self.path = np.isfinite(costs), self.field.path(self.ends["start"])
        self._shares = np.where(self._reached, costs, 0) / max(costs[self._reached].max(), 1)
        self.notice = "" if self.path else "The runner is cut off. Paint a gap with the first brush."

    def _newcomers(self, count: int, least_share: float) -> NDArray[np.float64]:
        homes = self.terrain.centres[self._reached & (self._shares >= least_share * self._shares.max())]
        return self._rng.choice(homes, count) + self._rng.uniform(-0.3, 0.3, (count, 2))

    def _kinds_under(self, points: NDArray[np.float64]) -> NDArray[np.uint8]:
        terrain = self.terrain
        x, y = terrain.layout.from_world(points).T
        return terrain.kinds[y.clip(0, terrain.grid.height - 1), x.clip(0, terrain.grid.width - 1)]

    def play_or_pause(self) -> None:
        self.paused = not self.paused

    def advance(self, seconds: float) -> None:
        super().advance(seconds)
        if len(self.units) != self.count:
            self.units = np.vstack([self.units, self._newcomers(max(self.count - len(self.units), 0), 0)])[: self.count]
        self._walk(0.0 if self.paused else seconds)

    def _walk(self, seconds: float) -> None:
        """Each strays a little where it can, so that the crowd does not shrink to a line."""
        self._clock += seconds
        vectors, self._steering_seconds = timed(lambda: self.field.vectors(self.units))
        ids = np.arange(self.count)
        under = self._kinds_under(self.units)
        reach = seconds * _CELLS_PER_SECOND * (0.75 + ids * 0.381 % 0.5) / np.minimum(COSTS[under], 3)
        step = (vectors[:, 0] + 1j * vectors[:, 1]) * reach
        astray = step * np.exp(1j * _WANDER_RADIANS * np.sin(ids * 2.4 + self._clock * 0.9))
        straight, astray = (self.units + np.stack([way.real, way.imag], axis=1) for way in (step, astray))
        self.units = np.where(walkable(self._kinds_under(astray))[:, None], astray, straight)
        self._heading = vectors[:, 0] + 0.2
        # No vector means a goal, a sealed pocket or the map's edge.
        if seconds and (idle := ~vectors.any(axis=1)).any():
            gaps = self.units[idle, None] - self.terrain.layout.to_world(self._goals)
            self.arrived += int((np.linalg.norm(gaps, axis=-1).min(axis=1) < 1).sum())
            self.units[idle] = self._newcomers(int(idle.sum()), 0.6)

    def answer(self) -> Table:
        points = self.terrain.layout.to_world(np.asarray(self.path.cells)) if self.path else None
        length = "–" if points is None else f"{np.hypot(*np.diff(points, axis=0).T).sum():.1f}"
        return [
            ("One field", counted(self.count, "unit")),
            ("Cells reached", f"{self._reached.sum():,}"),
            (self._work, duration(self._seconds)),
            ("Steering them all", duration(self._steering_seconds)),
            ("Runner's length, cost", f"{length}, {cost(self.path)}"),
            ("Arrived", f"{self.arrived:,}"),
        ]

    def controls(self) -> None:
        if count := widgets.slider("Crowd", self.count, (1, _MOST_UNITS), "%.0f", "How many follow the field.", True):
            self.count = round(count)
        if imgui.checkbox("A second goal", "second goal" in self.ends)[0]:
            self._toggle_second_goal()
        if (name := pick(list(self.layouts), self.layout, [""] * len(self.layouts))) != self.layout:
            self._lay_out(name, self.terrain.kinds)

    def _toggle_second_goal(self) -> None:
        if not self.ends.pop("second goal", None):
            free = np.argwhere(walkable(self.terrain.kinds))[:, ::-1]
            x, y = free[np.abs(free - _SECOND_GOAL).sum(axis=1).argmin()].tolist()
            self.ends["second goal"] = x, y
        self.stale = True

    def wash(self, pane: int) -> NDArray[np.uint32]:
        opacity = np.where(self.terrain.kinds == OPEN, _HEAT_SHARE, 0.25) * self._reached
        return art.tints(art.heat(_FARTHEST_SHADE * self._shares), 255 * opacity)

    def still(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        points = self.terrain.centres[self._reached & (self._shares > 0)]
        dx, dy = self.field.vectors(points).T
        parts = [art.placed(atlas.frame(art.arrow_image), points, 0.55, tint(palette.INK, 0.5), np.arctan2(dy, dx))]
        if self.path:
            way = self.terrain.layout.to_world(np.asarray(self.path.cells))
            parts += inked_path(atlas, way, max(0.14, 2 / zoom), tint(palette.ROUTE_WALK))
        return parts

    def moving(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        size = min(0.95, 22 / self.count**0.5)  # A larger crowd covers no more pixels.
        return [art.crowd(atlas, self.units, size, self._heading, self._clock)]


class HexFlowTool(FlowTool):
    title = "Hex field"
    short = "Hexes"
    icon = "\uf6cf"
    hint = "The same field on hexes. Drag the flag, add a second goal, or turn the hexes flat."
    about = "Six neighbours, and blended arrows that aim at the true bearing instead of zigzagging."
    layouts: ClassVar[dict[str, Layout]] = {"Pointy": Layout("pointy-odd"), "Flat": Layout("flat-odd")}

    def still(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        bare = self.terrain.kinds == OPEN
        share = _HEAT_SHARE * self._reached[..., None]
        colours = art.heat(_FARTHEST_SHADE * self._shares) * share + np.array(STYLES[OPEN][1]) * (1 - share)
        frame = atlas.frame(art.hex_image, None, self.layout == "Flat")
        ground = art.placed(frame, self.terrain.centres[bare], art.HEX_SPAN, colour=art.tints(colours[bare]))
        return [ground, *super().still(atlas, pane, zoom)]
