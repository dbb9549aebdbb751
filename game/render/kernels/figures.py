"""The units to draw, as arrays, and the order to draw them in."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine.kernels import NONE, Bundle, Bytes, Floats, Ints, Longs, helper, inlined, ints, kernel
from game.render.kernels.sprite_buffer import UNTINTED, View, in_view
from game.render.kernels.weapons import BLADE

ABSENT, FALLEN, STANDING, HOPPING, STRIKING = range(5)
ATTACKER, DEFENDER, HERO = range(3)
"""A figure's role. Gates open for the last two, and nothing ever hides a hero."""

FEET_BELOW_CELLS = 0.28
MIN_ANIMATED_ZOOM = 6.0
BIN_POINTS = 3.5
"""When zoomed out, the screen is divided into bins of this width, and each bin shows one unit."""
_MAX_UNTHINNED = 3000
_THINNED_BIN_CELLS = 0.35
"""With more than `_MAX_UNTHINNED` units in a close view, each square of this width shows only one of them."""
_BIN_SLOTS = 2**14
_BIN_MARGIN = 8
"""This is added to a bin's column and row, so that they are not negative for a unit just off the map."""
_BIN_HASH_PRIME = 131
_DEPTH_BUCKETS = 2048
_MIN_SECONDS_BETWEEN_WOUNDS = 0.45
"""Damage comes in every tick. It is shown as separate wounds, at least this far apart."""

_SCATTER_POINTS = 64
_GOLDEN_FRACTION = 0.3819
_GOLDEN_ANGLE_RADIANS = 2.4
_SCATTER_RADIUS = 0.5 * np.sqrt(np.arange(_SCATTER_POINTS) * _GOLDEN_FRACTION % 1)
_SCATTER_X = _SCATTER_RADIUS * np.cos(np.arange(_SCATTER_POINTS) * _GOLDEN_ANGLE_RADIANS)
_SCATTER_Y = _SCATTER_RADIUS * np.sin(np.arange(_SCATTER_POINTS) * _GOLDEN_ANGLE_RADIANS)


@inlined
def scatter(row: int) -> tuple[float, float]:
    """Return a row's own offset. Those of successive rows are spread evenly over a disc one cell wide."""
    return _SCATTER_X[row % _SCATTER_POINTS], _SCATTER_Y[row % _SCATTER_POINTS]


class Figures(Bundle):
    """The units to draw, one per row, of which the first `count` are in use.

    A unit should keep its row, because the row sets the phase of its animation.
    """

    frame: Ints
    x: Floats
    y: Floats
    last_x: Floats
    last_y: Floats
    pose: Bytes
    facing_x: Floats
    facing_y: Floats
    """The direction it faces, each part from -1 to 1. It lunges this way, and is mirrored if `facing_x` is negative."""
    speed: Floats
    health: Floats
    """The fraction of its hit points that is left."""
    noted_health: Floats
    hurt_at: Floats
    """`note_wounds` keeps these: the health that it last saw, and the time of the last wound, in seconds."""
    since: Floats
    """When it landed or fell, in seconds."""
    size: Floats
    tint: Longs
    group: Ints
    role: Bytes
    weapon: Bytes
    body_frame: Ints
    """If the weapon is not a blade: the figure without its moving parts."""
    aim_x: Floats
    aim_y: Floats
    """If the weapon is not a blade: the point that it is hitting."""
    count: int = 0


_DEFAULTS = {
    "pose": STANDING,
    "speed": 2.5,
    "health": 1,
    "noted_health": 1,
    "hurt_at": -math.inf,
    "since": -math.inf,
    "size": 1,
    "tint": UNTINTED,
    "group": NONE,
    "role": ATTACKER,
    "weapon": BLADE,
    "body_frame": 0,
    "aim_x": 0,
    "aim_y": 0,
}


