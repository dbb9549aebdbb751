"""The forecast: a plan played from fall to fall, with no ticks in between.

Each target has a list of the units that are at it or on their way. The one that falls first is final, since all who
are freed later come later. Its units go on to their next visits, and so on. A death before that fall puts it off.

This is the search's inner loop. `> NONE` and `max(index, 0)` tell the compiler that an index needs no wrap-around.
"""

import math

from engine.kernels import NONE, helper, inlined, unsigned
from engine.planners.army.small_battles.distance_cache import approach, can_stand, row_from
from engine.planners.army.small_battles.fire_forecast import bury, fire_until, note_walk, open_fire, silence
from engine.planners.army.small_battles.forecast_state import ROUNDING_TICKS, Forecast, pace
from engine.planners.army.small_battles.plan import Plan, is_building
from engine.planners.army.small_battles.time_to_destroy import enlist, fall_time, lose_member
from engine.planners.budget import PlanningContext, is_planned_attacker, spend
from engine.sim.orders import start_count, start_option
from engine.sim.world import World

DONE, IMPOSSIBLE, UNFINISHED = range(3)
"""A forecast is unfinished when it needs a row of distances that this tick's budget does not cover."""


@helper
def take_positions(world: World, context: PlanningContext, forecast: Forecast) -> bool:
    """Start the next forecasts from where the units are now. Returns False if the budget ran out first."""
    for unit in range(world.troops.count):
        forecast.start_row[unit, 0] = forecast.start_row[unit, 1] = NONE
        found = 0
        for option in range(start_count(world, unit) if is_planned_attacker(world.troops, unit) else 0):
            cell, lead = start_option(world, unit, option)
            if lead < math.inf and found < 2:
                row = row_from(world.site, context, forecast.distances, cell, NONE)
                if row == NONE:
                    return False
                forecast.start_row[unit, found] = row
                forecast.start_lead[unit, found] = lead
                found += 1
    return True


@inlined
def _attack_cell(world: World, forecast: Forecast, plan: Plan, unit: int, visit: int, row: int) -> int:
    cell = plan.cell[unsigned(unit), unsigned(visit)]
    if cell != NONE and can_stand(forecast.distances.walk[unsigned(row), unsigned(cell)]):
        return cell
    return approach(world.site, forecast.distances, row, plan.target[unsigned(unit), unsigned(visit)])


@inlined
def _cut_off(forecast: Forecast, unit: int, visit: int) -> int:
    forecast.cut_unit = unit
    forecast.cut_visit = visit
    return IMPOSSIBLE


@inlined
def _note_walk(world: World, forecast: Forecast, unit: int, way: tuple[int, int], left: float) -> None:
    if forecast.gunfire.shooting:
        note_walk(forecast.gunfire, forecast.distances, unit, way, left, pace(world, unit))


@inlined
def _set_out(world: World, context: PlanningContext, forecast: Forecast, plan: Plan, unit: int) -> int:
    """Take a unit past the visits that are over, and enlist it at the next."""
    site = world.site
    distances = forecast.distances
    row = forecast.row[unit]
    time = forecast.left[unit]
    last = plan.length[unit] - 1
    for visit in range(forecast.visit[unit], last + 1):
        target = max(plan.target[unsigned(unit), unsigned(visit)], 0)
        forecast.visits += 1
        if forecast.fallen[unsigned(target)] != forecast.number:
            cell = _attack_cell(world, forecast, plan, unit, visit, row)
            if cell == NONE:
                return _cut_off(forecast, unit, visit)
            walk = distances.walk[unsigned(row), unsigned(cell)]
            forecast.visit[unit] = visit
            forecast.row[unit] = row
            forecast.left[unit] = time
            forecast.cell[unit] = cell
            forecast.post[unit] = NONE
            forecast.insists[unit] = cell == plan.cell[unsigned(unit), unsigned(visit)]
            _note_walk(world, forecast, unit, (row, cell), time)
            enlist(world, forecast, unit, target, time + walk * pace(world, unit) + ROUNDING_TICKS * (walk > 0))
            return DONE
        if forecast.recording:
            forecast.record.post[unit, visit] = NONE
            forecast.record.begins[unit, visit] = math.inf
        if visit == last:
            break
        if is_building(site, target) and approach(site, distances, row, plan.target[unit, visit + 1]) != NONE:
            continue  # no need to cross the ruin
        cell = approach(site, distances, row, target) if is_building(site, target) else target
        walk = math.inf if cell == NONE else abs(distances.walk[row, cell])
        if walk == math.inf:
            return _cut_off(forecast, unit, visit)
        _note_walk(world, forecast, unit, (row, cell), time)
        time = max(time + walk * pace(world, unit), forecast.falls[target] + pace(world, unit) * (cell == target))
        row = row_from(site, context, distances, cell, target)
        if row == NONE:
            return UNFINISHED
    forecast.busy_ticks += time
    return DONE


@inlined
def _note_fall(world: World, forecast: Forecast, target: int, falls: float) -> None:
    forecast.fallen[target] = forecast.number
    forecast.falls[target] = falls
    if is_building(world.site, target):
        silence(forecast.gunfire, world.site.building_at[target])
        forecast.buildings_down += 1
        forecast.fall_powers += (falls * falls) ** 2
        if falls >= forecast.finish:
            forecast.finish = falls
            forecast.last_building = target


