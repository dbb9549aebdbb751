"""Works out where each member of a party joins a candidate route.

A route has *stages*: one for each wall on it, and a last one for its target. Each stage has an *attack cell*, the
cell of the route from which that wall or target is hit. A member walks, without breaking anything, to the attack cell
that makes its whole way shortest.
"""

import math

import numpy as np

from engine.grid.graph import step_length
from engine.grid.kinds import PASSABLE
from engine.kernels import NONE, Bundle, Floats, Ints, helper, inlined, ints
from engine.nav.pricing import walls_blocked
from engine.nav.search.descent import next_cell
from engine.nav.search.dijkstra import seed
from engine.planners.budget import UNKNOWN, PlanningContext, forget_field, has_budget, spend
from engine.planners.evaluation.candidates import Candidates, next_wall, route_span
from engine.planners.evaluation.party import Party
from engine.planners.resumable_field import open_field, search_for_start
from engine.sim.combat.position_sharing import short_walk
from engine.sim.orders import rest_of_step
from engine.sim.routes import MAX_ROUTE_NODES
from engine.sim.unit_table import follows_planner
from engine.sim.world import World

WITH_LEADER = UNKNOWN - 1
"""In place of a starting cell: the member is exactly where the leader is, so it follows the whole route."""
IN_POSITION = UNKNOWN - 2
"""In place of a starting cell: the member already has an attack position at one of the stages."""
_JOINING_FIELD = -3
"""The key of the field that leads the members to a route. No unit's field has a negative key."""
_MAX_EPOCH = 1 << 30
"""The marks are cleared beyond this, before they can overflow their int32."""


class RouteJoining(Bundle):
    # By stage.
    route_index: Ints
    """Where its attack cell is in the route."""
    target: Ints
    remaining_walk: Floats
    """The walk from its attack cell to the end of the route, in cells."""

    # By member.
    stage: Ints
    """The stage at which it joins, or NONE if it cannot reach the route."""
    start: Ints
    """The cell from which it sets out, or WITH_LEADER or IN_POSITION."""
    walk: Floats
    """Its walk to the stage's attack cell, or to the position that it holds, in cells."""

    stage_mark: Ints
    """By cell: `epoch` plus the stage at which a walk from there joins. Smaller values are left from earlier routes."""
    stage_count: int = 0
    epoch: int = 1
    route_walk: float = 0.0
    """The cost of walking the whole route."""
    joined: int = 0
    """For how many of the members `find_joins` is done."""


def new_route_joining(world: World) -> RouteJoining:
    cells = len(world.site.kind)
    units = len(world.troops.x)
    return RouteJoining.zeros(cells, stage=ints(units), start=ints(units), walk=np.zeros(units))


@helper
def _find_stages(world: World, joining: RouteJoining, route: Ints, target: int) -> float:
    """Fill in the stages of a route. Returns the cost of walking all of it."""
    graph = world.site.graph
    joining.stage_count = 0
    index = 0
    while index < len(route):
        index = next_wall(world, route, index)
        joining.route_index[joining.stage_count] = index - 1
        joining.target[joining.stage_count] = route[index] if index < len(route) else target
        joining.stage_count += 1
    stage = joining.stage_count - 1
    walk = 0.0
    for index in range(len(route) - 1, -1, -1):
        if stage >= 0 and joining.route_index[stage] == index:
            joining.remaining_walk[stage] = walk
            stage -= 1
        if index > 0:
            walk += step_length(graph, route[index - 1], route[index]) * graph.cost[route[index]]
    return walk


@helper
def _seed_stages(world: World, context: PlanningContext, joining: RouteJoining, route: Ints) -> None:
    """Seed the stages' attack cells, each with the walk that remains from there."""
    for stage in range(joining.stage_count):
        cell = route[joining.route_index[stage]]
        if world.site.graph.access[cell] == PASSABLE:
            seed(context.search, cell, joining.remaining_walk[stage])
            joining.stage_mark[cell] = joining.epoch + stage


