"""One tick of the plan search: bring the plan up to date, improve it, and order each unit to its first visit."""

import math

import numpy as np

from engine.grid.graph import Graph
from engine.grid.kinds import PASSABLE
from engine.grid.neighbours import DIRECTIONS
from engine.kernels import NONE, Bundle, FloatTable, Ints, IntTable, helper, inlined, ints
from engine.nav.pricing import walls_blocked
from engine.nav.search.dijkstra import seed
from engine.planners.army.fallback import send_to_nearest
from engine.planners.army.small_battles.annealing import (
    Annealer,
    anneal,
    evaluate_best_plan,
    has_converged,
    new_annealer,
    restart_search,
)
from engine.planners.army.small_battles.clustering import (
    UnitClusters,
    form_clusters,
    is_clustered,
    new_unit_clusters,
    update_search_world,
)
from engine.planners.army.small_battles.distance_cache import clear_cache
from engine.planners.army.small_battles.forecast import DONE, forecast_fall, run_forecast
from engine.planners.army.small_battles.plan import (
    MAX_UNITS,
    MAX_VISITS,
    Plan,
    copy_plan,
    is_building,
    new_plan,
    remove_fallen_targets,
)
from engine.planners.army.threat_map import ThreatMap, update_threat_map
from engine.planners.budget import PlanningContext, best_start_on, forget_field, is_planned_attacker, spend
from engine.planners.fields import begin_field, lay_route_on, seed_attack_cells
from engine.sim.combat.reach import walk_into_wall
from engine.sim.orders import cancel_order, give_order, set_group
from engine.sim.unit_table import ASK_AT_WALLS, ROUTE_BLOCKED, planned_count
from engine.sim.world import World

_TOLERATED_SLIP_TICKS = 5
"""The search restarts if the forecast finish moves by more than this, and by more than 1% of the time left."""
_RECHECK_INTERVAL_TICKS = 15
"""How often a finished plan is forecast again when the battle can drift from it: under fire, or in a host's game."""


class Timetable(Bundle):
    """The last forecast of the plan, for the debug view. The tables are by [cluster, visit], in ticks of the battle."""

    target: IntTable
    start_tick: FloatTable
    fall_tick: FloatTable
    length: Ints


class SmallBattlePlanner(Bundle):
    clusters: UnitClusters
    annealer: Annealer
    threat_map: ThreatMap
    active_plan: Plan
    """The plan that orders come from: the search's best, with the attack cells that its last forecast chose."""
    timetable: Timetable
    finish_tick: float = math.inf
    """When the active plan is forecast to destroy its last building."""
    buildings_left: int = 0
    """How many buildings it leaves standing."""
    losses: int = 0
    """How many units will be dead by its end, those already dead included."""
    planned_clusters: int = 0
    """The active plan covers the clusters below this index. The others follow the fallback."""
    needs_forecast: bool = False
    frozen: bool = False
    """Whether the plan is followed as it is, with no more search."""
    seen_edits: int = 0
    seen_map_version: int = 0
    seen_dead: int = 0
    seen_hand_backs: int = 0

    transient = ("threat_map",)


def new_small_battle_planner(world: World, threat_map: ThreatMap) -> SmallBattlePlanner:
    shape = (MAX_UNITS, MAX_VISITS)
    clusters = new_unit_clusters(world)
    return SmallBattlePlanner(
        clusters=clusters,
        annealer=new_annealer(world, threat_map, clusters.member_count),
        threat_map=threat_map,
        active_plan=new_plan(),
        timetable=Timetable(ints(shape), np.zeros(shape), np.zeros(shape), ints(MAX_UNITS)),
    )


@inlined
def _is_any_attacker_asking(world: World) -> bool:
    asking = False
    for unit in range(world.troops.count):
        asking |= world.troops.asking[unit] and is_planned_attacker(world.troops, unit)
    return asking


@helper
def _prune_plan(search_world: World, plan: Plan, kept_clusters: int) -> None:
    """Remove the visits to fallen targets. Empty the itineraries of the dead, and all from `kept_clusters` on."""
    for cluster in range(search_world.troops.count):
        if cluster >= kept_clusters or not is_planned_attacker(search_world.troops, cluster):
            plan.length[cluster] = 0
        remove_fallen_targets(search_world.site, plan, cluster)


