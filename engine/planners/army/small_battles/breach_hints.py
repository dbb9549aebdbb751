"""Guides: suggestions of which walls to break on the way to a building.

A guide is one field to a building under random prices, kept as the first obstacle that each cell's route meets. Walls
that the plan breaks anyway are cheap in it, and ground under fire is dear. Guides only suggest;
the forecast judges.
"""

import dataclasses
import math
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine.grid.graph import Graph, set_cell
from engine.grid.kinds import BLOCKED, BREAKABLE, PASSABLE
from engine.kernels import NONE, Bools, Bundle, Ints, helper, inlined, ints
from engine.kernels.random import Random, below, uniform
from engine.nav.pricing import Pricing, priced_in_seconds
from engine.nav.search.descent import next_cell
from engine.nav.search.dijkstra import begin, seed, settle_all
from engine.planners.army.small_battles.plan import Plan, insert_visit
from engine.planners.army.threat_map import ThreatMap, threat_penalty
from engine.planners.budget import PlanningContext, is_planned_attacker, spend
from engine.sim.combat.positions import POSITIONS_AT_A_WALL, hitter_count
from engine.sim.combat.reach import attack_cell, attack_cell_count
from engine.sim.site import size_of, stands, target_at
from engine.sim.world import World

VARIANTS = 3
_Obstacles: TypeAlias = Annotated[NDArray[np.int16], np.int16, 2]
_UNKNOWN = -2


class Guides(Bundle):
    obstacle: _Obstacles
    """[building * VARIANTS + variant, cell]: the next solid cell on the way, the building's own at the end, or NONE."""
    drawn: Bools
    graph: Graph
    """The map with buildings breakable too, and each obstacle's price in place of its hit points."""
    threat_map: ThreatMap
    random: Random
    trail: Ints

    transient = ("graph", "threat_map", "random", "trail")


def new_guides(world: World, threat_map: ThreatMap, random: Random) -> Guides:
    real = world.site.graph
    count = VARIANTS * len(world.site.buildings.cell)
    graph = dataclasses.replace(
        real, access=real.access.copy(), cost=real.cost.copy(), hp=real.hp.copy(), moves=real.moves.copy()
    )
    return Guides(
        np.zeros((count, len(real.hp)), np.int16),
        np.zeros(count, np.bool_),
        graph,
        threat_map,
        random,
        ints(len(real.hp)),
    )


@helper
def _cells_per_hp(world: World, random: Random, plain: bool) -> float:
    """A price for walls: the whole army's, or one at random between that and a single unit's."""
    troops = world.troops
    total = 0.0
    speed = 0.0
    count = 0
    for unit in range(troops.count):
        if is_planned_attacker(troops, unit):
            total = total + troops.dps[unit]
            speed = speed + troops.speed[unit]
            count = count + 1
    most = hitter_count(world.stacking, count, POSITIONS_AT_A_WALL + 1)
    crew = max(1.0, most / 2) if plain else (2.0 * most) ** uniform(random) * 0.7
    return speed / total / crew


@helper
def _set_prices(world: World, guides: Guides, plan: Plan, plain: bool) -> None:
    site = world.site
    graph = guides.graph
    random = guides.random
    rate = _cells_per_hp(world, random, plain)
    noise = 0.0 if plain else uniform(random) ** 2
    fear = 1.0 if plain or guides.threat_map.guns == 0 else 3 * uniform(random) ** 2
    for cell in range(len(graph.access)):
        target = target_at(site, cell)
        weight = 1 + fear * threat_penalty(guides.threat_map, cell)
        graph.cost[cell] = site.graph.cost[cell] * weight
        access = site.graph.access[cell] if target == NONE else BREAKABLE
        if graph.access[cell] != access:
            set_cell(graph, cell, access, graph.cost[cell], 0.0)
        if target != NONE:
            hp = site.graph.hp[target] / size_of(site, target)
            graph.hp[cell] = hp * rate * weight * (1 + noise * (2 * uniform(random) - 1)) + 0.01
    discount = 0.0 if plain else uniform(random) ** 2
    for unit in range(world.troops.count):
        for target in plan.target[unit, : plan.length[unit]]:
            if site.building_at[target] == NONE:
                graph.hp[target] = site.graph.hp[target] * rate * discount + 0.01
    unit = below(random, world.troops.count)
    if not plain and plan.length[unit] > 0 and uniform(random) < 0.3:
        graph.hp[plan.target[unit, below(random, plan.length[unit])]] += 30  # look for a way without this one


@helper
def _note_obstacles(context: PlanningContext, guides: Guides, guide: int, pricing: Pricing, building: int) -> None:
    graph = guides.graph
    costs = context.search.costs
    obstacle = guides.obstacle[guide]
    obstacle[:] = _UNKNOWN
    for start in range(len(costs)):
        cell = start
        count = 0
        found = obstacle[cell] if costs[cell] < math.inf else NONE
        while found == _UNKNOWN:
            guides.trail[count], ahead = cell, next_cell(graph, pricing, costs, cell)
            count += 1
            found = building if ahead == NONE else ahead if graph.access[ahead] != PASSABLE else obstacle[ahead]
            cell = ahead
        obstacle[start] = found
        for passed in guides.trail[:count]:
            obstacle[passed] = found


@helper
def draw_guide(
    world: World, context: PlanningContext, guides: Guides, plan: Plan, building: int, variant: int, plain: bool
) -> None:
    """Make a building's guide anew. A `plain` one has no randomness in it."""
    site = world.site
    pricing = priced_in_seconds(1.0, 1.0)
    guide = site_guide(world, building, variant)
    _set_prices(world, guides, plan, plain)
    begin(context.search, site.cheapest_step)
    for index in range(attack_cell_count(site, building)):
        if guides.graph.access[attack_cell(site, building, index)] != BLOCKED:
            seed(context.search, attack_cell(site, building, index), 0.0)
    settle_all(context.search, guides.graph, pricing)
    _note_obstacles(context, guides, guide, pricing, building)
    guides.drawn[guide] = True
    context.field_key = NONE
    spend(context, 2 * len(guides.trail))


@inlined
def site_guide(world: World, building: int, variant: int) -> int:
    return world.site.building_at[building] * VARIANTS + variant


@helper
def add_leg(world: World, guides: Guides, plan: Plan, unit: int, origin: int, building: int, variant: int) -> bool:
    """Extend an itinerary from a cell to a building, by the obstacles that a guide names. False if there is no way."""
    guide = site_guide(world, building, variant)
    obstacle = guides.obstacle[guide if guides.drawn[guide] else guide - variant]
    cell = origin
    last = target_at(world.site, origin)
    while last != building:
        cell = obstacle[cell]
        if cell == NONE:
            return False
        target = target_at(world.site, cell)
        if target != last and stands(world.site, target):
            if not insert_visit(plan, unit, plan.length[unit], target, NONE):
                return False
            last = target
    return True
