"""Chunks that a fall throws. They jostle in pymunk, seen from above, and bounce on a height of their own."""

import math
from collections import deque

import numpy as np
import pymunk
import pymunk.batch

from engine.kernels import ints
from game.render.kernels.particles import RUBBLE_SECONDS, Chunks, put_chunks
from game.render.kernels.sprite_buffer import Rows, new_sheet

MOST_CHUNKS = 64
_SETTLING_SECONDS = 1.3
"""By then a chunk has lost 99% of its speed."""
_FIELDS = pymunk.batch.BodyFields.BODY_ID | pymunk.batch.BodyFields.POSITION | pymunk.batch.BodyFields.ANGLE


class Rubble:
    """The bodies are made once and stay in the space. Those not in use wait off the map."""

    def __init__(self, random: np.random.Generator) -> None:
        self._random = random
        self._seconds = 0.0
        self._thrown_seconds = -math.inf
        self._next = 0
        self._space = pymunk.Space()
        self._space.damping = 0.03
        self._space.collision_slop = 0.02
        self._buffer = pymunk.batch.Buffer()
        self._sheet = new_sheet(MOST_CHUNKS)
        self._bodies = sorted((pymunk.Body(1, 0.02) for _ in range(MOST_CHUNKS)), key=lambda body: body.id)
        for slot, body in enumerate(self._bodies):
            self._park(slot)
            shape = pymunk.Circle(body, 0.13)
            shape.elasticity = shape.friction = 0.6
            self._space.add(body, shape)
        self._in_use: deque[int] = deque(maxlen=MOST_CHUNKS)
        born = np.full(MOST_CHUNKS, -math.inf)
        size = np.zeros(MOST_CHUNKS)
        self._chunks = Chunks(np.zeros(3 * MOST_CHUNKS), born, size, ints(MOST_CHUNKS), np.zeros(MOST_CHUNKS, np.int64))
        self._nothing = self._sheet.rows[:0]

    def __len__(self) -> int:
        return int((self._seconds - self._chunks.born < RUBBLE_SECONDS).sum())

    def clear(self) -> None:
        self._chunks.born[:] = self._thrown_seconds = -math.inf

    def _park(self, slot: int) -> None:
        self._bodies[slot].position = (slot, -100)
        self._bodies[slot].velocity = (0, 0)

    def throw(self, x: float, y: float, span: float, frames: list[int], colour: int) -> None:
        """A chunk for each frame, from a square of this span round (x, y)."""
        chunks = self._chunks
        self._thrown_seconds = self._seconds
        while self._in_use and self._seconds - chunks.born[self._in_use[0]] >= RUBBLE_SECONDS:
            self._park(self._in_use.popleft())
        for frame, (dx, dy, spin, bulk) in zip(
            frames, self._random.uniform(-1, 1, (len(frames), 4)).tolist(), strict=True
        ):
            slot = self._next
            self._next = (self._next + 1) % MOST_CHUNKS
            body = self._bodies[slot]
            body.position = (x + dx * span / 3, y + dy * span / 3)
            body.velocity = (dx * 5, dy * 5)
            body.angular_velocity = spin * 16
            chunks.born[slot] = self._seconds
            chunks.size[slot] = 0.36 + 0.1 * bulk
            chunks.frame[slot] = frame
            chunks.tint[slot] = colour
            self._in_use.append(slot)

    def advance(self, seconds: float) -> Rows:
        age = self._seconds - self._thrown_seconds
        self._seconds = self._seconds + seconds
        if age >= RUBBLE_SECONDS:
            return self._nothing
        if age < _SETTLING_SECONDS:
            if seconds > 0:
                self._space.step(seconds)
            self._buffer.clear()
            pymunk.batch.get_space_bodies(self._space, _FIELDS, self._buffer)
            by_id = np.frombuffer(self._buffer.int_buf(), np.uintp).argsort()  # pymunk promises no order.
            self._chunks.pose[:] = np.frombuffer(self._buffer.float_buf(), float).reshape(-1, 3)[by_id].ravel()
        return self._sheet.written(put_chunks, self._chunks, self._seconds)
