"""A `NavGrid`'s state: its search graph, and the log of edits that fields, regions and clusters catch up from."""

import collections
import functools
import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.grid.graph import Graph
from engine.grid.kinds import BLOCKED, BREAKABLE, PASSABLE
from engine.grid.lattice import index_at, point_of
from engine.grid.layouts import Layout, lattice_for, neighbours_for
from engine.grid.neighbours import DIRECTIONS
from engine.kernels import NONE, Floats, Ints, IntTable
from engine.nav.arguments import checked_point, checked_points
from engine.nav.maps.cost_census import CostCensus
from engine.nav.maps.search_graph import NARROW, SearchGraph, refresh_moves
from engine.nav.path import Cell, Cells, Path
from engine.nav.search.buffers import workspace_for
from engine.nav.search.canonical_ordering import ordering_for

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
            neighbours=neighbours_for(layout, self.lattice),
            width=self.stride - 2,
            height=rows,
            stride=self.stride,
        )
        refresh_moves(self.graph, self.lattice, (0, 0, self.width, self.height))
        ordering = ordering_for(layout.name)
        self.search_graph = SearchGraph(self.graph, self.lattice, np.empty(0), np.empty(0), ordering, NARROW)
        self.footprint = np.zeros(1, np.int64)
        """The offsets from a unit's position to the cells that it covers, in rising order."""
        self._census = CostCensus(self.graph)
        self._factors = np.empty(0)
        self._factor_count = 0
        """How many step factors are not 1."""
        self._min_factor = 1.0
        # The extremes that the map has ever had, since a field may date from any time.
        self._max_wall_hp = float(hp.max())
        self._max_cost = float(cost.max(initial=0, where=cost < math.inf))
        self._min_step = math.inf
        if factors is not None:
            self.factor_table()[self.cell_table, : factors.shape[2]] = factors
            self._factor_count = int(np.count_nonzero(factors != 1))
            self._min_factor = min(1.0, float(factors.min()))
        self._update_bounds()
        self.workspace = workspace_for(self.cell_count)
        self.edits = EditLog()
        self.walking_edits = EditLog()
        """Only the edits that matter to a unit that cannot break walls."""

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
        try:
            x, y = point
        except (TypeError, ValueError):
            x, y = checked_point(point, role)
        if type(x) is not int or type(y) is not int:  # Plain integers skip the call, which a short search would notice.
            x, y = checked_point((x, y), role)
        if not (0 <= x < self.width and 0 <= y < self.height):
            raise ValueError(f"{role} ({x}, {y}) is off the map, which is {self.width} wide and {self.height} high")
        return index_at(self.lattice, x, y) if self.is_hex else (y + 1) * self.stride + x + 1

    def path(self, points: IntTable, cost_in_cells: float, speed: float, dps: float, expanded: int = 0) -> Path:
        """A path with its own copy of these points."""
        breaks = self._walls_on(points) if dps and self.has_walls else []
        return Path(Cells(points.copy()), cost_in_cells / speed, breaks, speed, expanded)

    def _walls_on(self, points: IntTable) -> list[Cell]:
        """The walls that a unit must break along a path, in order."""
        route = index_at(self.lattice, points[:, 0], points[:, 1])
        steps = np.flatnonzero(self.graph.access[route[1:]] == BREAKABLE)
        walls = route[steps + 1].tolist()
        ahead = self.search_graph.walls_ahead
        if len(ahead.hp):
            covered = (route[steps + 1, None] + self.footprint).ravel()
            at_start = set((route[0] + self.footprint).tolist())
            walls = [wall for wall in dict.fromkeys(covered[ahead.hp[covered] > 0].tolist()) if wall not in at_start]
        return [point_of(self.lattice, wall) for wall in walls]

    def positions_covering(self, cells: Ints) -> Ints:
        """The positions from which a unit covers any of these cells. Some may be in the border."""
        positions = (cells[:, None] - self.footprint).ravel()
        fits = (positions + self.footprint[0] >= 0) & (positions + self.footprint[-1] < self.cell_count)
        return positions[fits].astype(np.int32)

    def factor_table(self) -> Floats:
        """The step factors as a view [cell, direction]. The first call creates them."""
        if len(self._factors) == 0:
            self._factors = np.ones(self.cell_count * DIRECTIONS)
        return self._factors.reshape(-1, DIRECTIONS)

    def factors_on_map(self, table: Floats) -> Floats:
        """Reshape step factors [cell, direction] to [y, x, direction]."""
        return table[self.cell_table, : len(self.layout.directions)]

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
        self._census.replace(graph, cell, old_access, old_cost)
        self._log_edit(cell, affects_walking=PASSABLE in (access, old_access))

    def set_factors(self, cell: int, factors: Floats) -> None:
        row = self.factor_table()[cell]
        if (row == factors).all():
            return
        self._factor_count += int(np.count_nonzero(factors != 1)) - int(np.count_nonzero(row != 1))
        row[:] = factors
        self._min_factor = min(self._min_factor, float(factors.min())) if self._factor_count else 1.0
        self._log_edit(cell, affects_walking=True)

    def _log_edit(self, cell: int, affects_walking: bool) -> None:
        if self.graph.access.item(cell) != BLOCKED:
            self._max_cost = max(self._max_cost, self.graph.cost.item(cell))
            self._max_wall_hp = max(self._max_wall_hp, self.graph.hp.item(cell))
        self._update_bounds()
        self.edits.add(cell)
        if affects_walking:
            self.walking_edits.add(cell)

    def _update_bounds(self) -> None:
        census = self._census
        search_graph = self.search_graph
        self.has_walls = census.wall_count > 0
        self.has_step_factors = self._factor_count > 0
        self.has_uniform_ground = census.has_one_cost and not self.has_step_factors
        """Whether every step costs the same for its length, leaving walls aside."""
        if self.has_step_factors != bool(len(search_graph.factors)):
            search_graph.factors = self._factors if self.has_step_factors else np.empty(0)
        cheapest_step = census.cheapest * self._min_factor if census.cheapest < math.inf else 1.0
        self._min_step = min(self._min_step, cheapest_step)
        search_graph.cheapest_step = cheapest_step
        search_graph.has_walls = self.has_walls
        has_eight_directions = len(self.layout.directions) == DIRECTIONS
        search_graph.uniform = self.has_uniform_ground and not self.has_walls and has_eight_directions

    def step_cost_ratio(self, speed: float, dps: float) -> float:
        """About how many times the cheapest step the most expensive one has ever cost."""
        return (self._max_cost + (self._max_wall_hp * speed / dps if dps else 0.0)) / self._min_step

    def cells_of(self, points: Iterable[Sequence[int]], role: str) -> Ints:
        """The indices of a caller's cells, which must all be on the map."""
        if not isinstance(points, Cells | np.ndarray):
            return np.array([self.cell(point, role) for point in points], np.int32)
        cells = self.cells_or_none(points, role)
        if (cells == NONE).any():
            self.cell(points[int(cells.argmin())], role)  # This raises the usual error.
        return cells

    def cells_or_none(self, points: Iterable[Sequence[int]], role: str) -> Ints:
        """The indices of a caller's cells, with NONE for those that are off the map."""
        if type(points) is Cells or isinstance(points, np.ndarray):  # Asking `isinstance` of a `Sequence` is slow.
            xs, ys = checked_points(points, role).T
            on_map = (xs >= 0) & (xs < self.width) & (ys >= 0) & (ys < self.height)
            return np.where(on_map, index_at(self.lattice, xs, ys), NONE).astype(np.int32)
        cells = []
        for point in points:
            x, y = checked_point(point, role)
            cells.append(self.cell((x, y), role) if 0 <= x < self.width and 0 <= y < self.height else NONE)
        return np.array(cells, np.int32)

    def require_squares(self, feature: str) -> None:
        if self.is_hex:
            raise ValueError(f"{feature} needs square cells, and this map's layout is {self.layout.name}")
