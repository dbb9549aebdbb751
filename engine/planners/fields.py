"""Distance fields that lead to targets: seeding them, reading routes off them, and costing those routes.

A field is a Dijkstra search that runs backward from its seeds, so one field serves every unit that goes the same way.
Costs are in cells: the time that the unit takes to walk one cell of plain ground.
"""

import math

from engine.grid.graph import Graph, step_length
from engine.grid.kinds import BLOCKED, PASSABLE
from engine.kernels import NONE, helper, inlined
from engine.nav.pricing import Pricing, wall_cost
from engine.nav.search.dijkstra import begin, seed
from engine.planners.budget import CLEARED_CELLS_PER_WORK, PlanningContext, is_free_for, spend
from engine.sim.combat.damage import ABILITIES, dps_against
from engine.sim.combat.reach import attack_cell, attack_cell_count, cells_in_reach, squared_reach, target_in_reach
from engine.sim.routes import begin_batch, lay_descent
from engine.sim.site import Site, centre_of, stands
from engine.sim.world import World

OPTIONAL_BUILDING_CELLS = 1e6
"""An optional building may be in the way. It costs this much more, so it is taken only if no other is in reach."""


@helper
def begin_field(world: World, context: PlanningContext, key: int) -> None:
    """Start an empty field. Until the next one, `context.field_key` is `key`, by which callers can recognise it."""
    search = context.search
    spend(context, 8)
    # Clearing a field from an earlier tick is free. Snapshots may leave it out, so it must not affect the work.
    if context.field_tick == world.tick:
        spend(context, max(0, search.end - search.first) // CLEARED_CELLS_PER_WORK)
    begin(search, world.site.cheapest_step)
    begin_batch(world.routes)
    context.field_key = key
    context.field_tick = world.tick
    context.field.round = NONE


@helper
def seed_attack_cells(
    world: World, context: PlanningContext, target: int, cost: float, range_cells: float, free_for: int
) -> None:
    """Seed the cells that have a target in reach, walls included. If `free_for` is a unit, skip those others take."""
    for index in range(attack_cell_count(world.site, target, range_cells)):
        cell = attack_cell(world.site, target, index, range_cells)
        if world.site.graph.access[cell] == BLOCKED:
            continue
        if free_for == NONE or is_free_for(world, context, cell, free_for):
            seed(context.search, cell, cost)
            spend(context, 2)


@inlined
def target_field_key(target: int, range_cells: float) -> int:
    """The key of the field to the cells from which a unit with this range can hit a target."""
    return target * ABILITIES + squared_reach(range_cells)


@inlined
def optional_cost(site: Site, target: int) -> float:
    """What a target that stands costs extra, if it is a building that need not fall."""
    building = site.building_at[target]
    return OPTIONAL_BUILDING_CELLS if building != NONE and not site.buildings.required[building] else 0.0


@inlined
def attack_cost(world: World, unit: int, target: int) -> float:
    """The time, in cells, that a unit needs to destroy a target, or inf if the target is gone.

    The time is 0 if `unit` is NONE or cannot hurt it, since then only the walk matters. `optional_cost` is added.
    """
    troops = world.troops
    if not stands(world.site, target):
        return math.inf
    dps = 0.0 if unit == NONE else dps_against(world.site, troops, unit, target)
    cells = world.site.graph.hp[target] * troops.speed[unit] / dps if dps > 0 else 0.0
    return cells + optional_cost(world.site, target)


@helper
def price_standing_buildings(world: World, context: PlanningContext, attacker: int) -> None:
    """Fill `context.building_cost` with each building's `attack_cost` for `attacker`, which may be NONE."""
    for building in range(len(context.building_cost)):
        context.building_cost[building] = attack_cost(world, attacker, world.site.buildings.cell[building])


@helper
def seed_standing_buildings(world: World, context: PlanningContext, attacker: int, range_cells: float) -> None:
    """Seed the cells round every standing building, at its `attack_cost` for `attacker`, whatever the budget."""
    targets = world.site.buildings.cell
    price_standing_buildings(world, context, attacker)
    for building in range(len(targets)):
        if context.building_cost[building] < math.inf:
            seed_attack_cells(world, context, targets[building], context.building_cost[building], range_cells, NONE)
    spend(context, len(targets))


@helper
def building_for(world: World, context: PlanningContext, cell: int, range_cells: float) -> int:
    """The target of a route that ends in a cell: the cheapest building in reach from there, the first on a tie."""
    site = world.site
    best = (math.inf, NONE)
    for index in range(cells_in_reach(range_cells)):
        target = target_in_reach(site, cell, index, range_cells)
        building = NONE if target == NONE else int(site.building_at[target])
        if building != NONE and (context.building_cost[building], building) < best:
            best = (context.building_cost[building], building)
    spend(context, cells_in_reach(range_cells) // 16)
    return NONE if best[1] == NONE else site.buildings.cell[best[1]]


@inlined
def lay_route(world: World, context: PlanningContext, pricing: Pricing, start: int) -> int:
    """Call `lay_route_on` with the real map."""
    return lay_route_on(world.site.graph, world, context, pricing, start)


@helper
def lay_route_on(graph: Graph, world: World, context: PlanningContext, pricing: Pricing, start: int) -> int:
    """Follow the current field downhill from a cell, store that route in the pool, and return its first node."""
    nodes_before = world.routes.used
    node = lay_descent(world.routes, graph, pricing, context.search.costs, start)
    spend(context, 2 * (world.routes.used - nodes_before))
    return node


@inlined
def squared_distance(world: World, unit: int, target: int) -> float:
    x, y = centre_of(world.site, target)
    return (world.troops.x[unit] - x) ** 2 + (world.troops.y[unit] - y) ** 2


@helper
def nearest_building(world: World, context: PlanningContext, unit: int, after: tuple[float, int]) -> tuple[float, int]:
    """The required building nearest a unit in a straight line, as (squared distance, index), or (inf, NONE).

    Only results greater than `after` count, so passing the last result gives the next nearest building.
    """
    buildings = world.site.buildings
    best = (math.inf, NONE)
    for building in range(len(buildings.cell)):
        if buildings.required[building] and stands(world.site, buildings.cell[building]):
            found = (squared_distance(world, unit, buildings.cell[building]), building)
            if after < found < best:
                best = found
    spend(context, 1 + len(buildings.cell) // 4)
    return best


@helper
def route_costs(world: World, context: PlanningContext, pricing: Pricing, node: int) -> tuple[float, float]:
    """The cost of walking from a node to the end of its route, and the cost of breaking the walls on the way."""
    graph = world.site.graph
    routes = world.routes
    walk = 0.0
    breaking = 0.0
    steps = 0
    while node != NONE and routes.next[node] != NONE:
        cell = routes.cell[node]
        ahead = routes.cell[routes.next[node]]
        walk += step_length(graph, cell, ahead) * graph.cost[ahead]
        if graph.access[ahead] != PASSABLE:
            breaking += wall_cost(graph, pricing, ahead)
        node = routes.next[node]
        steps += 1
    spend(context, steps // 2)
    return walk, breaking


@helper
def order_costs(world: World, context: PlanningContext, pricing: Pricing, unit: int) -> tuple[float, float]:
    """`route_costs` for what is left of a unit's order. The second is inf if its target is gone or out of reach."""
    troops = world.troops
    graph = world.site.graph
    node = troops.node[unit]
    if not stands(world.site, troops.target[unit]):
        return 0.0, math.inf
    inside_obstacle = graph.access[troops.to[unit]] != PASSABLE
    if node == NONE:
        return 0.0, math.inf if inside_obstacle else 0.0
    ahead = world.routes.cell[node]
    walk, breaking = route_costs(world, context, pricing, node)
    # The map has a border of one cell, so a cell's centre is half a cell before its padded coordinates.
    ahead_x = ahead % graph.stride - 0.5
    ahead_y = ahead // graph.stride - 0.5
    first_step = math.hypot(ahead_x - troops.x[unit], ahead_y - troops.y[unit]) * graph.cost[ahead]
    if inside_obstacle and graph.access[ahead] != PASSABLE:
        return first_step + walk, math.inf
    return first_step + walk, breaking + wall_cost(graph, pricing, ahead)
