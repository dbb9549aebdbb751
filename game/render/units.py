"""Sprites for units: a world's attackers, and any others."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.kernels import Ints, ints
from engine.sim.unit_table import DEAD
from engine.sim.world import World
from game.render.camera import Camera
from game.render.kernels.figures import (
    LEAST_ANIMATED_ZOOM,
    SEAT_X,
    SEAT_Y,
    Figures,
    append_figures,
    new_depths,
    new_figures,
    put_figures,
    put_footing,
)
from game.render.kernels.sprite_buffer import Art, Rows, View, new_sheet
from game.render.kernels.troops import dress_troops, find_stacks

_MOST_COUNTS = 24
_SIGHT_MARGIN = 2

_Array = NDArray[Any]


def living(world: World) -> _Array:
    return np.flatnonzero(world.troops.state[: world.troops.count] > DEAD)


def places(world: World, ids: _Array, blend: float) -> tuple[_Array, _Array]:
    """Where living attackers are drawn, between the last two ticks."""
    troops = world.troops
    seats = ids % len(SEAT_X)
    x, y = troops.last_x[ids], troops.last_y[ids]
    return x + (troops.x[ids] - x) * blend + SEAT_X[seats], y + (troops.y[ids] - y) * blend + SEAT_Y[seats]


def look_through(view: View, camera: Camera) -> None:
    view.left, view.top, view.right, view.bottom = camera.visible(_SIGHT_MARGIN)
    view.zoom = camera.zoom


class Cast:
    """The figures of a panel. Fill it once a tick; each frame then poses them afresh.

    Units that are not a world's attackers come from `new_figures`, which takes plain arrays.
    """

    def __init__(self) -> None:
        self._footing = new_sheet()
        self._bodies = new_sheet()
        self.figures = new_figures(0, (), ())
        self._depths = new_depths(0)
        self.grouped = False
        """Whether any attacker shares a plan."""

    def fill(self, world: World | None, frames: Ints, others: Figures | None = None) -> None:
        """A world's attackers, with `frames` by type, take the rows of their ids. The `others` follow."""
        needed = (len(world.troops.x) if world else 0) + (others.count if others else 0)
        if needed > len(self.figures.x):
            self.figures = new_figures(0, np.zeros(needed + 64), 0)
            self._depths = new_depths(needed + 64)
        if world:
            self.grouped = dress_troops(self.figures, world, frames)
        else:
            self.figures.count = 0
            self.grouped = False
        if others:
            append_figures(self.figures, others)

    def footing(self, art: Art, view: View) -> Rows:
        """Graves and group rings, which go beneath any marks."""
        return self._footing.written(put_footing, art, view, self.figures)

    def bodies(self, art: Art, view: View) -> Rows:
        return self._bodies.written(put_figures, art, view, self.figures, self._depths)


class Stacks:
    def __init__(self) -> None:
        self._rows = np.zeros((_MOST_COUNTS, 3))
        self._by_cell = ints(0)

    def find(self, world: World, view: View) -> list[list[float]]:
        """The largest stacks in sight as (x, y, units), for labels. Those too close for a label each count as one."""
        if view.zoom < 2 * LEAST_ANIMATED_ZOOM:
            return []
        if len(self._by_cell) != len(world.site.kind):
            self._by_cell = ints(len(world.site.kind))
        return self._rows[: find_stacks(self._rows, world, view, self._by_cell)].tolist()
