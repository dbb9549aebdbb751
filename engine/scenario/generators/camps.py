"""Places an attacking army on the edges of a generated map."""

from engine.grid.kinds import DEFAULT
from engine.scenario.formats import FORMAT_1_UNIT_TYPES
from engine.scenario.generators import landscape
from engine.scenario.generators.map_builder import MapBuilder, inflated
from engine.scenario.model import Spawn

_SECOND_WAVE_CHANCE = 0.35


def deploy_camps(builder: MapBuilder, camps: int, max_per_type: int) -> None:
    """Pitch camps on different edges, each with a road to the middle. On some maps a second wave follows."""
    random = builder.random
    right, bottom = builder.width - 2, builder.height - 2
    xs, ys = (random.sample(range(2, last), 2) for last in (right, bottom))
    for x, y in random.sample(((1, ys[0]), (right, ys[1]), (xs[0], 1), (xs[1], bottom)), camps):
        camp = inflated((x, y, x, y), 1)
        builder.fill(camp, DEFAULT.letter)
        landscape.connect(builder, (x, y), (builder.width // 2, builder.height // 2))
        builder.spawns.append(Spawn(x, y))
        for unit_type in random.sample(list(FORMAT_1_UNIT_TYPES), 3 if camps == 1 else random.randint(2, 3)):
            builder.land(unit_type, camp, random.randint(max_per_type // 2, max_per_type))
    if random.random() < _SECOND_WAVE_CHANCE:
        builder.land(random.choice(list(FORMAT_1_UNIT_TYPES)), camp, random.randint(2, 4), time=random.randint(3, 10))
