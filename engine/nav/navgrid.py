"""`NavGrid`: the library's front door."""

import functools
import math
import os
from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from engine.grid.graph import direction_to
from engine.grid.layouts import Layout, LayoutName
from engine.kernels import NONE, FloatTable, IntTable
from engine.nav.any_angle.corner_graph import CornerGraph
from engine.nav.any_angle.line_of_sight import cost_of_line
from engine.nav.any_angle.smoothing import Rule, smooth
from engine.nav.arguments import checked_amount, checked_array, checked_count, checked_pace, checked_value
from engine.nav.flow_fields.flow_field import FlowField
from engine.nav.hpa.hierarchy import Hierarchy
from engine.nav.many_paths.batch_search import MAX_THREADS, search_batch
from engine.nav.many_paths.path_groups import PathGroup
from engine.nav.maps.clearance import MAX_SIZE, Clearance
from engine.nav.maps.map_state import MapState
from engine.nav.maps.regions import Regions
from engine.nav.path import Path, Waypoints
from engine.nav.search.astar import astar
from engine.nav.search.dijkstra import UNLIMITED
from engine.nav.search.sliced_search import SlicedSearch

Method: TypeAlias = Literal["astar", "hpa"]
Point: TypeAlias = Sequence[int]


class NavGrid:
    """A map to find ways over. Cells are (x, y), arrays are [y, x], and the arrays given are copied.

    `cost` multiplies the length of a step into a cell, and is inf where the cell is blocked. No step cuts a corner.
    `wall_hp > 0` marks a breakable wall, under which `cost` is that of the ground it leaves.
    `step_factors[y, x, k]` multiplies the step out of a cell in `layout.directions[k]`; inf forbids it.

    `speed` is in cells a second. With `dps`, a wall costs its walk plus `hp / dps`; without, walls are blocked.

    >>> hp = np.zeros((5, 5))
    >>> hp[:4, 2] = 50
    >>> grid = NavGrid(np.ones((5, 5)), wall_hp=hp)
    >>> len(grid.find_path((0, 0), (4, 0)).cells)
    11
    >>> path = grid.find_path((0, 0), (4, 0), speed=2, dps=50)
    >>> path.cost, path.breaks
    (3.0, [(2, 0)])
    """

    def __init__(
        self,
        cost: ArrayLike,
        wall_hp: ArrayLike | None = None,
        *,
        layout: LayoutName | Layout = "square-8",
        step_factors: ArrayLike | None = None,
    ) -> None:
        layout = layout if isinstance(layout, Layout) else Layout(layout)
        costs = checked_array("cost", cost)
        hp = np.zeros(costs.shape) if wall_hp is None else checked_array("wall_hp", wall_hp, costs.shape)
        shape = (*costs.shape, len(layout.directions))
        factors = None if step_factors is None else checked_array("step factor", step_factors, shape)
        self._stand_on(MapState(layout, costs, hp, factors), derived=False)

    def _stand_on(self, ground: MapState, derived: bool) -> None:
        self._ground = ground
        self._derived = derived
        self._on_foot = Regions(ground, through_walls=False)
        self._breaking = Regions(ground, through_walls=True)
        self._wider: dict[int, tuple[Clearance, NavGrid]] = {}

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name not in ("hierarchy", "corners")}

    @classmethod
    def from_walkable(cls, mask: ArrayLike, *, layout: LayoutName | Layout = "square-8") -> "NavGrid":
        """A grid from booleans [y, x], True where one can walk."""
        values = np.asarray(mask)
        if values.dtype.kind not in "biuf" or np.isnan(values).any():
            raise ValueError("mask must hold booleans, True where one can walk, and no NaN or text")
        return cls(np.where(values, 1.0, math.inf), layout=layout)

    @property
    def width(self) -> int:
        return self._ground.width

    @property
    def height(self) -> int:
        return self._ground.height

    @property
    def layout(self) -> Layout:
        return self._ground.layout

    @property
    def cost(self) -> FloatTable:
        """A copy of the costs as they now stand."""
        return self._ground.on_map(self._ground.graph.cost).copy()

    @property
    def wall_hp(self) -> FloatTable:
        """A copy of the walls' hit points as they now stand."""
        return self._ground.on_map(self._ground.graph.hp).copy()

    def flow_field(
        self, goals: Iterable[Point], *, speed: float = 1.0, dps: float = 0.0, limit: float = math.inf
    ) -> FlowField:
        """The cost from every cell to its nearest goal, up to `limit`. Goals off the map or blocked are ignored.

        >>> NavGrid([[1, 3, 1]]).flow_field([(0, 0)]).costs
        array([[0., 1., 4.]])
        """
        return FlowField(self._ground, goals, speed, dps, limit)

    def find_path(
        self,
        start: Point,
        goal: Point,
        method: Method = "astar",
        *,
        speed: float = 1.0,
        dps: float = 0.0,
        nearest: bool = False,
    ) -> Path | None:
        """The cheapest path, or None if there is no way. With `nearest`, it then ends as near to the goal as it can.

        "hpa" is much faster on long trips, and a little longer. With hexes, step factors or `dps` it is plain A*.

        >>> NavGrid([[1, 1, math.inf, 1]]).find_path((0, 0), (3, 0), nearest=True).cells
        [(0, 0), (1, 0)]
        """
        ground = self._ground
        speed, dps = checked_pace(speed, dps)
        first = ground.cell(start, "start")
        last = ground.cell(goal, "goal")
        rough = method != "astar" and self._uses_clusters(method, dps)
        regions = self._regions(dps)
        if regions.may_join(first, last):
            if path := self._search(first, last, rough, speed, dps):
                return path
            regions.exact()  # an edit has split the region, which the next such call should know at once
        if nearest and (last := regions.nearest(first, last, dps)) != NONE:
            return self._search(first, last, rough, speed, dps)
        return None

    def find_paths(
        self,
        pairs: Iterable[Sequence[Point]],
        method: Method = "astar",
        *,
        speed: float = 1.0,
        dps: float = 0.0,
        threads: int | None = None,
    ) -> list[Path | None]:
        """`find_path` for each (start, goal), by default on every core. Any number of threads gives the same paths.

        >>> [path.cost for path in NavGrid([[1, 1, 1]]).find_paths([((0, 0), (2, 0)), ((1, 0), (0, 0))])]
        [2.0, 1.0]
        """
        ground = self._ground
        pace = checked_pace(speed, dps)
        regions = self._regions(dps)
        threads = min(os.cpu_count() or 1, MAX_THREADS) if threads is None else threads
        threads = checked_count("threads", threads, 1, MAX_THREADS)
        ends = [(ground.cell(start, "start"), ground.cell(goal, "goal")) for start, goal in pairs]
        table = np.array([pair if regions.may_join(*pair) else (NONE, NONE) for pair in ends], np.int32)
        clusters = self.hierarchy._ready_for_batch(len(ends)) if self._uses_clusters(method, dps) else None
        return search_batch(ground, table, pace, threads, clusters)

    def search(self, start: Point, goal: Point, *, speed: float = 1.0, dps: float = 0.0) -> SlicedSearch:
        """An exact search that goes only as far as each call of its `step` lets it."""
        ends = self._ground.cell(start, "start"), self._ground.cell(goal, "goal")
        return SlicedSearch(self._ground, self._regions(dps), ends, checked_pace(speed, dps))

    def path_group(self, penalty: float = 0.1, spread: int = 3, *, speed: float = 1.0, dps: float = 0.0) -> PathGroup:
        """A group in which each path adds `penalty` times their cost to its cells, and less to a band `spread` wide."""
        return PathGroup(self._ground, self._regions(dps), penalty, spread, checked_pace(speed, dps))

    def smooth(self, path: Path, rule: Rule = "sight") -> Waypoints:
        """The path in straight lines that clip no corner and cost no more.

        "sight" skips cells wherever the line is clear, and "box" only where the whole box round it is. "collinear"
        drops just the cells in the middle of a straight run, and is the one rule for hexes.

        >>> grid = NavGrid(np.ones((3, 5)))
        >>> grid.smooth(grid.find_path((0, 0), (4, 2))).cells
        [(0, 0), (4, 2)]
        """
        return smooth(self._ground, path, rule)

    def line_of_sight(self, start: Point, end: Point) -> bool:
        """Whether the line between two squares' centres touches no wall, blocked cell or cell with step factors."""
        ground = self._ground
        ground.need_squares("line of sight")
        return cost_of_line(ground.board, ground.cell(start, "start"), ground.cell(end, "end")) < math.inf

    def regions(self, *, through_walls: bool = False) -> IntTable:
        """An array [y, x] in which cells that are joined share a number; -1 where blocked. It ignores step factors."""
        return self._ground.on_map(self._regions(through_walls).exact()).copy()

    @functools.cached_property
    def hierarchy(self) -> Hierarchy:
        """HPA*'s clusters and entrances, and routes that are refined a leg at a time."""
        return Hierarchy(self._ground, self._on_foot, self.find_path)

    @functools.cached_property
    def corners(self) -> CornerGraph:
        """The corner graph, for paths at any angle."""
        return CornerGraph(self._ground, self._on_foot)

    def for_size(self, size: int) -> "NavGrid":
        """This map for a wider unit, to which walls are blocked. It follows this grid's edits, and takes none itself.

        On squares the unit covers `size` by `size` cells, and its cell is the top-left one. On hexes it covers all
        within `size - 1` steps of its cell. It pays for the dearest cell that it covers.

        >>> grid = NavGrid.from_walkable([[1, 1, 1, 1, 1], [1, 1, 0, 1, 1]])
        >>> grid.for_size(2).find_path((0, 0), (3, 0)) is None
        True
        """
        if checked_count("size", size, 1, MAX_SIZE) == 1:
            return self
        self._need_own_map()
        if size not in self._wider:
            clearance = Clearance(self._ground, size)
            grid = object.__new__(NavGrid)
            grid._stand_on(clearance.wide, derived=True)
            self._wider[size] = clearance, grid
        return self._wider[size][1]

    def wall_hp_at(self, cell: Point) -> float:
        """What is left of the wall on a cell, or 0 if there is none. Unlike `wall_hp`, it copies nothing.

        >>> NavGrid([[1, 1]], wall_hp=[[0, 100]]).wall_hp_at((1, 0))
        100.0
        """
        return self._ground.graph.hp.item(self._ground.cell(cell, "cell"))

    def set_cell(self, cell: Point, cost: float = 1.0, wall_hp: float = 0.0) -> None:
        """Change one cell. Fields, regions, clusters and corners catch up when next used.

        >>> grid = NavGrid([[1, math.inf, 1]])
        >>> field = grid.flow_field([(0, 0)])
        >>> grid.set_cell((1, 0), cost=2)
        >>> field.costs
        array([[0., 1., 3.]])
        """
        index = self._editable(cell)
        self._ground.set_cell(index, checked_value("cost", cost, cell), checked_value("wall_hp", wall_hp, cell))
        self._tell_wider(index)

    def damage_wall(self, cell: Point, damage: float) -> float:
        """Take hit points from a wall, and return what is left. At 0 it has fallen. Other cells take no damage.

        >>> NavGrid([[1, 1]], wall_hp=[[0, 100]]).damage_wall((1, 0), 30)
        70.0
        """
        index = self._editable(cell)
        graph = self._ground.graph
        left: float = max(graph.hp.item(index) - checked_amount("damage", damage), 0.0)
        self._ground.set_cell(index, graph.cost.item(index), left)
        if not left:
            self._tell_wider(index)
        return left

    def set_step(self, cell: Point, neighbour: Point, factor: float) -> None:
        """Set what multiplies the one step from a cell to its neighbour; inf forbids it.

        >>> ford = NavGrid([[1, 1]])
        >>> ford.set_step((1, 0), (0, 0), math.inf)
        >>> ford.find_path((0, 0), (1, 0)).cost, ford.find_path((1, 0), (0, 0))
        (1.0, None)
        """
        ground = self._ground
        index = self._editable(cell)
        factor = checked_value("step factor", factor, cell)
        other = ground.cell(neighbour, "neighbour")
        if other == index or (k := direction_to(ground.graph, index, other)) == NONE:
            raise ValueError(f"{tuple(neighbour)} is not one step from {tuple(cell)} in layout {ground.layout.name}")
        factors = ground.factor_table()[index].copy()
        factors[k] = factor
        ground.set_factors(index, factors)
        self._tell_wider(index)

    def _need_own_map(self) -> None:
        if self._derived:
            raise ValueError("this grid was made by for_size; use the grid that it came from")

    def _editable(self, cell: Point) -> int:
        self._need_own_map()
        return self._ground.cell(cell, "cell")

    def _tell_wider(self, edited: int) -> None:
        for clearance, _ in self._wider.values():
            clearance.follow(edited)

    def _regions(self, dps: float) -> Regions:
        return self._breaking if dps else self._on_foot

    def _uses_clusters(self, method: Method, dps: float) -> bool:
        if method not in ("astar", "hpa"):
            raise ValueError(f"method must be 'astar' or 'hpa', not {method!r}")
        ground = self._ground
        return method == "hpa" and not (ground.is_hex or ground.directed or (dps and ground.most_hp))

    def _search(self, start: int, goal: int, rough: bool, speed: float, dps: float) -> Path | None:
        if rough:
            return self.hierarchy._path(start, goal, speed)
        ground = self._ground
        scratch = ground.workspace.take()
        count, cost, expanded = astar(scratch, ground.board, start, goal, speed, dps, UNLIMITED)
        path = ground.path(scratch.points[:count], cost, speed, dps, expanded) if count else None
        ground.workspace.append(scratch)
        return path


def map_state_of(grid: NavGrid) -> MapState:
    """A grid's state, for the engine's own packages. It is not public."""
    return grid._ground
