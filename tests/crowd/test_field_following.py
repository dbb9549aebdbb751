"""Paths, fields, replanning and reservations."""

import math

import numpy as np
import pytest

from engine import NavGrid
from engine.analysis.crowd_benchmarks import crossing_seconds, steering_crowd, tick_figures
from engine.crowd import Crowd
from game.cli.bench import _show_crowds
from tests.support.crowds import TICK


def river(*bridges):
    cost = np.ones((21, 31))
    cost[:, 15] = math.inf
    cost[bridges, 15] = 1
    return NavGrid(cost)


@pytest.mark.parametrize("order", ["follow", "smoothed", "flow", "travel"])
@pytest.mark.parametrize("kinematic", [False, True])
def test_a_unit_gets_through_random_rubble_in_about_the_paths_time(order, kinematic):
    for seed in range(12):
        cost = np.random.default_rng(seed).choice([1, 3, math.inf], (40, 40), p=[0.68, 0.1, 0.22])
        cost[0, 0] = cost[39, 39] = 1
        grid = NavGrid(cost)
        if not (path := grid.find_path((0, 0), (39, 39), speed=3)):
            continue
        crowd = Crowd(grid, kinematic=kinematic)
        way = {"follow": path, "smoothed": grid.smooth(path), "flow": grid.flow_field([(39, 39)]), "travel": (39, 39)}
        getattr(crowd, order.replace("smoothed", "follow"))(crowd.add((0.5, 0.5)), way[order])
        crowd.step(1.6 * path.cost)
        assert crowd.positions[0].astype(int).tolist() == [39, 39], seed
        assert crowd.arrived[0] == (order != "flow")


def test_a_stuck_unit_replans_two_waypoints_after_one_and_a_half_seconds():
    grid = river(*range(21))
    crowd = Crowd(grid, kinematic=True)
    crowd.follow(crowd.add((14.7, 10.5)), grid.find_path((16, 10), (25, 10)))
    for y in range(3, 18):
        grid.set_cell((15, y), math.inf)
    crowd.step(1.45)
    assert crowd.seconds_since_replan[0] == math.inf
    crowd.step(0.2)
    assert crowd.seconds_since_replan[0] < 0.2
    assert crowd.waypoints(0)[-9:].tolist() == [[x, 10] for x in range(17, 26)]
    assert [16, 10] not in crowd.waypoints(0).tolist()
    crowd.step(12)
    assert crowd.arrived[0]
    assert crowd.bodies.replans == 1


def test_waypoints_that_are_built_over_are_skipped():
    grid = river(*range(21))
    crowd = Crowd(grid)
    crowd.follow(crowd.add((2.5, 10.5)), grid.find_path((2, 10), (25, 10)))
    for x in range(12, 17):
        for y in range(8, 13):
            grid.set_cell((x, y), math.inf)
    crowd.step(25)
    assert crowd.arrived[0]


def test_a_crowd_gathers_round_its_goal():
    crowd = Crowd(river(10))
    crowd.travel(crowd.add(np.random.default_rng(0).uniform(1, 12, (100, 2))), (24, 10))
    crowd.step(50)
    assert crowd.arrived.all()
    assert np.hypot(*(crowd.positions - (24.5, 10.5)).T).max() < 9


def test_each_books_the_least_travel_plus_wait():
    crowd = Crowd(river(10, 14))
    for row in (10, 14):
        crowd.add_chokepoint((15, row), units_per_s=1)
    units = crowd.add(np.tile((5.5, 10.5), (6, 1)), speed=1)
    crowd.travel(units, (25, 10))
    crowd.step(TICK)
    # The far bridge is 3.3 s longer, and is reached 0.66 s into a slot. Each booking adds a second's wait.
    assert crowd.chokepoints.tolist() == [0, 0, 0, 0, 1, 1]


def test_a_queue_goes_over_at_the_chokepoints_rate_without_counting_as_stuck():
    crowd = Crowd(river(10))
    crowd.add_chokepoint((15, 10), units_per_s=0.5)
    crowd.travel(crowd.add([(8.5, 6.5 + i) for i in range(8)]), (28, 10))
    over, waited = [], set()
    for _ in range(24):
        for _ in range(30):
            crowd.step(TICK)
            waited |= set(np.flatnonzero(crowd.waiting))
        over.append((crowd.positions[:, 0] > 16).sum())
    assert over[-1] == 8
    assert 3 <= over[8] <= 4
    assert len(waited) >= 6
    assert crowd.bodies.replans == 0


