"""Promises about memory, and clearance on hexes."""

import math
import tracemalloc

import numpy as np

from engine import NavGrid
from engine.nav.hpa.hierarchy import CACHED_ROUTES


def test_recomputing_a_field_allocates_no_array():
    field = NavGrid(np.ones((300, 300))).flow_field([(0, 0)])
    field.recompute([(1, 1)])
    tracemalloc.start()
    field.recompute([(299, 0)])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300 * 300 // 10 and field.costs[0, 0] == 299


def test_the_route_cache_forgets_the_oldest():
    grid = NavGrid(np.ones((64, 64)))
    trips = [((x % 16, x // 16), (63, 63)) for x in range(CACHED_ROUTES + 1)]
    for trip in trips:
        grid.find_path(*trip, "hpa")
    grid.find_path(*trips[-1], "hpa")
    assert grid.hierarchy.cache_hits == 1
    grid.find_path(*trips[0], "hpa")
    assert grid.hierarchy.cache_hits == 1


def test_a_wide_unit_on_hexes_needs_a_gap_of_three():
    def crosses(gap):
        cost = np.ones((11, 11))
        cost[5] = math.inf
        cost[5, 4 : 4 + gap] = 1
        return NavGrid(cost, layout="pointy-odd").for_size(2).find_path((5, 2), (5, 8)) is not None

    assert [crosses(gap) for gap in (1, 2, 3)] == [False, False, True]
