"""Arranges a planner's agenda for the badges and the Gantt chart, once for the many frames that show it."""

import dataclasses
from typing import NamedTuple

from engine.battle import Battle
from engine.grid.graph import unpad
from engine.kernels import NONE
from engine.planners.protocol import Agenda, Cell, Task


class Target(NamedTuple):
    """A building that the plan attacks."""

    number: int
    """Its place in the order of destruction, counting the buildings that have already fallen."""
    name: str
    centre: tuple[float, float]
    size: int
    group: int
    ends: float


class Schedule:
    """An agenda's tasks, indexed by target and by group."""

    def __init__(self, battle: Battle, agenda: Agenda) -> None:
        site = battle.world.site
        buildings = battle.scenario.buildings
        fallen = len(buildings) - site.buildings.standing
        building_at = unpad(site.graph, site.building_at)
        # A finish time that is not later than when it was forecast is only a planner's placeholder.
        self.agenda = dataclasses.replace(agenda, history=[(at, end) for at, end in agenda.history if end > at])
        self.targets: dict[Cell, Target] = {}
        """The buildings that the plan attacks, in the order in which they will fall."""
        rows: dict[int, list[Task]] = {}
        for task in agenda.tasks:
            rows.setdefault(task.group, []).append(task)
            x, y = task.target
            if task.target in self.targets:
                continue
            index = int(building_at[y, x])
            if index != NONE:
                size = int(site.buildings.size[index])
                number = fallen + len(self.targets) + 1
                self.targets[x, y] = Target(
                    number, buildings[index].type, (x + size / 2, y + size / 2), size, task.group, task.ends
                )
        self.rows = [(group, max(task.units for task in tasks), tasks) for group, tasks in rows.items()]
        """Each group with its size and its tasks, ordered by which group destroys something first."""
        self.begins = battle.seconds
        self.ends = max([self.begins + 1, *(task.ends for task in agenda.tasks)])
