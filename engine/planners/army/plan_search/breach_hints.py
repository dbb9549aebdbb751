"""Breach hints, which suggest the walls to break on the way to a building.

A hint is a search toward one building, stored as the first obstacle that the route from each cell meets. Its prices are
partly random, so that the plan search gets to try different routes. Walls that the plan breaks anyway are cheap, and
ground under fire is dear. A hint need not be right, since the forecast judges every plan that comes of it.

A ranged unit's route ends sooner, so each *reach class* has hints of its own. Class 0 is for units with no range.
"""

import dataclasses
import math

import numpy as np

from engine.grid.graph import Graph, set_cell
from engine.grid.kinds import BLOCKED, BREAKABLE, PASSABLE
from engine.grid.neighbours import DIRECTIONS
from engine.kernels import NONE, Bools, Bundle, Floats, Ints, helper, inlined, ints
from engine.kernels.random import Random, below, uniform
from engine.nav.pricing import Pricing, priced_in_seconds
from engine.nav.search.descent import next_cell
from engine.nav.search.dijkstra import begin, seed, settle_all
from engine.planners.army.plan_search.distance_cache import CellTable
from engine.planners.army.plan_search.plan import Plan, insert_visit, is_building
from engine.planners.army.plan_search.threat_map import ThreatMap, cost_of_standing, threat_penalty
from engine.planners.budget import PlanningContext, spend
from engine.sim.combat.position_sharing import POSITIONS_AT_A_WALL, hitter_count
from engine.sim.combat.reach import attack_cell, attack_cell_count, squared_reach
from engine.sim.site import size_of, stands, target_at
from engine.sim.unit_table import follows_planner
from engine.sim.world import World

VARIANTS = 3
"""How many hints each building has. Variant 0 is built first, and stands in for any that is not built yet."""
_UNKNOWN = -2
_NO_DPS = 1e-4
"""Keeps a price finite if no unit can do that kind of damage."""
_MIN_PRICE_CELLS = 0.01
"""Keeps an obstacle from being free, so that a route never breaks one for nothing."""
_FRESH_START_CHANCE = 0.2
"""The first hints, and this share of the later ones, take no notice of the plan. They may find quite another way in."""
_AVOID_CHANCE = 0.3
_AVOID_PRICE_CELLS = 30
"""Some hints make one of the plan's targets this much dearer, to look for a way that does without it."""


class BreachHints(Bundle):
    next_obstacle: CellTable
    """By [`hint_index`, cell]: the next solid cell on the route (the last is the building), or NONE for no route.

    For a ranged class the last is the cell to shoot from, whose own entry is that cell again.
    """
    is_built: Bools
    """By `hint_index`."""
    class_ranges: Floats
    """By reach class, in rising order."""
    graph: Graph
    """A copy of the map in which buildings can be broken through too, and `hp` is each obstacle's price in cells."""
    threat_map: ThreatMap
    random: Random
    cell_stack: Ints

    transient = ("class_ranges", "graph", "threat_map", "random", "cell_stack")


def new_breach_hints(world: World, threat_map: ThreatMap, random: Random, class_ranges: Floats) -> BreachHints:
    real = world.site.graph
    cells = len(real.hp)
    count = len(class_ranges) * VARIANTS * len(world.site.buildings.cell)
    graph = dataclasses.replace(
        real, access=real.access.copy(), cost=real.cost.copy(), hp=real.hp.copy(), moves=real.moves.copy()
    )
    return BreachHints(
        next_obstacle=np.zeros((count, cells), np.int16),
        is_built=np.zeros(count, np.bool_),
        class_ranges=class_ranges,
        graph=graph,
        threat_map=threat_map,
        random=random,
        cell_stack=ints(cells),
    )


@inlined
def reach_class_of(world: World, hints: BreachHints, unit: int) -> int:
    """The class with the longest range that is not beyond the unit's own."""
    reach_class = len(hints.class_ranges) - 1
    while reach_class > 0 and squared_reach(hints.class_ranges[reach_class]) > squared_reach(world.troops.range[unit]):
        reach_class -= 1
    return reach_class


@inlined
def hint_index(world: World, reach_class: int, building: int, variant: int) -> int:
    return (reach_class * len(world.site.buildings.cell) + world.site.building_at[building]) * VARIANTS + variant


