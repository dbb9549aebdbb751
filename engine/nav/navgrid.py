"""`NavGrid`: flow fields and paths over numpy arrays."""

import collections
import functools
import math
import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from engine.grid.graph import Graph, cell_at, new_graph, set_cell, unpad, xy_of
from engine.grid.kinds import BLOCKED, BREAKABLE, PASSABLE
from engine.kernels import Bytes, Floats, Ints, kernel
from engine.nav.astar import astar
from engine.nav.descent import descend
from engine.nav.dijkstra import Search, begin, seed, settle_all, touch
from engine.nav.pricing import Pricing, priced_in_seconds, toll
from engine.nav.repair import repair
from engine.nav.workspace import workspace_for

Cell: TypeAlias = tuple[int, int]
_REPAIR_LIMIT = 1024
"""A field that has missed more changes than this is computed anew."""


@dataclass(frozen=True)
class Path:
    """A way from one cell to another."""

    cells: list[Cell]
    """(x, y) from start to goal, both included."""
    cost: float
    """In seconds at the given speed; at the default speed of 1, in cells of cost 1."""
    breaks: list[Cell]
    """The walls to break, in the order in which the path meets them."""


class NavGrid:
    """A map to find ways over, in eight directions and without cutting corners.

    `cost[y, x]` multiplies the length of a step into a cell, and is inf where the cell is blocked.
    `wall_hp[y, x] > 0` marks a breakable wall, under which `cost` is that of the ground it leaves.
    The arrays are copied.

    >>> hp = np.zeros((5, 5))
    >>> hp[:4, 2] = 50
    >>> grid = NavGrid(np.ones((5, 5)), wall_hp=hp)
    >>> len(grid.find_path((0, 0), (4, 0)).cells)
    11
    >>> path = grid.find_path((0, 0), (4, 0), speed=2, dps=50)
    >>> path.cost, path.breaks
    (3.0, [(2, 0)])
    """

    def __init__(self, cost: ArrayLike, wall_hp: ArrayLike | None = None) -> None:
        costs = np.asarray(cost, np.float64)
        if costs.ndim != 2 or costs.size == 0:
            raise ValueError(f"cost must be an array [y, x] with at least one cell, not one of shape {costs.shape}")
        hp = np.zeros(costs.shape) if wall_hp is None else np.asarray(wall_hp, np.float64)
        if hp.shape != costs.shape:
            raise ValueError(f"wall_hp has shape {hp.shape}, but cost has {costs.shape}")
        self._graph = new_graph(_checked_access(costs, hp), costs, hp)
        self._cheapest_step = float(costs.min()) if np.isfinite(costs.min()) else 1.0
        self._workspace = workspace_for(len(self._graph.access))
        self._has_walls = bool(hp.any())
        self._version = 0
        self._recent_changes: collections.deque[int] = collections.deque(maxlen=_REPAIR_LIMIT)

    @classmethod
    def from_walkable(cls, mask: ArrayLike) -> "NavGrid":
        """A grid from booleans [y, x], True where one can walk."""
        return cls(np.where(np.asarray(mask, bool), 1.0, math.inf))

    @property
    def width(self) -> int:
        return self._graph.width

    @property
    def height(self) -> int:
        return self._graph.height

    def flow_field(self, goals: Iterable[Sequence[int]], *, speed: float = 1.0, dps: float = 0.0) -> "FlowField":
        """The cost from every cell to its nearest goal. Goals off the map or blocked are ignored.

        >>> NavGrid([[1, 3, 1]]).flow_field([(0, 0)]).costs
        array([[0., 1., 4.]])
        """
        return FlowField(self, goals, speed, dps)

    def find_path(
        self,
        start: Sequence[int],
        goal: Sequence[int],
        method: Literal["astar"] = "astar",
        *,
        speed: float = 1.0,
        dps: float = 0.0,
    ) -> Path | None:
        """The cheapest path, or None if there is no way.

        `speed` is in cells a second. With `dps`, a wall costs its walk plus `hp / dps`; without, walls are blocked.
        """
        if method != "astar":
            raise ValueError(f"method must be 'astar', not {method!r}")
        pricing, ends = _checked_pricing(speed, dps), (self._cell(start, "start"), self._cell(goal, "goal"))
        if any(toll(self._graph, pricing, end) == math.inf for end in ends):
            return None
        search = self._workspace.search
        count = astar(search, self._graph, pricing, ends, self._cheapest_step, self._workspace.route)
        return self._path(count, search.costs[ends[0]] / speed) if count else None

    def set_cell(self, cell: Sequence[int], cost: float = 1.0, wall_hp: float = 0.0) -> None:
        """Change one cell. The grid's flow fields are repaired when next read.

        >>> grid = NavGrid([[1, math.inf, 1]])
        >>> field = grid.flow_field([(0, 0)])
        >>> grid.set_cell((1, 0), cost=2)
        >>> field.costs
        array([[0., 1., 3.]])
        """
        index = self._cell(cell, "cell")
        access = _checked_access(np.array([[cost]], np.float64), np.array([[wall_hp]], np.float64), cell)
        _set_cell(self._graph, index, int(access[0, 0]), float(cost), float(wall_hp))
        self._cheapest_step = min(self._cheapest_step, float(cost))
        self._has_walls |= wall_hp > 0
        self._version += 1
        self._recent_changes.append(index)

    def _cell(self, point: Sequence[int], role: str) -> int:
        x, y = _checked_point(point, role)
        if not (0 <= x < self.width and 0 <= y < self.height):
            raise ValueError(f"{role} ({x}, {y}) is off the map, which is {self.width} wide and {self.height} high")
        return cell_at(self._graph, x, y)

    def _path(self, count: int, cost: float) -> Path:
        route = self._workspace.route[:count]
        xs, ys = xy_of(self._graph, route)
        cells = list(zip(xs.tolist(), ys.tolist(), strict=True))
        walls = np.flatnonzero(self._graph.access[route[1:]] == BREAKABLE) + 1
        return Path(cells, float(cost), [cells[i] for i in walls])


