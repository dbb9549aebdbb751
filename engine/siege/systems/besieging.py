"""The enemy states that deal with walls and buildings: MARCH and BESIEGE. Each update returns a signal, or NONE."""

from engine.crowd.wall_collision import centre_of, length_of
from engine.kernels import NONE, helper, inlined
from engine.siege.state import (
    MIN_DISTANCE_CELLS,
    SECONDS_PER_TICK,
    WALL_BARRIER,
    SiegeState,
    cell_of,
    distance_to_cell,
    has_clear_line,
    is_due,
    is_shooter,
    seconds_in_state,
)
from engine.siege.systems.attacks import (
    can_shoot_target,
    nearest_building_in_range,
    nearest_target_in_reach,
    nearest_visible_wall,
    offset_to_target,
    try_strike_target,
)
from engine.siege.systems.marching import follow_route
from engine.siege.systems.path_requests import has_path_request
from engine.siege.systems.perception import BUSY_SIGHT_CELLS, acquire_opponent
from engine.siege.transitions import Signal
from engine.sim.site import stands

_START_BESIEGING_CELLS = 1.8
_STOP_BESIEGING_CELLS = 3.6
"""An enemy starts within the first distance of its attack cell, and stops if it is pushed beyond the second."""
_STAND_OFF_CELLS = 0.5
"""It steers to a point this far from its target."""
_INSIDE_RANGE_CELLS = 0.9
"""A shooter goes this much nearer than its range, so that a nudge does not put its target out of it."""
_GIVE_UP_SECONDS = 3.5
"""An enemy that has struck nothing for this long marches again."""

# Making and widening breaches, with shared targets
_MAX_BREACH_QUEUE = 3
_HELD_UP_SECONDS = 0.5
_NEW_BREACH_RANGE_CELLS = 3
_NEW_BREACH_CHECK_TICKS = 6
_MAX_WIDENING_SECONDS = 12.0
"""After this long in BESIEGE, an enemy leaves any wall that the planner did not choose."""


@inlined
def _is_held_up(siege: SiegeState, enemy: int) -> bool:
    """Whether an enemy is stuck in a crowd, or stands in a long queue at a breach."""
    chokepoints = siege.chokepoints
    reserved = chokepoints.choice[enemy]
    is_at_breach = reserved != NONE and chokepoints.barrier[reserved] == WALL_BARRIER
    is_queueing = is_at_breach and chokepoints.queue[reserved] > _MAX_BREACH_QUEUE and siege.bodies.waiting[enemy]
    return is_queueing or siege.bodies.held_s[enemy] > _HELD_UP_SECONDS


@helper
def _try_start_new_breach(siege: SiegeState, enemy: int) -> bool:
    """With shared targets, an enemy that is held up takes on a target of its own. Returns whether it did."""
    if not (siege.settings.shares_targets and is_due(siege, enemy, _NEW_BREACH_CHECK_TICKS)):
        return False
    if not _is_held_up(siege, enemy):
        return False
    target = nearest_building_in_range(siege, enemy)
    if target == NONE:
        target = nearest_visible_wall(siege, enemy, max(_NEW_BREACH_RANGE_CELLS, int(siege.world.troops.range[enemy])))
    if target == NONE:
        return False
    siege.march.target[enemy] = target
    siege.march.attack_cell[enemy] = cell_of(siege, enemy)
    siege.march.is_making_breach[enemy] = True
    return True


@helper
def _find_own_target(siege: SiegeState, enemy: int) -> None:
    """An enemy with no order and nowhere to go targets whatever is in reach."""
    march = siege.march
    if march.has_order[enemy] or march.needs_route[enemy] or has_path_request(siege, enemy):
        return
    target = nearest_target_in_reach(siege, enemy)
    if target != NONE:
        march.target[enemy] = target
        march.attack_cell[enemy] = cell_of(siege, enemy)


