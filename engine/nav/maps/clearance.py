"""The map for a unit wider than one cell. Each cell costs as much as the worst cell that the unit would cover there."""

import math

import numpy as np

from engine.grid.kinds import PASSABLE
from engine.kernels import Floats
from engine.nav.maps.map_state import MapState

MAX_SIZE = 32


class Clearance:
    """Builds the wide unit's map and keeps it in step with the original.

    An offset that runs off a row lands in the blocked border, so a footprint needs no test for the map's edge.
    """

    def __init__(self, narrow: MapState, size: int) -> None:
        self._narrow = narrow
        offsets = narrow.graph.neighbours.offset
        self._dilation = np.unique(offsets) if narrow.is_hex else np.array([0, 1, narrow.stride, narrow.stride + 1])
        self._footprint = np.array([0])
        cost = np.where(narrow.graph.access == PASSABLE, narrow.graph.cost, math.inf)
        factors = narrow.factor_table() if narrow.has_step_factors else None
        for _ in range(size - 1):
            self._footprint = np.unique(self._footprint[:, None] + self._dilation)
            cost = self._dilated(cost)
            factors = None if factors is None else self._dilated(factors)
        if factors is not None:
            factors = factors[narrow.cell_table, : len(narrow.layout.directions)]
        self.wide = MapState(narrow.layout, narrow.on_map(cost), np.zeros((narrow.height, narrow.width)), factors)

    def _dilated(self, values: Floats) -> Floats:
        dilated = values.copy()
        for offset in self._dilation:
            np.maximum(dilated, np.roll(values, -offset, axis=0), out=dilated)
        return dilated

    def apply_edit(self, edited: int) -> None:
        """Update every position from which the unit covers an edited cell."""
        narrow = self._narrow
        graph = narrow.graph
        anchors = edited - self._footprint
        anchors = anchors[(anchors + self._footprint[0] >= 0) & (anchors + self._footprint[-1] < narrow.cell_count)]
        covered = anchors[:, None] + self._footprint
        costs = np.where(graph.access[covered] == PASSABLE, graph.cost[covered], math.inf).max(axis=1)
        changed = costs != self.wide.graph.cost[anchors]
        for anchor, cost in zip(anchors[changed].tolist(), costs[changed].tolist(), strict=True):
            self.wide.set_cell(anchor, cost, 0.0)
        if narrow.has_step_factors:
            factors = narrow.factor_table()[covered].max(axis=1)
            for i in np.flatnonzero((factors != self.wide.factor_table()[anchors]).any(axis=1)):
                self.wide.set_factors(int(anchors[i]), factors[i])
