"""Arranges a planner's agenda for the badges and the Gantt chart, once for the many frames that show it."""

import dataclasses
from typing import NamedTuple

from engine.battle import Battle
from engine.planners.protocol import Agenda, Cell, Task
from game.sandbox import messages


class Target(NamedTuple):
    """A building that a plan or an explanation names."""

    number: int
    """Its place in the scenario's list of buildings, so it is the same in every plan and in both panels."""
    name: str
    centre: tuple[float, float]
    size: int
    group: int | None
    """A group that is sent against it, if any."""


def target_at(battle: Battle, cell: Cell, group: int | None = None) -> Target | None:
    """Return the building whose top-left cell this is, or None if no building stands there."""
    number = messages.building_number(battle, cell)
    if number is None:
        return None
    size = int(battle.world.site.buildings.size[number - 1])
    centre = (cell[0] + size / 2, cell[1] + size / 2)
    return Target(number, messages.name_in_sentence(battle, cell), centre, size, group)


class Schedule:
    """An agenda's tasks, indexed by target and by group."""

    def __init__(self, battle: Battle, agenda: Agenda) -> None:
        # A finish time that is not later than when it was forecast is only a planner's placeholder.
        self.agenda = dataclasses.replace(agenda, history=[(at, end) for at, end in agenda.history if end > at])
        self.harm = messages.describe_harm(battle, agenda) if agenda.cannot_win else ""
        """What the army will do, if it cannot win."""
        self.targets: dict[Cell, Target] = {}
        """The buildings that the plan attacks, in the order in which they will fall. Any that survive come last."""
        rows: dict[int, list[Task]] = {}
        groups: dict[Cell, int | None] = {}
        for task in agenda.tasks:
            rows.setdefault(task.group, []).append(task)
            if not task.is_wall:
                groups.setdefault(task.target, task.group)
        for cell in (*groups, *agenda.damaged):
            if target := target_at(battle, cell, groups.get(cell)):
                self.targets[cell] = target
        self.rows = [(group, max(task.units for task in tasks), tasks) for group, tasks in rows.items()]
        """Each group with its size and its tasks, ordered by which group destroys something first."""
        self.begins = battle.seconds
        self.ends = max([self.begins + 1, *(task.ends for task in agenda.tasks)])
