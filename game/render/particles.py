"""Sparks and dust, in a fixed pool of arrays. When it is full, the oldest make way."""

import numpy as np
from numpy.typing import ArrayLike

from game.render.kernels.particles import POOL, burst, new_motes, put_motes
from game.render.kernels.sprite_buffer import Rows, new_sheet


class Particles:
    def __init__(self, random: np.random.Generator) -> None:
        self.motes = new_motes(int(random.integers(2**62)))
        self._sheet = new_sheet(POOL)

    def clear(self) -> None:
        self.motes.left_seconds[:] = 0

    def burst(self, places: ArrayLike, each: int, frame: int, colour: int, size: float, seconds: float) -> None:
        """Throw `each` particles outwards from every row (x, y)."""
        origins = np.array(places, float, order="C").reshape(-1, 2)
        burst(self.motes, origins, int(each), int(frame), int(colour), float(size), float(seconds))

    def advance(self, seconds: float) -> Rows:
        return self._sheet.written(put_motes, self.motes, float(seconds))
