"""`FlowField`: one search that serves every unit with the same goals."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.grid.lattice import point_of
from engine.grid.layouts import checked_spacing
from engine.kernels import NONE, Floats, FloatTable, Ints, IntTable, ints
from engine.nav.arguments import checked_goal_values, checked_speed_and_dps
from engine.nav.flow_fields.kernels import (
    compute_field,
    convert_to_seconds,
    find_directions,
    find_nearest_goals,
    repair_field,
    step_from,
    trace_path,
)
from engine.nav.flow_fields.vectors import CACHE_COLUMNS, VectorField, find_vectors
from engine.nav.locks import Lock
from engine.nav.maps.map_state import MapState
from engine.nav.path import Cell, Cells, Path

_MAX_CELLS_TO_COPY = 16_384
"""A field this small is computed in scratch and copied, which is faster than pointing the search at its array."""
_MAX_REPAIR_COST_RATIO = 1e6
"""If step costs differ by more than this factor, a repair could mistake a removed step for a rounding error."""
_NO_VALUES = np.empty(0)


class FlowField:
    """The cost and direction from every cell to the nearest of some goals. Get one from `NavGrid.flow_field`.

    It follows its grid's edits. Its arrays are read-only, and are brought up to date when you ask for them. A cell
    that cannot be entered is inf in `costs`, but the other queries lead out of it if they can.

    In an outward field the goals are starts, and a cost is that of the way from the nearest start to the cell. `path`
    gives that way, and `next_step` and `direction` lead back along it.

    >>> from engine import NavGrid
    >>> field = NavGrid([[1, 1, 1, 1, math.inf]]).flow_field([(0, 0), (3, 0)])
    >>> field.nearest_goal.tolist(), field.next_step((4, 0)), field.vector((1, 0))
    ([[0, 0, 1, 1, 1]], (3, 0), (-1.0, 0.0))
    """

    # Made on first use, and then reused.
    _directions: Ints | None = None
    _nearest_goals: Ints | None = None
    _vector_field: VectorField | None = None
    _costs_in_seconds: FloatTable | None = None
    _has_directions = False
    _has_nearest_goals = False
    _updates = 0

    def __init__(
        self,
        map_state: MapState,
        goals: Iterable[Sequence[int]],
        speed: float,
        dps: float,
        limit: float,
        values: ArrayLike | None = None,
        outward: bool = False,
    ) -> None:
        self._map = map_state
        self._pace = speed, dps
        self._outward = bool(outward)
        self._lock = Lock()
        self._costs_in_cells = np.empty(map_state.cell_count)
        self.recompute(goals, limit=limit, values=values)

    def __getstate__(self) -> dict[str, object]:
        """Leave out the caches, which are several times the size of the costs and are refilled on demand."""
        caches = ("_directions", "_nearest_goals", "_vector_field", "_has_directions", "_has_nearest_goals")
        return {name: value for name, value in vars(self).items() if name not in caches}

    def recompute(
        self,
        goals: Iterable[Sequence[int]],
        *,
        limit: float | None = None,
        values: ArrayLike | None = None,
        speed: float | None = None,
        dps: float | None = None,
    ) -> None:
        """Aim the field at new goals, reusing its arrays.

        Args:
            goals: Cells (x, y). Those that are off the map or blocked are ignored.
            limit: A new `limit` in seconds, at least 0. None keeps the current one.
            values: The new goals' starting values, as in `NavGrid.flow_field`. With None, all start at 0.
            speed: A new speed in cells per second, as in `NavGrid.find_path`. None keeps the current one.
            dps: A new damage per second to walls, as in `NavGrid.find_path`. None keeps the current one.
        """
        map_state = self._map
        cells = map_state.cells_or_none(goals, "a goal")
        old_speed, old_dps = self._pace
        speed, dps = checked_speed_and_dps(old_speed if speed is None else speed, old_dps if dps is None else dps)
        if limit is not None and not limit >= 0:
            raise ValueError(f"limit must be at least 0, not {limit}")
        values_in_cells, offset = (_NO_VALUES, 0.0) if values is None else _shifted_values(values, cells, speed)
        with self._lock:
            if limit is not None:
                self._limit = float(limit)
            self._goals = cells
            self._values = values_in_cells
            self._offset_seconds = offset
            self._pace = speed, dps
            self._log = map_state.edits if dps else map_state.walking_edits
            if self._costs_in_seconds is None and (speed != 1 or offset or map_state.is_hex):
                self._costs_in_seconds = np.empty((map_state.height, map_state.width))
            self._update(None)

    @property
    def limit(self) -> float:
        """Cells that cost more seconds than this count as unreachable."""
        return self._limit

    @property
    def costs(self) -> FloatTable:
        """An array [y, x] of the seconds to the nearest goal plus its value, with inf where none can be reached."""
        costs = self._current()
        return _read_only(self._map.on_map(costs) if self._costs_in_seconds is None else self._costs_in_seconds[:])

    @property
    def directions(self) -> IntTable:
        """An array [y, x] of each next step's index in `layout.directions`. It is -1 at a goal or with no path."""
        return _read_only(self._map.on_map(self._current_directions()))

    @property
    def nearest_goal(self) -> IntTable:
        """An array [y, x] of the goal that each cell flows to, as an index into the goals given, or -1 for none."""
        return _read_only(self._map.on_map(self._current_nearest_goals()))

    @property
    def reached(self) -> Cells:
        """The cells with a finite cost, in row-major order."""
        return Cells(self._map.points_where(self._current() < math.inf))

    def cost_at(self, cell: Sequence[int]) -> float:
        """The seconds from a cell to its nearest goal plus that goal's value, or inf if there is no path.

        Args:
            cell: The cell (x, y).
        """
        return self._step(self._map.cell(cell, "cell"))[1] / self._pace[0] + self._offset_seconds

    def is_reachable(self, cell: Sequence[int]) -> bool:
        """Whether a path leads from a cell to any goal, within `limit`.

        Args:
            cell: The cell (x, y).
        """
        return self.cost_at(cell) < math.inf

    def direction(self, cell: Sequence[int]) -> int:
        """The index in `layout.directions` of a cell's next step. It is -1 at a goal or with no path.

        Args:
            cell: The cell (x, y).
        """
        return self._step(self._map.cell(cell, "cell"))[0]

    def next_step(self, cell: Sequence[int]) -> Cell | None:
        """The neighbour to step to. It is None at a goal or with no path.

        Args:
            cell: The cell (x, y) to step from.
        """
        map_state = self._map
        index = map_state.cell(cell, "cell")
        k, _ = self._step(index)
        return None if k == NONE else point_of(map_state.lattice, index + map_state.graph.neighbours.offset.item(k))

    def goal_of(self, cell: Sequence[int]) -> Cell | None:
        """The goal that a cell flows to, or None if there is no path.

        Args:
            cell: The cell (x, y).
        """
        goal_index = self._current_nearest_goals().item(self._map.cell(cell, "cell"))
        return None if goal_index == NONE else point_of(self._map.lattice, self._goals.item(goal_index))

    def path(self, start: Sequence[int]) -> Path | None:
        """The path from a cell to its nearest goal, or None if there is none. Its cost leaves out the goal's value.

        Args:
            start: The cell (x, y) to start from. In an outward field, it is the cell to end on.
        """
        map_state = self._map
        cell = map_state.cell(start, "start")
        if (cost := self._step(cell)[1]) == math.inf:
            return None
        costs = self._costs_in_cells
        scratch = map_state.workspace.take()
        count, goal = trace_path(map_state.search_graph, costs, cell, *self._pace, self._outward, scratch.points)
        points = scratch.points[:count]
        path = map_state.path(points[::-1] if self._outward else points, cost - costs.item(goal), *self._pace)
        map_state.workspace.append(scratch)
        return path

    def vector(self, cell: Sequence[int]) -> tuple[float, float]:
        """The unit vector that `vectors` gives at a cell's centre.

        Args:
            cell: The cell (x, y).
        """
        self._map.cell(cell, "cell")
        x, y = self.vectors([self._map.layout.to_world(cell)])[0].tolist()
        return x, y

    def vectors(self, positions: ArrayLike, spacing: float = 1.0, *, out: FloatTable | None = None) -> FloatTable:
        """The direction to steer in at each of many world positions.

        On open ground it points straight at the goal, and elsewhere it blends the steps that lead downhill. It never
        points across an edge that may not be crossed.

        Args:
            positions: An array [n, 2] of world positions (x, y), with no NaN.
            spacing: The distance between the centres of neighbouring cells, in world units. Finite and above 0.
            out: A writable float64 array [n, 2] to fill instead of a new one.

        Returns:
            An array [n, 2] of unit vectors, with (0, 0) at a goal, off the map or with no path.

        Raises:
            ValueError: The field is outward, so it has no way to steer along.
        """
        if self._outward:
            raise ValueError("an outward field has no vectors; make one without outward=True to steer by")
        points = np.require(positions, np.float64, ["C_CONTIGUOUS", "WRITEABLE", "ALIGNED"])
        if points.ndim != 2 or points.shape[1] != 2:
            raise ValueError(f"positions must be an array [n, 2], not one of shape {points.shape}")
        if np.isnan(points.max(initial=0)):
            raise ValueError(f"position {np.isnan(points).any(axis=1).argmax()} is NaN")
        out = np.empty_like(points) if out is None else out
        if out.shape != points.shape or out.dtype != np.float64 or not out.flags.writeable:
            raise ValueError(f"out must be a writable float64 array of shape {points.shape}")
        vectors = out if out.flags.carray else np.empty_like(points)  # Kernels take only contiguous arrays.
        with self._lock:  # It fills a cache.
            find_vectors(self._current_vector_field(), points, checked_spacing(spacing), vectors)
        if vectors is not out:
            out[:] = vectors
        return out

    def _step(self, cell: int) -> tuple[int, float]:
        return step_from(self._map.search_graph, self._current(), cell, *self._pace, self._outward)

    def _current(self) -> Floats:
        if self._version != self._log.version:
            with self._lock:
                if self._version != self._log.version:
                    edited = self._log.since(self._version)
                    self._update(edited if edited and self._can_repair(edited) else None)
        return self._costs_in_cells

    def _can_repair(self, edited: list[int]) -> bool:
        """A repair knows only goals at 0, and steps that are priced by the cell that they enter."""
        map_state = self._map
        if self._limit < math.inf or len(self._values) or self._outward:
            return False
        if map_state.has_step_factors or len(map_state.search_graph.walls_ahead.hp):
            return False
        costs_are_alike = map_state.step_cost_ratio(*self._pace) < _MAX_REPAIR_COST_RATIO
        return costs_are_alike and set(edited).isdisjoint(self._goals.tolist())

    def _current_directions(self) -> Ints:
        with self._lock:
            costs = self._current()
            if self._directions is None:
                self._directions = ints(len(costs))
            if not self._has_directions:
                find_directions(self._map.search_graph, costs, *self._pace, self._outward, self._directions)
                self._has_directions = True
            return self._directions

    def _current_nearest_goals(self) -> Ints:
        with self._lock:
            directions = self._current_directions()
            if self._nearest_goals is None:
                self._nearest_goals = np.empty_like(directions)
            if not self._has_nearest_goals:
                costs = self._costs_in_cells
                find_nearest_goals(
                    self._map.search_graph, costs, directions, self._goals, self._values, self._nearest_goals
                )
                self._has_nearest_goals = True
            return self._nearest_goals

    def _current_vector_field(self) -> VectorField:
        costs = self._current()
        nearest_goals = self._current_nearest_goals() if len(self._goals) > 1 else ints(0)
        if self._vector_field is None or self._vector_field.goals is not self._goals:
            cache = self._vector_field.cache if self._vector_field else np.zeros((len(costs), CACHE_COLUMNS))
            self._vector_field = VectorField(
                self._map.search_graph, costs, self._goals, nearest_goals, cache, *self._pace
            )
        self._vector_field.update = self._updates
        return self._vector_field

    def _update(self, edited: list[int] | None) -> None:
        """Repair the field around the edited cells, or recompute all of it if `edited` is None."""
        map_state = self._map
        speed, dps = self._pace
        scratch = map_state.workspace.take()
        search = scratch.search
        if edited or map_state.cell_count > _MAX_CELLS_TO_COPY:
            search = scratch.field_search
            search.costs = self._costs_in_cells
        if edited:
            repair_field(search, map_state.search_graph, np.array(edited, np.int32), speed, dps, scratch.route)
        else:
            limit = (self._limit - self._offset_seconds) * speed
            compute_field(
                search,
                map_state.search_graph,
                self._costs_in_cells,
                self._goals,
                self._values,
                speed,
                dps,
                limit,
                self._outward,
            )
        map_state.workspace.append(scratch)
        if self._costs_in_seconds is not None:
            convert_to_seconds(
                map_state.search_graph, self._costs_in_cells, speed, self._offset_seconds, self._costs_in_seconds
            )
        self._updates += 1
        self._has_directions = False
        self._has_nearest_goals = False
        self._version: int = self._log.version  # This is last, since other threads read it without the lock.


def _shifted_values(values: ArrayLike, goals: Ints, speed: float) -> tuple[Floats, float]:
    """The goals' values in cells, raised so that none is negative, and the seconds to add to undo that."""
    seconds = checked_goal_values(values, len(goals))
    offset = float(seconds.min(initial=0, where=goals != NONE))
    return (seconds - offset) * speed, offset


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.setflags(write=False)
    return array
