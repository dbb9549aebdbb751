"""The defences' part of a forecast: which units are shot, and when they die. Times are in ticks from now.

Fire is sampled every few ticks. As in the battle, each defence shoots the nearest unit, so a unit in front shields
those behind it. Sets of defences are bit masks by building, which fit in 64 bits because a district has at most
`MAX_BUILDINGS` buildings.
"""

import math

import numpy as np

from engine.grid.graph import xy_of
from engine.kernels import NONE, Bundle, Floats, FloatTable, Ints, Longs, helper, inlined, ints, lowest_bit, unsigned
from engine.planners.army.plan_search.distance_cache import CellTable, DistanceCache
from engine.planners.army.plan_search.plan import MAX_UNITS
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.combat.defence_rules import (
    defence_dps,
    has_dead_zone,
    has_splash,
    is_in_range,
    is_in_splash,
    is_shooting,
)
from engine.sim.site import centre_of
from engine.sim.unit_table import follows_planner
from engine.sim.world import World

_SAMPLE_TICKS = 8
_RING_ERROR_SECONDS = 3 * _SAMPLE_TICKS / TICKS_PER_SECOND
"""The time in a ring of fire may be out by a sample, and by about as much at each edge, since cells are whole."""
_TRACKED_SAMPLES = 1024
"""Walks are tracked for this many samples. After that, each unit is taken to be at the end of its walk."""
_LATE_SAMPLE_GROWTH = 1.01
"""Each later sample comes at this multiple of the last one's time, so that a very long plan stays cheap to forecast."""
_WALKING_SLACK_CELLS = 0.3
"""Two units may be this much nearer than their cells are, if one of them is walking."""


class FireForecast(Bundle):
    covered_by: Longs
    """By cell: the mask of the defences that can shoot there."""
    squared_distance: FloatTable
    """By [building, cell]."""
    member_count: Ints
    """By unit: the size of its cluster. This is the same array as `Clusters.member_count`."""

    track: CellTable
    """By [sample, unit]: the cell that the unit is in."""
    walk_ends_at: Floats
    destination: Ints
    """By unit: when its track ends, and where it stands from then on."""
    members_alive: Ints
    hp: Floats
    others_hp: Floats
    """By unit: the hit points of the member that is being shot, and of each of the others, whom only splash hurts."""
    cell: Ints
    """By unit: where it is in the current sample."""
    victim: Ints
    victim_squared_distance: Floats
    """By building: the unit that it shoots in the current sample, and how far away that is."""

    standing_defences: int = 0
    """The mask of the defences that still stand at this point of the forecast."""
    first_sample_at: float = 0.0
    sample: int = 0
    """The next sample to take."""
    now: float = 0.0
    army_size: int = 0
    losses: int = 0
    damage_taken: float = 0.0
    steps: int = 0
    """A count of the work done, for the budget."""


def new_fire_forecast(world: World, member_count: Ints) -> FireForecast:
    """On a map with no defences, the tables are empty."""
    site = world.site
    has_defences = site.buildings.defences > 0
    buildings = len(site.buildings.cell) if has_defences else 0
    cells = len(world.holder) if has_defences else 0
    x, y = xy_of(site.graph, np.arange(cells))
    centres = np.array([centre_of(site, cell) for cell in site.buildings.cell[:buildings]]).reshape(buildings, 2)
    squared_distance = (x + 0.5 - centres[:, :1]) ** 2 + (y + 0.5 - centres[:, 1:]) ** 2
    covered_by = np.zeros(cells, np.int64)
    for building in range(buildings):
        covered_by[is_in_range(site, building, squared_distance[building])] |= 1 << building
    return FireForecast(
        covered_by=covered_by,
        squared_distance=squared_distance,
        member_count=member_count,
        track=np.zeros((_TRACKED_SAMPLES if buildings else 0, MAX_UNITS), np.int16),
        walk_ends_at=np.zeros(MAX_UNITS),
        destination=ints(MAX_UNITS),
        members_alive=ints(MAX_UNITS),
        hp=np.zeros(MAX_UNITS),
        others_hp=np.zeros(MAX_UNITS),
        cell=ints(MAX_UNITS),
        victim=ints(buildings),
        victim_squared_distance=np.zeros(buildings),
    )


