"""The buffer that kernels write sprites into, the art and view that they draw with, and the basic shapes."""

import math
from collections.abc import Callable
from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine.kernels import Bundle, Floats, Ints, Longs, helper, inlined

COLUMNS = 7
"""A sprite's row holds x, y, width, height, angle, atlas frame and tint. A fraction added to the frame brightens it."""
UNTINTED = 0xFFFFFFFF
"""A tint is packed as 0xAABBGGRR, so this is opaque white."""
LINE_OVERLAP = 0.4
"""A line is longer than asked by this fraction of its width, so that a bend shows no gap."""
STROKE_WIDTH_SCALE = 1.3
"""The stroke's image has soft edges, so its sprite is this much wider than the line."""
FLASH_SECONDS = 0.14
"""What is struck flashes for this long."""
BAR_SECONDS = 2.0
"""What is struck shows its health bar for this long."""
_MAX_BRIGHTNESS = 0.9

Rows: TypeAlias = Annotated[NDArray[np.float32], np.float32, 2]
_Bits: TypeAlias = Annotated[NDArray[np.uint32], np.uint32, 2]


class SpriteBuffer(Bundle):
    """A growable buffer of sprites, one per row."""

    rows: Rows
    bits: _Bits
    """The same memory as `rows`, viewed as integers for writing the tints."""
    count: int = 0
    """The number of sprites written. It goes on counting when the buffer is full, to show how much room is needed."""

    def collect(self, write: Callable[..., None], *arguments: Any) -> Rows:
        """Run the kernel `write(sheet, *arguments)` and return its sprites, which are valid until the next call.

        If they do not fit, the buffer grows and the kernel runs again.
        """
        self.count = 0
        write(self, *arguments)
        count = self.count
        if count > len(self.rows):
            self.rows = np.empty((2 * count, COLUMNS), np.float32)
            self.bits = self.rows.view(np.uint32)
            return self.collect(write, *arguments)
        return self.rows[:count]


def new_sprite_buffer(capacity: int = 256) -> SpriteBuffer:
    rows = np.empty((capacity, COLUMNS), np.float32)
    return SpriteBuffer(rows, rows.view(np.uint32))


class Art(Bundle):
    """Everything from `assets_code` that the kernels draw with."""

    # Atlas frames
    cracks: Ints
    weapons: Ints
    loaded_weapons: Ints
    solid: int
    stroke: int
    ring: int
    dot: int
    speck: int
    head: int
    cross: int
    diamond: int
    shadow: int
    spark: int
    dust: int
    barrel: int
    flash: int
    skull: int
    grave: int
    wheel: int
    arrow: int
    stone: int
    tube: int
    shell: int
    blast: int
    disc: int
    ripple: int
    optional_tag: int

    # Tints
    group_tints: Longs
    no_group_tint: int
    ink: int
    cream: int
    good: int
    warning: int
    bad: int
    walking: int
    breaking: int
    flame_tint: int
    splash_tint: int
    cannonball_tint: int
    spark_tint: int
    dust_tint: int
    attacker_tint: int
    defender_tint: int

    # Thresholds and sizes
    damage_thresholds: Floats
    unit_size_cells: float
    feet_fraction: float
    shadow_width: float
    shadow_height: float
    tag_aspect: float


class View(Bundle):
    """The cells in view, with a margin, and the moment in the battle that is being drawn."""

    left: int = 0
    top: int = 0
    right: int = 0
    bottom: int = 0
    zoom: float = 1.0
    blend: float = 1.0
    """How far the moment is between the last two ticks, from 0 to 1."""
    seconds: float = 0.0
    shows_aims: bool = True
    """Whether lines join those who shoot to what they shoot at."""
    shows_every_bar: bool = False
    by_group: bool = False
    """Whether units that are too small to make out are drawn as dots in their groups' colours."""


@inlined
def in_view(view: View, x: float, y: float) -> bool:
    return view.left <= x <= view.right and view.top <= y <= view.bottom


@inlined
def with_alpha(tint: int, alpha: float) -> int:
    """Return the tint with its alpha replaced. `alpha` is clamped between 0 and 1."""
    return tint & 0xFFFFFF | int(255 * min(max(alpha, 0.0), 1.0)) << 24


@inlined
def with_alpha_of(tint: int, other: int) -> int:
    """Return the tint with the alpha of another."""
    return tint & 0xFFFFFF | other & 0xFF000000


@helper
def damage_stage(art: Art, health: float) -> int:
    """Return the damage stage that is shown for this fraction of full hit points."""
    stage = 0
    for threshold in art.damage_thresholds:
        if health <= threshold:
            stage += 1
    return stage


@helper
def put(
    sheet: SpriteBuffer, frame: int, x: float, y: float, width: float, height: float, tint: int, angle: float
) -> None:
    """Append a sprite centred on (x, y). Sizes are in cells, and the angle is in radians."""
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


@inlined
def brighten(sheet: SpriteBuffer, first: int, share: float) -> None:
    """Make the sprites from row `first` on flash white, by a share from 0 to 1. Any other share does nothing."""
    if 0 < share <= 1:
        for row in range(first, min(sheet.count, len(sheet.rows))):
            sheet.rows[row, 5] += _MAX_BRIGHTNESS * share


@helper
def put_line(
    sheet: SpriteBuffer, art: Art, x: float, y: float, to_x: float, to_y: float, width: float, tint: int
) -> None:
    """Append a line. This is the kernels' version of `lines.segments`."""
    length = math.hypot(to_x - x, to_y - y) + width * LINE_OVERLAP
    angle = math.atan2(to_y - y, to_x - x)
    put(sheet, art.stroke, (x + to_x) / 2, (y + to_y) / 2, length, width * STROKE_WIDTH_SCALE, tint, angle)


@helper
def put_dashed_circle(
    sheet: SpriteBuffer, art: Art, view: View, x: float, y: float, radius: float, width: float, tint: int
) -> None:
    """Append those dashes of a circle that are in view."""
    dashes = min(max(int(5 * radius), 24), 240)
    step = 2 * math.pi / dashes
    for dash in range(dashes):
        at_x, at_y = x + radius * math.cos(dash * step), y + radius * math.sin(dash * step)
        if in_view(view, at_x, at_y):
            angle = dash * step + math.pi / 2
            put(sheet, art.stroke, at_x, at_y, 0.56 * radius * step, width * STROKE_WIDTH_SCALE, tint, angle)


@helper
def put_health_bar(sheet: SpriteBuffer, art: Art, x: float, y: float, width: float, health: float) -> None:
    """Append a health bar centred on (x, y). `health` is a fraction of full hit points."""
    if health > 0.5:
        tint = art.good
    elif health > 0.25:
        tint = art.warning
    else:
        tint = art.bad
    put(sheet, art.solid, x, y, width + 0.1, 0.22, art.ink, 0.0)
    put(sheet, art.solid, x - width * (1 - health) / 2, y, width * health, 0.12, tint, 0.0)
