import numpy as np
import pytest

from engine import NavGrid
from tests.nav.truth import INF, check_walk, costs_to, edges, random_map, some_cells

COSTS = [(1.0,), (1.0, 1.0, 3.0, 0.5), (1e-3, 1.0, 1e3), (1e-6, 1.0, 1e6)]


@pytest.mark.parametrize("costs", COSTS)
@pytest.mark.parametrize("dps", [0, 50])
def test_fields_and_paths_match_scipy(costs, dps):
    for seed in range(6):
        rng, cost, hp = random_map(seed, walls=0.15, costs=costs)
        grid, steps = NavGrid(cost, hp), edges(cost, hp, 2.5, dps)
        cells = some_cells(rng, (cost < INF) & (hp == 0), 12)
        expected = costs_to(steps, cost.shape, cells[:3])
        field = grid.flow_field(cells[:3], speed=2.5, dps=dps)
        np.testing.assert_allclose(field.costs, expected.min(axis=0), rtol=1e-9)
        for x, y in cells:
            path, flowing = grid.find_path((x, y), cells[0], speed=2.5, dps=dps), field.path((x, y))
            assert (path.cost if path else INF) == pytest.approx(expected[0, y, x], rel=1e-9)
            if path:
                check_walk(path, steps, (x, y), cells[0])
                check_walk(flowing, steps, (x, y), flowing.cells[-1])
                assert flowing.cells[-1] in cells[:3]
                assert path.breaks == [(i, j) for i, j in path.cells if hp[j, i]]


@pytest.mark.parametrize("seed", range(12))
def test_a_field_is_repaired_after_random_edits(seed):
    rng, cost, hp = random_map(seed, walls=0.15, costs=COSTS[seed % 3])
    grid, dps = NavGrid(cost, hp), 50 * (seed % 2)
    goals = some_cells(rng, cost < INF, 2)
    field = grid.flow_field(goals, speed=2, dps=dps)
    for _ in range(60):
        for x, y in some_cells(rng, cost > 0, rng.integers(1, 5)):
            cost[y, x], hp[y, x] = rng.choice([0.25, 1, 1, 5, INF]), rng.choice([0, 0, 0, 30, 900])
            grid.set_cell((x, y), cost[y, x], hp[y, x])
        np.testing.assert_allclose(field.costs, NavGrid(cost, hp).flow_field(goals, speed=2, dps=dps).costs, rtol=1e-9)


def test_a_grid_and_a_field_own_their_arrays():
    cost = np.ones((4, 6))
    grid = NavGrid(cost)
    cost[:] = INF
    field, path = grid.flow_field([(0, 0)]), grid.find_path((0, 0), (2, 0))
    costs, before = field.costs, field.costs.copy()
    grid.flow_field([(5, 3)])
    grid.find_path((1, 1), (5, 2))
    np.testing.assert_array_equal(costs, before)
    assert path.cells == [(0, 0), (1, 0), (2, 0)]
    field.recompute([(5, 3)])
    assert np.shares_memory(field.costs, costs)
    assert (costs[3, 5], costs[3, 0]) == (0, 5)
    with pytest.raises(ValueError, match="read-only"):
        costs[0, 0] = 1


@pytest.mark.parametrize("bad", [0, -1, np.nan, -INF])
def test_a_bad_cost_says_how_to_block_a_cell(bad):
    with pytest.raises(ValueError, match=r"at \(1, 0\).*blocked cell with inf"):
        NavGrid([[1, bad]])
    with pytest.raises(ValueError, match=r"at \(1, 0\).*blocked cell with inf"):
        NavGrid([[1, 1]]).set_cell((1, 0), bad)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda _: NavGrid([1, 1]), "shape"),
        (lambda _: NavGrid(np.ones((0, 3))), "shape"),
        (lambda _: NavGrid([[1, 1]], [[0]]), "shape"),
        (lambda _: NavGrid([[1, 1]], [[0, np.nan]]), "wall_hp"),
        (lambda grid: grid.find_path((0, 0), (3, 0)), "off the map"),
        (lambda grid: grid.find_path((-1, 0), (0, 0)), "off the map"),
        (lambda grid: grid.find_path((0.5, 0), (0, 0)), "whole numbers"),
        (lambda grid: grid.find_path((0, 0), (1, 0), "best"), "method"),
        (lambda grid: grid.find_path((0, 0), (1, 0), speed=0), "speed"),
        (lambda grid: grid.flow_field([(0, 0)], dps=np.nan), "dps"),
        (lambda grid: grid.flow_field([(0, 0)]).path((0, 2)), "off the map"),
        (lambda grid: grid.set_cell((0, 2)), "off the map"),
    ],
)
def test_bad_arguments_are_refused(call, words):
    with pytest.raises(ValueError, match=words):
        call(NavGrid(np.ones((2, 3))))


def test_goals_off_the_map_or_blocked_are_ignored():
    grid = NavGrid.from_walkable([[True, True, False]])
    assert grid.flow_field([(9, 0), (2, 0), (-1, -1), (0, 0)]).costs.tolist() == [[0, 1, INF]]
    assert (grid.flow_field([]).costs == INF).all()
