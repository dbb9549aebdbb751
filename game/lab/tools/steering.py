"""One tool for each behaviour that steers a unit on its own."""

import numpy as np
from numpy.typing import NDArray

from assets_code import palette
from assets_code.palette import FORCE_COLOURS
from engine.crowd import behaviours
from engine.crowd.wall_collision import free_share
from game.lab import art, scenes
from game.lab.crowd_tool import VELOCITY, CrowdTool, boundary, keys, rings
from game.lab.terrain import Cell, Kinds
from game.lab.tool import Point, Table
from game.render.atlas import Atlas
from game.render.lines import segments
from game.render.sprites import Sprites, tint
from game.ui import widgets

_FAINT = tint(palette.WHITE, 0.75)
_CAUGHT_CELLS = 0.95
_RESTART_CHANCE = 0.004


class _MeadowTool(CrowdTool):
    def scene(self) -> tuple[Kinds, dict[str, Cell]]:
        return scenes.meadow(), {}

    def guesses(self, atlas: Atlas, width: float, guessers: NDArray[np.int32], other: int) -> list[Sprites]:
        """Where each expects another unit to be."""
        places = self.crowd.positions
        bodies = self.crowd.bodies
        guesses = np.array([behaviours.predicted(bodies, unit, other) for unit in guessers]).reshape(-1, 2)
        return [
            segments(atlas, np.broadcast_to(places[other], guesses.shape), guesses, width, _FAINT),
            *art.dots(atlas, guesses, 0.36, palette.CREAM),
        ]


class SeekTool(_MeadowTool):
    title = "Seek"
    short = "Seek"
    icon = "\uf05b"
    hint = "Drag the flag. Seekers never brake, so they overshoot. Lower the force, or go kinematic."
    about = "Each wants full speed straight at the flag. Its force is that wish less the velocity that it has."
    shown = ("seek", "separate", "avoid")
    legend = (*keys(*shown), VELOCITY)
    force = 5.0

    def scene(self) -> tuple[Kinds, dict[str, Cell]]:
        return scenes.meadow(), {"goal": (16, 10)}

    def populate(self) -> None:
        self.spawn(self.free_points(4))

    def direct(self) -> None:
        self.send_back(self.rng.random(len(self.crowd)) < _RESTART_CHANCE)
        self.crowd.seek(self.everyone, self.flag)

    def send_back(self, done: NDArray[np.bool_]) -> None:
        """Those near the flag that are done start again from somewhere else."""
        done &= np.hypot(*(self.crowd.positions - self.flag).T) < 2
        self.crowd.remove(done)
        self.spawn(self.free_points(int(np.sum(done))))


class ArriveTool(SeekTool):
    title = "Arrive"
    short = "Arrive"
    icon = "\uf11e"
    hint = "Drag the flag. Inside the ring the arrow turns round, and the unit brakes to a stop."
    about = "Seek, but the wanted speed falls with the distance. With less force, the ring grows."
    shown = ("arrive", "separate", "avoid")
    legend = (*keys(*shown), VELOCITY)

    def direct(self) -> None:
        self.send_back(np.hypot(*self.crowd.velocities.T) < 0.15)
        self.crowd.arrive(self.everyone, self.flag)

    def aids(self, atlas: Atlas, width: float) -> list[Sprites]:
        radius = self.speed * behaviours.slowing_seconds(self.crowd.bodies, 0)
        return [] if self.crowd.kinematic else boundary(atlas, self.flag, radius, width, palette.CREAM)


