"""One tick of the plan search: bring the plan up to date with the battle, and improve it."""

import math

import numpy as np

from engine.kernels import NONE, Bundle, Floats, FloatTable, Ints, IntTable, helper, inlined, ints
from engine.planners.army.plan_search.annealing import (
    Annealer,
    anneal,
    evaluate_best_plan,
    has_converged,
    new_annealer,
    restart_search,
)
from engine.planners.army.plan_search.distance_cache import clear_cache
from engine.planners.army.plan_search.forecast import DONE, forecast_fall, partial_damage_of, run_forecast
from engine.planners.army.plan_search.plan import (
    MAX_UNITS,
    MAX_VISITS,
    Plan,
    copy_plan,
    is_building,
    new_plan,
    remove_fallen_targets,
)
from engine.planners.army.plan_search.threat_map import ThreatMap, new_threat_map, update_threat_map
from engine.planners.budget import PlanningContext, spend
from engine.sim.unit_table import UnitTable, follows_planner
from engine.sim.world import World

_TOLERATED_SLIP_TICKS = 5
"""The search restarts if the forecast finish moves by more than this, and by more than 1% of the time left."""
_RECHECK_INTERVAL_TICKS = 15
"""How often a finished plan is forecast again when the battle can drift from it: under fire, or in a host's game."""
_SWITCHING_TICKS = 5.0
_HOSTED_SWITCHING_TICKS = 30.0
_LAST_STAND_SWITCHING_TICKS = 600.0
"""What it costs to change every unit's order: as a rule, in a host's game, and when the defences are bound to win."""
_TICKS_TO_COMMIT = 60


class Timetable(Bundle):
    """The last forecast of the plan, for the debug view. The tables are by [cluster, visit], in ticks of the battle."""

    target: IntTable
    cell: IntTable
    start_tick: FloatTable
    fall_tick: FloatTable
    length: Ints


class PlanSearch(Bundle):
    annealer: Annealer
    threat_map: ThreatMap
    active_plan: Plan
    """The plan that orders come from: the search's best, with the attack cells that its last forecast chose."""
    timetable: Timetable
    damage_share: Floats
    """By building: the share of its hit points that it loses, if the active plan leaves it standing."""
    finish_tick: float = math.inf
    """When the active plan is forecast to destroy its last building."""
    buildings_left: int = 0
    """How many required buildings it leaves standing."""
    losses: int = 0
    """How many units will be dead by its end, those already dead included."""
    planned_clusters: int = 0
    """The active plan covers the clusters below this index. The others follow the tours."""
    needs_forecast: bool = False
    frozen: bool = False
    """Whether the plan is followed as it is, with no more search."""
    seen_edits: int = 0
    seen_clusters: int = 0
    seen_dead: int = 0
    news_tick: int = 0
    """When units last joined, or the map was last edited."""


def new_plan_search(search_world: World, member_count: Ints, class_ranges: Floats) -> PlanSearch:
    shape = (MAX_UNITS, MAX_VISITS)
    threat_map = new_threat_map(search_world)
    return PlanSearch(
        annealer=new_annealer(search_world, threat_map, member_count, class_ranges),
        threat_map=threat_map,
        active_plan=new_plan(),
        timetable=Timetable(ints(shape), ints(shape), np.zeros(shape), np.zeros(shape), ints(MAX_UNITS)),
        damage_share=np.zeros(len(search_world.site.buildings.cell)),
    )


@helper
def _prune_plan(search_world: World, plan: Plan) -> None:
    """Remove the visits to fallen targets, and empty the itineraries of the dead."""
    for cluster in range(search_world.troops.count):
        if not follows_planner(search_world.troops, cluster):
            plan.length[cluster] = 0
        remove_fallen_targets(search_world.site, plan, cluster)


