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


class Candidates(Bundle):
    cells: Ints
    begins: Ints
    """Candidate i is `cells[begins[i] : begins[i + 1]]`."""
    target: Ints
    lead: Floats
    """The leader's walk to the route's first cell, in cells; NaN if it has left the route."""
    seconds: Floats
    count: int = 0


def new_candidates(world: World, room: int) -> Candidates:
    cells = np.empty(4 * len(world.site.kind), np.int32)
    return Candidates(cells, ints(room + 1), ints(room), np.zeros(room), np.zeros(room))


@inlined
def span_of(candidates: Candidates, candidate: int) -> slice:
    """Where a candidate's route lies in `candidates.cells`."""
    return slice(candidates.begins[candidate], candidates.begins[candidate + 1])


@inlined
def next_wall(world: World, route: Ints, after: int) -> int:
    """The place in a route of the first standing wall after this place, or the route's length."""
    at = after + 1
    while at < len(route) and world.site.graph.access[route[at]] != BREAKABLE:
        at += 1
    return at


@helper
def are_alike(world: World, candidates: Candidates, first: int, second: int) -> bool:
    """Whether two candidates have the same target and walls."""
    one = candidates.cells[span_of(candidates, first)]
    other = candidates.cells[span_of(candidates, second)]
    at = next_wall(world, one, 0)
    other_at = next_wall(world, other, 0)
    while at < len(one) and other_at < len(other) and one[at] == other[other_at]:
        at = next_wall(world, one, at)
        other_at = next_wall(world, other, other_at)
    return at == len(one) and other_at == len(other) and candidates.target[first] == candidates.target[second]


@inlined
def _has_room(world: World, candidates: Candidates) -> bool:
    return candidates.count < len(candidates.target) and candidates.begins[candidates.count] + len(
        world.site.kind
    ) < len(candidates.cells)


@helper
def begin_party_field(world: World, context: PlanningContext, party: Party, only: int) -> None:
    begin_field(world, context, NONE)
    price_buildings(world, context, party, only)
    seed_buildings(world, context, NONE)


@helper
def propose(
    world: World, context: PlanningContext, party: Party, candidates: Candidates, pricing: Pricing, only: int
) -> int:
    """Add the best route under a pricing, to any building or `only` one. Returns it, its earlier like, or NONE."""
    begin_party_field(world, context, party, only)
    start, cost = best_start(world, context, pricing, party.members[0], math.inf)
    if start == NONE or not _has_room(world, candidates):
        return NONE
    new = candidates.count
    begins = candidates.begins[candidates.count]
    end = begins + descend(world.site.graph, pricing, context.search.costs, start, candidates.cells[begins:])
    candidates.begins[new + 1] = end
    candidates.lead[new] = cost - context.search.costs[start]
    candidates.target[new] = building_for(world, context, candidates.cells[end - 1])
    spend(context, 2 * (end - begins))
    for earlier in range(new):
        if are_alike(world, candidates, earlier, new):
            return earlier
    candidates.count += 1
    return new


@helper
def propose_candidates(world: World, context: PlanningContext, party: Party, candidates: Candidates, most: int) -> None:
    """The best route, the one that breaks nothing, two other buildings', and the best with each wall banned."""
    candidates.count, usual = 0, party_pricing(world, party, 1.0, NONE)
    if propose(world, context, party, candidates, usual, NONE) == NONE:
        return
    best = candidates.cells[span_of(candidates, 0)]
    wall = next_wall(world, best, 0)
    if wall < len(best) and candidates.count < most:
        propose(world, context, party, candidates, party_pricing(world, party, math.inf, NONE), NONE)
    nearest = nearest_building(world, context, party.members[0], (-1.0, NONE))
    others = 0
    while nearest[1] != NONE and others < 2 and candidates.count < most:
        if world.site.buildings.cell[nearest[1]] != candidates.target[0]:
            propose(world, context, party, candidates, usual, nearest[1])
            others += 1
        nearest = nearest_building(world, context, party.members[0], nearest)
    for _ in range(2 * most):  # bans that lead to known routes cost a field each, so they are limited too
        if wall < len(best) and candidates.count < most:
            propose(world, context, party, candidates, party_pricing(world, party, 1.0, best[wall]), NONE)
            wall = next_wall(world, best, wall)


@inlined
def _is_open(world: World, cell: int, ahead: int) -> bool:
    graph = world.site.graph
    k = direction_to(graph, cell, ahead)
    return k != NONE and can_move(graph, cell, k) and graph.access[ahead] != BLOCKED


@helper
def propose_current(world: World, candidates: Candidates, unit: int) -> int:
    """Add what is left of a unit's order and return it, or NONE if it has none that can still be followed."""
    troops = world.troops
    routes = world.routes
    new = candidates.count
    node = troops.node[unit]
    end = candidates.begins[new]
    if not stands(world.site, troops.target[unit]) or not _has_room(world, candidates):
        return NONE
    if troops.reached[unit] != NONE and (node == NONE or routes.cell[node] != troops.to[unit]):
        candidates.cells[end] = troops.reached[unit]
        end += 1
    while node != NONE:
        if end > candidates.begins[new] and not _is_open(world, candidates.cells[end - 1], routes.cell[node]):
            return NONE
        candidates.cells[end] = routes.cell[node]
        node = routes.next[node]
        end += 1
    first = candidates.cells[candidates.begins[new]]
    if end == candidates.begins[new] or world.site.graph.access[first] != PASSABLE:
        return NONE
    onward = rest_of_step(troops, unit)
    candidates.begins[new + 1] = end
    candidates.target[new] = troops.target[unit]
    candidates.lead[new] = onward if first == troops.to[unit] else math.nan
    candidates.count += 1
    return new
