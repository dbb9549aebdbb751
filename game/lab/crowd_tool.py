"""What the steering tools share: a crowd on a painted map, with its trails and force arrows."""

import collections
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from assets_code import effects, palette, units
from assets_code.palette import FORCE_COLOURS, Colour
from engine.crowd import Crowd
from game.lab import art
from game.lab.terrain import Cell, Kinds, Terrain, walkable
from game.lab.tool import Brush, MapTool, Point, Table, pick
from game.render.atlas import Atlas
from game.render.lines import dashed_circle, segments
from game.render.sprites import Sprites, faded, sprites, tint
from game.ui import widgets
from game.ui.words import counted

VELOCITY = (palette.WHITE, "Velocity")
_VELOCITY_S = 0.4
MODES = ("Steering", "Kinematic")
_MODE_TIPS = ("Forces change the velocity, so units speed up, curve and slow down.", "The velocity is set outright.")
_BUDGET_CELLS = 2.4
"""The length of an arrow that takes the whole budget."""
_TRAIL_POINTS = 24
_TRAIL_STEP_S = 0.06


def keys(*behaviours: str) -> tuple[tuple[Colour, str], ...]:
    """A legend of force arrows."""
    return tuple((FORCE_COLOURS[name], name.capitalize()) for name in behaviours)


def arrows(atlas: Atlas, starts: Point, vectors: Point, width: float, colour: Colour) -> list[Sprites]:
    """Inked arrows. Those too short to read are left out."""
    shown = np.hypot(*vectors.T) > 2.5 * width
    starts = starts[shown]
    way = vectors[shown] @ (1, 1j)
    ends = starts + vectors[shown]
    barb = way / np.abs(way) * 3.2 * width
    wings = [ends - np.stack([side.real, side.imag], axis=1) for side in (barb * (0.85 + 0.5j), barb * (0.85 - 0.5j))]
    tails = np.vstack([starts, *wings])
    heads = np.tile(ends, (3, 1))
    inked = segments(atlas, tails, heads, width * 1.6, tint(palette.INK))
    return [inked, segments(atlas, tails, heads, width, tint(colour))]


def rings(atlas: Atlas, points: Point, radius: float, colour: Colour, thickness: float = 0.22) -> Sprites:
    return art.placed(atlas.frame(effects.ring_image, 128, thickness), points, 2 * radius, tint(colour))


def boundary(atlas: Atlas, point: Point, radius: float, width: float, colour: Colour) -> list[Sprites]:
    """A dashed circle round a faint disc."""
    disc = art.placed(atlas.frame(effects.disc_image, 256), point[None], 2 * radius, tint(colour, 0.22))
    dashes = ((1.9 * width, palette.INK), (width, colour))
    return [disc, *(dashed_circle(atlas, point[0], point[1], radius, wide, tint(ink)) for wide, ink in dashes)]


