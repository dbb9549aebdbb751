"""The maps that the tools open on. Each is an array of cell kinds, indexed [y, x]."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from game.lab.terrain import OPEN, SLOW, SOLID, WALL, Kinds

_ROOM_CELLS = 4
"""The distance from one of the labyrinth's walls to the next."""


def _patches(width: int, height: int, *blobs: tuple[int, float, float, float, float]) -> Kinds:
    """Return open ground with wobbly ovals on it. Each blob is (kind, x, y, x radius, y radius)."""
    y, x = np.indices((height, width))
    kinds = np.full((height, width), OPEN, np.uint8)
    for kind, centre_x, centre_y, radius_x, radius_y in blobs:
        dx, dy = (x - centre_x) / radius_x, (y - centre_y) / radius_y
        kinds[np.hypot(dx, dy) < 1 + 0.14 * np.sin(3 * np.arctan2(dy, dx) + centre_x)] = kind
    return kinds


def _noise(width: int, height: int, grain: int, seed: int) -> NDArray[np.float32]:
    """Return smooth random values, with features about `grain` cells wide."""
    coarse = np.random.default_rng(seed).random((height // grain + 2, width // grain + 2), np.float32)
    return np.asarray(Image.fromarray(coarse).resize((width, height), Image.Resampling.BICUBIC))


def dead_end() -> Kinds:
    """A yard that opens toward the start, and lures a search in. All the ground costs the same, as jump points need."""
    kinds = _patches(
        48, 30, (SOLID[1], 36, 29, 10, 7), (SOLID[0], 35, 6, 2.5, 2.5), (SOLID[1], 11, 25, 4, 2), (SOLID[0], 5, 1, 6, 4)
    )
    kinds[8:22, 27] = WALL
    kinds[8, 17:27] = WALL
    kinds[21, 17:27] = WALL
    return kinds


def countryside(width: int, height: int) -> Kinds:
    """Lakes, ridges and woods."""
    kinds = np.full((height, width), OPEN, np.uint8)
    kinds[_noise(width, height, 9, 1) > 0.76] = SLOW[0]
    kinds[_noise(width, height, 6, 2) > 0.8] = SOLID[0]
    kinds[_noise(width, height, 15, 7) > 0.74] = SOLID[1]
    return kinds


def fort() -> Kinds:
    """A walled yard with two gates, beyond a lake and a wood."""
    kinds = _patches(
        44, 30, (SOLID[1], 14, 9, 4, 6), (SLOW[0], 16, 22, 5, 4), (SOLID[0], 42, 29, 5, 4), (SLOW[1], 26, 3, 4, 2)
    )
    kinds[8:22, [27, 39]] = WALL
    kinds[[8, 21], 27:40] = WALL
    kinds[16:19, 27] = OPEN
    kinds[8, 33:36] = OPEN
    return kinds


def wide_gap() -> Kinds:
    """A ridge with a pass in it, off to one side, so that every shortest path hugs the same corner."""
    kinds = _patches(40, 44, (SLOW[0], 39, 1, 7, 4), (SLOW[0], 39, 43, 6, 4))
    kinds[19:25, :19] = SOLID[0]
    kinds[19:25, 33:] = SOLID[0]
    return kinds


def meadow() -> Kinds:
    """Open ground, with a little scenery at the edges."""
    return _patches(32, 20, (SLOW[0], 0, 19, 4, 3), (SOLID[1], 31, 0, 3, 2), (SLOW[0], 30, 19, 3, 2))


def boulders() -> Kinds:
    """Open ground with round rocks to steer between."""
    spots = ((8, 5, 1.6), (9, 13, 1.8), (15, 9, 1.7), (16, 17, 1.3), (17, 2, 1.3), (22, 6, 1.6), (23, 14, 1.8))
    return _patches(32, 20, *((SOLID[0], x, y, radius, radius) for x, y, radius in spots))


def bends() -> Kinds:
    """Two walls to wind round, and a wood between them."""
    kinds = _patches(32, 20, (SLOW[0], 16, 2, 3, 3), (SOLID[1], 2, 19, 4, 2))
    kinds[:12, 10] = WALL
    kinds[8:, 21] = WALL
    return kinds


def river(columns: slice, bridges: tuple[int, ...]) -> Kinds:
    """A river down the given columns, with a bridge at each of the rows in `bridges`."""
    kinds = _patches(32, 26, (SLOW[0], 31, 0, 4, 3), (SLOW[0], 30, 25, 4, 2))
    kinds[:, columns] = SOLID[1]
    kinds[bridges, columns] = OPEN
    return kinds


def causeway(width: int) -> Kinds:
    """Two shores, and a way this many cells wide across the water between them."""
    kinds = _patches(32, 20, (SLOW[0], 0, 19, 4, 3), (SLOW[0], 31, 0, 3, 2))
    kinds[:, 11:21] = SOLID[1]
    top = 10 - width // 2
    kinds[top : top + width, 11:21] = OPEN
    return kinds


def labyrinth(columns: int = 12, rows: int = 8) -> Kinds:
    """Rooms joined by a depth-first walk, and a few halls that give long views."""
    kinds = np.full((rows * _ROOM_CELLS + 1, columns * _ROOM_CELLS + 1), WALL, np.uint8)
    rng = np.random.default_rng(4)
    stack = [(0, 0)]
    seen = {(0, 0)}
    while stack:
        x, y = stack[-1]
        neighbours = ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1))
        unvisited = [
            (next_x, next_y)
            for next_x, next_y in neighbours
            if 0 <= next_x < columns and 0 <= next_y < rows and (next_x, next_y) not in seen
        ]
        if not unvisited:
            stack.pop()
            continue
        next_x, next_y = unvisited[rng.integers(len(unvisited))]
        kinds[
            min(y, next_y) * _ROOM_CELLS + 1 : (max(y, next_y) + 1) * _ROOM_CELLS,
            min(x, next_x) * _ROOM_CELLS + 1 : (max(x, next_x) + 1) * _ROOM_CELLS,
        ] = OPEN
        stack.append((next_x, next_y))
        seen.add((next_x, next_y))
    kinds[13:20, 21:28] = OPEN
    kinds[21:28, 5:12] = OPEN
    kinds[5:12, 37:44] = OPEN
    return kinds
