"""Where the cells of a square or hex map lie in a padded, flat array, and in the plane.

Each row of hexes is stored half a cell farther left than the one above, so a direction is one constant offset and no
memory is spent on the slant. Flat-topped hexes are stored transposed, which makes them pointy. A cell's *axial*
coordinates (q, r) say where it is stored. On squares they are simply its column and row.
"""

import math
from typing import Any

from engine.kernels import Bundle, Longs, inlined

HEX_ROW_SPACING = math.sqrt(3) / 2
"""The distance between rows of hexes whose centres are 1 apart."""


class Lattice(Bundle):
    step_q: Longs
    step_r: Longs
    opposite: Longs
    """For each direction: its step in q, its step in r, and the direction that leads back."""
    directions: int
    width: int
    height: int
    stride: int
    is_hex: int
    """1 on hexes and 0 on squares. It is a number so that index arithmetic can multiply by it and need no branch."""
    even: int
    """1 if the even rows of hexes are the shifted ones, else 0."""
    transposed: bool
    diagonal_extra: float
    """How much longer a step gets when it also moves one cell sideways."""
    inverse_row_pitch: float
    """One over the distance between the starts of two rows, in half cells. Multiplying by it avoids a division."""


@inlined
def _row_shift(lattice: Lattice, row: Any) -> Any:
    return ((row + lattice.even) >> 1) * lattice.is_hex


@inlined
def axial_from_xy(lattice: Lattice, x: Any, y: Any) -> tuple[Any, Any]:
    """Convert map coordinates to axial ones. From Python it also takes arrays."""
    column, row = (y, x) if lattice.transposed else (x, y)
    return column - _row_shift(lattice, row), row


@inlined
def xy_from_axial(lattice: Lattice, q: Any, r: Any) -> tuple[Any, Any]:
    """Convert axial coordinates to map ones. From Python it also takes arrays."""
    column = q + _row_shift(lattice, r)
    return (r, column) if lattice.transposed else (column, r)


@inlined
def index_at(lattice: Lattice, x: Any, y: Any) -> Any:
    """The index of the cell at map coordinates. From Python it also takes arrays."""
    q, r = axial_from_xy(lattice, x, y)
    return (r + 1) * lattice.stride + q + 1


@inlined
def axial_of(lattice: Lattice, cell: int) -> tuple[int, int]:
    inner = cell - lattice.stride - 1
    row = int((2 * inner + lattice.even + 0.5) * lattice.inverse_row_pitch)
    return inner - row * lattice.stride, row


@inlined
def point_of(lattice: Lattice, cell: int) -> tuple[int, int]:
    """A cell's map coordinates."""
    q, r = axial_of(lattice, cell)
    return xy_from_axial(lattice, q, r)


@inlined
def grid_distance(lattice: Lattice, dq: int, dr: int) -> float:
    """The length of the shortest walk over an axial offset, with nothing in the way."""
    longer = max(abs(dq), abs(dr))
    shorter = min(abs(dq), abs(dr))
    if lattice.is_hex:
        return float(max(longer, abs(dq + dr)))
    return longer + lattice.diagonal_extra * shorter


@inlined
def world_offset(lattice: Lattice, dq: Any, dr: Any) -> tuple[Any, Any]:
    """Convert an axial offset to a vector (x, y) in the world."""
    along = dq + 0.5 * lattice.is_hex * dr
    across = dr * (HEX_ROW_SPACING if lattice.is_hex else 1.0)
    return (across, along) if lattice.transposed else (along, across)


@inlined
def axial_under(lattice: Lattice, x: float, y: float) -> tuple[int, int]:
    """The axial coordinates of the cell that holds a world point. Cell (0, 0) is centred on (0.5, 0.5)."""
    if not lattice.is_hex:
        return math.floor(x), math.floor(y)
    along, across = (y - 0.5, x - 0.5) if lattice.transposed else (x - 0.5, y - 0.5)
    r = across / HEX_ROW_SPACING
    q = along - r / 2
    # Of the three cube coordinates, which add up to 0, the one that rounds worst follows from the others.
    round_q, round_r = math.floor(q + 0.5), math.floor(r + 0.5)
    round_s = math.floor(0.5 - q - r)
    error_q, error_r = abs(round_q - q), abs(round_r - r)
    error_s = abs(round_s + q + r)
    if error_q > error_r and error_q > error_s:
        return -round_r - round_s, round_r
    if error_r > error_s:
        return round_q, -round_q - round_s
    return round_q, round_r
