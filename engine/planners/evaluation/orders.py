"""Turning the chosen candidate into each member's order."""

from engine.kernels import NONE, helper
from engine.nav.pricing import walls_blocked
from engine.planners.budget import PlanningContext, count_inbound, spend
from engine.planners.evaluation.candidates import span_of
from engine.planners.evaluation.rollout import EvaluationScratch
from engine.planners.evaluation.route_joining import ENGAGED, WITH_LEADER, find_joins
from engine.planners.fields import lay_route
from engine.sim.orders import extend_order, give_order
from engine.sim.routes import lay_cells, offer_as_tail
from engine.sim.unit_table import BREAK_WALLS
from engine.sim.world import World


@helper
def adopt(world: World, context: PlanningContext, scratch: EvaluationScratch, candidate: int) -> None:
    """Order every member that can reach the candidate to follow it. For the others `joining.stage` is NONE."""
    party = scratch.party
    joining = scratch.joining
    routes = world.routes
    route = scratch.candidates.cells[span_of(scratch.candidates, candidate)]
    target = scratch.candidates.target[candidate]
    find_joins(world, context, party, scratch.candidates, candidate, joining)
    first = lay_cells(routes, route)
    spend(context, 2 * len(route))
    for stage in range(joining.stages):
        offer_as_tail(routes, first + joining.place[stage])
    for member in range(party.count):
        unit = party.members[member]
        stage = joining.stage[member]
        start = joining.start[member]
        if stage == NONE:
            continue
        count_inbound(world, context, unit, -1)
        if start == ENGAGED:  # it goes on hitting from where it is
            extend_order(world, unit, first + joining.place[stage], target)
        else:
            node = first if start == WITH_LEADER else lay_route(world, context, walls_blocked(), start)
            give_order(world, unit, node, target, BREAK_WALLS)
        count_inbound(world, context, unit, 1)
