"""The kernel that the planners share, driven directly."""

import numpy as np
import pytest

from engine.grid.graph import cell_at, new_graph, unpad
from engine.grid.kinds import BLOCKED, BREAKABLE, PASSABLE
from engine.kernels import NONE, kernel
from engine.nav.maps.region_labels import label_regions
from engine.nav.pricing import priced_in_seconds
from engine.nav.search import bucket_queue as queue
from engine.nav.search.dijkstra import UNLIMITED, begin, expand, new_search, seed
from tests.nav.truth import INF, costs_to, edges, random_map, some_cells

run = kernel(expand)
PRICING = priced_in_seconds(1.0, 50.0)


def graph_of(cost, hp):
    return new_graph(np.where(cost == INF, BLOCKED, np.where(hp > 0, BREAKABLE, PASSABLE)), cost, hp)


def seeded(number, seeds=12, room=None, **options):
    rng, cost, hp = random_map(number, walls=0.15, **options)
    graph = graph_of(cost, hp)
    search = new_search(len(graph.access))
    search.frontier.bucket_capacity = search.frontier.fill[-1] = room or search.frontier.bucket_capacity
    goals, starting = some_cells(rng, cost < INF, seeds), rng.choice([0, 0.3, 7, 40, 1e4], seeds)
    begin(search, cost.min())
    for goal, first in zip(goals, starting, strict=True):
        seed(search, cell_at(graph, *goal), first)
    expected = (costs_to(edges(cost, hp, dps=50), cost.shape, goals) + starting[:, None, None]).min(axis=0)
    return rng, graph, search, expected


@pytest.mark.parametrize("room", [None, 1, 3])
@pytest.mark.parametrize("costs", [(1.0,), (1.0, 3.0), (1e-3, 1.0, 1e3), (1e-9, 1.0, 1e9), (1e-30, 1e30)])
def test_seeds_with_starting_costs_match_scipy_even_in_full_buckets(room, costs):
    for number in range(4):
        _, graph, search, expected = seeded(number, 1 + 40 * number, room, costs=costs)
        assert run(search, graph, PRICING, NONE, INF, UNLIMITED)
        np.testing.assert_allclose(unpad(graph, search.costs), expected, rtol=1e-9)


@pytest.mark.parametrize("number", range(10))
def test_a_search_stops_early_and_resumes(number):
    rng, graph, search, expected = seeded(number, 2)
    found = unpad(graph, search.costs)
    limit = np.quantile(expected[expected < INF], 0.2)
    run(search, graph, PRICING, NONE, limit, UNLIMITED)
    np.testing.assert_allclose(found[expected < limit], expected[expected < limit])
    assert search.work < (expected < INF).sum()
    for x, y in some_cells(rng, expected < INF, 3):
        while not run(search, graph, PRICING, cell_at(graph, x, y), INF, 5):
            pass
        assert found[y, x] == pytest.approx(expected[y, x])
    run(search, graph, PRICING, NONE, INF, UNLIMITED)
    np.testing.assert_allclose(found, expected)
    begin(search, 1.0)
    assert (search.costs == INF).all()


@pytest.mark.parametrize("number", range(5))
def test_a_full_heap_keeps_the_lowest_key_of_each_cell(number):
    rng, frontier, lowest = np.random.default_rng(number), queue.new_bucket_queue(10), {}
    push_heap, next_bucket = kernel(queue.push_heap), kernel(queue.next_bucket)
    for key, cell in zip(rng.random(500) * 1000, rng.integers(0, 10, 500).tolist(), strict=True):
        push_heap(frontier, key, cell)
        lowest[cell] = min(key, lowest.get(cell, INF))
    taken = {}
    while (slot := next_bucket(frontier)) != NONE:
        for key, cell, _ in np.sort(frontier.ring[slot * frontier.bucket_capacity :][: frontier.fill[slot]]).tolist():
            taken.setdefault(cell, key)
        frontier.fill[slot] = 0
    assert taken == lowest


def test_regions_join_exactly_the_cells_that_reach_each_other():
    rng, cost, hp = random_map(3, blocked=0.3, walls=0.2)
    graph = graph_of(cost, hp)
    region = np.empty(len(graph.access), np.int32)
    kernel(label_regions)(graph, region, region.copy())
    labels, cells = unpad(graph, region), some_cells(rng, (cost < INF) & (hp == 0), 20)
    for (x, y), costs in zip(cells, costs_to(edges(cost, hp), cost.shape, cells), strict=True):
        np.testing.assert_array_equal(labels == labels[y, x], costs < INF)
