"""Keeps ranged units out of fire that they need not take.

A tour may lead past guns that another team will take later. A unit that is about to walk into the range of a gun that
it can already hit stops, and shoots that gun first.
"""

from engine.kernels import NONE, helper, kernel
from engine.planners.army.tours.assignments import Assignments, is_on_tours
from engine.planners.army.tours.cost_map import CostMap, danger_at
from engine.planners.budget import PlanningContext, spend
from engine.sim.combat.defence_rules import covers, is_shooting
from engine.sim.combat.reach import can_hit_from, is_ranged
from engine.sim.orders import give_order
from engine.sim.routes import lay_cells
from engine.sim.site import Site, is_required
from engine.sim.unit_table import BREAK_WALLS
from engine.sim.world import World

_GUNS_PER_WORK = 16


@helper
def _gun_ahead(site: Site, cost_map: CostMap, cell: int, ahead: int, range_cells: float) -> int:
    """A required gun that covers the cell ahead and can be hit unharmed from this one, or NONE."""
    for gun in cost_map.guns[: cost_map.gun_count]:
        target = site.buildings.cell[gun]
        is_in_the_way = is_shooting(site, gun) and is_required(site, target) and covers(site, gun, ahead)
        if is_in_the_way and can_hit_from(site, cell, target, range_cells) and not covers(site, gun, cell):
            return target
    return NONE


@kernel
def stand_off(world: World, context: PlanningContext, assignments: Assignments, cost_map: CostMap) -> None:
    """Stop the units that are about to walk into fire. The router sends them on when the gun has fallen."""
    troops = world.troops
    routes = world.routes
    for unit in range(troops.count):
        node = troops.node[unit]
        if not is_ranged(troops.range[unit]) or troops.engaged[unit] != NONE or node == NONE:
            continue
        next_node = routes.next[node]
        if next_node == NONE or routes.cell[node] != troops.to[unit] or not is_on_tours(world, assignments, unit):
            continue
        ahead = routes.cell[next_node]
        has_room = context.search.work < 2 * context.budget
        if danger_at(cost_map, ahead) > danger_at(cost_map, troops.to[unit]) and has_room:
            target = _gun_ahead(world.site, cost_map, troops.to[unit], ahead, troops.range[unit])
            spend(context, 2 + cost_map.gun_count // _GUNS_PER_WORK)
            if target != NONE:
                give_order(world, unit, lay_cells(routes, routes.cell[node : node + 1]), target, BREAK_WALLS)
                assignments.standoff_target[unit] = target