@helper
def reset_fire(world: World, fire: FireForecast) -> None:
    """Start a forecast from the battle as it is now."""
    troops = world.troops
    fire.sample = 0
    fire.now = 0.0
    fire.losses = 0
    fire.damage_taken = 0.0
    fire.steps = 0
    # Samples keep to the same ticks of the battle, so that a plan's cost does not flicker as time passes.
    fire.first_sample_at = _SAMPLE_TICKS - (world.tick - 1) % _SAMPLE_TICKS
    fire.standing_defences = 0
    for building in range(len(fire.victim)):
        if is_shooting(world.site, building):
            fire.standing_defences |= 1 << building
    fire.army_size = 0
    for unit in range(troops.count):
        fire.members_alive[unit] = fire.member_count[unit] if follows_planner(troops, unit) else 0
        fire.hp[unit] = fire.others_hp[unit] = troops.hp[unit]
        fire.walk_ends_at[unit] = 0.0
        fire.destination[unit] = troops.to[unit]
        fire.army_size += fire.members_alive[unit]


@inlined
def remove_defence(fire: FireForecast, building: int) -> None:
    fire.standing_defences &= ~(1 << building)


@inlined
def _sample_time(fire: FireForecast, sample: int) -> float:
    return fire.first_sample_at + sample * _SAMPLE_TICKS


@inlined
def _last_sample_by(fire: FireForecast, time: float) -> int:
    return math.floor(min((time - fire.first_sample_at) / _SAMPLE_TICKS, _TRACKED_SAMPLES - 1.0))


@helper
def track_walk(
    fire: FireForecast, cache: DistanceCache, unit: int, row: int, cell: int, departs_at: float, ticks_per_cell: float
) -> None:
    """Note where a unit is at each sample while it walks from a row's source to a cell."""
    distance = cache.distance[row]
    previous = cache.previous[row]
    fire.walk_ends_at[unit] = departs_at + abs(distance[cell]) * ticks_per_cell
    fire.destination[unit] = cell
    # A row links each cell to the one before it, so the track is written from its end to its start.
    for sample in range(_last_sample_by(fire, fire.walk_ends_at[unit]), fire.sample - 1, -1):
        walked = (_sample_time(fire, sample) - departs_at) / ticks_per_cell
        if walked < 0 and fire.sample > 0:
            break  # The earlier samples belong to the unit's previous walk.
        # Step back while the unit has not passed the midpoint between the two cells.
        behind = previous[unsigned(cell)]
        while behind != NONE and abs(distance[unsigned(cell)]) + abs(distance[unsigned(behind)]) > 2 * walked:
            cell = behind
            behind = previous[unsigned(behind)]
        fire.track[unsigned(sample), unsigned(unit)] = cell
        fire.steps += 3


@inlined
def _choose_victims(fire: FireForecast, unit_count: int) -> int:
    """Aim each defence at the nearest unit in its range. Returns the mask of the defences that have one."""
    firing = 0
    is_tracked = fire.sample < _TRACKED_SAMPLES
    for unit in range(unit_count):
        if fire.members_alive[unsigned(unit)] <= 0:
            continue
        is_walking = is_tracked and fire.now <= fire.walk_ends_at[unsigned(unit)]
        cell = fire.track[unsigned(fire.sample), unsigned(unit)] if is_walking else fire.destination[unsigned(unit)]
        fire.cell[unsigned(unit)] = cell
        defences = fire.covered_by[unsigned(cell)] & fire.standing_defences
        while defences:
            defence = unsigned(lowest_bit(defences))
            bit = defences & -defences
            squared_distance = fire.squared_distance[defence, unsigned(cell)]
            if not firing & bit or squared_distance < fire.victim_squared_distance[defence]:
                fire.victim[defence] = unit
                fire.victim_squared_distance[defence] = squared_distance
            firing |= bit
            defences ^= bit
            fire.steps += 1
    fire.steps += unit_count
    return firing


@inlined
def _wound(fire: FireForecast, unit: int, damage: float) -> bool:
    """Hurt the member of a cluster that is being shot. Returns whether it dies."""
    fire.damage_taken += min(damage, max(fire.hp[unit], 0.0))
    fire.hp[unit] -= damage
    return fire.hp[unit] <= 0


