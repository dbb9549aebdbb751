"""A generated battle of any size, to profile with."""

import math

from engine.scenario.generators.plot import Plot
from engine.scenario.model import BUILDING_TYPES, UNIT_TYPES, Scenario

_YARD_CELLS = 12
_CAMP_CELLS = 5
_MOST_WAVES = 400


def battle_of(units: int) -> Scenario:
    """Walled yards with a building in each, and the units in waves round the edge. 10,000 get 256 cells a side."""
    side = min(max(round(2.56 * math.sqrt(units)), 3 * _YARD_CELLS), 512)
    plot = Plot(side, side, f"load {units}")
    corners = range(_CAMP_CELLS, side - _CAMP_CELLS - _YARD_CELLS + 3, _YARD_CELLS)
    for left in corners:
        for top in corners:
            plot.outline((left, top, left + 7, top + 7), plot.random.choice(plot.walls))
            plot.build(plot.random.choice(list(BUILDING_TYPES)), (left + 1, top + 1, left + 6, top + 6))
    last, waves = side - 1, min(math.ceil(units / 5), _MOST_WAVES)
    camps = ((0, 0, last, 2), (0, last - 2, last, last), (0, 0, 2, last), (last - 2, 0, last, last))
    for wave in range(waves):
        plot.land(list(UNIT_TYPES)[wave % len(UNIT_TYPES)], camps[wave % 4], count=len(range(wave, units, waves)))
    return plot.scenario(f"{units:,} units")
