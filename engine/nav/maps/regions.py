"""Reachability: connected regions that follow a map's edits, and the nearest reachable cell to an unreachable goal."""

import dataclasses
import math

import numpy as np

from engine.grid.kinds import BLOCKED, PASSABLE
from engine.grid.lattice import axial_from_xy, axial_of, index_at, world_offset
from engine.grid.neighbours import DIRECTIONS
from engine.kernels import NONE, Ints, ints, kernel
from engine.nav.locks import Lock
from engine.nav.maps.map_state import MapState
from engine.nav.maps.region_labels import label_regions
from engine.nav.maps.search_graph import SearchGraph, step_cost_or_inf
from engine.nav.pricing import priced_in_seconds

_label_regions = kernel(label_regions)


class Regions:
    """Labels such that no path joins two cells with different ones. Step factors are ignored.

    Blocking a cell seldom splits a region, so the region keeps one label until a search fails or `exact` is called.
    """

    def __init__(self, map_state: MapState, through_walls: bool) -> None:
        self._map = map_state
        self._through_walls = through_walls
        self._log = map_state.edits if through_walls else map_state.walking_edits
        self._version: int | None = None
        self._labels = ints(0)
        self._may_be_split = False
        self._lock = Lock()

    def may_connect(self, cell: int, other: int) -> bool:
        if self._version != self._log.version:
            self._sync()
        labels = self._labels  # Another thread may replace them between two reads.
        return labels.item(cell) == labels.item(other) != NONE

    def exact(self) -> Ints:
        """Each cell's label, or NONE where it cannot be entered."""
        with self._lock:
            self._sync()
            if self._may_be_split:
                self._rebuild()
            return self._labels

    def _sync(self) -> None:
        with self._lock:
            edited = self._log.since(self._version)
            if edited is None or not all(map(self._apply_edit, edited)):
                self._rebuild()
            self._version = self._log.version

    def _apply_edit(self, cell: int) -> bool:
        """Relabel an edited cell. Returns False if it joins two regions or starts a new one, which needs a rebuild."""
        graph = self._map.graph
        labels = self._labels
        if graph.access[cell] == BLOCKED or not (self._through_walls or graph.access[cell] == PASSABLE):
            self._may_be_split |= labels.item(cell) != NONE
            labels[cell] = NONE
        elif labels[cell] == NONE:
            straight = graph.neighbours.offset[graph.neighbours.flank == 0]
            beside = set(labels[cell + straight].tolist()) - {NONE}
            if len(beside) != 1:
                return False
            labels[cell] = beside.pop()
        return True

    def _rebuild(self) -> None:
        graph = self._map.graph
        labels = ints(self._map.cell_count)
        if self._through_walls:
            graph = dataclasses.replace(graph, access=np.where(graph.access == BLOCKED, graph.access, PASSABLE))
        _label_regions(graph, labels, np.empty_like(labels))
        self._labels = labels
        self._may_be_split = False

    def nearest(self, start: int, goal: int, dps: float) -> int:
        """Of the cells that can be reached from `start`, the nearest to `goal` as the crow flies; or NONE."""
        search_graph = self._map.search_graph
        labels = self.exact()
        if labels[start] == NONE:
            return NONE
        if self._map.has_step_factors:
            labels = np.zeros_like(labels)
            _flood_fill(search_graph, start, dps, labels, np.empty_like(labels))
        return _nearest_in_region(search_graph, labels, start, goal)


@kernel
def _flood_fill(search_graph: SearchGraph, start: int, dps: float, reached: Ints, stack: Ints) -> None:
    pricing = priced_in_seconds(1.0, dps)
    size = 1
    reached[start] = 1
    stack[0] = start
    while size > 0:
        size -= 1
        cell = stack[size]
        for k in range(DIRECTIONS):
            neighbour = cell + search_graph.graph.neighbours.offset[k]
            if not reached[neighbour] and step_cost_or_inf(search_graph, pricing, cell, k) < math.inf:
                reached[neighbour] = 1
                stack[size] = neighbour
                size += 1


@kernel
def _nearest_in_region(search_graph: SearchGraph, labels: Ints, start: int, goal: int) -> int:
    lattice = search_graph.lattice
    best = start
    best_squared = math.inf
    goal_q, goal_r = axial_of(lattice, goal)
    for y in range(lattice.height):
        for x in range(lattice.width):
            if labels[index_at(lattice, x, y)] == labels[start]:
                q, r = axial_from_xy(lattice, x, y)
                dx, dy = world_offset(lattice, q - goal_q, r - goal_r)
                if dx * dx + dy * dy < best_squared:
                    best = index_at(lattice, x, y)
                    best_squared = dx * dx + dy * dy
    return best
