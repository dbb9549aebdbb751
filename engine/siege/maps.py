"""The built-in maps: River, and random ones like it. Each has camps in the west, a river, and a base in the east."""

import numpy as np
from msgspec.structs import replace

from engine.grid.kinds import DEFAULT
from engine.scenario.generators.landscape import BOULDERS, PLANKS, PUDDLES, TREES, WAVES, scatter, value_noise
from engine.scenario.generators.map_builder import MapBuilder, inflated
from engine.scenario.model import BUILDING_TYPES, Building, BuildingType, Scenario, Spawn
from engine.siege.map_import import to_siege_map
from engine.siege.map_queries import Cell

_WIDTH = 65
_HEIGHT = 33
"""This size holds exactly four by two of HPA*'s clusters."""
_BASE_NAME = "hq"
_BASE_TYPE = BuildingType(size=3, hp=3000)
_BASE_CLEARING_CELLS = 7
"""The open ground on each side of the base, on which the player builds."""
_CAMP_COLUMN = 2
_CAMP_CLEARING_CELLS = 2
_RIVER_WIDTH_CELLS = 4
_BRIDGE_APPROACH_CELLS = 4
"""The open ground at each end of a bridge, on which units queue."""

_RIVER_WOODS = (
    (13, 10, 5, 3),
    (14, 23, 5, 3),
    (22, 0, 5, 2),
    (20, 32, 6, 2),
    (39, 10, 3, 2.5),
    (40, 23, 3, 2.5),
    (62, 1, 7, 4),
    (62, 32, 8, 4),
)
"""Each is an ellipse: its centre and its two radii."""
_RIVER_BOULDERS = ((48, 1), (49, 1), (49, 2), (47, 31), (48, 31), (7, 0), (8, 0), (23, 21), (23, 20))


def river_map() -> Scenario:
    """The default map."""
    builder = MapBuilder(_WIDTH, _HEIGHT, "siege river")
    ys, xs = np.indices(builder.letters.shape)
    ragged_edge = 0.7 + 0.6 * value_noise(builder, scale_cells=2.5)
    for x, y, radius_x, radius_y in _RIVER_WOODS:
        in_wood = np.hypot((xs - x) / radius_x, (ys - y) / radius_y) < ragged_edge
        builder.letters[in_wood] = TREES
    for x, y in _RIVER_BOULDERS:
        builder.letters[y, x] = BOULDERS
    meander = 2.2 * np.sin(np.arange(_HEIGHT) / 4.4 + 0.9)
    _add_river(builder, centre_x_by_row=29 + meander, bridge_rows=(5, 16, 26))
    return _finish(builder, "River", base=(52, 15), camp_rows=(5, 16, 27))


def seeded_map(seed: int) -> Scenario:
    """A random map with a river and three bridges. The same seed gives the same map."""
    builder = MapBuilder(_WIDTH, _HEIGHT, f"siege {seed}")
    randint = builder.random.randint
    for letter, share in ((TREES, 0.17), (PUDDLES, 0.03), (BOULDERS, 0.025)):
        scatter(builder, letter, share, scale_cells=6)
    bridge_rows = (randint(3, 7), randint(13, 18), randint(24, 28))
    base_x = randint(49, 54)
    base_y = randint(10, 20)
    # Boulders must not cut a camp off, so clear a lane over each bridge, and one that joins the lanes at the base.
    lanes = [builder.letters[y : y + 2, :base_x] for y in bridge_rows]
    lanes.append(builder.letters[:, base_x - 1 : base_x + 1])
    for lane in lanes:
        lane[lane == BOULDERS] = DEFAULT.letter
    river_x = randint(22, 26)
    meander = 9 * value_noise(builder, scale_cells=11)[:, 0]
    _add_river(builder, river_x + meander, bridge_rows)
    return _finish(builder, f"Country {seed}", (base_x, base_y), camp_rows=bridge_rows)


def _add_river(builder: MapBuilder, centre_x_by_row: np.ndarray, bridge_rows: tuple[int, ...]) -> None:
    """Draw a river from north to south. Each bridge covers its row and the one below."""
    left_by_row = np.rint(centre_x_by_row - _RIVER_WIDTH_CELLS / 2).astype(int)
    for y in bridge_rows:  # The banks run straight beside a bridge, so that it is a plain corridor.
        left_by_row[y - 1 : y + 3] = left_by_row[y]
    cells_from_left = np.arange(builder.width) - left_by_row[:, None]
    builder.letters[(cells_from_left >= 0) & (cells_from_left < _RIVER_WIDTH_CELLS)] = WAVES
    for y in bridge_rows:
        left = int(left_by_row[y])
        right = left + _RIVER_WIDTH_CELLS - 1
        builder.fill((left, y, right, y + 1), PLANKS)
        builder.fill((left - _BRIDGE_APPROACH_CELLS, y - 1, left - 1, y + 2), DEFAULT.letter)
        builder.fill((right + 1, y - 1, right + _BRIDGE_APPROACH_CELLS, y + 2), DEFAULT.letter)


def _finish(builder: MapBuilder, name: str, base: Cell, camp_rows: tuple[int, ...]) -> Scenario:
    """Add the base and the camps, each in a clearing."""
    x, y = base
    footprint = (x, y, x + _BASE_TYPE.size - 1, y + _BASE_TYPE.size - 1)
    builder.fill(inflated(footprint, _BASE_CLEARING_CELLS), DEFAULT.letter)
    builder.buildings.append(Building(_BASE_NAME, x, y))
    for row in camp_rows:
        builder.fill(inflated((_CAMP_COLUMN, row, _CAMP_COLUMN, row), _CAMP_CLEARING_CELLS), DEFAULT.letter)
        builder.spawns.append(Spawn(_CAMP_COLUMN, row))
    building_types = {**BUILDING_TYPES, _BASE_NAME: _BASE_TYPE}
    return to_siege_map(replace(builder.scenario(name), building_types=building_types))
