"""Sends each unit on to its next building, or to the nearest one if it is free.

One field at a time is searched back from a building, over as many ticks as it takes. It serves all the units that wait
for that building, each as soon as the field reaches it, if they can hit the same things from the same cells. Sappers
are sent in the same way to the walls that others need opened.
"""

import math

from engine.grid.kinds import BLOCKED, BREAKABLE
from engine.kernels import NONE, Bundle, Bytes, Ints, helper, inlined, ints, kernel
from engine.nav.pricing import Pricing, priced_in_seconds
from engine.nav.search.descent import next_cell
from engine.nav.search.dijkstra import Search, new_search, seed
from engine.planners.army.tours.assignments import (
    Assignments,
    building_stands,
    is_on_sapper_duty,
    is_sapper,
    next_standing,
)
from engine.planners.army.tours.breaches import (
    Breaches,
    claim_breach,
    entry_of,
    new_breaches,
    seed_breaches,
    update_breaches,
)
from engine.planners.army.tours.cost_map import CostMap, danger_at, share_wall
from engine.planners.budget import PlanningContext, has_budget, is_planned_attacker, spend
from engine.planners.fields import optional_cost
from engine.planners.sliced_fields import UNKNOWN, begin_search, find_start
from engine.sim.combat.damage import ability_of, can_break_walls
from engine.sim.combat.position_sharing import POSITIONS_AT_A_WALL, hitter_count
from engine.sim.combat.reach import (
    attack_cell,
    attack_cell_count,
    cells_in_reach,
    is_in_reach,
    is_ranged,
    target_in_reach,
)
from engine.sim.orders import cancel_order, give_order, set_group
from engine.sim.routes import begin_batch, lay_descent
from engine.sim.site import Site, stands
from engine.sim.unit_table import AWAIT_BREACH, BREAK_WALLS, ROUTE_BLOCKED, WAITING, follows_planner
from engine.sim.world import World

# How badly a unit needs a route.
_NO_NEED, _COULD_BE_BETTER, _HAS_NONE = range(3)
_WORK_PER_ORDER = 3
_GOALS_PER_WORK = 32
_NEAREST_CELLS_PER_TICK = 8_000
"""A field to the nearest building may cover the whole map, and free units matter least. So after each such field there
is a rest of one tick for this many cells."""


class Router(Bundle):
    """A *goal* is a building's number, or one of two numbers after those: the nearest building, and a breach."""

    search: Search
    breaches: Breaches
    first_waiting: Ints
    need: Bytes
    """By goal: the first unit that waits for a route there, and the greatest need among those that do."""
    next_waiting: Ints
    served_by: Ints
    """By unit: the last field that dealt with it."""
    failed_at: Ints
    """By unit: the map's `_openings` when no building, or for a sapper no breach, could be reached from it, or NONE."""
    goal: int = NONE
    """What the field in progress leads to, or NONE."""
    last_goal: int = NONE
    field_number: int = 0
    ability: int = NONE
    range_cells: float = 0.0
    """The `ability_of` the units that the field in progress is for, and their range."""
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
    goals = len(world.site.buildings.cell) + 2
    units = len(world.troops.x)
    return Router(
        search=new_search(len(world.site.kind)),
        breaches=new_breaches(world.site),
        first_waiting=ints(goals),
        need=ints(goals).astype("u1"),
        next_waiting=ints(units),
        served_by=ints(units),
        failed_at=ints(units, NONE),
    )


@inlined
def _openings(world: World, assignments: Assignments, unit: int) -> int:
    """A count that rises whenever a way may have opened that walls did not account for."""
    buildings = world.site.buildings
    openings = 2 * world.edits_applied + len(buildings.cell) - buildings.standing
    if can_break_walls(world.troops, unit):
        return openings
    return 2 * (openings + world.site.walls_destroyed) + (assignments.sapper_dps > 0)


@inlined
def _nearest_goal(site: Site) -> int:
    return len(site.buildings.cell)


@inlined
def _breach_goal(site: Site) -> int:
    return len(site.buildings.cell) + 1


@inlined
def _is_before_wall(world: World, unit: int) -> bool:
    """Whether a unit has come to a wall that it cannot break."""
    node = world.troops.node[unit]
    is_at_wall = node != NONE and world.site.graph.access[world.routes.cell[node]] == BREAKABLE
    return is_at_wall and not can_break_walls(world.troops, unit)


