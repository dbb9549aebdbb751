"""A rough model of how long a team needs for a tour. It looks at one team alone, so it is very quick."""

import math
from typing import NamedTuple

from engine.kernels import helper, inlined
from engine.planners.army.tours.legs import Leg
from engine.sim.combat.position_sharing import POSITIONS_AT_A_WALL, hitter_count
from engine.sim.combat.reach import reach_radius
from engine.sim.unit_table import UnitTable

_SAFE_LOSS_SHARE = 0.5
"""A team should be large enough to lose at most this share of its hit points."""
_DELAY_PER_LOSS = 1.0
"""A team that would lose all its hit points counts as hitting for this much longer again."""
_SPREAD_CELLS_PER_UNIT = 0.2
_MAX_SPREAD_CELLS = 2.0
"""With stacking off, a team first walks round a building to its attack positions."""
_MAX_WALL_FACTOR = 10.0
"""Units that cannot break walls are taken to lose this much by walking round."""
_MAX_WALK_SAVED = 0.6
"""Range saves at most this share of a tour's walk."""


class Load(NamedTuple):
    """The work in a tour, or in a part of one. Each field is a sum over its legs or its buildings."""

    buildings: float
    walk: float
    wall_hp: float
    hp: float
    hp_per_position: float
    """Each building's hit points over the number of its attack positions."""
    exposure: float
    """Each building's hit points times the damage a second that its attackers take."""


class UnitStats(NamedTuple):
    speed: float
    dps: float
    hp: float
    wall_factor: float
    """What a wall's hit point counts for, where a building's counts for one."""
    extra_reach: float
    """How many cells short of a building the unit stops."""


@helper
def stats_of_unit(troops: UnitTable, unit: int, added_wall_dps: float) -> UnitStats:
    """`added_wall_dps` is the unit's share of the sappers' help. The farther it shoots, the more walls it can leave."""
    extra_reach = reach_radius(troops.range[unit]) - 1.0
    wall_dps = (troops.wall_dps[unit] + added_wall_dps) * (1 + extra_reach / 2)
    wall_factor = troops.dps[unit] / max(wall_dps, troops.dps[unit] / _MAX_WALL_FACTOR)
    return UnitStats(troops.speed[unit], troops.dps[unit], troops.full_hp[unit], wall_factor, extra_reach)


@inlined
def _load_for(load: Load, stats: UnitStats) -> Load:
    """A load is for units that have no range and hit walls as hard as buildings. This adjusts it for others."""
    walk = max(load.walk - load.buildings * stats.extra_reach, (1 - _MAX_WALK_SAVED) * load.walk)
    hp_per_position = load.hp_per_position / (1 + stats.extra_reach)
    return Load(load.buildings, walk, load.wall_hp * stats.wall_factor, load.hp, hp_per_position, load.exposure)


@inlined
def no_load() -> Load:
    return Load(0.0, 0.0, 0.0, 0.0, 0.0, 0.0)


@inlined
def plus(load: Load, other: Load, factor: float) -> Load:
    """The sum of a load and `factor` times another."""
    return Load(
        load.buildings + factor * other.buildings,
        load.walk + factor * other.walk,
        load.wall_hp + factor * other.wall_hp,
        load.hp + factor * other.hp,
        load.hp_per_position + factor * other.hp_per_position,
        load.exposure + factor * other.exposure,
    )


@inlined
def plus_leg(load: Load, leg: Leg, factor: float) -> Load:
    walk = load.walk + factor * leg.walk
    wall_hp = load.wall_hp + factor * leg.wall_hp
    return Load(load.buildings, walk, wall_hp, load.hp, load.hp_per_position, load.exposure)


@inlined
def seconds_for(load: Load, stats: UnitStats, size: int, stacking: bool) -> float:
    """How long a team of this size needs."""
    if load.buildings == 0:
        return 0.0
    load = _load_for(load, stats)
    walk = load.walk
    hp_each = load.hp / size
    if not stacking:
        walk += load.buildings * min(_SPREAD_CELLS_PER_UNIT * (size - 1), _MAX_SPREAD_CELLS)
        hp_each = max(hp_each, load.hp_per_position)
    hp_each += load.wall_hp / hitter_count(stacking, size, POSITIONS_AT_A_WALL)
    lost_share = load.exposure / (size * stats.dps * size * stats.hp)
    return walk / stats.speed + hp_each / stats.dps * (1 + _DELAY_PER_LOSS * lost_share)


@inlined
def size_for(load: Load, stats: UnitStats, seconds: float, stacking: bool) -> float:
    """About how many units a team needs to be done in time, as a fraction. It is inf if no number will do."""
    load = _load_for(load, stats)
    damage_each = (seconds - load.walk / stats.speed) * stats.dps
    if not damage_each > 0:
        return math.inf
    size = (load.hp + load.wall_hp) / damage_each
    if not stacking and size > POSITIONS_AT_A_WALL:
        damage_each -= load.wall_hp / POSITIONS_AT_A_WALL
        size = load.hp / damage_each if damage_each > load.hp_per_position else math.inf
    return size


@inlined
def safe_size(load: Load, stats: UnitStats) -> float:
    """How many units it takes to come through the fire of a tour's defences, as a fraction."""
    return math.sqrt(max(load.exposure, 0.0) / (stats.dps * stats.hp * _SAFE_LOSS_SHARE))
