"""The numbers that balance Siege, except for the table in `waves.py`. docs/siege.md describes the game they make."""

from typing import NamedTuple

from engine.grid.kinds import BREAKABLE, CellKind, registered_kinds
from engine.scenario.model import UnitType


class Level(NamedTuple):
    """A difficulty level. It sets how well the enemies think, and never their number, hit points or damage."""

    planner: str
    reaction_seconds: float
    sight_cells: float
    decision_weights: tuple[float, float, float]
    """The probabilities that an enemy who sees a defender attacks, flanks or retreats."""
    shares_targets: bool
    """Enemies tell each other of the defenders that they see, gang up on one, and widen crowded breaches."""
    uses_pincers: bool
    """Flanking enemies take the left and the right side in turn."""


LEVELS = {
    "easy": Level("classic", 0.8, 4.5, (0.6, 0.05, 0.35), shares_targets=False, uses_pincers=False),
    "normal": Level("squad", 0.5, 6.0, (0.7, 0.2, 0.1), shares_targets=True, uses_pincers=False),
    "hard": Level("army", 0.25, 7.5, (0.55, 0.35, 0.1), shares_targets=True, uses_pincers=True),
}
MAX_SEED = 999_999_999

# Enemies
HORDE_TYPE = "peasant"
ENEMY_TYPES = {
    "fast": UnitType(speed=3.8, dps=10, hp=50),
    "balanced": UnitType(speed=2.7, dps=16, hp=110),
    "heavy": UnitType(speed=1.9, dps=42, hp=330),
    HORDE_TYPE: UnitType(speed=3.0, dps=2, hp=12),
}
WAVE_SECONDS = 100
"""A wave counts as held after this long, even if enemies are left."""
HORDE_SIZE = 300
"""A horde is the crowd of weak enemies that the player can add to a wave as a stress test."""
MAX_HORDES_PER_WAVE = 3

# Defenders and combat
COMMANDER_TYPE = UnitType(speed=3.6, dps=50, hp=1200)
ALLY_TYPE = UnitType(speed=4.2, dps=9, hp=130)
MAX_ALLIES = 6
"""The allies are the Commander's archers."""
BOW_RANGE_CELLS = 5.5
MELEE_RANGE_CELLS = 1.1
BACKSTAB_MULTIPLIER = 1.5
RETREAT_BELOW_HEALTH = 0.3
COMMANDER_PRIORITY = 12.0
"""Enemies who share targets prefer a defender with few hit points. They divide the Commander's by this."""

# Gold and building
STARTING_GOLD = 320
CANNON = "cannon"
CANNON_PRICE = 80
ALLY_PRICE = 12
BUILDING_HP_REPAIRED_PER_GOLD = 25
WALL_REPAIR_PRICE_SHARE = 0.5
REFUND_SHARE = 0.5
CAMP_CLEARANCE_CELLS = 9
"""Nothing may be built nearer than this to an enemy camp."""
_FIRST_WAVE_GOLD = 90
_EXTRA_GOLD_PER_WAVE = 10
_WALL_HP_FOR_ONE_GOLD = 100
_WALL_PRICE_EXPONENT = 1.1
"""A stronger wall costs a little more for each hit point, because it takes less room."""
_WALL_KINDS_ON_SALE = 3

# Score
KILL_POINTS = {"fast": 10, "balanced": 20, "heavy": 60}
POINTS_PER_WAVE_NUMBER = 100
UNDAMAGED_BASE_POINTS = 1000


def wave_gold(wave: int) -> int:
    """The reward for holding a wave. The first wave is 0."""
    return _FIRST_WAVE_GOLD + _EXTRA_GOLD_PER_WAVE * wave


def wall_price(kind: CellKind) -> int:
    """The price of one cell of wall."""
    return max(1, round((kind.hp / _WALL_HP_FOR_ONE_GOLD) ** _WALL_PRICE_EXPONENT))


def walls_on_sale() -> list[CellKind]:
    """The kinds of wall that the player can buy, weakest first."""
    walls = [kind for kind in registered_kinds().values() if kind.access == BREAKABLE]
    walls.sort(key=lambda kind: kind.hp)
    return walls[:_WALL_KINDS_ON_SALE]
