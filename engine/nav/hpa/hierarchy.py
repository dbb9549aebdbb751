"""`Hierarchy`: keeps the clusters, the landmarks and the route cache in step with a map."""

import collections
import dataclasses
import itertools
import math
import threading
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from engine.grid.lattice import index_at, point_of
from engine.kernels import NONE, Ints, IntTable, ints
from engine.nav.hpa.clusters import (
    EDGE,
    LOCAL_STRIDE,
    MAX_ENTRANCES,
    NODES_PER_CLUSTER,
    SIDE,
    Clusters,
    ClusterScratch,
    build,
    locate,
)
from engine.nav.hpa.search import LANDMARKS, find_entrances, find_hpa_path, measure_from, new_hpa_query
from engine.nav.maps.map_state import MapState
from engine.nav.maps.regions import Regions
from engine.nav.path import Cell, Cells, Path
from engine.nav.search.dijkstra import new_search
from engine.nav.search.node_search import cost_of

CACHED_ROUTES = 256
_MAX_LANDMARK_UNITS = int(np.iinfo(np.uint16).max)
_SURVEY_UNITS_PER_STEP = 1024
"""The first measurement only sizes the map. It counts this finely, so that its rounding does not matter."""


@dataclasses.dataclass(frozen=True)
class Route:
    """A path planned only as far as its entrances. Each leg is worked out when you ask for it."""

    waypoints: Cells
    """The start, the entrances on the way, and the goal."""
    cost: float
    """The planned cost of the whole route, in cells of cost 1."""
    expanded: int = dataclasses.field(compare=False)
    """How many nodes or cells the search expanded."""
    _find_path: Callable[[Cell, Cell], Path | None] = dataclasses.field(repr=False, compare=False)

    def leg(self, index: int) -> Path | None:
        """The path from one waypoint to the next on the map as it is now, or None if an edit has cut it.

        Args:
            index: The waypoint to start from, from 0 to `len(waypoints) - 2`.

        Raises:
            IndexError: There is no such leg.
        """
        if not 0 <= index < len(self.waypoints) - 1:
            raise IndexError(f"this route's legs run from 0 to {len(self.waypoints) - 2}, so there is no leg {index}")
        return self._find_path(self.waypoints[index], self.waypoints[index + 1])


