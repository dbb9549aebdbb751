"""Units get past each other: they swerve, overtake, form lanes, take turns and make way. Mass decides who does."""

import math

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from engine import NavGrid
from engine.analysis.crowd_benchmarks import mingling_figures
from engine.crowd import Crowd
from tests.support.crowds import block, is_still, play, seconds_until, send


def passage(width, length):
    """Two yards 16 cells wide, and a passage between them that starts on row 9."""
    cost = np.ones((20, 32 + length))
    cost[:, 16 : 16 + length] = math.inf
    cost[9 : 9 + width] = 1
    return NavGrid(cost)


@pytest.mark.parametrize("order", ["travel", "flow", "arrive", "follow"])
@pytest.mark.parametrize("kinematic", [False, True])
@pytest.mark.parametrize(
    ("far_end", "speed", "radius"), [((21, 5), 2, 0.3), ((5, 23), 7, 0.15), ((20, 20), 4, 1), ((7, 5), 3, 0.4)]
)
def test_two_units_exactly_head_on_pass_without_touching(order, kinematic, far_end, speed, radius):
    grid, ends = NavGrid(np.ones((28, 28))), np.array([(5, 5), far_end])
    crowd = Crowd(grid, kinematic=kinematic)
    for unit, goal in zip(crowd.add(ends + 0.5, speed=speed, radius=radius), ends[::-1].tolist(), strict=True):
        send(crowd, grid, order, [unit], goal)
    places = play(crowd, math.dist(*ends) / speed + 2.5)
    assert places[-1] == pytest.approx(ends[::-1] + 0.5, abs=0.3)
    assert np.hypot(*(places[:, 0] - places[:, 1]).T).min() >= 2 * radius


def test_a_ring_of_units_swaps_sides_through_its_middle():
    spokes = 9 * np.exp(2j * np.pi * np.arange(24) / 24)
    spokes = np.stack([spokes.real, spokes.imag], axis=1)
    crowd = Crowd(NavGrid(np.ones((24, 24))))
    crowd.arrive(crowd.add(12 + spokes), 12 - spokes)
    places = play(crowd, 14)
    assert places[-1] == pytest.approx(12 - spokes, abs=0.1)
    assert min(pdist(points).min() for points in places) > 0.5


@pytest.mark.parametrize("order", ["travel", "flow", "arrive"])
@pytest.mark.parametrize(("rows", "slow_speed", "slow_count"), [(15, 1.5, 1), (15, 4, 1), (15, 0, 3), (2, 1, 4)])
def test_a_fast_unit_overtakes_and_loses_next_to_nothing(order, rows, slow_speed, slow_count):
    grid = NavGrid(np.ones((rows, 60)))
    crowd, row = Crowd(grid), rows // 2
    fast = crowd.add((1.5, row + 0.5), speed=5)
    slow = crowd.add(block((4, row), slow_count, 1), speed=slow_speed)
    send(crowd, grid, order, [*fast, *slow], (58, row))
    assert seconds_until(crowd, lambda: crowd.positions[0, 0] > 51.5) < 1.1 * 50 / 5


@pytest.mark.parametrize(("width", "ranks"), [(2, 6), (4, 6), (7, 6)])
def test_dense_groups_in_a_long_street_form_lanes(width, ranks):
    grid = NavGrid(np.ones((width, 90)))
    crowd = Crowd(grid)
    east, west = crowd.add(block((32, 0), ranks, width, 1)), crowd.add(block((52, 0), ranks, width, 2))
    crowd.flow(east, grid.flow_field([(89, row) for row in range(width)]))
    crowd.flow(west, grid.flow_field([(0, row) for row in range(width)]))
    assert seconds_until(crowd, lambda: crowd.positions[east, 0].min() > crowd.positions[west, 0].max()) < 2 * 13 / 3
    assert crowd.positions[east, 1].mean() > crowd.positions[west, 1].mean() + width / 5  # Each kept to its right.


def seconds_to_swap_yards(width, length, order, seed, is_told_to_wait):
    grid = passage(width, length)
    crowd = Crowd(grid)
    east, west = crowd.add(block((7, 7), 4, 6, seed)), crowd.add(block((21 + length, 7), 4, 6, seed + 10))

    def is_west_through():
        return crowd.positions[west, 0].max() < 16

    send(crowd, grid, order, west, (3, 10))
    waited = seconds_until(crowd, is_west_through) if is_told_to_wait else 0
    send(crowd, grid, order, east, (28 + length, 10))
    return waited + seconds_until(crowd, lambda: is_west_through() and crowd.positions[east, 0].min() > 16 + length)


