"""The map for a unit wider than one cell. Each cell costs as much as the worst cell that the unit would cover there."""

import math

import numpy as np

from engine.grid.kinds import BLOCKED, BREAKABLE, PASSABLE
from engine.kernels import Floats, Longs
from engine.nav.maps.map_state import MapState
from engine.nav.maps.search_graph import WallsAhead

MAX_SIZE = 32


class Clearance:
    """Builds the wide unit's map and keeps it in step with the original.

    An offset that runs off a row lands in the blocked border, so a footprint needs no test for the map's edge.
    """

    def __init__(self, narrow: MapState, size: int, break_walls: bool) -> None:
        self._narrow = narrow
        self._break_walls = break_walls
        self._version = narrow.walking_edits.version
        offsets = narrow.graph.neighbours.offset
        self._dilation = np.unique(offsets) if narrow.is_hex else np.array([0, 1, narrow.stride, narrow.stride + 1])
        self._footprint = np.array([0])
        cost = self._ground_costs(slice(None))
        factors = narrow.factor_table() if narrow.has_step_factors else None
        for _ in range(size - 1):
            self._footprint = np.unique(self._footprint[:, None] + self._dilation)
            cost = self._dilated(cost)
            factors = None if factors is None else self._dilated(factors)
        factors = None if factors is None else narrow.factors_on_map(factors)
        hp = np.where(cost < math.inf, self._covered_hp(), 0.0)
        self.map = MapState(narrow.layout, narrow.on_map(cost), narrow.on_map(hp), factors)
        self.map.footprint = self._footprint
        if break_walls:
            self.map.search_graph.walls_ahead = self._walls_ahead()

    def _ground_costs(self, cells: Longs | slice) -> Floats:
        graph = self._narrow.graph
        can_cover = graph.access[cells] != BLOCKED if self._break_walls else graph.access[cells] == PASSABLE
        return np.where(can_cover, graph.cost[cells], math.inf)

    def _dilated(self, values: Floats) -> Floats:
        dilated = values.copy()
        for offset in self._dilation:
            np.maximum(dilated, np.roll(values, -offset, axis=0), out=dilated)
        return dilated

    def _covered_hp(self) -> Floats:
        """For each position, the hit points of all the walls that the unit would have to break to stand there."""
        graph = self._narrow.graph
        hp = np.zeros(len(graph.hp))
        if self._break_walls:
            walls = np.flatnonzero(graph.access == BREAKABLE)
            for offset in self._footprint:
                hp[(walls - offset) % len(hp)] += graph.hp[walls]
        return hp

    def _walls_ahead(self) -> WallsAhead:
        steps = self._narrow.graph.neighbours.offset
        edges = [np.setdiff1d(self._footprint + step, self._footprint) for step in steps]
        return WallsAhead(self._narrow.graph.hp, np.concatenate(edges), np.cumsum([0, *map(len, edges)]))

    def apply_edit(self, edited: int) -> None:
        """Update every position from which the unit covers an edited cell."""
        narrow = self._narrow
        wide = self.map
        if not self._break_walls and self._version == narrow.walking_edits.version:
            return
        self._version = narrow.walking_edits.version
        anchors = wide.positions_covering(np.array([edited], np.int32))
        covered = anchors[:, None] + self._footprint
        costs = self._ground_costs(covered).max(axis=1)
        hp = np.where(costs < math.inf, narrow.graph.hp[covered].sum(axis=1), 0.0)
        changed = (costs != wide.graph.cost[anchors]) | (hp != wide.graph.hp[anchors])
        for i in np.flatnonzero(changed):
            wide.set_cell(anchors.item(i), costs.item(i), hp.item(i))
        if self._break_walls and not changed.all() and hp.any():
            # A huge wall can hide a small one's change from the sum, but not from the price of a step.
            wide.edits.add(edited)
        if narrow.has_step_factors or wide.has_step_factors:
            factors = narrow.factor_table()[covered].max(axis=1)
            for i in np.flatnonzero((factors != wide.factor_table()[anchors]).any(axis=1)):
                wide.set_factors(anchors.item(i), factors[i])
