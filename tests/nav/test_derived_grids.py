"""Doors, and wide units that break walls."""

import copy
import itertools

import numpy as np
import pytest

from engine import NavGrid, RequestQueue
from tests.nav.truth import INF, around, check_walk, costs_to, edges, random_map, some_cells


def test_each_side_walks_through_its_own_doors_and_breaks_the_others():
    rng, cost, hp = random_map(1, walls=0.3)
    grid, owners = NavGrid(cost, hp), np.where(hp > 0, rng.choice(["", "red", "blue"], cost.shape), "")
    early = grid.for_side("red")
    for y, x in np.argwhere(owners != ""):
        grid.set_door((x, y), str(owners[y, x]))
    goals = some_cells(rng, (cost < INF) & (hp == 0), 1)
    views = {(): grid, ("red",): early, ("blue",): grid.for_side("blue"), ("red", "blue"): grid.for_side("blue", "red")}
    fields = {sides: view.flow_field(goals, dps=20) for sides, view in views.items()}
    for _ in range(3):
        for sides, field in fields.items():
            steps = edges(cost, np.where(np.isin(owners, sides), 0, hp), dps=20)
            np.testing.assert_allclose(field.costs, costs_to(steps, cost.shape, goals)[0])
        for x, y in some_cells(rng, hp > 0, 25):
            hp[y, x] = grid.damage_wall((x, y), 200)


def test_a_door_outlasts_breaking_and_repair_but_not_a_new_cell():
    grid, door = NavGrid([[1, 3, 1]], wall_hp=[[0, 50, 0]]), (1, 0)
    grid.set_door(door, 1)

    def costs():
        return [grid.for_side(side).find_path((0, 0), (2, 0), dps=10).cost for side in (1, 2)]

    assert costs() == [4, 9]
    grid.damage_wall(door, 50)
    assert costs() == [4, 4]
    grid.set_wall_hp(door, 80)
    assert costs() == [4, 12]
    grid.set_door(door, 2)
    assert costs() == [12, 4]
    grid.set_door(door, None)
    assert costs() == [12, 12]
    grid.set_door(door, 1)
    grid.set_cell(door, wall_hp=80)
    assert costs() == [10, 10]


def test_a_wide_unit_of_a_side_follows_the_grid_even_in_a_copy():
    original = NavGrid(np.ones((2, 5)), wall_hp=[[0, 0, 50, 0, 0]] * 2)
    grid, wide = copy.deepcopy((original, original.for_side("red").for_size(2, break_walls=True)))
    for y, expected in enumerate([8, 3]):
        grid.set_door((2, y), "red")
        assert wide.find_path((0, 0), (3, 0), dps=10).cost == expected
    grid.set_step((1, 1), (2, 1), INF)
    assert wide.find_path((0, 0), (3, 0)) is None
    grid.set_step((1, 1), (2, 1), 1)
    assert wide.find_path((0, 0), (3, 0)).cost == 3


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda grid: grid.for_side(1).damage_wall((0, 0), 1), "made by for_side"),
        (lambda grid: grid.for_side(1).set_door((0, 0), 1), "made by for_side"),
        (lambda grid: grid.for_size(2).for_side(1), "made by for_size"),
        (lambda grid: grid.for_size(2).for_size(2), "made by for_size"),
        (lambda grid: grid.for_side([1, 2]), "a side must be"),
        (lambda grid: grid.set_door((0, 0), 1.5), "a side must be"),
        (lambda grid: grid.set_wall_hp((0, 0), -1), "wall_hp"),
    ],
)
def test_misuse_is_refused(call, words):
    with pytest.raises(ValueError, match=words):
        call(NavGrid(np.ones((3, 3))))


def covered(layout, size, cell):
    if layout.startswith("square"):
        return {(cell[0] + i, cell[1] + j) for i in range(size) for j in range(size)}
    cells = {cell}
    for _ in range(size - 1):
        cells |= {other for each in cells for other in around(layout, *each)}
    return cells


def wide_edges(cost, hp, layout, size, dps):
    """Each step pays for the worst ground that it ends on, and for the walls that were not covered before it."""
    on_map = {(x, y) for y, x in np.ndindex(cost.shape)}
    bodies = {cell: covered(layout, size, cell) for cell in on_map}
    worst, has_wall = np.full(cost.shape, INF), np.zeros(cost.shape)
    for (x, y), body in bodies.items():
        if body <= on_map:
            worst[y, x], has_wall[y, x] = max(cost[j, i] for i, j in body), any(hp[j, i] for i, j in body)
    steps = edges(worst, has_wall, dps=INF, layout=layout)
    return worst, {
        (a, b): walk + sum(hp[j, i] for i, j in bodies[b] - bodies[a]) / dps for (a, b), walk in steps.items()
    }


@pytest.mark.parametrize(("layout", "size"), [("square-8", 2), ("square-8", 3), ("square-8-cut", 2), ("flat-odd", 2)])
def test_a_wide_unit_pays_for_each_wall_in_its_way(layout, size):
    rng, cost, hp = random_map(2, blocked=0.02, walls=0.12)
    grid = NavGrid(cost, hp, layout=layout)
    wide = grid.for_size(size, break_walls=True)
    goal = some_cells(rng, wide.cost < INF, 1)[0]
    field = wide.flow_field([goal], dps=200)
    for _ in range(3):
        worst, steps = wide_edges(cost, hp, layout, size, 200)
        np.testing.assert_allclose(field.costs, costs_to(steps, cost.shape, [goal])[0])
        np.testing.assert_array_equal(wide.flow_field([goal]).costs, grid.for_size(size).flow_field([goal]).costs)
        for start in some_cells(rng, field.costs < INF, 10):
            for path in (wide.find_path(start, goal, dps=200), field.path(start)):
                check_walk(path, steps, start, goal)
                assert path.cost == pytest.approx(field.cost_at(start))
                swept = set(itertools.chain(*(covered(layout, size, cell) for cell in path.cells)))
                assert sorted(path.breaks) == sorted(c for c in swept - covered(layout, size, start) if hp[c[::-1]])
        for x, y in some_cells(rng, hp > 0, 20):
            hp[y, x] = grid.damage_wall((x, y), 150)
        for x, y in some_cells(rng, worst < INF, 5):
            hp[y, x] = 90
            grid.set_wall_hp((x, y), 90)


def test_a_wide_units_request_sees_the_walls_as_they_were():
    grid = NavGrid(np.ones((2, 5)), wall_hp=[[0, 0, 1000, 0, 0]] * 2)
    with RequestQueue(grid.for_size(2, break_walls=True)) as queue:
        requests = []
        for _ in range(50):
            requests.append(queue.submit((0, 0), (3, 0), dps=10))
            grid.damage_wall((2, 1), 10)
        assert [request.result().cost for request in requests] == pytest.approx([203 - i for i in range(50)])
