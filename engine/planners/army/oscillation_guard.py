"""Stops walls that keep opening and closing from leading the army back and forth for ever.

A setback is counted when an edit closes a cell that was edited before, and the forecast finish has slipped since the
last such edit. After a few setbacks with nothing destroyed in between, each unit plans alone until something falls.
The rules for that (`engine.planners.hysteresis`) always settle on one route.
"""

import math

from engine.grid.graph import cell_at
from engine.grid.kinds import PASSABLE
from engine.kernels import Bundle, Ints, helper, ints
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.events import Event
from engine.sim.world import World

_MAX_SETBACKS = 3
_CHECK_INTERVAL_TICKS = TICKS_PER_SECOND
"""Edits this close together are one event, such as a wall drawn cell by cell."""
_TOLERATED_SLIP_TICKS = TICKS_PER_SECOND / 4


class OscillationGuard(Bundle):
    edit_count: Ints
    """By cell: how many edits it has had."""
    seen_events: int = 0
    setbacks: int = 0
    last_check_tick: int = 0
    last_finish_tick: float = math.inf
    """The forecast finish at that check."""


def new_oscillation_guard(world: World) -> OscillationGuard:
    return OscillationGuard(ints(len(world.holder)))


@helper
def is_oscillating(world: World, guard: OscillationGuard, finish_tick: float) -> bool:
    """Read the new events, and return whether the units should plan alone. `finish_tick` is the forecast so far."""
    graph = world.site.graph
    log = world.log
    closed_again = False
    oldest_kept = log.count - len(log.entries)
    for index in range(max(guard.seen_events, oldest_kept), log.count):
        entry = log.entries[index % len(log.entries)]
        event = entry["event"]
        if event == Event.EDITED.value:
            cell = cell_at(graph, entry["x"], entry["y"])
            if guard.edit_count[cell] > 0 and graph.access[cell] != PASSABLE:
                closed_again = True
            guard.edit_count[cell] += 1
        elif event == Event.WALL_FELL.value or Event.BUILDING_FELL.value == event:
            guard.setbacks = 0
    guard.seen_events = log.count
    if closed_again and world.tick >= guard.last_check_tick + _CHECK_INTERVAL_TICKS:
        if finish_tick == math.inf or finish_tick > guard.last_finish_tick + _TOLERATED_SLIP_TICKS:
            guard.setbacks += 1
        guard.last_finish_tick = finish_tick
        guard.last_check_tick = world.tick
    return guard.setbacks >= _MAX_SETBACKS
