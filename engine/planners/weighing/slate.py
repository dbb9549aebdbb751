"""The candidate routes of one decision. Each starts at the leader and ends on a cell that touches its target."""

import math

import numpy as np

from engine.grid.graph import can_move, direction_to
from engine.grid.kinds import BLOCKED, BREAKABLE, PASSABLE
from engine.kernels import NONE, Bundle, Floats, Ints, helper, inlined, ints
from engine.nav.descent import descend
from engine.nav.pricing import Pricing
from engine.planners.desk import Desk, best_start, spend
from engine.planners.fields import begin_field, building_for, nearest_building, seed_buildings
from engine.planners.weighing.party import Party, party_pricing, price_buildings
from engine.sim.site import stands
from engine.sim.world import World


class Slate(Bundle):
    cells: Ints
    begins: Ints
    """Candidate i is `cells[begins[i] : begins[i + 1]]`."""
    target: Ints
    lead: Floats
    """The leader's walk to the route's first cell, in cells; NaN if it has left the route."""
    seconds: Floats
    count: int = 0


def new_slate(world: World, room: int) -> Slate:
    cells = np.empty(4 * len(world.site.kind), np.int32)
    return Slate(cells, ints(room + 1), ints(room), np.zeros(room), np.zeros(room))


@inlined
def span_of(slate: Slate, candidate: int) -> slice:
    """Where a candidate's route lies in `slate.cells`."""
    return slice(slate.begins[candidate], slate.begins[candidate + 1])


@inlined
def next_wall(world: World, route: Ints, after: int) -> int:
    """The place in a route of the first standing wall after this place, or the route's length."""
    at = after + 1
    while at < len(route) and world.site.graph.access[route[at]] != BREAKABLE:
        at += 1
    return at


@helper
def are_alike(world: World, slate: Slate, first: int, second: int) -> bool:
    """Whether two candidates have the same target and walls."""
    one, other = slate.cells[span_of(slate, first)], slate.cells[span_of(slate, second)]
    at, other_at = next_wall(world, one, 0), next_wall(world, other, 0)
    while at < len(one) and other_at < len(other) and one[at] == other[other_at]:
        at, other_at = next_wall(world, one, at), next_wall(world, other, other_at)
    return at == len(one) and other_at == len(other) and slate.target[first] == slate.target[second]


@inlined
def _has_room(world: World, slate: Slate) -> bool:
    return slate.count < len(slate.target) and slate.begins[slate.count] + len(world.site.kind) < len(slate.cells)


@helper
def begin_party_field(world: World, desk: Desk, party: Party, only: int) -> None:
    begin_field(world, desk, NONE)
    price_buildings(world, desk, party, only)
    seed_buildings(world, desk, NONE)


@helper
def propose(world: World, desk: Desk, party: Party, slate: Slate, pricing: Pricing, only: int) -> int:
    """Add the best route under a pricing, to any building or `only` one. Returns it, its earlier like, or NONE."""
    begin_party_field(world, desk, party, only)
    start, cost = best_start(world, desk, pricing, party.members[0], math.inf)
    if start == NONE or not _has_room(world, slate):
        return NONE
    new, begins = slate.count, slate.begins[slate.count]
    end = begins + descend(world.site.graph, pricing, desk.search.costs, start, slate.cells[begins:])
    slate.begins[new + 1], slate.lead[new] = end, cost - desk.search.costs[start]
    slate.target[new] = building_for(world, desk, slate.cells[end - 1])
    spend(desk, 2 * (end - begins))
    for earlier in range(new):
        if are_alike(world, slate, earlier, new):
            return earlier
    slate.count += 1
    return new


@helper
def propose_candidates(world: World, desk: Desk, party: Party, slate: Slate, most: int) -> None:
    """The best route, the one that breaks nothing, two other buildings', and the best with each wall banned."""
    slate.count, usual = 0, party_pricing(world, party, 1.0, NONE)
    if propose(world, desk, party, slate, usual, NONE) == NONE:
        return
    best = slate.cells[span_of(slate, 0)]
    wall = next_wall(world, best, 0)
    if wall < len(best) and slate.count < most:
        propose(world, desk, party, slate, party_pricing(world, party, math.inf, NONE), NONE)
    nearest, others = nearest_building(world, desk, party.members[0], (-1.0, NONE)), 0
    while nearest[1] != NONE and others < 2 and slate.count < most:
        if world.site.buildings.cell[nearest[1]] != slate.target[0]:
            propose(world, desk, party, slate, usual, nearest[1])
            others += 1
        nearest = nearest_building(world, desk, party.members[0], nearest)
    for _ in range(2 * most):  # bans that lead to known routes cost a field each, so they are limited too
        if wall < len(best) and slate.count < most:
            propose(world, desk, party, slate, party_pricing(world, party, 1.0, best[wall]), NONE)
            wall = next_wall(world, best, wall)


@inlined
def _is_open(world: World, cell: int, ahead: int) -> bool:
    graph = world.site.graph
    k = direction_to(graph, cell, ahead)
    return k != NONE and can_move(graph, cell, k) and graph.access[ahead] != BLOCKED


@helper
def propose_current(world: World, slate: Slate, unit: int) -> int:
    """Add what is left of a unit's order and return it, or NONE if it has none that can still be followed."""
    troops, routes, new = world.troops, world.routes, slate.count
    node, end = troops.node[unit], slate.begins[new]
    if not stands(world.site, troops.target[unit]) or not _has_room(world, slate):
        return NONE
    standing = troops.cell[unit] == troops.to[unit]
    if troops.reached[unit] != NONE and (node == NONE or routes.cell[node] != troops.to[unit]):
        slate.cells[end] = troops.reached[unit]
        end += 1
    while node != NONE:
        if end > slate.begins[new] and not _is_open(world, slate.cells[end - 1], routes.cell[node]):
            return NONE
        slate.cells[end], node = routes.cell[node], routes.next[node]
        end += 1
    first = slate.cells[slate.begins[new]]
    if end == slate.begins[new] or world.site.graph.access[first] != PASSABLE:
        return NONE
    onward = 0.0 if standing else (1 - troops.progress[unit]) * troops.step_cost[unit]
    slate.begins[new + 1], slate.target[new] = end, troops.target[unit]
    slate.lead[new] = onward if first == troops.to[unit] else math.nan
    slate.count += 1
    return new
