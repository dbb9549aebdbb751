"""The forecast of one target: which of its attackers get a position, and when it falls.

With a total damage a tick of `rate`, and `weighted_starts` the sum of each attacker's damage times its start, the
damage dealt by time t is `rate * t - weighted_starts`. The target falls when that reaches its hit points.
"""

import math

from engine.kernels import NONE, helper, inlined, unsigned
from engine.planners.army.plan_search.distance_cache import can_stand
from engine.planners.army.plan_search.firing_positions import free_firing_position, take_firing_positions
from engine.planners.army.plan_search.forecast_state import (
    ROUNDING_TICKS,
    Forecast,
    is_taken,
    take_cell,
    ticks_per_cell,
)
from engine.sim.combat.damage import damage_per_tick, destroyed_at, dps_against
from engine.sim.combat.position_sharing import outranks
from engine.sim.combat.reach import MELEE, attack_cell, attack_cell_count, is_ranged
from engine.sim.world import World

_SIDE_STEP_CELLS = 1.5
"""About how far a unit walks from a position that is taken to the next."""


@inlined
def _active_index(forecast: Forecast, target: int) -> int:
    index = 0
    while forecast.active_target[unsigned(index)] != target:
        index += 1
    return index


@inlined
def add_attacker(world: World, forecast: Forecast, unit: int, target: int, arrives_at: float) -> None:
    """Put a unit in a target's list of attackers, which is kept in order of arrival."""
    if forecast.attacked_stamp[target] != forecast.run:
        forecast.attacked_stamp[target] = forecast.run
        forecast.first_unit[target] = NONE
        forecast.hp[target] = world.site.graph.hp[target]
        forecast.hp_counted_at[target] = -math.inf
        index = forecast.active_count
        forecast.active_target[index] = target
        forecast.active_falls_at[index] = math.inf
        forecast.active_count += 1
    else:
        index = _active_index(forecast, target)
    if arrives_at < forecast.active_falls_at[index]:
        forecast.active_falls_at[index] = arrives_at
        forecast.active_is_stale[index] = True
    ahead = NONE
    behind = forecast.first_unit[target]
    while behind != NONE and forecast.arrives_at[unsigned(behind)] <= arrives_at:
        ahead = behind
        behind = forecast.next_unit[unsigned(behind)]
    forecast.next_unit[unit] = behind
    forecast.arrives_at[unit] = arrives_at
    forecast.current_target[unit] = target
    forecast.dps[unit] = forecast.living_share[unit] * dps_against(world.site, world.troops, unit, target)
    if ahead == NONE:
        forecast.first_unit[target] = unit
    else:
        forecast.next_unit[ahead] = unit


@inlined
def _other_position(world: World, forecast: Forecast, unit: int, target: int) -> int:
    """The nearest free position at a target, or else that of the weakest unit that this one outranks, or else NONE."""
    if is_ranged(world.troops.range[unit]):
        return free_firing_position(world, forecast, unit, target, forecast.preferred_cell[unit])
    distance = forecast.distances.distance[forecast.row[unit]]
    dps = forecast.dps
    nearest_cell = NONE
    nearest_distance = math.inf
    weakest_cell = NONE
    weakest_dps = dps[unit]
    for index in range(attack_cell_count(world.site, target, MELEE)):
        cell = attack_cell(world.site, target, index, MELEE)
        if not can_stand(distance[unsigned(cell)]):
            continue
        if not is_taken(forecast, cell):
            if distance[unsigned(cell)] < nearest_distance:
                nearest_cell = cell
                nearest_distance = distance[unsigned(cell)]
        elif outranks(weakest_dps, dps[forecast.holder[unsigned(cell)]]):
            weakest_cell = cell
            weakest_dps = dps[forecast.holder[unsigned(cell)]]
    forecast.steps += 2
    return nearest_cell if nearest_cell != NONE else weakest_cell


