"""Walking distances for the forecast, as look-ups.

A *row* is the walk from one cell to every other, with all walls and buildings shut except the one that the walker has
just brought down. Rows are made when first needed, and kept until the map changes. Where defences stand, a row
follows the cautious way to each cell, and gives its true length.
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
from engine.planners.army.threat_map import ThreatMap, price_cells
from engine.planners.budget import PlanningContext, has_budget, spend
from engine.planners.scratch_map import ScratchMap, new_scratch_map, refresh_scratch_map, set_removed
from engine.sim.combat.defences import is_shooting
from engine.sim.combat.reach import attack_cell, attack_cell_count, walk_into_wall
from engine.sim.site import Site, target_at

_MEMORY_BYTES = 40_000_000
_Rows: TypeAlias = Annotated[NDArray[np.float32], np.float32, 2]
_Choices: TypeAlias = Annotated[NDArray[np.int16], np.int16, 2]
_UNKNOWN = -2


class Distances(Bundle):
    walk: _Rows
    """[row, cell], in cells. A wall that stands has minus the cost of stepping into it."""
    approach: _Choices
    """[row, target]: the cell from which to attack, once worked out."""
    back: _Choices
    """[row, cell]: the cell before, or NONE at the start. Kept only where defences stand."""
    threat_map: ThreatMap
    map: ScratchMap
    graph: Graph
    """The scratch map, with the threat map's costs."""
    trail: Ints
    filled: Bools
    """Rows are too large for snapshots. After a restore they are filled again, at no charge to the budget."""
    source: Ints
    removed: Ints
    """By row: the cell that it starts from, or NONE if unused, and the target that is gone."""
    next: Ints
    first: Ints
    """The rows from each cell are a linked list, and so are the unused ones."""
    unused: int = NONE

    transient = ("walk", "approach", "back", "threat_map", "map", "graph", "trail", "filled")


