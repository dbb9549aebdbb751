"""The forecast: a discrete-event simulation of a plan, which jumps from one destroyed target to the next.

Each target has a list of the units that are attacking it or are on their way. The earliest fall among the targets is
certain, because any unit that could still join in is only freed later. That target's attackers go on to their next
visits, and the loop repeats. If a unit is shot dead before the fall, the fall is worked out again.

This is the search's inner loop. `unsigned`, `> NONE` and `max(index, 0)` tell the compiler that an index is not
negative, which saves it the code for Python's wrap-around.
"""

import math

from engine.kernels import NONE, helper, inlined, unsigned
from engine.planners.army.plan_search.distance_cache import approach_cell, can_stand, row_from
from engine.planners.army.plan_search.fire_forecast import (
    count_deaths,
    fire_until,
    remove_defence,
    reset_fire,
    track_walk,
)
from engine.planners.army.plan_search.forecast_state import ROUNDING_TICKS, START_OPTIONS, Forecast, ticks_per_cell
from engine.planners.army.plan_search.plan import Plan, is_building
from engine.planners.army.plan_search.time_to_destroy import add_attacker, fall_time, remove_dead_members
from engine.planners.budget import PlanningContext, spend
from engine.sim.combat.reach import squared_gap
from engine.sim.orders import start_count, start_option
from engine.sim.site import is_required
from engine.sim.unit_table import follows_planner
from engine.sim.world import World

DONE, IMPOSSIBLE, OUT_OF_BUDGET = range(3)
"""How a forecast ends. It is out of budget if it needs a row of distances that cannot be computed in this tick."""
_SHARED_POSITIONS_SQUARED_GAP = 8
"""One cell can touch two targets that are at most two rows and two columns apart."""


@helper
def set_start_positions(world: World, context: PlanningContext, forecast: Forecast) -> bool:
    """Make the next forecasts start from where the units are now. Returns False if the budget ran out first."""
    for unit in range(world.troops.count):
        forecast.start_row[unit, :] = NONE
        if not follows_planner(world.troops, unit):
            continue
        found = 0
        for option in range(start_count(world, unit)):
            cell, distance = start_option(world, unit, option)
            if distance < math.inf and found < START_OPTIONS:
                row = row_from(world.site, context, forecast.distances, cell, NONE, world.troops.range[unit])
                if row == NONE:
                    return False
                forecast.start_row[unit, found] = row
                forecast.start_distance[unit, found] = distance
                found += 1
    return True


@inlined
def _preferred_cell(world: World, forecast: Forecast, plan: Plan, unit: int, visit: int, row: int) -> int:
    """The cell that the plan names for a visit if the unit can reach it, or else the nearest, or else NONE."""
    cell = plan.cell[unsigned(unit), unsigned(visit)]
    if cell != NONE and can_stand(forecast.distances.distance[unsigned(row), unsigned(cell)]):
        return cell
    return approach_cell(world.site, forecast.distances, row, plan.target[unsigned(unit), unsigned(visit)])


@inlined
def _report_blocked(forecast: Forecast, unit: int, visit: int) -> int:
    forecast.blocked_unit = unit
    forecast.blocked_visit = visit
    return IMPOSSIBLE


@inlined
def _track_if_under_fire(world: World, forecast: Forecast, unit: int, row: int, cell: int, departs_at: float) -> None:
    if forecast.fire.standing_defences:
        track_walk(forecast.fire, forecast.distances, unit, row, cell, departs_at, ticks_per_cell(world, unit))


@inlined
def _go_to_next_target(world: World, context: PlanningContext, forecast: Forecast, plan: Plan, unit: int) -> int:
    """Walk a unit past the targets that have already fallen, and add it to the attackers of the next that stands."""
    site = world.site
    distances = forecast.distances
    row = forecast.row[unit]
    time = forecast.departs_at[unit]
    last_visit = plan.length[unit] - 1
    for visit in range(forecast.visit[unit], last_visit + 1):
        target = max(plan.target[unsigned(unit), unsigned(visit)], 0)
        forecast.steps += 1
        if forecast.fallen_stamp[unsigned(target)] != forecast.run:
            cell = _preferred_cell(world, forecast, plan, unit, visit, row)
            if cell == NONE:
                return _report_blocked(forecast, unit, visit)
            distance = distances.distance[unsigned(row), unsigned(cell)]
            forecast.visit[unit] = visit
            forecast.row[unit] = row
            forecast.departs_at[unit] = time
            forecast.preferred_cell[unit] = cell
            forecast.position[unit] = NONE
            forecast.cell_is_planned[unit] = cell == plan.cell[unsigned(unit), unsigned(visit)]
            _track_if_under_fire(world, forecast, unit, row, cell, time)
            rounding = ROUNDING_TICKS if distance > 0 else 0.0
            add_attacker(world, forecast, unit, target, time + distance * ticks_per_cell(world, unit) + rounding)
            return DONE

        # The target has fallen, but the way to the next visit may lead through the place where it stood.
        if forecast.recording:
            forecast.record.position[unit, visit] = NONE
            forecast.record.starts_at[unit, visit] = math.inf
        if visit == last_visit:
            break
        if is_building(site, target) and approach_cell(site, distances, row, plan.target[unit, visit + 1]) != NONE:
            continue  # The next visit can be reached without crossing the ruin.
        cell = approach_cell(site, distances, row, target) if is_building(site, target) else target
        distance = math.inf if cell == NONE else abs(distances.distance[row, cell])
        if distance == math.inf:
            return _report_blocked(forecast, unit, visit)
        _track_if_under_fire(world, forecast, unit, row, cell, time)
        step_into_gap = ticks_per_cell(world, unit) if cell == target else 0.0
        time = max(time + distance * ticks_per_cell(world, unit), forecast.falls_at[target] + step_into_gap)
        row = row_from(site, context, distances, cell, target, world.troops.range[unit])
        if row == NONE:
            return OUT_OF_BUDGET
    forecast.busy_ticks += time
    return DONE


