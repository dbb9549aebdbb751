"""The clusters, their entrances, and the paths between them.

Neighbouring clusters share the line of cells between them, and an entrance is one cell of that line. That needs half
the nodes of a pair of cells astride each border, and lets a path cross at a slant. A cluster stores, for each of its
entrances and each of its cells, the next step toward the entrance. So no query searches inside a cluster.
"""

import math
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine.grid.graph import Graph, cell_at, legal_moves
from engine.grid.kinds import BLOCKED, PASSABLE
from engine.kernels import NONE, Bundle, FloatTable, Ints, IntTable, helper, inlined, kernel
from engine.nav.flow_fields.kernels import best_step
from engine.nav.maps.search_graph import SearchGraph
from engine.nav.pricing import walls_blocked
from engine.nav.search.dijkstra import Search, begin, seed, settle_all

SHIFT = 4
SIDE = 1 << SHIFT
LOCAL_STRIDE = SIDE + 3
"""A cluster with both its border lines, padded."""
MAX_ENTRANCES = 32
"""The most entrances of a cluster: four corners and seven on each side."""
NODES_PER_CLUSTER = 2 * SIDE
"""A node's number encodes its position: first come its cluster's top line, then its left line."""
ARRIVED = 8
UNREACHABLE = 9
_NARROW_CELLS = 4
_WIDE_CELLS = 10
"""A narrow opening gets one entrance. A larger one gets one at each end, and a wide one also one in its middle."""

_SHORTER = 1 - 1e-6
_NO_LONGER = 1 + 1e-9
"""Factors that allow for rounding when the costs of edges are compared."""
EDGE = np.dtype([("cost", "f4"), ("node", "i4")], align=True)
Edges: TypeAlias = Annotated[NDArray[np.void], EDGE, 1]


class Clusters(Bundle):
    count: Ints
    """The number of entrances of each cluster."""
    entrance_nodes: IntTable
    """[cluster, entrance]: the nodes of its entrances."""
    directions: Annotated[NDArray[np.uint8], np.uint8, 2]
    """[cluster * MAX_ENTRANCES + entrance, local cell]: the direction toward that entrance, ARRIVED or UNREACHABLE."""
    edges: Edges
    """MAX_ENTRANCES * MAX_ENTRANCES for each cluster, packed at the front."""
    edge_bounds: Annotated[NDArray[np.float32], np.float32, 1]
    """For each edge, the lower of its cost and that of the edge back. Landmarks are measured by these."""
    spans: IntTable
    """[node]: its first edge and the end of its edges in each of four clusters, or two NONEs. See `cluster_beside`."""
    landmarks: Annotated[NDArray[np.uint16], np.uint16, 2]
    """[node, landmark]: at most the distance between them, either way, in `landmark_unit`s."""
    across: int
    down: int
    pitch: int
    """Clusters are numbered in rows of `across + 1`. The spare column and row only hold nodes' numbers."""
    inverse_pitch: float
    """One over `pitch`. Multiplying by it avoids a division."""
    landmark_unit: float = 0.0
    """0 while the landmarks are out of date."""


class ClusterScratch(Bundle):
    """The buffers in which one cluster is built."""

    search_graph: SearchGraph
    search: Search
    entrance_costs: FloatTable
    """[from entrance, to entrance]: the cost of the path inside the cluster."""


@inlined
def node_at(clusters: Clusters, x: int, y: int) -> int:
    offset = x & (SIDE - 1) if y & (SIDE - 1) == 0 else SIDE + (y & (SIDE - 1))
    return ((y >> SHIFT) * clusters.pitch + (x >> SHIFT)) * NODES_PER_CLUSTER + offset


@inlined
def origin_of(clusters: Clusters, cluster: int) -> tuple[int, int]:
    row = int((cluster + 0.5) * clusters.inverse_pitch)
    return (cluster - row * clusters.pitch) << SHIFT, row << SHIFT


