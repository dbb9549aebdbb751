"""Who can do damage, at what rate, and when a target falls."""

from engine.kernels import inlined
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.unit_table import UnitTable

HP_EPSILON = 1e-6
"""Hit points below this are rounding, left by adding up thirtieths of a second."""


@inlined
def can_attack(troops: UnitTable, unit: int) -> bool:
    """A unit that cannot attack treats walls as blocked, and takes no attack position."""
    return troops.dps[unit] > 0


@inlined
def damage_per_tick(dps: float) -> float:
    return dps / TICKS_PER_SECOND


@inlined
def is_destroyed(hp: float) -> bool:
    """Whether a wall, a building or a unit with these hit points is gone. Damage past that is lost."""
    return hp <= HP_EPSILON


@inlined
def ticks_to_destroy(hp: float, dps: float) -> float:
    """How long hitters who all begin together need."""
    return hp * TICKS_PER_SECOND / dps


@inlined
def destroyed_at(hp: float, rate: float, missed_damage: float) -> float:
    """When a target falls to hitters who begin at different times, all of them before it falls.

    `rate` is the sum of their rates. `missed_damage` is the sum of each one's rate times the time at which it begins.
    """
    return (hp + missed_damage) / rate
