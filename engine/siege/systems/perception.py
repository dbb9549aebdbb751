"""How an enemy notices defenders, and which of them it takes as its opponent."""

import math

from engine.kernels import NONE, helper
from engine.siege.state import COMMANDER, SiegeState, can_aim_at, distance_to_unit

BUSY_SIGHT_CELLS = 2.5
"""An enemy that is besieging or regrouping notices only defenders this near."""
_EXTRA_SIGHT_CELLS = 2.0
"""An enemy sees this much farther when it knows where to look: at its opponent, or at one that another has spotted."""
_HP_PER_CELL = 10
"""With shared targets, one more cell of distance makes a defender as unattractive as this many more hit points."""


@helper
def choose_defender(siege: SiegeState, enemy: int, range_cells: float) -> int:
    """The nearest defender in sight, or NONE. With shared targets, a weak defender or the Commander is preferred."""
    settings = siege.settings
    last_spotted_tick = siege.combat.last_spotted_tick
    hears_others = settings.shares_targets and range_cells > BUSY_SIGHT_CELLS
    best = NONE
    best_cost = math.inf
    for defender in range(siege.first_attacker):
        was_just_spotted = siege.world.tick - last_spotted_tick[defender] <= 1
        sight_cells = range_cells + _EXTRA_SIGHT_CELLS if hears_others and was_just_spotted else range_cells
        if not can_aim_at(siege, enemy, defender, sight_cells):
            continue
        distance = distance_to_unit(siege, enemy, defender)
        if distance <= range_cells:
            last_spotted_tick[defender] = siege.world.tick
        cost = distance
        if settings.shares_targets:
            priority = settings.commander_priority if defender == COMMANDER else 1.0
            cost = siege.world.troops.hp[defender] / priority + _HP_PER_CELL * distance
        if cost < best_cost:
            best = defender
            best_cost = cost
    return best


@helper
def acquire_opponent(siege: SiegeState, enemy: int, range_cells: float) -> bool:
    """Look for a defender to fight, and return whether there is one."""
    combat = siege.combat
    fights = siege.traits.fights[siege.world.troops.type[enemy]]
    if not fights or siege.world.tick < combat.ignores_defenders_until_tick[enemy]:
        return False
    combat.opponent[enemy] = choose_defender(siege, enemy, range_cells)
    return combat.opponent[enemy] != NONE


@helper
def keep_opponent(siege: SiegeState, enemy: int) -> bool:
    """Drop an opponent that is dead or out of sight, and return whether the enemy still has one.

    With shared targets it takes the next at once. Without, it must go through its reaction time again.
    """
    settings = siege.settings
    opponent = siege.combat.opponent
    if not can_aim_at(siege, enemy, opponent[enemy], settings.sight_cells + _EXTRA_SIGHT_CELLS):
        opponent[enemy] = choose_defender(siege, enemy, settings.sight_cells) if settings.shares_targets else NONE
    return opponent[enemy] != NONE