@inlined
def node_xy(clusters: Clusters, node: int) -> tuple[int, int]:
    left, top = origin_of(clusters, node >> (SHIFT + 1))
    offset = node & (NODES_PER_CLUSTER - 1)
    # This is in the search's inner loop, so it multiplies by the comparison to avoid a branch.
    return left + offset * (offset < SIDE), top + max(offset - SIDE, 0)


@inlined
def cluster_at(clusters: Clusters, x: int, y: int) -> int:
    return min(y >> SHIFT, clusters.down - 1) * clusters.pitch + min(x >> SHIFT, clusters.across - 1)


@inlined
def cluster_beside(clusters: Clusters, node: int, quarter: int) -> int:
    """A node's own cluster, the one to the left, the one above, or the one above and to the left."""
    return (node >> (SHIFT + 1)) - (quarter & 1) - (quarter >> 1) * clusters.pitch


@inlined
def local_cell(x: int, y: int) -> int:
    """The index in a cluster's own arrays of a cell this far from its origin."""
    return (y + 1) * LOCAL_STRIDE + x + 1


@inlined
def entrance_index(clusters: Clusters, cluster: int, node: int) -> int:
    for entrance in range(clusters.count[cluster]):
        if clusters.entrance_nodes[cluster, entrance] == node:
            return entrance
    return NONE


@helper
def _locate_entrance(clusters: Clusters, cluster: int, entrance: int) -> tuple[int, int]:
    """An entrance's local cell, and the column of its row of `spans` that belongs to this cluster."""
    x, y = node_xy(clusters, clusters.entrance_nodes[cluster, entrance])
    left, top = origin_of(clusters, cluster)
    quarter = int(x - left == SIDE) + 2 * int(y - top == SIDE)
    return local_cell(x - left, y - top), 2 * quarter


@helper
def _copy_cluster(graph: Graph, local: Graph, left: int, top: int) -> None:
    for y in range(SIDE + 1):
        for x in range(SIDE + 1):
            cell = cell_at(graph, min(left + x, graph.width), min(top + y, graph.height))
            local.access[local_cell(x, y)] = PASSABLE if graph.access[cell] == PASSABLE else BLOCKED
            local.cost[local_cell(x, y)] = graph.cost[cell]
    for y in range(SIDE + 1):
        for x in range(SIDE + 1):
            local.moves[local_cell(x, y)] = legal_moves(local, local_cell(x, y))


