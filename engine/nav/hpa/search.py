"""The search between entrances, and turning its answer into cells.

Landmarks come and go with a map's edits, so they must change only how fast the answer is found. The heuristic is
therefore consistent, and of two equally cheap ways to a node the one from the lower node wins, whichever came first.
"""

import math

import numpy as np

from engine.grid.graph import cell_at
from engine.grid.lattice import grid_distance, point_of
from engine.kernels import NONE, Bundle, Floats, Ints, IntTable, helper, inlined, ints, kernel, unsigned
from engine.nav.hpa.clusters import (
    ARRIVED,
    LOCAL_STRIDE,
    MAX_ENTRANCES,
    Clusters,
    cluster_at,
    cluster_beside,
    entrance_index,
    local_cell,
    node_xy,
    origin_of,
)
from engine.nav.maps.search_graph import SearchGraph
from engine.nav.pricing import walls_blocked
from engine.nav.search.astar import SearchResult, shortest_path
from engine.nav.search.buffers import Scratch
from engine.nav.search.descent import TIE
from engine.nav.search.dijkstra import UNLIMITED
from engine.nav.search.node_search import (
    NodeSearch,
    chain_to,
    close_next,
    cost_of,
    improves,
    new_node_search,
    offer,
    record,
    restart,
)

LANDMARKS = 16
_HEURISTIC_WEIGHT = 1 - 1e-6
"""A little under 1, by more than an edge's rounding, so that every node that ties for a parent is expanded in time."""
_NEAR_CELLS = 40
_NEAR_BUDGET = 600
"""A detour to an entrance shows most between close cells, so those get this many expansions of plain A* first."""


_UNKNOWN_DISTANCE = 1 << 30
_MAX_LAST_LEG = 1e6
"""In landmark units. Both are far beyond any uint16 distance, and leave room for sums in an int32."""


class HpaQuery(Bundle):
    """One query's buffers. The goal is a node of its own, the last."""

    nodes: NodeSearch
    to_goal: Floats
    """The cost to the goal from each entrance of its cluster."""
    goal_beyond: Ints
    """For each landmark: a node that is nearer to it than this is at least the difference from the goal."""
    goal_within: Ints
    """And so is a node that is farther from it than this."""
    goal_x: int = 0
    goal_y: int = 0


def new_hpa_query(clusters: Clusters) -> HpaQuery:
    return HpaQuery(new_node_search(len(clusters.spans) + 1), np.empty(MAX_ENTRANCES), ints(LANDMARKS), ints(LANDMARKS))


