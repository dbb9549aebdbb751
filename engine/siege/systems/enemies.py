"""The enemies' state machine: what happens on entering and leaving each state, and which update runs in it.

`engine.siege.transitions` has the transitions. The updates are in `besieging` and `melee`.
"""

from engine.crowd.bodies import ARRIVE, PATH, SEEK, WANDER, only_behaviour
from engine.crowd.chokepoints import release
from engine.crowd.decisions.state_machine import make_step_function
from engine.crowd.decisions.weighted_choice import LEFT, RIGHT
from engine.kernels import NONE, helper, inlined
from engine.siege.state import SiegeState, health
from engine.siege.systems.besieging import update_besiege, update_march
from engine.siege.systems.melee import (
    bearing_from_opponent,
    update_attack,
    update_decide,
    update_regroup,
    update_reposition,
    update_retreat,
)
from engine.siege.systems.path_requests import request_path, stop_walking
from engine.siege.transitions import Enemy, Signal

_FLEE_RADIUS_CELLS = 3.0
_REGROUP_SPEED_SHARE = 0.35


@inlined
def _is_badly_hurt(siege: SiegeState, enemy: int) -> bool:
    return health(siege, enemy) < siege.settings.retreat_below_health


@helper
def _update(siege: SiegeState, enemy: int, state: int) -> int:
    if state == Enemy.RETREAT.value:
        return update_retreat(siege, enemy)
    if state == Enemy.REGROUP.value:
        return update_regroup(siege, enemy)
    may_retreat = siege.traits.retreats[siege.world.troops.type[enemy]] and not siege.combat.has_retreated_hurt[enemy]
    if may_retreat and _is_badly_hurt(siege, enemy):
        return Signal.HURT.value
    if state == Enemy.MARCH.value:
        return update_march(siege, enemy)
    if state == Enemy.DECIDE.value:
        return update_decide(siege, enemy)
    if state == Enemy.ATTACK.value:
        return update_attack(siege, enemy)
    if state == Enemy.REPOSITION.value:
        return update_reposition(siege, enemy)
    return update_besiege(siege, enemy)


@helper
def _enter(siege: SiegeState, enemy: int, state: int) -> None:
    bodies = siege.bodies
    combat = siege.combat
    march = siege.march
    only_behaviour(bodies, enemy, NONE)
    combat.last_action_tick[enemy] = siege.world.tick
    if state == Enemy.MARCH.value:
        bodies.weights[enemy, PATH] = 1.0
        combat.opponent[enemy] = NONE
        march.target[enemy] = NONE
        march.needs_route[enemy] = True
        march.idle_timer_tick[enemy] = siege.world.tick
    elif state == Enemy.REPOSITION.value:
        bodies.weights[enemy, SEEK] = 1.0
        combat.flank_start_radians[enemy] = bearing_from_opponent(siege, enemy)
        if siege.settings.uses_pincers and not siege.decisions.predictable:
            siege.decisions.side[enemy] = LEFT if siege.flanks_started % 2 else RIGHT
        siege.flanks_started += 1
    elif state == Enemy.RETREAT.value:
        bodies.weights[enemy, PATH] = 1.0
        bodies.flee_radius_cells[enemy] = _FLEE_RADIUS_CELLS
        march.last_barrier[enemy] = NONE
        if _is_badly_hurt(siege, enemy):
            combat.has_retreated_hurt[enemy] = True
        request_path(siege, enemy, combat.home_cell[enemy])
    elif state == Enemy.REGROUP.value:
        bodies.weights[enemy, WANDER] = 1.0
        bodies.speed[enemy] = _REGROUP_SPEED_SHARE * siege.world.troops.speed[enemy]
    elif state == Enemy.BESIEGE.value:
        march.besieged_target[enemy] = march.target[enemy]
        bodies.weights[enemy, ARRIVE] = 1.0
        bodies.target_x[enemy] = bodies.x[enemy]
        bodies.target_y[enemy] = bodies.y[enemy]


@helper
def _leave(siege: SiegeState, enemy: int, state: int) -> None:
    if state == Enemy.MARCH.value:
        release(siege.chokepoints, siege.bodies, enemy)
    elif state == Enemy.REGROUP.value:
        siege.bodies.speed[enemy] = siege.world.troops.speed[enemy]
    elif state == Enemy.BESIEGE.value:
        siege.march.is_making_breach[enemy] = False
    stop_walking(siege, enemy)


step_enemy = make_step_function(_enter, _update, _leave)
