"""What an enemy does on entering, in and on leaving each state. `engine.siege.transitions` has the transitions."""

import math

from engine.crowd.bodies import ARRIVE, FLEE, PATH, PURSUE, SEEK, WANDER, only_behaviour
from engine.crowd.chokepoints import release
from engine.crowd.decisions.state_machine import make_step_function
from engine.crowd.decisions.weighted_choice import LEFT, RIGHT, choose
from engine.crowd.wall_collision import centre_of, length_of
from engine.kernels import NONE, helper, inlined
from engine.scenario.model import TICKS_PER_SECOND
from engine.siege.state import (
    BREACHES,
    COMMANDER,
    TICK_S,
    SiegeState,
    can_walk_to,
    cell_of,
    gap,
    health,
    seconds_since,
    sees,
)
from engine.siege.systems.attacks import hit_fighter, hit_target, nearest_target_in_reach, wall_nearby, way_to_target
from engine.siege.systems.marching import cells_away, march
from engine.siege.systems.path_requests import follow_requested_path, halt, request_path
from engine.siege.transitions import Enemy, Signal
from engine.sim.site import stands

_CHALLENGE_CELLS = 2.5
"""One that is busy at a wall, or resting, notices only defenders this near."""
_CALL_CELLS = 2.0
"""How much farther it sees a defender whom a comrade has spotted, if targets are shared."""
_AT_STAND_CELLS = 1.8
_LEFT_TARGET_CELLS = 3.6
_SAP_QUEUE = 3
_SAP_CELLS = 3
_WIDEN_S = 12.0
_CHASE_S = 3.5
_CALM_S = 2.0
_FLANK_CELLS = 1.9
_FLANK_RADIANS = 2.0
_FLANK_S = 2.2
_SHORTEST_RETREAT_S = 1.5
_LONGEST_RETREAT_S = 6.0
_SAFE_CELLS = 6.0
_REST_S = 1.5
_RESTED_SHARE = 0.6
_HEALING_A_S = 0.15


@helper
def _spot(siege: SiegeState, unit: int, cells: float) -> int:
    """The nearest defender in sight. With shared targets, the best prize among those whom anyone has just seen."""
    chosen = NONE
    least = math.inf
    sharing = siege.terms.shares_targets
    for defender in range(siege.first_attacker):
        called = sharing and siege.world.tick - siege.spotted[defender] <= 1
        if sees(siege, unit, defender, cells + _CALL_CELLS * called * (cells > _CHALLENGE_CELLS)):
            away = gap(siege, unit, defender)
            siege.spotted[defender] = siege.world.tick if away <= cells else siege.spotted[defender]
            worth = siege.terms.commander_worth if defender == COMMANDER else 1.0
            rank = siege.world.troops.hp[defender] / worth + 10 * away if sharing else away
            if rank < least:
                chosen = defender
                least = rank
    return chosen


@helper
def _notices(siege: SiegeState, unit: int, cells: float) -> bool:
    if siege.world.tick < siege.fighters.calm_until[unit]:
        return False
    siege.fighters.foe[unit] = _spot(siege, unit, cells)
    return siege.fighters.foe[unit] != NONE


@helper
def _keeps_foe(siege: SiegeState, unit: int) -> bool:
    """If the foe has fallen or is out of sight, shared targets name the next. Without them it must react afresh."""
    if not sees(siege, unit, siege.fighters.foe[unit], siege.terms.sight_cells + _CALL_CELLS):
        siege.fighters.foe[unit] = _spot(siege, unit, siege.terms.sight_cells) if siege.terms.shares_targets else NONE
    return siege.fighters.foe[unit] != NONE


@inlined
def _is_hurt(siege: SiegeState, unit: int) -> bool:
    return health(siege, unit) < siege.terms.retreat_below and not siege.fighters.rallied[unit]


@inlined
def _seconds_in_state(siege: SiegeState, unit: int) -> float:
    return siege.enemies.ticks[unit] * TICK_S


@inlined
def _give_up(siege: SiegeState, unit: int) -> int:
    siege.fighters.calm_until[unit] = siege.world.tick + int(_CALM_S * TICKS_PER_SECOND)
    return Signal.LOST_FOE.value


@inlined
def _bearing(siege: SiegeState, unit: int) -> float:
    """Of a unit from its foe."""
    bodies = siege.bodies
    foe = siege.fighters.foe[unit]
    return math.atan2(bodies.y[unit] - bodies.y[foe], bodies.x[unit] - bodies.x[foe])


@helper
def _turns_sapper(siege: SiegeState, unit: int) -> bool:
    """With shared targets, nobody stands in a long queue at a breach: it sets about the nearest wall instead."""
    gates = siege.gates
    marches = siege.marches
    booked = siege.gates.choice[unit]
    if not siege.terms.shares_targets or booked == NONE or (siege.world.tick + unit) % 6:
        return False
    crowded = gates.barrier[booked] == BREACHES and gates.queue[booked] > _SAP_QUEUE
    held_up = siege.bodies.waiting[unit] or siege.bodies.stalled_s[unit] > 0.4
    wall = wall_nearby(siege, unit, _SAP_CELLS) if crowded and held_up else NONE
    if wall != NONE:
        marches.objective[unit], marches.stand[unit], marches.sapping[unit] = wall, cell_of(siege, unit), True
    return wall != NONE