@helper
def _sync_with_battle(
    world: World, context: PlanningContext, planner: SmallBattlePlanner, first_new_unit: int, map_changed: bool
) -> None:
    """Take account of landings, deaths, falls and edits, and restart the search if they call for it."""
    troops = world.troops
    annealer = planner.annealer
    clusters = planner.clusters
    dead = troops.count - planned_count(troops)  # A unit that the game commands itself counts as dead here.
    units_joined = first_new_unit < troops.count or planner.seen_hand_backs != troops.hand_backs
    units_died = planner.seen_dead != dead
    map_edited = planner.seen_edits != world.edits_applied
    planner.seen_hand_backs = troops.hand_backs
    planner.seen_dead = dead
    planner.seen_edits = world.edits_applied

    kept_clusters = clusters.count
    if units_joined:
        form_clusters(world, clusters)
        # Clustering renumbers the clusters, so the old itineraries survive only if each unit is its own.
        kept_clusters = 0 if is_clustered(world, clusters) else first_new_unit
    update_search_world(world, clusters)
    if map_changed or units_died or units_joined:
        for plan in (annealer.best, annealer.draft.plan, planner.active_plan):
            _prune_plan(clusters.search_world, plan, kept_clusters)
    planner.planned_clusters = min(planner.planned_clusters, kept_clusters)
    planner.timetable.length[kept_clusters:] = 0

    threats_changed = update_threat_map(world, context, planner.threat_map)
    if threats_changed or map_changed:
        clear_cache(annealer.forecast.distances)
        planner.needs_forecast = True
        annealer.last_building = NONE
    if map_edited:
        annealer.draft.hints.is_built[:] = False
    if map_edited or units_died or units_joined:
        more_died_than_forecast = dead > planner.losses
        restart_search(annealer, map_edited or units_joined or more_died_than_forecast)

    can_drift = planner.threat_map.active_defences > 0 or world.is_hosted
    if can_drift and world.tick % _RECHECK_INTERVAL_TICKS == 0:
        planner.needs_forecast = True
    if world.is_hosted and _is_any_attacker_asking(world):
        planner.needs_forecast = True


@inlined
def _next_building(search_world: World, plan: Plan, cluster: int) -> int:
    for target in plan.target[cluster, : plan.length[cluster]]:
        if is_building(search_world.site, target):
            return search_world.site.building_at[target]
    return NONE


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
def _activate_best_plan(search_world: World, context: PlanningContext, planner: SmallBattlePlanner) -> None:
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
            timetable.start_tick[cluster, visit] = now + forecast.record.starts_at[cluster, visit]
            timetable.fall_tick[cluster, visit] = now + forecast_fall(forecast, target)
    _adopt_forecast_cells(search_world, annealer.best, active_plan)
    _assign_groups(search_world, active_plan)
    planner.finish_tick = now + forecast.finish_ticks
    planner.losses = planner.seen_dead + forecast.fire.losses
    planner.buildings_left = search_world.site.buildings.standing - forecast.buildings_destroyed
    # New units stay with the fallback until all the greedy plans are tried, unless the very first plan already wins.
    first_plan_wins = planner.planned_clusters == 0 and planner.buildings_left == 0
    if annealer.greedy_plans_left == 0 or first_plan_wins:
        planner.planned_clusters = count


@helper
def _keep_held_positions(search_world: World, plan: Plan) -> None:
    """Make a cluster that already has a position at its first target attack from there in the plan."""
    troops = search_world.troops
    for cluster in range(troops.count):
        is_at_target = plan.length[cluster] > 0 and troops.engaged[cluster] == plan.target[cluster, 0]
        if is_at_target and plan.cell[cluster, 0] == NONE:
            plan.cell[cluster, 0] = troops.post[cluster]


@helper
def _improve_plan(search_world: World, context: PlanningContext, planner: SmallBattlePlanner) -> None:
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


@inlined
def _seed_wall_approaches(world: World, context: PlanningContext, wall: int) -> None:
    """Seed the cells from which a unit can step into a wall, at the cost of that step."""
    graph = world.site.graph
    for direction in range(DIRECTIONS):
        cell = wall + graph.neighbours.offset[direction]
        if graph.access[cell] == PASSABLE:
            seed(context.search, cell, walk_into_wall(graph, wall, direction))


@helper
def _order_attack(world: World, context: PlanningContext, graph: Graph, unit: int, target: int, cell: int) -> bool:
    """Order a unit to attack a target from a cell, or from the nearest if that is NONE. Returns False if it cannot."""
    field_key = cell if cell != NONE else target
    if context.field_key != field_key:
        begin_field(world, context, field_key)
        if cell == NONE and not is_building(world.site, target):
            _seed_wall_approaches(world, context, target)
        elif cell == NONE:
            seed_attack_cells(world, context, target, 0.0, NONE)
        elif world.site.graph.access[cell] == PASSABLE:
            seed(context.search, cell, 0.0)
    start, _ = best_start_on(graph, world, context, walls_blocked(), unit, math.inf)
    if start == NONE:
        return False
    route = lay_route_on(graph, world, context, walls_blocked(), start)
    give_order(world, unit, route, target, ASK_AT_WALLS)
    return True


