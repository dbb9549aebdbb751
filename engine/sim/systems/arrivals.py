"""Applies the edits that are due, and lands the units that are due."""

from engine.grid.graph import step_length, xy_of
from engine.grid.kinds import PASSABLE
from engine.kernels import NONE, helper
from engine.sim.claims import disengage
from engine.sim.events import Event, add_event
from engine.sim.orders import turn_back
from engine.sim.site import paint
from engine.sim.unit_table import add_unit, is_alive, set_weapon
from engine.sim.world import World

_INSIDE_NEXT_CELL = 0.5001
"""Past this much of a step a unit is inside the next cell. The margin keeps rounded positions in agreement."""


@helper
def _react_to_edits(world: World, unit: int) -> None:
    """Make a unit give up a position that has turned solid, and turn back if its next cell has."""
    graph = world.site.graph
    troops = world.troops
    cell = troops.cell[unit]
    to = troops.to[unit]
    post = troops.post[unit]
    if post != NONE and graph.access[post] != PASSABLE:
        disengage(world, unit)
    if cell == to:
        return
    if graph.access[to] == PASSABLE:
        troops.step_cost[unit] = step_length(graph, cell, to) * graph.cost[to]
    elif troops.progress[unit] < _INSIDE_NEXT_CELL:
        turn_back(world, unit)


@helper
def note_edit(world: World, cell: int) -> None:
    """Count and log a change to the map that is not a fall."""
    add_event(world.log, world.tick, Event.EDITED, NONE, xy_of(world.site.graph, cell))
    world.edits_applied += 1


@helper
def apply_edits(world: World) -> None:
    schedule = world.schedule
    applied_before = world.edits_applied
    while world.edits_applied < len(schedule.edit_tick) and schedule.edit_tick[world.edits_applied] <= world.tick:
        cell = schedule.edit_cell[world.edits_applied]
        paint(world.site, cell, schedule.edit_kind[world.edits_applied])
        note_edit(world, cell)
    if world.edits_applied > applied_before:
        for unit in range(world.troops.count):
            if is_alive(world.troops, unit):
                _react_to_edits(world, unit)


@helper
def land_units(world: World) -> None:
    schedule = world.schedule
    while world.landed < len(schedule.unit_tick) and schedule.unit_tick[world.landed] <= world.tick:
        cell = schedule.unit_cell[world.landed]
        unit_type = schedule.unit_type[world.landed]
        x, y = xy_of(world.site.graph, cell)
        stats = (schedule.type_speed[unit_type], schedule.type_dps[unit_type], schedule.type_hp[unit_type])
        unit = add_unit(world.troops, cell, x + 0.5, y + 0.5, unit_type, stats)
        set_weapon(world.troops, unit, schedule.type_range[unit_type], schedule.type_wall_dps[unit_type])
        add_event(world.log, world.tick, Event.LANDED, unit, (x, y))
        world.landed += 1
