"""A raid's plan, its forecast and the reasons for its decisions, as plain data. All times are seconds from now."""

import dataclasses
import math
from dataclasses import dataclass

import numpy as np

from engine.grid.graph import cell_at, xy_of
from engine.kernels import NONE
from engine.nav.path import Cell
from engine.planners.protocol import Agenda, Candidate, Explanation
from engine.planners.reasons import reason_for
from engine.raid.game_map import GameMap
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.unit_table import MANUAL_ATTACK, MANUAL_MOVE, planned_count, planned_mask
from engine.sim.world import World


@dataclass(frozen=True)
class Task:
    """Some units' part in bringing down one wall or target."""

    units: tuple[int, ...]
    """Their ids."""
    cell: Cell
    """The wall's cell, or the target's top-left one."""
    target: int | None
    """The target's id, or None for a wall."""
    begins: float | None
    """The seconds until the first of them hits it. None unless the planner is `army`."""
    ends: float | None
    """The seconds until it falls. None unless the planner is `army`."""


@dataclass(frozen=True)
class Forecast:
    """How `army` expects the raid to end, if the game does as it is told."""

    seconds: float
    """Until the last required target falls. It is inf while there is no plan that brings them all down."""
    losses: int
    """How many more units the defences will kill."""
    thinking: bool
    """Whether the planner is still looking for a better plan."""


@dataclass(frozen=True)
class Way:
    """One way to bring down a target or a wall, as the planner weighs it."""

    cell: Cell
    """The wall's cell, or the target's top-left one."""
    target: int | None
    """The target's id, or None for a wall."""
    route: list[Cell]
    """The cells up to the one to attack from."""
    breaks: list[Cell]
    """The walls on that route."""
    seconds: float
    """Until it would fall; inf if it never would."""


@dataclass(frozen=True)
class Decision:
    """Why a unit does what it does, as things stand now."""

    unit: int
    """Its id."""
    members: tuple[int, ...]
    """The ids of the units that share the decision, its own included."""
    chosen: Way | None
    """The way that it follows. None if it has no order from the planner."""
    alternatives: list[Way]
    """Other ways, quickest first. Their times count only the `members`."""
    reason: str
    """The decision in a few sentences of English. Walking and breaking are compared for the chosen target only."""


def tasks_of_agenda(world: World, game_map: GameMap, agenda: Agenda, known_rows: int) -> list[Task]:
    """`known_rows` is how many rows of the unit table the planner has seen."""
    now = world.tick / TICKS_PER_SECOND
    tasks = []
    for task in agenda.tasks:
        ids = world.troops.id[task.rows[task.rows < known_rows]]
        target = game_map.target_at(cell_at(world.site.graph, *task.target))
        if len(ids):
            units = tuple(np.unique(ids).tolist())
            tasks.append(Task(units, task.target, target, max(task.begins - now, 0.0), max(task.ends - now, 0.0)))
    return tasks


def tasks_of_orders(world: World, game_map: GameMap) -> list[Task]:
    """For a planner that looks one target ahead: who is bound for what."""
    troops = world.troops
    graph = world.site.graph
    units_by_cell: dict[int, list[int]] = {}
    for row in np.flatnonzero(planned_mask(troops)).tolist():
        cell = int(troops.target[row])
        if cell != NONE and graph.hp[cell] > 0:
            units_by_cell.setdefault(cell, []).append(int(troops.id[row]))
    return [
        Task(tuple(units), xy_of(graph, cell), game_map.target_at(cell), None, None)
        for cell, units in units_by_cell.items()
    ]


def forecast_of(world: World, agenda: Agenda | None) -> Forecast:
    """There is no `agenda` until the planner has thought about the units."""
    troops = world.troops
    if world.site.buildings.required_standing == 0:
        return Forecast(0.0, 0, thinking=False)
    if not (planned_mask(troops) & (troops.dps[: troops.count] > 0)).any():
        return Forecast(math.inf, 0, thinking=False)
    if agenda is None:
        return Forecast(math.inf, 0, thinking=True)
    seconds = max(agenda.finish_seconds - world.tick / TICKS_PER_SECOND, 0.0)
    gone_already = troops.count - planned_count(troops)
    return Forecast(seconds, max(agenda.losses - gone_already, 0), agenda.thinking)


def plain_decision(world: World, row: int, reason: str) -> Decision:
    """For a unit that has no order from the planner."""
    unit = int(world.troops.id[row])
    return Decision(unit, (unit,), None, [], reason)


def commanded_decision(world: World, row: int) -> Decision:
    troops = world.troops
    cell = xy_of(world.site.graph, int(troops.command_cell[row]))
    commands = {MANUAL_MOVE: f"go to {cell}", MANUAL_ATTACK: f"attack {cell}"}
    return plain_decision(world, row, f"The game told it to {commands.get(int(troops.command[row]), 'wait')}.")


def decision_of(world: World, game_map: GameMap, explanation: Explanation) -> Decision:
    def way_of(candidate: Candidate) -> Way:
        target = game_map.target_at(cell_at(world.site.graph, *candidate.target))
        return Way(candidate.target, target, candidate.route, candidate.walls, float(candidate.seconds))

    def name_of(cell: Cell) -> str:
        target = game_map.target_at(cell_at(world.site.graph, *cell))
        return f"the wall at {cell}" if target is None else f"target {target}"

    chosen = None
    if explanation.plan:
        chosen = dataclasses.replace(way_of(explanation.plan), seconds=float(explanation.seconds))
    alternatives = [way_of(candidate) for candidate in explanation.candidates if not candidate.in_use]
    members = tuple(sorted(world.troops.id[explanation.members].tolist()))
    reason = reason_for(explanation, name_of)
    return Decision(int(world.troops.id[explanation.unit]), members, chosen, alternatives, reason)
