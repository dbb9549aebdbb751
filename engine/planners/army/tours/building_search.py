"""A search outwards from some cells, which notes each building as it comes to it, and measures the way there."""

import math
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine.grid.graph import step_length
from engine.grid.kinds import BREAKABLE
from engine.kernels import NONE, Bools, Bundle, Floats, Ints, helper, inlined, ints
from engine.nav.pricing import Pricing, priced_in_seconds
from engine.nav.search.bucket_queue import get, is_empty, lowest_key
from engine.nav.search.descent import next_cell
from engine.nav.search.dijkstra import Search, expand, new_search
from engine.planners.army.tours.assignments import building_stands
from engine.planners.army.tours.cost_map import CostMap, priced_hp
from engine.planners.army.tours.legs import Leg
from engine.planners.budget import PlanningContext, has_budget, spend
from engine.planners.sliced_fields import begin_search
from engine.sim.combat.reach import MELEE, attack_cell, attack_cell_count, cells_in_reach, is_in_reach, target_in_reach
from engine.sim.routes import MAX_ROUTE_NODES
from engine.sim.site import Site

_Float32s: TypeAlias = Annotated[NDArray[np.float32], np.float32, 1]
_WORK_PER_BUCKET = 2


class BuildingSearch(Bundle):
    search: Search
    cost_map: CostMap
    is_beside_building: Bools
    """By cell. It stays set after the building has fallen."""
    found: Ints
    """The buildings that this search has come to, in that order."""
    found_by: Ints
    cost: Floats
    end: Ints
    """By building: the last search that came to it, the cheapest way so far, and the cell in which that way ends."""
    measured_by: Ints
    walk: _Float32s
    wall_hp: _Float32s
    """By cell: the last search that measured the way there, and the two parts of that way."""
    trail: Ints
    found_count: int = 0
    number: int = 0
    """Counts the searches."""
    settled: int = 0
    cells_per_hp: float = 1.0
    """The price of walls. With inf they block."""
    shot_building: int = NONE
    range_cells: float = 0.0
    """A building that counts as found from any cell within a range of it, or NONE."""

    transient = ("cost_map", "trail")


def new_building_search(site: Site, cost_map: CostMap) -> BuildingSearch:
    cells = len(site.kind)
    return BuildingSearch.zeros(
        len(site.buildings.cell),
        search=new_search(cells),
        cost_map=cost_map,
        is_beside_building=np.zeros(cells, np.bool_),
        measured_by=ints(cells),
        walk=np.zeros(cells, np.float32),
        wall_hp=np.zeros(cells, np.float32),
        trail=ints(min(cells, MAX_ROUTE_NODES)),
    )


@helper
def mark_buildings(site: Site, context: PlanningContext, finder: BuildingSearch) -> None:
    """Note the cells beside the buildings that stand. A search only finds those that are marked."""
    for building in range(len(site.buildings.cell)):
        target = site.buildings.cell[building]
        for index in range(attack_cell_count(site, target, MELEE) if building_stands(site, building) else 0):
            finder.is_beside_building[attack_cell(site, target, index, MELEE)] = True
    spend(context, site.buildings.standing)


@helper
def begin_finding(site: Site, context: PlanningContext, finder: BuildingSearch, cells_per_hp: float) -> None:
    """Forget the last search. The caller then seeds `finder.search`."""
    begin_search(context, finder.search, site)
    finder.number += 1
    finder.found_count = 0
    finder.settled = 0
    finder.cells_per_hp = cells_per_hp
    finder.shot_building = NONE


@inlined
def cells_per_wall_hp(speed: float, wall_dps: float) -> float:
    return speed / wall_dps if wall_dps > 0 else math.inf


@inlined
def pricing_of(finder: BuildingSearch) -> Pricing:
    return priced_in_seconds(finder.cells_per_hp, 1.0 if finder.cells_per_hp < math.inf else 0.0)


@inlined
def has_found(finder: BuildingSearch, building: int) -> bool:
    return finder.found_by[building] == finder.number


