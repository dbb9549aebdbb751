import numpy as np
import pytest

from engine import Boarders, BoarderState, Platforms


@pytest.mark.parametrize(("gap", "linked"), [(9.7, True), (9.9, False)])
def test_a_level_jump_reaches_speed_squared_over_gravity(gap, linked):
    sky = Platforms(gravity=20, jump_speed=14)
    sky.add([[1]], (0, 0)), sky.add([[1]], (gap, 0))
    assert sky.links().tolist() == [[0, 1], [1, 0]] * linked


def test_boarders_take_turns_and_all_cross_drifting_platforms():
    worst = {}
    for turns in (1, None):
        sky = Platforms()
        ship, _, fort = (sky.add(np.ones((3, 8)), (13 * i, 0), (0.5, 0.05 * i)) for i in range(3))
        crew = Boarders(sky, ship, list(sky.tiles(ship)) * 5, (fort, (7, 2)))
        for _ in range(900):
            plans, work = crew.plans, sky.jumps_weighed
            sky.step(1 / 30)
            crew.step(1 / 30, turns)
            assert turns is None or crew.plans - plans <= 1
            worst[turns] = max(worst.get(turns, 0), sky.jumps_weighed - work)
        assert (crew.states == BoarderState.ARRIVED).all()
        np.testing.assert_allclose(crew.positions - sky.positions[fort], [(7.5, 2.5)] * 120)
    assert worst[None] > 5 * worst[1]


def test_a_platform_breaks_into_pieces_and_drops_who_stood_there():
    sky = Platforms()
    ship = sky.add(np.ones((1, 6)), (0, 0))
    crew = Boarders(sky, ship, [(2, 0), (0, 0)], (ship, (5, 0)))
    [piece] = sky.break_tile(ship, (2, 0))
    assert (sky.tiles(piece), len(sky.tiles(ship))) == ([(0, 0), (1, 0)], 3)
    for _ in range(200):
        crew.step(1 / 30)
    assert crew.states.tolist() == [BoarderState.LOST, BoarderState.ARRIVED]
    with pytest.raises(ValueError, match="no tile"):
        sky.break_tile(ship, (2, 0))
