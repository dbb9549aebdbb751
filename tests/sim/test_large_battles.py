import tracemalloc

import pytest

from engine.battle import Battle
from tests.support.scenes import scene


@pytest.mark.parametrize("name", ["classic", "solo", "squad"])
def test_a_million_cells_and_a_hundred_thousand_units_fit_in_memory(name):
    scenario = scene(" ".join(["." * 1023 + "D"] + ["." * 1024] * 1023), ("even", 0, 1023, 100_000))
    tracemalloc.start()
    try:
        battle = Battle(scenario, name)
        battle.run(1)  # A search of the whole map takes several ticks.
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak_bytes < 400 * 2**20
    assert (battle.world.troops.y < 1023.5).all()