@helper
def _walk(
    search_graph: SearchGraph, clusters: Clusters, row: int, x: int, y: int, points: IntTable, at: int
) -> tuple[int, float, float]:
    """Follow a row of stored directions from a cell, writing the cells after it to `points` from `at` on.

    Returns the index after the last one written, the cost to the entrance and the cost back. Both are inf with no path.
    """
    steps = clusters.directions[unsigned(row)]
    lattice = search_graph.lattice
    graph = search_graph.graph
    left, top = origin_of(clusters, row // MAX_ENTRANCES)
    local = local_cell(x - left, y - top)
    cost_there = 0.0
    cost_back = 0.0
    cell_cost = search_graph.cheapest_step if search_graph.uniform else graph.cost[cell_at(graph, x, y)]
    while True:
        k = steps[unsigned(local)]
        if k >= ARRIVED:
            break
        dx, dy = lattice.step_q[k], lattice.step_r[k]
        length = graph.neighbours.length[k]
        x, y = x + dx, y + dy
        local = local + dy * LOCAL_STRIDE + dx
        points[unsigned(at), 0] = x
        points[unsigned(at), 1] = y
        cost_back += length * cell_cost
        cell_cost = cell_cost if search_graph.uniform else graph.cost[unsigned(cell_at(graph, x, y))]
        at += 1
        cost_there += length * cell_cost
    return (at, cost_there, cost_back) if k == ARRIVED else (at, math.inf, math.inf)


@inlined
def _heuristic(search_graph: SearchGraph, clusters: Clusters, query: HpaQuery, node: int) -> float:
    """The better of two bounds: the distance over open ground, and the difference in distance from any landmark."""
    landmarks = clusters.landmarks[unsigned(node)]
    gap = np.int32(0)
    for i in range(LANDMARKS):
        distance = np.int32(landmarks[i])
        gap = max(gap, max(np.int32(query.goal_beyond[i] - distance), np.int32(distance - query.goal_within[i])))
    x, y = node_xy(clusters, node)
    over_open_ground = (
        grid_distance(search_graph.lattice, x - query.goal_x, y - query.goal_y) * search_graph.cheapest_step
    )
    return _HEURISTIC_WEIGHT * max(over_open_ground, float(gap) * clusters.landmark_unit)


@helper
def _connect_goal(
    search_graph: SearchGraph, clusters: Clusters, query: HpaQuery, cluster: int, leg_cells: IntTable
) -> None:
    query.goal_beyond[:] = _UNKNOWN_DISTANCE
    query.goal_within[:] = -_UNKNOWN_DISTANCE
    per_unit = 1 / clusters.landmark_unit if clusters.landmark_unit else 0.0
    for entrance in range(clusters.count[cluster]):
        _, _, cost = _walk(
            search_graph, clusters, cluster * MAX_ENTRANCES + entrance, query.goal_x, query.goal_y, leg_cells, 0
        )
        query.to_goal[entrance] = cost
        if cost < math.inf:
            landmarks = clusters.landmarks[clusters.entrance_nodes[cluster, entrance]]
            last_leg = int(min(cost * per_unit, _MAX_LAST_LEG))
            for i in range(LANDMARKS):
                query.goal_beyond[i] = min(query.goal_beyond[i], np.int64(landmarks[i]) + last_leg)
                query.goal_within[i] = max(query.goal_within[i], np.int64(landmarks[i]) - last_leg)


@inlined
def _break_tie(nodes: NodeSearch, node: int, cost: float, parent: int, cluster: int) -> None:
    visit = nodes.visits[unsigned(node)]
    if cost == visit["cost"] and visit["stamp"] == nodes.stamp and parent < visit["parent"]:
        record(nodes, node, cost, parent, cluster)


@inlined
def _expand(search_graph: SearchGraph, clusters: Clusters, query: HpaQuery, node: int, goal_cluster: int) -> None:
    nodes = query.nodes
    span = clusters.spans[unsigned(node)]
    here = cost_of(query.nodes, node)
    for quarter in range(4):
        cluster = cluster_beside(clusters, node, quarter)
        for at in range(span[2 * quarter], span[2 * quarter + 1]):
            edge = clusters.edges[unsigned(at)]
            other = edge["node"]
            cost = here + edge["cost"]
            if improves(nodes, other, cost):
                offer(nodes, other, cost, _heuristic(search_graph, clusters, query, other), node, cluster)
            else:
                _break_tie(nodes, other, cost, node, cluster)
        if cluster == goal_cluster and span[2 * quarter] != NONE:
            cost = here + query.to_goal[entrance_index(clusters, cluster, node)]
            if cost < math.inf and improves(nodes, len(clusters.spans), cost):
                # The goal may itself be an entrance, which has to be expanded first.
                offer(nodes, len(clusters.spans), cost, cost * (TIE - 1), node, cluster)
            else:
                _break_tie(nodes, len(clusters.spans), cost, node, cluster)


@helper
def plan_entrances(
    search_graph: SearchGraph, clusters: Clusters, query: HpaQuery, start: int, goal: int, leg_cells: IntTable
) -> int:
    """Write a route's entrances into `query.nodes.chain`, and return how many there are; 0 if it finds none."""
    nodes = query.nodes
    x, y = point_of(search_graph.lattice, start)
    query.goal_x, query.goal_y = point_of(search_graph.lattice, goal)
    start_cluster = cluster_at(clusters, x, y)
    goal_cluster = cluster_at(clusters, query.goal_x, query.goal_y)
    _connect_goal(search_graph, clusters, query, goal_cluster, leg_cells)
    restart(nodes)
    for entrance in range(clusters.count[start_cluster]):
        node = clusters.entrance_nodes[start_cluster, entrance]
        _, cost, _ = _walk(search_graph, clusters, start_cluster * MAX_ENTRANCES + entrance, x, y, leg_cells, 0)
        if cost < math.inf:
            offer(nodes, node, cost, _heuristic(search_graph, clusters, query, node), NONE, start_cluster)
    while True:
        node = close_next(nodes)
        if node == NONE:
            return 0
        if node == len(clusters.spans):
            return chain_to(nodes, node) - 1
        _expand(search_graph, clusters, query, node, goal_cluster)


@helper
def _reverse(points: IntTable, first: int, last: int) -> None:
    for i in range((last - first + 1) // 2):
        for axis in range(2):
            points[first + i, axis], points[last - i, axis] = points[last - i, axis], points[first + i, axis]


@helper
def _refine(
    search_graph: SearchGraph, clusters: Clusters, query: HpaQuery, start: int, entrances: int, points: IntTable
) -> tuple[int, float]:
    """Write a planned route's cells into `points`. Returns how many there are, and their cost."""
    points[0, 0], points[0, 1] = point_of(search_graph.lattice, start)
    count = 1
    total = 0.0
    for i in range(entrances + 1):
        if count + LOCAL_STRIDE**2 > len(points):
            return 0, math.inf
        cluster = query.nodes.visits[query.nodes.chain[i]]["via"]
        row = cluster * MAX_ENTRANCES + entrance_index(clusters, cluster, query.nodes.chain[min(i, entrances - 1)])
        if i < entrances:
            count, cost, _ = _walk(
                search_graph, clusters, row, points[count - 1, 0], points[count - 1, 1], points, count
            )
        else:  # Directions lead to entrances, so the last leg is walked from the goal and reversed.
            first = count - 1
            points[first, 0] = query.goal_x
            points[first, 1] = query.goal_y
            count, _, cost = _walk(search_graph, clusters, row, query.goal_x, query.goal_y, points, count)
            _reverse(points, first, count - 1)
        total += cost
        if total == math.inf:
            return 0, total
    return count, total


@helper
def hpa_path(
    scratch: Scratch, search_graph: SearchGraph, clusters: Clusters, query: HpaQuery, start: int, goal: int
) -> SearchResult:
    """Like `shortest_path`, for two passable cells. If the clusters give no path, it falls back to A*."""
    x, y = point_of(search_graph.lattice, start)
    goal_x, goal_y = point_of(search_graph.lattice, goal)
    expanded = 0
    if grid_distance(search_graph.lattice, x - goal_x, y - goal_y) <= _NEAR_CELLS:
        count, cost, expanded = shortest_path(scratch, search_graph, walls_blocked(), start, goal, _NEAR_BUDGET)
        if expanded < _NEAR_BUDGET:
            return count, cost, expanded
    entrances = plan_entrances(search_graph, clusters, query, start, goal, scratch.points)
    if entrances:
        count, cost = _refine(search_graph, clusters, query, start, entrances, scratch.points)
        if count:
            return count, cost, expanded + query.nodes.expanded
    count, cost, more = shortest_path(scratch, search_graph, walls_blocked(), start, goal, UNLIMITED)
    return count, cost, expanded + query.nodes.expanded + more


find_hpa_path = kernel(hpa_path)
find_entrances = kernel(plan_entrances)


@kernel
def measure_from(clusters: Clusters, nodes: NodeSearch, source: int, unit: float, distances: Floats) -> None:
    """The distance from one node to each, in whole units; inf where there is no path.

    Each edge is rounded down, so two nodes' distances never differ by more than the cost between them.
    """
    distances[:] = math.inf
    restart(nodes)
    offer(nodes, source, 0.0, 0.0, NONE, NONE)
    while True:
        node = close_next(nodes)
        if node == NONE:
            break
        distances[node] = cost_of(nodes, node)
        for quarter in range(4):
            for at in range(clusters.spans[node, 2 * quarter], clusters.spans[node, 2 * quarter + 1]):
                other = clusters.edges[at]["node"]
                cost = distances[node] + np.floor(clusters.edge_bounds[at] / unit)
                if improves(nodes, other, cost):
                    offer(nodes, other, cost, 0.0, node, NONE)
