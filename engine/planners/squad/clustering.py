"""Forms squads. Attackers that are within a radius of each other, directly or through others, are one squad.

They must also be alike: they have the same range, and either all or none of them can break walls.
"""

import math

from engine.grid.spatial_hash import SpatialHash, add_point, bin_of, clear_bins, first_in, new_spatial_hash
from engine.kernels import NONE, Bools, Bundle, Ints, helper, inlined
from engine.planners.budget import is_planned_attacker
from engine.sim.combat.damage import can_break_walls
from engine.sim.orders import set_group
from engine.sim.world import World

_MIN_RADIUS_CELLS = 1e-5
"""A radius of 0 is allowed, but the bins need a size."""
_ROUNDING = 1e-9


class Squads(Bundle):
    leader: Ints
    """By unit: the lowest id in its squad, or NONE."""
    next_member: Ints
    """By unit: the squad's next member, or NONE."""
    parent: Ints
    """By unit: its parent in the union-find forest. A root is the lowest id of its tree."""
    changed: Bools
    """By leader: whether the last `form_squads` changed the squad's members."""
    bins: SpatialHash
    radius: float

    transient = ("parent", "changed", "bins", "radius")


def new_squads(world: World, radius: float) -> Squads:
    units = len(world.troops.x)
    return Squads.zeros(units, bins=new_spatial_hash(units), radius=radius)


@inlined
def _find_root(parent: Ints, unit: int) -> int:
    while parent[unit] != unit:
        parent[unit] = parent[parent[unit]]
        unit = parent[unit]
    return unit


@inlined
def _union(parent: Ints, unit: int, other: int) -> None:
    root = _find_root(parent, unit)
    other_root = _find_root(parent, other)
    parent[max(root, other_root)] = min(root, other_root)


@helper
def _any_pair_in_radius(world: World, squads: Squads, first: int, other_first: int) -> bool:
    """Whether some unit of one bin is within the radius of some unit of another. Each bin is given by its first."""
    troops = world.troops
    unit = first
    while unit != NONE:
        other = other_first
        while other != NONE:
            squared_distance = (troops.x[unit] - troops.x[other]) ** 2 + (troops.y[unit] - troops.y[other]) ** 2
            if squared_distance <= squads.radius**2 + _ROUNDING:
                return True
            other = squads.bins.next[other]
        unit = squads.bins.next[unit]
    return False


@inlined
def _kind_of(world: World, unit: int) -> tuple[float, bool]:
    """The least kind is the most common: no range, and able to break walls."""
    return world.troops.range[unit], not can_break_walls(world.troops, unit)


@helper
def _link_within_bins(world: World, squads: Squads, kind: tuple[float, bool]) -> tuple[float, bool]:
    """Sort the attackers of one kind into bins whose diagonal is the radius, so that a bin's units are in one squad.

    Returns the next greater kind that any attacker has, or one with an infinite range if there is none.
    """
    troops = world.troops
    bins = squads.bins
    clear_bins(bins, max(squads.radius, _MIN_RADIUS_CELLS) / math.sqrt(2), troops.count)
    next_kind = (math.inf, False)
    for unit in range(troops.count):
        if not is_planned_attacker(troops, unit):
            continue
        if _kind_of(world, unit) != kind:
            if kind < _kind_of(world, unit) < next_kind:
                next_kind = _kind_of(world, unit)
            continue
        other = first_in(bins, bin_of(bins, troops.x[unit]), bin_of(bins, troops.y[unit]))
        if other != NONE:
            _union(squads.parent, unit, other)
        # One unit can stand for a whole stack, which keeps the comparisons between bins few.
        is_stacked = other != NONE and troops.x[other] == troops.x[unit] and troops.y[other] == troops.y[unit]
        if not is_stacked:
            add_point(bins, unit, troops.x[unit], troops.y[unit])
    return next_kind


@helper
def _link_between_bins(world: World, squads: Squads) -> None:
    troops = world.troops
    bins = squads.bins
    parent = squads.parent
    for unit in bins.first[: bins.mask + 1]:
        if unit == NONE:
            continue
        column = bin_of(bins, troops.x[unit])
        row = bin_of(bins, troops.y[unit])
        # The radius reaches over a block of 5 by 5 bins. Looking only at those after the centre tests each pair once.
        for index in range(13, 25):
            other = first_in(bins, column + index % 5 - 2, row + index // 5 - 2)
            is_separate = other != NONE and _find_root(parent, unit) != _find_root(parent, other)
            if is_separate and _any_pair_in_radius(world, squads, unit, other):
                _union(parent, unit, other)


@helper
def form_squads(world: World, squads: Squads) -> None:
    troops = world.troops
    for unit in range(troops.count):
        squads.parent[unit] = unit
    kind = (0.0, False)
    while kind[0] < math.inf:
        kind = _link_within_bins(world, squads, kind)
        _link_between_bins(world, squads)
    squads.changed[: troops.count] = False
    squads.next_member[: troops.count] = NONE
    # Going backward leaves each squad's list in id order.
    for unit in range(troops.count - 1, -1, -1):
        leader = _find_root(squads.parent, unit) if is_planned_attacker(troops, unit) else NONE
        old_leader = squads.leader[unit]
        if leader != old_leader and leader != NONE:
            squads.changed[leader] = True
        if leader != old_leader and old_leader != NONE:
            squads.changed[old_leader] = True
        if leader != NONE and leader != unit:
            squads.next_member[unit] = squads.next_member[leader]
            squads.next_member[leader] = unit
        squads.leader[unit] = leader
    for unit in range(troops.count):
        leader = squads.leader[unit]
        has_company = leader != NONE and squads.next_member[leader] != NONE
        set_group(world, unit, leader if has_company else NONE)
