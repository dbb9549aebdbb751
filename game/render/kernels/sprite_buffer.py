"""A sheet of sprites that kernels write on, what they draw with, and the simplest shapes."""

import math
from collections.abc import Callable
from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine.kernels import Bundle, Floats, Ints, Longs, helper, inlined

COLUMNS = 7
UNTINTED = 0xFFFFFFFF

Rows: TypeAlias = Annotated[NDArray[np.float32], np.float32, 2]
_Bits: TypeAlias = Annotated[NDArray[np.uint32], np.uint32, 2]


class Sheet(Bundle):
    rows: Rows
    bits: _Bits
    """The same memory, for the tints."""
    count: int = 0
    """It goes on counting when the sheet is full."""

    def written(self, write: Callable[..., None], *arguments: Any) -> Rows:
        """The sprites of `write(sheet, *arguments)`, good until the next call. It runs twice if they need more room."""
        self.count = 0
        write(self, *arguments)
        if (count := self.count) > len(self.rows):
            self.rows = np.empty((2 * count, COLUMNS), np.float32)
            self.bits = self.rows.view(np.uint32)
            return self.written(write, *arguments)
        return self.rows[:count]


def new_sheet(capacity: int = 256) -> Sheet:
    rows = np.empty((capacity, COLUMNS), np.float32)
    return Sheet(rows, rows.view(np.uint32))


class Art(Bundle):
    """Atlas frames, then tints, then measures."""

    cracks: Ints
    solid: int
    stroke: int
    ring: int
    dot: int
    cross: int
    diamond: int
    shadow: int
    spark: int
    dust: int
    barrel: int
    flash: int
    skull: int
    grave: int

    groups: Longs
    no_group: int
    ink: int
    cream: int
    good: int
    warning: int
    bad: int
    walking: int
    breaking: int
    fire: int
    iron: int
    sparkle: int
    dusty: int

    stage_shares: Floats
    unit_cells: float
    feet_share: float
    shadow_width: float
    shadow_height: float


class View(Bundle):
    """The cells in sight with a margin, and the moment that is drawn."""

    left: int = 0
    top: int = 0
    right: int = 0
    bottom: int = 0
    zoom: float = 1.0
    blend: float = 1.0
    """How far between the last two ticks."""
    seconds: float = 0.0
    by_group: bool = False
    """Whether units that are too small to make out are drawn as dots in their groups' colours."""


@inlined
def in_sight(view: View, x: float, y: float) -> bool:
    return view.left <= x <= view.right and view.top <= y <= view.bottom


@inlined
def with_alpha(tint: int, alpha: float) -> int:
    return tint & 0xFFFFFF | int(255 * min(max(alpha, 0.0), 1.0)) << 24


@helper
def stage_of(art: Art, share: float) -> int:
    """The damage stage that a share of hit points shows."""
    stage = 0
    for threshold in art.stage_shares:
        stage += share <= threshold
    return stage


@helper
def put(sheet: Sheet, frame: int, x: float, y: float, width: float, height: float, tint: int, angle: float) -> None:
    row = sheet.count
    rows = sheet.rows
    sheet.count += 1
    if row < len(rows):
        rows[row, 0] = x
        rows[row, 1] = y
        rows[row, 2] = width
        rows[row, 3] = height
        rows[row, 4] = angle
        rows[row, 5] = frame
        sheet.bits[row, 6] = tint


@helper
def put_line(sheet: Sheet, art: Art, x: float, y: float, to_x: float, to_y: float, width: float, tint: int) -> None:
    """As `lines.segments`."""
    length = math.hypot(to_x - x, to_y - y) + width * 0.4
    angle = math.atan2(to_y - y, to_x - x)
    put(sheet, art.stroke, (x + to_x) / 2, (y + to_y) / 2, length, width * 1.3, tint, angle)


@helper
def put_dashed_circle(
    sheet: Sheet, art: Art, view: View, x: float, y: float, radius: float, width: float, tint: int
) -> None:
    dashes = min(max(int(5 * radius), 24), 240)
    step = 2 * math.pi / dashes
    for dash in range(dashes):
        at_x, at_y = x + radius * math.cos(dash * step), y + radius * math.sin(dash * step)
        if in_sight(view, at_x, at_y):
            put(sheet, art.stroke, at_x, at_y, 0.56 * radius * step, width * 1.3, tint, dash * step + math.pi / 2)


@helper
def put_bar(sheet: Sheet, art: Art, x: float, y: float, width: float, share: float) -> None:
    """A bar of hit points, centred on (x, y)."""
    tint = art.good if share > 0.5 else art.warning if share > 0.25 else art.bad
    put(sheet, art.solid, x, y, width + 0.1, 0.22, art.ink, 0.0)
    put(sheet, art.solid, x - width * (1 - share) / 2, y, width * share, 0.12, tint, 0.0)
