"""Scenarios for tests: drawn by hand, or made at random from a seed."""

import math
import random

from msgspec.structs import replace

from engine.scenario import editing, validate
from engine.scenario.formats import FORMAT_1_UNIT_TYPES
from engine.scenario.model import (
    BUILDING_TYPES,
    Building,
    BuildingType,
    Deployment,
    Edit,
    Scenario,
    Settings,
    Terrain,
    UnitType,
    WallHp,
)

UNITS = FORMAT_1_UNIT_TYPES | {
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


def odd_scene(seed):
    """A `random_scene` with unusual numbers: ground, units, walls, defences, crowds and settings."""
    dice, scenario = random.Random(f"odd {seed}"), random_scene(seed, rugged=seed % 5 == 0)
    # The referee follows units for at most half a cell a tick, so no speed over a cost reaches 15.
    costs = {letter: dice.choice([0.3, 0.5, 1, 1.01, 2, 9]) for letter in dice.sample(".fm", dice.randint(0, 3))}
    units = {
        name: UnitType(dice.choice([0.7, 3, 4.4]), dice.choice([0, 33.3, 90, 1e9]), dice.choice([0.01, 40, 1e9]))
        for name in dice.sample(sorted(UNITS), dice.randint(0, 3))
    }
    cannon = BuildingType(1, dice.choice([1e-3, 300]), dice.choice([0.5, 1, 3, 1e9]), dice.choice([0.001, 30, 1e9]))
    cells = [(x, y) for y in range(scenario.height) for x in range(scenario.width)]
    walls = [(x, y) for x, y in cells if scenario.kinds()[scenario.rows[y][x]].hp]
    # These may come down on a wall or a building, standing or not, and army plans a crowd of 110 in clusters.
    late = [
        Deployment(dice.choice(sorted(UNITS)), x, y, dice.choice([1, 1, 3, 12, 110]), dice.choice([0.04, 1, 7, 20]))
        for x, y in dice.sample(cells, dice.randint(0, 3))
        if editing.can_deploy(scenario, x, y, 0.04) and editing.can_deploy(scenario, x, y, 20)
        if all((edit.x, edit.y) != (x, y) for edit in scenario.edits)
    ]
    return replace(
        scenario,
        name=dice.choice(["", 'a "b" \\ c', "två\nrader", "'''\x7f"]),
        buildings=tuple(
            replace(its, type=dice.choice([its.type, "cannon"]), hp=dice.choice([None, None, 1e-9, 77.7]))
            for its in scenario.buildings
        ),
        deployments=(*scenario.deployments, *late),
        wall_hp=tuple(WallHp(x, y, dice.choice([1e-9, 1, 900])) for x, y in walls if dice.random() < 0.2),
        terrain=scenario.terrain | {letter: Terrain("odd", cost) for letter, cost in costs.items()},
        unit_types=UNITS | units,
        building_types=BUILDINGS | {"cannon": cannon},
        settings=Settings(
            classic_max_walk=dice.choice([None, 0, 3]),
            squad_radius=dice.choice([0, 5, 1e9]),
            max_candidates=dice.choice([1, 6, 32]),
            wall_hp_multiplier=dice.choice([1, 1, 1e-6, 0.37, 2]),
            army_thinking=dice.choice([1, 1, 0.1, 2]),
        ),
    )


def with_types(scenario, optional=(), **types):
    """Add or replace types of unit and building, and make the buildings at the `optional` cells optional."""
    units = {name: its for name, its in types.items() if isinstance(its, UnitType)}
    buildings = {name: its for name, its in types.items() if isinstance(its, BuildingType)}
    return replace(
        scenario,
        buildings=tuple(replace(its, required=(its.x, its.y) not in optional) for its in scenario.buildings),
        unit_types=scenario.unit_types | units,
        building_types=scenario.building_types | buildings,
    )


def armed_scene(seed):
    """A `random_scene` with combined arms: ranges, sappers, dead zones, splash and optional buildings."""
    dice = random.Random(f"armed {seed}")
    scenario = random_scene(seed, rugged=seed % 5 == 0)
    units = {
        name: UnitType(
            speed=its.speed,
            dps=dice.choice([0, 30, 60, 60, 150]),
            hp=dice.choice([40, 200, 600]),
            range=dice.choice([0, 0, 0, 1, 2, 2.5, math.sqrt(8), 5, 32]),
            wall_dps=dice.choice([None, None, 0, 20, 400]),
        )
        for name, its in UNITS.items()
    }
    guns = {}
    for name in ("cannon", "mortar"):
        range_cells = dice.choice([3, 4, 6.5])
        min_range = dice.choice([0, 1, 2, 2.5, range_cells])
        guns[name] = BuildingType(1, 150, range_cells, dice.choice([6, 30]), min_range, dice.choice([0, 0.3, 1, 2.5]))
    buildings = list(scenario.buildings)
    taken = {(its.x + i, its.y + j) for its in buildings for i in range(2) for j in range(2)}
    taken |= {(its.x, its.y) for its in (*scenario.deployments, *scenario.edits)}
    ground = [(x, y) for y, row in enumerate(scenario.rows) for x, letter in enumerate(row) if letter == "."]
    free = [cell for cell in ground if cell not in taken]
    for x, y in dice.sample(free, min(len(free), dice.randint(1, 3))):
        buildings.append(Building(dice.choice(["cannon", "mortar", "depot"]), x, y, required=dice.random() < 0.4))
    dice.shuffle(buildings)
    return replace(scenario, buildings=tuple(buildings), unit_types=units, building_types=BUILDINGS | guns)
