"""The corner graph: paths at any angle, by A* over the corners that block sight."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.grid.graph import Graph, xy_of
from engine.kernels import NONE, Bundle, Ints, IntTable, helper, ints, kernel
from engine.nav.any_angle.line_of_sight import line_cost
from engine.nav.any_angle.shadow_casting import View, apart, is_corner, look_round
from engine.nav.maps.map_state import MapState
from engine.nav.maps.regions import Regions
from engine.nav.maps.search_graph import SearchGraph
from engine.nav.path import Cells, Waypoints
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
_ROOM_A_CELL = 8


class _Network(Bundle):
    """A corner's edges are found when first needed, and kept until an edit falls within its view."""

    sight: View
    nodes: NodeSearch
    lists: IntTable
    """[cell]: where its edges start and end in `edges`, and the reach of its view, or 0 while they are unknown."""
    edges: Ints
    known: Ints
    """The corners whose edges are known."""
    known_count: int = 0
    used: int = 0
    views_taken: int = 0


class CornerGraph:
    """`NavGrid.corners` is a grid's own. It goes by length alone: costs do not count, and walls block.

    >>> from engine import NavGrid
    >>> grid = NavGrid.from_walkable([[1, 1, 1, 1, 1], [1, 1, 0, 1, 1], [1, 1, 0, 1, 1]])
    >>> grid.corners.find_path((0, 2), (4, 2)).cells
    [(0, 2), (1, 0), (3, 0), (4, 2)]
    """

    def __init__(self, ground: MapState, regions: Regions) -> None:
        ground.need_squares("the corner graph")
        self._ground = ground
        self._regions = regions
        count = ground.cell_count
        view = View(np.zeros(count, np.uint8), np.empty((2, 4 * min(ground.width, ground.height) + 16)), ints(count))
        self._network = _Network(
            view, new_node_search(count), ints((count, 3)), ints(_ROOM_A_CELL * count), ints(count)
        )
        self._version: int | None = None

    @property
    def nodes(self) -> Cells:
        """The passable cells that lie diagonally off a corner."""
        return Cells(self._ground.points_where(self._current().sight.is_corner))

    @property
    def edges(self) -> NDArray[np.int32]:
        """An array [edge, 2, 2] of the pairs of nodes (x, y) that see each other, each pair once."""
        network = self._current()
        graph = self._ground.graph
        pairs = ints((_list_edges(graph, network, ints((0, 2))), 2))
        _list_edges(graph, network, pairs)
        return np.stack(xy_of(graph, pairs), axis=-1)

    @property
    def views_taken(self) -> int:
        """How many times a node's edges have been worked out."""
        return self._network.views_taken

    def find_path(self, start: Sequence[int], goal: Sequence[int]) -> Waypoints | None:
        """The shortest way that bends only at nodes, or None. Its `cost` is its length."""
        ground = self._ground
        network = self._current()
        ends = ground.cell(start, "start"), ground.cell(goal, "goal")
        if not self._regions.may_join(*ends) or not (count := _search(ground.board, network, *ends)):
            return None
        points = np.stack(xy_of(ground.graph, network.nodes.chain[:count]), axis=-1)
        return Waypoints(Cells(points), float(cost_of(network.nodes, ends[1])), network.nodes.expanded)

    def _current(self) -> _Network:
        ground = self._ground
        log = self._ground.walking_edits
        if ground.directed:
            raise ValueError("the corner graph cannot honour step factors; use find_path and smooth")
        if self._version != log.version:
            edited = log.since(self._version)
            _follow(ground.graph, self._network, np.array(edited or [], np.int32), edited is None)
            self._version = log.version
        return self._network


@helper
def _forget_all(network: _Network) -> None:
    for i in range(network.known_count):
        network.lists[network.known[i], _REACH] = 0
    network.known_count = network.used = 0


@helper
def _forget_near(graph: Graph, network: _Network, edited: int) -> None:
    x, y = xy_of(graph, edited)
    kept = 0
    for i in range(network.known_count):
        corner = network.known[i]
        corner_x, corner_y = xy_of(graph, corner)
        if max(abs(corner_x - x), abs(corner_y - y)) <= network.lists[corner, _REACH]:
            network.lists[corner, _REACH] = 0
        else:
            network.known[kept] = corner
            kept = kept + 1
    network.known_count = kept


@kernel
def _follow(graph: Graph, network: _Network, edited: Ints, everything: bool) -> None:
    if everything:
        _forget_all(network)
        for cell in range(len(graph.access)):
            network.sight.is_corner[cell] = is_corner(graph, cell)
    for centre in edited:
        _forget_near(graph, network, centre)
        for row in (-graph.stride, 0, graph.stride):
            for cell in range(centre + row - 1, centre + row + 2):
                network.sight.is_corner[cell] = is_corner(graph, cell)


@helper
def _edges_of(graph: Graph, network: _Network, corner: int) -> tuple[int, int]:
    """Where in `network.edges` a corner's edges start and end."""
    view = network.sight
    entry = network.lists[corner]
    if entry[_REACH] == 0:
        look_round(graph, view, corner)
        if network.used + view.count > len(network.edges):
            _forget_all(network)
        for i in range(view.count):
            network.edges[network.used + i] = view.seen[i]
        entry[_FIRST] = network.used
        entry[_END] = network.used + view.count
        entry[_REACH] = view.reach
        network.known[network.known_count] = corner
        network.used = entry[_END]
        network.known_count = network.known_count + 1
        network.views_taken += 1
    return entry[_FIRST], entry[_END]


@kernel
def _list_edges(graph: Graph, network: _Network, pairs: IntTable) -> int:
    """Write as many edges as fit, and return how many there are."""
    count = 0
    for corner in range(len(graph.access)):
        first, end = _edges_of(graph, network, corner) if network.sight.is_corner[corner] else (0, 0)
        for other in network.edges[first:end]:
            if corner < other and count < len(pairs):
                pairs[count, 0] = corner
                pairs[count, 1] = other
            count += corner < other
    return count


@helper
def _relax(graph: Graph, nodes: NodeSearch, node: int, other: int, goal: int) -> None:
    cost = cost_of(nodes, node) + apart(graph, node, other)
    if improves(nodes, other, cost * (1 + 1e-12)):  # of two equal ways, the first has fewer bends
        offer(nodes, other, cost, apart(graph, other, goal), node, NONE)


@kernel
def _search(board: SearchGraph, network: _Network, start: int, goal: int) -> int:
    """Write the way into `network.nodes.chain`, and return how many cells it has."""
    graph = board.graph
    nodes = network.nodes
    view = network.sight
    restart(nodes)
    offer(nodes, start, 0.0, 0.0, NONE, NONE)
    while True:
        node = close_next(nodes)
        if node == NONE:
            return 0
        if node == goal:
            return chain_to(nodes, goal)
        if line_cost(board, node, goal) < math.inf:
            _relax(graph, nodes, node, goal, goal)
        elif node == start:
            look_round(graph, view, start)
            for other in view.seen[: view.count]:
                _relax(graph, nodes, node, other, goal)
        else:
            first, end = _edges_of(graph, network, node)
            for other in network.edges[first:end]:
                _relax(graph, nodes, node, other, goal)
