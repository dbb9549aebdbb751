import itertools
import math
import random

import pytest

from engine.battle import Battle, Match
from engine.sim.clock import Clock
from tests.support.scenes import random_scene


@pytest.mark.parametrize(("speed", "ticks"), [(0.5, 150), (1, 300), (4, 1200)])
def test_ten_seconds_of_frames(speed, ticks):
    clock = Clock()
    clock.speed = speed
    assert sum(clock.advance(1 / 144) for _ in range(1440)) == ticks


def test_a_stall_counts_as_a_quarter_of_a_second_and_a_reset_drops_the_remainder():
    clock = Clock()
    assert (clock.advance(60), clock.blend, clock.advance(-1)) == (7, 0.5, 0)
    clock.reset()
    assert clock.blend == 0


@pytest.mark.parametrize("speed", [0.49, 4.1, math.nan])
def test_a_speed_out_of_range_is_refused(speed):
    with pytest.raises(ValueError, match="speed must be"):
        Clock().speed = speed


def test_steady_and_ragged_frames_give_the_same_events_also_after_a_reset(planner):
    dice, match, straight = random.Random(1), Match(random_scene(3), [planner]), Battle(random_scene(3), planner)
    result = straight.run()
    for frames in (itertools.repeat(1 / 60), iter(lambda: dice.random() ** 3, None)):
        while not match.finished:
            match.advance(next(frames))
        assert match.battles[0].events.tolist() == straight.events.tolist()
        assert match.battles[0].result() == result
        match.reset()
