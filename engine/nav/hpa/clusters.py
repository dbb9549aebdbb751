"""The clusters, their entrances, and the ways between them.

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
SEATS = 32
"""The most entrances of a cluster: four corners and seven on each side."""
NODES_A_CLUSTER = 2 * SIDE
"""A node's number says where it is: on its cluster's top line, or after those on its left line."""
ARRIVED = 8
NO_WAY = 9
_NARROW = 4
_WIDE = 10
"""An opening up to _NARROW cells has one entrance. A larger one has its two ends, and above _WIDE its middle too."""

EDGE = np.dtype([("cost", "f4"), ("node", "i4")], align=True)
Edges: TypeAlias = Annotated[NDArray[np.void], EDGE, 1]


class Clusters(Bundle):
    count: Ints
    members: IntTable
    """[cluster, seat]: the nodes of its entrances."""
    ways: Annotated[NDArray[np.uint8], np.uint8, 2]
    """[cluster * SEATS + seat, local cell]: a direction, ARRIVED or NO_WAY."""
    edges: Edges
    """SEATS * SEATS for each cluster, packed at the front."""
    spans: IntTable
    """[node]: its first edge and the end of its edges in each of four clusters, or two NONEs. See `cluster_beside`."""
    landmarks: Annotated[NDArray[np.int16], np.int16, 2]
    """[node, landmark]: the distance between them, in `landmark_unit`s."""
    across: int
    down: int
    pitch: int
    """Clusters are numbered in rows of `across + 1`. The spare column and row only hold nodes' numbers."""
    per_pitch: float
    landmark_unit: float = 0.0
    """0 while the landmarks are out of date."""


class Yard(Bundle):
    """Where one cluster is built."""

    board: SearchGraph
    search: Search
    between: FloatTable
    """[from seat, to seat]"""


@inlined
def node_at(clusters: Clusters, x: int, y: int) -> int:
    place = x & (SIDE - 1) if y & (SIDE - 1) == 0 else SIDE + (y & (SIDE - 1))
    return ((y >> SHIFT) * clusters.pitch + (x >> SHIFT)) * NODES_A_CLUSTER + place


@inlined
def origin_of(clusters: Clusters, cluster: int) -> tuple[int, int]:
    row = int((cluster + 0.5) * clusters.per_pitch)
    return (cluster - row * clusters.pitch) << SHIFT, row << SHIFT


@inlined
def place_of(clusters: Clusters, node: int) -> tuple[int, int]:
    left, top = origin_of(clusters, node >> (SHIFT + 1))
    place = node & (NODES_A_CLUSTER - 1)
    return left + place * (place < SIDE), top + max(place - SIDE, 0)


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
def seat_of(clusters: Clusters, cluster: int, node: int) -> int:
    for seat in range(clusters.count[cluster]):
        if clusters.members[cluster, seat] == node:
            return seat
    return NONE


@helper
def _member_at(clusters: Clusters, cluster: int, seat: int) -> tuple[int, int]:
    """An entrance's local cell, and where in its row of `spans` this cluster stands."""
    x, y = place_of(clusters, clusters.members[cluster, seat])
    left, top = origin_of(clusters, cluster)
    return local_cell(x - left, y - top), 2 * (x - left == SIDE) + 4 * (y - top == SIDE)


@helper
def _copy_in(graph: Graph, local: Graph, left: int, top: int) -> None:
    for y in range(SIDE + 1):
        for x in range(SIDE + 1):
            cell = cell_at(graph, min(left + x, graph.width), min(top + y, graph.height))
            local.access[local_cell(x, y)] = PASSABLE if graph.access[cell] == PASSABLE else BLOCKED
            local.cost[local_cell(x, y)] = graph.cost[cell]
    for y in range(SIDE + 1):
        for x in range(SIDE + 1):
            local.moves[local_cell(x, y)] = legal_moves(local, local_cell(x, y))


