"""A cache of walking distances, so that the forecast looks them up instead of searching.

A *row* holds the distance from one cell to every other. All walls and buildings block the way, except the one that the
walker has just destroyed. Rows are computed when first needed and kept until the map changes. If there are defences, a
row follows the safest route by the threat map, but holds that route's true length.
"""

import dataclasses
import math
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine.grid.graph import Graph, step_length
from engine.grid.kinds import BREAKABLE
from engine.grid.neighbours import DIRECTIONS
from engine.kernels import NONE, Bools, Bundle, Floats, Ints, helper, inlined, ints, unsigned
from engine.nav.pricing import walls_blocked
from engine.nav.search.descent import next_cell
from engine.nav.search.dijkstra import begin, seed, settle_all
from engine.planners.army.plan_search.threat_map import ThreatMap, cost_of_standing, price_cells
from engine.planners.budget import PlanningContext, has_budget, spend
from engine.planners.scratch_map import ScratchMap, new_scratch_map, refresh_scratch_map, set_removed
from engine.sim.combat.defence_rules import is_shooting
from engine.sim.combat.reach import MELEE, attack_cell, attack_cell_count, is_ranged, squared_gap, walk_into_wall
from engine.sim.site import Site, target_at

CellTable: TypeAlias = Annotated[NDArray[np.int16], np.int16, 2]
"""A table of cells. They fit in 16 bits because a district has at most `MAX_CELLS` of them."""
_DistanceTable: TypeAlias = Annotated[NDArray[np.float32], np.float32, 2]

_MAX_ROWS = 4096
_MEMORY_BYTES = 40_000_000
_BYTES_PER_ENTRY = 6
"""A float32 in `distance` and an int16 in `approach`."""
_UNKNOWN = -2
_ONWARD_SHARE = 0.9
"""The way on to a wall counts a little less than the way so far, so a ranged unit shoots from early on that way."""
_TIE_CELLS = 1e-4
"""Distances closer than this are equal. It is above the rounding error of a float32."""


class DistanceCache(Bundle):
    distance: _DistanceTable
    """By [row, cell], in cells. A standing wall has the distance to step into it, negated to show that it is solid."""
    approach: CellTable
    """By [row, target]: the cell from which to attack it, or `_UNKNOWN` until `approach_cell` is asked."""
    previous: CellTable
    """By [row, cell]: the cell before it on the route, or NONE at the start. Kept only if there are defences."""
    threat_map: ThreatMap
    scratch_map: ScratchMap
    graph: Graph
    """The scratch map, with the threat map's costs."""
    cell_stack: Ints
    filled: Bools
    """By row. Rows are too large for snapshots, so after a restore they are filled again, free of charge."""
    source: Ints
    removed_target: Ints
    """By row: the cell that it starts from (NONE if the row is free), and the target that it treats as destroyed."""
    range_cells: Floats
    """By row: the range of the units that it is for, which decides where they attack from."""
    next_row: Ints
    """By row. The rows from each cell form a linked list, and so do the free rows."""
    first_row: Ints
    """By cell."""
    first_free_row: int = NONE

    transient = ("distance", "approach", "previous", "threat_map", "scratch_map", "graph", "cell_stack", "filled")


