"""The search between entrances, and turning its answer into cells."""

import math

import numpy as np

from engine.grid.graph import cell_at
from engine.grid.lattice import open_distance, point_of
from engine.kernels import NONE, Bundle, Floats, Ints, IntTable, helper, inlined, ints, kernel, unsigned
from engine.nav.hpa.clusters import (
    ARRIVED,
    LOCAL_STRIDE,
    SEATS,
    Clusters,
    cluster_at,
    cluster_beside,
    local_cell,
    origin_of,
    place_of,
    seat_of,
)
from engine.nav.maps.search_graph import SearchGraph
from engine.nav.pricing import walls_blocked
from engine.nav.search.astar import Found, shortest
from engine.nav.search.buffers import Scratch
from engine.nav.search.dijkstra import UNLIMITED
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

LANDMARKS = 16
_GREED = 1.05
"""Weights the estimate. A little more than 1 breaks the many ties of open ground, for a little length."""
_NEAR_CELLS = 40
_NEAR_BUDGET = 600
"""Between close cells a detour to an entrance would show most, so plain A* gets this many expansions first."""


class Trip(Bundle):
    """One query's buffers. The goal is a node of its own, the last."""

    nodes: NodeSearch
    to_goal: Floats
    """From each entrance of the goal's cluster."""
    goal_marks: Ints
    """The goal's distance from each landmark."""
    goal_x: int = 0
    goal_y: int = 0


def new_trip(clusters: Clusters) -> Trip:
    return Trip(new_node_search(len(clusters.spans) + 1), np.empty(SEATS), ints(LANDMARKS))


