"""What a game does to its crowd: it steps at any rate, moves units, knocks them back and changes their speed."""

import math

import numpy as np
import pytest

from engine import NavGrid
from engine.crowd import Crowd
from tests.support.crowds import block, is_still, play, seconds_until, send


def yard():
    """A wall down column 20, open at the bottom."""
    cost = np.ones((24, 40))
    cost[:18, 20] = math.inf
    return NavGrid(cost)


def busy_crowd():
    crowd = Crowd(grid := yard(), seed=4)
    crowd.add_chokepoint((20, 18), (20, 23), units_per_s=3)
    for order, corner, goal in (("travel", (3, 3), (30, 5)), ("flow", (28, 8), (4, 9)), ("arrive", (9, 16), (5, 4))):
        send(crowd, grid, order, crowd.add(block(corner, 4, 4)), goal)
    crowd.wander(crowd.add(block((24, 19), 3, 2)))
    return crowd


@pytest.mark.parametrize("frames", [[1 / 144] * 1440, [1 / 50] * 500, [1] * 10, [10], [0.003, 0.71, 0.037, 0.25] * 10])
def test_the_same_time_gives_the_same_result_in_steps_of_any_length(frames):
    crowd = busy_crowd()
    for seconds in frames:
        crowd.step(seconds)
    assert crowd.positions.tolist() == play(busy_crowd(), 10)[-1].tolist()


def test_short_steps_move_a_unit_evenly():
    crowd = Crowd(yard(), kinematic=True)
    crowd.seek(crowd.add((2, 2), speed=4), (19, 2))
    for step in range(1, 50):
        crowd.step(0.007)
        assert crowd.positions[0] == pytest.approx((2 + 4 * 0.007 * step, 2))


def test_near_agrees_with_the_positions_between_ticks():
    crowd = busy_crowd()
    for _ in range(100):
        crowd.step(0.023)
        distances = np.hypot(*(crowd.positions - (8, 9)).T)
        assert crowd.near((8, 9), 5).tolist() == np.flatnonzero(distances <= 5).tolist()


@pytest.mark.parametrize("order", ["travel", "flow", "follow"])
@pytest.mark.parametrize("after_s", [1.01, 12])
def test_a_unit_that_is_moved_goes_on_to_its_goal_from_there(order, after_s):
    crowd = Crowd(grid := yard())
    send(crowd, grid, order, crowd.add((2.5, 4.5)), (16, 4))
    crowd.step(after_s)
    crowd.teleport(0, (26, 3))
    assert crowd.positions.tolist() == [[26, 3]]
    assert crowd.near((26, 3), 0).tolist() == [0]
    assert not crowd.arrived[0]
    assert seconds_until(crowd, lambda: math.dist(crowd.positions[0], (16.5, 4.5)) < 0.3) < 20


def test_a_knock_back_is_divided_by_mass_and_stopped_by_walls_and_standing_units():
    crowd = Crowd(yard())
    units = crowd.add([(4, 2), (4, 5), (17, 8), (4, 11), (4, 14)], mass=[1, 3, 1, 1, 1], speed=[3, 3, 3, 3, 0])
    crowd.add((7, 11), speed=0)
    crowd.knock_back(units, (6, 0))
    crowd.step(3)
    assert crowd.positions[:, 0] == pytest.approx([10, 6, 19.7, 6.4, 10, 7], abs=0.03)
    assert is_still(crowd)


def test_a_unit_that_is_knocked_off_its_goal_walks_back():
    crowd = Crowd(yard())
    crowd.travel(crowd.add((5.5, 5.5)), (8, 5))
    crowd.step(5)
    crowd.knock_back(0, (0, 9))
    assert not crowd.arrived[0]
    assert play(crowd, 1)[:, 0, 1].max() > 11
    assert seconds_until(crowd, lambda: crowd.arrived[0]) < 6
    assert crowd.positions[0] == pytest.approx((8.5, 5.5), abs=0.05)


@pytest.mark.parametrize("booking", [False, True])
def test_a_unit_keeps_its_order_through_changes_of_speed(booking):
    crowd = Crowd(yard())
    if booking:
        crowd.add_chokepoint((20, 18), (20, 23), units_per_s=5)
    crowd.travel(crowd.add((1.5, 2.5), speed=1), (36, 20))
    for speed in (1, 6, 0, 2):
        crowd.set_speed(0, speed)
        crowd.step(1)
        assert math.hypot(*crowd.velocities[0]) == pytest.approx(speed, abs=0.05)
    assert seconds_until(crowd, lambda: crowd.arrived[0]) < 20
