"""The Commander's behaviour, and the allies' state machine. `engine.siege.transitions` has its transitions."""

from engine.crowd.bodies import EVADE, PATH, PURSUE, only_behaviour
from engine.crowd.decisions.state_machine import make_step_function
from engine.crowd.formations import join_formation
from engine.crowd.neighbours import nearest_body
from engine.kernels import NONE, helper, inlined
from engine.siege.state import (
    COMMANDER,
    FIRST_ALLY,
    SiegeState,
    can_see,
    cell_of,
    current_speed,
    distance_to_cell,
    distance_to_unit,
    health,
    is_due,
    is_guarding,
)
from engine.siege.systems.attacks import shoot_unit, strike_unit
from engine.siege.systems.path_requests import follow_requested_path, has_path_request, request_path, stop_walking
from engine.siege.transitions import Ally, Signal
from engine.sim.unit_table import ATTACKERS

_COMMANDER_EXTRA_REACH_CELLS = 0.2
"""With this, he can strike any enemy that can strike him."""

# Following and guarding. An ally's post is the Commander, or its own cell beside the base when the allies guard.
_FORMATION_SPACING_CELLS = 1.05
_FORMATION_SIGHT_CELLS = 12.0
_FORMATION_BLIND_CELLS = 5.0
"""An ally keeps its slot within the first distance if it sees the Commander, and within the second even if not."""
_FOLLOW_REPATH_TICKS = 15
_GUARD_REPATH_TICKS = 30
_GUARD_TOLERANCE_CELLS = 1.5

# Fighting
_ENGAGE_RADIUS_CELLS = 4.2
_LEASH_CELLS = 5.5
"""An ally starts a fight only within the first distance of its post, and breaks it off beyond the second."""
_APPROACH_CELLS = 1.5
"""An ally walks towards an enemy that is at most this far out of range."""
_EVADE_BELOW_HEALTH = 0.4
_EVADE_RADIUS_CELLS = 2.0
_MAX_SHOOTING_SPEED_CELLS_PER_S = 1.5


@inlined
def _nearest_enemy(siege: SiegeState, unit: int, range_cells: float) -> int:
    bodies = siege.bodies
    return nearest_body(bodies, bodies.x[unit], bodies.y[unit], range_cells, ATTACKERS, siege.scratch_units)


@helper
def step_commander(siege: SiegeState) -> None:
    """Walk where the player has said, and strike an enemy in reach. While he stands, nobody can push him."""
    opponent = siege.combat.opponent
    reach_cells = siege.settings.melee_range_cells + _COMMANDER_EXTRA_REACH_CELLS
    is_walking = follow_requested_path(siege, COMMANDER)
    siege.bodies.anchored[COMMANDER] = not is_walking
    if not can_see(siege, COMMANDER, opponent[COMMANDER], reach_cells):
        opponent[COMMANDER] = _nearest_enemy(siege, COMMANDER, reach_cells)
    if can_see(siege, COMMANDER, opponent[COMMANDER], reach_cells):
        strike_unit(siege, COMMANDER, opponent[COMMANDER])


@helper
def _distance_from_post(siege: SiegeState, ally: int) -> float:
    if is_guarding(siege):
        return distance_to_cell(siege, ally, siege.combat.home_cell[ally])
    return distance_to_unit(siege, ally, COMMANDER)


@helper
def _acquire_opponent(siege: SiegeState, ally: int) -> bool:
    """Make the nearest enemy the ally's opponent, and return whether the ally can fight it.

    Arrows fly over walls, but an ally approaches only an enemy that it can walk straight to.
    """
    range_cells = siege.world.troops.range[ally]
    opponent = _nearest_enemy(siege, ally, range_cells + _APPROACH_CELLS)
    siege.combat.opponent[ally] = opponent
    is_in_range = distance_to_unit(siege, ally, opponent) <= range_cells
    return is_in_range or can_see(siege, ally, opponent, range_cells + _APPROACH_CELLS)


