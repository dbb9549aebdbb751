"""The defences' part in a forecast: who is shot, and when they die.

Fire is sampled every few ticks. As in the battle, each defence takes the nearest unit, so a unit in front shields
those behind it. Times are in ticks from now.
"""

import math
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine.grid.graph import xy_of
from engine.kernels import NONE, Bundle, Floats, FloatTable, Ints, Longs, helper, inlined, ints, lowest_bit, unsigned
from engine.planners.army.small_battles.distance_cache import Distances
from engine.planners.army.small_battles.plan import MAX_UNITS
from engine.planners.budget import is_planned_attacker
from engine.scenario.model import TICKS_PER_SECOND
from engine.sim.combat.defences import defence_dps, is_in_range, is_shooting
from engine.sim.site import centre_of
from engine.sim.world import World

_SAMPLE_TICKS = 8
_SAMPLES = 1024
"""Later samples lie ever farther apart, and take each unit to be at the end of its walk."""
_Tracks: TypeAlias = Annotated[NDArray[np.int16], np.int16, 2]


class Gunfire(Bundle):
    covered_by: Longs
    """By cell: a bit for each building that can shoot there."""
    squared_distance: FloatTable
    """[building, cell]"""
    members: Ints
    """By unit: how many it stands for. The roster keeps this."""

    track: _Tracks
    """[sample, unit]: the cell that it is in."""
    until: Floats
    rests: Ints
    """By unit: when its track ends, and where it is from then on."""
    lives: Ints
    hp: Floats
    """By unit: its members that live, and the hit points of the one in front."""
    aim: Ints
    nearest: Floats
    """By building."""

    shooting: int = 0
    """A bit for each defence that stands at this point of the forecast."""
    first_sample: float = 0.0
    sample: int = 0
    now: float = 0.0
    army: int = 0
    losses: int = 0
    damage: float = 0.0
    steps: int = 0


def new_gunfire(world: World, members: Ints) -> Gunfire:
    site = world.site
    buildings = world.site.buildings
    count, cells = (len(buildings.cell), len(world.holder)) if buildings.defences else (0, 0)
    x, y = xy_of(site.graph, np.arange(cells))
    centres = np.array([centre_of(site, cell) for cell in buildings.cell[:count]]).reshape(count, 2)
    squared = (x + 0.5 - centres[:, :1]) ** 2 + (y + 0.5 - centres[:, 1:]) ** 2
    covered_by = np.zeros(cells, np.int64)
    for building in range(count):
        covered_by[is_in_range(site, building, squared[building])] |= 1 << building
    return Gunfire(
        covered_by=covered_by,
        squared_distance=squared,
        members=members,
        track=np.zeros((_SAMPLES if count else 0, MAX_UNITS), np.int16),
        until=np.zeros(MAX_UNITS),
        rests=ints(MAX_UNITS),
        lives=ints(MAX_UNITS),
        hp=np.zeros(MAX_UNITS),
        aim=ints(count),
        nearest=np.zeros(count),
    )


@helper
def open_fire(world: World, gunfire: Gunfire) -> None:
    """Start a forecast."""
    troops = world.troops
    gunfire.shooting = gunfire.sample = gunfire.army = gunfire.losses = gunfire.steps = 0
    gunfire.now = gunfire.damage = 0.0
    # Samples keep to the same ticks of the battle, so that a plan's cost does not flicker as time passes.
    gunfire.first_sample = _SAMPLE_TICKS - (world.tick - 1) % _SAMPLE_TICKS
    for building in range(len(gunfire.aim)):
        gunfire.shooting |= int(is_shooting(world.site, building)) << building
    for unit in range(troops.count):
        gunfire.lives[unit] = gunfire.members[unit] * is_planned_attacker(troops, unit)
        gunfire.hp[unit] = troops.hp[unit]
        gunfire.until[unit] = 0.0
        gunfire.rests[unit] = troops.to[unit]
        gunfire.army += gunfire.lives[unit]


@inlined
def silence(gunfire: Gunfire, building: int) -> None:
    gunfire.shooting &= ~(1 << building)