@inlined
def _has_order_for(world: World, unit: int, target: int, cell: int, map_changed: bool) -> bool:
    """Whether a unit's order already takes it to attack a target from a cell, by a route that is still good."""
    troops = world.troops
    if troops.target[unit] != target or troops.at_walls[unit] != ASK_AT_WALLS:
        return False
    ends_in_cell = cell == NONE or troops.goal[unit] == cell
    if troops.engaged[unit] != NONE:
        return ends_in_cell or troops.post[unit] == cell
    return ends_in_cell and not map_changed and troops.state[unit] != ROUTE_BLOCKED


@helper
def _order_member(
    world: World, context: PlanningContext, planner: SmallBattlePlanner, unit: int, map_changed: bool
) -> bool:
    """Send a unit to its cluster's first visit. Returns False if it has no way there."""
    troops = world.troops
    cluster = planner.clusters.cluster_of[unit]
    target = planner.active_plan.target[cluster, 0]
    cell = planner.active_plan.cell[cluster, 0]
    # The plan's cell is the first member's. The others keep whatever position they have found.
    is_first = unit == planner.clusters.first_member[cluster]
    if not is_first and troops.engaged[unit] == target and troops.target[unit] == target:
        return True
    if _has_order_for(world, unit, target, cell, map_changed):
        return True
    graph = planner.threat_map.graph
    if _order_attack(world, context, graph, unit, target, cell):
        return True
    return _order_attack(world, context, graph, unit, target, NONE)


@helper
def _order_cluster(
    world: World, context: PlanningContext, planner: SmallBattlePlanner, cluster: int, map_changed: bool
) -> bool:
    """Give a cluster's members their orders. Returns whether one of them is cut off and needs the fallback."""
    clusters = planner.clusters
    any_cut_off = False
    unit = clusters.first_member[cluster]
    while unit != NONE:
        if is_planned_attacker(world.troops, unit) and clusters.cluster_of[unit] == cluster:
            set_group(world, unit, clusters.search_world.troops.group[cluster])
            if planner.active_plan.length[cluster] == 0:
                if planner.buildings_left == 0 and not is_clustered(world, clusters):
                    cancel_order(world, unit)  # The plan wins without this unit.
            elif not _order_member(world, context, planner, unit, map_changed):
                cancel_order(world, unit)
                any_cut_off = True
                if unit != clusters.first_member[cluster]:
                    clusters.cluster_of[unit] = NONE
        unit = clusters.next_member[unit]
    return any_cut_off


@helper
def _give_orders(world: World, context: PlanningContext, planner: SmallBattlePlanner, map_changed: bool) -> bool:
    """Returns whether some unit is cut off and needs the fallback."""
    forget_field(context)
    any_cut_off = False
    for cluster in range(planner.planned_clusters):
        any_cut_off |= _order_cluster(world, context, planner, cluster, map_changed)
    forget_field(context)
    return any_cut_off


@helper
def update_plan_search(
    world: World, context: PlanningContext, planner: SmallBattlePlanner, first_new_unit: int, map_changed: bool
) -> bool:
    """Run one tick, and return whether some unit still waits for a plan. There must be an attacker and a building."""
    clusters = planner.clusters
    _sync_with_battle(world, context, planner, first_new_unit, map_changed)
    buildings_left_before = planner.buildings_left
    any_cut_off = False
    if map_changed:
        any_cut_off = _give_orders(world, context, planner, True)
    if planner.needs_forecast or not has_converged(planner.annealer):
        _improve_plan(clusters.search_world, context, planner)
        any_cut_off |= _give_orders(world, context, planner, False)

    units_landed = first_new_unit < world.troops.count
    plan_got_worse = planner.buildings_left > buildings_left_before
    if map_changed or any_cut_off or units_landed or plan_got_worse:
        # A winning plan for single units may leave some idle on purpose, so the fallback skips the planned ones.
        skip_planned = planner.buildings_left == 0 and not is_clustered(world, clusters)
        first_unit = planner.planned_clusters if skip_planned else 0
        context.field_tick = NONE
        send_to_nearest(world, context, planner.threat_map, first_unit)
    return planner.needs_forecast or planner.planned_clusters < clusters.count
