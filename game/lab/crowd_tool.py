"""The base class of the steering tools: a crowd on a map that can be painted, with trails and force arrows."""

import collections
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from assets_code import effects, palette, units
from assets_code.palette import FORCE_COLOURS, Colour
from engine.crowd import Crowd
from game.lab import art
from game.lab.terrain import Cell, Kinds, Terrain, walkable
from game.lab.tool import Brush, MapTool, Point, Table, radio_buttons
from game.render.atlas import Atlas
from game.render.lines import dashed_circle, segments
from game.render.sprites import Sprites, faded, sprites, tint
from game.ui import widgets
from game.ui.plurals import counted

VELOCITY = (palette.WHITE, "Velocity")
"""A tool that has this in its legend also draws each unit's velocity."""
_VELOCITY_ARROW_SECONDS = 0.4
"""A velocity's arrow reaches to where the unit will be this much later."""
STEERING = "Steering"
KINEMATIC = "Kinematic"
_MODE_TIPS = ("Forces change the velocity, so units speed up, curve and slow down.", "The velocity is set outright.")
_TRAIL_POINTS = 24
_TRAIL_STEP_SECONDS = 0.06
_MIN_STEP_SECONDS = 1e-4


def force_legend(*behaviours: str) -> tuple[tuple[Colour, str], ...]:
    """Return the legend's entries for these behaviours' force arrows."""
    return tuple((FORCE_COLOURS[name], name.capitalize()) for name in behaviours)


def arrows(atlas: Atlas, starts: Point, vectors: Point, width: float, colour: Colour) -> list[Sprites]:
    """Return outlined arrows. Those that are too short to make out are left out."""
    shown = np.hypot(*vectors.T) > 2.5 * width
    starts = starts[shown]
    direction = vectors[shown] @ (1, 1j)  # As a complex number, a vector is rotated by multiplying it.
    ends = starts + vectors[shown]
    barb = direction / np.abs(direction) * 3.2 * width
    wings = [ends - np.stack([side.real, side.imag], axis=1) for side in (barb * (0.85 + 0.5j), barb * (0.85 - 0.5j))]
    tails = np.vstack([starts, *wings])
    heads = np.tile(ends, (3, 1))
    outline = segments(atlas, tails, heads, width * 1.6, tint(palette.INK))
    return [outline, segments(atlas, tails, heads, width, tint(colour))]


def rings(atlas: Atlas, points: Point, radius: float, colour: Colour, thickness: float = 0.22) -> Sprites:
    """Return a ring round each row of (x, y)."""
    return art.sprites_at(atlas.frame(effects.ring_image, 128, thickness), points, 2 * radius, tint(colour))


def range_circle(atlas: Atlas, point: Point, radius: float, width: float, colour: Colour) -> list[Sprites]:
    """Return a faint disc with a dashed circle round it."""
    disc = art.sprites_at(atlas.frame(effects.disc_image, 256), point[None], 2 * radius, tint(colour, 0.22))
    dashes = ((1.9 * width, palette.INK), (width, colour))
    return [
        disc,
        *(
            dashed_circle(atlas, point[0], point[1], radius, line_width, tint(line_colour))
            for line_width, line_colour in dashes
        ),
    ]