@inlined
def _last_sample_by(gunfire: Gunfire, time: float) -> int:
    return math.floor(min((time - gunfire.first_sample) / _SAMPLE_TICKS, _SAMPLES - 1.0))


@helper
def note_walk(
    gunfire: Gunfire, distances: Distances, unit: int, way: tuple[int, int], left: float, pace: float
) -> None:
    """A unit sets out by a row to a cell, which is its `way`, at a pace in ticks a cell."""
    row, cell = way
    walk = distances.walk[row]
    back = distances.back[row]
    gunfire.until[unit] = left + abs(walk[cell]) * pace
    gunfire.rests[unit] = cell
    for sample in range(_last_sample_by(gunfire, gunfire.until[unit]), gunfire.sample - 1, -1):
        walked = (gunfire.first_sample + sample * _SAMPLE_TICKS - left) / pace
        if walked < 0 and gunfire.sample > 0:
            break  # it is still on its last walk
        behind = back[unsigned(cell)]
        while behind != NONE and abs(walk[unsigned(cell)]) + abs(walk[unsigned(behind)]) > 2 * walked:
            cell = behind
            behind = back[unsigned(behind)]
        gunfire.track[unsigned(sample), unsigned(unit)] = cell
        gunfire.steps += 3


@inlined
def _take_aim(gunfire: Gunfire, units: int) -> int:
    """Returns a bit for each defence that has someone in range."""
    firing = 0
    tracked = gunfire.sample < _SAMPLES
    for unit in range(units):
        if gunfire.lives[unsigned(unit)] > 0:
            walking = tracked and gunfire.now <= gunfire.until[unsigned(unit)]
            cell = gunfire.track[unsigned(gunfire.sample), unsigned(unit)] if walking else gunfire.rests[unsigned(unit)]
            guns = gunfire.covered_by[unsigned(cell)] & gunfire.shooting
            while guns:
                gun = unsigned(lowest_bit(guns))
                bit = guns & -guns
                squared = gunfire.squared_distance[gun, unsigned(cell)]
                if not firing & bit or squared < gunfire.nearest[gun]:
                    gunfire.aim[gun] = unit
                    gunfire.nearest[gun] = squared
                firing = firing | bit
                guns = guns ^ bit
                gunfire.steps += 1
    gunfire.steps += units
    return firing


@helper
def fire_until(world: World, gunfire: Gunfire, time: float) -> bool:
    """Let the defences shoot up to a time. Returns True, with `gunfire.now` set, as soon as one has killed."""
    killed = False
    while gunfire.shooting and not killed:
        on_track = gunfire.first_sample + gunfire.sample * _SAMPLE_TICKS
        due = on_track if gunfire.sample < _SAMPLES else gunfire.now * 1.01
        if not due < time:
            break
        seconds = (due - gunfire.now) / TICKS_PER_SECOND
        gunfire.now = due
        firing = _take_aim(gunfire, world.troops.count)
        while firing:
            gun = lowest_bit(firing)
            unit = gunfire.aim[gun]
            damage = defence_dps(world.site, gun) * seconds
            gunfire.damage += min(damage, max(gunfire.hp[unit], 0.0))
            gunfire.hp[unit] -= damage
            killed |= gunfire.hp[unit] <= 0
            firing &= firing - 1
        gunfire.sample += 1
    return killed


@helper
def peril(world: World, gunfire: Gunfire) -> float:
    """The units that the forecast leaves alive, each counted by how near it comes to death."""
    total = 0.0
    for unit in range(world.troops.count):
        if gunfire.lives[unit] > 0:
            total += (1 - gunfire.hp[unit] / world.troops.hp[unit]) ** 3
    return total


@inlined
def bury(world: World, gunfire: Gunfire, unit: int) -> bool:
    """Take a member from a unit whose front one has been killed, and return whether it had."""
    if gunfire.lives[unit] == 0 or gunfire.hp[unit] > 0:
        return False
    gunfire.lives[unit] -= 1
    gunfire.hp[unit] = world.troops.hp[unit]
    gunfire.losses += 1
    return True