@helper
def _walk(
    board: SearchGraph, clusters: Clusters, way: int, x: int, y: int, points: IntTable, at: int
) -> tuple[int, float, float]:
    """Follow a stored way from a cell, writing those after it to `points` from `at` on.

    Returns where the writing ended, and the cost of walking there and of walking back; inf if there is no way.
    """
    steps = clusters.ways[unsigned(way)]
    lattice = board.lattice
    graph = board.graph
    left, top = origin_of(clusters, way // SEATS)
    local = local_cell(x - left, y - top)
    there = 0.0
    back = 0.0
    ground = board.cheapest_step if board.uniform else graph.cost[cell_at(graph, x, y)]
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
        back += length * ground
        ground = ground if board.uniform else graph.cost[unsigned(cell_at(graph, x, y))]
        at = at + 1
        there = there + length * ground
    return (at, there, back) if k == ARRIVED else (at, math.inf, math.inf)


@inlined
def _estimate(board: SearchGraph, clusters: Clusters, trip: Trip, node: int) -> float:
    """The better of two bounds: the distance over open ground, and the difference in distance from any landmark."""
    marks = clusters.landmarks[unsigned(node)]
    gap = np.int32(0)
    for i in range(LANDMARKS):
        gap = max(gap, np.int32(abs(np.int32(marks[i] - trip.goal_marks[i]))))
    x, y = place_of(clusters, node)
    over_open_ground = open_distance(board.lattice, x - trip.goal_x, y - trip.goal_y) * board.cheapest_step
    return _GREED * max(over_open_ground, float(gap) * clusters.landmark_unit)


@helper
def _place_goal(board: SearchGraph, clusters: Clusters, trip: Trip, cluster: int, spare: IntTable) -> None:
    trip.goal_marks[:] = 1 << 30
    per_unit = 1 / clusters.landmark_unit if clusters.landmark_unit else 0.0
    for seat in range(clusters.count[cluster]):
        _, _, cost = _walk(board, clusters, cluster * SEATS + seat, trip.goal_x, trip.goal_y, spare, 0)
        trip.to_goal[seat] = cost
        if cost < math.inf:
            marks = clusters.landmarks[clusters.members[cluster, seat]]
            last_leg = int(min(cost * per_unit, 1e6))
            for i in range(LANDMARKS):
                trip.goal_marks[i] = min(trip.goal_marks[i], marks[i] + last_leg)


@inlined
def _expand(board: SearchGraph, clusters: Clusters, trip: Trip, node: int, goal_cluster: int) -> None:
    nodes = trip.nodes
    span = clusters.spans[unsigned(node)]
    here = cost_of(trip.nodes, node)
    for quarter in range(4):
        cluster = cluster_beside(clusters, node, quarter)
        for at in range(span[2 * quarter], span[2 * quarter + 1]):
            edge = clusters.edges[unsigned(at)]
            other = edge["node"]
            cost = here + edge["cost"]
            if improves(nodes, other, cost):
                offer(nodes, other, cost, _estimate(board, clusters, trip, other), node, cluster)
        if cluster == goal_cluster and span[2 * quarter] != NONE:
            cost = here + trip.to_goal[seat_of(clusters, cluster, node)]
            if cost < math.inf and improves(nodes, len(clusters.spans), cost):
                offer(nodes, len(clusters.spans), cost, 0.0, node, cluster)


@helper
def plan(board: SearchGraph, clusters: Clusters, trip: Trip, start: int, goal: int, spare: IntTable) -> int:
    """Write a route's entrances into `trip.nodes.chain`, and return how many there are; 0 if it finds none."""
    nodes = trip.nodes
    x, y = point_of(board.lattice, start)
    trip.goal_x, trip.goal_y = point_of(board.lattice, goal)
    home = cluster_at(clusters, x, y)
    goal_cluster = cluster_at(clusters, trip.goal_x, trip.goal_y)
    _place_goal(board, clusters, trip, goal_cluster, spare)
    restart(nodes)
    for seat in range(clusters.count[home]):
        node = clusters.members[home, seat]
        _, cost, _ = _walk(board, clusters, home * SEATS + seat, x, y, spare, 0)
        if cost < math.inf:
            offer(nodes, node, cost, _estimate(board, clusters, trip, node), NONE, home)
    while True:
        node = close_next(nodes)
        if node == NONE:
            return 0
        if node == len(clusters.spans):
            return chain_to(nodes, node) - 1
        _expand(board, clusters, trip, node, goal_cluster)


@helper
def _reverse(points: IntTable, first: int, last: int) -> None:
    for i in range((last - first + 1) // 2):
        for axis in range(2):
            points[first + i, axis], points[last - i, axis] = points[last - i, axis], points[first + i, axis]


@helper
def _refine(
    board: SearchGraph, clusters: Clusters, trip: Trip, start: int, entrances: int, points: IntTable
) -> tuple[int, float]:
    """Write a planned route's cells into `points`. Returns how many there are, and their cost."""
    points[0, 0], points[0, 1] = point_of(board.lattice, start)
    count = 1
    total = 0.0
    for i in range(entrances + 1):
        if count + LOCAL_STRIDE**2 > len(points):
            return 0, math.inf
        cluster = trip.nodes.visits[trip.nodes.chain[i]]["via"]
        way = cluster * SEATS + seat_of(clusters, cluster, trip.nodes.chain[min(i, entrances - 1)])
        if i < entrances:
            count, cost, _ = _walk(board, clusters, way, points[count - 1, 0], points[count - 1, 1], points, count)
        else:  # ways lead to entrances, so the last leg is walked from the goal and turned round
            first = count - 1
            points[first, 0] = trip.goal_x
            points[first, 1] = trip.goal_y
            count, _, cost = _walk(board, clusters, way, trip.goal_x, trip.goal_y, points, count)
            _reverse(points, first, count - 1)
        total += cost
        if total == math.inf:
            return 0, total
    return count, total


@helper
def rough_path(scratch: Scratch, board: SearchGraph, clusters: Clusters, trip: Trip, start: int, goal: int) -> Found:
    """Like `shortest`, for two passable cells. Where the clusters give no way, A* has the last word."""
    x, y = point_of(board.lattice, start)
    goal_x, goal_y = point_of(board.lattice, goal)
    work = 0
    if open_distance(board.lattice, x - goal_x, y - goal_y) <= _NEAR_CELLS:
        count, cost, work = shortest(scratch, board, walls_blocked(), start, goal, _NEAR_BUDGET)
        if work < _NEAR_BUDGET:
            return count, cost, work
    entrances = plan(board, clusters, trip, start, goal, scratch.points)
    if entrances:
        count, cost = _refine(board, clusters, trip, start, entrances, scratch.points)
        if count:
            return count, cost, work + trip.nodes.expanded
    count, cost, more = shortest(scratch, board, walls_blocked(), start, goal, UNLIMITED)
    return count, cost, work + trip.nodes.expanded + more


find_rough_path = kernel(rough_path)
find_entrances = kernel(plan)


@kernel
def measure_from(clusters: Clusters, nodes: NodeSearch, source: int, distances: Floats) -> None:
    """The distance from one node to each; inf where there is no way."""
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
                cost = distances[node] + clusters.edges[at]["cost"]
                if improves(nodes, other, cost):
                    offer(nodes, other, cost, 0.0, node, NONE)
