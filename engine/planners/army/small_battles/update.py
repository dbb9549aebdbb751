"""The tactician's tick: keep the plan in step with the battle, think, and turn first visits into orders."""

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
    has_converged,
    new_annealer,
    reassess,
    start_thinking,
    think,
)
from engine.planners.army.small_battles.clustering import UnitClusters, enrol, is_banded, mirror, new_unit_clusters
from engine.planners.army.small_battles.distance_cache import forget_rows
from engine.planners.army.small_battles.forecast import DONE, fall_of, play_out
from engine.planners.army.small_battles.plan import (
    MAX_UNITS,
    MAX_VISITS,
    Plan,
    copy_plan,
    drop_fallen,
    is_building,
    new_plan,
)
from engine.planners.army.threat_map import ThreatMap, update_threat_map
from engine.planners.budget import PlanningContext, best_start_on, is_planned_attacker
from engine.planners.fields import begin_field, lay_route_on, seed_attack_cells
from engine.sim.combat.reach import walk_into_wall
from engine.sim.orders import cancel_order, give_order, set_group
from engine.sim.unit_table import ASK_AT_WALLS, ROUTE_BLOCKED, planned_count
from engine.sim.world import World

_MISS_TICKS = 5
"""A forecast that slips by this much, and by more than a hundredth of what is left, wakes the search."""
_UNDER_FIRE_TICKS = 15
"""How often a settled plan is forecast again while defences stand, since wounds may differ from the forecast."""


class Timetable(Bundle):
    """The script as it was when last forecast, with ticks of the battle: [unit, visit]."""

    target: IntTable
    begins: FloatTable
    ends: FloatTable
    length: Ints


class SmallBattlePlanner(Bundle):
    clusters: UnitClusters
    annealer: Annealer
    threat_map: ThreatMap
    script: Plan
    """The best plan with every cell to attack from filled in, as last forecast."""
    timetable: Timetable
    finish_tick: float = math.inf
    """When the script is forecast to bring its last building down."""
    left_standing: int = 0
    """The buildings that it does not bring down."""
    losses: int = 0
    """The units that will have died by its end."""
    planned_bands: int = 0
    """The bands below this number are in the script."""
    to_reassess: bool = False
    holding: bool = False
    seen_edits: int = 0
    seen_version: int = 0
    seen_dead: int = 0
    seen_hand_backs: int = 0

    transient = ("threat_map",)


def new_small_battle_planner(world: World, threat_map: ThreatMap) -> SmallBattlePlanner:
    table = (MAX_UNITS, MAX_VISITS)
    clusters = new_unit_clusters(world)
    return SmallBattlePlanner(
        clusters,
        new_annealer(world, threat_map, clusters.members),
        threat_map,
        new_plan(),
        Timetable(ints(table), np.zeros(table), np.zeros(table), ints(MAX_UNITS)),
    )


@inlined
def _is_anyone_asking(world: World) -> bool:
    asking = False
    for unit in range(world.troops.count):
        asking |= world.troops.asking[unit] and is_planned_attacker(world.troops, unit)
    return asking


@helper
def _catch_up(
    world: World, context: PlanningContext, planner: SmallBattlePlanner, newcomers: int, changed: bool
) -> None:
    """Take what has fallen or died out of the plans, and wake the search if there is cause."""
    annealer = planner.annealer
    clusters = planner.clusters
    landed = newcomers < world.troops.count
    edited = planner.seen_edits != world.edits_applied
    died = planner.seen_dead != world.troops.count - planned_count(world.troops)
    planner.seen_edits = world.edits_applied
    planner.seen_dead = world.troops.count - planned_count(world.troops)
    if planner.seen_hand_backs != world.troops.hand_backs:
        planner.seen_hand_backs = world.troops.hand_backs
        landed = True
    if landed:
        enrol(world, clusters)
    mirror(world, clusters)
    known = clusters.count if not landed else 0 if is_banded(world, planner.clusters) else newcomers
    for plan in (annealer.best, annealer.draft.plan, planner.script):
        for band in range(clusters.count if changed or died or landed else 0):
            plan.length[band] *= band < known and is_planned_attacker(clusters.shadow.troops, band)
            drop_fallen(world.site, plan, band)
    planner.planned_bands = min(planner.planned_bands, known)
    planner.timetable.length[known:] = 0
    if update_threat_map(world, context, planner.threat_map) or changed:
        forget_rows(annealer.forecast.distances)
        planner.to_reassess = True
        annealer.last_building = NONE
    if edited:
        annealer.draft.guides.drawn[:] = False
    if edited or died or landed:
        start_thinking(annealer, edited or landed or planner.seen_dead > planner.losses)
    planner.to_reassess |= planner.threat_map.guns > 0 and world.tick % _UNDER_FIRE_TICKS == 0
    if world.is_hosted:
        planner.to_reassess |= world.tick % _UNDER_FIRE_TICKS == 0 or _is_anyone_asking(world)


