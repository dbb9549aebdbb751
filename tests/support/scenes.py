"""Scenarios for tests: drawn by hand, or made at random from a seed."""

import random

from engine.scenario import validate
from engine.scenario.model import (
    BUILDING_TYPES,
    UNIT_TYPES,
    Building,
    BuildingType,
    Deployment,
    Edit,
    Scenario,
    Settings,
    Terrain,
    UnitType,
)

UNITS = UNIT_TYPES | {
    "scout": UnitType(speed=3, dps=0, hp=50),
    # Ten ticks a cell and one hit point a tick, which keeps worked examples easy.
    "even": UnitType(speed=3, dps=30, hp=100),
}
BUILDINGS = BUILDING_TYPES | {"cannon": BuildingType(size=1, hp=300, range=4, dps=30)}
_DRAWN = {"D": "depot", "T": "tower", "H": "hq", "C": "cannon"}


def scene(drawing, *deployments, edits=(), stacking=True, terrain=None, **settings):
    """A capital in the drawing is a building's top-left cell. Deployments and edits are tuples of their fields."""
    rows = drawing.split()
    scenario = Scenario(
        rows=tuple(row.translate(dict.fromkeys(map(ord, _DRAWN), ".")) for row in rows),
        stacking=stacking,
        buildings=tuple(
            Building(_DRAWN[c], x, y) for y, row in enumerate(rows) for x, c in enumerate(row) if c in _DRAWN
        ),
        deployments=tuple(Deployment(*fields) for fields in deployments),
        edits=tuple(Edit(*fields) for fields in edits),
        settings=Settings(**settings),
        unit_types=UNITS,
        building_types=BUILDINGS,
        terrain=terrain or {},
    )
    validate(scenario)
    return scenario


def random_scene(seed, rugged=False):
    """A small, busy battle. Odd seeds have stacking off. Most edits fall where units land or hit."""
    dice = random.Random(seed)
    width, height = dice.randint(6, 13), dice.randint(4, 10)
    letters = "." * dice.choice([6, 14, 30]) + "11122fmr#~" + "#~" * 6 * rugged
    grid = {(x, y): dice.choice(letters) for x in range(width) for y in range(height)}
    built, busy = set(), []
    for letter in dice.choices("DDDTC", k=dice.randint(1, 3)):
        x, y, size = dice.randrange(width - 1), dice.randrange(height - 1), BUILDINGS[_DRAWN[letter]].size
        footprint = {(x + i, y + j) for i in range(size) for j in range(size)}
        if not footprint & built:
            grid |= dict.fromkeys(footprint, ".") | {(x, y): letter}
            built |= footprint
            busy.append((x, y))
    free = sorted(grid.keys() - built)
    waves = []
    for time in [0, *(dice.choice([0, dice.uniform(0, 5)]) for _ in range(dice.randint(0, 3)))]:
        x, y = dice.choice(free)
        grid[x, y] = "."
        busy.append((x, y))
        waves.append((dice.choice([*UNITS, "heavy", "balanced"]), x, y, dice.choice([1, 1, 2, 5]), time))
    near = [cell for cell in free if any(max(abs(cell[0] - x), abs(cell[1] - y)) <= 2 for x, y in busy)]
    edits = [
        (dice.uniform(0, dice.choice([2, 8])), *dice.choice(near), dice.choice("...112#~m"))
        for _ in range(dice.choice([0, 6, 20, 50]))
    ]
    return scene(
        " ".join("".join(grid[x, y] for x in range(width)) for y in range(height)),
        *waves,
        edits=edits,
        stacking=seed % 2 == 0,
        terrain={"r": Terrain("road", 0.5)},
        classic_max_walk=dice.choice([None, None, 5]),
        squad_radius=dice.choice([5, 5, 2]),
    )
