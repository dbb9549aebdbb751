"""Sorts units into groups: those of one type that stand close together and have the same key."""

from engine.grid.spatial_hash import SpatialHash, add_point, bin_of, clear_bins, first_in, new_spatial_hash
from engine.kernels import NONE, Bundle, Floats, Ints, helper, inlined, ints
from engine.planners.budget import PlanningContext, spend
from engine.sim.unit_table import UnitTable


class Groups(Bundle):
    group_of: Ints
    next_member: Ints
    """By unit: its group or NONE, and the next unit of that group."""
    leader: Ints
    last_member: Ints
    size: Ints
    key: Ints
    x: Floats
    y: Floats
    """By group. The position is where its leader, the first member, stood."""
    bins: SpatialHash
    reach_cells: float = 1.0
    """How far from its leader a member may be, along each axis."""
    count: int = 0
    next_unit: int = 0
    end_unit: int = 0
    """The units from `next_unit` up to `end_unit` are still to be sorted."""
    latest: int = NONE
    """The group that the last unit joined."""


def new_groups(units: int) -> Groups:
    return Groups.zeros(units, group_of=ints(units, NONE), bins=new_spatial_hash(units))


@helper
def begin_groups(troops: UnitTable, groups: Groups, reach_cells: float) -> None:
    groups.reach_cells = reach_cells
    groups.count = 0
    groups.next_unit = 0
    groups.end_unit = troops.count
    groups.latest = NONE
    groups.group_of[: troops.count] = NONE
    clear_bins(groups.bins, 2 * reach_cells, troops.count)


@inlined
def _belongs(troops: UnitTable, groups: Groups, group: int, unit: int, key: int) -> bool:
    if groups.key[group] != key or troops.type[groups.leader[group]] != troops.type[unit]:
        return False
    distance = max(abs(troops.x[unit] - groups.x[group]), abs(troops.y[unit] - groups.y[group]))
    return distance <= groups.reach_cells


@helper
def _find_group(troops: UnitTable, context: PlanningContext, groups: Groups, unit: int, key: int) -> int:
    bins = groups.bins
    reach = groups.reach_cells
    for row in range(bin_of(bins, troops.y[unit] - reach), bin_of(bins, troops.y[unit] + reach) + 1):
        for column in range(bin_of(bins, troops.x[unit] - reach), bin_of(bins, troops.x[unit] + reach) + 1):
            group = first_in(bins, column, row)
            tried = 0
            while group != NONE and not _belongs(troops, groups, group, unit, key):
                group = bins.next[group]
                tried += 1
            spend(context, 1 + tried // 4)
            if group != NONE:
                return group
    return NONE


@inlined
def _add_group(troops: UnitTable, groups: Groups, leader: int, key: int) -> int:
    group = groups.count
    groups.count += 1
    groups.leader[group] = leader
    groups.size[group] = 0
    groups.key[group] = key
    groups.x[group] = troops.x[leader]
    groups.y[group] = troops.y[leader]
    add_point(groups.bins, group, troops.x[leader], troops.y[leader])
    return group


@helper
def join_group(
    troops: UnitTable, context: PlanningContext, groups: Groups, unit: int, key: int, max_groups: int
) -> None:
    """Put a unit in a group that it belongs to, or in a new one. It is left out if there are `max_groups` already."""
    group = groups.latest
    if group == NONE or not _belongs(troops, groups, group, unit, key):
        group = _find_group(troops, context, groups, unit, key)
    if group != NONE:
        groups.next_member[groups.last_member[group]] = unit
    elif groups.count < max_groups:
        group = _add_group(troops, groups, unit, key)
    else:
        return
    groups.group_of[unit] = group
    groups.next_member[unit] = NONE
    groups.last_member[group] = unit
    groups.size[group] += 1
    groups.latest = group
