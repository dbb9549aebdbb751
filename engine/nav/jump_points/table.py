"""The jump table: how far each cell's rays run before they meet a jump point or an obstacle.

A jump point is a cell at which an obstacle forces a turn. Only rays are stored, and not sweeps, so an edit changes no
more than the three rows and three columns that pass it.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from engine.grid.graph import Graph
from engine.grid.kinds import PASSABLE
from engine.grid.neighbours import DIRECTIONS
from engine.kernels import Bundle, Bytes, Ints, helper, inlined, kernel, unsigned
from engine.nav.locks import Lock
from engine.nav.maps.map_state import MapState
from engine.nav.search.canonical_ordering import MASKS, RAY_COLUMNS, Ordering

MAX_JUMP = int(np.iinfo(np.int16).max)
"""A longer ray is cut by an extra jump point, so that its length fits the table."""
_MAX_JUMP_POINT_SHARE = 0.2
"""Where more of the open cells than this are jump points, jumps are so short that A* is quicker. On squares,
that is about one block in sixteen cells, scattered at random.
"""


class JumpTable(Bundle):
    ordering: Ordering
    open_neighbours: Bytes
    """For each passable cell, a bit for each neighbour that is passable. It is 0 for any other cell."""
    jumps: Annotated[NDArray[np.int16], np.int16, 1]
    """See `jump_from`."""
    open_count: int = 0
    """How many cells have an open neighbour."""
    jump_point_count: int = 0
    is_cluttered: bool = False


@inlined
def successors_of(table: JumpTable, cell: int, arrival: int) -> int:
    """A bit for each move that is worth trying at a cell that was entered in this direction."""
    return 0 | table.ordering.successors[unsigned(arrival * MASKS + table.open_neighbours[unsigned(cell)])]


@inlined
def _place_of(cell: int, ray: int) -> int:
    return cell * RAY_COLUMNS + (ray & (RAY_COLUMNS - 1))


@inlined
def jump_from(table: JumpTable, cell: int, ray: int) -> int:
    """The steps along a ray to the next jump point. If there is none, minus the steps that can be taken."""
    return 0 + table.jumps[unsigned(_place_of(cell, ray))]


class JumpTableCache:
    """Builds a map's jump table when it is first needed, and keeps it in step with the edits."""

    def __init__(self, map_state: MapState) -> None:
        self._map = map_state
        self._table: JumpTable | None = None
        self._version: int | None = None
        self._lock = Lock()

    def __reduce__(self) -> tuple[object, tuple[MapState]]:
        return JumpTableCache, (self._map,)

    def table_for(self, dps: float) -> JumpTable | None:
        """The table, or None if the ground is not uniform to a unit with this `dps` on the map as it is now."""
        map_state = self._map
        if not map_state.has_uniform_ground or (dps and map_state.has_walls):
            return None
        if self._version != map_state.walking_edits.version:
            self._sync()
        return self._table

    def _sync(self) -> None:
        map_state = self._map
        log = map_state.walking_edits
        with self._lock:
            edited = log.since(self._version)
            if edited is None or self._table is None:
                self._table = new_table(map_state.search_graph.ordering, map_state.cell_count)
                _build(self._table, map_state.graph)
            else:
                _apply_edits(self._table, map_state.graph, np.array(edited, np.int32))
            self._table.is_cluttered = self._table.jump_point_count > _MAX_JUMP_POINT_SHARE * self._table.open_count
            self._version = log.version


def new_table(ordering: Ordering, cell_count: int) -> JumpTable:
    return JumpTable(ordering, np.zeros(cell_count, np.uint8), np.zeros(cell_count * RAY_COLUMNS, np.int16))


@inlined
def _neighbour_offset(table: JumpTable, graph: Graph, k: int) -> int:
    return table.ordering.neighbour_r[k] * graph.stride + table.ordering.neighbour_q[k]


@helper
def _find_open_neighbours(table: JumpTable, graph: Graph, first: int, end: int) -> None:
    """Fill in `open_neighbours` for a run of cells. It goes one direction at a time, so that the loop is vectorised."""
    table.open_neighbours[first:end] = 0
    for k in range(DIRECTIONS):
        offset = _neighbour_offset(table, graph, k)
        for cell in range(max(first, -offset), min(end, len(graph.access) - offset)):
            is_open = (graph.access[unsigned(cell)] == PASSABLE) & (graph.access[unsigned(cell + offset)] == PASSABLE)
            table.open_neighbours[unsigned(cell)] |= is_open << k


@inlined
def _is_jump_point(table: JumpTable, cell: int, ray: int) -> bool:
    return successors_of(table, cell, ray) & ~(1 << ray) != 0


@helper
def _count_cells(table: JumpTable, first: int, end: int, change: int) -> None:
    """Add a run of cells to the table's counts, or with a change of -1 take them off."""
    open_count = 0
    jump_point_count = 0
    for cell in range(first, end):
        mask = table.open_neighbours[unsigned(cell)]
        open_count += mask != 0
        jump_point_count += table.ordering.forces_a_turn[mask]
    table.open_count += change * open_count
    table.jump_point_count += change * jump_point_count


@inlined
def _measure_jump(table: JumpTable, graph: Graph, cell: int, ray: int) -> int:
    """A passable cell's jump, from that of the next cell along the ray."""
    ahead = cell + graph.neighbours.offset[unsigned(ray)]
    if graph.access[unsigned(ahead)] != PASSABLE:
        return 0
    onward = jump_from(table, ahead, ray)
    if _is_jump_point(table, ahead, ray) or abs(onward) == MAX_JUMP:
        return 1
    return onward + 1 if onward > 0 else onward - 1


@kernel
def _build(table: JumpTable, graph: Graph) -> None:
    cell_count = len(graph.access)
    _find_open_neighbours(table, graph, 0, cell_count)
    _count_cells(table, 0, cell_count, 1)
    for ray in range(DIRECTIONS):
        if table.ordering.rays >> ray & 1:
            runs_forward = graph.neighbours.offset[ray] > 0
            for i in range(cell_count):
                cell = cell_count - 1 - i if runs_forward else i
                if graph.access[unsigned(cell)] == PASSABLE:
                    table.jumps[unsigned(_place_of(cell, ray))] = _measure_jump(table, graph, cell, ray)


@helper
def _remeasure_behind(table: JumpTable, graph: Graph, changed: int, ray: int) -> None:
    """Measure the jumps of a cell and of those behind it, until one is as it was."""
    cell = changed
    while graph.access[cell] == PASSABLE:
        jump = _measure_jump(table, graph, cell, ray)
        # The first cell may have become a jump point, or stopped being one, and still have the same jump itself.
        if cell != changed and jump == jump_from(table, cell, ray):
            break
        table.jumps[_place_of(cell, ray)] = jump
        cell -= graph.neighbours.offset[ray]


@kernel
def _apply_edits(table: JumpTable, graph: Graph, edited: Ints) -> None:
    for centre in edited:
        for row in range(-1, 2):
            first = max(centre + row * graph.stride - 1, 0)
            end = min(first + 3, len(graph.access))
            _count_cells(table, first, end, -1)
            _find_open_neighbours(table, graph, first, end)
            _count_cells(table, first, end, 1)
    for centre in edited:
        for k in range(DIRECTIONS + 1):
            cell = centre + (_neighbour_offset(table, graph, k) if k < DIRECTIONS else 0)
            for ray in range(DIRECTIONS):
                if table.ordering.rays >> ray & 1:
                    _remeasure_behind(table, graph, cell, ray)
