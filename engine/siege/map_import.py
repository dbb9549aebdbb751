"""Turns any scenario into a map that Siege can be played on."""

import math

from msgspec.structs import replace

from engine.kernels import NONE
from engine.scenario import ScenarioError, validate
from engine.scenario.model import BUILDING_TYPES, Building, BuildingType, Scenario, Settings, Spawn
from engine.siege.map_queries import cells_around_base, open_cells
from engine.siege.rulebook import STANDARD, load_rulebook
from engine.sim.site import new_site
from engine.sim.site_grid import copy_as_nav_grid

MAX_CELLS = 10_000
MAX_BUILDINGS = 48
"""Within these two limits `army`, which plans on Hard, can make a whole map one district and plan it in full detail."""
MAX_SIDE_CELLS = 160
MAX_CAMPS = 8


def to_siege_map(scenario: Scenario, rulebook_name: str = STANDARD) -> Scenario:
    """A copy of a scenario with the base as its first building. Raises `ScenarioError` if Siege cannot use it.

    The base is the strongest building that does not shoot, and is a required one if possible. The enemy camps are the
    spawn points or, if there are none, the cells where the scenario's units land. Converting the copy again changes
    nothing, which a saved game relies on.
    """
    validate(scenario)
    _check_size(scenario)
    base = _choose_base(scenario)
    other_buildings = [building for building in scenario.buildings if building is not base]
    # A map needs one required building, and the player may sell or lose any but the base.
    buildings = (replace(base, required=True), *other_buildings)
    siege_map = replace(
        scenario,
        buildings=buildings,
        building_types=_building_types(scenario, rulebook_name),
        settings=Settings(wall_hp_multiplier=scenario.settings.wall_hp_multiplier),
        stacking=True,
        deployments=(),
        edits=(),
    )
    return replace(siege_map, spawns=_choose_camps(scenario, siege_map))


def _building_types(scenario: Scenario, rulebook_name: str) -> dict[str, BuildingType]:
    """The map's building types and the rulebook's. A type that the map's author defined or changed is kept."""
    types = dict(scenario.building_types)
    for name, entry in load_rulebook(rulebook_name).buildings.items():
        is_the_maps_own = name in types and types[name] != BUILDING_TYPES.get(name)
        if not is_the_maps_own:
            types[name] = entry.building_type()
    return types


def _check_size(scenario: Scenario) -> None:
    if scenario.width * scenario.height > MAX_CELLS or max(scenario.width, scenario.height) > MAX_SIDE_CELLS:
        raise ScenarioError(
            f"the map is {scenario.width} by {scenario.height}, and Siege takes at most {MAX_CELLS:,} cells "
            f"and {MAX_SIDE_CELLS} a side"
        )
    if len(scenario.buildings) > MAX_BUILDINGS:
        raise ScenarioError(f"the map has {len(scenario.buildings)} buildings; Siege takes at most {MAX_BUILDINGS}")


def _choose_base(scenario: Scenario) -> Building:
    types = scenario.building_types
    unarmed = [building for building in scenario.buildings if not types[building.type].shoots]
    if not unarmed:
        raise ScenarioError("the map has no base to defend: place a building that does not shoot, such as an hq")
    return max(unarmed, key=lambda building: (building.required, types[building.type].hp))


def _choose_camps(original: Scenario, siege_map: Scenario) -> tuple[Spawn, ...]:
    """The starting cells from which the base can be reached. Of too many, an evenly spaced sample is kept."""
    candidates = dict.fromkeys((start.x, start.y) for start in original.spawns or original.deployments)
    if not candidates:
        raise ScenarioError("the attackers have nowhere to come from: add a spawn point, or drop a unit")
    site = new_site(siege_map)
    regions = copy_as_nav_grid(site).regions(through_walls=True)
    base_regions = {int(regions[y, x]) for x, y in cells_around_base(siege_map)} - {NONE}
    is_open = open_cells(site)
    camps = [Spawn(x, y) for x, y in candidates if is_open[y, x] and regions[y, x] in base_regions]
    if not camps:
        raise ScenarioError("no attacker could reach the base, even through walls: open a way from a spawn point")
    step = math.ceil(len(camps) / MAX_CAMPS)
    return tuple(camps[::step])