class CrowdTool(MapTool):
    """A subclass fills the crowd in `populate`, gives orders in `direct`, and draws its own aids in `aids`."""

    shown: ClassVar[tuple[str, ...]] = ()
    """The behaviours that get arrows. The first is the one that the tool is about."""
    speed: ClassVar[float] = 5.0
    unit_size: ClassVar[float] = 1.15
    trails: ClassVar[bool] = True
    force = 10.0

    def __init__(self, brush: Brush) -> None:
        super().__init__(brush)
        self.rng = np.random.default_rng(1)
        self.paused = False
        self.clock = 0.0
        self.mode = MODES[0]
        self._trail: collections.deque[Point] = collections.deque(maxlen=_TRAIL_POINTS)
        kinds, ends = self.scene()
        self.stand_on(Terrain(kinds), ends)
        self.crowd = Crowd(self.terrain.grid, seed=1)
        self.populate()

    def scene(self) -> tuple[Kinds, dict[str, Cell]]:
        raise NotImplementedError

    def populate(self) -> None:
        raise NotImplementedError

    def direct(self) -> None:
        """Give this frame's orders."""

    def aids(self, atlas: Atlas, width: float) -> list[Sprites]:
        """What explains the behaviour, under the units. `width` suits a line."""
        return []

    def figures(self) -> Table:
        return []

    def looks(self) -> dict[str, NDArray[np.int32]]:
        """The units that are drawn as another type than the knight."""
        return {}

    @property
    def everyone(self) -> NDArray[np.int32]:
        return np.flatnonzero(self.crowd.bodies.active).astype(np.int32)

    @property
    def flag(self) -> Point:
        return self.terrain.centre(self.ends["goal"])

    def free_points(self, count: int, near: Point | None = None, among: int = 60) -> Point:
        """Points on open ground: anywhere, or in the cells nearest to a place. None if all is painted over."""
        homes = self.terrain.centres[walkable(self.terrain.kinds)]
        if near is not None:
            homes = homes[np.argsort(np.hypot(*(homes - near).T))[:among]]
        count *= len(homes) > 0
        return self.rng.choice(homes, count) + self.rng.uniform(-0.3, 0.3, (count, 2))

    def spawn(self, points: Point, pace: float = 1.0) -> NDArray[np.int32]:
        return self.crowd.add(points, speed=self.speed * pace, force=self.force)

    def solve(self) -> None:
        """The crowd follows the map by itself."""

    def play_or_pause(self) -> None:
        self.paused = not self.paused

    def advance(self, seconds: float) -> None:
        super().advance(seconds)
        if self.paused or seconds < 1e-4:
            return
        self.run(seconds)
        self.clock += seconds

    def run(self, seconds: float) -> None:
        self.direct()
        self.crowd.kinematic = self.mode == MODES[1]
        self.crowd.step(seconds)
        if self.trails and (self.clock + seconds) // _TRAIL_STEP_S > self.clock // _TRAIL_STEP_S:
            self._trail.append(self.crowd.positions)

    def answer(self) -> Table:
        everyone = self.everyone
        speed, share = (
            np.hypot(*rows[everyone].T).sum() / max(len(everyone), 1)
            for rows in (self.crowd.velocities, self.crowd.forces(self.shown[0]))
        )
        return [
            (counted(len(everyone), "unit"), "Now"),
            *self.figures(),
            ("Mean speed", f"{speed:.1f} cells/s"),
            (f"Budget spent on {self.shown[0]}", f"{share:.0%}"),
        ]

    def pick_mode(self) -> None:
        self.mode = pick(MODES, self.mode, _MODE_TIPS)

    def controls(self) -> None:
        self.pick_mode()
        tip = "The budget that all of a unit's behaviours share, in cells a second squared."
        if force := widgets.slider("Force", self.force, (2, 60), "%.0f", tip, True):
            self.force = self.crowd.bodies.budget[:] = force

    def moving(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        width = max(0.08, 1.7 / zoom)
        everyone = self.everyone
        points = self.crowd.positions[everyone]
        parts = [*self._trails(atlas, width), *self.aids(atlas, width), *super().markers(atlas, zoom)]
        if VELOCITY in self.legend:
            parts += arrows(atlas, points, self.crowd.velocities[everyone] * _VELOCITY_S, width, VELOCITY[0])
        for name in reversed(self.shown):
            forces = self.crowd.forces(name)[everyone] * _BUDGET_CELLS
            edge = forces / np.hypot(*forces.T).clip(1e-9)[:, None] * 0.35 * self.unit_size
            parts += arrows(atlas, points + edge, forces, 1.5 * width, FORCE_COLOURS[name])
        return [*parts, self.figurines(atlas, self.crowd)]

    def markers(self, atlas: Atlas, zoom: float) -> list[Sprites]:
        """`moving` draws them under the units, which gather on them."""
        return []

    def figurines(self, atlas: Atlas, crowd: Crowd) -> Sprites:
        frames = np.full(crowd.bodies.count, atlas.frame(units.unit_image, "balanced"))
        for name, chosen in self.looks().items():
            frames[chosen] = atlas.frame(units.unit_image, name)
        x, y = crowd.positions.T
        size = self.unit_size
        pace = (np.hypot(*crowd.velocities.T) / self.speed).clip(0, 1)
        hop = 0.1 * size * pace * np.abs(np.sin(self.clock * 9 + np.arange(len(x)) * 1.7))
        rows = sprites(frames, x, y - 0.2 * size - hop, np.where(crowd.facings[:, 0] < -0.1, -size, size), size)
        return rows[np.argsort(y)[: len(crowd)]]  # the nearer in front; removed units are NaN, and sort last

    def _trails(self, atlas: Atlas, width: float) -> list[Sprites]:
        points = np.array([past for past in self._trail if len(past) == self.crowd.bodies.count])
        if len(points) < 2:
            return []
        starts = points[:-1]
        ends = points[1:]
        walked = np.linalg.norm(ends - starts, axis=-1) < 1  # else it was put somewhere new
        age = np.broadcast_to(np.linspace(0.05, 0.6, len(starts))[:, None], walked.shape)
        return [segments(atlas, starts[walked], ends[walked], width, faded(tint(palette.WHITE), age[walked]))]
