"""Orders. These functions are the only way in which a planner changes a world."""

import math

from engine.grid.graph import can_step, step_length
from engine.grid.kinds import PASSABLE
from engine.grid.neighbours import DIRECTIONS
from engine.kernels import NONE, helper, inlined
from engine.sim.claims import disengage
from engine.sim.unit_table import BREAK_WALLS, UnitTable
from engine.sim.world import World

# A unit's next route can begin where its step ends, where its step began or, from inside a solid cell, at a neighbour.
_GO_ON, _TURN_BACK, _FIRST_WAY_OUT = range(3)


@inlined
def rest_of_step(troops: UnitTable, unit: int) -> float:
    """What it costs a unit to finish its step, in cells."""
    if troops.cell[unit] == troops.to[unit]:
        return 0.0
    return (1 - troops.progress[unit]) * troops.step_cost[unit]


@inlined
def start_count(world: World, unit: int) -> int:
    """How many options `start_option` has for a unit."""
    to = world.troops.to[unit]
    if world.site.graph.access[to] != PASSABLE:
        return _FIRST_WAY_OUT + DIRECTIONS
    return 1 if to == world.troops.cell[unit] else 2


@helper
def start_option(world: World, unit: int, option: int) -> tuple[int, float]:
    """A cell at which a unit's next route may begin, and the cost in cells of getting there; inf if it cannot."""
    graph = world.site.graph
    troops = world.troops
    cell = troops.cell[unit]
    to = troops.to[unit]
    if option == _GO_ON:
        return to, rest_of_step(troops, unit) if graph.access[to] == PASSABLE else math.inf
    if option == _TURN_BACK:
        if cell == to or not can_step(graph, to, cell):
            return cell, math.inf
        return cell, troops.progress[unit] * step_length(graph, to, cell) * graph.cost[cell]
    direction = option - _FIRST_WAY_OUT
    way_out = to + graph.neighbours.offset[direction]
    if graph.access[to] == PASSABLE or not can_step(graph, to, way_out):
        return way_out, math.inf
    return way_out, rest_of_step(troops, unit) + graph.neighbours.length[direction] * graph.cost[way_out]


@helper
def turn_back(world: World, unit: int) -> None:
    """Reverse a step in progress."""
    graph = world.site.graph
    troops = world.troops
    troops.cell[unit], troops.to[unit] = troops.to[unit], troops.cell[unit]
    troops.progress[unit] = 1 - troops.progress[unit]
    to = troops.to[unit]
    if graph.access[to] == PASSABLE:
        troops.step_cost[unit] = step_length(graph, troops.cell[unit], to) * graph.cost[to]


@inlined
def _set_order(troops: UnitTable, unit: int, node: int, reached: int, goal: int, target: int) -> None:
    troops.node[unit] = node
    troops.reached[unit] = reached
    troops.goal[unit] = goal
    troops.target[unit] = target
    troops.sets_out_tick[unit] = 0
    troops.order_number[unit] += 1


@helper
def give_order(world: World, unit: int, node: int, target: int, at_walls: int) -> None:
    """Send a unit along a route to a target. The route begins at one of the unit's start options."""
    troops = world.troops
    first_cell = world.routes.cell[node]
    disengage(world, unit)
    if first_cell == troops.cell[unit] and first_cell != troops.to[unit]:
        turn_back(world, unit)
    _set_order(troops, unit, node, NONE, world.routes.last[node], target)
    troops.at_walls[unit] = at_walls


@helper
def extend_order(world: World, unit: int, node: int, target: int) -> None:
    """Let a unit go on hitting from where it is, and then follow a route as if it had come to this node."""
    routes = world.routes
    _set_order(world.troops, unit, routes.next[node], routes.cell[node], routes.last[node], target)
    world.troops.at_walls[unit] = BREAK_WALLS


@inlined
def hold_until(world: World, unit: int, tick: int) -> None:
    """Have a unit stand still until a tick, and only then follow the order that it has."""
    world.troops.sets_out_tick[unit] = tick


@inlined
def is_holding(world: World, unit: int) -> bool:
    return world.tick < world.troops.sets_out_tick[unit]


@helper
def cancel_order(world: World, unit: int) -> None:
    """Leave a unit with nothing to do. It finishes its step and stands."""
    disengage(world, unit)
    if world.troops.goal[unit] != NONE:
        _set_order(world.troops, unit, NONE, NONE, NONE, NONE)


@inlined
def take_request(world: World, unit: int) -> bool:
    """Whether a unit has asked for an order since the last call."""
    asking = world.troops.asking[unit]
    world.troops.asking[unit] = False
    return asking


@inlined
def set_group(world: World, unit: int, group: int) -> None:
    """Say which units share a plan, for the view and for explanations. NONE is a unit on its own."""
    world.troops.group[unit] = group


@inlined
def allow_preemption(world: World, unit: int, allowed: bool) -> None:
    """With stacking off, let a unit take an attack position from a weaker hitter."""
    world.troops.preempts[unit] = allowed
