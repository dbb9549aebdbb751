"""Siege's numbers. The manual, docs/siege.md, says what they mean."""

from typing import NamedTuple

from engine.grid.kinds import BREAKABLE, CellKind, registered_kinds
from engine.scenario.model import UnitType


class Level(NamedTuple):
    """How clever the attacker is. Hit points, damage and numbers are no part of it."""

    planner: str
    reaction_seconds: float
    sight_cells: float
    weights: tuple[float, float, float]
    """Attack, flank and retreat."""
    shares_targets: bool
    pincers: bool


LEVELS = {
    "easy": Level("classic", 0.8, 4.5, (0.6, 0.05, 0.35), shares_targets=False, pincers=False),
    "normal": Level("squad", 0.5, 6.0, (0.7, 0.2, 0.1), shares_targets=True, pincers=False),
    "hard": Level("army", 0.25, 7.5, (0.55, 0.35, 0.1), shares_targets=True, pincers=True),
}

RABBLE = "peasant"
ENEMIES = {
    "fast": UnitType(3.8, 10, 50),
    "balanced": UnitType(2.7, 16, 110),
    "heavy": UnitType(1.9, 42, 330),
    RABBLE: UnitType(3.0, 2, 12),
}
KILL_POINTS = {"fast": 10, "balanced": 20, "heavy": 60}
WAVES = ((3, 5, 0), (6, 8, 0), (6, 11, 2), (12, 14, 3), (12, 19, 5), (18, 24, 7), (22, 30, 11))
"""How many of the first three types each wave brings."""
WAVE_SECONDS = 100
"""Whoever is left by then withdraws."""
HORDE = 300
HORDES_A_WAVE = 3

COMMANDER = UnitType(3.6, 50, 1200)
ALLY = UnitType(4.2, 9, 130)
ALLIES = 6
BOW_CELLS = 5.5
SWORD_CELLS = 1.1
BACKSTAB = 1.5
"""Multiplies a blow from behind."""
RETREAT_BELOW = 0.3
COMMANDER_WORTH = 12.0
"""To attackers who share targets, in archers."""

FIRST_GOLD = 320
CANNON = "cannon"
CANNON_PRICE = 80
ALLY_PRICE = 12
BUILDING_HP_A_COIN = 25
KEEP_CLEAR_CELLS = 9
"""Nothing may be built this near a camp."""
WAVE_POINTS = 100
BASE_POINTS = 1000
LARGEST_SEED = 999_999_999


def wave_gold(wave: int) -> int:
    """The pay for holding a wave, counted from 0."""
    return 90 + 10 * wave


def wall_price(kind: CellKind) -> int:
    """A stronger wall costs a little more for each hit point, as it takes less room."""
    return max(1, round((kind.hp / 100) ** 1.1))


def walls_on_sale() -> list[CellKind]:
    """The three weakest kinds, weakest first."""
    return sorted((kind for kind in registered_kinds().values() if kind.access == BREAKABLE), key=lambda k: k.hp)[:3]
