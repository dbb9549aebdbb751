"""`NavGrid`: a map, and every query on it."""

import math
import os
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from engine.grid.graph import direction_to
from engine.grid.layouts import Layout, LayoutName
from engine.kernels import NONE, FloatTable, IntTable
from engine.nav.any_angle.corner_graph import CornerGraph
from engine.nav.any_angle.line_of_sight import line_cost_kernel
from engine.nav.any_angle.smoothing import Rule, smooth
from engine.nav.arguments import checked_amount, checked_array, checked_count, checked_speed_and_dps, checked_value
from engine.nav.flow_fields.flow_field import FlowField
from engine.nav.hpa.hierarchy import Hierarchy
from engine.nav.locks import Lock
from engine.nav.many_paths.batch_search import MAX_THREADS, search_batch
from engine.nav.many_paths.path_groups import PathGroup
from engine.nav.maps.clearance import MAX_SIZE, Clearance
from engine.nav.maps.doors import OpenDoors, Side, checked_side
from engine.nav.maps.map_state import MapState
from engine.nav.path import Path, Waypoints
from engine.nav.pathfinder import Pathfinder
from engine.nav.search.sliced_search import SlicedSearch

Method: TypeAlias = Literal["astar", "hpa"]
Point: TypeAlias = Sequence[int]