@inlined
def _need_of(world: World, assignments: Assignments, router: Router, unit: int) -> int:
    troops = world.troops
    building = assignments.building[unit]
    target = troops.target[unit]
    is_on_long_route = target == NONE and troops.node[unit] != NONE
    waits_in_vain = troops.state[unit] == WAITING and assignments.sapper_dps == 0 and _is_before_wall(world, unit)
    if troops.state[unit] == ROUTE_BLOCKED or waits_in_vain or not (is_on_long_route or stands(world.site, target)):
        if building == NONE and assignments.is_held:
            return _NO_NEED
        may_have_a_way = router.failed_at[unit] != _openings(world, assignments, unit) or (
            world.is_hosted and troops.asking[unit]
        )
        return _HAS_NONE if may_have_a_way else _NO_NEED
    if target != NONE and target == assignments.standoff_target[unit]:
        return _NO_NEED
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
def _count_sappers(world: World, assignments: Assignments, router: Router) -> None:
    """Work out the help that a team can count on. Sappers that have found no way to a breach give none."""
    troops = world.troops
    sappers = 0
    others = 0
    helping = 0
    helping_dps = 0.0
    for unit in range(troops.count):
        if not is_sapper(troops, unit):
            others += is_planned_attacker(troops, unit)
        elif follows_planner(troops, unit):
            sappers += 1
            if not assignments.has_district_orders[unit] and router.failed_at[unit] != _openings(
                world, assignments, unit
            ):
                helping += 1
                helping_dps += troops.wall_dps[unit]
    assignments.has_sappers = sappers > 0 and others > 0
    teams = max(min(others, world.site.buildings.required_standing), 1)
    together = hitter_count(world.stacking, max(helping // teams, 1), POSITIONS_AT_A_WALL)
    assignments.sapper_dps = helping_dps / helping * together if helping > 0 and others > 0 else 0.0


@inlined
def _add_waiting(router: Router, unit: int, goal: int, need: int) -> None:
    router.next_waiting[unit] = router.first_waiting[goal]
    router.first_waiting[goal] = unit
    router.need[goal] = max(router.need[goal], need)


@inlined
def _list_sapper(world: World, assignments: Assignments, router: Router, unit: int) -> bool:
    """Have a sapper sent to a breach if it has none. Returns False if there is no such work for it."""
    troops = world.troops
    target = troops.target[unit]
    assignments.building[unit] = NONE
    is_at_work = entry_of(router.breaches, target) != NONE and stands(world.site, target)
    if is_at_work and troops.state[unit] != ROUTE_BLOCKED:
        return True
    if router.breaches.count == 0 or router.failed_at[unit] == _openings(world, assignments, unit):
        return False
    _add_waiting(router, unit, _breach_goal(world.site), _HAS_NONE)
    return True


@helper
def _list_waiting(world: World, assignments: Assignments, cost_map: CostMap, router: Router) -> None:
    troops = world.troops
    was_edited = router.seen_edits != cost_map.priced_edits
    router.seen_edits = cost_map.priced_edits
    router.first_waiting[:] = NONE
    router.need[:] = _NO_NEED
    router.waiting = 0
    for unit in range(troops.count - 1, -1, -1):
        if is_on_sapper_duty(world, assignments, unit) and _list_sapper(world, assignments, router, unit):
            continue
        if not is_planned_attacker(troops, unit) or assignments.has_district_orders[unit]:
            continue
        _move_on(world, assignments, router, unit)
        if troops.hit[unit] != NONE:
            share_wall(world.site, cost_map, troops.hit[unit])
        assignments.wants_new_route[unit] |= was_edited
        need = _need_of(world, assignments, router, unit)
        if need != _NO_NEED:
            goal = _nearest_goal(world.site) if assignments.building[unit] == NONE else assignments.building[unit]
            _add_waiting(router, unit, goal, need)
            router.waiting += need == _HAS_NONE


@helper
def _drop_served(world: World, assignments: Assignments, router: Router) -> None:
    """Leave in the list of the field's goal only the units that it has not dealt with."""
    unit = router.first_waiting[router.goal]
    router.first_waiting[router.goal] = NONE
    router.need[router.goal] = _NO_NEED
    while unit != NONE:
        following = router.next_waiting[unit]
        if router.served_by[unit] != router.field_number:
            is_sapper_goal = router.goal == _breach_goal(world.site)
            _add_waiting(
                router, unit, router.goal, _HAS_NONE if is_sapper_goal else _need_of(world, assignments, router, unit)
            )
        unit = following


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
def _price_for_waiting(world: World, assignments: Assignments, router: Router) -> float:
    """Price walls for the team that waits, and return its damage to a building. Free units count as only a few."""
    troops = world.troops
    count = 0
    speed = 0.0
    dps = 0.0
    wall_dps = 0.0
    unit = router.first_waiting[router.goal]
    router.ability = ability_of(troops, unit)
    router.range_cells = troops.range[unit]
    while unit != NONE:
        if ability_of(troops, unit) == router.ability:
            count += 1
            speed += troops.speed[unit]
            dps += troops.dps[unit]
            wall_dps += troops.wall_dps[unit]
        unit = router.next_waiting[unit]
    all_can_hit = (world.stacking or is_ranged(router.range_cells)) and router.goal < _nearest_goal(world.site)
    hitters = hitter_count(all_can_hit, count, POSITIONS_AT_A_WALL)
    router.speed = speed / count
    router.wall_dps = wall_dps / count * hitters + assignments.sapper_dps
    return dps / count * hitters


@helper
def _seed_building(
    site: Site, context: PlanningContext, cost_map: CostMap, router: Router, building: int, dps: float
) -> None:
    """Ranged units can choose where to stand, so each cell costs them the fire that they would take there."""
    target = site.buildings.cell[building]
    range_cells = router.range_cells
    stay_cells = site.graph.hp[target] / dps * router.speed if is_ranged(range_cells) else 0.0
    cost = optional_cost(site, target) if router.goal != building else 0.0
    for index in range(attack_cell_count(site, target, range_cells)):
        cell = attack_cell(site, target, index, range_cells)
        if site.graph.access[cell] != BLOCKED:
            seed(router.search, cell, cost + stay_cells * danger_at(cost_map, cell) * cost_map.seconds_per_hp)
    spend(context, attack_cell_count(site, target, range_cells))


@helper
def _begin_field(
    world: World, context: PlanningContext, assignments: Assignments, cost_map: CostMap, router: Router, goal: int
) -> None:
    site = world.site
    router.goal = goal
    router.last_goal = goal
    router.field_number += 1
    router.settled_before = router.search.work
    dps = _price_for_waiting(world, assignments, router)
    begin_search(context, router.search, site)
    if goal == _breach_goal(site):
        seed_breaches(site, context, router.breaches, router.search)
    elif goal == _nearest_goal(site):
        for building in range(len(site.buildings.cell)):
            if building_stands(site, building):
                _seed_building(site, context, cost_map, router, building, dps)
    else:
        _seed_building(site, context, cost_map, router, goal, dps)


@helper
def _target_at_end(site: Site, context: PlanningContext, router: Router, cell: int) -> int:
    """The wall or building that the field leads to, if it can be hit from a cell. Otherwise NONE."""
    if router.goal == _breach_goal(site):
        return claim_breach(site, router.breaches, cell)
    if router.goal != _nearest_goal(site):
        target = site.buildings.cell[router.goal]
        return target if stands(site, target) and is_in_reach(site, cell, target, router.range_cells) else NONE
    weakest = NONE
    least_cost = (math.inf, math.inf)
    for index in range(cells_in_reach(router.range_cells)):
        target = target_in_reach(site, cell, index, router.range_cells)
        if target != NONE and site.building_at[target] != NONE:
            cost = (optional_cost(site, target), site.graph.hp[target])
            if cost < least_cost:
                weakest = target
                least_cost = cost
    spend(context, cells_in_reach(router.range_cells) // _GOALS_PER_WORK)
    return weakest


@helper
def order_along(world: World, unit: int, node: int, target: int) -> None:
    """A unit that cannot break the walls on its route waits at each for the sappers."""
    give_order(world, unit, node, target, BREAK_WALLS if can_break_walls(world.troops, unit) else AWAIT_BREACH)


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
        router.failed_at[unit] = _openings(world, assignments, unit)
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
    target = _target_at_end(world.site, context, router, end)
    is_cut_short = (
        target == NONE and end != start and next_cell(cost_map.graph, pricing, router.search.costs, end) != NONE
    )
    if target != NONE or is_cut_short:
        order_along(world, unit, node, target)
        set_group(world, unit, NONE if router.goal >= _nearest_goal(world.site) else router.goal)
    return target != NONE or is_cut_short


@helper
def _serve(world: World, context: PlanningContext, assignments: Assignments, cost_map: CostMap, router: Router) -> bool:
    """Returns whether the field has dealt with all who wait for it."""
    pricing = priced_in_seconds(router.speed, router.wall_dps)
    is_done = True
    begin_batch(world.routes)
    unit = router.first_waiting[router.goal]
    while unit != NONE:
        if router.served_by[unit] != router.field_number and ability_of(world.troops, unit) == router.ability:
            # Once the budget is spent, the units that the field has reached may use as much again.
            if context.search.work >= 2 * context.budget:
                return False
            start = find_start(world, context, router.search, cost_map.graph, pricing, unit, math.inf)
            if start == UNKNOWN:
                is_done = False
            else:
                router.served_by[unit] = router.field_number
                spend(context, _WORK_PER_ORDER)
                is_breach = router.goal == _breach_goal(world.site)
                had_no_route = not is_breach and _need_of(world, assignments, router, unit) == _HAS_NONE
                if start == NONE and is_breach and router.search.work == router.settled_before:
                    cancel_order(world, unit)  # Every breach has its sappers for now.
                elif start == NONE:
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
    _count_sappers(world, assignments, router)
    if assignments.has_sappers:
        update_breaches(world, context, assignments, router.breaches)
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
            _begin_field(world, context, assignments, cost_map, router, goal)
        if not _serve(world, context, assignments, cost_map, router):
            return
        if router.goal == _nearest_goal(world.site):
            settled = router.search.work - router.settled_before
            router.nearest_rests_until = world.tick + settled // _NEAREST_CELLS_PER_TICK
        _drop_served(world, assignments, router)
        router.goal = NONE
