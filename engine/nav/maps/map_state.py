"""A `NavGrid`'s state: its search graph, and the log of edits that fields, regions and clusters catch up from."""

import collections
import functools
import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.grid.graph import Graph
from engine.grid.kinds import BLOCKED, BREAKABLE, PASSABLE
from engine.grid.lattice import index_at, point_of
from engine.grid.layouts import Layout, lattice_for, neighbours_for
from engine.grid.neighbours import DIRECTIONS
from engine.kernels import Floats, Ints, IntTable
from engine.nav.arguments import checked_point
from engine.nav.maps.search_graph import SearchGraph, refresh_moves
from engine.nav.path import Cells, Path
from engine.nav.search.buffers import workspace_for
from engine.nav.search.canonical_ordering import successor_table

_EDIT_LOG_LENGTH = 1024
"""A reader that has missed more edits than this rebuilds from scratch."""


class EditLog:
    def __init__(self) -> None:
        self.version = 0
        self._cells: collections.deque[int] = collections.deque(maxlen=_EDIT_LOG_LENGTH)

    def add(self, cell: int) -> None:
        self.version += 1
        self._cells.append(cell)

    def since(self, version: int | None) -> list[int] | None:
        """The cells edited since a version, or None if the reader must rebuild from scratch."""
        if version is None or self.version - version > _EDIT_LOG_LENGTH:
            return None
        return list(dict.fromkeys(itertools.islice(reversed(self._cells), self.version - version)))


