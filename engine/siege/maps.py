"""Maps to defend: the river, seeded ones like it, and the player's own scenarios."""

import numpy as np
from msgspec.structs import replace

from engine.grid.graph import unpad
from engine.grid.kinds import BLOCKED, DEFAULT, PASSABLE
from engine.nav.navgrid import NavGrid
from engine.planners.army.planner import SMALL_BUILDINGS
from engine.scenario import ScenarioError, editing, validate
from engine.scenario.generators.landscape import BOULDERS, PLANKS, PUDDLES, TREES, WAVES, scatter, value_noise
from engine.scenario.generators.map_builder import MapBuilder, inflated
from engine.scenario.model import BUILDING_TYPES, Building, BuildingType, Scenario, Settings, Spawn
from engine.siege.rules import CANNON, ENEMIES
from engine.sim.site import Site, new_site
from engine.sim.site_grid import copy_as_nav_grid

MOST_CELLS = 10_000
MOST_SIDE = 160
MOST_BUILDINGS = SMALL_BUILDINGS
MOST_CAMPS = 8
_WIDTH = 65
_HEIGHT = 33
"""Four by two of HPA*'s clusters."""
_BASE = "hq"
_BASE_TYPE = BuildingType(3, 3000)
_RIVER_CELLS = 4
_MOST_BRIDGES = 8

Cell = tuple[int, int]


def river_map() -> Scenario:
    """The map that a first game is played on."""
    builder = MapBuilder(_WIDTH, _HEIGHT, "siege river")
    ys, xs = np.indices(builder.letters.shape)
    ragged = value_noise(builder, 2.5)
    woods = ((13, 10, 5, 3), (14, 23, 5, 3), (22, 0, 5, 2), (20, 32, 6, 2), (39, 10, 3, 2.5), (40, 23, 3, 2.5))
    for x, y, across, down in (*woods, (62, 1, 7, 4), (62, 32, 8, 4)):
        builder.letters[np.hypot((xs - x) / across, (ys - y) / down) < 0.7 + 0.6 * ragged] = TREES
    for x, y in ((48, 1), (49, 1), (49, 2), (47, 31), (48, 31), (7, 0), (8, 0), (23, 21), (23, 20)):
        builder.letters[y, x] = BOULDERS
    _dig_river(builder, 29 + 2.2 * np.sin(np.arange(_HEIGHT) / 4.4 + 0.9), (5, 16, 26))
    return _settle(builder, "River", (52, 15), (5, 16, 27))


def seeded_map(seed: int) -> Scenario:
    """Another country with a river and three bridges. The same seed gives the same map."""
    builder = MapBuilder(_WIDTH, _HEIGHT, f"siege {seed}")
    between = builder.random.randint
    for letter, share in ((TREES, 0.17), (PUDDLES, 0.03), (BOULDERS, 0.025)):
        scatter(builder, letter, share, 6)
    bridges = (between(3, 7), between(13, 18), between(24, 28))
    base = (between(49, 54), between(10, 20))
    for y in bridges:  # a way from each camp over its bridge and on to the base, whatever the rocks do
        for strip in (builder.letters[y : y + 2, : base[0]], builder.letters[:, base[0] - 1 : base[0] + 1]):
            strip[strip == BOULDERS] = DEFAULT.letter
    _dig_river(builder, between(22, 26) + 9 * value_noise(builder, 11)[:, 0], bridges)
    return _settle(builder, f"Country {seed}", base, bridges)


def _dig_river(builder: MapBuilder, middles: np.ndarray, bridges: tuple[int, ...]) -> None:
    lefts = np.rint(middles - _RIVER_CELLS / 2).astype(int)
    for y in bridges:  # Banks run straight beside a bridge, so that it is a plain corridor.
        lefts[y - 1 : y + 3] = lefts[y]
    lefts = lefts[:, None]
    columns = np.arange(builder.width)
    builder.letters[(columns >= lefts) & (columns < lefts + _RIVER_CELLS)] = WAVES
    for y in bridges:
        left = int(lefts[y, 0])
        builder.fill((left, y, left + _RIVER_CELLS - 1, y + 1), PLANKS)
        for bank in (left - 4, left + _RIVER_CELLS):
            builder.fill((bank, y - 1, bank + 3, y + 2), DEFAULT.letter)