@helper
def _splash(world: World, fire: FireForecast, defence: int, damage: float) -> bool:
    """Hurt all who are near a defence's victim. Returns whether any dies."""
    victim = fire.victim[defence]
    victim_x, victim_y = xy_of(world.site.graph, fire.cell[victim])
    cells_in_splash = math.pi * world.site.buildings.splash[defence] ** 2
    killed = False
    for unit in range(world.troops.count):
        others = fire.members_alive[unit] - 1
        if others < 0:
            continue
        x, y = xy_of(world.site.graph, fire.cell[unit])
        is_walking = fire.now <= fire.walk_ends_at[unit]
        slack = _WALKING_SLACK_CELLS if is_walking or fire.now <= fire.walk_ends_at[victim] else 0.0
        distance = max(math.sqrt((x - victim_x) ** 2 + (y - victim_y) ** 2) - slack, 0.0)
        if is_in_splash(world.site, defence, distance * distance):
            killed |= _wound(fire, unit, damage)
            # With stacking off a cluster that attacks has one member a cell, on about half of the cells round it.
            others_hit = others if world.stacking or is_walking else min(others, cells_in_splash / 2)
            fire.damage_taken += others_hit * min(damage, max(fire.others_hp[unit], 0.0))
            fire.others_hp[unit] -= damage * others_hit / max(others, 1)
    fire.steps += 3 * world.troops.count
    return killed


@helper
def fire_until(world: World, fire: FireForecast, time: float) -> bool:
    """Let the defences shoot until a time. If a unit is killed first, stop there (`fire.now`) and return True."""
    killed = False
    while fire.standing_defences and not killed:
        is_tracked = fire.sample < _TRACKED_SAMPLES
        sample_at = _sample_time(fire, fire.sample) if is_tracked else fire.now * _LATE_SAMPLE_GROWTH
        if not sample_at < time:
            break
        seconds = (sample_at - fire.now) / TICKS_PER_SECOND
        fire.now = sample_at
        firing = _choose_victims(fire, world.troops.count)
        while firing:
            defence = lowest_bit(firing)
            damage = defence_dps(world.site, defence) * seconds
            if has_splash(world.site, defence):
                killed |= _splash(world, fire, defence, damage)
            else:
                killed |= _wound(fire, fire.victim[defence], damage)
            firing &= firing - 1
        fire.sample += 1
    return killed


@helper
def near_deaths(world: World, fire: FireForecast) -> float:
    """Count the survivors by how near they come to death: the cube of the share of its hit points that each loses."""
    total = 0.0
    for unit in range(world.troops.count):
        if fire.members_alive[unit] > 0:
            total += (1 - fire.hp[unit] / world.troops.hp[unit]) ** 3
            total += (fire.members_alive[unit] - 1) * (1 - fire.others_hp[unit] / world.troops.hp[unit]) ** 3
    return total


@helper
def near_deaths_error(world: World, fire: FireForecast) -> float:
    """How far `near_deaths` may be out for one unit that runs through a ring of fire into a dead zone."""
    doubtful_damage = 0.0
    for building in range(len(fire.victim)):
        if is_shooting(world.site, building) and has_dead_zone(world.site, building):
            doubtful_damage = max(doubtful_damage, defence_dps(world.site, building) * _RING_ERROR_SECONDS)
    error = 0.0
    for unit in range(world.troops.count):
        if fire.members_alive[unit] > 0:
            lost_share = 1 - fire.hp[unit] / world.troops.hp[unit]
            error = max(error, (lost_share + doubtful_damage / world.troops.hp[unit]) ** 3 - lost_share**3)
    return min(error, 1.0)


@inlined
def count_deaths(fire: FireForecast, unit: int) -> bool:
    """Count a cluster's members that have just died, and let the next be shot. Returns whether there were any."""
    if fire.members_alive[unit] == 0 or fire.hp[unit] > 0:
        return False
    dead = fire.members_alive[unit] if fire.others_hp[unit] <= 0 else 1
    fire.members_alive[unit] -= dead
    fire.hp[unit] = fire.others_hp[unit]
    fire.losses += dead
    return True
