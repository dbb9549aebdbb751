"""The forecast: a plan played from fall to fall, with no ticks in between.

Each target has a list of the units that are at it or on their way. The one that falls first is final, since all who
are freed later come later. Its units go on to their next visits, and so on. Times are in ticks from now.
"""

import math
from typing import Any

import numpy as np

from engine.kernels import NONE, Bundle, Floats, FloatTable, Ints, IntTable, Longs, helper, inlined, ints, unsigned
from engine.planners.army.tactics.distances import Distances, approach, can_stand, new_distances, row_from
from engine.planners.army.tactics.plan import MAX_UNITS, MAX_VISITS, Plan, is_building
from engine.planners.desk import Desk, spend
from engine.scenario.model import TICKS_PER_SECOND
from engine.sim.orders import start_count, start_option
from engine.sim.site import ring_cell, ring_size
from engine.sim.troops import is_armed
from engine.sim.world import World

DONE, IMPOSSIBLE, UNFINISHED = range(3)
"""A forecast is unfinished when it needs a row of distances that this tick's budget does not cover."""

_ROUNDING_TICKS = 0.5
"""What arriving and falling each lose, on average, by waiting for the end of a tick."""


class Record(Bundle):
    """What a forecast says of each visit: [unit, visit]."""

    post: IntTable
    begins: FloatTable


class Forecast(Bundle):
    distances: Distances
    record: Record
    start_row: IntTable
    start_lead: FloatTable
    """[unit, 0 or 1]: where it can set out from now, and the walk to there."""

    visit: Ints
    row: Ints
    left: Floats
    """By unit: the visit in hand, the row that it comes by, and when it set out."""
    cell: Ints
    arrives: Floats
    post: Ints
    begins: Floats
    adds: Floats
    """Its first choice of cell and when it can be there; the cell it gets, when, and the damage a tick that it adds."""
    insists: Ints
    """Whether the plan names that cell, so that it takes it from a weaker hitter rather than look for a free one."""
    behind: Ints
    """The next to arrive at the same target."""

    first: Ints
    falls: Floats
    seen: Longs
    fallen: Longs
    """By target: the first to arrive and the fall, valid where `seen` or `fallen` is the forecast's `number`."""
    holder: Ints
    held: Longs
    free_from: Floats
    used: Longs
    """By cell: who has it while `held` is `turn`, and when it came free if `used` is `number`."""

    active: Ints
    due: Floats
    stale: Ints
    """The targets that have units: the fall, or a bound on it if the list has changed since."""
    active_count: int = 0
    number: int = 0
    turn: int = 0
    recording: bool = False

    finish: float = 0.0
    last_building: int = NONE
    buildings_down: int = 0
    fall_powers: float = 0.0
    """The sum of the fourth powers of the buildings' falls."""
    busy_ticks: float = 0.0
    visits: int = 0
    cut_unit: int = 0
    cut_visit: int = 0
    """Where an impossible plan has no way on."""

    transient = tuple(name for name in __annotations__ if name != "distances")


def new_forecast(cells: int) -> Forecast:
    units, table = MAX_UNITS, (MAX_UNITS, MAX_VISITS)
    columns: dict[str, Any] = {
        name: ints(units) for name in ("visit", "row", "cell", "post", "insists", "behind", "active", "stale")
    }
    columns |= {name: np.zeros(units) for name in ("left", "arrives", "begins", "adds", "due")}
    columns |= {name: ints(cells) for name in ("first", "holder")}
    columns |= {name: np.zeros(cells) for name in ("falls", "free_from")}
    columns |= {name: np.zeros(cells, np.int64) for name in ("seen", "fallen", "held", "used")}
    record = Record(ints(table), np.zeros(table))
    return Forecast(new_distances(cells), record, ints((units, 2)), np.zeros((units, 2)), **columns)


