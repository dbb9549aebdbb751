"""Builds the sprites of units, whether they are a world's attackers or come from plain arrays."""

import numpy as np

from engine.kernels import Ints, ints
from engine.sim.world import World
from game.render.camera import Camera
from game.render.kernels.figure_layers import put_figures, put_ground_marks, put_heroes
from game.render.kernels.figures import (
    FALLEN,
    MIN_ANIMATED_ZOOM,
    Figures,
    new_depth_sorter,
    new_figures,
)
from game.render.kernels.sprite_buffer import Art, Rows, View, new_sprite_buffer
from game.render.kernels.troops import Armament, arm_figures, fill_attacker_figures, find_stacks

_MAX_STACK_LABELS = 24
_VIEW_MARGIN_CELLS = 2
_SPARE_ROWS = 64
"""The arrays get some spare rows, so that they need not grow for every unit that is dropped."""
_PICK_RADIUS_CELLS = 0.9
_BODY_ABOVE_CELLS = 0.15


def copy_camera_to_view(view: View, camera: Camera) -> None:
    """Copy the camera's visible cells and zoom into a view."""
    view.left, view.top, view.right, view.bottom = camera.visible(_VIEW_MARGIN_CELLS)
    view.zoom = camera.zoom


class UnitRenderer:
    """The figures of one panel.

    Fill it once per tick, and ask for its sprites in each frame. Units that are not a world's attackers come from
    `new_figures`, which takes plain arrays, and are given to `use`.
    """

    def __init__(self) -> None:
        self._ground_sheet = new_sprite_buffer()
        self._body_sheet = new_sprite_buffer()
        self._hero_sheet = new_sprite_buffer()
        self.figures = new_figures(0, (), ())
        self._sorter = new_depth_sorter(0)
        self.grouped = False
        """Whether any attacker shares a plan."""

    def use(self, figures: Figures) -> None:
        """Draw these figures from now on."""
        self.figures = figures
        self._sorter = new_depth_sorter(len(figures.x))

    def fill(self, world: World, frames: Ints) -> None:
        """Put a world's attackers in the rows of their ids. `frames` is indexed by unit type."""
        if len(world.troops.x) > len(self.figures.x):
            self.use(new_figures(0, np.zeros(len(world.troops.x) + _SPARE_ROWS), 0))
        self.grouped = fill_attacker_figures(self.figures, world, frames)

    def arm(self, world: World, armament: Armament) -> None:
        """Give the attackers their bows, picks and catapults. This follows `fill`, if any unit type has one."""
        arm_figures(self.figures, world, armament)

    def unit_at(self, x: float, y: float, landed: int) -> int | None:
        """Return the living unit that is drawn at a map position, among the first `landed`, or None."""
        figures = self.figures
        rows = np.flatnonzero(figures.pose[: min(landed, figures.count)] > FALLEN)
        distance = np.hypot(figures.x[rows] - x, figures.y[rows] - _BODY_ABOVE_CELLS - y)
        return int(rows[distance.argmin()]) if distance.min(initial=np.inf) < _PICK_RADIUS_CELLS else None

    def ground_sprites(self, art: Art, view: View) -> Rows:
        """Return the graves and group rings, which go beneath any debug marks."""
        return self._ground_sheet.collect(put_ground_marks, art, view, self.figures)

    def body_sprites(self, art: Art, view: View) -> Rows:
        """Return the units with their shadows and health bars."""
        return self._body_sheet.collect(put_figures, art, view, self.figures, self._sorter)

    def hero_sprites(self, art: Art, view: View) -> Rows:
        """Return the heroes, which go on top of the other units and of the effects."""
        return self._hero_sheet.collect(put_heroes, art, view, self.figures)


class StackFinder:
    """Finds the cells that hold several units, so that they can be labelled with a count."""

    def __init__(self) -> None:
        self._rows = np.zeros((_MAX_STACK_LABELS, 3))
        self._by_cell = ints(0)

    def find(self, world: World, view: View) -> list[list[float]]:
        """Return the largest stacks in view as (x, y, units). Stacks too close for a label each are merged."""
        if view.zoom < MIN_ANIMATED_ZOOM:
            return []
        if len(self._by_cell) != len(world.site.kind):
            self._by_cell = ints(len(world.site.kind))
        return self._rows[: find_stacks(self._rows, world, view, self._by_cell)].tolist()
