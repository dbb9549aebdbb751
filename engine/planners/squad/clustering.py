"""Forming squads: armed units within a radius of each other, directly or in a chain."""

import math

from engine.grid.spatial_hash import SpatialHash, add_point, bin_of, clear_bins, first_in, new_spatial_hash
from engine.kernels import NONE, Bundle, Ints, helper, inlined
from engine.planners.budget import is_planned_attacker
from engine.sim.orders import set_group
from engine.sim.world import World


class Squads(Bundle):
    leader: Ints
    """By unit: the lowest id in its squad, or NONE."""
    next: Ints
    """By unit: the squad's next member, or NONE."""
    root: Ints
    changed: Ints
    """By leader, after `reform`: 1 if the squad's members are not what they were."""
    bins: SpatialHash
    radius: float

    transient = ("root", "changed", "bins", "radius")


def new_squads(world: World, radius: float) -> Squads:
    units = len(world.troops.x)
    return Squads.zeros(units, bins=new_spatial_hash(units), radius=radius)


@inlined
def _find(root: Ints, unit: int) -> int:
    while root[unit] != unit:
        root[unit] = root[root[unit]]
        unit = root[unit]
    return unit


@inlined
def _join(root: Ints, unit: int, other: int) -> None:
    unit = _find(root, unit)
    other = _find(root, other)
    root[max(unit, other)] = min(unit, other)


@helper
def _any_pair_near(world: World, squads: Squads, first: int, other_first: int) -> bool:
    """Whether some unit of one bin is within the radius of some unit of another."""
    troops = world.troops
    following = squads.bins.next
    unit = first
    while unit != NONE:
        other = other_first
        while other != NONE:
            if (troops.x[unit] - troops.x[other]) ** 2 + (
                troops.y[unit] - troops.y[other]
            ) ** 2 <= squads.radius**2 + 1e-9:
                return True
            other = following[other]
        unit = following[unit]
    return False


@helper
def _link(world: World, squads: Squads) -> None:
    """Union-find over bins so small that all units in one are linked: only pairs of bins need testing."""
    troops = world.troops
    bins = squads.bins
    root = squads.root
    clear_bins(bins, max(squads.radius, 1e-5) / math.sqrt(2), troops.count)
    for unit in range(troops.count):
        root[unit] = unit
        if is_planned_attacker(troops, unit):
            other = first_in(bins, bin_of(bins, troops.x[unit]), bin_of(bins, troops.y[unit]))
            if other != NONE:
                _join(root, unit, other)
            if other == NONE or troops.x[other] != troops.x[unit] or troops.y[other] != troops.y[unit]:
                add_point(bins, unit, troops.x[unit], troops.y[unit])
    for unit in bins.first[: bins.mask + 1]:
        if unit == NONE:
            continue
        column, row = bin_of(bins, troops.x[unit]), bin_of(bins, troops.y[unit])
        for near in range(13, 25):  # the later half of the five by five bins round this one
            other = first_in(bins, column + near % 5 - 2, row + near // 5 - 2)
            if other != NONE and _find(root, unit) != _find(root, other) and _any_pair_near(world, squads, unit, other):
                _join(root, unit, other)


@helper
def reform(world: World, squads: Squads) -> None:
    troops = world.troops
    _link(world, squads)
    for unit in range(troops.count):
        squads.changed[unit] = 0
        squads.next[unit] = NONE
    for unit in range(troops.count - 1, -1, -1):
        leader = _find(squads.root, unit) if is_planned_attacker(troops, unit) else NONE
        former = squads.leader[unit]
        if leader != former and leader != NONE:
            squads.changed[leader] = 1
        if leader != former and former != NONE:
            squads.changed[former] = 1
        if leader != NONE and leader != unit:
            squads.next[unit] = squads.next[leader]
            squads.next[leader] = unit
        squads.leader[unit] = leader
    for unit in range(troops.count):
        leader = squads.leader[unit]
        set_group(world, unit, leader if leader != NONE and squads.next[leader] != NONE else NONE)
