"""Turning the chosen candidate into each member's order."""

from engine.kernels import NONE, helper
from engine.nav.pricing import walls_shut
from engine.planners.desk import Desk, count_heading, spend
from engine.planners.fields import lay_route
from engine.planners.weighing.muster import ENGAGED, WITH_LEADER, muster_for
from engine.planners.weighing.rollout import Scales
from engine.planners.weighing.slate import span_of
from engine.sim.orders import give_order
from engine.sim.routes import lay_cells, offer_as_tail
from engine.sim.troops import BREAK_WALLS
from engine.sim.world import World


@helper
def adopt(world: World, desk: Desk, scales: Scales, candidate: int) -> None:
    """Order every member that can reach the candidate to follow it. For the others `muster.stage` is NONE."""
    party, muster, troops, routes = scales.party, scales.muster, world.troops, world.routes
    route, target = scales.slate.cells[span_of(scales.slate, candidate)], scales.slate.target[candidate]
    muster_for(world, desk, party, scales.slate, candidate, muster)
    first = lay_cells(routes, route)
    spend(desk, 2 * len(route))
    for stage in range(muster.stages):
        offer_as_tail(routes, first + muster.place[stage])
    for member in range(party.count):
        unit, stage, start = party.members[member], muster.stage[member], muster.start[member]
        if stage == NONE:
            continue
        count_heading(world, desk, unit, -1)
        if start == ENGAGED:  # it goes on hitting from where it is
            troops.node[unit], troops.reached[unit] = (
                routes.next[first + muster.place[stage]],
                route[muster.place[stage]],
            )
            troops.goal[unit], troops.target[unit], troops.at_walls[unit] = route[-1], target, BREAK_WALLS
        else:
            node = first if start == WITH_LEADER else lay_route(world, desk, walls_shut(), start)
            give_order(world, unit, node, target, BREAK_WALLS)
        count_heading(world, desk, unit, 1)
