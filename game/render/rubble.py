"""The rubble thrown by a falling wall or building.

pymunk moves the pieces in the plane of the map. Their bounce is only drawn, and is not simulated.
"""

import math
from collections import deque

import numpy as np
import pymunk
import pymunk.batch

from engine.kernels import ints
from game.render.kernels.particles import RUBBLE_SECONDS, RubblePieces, put_rubble
from game.render.kernels.sprite_buffer import Rows, new_sprite_buffer

MAX_RUBBLE_PIECES = 64
_SETTLING_SECONDS = 1.3
"""By then a chunk has lost 99% of its speed."""
_FIELDS = pymunk.batch.BodyFields.BODY_ID | pymunk.batch.BodyFields.POSITION | pymunk.batch.BodyFields.ANGLE


class Rubble:
    """A fixed pool of rubble. The physics bodies are made once and stay in the space; unused ones wait off the map."""

    def __init__(self, random: np.random.Generator) -> None:
        self._random = random
        self._seconds = 0.0
        self._thrown_seconds = -math.inf
        self._next_slot = 0
        self._space = pymunk.Space()
        self._space.damping = 0.03
        self._space.collision_slop = 0.02
        self._buffer = pymunk.batch.Buffer()
        self._sheet = new_sprite_buffer(MAX_RUBBLE_PIECES)
        self._bodies = sorted((pymunk.Body(1, 0.02) for _ in range(MAX_RUBBLE_PIECES)), key=lambda body: body.id)
        for slot, body in enumerate(self._bodies):
            self._park(slot)
            shape = pymunk.Circle(body, 0.13)
            shape.elasticity = 0.6
            shape.friction = 0.6
            self._space.add(body, shape)
        self._in_use: deque[int] = deque(maxlen=MAX_RUBBLE_PIECES)
        thrown_at_seconds = np.full(MAX_RUBBLE_PIECES, -math.inf)
        size = np.zeros(MAX_RUBBLE_PIECES)
        self._pieces = RubblePieces(
            np.zeros(3 * MAX_RUBBLE_PIECES),
            thrown_at_seconds,
            size,
            ints(MAX_RUBBLE_PIECES),
            np.zeros(MAX_RUBBLE_PIECES, np.int64),
        )
        self._no_sprites = self._sheet.rows[:0]

    def __len__(self) -> int:
        return int((self._seconds - self._pieces.thrown_at_seconds < RUBBLE_SECONDS).sum())

    def clear(self) -> None:
        self._pieces.thrown_at_seconds[:] = -math.inf
        self._thrown_seconds = -math.inf

    def _park(self, slot: int) -> None:
        self._bodies[slot].position = (slot, -100)
        self._bodies[slot].velocity = (0, 0)

    def throw(self, x: float, y: float, size_cells: float, frames: list[int], colour: int) -> None:
        """Throw one piece for each atlas frame in `frames`, from a square `size_cells` wide round (x, y)."""
        pieces = self._pieces
        self._thrown_seconds = self._seconds
        while self._in_use and self._seconds - pieces.thrown_at_seconds[self._in_use[0]] >= RUBBLE_SECONDS:
            self._park(self._in_use.popleft())
        random_rows = self._random.uniform(-1, 1, (len(frames), 4)).tolist()
        for frame, (dx, dy, spin, size_variation) in zip(frames, random_rows, strict=True):
            slot = self._next_slot
            self._next_slot = (self._next_slot + 1) % MAX_RUBBLE_PIECES
            body = self._bodies[slot]
            body.position = (x + dx * size_cells / 3, y + dy * size_cells / 3)
            body.velocity = (dx * 5, dy * 5)
            body.angular_velocity = spin * 16
            pieces.thrown_at_seconds[slot] = self._seconds
            pieces.size[slot] = 0.36 + 0.1 * size_variation
            pieces.frame[slot] = frame
            pieces.tint[slot] = colour
            self._in_use.append(slot)

    def advance(self, seconds: float) -> Rows:
        """Move the rubble on by `seconds`, and return its sprites. The physics stops once it has settled."""
        age = self._seconds - self._thrown_seconds
        self._seconds += seconds
        if age >= RUBBLE_SECONDS:
            return self._no_sprites
        if age < _SETTLING_SECONDS:
            if seconds > 0:
                self._space.step(seconds)
            self._buffer.clear()
            pymunk.batch.get_space_bodies(self._space, _FIELDS, self._buffer)
            by_id = np.frombuffer(self._buffer.int_buf(), np.uintp).argsort()  # pymunk promises no order.
            self._pieces.pose[:] = np.frombuffer(self._buffer.float_buf(), float).reshape(-1, 3)[by_id].ravel()
        return self._sheet.collect(put_rubble, self._pieces, self._seconds)