@helper
def take_positions(world: World, desk: Desk, forecast: Forecast) -> bool:
    """Start the next forecasts from where the units are now. Returns False if the budget ran out first."""
    for unit in range(world.troops.landed):
        forecast.start_row[unit, 0] = forecast.start_row[unit, 1] = NONE
        found = 0
        for option in range(start_count(world, unit) if is_armed(world.troops, unit) else 0):
            cell, lead = start_option(world, unit, option)
            if lead < math.inf and found < 2:
                row = row_from(world.site, desk, forecast.distances, cell, NONE)
                if row == NONE:
                    return False
                forecast.start_row[unit, found], forecast.start_lead[unit, found] = row, lead
                found += 1
    return True


@inlined
def _pace(world: World, unit: int) -> float:
    """Ticks a cell."""
    return TICKS_PER_SECOND / world.troops.speed[unsigned(unit)]


@inlined
def _attack_cell(world: World, forecast: Forecast, plan: Plan, unit: int, visit: int, row: int) -> int:
    cell = plan.cell[unsigned(unit), unsigned(visit)]
    if cell != NONE and can_stand(forecast.distances.walk[unsigned(row), unsigned(cell)]):
        return cell
    return approach(world.site, forecast.distances, row, plan.target[unsigned(unit), unsigned(visit)])


@inlined
def _enlist(forecast: Forecast, unit: int, target: int, arrives: float) -> None:
    """Put a unit in a target's list, which is kept in order of arrival."""
    if forecast.seen[target] != forecast.number:
        at, forecast.seen[target], forecast.first[target] = forecast.active_count, forecast.number, NONE
        forecast.active[at], forecast.due[at] = target, math.inf
        forecast.active_count += 1
    else:
        at = 0
        while forecast.active[unsigned(at)] != target:
            at += 1
    if arrives < forecast.due[at]:
        forecast.due[at], forecast.stale[at] = arrives, True
    ahead, behind = NONE, forecast.first[target]
    while behind != NONE and forecast.arrives[unsigned(behind)] <= arrives:
        ahead, behind = behind, forecast.behind[unsigned(behind)]
    forecast.behind[unit], forecast.arrives[unit] = behind, arrives
    if ahead == NONE:
        forecast.first[target] = unit
    else:
        forecast.behind[ahead] = unit


@inlined
def _cut_off(forecast: Forecast, unit: int, visit: int) -> int:
    forecast.cut_unit, forecast.cut_visit = unit, visit
    return IMPOSSIBLE


@helper
def _set_out(world: World, desk: Desk, forecast: Forecast, plan: Plan, unit: int) -> int:
    """Take a unit past the visits that are over, and enlist it at the next."""
    site, distances = world.site, forecast.distances
    row, time, last = forecast.row[unit], forecast.left[unit], plan.length[unit] - 1
    for visit in range(forecast.visit[unit], last + 1):
        target = plan.target[unsigned(unit), unsigned(visit)]
        forecast.visits += 1
        if forecast.fallen[unsigned(target)] != forecast.number:
            cell = _attack_cell(world, forecast, plan, unit, visit, row)
            if cell == NONE:
                return _cut_off(forecast, unit, visit)
            walk = distances.walk[unsigned(row), unsigned(cell)]
            forecast.visit[unit], forecast.row[unit], forecast.left[unit] = visit, row, time
            forecast.cell[unit], forecast.post[unit] = cell, NONE
            forecast.insists[unit] = cell == plan.cell[unsigned(unit), unsigned(visit)]
            _enlist(forecast, unit, target, time + walk * _pace(world, unit) + _ROUNDING_TICKS * (walk > 0))
            return DONE
        if forecast.recording:
            forecast.record.post[unit, visit], forecast.record.begins[unit, visit] = NONE, math.inf
        if visit == last:
            break
        if is_building(site, target) and approach(site, distances, row, plan.target[unit, visit + 1]) != NONE:
            continue  # no need to cross the ruin
        cell = approach(site, distances, row, target) if is_building(site, target) else target
        walk = math.inf if cell == NONE else abs(distances.walk[row, cell])
        if walk == math.inf:
            return _cut_off(forecast, unit, visit)
        time = max(time + walk * _pace(world, unit), forecast.falls[target] + _pace(world, unit) * (cell == target))
        row = row_from(site, desk, distances, cell, target)
        if row == NONE:
            return UNFINISHED
    forecast.busy_ticks += time
    return DONE


