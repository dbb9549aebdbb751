"""The map as a unit wider than a cell finds it: a cell is as bad as the worst one that the unit would cover there."""

import math

import numpy as np

from engine.grid.kinds import PASSABLE
from engine.kernels import Floats
from engine.nav.maps.map_state import MapState

MAX_SIZE = 32


class Clearance:
    """Offsets that run off a row pass through the blocked border, so a footprint needs no test for the map's edge."""

    def __init__(self, narrow: MapState, size: int) -> None:
        self._narrow = narrow
        offsets = narrow.graph.neighbours.offset
        self._growth = np.unique(offsets) if narrow.is_hex else np.array([0, 1, narrow.stride, narrow.stride + 1])
        self._footprint = np.array([0])
        cost = np.where(narrow.graph.access == PASSABLE, narrow.graph.cost, math.inf)
        factors = narrow.factor_table() if narrow.directed else None
        for _ in range(size - 1):
            self._footprint = np.unique(self._footprint[:, None] + self._growth)
            cost = self._grown(cost)
            factors = None if factors is None else self._grown(factors)
        if factors is not None:
            factors = factors[narrow.cell_table, : len(narrow.layout.directions)]
        self.wide = MapState(narrow.layout, narrow.on_map(cost), np.zeros((narrow.height, narrow.width)), factors)

    def _grown(self, values: Floats) -> Floats:
        grown = values.copy()
        for offset in self._growth:
            np.maximum(grown, np.roll(values, -offset, axis=0), out=grown)
        return grown

    def follow(self, edited: int) -> None:
        """Update the places from which the unit covers an edited cell."""
        narrow = self._narrow
        graph = self._narrow.graph
        places = edited - self._footprint
        places = places[(places + self._footprint[0] >= 0) & (places + self._footprint[-1] < narrow.cell_count)]
        covered = places[:, None] + self._footprint
        costs = np.where(graph.access[covered] == PASSABLE, graph.cost[covered], math.inf).max(axis=1)
        changed = costs != self.wide.graph.cost[places]
        for place, cost in zip(places[changed].tolist(), costs[changed].tolist(), strict=True):
            self.wide.set_cell(place, cost, 0.0)
        if narrow.directed:
            factors = narrow.factor_table()[covered].max(axis=1)
            for i in np.flatnonzero((factors != self.wide.factor_table()[places]).any(axis=1)):
                self.wide.set_factors(int(places[i]), factors[i])
