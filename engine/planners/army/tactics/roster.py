"""Who the search plans for.

It sees a world of at most `MAX_UNITS` units. A larger army is grouped into bands of like units close together, and
each band appears there as its first member: with the band's damage if attackers may stack, and else with its own,
and with its members' mean hit points.
"""

import dataclasses

from engine.kernels import NONE, Bundle, Ints, helper, inlined, ints
from engine.planners.army.tactics.plan import MAX_UNITS
from engine.sim.troops import DEAD, Troops, is_alive, is_armed, new_troops
from engine.sim.world import World

_BAND_CELLS = 110_000
"""Bands times cells. Each band needs walks over the whole map after each fall, so a larger map must have fewer."""


class Roster(Bundle):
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


def new_roster(world: World) -> Roster:
    shadow, units = dataclasses.replace(world, troops=new_troops(MAX_UNITS)), len(world.troops.x)
    bands = _BAND_CELLS // len(world.holder)
    return Roster(
        shadow,
        ints(MAX_UNITS),
        ints(MAX_UNITS),
        ints(units),
        ints(units),
        min(bands, MAX_UNITS // 2),
        min(3 * bands, MAX_UNITS),
    )


@inlined
def is_banded(world: World, roster: Roster) -> bool:
    return world.troops.landed > roster.most


@helper
def _try_bands(troops: Troops, roster: Roster, size: int, reach: float) -> bool:
    """Returns False if there would be too many."""
    roster.band[: troops.landed], roster.count = NONE, 0
    for first in range(troops.landed):
        if roster.band[first] != NONE or not is_armed(troops, first):
            continue
        if roster.count == 2 * roster.bands:
            return False
        last, members = first, 0
        for unit in range(first, troops.landed):
            near = max(abs(troops.x[unit] - troops.x[first]), abs(troops.y[unit] - troops.y[first])) <= reach
            alike = troops.type[unit] == troops.type[first] or reach > 256
            if near and alike and members < size and roster.band[unit] == NONE and is_armed(troops, unit):
                roster.next[last], roster.next[unit], roster.band[unit] = unit, NONE, roster.count
                last, members = unit, members + 1
        roster.first[roster.count] = first
        roster.count += 1
    return True


@helper
def enrol(world: World, roster: Roster) -> None:
    """Draw up the roster. In a small army each unit is a band of its own, with its id."""
    troops, reach = world.troops, 2.0
    if is_banded(world, roster):
        while not _try_bands(troops, roster, 1 + troops.alive // roster.bands, reach):
            reach *= 2
    else:
        roster.count = troops.landed
        for unit in range(troops.landed):
            roster.first[unit], roster.band[unit], roster.next[unit] = unit, unit, NONE


@helper
def mirror(world: World, roster: Roster) -> None:
    """Bring the shadow up to date."""
    real, seen = world.troops, roster.shadow.troops
    roster.shadow.tick, seen.landed, seen.alive = world.tick, roster.count, 0
    for band in range(roster.count):
        unit = roster.first[band]
        while unit != NONE and not is_alive(real, unit):
            unit = roster.first[band] = roster.next[unit]
        if unit == NONE:
            seen.state[band] = DEAD
            continue
        seen.state[band], seen.type[band], seen.speed[band] = real.state[unit], real.type[unit], real.speed[unit]
        seen.cell[band], seen.to[band], seen.progress[band] = real.cell[unit], real.to[unit], real.progress[unit]
        seen.step_cost[band], seen.dps[band] = real.step_cost[unit], real.dps[unit]
        seen.engaged[band], seen.post[band] = real.engaged[unit], real.post[unit]
        seen.alive += 1
        members, hp, unit = 1, real.hp[unit], roster.next[unit]
        while unit != NONE:
            if is_alive(real, unit) and roster.band[unit] == band:
                seen.dps[band] += real.dps[unit] * world.stacking
                members, hp = members + 1, hp + real.hp[unit]
            unit = roster.next[unit]
        roster.members[band], seen.hp[band] = members, hp / members
