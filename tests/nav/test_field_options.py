"""Fields with starting values, outward fields, a new pace, and costs that dwarf a step."""

import itertools

import numpy as np
import pytest

from engine import NavGrid
from tests.nav.truth import (
    INF,
    LAYOUTS,
    check_walk,
    costs_from,
    costs_to,
    edges,
    random_factors,
    random_map,
    some_cells,
)


def repaint(rng, grid, cost, hp, keep):
    for x, y in set(some_cells(rng, cost > 0, 12)) - set(keep):
        cost[y, x], hp[y, x] = rng.choice([0.3, 1, INF]), rng.choice([0, 0, 40])
        grid.set_cell((x, y), cost[y, x], hp[y, x])


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("limit", [INF, 2.1])
def test_a_cell_costs_the_least_of_value_plus_way(layout, limit):
    rng, cost, hp = random_map(3, walls=0.1)
    goals = some_cells(rng, cost < INF, 8)
    goals += goals[:2]
    values = rng.uniform(-8, 8, len(goals))
    grid = NavGrid(cost, hp, layout=layout)
    field = grid.flow_field([*goals, (-1, 0)], values=[*values, -1e30], speed=2, dps=50, limit=limit)
    for _ in range(2):
        steps = edges(cost, hp, 2, 50, layout)
        each = costs_to(steps, cost.shape, goals) + values[:, None, None]
        best = each.min(axis=0)
        np.testing.assert_allclose(field.costs, np.where(best > limit, INF, best), atol=1e-9)
        for x, y in field.reached:
            chosen = field.nearest_goal[y, x]
            check_walk(field.path((x, y)), steps, (x, y), goals[chosen])
            assert field.cost_at((x, y)) == pytest.approx(each[chosen, y, x])
        repaint(rng, grid, cost, hp, goals)


def test_a_flee_map_leads_past_the_hunter_and_out_of_a_dead_end():
    cost = np.ones((3, 40))
    grid = NavGrid(cost)
    hunter = grid.flow_field([(3, 1)])
    flee = grid.flow_field(hunter.reached, values=-1.5 * hunter.costs[hunter.costs < INF])
    assert flee.path((1, 1)).cells[-1][0] == 39
    assert flee.vector((10, 1))[0] > 0.9


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dps", [0, 50])
def test_an_outward_field_prices_the_way_there(layout, dps):
    rng, cost, hp = random_map(4, walls=0.1)
    factors, factor = random_factors(rng, cost.shape, layout) if dps else (None, None)
    starts = some_cells(rng, (cost < INF) & (hp == 0), 2)
    grid = NavGrid(cost, hp, layout=layout, step_factors=factors)
    whole, near = (grid.flow_field(starts, speed=2, dps=dps, limit=limit, outward=True) for limit in (INF, 3.1))
    for _ in range(2):
        steps = edges(cost, hp, 2, dps, layout, factor)
        best = costs_from(steps, cost.shape, starts).min(axis=0)
        np.testing.assert_allclose(whole.costs, best)
        np.testing.assert_allclose(near.costs, np.where(best > 3.1, INF, best))
        for x, y in some_cells(rng, cost > 0, 40):
            path = whole.path((x, y))
            assert (path.cost if path else INF) == pytest.approx(best[y, x])
            if path and path.cost:
                check_walk(path, steps, whole.goal_of((x, y)), (x, y))
                assert whole.next_step((x, y)) == path.cells[-2]
                assert path.breaks == [(i, j) for i, j in path.cells if hp[j, i]]
        repaint(rng, grid, cost, hp, starts)


def test_a_range_takes_in_the_cells_at_exactly_its_limit():
    field = NavGrid(np.ones((9, 9)), layout="square-4").flow_field([(4, 4)], limit=3, outward=True)
    assert set(field.reached) == {(x, y) for x in range(9) for y in range(9) if abs(x - 4) + abs(y - 4) <= 3}


