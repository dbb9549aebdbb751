"""Units walk from centre to centre and do not collide. In id order, each takes one action: walk, wait or hit."""

import math

from engine.grid.graph import step_length, xy_of
from engine.kernels import NONE, helper, inlined
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.combat.damage import is_armed
from engine.sim.movement.next_action import enter_state, next_action
from engine.sim.orders import is_holding
from engine.sim.systems.damage import strike
from engine.sim.unit_table import HITTING, WALKING, is_alive
from engine.sim.world import World

_ARRIVED_CELLS = 1e-9
"""A unit this near a centre is on it."""


@inlined
def _advance(world: World, unit: int, distance: float) -> float:
    """Go on along the current step by at most this distance, and return what is left of it."""
    troops = world.troops
    rest_of_step = (1 - troops.progress[unit]) * troops.step_cost[unit]
    if rest_of_step > distance + _ARRIVED_CELLS:
        troops.progress[unit] += distance / troops.step_cost[unit]
        return 0.0
    troops.cell[unit] = troops.to[unit]
    troops.progress[unit] = 0.0
    return distance - rest_of_step


@inlined
def _update_position(world: World, unit: int) -> None:
    troops = world.troops
    x, y = xy_of(world.site.graph, troops.cell[unit])
    to_x, to_y = xy_of(world.site.graph, troops.to[unit])
    troops.x[unit] = x + 0.5 + (to_x - x) * troops.progress[unit]
    troops.y[unit] = y + 0.5 + (to_y - y) * troops.progress[unit]


@inlined
def _act(world: World, unit: int) -> int:
    """One unit's tick. Returns its new state."""
    troops = world.troops
    graph = world.site.graph
    distance = troops.speed[unit] / TICKS_PER_SECOND
    has_moved = False
    state = WALKING
    while state == WALKING:
        if troops.cell[unit] != troops.to[unit]:
            distance = _advance(world, unit, distance)
            has_moved = True
            if troops.cell[unit] != troops.to[unit]:
                break
        state, cell = next_action(world, unit, has_moved)
        if state == HITTING and not has_moved:
            strike(world, unit, cell)
        elif state == WALKING:
            if distance <= _ARRIVED_CELLS:
                break
            troops.to[unit] = cell
            troops.step_cost[unit] = step_length(graph, troops.cell[unit], cell) * graph.cost[cell]
    if has_moved:
        _update_position(world, unit)
        return WALKING
    return state


@helper
def move_units(world: World) -> bool:
    """Returns whether any armed unit walked, hit, is about to set out or has just asked for an order."""
    troops = world.troops
    busy = False
    for unit in range(troops.count):
        troops.last_x[unit], troops.last_y[unit] = troops.x[unit], troops.y[unit]
        troops.hit[unit] = NONE
        if is_alive(troops, unit):
            state = _act(world, unit)
            enter_state(troops, unit, state)
            busy |= is_armed(troops, unit) and (state >= WALKING or troops.asking[unit] or is_holding(world, unit))
        else:
            troops.x[unit] = troops.y[unit] = math.nan
    return busy
