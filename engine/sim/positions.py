"""Attack positions: the one short search that finds them, for the battle and for every forecast."""

import math

import numpy as np

from engine.grid.graph import can_move, xy_of
from engine.grid.kinds import PASSABLE
from engine.grid.neighbours import DIRECTIONS
from engine.kernels import NONE, Bundle, Floats, Ints, helper, inlined, ints
from engine.sim.site import Site, size_of, touches

REACH = 3
"""How many cells beyond a target's footprint the search may go."""


class PositionSearch(Bundle):
    """A breadth-first search round one target. Its entries are the cells reached, nearest first."""

    cell: Ints
    steps: Ints
    walk: Floats
    """The cost of walking there, in cells."""
    parent: Ints
    positions: Ints
    """After `list_positions`: the entries that touch the target, nearest first."""
    entry_at: Ints
    """For each cell of the map, its entry. Stale ones are told by checking them against `cell`."""
    count: int = 0


def new_position_search(site: Site) -> PositionSearch:
    area = (int(site.buildings.size.max(initial=1)) + 2 * REACH) ** 2 + 1
    return PositionSearch(ints(area), ints(area), np.zeros(area), ints(area), ints(area), ints(len(site.kind)))


@inlined
def _entry(near: PositionSearch, cell: int) -> int:
    entry = near.entry_at[cell]
    return entry if entry < near.count and near.cell[entry] == cell else NONE


@inlined
def _offer(near: PositionSearch, cell: int, steps: int, walk: float, parent: int) -> None:
    entry = _entry(near, cell)
    if entry == NONE:
        entry = near.count
        near.entry_at[cell] = near.count
        near.count += 1
    elif near.steps[entry] < steps or near.walk[entry] <= walk + 1e-9:
        return
    near.cell[entry] = cell
    near.steps[entry] = steps
    near.walk[entry] = walk
    near.parent[entry] = parent


@helper
def explore(near: PositionSearch, site: Site, target: int, origin: int, goal: int) -> int:
    """Search by legal steps from `origin` until `goal` is found, and return its entry, or NONE."""
    graph = site.graph
    size = size_of(site, target)
    left, top = xy_of(graph, target)
    near.count = entry = 0
    _offer(near, origin, 0, 0.0, NONE)
    while entry < near.count:
        cell = near.cell[entry]
        if cell == goal:
            return entry
        for k in range(DIRECTIONS):
            other = cell + graph.neighbours.offset[k]
            if can_move(graph, cell, k) and graph.access[other] == PASSABLE:
                x, y = xy_of(graph, other)
                if -REACH <= x - left < size + REACH and -REACH <= y - top < size + REACH:
                    walk = near.walk[entry] + graph.neighbours.length[k] * graph.cost[other]
                    _offer(near, other, near.steps[entry] + 1, walk, entry)
        entry += 1
    return NONE


@inlined
def _rank(near: PositionSearch, entry: int) -> tuple[int, int, int]:
    return near.steps[entry], int(near.walk[entry] * 1e6 + 0.5), near.cell[entry]


@helper
def list_positions(near: PositionSearch, site: Site, target: int, origin: int) -> int:
    """Fill `near.positions` with a target's attack positions as seen from `origin`, and return how many."""
    explore(near, site, target, origin, NONE)
    count = 0
    for entry in range(near.count):
        if site.graph.access[near.cell[entry]] == PASSABLE and touches(site, near.cell[entry], target):
            at = count
            while at > 0 and _rank(near, near.positions[at - 1]) > _rank(near, entry):
                near.positions[at] = near.positions[at - 1]
                at -= 1
            near.positions[at] = entry
            count += 1
    return count


@helper
def first_step(near: PositionSearch, site: Site, target: int, origin: int, goal: int) -> int:
    """The first step of the short way round a target from one cell to another, or NONE."""
    entry = explore(near, site, target, origin, goal)
    while entry != NONE and near.steps[entry] > 1:
        entry = near.parent[entry]
    return NONE if entry == NONE else near.cell[entry]


@helper
def short_walk(near: PositionSearch, site: Site, target: int, origin: int, goal: int) -> float:
    """What that way costs, in cells; inf if there is none."""
    entry = explore(near, site, target, origin, goal)
    return math.inf if entry == NONE else near.walk[entry]