def new_figures(frame: ArrayLike, x: ArrayLike, y: ArrayLike, **columns: ArrayLike) -> Figures:
    """Make a figure at each `x`. Each other argument sets a field of `Figures`, from a number or an array."""
    given: dict[str, Any] = {**_DEFAULTS, "facing_x": 0, "facing_y": 0, "last_x": x, "last_y": y}
    given |= {"frame": frame, "x": x, "y": y, **columns}
    count = int(np.size(x))
    hints = Figures.__annotations__
    arrays: dict[str, Any] = {name: np.full(count, value, hints[name].__metadata__[0]) for name, value in given.items()}
    return Figures(**arrays, count=count)


class DepthSorter(Bundle):
    """Scratch arrays for sorting figures from back to front, and for leaving out those that others hide."""

    bucket_head: Ints
    next_in_bucket: Ints
    """Each depth bucket is a linked list of rows."""
    order: Ints
    occupied_bins: Ints
    """A hash table of the screen bins that already show a unit."""


def new_depth_sorter(capacity: int) -> DepthSorter:
    return DepthSorter(ints(_DEPTH_BUCKETS), ints(capacity), ints(capacity), ints(_BIN_SLOTS))


@kernel
def note_wounds(figures: Figures, seconds: float) -> None:
    """Give a wound at this time to each figure that has lost health since the last call."""
    for row in range(figures.count):
        age = seconds - figures.hurt_at[row]
        if figures.health[row] < figures.noted_health[row] and not 0 <= age < _MIN_SECONDS_BETWEEN_WOUNDS:
            figures.hurt_at[row] = seconds
        elif age < 0:  # Time has gone back.
            figures.hurt_at[row] = -math.inf
        figures.noted_health[row] = figures.health[row]


@inlined
def interpolated_position(figures: Figures, view: View, row: int) -> tuple[float, float]:
    """Return a figure's position, interpolated between the last two ticks."""
    x, y = figures.last_x[row], figures.last_y[row]
    return x + (figures.x[row] - x) * view.blend, y + (figures.y[row] - y) * view.blend


@inlined
def claim_bin(sorter: DepthSorter, bins_per_cell: float, x: float, y: float) -> bool:
    """Mark a screen bin as occupied, and return whether it was free.

    Bins can collide in the hash table, which only means that a hidden figure is sometimes drawn.
    """
    column = int(x * bins_per_cell + _BIN_MARGIN)
    row = int(y * bins_per_cell + _BIN_MARGIN)
    slot = (column + _BIN_HASH_PRIME * row) % _BIN_SLOTS
    key = row << 16 | column
    taken = sorter.occupied_bins[slot] == key
    sorter.occupied_bins[slot] = key
    return not taken


@helper
def _is_crowded(view: View, figures: Figures) -> bool:
    """Return whether too many living figures are in view to draw them all."""
    count = 0
    for row in range(figures.count):
        if figures.pose[row] > FALLEN and in_view(view, figures.x[row], figures.y[row]):
            count += 1
            if count > _MAX_UNTHINNED:
                return True
    return False


@helper
def sort_by_depth(view: View, figures: Figures, sorter: DepthSorter) -> int:
    """Bucket-sort the living figures in view from back to front into `sorter.order`, and return their number.

    In a great crowd, those that others would hide are left out.
    """
    is_crowded = _is_crowded(view, figures)
    bins_per_cell = min(view.zoom / BIN_POINTS, 1 / _THINNED_BIN_CELLS)
    if is_crowded:
        sorter.occupied_bins[:] = NONE
    for depth in range(_DEPTH_BUCKETS):
        sorter.bucket_head[depth] = NONE
    scale = (_DEPTH_BUCKETS - 1) / max(view.bottom - view.top, 1)
    count = 0
    for row in range(figures.count):
        x, y = interpolated_position(figures, view, row)
        if figures.pose[row] <= FALLEN or not in_view(view, x, y):
            continue
        if not is_crowded or claim_bin(sorter, bins_per_cell, x, y):
            depth = int((y - view.top) * scale)
            sorter.next_in_bucket[row] = sorter.bucket_head[depth]
            sorter.bucket_head[depth] = row
    for depth in range(_DEPTH_BUCKETS):
        row = sorter.bucket_head[depth]
        while row != NONE:
            sorter.order[count] = row
            count += 1
            row = sorter.next_in_bucket[row]
    return count
