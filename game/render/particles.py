"""Sparks and dust, in a fixed pool of arrays. When it is full, the oldest make way."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from game.render.sprites import NO_SPRITES, Sprites, faded, sprites

POOL = 400
_DRAG_PER_SECOND = 4.0


class Particles:
    def __init__(self, random: np.random.Generator) -> None:
        self._random, self._next = random, 0
        self._place, self._velocity = np.zeros((2, POOL, 2))
        self._size, self._frame, self._left_seconds = np.zeros((3, POOL))
        self._life_seconds = np.ones(POOL)
        self._tint = np.zeros(POOL, np.uint32)

    def clear(self) -> None:
        self._left_seconds[:] = 0

    def burst(self, places: NDArray[Any], each: int, frame: int, colour: int, size: float, seconds: float) -> None:
        """Throw `each` particles outwards from every row (x, y)."""
        origins = np.repeat(places, each, axis=0)[: POOL // 4]
        count = len(origins)
        slots, self._next = (self._next + np.arange(count)) % POOL, (self._next + count) % POOL
        self._place[slots], self._velocity[slots] = origins, self._random.normal((0, -0.6), 2.0, (count, 2))
        self._size[slots], self._frame[slots] = size * self._random.uniform(0.6, 1.2, count), frame
        self._left_seconds[slots] = self._life_seconds[slots] = seconds * self._random.uniform(0.6, 1.2, count)
        self._tint[slots] = colour

    def advance(self, seconds: float) -> Sprites:
        self._left_seconds -= seconds
        live = np.flatnonzero(self._left_seconds > 0)
        if not len(live):
            return NO_SPRITES
        self._place += self._velocity * seconds
        self._velocity *= np.exp(-_DRAG_PER_SECOND * seconds)
        (x, y), left = self._place[live].T, self._left_seconds[live] / self._life_seconds[live]
        size = self._size[live] * (1.2 - 0.5 * left)
        return sprites(self._frame[live], x, y, size, None, faded(self._tint[live], left * 1.6), live + left)
