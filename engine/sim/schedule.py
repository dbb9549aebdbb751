"""The scenario's deployments and edits as arrays, in order of time. No planner may read them."""

import hashlib
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from engine.grid.graph import Graph, cell_at
from engine.kernels import Bundle, Floats, Ints
from engine.scenario.ticks import due_tick

if TYPE_CHECKING:
    from engine.scenario.model import Scenario


class Schedule(Bundle):
    unit_tick: Ints
    unit_cell: Ints
    unit_type: Ints
    """By unit id. A type is an index into the scenario's `unit_types`."""
    type_speed: Floats
    type_dps: Floats
    type_hp: Floats
    type_range: Floats
    type_wall_dps: Floats
    """By type."""
    edit_tick: Ints
    edit_cell: Ints
    edit_kind: Ints
    """By edit."""


def new_schedule(scenario: "Scenario", graph: Graph) -> Schedule:
    type_ids = {name: index for index, name in enumerate(scenario.unit_types)}
    kind_ids = {letter: index for index, letter in enumerate(scenario.kinds())}
    unit_types = scenario.unit_types.values()
    waves = sorted(scenario.deployments, key=lambda wave: wave.time)
    edits = sorted(scenario.edits, key=lambda edit: edit.time)
    counts = _column(wave.count for wave in waves)
    return Schedule(
        unit_tick=_column(due_tick(wave.time) for wave in waves).repeat(counts),
        unit_cell=_column(cell_at(graph, wave.x, wave.y) for wave in waves).repeat(counts),
        unit_type=_column(type_ids[wave.type] for wave in waves).repeat(counts),
        type_speed=np.array([unit_type.speed for unit_type in unit_types], np.float64),
        type_dps=np.array([unit_type.dps for unit_type in unit_types], np.float64),
        type_hp=np.array([unit_type.hp for unit_type in unit_types], np.float64),
        type_range=np.array([unit_type.range for unit_type in unit_types], np.float64),
        type_wall_dps=np.array([unit_type.dps_to_walls for unit_type in unit_types], np.float64),
        edit_tick=_column(due_tick(edit.time) for edit in edits),
        edit_cell=_column(cell_at(graph, edit.x, edit.y) for edit in edits),
        edit_kind=_column(kind_ids[edit.cell] for edit in edits),
    )


def _column(values: Iterable[int]) -> Ints:
    return np.array(list(values), np.int32)


def due_by(schedule: Schedule, tick: int) -> bytes:
    """A digest of the landings and edits that are due by a tick. Two schedules with the same past have the same one."""
    units = np.searchsorted(schedule.unit_tick, tick, "right")
    edits = np.searchsorted(schedule.edit_tick, tick, "right")
    landings = np.stack([schedule.unit_tick[:units], schedule.unit_cell[:units], schedule.unit_type[:units]])
    changes = np.stack([schedule.edit_tick[:edits], schedule.edit_cell[:edits], schedule.edit_kind[:edits]])
    return hashlib.blake2b(landings.tobytes()).digest() + hashlib.blake2b(changes.tobytes()).digest()