@inlined
def _next_building(world: World, script: Plan, unit: int) -> int:
    for target in script.target[unit, : script.length[unit]]:
        if is_building(world.site, target):
            return world.site.building_at[target]
    return NONE


@helper
def _name_groups(world: World, script: Plan) -> None:
    """Units that go for the same building next are a group, named by its lowest id."""
    group = world.troops.group
    for unit in range(world.troops.count):
        group[unit] = _next_building(world, script, unit)
    for unit in range(world.troops.count - 1, -1, -1):
        first = 0
        while group[first] != group[unit]:
            first += 1
        group[unit] = NONE if group[unit] == NONE else first


@helper
def _settle_cells(world: World, plan: Plan, script: Plan) -> None:
    """Make a plan name the cells that its forecast used.

    A cell that it named in vain may come within reach, by a long way round, once a wall falls. And with stacking off,
    two units that are each sent to the nearest free position could swap for ever.
    """
    for unit in range(world.troops.count):
        for visit in range(plan.length[unit]):
            if plan.cell[unit, visit] != NONE or (visit == 0 and not world.stacking):
                plan.cell[unit, visit] = script.cell[unit, visit]


@helper
def _write_script(world: World, context: PlanningContext, planner: SmallBattlePlanner) -> None:
    """Forecast the best plan once more, noting where each unit attacks from and when."""
    annealer = planner.annealer
    forecast = planner.annealer.forecast
    script = planner.script
    work = context.search.work
    # its rows were all made when it was costed
    forecast.recording = True
    context.search.work = 0
    status = play_out(world, context, forecast, annealer.best, math.inf)
    forecast.recording = False
    context.search.work = context.search.work + work
    if status != DONE:
        return
    copy_plan(annealer.best, script, world.troops.count)
    table = planner.timetable
    record = forecast.record
    now = world.tick - 1
    for unit in range(world.troops.count):
        table.length[unit] = script.length[unit]
        for visit in range(script.length[unit]):
            target = script.target[unit, visit]
            script.cell[unit, visit] = record.post[unit, visit]
            table.target[unit, visit] = target
            table.begins[unit, visit], table.ends[unit, visit] = (
                now + record.begins[unit, visit],
                now + fall_of(forecast, target),
            )
    _settle_cells(world, annealer.best, script)
    _name_groups(world, script)
    planner.finish_tick = now + forecast.finish
    planner.losses = planner.seen_dead + forecast.gunfire.losses
    planner.left_standing = world.site.buildings.standing - forecast.buildings_down
    if annealer.openings_left == 0 or planner.left_standing == 0 == planner.planned_bands:
        planner.planned_bands = world.troops.count


@helper
def _pin_posts(world: World, plan: Plan) -> None:
    """A unit that has its place at a target is forecast from there."""
    troops = world.troops
    for unit in range(troops.count):
        if plan.length[unit] > 0 and troops.engaged[unit] == plan.target[unit, 0] and plan.cell[unit, 0] == NONE:
            plan.cell[unit, 0] = troops.post[unit]


@helper
def _deliberate(world: World, context: PlanningContext, planner: SmallBattlePlanner) -> None:
    annealer = planner.annealer
    promised = planner.finish_tick
    _pin_posts(world, annealer.best)
    if not reassess(world, context, annealer):
        return
    while annealer.best_cost == math.inf:  # an edit, or another position than was forecast, has cut a unit's way
        unit = annealer.forecast.cut_unit
        visit = annealer.forecast.cut_visit
        annealer.best.length[unit] = visit
        planner.script.length[unit] = min(planner.script.length[unit], visit)
        start_thinking(annealer, True)
        if not reassess(world, context, annealer):
            return
    planner.to_reassess = False
    slip = world.tick - 1 + annealer.forecast.finish - promised
    bloodier = planner.seen_dead + annealer.forecast.gunfire.losses > planner.losses
    if has_converged(annealer) and (bloodier or abs(slip) > max(_MISS_TICKS, annealer.forecast.finish / 100)):
        start_thinking(annealer, False)
    if not (has_converged(annealer) or planner.holding):
        think(world, context, annealer)
    _write_script(world, context, planner)