@inlined
def _release(world: World, context: PlanningContext, forecast: Forecast, plan: Plan, target: int) -> int:
    """Send on the units of a target that has fallen."""
    falls = forecast.falls[target]
    unit = forecast.first[target]
    while unit > NONE:
        visit = forecast.visit[unit]
        behind = forecast.behind[unit]
        post = forecast.post[unit]
        came = post > NONE
        forecast.bound_for[unit] = NONE
        post, begins = (post, forecast.begins[unit]) if came else (forecast.cell[unit], forecast.arrives[unit])
        if came:
            forecast.used[post] = forecast.number
            forecast.free_from[post] = falls
        if came or is_building(world.site, target):
            forecast.visit[unit] = visit + 1
            forecast.left[unit] = max(falls, begins)
            if visit + 1 < plan.length[unit]:
                forecast.row[unit] = row_from(world.site, context, forecast.distances, post, target)
        status = UNFINISHED if forecast.row[unit] == NONE else _set_out(world, context, forecast, plan, unit)
        if status != DONE:
            return status
        if forecast.recording:
            record = forecast.record
            record.post[unit, visit] = post if came or is_building(world.site, target) else NONE
            record.begins[unit, visit] = begins
        unit = behind
    return DONE


@inlined
def _start(world: World, context: PlanningContext, forecast: Forecast, plan: Plan, unit: int) -> int:
    """A unit in mid-step goes on or turns back, whichever brings it sooner to its first visit."""
    least = math.inf
    for option in range(2):
        row = forecast.start_row[unit, option]
        lead = forecast.start_lead[unit, option]
        cell = NONE if row == NONE else _attack_cell(world, forecast, plan, unit, 0, row)
        if cell != NONE and lead + forecast.distances.walk[row, cell] < least:
            least = lead + forecast.distances.walk[row, cell]
            forecast.visit[unit], forecast.row[unit], forecast.left[unit] = 0, row, lead * pace(world, unit)
    if world.troops.engaged[unit] == plan.target[unit, 0]:
        forecast.left[unit] -= 0.01  # ahead of any who wait in the same cell
    return _cut_off(forecast, unit, 0) if least == math.inf else _set_out(world, context, forecast, plan, unit)


@helper
def _take_losses(world: World, forecast: Forecast, plan: Plan) -> None:
    for unit in range(world.troops.count):
        if bury(world, forecast.gunfire, unit):
            if forecast.recording and forecast.gunfire.lives[unit] == 0 and forecast.bound_for[unit] != NONE:
                _record_death(forecast, plan, unit)
            lose_member(world, forecast, unit)
            forecast.visits += 2


@inlined
def _record_death(forecast: Forecast, plan: Plan, unit: int) -> None:
    record = forecast.record
    visit = forecast.visit[unit]
    came = forecast.post[unit] != NONE
    for later in range(visit, plan.length[unit]):
        record.post[unit, later] = NONE
        record.begins[unit, later] = math.inf
    record.post[unit, visit] = forecast.post[unit] if came else forecast.cell[unit]
    record.begins[unit, visit] = forecast.arrives[unit] if forecast.arrives[unit] < forecast.gunfire.now else math.inf


@inlined
def _count_dents(world: World, forecast: Forecast) -> None:
    for target in forecast.active[: forecast.active_count]:
        if is_building(world.site, target):
            forecast.dents += 1 - forecast.hp[target] / world.site.graph.hp[target]


@inlined
def fall_of(forecast: Forecast, target: int) -> float:
    """When the last forecast brought a target down; inf if it did not."""
    return forecast.falls[target] if forecast.fallen[target] == forecast.number else math.inf


@helper
def play_out(world: World, context: PlanningContext, forecast: Forecast, plan: Plan, give_up_ticks: float) -> int:
    """Forecast a plan, whose visits must all stand now. IMPOSSIBLE also if a building would fall after the limit."""
    forecast.number += 1
    forecast.active_count = forecast.buildings_down = forecast.visits = 0
    forecast.finish = forecast.fall_powers = forecast.busy_ticks = forecast.dents = 0.0
    status = DONE
    forecast.last_building = NONE
    open_fire(world, forecast.gunfire)
    for unit in range(world.troops.count):
        forecast.dps[unit] = world.troops.dps[unit]
        forecast.bound_for[unit] = NONE
        if plan.length[unit] > 0 and status == DONE:
            status = _start(world, context, forecast, plan, unit)
    while status == DONE and forecast.active_count > 0:
        at = 0
        for other in range(1, forecast.active_count):
            at = other if forecast.due[unsigned(other)] < forecast.due[unsigned(at)] else at
        target = max(forecast.active[at], 0)
        if forecast.stale[at]:
            forecast.due[at] = fall_time(world, forecast, target)
            forecast.stale[at] = False
            forecast.visits += 1
            continue
        if forecast.due[at] == math.inf:
            _count_dents(world, forecast)
            break
        if forecast.gunfire.shooting and fire_until(world, forecast.gunfire, forecast.due[at]):
            _take_losses(world, forecast, plan)
            continue
        _note_fall(world, forecast, target, forecast.due[at])
        end = forecast.active_count = forecast.active_count - 1
        forecast.active[at] = forecast.active[end]
        forecast.due[at] = forecast.due[end]
        forecast.stale[at] = forecast.stale[end]
        status = IMPOSSIBLE if forecast.finish > give_up_ticks else _release(world, context, forecast, plan, target)
    spend(context, 4 + 2 * forecast.visits + forecast.gunfire.steps // 12)
    return status
