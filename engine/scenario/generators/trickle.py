"""A battle whose units land a few at a time, and differ widely."""

from engine.grid.kinds import DEFAULT
from engine.scenario.generators import landscape
from engine.scenario.generators.map_builder import MapBuilder, around, inflated
from engine.scenario.model import Scenario, Spawn, UnitType

_EXTRA_UNIT_TYPES = {
    "sprinter": UnitType(speed=9, dps=8, hp=40),
    "ram": UnitType(speed=0.6, dps=300, hp=900),
    "scout": UnitType(speed=5, dps=0, hp=40),
}
_YARD_COLUMNS = (14, 27, 40)
_YARD_ROWS = (13, 26)


def trickle(seed: int) -> Scenario:
    """55 by 40 cells: four to six yards, and 12 to 40 units that land over about half a minute."""
    builder = MapBuilder(55, 40, f"trickle {seed}")
    random = builder.random
    builder.unit_types |= _EXTRA_UNIT_TYPES
    landscape.countryside(builder, 7)
    right = builder.width - 2
    bottom = builder.height - 2
    edges = [(x, random.randint(2, bottom - 1)) for x in (1, right)]
    edges += [(random.randint(2, right - 1), y) for y in (1, bottom)]
    camps = random.sample(edges, random.randint(2, 4))
    sites = [(x + random.randint(-1, 1), y + random.randint(-1, 1)) for x in _YARD_COLUMNS for y in _YARD_ROWS]
    yards = random.sample(sites, random.randint(4, 6))
    for x, y in camps:
        builder.fill(around(x, y, 1), DEFAULT.letter)
        builder.spawns.append(Spawn(x, y))
    for x, y in yards:
        builder.fill_disc(x, y, 7.2, DEFAULT.letter)
    for place in camps + yards:
        landscape.connect(builder, place, (builder.width // 2, builder.height // 2))
    for x, y in yards:
        _build_yard(builder, x, y)
    _deploy_stragglers(builder, camps)
    return builder.scenario(f"trickle-{seed}", "Units land a few at a time: quick, slow and harmless ones.")


def _build_yard(builder: MapBuilder, x: int, y: int) -> None:
    random = builder.random
    yard = around(x, y, 4)
    builder.outline(yard, random.choice(builder.walls[:4]))
    if random.random() < 0.5:
        builder.put_gate(yard, DEFAULT.letter)
    builder.build(random.choice(("hq", "tower")), around(x, y, 1))
    builder.build("depot", inflated(yard, -1))


def _deploy_stragglers(builder: MapBuilder, camps: list[tuple[int, int]]) -> None:
    """Land one or two units every second or so. The first six landings bring one type each."""
    random = builder.random
    unit_types = list(builder.unit_types)
    arrivals = random.sample(unit_types, len(unit_types))
    arrivals += [random.choice(unit_types) for _ in range(random.randint(6, 14))]
    seconds = 0.0
    for unit_type in arrivals:
        builder.land(unit_type, around(*random.choice(camps), 1), random.choice((1, 1, 2)), seconds)
        seconds += random.randint(1, 6) / 2