def new_distance_cache(site: Site, threat_map: ThreatMap) -> DistanceCache:
    cells = len(threat_map.graph.cost)
    has_defences = len(threat_map.danger) > 0
    rows = min(_MAX_ROWS, _MEMORY_BYTES // (_BYTES_PER_ENTRY * cells))
    scratch_map = new_scratch_map(site)
    return DistanceCache(
        distance=np.empty((rows, cells), np.float32),
        approach=np.empty((rows, cells), np.int16),
        previous=np.empty((rows if has_defences else 0, cells), np.int16),
        threat_map=threat_map,
        scratch_map=scratch_map,
        graph=dataclasses.replace(scratch_map.site.graph, cost=threat_map.graph.cost),
        cell_stack=ints(cells),
        filled=np.zeros(rows, np.bool_),
        source=ints(rows, NONE),
        removed_target=ints(rows),
        range_cells=np.zeros(rows),
        next_row=np.arange(-1, rows - 1, dtype=np.int32),
        first_row=ints(cells, NONE),
        first_free_row=rows - 1,
    )


@inlined
def _copy_distances(site: Site, costs: Floats, cache: DistanceCache, row: int) -> None:
    """Fill a row from a search's costs, which are plain distances when no defence stands."""
    graph = site.graph
    distance = cache.distance[row]
    source_cost = graph.cost[cache.source[row]]
    for cell in range(len(costs)):
        # The search priced the way toward the source. The way out enters this cell instead of the source.
        length = costs[cell] + graph.cost[cell] - source_cost
        distance[cell] = -length if graph.access[cell] == BREAKABLE else length


@helper
def _measure_distances(site: Site, costs: Floats, cache: DistanceCache, row: int) -> None:
    """Fill a row from costs that include the threat penalty, by measuring the length of each cell's route."""
    graph = site.graph
    distance = cache.distance[row]
    previous = cache.previous[row]
    distance[:] = math.inf
    previous[:] = NONE
    distance[cache.source[row]] = 0.0
    for end in range(len(costs)):
        # Follow the route back to a cell that is already measured, and then add up the steps from there.
        cell = end
        count = 0
        while cell != NONE and distance[cell] == math.inf and costs[cell] < math.inf:
            cache.cell_stack[count] = cell
            count += 1
            previous[cell] = next_cell(cache.graph, walls_blocked(), costs, cell)
            cell = previous[cell]
        if cell == NONE:
            continue
        for index in range(count - 1, -1, -1):
            cell = cache.cell_stack[index]
            length = distance[previous[cell]] + step_length(graph, previous[cell], cell) * graph.cost[cell]
            distance[cell] = -length if graph.access[cell] == BREAKABLE else length


@helper
def _fill_row(site: Site, context: PlanningContext, cache: DistanceCache, row: int) -> None:
    threat_map = cache.threat_map
    scratch_map = cache.scratch_map
    source = cache.source[row]
    removed_target = cache.removed_target[row]
    target_underfoot = target_at(site, source)
    removed_building = NONE if removed_target == NONE else site.building_at[removed_target]
    removes_defence = removed_building != NONE and is_shooting(site, removed_building)
    if removes_defence:
        price_cells(site, threat_map, removed_target)
    refresh_scratch_map(scratch_map, site)
    set_removed(scratch_map, removed_target, True)
    set_removed(scratch_map, target_underfoot, True)

    begin(context.search, site.cheapest_step)
    seed(context.search, source, 0.0)
    settle_all(context.search, cache.graph, walls_blocked())
    costs = context.search.costs
    if threat_map.active_defences > 0:
        _measure_distances(scratch_map.site, costs, cache, row)
        spend(context, len(costs))
    else:
        _copy_distances(scratch_map.site, costs, cache, row)

    if removes_defence:
        price_cells(site, threat_map, NONE)
    set_removed(scratch_map, target_underfoot, False)
    set_removed(scratch_map, removed_target, False)
    cache.approach[row, :] = _UNKNOWN
    cache.filled[row] = True
    context.field_key = NONE
    spend(context, 100 + len(costs) // 12)


@helper
def _add_row(
    site: Site, context: PlanningContext, cache: DistanceCache, source: int, removed_target: int, range_cells: float
) -> int:
    row = cache.first_free_row
    if row == NONE or not has_budget(context):
        return NONE
    cache.first_free_row = cache.next_row[row]
    cache.next_row[row] = cache.first_row[source]
    cache.first_row[source] = row
    cache.source[row] = source
    cache.removed_target[row] = removed_target
    cache.range_cells[row] = range_cells
    _fill_row(site, context, cache, row)
    return row


@helper
def _refill_row(site: Site, context: PlanningContext, cache: DistanceCache, row: int) -> None:
    """Fill a row after a restore. It was paid for before, and a second charge would change the battle."""
    work_before = context.search.work
    _fill_row(site, context, cache, row)
    context.search.work = work_before


@inlined
def row_from(
    site: Site, context: PlanningContext, cache: DistanceCache, source: int, removed_target: int, range_cells: float
) -> int:
    """The row from a cell with one target destroyed. It is NONE if it is not cached and room or budget has run out."""
    row = cache.first_row[unsigned(source)]
    while row != NONE and (
        cache.removed_target[unsigned(row)] != removed_target or cache.range_cells[unsigned(row)] != range_cells
    ):
        row = cache.next_row[unsigned(row)]
    if row == NONE:
        return _add_row(site, context, cache, source, removed_target, range_cells)
    if not cache.filled[unsigned(row)]:
        _refill_row(site, context, cache, row)
    return row


@inlined
def is_cache_full(cache: DistanceCache) -> bool:
    return cache.first_free_row == NONE


@helper
def clear_cache(cache: DistanceCache) -> None:
    cache.first_row[:] = NONE
    cache.source[:] = NONE
    for row in range(len(cache.next_row)):
        cache.next_row[row] = row - 1
    cache.first_free_row = len(cache.next_row) - 1


@inlined
def can_stand(distance: float) -> bool:
    """Whether an entry of a row is for a cell that is reachable and is not a wall."""
    return 0 <= distance < math.inf


@helper
def _choose_approach(site: Site, cache: DistanceCache, row: int, target: int) -> int:
    graph = site.graph
    distance = cache.distance[row]
    best_cell = NONE
    best_distance = math.inf
    is_wall = site.building_at[target] == NONE
    for index in range(DIRECTIONS if is_wall else attack_cell_count(site, target, MELEE)):
        cell = target + graph.neighbours.offset[index] if is_wall else attack_cell(site, target, index, MELEE)
        last_step = walk_into_wall(graph, target, index) if is_wall else 0.0
        if can_stand(distance[cell]) and distance[cell] + last_step < best_distance - _TIE_CELLS:
            best_cell = cell
            best_distance = distance[cell] + last_step
    return best_cell


@helper
def _choose_firing_cell(site: Site, cache: DistanceCache, row: int, target: int) -> int:
    distance = cache.distance[row]
    range_cells = cache.range_cells[row]
    onward_share = _ONWARD_SHARE if site.building_at[target] == NONE else 0.0
    best_cell = NONE
    best_cost = math.inf
    for index in range(attack_cell_count(site, target, range_cells)):
        cell = attack_cell(site, target, index, range_cells)
        if can_stand(distance[cell]):
            onward_walk = onward_share * math.sqrt(squared_gap(site, cell, target))
            cost = distance[cell] + onward_walk + cost_of_standing(cache.threat_map, cell)
            if cost < best_cost - _TIE_CELLS:
                best_cell = cell
                best_cost = cost
    return best_cell


@inlined
def approach_cell(site: Site, cache: DistanceCache, row: int, target: int) -> int:
    """The cell from which a unit that starts at a row's source attacks a target, or NONE if it cannot reach one.

    For a building it is the nearest attack cell. For a wall it is the last cell on the shortest way into the wall. A
    ranged unit stops as soon as it can shoot, unless a cell under less fire is worth the walk.
    """
    cell = cache.approach[unsigned(row), unsigned(target)]
    if cell == _UNKNOWN:
        if is_ranged(cache.range_cells[row]):
            cell = _choose_firing_cell(site, cache, row, target)
        else:
            cell = _choose_approach(site, cache, row, target)
        cache.approach[row, target] = cell
    return cell