class FleeTool(SeekTool):
    title = "Flee"
    short = "Flee"
    icon = "\uf70c"
    hint = "Drag the flag into their way. Inside the ring, fleeing gets the force budget before seeking."
    about = "Seek turned round: full speed away from a threat. It outranks the errand, which gets what force is left."
    shown = ("flee", "seek", "separate")
    legend = keys(*shown)
    force = 12.0
    wary_cells = 5.0

    def populate(self) -> None:
        points = self.free_points(12)
        self._targets = np.stack([np.resize([2.0, 30.0], len(points)), points[:, 1].clip(3, 17)], axis=1)
        self.spawn(points)

    def direct(self) -> None:
        """Their errand is to cross the map from side to side."""
        there = np.abs(self.crowd.positions[:, 0] - self._targets[:, 0]) < 1.5
        self._targets[there, 0] = self.size[0] - self._targets[there, 0]
        self._targets[there, 1] = self.rng.uniform(3, 17, there.sum())
        self.crowd.seek(self.everyone, self._targets)
        self.crowd.flee(self.everyone, self.flag, within=self.wary_cells, weight=0.6)

    def controls(self) -> None:
        super().controls()
        tip = "How near the threat must be."
        self.wary_cells = widgets.slider("Ring", self.wary_cells, (1, 10), "%.1f cells", tip) or self.wary_cells

    def aids(self, atlas: Atlas, width: float) -> list[Sprites]:
        return boundary(atlas, self.flag, self.wary_cells, width, FORCE_COLOURS["flee"])


class PursueTool(_MeadowTool):
    title = "Pursue"
    short = "Pursue"
    icon = "\uf140"
    hint = "The knight aims where the runner will be, and the ogre where it is. Count who catches it."
    about = "Pursuit looks ahead by the distance over its own speed, and cuts the corner. All three are equally fast."
    shown = ("pursue", "seek")
    legend = (*keys("pursue", "seek"), (palette.CREAM, "The knight's guess"))
    force = 14.0
    _RUNNER, _PURSUER, _SEEKER = range(3)

    def populate(self) -> None:
        self.spawn(np.array([[16.0, 3.0], [14.0, 16.0], [18.0, 16.0]]))
        self.catches = {self._PURSUER: 0, self._SEEKER: 0}

    def direct(self) -> None:
        crowd = self.crowd
        places = self.crowd.positions
        for chaser in self.catches:
            if np.hypot(*(places[chaser] - places[self._RUNNER])) < _CAUGHT_CELLS and len(home := self.free_points(1)):
                self.catches[chaser] += 1
                crowd.remove(chaser)
                self.spawn(home)
        middle = np.array(self.size) / 2
        half = np.array([12, 7])
        across, down = (places[self._RUNNER] - middle) / half
        angle = np.arctan2(down, across) + 0.4
        crowd.seek(self._RUNNER, middle + half * (np.cos(angle), np.sin(angle)))
        crowd.pursue(self._PURSUER, self._RUNNER)
        crowd.seek(self._SEEKER, places[self._RUNNER])

    def looks(self) -> dict[str, NDArray[np.int32]]:
        return {"fast": self.everyone[:1], "heavy": self.everyone[2:]}

    def figures(self) -> Table:
        return [("Catches: pursuing, seeking", ", ".join(map(str, self.catches.values())))]

    def aids(self, atlas: Atlas, width: float) -> list[Sprites]:
        return self.guesses(atlas, width, self.everyone[1:2], self._RUNNER)


class EvadeTool(_MeadowTool):
    title = "Evade"
    short = "Evade"
    icon = "\uf554"
    hint = "The ogre hunts the nearest. Inside its ring they run from where it will be. Paint them a trap."
    about = (
        "Flee from a guess at the hunter's next place, so that a unit steps out of its way and not just ahead of it."
    )
    shown = ("evade", "wander", "avoid")
    legend = (*keys(*shown), (palette.CREAM, "Their guesses"))
    force = 14.0
    _WARY_CELLS = 5.0

    def populate(self) -> None:
        (self._hunter,), self._prey = self.spawn(np.array([[16.0, 10.0]]), 0.75), self.spawn(self.free_points(9))
        self.crowd.wander(self._prey, weight=0.25)
        self.crowd.evade(self._prey, self._hunter, within=self._WARY_CELLS)

    def _gaps(self) -> Point:
        return np.hypot(*(self.crowd.positions[self._prey] - self.crowd.positions[self._hunter]).T)

    def direct(self) -> None:
        self.crowd.pursue(self._hunter, self._prey[self._gaps().argmin()])

    def looks(self) -> dict[str, NDArray[np.int32]]:
        return {"heavy": self.everyone[:1], "fast": self._prey}

    def figures(self) -> Table:
        return [("Nearest to the ogre", f"{self._gaps().min():.1f} cells")]

    def aids(self, atlas: Atlas, width: float) -> list[Sprites]:
        ring = boundary(atlas, self.crowd.positions[self._hunter], self._WARY_CELLS, width, FORCE_COLOURS["evade"])
        return [*ring, *self.guesses(atlas, width, self._prey[self._gaps() < self._WARY_CELLS], self._hunter)]


