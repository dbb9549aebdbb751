"""A vast plain, with an army on one side and a few strongholds on the other."""

from random import Random

from engine.grid.kinds import DEFAULT
from engine.scenario.formats import FORMAT_1_UNIT_TYPES
from engine.scenario.generators import landscape
from engine.scenario.generators.map_builder import MapBuilder, around, inflated
from engine.scenario.model import Scenario, Spawn

_TERRAIN = ((landscape.TREES, 0.12, 36), (landscape.PUDDLES, 0.03, 24), (landscape.WAVES, 0.05, 48))
"""For each kind of terrain: the share of the map that it covers, and the width of its patches in cells."""
_CAMP_RADIUS_CELLS = 8
_COMPANIES_PER_CAMP = 12


def plain(seed: int) -> Scenario:
    """400 to 480 cells a side: about 1,000 units in camps in the west, and three to five strongholds in the east."""
    side = Random(f"plain layout {seed}").randint(400, 480)
    builder = MapBuilder(side, side, f"plain {seed}")
    random = builder.random
    for letter, share, scale_cells in _TERRAIN:
        landscape.scatter(builder, letter, share, scale_cells)
    camps = _places(builder, random.randint(4, 6), side // 20, side // 6)
    strongholds = _places(builder, random.randint(3, 5), side * 2 // 3, side * 9 // 10)
    for x, y in camps + strongholds:
        builder.fill_disc(x, y, 2 * _CAMP_RADIUS_CELLS, DEFAULT.letter)
        landscape.connect(builder, (x, y), (side // 2, side // 2))
    for x, y in strongholds:
        _build_stronghold(builder, x, y)
    company_size = round(random.randint(950, 1_050) / (len(camps) * _COMPANIES_PER_CAMP))
    unit_types = list(FORMAT_1_UNIT_TYPES)
    for x, y in camps:
        builder.spawns.append(Spawn(x, y))
        for company in range(_COMPANIES_PER_CAMP):
            builder.land(unit_types[company % len(unit_types)], around(x, y, _CAMP_RADIUS_CELLS), company_size)
    return builder.scenario(f"plain-{seed}", "A vast plain, with an army far from a few strongholds.")


def _places(builder: MapBuilder, count: int, left: int, right: int) -> list[tuple[int, int]]:
    """Random cells between two columns, spread out from the top of the map to the bottom."""
    band_cells = builder.height // count
    places = []
    for band in range(count):
        x = builder.random.randint(left, right)
        y = band * band_cells + builder.random.randint(band_cells // 3, band_cells * 2 // 3)
        places.append((x, y))
    return places


def _build_stronghold(builder: MapBuilder, x: int, y: int) -> None:
    """Build a headquarters inside two walls, and a tower between them."""
    inner = around(x, y, 4)
    outer = inflated(inner, 5)
    for ring, walls in ((outer, builder.walls[1:4]), (inner, builder.walls[3:])):
        builder.outline(ring, builder.random.choice(walls))
        builder.put_gate(ring, builder.walls[0])
    builder.build("hq", around(x, y, 1))
    builder.build("tower", (outer[0] + 2, outer[1] + 2, outer[2] - 2, outer[1] + 3))
