"""Units follow their orders, in id order and with one action each: walk, wait or hit."""

import math

from engine.grid.graph import can_step, step_length, xy_of
from engine.grid.kinds import BREAKABLE, PASSABLE
from engine.kernels import NONE, helper, inlined
from engine.scenario.model import TICKS_PER_SECOND
from engine.sim.claims import disengage, engage
from engine.sim.positions import first_step
from engine.sim.site import stands
from engine.sim.systems.damage import strike
from engine.sim.unit_table import AWAIT_BREACH, BREAK_WALLS, HITTING, IDLE, ROUTE_BLOCKED, WAITING, WALKING, is_alive
from engine.sim.world import World

ARRIVED = 1e-9
"""A unit this near a centre, in cells, is on it."""


@inlined
def _approach(world: World, unit: int, target: int, moved: bool) -> tuple[int, int]:
    troops = world.troops
    cell = world.troops.cell[unit]
    if troops.dps[unit] <= 0:
        return WAITING, NONE
    if troops.engaged[unit] != target and (not engage(world, unit, target) or moved):
        return WAITING, NONE  # arriving uses up the tick, even where the place is taken
    if troops.post[unit] == cell:
        return HITTING, target
    step = first_step(world.position_search, world.site, target, cell, troops.post[unit])
    if step == NONE:
        disengage(world, unit)
    return (ROUTE_BLOCKED if step == NONE else WALKING), step


@inlined
def _next_action(world: World, unit: int, moved: bool) -> tuple[int, int]:
    """What a unit on a cell's centre does now: a state, with the cell to step to or the target to hit."""
    troops = world.troops
    routes = world.routes
    site = world.site
    cell = troops.cell[unit]
    node = troops.node[unit]
    if node != NONE and routes.cell[node] == cell:
        node = troops.node[unit] = routes.next[node]
        troops.reached[unit] = cell
    ahead = troops.target[unit] if node == NONE else routes.cell[node]
    in_open = site.graph.access[cell] == PASSABLE
    if troops.engaged[unit] != NONE and not (troops.engaged[unit] == ahead and stands(site, ahead)):
        disengage(world, unit)
    if node == NONE and not stands(site, ahead):
        return IDLE, NONE
    if node != NONE and site.graph.access[ahead] == PASSABLE:
        # A unit that was moved to another attack position has left its route, and finds its way back.
        step = (
            ahead if can_step(site.graph, cell, ahead) else first_step(world.position_search, site, ahead, cell, ahead)
        )
        return (ROUTE_BLOCKED if step == NONE else WALKING), step
    at_wall = node != NONE and site.graph.access[ahead] == BREAKABLE
    if at_wall and troops.at_walls[unit] == AWAIT_BREACH:
        return WAITING, NONE
    may_hit = node == NONE or (at_wall and troops.at_walls[unit] == BREAK_WALLS and troops.dps[unit] > 0)
    if may_hit and (in_open or troops.engaged[unit] == ahead):
        return _approach(world, unit, ahead, moved)
    return ROUTE_BLOCKED, NONE


@inlined
def _advance(world: World, unit: int, reach: float) -> float:
    """Go on along the current step, and return the reach that is left."""
    troops = world.troops
    rest = (1 - troops.progress[unit]) * troops.step_cost[unit]
    if rest > reach + ARRIVED:
        troops.progress[unit] += reach / troops.step_cost[unit]
        return 0.0
    troops.cell[unit] = troops.to[unit]
    troops.progress[unit] = 0.0
    return reach - rest


@inlined
def _place(world: World, unit: int) -> None:
    troops = world.troops
    graph = world.site.graph
    x, y = xy_of(graph, troops.cell[unit])
    to_x, to_y = xy_of(graph, troops.to[unit])
    troops.x[unit] = x + 0.5 + (to_x - x) * troops.progress[unit]
    troops.y[unit] = y + 0.5 + (to_y - y) * troops.progress[unit]


@inlined
def _act(world: World, unit: int) -> int:
    """One unit's tick. Returns its new state."""
    troops = world.troops
    graph = world.site.graph
    reach = troops.speed[unit] / TICKS_PER_SECOND
    moved = False
    state = WALKING
    while state == WALKING:
        if troops.cell[unit] != troops.to[unit]:
            reach = _advance(world, unit, reach)
            moved = True
            if troops.cell[unit] != troops.to[unit]:
                break
        state, cell = _next_action(world, unit, moved)
        if state == HITTING and not moved:
            strike(world, unit, cell)
        elif state == WALKING:
            if reach <= ARRIVED:
                break
            troops.to[unit], troops.step_cost[unit] = (
                cell,
                step_length(graph, troops.cell[unit], cell) * graph.cost[cell],
            )
    if moved:
        _place(world, unit)
    return WALKING if moved else state


@helper
def move_units(world: World) -> bool:
    """Returns whether any armed unit walked, hit or has just asked for an order."""
    troops = world.troops
    busy = False
    for unit in range(troops.count):
        troops.last_x[unit], troops.last_y[unit] = troops.x[unit], troops.y[unit]
        troops.hit[unit] = NONE
        if is_alive(troops, unit):
            state = _act(world, unit)
            troops.asking[unit] |= state <= ROUTE_BLOCKED and state != troops.state[unit]
            troops.state[unit] = state
            busy |= troops.dps[unit] > 0 and (state >= WALKING or troops.asking[unit])
        else:
            troops.x[unit] = troops.y[unit] = math.nan
    return busy
