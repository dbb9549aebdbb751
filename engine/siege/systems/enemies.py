"""What an enemy does on entering, in and on leaving each state. `engine.siege.transitions` has the transitions."""

import math

from engine.crowd.bodies import ARRIVE, FLEE, PATH, PURSUE, SEEK, WANDER, only_behaviour
from engine.crowd.chokepoints import release
from engine.crowd.decisions.state_machine import stepper
from engine.crowd.decisions.weighted_choice import LEFT, RIGHT, choose
from engine.crowd.wall_collision import centre_of, length_of
from engine.kernels import NONE, helper, inlined
from engine.scenario.model import TICKS_PER_SECOND
from engine.siege.state import BREACHES, TICK_S, SiegeState, can_walk_to, cell_of, gap, health, seconds_since, sees
from engine.siege.systems.attacks import hit_fighter, hit_target, target_in_reach, wall_nearby, way_to_target
from engine.siege.systems.marching import cells_away, hand_back, march, read_order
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
def _spot(field: SiegeState, unit: int, cells: float) -> int:
    """The nearest defender in sight. With shared targets, the best prize among those whom anyone has just seen."""
    chosen = NONE
    least = math.inf
    sharing = field.terms.shares_targets
    for defender in range(field.commander, len(field.spotted)):
        called = sharing and field.world.tick - field.spotted[defender] <= 1
        if sees(field, unit, defender, cells + _CALL_CELLS * called * (cells > _CHALLENGE_CELLS)):
            away = gap(field, unit, defender)
            field.spotted[defender] = field.world.tick if away <= cells else field.spotted[defender]
            worth = field.terms.commander_worth if defender == field.commander else 1.0
            rank = field.fighters.hp[defender] / worth + 10 * away if sharing else away
            if rank < least:
                chosen = defender
                least = rank
    return chosen


@helper
def _notices(field: SiegeState, unit: int, cells: float) -> bool:
    if field.world.tick < field.fighters.calm_until[unit]:
        return False
    field.fighters.foe[unit] = _spot(field, unit, cells)
    return field.fighters.foe[unit] != NONE


@helper
def _keeps_foe(field: SiegeState, unit: int) -> bool:
    """If the foe has fallen or is out of sight, shared targets name the next. Without them it must react afresh."""
    if not sees(field, unit, field.fighters.foe[unit], field.terms.sight_cells + _CALL_CELLS):
        field.fighters.foe[unit] = _spot(field, unit, field.terms.sight_cells) if field.terms.shares_targets else NONE
    return field.fighters.foe[unit] != NONE


@inlined
def _is_hurt(field: SiegeState, unit: int) -> bool:
    return health(field, unit) < field.terms.retreat_below and not field.fighters.rallied[unit]


@inlined
def _seconds_in_state(field: SiegeState, unit: int) -> float:
    return field.enemies.ticks[unit] * TICK_S


@inlined
def _give_up(field: SiegeState, unit: int) -> int:
    field.fighters.calm_until[unit] = field.world.tick + int(_CALM_S * TICKS_PER_SECOND)
    return Signal.LOST_FOE.value


@inlined
def _bearing(field: SiegeState, unit: int) -> float:
    """Of a unit from its foe."""
    bodies = field.bodies
    foe = field.fighters.foe[unit]
    return math.atan2(bodies.y[unit] - bodies.y[foe], bodies.x[unit] - bodies.x[foe])


@helper
def _turns_sapper(field: SiegeState, unit: int) -> bool:
    """With shared targets, nobody stands in a long queue at a breach: it sets about the nearest wall instead."""
    gates = field.gates
    marches = field.marches
    booked = field.gates.choice[unit]
    if not field.terms.shares_targets or booked == NONE or (field.world.tick + unit) % 6:
        return False
    crowded = gates.barrier[booked] == BREACHES and gates.queue[booked] > _SAP_QUEUE
    held_up = field.bodies.waiting[unit] or field.bodies.stalled_s[unit] > 0.4
    wall = wall_nearby(field, unit, _SAP_CELLS) if crowded and held_up else NONE
    if wall != NONE:
        marches.objective[unit], marches.stand[unit], marches.sapping[unit] = wall, cell_of(field, unit), True
    return wall != NONE


