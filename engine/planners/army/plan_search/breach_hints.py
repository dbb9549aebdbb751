"""Breach hints, which suggest the walls to break on the way to a building.

A hint is a search toward one building, stored as the first obstacle that the route from each cell meets. Its prices are
partly random, so that the plan search gets to try different routes. Walls that the plan breaks anyway are cheap, and
ground under fire is dear. A hint need not be right, since the forecast judges every plan that comes of it.
"""

import dataclasses
import math

import numpy as np

from engine.grid.graph import Graph, set_cell
from engine.grid.kinds import BLOCKED, BREAKABLE, PASSABLE
from engine.grid.neighbours import DIRECTIONS
from engine.kernels import NONE, Bools, Bundle, Ints, helper, inlined, ints
from engine.kernels.random import Random, below, uniform
from engine.nav.pricing import Pricing, priced_in_seconds
from engine.nav.search.descent import next_cell
from engine.nav.search.dijkstra import begin, seed, settle_all
from engine.planners.army.plan_search.distance_cache import CellTable
from engine.planners.army.plan_search.plan import Plan, insert_visit, is_building
from engine.planners.army.plan_search.threat_map import ThreatMap, threat_penalty
from engine.planners.budget import PlanningContext, spend
from engine.sim.combat.positions import POSITIONS_AT_A_WALL, hitter_count
from engine.sim.combat.reach import attack_cell, attack_cell_count
from engine.sim.site import size_of, stands, target_at
from engine.sim.unit_table import follows_planner
from engine.sim.world import World

VARIANTS = 3
"""How many hints each building has. Variant 0 is built first, and stands in for any that is not built yet."""
_UNKNOWN = -2
_MIN_PRICE_CELLS = 0.01
"""Keeps an obstacle from being free, so that a route never breaks one for nothing."""
_AVOID_CHANCE = 0.3
_AVOID_PRICE_CELLS = 30
"""Some hints make one of the plan's targets this much dearer, to look for a way that does without it."""


class BreachHints(Bundle):
    next_obstacle: CellTable
    """By [`hint_index`, cell]: the next solid cell on the route (the last is the building), or NONE for no route."""
    is_built: Bools
    """By `hint_index`."""
    graph: Graph
    """A copy of the map in which buildings can be broken through too, and `hp` is each obstacle's price in cells."""
    threat_map: ThreatMap
    random: Random
    cell_stack: Ints

    transient = ("graph", "threat_map", "random", "cell_stack")


def new_breach_hints(world: World, threat_map: ThreatMap, random: Random) -> BreachHints:
    real = world.site.graph
    cells = len(real.hp)
    count = VARIANTS * len(world.site.buildings.cell)
    graph = dataclasses.replace(
        real, access=real.access.copy(), cost=real.cost.copy(), hp=real.hp.copy(), moves=real.moves.copy()
    )
    return BreachHints(
        next_obstacle=np.zeros((count, cells), np.int16),
        is_built=np.zeros(count, np.bool_),
        graph=graph,
        threat_map=threat_map,
        random=random,
        cell_stack=ints(cells),
    )


@inlined
def hint_index(world: World, building: int, variant: int) -> int:
    return world.site.building_at[building] * VARIANTS + variant


@helper
def _cells_per_hp(world: World, random: Random, randomised: bool) -> tuple[float, float]:
    """What a wall's hit point costs a mean unit, and how many units are taken to share that cost.

    That is half of those that can attack a wall at once. A randomised number is anything from about one to all of them,
    evenly on a logarithmic scale.
    """
    troops = world.troops
    total_dps = 0.0
    total_speed = 0.0
    count = 0
    for unit in range(troops.count):
        if follows_planner(troops, unit):
            total_dps += troops.dps[unit]
            total_speed += troops.speed[unit]
            count += 1
    max_attackers = hitter_count(world.stacking, count, POSITIONS_AT_A_WALL + 1)
    attackers = (2.0 * max_attackers) ** uniform(random) * 0.7 if randomised else max(1.0, max_attackers / 2)
    return total_speed / total_dps, attackers


@inlined
def _positions_at(graph: Graph, wall: int) -> float:
    """About how many units can hit a wall with stacking off: half of the cells round it that are not rock."""
    open_cells = 0
    for direction in range(DIRECTIONS):
        open_cells += graph.access[wall + graph.neighbours.offset[direction]] != BLOCKED
    return max(open_cells / 2, 1.0)


@helper
def _set_prices(world: World, hints: BreachHints, plan: Plan, randomised: bool) -> None:
    site = world.site
    graph = hints.graph
    random = hints.random
    cells_per_hp_alone, attackers = _cells_per_hp(world, random, randomised)
    cells_per_hp = cells_per_hp_alone / attackers
    # Squaring a random number makes small values the usual case. The threat weight then averages 1.
    noise = uniform(random) ** 2 if randomised else 0.0
    threat_weight = 3 * uniform(random) ** 2 if randomised and hints.threat_map.active_defences > 0 else 1.0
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
            hitters = attackers if world.stacking else min(attackers, _positions_at(site.graph, cell))
            graph.hp[cell] = hp * cells_per_hp_alone / hitters * threat_factor * noise_factor + _MIN_PRICE_CELLS

    planned_wall_factor = uniform(random) ** 2 if randomised else 0.0
    for unit in range(world.troops.count):
        for target in plan.target[unit, : plan.length[unit]]:
            if not is_building(site, target):
                graph.hp[target] = site.graph.hp[target] * cells_per_hp * planned_wall_factor + _MIN_PRICE_CELLS

    unit = below(random, world.troops.count)
    if randomised and plan.length[unit] > 0 and uniform(random) < _AVOID_CHANCE:
        avoided = plan.target[unit, below(random, plan.length[unit])]
        graph.hp[avoided] += _AVOID_PRICE_CELLS


@helper
def _store_obstacles(context: PlanningContext, hints: BreachHints, hint: int, pricing: Pricing, building: int) -> None:
    """Follow the finished search from every cell to the first obstacle. All the cells on the way share the answer."""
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
                obstacle = building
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
    building: int,
    variant: int,
    randomised: bool,
) -> None:
    """Build one of a building's hints, or replace it."""
    site = world.site
    pricing = priced_in_seconds(1.0, 1.0)  # The graph's hit points are prices already.
    hint = hint_index(world, building, variant)
    _set_prices(world, hints, plan, randomised)
    begin(context.search, site.cheapest_step)
    for index in range(attack_cell_count(site, building)):
        cell = attack_cell(site, building, index)
        if hints.graph.access[cell] != BLOCKED:
            seed(context.search, cell, 0.0)
    settle_all(context.search, hints.graph, pricing)
    _store_obstacles(context, hints, hint, pricing, building)
    hints.is_built[hint] = True
    context.field_key = NONE
    spend(context, 2 * len(hints.cell_stack))


@helper
def append_leg(
    world: World, hints: BreachHints, plan: Plan, unit: int, origin: int, building: int, variant: int
) -> bool:
    """Add to an itinerary the obstacles that a hint names from `origin` to a building, and then the building.

    Returns False if there is no route or the itinerary is full.
    """
    hint = hint_index(world, building, variant)
    if not hints.is_built[hint]:
        hint = hint_index(world, building, 0)
    next_obstacle = hints.next_obstacle[hint]
    cell = origin
    last_target = target_at(world.site, origin)
    while last_target != building:
        cell = next_obstacle[cell]
        if cell == NONE:
            return False
        target = target_at(world.site, cell)
        if target != last_target and stands(world.site, target):
            if not insert_visit(plan, unit, plan.length[unit], target, NONE):
                return False
            last_target = target
    return True
