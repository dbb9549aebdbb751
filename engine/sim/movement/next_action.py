"""What a unit's order asks of it next: to walk, to wait or to hit."""

from engine.grid.graph import can_step
from engine.grid.kinds import BREAKABLE, PASSABLE
from engine.kernels import NONE, inlined
from engine.sim.claims import disengage, engage
from engine.sim.combat.damage import can_break_walls, dps_against
from engine.sim.combat.position_sharing import first_step
from engine.sim.orders import is_holding
from engine.sim.site import stands
from engine.sim.unit_table import AWAIT_BREACH, BREAK_WALLS, HITTING, IDLE, ROUTE_BLOCKED, WAITING, WALKING, UnitTable
from engine.sim.world import World


@inlined
def _approach(world: World, unit: int, target: int, has_moved: bool) -> tuple[int, int]:
    """Find a position at a target, walk to it, and then hit."""
    troops = world.troops
    cell = troops.cell[unit]
    if dps_against(world.site, troops, unit, target) == 0:
        return WAITING, NONE
    if troops.engaged[unit] != target:
        has_position = engage(world, unit, target)
        if has_moved or not has_position:  # Arriving uses up the tick, even where the cell is taken.
            return WAITING, NONE
    if troops.post[unit] == cell:
        return HITTING, target
    step = first_step(world.position_search, world.site, target, cell, troops.post[unit], troops.range[unit])
    if step == NONE:
        disengage(world, unit)
        return ROUTE_BLOCKED, NONE
    return WALKING, step


@inlined
def next_action(world: World, unit: int, has_moved: bool) -> tuple[int, int]:
    """For a unit that stands on its `cell`: its new state, with the cell to step to or the target to hit."""
    troops = world.troops
    routes = world.routes
    site = world.site
    cell = troops.cell[unit]
    node = troops.node[unit]
    if node != NONE and routes.cell[node] == cell:
        node = routes.next[node]
        troops.node[unit] = node
        troops.reached[unit] = cell
    ahead = troops.target[unit] if node == NONE else routes.cell[node]
    if troops.engaged[unit] != NONE and not (troops.engaged[unit] == ahead and stands(site, ahead)):
        disengage(world, unit)
    if node == NONE and not stands(site, ahead):
        return IDLE, NONE
    if is_holding(world, unit):
        return WAITING, NONE
    if node != NONE and site.graph.access[ahead] == PASSABLE:
        if can_step(site.graph, cell, ahead):
            return WALKING, ahead
        # A unit that was moved to another attack position has left its route, and finds its way back.
        step = first_step(world.position_search, site, ahead, cell, ahead, troops.range[unit])
        return (ROUTE_BLOCKED if step == NONE else WALKING), step
    at_wall = node != NONE and site.graph.access[ahead] == BREAKABLE
    if at_wall and troops.at_walls[unit] == AWAIT_BREACH:
        return WAITING, NONE
    may_hit = node == NONE or (at_wall and troops.at_walls[unit] == BREAK_WALLS and can_break_walls(troops, unit))
    if may_hit and (site.graph.access[cell] == PASSABLE or troops.engaged[unit] == ahead):
        return _approach(world, unit, ahead, has_moved)
    return ROUTE_BLOCKED, NONE


@inlined
def enter_state(troops: UnitTable, unit: int, state: int) -> None:
    """A unit asks for an order when it has just become idle or found its route blocked."""
    if state <= ROUTE_BLOCKED and state != troops.state[unit]:
        troops.asking[unit] = True
    troops.state[unit] = state