@helper
def take_formation_slot(siege: SiegeState, ally: int) -> None:
    """Put an ally in the formation. Only the living are counted, so the dead leave no gaps."""
    slot = 0
    living = 0
    for other in range(FIRST_ALLY, siege.first_attacker):
        if siege.bodies.active[other]:
            living += 1
            if other < ally:
                slot += 1
    join_formation(siege.bodies, ally, COMMANDER, siege.formation, slot, living, _FORMATION_SPACING_CELLS)


@helper
def _follow(siege: SiegeState, ally: int) -> None:
    """Keep a slot in the formation. An ally that has lost the Commander finds a path to him first."""
    has_request = has_path_request(siege, ally)
    is_close = not has_request and _distance_from_post(siege, ally) < _FORMATION_BLIND_CELLS
    if is_close or can_see(siege, ally, COMMANDER, _FORMATION_SIGHT_CELLS):
        if has_request:
            stop_walking(siege, ally)
        take_formation_slot(siege, ally)
        return
    is_walking = follow_requested_path(siege, ally)
    if not is_walking and is_due(siege, ally, _FOLLOW_REPATH_TICKS):
        only_behaviour(siege.bodies, ally, PATH)
        request_path(siege, ally, cell_of(siege, COMMANDER))


@helper
def _guard(siege: SiegeState, ally: int) -> None:
    """Walk to the guard cell, and go back to it if pushed away."""
    is_walking = follow_requested_path(siege, ally)
    is_away = _distance_from_post(siege, ally) > _GUARD_TOLERANCE_CELLS
    if not is_walking and is_away and is_due(siege, ally, _GUARD_REPATH_TICKS):
        request_path(siege, ally, siege.combat.home_cell[ally])


@helper
def _engage(siege: SiegeState, ally: int) -> None:
    """Get in range of the opponent and shoot. A badly hurt ally also backs away from it."""
    bodies = siege.bodies
    opponent = siege.combat.opponent[ally]
    is_in_range = distance_to_unit(siege, ally, opponent) <= siege.world.troops.range[ally]
    should_approach = not is_in_range and _distance_from_post(siege, ally) <= _ENGAGE_RADIUS_CELLS
    only_behaviour(bodies, ally, PURSUE if should_approach else NONE)
    bodies.quarry[ally] = opponent
    bodies.hunter[ally] = opponent
    bodies.weights[ally, EVADE] = 1.0 if health(siege, ally) < _EVADE_BELOW_HEALTH else 0.0
    if is_in_range and current_speed(siege, ally) <= _MAX_SHOOTING_SPEED_CELLS_PER_S:
        shoot_unit(siege, ally, opponent)


@helper
def _update(siege: SiegeState, ally: int, state: int) -> int:
    order_signal = Signal.ORDERED_TO_GUARD.value if is_guarding(siege) else Signal.ORDERED_TO_FOLLOW.value
    is_post_moving = not is_guarding(siege) and has_path_request(siege, COMMANDER)
    if state == Ally.ENGAGE.value:
        must_return = is_post_moving or _distance_from_post(siege, ally) > _LEASH_CELLS
        if must_return or not _acquire_opponent(siege, ally):
            return order_signal
        _engage(siege, ally)
        return NONE
    ordered_state = Ally.GUARD.value if is_guarding(siege) else Ally.FOLLOW.value
    if state != ordered_state:
        return order_signal
    if is_guarding(siege):
        _guard(siege, ally)
    else:
        _follow(siege, ally)
    may_engage = not is_post_moving and _distance_from_post(siege, ally) <= _ENGAGE_RADIUS_CELLS
    if may_engage and _acquire_opponent(siege, ally):
        return Signal.SEES_OPPONENT.value
    return NONE


@helper
def _enter(siege: SiegeState, ally: int, state: int) -> None:
    siege.bodies.flee_radius_cells[ally] = _EVADE_RADIUS_CELLS
    if state == Ally.GUARD.value:
        only_behaviour(siege.bodies, ally, PATH)
        request_path(siege, ally, siege.combat.home_cell[ally])
    else:
        only_behaviour(siege.bodies, ally, NONE)


@helper
def _leave(siege: SiegeState, ally: int, state: int) -> None:
    stop_walking(siege, ally)
    if state == Ally.ENGAGE.value:
        siege.combat.opponent[ally] = NONE


step_ally = make_step_function(_enter, _update, _leave)
