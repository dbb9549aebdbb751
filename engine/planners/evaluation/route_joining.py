"""How a party's members join a candidate route.

A route has stages: each wall on it, and at last its target. A stage is hit from its *stand*, the cell before it.
A member walks, breaking nothing, to the stand from which the rest of the way is shortest.
"""

import math

import numpy as np

from engine.grid.graph import step_length
from engine.grid.kinds import PASSABLE
from engine.kernels import NONE, Bundle, Floats, Ints, helper, inlined, ints
from engine.nav.pricing import walls_blocked
from engine.nav.search.descent import next_cell
from engine.nav.search.dijkstra import seed
from engine.planners.budget import PlanningContext, best_start, spend
from engine.planners.evaluation.candidates import Candidates, next_wall, span_of
from engine.planners.evaluation.party import Party
from engine.planners.fields import begin_field
from engine.sim.combat.positions import short_walk
from engine.sim.orders import rest_of_step
from engine.sim.world import World

WITH_LEADER = -2
ENGAGED = -3
"""In place of a starting cell: it goes as the leader does, or has its position at the stage already."""


class RouteJoining(Bundle):
    place: Ints
    """By stage: the stand's place in the route."""
    target: Ints
    rest: Floats
    """By stage: the walk from its stand to the route's end, in cells."""
    stage: Ints
    """By member: the stage that it joins at, or NONE if it cannot reach the route."""
    start: Ints
    walk: Floats
    """By member: its first cell, and its walk to the stand or to the position that it holds."""
    joins: Ints
    """By cell: `epoch` plus the stage that a walk from there joins at. Smaller values are stale."""
    stages: int = 0
    epoch: int = 1


def new_route_joining(world: World) -> RouteJoining:
    units = len(world.troops.x)
    cells = len(world.site.kind)
    return RouteJoining(
        ints(cells), ints(cells), np.zeros(cells), ints(units), ints(units), np.zeros(units), ints(cells)
    )


@helper
def _find_stages(world: World, joining: RouteJoining, route: Ints, target: int) -> float:
    """Returns the whole route's walk."""
    graph = world.site.graph
    count = 0
    at = 0
    while at < len(route):
        at = next_wall(world, route, at)
        joining.place[count] = at - 1
        joining.target[count] = route[at] if at < len(route) else target
        count += 1
    joining.stages = count
    walk = 0.0
    for at in range(len(route) - 1, -1, -1):
        if count > 0 and joining.place[count - 1] == at:
            count -= 1
            joining.rest[count] = walk
        if at > 0:
            walk += step_length(graph, route[at - 1], route[at]) * graph.cost[route[at]]
    return walk


@helper
def _begin_joining(world: World, context: PlanningContext, joining: RouteJoining, route: Ints) -> None:
    begin_field(world, context, NONE)
    if joining.epoch > 1 << 30:
        joining.joins[:] = 0
        joining.epoch = 1
    for stage in range(joining.stages):
        if world.site.graph.access[route[joining.place[stage]]] == PASSABLE:
            seed(context.search, route[joining.place[stage]], joining.rest[stage])
            joining.joins[route[joining.place[stage]]] = joining.epoch + stage


@helper
def _stage_joined(world: World, context: PlanningContext, joining: RouteJoining, start: int) -> int:
    """Follow the joining field to a stand, and mark the way so that no later member follows it again."""
    graph = world.site.graph
    costs = context.search.costs
    cell = start
    while joining.joins[cell] < joining.epoch:
        cell = next_cell(graph, walls_blocked(), costs, cell)
    mark = joining.joins[cell]
    cell = start
    while joining.joins[cell] < joining.epoch:
        joining.joins[cell], cell = mark, next_cell(graph, walls_blocked(), costs, cell)
    return mark - joining.epoch


@inlined
def _engaged_stage(world: World, joining: RouteJoining, unit: int) -> int:
    for stage in range(joining.stages if world.troops.engaged[unit] != NONE else 0):
        if joining.target[stage] == world.troops.engaged[unit]:
            return stage
    return NONE


@inlined
def _is_with(world: World, unit: int, leader: int) -> bool:
    troops = world.troops
    same_step = troops.cell[unit] == troops.cell[leader] and troops.to[unit] == troops.to[leader]
    return same_step and troops.progress[unit] == troops.progress[leader]


@helper
def _walk_to_post(world: World, context: PlanningContext, unit: int) -> float:
    troops = world.troops
    onward = rest_of_step(troops, unit)
    return onward + short_walk(
        context.position_search, world.site, troops.engaged[unit], troops.to[unit], troops.post[unit]
    )


@helper
def find_joins(
    world: World, context: PlanningContext, party: Party, candidates: Candidates, candidate: int, joining: RouteJoining
) -> None:
    """Find where each member joins a candidate. The field that leads them there stays in the desk."""
    route = candidates.cells[span_of(candidates, candidate)]
    lead = candidates.lead[candidate]
    searching = False
    joining.epoch += joining.stages
    whole = _find_stages(world, joining, route, candidates.target[candidate])
    for member in range(party.count):
        unit = party.members[member]
        stage = _engaged_stage(world, joining, unit)
        start = ENGAGED
        walk = 0.0
        if stage != NONE:
            walk = _walk_to_post(world, context, unit)
        elif not math.isnan(lead) and _is_with(world, unit, party.members[0]):
            stage = 0
            start = WITH_LEADER
            walk = lead + whole - joining.rest[0]
        else:
            if not searching:
                _begin_joining(world, context, joining, route)
                searching = True
            start, walk = best_start(world, context, walls_blocked(), unit, math.inf)
            if start != NONE:
                stage = 0 if joining.stages == 1 else _stage_joined(world, context, joining, start)
                walk = _walk_to_stand(context, joining, route, stage, walk)
        joining.stage[member] = stage
        joining.start[member] = start
        joining.walk[member] = walk
    spend(context, len(route) + party.count)


@inlined
def _walk_to_stand(context: PlanningContext, joining: RouteJoining, route: Ints, stage: int, cost: float) -> float:
    return cost - context.search.costs[route[joining.place[stage]]]