class MapState:
    """It trusts its arguments. The numbers that every call needs are plain attributes, which Python reads fastest."""

    def __init__(self, layout: Layout, cost: Floats, hp: Floats, factors: Floats | None) -> None:
        self.layout = layout
        self.height, self.width = cost.shape
        self.lattice = lattice_for(layout, self.width, self.height)
        self.stride = self.lattice.stride
        self.is_hex = layout.is_hex
        rows = self.width if self.lattice.transposed else self.height
        self.cell_count = (rows + 2) * self.stride
        access = np.where(hp > 0, np.uint8(BREAKABLE), np.uint8(PASSABLE))
        access[cost == math.inf] = BLOCKED
        self.graph = Graph(
            access=self._padded(access, BLOCKED),
            cost=self._padded(cost, math.inf),
            hp=self._padded(hp, 0.0),
            moves=np.zeros(self.cell_count, np.uint8),
            neighbours=neighbours_for(self.lattice),
            width=self.stride - 2,
            height=rows,
            stride=self.stride,
        )
        refresh_moves(self.graph, self.lattice, (0, 0, self.width, self.height))
        self.search_graph = SearchGraph(self.graph, self.lattice, np.empty(0), np.empty(0), successor_table())
        self.has_step_factors = False
        """Whether the map has step factors."""
        self.max_wall_hp = float(hp.max())
        self._min_factor = 1.0
        self._min_cost = float(cost.min())
        self._max_cost = float(cost.max(initial=0, where=cost < math.inf))
        if factors is not None:
            self.factor_table()[self.cell_table, : factors.shape[2]] = factors
            self._min_factor = min(1.0, float(factors.min()))
        self._update_bounds()
        self.workspace = workspace_for(self.cell_count)
        self.edits = EditLog()
        self.walking_edits = EditLog()
        """Only the edits that matter to a unit that cannot break walls."""

    def share_graph(self, graph: Graph) -> None:
        """Search another owner's graph of the same map from now on. The owner reports its changes with `note_edit`."""
        self.graph = graph
        self.search_graph.graph = graph

    @functools.cached_property
    def cell_table(self) -> NDArray[np.intp]:
        """Each cell's index, as an array [y, x]."""
        return index_at(self.lattice, np.arange(self.width), np.arange(self.height)[:, None])

    def _padded(self, values: NDArray[Any], border: float) -> NDArray[Any]:
        flat = np.full(self.cell_count, border, values.dtype)
        if self.is_hex:
            flat[self.cell_table] = values
        else:
            self.on_map(flat)[:] = values
        return flat

    def on_map(self, values: NDArray[Any]) -> NDArray[Any]:
        """Reshape an array indexed by cell to [y, x]. The result is a view on squares and a copy on hexes."""
        return values[self.cell_table] if self.is_hex else values.reshape(-1, self.stride)[1:-1, 1:-1]

    def points_where(self, mask: NDArray[Any]) -> IntTable:
        """Rows (x, y), in row-major order, of the cells that a mask indexed by cell picks."""
        return np.argwhere(self.on_map(mask))[:, ::-1].astype(np.int32, order="C")

    def cell(self, point: Sequence[int], role: str) -> int:
        """The index of a caller's (x, y), which must be on the map."""
        x, y = checked_point(point, role)
        if not (0 <= x < self.width and 0 <= y < self.height):
            raise ValueError(f"{role} ({x}, {y}) is off the map, which is {self.width} wide and {self.height} high")
        return index_at(self.lattice, x, y) if self.is_hex else (y + 1) * self.stride + x + 1

    def path(self, points: IntTable, cost_in_cells: float, speed: float, dps: float, expanded: int = 0) -> Path:
        """A path with its own copy of these points."""
        cells = Cells(points.copy())
        breaks = []
        if dps and self.max_wall_hp:
            entered = index_at(self.lattice, points[1:, 0], points[1:, 1])
            breaks = [cells[i + 1] for i in np.flatnonzero(self.graph.access[entered] == BREAKABLE).tolist()]
        return Path(cells, cost_in_cells / speed, breaks, speed, expanded)

    def factor_table(self) -> Floats:
        """The step factors as a view [cell, direction]. The first call creates them."""
        if not self.has_step_factors:
            self.search_graph.factors = np.ones(self.cell_count * DIRECTIONS)
            self.has_step_factors = True
        return self.search_graph.factors.reshape(-1, DIRECTIONS)

    def set_cell(self, cell: int, cost: float, hp: float) -> None:
        graph = self.graph
        if cost == math.inf:
            access = BLOCKED
        elif hp > 0:
            access = BREAKABLE
        else:
            access = PASSABLE
        old_access = graph.access.item(cell)
        old_cost = graph.cost.item(cell)
        if (old_cost, graph.hp.item(cell)) == (cost, hp):
            return
        graph.access[cell] = access
        graph.cost[cell] = cost
        graph.hp[cell] = hp
        if access != old_access:
            x, y = point_of(self.lattice, cell)
            refresh_moves(graph, self.lattice, (x - 1, y - 1, x + 1, y + 1))
        self.note_edit(cell, affects_walking=PASSABLE in (access, old_access))

    def note_edit(self, cell: int, affects_walking: bool) -> None:
        """Record that a cell of the graph has changed, so that all that is built on the map can catch up."""
        cost = self.graph.cost.item(cell)
        hp = self.graph.hp.item(cell)
        if self.graph.access.item(cell) != BLOCKED:
            self._min_cost = min(self._min_cost, cost)
            self._max_cost = max(self._max_cost, cost)
            self.max_wall_hp = max(self.max_wall_hp, hp)
            self._update_bounds()
        self.edits.add(cell)
        if affects_walking:
            self.walking_edits.add(cell)

    def set_factors(self, cell: int, factors: Floats) -> None:
        self.factor_table()[cell] = factors
        self._min_factor = min(self._min_factor, float(factors.min()))
        self._update_bounds()
        self.edits.add(cell)
        self.walking_edits.add(cell)

    def _update_bounds(self) -> None:
        self.search_graph.cheapest_step = self._min_cost * self._min_factor if self._min_cost < math.inf else 1.0
        self.search_graph.has_walls = self.max_wall_hp > 0
        one_cost = self._min_cost == self._max_cost and not self.max_wall_hp and not self.has_step_factors
        self.search_graph.uniform = one_cost and len(self.layout.directions) == DIRECTIONS

    def step_cost_ratio(self, speed: float, dps: float) -> float:
        """About how many times the cheapest step the most expensive one costs."""
        return (self._max_cost + (self.max_wall_hp * speed / dps if dps else 0.0)) / self.search_graph.cheapest_step

    def cells_of(self, points: Sequence[Sequence[int]], role: str) -> Ints:
        """The indices of a caller's cells, which must all be on the map."""
        if not isinstance(points, Cells):
            return np.array([self.cell(point, role) for point in points], np.int32)
        x, y = np.asarray(points).T
        off_map = (x < 0) | (x >= self.width) | (y < 0) | (y >= self.height)
        if off_map.any():
            self.cell(points[int(off_map.argmax())], role)  # This raises the usual error.
        return index_at(self.lattice, x, y).astype(np.int32)

    def require_squares(self, feature: str) -> None:
        if self.is_hex:
            raise ValueError(f"{feature} needs square cells, and this map's layout is {self.layout.name}")
