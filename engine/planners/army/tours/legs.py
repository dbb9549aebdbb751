"""What is known of the ways to buildings: from the camps where units stand, and from other buildings.

Only short legs are measured. A longer one between two buildings is estimated, and measured once a tour uses it.
"""

import math
from typing import NamedTuple

import numpy as np

from engine.grid.graph import xy_of
from engine.kernels import NONE, Bundle, Floats, Ints, helper, inlined, ints, unsigned
from engine.sim.site import Site

NEIGHBOURS = 8
"""The legs from each building to this many of the nearest are measured."""
CAMP_LEGS_PER_BUILDING = 32
"""All the camps together measure their way to each building about this many times."""
_HASH_FACTOR = 2_654_435_761
_DETOUR_FACTOR = 1.15
"""An estimate is the straight way times this, so that a tour prefers a leg that has been measured."""
_WALK_PER_SIDE = 0.3
"""A leg is measured between the nearest cells beside two buildings. A team first crosses the ruin of one of them."""


class Leg(NamedTuple):
    walk: float
    """In cells, with the price of fire. It is inf if there is no way."""
    wall_hp: float


class LegTable(Bundle):
    """A hash table of legs by their source and their building, which also lists the legs to each building."""

    source: Ints
    building: Ints
    walk: Floats
    wall_hp: Floats
    next_to_same: Ints
    """By entry."""
    first_to: Ints
    """By building: the newest entry that leads to it, or NONE."""
    slots: Ints
    """Entries, or NONE, in open addressing. Its length is a power of two."""
    count: int = 0


class Legs(Bundle):
    from_camps: LegTable
    between: LegTable
    """It holds each leg between two buildings in both directions."""
    clear_radius: Floats
    """By building: all the buildings within this cost have been measured. It is 0 before the first search."""
    enclosure_hp: Floats
    """By building: the hit points of the walls that any leg to it is taken to break."""
    joined_to: Ints
    """By building: its parent in a union-find forest of the buildings that are known to be connected."""
    seen_edits: int = 0


def _new_table(buildings: int, capacity: int) -> LegTable:
    return LegTable.zeros(capacity, first_to=ints(buildings, NONE), slots=ints(2 << capacity.bit_length(), NONE))


def new_legs(buildings: int, camps: int) -> Legs:
    return Legs.zeros(
        buildings,
        from_camps=_new_table(buildings, 2 * CAMP_LEGS_PER_BUILDING * buildings + 2 * NEIGHBOURS * camps),
        between=_new_table(buildings, 6 * NEIGHBOURS * buildings),
        joined_to=np.arange(buildings, dtype=np.int32),
    )


@helper
def clear_table(table: LegTable) -> None:
    table.count = 0
    table.first_to[:] = NONE
    table.slots[:] = NONE


@inlined
def _slot_of(table: LegTable, source: int, building: int) -> int:
    mask = len(table.slots) - 1
    slot = ((source * _HASH_FACTOR + building) * 40_503 >> 8) & mask
    entry = table.slots[unsigned(slot)]
    while entry != NONE and (table.source[unsigned(entry)] != source or table.building[unsigned(entry)] != building):
        slot = (slot + 1) & mask
        entry = table.slots[unsigned(slot)]
    return slot


@helper
def store_leg(table: LegTable, source: int, building: int, leg: Leg) -> None:
    """Add a leg or replace it. A new one is dropped if the table is full."""
    slot = _slot_of(table, source, building)
    if table.slots[slot] == NONE:
        if table.count == len(table.source):
            return
        table.slots[slot] = table.count
        table.source[table.count] = source
        table.building[table.count] = building
        table.next_to_same[table.count] = table.first_to[building]
        table.first_to[building] = table.count
        table.count += 1
    table.walk[table.slots[slot]] = leg.walk
    table.wall_hp[table.slots[slot]] = leg.wall_hp


@inlined
def leg_at(table: LegTable, entry: int) -> Leg:
    return Leg(table.walk[unsigned(entry)], table.wall_hp[unsigned(entry)])


@inlined
def _component_of(legs: Legs, building: int) -> int:
    while legs.joined_to[building] != building:
        legs.joined_to[building] = legs.joined_to[legs.joined_to[building]]
        building = legs.joined_to[building]
    return building


@helper
def note_connected(legs: Legs, building: int, other: int) -> None:
    legs.joined_to[_component_of(legs, other)] = _component_of(legs, building)


@helper
def store_between(site: Site, legs: Legs, building: int, other: int, measured: Leg) -> None:
    sides = site.buildings.size[building] + site.buildings.size[other] + 2
    leg = Leg(measured.walk + _WALK_PER_SIDE * sides, measured.wall_hp)
    store_leg(legs.between, building, other, leg)
    store_leg(legs.between, other, building, leg)
    if leg.walk < math.inf:
        note_connected(legs, building, other)


@inlined
def octile_distance(site: Site, cell: int, other: int) -> float:
    """The length of the shortest walk between two cells of an empty map."""
    x, y = xy_of(site.graph, cell)
    other_x, other_y = xy_of(site.graph, other)
    across = abs(x - other_x)
    down = abs(y - other_y)
    return max(across, down) + (math.sqrt(2) - 1) * min(across, down)


@helper
def leg_from_camp(legs: Legs, camp: int, building: int) -> Leg:
    entry = legs.from_camps.slots[_slot_of(legs.from_camps, camp, building)]
    return Leg(math.inf, 0.0) if entry == NONE else leg_at(legs.from_camps, entry)


@helper
def leg_between(site: Site, legs: Legs, building: int, other: int) -> Leg:
    entry = legs.between.slots[_slot_of(legs.between, building, other)]
    if entry != NONE:
        return leg_at(legs.between, entry)
    if _component_of(legs, building) != _component_of(legs, other):
        return Leg(math.inf, 0.0)
    straight = octile_distance(site, site.buildings.cell[building], site.buildings.cell[other])
    walk = max(_DETOUR_FACTOR * straight, legs.clear_radius[building], legs.clear_radius[other])
    return Leg(walk, legs.enclosure_hp[building] + legs.enclosure_hp[other])
