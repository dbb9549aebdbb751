import itertools
import math

import numpy as np
import pytest
from scipy.sparse.csgraph import dijkstra

from engine import Layout, NavGrid, RequestQueue
from tests.nav.truth import INF, LAYOUTS, around, check_walk, costs_to, edges, line_cost, random_map, some_cells


@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize("has_step_factors", [False, True])
def test_every_layout_matches_scipy_through_edits(name, has_step_factors):
    (rng, cost, hp), layout = random_map(len(name), walls=0.1), Layout(name)
    factors = rng.choice([1, 1, 0.5, 4, INF], (*cost.shape, len(layout.directions))) if has_step_factors else None

    def factor(a, b):
        return factors[a[1], a[0], layout.neighbours(a).tolist().index(list(b))] if has_step_factors else 1

    grid, goals = NavGrid(cost, hp, layout=name, step_factors=factors), some_cells(rng, (cost < INF) & (hp == 0), 2)
    field = grid.flow_field(goals, dps=50)
    for _ in range(3):
        steps = edges(cost, hp, dps=50, layout=name, factor=factor)
        each = costs_to(steps, cost.shape, goals)
        best = each.min(axis=0)
        np.testing.assert_allclose(field.costs, best)
        np.testing.assert_allclose(grid.flow_field(goals, dps=50, limit=9.1).costs, np.where(best > 9.1, INF, best))
        for x, y in some_cells(rng, cost < INF, 10):
            path, sliced = grid.find_path((x, y), goals[0], dps=50), grid.search((x, y), goals[0], dps=50)
            while not sliced.step(7):
                pass
            assert sliced.path == path
            assert (path.cost if path else INF) == pytest.approx(each[0, y, x])
            if path:
                check_walk(path, steps, (x, y), goals[0])
                check_walk(field.path((x, y)), steps, (x, y), goals[field.nearest_goal[y, x]])
        for x, y in set(some_cells(rng, cost > 0, 20)) - set(goals):
            cost[y, x], hp[y, x] = rng.choice([0.3, 1, INF]), rng.choice([0, 0, 40])
            grid.set_cell((x, y), cost[y, x], hp[y, x])


@pytest.mark.parametrize("name", LAYOUTS)
def test_units_that_follow_the_vectors_arrive_and_touch_nothing(name):
    rng, cost, _ = random_map(5, blocked=0.15)
    grid, goal = NavGrid(cost, layout=name), some_cells(rng, cost < INF, 1)
    field, layout = grid.flow_field(goal), grid.layout
    assert set(map(tuple, layout.neighbours((4, 3)).tolist())) == set(around(name, 4, 3))
    units = layout.to_world(field.reached) + rng.uniform(-0.3, 0.3, (len(field.reached), 2))
    for _ in range(1200):
        units += 0.05 * field.vectors(units)
        x, y = layout.from_world(units).T
        assert (cost[y, x] < INF).all()
    assert (layout.from_world(units) == goal).all()
    bearing = layout.to_world((20, 6)) - layout.to_world((1, 1))
    vector = NavGrid(np.ones((9, 22)), layout=name).flow_field([(20, 6)]).vector((1, 1))
    assert vector == pytest.approx(bearing / np.hypot(*bearing))


def test_vectors_follow_edits_and_new_goals_as_a_fresh_field_would():
    rng, cost, _ = random_map(6, blocked=0.15)
    grid, goals = NavGrid(cost), some_cells(rng, cost < INF, 2)
    field, points = grid.flow_field(goals, dps=10), rng.uniform(0, cost.shape[::-1], (3000, 2))
    for turn in range(12):
        before, cell = field.vectors(points), some_cells(rng, cost < INF, 1)[0]
        if turn % 3:
            grid.set_cell(cell, (INF, 9)[turn % 2])
        else:
            field.recompute(goals := some_cells(rng, cost < INF, 1 + turn % 2))
            assert (field.vectors(points) != before).any()
        assert field.vectors(points) == pytest.approx(grid.flow_field(goals, dps=10).vectors(points))


@pytest.mark.parametrize("costs", [(1.0,), (1.0, 1.0, 3.0)])
def test_hpa_regions_and_nearest_follow_edits(costs):
    rng, cost, _ = random_map(1, 70, 50, blocked=0.3, costs=costs)
    grid = NavGrid(cost)
    for _ in range(5):
        steps, cells = edges(cost), some_cells(rng, cost < INF, 14)
        for goal, expected in zip(cells, costs_to(steps, cost.shape, cells), strict=True):
            for x, y in cells:
                exact, rough = grid.find_path((x, y), goal), grid.find_path((x, y), goal, "hpa")
                assert (exact.cost if exact else INF) == pytest.approx(expected[y, x])
                if exact:
                    check_walk(rough, steps, (x, y), goal)
                    assert rough.cost <= 1.35 * exact.cost
                else:
                    end = grid.find_path(goal, (x, y), nearest=True).cells[-1]
                    least = np.hypot(*(np.argwhere(expected < INF) - (y, x)).T).min()
                    assert (rough, math.dist(end, (x, y))) == (None, pytest.approx(least))
        for x, y in some_cells(rng, cost > 0, 25):
            cost[y, x] = rng.choice([1, INF])
            grid.set_cell((x, y), cost[y, x])
        np.testing.assert_array_equal(grid.hierarchy.edges, NavGrid(cost).hierarchy.edges)


