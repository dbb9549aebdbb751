"""Arranges a planner's agenda for the badges and the Gantt chart, once for the many frames that show it."""

import dataclasses
from typing import NamedTuple

from engine.battle import Battle
from engine.planners.protocol import Agenda, Cell, Task
from game.sandbox import messages

_OVERLAP_SECONDS = 0.1
"""Bars that overlap by no more than this may share a row."""


class Target(NamedTuple):
    """A building that a plan or an explanation names."""

    number: int
    """Its place in the scenario's list of buildings, so it is the same in every plan and in both panels."""
    name: str
    centre: tuple[float, float]
    size: int
    group: int | None
    """A group that is sent against it, if any."""
    required: bool


class Row(NamedTuple):
    """A row of the Gantt chart. A group whose units work on several targets at once has several."""

    group: int
    units: int
    """The most units that take part in any one of the tasks."""
    tasks: list[Task]


def _rows_of_group(group: int, tasks: list[Task]) -> list[Row]:
    """Put each of a group's tasks, which are sorted by their ends, in the first row in which it hides no other."""
    lanes: list[list[Task]] = []
    for task in tasks:
        lane = next((lane for lane in lanes if lane[-1].ends <= task.begins + _OVERLAP_SECONDS), None)
        if lane is None:
            lanes.append([task])
        else:
            lane.append(task)
    return [Row(group, max(task.units for task in lane), lane) for lane in lanes]


def target_at(battle: Battle, cell: Cell, group: int | None = None) -> Target | None:
    """Return the building whose top-left cell this is, or None if no building stands there."""
    number = messages.building_number(battle, cell)
    if number is None:
        return None
    size = int(battle.world.site.buildings.size[number - 1])
    centre = (cell[0] + size / 2, cell[1] + size / 2)
    return Target(
        number,
        messages.name_in_sentence(battle, cell),
        centre,
        size,
        group,
        battle.scenario.buildings[number - 1].required,
    )


class Schedule:
    """An agenda's tasks, indexed by target and by group."""

    def __init__(self, battle: Battle, agenda: Agenda) -> None:
        # A finish time that is not later than when it was forecast is only a planner's placeholder.
        self.agenda = dataclasses.replace(agenda, history=[(at, end) for at, end in agenda.history if end > at])
        self.harm = messages.describe_harm(battle, agenda) if agenda.cannot_win else ""
        """What the army will do, if it cannot win."""
        self.optional = "" if agenda.cannot_win else messages.describe_optional(battle, agenda)
        """Which optional buildings it takes and leaves."""
        self.targets: dict[Cell, Target] = {}
        """The buildings that the plan attacks, in the order in which they will fall. Any that survive come last."""
        tasks_by_group: dict[int, list[Task]] = {}
        groups: dict[Cell, int | None] = {}
        for task in agenda.tasks:
            if task.ends >= battle.seconds:  # A time that has passed, with the target still standing, is no forecast.
                tasks_by_group.setdefault(task.group, []).append(task)
            if not task.is_wall:
                groups.setdefault(task.target, task.group)
        for cell in (*groups, *agenda.damaged):
            if target := target_at(battle, cell, groups.get(cell)):
                self.targets[cell] = target
        self.group_count = len(tasks_by_group)
        self.rows = [row for group, tasks in tasks_by_group.items() for row in _rows_of_group(group, tasks)]
        """Ordered by which group destroys something first."""
        self.begins = battle.seconds
        self.ends = max([self.begins + 1, *(task.ends for task in agenda.tasks)])
