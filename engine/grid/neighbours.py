"""Neighbour tables: which cells a step can reach, as offsets into a padded, flattened grid."""

import math

import numpy as np

from engine.kernels import Bundle, Floats, Longs

DIRECTIONS = 8
GROUP_SIZE = 4
"""Directions come in two groups of this size. A group's steps are equally long, so a search prices them once."""


class Neighbours(Bundle):
    """Each array has one entry per direction. A grid with fewer than eight leaves the spare offsets at 0."""

    offset: Longs
    length: Floats
    flank: Longs
    """A diagonal passes between the cells at `flank` and `offset - flank`, which must be passable. It is 0 for other
    steps.
    """


def square_neighbours(stride: int) -> Neighbours:
    """Eight directions with no corner cutting: the straight ones, then the diagonals, each in row-major order."""
    steps = [(0, -1), (-1, 0), (1, 0), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1)]
    return Neighbours(
        offset=np.array([dy * stride + dx for dx, dy in steps]),
        length=np.array([math.hypot(dx, dy) for dx, dy in steps]),
        flank=np.array([dx if dy else 0 for dx, dy in steps]),
    )
