import pytest

from engine.analysis.oracle import consult, try_candidates
from tests.support.scenes import scene


def test_both_ways_past_a_wall_are_forecast_to_the_tick():
    times = try_candidates(scene(".1.D .#.. .#.. .#.. ....", ("even", 0, 0, 2)))
    assert times == [(220 / 30, 220 / 30), (240 / 30, 240 / 30)]


@pytest.mark.parametrize("stacking", [True, False])
def test_squad_picks_well_and_estimates_closely(stacking):
    verdict = consult(range(40), stacking)
    assert verdict.maps == 40 and verdict.within_5_percent >= 39
    assert verdict.mean_error < 0.013