@helper
def _march(field: SiegeState, unit: int) -> int:
    if _notices(field, unit, field.terms.sight_cells):
        return Signal.SEES_FOE.value
    march(field, unit)
    if _turns_sapper(field, unit):
        return Signal.AT_TARGET.value
    marches = field.marches
    site = field.world.site
    if not stands(site, marches.objective[unit]):
        beside = target_in_reach(field, unit) if field.path_requests.goal[unit] == NONE else NONE
        if beside != NONE and marches.target[unit] == NONE:  # it has no order, and its own way has ended here
            marches.objective[unit], marches.stand[unit] = beside, cell_of(field, unit)
        return NONE
    x, y = centre_of(site.graph, marches.stand[unit])
    near = cells_away(field, unit, marches.stand[unit]) <= _AT_STAND_CELLS and can_walk_to(field, unit, x, y)
    return Signal.AT_TARGET.value if near else NONE


@helper
def _decide(field: SiegeState, unit: int) -> int:
    if not _keeps_foe(field, unit):
        return Signal.LOST_FOE.value
    shares = health(field, unit), health(field, field.commander)
    choice = choose(field.decisions, field.world.random, unit, field.enemies.ticks[unit], shares)
    return NONE if choice == NONE else Signal.CHOSE_ATTACK.value + choice


@helper
def _attack(field: SiegeState, unit: int) -> int:
    fighters = field.fighters
    reach = field.terms.sword_cells
    if not _keeps_foe(field, unit):
        return Signal.LOST_FOE.value
    if seconds_since(field, fighters.contact_tick[unit]) > _CHASE_S:
        return _give_up(field, unit)
    victim = fighters.foe[unit] if gap(field, unit, fighters.foe[unit]) <= reach else _spot(field, unit, reach)
    field.bodies.quarry[unit] = fighters.foe[unit]
    only_behaviour(field.bodies, unit, PURSUE if gap(field, unit, fighters.foe[unit]) > 0.8 * reach else NONE)
    if victim != NONE:
        hit_fighter(field, unit, victim, True)
    elif seconds_since(field, fighters.contact_tick[unit]) > 1 or fighters.contact_tick[unit] == field.world.tick - 1:
        _widens_breach(field, unit, False)
    return NONE


@helper
def _reposition(field: SiegeState, unit: int) -> int:
    """Circle the foe, to come at its back. By the fixed rules it then passes on, and never commits."""
    if not _keeps_foe(field, unit):
        return Signal.LOST_FOE.value
    bodies = field.bodies
    foe = field.fighters.foe[unit]
    bearing = _bearing(field, unit)
    turned = abs((bearing - field.fighters.swept[unit] + math.pi) % (2 * math.pi) - math.pi)
    if turned >= _FLANK_RADIANS or _seconds_in_state(field, unit) > _FLANK_S:
        return _give_up(field, unit) if field.decisions.predictable else Signal.FLANKED.value
    ahead = bearing - field.decisions.side[unit] * min(0.7 + 0.2 * gap(field, unit, foe), 1.6)
    bodies.target_x[unit] = bodies.x[foe] + _FLANK_CELLS * math.cos(ahead)
    bodies.target_y[unit] = bodies.y[foe] + _FLANK_CELLS * math.sin(ahead)
    return NONE


@helper
def _retreat(field: SiegeState, unit: int) -> int:
    bodies = field.bodies
    seconds = _seconds_in_state(field, unit)
    threat = _spot(field, unit, _SAFE_CELLS)
    follow_requested_path(field, unit)
    bodies.weights[unit, FLEE] = 0.0 if threat == NONE else 0.6
    if threat != NONE:
        bodies.threat_x[unit], bodies.threat_y[unit] = bodies.x[threat], bodies.y[threat]
    safe = threat == NONE and field.danger[cell_of(field, unit)] == 0
    enough = safe or health(field, unit) >= _RESTED_SHARE
    return Signal.SAFE.value if seconds >= (_SHORTEST_RETREAT_S if enough else _LONGEST_RETREAT_S) else NONE


@helper
def _regroup(field: SiegeState, unit: int) -> int:
    """Mill about out of harm's way, and bind wounds."""
    fighters = field.fighters
    seconds = _seconds_in_state(field, unit)
    if health(field, unit) < _RESTED_SHARE and seconds < _RESTED_SHARE / _HEALING_A_S:
        fighters.hp[unit] = field.world.troops.hp[unit] = (
            fighters.hp[unit] + fighters.full_hp[unit] * _HEALING_A_S * TICK_S
        )
    elif seconds >= _REST_S:
        return Signal.RESTED.value
    return Signal.SEES_FOE.value if _notices(field, unit, _CHALLENGE_CELLS) else NONE


