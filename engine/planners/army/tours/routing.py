"""Sends each unit on to its next building, or to the nearest one if it is free.

One field at a time is searched back from a building, over as many ticks as it takes. It serves all the units that wait
for that building, each as soon as the field reaches it.
"""

import math

from engine.grid.kinds import BREAKABLE
from engine.kernels import NONE, Bundle, Bytes, Ints, helper, inlined, ints, kernel
from engine.nav.pricing import Pricing, priced_in_seconds
from engine.nav.search.dijkstra import Search, new_search
from engine.planners.army.tours.assignments import Assignments, building_stands, next_standing
from engine.planners.army.tours.cost_map import CostMap, share_wall
from engine.planners.budget import PlanningContext, has_budget, is_planned_attacker, spend
from engine.planners.sliced_fields import UNKNOWN, begin_search, find_start, seed_round_target
from engine.sim.combat.positions import POSITIONS_AT_A_WALL, hitter_count
from engine.sim.combat.reach import CELLS_IN_REACH, is_in_reach, target_in_reach
from engine.sim.orders import cancel_order, give_order, set_group
from engine.sim.routes import begin_batch, lay_descent
from engine.sim.site import Site, stands
from engine.sim.unit_table import BREAK_WALLS, ROUTE_BLOCKED
from engine.sim.world import World

# How badly a unit needs a route.
_NO_NEED, _COULD_BE_BETTER, _HAS_NONE = range(3)
_WORK_PER_ORDER = 3
_GOALS_PER_WORK = 32
_NEAREST_CELLS_PER_TICK = 8_000
"""A field to the nearest building may cover the whole map, and free units matter least. So after each such field there
is a rest of one tick for this many cells."""


class Router(Bundle):
    """A *goal* is a building's number, or one past the last building, which stands for the nearest of all."""

    search: Search
    first_waiting: Ints
    need: Bytes
    """By goal: the first unit that waits for a route there, and the greatest need among those that do."""
    next_waiting: Ints
    served_by: Ints
    """By unit: the last field that dealt with it."""
    failed_at: Ints
    """By unit: the map's `_openings` when no building could be reached from it, or NONE."""
    goal: int = NONE
    """What the field in progress leads to, or NONE."""
    last_goal: int = NONE
    field_number: int = 0
    speed: float = 1.0
    wall_dps: float = 1.0
    """What the field in progress prices walls by."""
    seen_edits: int = 0
    settled_before: int = 0
    """The search's count of settled cells when that field was begun."""
    nearest_rests_until: int = 0
    """The tick before which no field to the nearest building is begun."""
    waiting: int = 0
    """How many units have no route to follow, and may yet get one."""
    newly_free: int = 0
    """How many units have come to the end of their tours since this was last reset."""

    transient = ("first_waiting", "need", "next_waiting")


def new_router(world: World) -> Router:
    goals = len(world.site.buildings.cell) + 1
    units = len(world.troops.x)
    return Router(
        search=new_search(len(world.site.kind)),
        first_waiting=ints(goals),
        need=ints(goals).astype("u1"),
        next_waiting=ints(units),
        served_by=ints(units),
        failed_at=ints(units, NONE),
    )


@inlined
def _openings(world: World) -> int:
    """A count that rises whenever a way may have opened that walls did not account for."""
    buildings = world.site.buildings
    return 2 * world.edits_applied + len(buildings.cell) - buildings.standing


@inlined
def _nearest_goal(site: Site) -> int:
    return len(site.buildings.cell)


@inlined
def _need_of(world: World, assignments: Assignments, router: Router, unit: int) -> int:
    troops = world.troops
    building = assignments.building[unit]
    target = troops.target[unit]
    is_on_long_route = target == NONE and troops.node[unit] != NONE
    if troops.state[unit] == ROUTE_BLOCKED or not (is_on_long_route or stands(world.site, target)):
        if building == NONE and assignments.is_held:
            return _NO_NEED
        may_have_a_way = router.failed_at[unit] != _openings(world) or (world.is_hosted and troops.asking[unit])
        return _HAS_NONE if may_have_a_way else _NO_NEED
    if building != NONE and not is_on_long_route and target != world.site.buildings.cell[building]:
        return _HAS_NONE
    if assignments.wants_new_route[unit] and troops.engaged[unit] != target:
        return _COULD_BE_BETTER
    return _NO_NEED


