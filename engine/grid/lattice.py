"""Where the cells of a square or hex map lie in a padded, flat array, and in the plane.

Each row of hexes is stored half a cell farther left than the one above, so a direction is one constant offset and no
memory is spent on the slant. Flat-topped hexes are stored transposed, which makes them pointy. A *spot* (q, r) is a
cell's stored place: its column and row on squares, its axial coordinates on hexes.
"""

import math
from typing import Any

from engine.kernels import Bundle, Longs, inlined

HEX_ROW = math.sqrt(3) / 2
"""The distance between rows of hexes whose centres are 1 apart."""


class Lattice(Bundle):
    step_q: Longs
    step_r: Longs
    opposite: Longs
    """These three have an entry for each direction."""
    directions: int
    width: int
    height: int
    stride: int
    hexes: int
    even: int
    """1 if the map has hexes; 1 if its even rows are the ones pushed out. Else 0."""
    transposed: bool
    diagonal_extra: float
    """What it adds to a straight step to also move one cell sideways."""
    per_row: float
    """The inverse of the distance between two rows' starts, in half cells. It spares a division."""


@inlined
def _shift(lattice: Lattice, row: Any) -> Any:
    return ((row + lattice.even) >> 1) * lattice.hexes


@inlined
def spot_at(lattice: Lattice, x: Any, y: Any) -> tuple[Any, Any]:
    """The spot at map coordinates; from Python, also arrays of them."""
    column, row = (y, x) if lattice.transposed else (x, y)
    return column - _shift(lattice, row), row


@inlined
def point_at(lattice: Lattice, q: Any, r: Any) -> tuple[Any, Any]:
    """The map coordinates of a spot; from Python, also arrays of them."""
    column = q + _shift(lattice, r)
    return (r, column) if lattice.transposed else (column, r)


@inlined
def index_at(lattice: Lattice, x: Any, y: Any) -> Any:
    """The cell at map coordinates; from Python, also arrays of them."""
    q, r = spot_at(lattice, x, y)
    return (r + 1) * lattice.stride + q + 1


@inlined
def spot_of(lattice: Lattice, cell: int) -> tuple[int, int]:
    inner = cell - lattice.stride - 1
    row = int((2 * inner + lattice.even + 0.5) * lattice.per_row)
    return inner - row * lattice.stride, row


@inlined
def point_of(lattice: Lattice, cell: int) -> tuple[int, int]:
    """A cell's map coordinates."""
    q, r = spot_of(lattice, cell)
    return point_at(lattice, q, r)


@inlined
def open_distance(lattice: Lattice, dq: int, dr: int) -> float:
    """The length of the shortest walk between two spots this far apart, with nothing in the way."""
    longer = max(abs(dq), abs(dr))
    shorter = min(abs(dq), abs(dr))
    if lattice.hexes:
        return float(max(longer, abs(dq + dr)))
    return longer + lattice.diagonal_extra * shorter


@inlined
def plane_step(lattice: Lattice, dq: Any, dr: Any) -> tuple[Any, Any]:
    """The vector (x, y) between the centres of two spots this far apart."""
    along = dq + 0.5 * lattice.hexes * dr
    across = dr * (HEX_ROW if lattice.hexes else 1.0)
    return (across, along) if lattice.transposed else (along, across)


@inlined
def spot_under(lattice: Lattice, x: float, y: float) -> tuple[int, int]:
    """The spot whose cell holds a point of the plane, in which the centre of cell (0, 0) is (0.5, 0.5)."""
    if not lattice.hexes:
        return math.floor(x), math.floor(y)
    along, across = (y - 0.5, x - 0.5) if lattice.transposed else (x - 0.5, y - 0.5)
    r = across / HEX_ROW
    q = along - r / 2
    # Of the three cube coordinates, which add up to 0, the one that rounds worst follows from the others.
    whole_q, whole_r = math.floor(q + 0.5), math.floor(r + 0.5)
    whole_s = math.floor(0.5 - q - r)
    miss_q, miss_r = abs(whole_q - q), abs(whole_r - r)
    miss_s = abs(whole_s + q + r)
    if miss_q > miss_r and miss_q > miss_s:
        return -whole_r - whole_s, whole_r
    return whole_q, (-whole_q - whole_s if miss_r > miss_s else whole_r)
