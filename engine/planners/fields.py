"""Fields that lead to targets: seeding them, and turning them into orders."""

import math

from engine.grid.graph import Graph, step_length
from engine.grid.kinds import BLOCKED, PASSABLE
from engine.kernels import NONE, helper, inlined
from engine.nav.pricing import Pricing, wall_cost
from engine.nav.search.dijkstra import begin, seed
from engine.planners.budget import PlanningContext, is_free_for, spend
from engine.sim.combat.damage import can_attack
from engine.sim.combat.reach import CELLS_IN_REACH, attack_cell, attack_cell_count, target_in_reach
from engine.sim.routes import begin_batch, lay_descent
from engine.sim.site import centre_of, stands
from engine.sim.world import World


@helper
def begin_field(world: World, context: PlanningContext, key: int) -> None:
    search = context.search
    # Clearing what an earlier tick or an explanation left is free: no snapshot holds that scratch.
    spend(context, 8 + max(0, search.end - search.first) // 64 * (context.field_tick == world.tick))
    begin(search, world.site.cheapest_step)
    begin_batch(world.routes)
    context.field_key = key
    context.field_tick = world.tick


@helper
def seed_attack_cells(world: World, context: PlanningContext, target: int, cost: float, free_for: int) -> None:
    """Seed the cells that touch a target, walls among them; with `free_for`, only those free for that unit."""
    for index in range(attack_cell_count(world.site, target)):
        cell = attack_cell(world.site, target, index)
        if world.site.graph.access[cell] != BLOCKED and (
            free_for == NONE or is_free_for(world, context, cell, free_for)
        ):
            seed(context.search, cell, cost)
            spend(context, 2)


@helper
def seed_buildings(world: World, context: PlanningContext, free_for: int) -> None:
    """Seed round each building at its cost in `context.building_cost`."""
    buildings = world.site.buildings
    for building in range(len(buildings.cell)):
        if context.building_cost[building] < math.inf:
            seed_attack_cells(world, context, buildings.cell[building], context.building_cost[building], free_for)
    spend(context, len(buildings.cell))


@inlined
def attack_cost(world: World, unit: int, target: int) -> float:
    """The time that a unit needs to bring a target down, in cells. NONE, or a harmless one, only wants to get there."""
    troops = world.troops
    if not stands(world.site, target):
        return math.inf
    counted = unit != NONE and can_attack(troops, unit)
    return world.site.graph.hp[target] * troops.speed[unit] / troops.dps[unit] if counted else 0.0


@helper
def seed_standing(world: World, context: PlanningContext, hitter: int, free_for: int) -> None:
    """Seed round every standing building, at the `attack_cost` of a unit or of NONE."""
    for building in range(len(context.building_cost)):
        context.building_cost[building] = attack_cost(world, hitter, world.site.buildings.cell[building])
    seed_buildings(world, context, free_for)


@helper
def building_for(world: World, context: PlanningContext, cell: int) -> int:
    """The target of a route that ends in this cell: of the buildings that it touches, the cheapest, then the first."""
    site = world.site
    best = (math.inf, NONE)
    for index in range(CELLS_IN_REACH):
        target = target_in_reach(site, cell, index)
        building = NONE if target == NONE else int(site.building_at[target])
        if building != NONE and (context.building_cost[building], building) < best:
            best = (context.building_cost[building], building)
    return NONE if best[1] == NONE else site.buildings.cell[best[1]]


@inlined
def lay_route(world: World, context: PlanningContext, pricing: Pricing, start: int) -> int:
    """`lay_route_on` the real map."""
    return lay_route_on(world.site.graph, world, context, pricing, start)


@helper
def lay_route_on(graph: Graph, world: World, context: PlanningContext, pricing: Pricing, start: int) -> int:
    """Lay the route down the current field, and return its first node."""
    before = world.routes.used
    node = lay_descent(world.routes, graph, pricing, context.search.costs, start)
    spend(context, 2 * (world.routes.used - before))
    return node


@inlined
def squared_distance(world: World, unit: int, target: int) -> float:
    x, y = centre_of(world.site, target)
    return (world.troops.x[unit] - x) ** 2 + (world.troops.y[unit] - y) ** 2


@helper
def nearest_building(world: World, context: PlanningContext, unit: int, beyond: tuple[float, int]) -> tuple[float, int]:
    """The standing building nearest a unit in a straight line, as (squared distance, index), after `beyond`."""
    buildings = world.site.buildings
    best = (math.inf, NONE)
    for building in range(len(buildings.cell)):
        if stands(world.site, buildings.cell[building]):
            found = (squared_distance(world, unit, buildings.cell[building]), building)
            if beyond < found < best:
                best = found
    spend(context, 1 + len(buildings.cell) // 4)
    return best


@helper
def route_costs(world: World, context: PlanningContext, pricing: Pricing, node: int) -> tuple[float, float]:
    """The walk from a node to the end of its route, and the tolls on the way, both in cells."""
    graph = world.site.graph
    routes = world.routes
    walk = 0.0
    tolls = 0.0
    steps = 0
    while node != NONE and routes.next[node] != NONE:
        cell = routes.cell[node]
        ahead = routes.cell[routes.next[node]]
        walk += step_length(graph, cell, ahead) * graph.cost[ahead]
        tolls += wall_cost(graph, pricing, ahead) if graph.access[ahead] != PASSABLE else 0.0
        node = routes.next[node]
        steps = steps + 1
    spend(context, steps // 2)
    return walk, tolls


@helper
def order_costs(world: World, context: PlanningContext, pricing: Pricing, unit: int) -> tuple[float, float]:
    """The same for what is left of a unit's order. The tolls are inf if it has no target or cannot get there."""
    troops = world.troops
    graph = world.site.graph
    node = world.troops.node[unit]
    if not stands(world.site, troops.target[unit]):
        return 0.0, math.inf
    if node == NONE:
        return 0.0, 0.0 if graph.access[troops.to[unit]] == PASSABLE else math.inf
    ahead = world.routes.cell[node]
    walk, tolls = route_costs(world, context, pricing, node)
    x, y = ahead % graph.stride - 0.5, ahead // graph.stride - 0.5
    lead = math.hypot(x - troops.x[unit], y - troops.y[unit]) * graph.cost[ahead]
    hemmed_in = graph.access[troops.to[unit]] != PASSABLE and graph.access[ahead] != PASSABLE
    return lead + walk, math.inf if hemmed_in else tolls + wall_cost(graph, pricing, ahead)