def test_an_edit_rebuilds_one_cluster_and_empties_the_cache():
    grid = NavGrid(np.ones((60, 90)))
    first = grid.find_path((0, 5), (89, 5), "hpa")
    assert (grid.find_path((0, 5), (89, 5), "hpa"), grid.hierarchy.cache_hits) == (first, 1)
    built, cut = grid.hierarchy.clusters_built, next((x, y) for x, y in first.cells[1:] if x % 16 and y % 16)
    grid.set_cell(cut, INF)
    assert cut not in grid.find_path((0, 5), (89, 5), "hpa").cells
    assert grid.hierarchy.clusters_built == built + 1


def test_a_wide_unit_pays_for_the_worst_cell_it_covers():
    rng, cost, _ = random_map(2, blocked=0.03)
    grid = NavGrid(cost)
    for x, y in some_cells(rng, cost > 0, 30):
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(cost, (0, 2), constant_values=INF), (3, 3))
        np.testing.assert_array_equal(grid.for_size(3).cost, windows.max(axis=(2, 3)))
        cost[y, x] = rng.choice([1, 7, INF])
        grid.set_cell((x, y), cost[y, x])


@pytest.mark.parametrize("rule", ["sight", "box", "collinear"])
@pytest.mark.parametrize("costs", [(1.0,), (1.0, 1.0, 1.0, 3.0)])
def test_smoothing_clips_nothing_and_costs_no_more(rule, costs):
    rng, cost, _ = random_map(4, blocked=0.1, costs=costs)
    grid = NavGrid(cost)
    for path in filter(None, grid.find_paths(itertools.combinations(some_cells(rng, cost < INF, 8), 2))):
        smooth, total = grid.smooth(path, rule), 0
        for a, b in itertools.pairwise(smooth.cells):
            half_step = math.dist(a, b) / np.abs(np.subtract(a, b)).max() / 2
            total += line_cost(cost, a, b) + half_step * (cost[b[::-1]] - cost[a[::-1]])
        assert total == pytest.approx(smooth.cost)
        assert smooth.cost <= path.cost
        assert (smooth.cells[0], smooth.cells[-1]) == (path.cells[0], path.cells[-1])


@pytest.mark.parametrize("seed", range(4))
def test_the_corner_graph_matches_brute_force_through_edits(seed):
    rng, cost, _ = random_map(seed, 12, 9, blocked=0.08 * (seed + 1), costs=(1.0,))
    grid = NavGrid(cost)
    for _ in range(3):
        nodes, ends = list(grid.corners.nodes), some_cells(rng, cost < INF, 5)
        points = list(dict.fromkeys(nodes + ends))
        sees = {(a, b) for a, b in itertools.combinations(points, 2) if line_cost(cost, a, b) < INF}
        listed = [(tuple(a), tuple(b)) for a, b in grid.corners.edges.tolist()]
        assert sorted(listed) == sorted((a, b) for a, b in sees if a in nodes and b in nodes)
        for start, goal in itertools.combinations(ends, 2):
            used = list(dict.fromkeys([*nodes, start, goal]))
            lengths = np.array([[math.dist(a, b) * ((a, b) in sees) for b in used] for a in used])
            expected = dijkstra(lengths, False, used.index(start))[used.index(goal)]
            found = grid.corners.find_path(start, goal)
            assert (found.cost if found else INF) == pytest.approx(expected)
            assert (found is None) == (grid.find_path(start, goal) is None)
        for x, y in some_cells(rng, cost > 0, 3):
            cost[y, x] = INF if cost[y, x] == 1 else 1
            grid.set_cell((x, y), cost[y, x])


def test_a_group_uses_the_whole_gap_and_leaves_no_trace():
    cost = np.ones((30, 41))
    cost[:12, 20] = cost[19:, 20] = INF
    grid = NavGrid(cost)
    before, group = grid.find_path((0, 0), (40, 0)), grid.path_group()
    paths = [group.find_path((0, 0), (40, 0)) for _ in range(100)]
    assert {y for path in paths for x, y in path.cells if x == 20} == set(range(12, 19))
    check_walk(paths[-1], edges(cost), (0, 0), (40, 0))
    assert grid.find_path((0, 0), (40, 0)) == before


@pytest.mark.parametrize("threads", [1, 3])
def test_threads_change_nothing(threads):
    rng, cost, _ = random_map(7, 60, 60)
    grid, pairs = NavGrid(cost), list(itertools.product(some_cells(rng, cost > 0, 12), repeat=2))
    for method in ("hpa", "astar"):
        expected = [grid.find_path(*pair, method) for pair in pairs]
        assert grid.find_paths(pairs, method, threads=threads) == expected
    with RequestQueue(grid, threads) as queue:
        requests = [queue.submit(*pair) for pair in pairs]
        for y in range(60):
            grid.set_cell((30, y), INF)
        assert [request.result() for request in requests] == expected