@helper
def _cells_per_hp(world: World, random: Random, randomised: bool) -> tuple[float, float, float]:
    """What a hit point of a wall and of a building costs a mean unit, and how many units are taken to share that cost.

    That is half of the army, or with stacking off as many as fit at a wall. A randomised number is anything from about
    one to all that can attack at once, evenly on a logarithmic scale.
    """
    troops = world.troops
    total_dps = total_wall_dps = _NO_DPS
    total_speed = 0.0
    count = 0
    for unit in range(troops.count):
        if follows_planner(troops, unit):
            total_dps += troops.dps[unit]
            total_wall_dps += troops.wall_dps[unit]
            total_speed += troops.speed[unit]
            count += 1
    max_attackers = hitter_count(world.stacking, count, POSITIONS_AT_A_WALL + 1)
    usual_attackers = max(1.0, max_attackers / 2 if world.stacking else max_attackers)
    attackers = (2.0 * max_attackers) ** uniform(random) * 0.7 if randomised else usual_attackers
    return total_speed / total_wall_dps, total_speed / total_dps, attackers


@inlined
def _positions_at(graph: Graph, wall: int, counts_walls: bool) -> float:
    """About how many units can hit a wall with stacking off: half of the open cells round it.

    With `counts_walls`, the walls next to it are taken to be open by then.
    """
    open_cells = 0
    for direction in range(DIRECTIONS):
        access = graph.access[wall + graph.neighbours.offset[direction]]
        open_cells += access == PASSABLE or (counts_walls and access == BREAKABLE)
    return max(open_cells / 2, 1.0)


@helper
def _price_planned_targets(world: World, hints: BreachHints, plan: Plan, cells_per_wall_hp: float) -> None:
    """Make the plan's walls cheaper, and now and then one of its targets dearer."""
    random = hints.random
    share = uniform(random) ** 2
    for unit in range(world.troops.count):
        for target in plan.target[unit, : plan.length[unit]]:
            if not is_building(world.site, target):
                hints.graph.hp[target] = world.site.graph.hp[target] * cells_per_wall_hp * share + _MIN_PRICE_CELLS

    unit = below(random, world.troops.count)
    if plan.length[unit] > 0 and uniform(random) < _AVOID_CHANCE:
        avoided = plan.target[unit, below(random, plan.length[unit])]
        hints.graph.hp[avoided] += _AVOID_PRICE_CELLS


@helper
def _set_prices(world: World, hints: BreachHints, plan: Plan, randomised: bool) -> None:
    site = world.site
    graph = hints.graph
    random = hints.random
    cells_per_wall_hp, cells_per_building_hp, attackers = _cells_per_hp(world, random, randomised)
    # Squaring a random number makes small values the usual case. The threat weight then averages 1.
    noise = uniform(random) ** 2 if randomised else 0.0
    threat_weight = 3 * uniform(random) ** 2 if randomised and hints.threat_map.active_defences > 0 else 1.0
    counts_walls = randomised and uniform(random) < 0.5
    for cell in range(len(graph.access)):
        target = target_at(site, cell)
        threat_factor = 1 + threat_weight * threat_penalty(hints.threat_map, cell)
        graph.cost[cell] = site.graph.cost[cell] * threat_factor
        access = site.graph.access[cell] if target == NONE else BREAKABLE
        if graph.access[cell] != access:
            set_cell(graph, cell, access, graph.cost[cell], 0.0)
        if target != NONE:
            hp = site.graph.hp[target] / size_of(site, target)  # A route across a building pays for it cell by cell.
            noise_factor = 1 + noise * (2 * uniform(random) - 1)
            hitters = attackers if world.stacking else min(attackers, _positions_at(site.graph, cell, counts_walls))
            cells_per_hp = cells_per_building_hp if is_building(site, target) else cells_per_wall_hp
            graph.hp[cell] = hp * cells_per_hp / hitters * threat_factor * noise_factor + _MIN_PRICE_CELLS

    if randomised and uniform(random) >= _FRESH_START_CHANCE:
        _price_planned_targets(world, hints, plan, cells_per_wall_hp / attackers)