@inlined
def _switching_ticks(search_world: World, planner: PlanSearch) -> float:
    """After news the plan may change freely. The longer it has been followed, the more a change must gain."""
    if planner.buildings_left > 0 and planner.threat_map.active_defences > 0:
        ticks = _LAST_STAND_SWITCHING_TICKS
    elif search_world.is_hosted:
        ticks = _HOSTED_SWITCHING_TICKS
    else:
        ticks = _SWITCHING_TICKS
    return ticks * min((search_world.tick - planner.news_tick) / _TICKS_TO_COMMIT, 1.0) ** 2


@helper
def catch_up(
    search_world: World,
    context: PlanningContext,
    planner: PlanSearch,
    army: UnitTable,
    dead: int,
    map_changed: bool,
) -> None:
    """Take account of newcomers, deaths, falls and edits, and restart the search if they call for it.

    `army` is the table of real units, and `dead` is how many of them the district has lost.
    """
    annealer = planner.annealer
    units_joined = planner.seen_clusters != search_world.troops.count
    units_died = planner.seen_dead != dead
    map_edited = planner.seen_edits != search_world.edits_applied
    planner.seen_clusters = search_world.troops.count
    planner.seen_dead = dead
    planner.seen_edits = search_world.edits_applied
    if map_changed or units_died:
        for plan in (annealer.best, annealer.draft.plan, planner.active_plan):
            _prune_plan(search_world, plan)

    threats_changed = update_threat_map(search_world, context, planner.threat_map, army)
    if threats_changed or map_changed:
        clear_cache(annealer.forecast.distances)
        planner.needs_forecast = True
        annealer.last_building = NONE
    if map_edited:
        annealer.draft.hints.is_built[:] = False
    if map_edited or units_joined:
        planner.news_tick = search_world.tick
    if map_edited or units_died or units_joined:
        more_died_than_forecast = dead > planner.losses
        restart_search(annealer, map_edited or units_joined or more_died_than_forecast)
    annealer.switching_ticks = _switching_ticks(search_world, planner)

    can_drift = planner.threat_map.active_defences > 0 or search_world.is_hosted
    if can_drift and search_world.tick % _RECHECK_INTERVAL_TICKS == 0:
        planner.needs_forecast = True


@inlined
def wants_to_think(planner: PlanSearch) -> bool:
    return planner.needs_forecast or not has_converged(planner.annealer)


@inlined
def _next_building(search_world: World, plan: Plan, cluster: int) -> int:
    """One past the last building's number stands for an itinerary that has only walls."""
    for target in plan.target[cluster, : plan.length[cluster]]:
        if is_building(search_world.site, target):
            return search_world.site.building_at[target]
    return len(search_world.site.buildings.cell) if plan.length[cluster] > 0 else NONE


@helper
def _assign_groups(search_world: World, plan: Plan) -> None:
    """Put the clusters that attack the same building next into one group, numbered after the first of them."""
    count = search_world.troops.count
    group = search_world.troops.group
    for cluster in range(count):
        group[cluster] = _next_building(search_world, plan, cluster)
    # Going backward means that the entries still to be compared hold buildings, not yet groups.
    for cluster in range(count - 1, -1, -1):
        if group[cluster] != NONE:
            first = 0
            while group[first] != group[cluster]:
                first += 1
            group[cluster] = first


@helper
def _adopt_forecast_cells(search_world: World, plan: Plan, active_plan: Plan) -> None:
    """Write into a plan the attack cells that its forecast really used, where that keeps it stable.

    A cell that the plan names but cannot reach may come within reach, by a long way round, when a wall falls. And with
    stacking off, two units that are each sent to the nearest free position could swap places for ever.
    """
    for cluster in range(search_world.troops.count):
        for visit in range(plan.length[cluster]):
            if plan.cell[cluster, visit] != NONE or (visit == 0 and not search_world.stacking):
                plan.cell[cluster, visit] = active_plan.cell[cluster, visit]


