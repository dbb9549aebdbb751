"""Writes what lies on the ground into a small picture of the map: worn paths, scorch marks and shadows.

The ground's shader reads the picture. Each channel is one thing, so none of them has to be redrawn for another.
"""

import math
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine.grid.graph import cell_at
from engine.kernels import NONE, Bools, Bundle, Bytes, IntTable, helper, inlined, kernel
from engine.sim.site import Site
from game.render.kernels.figures import FALLEN, FEET_BELOW_CELLS, Figures

TEXELS_PER_CELL = 2
WEAR, SCORCH, SHADOW, LIGHT = range(4)
"""The channels. The last is the meadow's own light and dark, which never changes."""
FLAT, STANDS, RAISED = range(3)
"""What a cell kind does to the light. Both others cast a shadow, but one that `STANDS` is a sprite on flat ground,
which a shadow can fall on."""
_BUILDING = -2
"""In `Traces.shown`, which otherwise holds a cell kind, or NONE before the first shadows are cast."""
_FULL = 255
_WEAR_PER_CELL_WALKED = 0.17
"""A unit that walks one cell wears away this share of the grass that is left. One of a horde wears far less."""
_MAX_STRIDE_CELLS = 1.5
_MIN_SCORCH_CELLS = 0.7
_MAX_SCORCH_CELLS = 6.0
_SCORCH_STRENGTH = 0.6

Texels: TypeAlias = Annotated[NDArray[np.uint8], np.uint8, 3]


class Traces(Bundle):
    texels: Texels
    """Indexed by row, column and channel. It is empty for a map that is too large to have traces."""
    first_tick: IntTable
    """By texel: the tick at which it was first worn or scorched, or 0."""
    shown: IntTable
    """By row and column of the map: what the shadows were cast for."""
    is_dirty: Bools
    """By row of the map: whether it has changed since it was last drawn."""
    tick: int = 0


@inlined
def _roughness(column: int, row: int) -> float:
    """Return a texel's own number from 0 to 1, which makes the edge of a mark ragged."""
    mixed = (column * 73_856_093 ^ row * 19_349_663) & 0xFFFFFF
    return ((mixed * 40_503 >> 12) & 255) / 255


@inlined
def _darken(traces: Traces, column: int, row: int, channel: int, share: float) -> None:
    """Take a texel a share of the way to its full value."""
    old = traces.texels[row, column, channel]
    new = int(old + min(share, 1.0) * (_FULL - old) + 0.5)
    if new != old:
        traces.texels[row, column, channel] = new
        traces.is_dirty[row // TEXELS_PER_CELL] = True
        if traces.first_tick[row, column] == 0:
            traces.first_tick[row, column] = traces.tick


@kernel
def trample(traces: Traces, figures: Figures, ticks: int) -> None:
    """Wear the plain ground under the figures, which have walked for `ticks` at their present speed."""
    rows, columns = traces.first_tick.shape
    for figure in range(figures.count):
        if figures.pose[figure] <= FALLEN:
            continue
        x, y = figures.x[figure], figures.y[figure]
        stride = ticks * (abs(x - figures.last_x[figure]) + abs(y - figures.last_y[figure]))
        column, row = int(x * TEXELS_PER_CELL), int((y + FEET_BELOW_CELLS / 2) * TEXELS_PER_CELL)
        is_on_map = 0 <= column < columns and 0 <= row < rows
        if is_on_map and traces.shown[row // TEXELS_PER_CELL, column // TEXELS_PER_CELL] == 0:
            share = (
                _WEAR_PER_CELL_WALKED
                * TEXELS_PER_CELL
                * min(stride, _MAX_STRIDE_CELLS)
                * min(figures.size[figure], 1.0) ** 5
            )
            _darken(traces, column, row, WEAR, share * (0.35 + 1.3 * _roughness(column, row)))


@helper
def scorch(traces: Traces, x: float, y: float, radius_cells: float) -> None:
    """Blacken the plain ground round a map position."""
    rows, columns = traces.first_tick.shape
    radius = TEXELS_PER_CELL * min(max(radius_cells, _MIN_SCORCH_CELLS), _MAX_SCORCH_CELLS)
    x *= TEXELS_PER_CELL
    y *= TEXELS_PER_CELL
    if not (0 <= x < columns and 0 <= y < rows):
        return
    for row in range(max(int(y - radius), 0), min(int(y + radius) + 1, rows)):
        for column in range(max(int(x - radius), 0), min(int(x + radius) + 1, columns)):
            depth = 1 - math.hypot(column + 0.5 - x, row + 0.5 - y) / radius
            if depth > 0 and traces.shown[row // TEXELS_PER_CELL, column // TEXELS_PER_CELL] == 0:
                _darken(
                    traces, column, row, SCORCH, _SCORCH_STRENGTH * math.sqrt(depth) * (0.3 + _roughness(column, row))
                )


@inlined
def _relief(traces: Traces, reliefs: Bytes, column: int, row: int) -> int:
    rows, columns = traces.first_tick.shape
    if not (0 <= column < columns and 0 <= row < rows):
        return FLAT
    shown = traces.shown[row // TEXELS_PER_CELL, column // TEXELS_PER_CELL]
    return STANDS if shown == _BUILDING else reliefs[max(shown, 0)]


@inlined
def _is_on_top(traces: Traces, reliefs: Bytes, column: int, row: int) -> bool:
    """Whether a texel is on a wood or a crag, and not on its side that faces away from the sun."""
    is_raised = True
    for corner in range(4):
        is_raised &= _relief(traces, reliefs, column + corner % 2, row + corner // 2) == RAISED
    return is_raised


@helper
def _shade_from(traces: Traces, reliefs: Bytes, x: int, y: int) -> None:
    """Redo the texels whose shadow depends on a cell. The sun is at the upper left, and a shadow is a texel long."""
    rows, columns = traces.first_tick.shape
    for row in range(max(TEXELS_PER_CELL * y - 1, 0), min(TEXELS_PER_CELL * (y + 1) + 1, rows)):
        traces.is_dirty[row // TEXELS_PER_CELL] = True
        for column in range(max(TEXELS_PER_CELL * x - 1, 0), min(TEXELS_PER_CELL * (x + 1) + 1, columns)):
            is_cast = _relief(traces, reliefs, column - 1, row - 1) != FLAT
            is_on_top = _is_on_top(traces, reliefs, column, row)
            traces.texels[row, column, SHADOW] = _FULL if is_cast and not is_on_top else 0


@kernel
def cast_shadows(traces: Traces, site: Site, reliefs: Bytes) -> None:
    """Follow the changes of the map. `reliefs` is by cell kind. A cell that changes loses its wear and scorch."""
    height, width = traces.shown.shape
    for y in range(height):
        for x in range(width):
            cell = cell_at(site.graph, x, y)
            shown = int(site.kind[cell]) if site.building_at[cell] == NONE else _BUILDING
            if shown == traces.shown[y, x]:
                continue
            traces.shown[y, x] = shown
            _shade_from(traces, reliefs, x, y)
            for row in range(TEXELS_PER_CELL * y, TEXELS_PER_CELL * (y + 1)):
                for column in range(TEXELS_PER_CELL * x, TEXELS_PER_CELL * (x + 1)):
                    traces.texels[row, column, WEAR] = 0
                    traces.texels[row, column, SCORCH] = 0
