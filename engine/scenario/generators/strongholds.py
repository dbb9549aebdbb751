"""Walled places for a few dozen units: bases of compartments, and forts of rings."""

import itertools

import msgspec
import numpy as np

from engine.grid.kinds import DEFAULT
from engine.scenario.generators import landscape
from engine.scenario.generators.camps import deploy_camps
from engine.scenario.generators.map_builder import Box, MapBuilder, inflated
from engine.scenario.model import Scenario

_MIN_ROOM_CELLS = 5
_RETRY_SEED_STEP = 1_000_003
"""A battery needs a base with a tower. Retries jump this far, so that nearby seeds do not end at the same base."""
_ATTACKERS_PER_CANNON = 6
_ROOM_CHANCE = 0.8
_ROOM_GATE_CHANCE = 0.3
_MOAT_CHANCE = 0.6


def base(seed: int) -> Scenario:
    """About 38 by 28 cells: walled compartments round a headquarters, outlying depots, and 6 to 40 units."""
    builder = MapBuilder(38, 28, f"base {seed}")
    random = builder.random
    landscape.countryside(builder)
    compound = (random.randint(7, 10), random.randint(5, 7), random.randint(27, 30), random.randint(20, 22))
    builder.fill(inflated(compound, 2), DEFAULT.letter)

    def distance_from_centre(room: Box) -> int:
        left, top, right, bottom = room
        return abs(left + right - (builder.width - 1)) + abs(top + bottom - (builder.height - 1))

    rooms = sorted(_rooms(builder, compound), key=distance_from_centre)
    core, *others = rooms
    others = [room for index, room in enumerate(others) if index < 3 or random.random() < _ROOM_CHANCE]
    weakest = random.randint(0, 1)
    for room in others:
        builder.outline(room, random.choice(builder.walls[weakest : weakest + 3]))
    builder.outline(core, random.choice(builder.walls[2:]))
    builder.build("hq", inflated(core, -1))
    for room in others:
        builder.build(random.choice(("depot", "tower", "tower")), inflated(room, -1))
        if random.random() < _ROOM_GATE_CHANCE:
            builder.put_gate(room, builder.walls[0])
    for _ in range(random.randint(1, 3)):
        builder.build("depot", inflated(compound, 2))
    deploy_camps(builder, camps=random.randint(1, 3), max_per_type=4)
    return builder.scenario(f"base-{seed}", "Walled compartments round a headquarters.")


def battery(seed: int) -> Scenario:
    """A base in which cannons take the place of towers: one, and another for each six attackers."""
    bases = map(base, itertools.count(seed, _RETRY_SEED_STEP))
    scenario = next(each for each in bases if any(building.type == "tower" for building in each.buildings))
    buildings = list(scenario.buildings)
    towers = [index for index, building in enumerate(buildings) if building.type == "tower"]
    for index in towers[: 1 + scenario.unit_count // _ATTACKERS_PER_CANNON]:
        buildings[index] = msgspec.structs.replace(buildings[index], type="cannon")
    description = "Walled compartments under the cover of cannons."
    return msgspec.structs.replace(
        scenario, name=f"battery-{seed}", description=description, buildings=tuple(buildings)
    )


def _rooms(builder: MapBuilder, box: Box) -> list[Box]:
    """Split a box into rooms, by cutting across its longer side recursively. Neighbouring rooms share a wall."""
    left, top, right, bottom = box
    if max(right - left, bottom - top) < 2 * _MIN_ROOM_CELLS:
        return [box]
    if right - left >= bottom - top:
        cut = builder.random.randint(left + _MIN_ROOM_CELLS, right - _MIN_ROOM_CELLS)
        return _rooms(builder, (left, top, cut, bottom)) + _rooms(builder, (cut, top, right, bottom))
    cut = builder.random.randint(top + _MIN_ROOM_CELLS, bottom - _MIN_ROOM_CELLS)
    return _rooms(builder, (left, top, right, cut)) + _rooms(builder, (left, cut, right, bottom))


def fort(seed: int) -> Scenario:
    """53 by 41 cells: three rings with weak gates, often a moat, and 12 to 90 units."""
    builder = MapBuilder(53, 41, f"fort {seed}")
    random = builder.random
    x, y = builder.width // 2, builder.height // 2
    landscape.countryside(builder, 8)
    stretch = random.randint(0, 5)
    bevel = random.choice((0.5, 0.7, 0.7, 0.8))
    across = np.maximum(np.abs(np.arange(builder.width) - x) - stretch, 0)
    down = np.abs(np.arange(builder.height) - y)
    # Whole steps from the keep. The bevel cuts the corners, from a square to nearly a diamond.
    steps = np.maximum(np.maximum(across, down[:, None]), np.rint(bevel * (across + down[:, None])))
    inner_ring = 4
    middle_ring = random.randint(8, 9)
    outer_ring = random.randint(13, 14)
    builder.letters[steps <= outer_ring + 3] = DEFAULT.letter
    if random.random() < _MOAT_CHANCE:
        builder.letters[(steps > outer_ring + 1) & (steps <= outer_ring + 3)] = landscape.WAVES
    for ring, walls in (
        (outer_ring, builder.walls[1:3]),
        (middle_ring, builder.walls[1:4]),
        (inner_ring, builder.walls[2:]),
    ):
        builder.letters[steps == ring] = random.choice(walls)
        for dx, dy in random.sample(((1, 0), (-1, 0), (0, 1), (0, -1)), random.randint(1, 2)):
            gate_x, gate_y = x + dx * (ring + stretch), y + dy * ring
            builder.fill((gate_x - abs(dy), gate_y - abs(dx), gate_x + abs(dy), gate_y + abs(dx)), builder.walls[0])
    builder.build("hq", (x - 1, y - 1, x + 1, y + 1))
    for inner, outer, types in (
        (inner_ring, middle_ring, ("tower",)),
        (middle_ring, outer_ring, ("depot", "depot", "tower")),
    ):
        sites = np.argwhere(steps == (inner + outer) // 2).tolist()
        for top, left in random.sample(sites, random.randint(3, 6)):
            builder.build(random.choice(types), (left - 1, top - 1, left + 1, top + 1))
    deploy_camps(builder, camps=random.randint(2, 4), max_per_type=7)
    return builder.scenario(f"fort-{seed}", "Three rings of wall, each with a weak gate somewhere.")