class CrowdTool(MapTool):
    """A tool that steers a crowd.

    A subclass gives its map in `initial_map`, adds units in `populate`, and steers them in `give_orders`.
    """

    arrow_behaviours: ClassVar[tuple[str, ...]] = ()
    """The behaviours whose forces are drawn as arrows. The first is the one that the tool demonstrates."""
    speed: ClassVar[float] = 5.0
    unit_size: ClassVar[float] = 1.15
    full_force_arrow_cells: ClassVar[float] = 2.4
    """The length of the arrow of a force that takes a unit's whole budget."""
    trails: ClassVar[bool] = True
    force = 10.0

    def __init__(self, brush: Brush) -> None:
        super().__init__(brush)
        self.rng = np.random.default_rng(1)
        self.paused = False
        self.elapsed_seconds = 0.0
        self.mode = STEERING
        self._trail: collections.deque[Point] = collections.deque(maxlen=_TRAIL_POINTS)
        kinds, ends = self.initial_map()
        self.set_map(Terrain(kinds), ends)
        self.crowd = Crowd(self.terrain.grid, seed=1)
        self.populate()

    def initial_map(self) -> tuple[Kinds, dict[str, Cell]]:
        """Return the map that the tool opens on, and its draggable endpoints by name."""
        raise NotImplementedError

    def populate(self) -> None:
        """Add the units to the crowd."""
        raise NotImplementedError

    def give_orders(self) -> None:
        """Set the units' behaviours for this frame."""

    def guide_sprites(self, atlas: Atlas, width: float) -> list[Sprites]:
        """Return the sprites that explain the behaviour, which go under the units. `width` is a good line width."""
        return []

    def extra_stats(self) -> Table:
        """Return the tool's own rows for the table of statistics."""
        return []

    def unit_types(self) -> dict[str, NDArray[np.int32]]:
        """Return, by unit type, the units that are not drawn as the default knight."""
        return {}

    @property
    def active_units(self) -> NDArray[np.int32]:
        return np.flatnonzero(self.crowd.bodies.active).astype(np.int32)

    @property
    def goal_position(self) -> Point:
        return self.terrain.centre(self.endpoints["goal"])

    def random_open_points(self, count: int, near: Point | None = None, nearest_cells: int = 60) -> Point:
        """Return random points on open ground, or none if all of it has been painted over.

        With `near`, they lie in the `nearest_cells` open cells that are closest to that point.
        """
        open_cells = self.terrain.centres[walkable(self.terrain.kinds)]
        if near is not None:
            open_cells = open_cells[np.argsort(np.hypot(*(open_cells - near).T))[:nearest_cells]]
        if len(open_cells) == 0:
            count = 0
        return self.rng.choice(open_cells, count) + self.rng.uniform(-0.3, 0.3, (count, 2))

    def spawn(self, points: Point, speed_fraction: float = 1.0) -> NDArray[np.int32]:
        """Add a unit at each point, and return their ids."""
        return self.crowd.add(points, speed=self.speed * speed_fraction, force=self.force)

    def solve(self) -> None:
        """There is nothing to solve, because the crowd notices changes to the map by itself."""

    def play_or_pause(self) -> None:
        self.paused = not self.paused

    def advance(self, seconds: float) -> None:
        super().advance(seconds)
        if self.paused or seconds < _MIN_STEP_SECONDS:
            return
        self.step_crowd(seconds)
        self.elapsed_seconds += seconds

    def step_crowd(self, seconds: float) -> None:
        """Move the crowd on by `seconds`, and record its trails."""
        self.give_orders()
        self.crowd.kinematic = self.mode == KINEMATIC
        self.crowd.step(seconds)
        if (
            self.trails
            and (self.elapsed_seconds + seconds) // _TRAIL_STEP_SECONDS > self.elapsed_seconds // _TRAIL_STEP_SECONDS
        ):
            self._trail.append(self.crowd.positions)

    def stats(self) -> Table:
        active_units = self.active_units
        count = max(len(active_units), 1)
        speed = np.hypot(*self.crowd.velocities[active_units].T).sum() / count
        budget_used = np.hypot(*self.crowd.forces(self.arrow_behaviours[0])[active_units].T).sum() / count
        return [
            (counted(len(active_units), "unit"), "Now"),
            *self.extra_stats(),
            ("Mean speed", f"{speed:.1f} cells/s"),
            (f"Budget spent on {self.arrow_behaviours[0]}", f"{budget_used:.0%}"),
        ]

    def mode_buttons(self) -> None:
        self.mode = radio_buttons((STEERING, KINEMATIC), self.mode, _MODE_TIPS)

    def controls(self) -> None:
        self.mode_buttons()
        tip = "The budget that all of a unit's behaviours share, in cells a second squared."
        if force := widgets.slider("Force", self.force, (2, 60), "%.0f", tip, True):
            self.force = force
            self.crowd.bodies.budget[:] = force

    def dynamic_sprites(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        width = max(0.08, 1.7 / zoom)
        active_units = self.active_units
        points = self.crowd.positions[active_units]
        parts = [*self._trail_sprites(atlas, width), *self.guide_sprites(atlas, width), *super().markers(atlas, zoom)]
        if VELOCITY in self.legend:
            parts += arrows(
                atlas, points, self.crowd.velocities[active_units] * _VELOCITY_ARROW_SECONDS, width, VELOCITY[0]
            )
        for name in reversed(self.arrow_behaviours):
            forces = self.crowd.forces(name)[active_units] * self.full_force_arrow_cells
            edge = forces / np.hypot(*forces.T).clip(1e-9)[:, None] * 0.35 * self.unit_size
            parts += arrows(atlas, points + edge, forces, 1.5 * width, FORCE_COLOURS[name])
        return [*parts, self.unit_sprites(atlas, self.crowd)]

    def markers(self, atlas: Atlas, zoom: float) -> list[Sprites]:
        """Return nothing. `dynamic_sprites` draws the markers instead, so that they lie under the units."""
        return []

    def unit_sprites(self, atlas: Atlas, crowd: Crowd) -> Sprites:
        """Return the crowd's units, sorted from back to front."""
        frames = np.full(crowd.bodies.count, atlas.frame(units.unit_image, "balanced"))
        for name, chosen in self.unit_types().items():
            frames[chosen] = atlas.frame(units.unit_image, name)
        x, y = crowd.positions.T
        size = self.unit_size
        speed_fraction = (np.hypot(*crowd.velocities.T) / self.speed).clip(0, 1)
        hop = 0.1 * size * speed_fraction * art.hop_heights(len(x), self.elapsed_seconds)
        rows = sprites(frames, x, y - 0.2 * size - hop, np.where(crowd.facings[:, 0] < -0.1, -size, size), size)
        return rows[np.argsort(y)[: len(crowd)]]  # Removed units are at NaN, so they sort last and are cut off.

    def _trail_sprites(self, atlas: Atlas, width: float) -> list[Sprites]:
        points = np.array([past for past in self._trail if len(past) == self.crowd.bodies.count])
        if len(points) < 2:
            return []
        starts = points[:-1]
        ends = points[1:]
        walked = np.linalg.norm(ends - starts, axis=-1) < 1  # A longer jump means that the unit was respawned.
        opacity = np.broadcast_to(np.linspace(0.05, 0.6, len(starts))[:, None], walked.shape)
        return [segments(atlas, starts[walked], ends[walked], width, faded(tint(palette.WHITE), opacity[walked]))]
