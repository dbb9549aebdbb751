"""Who the search plans for.

It sees a world of at most `MAX_UNITS` units. A larger army is grouped into bands of like units close together, and
each band appears there as its first member: with the band's damage if attackers may stack, and else with its own,
and with its members' mean hit points.
"""

import dataclasses

from engine.kernels import NONE, Bundle, Ints, helper, inlined, ints
from engine.planners.army.small_battles.plan import MAX_UNITS
from engine.planners.budget import is_planned_attacker
from engine.sim.unit_table import DEAD, UnitTable, follows_planner, new_unit_table, planned_count
from engine.sim.world import World

_BAND_CELLS = 110_000
"""Bands times cells. Each band needs walks over the whole map after each fall, so a larger map must have fewer."""


class UnitClusters(Bundle):
    shadow: World
    """The real map with the bands for troops."""
    first: Ints
    members: Ints
    """By band."""
    band: Ints
    next: Ints
    """By unit: its band, or NONE if it has none, and the band's next member."""
    bands: int
    """About how many bands to make."""
    most: int
    """The most units that are planned for one by one."""
    count: int = 0

    transient = ("shadow",)


def new_unit_clusters(world: World) -> UnitClusters:
    shadow = dataclasses.replace(world, troops=new_unit_table(MAX_UNITS))
    units = len(world.troops.x)
    bands = _BAND_CELLS // len(world.holder)
    return UnitClusters(
        shadow,
        ints(MAX_UNITS),
        ints(MAX_UNITS),
        ints(units),
        ints(units),
        min(bands, MAX_UNITS // 2),
        min(3 * bands, MAX_UNITS),
    )


@inlined
def is_banded(world: World, clusters: UnitClusters) -> bool:
    return world.troops.count > clusters.most


@helper
def _try_bands(troops: UnitTable, clusters: UnitClusters, size: int, reach: float) -> bool:
    """Returns False if there would be too many."""
    clusters.band[: troops.count] = NONE
    clusters.count = 0
    for first in range(troops.count):
        if clusters.band[first] != NONE or not is_planned_attacker(troops, first):
            continue
        if clusters.count == 2 * clusters.bands:
            return False
        last = first
        members = 0
        for unit in range(first, troops.count):
            near = max(abs(troops.x[unit] - troops.x[first]), abs(troops.y[unit] - troops.y[first])) <= reach
            alike = troops.type[unit] == troops.type[first] or reach > 256
            if near and alike and members < size and clusters.band[unit] == NONE and is_planned_attacker(troops, unit):
                clusters.next[last] = unit
                clusters.next[unit] = NONE
                clusters.band[unit] = clusters.count
                last = unit
                members = members + 1
        clusters.first[clusters.count] = first
        clusters.count += 1
    return True


@helper
def enrol(world: World, clusters: UnitClusters) -> None:
    """Draw up the roster. In a small army each unit is a band of its own, with its id."""
    troops = world.troops
    reach = 2.0
    if is_banded(world, clusters):
        while not _try_bands(troops, clusters, 1 + planned_count(troops) // clusters.bands, reach):
            reach *= 2
    else:
        clusters.count = troops.count
        for unit in range(troops.count):
            clusters.first[unit] = unit
            clusters.band[unit] = unit
            clusters.next[unit] = NONE


@helper
def mirror(world: World, clusters: UnitClusters) -> None:
    """Bring the shadow up to date."""
    real = world.troops
    seen = clusters.shadow.troops
    clusters.shadow.tick = world.tick
    seen.count = clusters.count
    seen.alive = 0
    for band in range(clusters.count):
        unit = clusters.first[band]
        while unit != NONE and not follows_planner(real, unit):
            unit = clusters.first[band] = clusters.next[unit]
        if unit == NONE:
            seen.state[band] = DEAD
            continue
        seen.state[band] = real.state[unit]
        seen.type[band] = real.type[unit]
        seen.speed[band] = real.speed[unit]
        seen.cell[band] = real.cell[unit]
        seen.to[band] = real.to[unit]
        seen.progress[band] = real.progress[unit]
        seen.step_cost[band] = real.step_cost[unit]
        seen.dps[band] = real.dps[unit]
        seen.engaged[band] = real.engaged[unit]
        seen.post[band] = real.post[unit]
        seen.alive += 1
        members = 1
        hp = real.hp[unit]
        unit = clusters.next[unit]
        while unit != NONE:
            if follows_planner(real, unit) and clusters.band[unit] == band:
                seen.dps[band] += real.dps[unit] * world.stacking
                members = members + 1
                hp = hp + real.hp[unit]
            unit = clusters.next[unit]
        clusters.members[band], seen.hp[band] = members, hp / members
