"""One tool for each behaviour that steers a unit on its own: seek, arrive, flee, pursue, evade, wander and avoid."""

import numpy as np
from numpy.typing import NDArray

from assets_code import palette
from assets_code.palette import FORCE_COLOURS
from engine.crowd import behaviours
from engine.crowd.wall_collision import free_share
from engine.nav.navgrid import map_state_of
from game.lab import art, maps
from game.lab.crowd_tool import VELOCITY, CrowdTool, force_legend, range_circle, rings
from game.lab.terrain import Cell, Kinds
from game.lab.tool import Point, Table
from game.render.atlas import Atlas
from game.render.lines import segments
from game.render.sprites import Sprites, tint
from game.ui import widgets

_FAINT = tint(palette.WHITE, 0.75)
_CAUGHT_CELLS = 0.95
_RESTART_CHANCE = 0.004
"""The chance in each frame that a seeker near the flag starts again from somewhere else."""


class _MeadowTool(CrowdTool):
    def initial_map(self) -> tuple[Kinds, dict[str, Cell]]:
        return maps.meadow(), {}

    def prediction_sprites(self, atlas: Atlas, width: float, observers: NDArray[np.int32], other: int) -> list[Sprites]:
        """Return a line and a dot for where each of `observers` predicts that the unit `other` will be."""
        positions = self.crowd.positions
        bodies = self.crowd.bodies
        predictions = np.array([behaviours.predicted(bodies, unit, other) for unit in observers]).reshape(-1, 2)
        return [
            segments(atlas, np.broadcast_to(positions[other], predictions.shape), predictions, width, _FAINT),
            *art.dots(atlas, predictions, 0.36, palette.CREAM),
        ]


class SeekTool(_MeadowTool):
    """Units seek the flag at full speed, and overshoot it."""

    title = "Seek"
    short_title = "Seek"
    icon = "\uf05b"
    hint = "Drag the flag. Seekers never brake, so they overshoot. Lower the force, or go kinematic."
    description = "Each wants full speed straight at the flag. Its force is that wish less the velocity that it has."
    arrow_behaviours = ("seek", "separate", "avoid")
    legend = (*force_legend(*arrow_behaviours), VELOCITY)
    force = 5.0

    def initial_map(self) -> tuple[Kinds, dict[str, Cell]]:
        return maps.meadow(), {"goal": (16, 10)}

    def populate(self) -> None:
        self.spawn(self.random_open_points(4))

    def give_orders(self) -> None:
        self.respawn(self.rng.random(len(self.crowd)) < _RESTART_CHANCE)
        self.crowd.seek(self.active_units, self.goal_position)

    def respawn(self, done: NDArray[np.bool_]) -> None:
        """Respawn somewhere else the units that are marked in `done` and are near the flag."""
        done &= np.hypot(*(self.crowd.positions - self.goal_position).T) < 2
        self.crowd.remove(done)
        self.spawn(self.random_open_points(int(np.sum(done))))


class ArriveTool(SeekTool):
    """Units slow down as they near the flag, and stop on it."""

    title = "Arrive"
    short_title = "Arrive"
    icon = "\uf11e"
    hint = "Drag the flag. Inside the ring the arrow turns round, and the unit brakes to a stop."
    description = "Seek, but the wanted speed falls with the distance. With less force, the ring grows."
    arrow_behaviours = ("arrive", "separate", "avoid")
    legend = (*force_legend(*arrow_behaviours), VELOCITY)

    def give_orders(self) -> None:
        self.respawn(np.hypot(*self.crowd.velocities.T) < 0.15)
        self.crowd.arrive(self.active_units, self.goal_position)

    def guide_sprites(self, atlas: Atlas, width: float) -> list[Sprites]:
        radius = self.speed * behaviours.slowing_seconds(self.crowd.bodies, 0)
        return [] if self.crowd.kinematic else range_circle(atlas, self.goal_position, radius, width, palette.CREAM)