@inlined
def _seed_fronts(world: World, context: PlanningContext, wall: int) -> None:
    """Seed the cells from which one can step into a wall, at the cost of that step."""
    graph = world.site.graph
    for k in range(DIRECTIONS):
        cell = wall + graph.neighbours.offset[k]
        if graph.access[cell] == PASSABLE:
            seed(context.search, cell, walk_into_wall(graph, wall, k))


@helper
def _send(world: World, context: PlanningContext, graph: Graph, unit: int, target: int, cell: int) -> bool:
    """Order a unit to attack a target from a cell or, with NONE, from the nearest. Returns False if there is no way."""
    key = cell if cell != NONE else target
    if context.field_key != key:
        begin_field(world, context, key)
        if cell == NONE and not is_building(world.site, target):
            _seed_fronts(world, context, target)
        elif cell == NONE:
            seed_attack_cells(world, context, target, 0.0, NONE)
        elif world.site.graph.access[cell] == PASSABLE:
            seed(context.search, cell, 0.0)
    start = best_start_on(graph, world, context, walls_blocked(), unit, math.inf)[0]
    if start != NONE:
        give_order(world, unit, lay_route_on(graph, world, context, walls_blocked(), start), target, ASK_AT_WALLS)
    return start != NONE


@inlined
def _follows(world: World, unit: int, target: int, cell: int, changed: bool) -> bool:
    troops = world.troops
    if troops.target[unit] != target or troops.at_walls[unit] != ASK_AT_WALLS:
        return False
    right_cell = cell == NONE or troops.goal[unit] == cell
    if troops.engaged[unit] != NONE:
        return right_cell or troops.post[unit] == cell
    return right_cell and not changed and troops.state[unit] != ROUTE_BLOCKED


@helper
def _order_band(world: World, context: PlanningContext, planner: SmallBattlePlanner, band: int, changed: bool) -> bool:
    """Returns whether a member was found cut off from its band. It is then left to the stopgap."""
    troops = world.troops
    clusters = planner.clusters
    script = planner.script
    unit = planner.clusters.first[band]
    strayed = False
    target = script.target[band, 0]
    cell = script.cell[band, 0]
    while unit != NONE:
        if is_planned_attacker(troops, unit) and clusters.band[unit] == band:
            set_group(world, unit, clusters.shadow.troops.group[band])
            leads = unit == clusters.first[band]
            settled = not leads and troops.engaged[unit] == target == troops.target[unit]
            if script.length[band] == 0:
                if planner.left_standing == 0 and not is_banded(world, planner.clusters):
                    cancel_order(world, unit)
            elif not (
                settled
                or _follows(world, unit, target, cell, changed)
                or _send(world, context, planner.threat_map.graph, unit, target, cell)
                or _send(world, context, planner.threat_map.graph, unit, target, NONE)
            ):
                cancel_order(world, unit)
                clusters.band[unit] = band if leads else NONE
                strayed = True
        unit = clusters.next[unit]
    return strayed


@helper
def _give_orders(world: World, context: PlanningContext, planner: SmallBattlePlanner, changed: bool) -> bool:
    context.field_key = context.field_tick = NONE
    strayed = False
    for band in range(planner.planned_bands):
        strayed |= _order_band(world, context, planner, band, changed)
    context.field_key = context.field_tick = NONE
    return strayed


@helper
def command_units(
    world: World, context: PlanningContext, planner: SmallBattlePlanner, newcomers: int, changed: bool
) -> bool:
    """One tick. There must be an armed unit and a building. Returns whether some unit still waits for a plan."""
    _catch_up(world, context, planner, newcomers, changed)
    left_before = planner.left_standing
    strayed = changed and _give_orders(world, context, planner, True)
    if planner.to_reassess or not has_converged(planner.annealer):
        _deliberate(planner.clusters.shadow, context, planner)
        strayed |= _give_orders(world, context, planner, False)
    if changed or strayed or newcomers < world.troops.count or planner.left_standing > left_before:
        context.field_tick = NONE
        send_to_nearest(
            world,
            context,
            planner.threat_map,
            0 if planner.left_standing or is_banded(world, planner.clusters) else planner.planned_bands,
        )
    return planner.to_reassess or planner.planned_bands < planner.clusters.count
