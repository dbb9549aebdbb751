"""Walls that keep changing must not lead the army back and forth for ever.

A setback is a cell that an edit shuts again while the forecast slips. After a few, with nothing brought down in
between, each unit plans alone, under rules that always settle (`engine.planners.hysteresis`), until something falls.
"""

import math

from engine.grid.graph import cell_at
from engine.grid.kinds import PASSABLE
from engine.kernels import Bundle, Ints, helper, ints
from engine.scenario.model import TICKS_PER_SECOND
from engine.sim.events import Event
from engine.sim.world import World

_SETBACKS = 3


class OscillationGuard(Bundle):
    edited: Ints
    """By cell: how many edits it has had."""
    seen_events: int = 0
    setbacks: int = 0
    promised_tick: float = math.inf
    setback_tick: int = 0


def new_oscillation_guard(world: World) -> OscillationGuard:
    return OscillationGuard(ints(len(world.holder)))


@helper
def is_oscillating(world: World, guard: OscillationGuard, finish_tick: float) -> bool:
    """Read the new events, given the forecast before them. Returns whether the units should plan alone."""
    graph = world.site.graph
    shut_again = False
    for at in range(max(guard.seen_events, world.log.count - len(world.log.entries)), world.log.count):
        entry = world.log.entries[at % len(world.log.entries)]
        if entry["event"] == Event.EDITED.value:
            cell = cell_at(graph, entry["x"], entry["y"])
            shut_again |= guard.edited[cell] > 0 and graph.access[cell] != PASSABLE
            guard.edited[cell] += 1
        elif entry["event"] == Event.WALL_FELL.value or Event.BUILDING_FELL.value == entry["event"]:
            guard.setbacks = 0
    guard.seen_events = world.log.count
    if shut_again and world.tick >= guard.setback_tick + TICKS_PER_SECOND:
        guard.setbacks += finish_tick == math.inf or finish_tick > guard.promised_tick + TICKS_PER_SECOND / 4
        guard.promised_tick = finish_tick
        guard.setback_tick = world.tick
    return guard.setbacks >= _SETBACKS