@helper
def _activate_best_plan(search_world: World, context: PlanningContext, planner: PlanSearch) -> None:
    """Make the search's best plan the active one. It is forecast once more, to record each visit's cell and times."""
    annealer = planner.annealer
    forecast = annealer.forecast
    active_plan = planner.active_plan
    timetable = planner.timetable
    count = search_world.troops.count

    # This forecast must run even if the budget is spent. It is cheap, since the search has cached its distances.
    work_before = context.search.work
    context.search.work = 0
    forecast.recording = True
    status = run_forecast(search_world, context, forecast, annealer.best, math.inf)
    forecast.recording = False
    spend(context, work_before)
    if status != DONE:
        return

    copy_plan(annealer.best, active_plan, count)
    now = search_world.tick - 1
    for cluster in range(count):
        timetable.length[cluster] = active_plan.length[cluster]
        for visit in range(active_plan.length[cluster]):
            target = active_plan.target[cluster, visit]
            active_plan.cell[cluster, visit] = forecast.record.position[cluster, visit]
            timetable.target[cluster, visit] = target
            timetable.cell[cluster, visit] = forecast.record.position[cluster, visit]
            timetable.start_tick[cluster, visit] = now + forecast.record.starts_at[cluster, visit]
            timetable.fall_tick[cluster, visit] = now + forecast_fall(forecast, target)
    for building in range(len(planner.damage_share)):
        planner.damage_share[building] = partial_damage_of(search_world, forecast, building)
    _adopt_forecast_cells(search_world, annealer.best, active_plan)
    _assign_groups(search_world, active_plan)
    planner.finish_tick = now + forecast.finish_ticks
    planner.losses = planner.seen_dead + forecast.fire.losses
    planner.buildings_left = search_world.site.buildings.required_standing - forecast.buildings_destroyed
    # New units stay with the tours until all the greedy plans are tried, unless the very first plan already wins.
    first_plan_wins = planner.planned_clusters == 0 and planner.buildings_left == 0
    if annealer.greedy_plans_left == 0 or first_plan_wins:
        planner.planned_clusters = count


@helper
def _keep_held_positions(search_world: World, plan: Plan) -> None:
    """Make a cluster that already has a position at its first target attack from there in the plan."""
    troops = search_world.troops
    for cluster in range(troops.count):
        is_at_target = plan.length[cluster] > 0 and troops.engaged[cluster] == plan.target[cluster, 0]
        if is_at_target and troops.post[cluster] != NONE:
            plan.cell[cluster, 0] = troops.post[cluster]


@helper
def improve_plan(search_world: World, context: PlanningContext, planner: PlanSearch) -> None:
    """Forecast the best plan from where the units are now, search for a better one, and activate the result."""
    annealer = planner.annealer
    forecast = annealer.forecast
    _keep_held_positions(search_world, annealer.best)
    if not evaluate_best_plan(search_world, context, annealer):
        return
    while annealer.best_cost == math.inf:
        # An edit or an unforeseen position has cut a cluster off from a visit, so its itinerary ends before that.
        cluster = forecast.blocked_unit
        annealer.best.length[cluster] = forecast.blocked_visit
        planner.active_plan.length[cluster] = min(planner.active_plan.length[cluster], forecast.blocked_visit)
        restart_search(annealer, True)
        if not evaluate_best_plan(search_world, context, annealer):
            return
    planner.needs_forecast = False
    slip_ticks = search_world.tick - 1 + forecast.finish_ticks - planner.finish_tick
    has_slipped = abs(slip_ticks) > max(_TOLERATED_SLIP_TICKS, forecast.finish_ticks / 100)
    has_more_losses = planner.seen_dead + forecast.fire.losses > planner.losses
    if has_converged(annealer) and (has_slipped or has_more_losses):
        restart_search(annealer, False)
    if not has_converged(annealer) and not planner.frozen:
        anneal(search_world, context, annealer)
    _activate_best_plan(search_world, context, planner)