@helper
def _position_other_members(world: World, forecast: Forecast, unit: int, target: int) -> None:
    """Give the rest of a cluster the positions that are free or held by weaker units.

    The cluster still counts as one attacker. It starts later by its members' mean detour, weighted by their damage.
    """
    distance = forecast.distances.distance[forecast.row[unit]]
    dps = forecast.dps
    cell_count = attack_cell_count(world.site, target, MELEE)
    max_detour = cell_count / 2  # A cell that is more than halfway round the target lies behind a wall.
    first_distance = distance[forecast.position[unit]]
    members_left = forecast.fire.members_alive[unit] - 1
    rate = forecast.added_damage[unit]
    weighted_detours = 0.0
    for index in range(cell_count):
        cell = attack_cell(world.site, target, index, MELEE)
        detour = distance[cell] - first_distance
        if members_left > 0 and can_stand(distance[cell]) and detour <= max_detour:
            displaced_dps = dps[forecast.holder[cell]] if is_taken(forecast, cell) else 0.0
            added_damage = damage_per_tick(dps[unit] - displaced_dps)
            if added_damage > 0:
                rate += added_damage
                weighted_detours += added_damage * (abs(detour) + 1)
                members_left -= 1
                take_cell(forecast, unit, cell)
    forecast.added_damage[unit] = rate
    forecast.starts_at[unit] += weighted_detours / rate * ticks_per_cell(world, unit)
    forecast.steps += 2


@helper
def _position_other_shooters(world: World, forecast: Forecast, unit: int, target: int) -> None:
    """The same for a ranged cluster, whose members have room enough not to displace anyone."""
    taken, walks = take_firing_positions(world, forecast, unit, target, forecast.fire.members_alive[unit] - 1)
    forecast.added_damage[unit] += taken * damage_per_tick(forecast.dps[unit])
    forecast.starts_at[unit] += walks / (taken + 1) * ticks_per_cell(world, unit)


@inlined
def _assign_position(world: World, forecast: Forecast, unit: int, target: int) -> None:
    """Find a unit a position of its own, as it needs with stacking off. It is taken to walk straight there."""
    preferred = max(forecast.preferred_cell[unit], 0)
    dps = forecast.dps
    if dps[unit] == 0:  # A unit that cannot hurt the target takes no position.
        return
    if is_taken(forecast, preferred) and forecast.holder[preferred] == unit:
        forecast.held_stamp[preferred] = NONE  # It was only reserved, and is taken anew below.
    gets_preferred = not is_taken(forecast, preferred) or (
        forecast.cell_is_planned[unit] and outranks(dps[unit], dps[forecast.holder[preferred]])
    )
    position = preferred if gets_preferred else _other_position(world, forecast, unit, target)
    if position <= NONE:
        forecast.added_damage[unit] = 0.0
        return
    if position != preferred:
        distance = forecast.distances.distance[forecast.row[unit], position]
        forecast.position[unit] = position
        forecast.starts_at[unit] = forecast.departs_at[unit] + distance * ticks_per_cell(world, unit) + ROUNDING_TICKS
    if is_taken(forecast, position) and forecast.arrives_at[forecast.holder[position]] <= forecast.arrives_at[unit]:
        forecast.added_damage[unit] -= damage_per_tick(dps[forecast.holder[position]])
    if forecast.freed_stamp[position] == forecast.run:
        forecast.starts_at[unit] = max(forecast.starts_at[unit], forecast.free_from[position])
    take_cell(forecast, unit, position)
    if forecast.fire.members_alive[unit] > 1 and is_ranged(world.troops.range[unit]):
        _position_other_shooters(world, forecast, unit, target)
    elif forecast.fire.members_alive[unit] > 1:
        _position_other_members(world, forecast, unit, target)


@helper
def _fall_time_without_latecomers(forecast: Forecast, target: int, end_unit: int, falls_at: float) -> float:
    """Work a fall out again without the units, before `end_unit` in the list, that reach their positions after it.

    Those units wait at their preferred cells instead.
    """
    rate = 0.0
    weighted_starts = 0.0
    unit = forecast.first_unit[target]
    while unit > NONE and unit != end_unit:
        if forecast.starts_at[unit] >= falls_at:
            forecast.position[unit] = forecast.preferred_cell[unit]
            forecast.starts_at[unit] = forecast.arrives_at[unit]
            forecast.added_damage[unit] = 0.0
        rate += forecast.added_damage[unit]
        weighted_starts += forecast.added_damage[unit] * forecast.starts_at[unit]
        unit = forecast.next_unit[unit]
    return destroyed_at(forecast.hp[target], rate, weighted_starts) if rate > 0 else falls_at


@inlined
def _reserve_posts(world: World, forecast: Forecast, target: int) -> None:
    """A unit that the battle has given a position keeps it while it walks there, whoever arrives in the meantime."""
    troops = world.troops
    unit = forecast.first_unit[target]
    while unit > NONE:
        has_post = forecast.visit[unit] == 0 and troops.engaged[unit] == target
        if has_post and troops.post[unit] == forecast.preferred_cell[unit]:
            take_cell(forecast, unit, troops.post[unit])
        unit = forecast.next_unit[unit]