@pytest.mark.parametrize(
    ("width", "length", "order"), [(1, 12, "travel"), (1, 20, "flow"), (2, 12, "travel"), (3, 10, "flow")]
)
def test_groups_that_meet_in_a_pass_are_no_slower_than_if_told_to_take_turns(width, length, order):
    alone, told = (
        np.mean([seconds_to_swap_yards(width, length, order, seed, is_told) for seed in range(3)])
        for is_told in (False, True)
    )
    assert alone <= told < math.inf


def test_thousands_whose_ways_cross_keep_their_pace_and_do_not_overlap():
    figures = mingling_figures(2000)
    assert figures["overlapping"] <= 0.002
    assert figures["pace"] > 0.85


def test_of_two_that_meet_the_lighter_swerves():
    crowd = Crowd(NavGrid(np.ones((11, 24))))
    crowd.seek(crowd.add([(3, 5), (21, 5)], mass=[1, 20]), [(23, 5), (1, 5)])
    light, heavy = np.abs(play(crowd, 5)[..., 1] - 5).max(axis=0)
    assert light > 0.5 > 0.15 > heavy


def test_of_two_that_overlap_the_lighter_moves_farther():
    crowd = Crowd(NavGrid(np.ones((9, 9))))
    crowd.add([(4, 4), (4.5, 4)], mass=[1, 9])
    light, heavy = play(crowd, 1)[-1, :, 0]
    assert heavy - light == pytest.approx(0.6, abs=0.02)
    assert 4 - light > 2 * (heavy - 4.5) > 0


@pytest.mark.parametrize("order", ["travel", "arrive"])
@pytest.mark.parametrize(
    ("speed", "radius", "mass", "kinematic"), [(3, 0.3, 1, False), (9, 0.45, 1000, False), (40, 0.1, 1, True)]
)
def test_a_row_of_units_that_cannot_move_is_a_wall(order, speed, radius, mass, kinematic):
    grid = NavGrid(np.ones((4, 40)))
    crowd = Crowd(grid, kinematic=kinematic)
    posts = block((32, 0), 1, 4)
    guards = crowd.add(posts, speed=0, radius=0.5)
    send(crowd, grid, order, crowd.add(block((0, 0), 30, 4, 0), speed=speed, radius=radius, mass=mass), (38, 2))
    crowd.step(12)
    assert crowd.positions[4:, 0].max() < 32.5
    assert crowd.positions[guards].tolist() == posts.tolist()
    assert not crowd.arrived.any()


@pytest.mark.parametrize("order", ["travel", "flow", "follow"])
def test_a_group_finds_its_way_round_such_a_row(order):
    grid = NavGrid(np.ones((24, 36)))
    crowd = Crowd(grid)
    walkers = crowd.add(block((4, 10), 4, 5))
    crowd.add(block((18, 6), 1, 13), speed=0, radius=0.5)
    send(crowd, grid, order, walkers, (32, 12))
    assert seconds_until(crowd, lambda: crowd.positions[walkers, 0].min() > 22) < 25


@pytest.mark.parametrize(("width", "idle_columns"), [(1, 1), (2, 1), (3, 3)])
def test_idle_units_in_a_pass_make_way_and_go_back(width, idle_columns):
    crowd = Crowd(passage(width, 6))
    posts = block((18, 9), idle_columns, width)
    idle, walker = crowd.add(posts), crowd.add((10.5, 9.5), radius=0.4)
    crowd.travel(walker, (34, 9))
    places = play(crowd, 11)
    assert crowd.arrived[walker].all()
    assert np.abs(places[:, idle] - posts).max() > 0.2
    crowd.step(10)
    assert crowd.positions[idle] == pytest.approx(posts, abs=0.05)
    assert is_still(crowd)


@pytest.mark.parametrize(("radius", "mass"), [(0.3, 1), (0.7, 10)])
def test_an_idle_block_soon_stands_as_it_did_after_a_walker_has_passed(radius, mass):
    crowd, posts = Crowd(NavGrid(np.ones((20, 32)))), block((13, 7), 6, 7)
    idle = crowd.add(posts, radius=0.38)
    crowd.travel(crowd.add((4.5, 10.7), radius=radius, mass=mass), (27, 10))
    swerve = np.abs(play(crowd, 13)[:, -1, 1] - 10.6).max()
    assert crowd.arrived[-1]
    assert mass == 1 or swerve < 0.7
    assert crowd.positions[idle] == pytest.approx(posts, abs=0.05)
