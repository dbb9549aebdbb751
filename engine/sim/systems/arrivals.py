"""Edits that are due apply, and then deployments that are due land."""

from engine.grid.graph import step_length, xy_of
from engine.grid.kinds import PASSABLE
from engine.kernels import NONE, helper
from engine.sim.claims import disengage
from engine.sim.events import Event, add_event
from engine.sim.orders import turn_back
from engine.sim.site import paint
from engine.sim.unit_table import BREAK_WALLS, IDLE, is_alive
from engine.sim.world import World

_INSIDE = 0.5001
"""Past this much of a step a unit is inside the next cell. The margin keeps rounded positions in agreement."""


@helper
def _react_to_edits(world: World, unit: int) -> None:
    graph = world.site.graph
    troops = world.troops
    cell = troops.cell[unit]
    to = troops.to[unit]
    post = troops.post[unit]
    if post != NONE and graph.access[post] != PASSABLE:
        disengage(world, unit)
    if cell != to:
        if graph.access[to] == PASSABLE:
            troops.step_cost[unit] = step_length(graph, cell, to) * graph.cost[to]
        elif troops.progress[unit] < _INSIDE:
            turn_back(world, unit)


@helper
def apply_edits(world: World) -> None:
    schedule = world.schedule
    before = world.edits_applied
    while world.edits_applied < len(schedule.edit_tick) and schedule.edit_tick[world.edits_applied] <= world.tick:
        cell = schedule.edit_cell[world.edits_applied]
        paint(world.site, cell, schedule.edit_kind[world.edits_applied])
        add_event(world.log, world.tick, Event.EDITED, NONE, xy_of(world.site.graph, cell))
        world.edits_applied += 1
    if world.edits_applied > before:
        for unit in range(world.troops.count):
            if is_alive(world.troops, unit):
                _react_to_edits(world, unit)


@helper
def land_units(world: World) -> None:
    schedule = world.schedule
    troops = world.troops
    while troops.count < len(schedule.unit_tick) and schedule.unit_tick[troops.count] <= world.tick:
        unit = troops.count
        cell = schedule.unit_cell[unit]
        its = schedule.unit_type[unit]
        x, y = xy_of(world.site.graph, cell)
        troops.type[unit] = its
        troops.state[unit] = IDLE
        troops.asking[unit] = True
        troops.speed[unit] = schedule.type_speed[its]
        troops.dps[unit] = schedule.type_dps[its]
        troops.hp[unit] = schedule.type_hp[its]
        troops.at_walls[unit] = BREAK_WALLS
        troops.x[unit], troops.y[unit] = x + 0.5, y + 0.5
        troops.cell[unit] = troops.to[unit] = cell
        troops.progress[unit] = troops.step_cost[unit] = 0.0
        troops.node[unit] = troops.reached[unit] = troops.goal[unit] = troops.target[unit] = NONE
        troops.engaged[unit] = troops.post[unit] = troops.group[unit] = NONE
        troops.count += 1
        troops.alive += 1
        add_event(world.log, world.tick, Event.LANDED, unit, (x, y))