@inlined
def _move_on(world: World, assignments: Assignments, router: Router, unit: int) -> None:
    """A unit whose building has fallen takes the next one of its tour."""
    building = assignments.building[unit]
    if building != NONE and not building_stands(world.site, building):
        assignments.building[unit] = next_standing(world.site, assignments, building)
        router.newly_free += assignments.building[unit] == NONE


@helper
def _list_waiting(world: World, assignments: Assignments, cost_map: CostMap, router: Router) -> None:
    troops = world.troops
    was_edited = router.seen_edits != cost_map.priced_edits
    router.seen_edits = cost_map.priced_edits
    router.first_waiting[:] = NONE
    router.need[:] = _NO_NEED
    router.waiting = 0
    for unit in range(troops.count - 1, -1, -1):
        if not is_planned_attacker(troops, unit) or assignments.has_district_orders[unit]:
            continue
        _move_on(world, assignments, router, unit)
        if troops.hit[unit] != NONE:
            share_wall(world.site, cost_map, troops.hit[unit])
        assignments.wants_new_route[unit] |= was_edited
        need = _need_of(world, assignments, router, unit)
        if need != _NO_NEED:
            goal = _nearest_goal(world.site) if assignments.building[unit] == NONE else assignments.building[unit]
            router.next_waiting[unit] = router.first_waiting[goal]
            router.first_waiting[goal] = unit
            router.need[goal] = max(router.need[goal], need)
            router.waiting += need == _HAS_NONE


