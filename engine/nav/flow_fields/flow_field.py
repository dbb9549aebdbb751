"""`FlowField`: one search that serves every unit with the same goals."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.grid.lattice import index_at, point_of
from engine.grid.layouts import checked_spacing
from engine.kernels import NONE, Floats, FloatTable, Ints, IntTable, ints
from engine.nav.arguments import checked_pace, checked_point
from engine.nav.flow_fields.kernels import fill, find_directions, find_owners, follow, in_seconds, mend, step_from
from engine.nav.flow_fields.vectors import KNOWN_COLUMNS, Flow, find_vectors
from engine.nav.maps.map_state import MapState
from engine.nav.path import Cell, Cells, Path

_COPIED_CELLS = 16_384
"""A field this small is computed in scratch and copied, which costs less than lending its array to the search."""
_REPAIRABLE_RATIO = 1e6
"""Where one step can be worth more of another than this, a repair could take a lost step for a rounding error."""


class FlowField:
    """The cost from every cell to the nearest of some goals. `NavGrid.flow_field` makes one.

    It follows its grid's edits. Its arrays are read-only, and brought up to date when they are asked for.
    A cell that cannot be entered is inf in `costs`, yet the other queries give it a way out, if it has one.

    >>> from engine import NavGrid
    >>> field = NavGrid([[1, 1, 1, 1, math.inf]]).flow_field([(0, 0), (3, 0)])
    >>> field.nearest_goal.tolist(), field.next_step((4, 0)), field.vector((1, 0))
    ([[0, 0, 1, 1, 1]], (3, 0), (-1.0, 0.0))
    """

    # Made on first use, and then reused.
    _directions: Ints | None = None
    _owners: Ints | None = None
    _flow: Flow | None = None
    _table: FloatTable | None = None
    _has_directions = _has_owners = False
    _updates = 0

    def __init__(
        self, ground: MapState, goals: Iterable[Sequence[int]], speed: float, dps: float, limit: float
    ) -> None:
        self._ground = ground
        self._pace = checked_pace(speed, dps)
        self._log = ground.edits if dps else ground.walking_edits
        self._in_cells = np.empty(ground.cell_count)
        if speed != 1 or ground.is_hex:
            self._table = np.empty((ground.height, ground.width))
        self.recompute(goals, limit=limit)

    def recompute(self, goals: Iterable[Sequence[int]], *, limit: float | None = None) -> None:
        """Aim the field at new goals, in the arrays that it already owns. Its limit stays unless one is given."""
        ground = self._ground
        cells = []
        for goal in goals:
            x, y = checked_point(goal, "a goal")
            if not (0 <= x < ground.width and 0 <= y < ground.height):
                cells.append(NONE)
            else:
                cells.append(index_at(ground.lattice, x, y) if ground.is_hex else (y + 1) * ground.stride + x + 1)
        if limit is not None:
            if not limit >= 0:
                raise ValueError(f"limit must be at least 0, not {limit}")
            self._limit = float(limit)
        self._goals = np.array(cells, np.int32)
        self._update(None)

    @property
    def limit(self) -> float:
        """Cells that cost more than this count as unreachable."""
        return self._limit

    @property
    def costs(self) -> FloatTable:
        """An array [y, x], in the units of `Path.cost`; inf where no goal can be reached."""
        costs = self._current()
        return _read_only(self._ground.on_map(costs) if self._table is None else self._table[:])

    @property
    def directions(self) -> IntTable:
        """An array [y, x] of each next step's place in `layout.directions`; -1 at a goal or with no way on."""
        return _read_only(self._ground.on_map(self._current_directions()))

    @property
    def nearest_goal(self) -> IntTable:
        """An array [y, x] of the goal that each cell flows to, as its place among those given; -1 for none."""
        return _read_only(self._ground.on_map(self._current_owners()))

    @property
    def reached(self) -> Cells:
        """The cells with a finite cost, in row-major order."""
        return Cells(self._ground.points_where(self._current() < math.inf))

    def cost_at(self, cell: Sequence[int]) -> float:
        return self._step(self._ground.cell(cell, "cell"))[1] / self._pace[0]

    def is_reachable(self, cell: Sequence[int]) -> bool:
        return self.cost_at(cell) < math.inf

    def direction(self, cell: Sequence[int]) -> int:
        """One entry of `directions`."""
        return self._step(self._ground.cell(cell, "cell"))[0]

    def next_step(self, cell: Sequence[int]) -> Cell | None:
        """The neighbour to go to; None at a goal or with no way on."""
        ground = self._ground
        index = self._ground.cell(cell, "cell")
        k, _ = self._step(index)
        return None if k == NONE else point_of(ground.lattice, index + ground.graph.neighbours.offset.item(k))

    def goal_of(self, cell: Sequence[int]) -> Cell | None:
        """The goal that a cell flows to."""
        place = self._current_owners().item(self._ground.cell(cell, "cell"))
        return None if place == NONE else point_of(self._ground.lattice, self._goals.item(place))

    def path(self, start: Sequence[int]) -> Path | None:
        """The way from a cell to its nearest goal, or None."""
        ground = self._ground
        cell = self._ground.cell(start, "start")
        if (cost := self._step(cell)[1]) == math.inf:
            return None
        scratch = ground.workspace.take()
        count, last = follow(ground.board, self._in_cells, cell, *self._pace, scratch.points)
        path = ground.path(scratch.points[:count], cost, *self._pace)
        ground.workspace.append(scratch)
        if self._in_cells[last] != 0:
            raise ValueError(
                f"the cost at {path.cells[-1]} is so large that a step is lost in its rounding: "
                "mark blocked cells with inf, not with a huge cost, or use find_path"
            )
        return path

    def vector(self, cell: Sequence[int]) -> tuple[float, float]:
        """What `vectors` gives at a cell's centre."""
        self._ground.cell(cell, "cell")
        x, y = self.vectors([self._ground.layout.to_world(cell)])[0].tolist()
        return x, y

    def vectors(self, positions: ArrayLike, spacing: float = 1.0, *, out: FloatTable | None = None) -> FloatTable:
        """The unit vector to steer along for each world position [n, 2]; (0, 0) at a goal, off the map or with no way.

        On open ground it points straight at the goal. Elsewhere it blends the steps that lead down. It never points
        across an edge that may not be crossed. `spacing` is a cell's size in the world; see `Layout`.
        """
        points = np.require(positions, np.float64, ["C_CONTIGUOUS", "WRITEABLE", "ALIGNED"])
        if points.ndim != 2 or points.shape[1] != 2:
            raise ValueError(f"positions must be an array [n, 2], not one of shape {points.shape}")
        if np.isnan(points.max(initial=0)):
            raise ValueError(f"position {np.isnan(points).any(axis=1).argmax()} is NaN")
        out = np.empty_like(points) if out is None else out
        if out.shape != points.shape or out.dtype != np.float64 or not out.flags.writeable:
            raise ValueError(f"out must be a writable float64 array of shape {points.shape}")
        vectors = out if out.flags.carray else np.empty_like(points)  # Kernels take only contiguous arrays.
        find_vectors(self._current_flow(), points, checked_spacing(spacing), vectors)
        if vectors is not out:
            out[:] = vectors
        return out

    def _step(self, cell: int) -> tuple[int, float]:
        return step_from(self._ground.board, self._current(), cell, *self._pace)

    def _current(self) -> Floats:
        if self._version != self._log.version:
            ground = self._ground
            edited = self._log.since(self._version)
            simple = self._limit == math.inf and not ground.directed
            repairable = simple and ground.dearest_step_ratio(*self._pace) < _REPAIRABLE_RATIO
            self._update(edited if edited and repairable and set(edited).isdisjoint(self._goals.tolist()) else None)
        return self._in_cells

    def _current_directions(self) -> Ints:
        costs = self._current()
        if self._directions is None:
            self._directions = ints(len(costs))
        if not self._has_directions:
            find_directions(self._ground.board, costs, *self._pace, self._directions)
            self._has_directions = True
        return self._directions

    def _current_owners(self) -> Ints:
        directions = self._current_directions()
        if self._owners is None:
            self._owners = np.empty_like(directions)
        if not self._has_owners:
            find_owners(self._ground.board, self._in_cells, directions, self._goals, self._owners)
            self._has_owners = True
        return self._owners

    def _current_flow(self) -> Flow:
        costs = self._current()
        owners = self._current_owners() if len(self._goals) > 1 else ints(0)
        if self._flow is None or self._flow.goals is not self._goals:
            known = self._flow.known if self._flow else np.zeros((len(costs), KNOWN_COLUMNS))
            self._flow = Flow(self._ground.board, costs, self._goals, owners, known, *self._pace)
        self._flow.update = self._updates
        return self._flow

    def _update(self, edited: list[int] | None) -> None:
        """Repair the field round these cells, or with None compute it anew."""
        ground = self._ground
        speed, dps = self._pace
        scratch = ground.workspace.take()
        search = scratch.search
        if edited or ground.cell_count > _COPIED_CELLS:
            search = scratch.field_search
            search.costs = self._in_cells
        if edited:
            mend(search, ground.board, np.array(edited, np.int32), speed, dps, scratch.route)
        else:
            fill(search, ground.board, self._in_cells, self._goals, speed, dps, self._limit * speed)
        ground.workspace.append(scratch)
        if self._table is not None:
            in_seconds(ground.board, self._in_cells, speed, self._table)
        self._version: int = self._log.version
        self._updates += 1
        self._has_directions = self._has_owners = False


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.setflags(write=False)
    return array