class FlowField:
    """The cost from every cell to the nearest of some goals. `NavGrid.flow_field` makes one."""

    def __init__(self, grid: NavGrid, goals: Iterable[Sequence[int]], speed: float, dps: float) -> None:
        self._grid, self._speed, self._pricing = grid, float(speed), _checked_pricing(speed, dps)
        self._in_cells = np.empty(len(grid._graph.access))
        self._in_seconds = self._in_cells if speed == 1 else np.empty_like(self._in_cells)
        self._costs = unpad(grid._graph, self._in_seconds)
        self._costs.setflags(write=False)
        self.recompute(goals)

    def recompute(self, goals: Iterable[Sequence[int]]) -> None:
        """Aim the field at new goals, in the arrays that it already owns."""
        grid = self._grid
        points = [_checked_point(goal, "a goal") for goal in goals]
        cells = [cell_at(grid._graph, x, y) for x, y in points if 0 <= x < grid.width and 0 <= y < grid.height]
        self._goals = np.array(cells, np.int32)
        self._update(None)

    @property
    def costs(self) -> Floats:
        """A read-only array [y, x], in the units of `Path.cost`; inf where no goal can be reached."""
        self._catch_up()
        return self._costs

    def path(self, start: Sequence[int]) -> Path | None:
        """The way from a cell to its nearest goal, or None."""
        grid = self._grid
        cell = grid._cell(start, "start")
        self._catch_up()
        if self._in_cells[cell] == math.inf:
            return None
        count = _descend(grid._graph, self._pricing, self._in_cells, cell, grid._workspace.route)
        return grid._path(count, self._in_seconds[cell])

    def _catch_up(self) -> None:
        missed = self._grid._version - self._version
        if missed:
            changed = np.array(self._grid._recent_changes, np.int32)[-missed:]
            self._update(changed if missed <= _REPAIR_LIMIT and not np.isin(self._goals, changed).any() else None)

    def _update(self, changed: Ints | None) -> None:
        """Repair the field round these cells, or with None compute it anew."""
        grid = self._grid
        search = grid._workspace.field_search
        search.costs = self._in_cells
        if changed is not None:
            _repair(search, grid._graph, self._pricing, changed, grid._cheapest_step, grid._workspace.route)
        else:
            _fill(search, grid._graph, self._pricing, self._goals, grid._cheapest_step)
        if grid._has_walls and self._pricing.flat == math.inf:
            self._in_cells[grid._graph.access == BREAKABLE] = math.inf
        if self._speed != 1:
            np.divide(self._in_cells, self._speed, out=self._in_seconds)
        self._version = grid._version


def _checked_access(cost: Floats, hp: Floats, origin: Sequence[int] = (0, 0)) -> Bytes:
    """Each cell's access, once its cost and hit points are known to be fit for a kernel."""
    for name, values, fit, rule in (
        ("cost", cost, cost > 0, "costs are above 0: mark a blocked cell with inf, or use NavGrid.from_walkable"),
        ("wall_hp", hp, (hp >= 0) & (hp < math.inf), "hit points are finite, and 0 where there is no wall"),
    ):
        if not fit.all():
            y, x = np.argwhere(~fit)[0]
            raise ValueError(f"{name} is {values[y, x]} at ({x + origin[0]}, {y + origin[1]}), but {rule}")
    return np.where(cost == math.inf, BLOCKED, np.where(hp > 0, BREAKABLE, PASSABLE)).astype(np.uint8)


def _checked_point(point: Sequence[int], role: str) -> Cell:
    try:
        x, y = point
        return operator.index(x), operator.index(y)
    except (TypeError, ValueError):
        raise ValueError(f"{role} must be a pair of whole numbers (x, y), not {point!r}") from None


@functools.lru_cache(maxsize=64)
def _checked_pricing(speed: float, dps: float) -> Pricing:
    if not 0 < speed < math.inf:
        raise ValueError(f"speed must be finite and above 0, not {speed}")
    if not 0 <= dps < math.inf:
        raise ValueError(f"dps must be finite and at least 0, not {dps}")
    return priced_in_seconds(float(speed), float(dps))


@kernel
def _fill(search: Search, graph: Graph, pricing: Pricing, goals: Ints, cheapest_step: float) -> None:
    touch(search, 0, len(search.costs))
    begin(search, cheapest_step)
    for goal in goals:
        if toll(graph, pricing, goal) < math.inf:
            seed(search, goal, 0.0)
    settle_all(search, graph, pricing)


_repair = kernel(repair)
_descend = kernel(descend)
_set_cell = kernel(set_cell)