def new_distances(site: Site, threat_map: ThreatMap) -> Distances:
    cells = len(threat_map.graph.cost)
    defended = len(threat_map.danger) > 0
    rows = min(4096, _MEMORY_BYTES // (6 * cells))
    scratch = new_scratch_map(site)
    return Distances(
        map=scratch,
        graph=dataclasses.replace(scratch.site.graph, cost=threat_map.graph.cost),
        walk=np.empty((rows, cells), np.float32),
        approach=np.empty((rows, cells), np.int16),
        back=np.empty((rows * defended, cells), np.int16),
        threat_map=threat_map,
        trail=ints(cells),
        filled=np.zeros(rows, np.bool_),
        source=ints(rows, NONE),
        removed=ints(rows),
        next=np.arange(-1, rows - 1, dtype=np.int32),
        first=ints(cells, NONE),
        unused=rows - 1,
    )


@inlined
def _read_walks(site: Site, costs: Floats, distances: Distances, row: int) -> None:
    graph = site.graph
    walk = distances.walk[row]
    here = site.graph.cost[distances.source[row]]
    for cell in range(len(costs)):
        cost = costs[cell] + graph.cost[cell] - here  # the search priced the way back, which enters the other end
        walk[cell] = -cost if graph.access[cell] == BREAKABLE else cost


@helper
def _measure_walks(site: Site, costs: Floats, distances: Distances, row: int) -> None:
    """The costs include the price of fire, so each way is followed back to one whose length is known."""
    graph = site.graph
    walk = distances.walk[row]
    back = distances.back[row]
    walk[:] = math.inf
    back[:] = NONE
    walk[distances.source[row]] = 0.0
    for end in range(len(costs)):
        cell = end
        count = 0
        while cell != NONE and walk[cell] == math.inf and costs[cell] < math.inf:
            distances.trail[count], back[cell] = (
                cell,
                next_cell(distances.graph, walls_blocked(), costs, cell),
            )
            cell = back[cell]
            count = count + 1
        for at in range(count - 1 if cell != NONE else -1, -1, -1):
            cell = distances.trail[at]
            length = walk[back[cell]] + step_length(graph, back[cell], cell) * graph.cost[cell]
            walk[cell] = -length if graph.access[cell] == BREAKABLE else length


@helper
def _fill(site: Site, context: PlanningContext, distances: Distances, row: int) -> None:
    threat_map = distances.threat_map
    source = distances.source[row]
    removed = distances.removed[row]
    costs = context.search.costs
    underfoot = target_at(site, source)
    gun = NONE if removed == NONE else site.building_at[removed]
    silenced = gun != NONE and is_shooting(site, gun)
    if silenced:
        price_cells(site, threat_map, removed)
    refresh_scratch_map(distances.map, site)
    set_removed(distances.map, removed, True)
    set_removed(distances.map, underfoot, True)
    begin(context.search, site.cheapest_step)
    seed(context.search, source, 0.0)
    settle_all(context.search, distances.graph, walls_blocked())
    if threat_map.guns > 0:
        _measure_walks(distances.map.site, costs, distances, row)
        spend(context, len(costs))
    else:
        _read_walks(distances.map.site, costs, distances, row)
    if silenced:
        price_cells(site, threat_map, NONE)
    set_removed(distances.map, underfoot, False)
    set_removed(distances.map, removed, False)
    distances.approach[row, :] = _UNKNOWN
    distances.filled[row] = True
    context.field_key = NONE
    spend(context, 100 + len(costs) // 12)


@helper
def _add_row(site: Site, context: PlanningContext, distances: Distances, source: int, removed: int) -> int:
    row = distances.unused
    if row == NONE or not has_budget(context):
        return NONE
    distances.unused = distances.next[row]
    distances.next[row] = distances.first[source]
    distances.first[source] = row
    distances.source[row] = source
    distances.removed[row] = removed
    _fill(site, context, distances, row)
    return row


@helper
def _refill(site: Site, context: PlanningContext, distances: Distances, row: int) -> None:
    work = context.search.work
    _fill(site, context, distances, row)
    context.search.work = work


@inlined
def row_from(site: Site, context: PlanningContext, distances: Distances, source: int, removed: int) -> int:
    """The row from a cell with one target gone. NONE if it must be made and there is no room or budget for it."""
    row = distances.first[unsigned(source)]
    while row != NONE and distances.removed[unsigned(row)] != removed:
        row = distances.next[unsigned(row)]
    if row == NONE:
        return _add_row(site, context, distances, source, removed)
    if not distances.filled[unsigned(row)]:
        _refill(site, context, distances, row)
    return row


@helper
def forget_rows(distances: Distances) -> None:
    distances.first[:] = NONE
    distances.source[:] = NONE
    for row in range(len(distances.next)):
        distances.next[row] = row - 1
    distances.unused = len(distances.next) - 1


@inlined
def can_stand(walk: float) -> bool:
    return 0 <= walk < math.inf


@helper
def _choose_approach(site: Site, distances: Distances, row: int, target: int) -> int:
    graph = site.graph
    walk = distances.walk[row]
    best = NONE
    least = math.inf
    is_wall = site.building_at[target] == NONE
    for index in range(DIRECTIONS if is_wall else attack_cell_count(site, target)):
        cell = target + graph.neighbours.offset[index] if is_wall else attack_cell(site, target, index)
        onward = 0.0 if not is_wall else walk_into_wall(graph, target, index)
        if can_stand(walk[cell]) and walk[cell] + onward < least - 1e-4:
            best = cell
            least = walk[cell] + onward
    return best


@inlined
def approach(site: Site, distances: Distances, row: int, target: int) -> int:
    """Where to attack from, coming by a row: a building's nearest cell, or the one on the way through a wall."""
    cell = distances.approach[unsigned(row), unsigned(target)]
    if cell == _UNKNOWN:
        cell = distances.approach[row, target] = _choose_approach(site, distances, row, target)
    return cell
