"""Who can do damage, at what rate, and when a target falls."""

from engine.kernels import NONE, inlined
from engine.scenario.limits import UNIT_RANGE
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.combat.reach import squared_reach
from engine.sim.site import Site
from engine.sim.unit_table import UnitTable

ABILITIES = 4 * (UNIT_RANGE**2 + 1)
HP_EPSILON = 1e-6
"""Hit points below this are rounding, left by adding up thirtieths of a second."""


@inlined
def can_attack(troops: UnitTable, unit: int) -> bool:
    """Whether a unit can damage buildings."""
    return troops.dps[unit] > 0


@inlined
def can_break_walls(troops: UnitTable, unit: int) -> bool:
    return troops.wall_dps[unit] > 0


@inlined
def is_armed(troops: UnitTable, unit: int) -> bool:
    return can_attack(troops, unit) or can_break_walls(troops, unit)


@inlined
def dps_against(site: Site, troops: UnitTable, unit: int, target: int) -> float:
    """A unit's damage a second to a wall or a building. With none, it takes no attack position there."""
    return troops.wall_dps[unit] if site.building_at[target] == NONE else troops.dps[unit]


@inlined
def ability_of(troops: UnitTable, unit: int) -> int:
    """A number below `ABILITIES` that two units share if they can hit the same things from the same cells."""
    return 4 * squared_reach(troops.range[unit]) + 2 * can_break_walls(troops, unit) + can_attack(troops, unit)


@inlined
def damage_per_tick(dps: float) -> float:
    return dps / TICKS_PER_SECOND


@inlined
def is_destroyed(hp: float) -> bool:
    """Whether a wall, a building or a unit with these hit points is gone. Damage past that is lost."""
    return hp <= HP_EPSILON


@inlined
def destroyed_at(hp: float, rate: float, missed_damage: float) -> float:
    """When a target falls to hitters who begin at different times, all of them before it falls.

    `rate` is the sum of their rates. `missed_damage` is the sum of each one's rate times the time at which it begins.
    """
    return (hp + missed_damage) / rate
