"""The corner graph: paths at any angle, by A* over the corners that block sight."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.grid.graph import Graph, xy_of
from engine.grid.layouts import cuts_corners
from engine.kernels import NONE, Bundle, Ints, IntTable, helper, ints, kernel
from engine.nav.any_angle.line_of_sight import line_cost
from engine.nav.any_angle.shadow_casting import View, distance_between, find_visible_corners, is_corner
from engine.nav.locks import Lock
from engine.nav.maps.map_state import MapState
from engine.nav.maps.regions import Regions
from engine.nav.maps.search_graph import SearchGraph
from engine.nav.path import Cells, Waypoints
from engine.nav.search.descent import TIE
from engine.nav.search.node_search import (
    NodeSearch,
    chain_to,
    close_next,
    cost_of,
    improves,
    new_node_search,
    offer,
    restart,
)

_FIRST, _END, _REACH = range(3)
"""The columns of `_VisibilityGraph.spans`."""
_CACHED_EDGES_PER_CELL = 8
"""The size of the edge cache. When it is full, it is emptied."""


class _VisibilityGraph(Bundle):
    """A corner's edges are found when first needed, and cached until a cell within its view is edited."""

    view: View
    nodes: NodeSearch
    spans: IntTable
    """For each corner: where its edges start and end in `edges`, and the reach of its view (0 if it is not cached)."""
    edges: Ints
    cached: Ints
    """The corners whose edges are known."""
    cached_count: int = 0
    edges_used: int = 0
    views_taken: int = 0


class CornerGraph:
    """A visibility graph over the corners of obstacles, for paths at any angle. Get it from `NavGrid.corners`.

    It minimises length alone: cell costs are ignored and walls block. It needs square cells, with no step factors and
    no corner cutting. Threads may share it, and take turns.

    >>> from engine import NavGrid
    >>> grid = NavGrid.from_walkable([[1, 1, 1, 1, 1], [1, 1, 0, 1, 1], [1, 1, 0, 1, 1]])
    >>> grid.corners.find_path((0, 2), (4, 2)).cells
    [(0, 2), (1, 0), (3, 0), (4, 2)]
    """

    def __init__(self, map_state: MapState, regions: Regions) -> None:
        map_state.require_squares("the corner graph")
        if cuts_corners(map_state.layout):
            raise ValueError("the corner graph cannot cut corners, as square-8-cut does; use find_path and smooth")
        self._map = map_state
        self._regions = regions
        count = map_state.cell_count
        slopes = np.empty((2, 4 * min(map_state.width, map_state.height) + 16))
        self._visibility = _VisibilityGraph(
            view=View(is_corner=np.zeros(count, np.uint8), slopes=slopes, seen=ints(count)),
            nodes=new_node_search(count),
            spans=ints((count, 3)),
            edges=ints(_CACHED_EDGES_PER_CELL * count),
            cached=ints(count),
        )
        self._version: int | None = None
        self._lock = Lock()

    def __reduce__(self) -> tuple[object, tuple[MapState, Regions]]:
        """Everything but the map is a cache or scratch, so a copy starts with none of it."""
        return CornerGraph, (self._map, self._regions)

    @property
    def nodes(self) -> Cells:
        """The graph's nodes: the passable cells that lie diagonally off the corner of an obstacle."""
        with self._lock:
            return Cells(self._map.points_where(self._synced().view.is_corner))

    @property
    def edges(self) -> NDArray[np.int32]:
        """An array [edge, 2, 2] of the pairs of nodes (x, y) that see each other, each pair once."""
        graph = self._map.graph
        with self._lock:
            visibility = self._synced()
            edge_count = _list_edges(graph, visibility, ints((0, 2)))
            pairs = ints((edge_count, 2))
            _list_edges(graph, visibility, pairs)
        return np.stack(xy_of(graph, pairs), axis=-1)

    @property
    def views_taken(self) -> int:
        """How many times a node's edges have been worked out."""
        return self._visibility.views_taken

    def find_path(self, start: Sequence[int], goal: Sequence[int]) -> Waypoints | None:
        """The shortest path that bends only at nodes.

        Args:
            start: The cell (x, y) to start from.
            goal: The cell (x, y) to reach.

        Returns:
            Waypoints whose `cost` is their length in cells, or None if there is no path.
        """
        ends = self._map.cell(start, "start"), self._map.cell(goal, "goal")
        with self._lock:
            return self._path(self._synced(), ends)

    def _path(self, visibility: _VisibilityGraph, ends: tuple[int, int]) -> Waypoints | None:
        map_state = self._map
        if not self._regions.may_connect(*ends):
            return None
        count = _search(map_state.search_graph, visibility, *ends)
        if not count:
            return None
        points = np.stack(xy_of(map_state.graph, visibility.nodes.chain[:count]), axis=-1)
        return Waypoints(Cells(points), float(cost_of(visibility.nodes, ends[1])), visibility.nodes.expanded)

    def _synced(self) -> _VisibilityGraph:
        map_state = self._map
        log = self._map.walking_edits
        if map_state.has_step_factors:
            raise ValueError("the corner graph cannot honour step factors; use find_path and smooth")
        if self._version != log.version:
            edited = log.since(self._version)
            _apply_edits(map_state.graph, self._visibility, np.array(edited or [], np.int32), edited is None)
            self._version = log.version
        return self._visibility