@inlined
def _mark_fallen(world: World, forecast: Forecast, target: int, falls_at: float) -> None:
    forecast.fallen_stamp[target] = forecast.run
    forecast.falls_at[target] = falls_at
    if is_building(world.site, target):
        remove_defence(forecast.fire, world.site.building_at[target])
    if is_required(world.site, target):
        forecast.buildings_destroyed += 1
        if forecast.buildings_destroyed == world.site.buildings.required_standing:
            forecast.fire.standing_defences = 0  # The battle is over.
        forecast.fall_powers += (falls_at * falls_at) ** 2
        if falls_at >= forecast.finish_ticks:
            forecast.finish_ticks = falls_at
            forecast.last_building = target


@inlined
def _release_attackers(world: World, context: PlanningContext, forecast: Forecast, plan: Plan, target: int) -> int:
    """Send the attackers of a target that has fallen on to their next visits."""
    falls_at = forecast.falls_at[target]
    unit = forecast.first_unit[target]
    while unit > NONE:
        visit = forecast.visit[unit]
        next_unit = forecast.next_unit[unit]
        forecast.current_target[unit] = NONE
        position = forecast.position[unit]
        came_in_time = position > NONE
        if came_in_time:
            starts_at = forecast.starts_at[unit]
            forecast.freed_stamp[position] = forecast.run
            forecast.free_from[position] = falls_at
        else:
            position = forecast.preferred_cell[unit]
            starts_at = forecast.arrives_at[unit]
        # A unit that is late for a wall does not stop at it. It walks through the gap, as for any fallen target.
        stops_here = came_in_time or is_building(world.site, target)
        if stops_here:
            forecast.visit[unit] = visit + 1
            forecast.departs_at[unit] = max(falls_at, starts_at)
            if visit + 1 < plan.length[unit]:
                forecast.row[unit] = row_from(
                    world.site, context, forecast.distances, position, target, world.troops.range[unit]
                )
        if forecast.row[unit] == NONE:
            return OUT_OF_BUDGET
        status = _go_to_next_target(world, context, forecast, plan, unit)
        if status != DONE:
            return status
        if forecast.recording:
            forecast.record.position[unit, visit] = position if stops_here else NONE
            forecast.record.starts_at[unit, visit] = starts_at
        unit = next_unit
    return DONE


@inlined
def _start_unit(world: World, context: PlanningContext, forecast: Forecast, plan: Plan, unit: int) -> int:
    """Send a unit to its first visit. In mid-step it goes on or turns back, whichever gets it there sooner."""
    shortest = math.inf
    for option in range(START_OPTIONS):
        row = forecast.start_row[unit, option]
        start_distance = forecast.start_distance[unit, option]
        cell = NONE if row == NONE else _preferred_cell(world, forecast, plan, unit, 0, row)
        if cell == NONE:
            continue
        distance = start_distance + forecast.distances.distance[row, cell]
        if distance < shortest:
            shortest = distance
            forecast.visit[unit] = 0
            forecast.row[unit] = row
            hold_ticks = plan.sets_out_tick[unit] - world.tick
            forecast.departs_at[unit] = max(start_distance * ticks_per_cell(world, unit), hold_ticks)
    if shortest == math.inf:
        return _report_blocked(forecast, unit, 0)
    return _go_to_next_target(world, context, forecast, plan, unit)


@inlined
def _record_death(forecast: Forecast, plan: Plan, unit: int) -> None:
    """Record the visit during which a unit dies, and that it makes none of the later ones."""
    record = forecast.record
    visit = forecast.visit[unit]
    for later in range(visit, plan.length[unit]):
        record.position[unit, later] = NONE
        record.starts_at[unit, later] = math.inf
    has_position = forecast.position[unit] != NONE
    record.position[unit, visit] = forecast.position[unit] if has_position else forecast.preferred_cell[unit]
    has_arrived = forecast.arrives_at[unit] < forecast.fire.now
    record.starts_at[unit, visit] = forecast.arrives_at[unit] if has_arrived else math.inf