class WanderTool(_MeadowTool):
    title = "Wander"
    short = "Wander"
    icon = "\uf074"
    hint = "Each chases a dot that jitters round a circle ahead of it. Press R: the same seed, the same start."
    about = "A random heading every tick would shake. A point that drifts round a circle gives long, smooth curves."
    shown = ("wander", "avoid", "separate")
    legend = keys(*shown)
    speed = 3.0

    def populate(self) -> None:
        self.crowd.wander(self.spawn(self.free_points(6, np.array(self.size) / 2, 250)))

    def aids(self, atlas: Atlas, width: float) -> list[Sprites]:
        facings = self.crowd.facings
        centres = self.crowd.positions + behaviours.WANDER_AHEAD * facings
        ahead, aside = behaviours.wander_point(self.crowd.bodies.wander_angle[self.everyone])  # type: ignore[arg-type]
        rim = (facings @ (1, 1j)) * (ahead + 1j * aside)
        dots = centres + np.stack([rim.real, rim.imag], axis=1)
        return [
            rings(atlas, centres, behaviours.WANDER_RADIUS, palette.CREAM, 0.06),
            segments(atlas, self.crowd.positions, dots, width * 0.7, _FAINT),
            *art.dots(atlas, dots, 0.32, FORCE_COLOURS["wander"]),
        ]


class FeelerTool(CrowdTool):
    title = "Feelers"
    short = "Feelers"
    icon = "\uf1eb"
    hint = "Paint rocks in their way. A feeler that touches one turns red, and pushes the unit off."
    about = "Three rays that grow with speed. Avoiding has first call on the budget. Without it, walls still hold."
    shown = ("avoid", "wander", "separate")
    legend = (*keys(*shown), (palette.WHITE, "Feeler"))
    force = 22.0
    weight = 1.0

    def scene(self) -> tuple[Kinds, dict[str, Cell]]:
        return scenes.boulders(), {}

    def populate(self) -> None:
        self.crowd.wander(self.spawn(self.free_points(8)))

    def direct(self) -> None:
        self.crowd.set_weight(self.everyone, "avoid", self.weight)

    def controls(self) -> None:
        super().controls()
        weight = widgets.slider("Weight", self.weight, (0, 3), "%.1f", "At 0 they run into walls and slide along.")
        self.weight = self.weight if weight is None else weight

    def aids(self, atlas: Atlas, width: float) -> list[Sprites]:
        bodies = self.crowd.bodies
        graph = self.terrain.grid._ground.graph
        rays = []
        for unit, (x, y) in enumerate(self.crowd.positions.tolist()):
            ahead_x, ahead_y = (self.crowd.facings[unit] * behaviours.feeler_cells(bodies, unit)).tolist()
            for dx, dy in (behaviours.feeler(side, ahead_x, ahead_y) for side in (-1, 0, 1)):
                share = free_share(graph, x, y, dx, dy)
                rays.append((x, y, x + share * dx, y + share * dy, share))
        starts, ends, shares = np.hsplit(np.array(rays), [2, 4])
        touching = shares[:, 0] < 1
        red = FORCE_COLOURS["avoid"]
        lines = segments(atlas, starts, ends, width * 0.8, np.where(touching, tint(red), tint(palette.WHITE)))
        return [lines, *art.dots(atlas, ends[touching], 0.26, red)]
