"""Draws and animates units from arrays.

A pose depends only on the arrays and the clock, so a rewound battle looks the same.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine.kernels import NONE, Bundle, Bytes, Floats, Ints, Longs, helper, inlined, ints, kernel
from game.render.kernels.sprite_buffer import (
    UNTINTED,
    Art,
    SpriteBuffer,
    View,
    in_view,
    put,
    put_health_bar,
    with_alpha,
)
from game.render.kernels.weapons import (
    BLADE,
    CATAPULT,
    attack_phase,
    attacking_lean,
    put_carried_weapon,
    put_weapon_in_use,
    put_wheels,
    walking_motion,
)

ABSENT, FALLEN, STANDING, HOPPING, STRIKING = range(5)
ATTACKER, DEFENDER, HERO = range(3)
"""A figure's role. Gates open for the last two, and nothing ever hides a hero."""

FEET_BELOW_CELLS = 0.28
MIN_ANIMATED_ZOOM = 6.0
MIN_RINGED_ZOOM = 10.0
"""From further off, a ring is too small to show a unit's group."""
_MIN_SIZE_POINTS = 6.0
"""However far out the view is, a unit is drawn at least this large."""
_BIN_POINTS = 3.0
"""When zoomed out, the screen is divided into bins of this width, and each bin shows one unit."""
_MAX_UNTHINNED = 3000
_THINNED_BIN_CELLS = 0.35
"""With more than `_MAX_UNTHINNED` units in a close view, each square of this width shows only one of them."""
_BIN_SLOTS = 2**14
_BIN_MARGIN = 8
"""This is added to a bin's column and row, so that they are not negative for a unit just off the map."""
_BIN_HASH_PRIME = 131
_MAX_SHADOWS = 1500
"""With more units than this in view, shadows are left out to save time."""
_MAX_SMALL_SHADOWS = 150
_MAX_RINGS = 2000
_DEPTH_BUCKETS = 2048
_DYING_SECONDS = 1.1
_GRAVE_SECONDS = 30.0
_HOP_PHASE_STEP_RADIANS = 1.7
"""Each row is this far ahead of the one before in its animation, so that a crowd does not move in unison."""

STACK_OFFSETS = 64
_GOLDEN_FRACTION = 0.3819
_GOLDEN_ANGLE_RADIANS = 2.4
_OFFSET_RADIUS = 0.52 * np.sqrt(np.arange(STACK_OFFSETS) * _GOLDEN_FRACTION % 1)
STACK_OFFSET_X = _OFFSET_RADIUS * np.cos(np.arange(STACK_OFFSETS) * _GOLDEN_ANGLE_RADIANS)
STACK_OFFSET_Y = 0.8 * _OFFSET_RADIUS * np.sin(np.arange(STACK_OFFSETS) * _GOLDEN_ANGLE_RADIANS)
"""How far from its true position a unit is drawn, in cells, so that units on one cell look like a crowd.

The offsets are spread evenly over an oval. Index them with the unit's id modulo `STACK_OFFSETS`.
"""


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
    """The fraction of its hit points that is left. Below 1 it has a health bar."""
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
def append_figures(figures: Figures, more: Figures) -> None:
    """Copy the rows of `more` to the end of `figures`, which must have room for them."""
    for row in range(more.count):
        target = figures.count + row
        figures.frame[target] = more.frame[row]
        figures.x[target], figures.y[target] = more.x[row], more.y[row]
        figures.last_x[target], figures.last_y[target] = more.last_x[row], more.last_y[row]
        figures.pose[target] = more.pose[row]
        figures.facing_x[target], figures.facing_y[target] = more.facing_x[row], more.facing_y[row]
        figures.speed[target] = more.speed[row]
        figures.health[target] = more.health[row]
        figures.since[target] = more.since[row]
        figures.size[target] = more.size[row]
        figures.tint[target] = more.tint[row]
        figures.group[target] = more.group[row]
        figures.role[target] = more.role[row]
        figures.weapon[target] = more.weapon[row]
        figures.body_frame[target] = more.body_frame[row]
        figures.aim_x[target], figures.aim_y[target] = more.aim_x[row], more.aim_y[row]
    figures.count += more.count


@inlined
def interpolated_position(figures: Figures, view: View, row: int) -> tuple[float, float]:
    """Return a figure's position, interpolated between the last two ticks."""
    x, y = figures.last_x[row], figures.last_y[row]
    return x + (figures.x[row] - x) * view.blend, y + (figures.y[row] - y) * view.blend


@inlined
def _group_tint(art: Art, group: int) -> int:
    return art.no_group_tint if group == NONE else art.group_tints[group % len(art.group_tints)]


@inlined
def _is_zoomed_out(view: View) -> bool:
    return view.zoom < (MIN_RINGED_ZOOM if view.by_group else MIN_ANIMATED_ZOOM)