@inlined
def _is_taken(forecast: Forecast, cell: int) -> bool:
    return forecast.held[unsigned(cell)] == forecast.turn


@helper
def _other_post(world: World, forecast: Forecast, unit: int, target: int) -> int:
    """With its first choice taken: the nearest free position, else the weakest of the weaker hitters', else NONE."""
    walk, dps = forecast.distances.walk[forecast.row[unit]], world.troops.dps
    nearest, least, weakest, lowest = NONE, math.inf, NONE, dps[unit]
    for index in range(ring_size(world.site, target)):
        cell = ring_cell(world.site, target, index)
        if can_stand(walk[unsigned(cell)]):
            if not _is_taken(forecast, cell):
                if walk[unsigned(cell)] < least:
                    nearest, least = cell, walk[unsigned(cell)]
            elif dps[forecast.holder[unsigned(cell)]] < lowest:
                weakest, lowest = cell, dps[forecast.holder[unsigned(cell)]]
    forecast.visits += 2
    return nearest if nearest != NONE else weakest


@inlined
def _take_post(world: World, forecast: Forecast, unit: int, target: int) -> None:
    """With stacking off. The unit heads straight for the position that it will get."""
    cell, dps = forecast.cell[unit], world.troops.dps
    gets_it = not _is_taken(forecast, cell) or (forecast.insists[unit] != 0 and dps[forecast.holder[cell]] < dps[unit])
    post = cell if gets_it else _other_post(world, forecast, unit, target)
    if post == NONE:
        forecast.adds[unit] = 0.0
        return
    if post != cell:
        walk = forecast.distances.walk[forecast.row[unit], post]
        forecast.post[unit], forecast.begins[unit] = (
            post,
            forecast.left[unit] + walk * _pace(world, unit) + _ROUNDING_TICKS,
        )
    if _is_taken(forecast, post):
        forecast.adds[unit] -= dps[forecast.holder[post]] / TICKS_PER_SECOND
    if forecast.used[post] == forecast.number:
        forecast.begins[unit] = max(forecast.begins[unit], forecast.free_from[post])
    forecast.held[post], forecast.holder[post] = forecast.turn, unit


@helper
def _fall_time(world: World, forecast: Forecast, target: int) -> float:
    """When a target falls to the units in its list."""
    hp, rate, head_start, falls, latest = world.site.graph.hp[target], 0.0, 0.0, math.inf, 0.0
    unit = forecast.first[target]
    forecast.turn += 1
    while unit != NONE and forecast.arrives[unit] < falls:
        forecast.post[unit], forecast.begins[unit] = forecast.cell[unit], forecast.arrives[unit]
        forecast.adds[unit] = world.troops.dps[unit] / TICKS_PER_SECOND
        if not world.stacking:
            _take_post(world, forecast, unit, target)
        if forecast.begins[unit] < falls:
            rate, head_start = rate + forecast.adds[unit], head_start + forecast.adds[unit] * forecast.begins[unit]
            falls, latest = (hp + head_start) / rate, max(latest, forecast.begins[unit])
        unit = forecast.behind[unit]
    late = unit
    while unit != NONE:
        forecast.post[unit], unit = NONE, forecast.behind[unit]
    if latest > falls:  # one that went to a far position was counted, and comes too late after all
        rate, head_start, unit = 0.0, 0.0, forecast.first[target]
        while unit != late:
            if forecast.begins[unit] < falls:
                rate, head_start = rate + forecast.adds[unit], head_start + forecast.adds[unit] * forecast.begins[unit]
            unit = forecast.behind[unit]
        falls = (hp + head_start) / rate
    return falls + _ROUNDING_TICKS


