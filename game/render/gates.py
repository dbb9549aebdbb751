"""Finds a world's gates, and builds the sprites of their doors."""

import numpy as np

from assets_code.walls import join_masks, runs_north_south
from engine.kernels import ints
from engine.sim.world import World
from game.render.kernels.figures import Figures
from game.render.kernels.gates import Gates, put_doors
from game.render.kernels.sprite_buffer import Art, View, new_sprite_buffer
from game.render.sprite_set import SpriteSet
from game.render.sprites import NO_SPRITES, Sprites


class GateRenderer:
    """The doors of one panel's gates. The gateways are drawn with the walls."""

    def __init__(self) -> None:
        self._sheet = new_sprite_buffer()
        self._gates = Gates(ints(0), ints((0, 0)), np.zeros(0))

    def find(self, world: World, sprite_set: SpriteSet) -> None:
        """List the gates again after the map has changed. Those that were open stay open."""
        old = self._gates
        if not len(old.cell) and not sprite_set.is_gate.any():
            return
        kinds = world.site.kind
        cells = np.flatnonzero(sprite_set.is_gate[kinds]).astype(np.int32)
        masks = join_masks(sprite_set.is_wall[kinds].reshape(-1, world.site.graph.stride)).ravel()[cells]
        frames = sprite_set.doors[kinds[cells], runs_north_south(masks).astype(int)]
        self._gates = Gates(cells, frames, np.isin(cells, old.cell[old.opening > 0]).astype(float))

    def advance(self, world: World, art: Art, view: View, figures: Figures, seconds: float) -> Sprites:
        """Swing the doors for `seconds`, and return their sprites."""
        if not len(self._gates.cell):
            return NO_SPRITES
        return self._sheet.collect(put_doors, art, view, world.site, self._gates, figures, float(seconds))
