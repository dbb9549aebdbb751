"""Exact paths on ground of one cost, which jump points find."""

import itertools

import numpy as np
import pytest

from engine import NavGrid, RequestQueue
from engine.nav.jump_points import table
from engine.nav.navgrid import pathfinder_of
from tests.nav.truth import INF, LAYOUTS, check_walk, costs_to, edges, random_map, some_cells


def jump_table(grid, dps=0):
    return pathfinder_of(grid).jump_tables.table_for(dps)


def rooms(seed, width=90, height=70):
    rng = np.random.default_rng(seed)
    cost = np.ones((height, width))
    for x, y, wide, high in rng.integers((0, 0, 1, 1), (width, height, 25, 25), (14, 4)):
        cost[y : y + high, x : x + (1 if high > wide else wide)] = INF
    return rng, cost


@pytest.fixture(params=["jumps", "cluttered"])
def each_search(request, monkeypatch):
    """Use one of the two searches for uniform ground, however cluttered the map is."""
    monkeypatch.setattr(table, "_MAX_JUMP_POINT_SHARE", 1 if request.param == "jumps" else -1)


def check_paths(grid, steps, shape, cells):
    assert jump_table(grid)
    for goal, expected in zip(cells, costs_to(steps, shape, cells), strict=True):
        for x, y in cells:
            path = grid.find_path((x, y), goal, speed=2)
            assert (path.cost if path else INF) == pytest.approx(expected[y, x], rel=1e-12)
            if path:
                check_walk(path, steps, (x, y), goal)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("blocked", [0.03, 0.15, 0.35])
def test_paths_match_scipy_through_edits(each_search, layout, blocked):
    rng, cost, hp = random_map(len(layout), blocked=blocked, walls=0.03, costs=(2.5,))
    grid = NavGrid(cost, hp, layout=layout)
    for _ in range(4):
        check_paths(grid, edges(cost, hp, 2, layout=layout), cost.shape, some_cells(rng, (cost < INF) & (hp == 0), 12))
        for x, y in some_cells(rng, cost > 0, 15):
            cost[y, x], hp[y, x] = (INF if rng.random() < blocked else 2.5), rng.choice([0, 0, 0, 40])
            grid.set_cell((x, y), cost[y, x], hp[y, x])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_long_sweeps_between_rooms_match_scipy(each_search, layout):
    rng, cost = rooms(3)
    check_paths(
        NavGrid(cost, layout=layout), edges(cost, speed=2, layout=layout), cost.shape, some_cells(rng, cost < INF, 12)
    )


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_edited_table_equals_a_new_one(layout):
    rng, cost, _ = random_map(2, 9, 7, costs=(1.0,))
    grid = NavGrid(cost, layout=layout)
    for _ in range(80):
        edited, fresh = jump_table(grid), jump_table(NavGrid(cost, layout=layout))
        is_open = np.repeat(fresh.open_neighbours != 0, 4)
        np.testing.assert_array_equal(edited.open_neighbours, fresh.open_neighbours)
        np.testing.assert_array_equal(edited.jumps[is_open], fresh.jumps[is_open])
        assert (edited.open_count, edited.jump_point_count) == (fresh.open_count, fresh.jump_point_count)
        for x, y in some_cells(rng, cost > 0, rng.integers(1, 6)):
            cost[y, x] = rng.choice([1, 1, 1, INF])
            grid.set_cell((x, y), cost[y, x])


def test_a_corridor_may_be_longer_than_a_jump():
    length = 2 * table.MAX_JUMP + 9
    grid = NavGrid(np.ones((2, length)))
    path = grid.find_path((length - 1, 0), (0, 0))
    assert (path.cost, len(path.cells), path.expanded < 20) == (length - 1, length, True)
    grid.set_cell((5, 0), INF)
    assert grid.find_path((length - 1, 0), (0, 0)).cost == pytest.approx(length - 3 + 2 * 2**0.5)


def test_jump_points_are_used_whenever_the_map_allows():
    cost = np.ones((60, 60))
    cost[:50, 30] = INF
    grid = NavGrid(cost)

    def jumps(**pace):
        return grid.find_path((0, 0), (59, 0), **pace).expanded < 30

    assert jumps() and jumps(dps=5)
    for other_cost in (0.5, 3):
        grid.set_cell((5, 55), other_cost)
        assert not jumps()
        grid.set_cell((5, 55))
        assert jumps()
    grid.set_step((5, 55), (6, 55), 2)
    assert not jumps()
    grid.set_step((5, 55), (6, 55), 1)
    grid.set_wall_hp((5, 55), 10)
    assert jumps() and not jumps(dps=5)
    grid.damage_wall((5, 55), 10)
    assert jumps(dps=5)


def test_a_map_repainted_in_another_cost_has_that_cost():
    grid = NavGrid([[1, 1, 1]])
    for x in range(3):
        grid.set_cell((x, 0), INF)
    for new_cost in (4, 7, 2):
        for x in range(3):
            grid.set_cell((x, 0), new_cost)
        assert jump_table(grid)
        assert grid.find_path((0, 0), (2, 0)).cost == 2 * new_cost


def test_a_cluttered_map_is_left_to_a_star_until_it_is_cleared():
    _, cost, _ = random_map(1, 40, 40, blocked=0.2, costs=(1.0,))
    grid = NavGrid(cost)
    assert jump_table(grid).is_cluttered
    for y, x in np.argwhere(cost == INF)[10:]:
        grid.set_cell((x, y))
    assert not jump_table(grid).is_cluttered


def test_batches_and_requests_give_the_very_same_paths(each_search):
    rng, cost = rooms(5)
    grid, pairs = NavGrid(cost), list(itertools.product(some_cells(rng, cost > 0, 10), repeat=2))
    expected = [grid.find_path(*pair) for pair in pairs]
    assert jump_table(grid)
    assert grid.find_paths(pairs, threads=2) == expected
    with RequestQueue(grid, 2) as queue:
        before = [queue.submit(*pair) for pair in pairs]
        for y in range(5, 70):
            grid.set_cell((40, y), INF)
        after = [queue.submit(*pair) for pair in pairs]
        assert [request.result() for request in before] == expected
        assert [request.result() for request in after] == [grid.find_path(*pair) for pair in pairs] != expected