class NavGrid:
    """A map to find paths on. Cells are (x, y), arrays are [y, x], and the arrays that you pass are copied.

    No step cuts a corner, unless the layout is "square-8-cut". A wrong shape, a number out of range or a cell off the
    map raises `ValueError`. Any number of threads may ask a grid at once, so long as none edits it.

    Args:
        cost: An array [y, x] of at most 8192 × 8192 cells. Each value multiplies the length of a step into its cell,
            and is from 1e-30 to 1e30, or inf for a blocked cell. Under a wall it is the cost of the ground there.
        wall_hp: An array [y, x] of hit points, from 0 to 1e30. A value above 0 marks a breakable wall.
        layout: The shape of the cells.
        step_factors: An array [y, x, k] that multiplies the step out of a cell in `layout.directions[k]`, for slopes
            and one-way steps. Each is from 1e-30 to 1e30, or inf to forbid the step.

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
        self._attach(MapState(layout, costs, hp, factors), made_by=None)

    def _attach(self, map_state: MapState, made_by: Clearance | OpenDoors | None) -> None:
        self._map = map_state
        self._made_by = made_by
        self._pathfinder = Pathfinder(map_state)
        self._corners: CornerGraph | None = None
        self._doors: dict[int, Side] = {}
        self._derived_grids: dict[Hashable, NavGrid] = {}
        self._lock = Lock()

    @classmethod
    def from_walkable(cls, mask: ArrayLike, *, layout: LayoutName | Layout = "square-8") -> "NavGrid":
        """Make a grid on which every walkable cell costs 1 and the others are blocked.

        Args:
            mask: An array [y, x] of booleans, True where a unit can walk.
            layout: The shape of the cells.
        """
        values = np.asarray(mask)
        if values.dtype.kind not in "biuf" or np.isnan(values).any():
            raise ValueError("mask must hold booleans, True where one can walk, and no NaN or text")
        return cls(np.where(values, 1.0, math.inf), layout=layout)

    @property
    def width(self) -> int:
        """The number of columns."""
        return self._map.width

    @property
    def height(self) -> int:
        """The number of rows."""
        return self._map.height

    @property
    def layout(self) -> Layout:
        """The shape of the cells, which also converts between cell and world coordinates."""
        return self._map.layout

    @property
    def cost(self) -> FloatTable:
        """A copy of the current costs, as an array [y, x]."""
        return self._map.on_map(self._map.graph.cost).copy()

    @property
    def wall_hp(self) -> FloatTable:
        """A copy of the walls' current hit points, as an array [y, x]."""
        return self._map.on_map(self._map.graph.hp).copy()

    def flow_field(
        self,
        goals: Iterable[Point],
        *,
        speed: float = 1.0,
        dps: float = 0.0,
        limit: float = math.inf,
        values: ArrayLike | None = None,
        outward: bool = False,
    ) -> FlowField:
        """Compute the cost from every cell to its nearest goal.

        Args:
            goals: Cells (x, y). Those that are off the map or blocked are ignored.
            speed: Cells per second, as in `find_path`.
            dps: Damage per second to walls, as in `find_path`.
            limit: Cells that cost more seconds than this count as unreachable, which ends the search early. At least 0.
            values: A starting value in seconds for each goal, from -1e30 to 1e30. A cell then costs the least, over
                all goals, of the goal's value plus the way to it. So a lower value draws units from farther away.
            outward: Give the cost of going from the goals to each cell. With `limit`, that is a movement range.

        >>> grid = NavGrid([[1, 3, 1]])
        >>> grid.flow_field([(0, 0)]).costs, grid.flow_field([(0, 0)], outward=True).costs
        (array([[0., 1., 4.]]), array([[0., 3., 4.]]))
        >>> grid.flow_field([(0, 0), (2, 0)], values=[0, -5]).costs
        array([[-1., -4., -5.]])
        """
        return FlowField(self._map, goals, speed, dps, limit, values, outward)

    def find_path(
        self,
        start: Point,
        goal: Point,
        method: Method = "astar",
        *,
        speed: float = 1.0,
        dps: float = 0.0,
        nearest: bool = False,
        straight: bool = False,
    ) -> Path | None:
        """Find the cheapest path between two cells.

        Args:
            start: The cell (x, y) to start from.
            goal: The cell (x, y) to reach.
            method: "astar" is exact, and uses jump points by itself where all cells cost the same. Elsewhere "hpa" is
                much faster over long distances, and its paths are a little longer. It falls back to A* with hexes,
                step factors, walls to break or `straight`.
            speed: Cells per second on ground of cost 1, from 1e-30 to 1e30.
            dps: Damage per second, 0 or from 1e-30 to 1e30. A wall adds `hp / dps` seconds, and with 0 it blocks.
            nearest: If the goal cannot be reached, go to the reachable cell that is nearest to it.
            straight: Of all the cheapest paths, take the one that keeps nearest to the straight line. This is slower.

        Returns:
            The path, or None if there is none.

        >>> NavGrid([[1, 1, math.inf, 1]]).find_path((0, 0), (3, 0), nearest=True).cells
        [(0, 0), (1, 0)]
        """
        map_state = self._map
        speed, dps = checked_speed_and_dps(speed, dps)
        start_index = map_state.cell(start, "start")
        goal_index = map_state.cell(goal, "goal")
        use_hpa = method != "astar" and self._pathfinder.uses_clusters(method, dps)
        path = self._pathfinder.path(start_index, goal_index, use_hpa, speed, dps, straight)
        if path is None and nearest:
            return self._pathfinder.path_to_nearest(start_index, goal_index, use_hpa, speed, dps, straight)
        return path

    def find_paths(
        self,
        pairs: Iterable[Sequence[Point]],
        method: Method = "astar",
        *,
        speed: float = 1.0,
        dps: float = 0.0,
        threads: int | None = None,
    ) -> list[Path | None]:
        """Run `find_path` for many pairs of cells, on several threads.

        Args:
            pairs: A (start, goal) for each path.
            method: "astar" or "hpa", as in `find_path`.
            speed: Cells per second, as in `find_path`.
            dps: Damage per second to walls, as in `find_path`.
            threads: From 1 to 256, and by default one per core. The number does not affect the paths.

        Returns:
            A path or None for each pair, in order.

        >>> [path.cost for path in NavGrid([[1, 1, 1]]).find_paths([((0, 0), (2, 0)), ((1, 0), (0, 0))])]
        [2.0, 1.0]
        """
        map_state = self._map
        pace = checked_speed_and_dps(speed, dps)
        pathfinder = self._pathfinder
        regions = pathfinder.regions(dps)
        threads = min(os.cpu_count() or 1, MAX_THREADS) if threads is None else threads
        threads = checked_count("threads", threads, 1, MAX_THREADS)
        ends = [(map_state.cell(start, "start"), map_state.cell(goal, "goal")) for start, goal in pairs]
        table = np.array([pair if regions.may_connect(*pair) else (NONE, NONE) for pair in ends], np.int32)
        if pathfinder.uses_clusters(method, dps):
            return search_batch(map_state, table, pace, threads, self.hierarchy._ready_for_batch(len(ends)))
        return search_batch(map_state, table, pace, threads, pathfinder.jump_tables.table_for(dps))

    def would_block(self, cells: Iterable[Point], start: Point, goal: Point, *, through_walls: bool = False) -> bool:
        """Whether no path would lead from start to goal if some cells were blocked. The grid is not changed.

        It is also true if there is no path as it is, or if the start or the goal is among the cells.

        Args:
            cells: The cells (x, y) to suppose blocked, such as those under a new tower.
            start: The cell (x, y) to start from.
            goal: The cell (x, y) to reach.
            through_walls: Count breakable walls as passable.

        >>> grid = NavGrid(np.ones((2, 3)))
        >>> grid.would_block([(1, 0)], (0, 0), (2, 0)), grid.would_block([(1, 0), (1, 1)], (0, 0), (2, 0))
        (False, True)
        """
        map_state = self._map
        ends = map_state.cell(start, "start"), map_state.cell(goal, "goal")
        return self._pathfinder.would_block(map_state.cells_of(cells, "a cell"), *ends, bool(through_walls))

    def search(self, start: Point, goal: Point, *, speed: float = 1.0, dps: float = 0.0) -> SlicedSearch:
        """Start an exact A* search that you advance with `step`, to spread it over frames or to draw it.

        Args:
            start: The cell (x, y) to start from.
            goal: The cell (x, y) to reach.
            speed: Cells per second, as in `find_path`.
            dps: Damage per second to walls, as in `find_path`.
        """
        ends = self._map.cell(start, "start"), self._map.cell(goal, "goal")
        return SlicedSearch(self._map, self._pathfinder.regions(dps), ends, checked_speed_and_dps(speed, dps))

    def path_group(self, penalty: float = 0.1, spread: int = 3, *, speed: float = 1.0, dps: float = 0.0) -> PathGroup:
        """Make a group whose paths spread out instead of sharing one line.

        Args:
            penalty: The share of a cell's cost that each path adds to the cells on it, from 0 to 1e30.
            spread: The width in cells of a band along each path, whose other cells get a third of the penalty. An
                odd number from 1 to 31.
            speed: Cells per second, as in `find_path`.
            dps: Damage per second to walls, as in `find_path`.
        """
        return PathGroup(self._map, self._pathfinder.regions(dps), penalty, spread, checked_speed_and_dps(speed, dps))

    def smooth(self, path: Path, rule: Rule = "sight") -> Waypoints:
        """Reduce a path to straight lines that clip no corner and cost no more.

        Args:
            path: A path that can still be walked on this grid.
            rule: "sight" skips cells wherever the line is clear, and "box" only where its whole bounding box is.
                "collinear" drops just the cells inside a straight run, and is the only rule for hexes.

        >>> grid = NavGrid(np.ones((3, 5)))
        >>> grid.smooth(grid.find_path((0, 0), (4, 2))).cells
        [(0, 0), (4, 2)]
        """
        return smooth(self._map, path, rule)

    def line_of_sight(self, start: Point, end: Point) -> bool:
        """Whether the line between two cells' centres touches no wall, blocked cell or cell with step factors.

        It needs square cells.

        Args:
            start: The cell (x, y) at one end.
            end: The cell (x, y) at the other.
        """
        map_state = self._map
        map_state.require_squares("line of sight")
        return (
            line_cost_kernel(map_state.search_graph, map_state.cell(start, "start"), map_state.cell(end, "end"))
            < math.inf
        )

    def regions(self, *, through_walls: bool = False) -> IntTable:
        """An array [y, x] in which connected cells share a number, with -1 where blocked. Step factors are ignored.

        Args:
            through_walls: Count breakable walls as passable.
        """
        return self._map.on_map(self._pathfinder.regions(through_walls).exact()).copy()

    @property
    def hierarchy(self) -> Hierarchy:
        """The clusters and entrances of HPA*, built on first use. It needs square cells."""
        return self._pathfinder.hierarchy()

    @property
    def corners(self) -> CornerGraph:
        """The corner graph for paths at any angle, built on first use. It needs square cells."""
        with self._lock:
            if self._corners is None:
                self._corners = CornerGraph(self._map, self._pathfinder.walking_regions)
            return self._corners

    def for_size(self, size: int, *, break_walls: bool = False) -> "NavGrid":
        """This map as a wider unit sees it. The result follows this grid's edits and cannot be edited itself.

        The unit pays for the most expensive cell that it covers.

        Args:
            size: From 1 to 32. On squares the unit covers `size` by `size` cells, and its position is the top-left
                one. On hexes it covers every cell within `size - 1` steps of its position.
            break_walls: Let searches with `dps` break walls, which otherwise block a wide unit. Each step then pays
                for the walls that it newly covers, and a path's `breaks` lists them. The result's `wall_hp` is that
                of all the walls that a position covers.

        >>> grid = NavGrid(np.ones((2, 5)), wall_hp=[[0, 0, 30, 0, 0], [0, 0, 10, 0, 0]])
        >>> grid.for_size(2).find_path((0, 0), (3, 0), dps=10) is None
        True
        >>> path = grid.for_size(2, break_walls=True).find_path((0, 0), (3, 0), dps=10)
        >>> path.cost, path.breaks
        (7.0, [(2, 0), (2, 1)])
        """
        if checked_count("size", size, 1, MAX_SIZE) == 1:
            return self
        if isinstance(self._made_by, Clearance):
            self._refuse_if_derived()
        return self._derived_grid((size, bool(break_walls)), lambda: Clearance(self._map, size, bool(break_walls)))

    def for_side(self, *sides: int | str) -> "NavGrid":
        """This map with a side's doors open. The result follows this grid's edits and cannot be edited itself.

        For a wide unit, call `for_size` on the result.

        Args:
            sides: One or more of the sides given to `set_door`, such as a unit's own and its allies'.

        >>> grid = NavGrid([[1, 1, 1]], wall_hp=[[0, 80, 0]])
        >>> grid.set_door((1, 0), "guards")
        >>> grid.for_side("guards").find_path((0, 0), (2, 0)).cost, grid.find_path((0, 0), (2, 0), dps=10).cost
        (2.0, 10.0)
        """
        self._refuse_if_derived()
        chosen = frozenset(map(checked_side, sides))
        return self._derived_grid(chosen, lambda: OpenDoors(self._map, self._doors, chosen))

    def wall_hp_at(self, cell: Point) -> float:
        """The hit points left in the wall on a cell, or 0 if it has none. Unlike `wall_hp`, this copies nothing.

        Args:
            cell: The cell (x, y).

        >>> NavGrid([[1, 1]], wall_hp=[[0, 100]]).wall_hp_at((1, 0))
        100.0
        """
        return self._map.graph.hp.item(self._map.cell(cell, "cell"))

    def set_cell(self, cell: Point, cost: float = 1.0, wall_hp: float = 0.0) -> None:
        """Replace all that is on one cell, any door included. All that is built on the grid catches up when next used.

        Args:
            cell: The cell (x, y).
            cost: Its new cost, from 1e-30 to 1e30, or inf to block it.
            wall_hp: The hit points of a wall on it, up to 1e30, or 0 for no wall.

        >>> grid = NavGrid([[1, math.inf, 1]])
        >>> field = grid.flow_field([(0, 0)])
        >>> grid.set_cell((1, 0), cost=2)
        >>> field.costs
        array([[0., 1., 3.]])
        """
        index = self._index_for_edit(cell)
        self._map.set_cell(index, checked_value("cost", cost, cell), checked_value("wall_hp", wall_hp, cell))
        self._doors.pop(index, None)
        self._update_derived_grids(index)

    def set_wall_hp(self, cell: Point, wall_hp: float) -> None:
        """Build, repair or remove the wall on a cell. The ground's cost stays, and a door stays a door.

        Args:
            cell: The cell (x, y).
            wall_hp: The wall's new hit points, up to 1e30, or 0 for no wall.

        >>> grid = NavGrid([[1, 3]], wall_hp=[[0, 40]])
        >>> grid.set_wall_hp((1, 0), 100)
        >>> grid.wall_hp_at((1, 0)), grid.cost.tolist()
        (100.0, [[1.0, 3.0]])
        """
        index = self._index_for_edit(cell)
        self._map.set_cell(index, self._map.graph.cost.item(index), checked_value("wall_hp", wall_hp, cell))
        self._update_derived_grids(index)

    def set_door(self, cell: Point, side: int | str | None) -> None:
        """Make the wall on a cell a door, which `for_side` opens. To everyone else it is still a wall.

        Args:
            cell: The cell (x, y). While it has no wall, the door stands open to all.
            side: Any number or name for those who may pass, or None to make it a plain wall again.
        """
        index = self._index_for_edit(cell)
        if side is None:
            self._doors.pop(index, None)
        else:
            self._doors[index] = checked_side(side)
        self._update_derived_grids(index)

    def damage_wall(self, cell: Point, damage: float) -> float:
        """Take hit points from a wall. A cell without a wall is left alone.

        Args:
            cell: The cell (x, y).
            damage: The hit points to take, from 0 to 1e30.

        Returns:
            The hit points left. At 0 the wall is gone.

        >>> NavGrid([[1, 1]], wall_hp=[[0, 100]]).damage_wall((1, 0), 30)
        70.0
        """
        index = self._index_for_edit(cell)
        graph = self._map.graph
        left: float = max(graph.hp.item(index) - checked_amount("damage", damage), 0.0)
        self._map.set_cell(index, graph.cost.item(index), left)
        self._update_derived_grids(index)
        return left

    def set_step(self, cell: Point, neighbour: Point, factor: float) -> None:
        """Set the factor of one step, in one direction only.

        Args:
            cell: The cell (x, y) that the step leaves.
            neighbour: The adjacent cell (x, y) that it enters.
            factor: Multiplies the step's cost. From 1e-30 to 1e30, or inf to forbid the step.

        >>> ford = NavGrid([[1, 1]])
        >>> ford.set_step((1, 0), (0, 0), math.inf)
        >>> ford.find_path((0, 0), (1, 0)).cost, ford.find_path((1, 0), (0, 0))
        (1.0, None)
        """
        map_state = self._map
        index = self._index_for_edit(cell)
        factor = checked_value("step factor", factor, cell)
        other = map_state.cell(neighbour, "neighbour")
        k = direction_to(map_state.graph, index, other)
        if other == index or k == NONE:
            raise ValueError(f"{tuple(neighbour)} is not one step from {tuple(cell)} in layout {map_state.layout.name}")
        factors = map_state.factor_table()[index].copy()
        factors[k] = factor
        map_state.set_factors(index, factors)
        self._update_derived_grids(index)

    def _refuse_if_derived(self) -> None:
        if self._made_by:
            method = "for_size" if isinstance(self._made_by, Clearance) else "for_side"
            raise ValueError(f"this grid was made by {method}; use the grid that it came from")

    def _index_for_edit(self, cell: Point) -> int:
        self._refuse_if_derived()
        return self._map.cell(cell, "cell")

    def _derived_grid(self, key: Hashable, derive: Callable[[], Clearance | OpenDoors]) -> "NavGrid":
        with self._lock:
            if key not in self._derived_grids:
                made_by = derive()
                grid = object.__new__(NavGrid)
                grid._attach(made_by.map, made_by)
                self._derived_grids[key] = grid
            return self._derived_grids[key]

    def _update_derived_grids(self, edited: int) -> None:
        for grid in self._derived_grids.values():
            grid._follow_edit(edited)

    def _follow_edit(self, edited: int) -> None:
        if self._made_by:
            self._made_by.apply_edit(edited)
        self._update_derived_grids(edited)


def pathfinder_of(grid: NavGrid) -> Pathfinder:
    """A grid's searches, for the engine's own packages. It is not public."""
    return grid._pathfinder


def map_state_of(grid: NavGrid) -> MapState:
    """A grid's state, for the engine's own packages. It is not public."""
    return grid._map
