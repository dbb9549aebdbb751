"""Tells whether one cell can be walked to from another, by flooding only as much of the map as the answer needs.

A flood stops when the budget is spent and goes on in the next tick. Its labels serve the later questions too.
"""

import numpy as np

from engine.grid.graph import Graph, can_move
from engine.grid.kinds import PASSABLE
from engine.grid.neighbours import DIRECTIONS
from engine.kernels import NONE, Bundle, Ints, Longs, helper, inlined, ints
from engine.planners.budget import UNKNOWN, PlanningContext, has_budget, spend
from engine.sim.world import World

NO, YES = range(2)
_CELLS_PER_STEP = 64
_FLOODED_CELLS_PER_WORK = 2


class Regions(Bundle):
    label: Longs
    """By cell: the number of the flood that reached it. Numbers below `first_flood` are left from an earlier map."""
    queue: Ints
    """The cells that the last flood has reached. It has still to go on from those between `head` and `tail`."""
    head: int = 0
    tail: int = 0
    first_flood: int = 1
    last_flood: int = 0
    map_version: int = NONE
    round: int = NONE
    """The map's version and the planner's round when the labels were last dropped."""


def new_regions(world: World) -> Regions:
    cells = len(world.site.kind)
    return Regions(np.zeros(cells, np.int64), ints(cells))


@helper
def refresh_regions(world: World, context: PlanningContext, regions: Regions, unit: int) -> None:
    """Drop the labels if the map has changed, unless they are newer than this unit's request."""
    if regions.map_version != world.site.version and context.requests.made_in_round[unit] > regions.round:
        regions.first_flood = regions.last_flood + 1
        regions.head = 0
        regions.tail = 0
        regions.map_version = world.site.version
        regions.round = context.requests.round


@inlined
def _label_of(regions: Regions, cell: int) -> int:
    return regions.label[cell] if regions.label[cell] >= regions.first_flood else NONE


@inlined
def _add_to_flood(regions: Regions, cell: int) -> None:
    regions.label[cell] = regions.last_flood
    regions.queue[regions.tail] = cell
    regions.tail += 1


@helper
def _flood_further(context: PlanningContext, regions: Regions, graph: Graph) -> None:
    cells = min(_CELLS_PER_STEP, regions.tail - regions.head)
    for cell in regions.queue[regions.head : regions.head + cells]:
        for direction in range(DIRECTIONS):
            if graph.neighbours.flank[direction] != 0:
                continue  # A diagonal joins nothing that its two flanks do not.
            neighbour = cell + graph.neighbours.offset[direction]
            is_open = graph.access[neighbour] == PASSABLE and can_move(graph, cell, direction)
            if is_open and _label_of(regions, neighbour) == NONE:
                _add_to_flood(regions, neighbour)
    regions.head += cells
    spend(context, 1 + cells // _FLOODED_CELLS_PER_WORK)


@helper
def are_connected(context: PlanningContext, regions: Regions, graph: Graph, goal: int, start: int) -> int:
    """Whether there is a walk between two cells: YES, NO, or UNKNOWN if the budget ran out first.

    A new flood begins at the goal, since a goal that is walled in has the smaller region.
    """
    if graph.access[goal] != PASSABLE:
        return NO
    while True:
        goal_label = _label_of(regions, goal)
        start_label = _label_of(regions, start)
        if goal_label != NONE and start_label != NONE:
            return YES if goal_label == start_label else NO
        is_flooding = regions.head < regions.tail
        label = max(goal_label, start_label)
        if label != NONE and not (is_flooding and label == regions.last_flood):
            return NO  # The flood from one of them has ended without reaching the other.
        if not is_flooding:
            regions.last_flood += 1
            regions.head = 0
            regions.tail = 0
            _add_to_flood(regions, goal)
        _flood_further(context, regions, graph)
        if not has_budget(context):
            return UNKNOWN