@inlined
def _claim_bin(sorter: DepthSorter, bins_per_cell: float, x: float, y: float) -> bool:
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
def _put_zoomed_out(sheet: SpriteBuffer, art: Art, view: View, figures: Figures, sorter: DepthSorter) -> None:
    """Draw figures without animation.

    One that would be hidden moves a few pixels aside, so that a stack looks like a crowd. If it is hidden there too, it
    is left out.
    """
    min_size = _MIN_SIZE_POINTS / view.zoom
    bins_per_cell = view.zoom / _BIN_POINTS
    sorter.occupied_bins[:] = NONE
    for row in range(figures.count):
        x, y = interpolated_position(figures, view, row)
        if figures.pose[row] <= FALLEN or not in_view(view, x, y):
            continue
        if not _claim_bin(sorter, bins_per_cell, x, y):
            x += 1.5 * min_size * STACK_OFFSET_X[row % STACK_OFFSETS]
            y += 1.5 * min_size * STACK_OFFSET_Y[row % STACK_OFFSETS]
            if not _claim_bin(sorter, bins_per_cell, x, y):
                continue
        if view.by_group:
            put(sheet, art.dot, x, y, min_size, min_size, _group_tint(art, figures.group[row]), 0.0)
        else:
            size_cells = max(art.unit_size_cells, min_size) * figures.size[row]
            put(sheet, figures.frame[row], x, y, size_cells, size_cells, figures.tint[row], 0.0)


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
def _sort_by_depth(view: View, figures: Figures, sorter: DepthSorter) -> int:
    """Bucket-sort the living figures in view from back to front into `sorter.order`, and return their number.

    In a great crowd, those that others would hide are left out.
    """
    is_crowded = _is_crowded(view, figures)
    bins_per_cell = min(view.zoom / _BIN_POINTS, 1 / _THINNED_BIN_CELLS)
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
        if not is_crowded or _claim_bin(sorter, bins_per_cell, x, y):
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


@inlined
def _landing_squash(view: View, figures: Figures, row: int) -> float:
    return 0.4 * min(max(1 - 4 * (view.seconds - figures.since[row]), 0.0), 1.0)


@inlined
def _stride_radians(view: View, figures: Figures, row: int) -> float:
    radians_per_second = 4.5 + 1.3 * min(figures.speed[row], 6.0)
    return view.seconds * radians_per_second + row * _HOP_PHASE_STEP_RADIANS


@helper
def _put_armed(sheet: SpriteBuffer, art: Art, view: View, figures: Figures, row: int) -> None:
    """Draw a living figure whose weapon moves by itself."""
    x, y = interpolated_position(figures, view, row)
    weapon = figures.weapon[row]
    pose = figures.pose[row]
    tint = figures.tint[row]
    phase = attack_phase(weapon, row, view.seconds) % 1
    lift = 0.0
    lean = 0.0
    if pose == HOPPING:
        lift, lean = walking_motion(weapon, _stride_radians(view, figures, row))
    elif pose == STRIKING:
        lean = attacking_lean(weapon, phase)
    size_cells = art.unit_size_cells * figures.size[row]
    squash = _landing_squash(view, figures, row)
    mirror = -1.0 if figures.facing_x[row] < 0 else 1.0
    width = size_cells * (1 + squash) * mirror
    height = size_cells * (1 - squash)
    angle = lean * mirror
    feet_to_centre = height * (art.feet_fraction - 0.5)
    centre_x = x + feet_to_centre * math.sin(angle)
    centre_y = y + FEET_BELOW_CELLS - lift - feet_to_centre * math.cos(angle)
    body = (centre_x, centre_y, width, height, angle)
    put(sheet, figures.body_frame[row], centre_x, centre_y, width, height, tint, angle)
    if pose == STRIKING:
        aim_radians = math.atan2(figures.aim_y[row] - y, abs(figures.aim_x[row] - x))
        put_weapon_in_use(sheet, art, weapon, body, phase, aim_radians, tint)
    else:
        put_carried_weapon(sheet, art, weapon, body, tint)
    if weapon == CATAPULT:
        is_rolling = figures.x[row] != figures.last_x[row] or figures.y[row] != figures.last_y[row]
        put_wheels(sheet, art, body, view.seconds * figures.speed[row] if is_rolling else 0.0, tint)


