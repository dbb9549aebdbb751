"""The units of a district, as the plan search sees them.

A cluster is some units of one type that are close together. The search sees it as a single unit that stands where the
first member does and has the members' mean hit points. It deals their total damage with stacking on, and one member's
with stacking off. In a small army each unit is a cluster of its own.
"""

import dataclasses

import numpy as np

from engine.kernels import NONE, Bundle, Ints, helper, inlined, ints, kernel
from engine.planners.army.districts.window import Window, to_window
from engine.planners.army.plan_search.plan import MAX_UNITS
from engine.planners.army.tours.assignments import Assignments
from engine.sim.unit_table import DEAD, follows_planner, new_unit_table
from engine.sim.world import World


class Clusters(Bundle):
    search_world: World
    """The world that the search sees: the district's window, with one unit for each cluster."""
    first_member: Ints
    member_count: Ints
    """By cluster."""
    cluster_of: Ints
    next_member: Ints
    """By unit: its cluster and the next member of that cluster. Either can be NONE."""
    count: int = 0
    members: int = 0
    armed_members: int = 0
    """The others cannot hurt buildings, but may open walls or draw the defences' fire."""
    departed: int = 0
    """How many members have died, left the window, or been given the game's own orders."""
    is_grouped: bool = False
    """Whether a cluster may have several members."""

    transient = ("search_world",)


def new_clusters(world: World, window: Window) -> Clusters:
    units = len(world.troops.x)
    holder = ints(len(window.real_cell), NONE)
    return Clusters(
        search_world=dataclasses.replace(world, site=window.site, troops=new_unit_table(MAX_UNITS), holder=holder),
        first_member=ints(MAX_UNITS),
        member_count=ints(MAX_UNITS),
        cluster_of=ints(units, NONE),
        next_member=ints(units),
    )


def add_clusters(clusters: Clusters, units: Ints, begins_cluster: np.ndarray) -> None:
    """Add units, listed cluster by cluster. `begins_cluster` marks the first member of each."""
    leaders = units[begins_cluster]
    clusters.first_member[clusters.count : clusters.count + len(leaders)] = leaders
    clusters.cluster_of[units] = clusters.count + np.cumsum(begins_cluster) - 1
    clusters.next_member[units] = np.where(np.roll(begins_cluster, -1), NONE, np.roll(units, -1))
    clusters.count += len(leaders)
    clusters.members += len(units)
    clusters.is_grouped |= len(leaders) < len(units)


@kernel
def release_members(clusters: Clusters, assignments: Assignments) -> None:
    for cluster in range(clusters.count):
        unit = clusters.first_member[cluster]
        while unit != NONE:
            assignments.in_district[unit] = assignments.has_district_orders[unit] = False
            unit = clusters.next_member[unit]


@inlined
def _is_still_member(world: World, window: Window, clusters: Clusters, unit: int) -> bool:
    troops = world.troops
    if clusters.cluster_of[unit] == NONE or not follows_planner(troops, unit):
        return False
    return NONE not in (
        to_window(world.site, window, troops.cell[unit]),
        to_window(world.site, window, troops.to[unit]),
    )


@helper
def _drop_departed(world: World, window: Window, assignments: Assignments, clusters: Clusters, cluster: int) -> None:
    previous = NONE
    unit = clusters.first_member[cluster]
    while unit != NONE:
        if _is_still_member(world, window, clusters, unit):
            previous = unit
        else:
            clusters.cluster_of[unit] = NONE
            clusters.members -= 1
            clusters.departed += 1
            assignments.in_district[unit] = assignments.has_district_orders[unit] = False
            if previous == NONE:
                clusters.first_member[cluster] = clusters.next_member[unit]
            else:
                clusters.next_member[previous] = clusters.next_member[unit]
        unit = clusters.next_member[unit]


@inlined
def _copy_unit(world: World, window: Window, unit: int, search_world: World, row: int) -> None:
    """Copy the columns that the search reads, except the hit points."""
    source = world.troops
    copies = search_world.troops
    copies.state[row] = source.state[unit]
    copies.type[row] = source.type[unit]
    copies.speed[row] = source.speed[unit]
    copies.dps[row] = source.dps[unit]
    copies.wall_dps[row] = source.wall_dps[unit]
    copies.range[row] = source.range[unit]
    copies.sets_out_tick[row] = source.sets_out_tick[unit]
    copies.progress[row] = source.progress[unit]
    copies.step_cost[row] = source.step_cost[unit]
    copies.cell[row] = to_window(world.site, window, source.cell[unit])
    copies.to[row] = to_window(world.site, window, source.to[unit])
    copies.target[row] = to_window(world.site, window, source.target[unit])
    copies.goal[row] = to_window(world.site, window, source.goal[unit])
    copies.engaged[row] = to_window(world.site, window, source.engaged[unit])
    copies.post[row] = to_window(world.site, window, source.post[unit])


@helper
def update_search_world(world: World, window: Window, assignments: Assignments, clusters: Clusters) -> None:
    """Make each unit of the search's world match its cluster as it is now."""
    troops = world.troops
    search_world = clusters.search_world
    stand_ins = search_world.troops
    search_world.tick = world.tick
    search_world.edits_applied = window.edits
    stand_ins.count = clusters.count
    stand_ins.alive = 0
    clusters.armed_members = 0
    for cluster in range(clusters.count):
        _drop_departed(world, window, assignments, clusters, cluster)
        unit = clusters.first_member[cluster]
        if unit == NONE:
            stand_ins.state[cluster] = DEAD
            continue
        _copy_unit(world, window, unit, search_world, cluster)
        stand_ins.alive += 1
        members = 0
        total_hp = 0.0
        while unit != NONE:
            members += 1
            total_hp += troops.hp[unit]
            unit = clusters.next_member[unit]
        clusters.member_count[cluster] = members
        clusters.armed_members += members if stand_ins.dps[cluster] > 0 else 0
        stand_ins.hp[cluster] = total_hp / members
        if world.stacking:
            stand_ins.dps[cluster] *= members
            stand_ins.wall_dps[cluster] *= members