@helper
def _widens_breach(field: SiegeState, unit: int, begun_only: bool) -> bool:
    """With shared targets, one that is crowded out takes the next wall along."""
    beside = target_in_reach(field, unit) if field.terms.shares_targets else NONE
    site = field.world.site
    if beside == NONE or (begun_only and (site.building_at[beside] != NONE or not site.damaged[beside])):
        return False
    return hit_target(field, unit, beside)


@helper
def _besiege(field: SiegeState, unit: int) -> int:
    """It needs its reaction time to set to work, and again to see that the work is done."""
    if _notices(field, unit, _CHALLENGE_CELLS):
        return Signal.SEES_FOE.value
    bodies = field.bodies
    target = field.marches.objective[unit]
    reaction_ticks = field.decisions.reaction_ticks
    idle_ticks = field.world.tick - field.fighters.contact_tick[unit]
    if not stands(field.world.site, target):
        busy = _seconds_in_state(field, unit) < _WIDEN_S and _widens_breach(field, unit, True)
        return NONE if busy or idle_ticks < reaction_ticks else Signal.TARGET_GONE.value
    if not field.marches.sapping[unit] or _seconds_in_state(field, unit) > _WIDEN_S:
        read_order(field, unit, field.marches.sapping[unit])
    if (
        target != field.marches.objective[unit]
        or cells_away(field, unit, field.marches.stand[unit]) > _LEFT_TARGET_CELLS
    ):
        return Signal.TARGET_GONE.value
    dx, dy = way_to_target(field, unit, target)
    share = max(1 - 0.5 / max(length_of(dx, dy), 1e-9), 0.0)
    bodies.target_x[unit], bodies.target_y[unit] = bodies.x[unit] + dx * share, bodies.y[unit] + dy * share
    if (
        field.enemies.ticks[unit] < reaction_ticks
        or hit_target(field, unit, target)
        or _widens_breach(field, unit, False)
    ):
        return NONE
    return Signal.TARGET_GONE.value if idle_ticks * TICK_S > _CHASE_S else NONE


@helper
def _update(field: SiegeState, unit: int, state: int) -> int:
    if state == Enemy.RETREAT.value:
        return _retreat(field, unit)
    if state == Enemy.REGROUP.value:
        return _regroup(field, unit)
    if _is_hurt(field, unit):
        return Signal.HURT.value
    if state == Enemy.MARCH.value:
        return _march(field, unit)
    if state == Enemy.DECIDE.value:
        return _decide(field, unit)
    if state == Enemy.ATTACK.value:
        return _attack(field, unit)
    return _reposition(field, unit) if state == Enemy.REPOSITION.value else _besiege(field, unit)


@helper
def _enter(field: SiegeState, unit: int, state: int) -> None:
    bodies = field.bodies
    fighters = field.fighters
    only_behaviour(bodies, unit, NONE)
    fighters.contact_tick[unit] = field.world.tick
    if state == Enemy.MARCH.value:
        bodies.weights[unit, PATH] = 1.0
        fighters.foe[unit] = NONE
        read_order(field, unit, True)
        if field.path_requests.goal[unit] != NONE:
            hand_back(field, unit)
    elif state == Enemy.REPOSITION.value:
        bodies.weights[unit, SEEK], fighters.swept[unit] = 1.0, _bearing(field, unit)
        if field.terms.pincers and not field.decisions.predictable:
            field.decisions.side[unit] = LEFT if field.flankers % 2 else RIGHT
        field.flankers += 1
    elif state == Enemy.RETREAT.value:
        bodies.weights[unit, PATH] = 1.0
        bodies.wary_cells[unit] = 3.0
        field.marches.behind[unit] = NONE
        fighters.rallied[unit] |= health(field, unit) < field.terms.retreat_below
        request_path(field, unit, fighters.home[unit])
    elif state == Enemy.REGROUP.value:
        bodies.weights[unit, WANDER] = 1.0
        bodies.speed[unit] = 0.35 * field.world.troops.speed[unit]
    elif state == Enemy.BESIEGE.value:
        bodies.weights[unit, ARRIVE] = 1.0
        bodies.target_x[unit], bodies.target_y[unit] = bodies.x[unit], bodies.y[unit]


@helper
def _leave(field: SiegeState, unit: int, state: int) -> None:
    if state == Enemy.MARCH.value:
        release(field.gates, field.bodies, unit)
    elif state == Enemy.REGROUP.value:
        field.bodies.speed[unit] = field.world.troops.speed[unit]
    field.marches.sapping[unit] = False
    halt(field, unit)


step_enemy = stepper(_enter, _update, _leave)