@helper
def _march(siege: SiegeState, unit: int) -> int:
    if _notices(siege, unit, siege.terms.sight_cells):
        return Signal.SEES_FOE.value
    march(siege, unit)
    if _turns_sapper(siege, unit):
        return Signal.AT_TARGET.value
    marches = siege.marches
    site = siege.world.site
    if not stands(site, marches.objective[unit]):
        beside = nearest_target_in_reach(siege, unit) if siege.path_requests.goal[unit] == NONE else NONE
        if beside != NONE and not (marches.has_order[unit] or marches.wants_route[unit]):
            marches.objective[unit], marches.stand[unit] = beside, cell_of(siege, unit)
        return NONE
    x, y = centre_of(site.graph, marches.stand[unit])
    near = cells_away(siege, unit, marches.stand[unit]) <= _AT_STAND_CELLS and can_walk_to(siege, unit, x, y)
    return Signal.AT_TARGET.value if near else NONE


@helper
def _decide(siege: SiegeState, unit: int) -> int:
    if not _keeps_foe(siege, unit):
        return Signal.LOST_FOE.value
    shares = health(siege, unit), health(siege, COMMANDER)
    choice = choose(siege.decisions, siege.random, unit, siege.enemies.ticks[unit], shares)
    return NONE if choice == NONE else Signal.CHOSE_ATTACK.value + choice


@helper
def _attack(siege: SiegeState, unit: int) -> int:
    fighters = siege.fighters
    reach = siege.terms.sword_cells
    if not _keeps_foe(siege, unit):
        return Signal.LOST_FOE.value
    if seconds_since(siege, fighters.contact_tick[unit]) > _CHASE_S:
        return _give_up(siege, unit)
    victim = fighters.foe[unit] if gap(siege, unit, fighters.foe[unit]) <= reach else _spot(siege, unit, reach)
    siege.bodies.quarry[unit] = fighters.foe[unit]
    only_behaviour(siege.bodies, unit, PURSUE if gap(siege, unit, fighters.foe[unit]) > 0.8 * reach else NONE)
    if victim != NONE:
        hit_fighter(siege, unit, victim, True)
    elif seconds_since(siege, fighters.contact_tick[unit]) > 1 or fighters.contact_tick[unit] == siege.world.tick - 1:
        _widens_breach(siege, unit, False)
    return NONE


@helper
def _reposition(siege: SiegeState, unit: int) -> int:
    """Circle the foe, to come at its back. By the fixed rules it then passes on, and never commits."""
    if not _keeps_foe(siege, unit):
        return Signal.LOST_FOE.value
    bodies = siege.bodies
    foe = siege.fighters.foe[unit]
    bearing = _bearing(siege, unit)
    turned = abs((bearing - siege.fighters.swept[unit] + math.pi) % (2 * math.pi) - math.pi)
    if turned >= _FLANK_RADIANS or _seconds_in_state(siege, unit) > _FLANK_S:
        return _give_up(siege, unit) if siege.decisions.predictable else Signal.FLANKED.value
    ahead = bearing - siege.decisions.side[unit] * min(0.7 + 0.2 * gap(siege, unit, foe), 1.6)
    bodies.target_x[unit] = bodies.x[foe] + _FLANK_CELLS * math.cos(ahead)
    bodies.target_y[unit] = bodies.y[foe] + _FLANK_CELLS * math.sin(ahead)
    return NONE


@helper
def _retreat(siege: SiegeState, unit: int) -> int:
    bodies = siege.bodies
    seconds = _seconds_in_state(siege, unit)
    threat = _spot(siege, unit, _SAFE_CELLS)
    follow_requested_path(siege, unit)
    bodies.weights[unit, FLEE] = 0.0 if threat == NONE else 0.6
    if threat != NONE:
        bodies.threat_x[unit], bodies.threat_y[unit] = bodies.x[threat], bodies.y[threat]
    safe = threat == NONE and siege.danger[cell_of(siege, unit)] == 0
    enough = safe or health(siege, unit) >= _RESTED_SHARE
    return Signal.SAFE.value if seconds >= (_SHORTEST_RETREAT_S if enough else _LONGEST_RETREAT_S) else NONE


@helper
def _regroup(siege: SiegeState, unit: int) -> int:
    """Mill about out of harm's way, and bind wounds."""
    seconds = _seconds_in_state(siege, unit)
    if health(siege, unit) < _RESTED_SHARE and seconds < _RESTED_SHARE / _HEALING_A_S:
        siege.world.troops.hp[unit] += siege.world.troops.full_hp[unit] * _HEALING_A_S * TICK_S
    elif seconds >= _REST_S:
        return Signal.RESTED.value
    return Signal.SEES_FOE.value if _notices(siege, unit, _CHALLENGE_CELLS) else NONE


