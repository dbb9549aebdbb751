"""The levels, and the numbers that are the same under every rulebook. docs/siege.md describes the game they make."""

from typing import NamedTuple

from engine.grid.kinds import BREAKABLE, CellKind, registered_kinds


class Level(NamedTuple):
    """A difficulty level. It sets how well the enemies think. The rulebook says how many there are."""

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

# Waves
MAX_WAVES = 1000
"""Even an endless game is won after this many."""
MAX_ENEMIES_PER_WAVE = 800
"""An endless wave that would have more has this many, with more hit points each."""
FRENZY_DOUBLING_SECONDS = 5
"""In a frenzy, the enemies' damage to walls doubles this often. So walls alone cannot outlast a wave."""
MAX_FRENZY_SECONDS = 60
"""Then the wave withdraws however many are left, so that it ends on any map."""
HORDE_SIZE = 300
"""A horde is the crowd of weak enemies that the player can add to a wave as a stress test."""
MAX_HORDES_PER_WAVE = 3

# Defenders and combat
MAX_ALLIES = 6
"""The allies are the Commander's archers."""
MELEE_RANGE_CELLS = 1.1
BACKSTAB_MULTIPLIER = 1.5
RETREAT_BELOW_HEALTH = 0.3
COMMANDER_PRIORITY = 12.0
"""Enemies who share targets prefer a defender with few hit points. They divide the Commander's by this."""
COMMANDER_RETURN_SECONDS = 12

# Gold and building
ALLY_PRICE = 8
BUILDING_HP_REPAIRED_PER_GOLD = 25
REPAIR_PRICE_SHARE = 0.5
"""Mending a damaged wall, and rebuilding a fallen gun, cost this share of building anew."""
REFUND_SHARE = 0.5
CAMP_CLEARANCE_CELLS = 9
"""Nothing may be built nearer than this to an enemy camp."""
BRIDGE_CLEARANCE_CELLS = 4
"""Nor within this many rows and columns of a bridge, or a small pen at its end would stop any horde."""
_WALL_HP_FOR_ONE_GOLD = 100
_WALL_PRICE_EXPONENT = 1.1
"""A stronger wall costs a little more for each hit point, because it takes less room."""
_WALL_KINDS_ON_SALE = 3


def wall_price(kind: CellKind) -> int:
    """The price of one cell of wall."""
    return max(1, round((kind.hp / _WALL_HP_FOR_ONE_GOLD) ** _WALL_PRICE_EXPONENT))


def walls_on_sale() -> list[CellKind]:
    """The kinds of wall that the player can buy, weakest first."""
    walls = [kind for kind in registered_kinds().values() if kind.access == BREAKABLE]
    walls.sort(key=lambda kind: kind.hp)
    return walls[:_WALL_KINDS_ON_SALE]
