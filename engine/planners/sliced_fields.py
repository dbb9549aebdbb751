"""Searches that stop when the tick's budget is spent, and go on in a later tick."""

from engine.grid.graph import Graph
from engine.grid.kinds import BLOCKED
from engine.kernels import NONE, helper
from engine.nav.pricing import Pricing
from engine.nav.search.bucket_queue import is_empty, lowest_key
from engine.nav.search.dijkstra import Search, begin, expand, seed
from engine.planners import budget
from engine.planners.budget import CLEARED_CELLS_PER_WORK, TIE_CELLS, PlanningContext, has_budget, spend
from engine.sim.combat.reach import MELEE, attack_cell, attack_cell_count
from engine.sim.orders import start_count, start_option
from engine.sim.site import Site
from engine.sim.world import World

UNKNOWN = budget.UNKNOWN


@helper
def begin_search(context: PlanningContext, search: Search, site: Site) -> None:
    spend(context, 8 + max(0, search.end - search.first) // CLEARED_CELLS_PER_WORK)
    begin(search, site.cheapest_step)


@helper
def seed_round_target(context: PlanningContext, search: Search, site: Site, target: int) -> None:
    """Seed the cells that touch a target, walls among them."""
    for index in range(attack_cell_count(site, target, MELEE)):
        cell = attack_cell(site, target, index, MELEE)
        if site.graph.access[cell] != BLOCKED:
            seed(search, cell, 0.0)
    spend(context, attack_cell_count(site, target, MELEE))


@helper
def search_to(
    context: PlanningContext, search: Search, graph: Graph, pricing: Pricing, cell: int, limit: float
) -> bool:
    """Search until a cell's cost is final or known to be over a limit. Returns False if the budget ran out first."""
    if search.costs[cell] < lowest_key(search.frontier) or is_empty(search.frontier):
        return True
    if not has_budget(context):
        return False
    settled_before = search.work
    is_done = expand(search, graph, pricing, cell, limit, context.budget - context.search.work)
    spend(context, search.work - settled_before)
    return is_done


@helper
def find_start(
    world: World, context: PlanningContext, search: Search, graph: Graph, pricing: Pricing, unit: int, limit: float
) -> int:
    """The cell from which a unit best follows a field: NONE if no way costs less than the limit, or UNKNOWN."""
    best_cell = NONE
    best_cost = limit
    for option in range(start_count(world, unit)):
        cell, lead = start_option(world, unit, option)
        if lead < best_cost:
            if not search_to(context, search, graph, pricing, cell, best_cost - lead):
                return UNKNOWN
            if lead + search.costs[cell] < best_cost - TIE_CELLS:
                best_cell = cell
                best_cost = lead + search.costs[cell]
    return best_cell
