"""The padded cost grid that every search reads.

A cell is an index into flat arrays with a blocked border one cell wide, so no search tests for the map's edge.
Index order is row-major order.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.grid.kinds import BLOCKED, PASSABLE
from engine.grid.neighbours import DIRECTIONS, Neighbours, square_neighbours
from engine.kernels import NONE, Bundle, Bytes, Floats, helper, inlined, kernel


class Graph(Bundle):
    access: Bytes
    """PASSABLE, BREAKABLE or BLOCKED."""
    cost: Floats
    """Multiplies the length of a step into the cell."""
    hp: Floats
    """The hit points that a breakable cell has left."""
    moves: Bytes
    """Bit k is set if the step in direction k leads to a cell that is not blocked and cuts no corner."""
    neighbours: Neighbours
    width: int
    height: int
    stride: int


def pad(values: NDArray[Any], border: float, dtype: Any) -> NDArray[Any]:
    """A flat copy of an array [y, x], indexed by cell."""
    padded = np.full((values.shape[0] + 2, values.shape[1] + 2), border, dtype)
    padded[1:-1, 1:-1] = values
    return padded.ravel()


def unpad(graph: Graph, values: NDArray[Any]) -> NDArray[Any]:
    """A view [y, x] of an array indexed by cell."""
    return values.reshape(graph.height + 2, graph.stride)[1:-1, 1:-1]


def new_graph(access: NDArray[Any], cost: NDArray[Any], hp: NDArray[Any]) -> Graph:
    """A square graph from three arrays [y, x]."""
    height, width = access.shape
    graph = Graph(
        access=pad(access, BLOCKED, np.uint8),
        cost=pad(cost, 1.0, np.float64),
        hp=pad(hp, 0.0, np.float64),
        moves=np.zeros((height + 2) * (width + 2), np.uint8),
        neighbours=square_neighbours(width + 2),
        width=width,
        height=height,
        stride=width + 2,
    )
    _fill_moves(graph)
    return graph


@inlined
def cell_at(graph: Graph, x: Any, y: Any) -> Any:
    """The cell at map coordinates; from Python, also arrays of them."""
    return (y + 1) * graph.stride + x + 1


@inlined
def xy_of(graph: Graph, cell: Any) -> tuple[Any, Any]:
    """A cell's map coordinates; from Python, also those of an array of cells."""
    row = cell // graph.stride
    return cell - row * graph.stride - 1, row - 1


@inlined
def on_map(graph: Graph, x: int, y: int) -> bool:
    return 0 <= x < graph.width and 0 <= y < graph.height


@inlined
def can_move(graph: Graph, cell: int, direction: int) -> bool:
    return (graph.moves[cell] >> direction) & 1 != 0


@inlined
def direction_to(graph: Graph, cell: int, other: int) -> int:
    """The direction from a cell to its neighbour, or NONE if they are not neighbours."""
    for k in range(DIRECTIONS):
        if cell + graph.neighbours.offset[k] == other:
            return k
    return NONE


@inlined
def can_step(graph: Graph, cell: int, other: int) -> bool:
    """Whether a unit may step from one cell to the other as the map stands."""
    k = direction_to(graph, cell, other)
    return k != NONE and can_move(graph, cell, k) and graph.access[other] == PASSABLE


@inlined
def step_length(graph: Graph, cell: int, other: int) -> float:
    """The length of the step between two neighbours."""
    return graph.neighbours.length[direction_to(graph, cell, other)]


@inlined
def legal_moves(graph: Graph, cell: int) -> int:
    """The bit mask for `graph.moves[cell]`. It has no branches, which a random map would mispredict."""
    moves = 0
    for k in range(DIRECTIONS):
        offset = graph.neighbours.offset[k]
        flank = graph.neighbours.flank[k]
        left = graph.access[cell + flank]
        right = graph.access[cell + offset - flank]
        clear = (flank == 0) | ((left == PASSABLE) & (right == PASSABLE))
        moves |= int(clear & (offset != 0) & (graph.access[cell + offset] != BLOCKED)) << k
    return moves


@kernel
def _fill_moves(graph: Graph) -> None:
    for y in range(graph.height):
        for x in range(graph.width):
            cell = cell_at(graph, x, y)
            graph.moves[cell] = legal_moves(graph, cell)


@helper
def set_access(graph: Graph, cell: int, access: int) -> None:
    """Change whether a cell can be entered, and update the legal moves of its neighbours."""
    graph.access[cell] = access
    for k in range(DIRECTIONS):
        neighbour = cell + graph.neighbours.offset[k]
        x, y = xy_of(graph, neighbour)
        if on_map(graph, x, y):
            graph.moves[neighbour] = legal_moves(graph, neighbour)


@helper
def set_cell(graph: Graph, cell: int, access: int, cost: float, hp: float) -> None:
    """Change all that there is to one cell."""
    graph.cost[cell] = cost
    graph.hp[cell] = hp
    set_access(graph, cell, access)
