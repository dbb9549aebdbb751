"""Straight ties, asking what a tower would cut, and HPA*'s independence of history."""

import functools
import itertools

import numpy as np
import pytest

from engine import Layout, NavGrid
from tests.nav.truth import INF, LAYOUTS, check_walk, costs_to, edges, random_factors, random_map, some_cells


def straying(layout, start, goal, cells):
    """Each cell's distance from the line."""
    first, last = Layout(layout).to_world([start, goal])
    (dx, dy), (x, y) = last - first, (Layout(layout).to_world(cells) - first).T
    return np.abs(x * dy - y * dx) / np.hypot(dx, dy)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_straight_path_over_open_ground_stays_within_a_cell_of_the_line(layout):
    grid = NavGrid(np.full((150, 200), 0.7), layout=layout)
    for start, goal in itertools.permutations([(3, 140), (190, 31), (77, 2), (199, 149)], 2):
        path = grid.find_path(start, goal, straight=True)
        assert path.cost == pytest.approx(grid.find_path(start, goal).cost)
        assert straying(layout, start, goal, path.cells).max() < 0.75


def least_straying(layout, steps, to_goal, start, goal):
    """Over all the cheapest paths, by recursion."""

    @functools.cache
    def onward(cell):
        ways = [
            onward(head)
            for (tail, head), cost in steps.items()
            if tail == cell and cost + to_goal[head[::-1]] < to_goal[cell[::-1]] + 1e-9
        ]
        return straying(layout, start, goal, [cell])[0] ** 2 + min(ways, default=0)

    return onward(start)


@pytest.mark.parametrize("layout", ["square-8", "square-4", "square-8-cut", "flat-even"])
@pytest.mark.parametrize(("costs", "walls"), [((1.0,), 0), ((1.0, 1.0, 1.0, 2.0), 0.1)])
def test_no_cheapest_path_strays_less_than_the_straight_one(layout, costs, walls):
    rng, cost, hp = random_map(8, blocked=0.12, walls=walls, costs=costs)
    grid, steps = NavGrid(cost, hp, layout=layout), edges(cost, hp, dps=10, layout=layout)
    for start, goal in itertools.combinations(set(some_cells(rng, cost < INF, 6)), 2):
        [to_goal] = costs_to(steps, cost.shape, [goal])
        path = grid.find_path(start, goal, dps=10, straight=True)
        assert (path.cost if path else INF) == pytest.approx(to_goal[start[::-1]])
        if path:
            check_walk(path, steps, start, goal)
            strayed = (straying(layout, start, goal, path.cells) ** 2).sum()
            assert strayed == pytest.approx(least_straying(layout, steps, to_goal, start, goal))


def test_straight_goes_with_the_other_options():
    cost = np.ones((40, 60))
    cost[:, 50] = INF
    grid = NavGrid(cost)
    expected = grid.find_path((0, 0), (49, 20), straight=True)
    assert grid.find_path((0, 0), (55, 20), "hpa", nearest=True, straight=True) == expected
    assert grid.find_path((4, 4), (4, 4), straight=True).cells == [(4, 4)]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("through_walls", [False, True])
def test_would_block_agrees_with_really_blocking(layout, through_walls):
    rng, cost, hp = random_map(9, 9, 6, blocked=0.12, walls=0.08)
    factors, factor = random_factors(rng, cost.shape, layout) if through_walls else (None, None)
    grid, answers = NavGrid(cost, hp, layout=layout, step_factors=factors), []
    for _ in range(40):
        start, goal = some_cells(rng, (cost < INF) & (hp == 0), 2)
        tower, built = some_cells(rng, cost > 0, rng.integers(14)), cost.copy()
        for x, y in tower:
            built[y, x] = INF
        steps = edges(built, hp, dps=through_walls, layout=layout, factor=factor)
        answers.append(start in tower or costs_to(steps, cost.shape, [goal])[0][start[::-1]] == INF)
        assert grid.would_block(tower, start, goal, through_walls=through_walls) == answers[-1]
    assert 0 < sum(answers) < len(answers)
    np.testing.assert_array_equal(grid.cost, cost)


