"""Counts of a map's costs, which say what its cheapest cell is and whether all cells cost the same."""

import math

import numpy as np

from engine.grid.graph import Graph
from engine.grid.kinds import BLOCKED, BREAKABLE


class CostCensus:
    """Its answers depend only on the map as it is now, so undoing an edit gives back the searches that it ruled out."""

    def __init__(self, graph: Graph) -> None:
        self.recount(graph)

    def recount(self, graph: Graph) -> None:
        can_enter = graph.access != BLOCKED
        self.cheapest = float(graph.cost.min(initial=math.inf, where=can_enter))
        """The lowest cost of a cell that is not blocked, or inf if there is none."""
        self.wall_count = int(np.count_nonzero(graph.access == BREAKABLE))
        self._cell_count = int(np.count_nonzero(can_enter))
        self._highest_counted = self.cheapest
        """Only costs up to this are counted one by one, since a map may have as many costs as cells."""
        self._counts = {self.cheapest: int(np.count_nonzero(can_enter & (graph.cost == self.cheapest)))}

    @property
    def has_one_cost(self) -> bool:
        return self._counts[self.cheapest] == self._cell_count

    def replace(self, graph: Graph, cell: int, old_access: int, old_cost: float) -> None:
        """Take account of a cell that has just changed."""
        self._add(graph.access.item(cell), graph.cost.item(cell), 1)
        self._add(old_access, old_cost, -1)
        if not self._counts:
            self.recount(graph)
        elif self.cheapest not in self._counts:
            self.cheapest = min(self._counts)

    def _add(self, access: int, cost: float, change: int) -> None:
        if access == BLOCKED:
            return
        self._cell_count += change
        if access == BREAKABLE:
            self.wall_count += change
        if cost <= self._highest_counted:
            self.cheapest = min(self.cheapest, cost)
            count = self._counts.pop(cost, 0) + change
            if count:
                self._counts[cost] = count