class FleeTool(SeekTool):
    """Units cross the map back and forth, and flee from the flag when it is near."""

    title = "Flee"
    short_title = "Flee"
    icon = "\uf70c"
    hint = "Drag the flag into their way. Inside the ring, fleeing gets the force budget before seeking."
    description = (
        "Seek turned round: full speed away from a threat. It outranks seeking, which gets what force is left."
    )
    arrow_behaviours = ("flee", "seek", "separate")
    legend = force_legend(*arrow_behaviours)
    force = 12.0
    flee_radius_cells = 5.0

    def populate(self) -> None:
        points = self.random_open_points(12)
        self._targets = np.stack([np.resize([2.0, 30.0], len(points)), points[:, 1].clip(3, 17)], axis=1)
        self.spawn(points)

    def give_orders(self) -> None:
        """Turn round each unit that has reached its side of the map."""
        arrived = np.abs(self.crowd.positions[:, 0] - self._targets[:, 0]) < 1.5
        self._targets[arrived, 0] = self.size[0] - self._targets[arrived, 0]
        self._targets[arrived, 1] = self.rng.uniform(3, 17, arrived.sum())
        self.crowd.seek(self.active_units, self._targets)
        self.crowd.flee(self.active_units, self.goal_position, within=self.flee_radius_cells, weight=0.6)

    def controls(self) -> None:
        super().controls()
        tip = "How near the threat must be."
        if radius := widgets.slider("Ring", self.flee_radius_cells, (1, 10), "%.1f cells", tip):
            self.flee_radius_cells = radius

    def guide_sprites(self, atlas: Atlas, width: float) -> list[Sprites]:
        return range_circle(atlas, self.goal_position, self.flee_radius_cells, width, FORCE_COLOURS["flee"])


class PursueTool(_MeadowTool):
    """A pursuer and a seeker chase a runner that circles the map."""

    title = "Pursue"
    short_title = "Pursue"
    icon = "\uf140"
    hint = "The knight aims where the runner will be, and the ogre where it is. Count who catches it."
    description = (
        "Pursuit looks ahead by the distance over its own speed, and cuts the corner. All three are equally fast."
    )
    arrow_behaviours = ("pursue", "seek")
    legend = (*force_legend("pursue", "seek"), (palette.CREAM, "The knight's guess"))
    force = 14.0
    _RUNNER, _PURSUER, _SEEKER = range(3)

    def populate(self) -> None:
        self.spawn(np.array([[16.0, 3.0], [14.0, 16.0], [18.0, 16.0]]))
        self.catches = {self._PURSUER: 0, self._SEEKER: 0}

    def give_orders(self) -> None:
        crowd = self.crowd
        positions = self.crowd.positions
        for chaser in self.catches:
            if np.hypot(*(positions[chaser] - positions[self._RUNNER])) >= _CAUGHT_CELLS:
                continue
            spawn_point = self.random_open_points(1)
            if len(spawn_point):
                self.catches[chaser] += 1
                crowd.remove(chaser)
                self.spawn(spawn_point)
        # The runner seeks a point a little ahead of itself on an ellipse.
        middle = np.array(self.size) / 2
        radii = np.array([12, 7])
        across, down = (positions[self._RUNNER] - middle) / radii
        angle = np.arctan2(down, across) + 0.4
        crowd.seek(self._RUNNER, middle + radii * (np.cos(angle), np.sin(angle)))
        crowd.pursue(self._PURSUER, self._RUNNER)
        crowd.seek(self._SEEKER, positions[self._RUNNER])

    def unit_types(self) -> dict[str, NDArray[np.int32]]:
        return {"fast": self.active_units[:1], "heavy": self.active_units[2:]}

    def extra_stats(self) -> Table:
        return [("Catches: pursuing, seeking", ", ".join(map(str, self.catches.values())))]

    def guide_sprites(self, atlas: Atlas, width: float) -> list[Sprites]:
        return self.prediction_sprites(atlas, width, self.active_units[1:2], self._RUNNER)


class EvadeTool(_MeadowTool):
    """Wandering units evade a slower hunter."""

    title = "Evade"
    short_title = "Evade"
    icon = "\uf554"
    hint = "The ogre hunts the nearest. Inside its ring they run from where it will be. Paint them a trap."
    description = (
        "Flee from a guess at the hunter's next place, so that a unit steps out of its way and not just ahead of it."
    )
    arrow_behaviours = ("evade", "wander", "avoid")
    legend = (*force_legend(*arrow_behaviours), (palette.CREAM, "Their guesses"))
    force = 14.0
    _EVADE_RADIUS_CELLS = 5.0

    def populate(self) -> None:
        (self._hunter,) = self.spawn(np.array([[16.0, 10.0]]), 0.75)
        self._prey = self.spawn(self.random_open_points(9))
        self.crowd.wander(self._prey, weight=0.25)
        self.crowd.evade(self._prey, self._hunter, within=self._EVADE_RADIUS_CELLS)

    def _prey_distances(self) -> Point:
        return np.hypot(*(self.crowd.positions[self._prey] - self.crowd.positions[self._hunter]).T)

    def give_orders(self) -> None:
        self.crowd.pursue(self._hunter, self._prey[self._prey_distances().argmin()])

    def unit_types(self) -> dict[str, NDArray[np.int32]]:
        return {"heavy": self.active_units[:1], "fast": self._prey}

    def extra_stats(self) -> Table:
        return [("Nearest to the ogre", f"{self._prey_distances().min():.1f} cells")]

    def guide_sprites(self, atlas: Atlas, width: float) -> list[Sprites]:
        ring = range_circle(
            atlas, self.crowd.positions[self._hunter], self._EVADE_RADIUS_CELLS, width, FORCE_COLOURS["evade"]
        )
        return [
            *ring,
            *self.prediction_sprites(
                atlas, width, self._prey[self._prey_distances() < self._EVADE_RADIUS_CELLS], self._hunter
            ),
        ]


