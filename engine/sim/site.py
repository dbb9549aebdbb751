"""The map as it stands in a battle: terrain, walls and buildings.

A *target* is a wall or a building, named by its top-left cell. `graph.hp` holds its hit points there.
"""

from typing import TYPE_CHECKING

import numpy as np

from engine.grid.graph import Graph, cell_at, new_graph, pad, set_cell, xy_of
from engine.grid.kinds import BLOCKED, BREAKABLE
from engine.kernels import NONE, Bools, Bundle, Bytes, Floats, Ints, helper, inlined, ints

if TYPE_CHECKING:
    from engine.scenario.model import Scenario

NOWHERE = 0
"""A corner of the map's border. It is always blocked, and nothing ever stands there."""


class Kinds(Bundle):
    """The properties of the cell kinds, by kind id. Kind 0 is the plain ground that a fallen target leaves."""

    access: Bytes
    cost: Floats
    hp: Floats


class Buildings(Bundle):
    """Each array is by building, in the order of the scenario. A fallen building keeps its row."""

    cell: Ints
    """Its top-left cell, which names it as a target."""
    size: Ints
    range: Floats
    """The side of its square and how far it shoots, in cells."""
    min_range: Floats
    splash: Floats
    """How near it can shoot, and how far from its victim others are hurt too, in cells."""
    dps: Floats
    required: Bools
    """Whether it must fall for the battle to be won."""
    aim: Ints
    """The unit that a defence shot at in the last tick, or NONE."""
    standing: int
    required_standing: int
    defences: int
    """How many of the buildings can shoot, those that have fallen included."""
    added: int = 0
    """Counts the buildings that a host game has added."""


class Site(Bundle):
    graph: Graph
    kinds: Kinds
    buildings: Buildings
    kind: Bytes
    """By cell: its kind id."""
    building_at: Ints
    """By cell: the index of the standing building that covers it, or NONE."""
    full_hp: Floats
    damaged: Bools
    """By target: the hit points that it began with, and whether it has been hit."""
    cheapest_step: float
    """The lowest move cost of any kind. Searches size their buckets by it."""
    version: int = 0
    """Counts the changes of passability or cost: falls and edits."""
    walls_destroyed: int = 0
    walls_damaged: int = 0
    restores: int = 0
    """Counts the snapshots restored. A restore can repeat a `version`, so a copy of the map must check both."""

    transient = ("restores",)


def new_site(scenario: "Scenario") -> Site:
    multiplier = scenario.settings.wall_hp_multiplier
    table = scenario.kinds().values()
    kinds = Kinds(
        access=np.array([kind.access for kind in table], np.uint8),
        cost=np.array([kind.cost for kind in table], np.float64),
        hp=np.array([kind.hp * multiplier for kind in table], np.float64),
    )
    ids = scenario.kind_ids()
    access = kinds.access[ids]
    hp = kinds.hp[ids]
    building_at = ints(ids.shape, NONE)
    for wall in scenario.wall_hp:
        hp[wall.y, wall.x] = wall.hp * multiplier
    types = [scenario.building_types[building.type] for building in scenario.buildings]
    for index, (building, building_type) in enumerate(zip(scenario.buildings, types, strict=True)):
        footprint = np.s_[building.y : building.y + building_type.size, building.x : building.x + building_type.size]
        access[footprint] = BLOCKED
        building_at[footprint] = index
        hp[building.y, building.x] = building_type.hp if building.hp is None else building.hp
    graph = new_graph(access, kinds.cost[ids], hp)
    buildings = Buildings(
        cell=np.array([cell_at(graph, building.x, building.y) for building in scenario.buildings], np.int32),
        size=np.array([building_type.size for building_type in types], np.int32),
        range=np.array([building_type.range for building_type in types], np.float64),
        min_range=np.array([building_type.min_range for building_type in types], np.float64),
        splash=np.array([building_type.splash for building_type in types], np.float64),
        dps=np.array([building_type.dps if building_type.shoots else 0 for building_type in types], np.float64),
        required=np.array([building.required for building in scenario.buildings], np.bool_),
        aim=ints(len(types), NONE),
        standing=len(types),
        required_standing=sum(building.required for building in scenario.buildings),
        defences=sum(building_type.shoots for building_type in types),
    )
    return Site(
        graph=graph,
        kinds=kinds,
        buildings=buildings,
        kind=pad(ids, 0, np.uint8),
        building_at=pad(building_at, NONE, np.int32),
        full_hp=graph.hp.copy(),
        damaged=np.zeros(len(graph.hp), np.bool_),
        cheapest_step=float(kinds.cost.min()),
    )


@inlined
def stands(site: Site, target: int) -> bool:
    """Whether a target, which may be NONE, has not fallen."""
    return target != NONE and site.graph.hp[target] > 0


@inlined
def target_at(site: Site, cell: int) -> int:
    """The wall or building that covers a cell, or NONE."""
    if site.building_at[cell] != NONE:
        return site.buildings.cell[site.building_at[cell]]
    return cell if site.graph.access[cell] == BREAKABLE else NONE


@inlined
def is_required(site: Site, target: int) -> bool:
    """Whether a target that stands is a building that must fall."""
    return site.building_at[target] != NONE and site.buildings.required[site.building_at[target]]


@inlined
def count_fall(buildings: Buildings, building: int) -> None:
    buildings.standing -= 1
    buildings.required_standing -= buildings.required[building]


@inlined
def size_of(site: Site, target: int) -> int:
    building = site.building_at[target]
    return 1 if building == NONE else site.buildings.size[building]


@inlined
def centre_of(site: Site, target: int) -> tuple[float, float]:
    x, y = xy_of(site.graph, target)
    size = size_of(site, target)
    return x + size / 2, y + size / 2


@helper
def paint(site: Site, cell: int, kind: int) -> None:
    """Change the kind of a cell. A wall gets its full hit points."""
    site.kind[cell] = kind
    site.building_at[cell] = NONE
    site.full_hp[cell] = site.kinds.hp[kind]
    site.damaged[cell] = False
    set_cell(site.graph, cell, site.kinds.access[kind], site.kinds.cost[kind], site.kinds.hp[kind])
    site.version += 1