def test_a_tower_blocks_a_wide_unit_that_would_only_brush_it():
    wide = NavGrid(np.ones((3, 7))).for_size(2)
    assert [wide.would_block([(3, y)], (0, 0), (5, 0)) for y in range(3)] == [False, True, False]
    with pytest.raises(ValueError, match="off the map"):
        wide.would_block(np.array([[3, 3]]), (0, 0), (5, 0))


@pytest.mark.parametrize("layout", ["square-8", "square-4", "square-8-cut"])
@pytest.mark.parametrize(("costs", "blocked"), [((1.0,), 0.02), ((1.0,), 0.25), ((1.0, 1.0, 3.0, 0.7), 0.15)])
def test_hpa_gives_one_answer_for_one_map(layout, costs, blocked):
    rng, cost, _ = random_map(10, 120, 90, blocked=blocked, costs=costs)
    pairs = list(itertools.permutations(some_cells(rng, cost < INF, 9), 2))
    fresh, grid = NavGrid(cost, layout=layout), NavGrid(cost, layout=layout)
    grid.find_path(*pairs[0], "hpa")
    expanded = np.zeros(2)
    for pair in pairs:
        (x, y), *_ = some_cells(rng, cost[:, :-1] < INF, 1)
        grid.set_cell((x, y), rng.choice([0.01, 9, INF]), rng.choice([0, 50]))
        grid.set_step((x, y), (x + 1, y), 0.1)
        grid.set_step((x, y), (x + 1, y), 1)
        grid.set_cell((x, y), cost[y, x])
        paths = [each.find_path(*pair, "hpa", dps=5) for each in (grid, fresh)]
        assert paths[0] == paths[1]
        assert grid.hierarchy.route(*pair) == fresh.hierarchy.route(*pair)
        expanded += [path.expanded if path else 0 for path in paths]
    assert expanded[0] > expanded[1], "only the fresh grid should have had landmarks"
    assert grid.find_paths(pairs, "hpa") == fresh.find_paths(pairs, "hpa")


def test_on_a_grid_that_cuts_corners_every_search_slips_between_blocks():
    grid = NavGrid.from_walkable(np.eye(70), layout="square-8-cut")
    ends, diagonal = ((0, 0), (69, 69)), [(i, i) for i in range(70)]
    for path in (grid.find_path(*ends), grid.find_path(*ends, "hpa"), grid.flow_field(ends[1:]).path(ends[0])):
        assert path.cells == diagonal
    assert grid.smooth(path).cells == list(ends)
    assert len(np.unique(grid.regions())) == 2
    with pytest.raises(ValueError, match="cut corners"):
        grid.corners.find_path(*ends)


@pytest.mark.parametrize("number", [float, np.float32, np.float64])
def test_whole_floats_are_cells(number):
    grid, cell = NavGrid(np.ones((3, 4))), (number(3), number(2))
    assert grid.find_path((0, 0), cell) == grid.find_path((0, 0), (3, 2))
    for goals in ([cell], np.array([cell, (1e20, 0)], number)):
        assert grid.flow_field(goals).goal_of(np.zeros(2, number)) == (3, 2)
    assert grid.layout.to_world(cell).tolist() == [3.5, 2.5]
    grid.set_cell(cell, 7)
    assert grid.cost[2, 3] == 7


@pytest.mark.parametrize("bad", [0.5, np.nan, INF, "1"])
def test_other_numbers_are_not_cells(bad):
    grid = NavGrid(np.ones((3, 4)))
    for call in (grid.wall_hp_at, grid.layout.to_world, lambda cell: grid.flow_field(np.array([cell]))):
        with pytest.raises(ValueError, match="whole numbers"):
            call((bad, 0))
