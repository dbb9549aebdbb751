"""What can be reached at all: regions that follow a map's edits, and the nearest cell to one that cannot."""

import dataclasses
import math

import numpy as np

from engine.grid.kinds import BLOCKED, PASSABLE
from engine.grid.lattice import index_at, plane_step, spot_at, spot_of
from engine.grid.neighbours import DIRECTIONS
from engine.kernels import NONE, Ints, ints, kernel
from engine.nav.maps.map_state import MapState
from engine.nav.maps.region_labels import label_regions
from engine.nav.maps.search_graph import SearchGraph, price_of_step
from engine.nav.pricing import priced_in_seconds

_label_regions = kernel(label_regions)


class Regions:
    """Cells with different labels are never joined. Step factors are not looked at.

    Blocking a cell seldom splits a region, so its label is kept whole until a search fails or `exact` is called.
    """

    def __init__(self, ground: MapState, through_walls: bool) -> None:
        self._ground = ground
        self._through_walls = through_walls
        self._log = ground.edits if through_walls else ground.walking_edits
        self._version: int | None = None
        self._labels = ints(0)
        self._may_be_split = False

    def may_join(self, cell: int, other: int) -> bool:
        if self._version != self._log.version:
            self._catch_up()
        return self._labels.item(cell) == self._labels.item(other) != NONE

    def exact(self) -> Ints:
        """Each cell's label, or NONE where it cannot be entered."""
        self._catch_up()
        if self._may_be_split:
            self._rebuild()
        return self._labels

    def _catch_up(self) -> None:
        edited = self._log.since(self._version)
        if edited is None or not all(map(self._follow, edited)):
            self._rebuild()
        self._version = self._log.version

    def _follow(self, cell: int) -> bool:
        """Relabel an edited cell, unless it joins regions or starts one."""
        graph = self._ground.graph
        labels = self._labels
        if graph.access[cell] == BLOCKED or not (self._through_walls or graph.access[cell] == PASSABLE):
            self._may_be_split |= labels.item(cell) != NONE
            labels[cell] = NONE
        elif labels[cell] == NONE:
            beside = set(labels[cell + graph.neighbours.offset[graph.neighbours.flank == 0]].tolist()) - {NONE}
            if len(beside) != 1:
                return False
            labels[cell] = beside.pop()
        return True

    def _rebuild(self) -> None:
        graph = self._ground.graph
        labels = ints(self._ground.cell_count)
        if self._through_walls:
            graph = dataclasses.replace(graph, access=np.where(graph.access == BLOCKED, graph.access, PASSABLE))
        _label_regions(graph, labels, np.empty_like(labels))
        self._labels = labels
        self._may_be_split = False

    def nearest(self, start: int, goal: int, dps: float) -> int:
        """Of the cells that can be reached from `start`, the nearest to `goal` as the crow flies; or NONE."""
        board = self._ground.board
        labels = self.exact()
        if labels[start] == NONE:
            return NONE
        if self._ground.directed:
            labels = np.zeros_like(labels)
            _flood(board, start, dps, labels, np.empty_like(labels))
        return _nearest_alike(board, labels, start, goal)


@kernel
def _flood(board: SearchGraph, start: int, dps: float, reached: Ints, stack: Ints) -> None:
    pricing = priced_in_seconds(1.0, dps)
    size = 1
    reached[start] = 1
    stack[0] = start
    while size > 0:
        size -= 1
        cell = stack[size]
        for k in range(DIRECTIONS):
            neighbour = cell + board.graph.neighbours.offset[k]
            if not reached[neighbour] and price_of_step(board, pricing, cell, k) < math.inf:
                reached[neighbour] = 1
                stack[size] = neighbour
                size += 1


@kernel
def _nearest_alike(board: SearchGraph, labels: Ints, start: int, goal: int) -> int:
    lattice = board.lattice
    best = start
    least = math.inf
    goal_q, goal_r = spot_of(lattice, goal)
    for y in range(lattice.height):
        for x in range(lattice.width):
            if labels[index_at(lattice, x, y)] == labels[start]:
                q, r = spot_at(lattice, x, y)
                dx, dy = plane_step(lattice, q - goal_q, r - goal_r)
                if dx * dx + dy * dy < least:
                    best = index_at(lattice, x, y)
                    least = dx * dx + dy * dy
    return best
