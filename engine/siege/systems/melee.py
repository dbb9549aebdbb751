"""The enemy states that deal with defenders: DECIDE, ATTACK, REPOSITION, RETREAT and REGROUP.

Each update returns a signal, or NONE to stay in the state.
"""

import math

from engine.crowd.bodies import FLEE, PURSUE, only_behaviour
from engine.crowd.decisions.weighted_choice import choose
from engine.kernels import NONE, helper, inlined
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.siege.state import (
    COMMANDER,
    SECONDS_PER_TICK,
    SiegeState,
    cell_of,
    distance_to_unit,
    health,
    is_shooter,
    seconds_in_state,
    seconds_since,
)
from engine.siege.systems.attacks import shoot_unit, strike_unit
from engine.siege.systems.besieging import try_strike_anything_in_reach
from engine.siege.systems.path_requests import follow_requested_path
from engine.siege.systems.perception import BUSY_SIGHT_CELLS, acquire_opponent, choose_defender, keep_opponent
from engine.siege.transitions import Signal

# Attacking
_MAX_CHASE_SECONDS = 3.5
_IGNORE_DEFENDERS_SECONDS = 2.0
"""An enemy that gives up on its opponent ignores all defenders for this long, or it would turn straight back."""
_PURSUE_BEYOND_REACH_SHARE = 0.8
"""It closes to this share of its reach, so that a small step does not take the opponent out of it."""
_CROWDED_OUT_SECONDS = 1.0

# Flanking
_FLANK_RADIUS_CELLS = 1.9
_FLANK_RADIANS = 2.0
_MAX_FLANK_SECONDS = 2.2
_LEAD_RADIANS = 0.7
_LEAD_RADIANS_PER_CELL = 0.2
_MAX_LEAD_RADIANS = 1.6
"""A flanker steers to a point further round the circle. From farther away it aims wider."""

# Retreating and regrouping
_MIN_RETREAT_SECONDS = 1.5
_MAX_RETREAT_SECONDS = 6.0
_SAFE_DISTANCE_CELLS = 6.0
_FLEE_WEIGHT = 0.6
"""This is less than the weight of the path, so that fleeing only bends the way to the camp."""
_MIN_REGROUP_SECONDS = 1.5
_RESTED_HEALTH = 0.6
_HEALTH_REGAINED_PER_SECOND = 0.15
_MAX_HEALING_SECONDS = _RESTED_HEALTH / _HEALTH_REGAINED_PER_SECOND
"""Under fire an enemy might never reach `_RESTED_HEALTH`, so it heals for no longer than it could need."""


@inlined
def _give_up(siege: SiegeState, enemy: int) -> int:
    ignore_ticks = int(_IGNORE_DEFENDERS_SECONDS * TICKS_PER_SECOND)
    siege.combat.ignores_defenders_until_tick[enemy] = siege.world.tick + ignore_ticks
    return Signal.LOST_OPPONENT.value


@inlined
def bearing_from_opponent(siege: SiegeState, enemy: int) -> float:
    """The direction from an enemy's opponent to the enemy, in radians."""
    bodies = siege.bodies
    opponent = siege.combat.opponent[enemy]
    return math.atan2(bodies.y[enemy] - bodies.y[opponent], bodies.x[enemy] - bodies.x[opponent])


@helper
def update_decide(siege: SiegeState, enemy: int) -> int:
    """Once the reaction time has passed, choose to attack, flank or retreat.

    An enemy that never retreats marches on instead, and a shooter has no need to flank.
    """
    if not keep_opponent(siege, enemy):
        return Signal.LOST_OPPONENT.value
    healths = (health(siege, enemy), health(siege, COMMANDER))
    choice = choose(siege.decisions, siege.random, enemy, siege.enemy_machine.ticks[enemy], healths)
    if choice == NONE:
        return NONE
    signal = Signal.CHOSE_ATTACK.value + choice
    if signal == Signal.CHOSE_RETREAT.value and not siege.traits.retreats[siege.world.troops.type[enemy]]:
        return _give_up(siege, enemy)
    if signal == Signal.CHOSE_FLANK.value and is_shooter(siege, enemy):
        return _give_up(siege, enemy) if siege.decisions.predictable else Signal.CHOSE_ATTACK.value
    return signal


