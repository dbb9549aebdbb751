"""When one target falls, given the list of units that come to it, the positions that they get, and who dies."""

import math

from engine.kernels import NONE, helper, inlined, unsigned
from engine.planners.army.small_battles.distance_cache import can_stand
from engine.planners.army.small_battles.forecast_state import ROUNDING_TICKS, Forecast, pace
from engine.sim.combat.damage import damage_per_tick, destroyed_at
from engine.sim.combat.positions import outranks
from engine.sim.combat.reach import attack_cell, attack_cell_count
from engine.sim.world import World


@inlined
def _place_of(forecast: Forecast, target: int) -> int:
    at = 0
    while forecast.active[unsigned(at)] != target:
        at += 1
    return at


@inlined
def enlist(world: World, forecast: Forecast, unit: int, target: int, arrives: float) -> None:
    """Put a unit in a target's list, which is kept in order of arrival."""
    if forecast.seen[target] != forecast.number:
        at = forecast.active_count
        forecast.seen[target] = forecast.number
        forecast.first[target] = NONE
        forecast.active[at] = target
        forecast.due[at] = math.inf
        forecast.hp[target] = world.site.graph.hp[target]
        forecast.since[target] = -math.inf
        forecast.active_count += 1
    else:
        at = _place_of(forecast, target)
    if arrives < forecast.due[at]:
        forecast.due[at] = arrives
        forecast.stale[at] = True
    ahead = NONE
    behind = forecast.first[target]
    while behind != NONE and forecast.arrives[unsigned(behind)] <= arrives:
        ahead = behind
        behind = forecast.behind[unsigned(behind)]
    forecast.behind[unit] = behind
    forecast.arrives[unit] = arrives
    forecast.bound_for[unit] = target
    if ahead == NONE:
        forecast.first[target] = unit
    else:
        forecast.behind[ahead] = unit


@inlined
def _is_taken(forecast: Forecast, cell: int) -> bool:
    return forecast.held[unsigned(cell)] == forecast.turn


@inlined
def _other_post(world: World, forecast: Forecast, unit: int, target: int) -> int:
    """With its first choice taken: the nearest free position, else the weakest of the weaker hitters', else NONE."""
    walk = forecast.distances.walk[forecast.row[unit]]
    dps = forecast.dps
    nearest = NONE
    least = math.inf
    weakest = NONE
    lowest = dps[unit]
    for index in range(attack_cell_count(world.site, target)):
        cell = attack_cell(world.site, target, index)
        if can_stand(walk[unsigned(cell)]):
            if not _is_taken(forecast, cell):
                if walk[unsigned(cell)] < least:
                    nearest = cell
                    least = walk[unsigned(cell)]
            elif outranks(lowest, dps[forecast.holder[unsigned(cell)]]):
                weakest = cell
                lowest = dps[forecast.holder[unsigned(cell)]]
    forecast.visits += 2
    return nearest if nearest != NONE else weakest


@helper
def _spread_band(world: World, forecast: Forecast, unit: int, target: int) -> None:
    """A band's other members take the positions that are free or weaker, on their side of the target."""
    walk = forecast.distances.walk[forecast.row[unit]]
    dps = forecast.dps
    rate = forecast.adds[unit]
    others = forecast.gunfire.lives[unit] - 1
    here = walk[forecast.post[unit]]
    detours = 0.0
    for index in range(attack_cell_count(world.site, target)):
        cell = attack_cell(world.site, target, index)
        if others > 0 and can_stand(walk[cell]) and walk[cell] - here <= attack_cell_count(world.site, target) / 2:
            adds = damage_per_tick(dps[unit] - (dps[forecast.holder[cell]] if _is_taken(forecast, cell) else 0.0))
            if adds > 0:
                rate = rate + adds
                detours = detours + adds * (abs(walk[cell] - here) + 1)
                others = others - 1
                forecast.held[cell] = forecast.turn
                forecast.holder[cell] = unit
    forecast.adds[unit] = rate
    forecast.begins[unit] += detours / rate * pace(world, unit)
    forecast.visits += 2


