"""The candidate routes of one decision. Each starts at the leader and ends on a cell that has its target in reach."""

import math

import numpy as np

from engine.grid.graph import can_move, direction_to
from engine.grid.kinds import BLOCKED, BREAKABLE, PASSABLE
from engine.kernels import NONE, Bundle, Floats, Ints, helper, inlined, ints
from engine.nav.pricing import Pricing
from engine.nav.search.descent import next_cell
from engine.planners.budget import UNKNOWN, PlanningContext, forget_field, has_budget, spend
from engine.planners.evaluation.party import Party, party_pricing, price_buildings
from engine.planners.fields import building_for, nearest_building
from engine.planners.resumable_field import open_field, search_for_start, seed_buildings
from engine.sim.orders import rest_of_step
from engine.sim.routes import MAX_ROUTE_NODES
from engine.sim.site import is_required, stands
from engine.sim.world import World

_OTHER_BUILDINGS = 2
"""How many buildings get a candidate, besides the one that looks best."""
_ROOM_IN_MAPS = 4
"""All the routes together may hold this many times the map's cells. One route holds a cell at most once."""
_CANDIDATE_FIELD = -2
"""The key of a candidate's field while it is being searched. No unit's field has a negative key."""

# The kinds of candidate, in the order in which they are looked for.
_BEST, _WITHOUT_BREAKING, _OTHER_BUILDING, _WITHOUT_A_WALL, _ALL_FOUND = range(5)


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

    # How far `find_candidates` has got.
    kind: int = _BEST
    tries: int = 0
    """How many searches of that kind are done."""
    building: int = NONE
    squared_distance: float = 0.0
    """The next building to try, and how far it is from the leader."""
    wall_index: int = 0
    """Where the next wall to avoid lies in the first candidate's route."""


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
def seed_party_field(world: World, context: PlanningContext, party: Party, only_building: int) -> bool:
    """Begin or go on seeding the field to one building, or with NONE to all. Returns False if the budget ran out."""
    if context.field_key != _CANDIDATE_FIELD:
        if not open_field(world, context, _CANDIDATE_FIELD, party.members[0], False):
            return False
        context.field.range_cells = party.range_cells
        price_buildings(world, context, party, only_building)
    return seed_buildings(world, context)


@helper
def _read_route(world: World, context: PlanningContext, pricing: Pricing, start: int, route: Ints) -> int:
    """Write the cells from `start` down the field into `route`. Returns how many, or 0 if they are too many to lay."""
    length = 0
    cell = start
    while cell != NONE and length < MAX_ROUTE_NODES:
        route[length] = cell
        length += 1
        cell = next_cell(world.site.graph, pricing, context.search.costs, cell)
    spend(context, 2 * length)
    return length if cell == NONE else 0


@helper
def add_best_route(
    world: World, context: PlanningContext, party: Party, candidates: Candidates, pricing: Pricing, only_building: int
) -> int:
    """Add the best route under a pricing, to one building or, if that is NONE, to any.

    Returns the new candidate, or an earlier one that is equivalent to it, or NONE if there is no route or no room. If
    the budget runs out it returns UNKNOWN, and the same call in the next tick goes on with the search.
    """
    if not seed_party_field(world, context, party, only_building):
        return UNKNOWN
    start, cost = search_for_start(world, context, pricing, party.members[0], math.inf)
    if start == UNKNOWN:
        return UNKNOWN
    forget_field(context)
    if start == NONE or not _has_room(world, candidates):
        return NONE
    new = candidates.count
    offset = candidates.offsets[new]
    length = _read_route(world, context, pricing, start, candidates.cells[offset:])
    if length == 0:
        return NONE
    target = building_for(world, context, candidates.cells[offset + length - 1], party.range_cells)
    # An optional building is a candidate only if the best route of all leads to it.
    if target == NONE or (new > 0 and not is_required(world.site, target)):
        return NONE
    candidates.offsets[new + 1] = offset + length
    candidates.leader_walk[new] = cost - context.search.costs[start]
    candidates.target[new] = target
    for earlier in range(new):
        if _are_equivalent(world, candidates, earlier, new):
            return earlier
    candidates.count += 1
    return new


@helper
def begin_candidates(context: PlanningContext, candidates: Candidates) -> None:
    """Drop the candidates of the last decision, and any search for one."""
    forget_field(context)
    candidates.count = 0
    candidates.kind = _BEST


@helper
def _go_to_next_building(world: World, context: PlanningContext, leader: int, candidates: Candidates) -> None:
    """Move on to the next nearest building, leaving out the first candidate's."""
    found = nearest_building(world, context, leader, (candidates.squared_distance, candidates.building))
    if found[1] != NONE and world.site.buildings.cell[found[1]] == candidates.target[0]:
        found = nearest_building(world, context, leader, found)
    candidates.squared_distance, candidates.building = found


@helper
def _go_to_next_search(world: World, context: PlanningContext, leader: int, candidates: Candidates, limit: int) -> None:
    """After one search for a candidate, work out which comes next."""
    if candidates.count == 0 or candidates.count >= limit:
        candidates.kind = _ALL_FOUND
        return
    best_route = candidates.cells[route_span(candidates, 0)]
    candidates.tries += 1
    if candidates.kind == _BEST:
        candidates.wall_index = next_wall(world, best_route, 0)
        candidates.kind = _WITHOUT_BREAKING
        if candidates.wall_index < len(best_route):
            return
    if candidates.kind == _WITHOUT_BREAKING:
        candidates.kind = _OTHER_BUILDING
        candidates.tries = 0
        candidates.building = NONE
        candidates.squared_distance = -1.0
    if candidates.kind == _OTHER_BUILDING:
        if candidates.tries < _OTHER_BUILDINGS:
            _go_to_next_building(world, context, leader, candidates)
            if candidates.building != NONE:
                return
        candidates.kind = _WITHOUT_A_WALL
        candidates.tries = 0
    else:
        candidates.wall_index = next_wall(world, best_route, candidates.wall_index)
    # A ban costs a search even if it gives a known route, so the tries are limited too.
    if candidates.wall_index >= len(best_route) or candidates.tries >= 2 * limit:
        candidates.kind = _ALL_FOUND


@helper
def find_candidates(world: World, context: PlanningContext, party: Party, candidates: Candidates, limit: int) -> bool:
    """After `begin_candidates`, find up to `limit`. Returns False if the budget ran out, and can then be called again.

    They are, in this order: the best route, the best that breaks nothing, the best to each of two other buildings
    nearby, and the best without each wall of the first.
    """
    while candidates.kind != _ALL_FOUND:
        wall_scale = math.inf if candidates.kind == _WITHOUT_BREAKING else 1.0
        banned_wall = candidates.cells[candidates.wall_index] if candidates.kind == _WITHOUT_A_WALL else NONE
        building = candidates.building if candidates.kind == _OTHER_BUILDING else NONE
        pricing = party_pricing(world, party, wall_scale, banned_wall)
        if add_best_route(world, context, party, candidates, pricing, building) == UNKNOWN:
            return False
        _go_to_next_search(world, context, party.members[0], candidates, limit)
        if not has_budget(context):
            return False
    return True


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