@helper
def update_march(siege: SiegeState, enemy: int) -> int:
    """Follow the route until a defender is in sight or the target is near."""
    if acquire_opponent(siege, enemy, siege.settings.sight_cells):
        return Signal.SEES_OPPONENT.value
    follow_route(siege, enemy)
    if _try_start_new_breach(siege, enemy):
        return Signal.AT_TARGET.value
    site = siege.world.site
    if not stands(site, siege.march.target[enemy]):
        _find_own_target(siege, enemy)
        return NONE
    if is_shooter(siege, enemy):
        return Signal.AT_TARGET.value if can_shoot_target(siege, enemy, siege.march.target[enemy]) else NONE
    attack_cell = siege.march.attack_cell[enemy]
    x, y = centre_of(site.graph, attack_cell)
    if distance_to_cell(siege, enemy, attack_cell) <= _START_BESIEGING_CELLS and has_clear_line(siege, enemy, x, y):
        return Signal.AT_TARGET.value
    return NONE


@helper
def try_strike_anything_in_reach(siege: SiegeState, enemy: int) -> bool:
    """With shared targets, strike the nearest wall or building that is in reach. Returns whether it did."""
    if not siege.settings.shares_targets:
        return False
    target = nearest_target_in_reach(siege, enemy)
    return target != NONE and try_strike_target(siege, enemy, target)


@helper
def _try_widen_breach(siege: SiegeState, enemy: int) -> bool:
    """With shared targets, strike the nearest target if it is a damaged wall. Returns whether it did."""
    if not siege.settings.shares_targets:
        return False
    site = siege.world.site
    target = nearest_target_in_reach(siege, enemy)
    is_damaged_wall = target != NONE and site.building_at[target] == NONE and site.damaged[target]
    return is_damaged_wall and try_strike_target(siege, enemy, target)


@helper
def _steer_up_to(siege: SiegeState, enemy: int, target: int) -> None:
    bodies = siege.bodies
    dx, dy = offset_to_target(siege, enemy, target)
    distance = max(length_of(dx, dy), MIN_DISTANCE_CELLS)
    stand_off_cells = max(siege.world.troops.range[enemy] - _INSIDE_RANGE_CELLS, _STAND_OFF_CELLS)
    share = max(1 - stand_off_cells / distance, 0.0)
    bodies.target_x[enemy] = bodies.x[enemy] + dx * share
    bodies.target_y[enemy] = bodies.y[enemy] + dy * share


@helper
def update_besiege(siege: SiegeState, enemy: int) -> int:
    """Strike the target. An enemy needs its reaction time to start, and again to see that the target has fallen."""
    if acquire_opponent(siege, enemy, BUSY_SIGHT_CELLS):
        return Signal.SEES_OPPONENT.value
    march = siege.march
    target = march.besieged_target[enemy]
    reaction_ticks = siege.decisions.reaction_ticks
    idle_ticks = siege.world.tick - siege.combat.last_action_tick[enemy]
    seconds = seconds_in_state(siege, enemy)
    if not stands(siege.world.site, target):
        if seconds < _MAX_WIDENING_SECONDS and _try_widen_breach(siege, enemy):
            return NONE
        return NONE if idle_ticks < reaction_ticks else Signal.TARGET_GONE.value

    is_out_of_time = march.is_making_breach[enemy] and seconds > _MAX_WIDENING_SECONDS
    has_new_target = target != march.target[enemy]
    if is_shooter(siege, enemy):
        is_pushed_away = not can_shoot_target(siege, enemy, target)
    else:
        is_pushed_away = distance_to_cell(siege, enemy, march.attack_cell[enemy]) > _STOP_BESIEGING_CELLS
    if is_out_of_time or has_new_target or is_pushed_away:
        return Signal.TARGET_GONE.value

    _steer_up_to(siege, enemy, target)
    if siege.enemy_machine.ticks[enemy] < reaction_ticks:
        return NONE
    if try_strike_target(siege, enemy, target) or try_strike_anything_in_reach(siege, enemy):
        return NONE
    return Signal.TARGET_GONE.value if idle_ticks * SECONDS_PER_TICK > _GIVE_UP_SECONDS else NONE