@inlined
def radius_of(finder: BuildingSearch) -> float:
    """Every way that costs less than this has been found. It is inf once there is nowhere left to search."""
    frontier = finder.search.frontier
    return math.inf if is_empty(frontier) else lowest_key(frontier)


@inlined
def _note_building(finder: BuildingSearch, building: int, cell: int, cost: float) -> None:
    if not has_found(finder, building):
        finder.found_by[building] = finder.number
        finder.cost[building] = math.inf
        finder.found[finder.found_count] = building
        finder.found_count += 1
    if (cost, cell) < (finder.cost[building], finder.end[building]):
        finder.cost[building] = cost
        finder.end[building] = cell


@inlined
def _note_buildings_beside(site: Site, finder: BuildingSearch, cell: int, cost: float) -> None:
    for index in range(cells_in_reach(MELEE)):
        target = target_in_reach(site, cell, index, MELEE)
        if target != NONE and site.building_at[target] != NONE:
            _note_building(finder, site.building_at[target], cell, cost)


@helper
def search_further(site: Site, context: PlanningContext, finder: BuildingSearch) -> None:
    """Settle one more bucket of cells."""
    search = finder.search
    settled_before = search.work
    expand(search, finder.cost_map.graph, pricing_of(finder), NONE, math.inf, 1)
    count = search.work - settled_before
    work = count + _WORK_PER_BUCKET
    for at in range(count):
        cost, cell = get(search.batch, at)
        if finder.is_beside_building[cell]:
            _note_buildings_beside(site, finder, cell, cost)
            work += 1
        shot = finder.shot_building
        if shot != NONE and is_in_reach(site, cell, site.buildings.cell[shot], finder.range_cells):
            _note_building(finder, shot, cell, cost)
    finder.settled += count
    spend(context, work)


@helper
def find_building(site: Site, context: PlanningContext, finder: BuildingSearch, building: int) -> bool:
    """Search until the best way to a building is known, or that there is none. Returns False if the budget ran out."""
    while building_stands(site, building) and radius_of(finder) < math.inf:
        if has_found(finder, building) and finder.cost[building] <= radius_of(finder):
            break
        if not has_budget(context):
            return False
        search_further(site, context, finder)
    return True


@helper
def trace_way(context: PlanningContext, finder: BuildingSearch, end: int) -> int:
    """Write the cells from a seed to `end` into `finder.trail`. Returns how many, or 0 if they do not fit."""
    trail = finder.trail
    count = 0
    cell = end
    while cell != NONE and count < len(trail):
        trail[count] = cell
        count += 1
        cell = next_cell(finder.cost_map.graph, pricing_of(finder), finder.search.costs, cell)
    spend(context, count)
    for at in range(count // 2):
        trail[at], trail[count - 1 - at] = trail[count - 1 - at], trail[at]
    return count if cell == NONE else 0


@helper
def measure_way(site: Site, context: PlanningContext, finder: BuildingSearch, end: int) -> Leg:
    """Split the way to a cell into its walk and its walls. Ways share their beginnings, which are measured once."""
    graph = finder.cost_map.graph
    count = 0
    cell = end
    while cell != NONE and finder.measured_by[cell] != finder.number and count < len(finder.trail):
        finder.trail[count] = cell
        count += 1
        cell = next_cell(graph, pricing_of(finder), finder.search.costs, cell)
    spend(context, 2 + 2 * count)
    walk = 0.0
    wall_hp = 0.0
    if cell != NONE and finder.measured_by[cell] == finder.number:
        walk = finder.walk[cell]
        wall_hp = finder.wall_hp[cell]
    elif cell != NONE:  # The rest is too long to follow in one tick, and counts as a walk.
        walk = finder.search.costs[cell]
    for at in range(count - 1, -1, -1):
        ahead = finder.trail[at]
        if cell != NONE:
            walk += step_length(graph, cell, ahead) * graph.cost[ahead]
        if graph.access[ahead] == BREAKABLE:
            wall_hp += priced_hp(site, finder.cost_map, ahead)
        finder.measured_by[ahead] = finder.number
        finder.walk[ahead] = walk
        finder.wall_hp[ahead] = wall_hp
        cell = ahead
    return Leg(walk, wall_hp)
