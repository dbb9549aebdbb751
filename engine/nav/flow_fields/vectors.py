"""Flow vectors: a bearing for a unit anywhere in a cell, freer than the grid's directions and as safe."""

import math

from engine.grid.kinds import PASSABLE
from engine.grid.lattice import index_at, open_distance, plane_step, point_at, spot_of, spot_under
from engine.kernels import NONE, Bundle, Floats, FloatTable, Ints, helper, inlined, kernel
from engine.nav.flow_fields.kernels import best_step
from engine.nav.maps.search_graph import SearchGraph, price_of_step
from engine.nav.pricing import Pricing, priced_in_seconds

_SLACK = 1e-9
_LEAST_AGREEMENT = 0.5
"""The cosine between a blend and the next step below which the blend's parts have cancelled, as at a fork."""
KNOWN_COLUMNS = 4
_X, _Y, _BEST, _UPDATE = range(KNOWN_COLUMNS)


class Flow(Bundle):
    """A field as the vectors read it."""

    board: SearchGraph
    costs: Floats
    goals: Ints
    owners: Ints
    """Each cell's place in `goals`; empty if there is only one."""
    known: FloatTable
    """A row a cell, worked out when a unit first stands there. Its columns are `_X` to `_UPDATE`."""
    speed: float
    dps: float
    update: int = 0
    """Counts from 1 the times that the field was computed or repaired. A row from another is stale."""


@inlined
def _unit(x: float, y: float) -> tuple[float, float]:
    length = math.sqrt(x * x + y * y)
    return (x / length, y / length) if length > _SLACK else (0.0, 0.0)


@inlined
def _step(board: SearchGraph, direction: int) -> tuple[float, float]:
    return plane_step(board.lattice, board.lattice.step_q[direction], board.lattice.step_r[direction])


@helper
def _bearing(flow: Flow, pricing: Pricing, cell: int) -> tuple[float, float]:
    """Straight at the goal if nothing delays the walk there. Else each step down, weighted by what it saves."""
    board = flow.board
    lattice = flow.board.lattice
    here = flow.costs[cell]
    goal = flow.goals[flow.owners[cell] if len(flow.owners) else 0]
    q, r = spot_of(lattice, cell)
    goal_q, goal_r = spot_of(lattice, goal)
    if abs(here - open_distance(lattice, goal_q - q, goal_r - r) * board.graph.cost[cell]) <= here * _SLACK:
        x, y = plane_step(lattice, goal_q - q, goal_r - r)
        return _unit(x, y)
    x = y = 0.0
    for k in range(lattice.directions):
        saving = here - flow.costs[cell + board.graph.neighbours.offset[k]]
        if saving > 0:
            weight = (saving / price_of_step(board, pricing, cell, k)) ** 2 / board.graph.neighbours.length[k]
            dx, dy = _step(board, k)
            x, y = x + weight * dx, y + weight * dy
    return _unit(x, y)


@helper
def _is_safe(flow: Flow, pricing: Pricing, cell: int, best: int, x: float, y: float) -> bool:
    """Whether each cell that this bearing can lead into is open, no farther from the goal, and on no dearer ground."""
    board = flow.board
    graph = flow.board.graph
    dearest = max(graph.cost[cell], graph.cost[cell + graph.neighbours.offset[best]])
    for k in range(board.lattice.directions):
        dx, dy = _step(board, k)
        neighbour = cell + graph.neighbours.offset[k]
        ahead = min(x * dx, y * dy) if graph.neighbours.flank[k] else x * dx + y * dy
        if ahead > _SLACK and not (
            graph.access[neighbour] == PASSABLE
            and graph.cost[neighbour] <= dearest
            and flow.costs[neighbour] <= flow.costs[cell] * (1 + _SLACK)
            and price_of_step(board, pricing, cell, k) < math.inf
        ):
            return False
    return True


@helper
def _learn(flow: Flow, pricing: Pricing, cell: int) -> None:
    """Note a cell's best step, and its bearing if that is safe from anywhere in it; else (0, 0)."""
    board = flow.board
    k, _ = best_step(flow.board, pricing, flow.costs, cell)
    x = y = 0.0
    if k != NONE and flow.costs[cell] < math.inf and (len(flow.owners) == 0 or flow.owners[cell] != NONE):
        x, y = _bearing(flow, pricing, cell)
        step_x, step_y = _step(board, k)
        agreement = (x * step_x + y * step_y) / board.graph.neighbours.length[k]
        if not (agreement >= _LEAST_AGREEMENT and _is_safe(flow, pricing, cell, k, x, y)):
            x = y = 0.0
    flow.known[cell, _X] = x
    flow.known[cell, _Y] = y
    flow.known[cell, _BEST] = k
    flow.known[cell, _UPDATE] = flow.update


@inlined
def _vector(flow: Flow, pricing: Pricing, cell: int, off_x: float, off_y: float) -> tuple[float, float]:
    """The vector for a unit this far from a cell's centre."""
    if flow.known[cell, _UPDATE] != flow.update:
        _learn(flow, pricing, cell)
    board = flow.board
    x, y = flow.known[cell, _X], flow.known[cell, _Y]
    k = int(flow.known[cell, _BEST])
    if x or y or k == NONE:
        return x, y
    step_x, step_y = _step(board, k)
    # A diagonal is taken through the very corner, so that the unit strays into neither flank.
    share = 0.5 if board.graph.neighbours.flank[k] else 1.0
    x, y = _unit(share * step_x - off_x, share * step_y - off_y)
    return (x, y) if x or y else _unit(step_x, step_y)


@kernel
def find_vectors(flow: Flow, positions: FloatTable, spacing: float, vectors: FloatTable) -> None:
    lattice = flow.board.lattice
    pricing = priced_in_seconds(flow.speed, flow.dps)
    for i in range(len(positions)):
        x, y = positions[i, 0] / spacing, positions[i, 1] / spacing
        vectors[i, 0] = vectors[i, 1] = 0.0
        if -1 < x < lattice.width + 1 and -1 < y < lattice.height + 1:
            q, r = spot_under(lattice, x, y)
            column, row = point_at(lattice, q, r)
            centre_x, centre_y = plane_step(lattice, q, r)
            if 0 <= column < lattice.width and 0 <= row < lattice.height:
                cell = index_at(lattice, column, row)
                vectors[i, 0], vectors[i, 1] = _vector(flow, pricing, cell, x - centre_x - 0.5, y - centre_y - 0.5)
