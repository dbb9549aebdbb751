"""The flow field tools: a field on squares or hexes, and a crowd that follows it."""

from typing import ClassVar

import numpy as np
from imgui_bundle import imgui
from numpy.typing import NDArray

from assets_code import palette
from engine import Layout
from game.lab import art, maps
from game.lab.terrain import COSTS, OPEN, STYLES, Terrain, walkable
from game.lab.tool import Brush, MapTool, Table, format_duration, radio_buttons, timed
from game.lab.tools.astar import format_cost
from game.render.atlas import Atlas
from game.render.lines import outlined_path
from game.render.sprites import Sprites, tint
from game.ui import widgets
from game.ui.plurals import counted

_CELLS_PER_SECOND = 4.5
_MAX_UNITS = 5000
_WANDER_RADIANS = 0.5
_HEAT_OPACITY = 0.72
_FARTHEST_SHADE = 0.8
"""Beyond this, the ramp is too dark for the arrows."""
_SECOND_GOAL = (3, 26)
_MAX_SLOWDOWN = 3
"""A unit on costly or freshly blocked ground is slowed by no more than this factor, so that it can get out."""
_RESPAWN_DISTANCE = 0.6
"""A unit that has arrived starts again at least this far from the goal, as a fraction of the greatest cost."""


class FlowTool(MapTool):
    """Steers a crowd with one flow field, which is repaired as the map is painted."""

    title = "Flow field"
    short_title = "Flow"
    icon = "\uf72e"
    hint = "Drag the flag and the whole crowd turns. Paint over a gate and the field mends itself."
    description = "One search outward from the goal tells every cell which way to go, however large the crowd."
    legend = ((palette.SPARK, "Near"), ((112, 80, 124), "Far"), (palette.ROUTE_WALK, "The runner's path"))
    layouts: ClassVar[dict[str, Layout]] = {"8 neighbours": Layout("square-8"), "4 neighbours": Layout("square-4")}

    def __init__(self, brush: Brush) -> None:
        super().__init__(brush)
        self._rng = np.random.default_rng(0)
        self.count = 400
        self.paused = False
        self.arrived = 0
        self._elapsed_seconds = 0.0
        self.endpoints = {"start": (4, 5), "goal": (34, 15)}
        self._set_layout(next(iter(self.layouts)), maps.fort())

    def _set_layout(self, name: str, kinds: NDArray[np.uint8]) -> None:
        self.layout = name
        self.set_map(Terrain(kinds, self.layouts[name]), self.endpoints)
        self._goals: list[tuple[int, int]] = []
        self.field = self.terrain.grid.flow_field([])
        self.units = np.empty((0, 2))
        self._heading = np.zeros(0)

    def solve(self) -> None:
        goals = [cell for name, cell in self.endpoints.items() if name != "start"]
        if goals == self._goals:
            self._timing_label = "Time to mend"
            _, self._solve_seconds = timed(lambda: self.field.costs)  # Reading the costs repairs the field.
        else:
            self._timing_label = "Time to compute"
            _, self._solve_seconds = timed(lambda: self.field.recompute(goals))
        self._goals = goals
        costs = self.field.costs
        self._reached = np.isfinite(costs)
        self.path = self.field.path(self.endpoints["start"])
        self._relative_costs = np.where(self._reached, costs, 0) / max(costs[self._reached].max(), 1)
        self.notice = "" if self.path else "The runner is cut off. Paint a gap with the first brush."

    def _spawn_points(self, count: int, min_fraction: float) -> NDArray[np.float64]:
        """Return random points whose cost to the goal is at least `min_fraction` of the greatest."""
        cells = self.terrain.centres[
            self._reached & (self._relative_costs >= min_fraction * self._relative_costs.max())
        ]
        return self._rng.choice(cells, count) + self._rng.uniform(-0.3, 0.3, (count, 2))

    def _kinds_under(self, points: NDArray[np.float64]) -> NDArray[np.uint8]:
        terrain = self.terrain
        x, y = terrain.layout.from_world(points).T
        return terrain.kinds[y.clip(0, terrain.grid.height - 1), x.clip(0, terrain.grid.width - 1)]

    def play_or_pause(self) -> None:
        self.paused = not self.paused

    def advance(self, seconds: float) -> None:
        super().advance(seconds)
        if len(self.units) != self.count:
            missing = max(self.count - len(self.units), 0)
            self.units = np.vstack([self.units, self._spawn_points(missing, 0)])[: self.count]
        self._walk(0.0 if self.paused else seconds)

    def _walk(self, seconds: float) -> None:
        """Move the units along the field. Each strays a little, so that the crowd does not shrink to a line."""
        self._elapsed_seconds += seconds
        vectors, self._steering_seconds = timed(lambda: self.field.vectors(self.units))
        ids = np.arange(self.count)
        under = self._kinds_under(self.units)
        pace = 0.75 + ids * 0.381 % 0.5  # Each unit has a speed of its own, from 0.75 to 1.25 times the usual.
        step_cells = seconds * _CELLS_PER_SECOND * pace / np.minimum(COSTS[under], _MAX_SLOWDOWN)
        step = (vectors[:, 0] + 1j * vectors[:, 1]) * step_cells
        strayed = step * np.exp(1j * _WANDER_RADIANS * np.sin(ids * 2.4 + self._elapsed_seconds * 0.9))
        straight, strayed = (self.units + np.stack([move.real, move.imag], axis=1) for move in (step, strayed))
        self.units = np.where(walkable(self._kinds_under(strayed))[:, None], strayed, straight)
        self._heading = vectors[:, 0] + 0.2
        # A unit with no vector is at a goal, in a sealed pocket or off the map's edge.
        idle = ~vectors.any(axis=1)
        if seconds and idle.any():
            gaps = self.units[idle, None] - self.terrain.layout.to_world(self._goals)
            self.arrived += int((np.linalg.norm(gaps, axis=-1).min(axis=1) < 1).sum())
            self.units[idle] = self._spawn_points(int(idle.sum()), _RESPAWN_DISTANCE)

    def stats(self) -> Table:
        points = self.terrain.layout.to_world(np.asarray(self.path.cells)) if self.path else None
        length = "–" if points is None else f"{np.hypot(*np.diff(points, axis=0).T).sum():.1f}"
        return [
            ("One field", counted(self.count, "unit")),
            ("Cells reached", f"{self._reached.sum():,}"),
            (self._timing_label, format_duration(self._solve_seconds)),
            ("Steering them all", format_duration(self._steering_seconds)),
            ("Runner's length, cost", f"{length}, {format_cost(self.path)}"),
            ("Arrived", f"{self.arrived:,}"),
        ]

    def controls(self) -> None:
        if count := widgets.slider("Crowd", self.count, (1, _MAX_UNITS), "%.0f", "How many follow the field.", True):
            self.count = round(count)
        if imgui.checkbox("A second goal", "second goal" in self.endpoints)[0]:
            self._toggle_second_goal()
        name = radio_buttons(list(self.layouts), self.layout, [""] * len(self.layouts))
        if name != self.layout:
            self._set_layout(name, self.terrain.kinds)

    def _toggle_second_goal(self) -> None:
        if not self.endpoints.pop("second goal", None):
            free = np.argwhere(walkable(self.terrain.kinds))[:, ::-1]
            x, y = free[np.abs(free - _SECOND_GOAL).sum(axis=1).argmin()].tolist()
            self.endpoints["second goal"] = x, y
        self.needs_solve = True

    def ground_overlay(self, pane: int) -> NDArray[np.uint32]:
        opacity = np.where(self.terrain.kinds == OPEN, _HEAT_OPACITY, 0.25) * self._reached
        return art.tints(art.heat_colours(_FARTHEST_SHADE * self._relative_costs), 255 * opacity)

    def static_sprites(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        points = self.terrain.centres[self._reached & (self._relative_costs > 0)]
        dx, dy = self.field.vectors(points).T
        parts = [art.sprites_at(atlas.frame(art.arrow_image), points, 0.55, tint(palette.INK, 0.5), np.arctan2(dy, dx))]
        if self.path:
            route = self.terrain.layout.to_world(np.asarray(self.path.cells))
            parts += outlined_path(atlas, route, max(0.14, 2 / zoom), tint(palette.ROUTE_WALK))
        return parts

    def dynamic_sprites(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        size = min(0.95, 22 / self.count**0.5)  # A larger crowd covers no more pixels.
        return [art.crowd_sprites(atlas, self.units, size, self._heading, self._elapsed_seconds)]


class HexFlowTool(FlowTool):
    """The flow field tool on hexes. It draws the heat as sprites, since the ground's overlay has square cells."""

    title = "Hex field"
    short_title = "Hexes"
    icon = "\uf6cf"
    hint = "The same field on hexes. Drag the flag, add a second goal, or turn the hexes flat."
    description = "Six neighbours, and blended arrows that aim at the true bearing instead of zigzagging."
    layouts: ClassVar[dict[str, Layout]] = {"Pointy": Layout("pointy-odd"), "Flat": Layout("flat-odd")}

    def static_sprites(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        is_open = self.terrain.kinds == OPEN
        opacity = _HEAT_OPACITY * self._reached[..., None]
        colours = art.heat_colours(_FARTHEST_SHADE * self._relative_costs) * opacity + np.array(STYLES[OPEN][1]) * (
            1 - opacity
        )
        frame = atlas.frame(art.hex_image, None, self.layout == "Flat")
        ground = art.sprites_at(
            frame, self.terrain.centres[is_open], art.HEX_SPRITE_CELLS, colour=art.tints(colours[is_open])
        )
        return [ground, *super().static_sprites(atlas, pane, zoom)]
