"""The spatial hash's table says which bin each entry holds."""

import numpy as np

from engine.grid.spatial_hash import add_point, bin_at, clear_bins, new_spatial_hash
from engine.kernels import NONE


def test_an_entry_gives_its_column_and_row_on_both_sides_of_zero():
    points, side = np.random.default_rng(0).uniform(-9, 9, (200, 2)), 1.5
    bins = new_spatial_hash(len(points))
    clear_bins(bins, side, len(points))
    for point, (x, y) in enumerate(points):
        add_point(bins, point, x, y)
    used = np.flatnonzero(bins.first[: bins.mask + 1] != NONE)
    assert sorted(bin_at(bins, entry) for entry in used) == sorted(set(map(tuple, points // side)))
