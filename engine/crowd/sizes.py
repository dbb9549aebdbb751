"""How solid bodies use `NavGrid.for_size`, on which a position is the top-left cell of a square footprint."""

from collections.abc import Iterator

import numpy as np

from engine.crowd.bodies import Bodies
from engine.kernels import Floats, Ints, IntTable


def sizes_for(radii: Floats) -> Ints:
    """The width in cells of the smallest footprint that holds each disc."""
    return np.ceil(2 * radii).clip(1).astype(np.int32)


def by_size(bodies: Bodies, units: Ints) -> Iterator[tuple[int, Ints]]:
    """Each size among some units, with the units of that size."""
    sizes = bodies.size[units]
    for size in np.unique(sizes).tolist():
        yield size, units[sizes == size]


def margin_of(size: int) -> int:
    """How many cells of a footprint lie to the left of its middle cell, and as many above."""
    return (size - 1) // 2


def corners_of(cells: IntTable, size: int) -> IntTable:
    """The top-left cells (x, y) of the footprints that are centred on some cells, or as nearly as the map allows."""
    return (cells - margin_of(size)).clip(0)
