"""The candidate routes of one decision. Each starts at the leader and ends on a cell that touches its target."""

import math

import numpy as np

from engine.grid.graph import can_move, direction_to
from engine.grid.kinds import BLOCKED, BREAKABLE, PASSABLE
from engine.kernels import NONE, Bundle, Floats, Ints, helper, inlined, ints
from engine.nav.pricing import Pricing
from engine.nav.search.descent import descend
from engine.planners.budget import PlanningContext, best_start, spend
from engine.planners.evaluation.party import Party, party_pricing, price_buildings
from engine.planners.fields import begin_field, building_for, nearest_building, seed_buildings
from engine.sim.orders import rest_of_step
from engine.sim.site import stands
from engine.sim.world import World

_OTHER_BUILDINGS = 2
"""How many buildings get a candidate, besides the one that looks best."""
_ROOM_IN_MAPS = 4
"""All the routes together may hold this many times the map's cells. One route holds a cell at most once."""


class Candidates(Bundle):
    cells: Ints
    offsets: Ints
    """The route of candidate i is `cells[offsets[i] : offsets[i + 1]]`."""
    target: Ints
    leader_walk: Floats
    """By candidate: the leader's walk to the route's first cell, in cells. It is NaN if the leader is off the route."""
    seconds: Floats
    """By candidate: the rollout's estimate."""
    count: int = 0


def new_candidates(world: World, capacity: int) -> Candidates:
    cells = np.empty(_ROOM_IN_MAPS * len(world.site.kind), np.int32)
    return Candidates.zeros(capacity, cells=cells, offsets=ints(capacity + 1))


@inlined
def route_span(candidates: Candidates, candidate: int) -> slice:
    """Where a candidate's route lies in `candidates.cells`."""
    return slice(candidates.offsets[candidate], candidates.offsets[candidate + 1])


@inlined
def route_length(candidates: Candidates, candidate: int) -> int:
    return candidates.offsets[candidate + 1] - candidates.offsets[candidate]


@inlined
def next_wall(world: World, route: Ints, after: int) -> int:
    """The index of a route's first standing wall after index `after`, or the route's length if there is none."""
    index = after + 1
    while index < len(route) and world.site.graph.access[route[index]] != BREAKABLE:
        index += 1
    return index


@helper
def _are_equivalent(world: World, candidates: Candidates, candidate: int, other: int) -> bool:
    """Whether two candidates have the same target and break the same walls."""
    route = candidates.cells[route_span(candidates, candidate)]
    other_route = candidates.cells[route_span(candidates, other)]
    index = next_wall(world, route, 0)
    other_index = next_wall(world, other_route, 0)
    while index < len(route) and other_index < len(other_route) and route[index] == other_route[other_index]:
        index = next_wall(world, route, index)
        other_index = next_wall(world, other_route, other_index)
    same_walls = index == len(route) and other_index == len(other_route)
    return same_walls and candidates.target[candidate] == candidates.target[other]


@inlined
def _has_room(world: World, candidates: Candidates) -> bool:
    """Whether one more candidate fits, however long its route is."""
    if candidates.count >= len(candidates.target):
        return False
    return candidates.offsets[candidates.count] + len(world.site.kind) < len(candidates.cells)


@helper
def begin_party_field(world: World, context: PlanningContext, party: Party, only_building: int) -> None:
    begin_field(world, context, NONE)
    price_buildings(world, context, party, only_building)
    seed_buildings(world, context, NONE)


@helper
def add_best_route(
    world: World, context: PlanningContext, party: Party, candidates: Candidates, pricing: Pricing, only_building: int
) -> int:
    """Add the best route under a pricing, to one building or, if that is NONE, to any.

    Returns the new candidate, or an earlier one that is equivalent to it, or NONE if there is no route or no room.
    """
    begin_party_field(world, context, party, only_building)
    start, cost = best_start(world, context, pricing, party.members[0], math.inf)
    if start == NONE or not _has_room(world, candidates):
        return NONE
    new = candidates.count
    offset = candidates.offsets[new]
    length = descend(world.site.graph, pricing, context.search.costs, start, candidates.cells[offset:])
    candidates.offsets[new + 1] = offset + length
    candidates.leader_walk[new] = cost - context.search.costs[start]
    candidates.target[new] = building_for(world, context, candidates.cells[offset + length - 1])
    spend(context, 2 * length)
    for earlier in range(new):
        if _are_equivalent(world, candidates, earlier, new):
            return earlier
    candidates.count += 1
    return new


@helper
def find_candidates(world: World, context: PlanningContext, party: Party, candidates: Candidates, limit: int) -> None:
    """Find up to `limit` candidates.

    They are, in this order: the best route, the best that breaks nothing, the best to each of two other buildings
    nearby, and the best without each wall of the first.
    """
    leader = party.members[0]
    pricing = party_pricing(world, party, 1.0, NONE)
    candidates.count = 0
    if add_best_route(world, context, party, candidates, pricing, NONE) == NONE:
        return
    best_route = candidates.cells[route_span(candidates, 0)]
    wall_index = next_wall(world, best_route, 0)
    if wall_index < len(best_route) and candidates.count < limit:
        add_best_route(world, context, party, candidates, party_pricing(world, party, math.inf, NONE), NONE)

    distance, building = nearest_building(world, context, leader, (-1.0, NONE))
    others = 0
    while building != NONE and others < _OTHER_BUILDINGS and candidates.count < limit:
        if world.site.buildings.cell[building] != candidates.target[0]:
            add_best_route(world, context, party, candidates, pricing, building)
            others += 1
        distance, building = nearest_building(world, context, leader, (distance, building))

    for _ in range(2 * limit):  # A ban costs a search even if it gives a known route, so the tries are limited too.
        if wall_index < len(best_route) and candidates.count < limit:
            without_wall = party_pricing(world, party, 1.0, best_route[wall_index])
            add_best_route(world, context, party, candidates, without_wall, NONE)
            wall_index = next_wall(world, best_route, wall_index)


@inlined
def _is_legal_step(world: World, cell: int, ahead: int) -> bool:
    graph = world.site.graph
    direction = direction_to(graph, cell, ahead)
    return direction != NONE and can_move(graph, cell, direction) and graph.access[ahead] != BLOCKED


@helper
def add_current_route(world: World, candidates: Candidates, unit: int) -> int:
    """Add what is left of a unit's order as a candidate. Returns it, or NONE if the order cannot be followed."""
    troops = world.troops
    routes = world.routes
    if not stands(world.site, troops.target[unit]) or not _has_room(world, candidates):
        return NONE
    new = candidates.count
    offset = candidates.offsets[new]
    end = offset
    node = troops.node[unit]
    is_stepping_to_node = node != NONE and routes.cell[node] == troops.to[unit]
    if troops.reached[unit] != NONE and not is_stepping_to_node:
        candidates.cells[end] = troops.reached[unit]
        end += 1
    while node != NONE:
        if end > offset and not _is_legal_step(world, candidates.cells[end - 1], routes.cell[node]):
            return NONE
        candidates.cells[end] = routes.cell[node]
        node = routes.next[node]
        end += 1
    first_cell = candidates.cells[offset]
    if end == offset or world.site.graph.access[first_cell] != PASSABLE:
        return NONE
    candidates.offsets[new + 1] = end
    candidates.target[new] = troops.target[unit]
    candidates.leader_walk[new] = rest_of_step(troops, unit) if first_cell == troops.to[unit] else math.nan
    candidates.count += 1
    return new
