"""Small maps of loose walls."""

from engine.grid.kinds import DEFAULT
from engine.scenario.formats import FORMAT_1_UNIT_TYPES
from engine.scenario.generators import landscape
from engine.scenario.generators.map_builder import MapBuilder
from engine.scenario.model import BUILDING_TYPES, Scenario, Spawn

_UNARMED = [name for name, building_type in BUILDING_TYPES.items() if not building_type.dps]


def skirmish(seed: int) -> Scenario:
    """15 by 15 cells: a few stretches of wall, one to three buildings, and one mixed group of one to nine units."""
    builder = MapBuilder(15, 15, f"skirmish {seed}")
    random = builder.random
    for _ in range(random.randint(2, 6)):
        x, y = random.randint(4, 12), random.randint(1, 13)
        half = random.randint(2, 7)
        stretch = (x, y - half, x, y + half) if random.random() < 0.7 else (x - half // 2, y, x + half, y)
        builder.fill(stretch, random.choice(builder.walls))
    row = random.randint(1, 13)
    camp = (0, row - 1, 2, row + 1)
    builder.fill(camp, DEFAULT.letter)
    builder.spawns.append(Spawn(1, row))
    wanted = random.randint(1, 3)
    while len(builder.buildings) < wanted:
        builder.build(random.choice(_UNARMED), (5, 0, 14, 14))
    for _ in range(random.randint(1, 9)):
        builder.land(random.choice(list(FORMAT_1_UNIT_TYPES)), camp)
    return builder.scenario(f"skirmish-{seed}")


def scattered_squads(seed: int) -> Scenario:
    """40 by 28 cells: ten squads of five, too far apart to merge, among loose walls and six buildings."""
    builder = MapBuilder(40, 28, f"squads {seed}")
    for _ in range(180):
        x, y = builder.random.randrange(40), builder.random.randrange(28)
        builder.fill((x, y, x, y), builder.random.choice(builder.walls))
    for index in range(10):
        x, y = 3 + index % 5 * 8, 2 + index // 5 * 23
        builder.fill((x, y, x, y), DEFAULT.letter)
        builder.land(list(FORMAT_1_UNIT_TYPES)[index % 3], (x, y, x, y), count=5)
    while len(builder.buildings) < 6:
        builder.build(_UNARMED[len(builder.buildings) % 3], (4, 9, 35, 18))
    return builder.scenario(f"squads-{seed}")


def puzzle(seed: int, units: int) -> Scenario:
    """11 by 7 cells, few enough to search: depots on both sides of a ridge that has some walls in it."""
    builder = MapBuilder(11, 7, f"puzzle {seed} {units}")
    random = builder.random
    ridge = builder.random.randint(4, 6)
    landscape.scatter(builder, landscape.TREES, 0.15, 3)
    builder.fill((ridge, random.randint(0, 1), ridge, 6), landscape.BOULDERS)
    for y in random.sample(range(1, 7), 5 if units == 1 else 2):
        builder.fill((ridge, y, ridge, y), random.choice(builder.walls[:3]))
    builder.build("depot", (ridge + 1, 0, 10, 6))
    while len(builder.buildings) < (4 if units == 1 else 2):
        builder.build("depot", builder.whole)
    while len(builder.deployments) < units:
        builder.land(random.choice(list(FORMAT_1_UNIT_TYPES)), (0, 0, ridge - 1, 6))
    return builder.scenario(f"puzzle-{seed}")
