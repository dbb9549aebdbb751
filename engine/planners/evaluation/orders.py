"""Turns the chosen candidate into an order for each member."""

from engine.kernels import NONE, helper
from engine.nav.pricing import walls_blocked
from engine.planners.budget import PlanningContext, count_inbound, spend
from engine.planners.evaluation.candidates import route_span
from engine.planners.evaluation.rollout import EvaluationScratch
from engine.planners.evaluation.route_joining import IN_POSITION, WITH_LEADER, find_joins
from engine.planners.fields import lay_route
from engine.sim.orders import extend_order, give_order
from engine.sim.routes import lay_cells, offer_as_tail
from engine.sim.unit_table import BREAK_WALLS
from engine.sim.world import World


@helper
def order_party(world: World, context: PlanningContext, scratch: EvaluationScratch, candidate: int) -> None:
    """Order the members to follow a candidate. One that cannot reach it gets no order, and NONE in `joining.stage`."""
    party = scratch.party
    joining = scratch.joining
    routes = world.routes
    route = scratch.candidates.cells[route_span(scratch.candidates, candidate)]
    target = scratch.candidates.target[candidate]
    find_joins(world, context, party, scratch.candidates, candidate, joining)
    first_node = lay_cells(routes, route)
    spend(context, 2 * len(route))
    for stage in range(joining.stage_count):
        offer_as_tail(routes, first_node + joining.route_index[stage])
    for member in range(party.count):
        unit = party.members[member]
        stage = joining.stage[member]
        start = joining.start[member]
        if stage == NONE:
            continue
        count_inbound(world, context, unit, -1)
        if start == IN_POSITION:  # It goes on attacking from where it is.
            extend_order(world, unit, first_node + joining.route_index[stage], target)
        else:
            node = first_node if start == WITH_LEADER else lay_route(world, context, walls_blocked(), start)
            give_order(world, unit, node, target, BREAK_WALLS)
        count_inbound(world, context, unit, 1)
