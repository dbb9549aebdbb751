"""The built-in maps. Each has camps, a base with room to build round it, and two gold mines away from the base."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from engine.grid.kinds import DEFAULT
from engine.scenario.generators.landscape import BOULDERS, PLANKS, PUDDLES, TREES, WAVES, scatter, value_noise
from engine.scenario.generators.map_builder import MapBuilder, around
from engine.scenario.model import BUILDING_TYPES, Building, BuildingType, Scenario, Spawn
from engine.siege.map_import import to_siege_map
from engine.siege.map_queries import Cell
from engine.siege.rulebook import STANDARD, load_rulebook

_WIDTH = 54
_HEIGHT = 29
_BASE_NAME = "hq"
_BASE_TYPE = BuildingType(size=3, hp=2000)
_MINE_NAME = "mine"
_BASE_CLEARING_CELLS = 8
"""The open ground on each side of the base's centre, on which the player builds."""
_MINE_CLEARING_CELLS = 3
_CAMP_COLUMN = 2
_CAMP_CLEARING_CELLS = 2
_RIVER_WIDTH_CELLS = 4
_BRIDGE_APPROACH_CELLS = 4
"""The open ground at each end of a bridge, on which units queue."""

_Patch = tuple[float, float, float, float]
"""An ellipse: its centre and its two radii."""


def river_map() -> Scenario:
    """The default map: three camps in the west, and three bridges."""
    builder = MapBuilder(_WIDTH, _HEIGHT, "siege river")
    _add_patches(builder, TREES, (8, 9, 4, 2), (8, 19, 4, 2), (11, 0, 4, 1.6), (10, 28, 5, 1.6), (52, 1, 6, 3.5))
    _add_patches(builder, TREES, (52, 28, 7, 3.5), (25, 9, 2.4, 1.5), (25, 19.5, 2.4, 1.5))
    _add_patches(builder, BOULDERS, (39, 1, 1.6, 1), (38, 27, 1.8, 1))
    meander = 1.8 * np.sin(np.arange(_HEIGHT) / 4 + 0.9)
    _add_river(builder, centre_x_by_row=16.5 + meander, bridge_rows=(4, 14, 24))
    camps = [(_CAMP_COLUMN, y) for y in (4, 14, 24)]
    return _finish(builder, "River", base=(39, 14), mines=[(28, 2), (28, 25)], camps=camps)


def pass_map() -> Scenario:
    """A ridge with a wide pass and a narrow one, and a third camp that comes through the marsh behind the base."""
    builder = MapBuilder(_WIDTH, _HEIGHT, "siege pass")
    _add_patches(builder, TREES, (7, 14, 4, 4), (27, 1, 6, 2.5), (50, 2, 6, 4), (11, 27, 6, 2))
    _add_patches(builder, PUDDLES, (44, 24, 6, 4), (48, 18, 5, 3))
    _add_patches(builder, WAVES, (52, 14, 3.5, 3.5), (36, 28, 5, 2))
    _add_patches(builder, BOULDERS, (17, 0, 4, 4.5), (17, 15, 4.5, 5), (18, 28, 5, 5))
    camps = [(_CAMP_COLUMN, 6), (_CAMP_COLUMN, 22), (51, 26)]
    return _finish(builder, "Pass", base=(34, 12), mines=[(25, 24), (46, 7)], camps=camps)


def isle_map() -> Scenario:
    """An island with a bridge to each shore, and camps on both sides. Its mines are on the mainland."""
    builder = MapBuilder(_WIDTH, _HEIGHT, "siege isle")
    _add_patches(builder, TREES, (0, 14, 3, 5), (53, 14, 3, 5), (26, 0, 20, 1.5), (26, 28, 20, 1.5))
    ys, xs = np.indices(builder.letters.shape)
    centre_x, centre_y = 26, 14
    # The distance is that of a rounded square, so that a square fort fits on the island.
    distance = (np.abs((xs - centre_x) / 1.2) ** 4 + np.abs(ys - centre_y) ** 4) ** 0.25
    builder.letters[(distance > 10.2) & (distance < 13.2)] = WAVES
    for y in (9, 19):
        builder.letters[y - 1 : y + 2] = builder.letters[y]  # The banks run straight under a bridge.
        lane = builder.letters[y - 1 : y + 2]
        lane[lane == WAVES] = PLANKS
    camps = [(x, y) for x in (1, _WIDTH - 2) for y in (3, 25)]
    return _finish(builder, "Isle", base=(centre_x, centre_y), mines=[(5, 13), (46, 13)], camps=camps)


