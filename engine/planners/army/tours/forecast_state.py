"""What the forecast of the tours works with. Times are ticks on the battle's clock.

A *party* is some like units that stand together and go to the same building. Its way is a list of *stages*: each wall
that it must break, and at last a building. Each wall or building that is attacked has a *slot*, and a building's slot
is its number.
"""

import math

import numpy as np

from engine.grid.graph import xy_of
from engine.kernels import NONE, Bools, Bundle, Floats, Ints, IntTable, helper, inlined, ints
from engine.nav.search.bucket_queue import BucketQueue, new_bucket_queue
from engine.planners.army.tours.assignments import Assignments
from engine.planners.army.tours.building_search import BuildingSearch
from engine.planners.army.tours.groups import Groups, new_groups
from engine.sim.site import Site
from engine.sim.world import World

LEFT, TOP, RIGHT, BOTTOM = range(4)
"""The columns of a table of boxes. A box holds the cells on its edges too."""
_MAX_WALLS = 1 << 17
"""Past this many wall stages, each party is taken to break its walls alone."""


class Stages(Bundle):
    slot: Ints
    walk: Floats
    """From the stage before, in cells."""
    stand: Ints
    """The cell from which the slot is attacked."""
    max_walls: int
    walls: int = 0
    count: int = 0


class Slots(Bundle):
    cell: Ints
    hp: Floats
    rate: Floats
    missed_damage: Floats
    """As in `destroyed_at`."""
    hitters: Ints
    first_arrival: Floats
    falls: Floats
    is_down: Bools
    first_party: Ints
    """The head of a list of the parties that are there."""
    of_cell: Ints
    """By cell: a wall's slot. A stale entry is told by checking it against `cell`."""
    count: int = 0


class Visits(Bundle):
    """Each arrival of a party at a slot that still stands, in order, for as many as there is room for."""

    party: Ints
    slot: Ints
    arrival: Floats
    count: int = 0


class TourForecast(Bundle):
    finder: BuildingSearch
    assignments: Assignments
    parties: Groups
    stages: Stages
    slots: Slots
    visits: Visits
    events: BucketQueue
    """Only its heap is used. An event is a slot's fall, or a party's arrival, numbered after the slots."""

    stage: Ints
    leg_start: Ints
    """By party: the stage that it is at or going to, and the first stage of that leg."""
    members: Floats
    next_party: Ints
    party_box: IntTable
    """By party: the box round the way that it has come since it last hit a building."""

    onward_stage: Ints
    """By building: the first stage of the leg to its successor, once that has been searched for."""
    box: IntTable
    """By building: the box round it and the ways to it."""

    next_copied: int = 0
    leaving: int = NONE
    """The building that has fallen and whose parties wait for a leg to be searched, or NONE."""
    leaving_tick: float = 0.0
    leg_goal: int = NONE
    damage: float = 0.0
    army_hp: float = 0.0
    losses: float = 0.0

    transient = ("finder", "assignments")


def new_tour_forecast(world: World, finder: BuildingSearch, assignments: Assignments) -> TourForecast:
    buildings = len(world.site.buildings.cell)
    cells = len(world.site.kind)
    units = len(world.troops.x)
    max_walls = min(_MAX_WALLS, cells)
    return TourForecast.zeros(
        units,
        finder=finder,
        assignments=assignments,
        parties=new_groups(units),
        stages=Stages.zeros(max_walls + buildings + units, max_walls=max_walls),
        slots=Slots.zeros(buildings + max_walls, of_cell=ints(cells)),
        visits=Visits.zeros(max_walls + 4 * buildings),
        events=new_bucket_queue(buildings + max_walls + units),
        party_box=ints((units, 4)),
        onward_stage=ints(buildings),
        box=np.zeros((buildings, 4), np.int32),
    )


@helper
def open_slot(site: Site, slots: Slots, slot: int, target: int) -> None:
    slots.cell[slot] = target
    slots.hp[slot] = site.graph.hp[target]
    slots.rate[slot] = 0.0
    slots.missed_damage[slot] = 0.0
    slots.hitters[slot] = 0
    slots.first_arrival[slot] = math.inf
    slots.is_down[slot] = not slots.hp[slot] > 0
    slots.falls[slot] = 0.0 if slots.is_down[slot] else math.inf
    slots.first_party[slot] = NONE


@helper
def slot_of_wall(site: Site, slots: Slots, wall: int) -> int:
    slot = slots.of_cell[wall]
    if not (len(site.buildings.cell) <= slot < slots.count and slots.cell[slot] == wall):
        slot = slots.count
        slots.count += 1
        slots.of_cell[wall] = slot
        open_slot(site, slots, slot, wall)
    return slot


@inlined
def add_stage(stages: Stages, slot: int, walk: float, stand: int) -> None:
    stages.slot[stages.count] = slot
    stages.walk[stages.count] = walk
    stages.stand[stages.count] = stand
    stages.count += 1


@inlined
def reset_box(site: Site, boxes: IntTable, row: int, cell: int) -> None:
    x, y = xy_of(site.graph, cell)
    boxes[row, LEFT] = boxes[row, RIGHT] = x
    boxes[row, TOP] = boxes[row, BOTTOM] = y


@inlined
def include_point(boxes: IntTable, row: int, point: tuple[int, int]) -> None:
    x, y = point
    boxes[row, LEFT] = min(boxes[row, LEFT], x)
    boxes[row, TOP] = min(boxes[row, TOP], y)
    boxes[row, RIGHT] = max(boxes[row, RIGHT], x)
    boxes[row, BOTTOM] = max(boxes[row, BOTTOM], y)