@inlined
def _note_fall(world: World, forecast: Forecast, target: int, falls: float) -> None:
    forecast.fallen[target], forecast.falls[target] = forecast.number, falls
    if is_building(world.site, target):
        forecast.buildings_down += 1
        forecast.fall_powers += (falls * falls) ** 2
        if falls >= forecast.finish:
            forecast.finish, forecast.last_building = falls, target


@helper
def _release(world: World, desk: Desk, forecast: Forecast, plan: Plan, target: int) -> int:
    """Send on the units of a target that has fallen."""
    falls, unit = forecast.falls[target], forecast.first[target]
    while unit != NONE:
        visit, behind, post = forecast.visit[unit], forecast.behind[unit], forecast.post[unit]
        came = post != NONE
        post, begins = (post, forecast.begins[unit]) if came else (forecast.cell[unit], forecast.arrives[unit])
        if came:
            forecast.used[post], forecast.free_from[post] = forecast.number, falls
        if came or is_building(world.site, target):
            forecast.visit[unit], forecast.left[unit] = visit + 1, max(falls, begins)
            if visit + 1 < plan.length[unit]:
                forecast.row[unit] = row_from(world.site, desk, forecast.distances, post, target)
        status = UNFINISHED if forecast.row[unit] == NONE else _set_out(world, desk, forecast, plan, unit)
        if status != DONE:
            return status
        if forecast.recording:
            record = forecast.record
            record.post[unit, visit] = post if came or is_building(world.site, target) else NONE
            record.begins[unit, visit] = begins
        unit = behind
    return DONE


@inlined
def _start(world: World, desk: Desk, forecast: Forecast, plan: Plan, unit: int) -> int:
    """A unit in mid-step goes on or turns back, whichever brings it sooner to its first visit."""
    least = math.inf
    for option in range(2):
        row, lead = forecast.start_row[unit, option], forecast.start_lead[unit, option]
        cell = NONE if row == NONE else _attack_cell(world, forecast, plan, unit, 0, row)
        if cell != NONE and lead + forecast.distances.walk[row, cell] < least:
            least = lead + forecast.distances.walk[row, cell]
            forecast.visit[unit], forecast.row[unit], forecast.left[unit] = 0, row, lead * _pace(world, unit)
    if world.troops.engaged[unit] == plan.target[unit, 0]:
        forecast.left[unit] -= 0.01  # ahead of any who wait in the same cell
    return _cut_off(forecast, unit, 0) if least == math.inf else _set_out(world, desk, forecast, plan, unit)


@helper
def play_out(world: World, desk: Desk, forecast: Forecast, plan: Plan, give_up_ticks: float) -> int:
    """Forecast a plan, whose visits must all stand now. IMPOSSIBLE also if a building would fall after the limit."""
    forecast.number += 1
    forecast.active_count = forecast.buildings_down = forecast.visits = 0
    forecast.finish = forecast.fall_powers = forecast.busy_ticks = 0.0
    status, forecast.last_building = DONE, NONE
    for unit in range(world.troops.landed):
        if plan.length[unit] > 0 and status == DONE:
            status = _start(world, desk, forecast, plan, unit)
    while status == DONE and forecast.active_count > 0:
        at = 0
        for other in range(1, forecast.active_count):
            at = other if forecast.due[unsigned(other)] < forecast.due[unsigned(at)] else at
        target = forecast.active[at]
        if forecast.stale[at]:
            forecast.due[at], forecast.stale[at] = _fall_time(world, forecast, target), False
            forecast.visits += 1
            continue
        _note_fall(world, forecast, target, forecast.due[at])
        end = forecast.active_count = forecast.active_count - 1
        forecast.active[at], forecast.due[at], forecast.stale[at] = (
            forecast.active[end],
            forecast.due[end],
            forecast.stale[end],
        )
        status = IMPOSSIBLE if forecast.finish > give_up_ticks else _release(world, desk, forecast, plan, target)
    spend(desk, 4 + 2 * forecast.visits)
    return status