def _settle(builder: MapBuilder, name: str, base: Cell, camp_rows: tuple[int, ...]) -> Scenario:
    builder.fill(inflated((*base, base[0] + 2, base[1] + 2), 7), DEFAULT.letter)
    builder.buildings.append(Building(_BASE, *base))
    for y in camp_rows:
        builder.fill((0, y - 2, 4, y + 2), DEFAULT.letter)
        builder.spawns.append(Spawn(2, y))
    return adopt(replace(builder.scenario(name), building_types={**BUILDING_TYPES, _BASE: _BASE_TYPE}))


def adopt(scenario: Scenario) -> Scenario:
    """Any scenario as a map for Siege, with the base as its first building. Raises `ScenarioError` if it will not do.

    The base is the strongest building that does not shoot. The camps are the spawn points, or else where units land.
    """
    validate(scenario)
    if scenario.width * scenario.height > MOST_CELLS or max(scenario.width, scenario.height) > MOST_SIDE:
        raise ScenarioError(
            f"the map is {scenario.width} by {scenario.height}, and Siege takes at most {MOST_CELLS:,} cells "
            f"and {MOST_SIDE} a side"
        )
    if len(scenario.buildings) > MOST_BUILDINGS:
        raise ScenarioError(f"the map has {len(scenario.buildings)} buildings; Siege takes at most {MOST_BUILDINGS}")
    types = scenario.building_types
    homes = [
        building for building in scenario.buildings if not (types[building.type].range and types[building.type].dps)
    ]
    if not homes:
        raise ScenarioError("the map has no base to defend: place a building that does not shoot, such as an hq")
    base = max(homes, key=lambda building: types[building.type].hp)
    adopted = replace(
        scenario,
        buildings=(base, *(building for building in scenario.buildings if building is not base)),
        building_types={**types, CANNON: types.get(CANNON, BUILDING_TYPES[CANNON])},
        unit_types={**scenario.unit_types, **ENEMIES},
        settings=Settings(wall_hp_multiplier=scenario.settings.wall_hp_multiplier),
        stacking=True,
        deployments=(),
        edits=(),
    )
    return replace(adopted, spawns=_camps(scenario, adopted))


def _camps(original: Scenario, adopted: Scenario) -> tuple[Spawn, ...]:
    marked = dict.fromkeys((place.x, place.y) for place in original.spawns or original.deployments)
    if not marked:
        raise ScenarioError("the attackers have nowhere to come from: add a spawn point, or drop a unit")
    site = new_site(adopted)
    regions = copy_as_nav_grid(site).regions(through_walls=True)
    ring = base_ring(adopted)
    joined = {int(regions[y, x]) for x, y in ring} - {-1}
    standable = open_cells(site)
    camps = [Spawn(x, y) for x, y in marked if standable[y, x] and regions[y, x] in joined]
    if not camps:
        raise ScenarioError("no attacker could reach the base, even through walls: open a way from a spawn point")
    return tuple(camps[:: -(-len(camps) // MOST_CAMPS)])


def base_ring(scenario: Scenario) -> list[Cell]:
    """The cells of the map that touch the base."""
    base = scenario.buildings[0]
    span = range(-1, scenario.building_types[base.type].size + 1)
    around = [(base.x + dx, base.y + dy) for dy in span for dx in span]
    on_map = [(x, y) for x, y in around if 0 <= x < scenario.width and 0 <= y < scenario.height]
    return [cell for cell in on_map if editing.building_at(scenario, *cell) != 0]


def open_cells(site: Site) -> np.ndarray:
    """[y, x]: where a unit can stand."""
    return unpad(site.graph, site.graph.access) == PASSABLE


def bridges_of(scenario: Scenario) -> list[tuple[Cell, Cell]]:
    """For each patch of planks, the first and the last cell of a line across its middle."""
    planks = scenario.kind_ids() == list(scenario.kinds()).index(PLANKS)
    shut = np.pad(np.array([kind.access for kind in scenario.kinds().values()])[scenario.kind_ids()] == BLOCKED, 1)
    patches = NavGrid.from_walkable(planks).regions()
    found = []
    for patch in np.unique(patches[planks])[:_MOST_BRIDGES]:
        ys, xs = np.nonzero(patches == patch)
        leads_east = (shut[ys, xs + 1] | shut[ys + 2, xs + 1]).sum() >= (shut[ys + 1, xs] | shut[ys + 1, xs + 2]).sum()
        along = xs if leads_east else ys
        across = np.flatnonzero(along == np.sort(along)[len(along) // 2])
        found.append(((int(xs[across[0]]), int(ys[across[0]])), (int(xs[across[-1]]), int(ys[across[-1]]))))
    return found
