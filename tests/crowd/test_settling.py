"""Units stop at their goal, or as near to it as they can get, and stay still. `arrived` tells the truth."""

import math

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from engine import NavGrid
from engine.crowd import Crowd
from tests.support.crowds import TICK, block, is_still, play, seconds_until, send


def wall_with_door(width):
    cost = np.ones((30, 44))
    cost[:, 22] = math.inf
    cost[14 : 14 + width, 22] = 1
    return NavGrid(cost)


@pytest.mark.parametrize("order", ["travel", "flow", "arrive"])
@pytest.mark.parametrize(
    ("goal", "speed", "kinematic"), [((24, 15), 3, False), ((33, 29), 5, True), ((16, 15), 20, False)]
)
def test_a_group_comes_to_rest_round_its_goal(order, goal, speed, kinematic):
    grid = NavGrid(np.ones((30, 34)))
    crowd = Crowd(grid, kinematic=kinematic)
    send(crowd, grid, order, crowd.add(block((2, 10), 8, 9), speed=speed), goal)
    crowd.step(25)
    assert is_still(crowd)
    assert pdist(crowd.positions).min() > 0.59
    assert np.hypot(*(crowd.positions - goal - 0.5).T).max() < 9
    assert crowd.arrived.all() == (order == "travel")


@pytest.mark.parametrize(("door", "goal", "radius"), [(3, (24, 15), 0.3), (2, (23, 20), 0.3), (1, (25, 15), 0.45)])
def test_nobody_has_arrived_while_moving_or_behind_the_wall(door, goal, radius):
    crowd = Crowd(wall_with_door(door))
    crowd.travel(crowd.add(block((8, 10), 8, 10), radius=radius), goal)
    for _ in range(80 * 30):
        before = crowd.positions
        crowd.step(TICK)
        arrived = crowd.arrived
        assert (crowd.positions[arrived, 0] >= 22).all()
        assert (np.abs(crowd.positions - before)[arrived] < 1e-3).all()
        if arrived.all():
            break
    assert arrived.all()


@pytest.mark.parametrize("order", ["travel", "flow", "arrive", "follow"])
@pytest.mark.parametrize(("speed", "force", "aside"), [(5, 2, 2), (9, 4, 4), (3, 0.5, 2)])
def test_a_unit_that_turns_slowly_stops_at_a_goal_beside_it(order, speed, force, aside):
    grid = NavGrid(np.ones((40, 90)))
    crowd = Crowd(grid)
    unit = crowd.add((2.5, 20.5), speed=speed, force=force)
    crowd.seek(unit, (89, 20.5))
    crowd.step(speed / force + 1)
    goal = int(crowd.positions[0, 0]), 20 + aside
    crowd.stop(unit)
    send(crowd, grid, order, unit, goal)
    # Braking takes speed / force, and the way back half as long again. Allow twice that.
    crowd.step(5 * speed / force)
    assert np.abs(play(crowd, 5) - goal - 0.5).max() < 0.3


@pytest.mark.parametrize(("obstacle", "end"), [("rock", (18, 8)), ("wall", (19, 8)), ("moat", (17, 8))])
def test_a_unit_sent_where_it_cannot_go_stops_as_near_as_it_can_and_goes_on_later(obstacle, end):
    cost, hit_points = np.ones((17, 30)), np.zeros((17, 30))
    if obstacle == "wall":
        hit_points[6:11, 20:25] = 40
    else:
        cost[3:14, 19 if obstacle == "rock" else 18 : 27] = math.inf
        cost[8, 20] = 1 if obstacle == "moat" else math.inf
    grid = NavGrid(cost, hit_points)
    crowd = Crowd(grid)
    crowd.travel(crowd.add((2.5, 3.5)), (20, 8))
    crowd.step(10)
    assert crowd.positions[0] == pytest.approx(np.add(end, 0.5), abs=0.05)
    assert is_still(crowd)
    assert not crowd.arrived[0]
    for x in (18, 19, 20):
        grid.set_cell((x, 8))
    assert seconds_until(crowd, lambda: crowd.arrived[0]) < 4
    assert crowd.positions[0] == pytest.approx((20.5, 8.5), abs=0.05)


@pytest.mark.parametrize("kinematic", [False, True])
def test_a_group_that_heads_straight_for_a_point_behind_a_wall_rests_against_it(kinematic):
    crowd = Crowd(wall_with_door(0), kinematic=kinematic)
    crowd.arrive(crowd.add(block((10, 10), 5, 6)), (27, 12))
    crowd.step(30)
    assert is_still(crowd)
    assert crowd.positions[:, 0].min() > 16


def test_repeating_an_order_does_not_stir_a_group_at_rest():
    crowd = Crowd(NavGrid(np.ones((20, 20))))
    units = crowd.add(block((2, 2), 5, 5))
    crowd.travel(units, (12, 12))
    crowd.step(15)
    crowd.travel(units, (12, 12))
    assert is_still(crowd)
    assert crowd.arrived.all()


def test_two_groups_whose_goals_are_close_together_in_a_corner_both_arrive():
    crowd = Crowd(NavGrid(np.ones((24, 24))))
    crowd.travel(crowd.add(block((12, 2), 6, 6), radius=0.42), (1, 19))
    crowd.travel(crowd.add(block((14, 12), 6, 6), radius=0.25), (3, 15))
    crowd.step(40)
    assert crowd.arrived.all()
    assert is_still(crowd)
