"""Chunks that a fall throws. They jostle in pymunk, seen from above, and bounce on a height of their own."""

from collections import deque

import numpy as np
import pymunk
import pymunk.batch

from game.render.sprites import NO_SPRITES, Sprites, faded, sprites

MOST_CHUNKS = 64
_LIFE_SECONDS = 3.0
_FIELDS = pymunk.batch.BodyFields.BODY_ID | pymunk.batch.BodyFields.POSITION | pymunk.batch.BodyFields.ANGLE
_CHUNK = np.dtype([("id", np.uintp), ("born", float), ("size", float), ("frame", int), ("tint", np.uint32)])


class Rubble:
    def __init__(self, random: np.random.Generator) -> None:
        self._random, self._seconds = random, 0.0
        self._space = pymunk.Space()
        self._space.damping, self._space.collision_slop = 0.03, 0.02
        self._buffer = pymunk.batch.Buffer()
        self._bodies: deque[tuple[pymunk.Body, pymunk.Shape]] = deque()
        self._chunks = np.zeros(0, _CHUNK)

    def __len__(self) -> int:
        return len(self._bodies)

    def clear(self) -> None:
        self._drop_oldest(len(self))

    def throw(self, x: float, y: float, span: float, frames: list[int], colour: int) -> None:
        """A chunk for each frame, from a square of this span round (x, y)."""
        thrown = []
        for frame, (dx, dy, spin, bulk) in zip(
            frames, self._random.uniform(-1, 1, (len(frames), 4)).tolist(), strict=True
        ):
            body, size = pymunk.Body(1, 0.02), 0.36 + 0.1 * bulk
            body.position, body.velocity = (x + dx * span / 3, y + dy * span / 3), (dx * 5, dy * 5)
            body.angular_velocity = spin * 16
            shape = pymunk.Circle(body, size * 0.35)
            shape.elasticity = shape.friction = 0.6
            self._space.add(body, shape)
            self._bodies.append((body, shape))
            thrown.append((body.id, self._seconds, size, frame, colour))
        self._chunks = np.concatenate([self._chunks, np.array(thrown, _CHUNK)])
        self._drop_oldest(max(len(self) - MOST_CHUNKS, 0))

    def _drop_oldest(self, count: int) -> None:
        for _ in range(count):
            self._space.remove(*self._bodies.popleft())
        self._chunks = self._chunks[count:]

    def advance(self, seconds: float) -> Sprites:
        self._seconds += seconds
        self._drop_oldest(int((self._chunks["born"] < self._seconds - _LIFE_SECONDS).sum()) if self._bodies else 0)
        if not self._bodies:
            return NO_SPRITES
        if seconds > 0:
            self._space.step(seconds)
        self._buffer.clear()
        pymunk.batch.get_space_bodies(self._space, _FIELDS, self._buffer)
        ids, chunks = np.frombuffer(self._buffer.int_buf(), np.uintp), self._chunks
        order = np.argsort(ids)
        rows = order[np.searchsorted(ids[order], chunks["id"])]
        x, y, angle = np.frombuffer(self._buffer.float_buf(), float).reshape(-1, 3)[rows].T
        age = self._seconds - chunks["born"]
        height = 4 * chunks["size"] * np.abs(np.sin(age * 8)) * np.exp(-4 * age)
        return sprites(
            chunks["frame"], x, y - height, chunks["size"], None, faded(chunks["tint"], _LIFE_SECONDS - age), angle
        )