@helper
def _widens_breach(siege: SiegeState, unit: int, begun_only: bool) -> bool:
    """With shared targets, one that is crowded out takes the next wall along."""
    beside = nearest_target_in_reach(siege, unit) if siege.terms.shares_targets else NONE
    site = siege.world.site
    if beside == NONE or (begun_only and (site.building_at[beside] != NONE or not site.damaged[beside])):
        return False
    return hit_target(siege, unit, beside)


@helper
def _besiege(siege: SiegeState, unit: int) -> int:
    """It needs its reaction time to set to work, and again to see that the work is done."""
    if _notices(siege, unit, _CHALLENGE_CELLS):
        return Signal.SEES_FOE.value
    bodies = siege.bodies
    target = siege.marches.besieged[unit]
    reaction_ticks = siege.decisions.reaction_ticks
    idle_ticks = siege.world.tick - siege.fighters.contact_tick[unit]
    if not stands(siege.world.site, target):
        busy = _seconds_in_state(siege, unit) < _WIDEN_S and _widens_breach(siege, unit, True)
        return NONE if busy or idle_ticks < reaction_ticks else Signal.TARGET_GONE.value
    if siege.marches.sapping[unit] and _seconds_in_state(siege, unit) > _WIDEN_S:
        return Signal.TARGET_GONE.value
    if (
        target != siege.marches.objective[unit]
        or cells_away(siege, unit, siege.marches.stand[unit]) > _LEFT_TARGET_CELLS
    ):
        return Signal.TARGET_GONE.value
    dx, dy = way_to_target(siege, unit, target)
    share = max(1 - 0.5 / max(length_of(dx, dy), 1e-9), 0.0)
    bodies.target_x[unit], bodies.target_y[unit] = bodies.x[unit] + dx * share, bodies.y[unit] + dy * share
    if (
        siege.enemies.ticks[unit] < reaction_ticks
        or hit_target(siege, unit, target)
        or _widens_breach(siege, unit, False)
    ):
        return NONE
    return Signal.TARGET_GONE.value if idle_ticks * TICK_S > _CHASE_S else NONE


@helper
def _update(siege: SiegeState, unit: int, state: int) -> int:
    if state == Enemy.RETREAT.value:
        return _retreat(siege, unit)
    if state == Enemy.REGROUP.value:
        return _regroup(siege, unit)
    if _is_hurt(siege, unit):
        return Signal.HURT.value
    if state == Enemy.MARCH.value:
        return _march(siege, unit)
    if state == Enemy.DECIDE.value:
        return _decide(siege, unit)
    if state == Enemy.ATTACK.value:
        return _attack(siege, unit)
    return _reposition(siege, unit) if state == Enemy.REPOSITION.value else _besiege(siege, unit)


@helper
def _enter(siege: SiegeState, unit: int, state: int) -> None:
    bodies = siege.bodies
    fighters = siege.fighters
    only_behaviour(bodies, unit, NONE)
    fighters.contact_tick[unit] = siege.world.tick
    if state == Enemy.MARCH.value:
        bodies.weights[unit, PATH] = 1.0
        fighters.foe[unit] = NONE
        siege.marches.objective[unit] = NONE
        siege.marches.wants_route[unit] = True
        siege.marches.busy_tick[unit] = siege.world.tick
    elif state == Enemy.REPOSITION.value:
        bodies.weights[unit, SEEK], fighters.swept[unit] = 1.0, _bearing(siege, unit)
        if siege.terms.pincers and not siege.decisions.predictable:
            siege.decisions.side[unit] = LEFT if siege.flankers % 2 else RIGHT
        siege.flankers += 1
    elif state == Enemy.RETREAT.value:
        bodies.weights[unit, PATH] = 1.0
        bodies.flee_radius_cells[unit] = 3.0
        siege.marches.behind[unit] = NONE
        fighters.rallied[unit] |= health(siege, unit) < siege.terms.retreat_below
        request_path(siege, unit, fighters.home[unit])
    elif state == Enemy.REGROUP.value:
        bodies.weights[unit, WANDER] = 1.0
        bodies.speed[unit] = 0.35 * siege.world.troops.speed[unit]
    elif state == Enemy.BESIEGE.value:
        siege.marches.besieged[unit] = siege.marches.objective[unit]
        bodies.weights[unit, ARRIVE] = 1.0
        bodies.target_x[unit], bodies.target_y[unit] = bodies.x[unit], bodies.y[unit]


@helper
def _leave(siege: SiegeState, unit: int, state: int) -> None:
    if state == Enemy.MARCH.value:
        release(siege.gates, siege.bodies, unit)
    elif state == Enemy.REGROUP.value:
        siege.bodies.speed[unit] = siege.world.troops.speed[unit]
    elif state == Enemy.BESIEGE.value:
        siege.marches.sapping[unit] = False
    halt(siege, unit)


step_enemy = make_step_function(_enter, _update, _leave)