@helper
def _store_obstacles(context: PlanningContext, hints: BreachHints, hint: int, pricing: Pricing, last: int) -> None:
    """Follow the finished search from every cell to the first obstacle. All the cells on the way share the answer.

    `last` is what comes after the end of a route. With NONE it is the cell in which the route ends.
    """
    graph = hints.graph
    costs = context.search.costs
    next_obstacle = hints.next_obstacle[hint]
    next_obstacle[:] = _UNKNOWN
    for start in range(len(costs)):
        cell = start
        count = 0
        obstacle = next_obstacle[cell] if costs[cell] < math.inf else NONE
        while obstacle == _UNKNOWN:
            hints.cell_stack[count] = cell
            count += 1
            cell = next_cell(graph, pricing, costs, cell)
            if cell == NONE:
                obstacle = hints.cell_stack[count - 1] if last == NONE else last
            elif graph.access[cell] != PASSABLE:
                obstacle = cell
            else:
                obstacle = next_obstacle[cell]
        next_obstacle[start] = obstacle
        for passed in hints.cell_stack[:count]:
            next_obstacle[passed] = obstacle


@helper
def build_hint(
    world: World,
    context: PlanningContext,
    hints: BreachHints,
    plan: Plan,
    reach_class: int,
    building: int,
    variant: int,
    randomised: bool,
) -> None:
    """Build one of a building's hints, or replace it."""
    site = world.site
    pricing = priced_in_seconds(1.0, 1.0)  # The graph's hit points are prices already.
    hint = hint_index(world, reach_class, building, variant)
    range_cells = hints.class_ranges[reach_class]
    _set_prices(world, hints, plan, randomised)
    begin(context.search, site.cheapest_step)
    for index in range(attack_cell_count(site, building, range_cells)):
        cell = attack_cell(site, building, index, range_cells)
        if hints.graph.access[cell] != BLOCKED:
            seed(context.search, cell, cost_of_standing(hints.threat_map, cell) if reach_class > 0 else 0.0)
    settle_all(context.search, hints.graph, pricing)
    _store_obstacles(context, hints, hint, pricing, NONE if reach_class > 0 else building)
    hints.is_built[hint] = True
    context.field_key = NONE
    spend(context, 2 * len(hints.cell_stack))


@inlined
def _usable_hint(world: World, hints: BreachHints, reach_class: int, building: int, variant: int) -> int:
    hint = hint_index(world, reach_class, building, variant)
    return hint if hints.is_built[hint] else hint_index(world, reach_class, building, 0)


@helper
def _last_firing_cell(world: World, hints: BreachHints, plan: Plan, unit: int, reach_class: int) -> int:
    """About where a ranged unit stands at the end of its itinerary so far."""
    cell = world.troops.to[unit]
    for visit in range(plan.length[unit]):
        target = plan.target[unit, visit]
        if plan.cell[unit, visit] != NONE and is_building(world.site, target):
            cell = plan.cell[unit, visit]
        elif is_building(world.site, target):
            next_obstacle = hints.next_obstacle[hint_index(world, reach_class, target, 0)]
            # A solid cell on the way is not in the itinerary, so the unit has found somewhere to shoot from before it.
            if next_obstacle[cell] != NONE and world.site.graph.access[next_obstacle[cell]] == PASSABLE:
                cell = next_obstacle[cell]
        else:
            cell = target
    return cell


@helper
def append_leg(world: World, hints: BreachHints, plan: Plan, unit: int, building: int, variant: int) -> bool:
    """Add to an itinerary the obstacles that a hint names from its end to a building, and then the building.

    Returns False if there is no route or the itinerary is full.
    """
    reach_class = reach_class_of(world, hints, unit)
    next_obstacle = hints.next_obstacle[_usable_hint(world, hints, reach_class, building, variant)]
    if reach_class > 0:
        cell = _last_firing_cell(world, hints, plan, unit, reach_class)
    else:
        cell = world.troops.to[unit] if plan.length[unit] == 0 else plan.target[unit, plan.length[unit] - 1]
    last_target = target_at(world.site, cell)
    while last_target != building:
        ahead = next_obstacle[cell]
        if ahead == NONE:
            return False
        target = building if ahead == cell else target_at(world.site, ahead)
        cell = ahead
        if target != last_target and stands(world.site, target):
            if not insert_visit(plan, unit, plan.length[unit], target, NONE):
                return False
            last_target = target
    return True