@helper
def _apply_deaths(world: World, forecast: Forecast, plan: Plan) -> None:
    for unit in range(world.troops.count):
        if count_deaths(forecast.fire, unit):
            if forecast.recording and forecast.fire.members_alive[unit] == 0 and forecast.current_target[unit] != NONE:
                _record_death(forecast, plan, unit)
            remove_dead_members(world, forecast, unit)
            forecast.steps += 2


@inlined
def _sum_partial_damage(world: World, forecast: Forecast) -> None:
    for target in forecast.active_target[: forecast.active_count]:
        if is_required(world.site, target):
            forecast.partial_damage += 1 - forecast.hp[target] / world.site.graph.hp[target]


@helper
def partial_damage_of(world: World, forecast: Forecast, building: int) -> float:
    """The share of its hit points that a building lost in the last forecast, if that left it standing. Otherwise 0."""
    target = world.site.buildings.cell[building]
    for active in forecast.active_target[: forecast.active_count]:
        if active == target:
            return 1 - forecast.hp[target] / world.site.graph.hp[target]
    return 0.0


@inlined
def forecast_fall(forecast: Forecast, target: int) -> float:
    """When the last forecast destroyed a target, or inf if it did not."""
    return forecast.falls_at[target] if forecast.fallen_stamp[target] == forecast.run else math.inf


@inlined
def _reset(world: World, forecast: Forecast) -> None:
    forecast.run += 1
    forecast.active_count = 0
    forecast.finish_ticks = 0.0
    forecast.last_building = NONE
    forecast.buildings_destroyed = 0
    forecast.fall_powers = 0.0
    forecast.partial_damage = 0.0
    forecast.busy_ticks = 0.0
    forecast.steps = 0
    reset_fire(world, forecast.fire)


@inlined
def _earliest_active(forecast: Forecast) -> int:
    """The index of the active target that falls first."""
    falls_at = forecast.active_falls_at
    earliest = 0
    for index in range(1, forecast.active_count):
        if falls_at[unsigned(index)] < falls_at[unsigned(earliest)]:
            earliest = index
    return earliest


@inlined
def _remove_active(forecast: Forecast, index: int) -> None:
    forecast.active_count -= 1
    last = forecast.active_count
    forecast.active_target[index] = forecast.active_target[last]
    forecast.active_falls_at[index] = forecast.active_falls_at[last]
    forecast.active_is_stale[index] = forecast.active_is_stale[last]


@inlined
def _mark_neighbours_stale(world: World, forecast: Forecast, fallen: int) -> None:
    """A target next to one that has fallen may have counted on positions that were in use until now."""
    for index in range(forecast.active_count):
        other = forecast.active_target[index]
        gap = min(squared_gap(world.site, other, fallen), squared_gap(world.site, fallen, other))
        forecast.active_is_stale[index] |= gap <= _SHARED_POSITIONS_SQUARED_GAP


@helper
def run_forecast(world: World, context: PlanningContext, forecast: Forecast, plan: Plan, limit_ticks: float) -> int:
    """Forecast a plan, all of whose targets must be standing now. The results are left in `forecast`.

    Returns DONE, OUT_OF_BUDGET, or IMPOSSIBLE if a unit cannot reach a visit or a building falls after `limit_ticks`.
    """
    _reset(world, forecast)
    status = DONE
    for unit in range(world.troops.count):
        forecast.living_share[unit] = 1.0
        forecast.current_target[unit] = NONE
        if plan.length[unit] > 0 and status == DONE:
            status = _start_unit(world, context, forecast, plan, unit)
    while status == DONE and forecast.active_count > 0:
        index = _earliest_active(forecast)
        target = max(forecast.active_target[index], 0)
        if forecast.active_is_stale[index]:
            forecast.active_falls_at[index] = fall_time(world, forecast, target)
            forecast.active_is_stale[index] = False
            forecast.steps += 1
            continue
        falls_at = forecast.active_falls_at[index]
        if falls_at == math.inf:  # Every attacker of the remaining targets is dead, or cannot hurt them.
            _sum_partial_damage(world, forecast)
            break
        if forecast.fire.standing_defences and fire_until(world, forecast.fire, falls_at):
            _apply_deaths(world, forecast, plan)
            continue
        _mark_fallen(world, forecast, target, falls_at)
        _remove_active(forecast, index)
        if not world.stacking:
            _mark_neighbours_stale(world, forecast, target)
        if forecast.finish_ticks > limit_ticks:
            status = IMPOSSIBLE
        else:
            status = _release_attackers(world, context, forecast, plan, target)
    spend(context, 4 + 2 * forecast.steps + forecast.fire.steps // 12)
    return status