class Hierarchy:
    """The clusters of 16 × 16 cells behind `find_path(..., method="hpa")`. Get it from `NavGrid.hierarchy`.

    >>> from engine import NavGrid
    >>> route = NavGrid(np.ones((1, 40))).hierarchy.route((0, 0), (39, 0))
    >>> route.waypoints, route.leg(2).cost
    ([(0, 0), (16, 0), (32, 0), (39, 0)], 7.0)
    """

    def __init__(self, map_state: MapState, regions: Regions, find_path: Callable[[Cell, Cell], Path | None]) -> None:
        map_state.require_squares("HPA*")
        self._map = map_state
        self._regions = regions
        self._find_path = find_path
        self._clusters = _new_clusters(map_state.width, map_state.height)
        blank = MapState(map_state.layout, np.ones((SIDE + 1, SIDE + 1)), np.zeros((SIDE + 1, SIDE + 1)), None)
        self._cluster_scratch = ClusterScratch(
            blank.search_graph, new_search(blank.cell_count), np.empty((MAX_ENTRANCES, MAX_ENTRANCES))
        )
        self._query = new_hpa_query(self._clusters)
        self._lock = threading.RLock()
        self._routes: collections.OrderedDict[tuple[int, int], tuple[Cells, float]] = collections.OrderedDict()
        self._version: int | None = None
        self._work_until_landmarks = math.inf
        self.clusters_built = 0
        """How many times a cluster has been built, first builds included."""
        self.cache_hits = 0

    @property
    def boxes(self) -> IntTable:
        """A row (left, top, right, bottom) for each cluster, edges included. Neighbours share a line of cells."""
        map_state = self._map
        clusters = self._clusters
        origins = np.indices((clusters.down, clusters.across), np.int32)[::-1].reshape(2, -1).T * SIDE
        return np.hstack([origins, np.minimum(origins + SIDE, (map_state.width - 1, map_state.height - 1))])

    @property
    def entrances(self) -> Cells:
        """The cells at which paths cross from one cluster to the next."""
        self._sync()
        return Cells(self._points(self._nodes()))

    @property
    def edges(self) -> NDArray[np.int32]:
        """An array [edge, 2, 2] of the entrances (x, y) that each one-way edge of the abstract graph joins."""
        self._sync()
        first, end = self._clusters.spans.reshape(-1, 2).T
        owners = np.repeat(np.arange(len(first)), end - first)
        places = first[owners] + np.arange(len(owners)) - np.searchsorted(owners, owners)
        return np.stack([self._points(owners // 4), self._points(self._clusters.edges["node"][places])], axis=1)

    def route(self, start: Sequence[int], goal: Sequence[int]) -> Route | None:
        """Plan a path from entrance to entrance, without filling in its cells. Walls block it.

        Args:
            start: The cell (x, y) to start from.
            goal: The cell (x, y) to reach.

        Returns:
            The route, or None if there is no path.
        """
        map_state = self._map
        query = self._query
        ends = map_state.cell(start, "start"), map_state.cell(goal, "goal")
        if not self._regions.may_connect(*ends):
            return None
        first = point_of(map_state.lattice, ends[0])
        last = point_of(map_state.lattice, ends[1])
        if math.dist(first, last) > SIDE and not map_state.has_step_factors:
            with self._lock:
                self._sync()
                leg_cells = ints((LOCAL_STRIDE**2, 2))
                count = find_entrances(map_state.search_graph, self._clusters, query, *ends, leg_cells)
                self._work_until_landmarks -= query.nodes.expanded
                if count:
                    stops = dict.fromkeys([first, *Cells(self._points(query.nodes.chain[:count])), last])
                    cost = float(cost_of(query.nodes, len(self._clusters.spans)))
                    return Route(Cells(np.array(list(stops), np.int32)), cost, query.nodes.expanded, self._find_path)
        if (path := self._find_path(first, last)) is None:
            return None
        return Route(Cells(np.array([first, last], np.int32)), path.cost, path.expanded, self._find_path)

    def _path(self, start: int, goal: int, speed: float) -> Path | None:
        """A whole path between two passable cells."""
        map_state = self._map
        routes = self._routes
        with self._lock:
            if self._version != map_state.walking_edits.version or self._work_until_landmarks <= 0:
                self._sync()
            if cached := routes.get((start, goal)):
                routes.move_to_end((start, goal))
                self.cache_hits += 1
                return Path(cached[0], cached[1] / speed, [], speed)
            scratch = map_state.workspace.take()
            count, cost, expanded = find_hpa_path(
                scratch, map_state.search_graph, self._clusters, self._query, start, goal
            )
            cells = Cells(scratch.points[:count].copy())
            map_state.workspace.append(scratch)
            self._work_until_landmarks -= expanded
            if not count:
                return None
            routes[start, goal] = cells, cost
            if len(routes) > CACHED_ROUTES:
                routes.popitem(last=False)
        return Path(cells, cost / speed, [], speed, expanded)

    def _ready_for_batch(self, size: int) -> Clusters:
        """The clusters for searches that hold no lock. New landmarks do not reach this copy."""
        with self._lock:
            self._work_until_landmarks -= size * len(self._clusters.count)
            self._sync()
            return dataclasses.replace(self._clusters)

    def _sync(self) -> None:
        """Rebuild the clusters that edits have touched.

        Landmarks span the whole map and are expensive to place. After an edit, searches therefore run without them
        until they have done as much work as placing new ones would take. They give the same answers either way.
        """
        map_state = self._map
        clusters = self._clusters
        log = self._map.walking_edits
        with self._lock:
            if self._version != log.version:
                edited = log.since(self._version)
                chosen = np.array(sorted(self._clusters_touched_by(edited)), np.int32)
                self._cluster_scratch.search_graph.cheapest_step = map_state.search_graph.cheapest_step
                build(clusters, map_state.graph, self._cluster_scratch, chosen)
                self.clusters_built += len(chosen)
                self._routes.clear()
                self._version = log.version
                clusters.landmark_unit = 0.0
                self._work_until_landmarks = 0 if edited is None else LANDMARKS * int(clusters.count.sum()) / 2
            if self._work_until_landmarks <= 0:
                self._place_landmarks()
                self._work_until_landmarks = math.inf

    def _clusters_touched_by(self, edited: list[int] | None) -> set[int]:
        clusters = self._clusters
        if edited is None:
            return {row * clusters.pitch + column for row in range(clusters.down) for column in range(clusters.across)}
        touched = set()
        for cell, (dx, dy) in itertools.product(edited, ((0, 0), (1, 0), (0, 1), (1, 1))):
            x, y = point_of(self._map.lattice, cell)
            column, row = (x - dx) // SIDE, (y - dy) // SIDE
            if 0 <= column < clusters.across and 0 <= row < clusters.down:
                touched.add(row * clusters.pitch + column)
        return touched

    def _place_landmarks(self) -> None:
        """Spread landmarks over the region with the most entrances, each as far as possible from the earlier ones."""
        clusters = self._clusters
        nodes = self._nodes()
        if len(nodes) == 0:
            return
        regions = self._regions.exact()[index_at(self._map.lattice, *self._points(nodes).T)]
        distances = np.empty(len(clusters.spans))
        in_largest_region = regions == np.bincount(regions).argmax()
        cheapest_step = self._map.search_graph.cheapest_step
        survey_unit = cheapest_step / _SURVEY_UNITS_PER_STEP
        measure_from(clusters, self._query.nodes, int(nodes[in_largest_region][0]), survey_unit, distances)
        nodes = np.flatnonzero(distances < math.inf).astype(np.int32)
        longest = 2 * float(distances[nodes].max()) * survey_unit  # Any two nodes are joined by way of the first.
        unit = max(longest, cheapest_step) / _MAX_LANDMARK_UNITS
        if unit > SIDE * cheapest_step:  # Huge costs would round every ordinary edge to nothing.
            return
        landmarks = np.zeros_like(clusters.landmarks)
        to_nearest_landmark = distances[nodes]
        for i in range(LANDMARKS):
            measure_from(clusters, self._query.nodes, int(nodes[to_nearest_landmark.argmax()]), unit, distances)
            landmarks[nodes, i] = np.minimum(distances[nodes], _MAX_LANDMARK_UNITS)
            to_nearest_landmark = np.minimum(to_nearest_landmark, distances[nodes]) if i else distances[nodes]
        clusters.landmarks = landmarks
        clusters.landmark_unit = unit

    def _nodes(self) -> Ints:
        return np.flatnonzero(self._clusters.spans.max(axis=1) != NONE).astype(np.int32)

    def _points(self, nodes: NDArray[np.integer]) -> IntTable:
        points = ints((len(nodes), 2))
        locate(self._clusters, nodes.astype(np.int32), points)
        return points


def _new_clusters(width: int, height: int) -> Clusters:
    across = max(1, math.ceil((width - 1) / SIDE))
    down = max(1, math.ceil((height - 1) / SIDE))
    count = (across + 1) * (down + 1)
    return Clusters(
        count=ints(count),
        entrance_nodes=ints((count, MAX_ENTRANCES)),
        directions=np.zeros((count * MAX_ENTRANCES, LOCAL_STRIDE**2), np.uint8),
        edges=np.zeros(count * MAX_ENTRANCES * MAX_ENTRANCES, EDGE),
        edge_bounds=np.zeros(count * MAX_ENTRANCES * MAX_ENTRANCES, np.float32),
        spans=ints((count * NODES_PER_CLUSTER, 8), NONE),
        landmarks=np.zeros((count * NODES_PER_CLUSTER, LANDMARKS), np.uint16),
        across=across,
        down=down,
        pitch=across + 1,
        inverse_pitch=1 / (across + 1),
    )
