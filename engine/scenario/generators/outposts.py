"""A few small battles, far apart on a large map."""

import itertools
from random import Random

from engine.grid.kinds import DEFAULT
from engine.scenario.generators import landscape
from engine.scenario.generators.map_builder import MapBuilder, around, inflated
from engine.scenario.model import Scenario

_COLUMNS = 3
_ROWS = 2
"""The map is cut into this many districts, and each holds at most one outpost."""
_CLEARING_RADIUS_CELLS = 15
_CAMP_DISTANCE_CELLS = 12
_ROCK_CHANCE = 0.5
_GATE_CHANCE = 0.6


def outposts(seed: int) -> Scenario:
    """About 200 by 140 cells of rock or countryside: three to five walled yards, each with 3 to 10 units beside it."""
    district_cells = Random(f"outposts layout {seed}").randint(56, 80)
    builder = MapBuilder(_COLUMNS * district_cells, _ROWS * district_cells, f"outposts {seed}")
    random = builder.random
    if random.random() < _ROCK_CHANCE:
        builder.fill(builder.whole, landscape.BOULDERS)
        landscape.scatter(builder, landscape.WAVES, 0.1, 24)
    else:
        landscape.countryside(builder, 18)
    margin = _CLEARING_RADIUS_CELLS + 3
    centres = []
    for column, row in sorted(
        random.sample(list(itertools.product(range(_COLUMNS), range(_ROWS))), random.randint(3, 5))
    ):
        x = column * district_cells + random.randint(margin, district_cells - margin)
        y = row * district_cells + random.randint(margin, district_cells - margin)
        builder.fill_disc(x, y, _CLEARING_RADIUS_CELLS + 2.4, landscape.TREES)
        builder.fill_disc(x, y, _CLEARING_RADIUS_CELLS + 0.4, DEFAULT.letter)
        centres.append((x, y))
    for start, end in itertools.pairwise(centres):
        landscape.connect(builder, start, end)
    for x, y in centres:
        _build_outpost(builder, x, y)
    return builder.scenario(f"outposts-{seed}", "A few small battles, far apart.")


def _build_outpost(builder: MapBuilder, x: int, y: int) -> None:
    """Build a yard with two or three buildings in it and a depot outside, and land its attackers."""
    random = builder.random
    half_width = random.randint(5, 7)
    half_height = random.randint(4, 6)
    yard = (x - half_width, y - half_height, x + half_width, y + half_height)
    builder.outline(yard, random.choice(builder.walls[1:4]))
    if random.random() < _GATE_CHANCE:
        builder.put_gate(yard, random.choice((DEFAULT.letter, builder.walls[0])))
    builder.build(random.choice(("hq", "tower")), around(x, y, 1))
    for _ in range(random.randint(1, 2)):
        builder.build(random.choice(("depot", "tower")), inflated(yard, -1))
    dx, dy = random.choice(((1, 0), (-1, 0), (0, 1), (0, -1)))
    builder.build("depot", around(x + dy * (half_width + 3), y + dx * (half_height + 3), 1))
    builder.land_group(x + dx * _CAMP_DISTANCE_CELLS, y + dy * _CAMP_DISTANCE_CELLS, units=random.randint(3, 10))
