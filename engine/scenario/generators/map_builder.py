"""A map under construction, which every generator draws on."""

import random

import numpy as np

from engine.grid.kinds import BREAKABLE, DEFAULT, registered_kinds
from engine.scenario.formats import FORMAT_1_UNIT_TYPES
from engine.scenario.model import BUILDING_TYPES, Building, Deployment, Edit, Scenario, Spawn

Box = tuple[int, int, int, int]
"""Left, top, right and bottom, all included."""


def inflated(box: Box, cells: int) -> Box:
    """A box made wider on every side, or narrower if `cells` is negative."""
    return box[0] - cells, box[1] - cells, box[2] + cells, box[3] + cells


def around(x: int, y: int, cells: int) -> Box:
    """The square that reaches this many cells from a cell."""
    return inflated((x, y, x, y), cells)


_PLACEMENT_TRIES = 60


class MapBuilder:
    def __init__(self, width: int, height: int, seed: str) -> None:
        self.random = random.Random(seed)
        self.width, self.height = width, height
        self.letters = np.full((height, width), DEFAULT.letter)
        self.built_on = np.zeros((height, width), bool)
        self.buildings: list[Building] = []
        self.deployments: list[Deployment] = []
        self.spawns: list[Spawn] = []
        self.edits: list[Edit] = []
        self.unit_types = dict(FORMAT_1_UNIT_TYPES)
        walls = sorted((kind for kind in registered_kinds().values() if kind.access == BREAKABLE), key=lambda k: k.hp)
        self.walls = [kind.letter for kind in walls]
        """The walls' letters, weakest first."""

    @property
    def whole(self) -> Box:
        return 0, 0, self.width - 1, self.height - 1

    def fill(self, box: Box, letter: str) -> None:
        """Paint the part of a box that is on the map."""
        left, top, right, bottom = box
        self.letters[max(top, 0) : max(bottom + 1, 0), max(left, 0) : max(right + 1, 0)] = letter

    def fill_disc(self, x: int, y: int, radius: float, letter: str) -> None:
        """Paint the cells that are at most `radius` from a cell."""
        across = np.arange(self.width) - x
        down = np.arange(self.height)[:, None] - y
        self.letters[across * across + down * down <= radius * radius] = letter

    def outline(self, box: Box, letter: str) -> None:
        left, top, right, bottom = box
        for side in (
            (left, top, right, top),
            (left, bottom, right, bottom),
            (left, top, left, bottom),
            (right, top, right, bottom),
        ):
            self.fill(side, letter)

    def put_gate(self, box: Box, letter: str) -> None:
        """Repaint two cells in the middle of one side of an outline."""
        left, top, right, bottom = box
        x, y = (left + right) // 2, (top + bottom) // 2
        gates = [(x, row, x + 1, row) for row in (top, bottom)] + [(side, y, side, y + 1) for side in (left, right)]
        self.fill(self.random.choice(gates), letter)

    def is_open(self, x: int, y: int, size: int = 1) -> bool:
        area = np.s_[y : y + size, x : x + size]
        on_map = 0 <= x <= self.width - size and 0 <= y <= self.height - size
        return on_map and bool((self.letters[area] == DEFAULT.letter).all() and not self.built_on[area].any())

    def find_open_cell(self, box: Box, size: int = 1) -> tuple[int, int] | None:
        """A random place in a box where a square of this size fits, if a few tries find one."""
        left, top, right, bottom = box
        if min(right - left, bottom - top) + 1 < size:
            return None
        for _ in range(_PLACEMENT_TRIES):
            x = self.random.randint(left, right + 1 - size)
            y = self.random.randint(top, bottom + 1 - size)
            if self.is_open(x, y, size):
                return x, y
        return None

    def build(self, building_type: str, box: Box, required: bool = True) -> None:
        """Put a building somewhere in a box, if there is room."""
        size = BUILDING_TYPES[building_type].size
        if cell := self.find_open_cell(box, size):
            x, y = cell
            self.built_on[y : y + size, x : x + size] = True
            self.buildings.append(Building(building_type, x, y, required=required))

    def land(self, unit_type: str, box: Box, count: int = 1, time: float = 0.0) -> None:
        """Land units on one cell of a box, if it has an open one."""
        if cell := self.find_open_cell(box):
            self.deployments.append(Deployment(unit_type, *cell, count, time))

    def land_group(self, x: int, y: int, units: int) -> None:
        """Land units of random types of format 1 round a cell, which must be open, and put a spawn marker on it."""
        self.spawns.append(Spawn(x, y))
        unit_types = [self.random.choice(list(FORMAT_1_UNIT_TYPES)) for _ in range(units)]
        for unit_type in dict.fromkeys(unit_types):
            cell = self.find_open_cell(around(x, y, 1)) or (x, y)
            self.deployments.append(Deployment(unit_type, *cell, unit_types.count(unit_type)))

    def scenario(self, name: str, description: str = "") -> Scenario:
        return Scenario(
            rows=tuple("".join(row) for row in self.letters.tolist()),
            name=name,
            description=description,
            buildings=tuple(self.buildings),
            deployments=tuple(self.deployments),
            spawns=tuple(self.spawns),
            edits=tuple(self.edits),
            unit_types=self.unit_types,
        )
