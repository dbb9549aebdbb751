"""With `solid_bodies`, a unit's radius counts against walls and in its route. Without it, any unit fits any gap."""

import math

import numpy as np
import pytest

from engine import NavGrid
from engine.crowd import Crowd
from tests.support.crowds import play, send


def wall_with_two_gaps(slit, gate):
    """The slit is on the straight way, and the gate is a detour."""
    cost = np.ones((26, 32))
    cost[:, 15] = math.inf
    cost[4 : 4 + slit, 15] = cost[17 : 17 + gate, 15] = 1
    return cost


def distance_to_walls(points, cost):
    centres = np.argwhere(np.isinf(np.pad(cost, 1, constant_values=math.inf)))[:, ::-1] - 0.5
    return np.hypot(*(np.abs(points[:, None] - centres) - 0.5).clip(0).T).min()


@pytest.mark.parametrize("order", ["travel", "flow", "follow"])
@pytest.mark.parametrize(("radius", "slit", "gate"), [(0.6, 1, 2), (1, 1, 2), (1.3, 2, 4), (2.2, 4, 5)])
def test_a_solid_unit_goes_round_by_a_gap_that_it_fits(order, radius, slit, gate):
    cost = wall_with_two_gaps(slit, gate)
    crowd = Crowd(grid := NavGrid(cost), solid_bodies=True)
    send(crowd, grid, order, crowd.add((6.5, 4.5), radius=radius), (25, 4))
    places = play(crowd, 25)[:, 0]
    assert 17 < places[places[:, 0] > 15.5][0, 1] < 17 + gate
    assert math.dist(places[-1], (25.5, 4.5)) < 0.8
    assert distance_to_walls(places, cost) > 0.97 * radius


def test_otherwise_a_wide_unit_takes_the_slit():
    crowd = Crowd(NavGrid(wall_with_two_gaps(1, 5)))
    crowd.travel(crowd.add((6.5, 4.5), radius=2), (25, 4))
    assert np.abs(play(crowd, 10)[:, 0, 1] - 4.5).max() < 0.5
    assert crowd.arrived[0]


def test_no_force_gets_a_solid_unit_through_a_slit():
    cost = wall_with_two_gaps(2, 0)
    crowd = Crowd(NavGrid(cost), solid_bodies=True)
    wide, narrow = crowd.add([(6, 5), (6, 12)], speed=30, radius=[1.1, 0.9])
    crowd.seek(wide, (30, 5), weight=100)
    crowd.knock_back(wide, (100, 0))
    assert play(crowd, 3)[:, wide, 0].max() < 15
    crowd.stop(wide)
    crowd.teleport(wide, (4, 20))
    crowd.travel([wide, narrow], (25, 20))
    crowd.step(10)
    assert crowd.arrived.tolist() == [False, True]
    assert crowd.positions[wide] == pytest.approx((13.5, 20.5), abs=0.1)


@pytest.mark.parametrize("radius", [0.2, 0.6])
def test_fast_solid_units_do_not_catch_on_corners(radius):
    cost = np.ones((30, 40))
    cost[3::5, 10:34:5] = math.inf
    crowd = Crowd(NavGrid(cost), kinematic=True, solid_bodies=True)
    crowd.travel(crowd.add([(x, y) for x in (2, 4, 6) for y in range(2, 29, 3)], speed=9, radius=radius), (37, 26))
    crowd.step(20)
    assert crowd.arrived.all()
