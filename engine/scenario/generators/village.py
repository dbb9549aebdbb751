"""Very many small buildings, and only a few units to bring them down."""

import itertools
import math
from random import Random

from engine.grid.kinds import DEFAULT
from engine.scenario.generators import landscape
from engine.scenario.generators.map_builder import MapBuilder, around, inflated
from engine.scenario.model import Scenario

_PLOT_CELLS = 9
"""A plot is a square of 7 cells, and a lane of 2."""
_MARGIN_CELLS = 4
_HOUSES_PER_PLOT = 3
"""The fewest houses that a plot has. A map has enough plots even if each has no more."""
_FENCE_CHANCE = 0.3
_GREEN_CHANCE = 0.12
_BARN_CHANCE = 0.15
_HOUSE_PLACES = ((1, 1), (3, 1), (5, 1), (1, 3), (5, 3), (1, 5), (3, 5), (5, 5))
"""Offsets from a plot's top-left cell."""


def village(seed: int) -> Scenario:
    """Up to 116 by 89 cells: 60 to 300 small buildings in plots, some of them fenced, and 5 to 10 units."""
    houses = Random(f"village layout {seed}").randint(60, 300)
    plots_needed = math.ceil(houses / _HOUSES_PER_PLOT)
    rows = round(math.sqrt(plots_needed * 0.75))
    columns = math.ceil(plots_needed / rows)
    width = columns * _PLOT_CELLS + 2 * _MARGIN_CELLS - 2
    height = rows * _PLOT_CELLS + 2 * _MARGIN_CELLS - 2
    builder = MapBuilder(width, height, f"village {seed}")
    random = builder.random
    landscape.scatter(builder, landscape.TREES, 0.55, 7)
    landscape.scatter(builder, landscape.PUDDLES, 0.05, 5)
    plots = [
        (_MARGIN_CELLS + column * _PLOT_CELLS + 3, _MARGIN_CELLS + row * _PLOT_CELLS + 3)
        for column, row in itertools.product(range(columns), range(rows))
    ]
    # The village grows from the middle outwards, so the plots that are left over are woods at its edge.
    plots.sort(key=lambda plot: (plot[0] / width - 0.5) ** 2 + (plot[1] / height - 0.5) ** 2)
    for index, (x, y) in enumerate(plots):
        wanted = houses - len(builder.buildings)
        can_spare_plot = wanted <= _HOUSES_PER_PLOT * (len(plots) - index - 1)
        if wanted == 0:
            break
        builder.fill(around(x, y, 5), DEFAULT.letter)
        if can_spare_plot and random.random() < _GREEN_CHANCE:
            builder.fill_disc(x, y, 3.2, landscape.TREES)
            builder.fill_disc(x, y, 1.5, landscape.WAVES)
        else:
            _build_plot(builder, x, y, min(random.randint(_HOUSES_PER_PLOT, 6), wanted))
    _deploy_raiders(builder)
    return builder.scenario(f"village-{seed}", "Many small buildings, and a few units.")


def _build_plot(builder: MapBuilder, x: int, y: int, houses: int) -> None:
    """Build exactly this many houses round a cell. One of them may be a barn, which is larger."""
    random = builder.random
    plot = around(x, y, 3)
    places = list(_HOUSE_PLACES)
    if random.random() < _FENCE_CHANCE:
        builder.outline(plot, random.choice(builder.walls[:2]))
        builder.put_gate(plot, DEFAULT.letter)
    elif random.random() < 0.5:
        builder.fill((x, y, x, y), landscape.TREES)
    if random.random() < _BARN_CHANCE:
        left, top = inflated(plot, -1)[:2]
        builder.build("tower", (left, top, left + 1, top + 1))
        places.remove((1, 1))
        houses -= 1
    for dx, dy in random.sample(places, houses):
        builder.build("depot", around(plot[0] + dx, plot[1] + dy, 0))


def _deploy_raiders(builder: MapBuilder) -> None:
    """Land one group on the left or right edge, with a road to the middle."""
    random = builder.random
    x = random.choice((1, builder.width - 2))
    y = _MARGIN_CELLS - 2 + _PLOT_CELLS * random.randint(1, builder.height // _PLOT_CELLS - 1)
    builder.fill(around(x, y, 1), DEFAULT.letter)
    landscape.lay_road(builder, (0, y, builder.width - 1, y + 1))
    builder.land_group(x, y, units=random.randint(5, 10))
