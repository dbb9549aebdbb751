"""Orders: how a planner's decision reaches a unit, and where a unit in mid-step can start a new route."""

import math

from engine.grid.graph import can_step, step_length
from engine.grid.kinds import PASSABLE
from engine.grid.neighbours import DIRECTIONS
from engine.kernels import NONE, helper, inlined
from engine.sim.claims import disengage
from engine.sim.world import World

STARTS = DIRECTIONS + 2


@helper
def start_option(world: World, unit: int, option: int) -> tuple[int, float]:
    """One of the STARTS cells from which a unit's next route may begin, and the cost of getting there; inf if not.

    A unit finishes its step or turns back along it. One that is inside a solid cell starts from a neighbour.
    """
    graph = world.site.graph
    troops = world.troops
    cell = troops.cell[unit]
    to = troops.to[unit]
    progress = troops.progress[unit]
    onward = 0.0 if cell == to else (1 - progress) * troops.step_cost[unit]
    if option == 0:
        return to, onward if graph.access[to] == PASSABLE else math.inf
    if option == 1:
        legal = cell != to and can_step(graph, to, cell)
        return cell, progress * step_length(graph, to, cell) * graph.cost[cell] if legal else math.inf
    way_out = to + graph.neighbours.offset[option - 2]
    legal = graph.access[to] != PASSABLE and can_step(graph, to, way_out)
    return way_out, onward + graph.neighbours.length[option - 2] * graph.cost[way_out] if legal else math.inf


@inlined
def start_count(world: World, unit: int) -> int:
    """How many of the start options are worth trying."""
    to = world.troops.to[unit]
    return STARTS if world.site.graph.access[to] != PASSABLE else 1 if to == world.troops.cell[unit] else 2


@helper
def turn_back(world: World, unit: int) -> None:
    """Reverse a step in progress."""
    graph = world.site.graph
    troops = world.troops
    cell = troops.to[unit]
    to = troops.cell[unit]
    troops.cell[unit] = cell
    troops.to[unit] = to
    troops.progress[unit] = 1 - troops.progress[unit]
    if graph.access[to] == PASSABLE:
        troops.step_cost[unit] = step_length(graph, cell, to) * graph.cost[to]


@helper
def give_order(world: World, unit: int, node: int, target: int, at_walls: int) -> None:
    """Send a unit along a route to a target. The route begins at one of the unit's start options."""
    troops = world.troops
    first = world.routes.cell[node]
    disengage(world, unit)
    if first == troops.cell[unit] and first != troops.to[unit]:
        turn_back(world, unit)
    troops.node[unit], troops.reached[unit], troops.goal[unit] = node, NONE, world.routes.last[node]
    troops.target[unit] = target
    troops.at_walls[unit] = at_walls


@helper
def cancel_order(world: World, unit: int) -> None:
    """Leave a unit with nothing to do. It finishes its step and stands."""
    troops = world.troops
    disengage(world, unit)
    troops.node[unit] = troops.reached[unit] = troops.goal[unit] = troops.target[unit] = NONE