class WanderTool(_MeadowTool):
    """Units wander, and show the circle and the point that steer them."""

    title = "Wander"
    short_title = "Wander"
    icon = "\uf074"
    hint = "Each chases a dot that jitters round a circle ahead of it. Press R: the same seed, the same start."
    description = (
        "A random heading every tick would shake. A point that drifts round a circle gives long, smooth curves."
    )
    arrow_behaviours = ("wander", "avoid", "separate")
    legend = force_legend(*arrow_behaviours)
    speed = 3.0

    def populate(self) -> None:
        self.crowd.wander(self.spawn(self.random_open_points(6, np.array(self.size) / 2, 250)))

    def guide_sprites(self, atlas: Atlas, width: float) -> list[Sprites]:
        facings = self.crowd.facings
        centres = self.crowd.positions + behaviours.WANDER_AHEAD * facings
        ahead, aside = behaviours.wander_point(self.crowd.bodies.wander_angle[self.active_units])  # type: ignore[arg-type]
        rim = (facings @ (1, 1j)) * (ahead + 1j * aside)
        dots = centres + np.stack([rim.real, rim.imag], axis=1)
        return [
            rings(atlas, centres, behaviours.WANDER_RADIUS, palette.CREAM, 0.06),
            segments(atlas, self.crowd.positions, dots, width * 0.7, _FAINT),
            *art.dots(atlas, dots, 0.32, FORCE_COLOURS["wander"]),
        ]


class FeelerTool(CrowdTool):
    """Units wander among rocks, and show the feelers with which they avoid them."""

    title = "Feelers"
    short_title = "Feelers"
    icon = "\uf1eb"
    hint = "Paint rocks in their way. A feeler that touches one turns red, and pushes the unit off."
    description = (
        "Three rays that grow with speed. Avoiding has first call on the budget. Without it, walls still hold."
    )
    arrow_behaviours = ("avoid", "wander", "separate")
    legend = (*force_legend(*arrow_behaviours), (palette.WHITE, "Feeler"))
    force = 22.0
    weight = 1.0

    def initial_map(self) -> tuple[Kinds, dict[str, Cell]]:
        return maps.boulders(), {}

    def populate(self) -> None:
        self.crowd.wander(self.spawn(self.random_open_points(8)))

    def give_orders(self) -> None:
        self.crowd.set_weight(self.active_units, "avoid", self.weight)

    def controls(self) -> None:
        super().controls()
        weight = widgets.slider("Weight", self.weight, (0, 3), "%.1f", "At 0 they run into walls and slide along.")
        if weight is not None:
            self.weight = weight

    def guide_sprites(self, atlas: Atlas, width: float) -> list[Sprites]:
        bodies = self.crowd.bodies
        graph = map_state_of(self.terrain.grid).graph
        rays = []
        for unit, (x, y) in enumerate(self.crowd.positions.tolist()):
            ahead_x, ahead_y = (self.crowd.facings[unit] * behaviours.feeler_cells(bodies, unit)).tolist()
            for dx, dy in (behaviours.feeler(side, ahead_x, ahead_y) for side in (-1, 0, 1)):
                free_fraction = free_share(graph, x, y, dx, dy)
                rays.append((x, y, x + free_fraction * dx, y + free_fraction * dy, free_fraction))
        starts, ends, free_fractions = np.hsplit(np.array(rays), [2, 4])
        touching = free_fractions[:, 0] < 1
        red = FORCE_COLOURS["avoid"]
        lines = segments(atlas, starts, ends, width * 0.8, np.where(touching, tint(red), tint(palette.WHITE)))
        return [lines, *art.dots(atlas, ends[touching], 0.26, red)]