def test_a_fresh_breach_is_booked_and_a_closed_bridge_is_not():
    grid = river(2)
    crowd = Crowd(grid)
    crowd.add_chokepoint((15, 2), units_per_s=1)
    crowd.travel(crowd.add([(3.5, 8.5 + i) for i in range(6)]), (28, 12))
    crowd.step(1)
    assert set(crowd.chokepoints) == {0}
    grid.set_cell((15, 12))
    crowd.add_chokepoint((15, 12), units_per_s=5)
    crowd.step(0.1)
    assert set(crowd.chokepoints) == {1}
    grid.set_cell((15, 12), math.inf)
    crowd.step(0.1)
    assert set(crowd.chokepoints) == {0}
    crowd.step(30)
    assert crowd.arrived.all()


def test_barriers_are_booked_in_turn_and_only_by_those_who_cross():
    grid = river(10)
    for y in set(range(21)) - {4, 5, 6}:
        grid.set_cell((23, y), wall_hp=9)
    crowd = Crowd(grid)
    crowd.add_chokepoint((23, 4), (23, 6), units_per_s=9, barrier=1)
    crowd.add_chokepoint((15, 10), units_per_s=3)
    crosser, stayer = crowd.add([(3, 3), (3, 18)])
    crowd.travel(crosser, (28, 15))
    crowd.travel(stayer, (12, 12))
    booked = np.array([crowd.step(TICK) or crowd.chokepoints for _ in range(600)])
    assert list(dict.fromkeys(booked[:, crosser].tolist())) == [1, 0, -1]
    assert set(booked[:, stayer]) == {-1}
    assert crowd.arrived.all()


def test_a_removed_unit_frees_its_slot():
    crowd = Crowd(river(10))
    crowd.add_chokepoint((15, 10), units_per_s=0.05)
    for _ in range(2):
        crowd.remove(np.ones(len(crowd), bool))
        crowd.travel(crowd.add((8, 10)), (20, 10))
        crowd.step(TICK)
    crowd.step(6)
    assert crowd.arrived[0]


def test_reservations_get_a_crowd_over_three_bridges_sooner():
    """A camp between two bridges splits by itself, and gains little."""
    without, reserved = (np.array([crossing_seconds(seed, on) for seed in range(5)]) for on in (False, True))
    assert (reserved < without).all()
    assert (reserved.mean(axis=0) < 0.9 * without.mean(axis=0)).all()


def test_booking_the_only_bridge_costs_no_time():
    """One crossing differs from the next by about 3%, so the mean of six may by 2%."""
    without, reserved = (np.mean([crossing_seconds(seed, on, 80, 1) for seed in range(6)], 0) for on in (False, True))
    assert (reserved < 1.02 * without).all()


@pytest.mark.parametrize("booking", [False, True])
@pytest.mark.parametrize("seed", range(2))
def test_a_horde_of_mixed_sizes_never_wedges_at_its_bridges(seed, booking):
    """Those who book a far bridge have to pass the crush at the near one."""
    rng, crowd = np.random.default_rng(seed), Crowd(river(4, 10, 11, 17))
    for first, last in ((4, 4), (10, 11), (17, 17)) * booking:
        crowd.add_chokepoint((15, first), (15, last), units_per_s=6 * (last - first + 1))
    radius, mass, speed = np.repeat([(0.24, 0.6, 3.1), (0.3, 1, 3), (0.45, 4, 1.9)], [170, 30, 10], axis=0).T
    crowd.travel(crowd.add(rng.uniform((2, 1), (14, 20), (210, 2)), radius=radius, mass=mass, speed=speed), (29, 10))
    crowd.step(3)
    while len(crowd):
        crowd.step(3)
        is_over = crowd.positions[:, 0] > 17
        assert is_over.any()
        crowd.remove(is_over)


def test_the_benchmarks_crowd_moves_and_its_work_is_linear():
    checks = []
    for count in (500, 8000):
        crowd = steering_crowd(count)
        crowd.step(0.5)
        assert np.hypot(*crowd.velocities.T).mean() > 1
        checks.append(crowd.checks[0] / count)
    assert checks[1] < 1.25 * checks[0]


def test_bench_shows_the_crowd_and_a_loss_as_plainly_as_a_gain(capsys):
    crossing = {"mean_s": 20, "mean_reserved_s": 15, "last_s": 40, "last_reserved_s": 44}
    mingling = {"units": 900, "tick_ms": 0.5, "overlapping": 0.012, "pace": 0.87}
    _show_crowds({"500": (figures := tick_figures(500))}, mingling, {"one_bridge": crossing})
    said = capsys.readouterr().out
    assert figures["checks"] + figures["checks_saved"] == 500 * 499
    assert all(words in said for words in (f"{figures['checks_saved']:,}", "-25%", "+10%", "1.2%", "87%"))
