"""A spatial hash: points sorted into square bins, so that finding near ones does not mean trying all."""

import math

import numpy as np

from engine.kernels import NONE, Bundle, Ints, Longs, helper, inlined, ints, unsigned

_PROBE_STEP = 40_503
"""The step between probes. It is odd so that probing visits every entry, and large to leave a crowded row at once."""


class SpatialHash(Bundle):
    keys: Longs
    """An open-addressed table of the bins in use."""
    first: Ints
    """A bin's newest point, or NONE for an unused entry."""
    next: Ints
    """The next older point in the same bin."""
    side: float = 1.0
    mask: int = 0
    row_stride: int = 1
    """Bins are laid out in the table like a square map, which keeps neighbouring bins close together in memory."""


def new_spatial_hash(capacity: int) -> SpatialHash:
    size = 4 << capacity.bit_length()
    return SpatialHash(np.zeros(size, np.int64), ints(size), ints(capacity))


@helper
def clear_bins(bins: SpatialHash, side: float, points: int) -> None:
    """Empty the hash, and set it up for bins of this side and at most this many points."""
    size = 2
    while size < 2 * points:
        size *= 2
    bins.side = side
    bins.mask = size - 1
    bins.row_stride = int(math.sqrt(size)) | 1
    bins.first[:size] = NONE


@inlined
def bin_of(bins: SpatialHash, coordinate: float) -> int:
    return math.floor(coordinate / bins.side)


@inlined
def _key(column: int, row: int) -> int:
    return (row << 32) + column


@inlined
def bin_at(bins: SpatialHash, entry: int) -> tuple[int, int]:
    """The column and row of an entry in use."""
    row = (bins.keys[entry] + (1 << 31)) >> 32
    return bins.keys[entry] - _key(0, row), row


@inlined
def _find_entry(bins: SpatialHash, column: int, row: int) -> int:
    key = _key(column, row)
    entry = (column + row * bins.row_stride) & bins.mask
    while (bins.first[unsigned(entry)] != NONE) & (bins.keys[unsigned(entry)] != key):
        entry = (entry + _PROBE_STEP) & bins.mask
    return entry


@inlined
def add_point(bins: SpatialHash, point: int, x: float, y: float) -> None:
    column, row = bin_of(bins, x), bin_of(bins, y)
    entry = _find_entry(bins, column, row)
    bins.next[point] = bins.first[entry]
    bins.first[entry] = point
    bins.keys[entry] = _key(column, row)


@inlined
def first_in(bins: SpatialHash, column: int, row: int) -> int:
    """The first point of a bin, or NONE. `bins.next` leads to the others."""
    return bins.first[unsigned(_find_entry(bins, column, row))]
