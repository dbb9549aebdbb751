"""Groups a large army into clusters, because the search can plan for at most `MAX_UNITS` units.

A cluster is units of one type that are close together. The search sees it as a single unit that stands where the first
member does and has the members' mean hit points. It deals their total damage with stacking on, and one member's with
stacking off. In a small army each unit is a cluster of its own, with the same index.
"""

import dataclasses

from engine.kernels import NONE, Bundle, Ints, helper, inlined, ints
from engine.planners.army.small_battles.plan import MAX_UNITS
from engine.planners.budget import is_planned_attacker
from engine.sim.unit_table import DEAD, UnitTable, follows_planner, new_unit_table, planned_count
from engine.sim.world import World

_CLUSTERS_TIMES_CELLS = 110_000
"""Each cluster needs searches of the whole map whenever something falls, so a larger map gets fewer clusters."""
_FIRST_RADIUS_CELLS = 2.0
"""How far a member may be from its cluster's first. The radius doubles until there are few enough clusters."""
_MIXED_TYPES_RADIUS_CELLS = 256
"""If even this radius gives too many clusters, distance is not the cause, so a cluster may mix types."""


class UnitClusters(Bundle):
    search_world: World
    """The world that the search sees: the real map, with one unit for each cluster."""
    first_member: Ints
    member_count: Ints
    """By cluster."""
    cluster_of: Ints
    next_member: Ints
    """By unit: its cluster and the next member of that cluster. Either can be NONE."""
    wanted_clusters: int
    """How many clusters to aim for. There can be up to twice as many."""
    max_unclustered_units: int
    count: int = 0

    transient = ("search_world",)


def new_unit_clusters(world: World) -> UnitClusters:
    units = len(world.troops.x)
    affordable = _CLUSTERS_TIMES_CELLS // len(world.holder)
    return UnitClusters(
        search_world=dataclasses.replace(world, troops=new_unit_table(MAX_UNITS)),
        first_member=ints(MAX_UNITS),
        member_count=ints(MAX_UNITS),
        cluster_of=ints(units),
        next_member=ints(units),
        wanted_clusters=min(affordable, MAX_UNITS // 2),
        max_unclustered_units=min(3 * affordable, MAX_UNITS),
    )


@inlined
def is_clustered(world: World, clusters: UnitClusters) -> bool:
    """Whether the army is too large for each unit to be planned by itself."""
    return world.troops.count > clusters.max_unclustered_units


@inlined
def _needs_cluster(troops: UnitTable, clusters: UnitClusters, unit: int) -> bool:
    return clusters.cluster_of[unit] == NONE and is_planned_attacker(troops, unit)


@helper
def _try_clustering(troops: UnitTable, clusters: UnitClusters, max_members: int, radius_cells: float) -> bool:
    """Cluster the units greedily, in order. Returns False if that takes too many clusters."""
    clusters.cluster_of[: troops.count] = NONE
    clusters.count = 0
    for first in range(troops.count):
        if not _needs_cluster(troops, clusters, first):
            continue
        if clusters.count == 2 * clusters.wanted_clusters:
            return False
        last = first
        members = 0
        for unit in range(first, troops.count):
            near = max(abs(troops.x[unit] - troops.x[first]), abs(troops.y[unit] - troops.y[first])) <= radius_cells
            alike = troops.type[unit] == troops.type[first] or radius_cells > _MIXED_TYPES_RADIUS_CELLS
            if near and alike and members < max_members and _needs_cluster(troops, clusters, unit):
                clusters.next_member[last] = unit
                clusters.next_member[unit] = NONE
                clusters.cluster_of[unit] = clusters.count
                last = unit
                members += 1
        clusters.first_member[clusters.count] = first
        clusters.count += 1
    return True


@helper
def form_clusters(world: World, clusters: UnitClusters) -> None:
    troops = world.troops
    if is_clustered(world, clusters):
        max_members = 1 + planned_count(troops) // clusters.wanted_clusters
        radius_cells = _FIRST_RADIUS_CELLS
        while not _try_clustering(troops, clusters, max_members, radius_cells):
            radius_cells *= 2
    else:
        clusters.count = troops.count
        for unit in range(troops.count):
            clusters.first_member[unit] = unit
            clusters.cluster_of[unit] = unit
            clusters.next_member[unit] = NONE


@inlined
def _copy_unit(source: UnitTable, unit: int, copies: UnitTable, row: int) -> None:
    """Copy the columns that the search reads, except the hit points."""
    copies.state[row] = source.state[unit]
    copies.type[row] = source.type[unit]
    copies.speed[row] = source.speed[unit]
    copies.cell[row] = source.cell[unit]
    copies.to[row] = source.to[unit]
    copies.progress[row] = source.progress[unit]
    copies.step_cost[row] = source.step_cost[unit]
    copies.dps[row] = source.dps[unit]
    copies.engaged[row] = source.engaged[unit]
    copies.post[row] = source.post[unit]


@helper
def update_search_world(world: World, clusters: UnitClusters) -> None:
    """Make each unit of the search's world match its cluster as it is now."""
    troops = world.troops
    stand_ins = clusters.search_world.troops
    clusters.search_world.tick = world.tick
    stand_ins.count = clusters.count
    stand_ins.alive = 0
    for cluster in range(clusters.count):
        first = clusters.first_member[cluster]
        while first != NONE and not follows_planner(troops, first):
            first = clusters.next_member[first]
        clusters.first_member[cluster] = first
        if first == NONE:
            stand_ins.state[cluster] = DEAD
            continue
        _copy_unit(troops, first, stand_ins, cluster)
        stand_ins.alive += 1
        members = 1
        total_hp = troops.hp[first]
        unit = clusters.next_member[first]
        while unit != NONE:
            if follows_planner(troops, unit) and clusters.cluster_of[unit] == cluster:
                members += 1
                total_hp += troops.hp[unit]
                if world.stacking:
                    stand_ins.dps[cluster] += troops.dps[unit]
            unit = clusters.next_member[unit]
        clusters.member_count[cluster] = members
        stand_ins.hp[cluster] = total_hp / members
