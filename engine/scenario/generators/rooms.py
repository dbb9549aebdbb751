"""A grid of walled rooms, with doors between some of them."""

import itertools
from random import Random

from engine.grid.kinds import DEFAULT
from engine.scenario.generators import landscape
from engine.scenario.generators.camps import deploy_camps
from engine.scenario.generators.map_builder import Box, MapBuilder, inflated
from engine.scenario.model import Scenario

_MARGIN_CELLS = 5
_DOOR_CHANCE = 0.3
_BUILDING_TYPES = ("depot", "depot", "tower")


def rooms(seed: int) -> Scenario:
    """Up to 60 by 46 cells: 12 to 35 rooms, buildings in half of them, and 6 to 40 units outside."""
    layout = Random(f"rooms layout {seed}")
    pitch = layout.randint(6, 7)
    xs = [_MARGIN_CELLS + pitch * column for column in range(layout.randint(4, 7) + 1)]
    ys = [_MARGIN_CELLS + pitch * row for row in range(layout.randint(3, 5) + 1)]
    builder = MapBuilder(xs[-1] + 1 + _MARGIN_CELLS, ys[-1] + 1 + _MARGIN_CELLS, f"rooms {seed}")
    random = builder.random
    landscape.countryside(builder)
    builder.fill(inflated((xs[0], ys[0], xs[-1], ys[-1]), 2), DEFAULT.letter)
    deploy_camps(builder, camps=random.randint(1, 3), max_per_type=4)
    for x, (top, bottom) in itertools.product(xs, itertools.pairwise(ys)):
        _build_partition(builder, (x, top + 1, x, bottom - 1))
    for (left, right), y in itertools.product(itertools.pairwise(xs), ys):
        _build_partition(builder, (left + 1, y, right - 1, y))
    for x, y in itertools.product(xs, ys):
        builder.fill((x, y, x, y), landscape.BOULDERS)
    # A building keeps a cell away from the walls, so that it never stands in a doorway.
    floors = [inflated((x, y, x + pitch, y + pitch), -2) for x, y in itertools.product(xs[:-1], ys[:-1])]
    for index, floor in enumerate(random.sample(floors, len(floors) // 2)):
        builder.build("hq" if index == 0 else random.choice(_BUILDING_TYPES), floor)
    return builder.scenario(f"rooms-{seed}", "A grid of walled rooms, with doors between some of them.")


def _build_partition(builder: MapBuilder, partition: Box) -> None:
    """Build the wall between two pillars, and perhaps leave a door in it."""
    random = builder.random
    builder.fill(partition, random.choice(builder.walls[:4]))
    if random.random() < _DOOR_CHANCE:
        left, top, right, bottom = partition
        x = random.randint(left, right)
        y = random.randint(top, bottom)
        builder.fill((x, y, x, y), DEFAULT.letter)
