"""The Python side of the particle system, for sparks and dust."""

import numpy as np
from numpy.typing import ArrayLike

from game.render.kernels.particles import MAX_PARTICLES, burst, new_particle_pool, put_particles
from game.render.kernels.sprite_buffer import Rows, new_sprite_buffer


class Particles:
    """A fixed pool of particles. When it is full, new particles replace the oldest."""

    def __init__(self, random: np.random.Generator) -> None:
        self.pool = new_particle_pool(int(random.integers(2**62)))
        self._sheet = new_sprite_buffer(MAX_PARTICLES)

    def clear(self) -> None:
        self.pool.left_seconds[:] = 0

    def burst(self, positions: ArrayLike, count: int, frame: int, colour: int, size: float, seconds: float) -> None:
        """Throw `count` particles outwards from every row (x, y) of `positions`."""
        origins = np.array(positions, float, order="C").reshape(-1, 2)
        burst(self.pool, origins, int(count), int(frame), int(colour), float(size), float(seconds))

    def advance(self, seconds: float) -> Rows:
        """Move the particles on by `seconds`, and return their sprites."""
        return self._sheet.collect(put_particles, self.pool, float(seconds))