@helper
def _put_animated(sheet: SpriteBuffer, art: Art, view: View, figures: Figures, row: int) -> None:
    """Draw a living figure with a blade. It hops as it walks, lunges as it attacks, and is squashed as it lands."""
    x, y = interpolated_position(figures, view, row)
    size_cells = art.unit_size_cells * figures.size[row]
    squash = _landing_squash(view, figures, row)
    hop = 0.0
    lunge = 0.0
    if figures.pose[row] == HOPPING:
        hop = abs(math.sin(_stride_radians(view, figures, row)))
        squash += 0.16 * (1 - hop) ** 3 - 0.05 * hop
    elif figures.pose[row] == STRIKING:
        lunge = (2 * (attack_phase(BLADE, row, view.seconds) % 1) - 1) ** 4
    mirror = -1.0 if figures.facing_x[row] < 0 else 1.0
    height = size_cells * (1 - squash)
    x += 0.3 * lunge * figures.facing_x[row]
    y += FEET_BELOW_CELLS - height * (art.feet_fraction - 0.5) - 0.2 * hop + 0.25 * lunge * figures.facing_y[row]
    put(
        sheet,
        figures.frame[row],
        x,
        y,
        size_cells * (1 + squash) * mirror,
        height,
        figures.tint[row],
        0.35 * lunge * mirror,
    )


@helper
def _put_dying(sheet: SpriteBuffer, art: Art, figures: Figures, row: int, progress: float) -> None:
    """Draw a figure that falls backwards and fades while a skull rises. `progress` runs from 0 to 1."""
    x = figures.x[row]
    feet = figures.y[row] + FEET_BELOW_CELLS
    size_cells = art.unit_size_cells * figures.size[row]
    mirror = -1.0 if figures.facing_x[row] < 0 else 1.0
    feet_to_centre = size_cells * (art.feet_fraction - 0.5)
    angle = -mirror * 1.5 * min(4 * progress, 1.0)
    tint = with_alpha(art.bad, 2 - 2.6 * progress)
    put(
        sheet,
        figures.frame[row],
        x + feet_to_centre * math.sin(angle),
        feet - feet_to_centre * math.cos(angle),
        size_cells * mirror,
        size_cells,
        tint,
        angle,
    )
    size = 1.1 * min(0.4 + 4 * progress, 1.0)
    tint = with_alpha(UNTINTED, 3 - 3 * progress)
    put(sheet, art.skull, x, feet - 0.7 - 1.2 * math.sqrt(progress), size, size, tint, 0.0)


@kernel
def put_ground_marks(sheet: SpriteBuffer, art: Art, view: View, figures: Figures) -> None:
    """Draw what lies under the units: graves and, if groups are shown, a ring under each unit in a group."""
    if _is_zoomed_out(view):
        return
    ring_stride = 1 + figures.count // _MAX_RINGS
    for row in range(figures.count):
        x, y = interpolated_position(figures, view, row)
        age = view.seconds - figures.since[row]
        if figures.pose[row] == ABSENT or not in_view(view, x, y):
            continue
        if figures.pose[row] == FALLEN:
            alpha = min(2 * age - 1, (_GRAVE_SECONDS - age) / 3)
            if alpha > 0:
                put(sheet, art.grave, figures.x[row], figures.y[row], 0.7, 0.7, with_alpha(UNTINTED, alpha), 0.0)
        elif view.by_group and figures.group[row] != NONE and row % ring_stride == 0:
            size = figures.size[row]
            tint = _group_tint(art, figures.group[row])
            put(sheet, art.ring, x, y + FEET_BELOW_CELLS, 1.15 * size, 0.7 * size, tint, 0.0)


@kernel
def put_figures(sheet: SpriteBuffer, art: Art, view: View, figures: Figures, sorter: DepthSorter) -> None:
    """Draw the shadows, the living from back to front, the dying, and the health bars of the wounded."""
    if _is_zoomed_out(view):
        _put_zoomed_out(sheet, art, view, figures, sorter)
        return
    count = _sort_by_depth(view, figures, sorter)
    if count <= _MAX_SHADOWS:
        for row in sorter.order[:count]:
            x, y = interpolated_position(figures, view, row)
            size = figures.size[row]
            if size >= 1 or count <= _MAX_SMALL_SHADOWS:
                width = art.shadow_width * size
                height = art.shadow_height * size
                tint = figures.tint[row] | 0xFFFFFF  # A shadow takes only the alpha of its figure's tint.
                put(sheet, art.shadow, x, y + FEET_BELOW_CELLS, width, height, tint, 0.0)
    for row in sorter.order[:count]:
        if figures.weapon[row] == BLADE:
            _put_animated(sheet, art, view, figures, row)
        else:
            _put_armed(sheet, art, view, figures, row)
    for row in range(figures.count):
        age = view.seconds - figures.since[row]
        if figures.pose[row] == FALLEN and age < _DYING_SECONDS:
            _put_dying(sheet, art, figures, row, max(age, 0.0) / _DYING_SECONDS)
    for row in sorter.order[:count]:
        if figures.health[row] < 1:
            x, y = interpolated_position(figures, view, row)
            size = figures.size[row]
            put_health_bar(sheet, art, x, y + FEET_BELOW_CELLS - 1.2 * size, 0.8 * size, max(figures.health[row], 0.0))