@helper
def _add_entrance(clusters: Clusters, cluster: int, cell: int) -> None:
    left, top = origin_of(clusters, cluster)
    node = node_at(clusters, left + cell % LOCAL_STRIDE - 1, top + cell // LOCAL_STRIDE - 1)
    if entrance_index(clusters, cluster, node) == NONE:
        clusters.entrance_nodes[cluster, clusters.count[cluster]] = node
        clusters.count[cluster] += 1


@helper
def _best_middle(local: Graph, first: int, along: int, length: int) -> int:
    """An opening's cheapest cell, such as a road. Ties go to the cell nearest its middle."""
    best = length // 2
    for i in range(length):
        cost = local.cost[first + i * along]
        least = local.cost[first + best * along]
        if cost < least or (cost == least and abs(i - length // 2) < abs(best - length // 2)):
            best = i
    return first + best * along


@helper
def _add_side_entrances(clusters: Clusters, cluster: int, local: Graph, corner: int, along: int) -> None:
    """Choose a side's entrances. Only the side's own cells count, so the two clusters that share it agree."""
    length = 0
    for i in range(SIDE + 2):  # the last is padding, which ends any opening
        if local.access[corner + i * along] == PASSABLE:
            length += 1
        elif length > 0:
            first = corner + (i - length) * along
            at_start = i == length
            at_end = i == SIDE + 1
            if length > _NARROW_CELLS or at_start:
                _add_entrance(clusters, cluster, first)
            if length > _NARROW_CELLS or at_end:
                _add_entrance(clusters, cluster, first + (length - 1) * along)
            if length > _WIDE_CELLS or (length <= _NARROW_CELLS and not (at_start or at_end)):
                _add_entrance(clusters, cluster, _best_middle(local, first, along, length))
            length = 0


@helper
def _store_directions(clusters: Clusters, cluster: int, scratch: ClusterScratch, entrance: int) -> None:
    search = scratch.search
    local = scratch.search_graph.graph
    directions = clusters.directions[cluster * MAX_ENTRANCES + entrance]
    entrance_cell, _ = _locate_entrance(clusters, cluster, entrance)
    begin(search, scratch.search_graph.cheapest_step)
    seed(search, entrance_cell, 0.0)
    settle_all(search, local, walls_blocked())
    for cell in range(len(directions)):
        k = (
            best_step(scratch.search_graph, walls_blocked(), search.costs, cell, False)[0]
            if search.costs[cell] < math.inf
            else NONE
        )
        directions[cell] = UNREACHABLE if k == NONE else k
    directions[entrance_cell] = ARRIVED
    for other in range(clusters.count[cluster]):
        scratch.entrance_costs[other, entrance] = search.costs[_locate_entrance(clusters, cluster, other)[0]]


@helper
def _is_needed(entrance_costs: FloatTable, count: int, start: int, end: int) -> bool:
    """Whether an edge exists and cannot be replaced by two shorter edges in a row."""
    direct = entrance_costs[start, end]
    for middle in range(count):
        first = entrance_costs[start, middle]
        second = entrance_costs[middle, end]
        if max(first, second) < direct * _SHORTER and first + second <= direct * _NO_LONGER:
            return False
    return 0 < direct < math.inf


@helper
def _add_edges(clusters: Clusters, cluster: int, entrance_costs: FloatTable) -> None:
    count = clusters.count[cluster]
    at = cluster * MAX_ENTRANCES * MAX_ENTRANCES
    for entrance in range(count):
        span = clusters.spans[clusters.entrance_nodes[cluster, entrance]]
        _, column = _locate_entrance(clusters, cluster, entrance)
        span[column] = at
        for other in range(count):
            if _is_needed(entrance_costs, count, entrance, other) or _is_needed(entrance_costs, count, other, entrance):
                edge = clusters.edges[at]
                edge["cost"] = entrance_costs[entrance, other]
                edge["node"] = clusters.entrance_nodes[cluster, other]
                clusters.edge_bounds[at] = min(entrance_costs[entrance, other], entrance_costs[other, entrance])
                at += 1
        span[column + 1] = at


@helper
def _build(clusters: Clusters, graph: Graph, scratch: ClusterScratch, cluster: int) -> None:
    for entrance in range(clusters.count[cluster]):
        span = clusters.spans[clusters.entrance_nodes[cluster, entrance]]
        _, column = _locate_entrance(clusters, cluster, entrance)
        span[column] = NONE
        span[column + 1] = NONE
    clusters.count[cluster] = 0
    left, top = origin_of(clusters, cluster)
    local = scratch.search_graph.graph
    _copy_cluster(graph, local, left, top)
    for line in (0, SIDE):  # a side on the map's edge leads nowhere
        if 0 < top + line < clusters.down * SIDE:
            _add_side_entrances(clusters, cluster, local, local_cell(0, line), 1)
        if 0 < left + line < clusters.across * SIDE:
            _add_side_entrances(clusters, cluster, local, local_cell(line, 0), LOCAL_STRIDE)
    for entrance in range(clusters.count[cluster]):
        _store_directions(clusters, cluster, scratch, entrance)
    _add_edges(clusters, cluster, scratch.entrance_costs)


@kernel
def build(clusters: Clusters, graph: Graph, scratch: ClusterScratch, chosen: Ints) -> None:
    """Build these clusters, or build them again."""
    for cluster in chosen:
        _build(clusters, graph, scratch, cluster)


@kernel
def locate(clusters: Clusters, nodes: Ints, points: IntTable) -> None:
    for i in range(len(nodes)):
        points[i, 0], points[i, 1] = node_xy(clusters, nodes[i])
