"""Who gets which attack position, and how many fit.

With stacking on, any number of units hit from one cell. With stacking off, a cell holds one hitter, and a unit whose
cell is taken gets the nearest free one that a short breadth-first search round the target finds.
"""

import math

import numpy as np

from engine.grid.graph import can_move, xy_of
from engine.grid.kinds import PASSABLE
from engine.grid.neighbours import DIRECTIONS
from engine.kernels import NONE, Bundle, Floats, Ints, helper, inlined, ints
from engine.scenario.limits import UNIT_RANGE
from engine.sim.combat.reach import can_hit_from, reach_radius
from engine.sim.site import Site, size_of

SEARCH_MARGIN_CELLS = 3
"""How far beyond a target's footprint the search may go. For a ranged unit it goes as much farther as its range."""
POSITIONS_AT_A_WALL = 3
"""The cells on one side of a straight wall that touch one of its cells."""
_TIE_CELLS = 1e-9
_RANK_STEPS_PER_CELL = 1e6


@inlined
def hitter_count(stacking: bool, units: int, positions: int) -> int:
    """How many of some units can hit a target at once."""
    return units if stacking else min(units, positions)


@inlined
def search_margin(range_cells: float) -> int:
    return SEARCH_MARGIN_CELLS + reach_radius(range_cells) - 1


@inlined
def outranks(dps: float, holder_dps: float) -> bool:
    """Whether a unit that is allowed to preempt may take a position from its holder."""
    return holder_dps < dps


class PositionSearch(Bundle):
    """A breadth-first search round one target. Its entries are the cells reached, nearest first."""

    cell: Ints
    steps: Ints
    walk: Floats
    """The cost of walking there, in cells."""
    parent: Ints
    positions: Ints
    """After `list_positions`: the entries from which the target can be hit, nearest first."""
    entry_at: Ints
    """For each cell of the map, its entry. A stale one is recognised because `cell` does not agree with it."""
    count: int = 0


def new_position_search(site: Site) -> PositionSearch:
    """Room for a search round the largest building at the longest range, from one cell outside its area."""
    largest = int(site.buildings.size.max(initial=1))
    area = (largest + 2 * search_margin(UNIT_RANGE)) ** 2 + 1
    return PositionSearch(ints(area), ints(area), np.zeros(area), ints(area), ints(area), ints(len(site.kind)))


@inlined
def _entry_of(search: PositionSearch, cell: int) -> int:
    entry = search.entry_at[cell]
    return entry if entry < search.count and search.cell[entry] == cell else NONE


@inlined
def _relax(search: PositionSearch, cell: int, steps: int, walk: float, parent: int) -> None:
    entry = _entry_of(search, cell)
    if entry == NONE:
        entry = search.count
        search.entry_at[cell] = entry
        search.count += 1
    elif search.steps[entry] < steps or search.walk[entry] <= walk + _TIE_CELLS:
        return
    search.cell[entry] = cell
    search.steps[entry] = steps
    search.walk[entry] = walk
    search.parent[entry] = parent


@helper
def _explore(search: PositionSearch, site: Site, target: int, origin: int, goal: int, range_cells: float) -> int:
    """Search by legal steps from `origin` until `goal` is found, and return its entry, or NONE."""
    graph = site.graph
    left, top = xy_of(graph, target)
    margin = search_margin(range_cells)
    end = size_of(site, target) + margin
    search.count = 0
    _relax(search, origin, 0, 0.0, NONE)
    entry = 0
    while entry < search.count:
        cell = search.cell[entry]
        if cell == goal:
            return entry
        for direction in range(DIRECTIONS):
            other = cell + graph.neighbours.offset[direction]
            if can_move(graph, cell, direction) and graph.access[other] == PASSABLE:
                x, y = xy_of(graph, other)
                if -margin <= x - left < end and -margin <= y - top < end:
                    walk = search.walk[entry] + graph.neighbours.length[direction] * graph.cost[other]
                    _relax(search, other, search.steps[entry] + 1, walk, entry)
        entry += 1
    return NONE


@inlined
def _rank(search: PositionSearch, entry: int) -> tuple[int, int, int]:
    """Fewest steps first, then the shortest walk, then row-major order."""
    return search.steps[entry], int(search.walk[entry] * _RANK_STEPS_PER_CELL + 0.5), search.cell[entry]


@helper
def list_positions(search: PositionSearch, site: Site, target: int, origin: int, range_cells: float) -> int:
    """Fill `search.positions` with a target's attack positions as seen from `origin`, and return how many."""
    _explore(search, site, target, origin, NONE, range_cells)
    count = 0
    for entry in range(search.count):
        if can_hit_from(site, search.cell[entry], target, range_cells):
            place = count
            while place > 0 and _rank(search, search.positions[place - 1]) > _rank(search, entry):
                search.positions[place] = search.positions[place - 1]
                place -= 1
            search.positions[place] = entry
            count += 1
    return count


@helper
def first_step(search: PositionSearch, site: Site, target: int, origin: int, goal: int, range_cells: float) -> int:
    """The first step of the short way round a target from one cell to another, or NONE."""
    entry = _explore(search, site, target, origin, goal, range_cells)
    while entry != NONE and search.steps[entry] > 1:
        entry = search.parent[entry]
    return NONE if entry == NONE else search.cell[entry]


@helper
def short_walk(search: PositionSearch, site: Site, target: int, origin: int, goal: int, range_cells: float) -> float:
    """What that way costs, in cells; inf if there is none."""
    entry = _explore(search, site, target, origin, goal, range_cells)
    return math.inf if entry == NONE else search.walk[entry]
