"""Each behaviour against a worked example, the blend, and the spatial hash against brute force."""

import math

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from engine import NavGrid
from engine.crowd import BEHAVIOURS, Crowd
from engine.crowd.neighbours import nearest_body
from engine.crowd.pairs import MAX_CHECKS_PER_BIN
from tests.support.crowds import TICK, play


def field(cost=1.0, **options):
    return Crowd(NavGrid(np.full((60, 60), cost)), **options)


def test_kinematic_is_at_full_speed_at_once_and_steering_accelerates():
    crowd = field()
    crowd.seek(crowd.add((10, 10), speed=5, force=6), (40, 50))
    crowd.step(0.1)
    assert crowd.velocities[0] == pytest.approx((0.36, 0.48))
    crowd.kinematic = True
    crowd.step(0.1)
    assert crowd.velocities[0] == pytest.approx((3, 4))
    assert crowd.facings[0] == pytest.approx((0.6, 0.8))


@pytest.mark.parametrize("cost", [0.5, 1, 3])
def test_ground_divides_the_speed(cost):
    crowd = field(cost, kinematic=True)
    crowd.seek(crowd.add((10, 10), speed=3), (50, 10))
    assert play(crowd, 2)[-1, 0] == pytest.approx((10 + 6 / cost, 10))


@pytest.mark.parametrize("force", [3, 25])
def test_seek_overshoots_and_arrive_does_not(force):
    crowd = field()
    seeker, arriver = crowd.add([(5, 10), (5, 30)], speed=5, force=force)
    crowd.seek(seeker, (30, 10))
    crowd.arrive(arriver, (30, 30))
    x = play(crowd, 20)[..., 0]
    assert x[:, seeker].max() > 30.4
    assert x[:, arriver].max() < 30.02
    assert x[-1, arriver] == pytest.approx(30, abs=0.02)


def test_flee_runs_straight_away_and_stops_beyond_its_ring():
    crowd = field()
    crowd.flee(crowd.add((31, 31)), (30, 30), within=6)
    x, y = play(crowd, 6)[-1, 0]
    assert x == pytest.approx(y)
    assert 6 < math.dist((x, y), (30, 30)) < 7
    assert np.abs(crowd.velocities).max() < 1e-6


def test_pursue_and_evade_look_ahead_by_distance_over_speed():
    crowd = field(kinematic=True)
    runner = crowd.add((20, 19), speed=2)[0]
    crowd.seek(runner, (20, 50))
    crowd.step(0.5)
    hunter, prey = crowd.add([(14, 20), (26, 20)], speed=4)
    crowd.pursue(hunter, runner)
    crowd.evade(prey, runner)
    crowd.step(TICK)  # 6 cells at 4 a second, so the runner is expected 3 farther on
    assert crowd.facings[hunter] == pytest.approx(np.array([6, 3]) / math.hypot(6, 3))
    assert crowd.facings[prey] == pytest.approx(np.array([6, -3]) / math.hypot(6, 3))


def test_wandering_is_seeded_and_smooth():
    def walk(seed):
        crowd = field(seed=seed)
        crowd.wander(crowd.add((30, 30)))
        return play(crowd, 8)[:, 0]

    assert (walk(1) == walk(1)).all()
    assert math.dist(walk(1)[-1], walk(2)[-1]) > 1
    headings = np.unwrap(np.angle(np.diff(walk(1), axis=0) @ (1, 1j)))
    assert np.abs(np.diff(headings)).max() < 0.25 < 0.5 < np.ptp(headings)


def test_feelers_keep_wanderers_off_the_walls():
    def share_of_time_touching(weight):
        crowd = Crowd(NavGrid(np.ones((14, 14))))
        units = crowd.add(np.full((30, 2), 7.0), speed=5)
        crowd.wander(units)
        crowd.set_weight(units, "separate", 0)
        crowd.set_weight(units, "avoid", weight)
        return (np.abs(play(crowd, 20) - 7).max(axis=2) > 6.69).mean()

    assert share_of_time_touching(1) < 0.01 < 0.2 < share_of_time_touching(0)


def test_weights_blend_within_a_rank():
    crowd = field(kinematic=True)
    unit, other = crowd.add([(10, 10), (10, 40)], speed=(5, 0))
    crowd.seek(unit, (40, 10), weight=3)
    crowd.pursue(unit, other, weight=4)
    crowd.step(TICK)
    assert crowd.velocities[unit] == pytest.approx((3, 4))
    assert crowd.forces("seek")[unit] == pytest.approx((0.6, 0))