@helper
def _clear_cache(visibility: _VisibilityGraph) -> None:
    for i in range(visibility.cached_count):
        visibility.spans[visibility.cached[i], _REACH] = 0
    visibility.cached_count = 0
    visibility.edges_used = 0


@helper
def _invalidate_near(graph: Graph, visibility: _VisibilityGraph, edited: int) -> None:
    x, y = xy_of(graph, edited)
    kept = 0
    for i in range(visibility.cached_count):
        corner = visibility.cached[i]
        corner_x, corner_y = xy_of(graph, corner)
        if max(abs(corner_x - x), abs(corner_y - y)) <= visibility.spans[corner, _REACH]:
            visibility.spans[corner, _REACH] = 0
        else:
            visibility.cached[kept] = corner
            kept += 1
    visibility.cached_count = kept


@kernel
def _apply_edits(graph: Graph, visibility: _VisibilityGraph, edited: Ints, everything: bool) -> None:
    if everything:
        _clear_cache(visibility)
        for cell in range(len(graph.access)):
            visibility.view.is_corner[cell] = is_corner(graph, cell)
    for centre in edited:
        _invalidate_near(graph, visibility, centre)
        for row in (-graph.stride, 0, graph.stride):
            for cell in range(centre + row - 1, centre + row + 2):
                visibility.view.is_corner[cell] = is_corner(graph, cell)


@helper
def _edges_of(graph: Graph, visibility: _VisibilityGraph, corner: int) -> tuple[int, int]:
    """Where in `visibility.edges` a corner's edges start and end."""
    view = visibility.view
    entry = visibility.spans[corner]
    if entry[_REACH] == 0:
        find_visible_corners(graph, view, corner)
        if visibility.edges_used + view.count > len(visibility.edges):
            _clear_cache(visibility)
        for i in range(view.count):
            visibility.edges[visibility.edges_used + i] = view.seen[i]
        entry[_FIRST] = visibility.edges_used
        entry[_END] = visibility.edges_used + view.count
        entry[_REACH] = view.reach
        visibility.cached[visibility.cached_count] = corner
        visibility.edges_used = entry[_END]
        visibility.cached_count += 1
        visibility.views_taken += 1
    return entry[_FIRST], entry[_END]


@kernel
def _list_edges(graph: Graph, visibility: _VisibilityGraph, pairs: IntTable) -> int:
    """Write as many edges as fit, and return how many there are."""
    count = 0
    for corner in range(len(graph.access)):
        if not visibility.view.is_corner[corner]:
            continue
        first, end = _edges_of(graph, visibility, corner)
        for other in visibility.edges[first:end]:
            if corner < other:
                if count < len(pairs):
                    pairs[count, 0] = corner
                    pairs[count, 1] = other
                count += 1
    return count


@helper
def _relax(graph: Graph, nodes: NodeSearch, node: int, other: int, goal: int) -> None:
    cost = cost_of(nodes, node) + distance_between(graph, node, other)
    if improves(nodes, other, cost * TIE):  # Of two equal paths, the first found has fewer bends.
        offer(nodes, other, cost, distance_between(graph, other, goal), node, NONE)


@kernel
def _search(search_graph: SearchGraph, visibility: _VisibilityGraph, start: int, goal: int) -> int:
    """Write the path into `visibility.nodes.chain`, and return how many cells it has."""
    graph = search_graph.graph
    nodes = visibility.nodes
    view = visibility.view
    restart(nodes)
    offer(nodes, start, 0.0, 0.0, NONE, NONE)
    while True:
        node = close_next(nodes)
        if node == NONE:
            return 0
        if node == goal:
            return chain_to(nodes, goal)
        if line_cost(search_graph, node, goal) < math.inf:
            _relax(graph, nodes, node, goal, goal)
        elif node == start:
            find_visible_corners(graph, view, start)
            for other in view.seen[: view.count]:
                _relax(graph, nodes, node, other, goal)
        else:
            first, end = _edges_of(graph, visibility, node)
            for other in visibility.edges[first:end]:
                _relax(graph, nodes, node, other, goal)