@helper
def _stage_reached_from(world: World, context: PlanningContext, joining: RouteJoining, start: int) -> int:
    """Follow the joining field to a stage. The cells on the way are marked, so that later members can stop there.

    Returns NONE if the way is too long to lay, or has been closed since the field was begun.
    """
    graph = world.site.graph
    costs = context.search.costs
    cell = start
    steps = 0
    while cell != NONE and joining.stage_mark[cell] < joining.epoch and steps < MAX_ROUTE_NODES:
        cell = next_cell(graph, walls_blocked(), costs, cell)
        steps += 1
    spend(context, steps)
    if cell == NONE or joining.stage_mark[cell] < joining.epoch:
        return NONE
    mark = joining.stage_mark[cell]
    cell = start
    while joining.stage_mark[cell] < joining.epoch:
        joining.stage_mark[cell] = mark
        cell = next_cell(graph, walls_blocked(), costs, cell)
    return mark - joining.epoch


@inlined
def _stage_with_position(world: World, joining: RouteJoining, unit: int) -> int:
    """The stage at which a unit already has an attack position, or NONE."""
    target = world.troops.engaged[unit]
    if target != NONE:
        for stage in range(joining.stage_count):
            if joining.target[stage] == target:
                return stage
    return NONE


@inlined
def _is_at_same_point(world: World, unit: int, other: int) -> bool:
    troops = world.troops
    same_step = troops.cell[unit] == troops.cell[other] and troops.to[unit] == troops.to[other]
    return same_step and troops.progress[unit] == troops.progress[other]


@helper
def _walk_to_position(world: World, context: PlanningContext, unit: int) -> float:
    """How far a unit still has to walk to the attack position that it has claimed."""
    troops = world.troops
    search = context.position_search
    walk = short_walk(search, world.site, troops.engaged[unit], troops.to[unit], troops.post[unit], troops.range[unit])
    return rest_of_step(troops, unit) + walk


@helper
def begin_joins(
    world: World, context: PlanningContext, candidates: Candidates, candidate: int, joining: RouteJoining
) -> None:
    """Find a candidate's stages, and drop the joins to the last one."""
    route = candidates.cells[route_span(candidates, candidate)]
    forget_field(context)
    joining.epoch += joining.stage_count
    if joining.epoch > _MAX_EPOCH:
        joining.stage_mark[:] = 0
        joining.epoch = 1
    joining.route_walk = _find_stages(world, joining, route, candidates.target[candidate])
    joining.joined = 0
    spend(context, len(route))


@helper
def _join_by_field(
    world: World, context: PlanningContext, joining: RouteJoining, route: Ints, unit: int
) -> tuple[int, int, float]:
    """A unit's stage, the cell from which it sets out, and its walk. The cell is UNKNOWN if the budget ran out."""
    if context.field_key != _JOINING_FIELD:
        if not open_field(world, context, _JOINING_FIELD, unit, False):
            return NONE, UNKNOWN, math.inf
        _seed_stages(world, context, joining, route)
    start, walk = search_for_start(world, context, walls_blocked(), unit, math.inf)
    if start in (NONE, UNKNOWN):
        return NONE, start, math.inf
    stage = 0 if joining.stage_count == 1 else _stage_reached_from(world, context, joining, start)
    if stage == NONE:
        return NONE, NONE, math.inf
    attack_cell = route[joining.route_index[stage]]
    return stage, start, walk - context.search.costs[attack_cell]  # The field's cost goes on to the end of the route.


@helper
def find_joins(
    world: World, context: PlanningContext, party: Party, candidates: Candidates, candidate: int, joining: RouteJoining
) -> bool:
    """After `begin_joins`, find where each member joins. The current field then leads the members to those places.

    Returns False if the budget ran out. The next call then goes on from the member `joining.joined`.
    """
    route = candidates.cells[route_span(candidates, candidate)]
    leader_walk = candidates.leader_walk[candidate]
    for member in range(joining.joined, party.count):
        unit = party.members[member]
        stage = _stage_with_position(world, joining, unit)
        if not follows_planner(world.troops, unit):
            stage = NONE
            start = NONE
            walk = math.inf
        elif stage != NONE:
            start = IN_POSITION
            walk = _walk_to_position(world, context, unit)
        elif not math.isnan(leader_walk) and _is_at_same_point(world, unit, party.members[0]):
            stage = 0
            start = WITH_LEADER
            walk = leader_walk + joining.route_walk - joining.remaining_walk[0]
        else:
            stage, start, walk = _join_by_field(world, context, joining, route, unit)
        if start == UNKNOWN:
            return False
        joining.stage[member] = stage
        joining.start[member] = start
        joining.walk[member] = walk
        joining.joined += 1
        spend(context, 1)
        if not has_budget(context):
            break
    return joining.joined == party.count