@inlined
def _reserve_ordered_cells(world: World, forecast: Forecast, target: int) -> None:
    """A unit that is on its way to a position keeps it, unless a unit that has none would be there well before it.

    Otherwise the position would pass from one unit of a queue to the next, and each would turn back in its turn.
    """
    too_late = math.inf
    unit = forecast.first_unit[target]
    while unit > NONE and forecast.arrives_at[unit] < too_late:
        cell = max(forecast.preferred_cell[unit], 0)
        if not is_taken(forecast, cell):
            if forecast.visit[unit] == 0 and forecast.cell_is_planned[unit] and forecast.dps[unit] > 0:
                take_cell(forecast, unit, cell)
        elif forecast.holder[cell] != unit:
            side_step = _SIDE_STEP_CELLS * world.site.graph.cost[cell] * ticks_per_cell(world, unit)
            too_late = min(too_late, forecast.arrives_at[unit] + side_step)
        unit = forecast.next_unit[unit]


@inlined
def fall_time(world: World, forecast: Forecast, target: int) -> float:
    """Hand out a target's attack positions in order of arrival, and return when it falls, or inf with no attackers."""
    hp = forecast.hp[target]
    rate = 0.0
    weighted_starts = 0.0
    falls_at = math.inf
    latest_start = 0.0
    forecast.position_round += 1
    if not world.stacking:
        _reserve_posts(world, forecast, target)
        _reserve_ordered_cells(world, forecast, target)
    unit = forecast.first_unit[target]
    while unit > NONE and forecast.arrives_at[unit] < falls_at:
        forecast.position[unit] = forecast.preferred_cell[unit]
        forecast.starts_at[unit] = forecast.arrives_at[unit]
        forecast.added_damage[unit] = damage_per_tick(forecast.dps[unit])
        if not world.stacking:
            _assign_position(world, forecast, unit, target)
        forecast.starts_at[unit] = max(forecast.starts_at[unit], forecast.hp_counted_at[target])
        if forecast.starts_at[unit] < falls_at and forecast.added_damage[unit] > 0:
            rate += forecast.added_damage[unit]
            weighted_starts += forecast.added_damage[unit] * forecast.starts_at[unit]
            falls_at = destroyed_at(hp, rate, weighted_starts)
        latest_start = max(latest_start, forecast.starts_at[unit])
        unit = forecast.next_unit[unit]
    first_late_unit = unit
    while unit > NONE:
        forecast.position[unit] = NONE
        unit = forecast.next_unit[unit]
    if latest_start > falls_at:
        falls_at = _fall_time_without_latecomers(forecast, target, first_late_unit, falls_at)
    return falls_at + ROUNDING_TICKS


@inlined
def _apply_damage_until(forecast: Forecast, target: int, time: float) -> None:
    """Take the damage dealt up to a time off a target's hit points. Its attackers keep their positions."""
    unit = forecast.first_unit[target]
    while unit != NONE:
        if forecast.position[unit] != NONE and forecast.starts_at[unit] < time:
            forecast.hp[target] -= forecast.added_damage[unit] * (time - forecast.starts_at[unit])
            forecast.preferred_cell[unit] = forecast.position[unit]
            forecast.starts_at[unit] = time
        unit = forecast.next_unit[unit]
    forecast.hp[target] = max(forecast.hp[target], 0.0)
    forecast.hp_counted_at[target] = time


@inlined
def _remove_attacker(forecast: Forecast, unit: int, target: int) -> None:
    if forecast.first_unit[target] == unit:
        forecast.first_unit[target] = forecast.next_unit[unit]
    else:
        ahead = forecast.first_unit[target]
        while forecast.next_unit[ahead] != unit:
            ahead = forecast.next_unit[ahead]
        forecast.next_unit[ahead] = forecast.next_unit[unit]
    forecast.current_target[unit] = NONE


@helper
def remove_dead_members(world: World, forecast: Forecast, unit: int) -> None:
    """Remove the dead members' damage from a cluster, and mark the fall of its target to be worked out again."""
    target = forecast.current_target[unit]
    members_alive = forecast.fire.members_alive[unit]
    now = forecast.fire.now
    if world.stacking:
        forecast.living_share[unit] = members_alive / forecast.fire.member_count[unit]
    if target != NONE:
        forecast.dps[unit] = forecast.living_share[unit] * dps_against(world.site, world.troops, unit, target)
        _apply_damage_until(forecast, target, now)
        index = _active_index(forecast, target)
        forecast.active_falls_at[index] = now
        forecast.active_is_stale[index] = True
        if members_alive == 0:
            _remove_attacker(forecast, unit, target)
