"""The map on which the tours are searched: ground under fire is dear, and walls that others will break are cheap.

It is brought up to date a few rows at a time, so that a large map never holds up a tick.
"""

import dataclasses

import numpy as np

from engine.grid.graph import Graph, cell_at
from engine.kernels import NONE, Bundle, Floats, Ints, helper, inlined, ints, kernel
from engine.planners.army.price_of_fire import seconds_per_hp
from engine.planners.budget import PlanningContext, has_budget, spend
from engine.sim.combat.defence_rules import has_splash, is_shooting
from engine.sim.danger import add_danger_to_row
from engine.sim.site import Site
from engine.sim.world import World

_SHARED_WALL_PRICE = 0.5
"""The share of its price that a wall keeps once some team's route goes through it."""
_SPLASH_VICTIMS = 4
"""How many units a shot with splash is taken to hurt."""
_CELLS_PER_WORK = 16
"""Pricing this many cells takes about as long as a search takes to settle one."""


class CostMap(Bundle):
    """On a map with no defences `cost` and `danger` are empty, and the graph has the real costs."""

    graph: Graph
    """The map, with `cost` in place of its costs and `tolls` in place of its hit points."""
    cost: Floats
    tolls: Floats
    danger: Floats
    """By cell: the damage a second to a team."""
    splash_danger: Floats
    """By cell: the damage a second to each unit of a crowd, from splash. It is empty if no defence has any."""
    guns: Ints
    """The defences that stood when the last update began."""
    gun_count: int = 0
    widest_splash: float = 0.0
    seconds_per_hp: float = 0.0
    next_row: int = NONE
    """The row at which the update goes on, or NONE if there is none in progress."""
    seen_edits: int = 0
    seen_units: int = 0
    seen_standing: int = 0
    priced_edits: int = 0
    """How many edits the last finished update took in."""

    transient = ("graph",)


def new_cost_map(world: World) -> CostMap:
    site = world.site
    has_defences = site.buildings.defences > 0
    cost = site.graph.cost.copy() if has_defences else np.zeros(0)
    tolls = site.graph.hp.copy()
    return CostMap(
        graph=dataclasses.replace(site.graph, cost=cost if has_defences else site.graph.cost, hp=tolls),
        cost=cost,
        tolls=tolls,
        danger=np.zeros(len(cost)),
        splash_danger=np.zeros(len(cost) if site.buildings.splash.any() else 0),
        guns=ints(len(site.buildings.cell)),
        seen_edits=world.edits_applied,
        priced_edits=world.edits_applied,
    )


@inlined
def danger_at(cost_map: CostMap, cell: int) -> float:
    return cost_map.danger[cell] if len(cost_map.danger) > 0 else 0.0


@inlined
def priced_hp(site: Site, cost_map: CostMap, target: int) -> float:
    """A target's hit points, raised by the price of the fire that its attackers would stand in."""
    return site.graph.hp[target] * (1 + danger_at(cost_map, target) * cost_map.seconds_per_hp)


@inlined
def share_wall(site: Site, cost_map: CostMap, wall: int) -> None:
    """Note that some units will break a wall, so that others prefer it to the one beside it."""
    cost_map.tolls[wall] = min(cost_map.tolls[wall], _SHARED_WALL_PRICE * priced_hp(site, cost_map, wall))


@helper
def _begin_if_stale(world: World, context: PlanningContext, cost_map: CostMap) -> None:
    site = world.site
    is_stale = cost_map.seen_edits != world.edits_applied
    has_news = is_stale or cost_map.seen_units != world.troops.count
    if len(cost_map.danger) > 0 and (has_news or cost_map.seen_standing != site.buildings.standing):
        guns_before = cost_map.gun_count
        cost_map.gun_count = 0
        cost_map.widest_splash = 0.0
        for building in range(len(site.buildings.cell)):
            if is_shooting(site, building):
                cost_map.guns[cost_map.gun_count] = building
                cost_map.gun_count += 1
                cost_map.widest_splash = max(cost_map.widest_splash, site.buildings.splash[building])
        cost_map.seconds_per_hp = seconds_per_hp(world.troops)
        is_stale = has_news or cost_map.gun_count != guns_before
        spend(context, (len(site.buildings.cell) + world.troops.count) // _CELLS_PER_WORK)
    cost_map.seen_edits = world.edits_applied
    cost_map.seen_units = world.troops.count
    cost_map.seen_standing = site.buildings.standing
    if is_stale:
        cost_map.next_row = 0


@helper
def _price_row(site: Site, context: PlanningContext, cost_map: CostMap, y: int) -> None:
    first = cell_at(site.graph, 0, y)
    end = first + site.graph.width
    cells_priced = site.graph.width
    if len(cost_map.danger) > 0:
        cost_map.danger[first:end] = 0.0
        cost_map.splash_danger[first:end] = 0.0
        for gun in cost_map.guns[: cost_map.gun_count]:
            cells_priced += 1 + add_danger_to_row(
                site, gun, y, cost_map.splash_danger if has_splash(site, gun) else cost_map.danger
            )
        for cell in range(first, min(end, len(cost_map.splash_danger))):
            cost_map.danger[cell] += _SPLASH_VICTIMS * cost_map.splash_danger[cell]
        for cell in range(first, end):
            cost_map.cost[cell] = site.graph.cost[cell] * (1 + cost_map.danger[cell] * cost_map.seconds_per_hp)
    for cell in range(first, end):
        cost_map.tolls[cell] = priced_hp(site, cost_map, cell)
    spend(context, 1 + cells_priced // _CELLS_PER_WORK)


@kernel
def update_cost_map(world: World, context: PlanningContext, cost_map: CostMap) -> None:
    """Go on with the update in progress, or begin one if there has been an edit, a landing or a gun has fallen."""
    if cost_map.next_row == NONE:
        _begin_if_stale(world, context, cost_map)
    while cost_map.next_row != NONE and has_budget(context):
        _price_row(world.site, context, cost_map, cost_map.next_row)
        cost_map.next_row += 1
        if cost_map.next_row == world.site.graph.height:
            cost_map.next_row = NONE
            cost_map.priced_edits = cost_map.seen_edits