def test_danger_takes_the_budget_before_any_goal():
    crowd = field(kinematic=True)
    unit = crowd.add((10, 10))
    crowd.seek(unit, (10, 40), weight=1000)
    crowd.flee(unit, (5, 10), weight=0.75)
    crowd.step(TICK)
    assert crowd.forces("flee")[0] == pytest.approx((0.75, 0))
    assert crowd.forces("seek")[0] == pytest.approx((0, 0.25))


def test_the_forces_never_pass_the_budget_nor_a_unit_its_speed():
    rng, crowd = np.random.default_rng(0), field()
    units = crowd.add(rng.uniform(0, 8, (200, 2)))
    crowd.seek(units, (0, 0), weight=rng.uniform(0, 9, 200))
    crowd.flee(units, (4, 4), within=2)
    crowd.wander(units)
    for _ in range(60):
        before = crowd.positions
        crowd.step(TICK)
        assert np.hypot(*sum(map(crowd.forces, BEHAVIOURS)).T).max() <= 1 + 1e-9
        assert np.hypot(*crowd.velocities.T).max() <= 3 + 1e-9
        assert np.abs(crowd.positions - before).max() <= 2 * 3 * TICK + 1e-9


@pytest.mark.parametrize(
    ("shape", "slots"),
    [
        ("line", [(0, -2), (0, 2), (0, -4), (0, 4)]),
        ("v", [(-1.6, -1.4), (-1.6, 1.4), (-3.2, -2.8), (-3.2, 2.8)]),
        ("box", [(-2, -1), (-2, 1), (-4, -1), (-4, 1)]),
    ],
)
def test_a_formation_keeps_its_shape_on_the_march(shape, slots):
    crowd = field()
    leader, *squad = crowd.add([(30, 8), (25, 2), (28, 2), (31, 2), (34, 2)], speed=[2, 4, 4, 4, 4])
    crowd.seek(leader, (30, 59))
    crowd.form(squad, leader, shape, spacing=2)
    places = play(crowd, 12)[-1]
    assert places[squad] - places[leader] == pytest.approx(np.array([(-y, x) for x, y in slots]), abs=0.15)


def test_a_formation_files_through_a_gate_and_forms_again():
    cost = np.ones((21, 50))
    cost[:10, 20] = cost[11:, 20] = math.inf
    crowd = Crowd(NavGrid(cost))
    leader, *squad = crowd.add([(5.5, 10.5), *((3, 6 + i) for i in range(8))], speed=[2.5, *[4] * 8])
    crowd.travel(leader, (44, 10))
    crowd.form(squad, leader, "line")
    places = play(crowd, 35)[-1]
    assert np.sort(cdist(places[squad], places[:1])[:, 0]) == pytest.approx([1, 1, 2, 2, 3, 3, 4, 4], abs=0.4)


@pytest.mark.parametrize("seed", range(5))
def test_queries_equal_brute_force(seed):
    rng, crowd = np.random.default_rng(seed), field()
    units = crowd.add(np.vstack([rng.uniform(0, 60, (500, 2)), np.full((80, 2), 9.0)]), radius=rng.uniform(0.1, 1))
    crowd.wander(units)
    crowd.remove(units[::7])
    for radius in (0, 0.5, 2, 7, 100, math.inf):
        for point in [(9, 9), *rng.uniform(-5, 65, (10, 2))]:
            gaps = np.hypot(*(crowd.positions - point).T)
            assert crowd.near(point, radius).tolist() == np.flatnonzero(gaps <= radius).tolist()
        nearest = nearest_body(crowd.bodies, *point, radius, -1, np.empty(580, np.int32))
        assert nearest == (np.nanargmin(gaps) if np.nanmin(gaps) <= radius else -1)
        crowd.step(TICK)


def test_every_overlap_that_brute_force_finds_is_eased_with_few_checks():
    points, crowd = np.random.default_rng(0).uniform(2, 58, (900, 2)), field()
    crowd.add(points)
    crowd.step(TICK)
    gaps = cdist(points, points) + np.eye(900) * 99
    moved = np.hypot(*(crowd.positions - points).T) > 0
    assert moved[gaps.min(axis=1) < 0.59].all()
    assert not moved[gaps.min(axis=1) > 0.7].any()
    assert sum(crowd.checks) == 900 * 899
    assert (gaps < 0.6).sum() / 2 <= crowd.checks[0] < 900 * 20


def test_a_pile_costs_linear_work_and_comes_apart():
    crowd = field()
    crowd.add(np.full((20_000, 2), 30.0))
    crowd.step(TICK)
    assert crowd.checks[0] <= 20_000 * 4 * MAX_CHECKS_PER_BIN
    crowd.remove(np.arange(200, 20_000))
    assert pdist(play(crowd, 12)[-1, :200]).min() > 0.55
