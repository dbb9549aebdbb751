"""A battle of combined arms: archers, sappers and catapults against walls, cannons and mortars."""

from engine.grid.kinds import DEFAULT
from engine.scenario.generators import landscape
from engine.scenario.generators.map_builder import Box, MapBuilder, around, inflated
from engine.scenario.model import Scenario, Spawn

_KEEP_RADIUS_CELLS = 3
_GATE_CHANCE = 0.4
_REQUIRED_GUN_CHANCE = 0.25
_CAMP_INSET_CELLS = 2
_COMPANIES = (("archer", 4, 8), ("sapper", 1, 3), ("catapult", 1, 2), ("balanced", 4, 7), ("heavy", 1, 3))
"""What lands at each camp: a type, and the fewest and the most of it."""


def arms(seed: int) -> Scenario:
    """48 by 34 cells: a keep in a walled yard, three or four guns that are mostly optional, and 22 to 46 units."""
    builder = MapBuilder(48, 34, f"arms {seed}")
    random = builder.random
    landscape.countryside(builder, 7)
    x = builder.width // 2 + random.randint(-2, 1)
    y = builder.height // 2 + random.randint(-1, 0)
    half_width = random.randint(9, 10)
    half_height = random.randint(7, 8)
    yard = (x - half_width, y - half_height, x + half_width, y + half_height)
    builder.fill(inflated(yard, 3), DEFAULT.letter)
    camps = _choose_camps(builder)
    for camp in camps:
        builder.fill(around(*camp, _CAMP_INSET_CELLS), DEFAULT.letter)
        landscape.connect(builder, camp, (x, y))
    _build_stronghold(builder, yard, x, y)
    for camp in camps:
        builder.spawns.append(Spawn(*camp))
        for unit_type, fewest, most in _COMPANIES:
            builder.land(unit_type, around(*camp, _CAMP_INSET_CELLS - 1), random.randint(fewest, most))
    return builder.scenario(f"arms-{seed}", "Archers, sappers and catapults against walls, cannons and mortars.")


def _choose_camps(builder: MapBuilder) -> list[tuple[int, int]]:
    """Two of the map's corners, where little or no fire reaches."""
    columns = (_CAMP_INSET_CELLS, builder.width - 1 - _CAMP_INSET_CELLS)
    rows = (_CAMP_INSET_CELLS, builder.height - 1 - _CAMP_INSET_CELLS)
    return builder.random.sample([(x, y) for x in columns for y in rows], 2)


def _build_stronghold(builder: MapBuilder, yard: Box, x: int, y: int) -> None:
    """Build a keep round (x, y), guns on both sides of it, and stores along the wall, where archers can reach them."""
    random = builder.random
    builder.outline(yard, random.choice(builder.walls[2:]))
    if random.random() < _GATE_CHANCE:
        builder.put_gate(yard, builder.walls[1])
    keep = around(x, y, _KEEP_RADIUS_CELLS)
    builder.outline(keep, random.choice(builder.walls[1:4]))
    builder.build("hq", around(x, y, 1))
    left, top, right, bottom = inflated(yard, -1)
    west = (left + 1, top + 2, keep[0] - 2, bottom - 2)
    east = (keep[2] + 2, top + 2, right - 1, bottom - 2)
    wings = random.sample((west, east), 2)
    guns = ["mortar", "cannon", *random.choices(("mortar", "cannon"), k=random.randint(1, 2))]
    for index, gun in enumerate(guns):
        is_required = index > 0 and random.random() < _REQUIRED_GUN_CHANCE
        builder.build(gun, wings[index % 2], required=is_required)
    for strip in ((left, top, right, top + 1), (left, bottom - 1, right, bottom)):
        builder.build(random.choice(("depot", "tower")), strip)
        builder.build("depot", strip, required=random.random() < 0.5)
