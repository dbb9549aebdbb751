"""The steps worth trying where every cell costs the same.

Many equally short paths differ only in the order of their steps. Keeping those that go diagonally as early as they
can loses no distance, and A* then offers most cells once, not three times.
"""

import functools

import numpy as np

from engine.grid.layouts import Layout
from engine.grid.neighbours import DIRECTIONS
from engine.kernels import Bytes

MASKS = 1 << DIRECTIONS


@functools.cache
def successor_table() -> Bytes:
    """At `arrival * MASKS + legal moves`, the moves to try. Arrival DIRECTIONS is a search's first cell."""
    steps = Layout().directions
    bit = {step: 1 << k for k, step in enumerate(steps)}
    legal = np.arange(MASKS)
    wanted = np.full((DIRECTIONS + 1, MASKS), MASKS - 1)
    for k, (dx, dy) in enumerate(steps):
        wanted[k] = bit[dx, dy] | bit.get((dx, 0), 0) | bit.get((0, dy), 0)
        if dx and dy:
            continue
        # A straight step that has just passed a corner must also try turning round it.
        for side_x, side_y in ((dy, dx), (-dy, -dx)):
            passed_a_corner = (legal & bit[side_x - dx, side_y - dy]) == 0
            wanted[k, passed_a_corner] |= bit[side_x, side_y] | bit[side_x + dx, side_y + dy]
    return (wanted & legal).astype(np.uint8).ravel()