@helper
def update_attack(siege: SiegeState, enemy: int) -> int:
    """Chase the opponent, and strike it or any other defender in reach."""
    if not keep_opponent(siege, enemy):
        return Signal.LOST_OPPONENT.value
    last_action_tick = siege.combat.last_action_tick[enemy]
    idle_seconds = seconds_since(siege, last_action_tick)
    if idle_seconds > _MAX_CHASE_SECONDS:
        return _give_up(siege, enemy)
    opponent = siege.combat.opponent[enemy]
    distance = distance_to_unit(siege, enemy, opponent)
    siege.bodies.quarry[enemy] = opponent
    if is_shooter(siege, enemy):
        is_in_range = distance <= siege.world.troops.range[enemy]
        only_behaviour(siege.bodies, enemy, NONE if is_in_range else PURSUE)
        if is_in_range:
            shoot_unit(siege, enemy, opponent)
        return NONE
    reach_cells = siege.settings.melee_range_cells
    only_behaviour(siege.bodies, enemy, PURSUE if distance > _PURSUE_BEYOND_REACH_SHARE * reach_cells else NONE)
    victim = opponent if distance <= reach_cells else choose_defender(siege, enemy, reach_cells)
    acted_last_tick = last_action_tick == siege.world.tick - 1
    if victim != NONE:
        strike_unit(siege, enemy, victim)
    elif idle_seconds > _CROWDED_OUT_SECONDS or acted_last_tick:
        # Striking a wall resets the idle time, so `acted_last_tick` is what keeps the enemy at it.
        try_strike_anything_in_reach(siege, enemy)
    return NONE


@helper
def update_reposition(siege: SiegeState, enemy: int) -> int:
    """Circle the opponent to get behind it. A predictable enemy then marches on, and does not attack."""
    if not keep_opponent(siege, enemy):
        return Signal.LOST_OPPONENT.value
    bearing = bearing_from_opponent(siege, enemy)
    change = bearing - siege.combat.flank_start_radians[enemy]
    radians_circled = abs((change + math.pi) % (2 * math.pi) - math.pi)
    if radians_circled >= _FLANK_RADIANS or seconds_in_state(siege, enemy) > _MAX_FLANK_SECONDS:
        return _give_up(siege, enemy) if siege.decisions.predictable else Signal.FLANKED.value
    bodies = siege.bodies
    opponent = siege.combat.opponent[enemy]
    distance = distance_to_unit(siege, enemy, opponent)
    lead_radians = min(_LEAD_RADIANS + _LEAD_RADIANS_PER_CELL * distance, _MAX_LEAD_RADIANS)
    target_bearing = bearing - siege.decisions.side[enemy] * lead_radians
    bodies.target_x[enemy] = bodies.x[opponent] + _FLANK_RADIUS_CELLS * math.cos(target_bearing)
    bodies.target_y[enemy] = bodies.y[opponent] + _FLANK_RADIUS_CELLS * math.sin(target_bearing)
    return NONE


@helper
def update_retreat(siege: SiegeState, enemy: int) -> int:
    """Run towards the camp. A hurt enemy keeps going until no defender or cannon threatens it, or time runs out."""
    bodies = siege.bodies
    threat = choose_defender(siege, enemy, _SAFE_DISTANCE_CELLS)
    follow_requested_path(siege, enemy)
    if threat == NONE:
        bodies.weights[enemy, FLEE] = 0.0
    else:
        bodies.weights[enemy, FLEE] = _FLEE_WEIGHT
        bodies.threat_x[enemy] = bodies.x[threat]
        bodies.threat_y[enemy] = bodies.y[threat]
    is_safe = threat == NONE and siege.danger[cell_of(siege, enemy)] == 0
    may_stop_early = is_safe or health(siege, enemy) >= _RESTED_HEALTH
    retreat_seconds = _MIN_RETREAT_SECONDS if may_stop_early else _MAX_RETREAT_SECONDS
    return Signal.SAFE.value if seconds_in_state(siege, enemy) >= retreat_seconds else NONE


@helper
def update_regroup(siege: SiegeState, enemy: int) -> int:
    """Heal, unless a defender comes near."""
    troops = siege.world.troops
    seconds = seconds_in_state(siege, enemy)
    if health(siege, enemy) < _RESTED_HEALTH and seconds < _MAX_HEALING_SECONDS:
        troops.hp[enemy] += troops.full_hp[enemy] * _HEALTH_REGAINED_PER_SECOND * SECONDS_PER_TICK
    elif seconds >= _MIN_REGROUP_SECONDS:
        return Signal.RESTED.value
    return Signal.SEES_OPPONENT.value if acquire_opponent(siege, enemy, BUSY_SIGHT_CELLS) else NONE