def seeded_map(seed: int) -> Scenario:
    """A random map with a river and three bridges. The same seed gives the same map."""
    builder = MapBuilder(_WIDTH, _HEIGHT, f"siege {seed}")
    randint = builder.random.randint
    for letter, share in ((TREES, 0.15), (PUDDLES, 0.03), (BOULDERS, 0.025)):
        scatter(builder, letter, share, scale_cells=6)
    bridge_rows = (randint(3, 6), randint(13, 15), randint(22, 25))
    base = (randint(40, 44), randint(11, 17))
    mine_x = randint(27, 29)
    # Boulders must not cut a camp off, so clear a lane over each bridge, and lanes that join those to the buildings.
    lanes = [builder.letters[y : y + 2, : base[0]] for y in bridge_rows]
    lanes += [builder.letters[:, x - 2 : x] for x in (base[0], mine_x)]
    for lane in lanes:
        lane[lane == BOULDERS] = DEFAULT.letter
    meander = 6 * value_noise(builder, scale_cells=11)[:, 0]
    _add_river(builder, randint(12, 14) + meander, bridge_rows)
    mines = [(mine_x, randint(2, 6)), (mine_x, randint(21, 25))]
    return _finish(builder, f"Country {seed}", base, mines, camps=[(_CAMP_COLUMN, y) for y in bridge_rows])


class BuiltInMap(NamedTuple):
    make: Callable[[int], Scenario]
    """It takes the game's seed."""
    hint: str


BUILT_IN_MAPS = {
    "river": BuiltInMap(lambda _seed: river_map(), "Three bridges, and all the camps on the far bank."),
    "pass": BuiltInMap(lambda _seed: pass_map(), "Two passes in front of you, and a marsh behind."),
    "isle": BuiltInMap(lambda _seed: isle_map(), "Enemies on both shores, and your mines among them."),
    "seeded": BuiltInMap(seeded_map, "Another river country for every seed."),
}


def _add_patches(builder: MapBuilder, letter: str, *patches: _Patch) -> None:
    ys, xs = np.indices(builder.letters.shape)
    ragged_edge = 0.8 + 0.4 * value_noise(builder, scale_cells=2.5)
    for x, y, radius_x, radius_y in patches:
        builder.letters[np.hypot((xs - x) / radius_x, (ys - y) / radius_y) < ragged_edge] = letter


def _add_river(builder: MapBuilder, centre_x_by_row: np.ndarray, bridge_rows: tuple[int, ...]) -> None:
    """Draw a river from north to south. Each bridge is three rows wide, and is given by its middle one."""
    left_by_row = np.rint(centre_x_by_row - _RIVER_WIDTH_CELLS / 2).astype(int)
    for y in bridge_rows:  # The banks run straight beside a bridge, so that it is a plain corridor.
        left_by_row[y - 2 : y + 3] = left_by_row[y]
    cells_from_left = np.arange(builder.width) - left_by_row[:, None]
    builder.letters[(cells_from_left >= 0) & (cells_from_left < _RIVER_WIDTH_CELLS)] = WAVES
    for y in bridge_rows:
        left = int(left_by_row[y])
        right = left + _RIVER_WIDTH_CELLS - 1
        builder.fill((left, y - 1, right, y + 1), PLANKS)
        builder.fill((left - _BRIDGE_APPROACH_CELLS, y - 2, left - 1, y + 2), DEFAULT.letter)
        builder.fill((right + 1, y - 3, right + _BRIDGE_APPROACH_CELLS, y + 3), DEFAULT.letter)


def _finish(builder: MapBuilder, name: str, base: Cell, mines: list[Cell], camps: list[Cell]) -> Scenario:
    """Add the base by its centre, the mines by their top-left cells, and the camps, each in a clearing."""
    builder.fill(around(*base, _BASE_CLEARING_CELLS), DEFAULT.letter)
    offset = _BASE_TYPE.size // 2
    builder.buildings.append(Building(_BASE_NAME, base[0] - offset, base[1] - offset))
    for x, y in mines:
        builder.fill_disc(x, y, _MINE_CLEARING_CELLS, DEFAULT.letter)
        builder.buildings.append(Building(_MINE_NAME, x, y))
    for x, y in camps:
        builder.fill(around(x, y, _CAMP_CLEARING_CELLS), DEFAULT.letter)
        builder.spawns.append(Spawn(x, y))
    mine_type = load_rulebook(STANDARD).buildings[_MINE_NAME].building_type()
    building_types = {**BUILDING_TYPES, _BASE_NAME: _BASE_TYPE, _MINE_NAME: mine_type}
    return to_siege_map(replace(builder.scenario(name), building_types=building_types))