@inlined
def _take_post(world: World, forecast: Forecast, unit: int, target: int) -> None:
    """With stacking off. The unit heads straight for the position that it will get."""
    cell = max(forecast.cell[unit], 0)
    dps = forecast.dps
    gets_it = not _is_taken(forecast, cell) or (
        forecast.insists[unit] != 0 and outranks(dps[unit], dps[forecast.holder[cell]])
    )
    post = cell if gets_it else _other_post(world, forecast, unit, target)
    if post <= NONE:
        forecast.adds[unit] = 0.0
        return
    if post != cell:
        walk = forecast.distances.walk[forecast.row[unit], post]
        forecast.post[unit], forecast.begins[unit] = (
            post,
            forecast.left[unit] + walk * pace(world, unit) + ROUNDING_TICKS,
        )
    if _is_taken(forecast, post):
        forecast.adds[unit] -= damage_per_tick(dps[forecast.holder[post]])
    if forecast.used[post] == forecast.number:
        forecast.begins[unit] = max(forecast.begins[unit], forecast.free_from[post])
    forecast.held[post] = forecast.turn
    forecast.holder[post] = unit
    if forecast.gunfire.lives[unit] > 1:
        _spread_band(world, forecast, unit, target)


@helper
def _without_latecomers(forecast: Forecast, target: int, end: int, falls: float) -> float:
    """The fall again, when some would reach their far positions too late. They wait at their first choice instead."""
    rate = 0.0
    head_start = 0.0
    unit = forecast.first[target]
    while unit > NONE and unit != end:
        if forecast.begins[unit] >= falls:
            forecast.post[unit] = forecast.cell[unit]
            forecast.begins[unit] = forecast.arrives[unit]
            forecast.adds[unit] = 0.0
        rate = rate + forecast.adds[unit]
        head_start = head_start + forecast.adds[unit] * forecast.begins[unit]
        unit = forecast.behind[unit]
    return destroyed_at(forecast.hp[target], rate, head_start) if rate > 0 else falls


@inlined
def fall_time(world: World, forecast: Forecast, target: int) -> float:
    """When a target falls to the units in its list; inf if there are none."""
    hp = forecast.hp[target]
    rate = 0.0
    head_start = 0.0
    falls = math.inf
    latest = 0.0
    unit = forecast.first[target]
    forecast.turn += 1
    while unit > NONE and forecast.arrives[unit] < falls:
        forecast.post[unit] = forecast.cell[unit]
        forecast.begins[unit] = forecast.arrives[unit]
        forecast.adds[unit] = damage_per_tick(forecast.dps[unit])
        if not world.stacking:
            _take_post(world, forecast, unit, target)
        forecast.begins[unit] = max(forecast.begins[unit], forecast.since[target])
        if forecast.begins[unit] < falls:
            rate = rate + forecast.adds[unit]
            head_start = head_start + forecast.adds[unit] * forecast.begins[unit]
            falls = destroyed_at(hp, rate, head_start)
        latest = max(latest, forecast.begins[unit])
        unit = forecast.behind[unit]
    late = unit
    while unit > NONE:
        forecast.post[unit] = NONE
        unit = forecast.behind[unit]
    return (_without_latecomers(forecast, target, late, falls) if latest > falls else falls) + ROUNDING_TICKS


@inlined
def _count_blows(forecast: Forecast, target: int, time: float) -> None:
    """Take what has been dealt so far off a target. Its hitters keep their positions."""
    unit = forecast.first[target]
    while unit != NONE:
        if forecast.post[unit] != NONE and forecast.begins[unit] < time:
            forecast.hp[target] -= forecast.adds[unit] * (time - forecast.begins[unit])
            forecast.cell[unit] = forecast.post[unit]
            forecast.begins[unit] = time
        unit = forecast.behind[unit]
    forecast.hp[target] = max(forecast.hp[target], 0.0)
    forecast.since[target] = time


@inlined
def _strike_off(forecast: Forecast, unit: int, target: int) -> None:
    if forecast.first[target] == unit:
        forecast.first[target] = forecast.behind[unit]
    else:
        ahead = forecast.first[target]
        while forecast.behind[ahead] != unit:
            ahead = forecast.behind[ahead]
        forecast.behind[ahead] = forecast.behind[unit]
    forecast.bound_for[unit] = NONE


@helper
def lose_member(world: World, forecast: Forecast, unit: int) -> None:
    """One of those that a unit stands for has just died, and deals no more damage."""
    target = forecast.bound_for[unit]
    lives = forecast.gunfire.lives[unit]
    time = forecast.gunfire.now
    if world.stacking:
        forecast.dps[unit] *= lives / (lives + 1)
    if target != NONE:
        _count_blows(forecast, target, time)
        at = _place_of(forecast, target)
        forecast.due[at] = time
        forecast.stale[at] = True
        if lives == 0:
            _strike_off(forecast, unit, target)