def test_a_field_recomputed_with_other_options_equals_a_new_one():
    rng, cost, hp = random_map(5, walls=0.2)
    grid, goals = NavGrid(cost, hp), some_cells(rng, (cost < INF) & (hp == 0), 2)
    field, points, pace = grid.flow_field(goals), rng.uniform(0, 17, (200, 2)), {}
    for change, values in [({"dps": 30}, None), ({"speed": 4}, [-3, 1]), ({"dps": 0}, None), ({"speed": 1}, [2, 0])]:
        pace |= change
        field.vectors(points)
        field.recompute(goals, values=values, **change)
        for x, y in some_cells(rng, hp > 0, 5):
            grid.damage_wall((x, y), 5)
        fresh = grid.flow_field(goals, values=values, **pace)
        np.testing.assert_allclose(field.costs, fresh.costs)
        np.testing.assert_allclose(field.vectors(points), fresh.vectors(points), atol=1e-9)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"values": [1]}, "each of the 2 goals"),
        ({"values": ["a", "b"]}, "one number"),
        ({"values": [0, np.nan]}, r"values\[1\]"),
        ({"values": [-INF, 0]}, r"values\[0\]"),
        ({"speed": 0}, "speed"),
        ({"dps": -1}, "dps"),
        ({"speed": 2, "limit": -1}, "limit"),
    ],
)
def test_a_refused_recompute_leaves_the_field_as_it_was(options, words):
    field = NavGrid([[1, 1, 1]]).flow_field([(0, 0)])
    with pytest.raises(ValueError, match=words):
        field.recompute([(1, 0), (2, 0)], **options)
    assert (field.costs.tolist(), field.cost_at((2, 0)), field.goal_of((2, 0))) == ([[0, 1, 2]], 2, (0, 0))


def test_an_outward_field_cannot_be_steered_by():
    with pytest.raises(ValueError, match="outward"):
        NavGrid([[1, 1]]).flow_field([(0, 0)], outward=True).vector((1, 0))


def behind_a_barrier(cause, layout):
    """A field in which everything beyond column 8 costs so much that a step is lost in the rounding."""
    _, cost, hp = random_map(6, blocked=0.1)
    cost[0, 0], options, factors = 1, {}, None
    if cause == "wall":
        hp[:, 8], options = 1e30, {"dps": 1}
    elif cause == "value":
        options = {"values": [1e20]}
    elif cause == "factor":
        factors = np.ones((*cost.shape, len(NavGrid(cost, layout=layout).layout.directions)))
        factors[:, 8] = 1e19
    elif cause == "tiny":
        cost[:, 9:] *= 1e-25
    grid = NavGrid(cost, hp, layout=layout, step_factors=factors)
    field = grid.flow_field([(0, 0)], outward=cause == "outward", **options)
    if cause in ("cost", "outward"):
        for y in range(len(cost)):
            grid.set_cell((8, y), 1e18)
    return grid, field


@pytest.mark.parametrize("layout", ["square-8", "square-4", "flat-odd"])
@pytest.mark.parametrize("cause", ["cost", "wall", "value", "factor", "tiny", "outward"])
def test_every_reachable_cell_leads_to_the_goal_however_large_its_cost(cause, layout):
    grid, field = behind_a_barrier(cause, layout)
    assert sum(x > 9 for x, _ in field.reached) > 100
    for cell in field.reached[1:]:
        cells = field.path(cell).cells[:: -1 if cause == "outward" else 1]
        assert (cells[0], cells[1], cells[-1], field.goal_of(cell)) == (cell, field.next_step(cell), (0, 0), (0, 0))
    assert all(list(b) in grid.layout.neighbours(a).tolist() for a, b in itertools.pairwise(cells))
    if cause != "outward":
        units = grid.layout.to_world(field.reached)
        for _ in range(700):
            units += 0.1 * field.vectors(units)
        assert not grid.layout.from_world(units).any()
