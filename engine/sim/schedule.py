"""What is still to land or change. Only the arrivals system reads it; no planner may."""

import hashlib

import numpy as np

from engine.grid.graph import Graph, cell_at
from engine.kernels import Bundle, Floats, Ints
from engine.scenario.model import Scenario, due_tick


class Schedule(Bundle):
    unit_tick: Ints
    unit_cell: Ints
    unit_type: Ints
    """By unit id. A type is a place in the scenario's `unit_types`."""
    type_speed: Floats
    type_dps: Floats
    type_hp: Floats
    edit_tick: Ints
    edit_cell: Ints
    edit_kind: Ints


def new_schedule(scenario: Scenario, graph: Graph) -> Schedule:
    type_ids = {name: place for place, name in enumerate(scenario.unit_types)}
    kind_ids = {letter: place for place, letter in enumerate(scenario.kinds())}
    waves = sorted(scenario.deployments, key=lambda wave: wave.time)
    edits = sorted(scenario.edits, key=lambda edit: edit.time)
    landings = np.array([(due_tick(w.time), w.x, w.y, type_ids[w.type], w.count) for w in waves], np.int32)
    tick, x, y, unit_type, count = landings.reshape(-1, 5).T
    changes = (
        np.array([(due_tick(e.time), e.x, e.y, kind_ids[e.cell]) for e in edits], np.int32).reshape(-1, 4).T.copy()
    )
    stats = np.array([(its.speed, its.dps, its.hp) for its in scenario.unit_types.values()], np.float64).T.copy()
    return Schedule(
        unit_tick=np.repeat(tick, count),
        unit_cell=np.repeat(cell_at(graph, x, y), count),
        unit_type=np.repeat(unit_type, count),
        type_speed=stats[0],
        type_dps=stats[1],
        type_hp=stats[2],
        edit_tick=changes[0],
        edit_cell=cell_at(graph, changes[1], changes[2]),
        edit_kind=changes[3],
    )


def due_by(schedule: Schedule, tick: int) -> bytes:
    """A digest of the landings and edits that are due by a tick."""
    units, edits = (np.searchsorted(ticks, tick, "right") for ticks in (schedule.unit_tick, schedule.edit_tick))
    landings = np.stack([schedule.unit_tick[:units], schedule.unit_cell[:units], schedule.unit_type[:units]])
    changes = np.stack([schedule.edit_tick[:edits], schedule.edit_cell[:edits], schedule.edit_kind[:edits]])
    return hashlib.blake2b(landings.tobytes()).digest() + hashlib.blake2b(changes.tobytes()).digest()
