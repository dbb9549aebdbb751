"""Cities, which grow with the army that attacks them."""

import itertools
import math

from engine.grid.kinds import DEFAULT
from engine.scenario import limits
from engine.scenario.errors import ScenarioError
from engine.scenario.formats import FORMAT_1_UNIT_TYPES
from engine.scenario.generators import landscape
from engine.scenario.generators.map_builder import Box, MapBuilder, inflated
from engine.scenario.model import Scenario, Spawn

CITY_UNITS = 600
_OUTSKIRTS_CELLS = 7
_BLOCK_CELLS = 12
_STREET_CELLS = 2
_MAX_CAMPS = 48
_MAX_SPAWNS = 8
_SIDE_PER_ROOT_UNIT = 2.56
"""The area grows in step with the army, and 10,000 units get 256 cells a side."""
_MIN_SIDE_CELLS = 48
_MAX_SIDE_CELLS = 512
_RIVER_CHANCE = 0.7
_PARK_BELOW = 0.1
_MARKET_BELOW = 0.22
"""A roll from 0 to 1 decides what a block is. The highest rolls give citadels, more often near the centre."""
_YARD_GATE_CHANCE = 0.4


def city(seed: int, units: int = CITY_UNITS) -> Scenario:
    """Generate streets of walled yards inside a town wall, with stronger walls towards the middle.

    Args:
        seed: Any whole number. The same arguments give the same scenario.
        units: The size of the army, from 1 to 250,000. The map grows with it from 48 to 512 cells a side, and 10,000
            units get 256.
    """
    if not 1 <= units <= limits.UNITS:
        raise ScenarioError(f"a city takes from 1 to {limits.UNITS:,} units, not {units:,}")
    side = min(max(round(_SIDE_PER_ROOT_UNIT * math.sqrt(units)), _MIN_SIDE_CELLS), _MAX_SIDE_CELLS)
    builder = MapBuilder(side, side, f"city {seed}")
    landscape.countryside(builder, 5 + side / 24)
    town = inflated(builder.whole, -_OUTSKIRTS_CELLS)
    builder.fill(inflated(town, 1), DEFAULT.letter)
    builder.outline(inflated(town, 1), builder.random.choice(builder.walls[1:3]))
    if builder.random.random() < _RIVER_CHANCE:
        landscape.river(builder, 2 + side / 64)
    xs, ys = _streets(builder, town[0], town[2]), _streets(builder, town[1], town[3])
    for at in xs:
        landscape.lay_road(builder, (at, 0, at + _STREET_CELLS - 1, side - 1))
    for at in ys:
        landscape.lay_road(builder, (0, at, side - 1, at + _STREET_CELLS - 1))
    for (left, right), (top, bottom) in itertools.product(itertools.pairwise(xs), itertools.pairwise(ys)):
        _build_block(builder, (left + _STREET_CELLS, top + _STREET_CELLS, right - 1, bottom - 1))
    if not builder.buildings:
        builder.build("depot", town)
    _deploy_army(builder, xs, ys, units)
    return builder.scenario(f"city-{seed}", "Streets of walled yards, stronger towards the middle.")


def _streets(builder: MapBuilder, first: int, last: int) -> list[int]:
    """Where each street begins, unevenly spaced, with one along each edge of the town."""
    span = last + 1 - _STREET_CELLS - first
    blocks = round(span / _BLOCK_CELLS)
    streets = []
    for index in range(blocks + 1):
        jitter = builder.random.randint(-1, 1)  # The two edge streets draw one too, and ignore it.
        streets.append(first + span * index // blocks + (jitter if 0 < index < blocks else 0))
    return streets


def _build_block(builder: MapBuilder, block: Box) -> None:
    """Build a park, a market, a citadel or a yard. A block that the river runs through stays empty."""
    left, top, right, bottom = block
    if (builder.letters[top : bottom + 1, left : right + 1] != DEFAULT.letter).any():
        return
    random = builder.random
    inside = inflated(block, -1)
    centrality = 1 - max(abs(left + right - builder.width), abs(top + bottom - builder.height)) / builder.width
    roll = random.random()
    if roll < _PARK_BELOW:
        builder.fill((left + 1, top, right - 1, bottom), landscape.TREES)
        builder.fill((left, top + 1, right, bottom - 1), landscape.TREES)
        builder.fill(inflated(block, -3), random.choice((landscape.WAVES, landscape.TREES, DEFAULT.letter)))
    elif roll < _MARKET_BELOW:
        for _ in range(3):
            builder.build("depot", inside)
    elif roll > 1 - 0.5 * centrality**2:
        builder.outline(block, random.choice(builder.walls[3:]))
        builder.put_gate(block, builder.walls[1])
        builder.build("hq", inflated(inside, -1))
    else:
        builder.outline(block, builder.walls[min(int(3 * centrality + 1.5 * random.random()), 3)])
        if random.random() < _YARD_GATE_CHANCE:
            builder.put_gate(block, random.choice((DEFAULT.letter, builder.walls[0])))
        for building_type in random.choice((("tower",), ("tower", "depot"), ("depot", "depot"), ("hq",))):
            builder.build(building_type, inside)


def _deploy_army(builder: MapBuilder, xs: list[int], ys: list[int], units: int) -> None:
    """Deploy the army in camps at the ends of streets. In some cities, every fourth camp lands later."""
    random = builder.random
    last = builder.width - 2
    ends = [(x, y) for x in xs for y in (1, last)] + [(x, y) for y in ys for x in (1, last)]
    camps = random.sample(ends, min(max(round(math.sqrt(units) / 3), 2), _MAX_CAMPS, len(ends)))
    delay = random.choice((0, 0, 4, 8))
    companies = list(itertools.product(enumerate(camps), FORMAT_1_UNIT_TYPES))
    for index, ((camp_index, (x, y)), unit_type) in enumerate(companies):
        if count := len(range(index, units, len(companies))):
            camp = inflated((x, y, x, y), 1)
            builder.fill(camp, DEFAULT.letter)
            builder.land(unit_type, camp, count, time=delay if camp_index % 4 == 3 else 0)
    builder.spawns += [Spawn(*camp) for camp in camps[:_MAX_SPAWNS]]
