"""A planner's agenda, arranged once for the many frames that show it."""

import dataclasses
from typing import NamedTuple

from engine.battle import Battle
from engine.grid.graph import unpad
from engine.kernels import NONE
from engine.planners.protocol import Agenda, Cell, Task


class Target(NamedTuple):
    number: int
    """Its place in the order of falling, counting the buildings that are down already."""
    name: str
    centre: tuple[float, float]
    size: int
    group: int
    ends: float


class Schedule:
    def __init__(self, battle: Battle, agenda: Agenda) -> None:
        site = battle.world.site
        buildings = battle.scenario.buildings
        fallen = len(buildings) - site.buildings.standing
        building_at = unpad(site.graph, site.building_at)
        # A finish that is not ahead of its clock is a planner's placeholder, and no forecast.
        self.agenda = dataclasses.replace(agenda, history=[(at, end) for at, end in agenda.history if end > at])
        self.targets: dict[Cell, Target] = {}
        """The buildings that someone is sent against, in order of falling."""
        rows: dict[int, list[Task]] = {}
        for task in agenda.tasks:
            rows.setdefault(task.group, []).append(task)
            x, y = task.target
            if task.target not in self.targets and (index := int(building_at[y, x])) != NONE:
                size = int(site.buildings.size[index])
                number = fallen + len(self.targets) + 1
                self.targets[x, y] = Target(
                    number, buildings[index].type, (x + size / 2, y + size / 2), size, task.group, task.ends
                )
        self.rows = [(group, max(task.units for task in tasks), tasks) for group, tasks in rows.items()]
        """Each group, its size and its tasks. The first to bring something down is first."""
        self.begins = battle.seconds
        self.ends = max([self.begins + 1, *(task.ends for task in agenda.tasks)])