@helper
def _admit(clusters: Clusters, cluster: int, cell: int) -> None:
    left, top = origin_of(clusters, cluster)
    node = node_at(clusters, left + cell % LOCAL_STRIDE - 1, top + cell // LOCAL_STRIDE - 1)
    if seat_of(clusters, cluster, node) == NONE:
        clusters.members[cluster, clusters.count[cluster]] = node
        clusters.count[cluster] += 1


@helper
def _best_middle(local: Graph, first: int, along: int, length: int) -> int:
    """An opening's cheapest cell, such as a road; of equals, the nearest to its middle."""
    best = length // 2
    for i in range(length):
        cost = local.cost[first + i * along]
        least = local.cost[first + best * along]
        if cost < least or (cost == least and abs(i - length // 2) < abs(best - length // 2)):
            best = i
    return first + best * along


@helper
def _admit_side(clusters: Clusters, cluster: int, local: Graph, corner: int, along: int) -> None:
    """Choose a side's entrances. The choice rests on that line alone, so both its clusters make the same one."""
    length = 0
    for i in range(SIDE + 2):  # the last is padding, which ends any opening
        if local.access[corner + i * along] == PASSABLE:
            length += 1
        elif length > 0:
            first = corner + (i - length) * along
            at_start = i == length
            at_end = i == SIDE + 1
            if length > _NARROW or at_start:
                _admit(clusters, cluster, first)
            if length > _NARROW or at_end:
                _admit(clusters, cluster, first + (length - 1) * along)
            if length > _WIDE or (length <= _NARROW and not (at_start or at_end)):
                _admit(clusters, cluster, _best_middle(local, first, along, length))
            length = 0


@helper
def _find_ways(clusters: Clusters, cluster: int, yard: Yard, seat: int) -> None:
    search = yard.search
    local = yard.board.graph
    way = clusters.ways[cluster * SEATS + seat]
    entrance, _ = _member_at(clusters, cluster, seat)
    begin(search, yard.board.cheapest_step)
    seed(search, entrance, 0.0)
    settle_all(search, local, walls_blocked())
    for cell in range(len(way)):
        k = best_step(yard.board, walls_blocked(), search.costs, cell)[0] if search.costs[cell] < math.inf else NONE
        way[cell] = NO_WAY if k == NONE else k
    way[entrance] = ARRIVED
    for other in range(clusters.count[cluster]):
        yard.between[other, seat] = search.costs[_member_at(clusters, cluster, other)[0]]


@helper
def _is_needed(between: FloatTable, count: int, start: int, end: int) -> bool:
    """Whether an edge exists and is more than two shorter ones in a row."""
    direct = between[start, end]
    for middle in range(count):
        first = between[start, middle]
        second = between[middle, end]
        if max(first, second) < direct * (1 - 1e-6) and first + second <= direct * (1 + 1e-9):
            return False
    return 0 < direct < math.inf


@helper
def _join(clusters: Clusters, cluster: int, between: FloatTable) -> None:
    count = clusters.count[cluster]
    at = cluster * SEATS * SEATS
    for seat in range(count):
        span = clusters.spans[clusters.members[cluster, seat]]
        _, column = _member_at(clusters, cluster, seat)
        span[column] = at
        for other in range(count):
            if _is_needed(between, count, seat, other):
                edge = clusters.edges[at]
                edge["cost"] = between[seat, other]
                edge["node"] = clusters.members[cluster, other]
                at += 1
        span[column + 1] = at


@helper
def _build(clusters: Clusters, graph: Graph, yard: Yard, cluster: int) -> None:
    for seat in range(clusters.count[cluster]):
        span = clusters.spans[clusters.members[cluster, seat]]
        _, column = _member_at(clusters, cluster, seat)
        span[column] = span[column + 1] = NONE
    clusters.count[cluster] = 0
    left, top = origin_of(clusters, cluster)
    local = yard.board.graph
    _copy_in(graph, local, left, top)
    for line in (0, SIDE):  # a side on the map's edge leads nowhere
        if 0 < top + line < clusters.down * SIDE:
            _admit_side(clusters, cluster, local, local_cell(0, line), 1)
        if 0 < left + line < clusters.across * SIDE:
            _admit_side(clusters, cluster, local, local_cell(line, 0), LOCAL_STRIDE)
    for seat in range(clusters.count[cluster]):
        _find_ways(clusters, cluster, yard, seat)
    _join(clusters, cluster, yard.between)


@kernel
def build(clusters: Clusters, graph: Graph, yard: Yard, chosen: Ints) -> None:
    """Build these clusters, or build them again."""
    for cluster in chosen:
        _build(clusters, graph, yard, cluster)


@kernel
def locate(clusters: Clusters, nodes: Ints, points: IntTable) -> None:
    for i in range(len(nodes)):
        points[i, 0], points[i, 1] = place_of(clusters, nodes[i])
