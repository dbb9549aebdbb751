"""Turns the chosen candidate into an order for each member."""

from engine.kernels import NONE, helper
from engine.nav.pricing import walls_blocked
from engine.planners.budget import PlanningContext, count_inbound, spend
from engine.planners.evaluation.candidates import route_span
from engine.planners.evaluation.rollout import EvaluationScratch
from engine.planners.evaluation.route_joining import IN_POSITION, WITH_LEADER, RouteJoining, find_joins
from engine.planners.fields import lay_route
from engine.sim.orders import extend_order, give_order
from engine.sim.routes import lay_cells, offer_as_tail
from engine.sim.unit_table import BREAK_WALLS
from engine.sim.world import World

_ORDERS_BUDGET_SHARE = 1.5
"""Joins hold only for the tick in which they are found, so orders may go this far past the budget to use them."""


@helper
def _order_member(
    world: World, context: PlanningContext, joining: RouteJoining, member: int, unit: int, first_node: int, target: int
) -> None:
    start = joining.start[member]
    if start == IN_POSITION:  # It goes on attacking from where it is.
        extend_order(world, unit, first_node + joining.route_index[joining.stage[member]], target)
        return
    node = first_node if start == WITH_LEADER else lay_route(world, context, walls_blocked(), start)
    if world.routes.last[node] == world.routes.last[first_node]:
        give_order(world, unit, node, target, BREAK_WALLS)
    else:
        joining.stage[member] = NONE  # Its way is too long to lay, or has been closed.


@helper
def order_members(world: World, context: PlanningContext, scratch: EvaluationScratch, candidate: int) -> None:
    """After `begin_joins`, order the members from `joining.joined` on to follow a candidate, while the budget lasts.

    One that cannot reach the route gets no order, and NONE in `joining.stage`.
    """
    party = scratch.party
    joining = scratch.joining
    first_member = joining.joined
    find_joins(world, context, party, scratch.candidates, candidate, joining)
    if joining.joined == first_member:
        return
    route = scratch.candidates.cells[route_span(scratch.candidates, candidate)]
    first_node = lay_cells(world.routes, route)
    spend(context, 2 * len(route))
    for stage in range(joining.stage_count):
        offer_as_tail(world.routes, first_node + joining.route_index[stage])
    for member in range(first_member, joining.joined):
        unit = party.members[member]
        if joining.stage[member] != NONE:
            count_inbound(world, context, unit, -1)
            _order_member(world, context, joining, member, unit, first_node, scratch.candidates.target[candidate])
            count_inbound(world, context, unit, 1)
        if context.search.work >= context.budget * _ORDERS_BUDGET_SHARE:
            joining.joined = member + 1
            return