@helper
def _choose_goal(context: PlanningContext, router: Router, need: int) -> int:
    """The goals take turns, so that none starves. Returns the next one with this much need, or NONE."""
    goals = len(router.need)
    for step in range(1, goals + 1):
        goal = (router.last_goal + step) % goals
        if router.need[goal] == need:
            spend(context, step // _GOALS_PER_WORK)
            return goal
    spend(context, goals // _GOALS_PER_WORK)
    return NONE


@helper
def _price_for_waiting(world: World, router: Router) -> None:
    """Walls are priced for the team that waits. Free units are scattered, so only a few are counted on."""
    troops = world.troops
    count = 0
    speed = 0.0
    dps = 0.0
    unit = router.first_waiting[router.goal]
    while unit != NONE:
        count += 1
        speed += troops.speed[unit]
        dps += troops.dps[unit]
        unit = router.next_waiting[unit]
    stay_together = world.stacking and router.goal != _nearest_goal(world.site)
    router.speed = speed / count
    router.wall_dps = dps / count * hitter_count(stay_together, count, POSITIONS_AT_A_WALL)


@helper
def _begin_field(world: World, context: PlanningContext, router: Router, goal: int) -> None:
    site = world.site
    router.goal = goal
    router.last_goal = goal
    router.field_number += 1
    router.settled_before = router.search.work
    _price_for_waiting(world, router)
    begin_search(context, router.search, site)
    if goal != _nearest_goal(site):
        seed_round_target(context, router.search, site, site.buildings.cell[goal])
        return
    for building in range(len(site.buildings.cell)):
        if building_stands(site, building):
            seed_round_target(context, router.search, site, site.buildings.cell[building])


@helper
def _target_at_end(site: Site, goal: int, cell: int) -> int:
    """The goal's building, if it can be hit from a cell. Otherwise NONE."""
    if goal != _nearest_goal(site):
        target = site.buildings.cell[goal]
        return target if stands(site, target) and is_in_reach(site, cell, target) else NONE
    weakest = NONE
    for index in range(CELLS_IN_REACH):
        target = target_in_reach(site, cell, index)
        is_building = target != NONE and site.building_at[target] != NONE
        if is_building and (weakest == NONE or site.graph.hp[target] < site.graph.hp[weakest]):
            weakest = target
    return weakest


@helper
def share_new_walls(world: World, context: PlanningContext, cost_map: CostMap, first_node: int) -> None:
    """Mark the walls of the routes laid since `first_node` as shared, and pay for the laying."""
    for cell in world.routes.cell[first_node : world.routes.used]:
        if world.site.graph.access[cell] == BREAKABLE:
            share_wall(world.site, cost_map, cell)
    spend(context, 2 * (world.routes.used - first_node))


@inlined
def _give_up(world: World, assignments: Assignments, router: Router, unit: int) -> None:
    """A unit that cannot reach its building is freed. One that can reach none waits for the map to change."""
    if assignments.building[unit] != NONE:
        assignments.building[unit] = NONE
        router.newly_free += 1
    else:
        router.failed_at[unit] = _openings(world)
        cancel_order(world, unit)


@helper
def _send(
    world: World, context: PlanningContext, cost_map: CostMap, router: Router, pricing: Pricing, unit: int, start: int
) -> bool:
    """Returns False if the map has changed under the field so that it leads nowhere. A later field will serve."""
    routes = world.routes
    first_node = routes.used
    node = lay_descent(routes, cost_map.graph, pricing, router.search.costs, start)
    share_new_walls(world, context, cost_map, first_node)
    end = routes.last[node]
    target = _target_at_end(world.site, router.goal, end)
    is_cut_short = target == NONE and router.search.costs[end] > 0 and end != start
    if target != NONE or is_cut_short:
        give_order(world, unit, node, target, BREAK_WALLS)
        set_group(world, unit, NONE if router.goal == _nearest_goal(world.site) else router.goal)
    return target != NONE or is_cut_short


@helper
def _serve(world: World, context: PlanningContext, assignments: Assignments, cost_map: CostMap, router: Router) -> bool:
    """Returns whether the field has dealt with all who wait for it."""
    pricing = priced_in_seconds(router.speed, router.wall_dps)
    is_done = True
    begin_batch(world.routes)
    unit = router.first_waiting[router.goal]
    while unit != NONE:
        if router.served_by[unit] != router.field_number:
            # Once the budget is spent, the units that the field has reached may use as much again.
            if context.search.work >= 2 * context.budget:
                return False
            start = find_start(world, context, router.search, cost_map.graph, pricing, unit, math.inf)
            if start == UNKNOWN:
                is_done = False
            else:
                router.served_by[unit] = router.field_number
                spend(context, _WORK_PER_ORDER)
                had_no_route = _need_of(world, assignments, router, unit) == _HAS_NONE
                if start == NONE:
                    _give_up(world, assignments, router, unit)
                elif _send(world, context, cost_map, router, pricing, unit, start):
                    router.waiting -= had_no_route
                assignments.wants_new_route[unit] = False
        unit = router.next_waiting[unit]
    return is_done


@kernel
def route_units(
    world: World, context: PlanningContext, assignments: Assignments, cost_map: CostMap, router: Router
) -> None:
    """One tick's routing. Units with no route to follow come first."""
    _list_waiting(world, assignments, cost_map, router)
    if world.tick < router.nearest_rests_until:
        router.need[_nearest_goal(world.site)] = _NO_NEED
    need = _HAS_NONE
    while need != _NO_NEED:
        if router.goal == NONE:
            if not has_budget(context):
                return
            goal = _choose_goal(context, router, need)
            if goal == NONE:
                need -= 1
                continue
            _begin_field(world, context, router, goal)
        if not _serve(world, context, assignments, cost_map, router):
            return
        if router.goal == _nearest_goal(world.site):
            settled = router.search.work - router.settled_before
            router.nearest_rests_until = world.tick + settled // _NEAREST_CELLS_PER_TICK
        router.need[router.goal] = _NO_NEED
        router.goal = NONE
