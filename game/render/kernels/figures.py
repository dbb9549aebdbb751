"""Poses any units from arrays. A pose follows from those and the clock, so a rewound battle looks the same."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine.kernels import NONE, Bundle, Bytes, Floats, Ints, Longs, helper, inlined, ints, kernel
from game.render.kernels.sprite_buffer import UNTINTED, Art, Sheet, View, in_sight, put, put_bar, with_alpha

ABSENT, FALLEN, STANDING, HOPPING, STRIKING = range(5)

BLOWS_PER_SECOND = 2.5
FEET_BELOW_CELLS = 0.28
LEAST_ANIMATED_ZOOM = 6.0
LEAST_RINGED_ZOOM = 10.0
"""From further off, a ring is too small to show a unit's group."""
_LEAST_POINTS = 6.0
_SPOT_POINTS = 3.0
_SPOTS = 2**14
_MOST_SHADOWS = 1500
_MOST_SMALL_SHADOWS = 150
_MOST_RINGS = 2000
_DEPTHS = 2048
_DYING_SECONDS = 1.1
_GRAVE_SECONDS = 30.0

_SEAT_RADIUS = 0.52 * np.sqrt(np.arange(64) * 0.3819 % 1)
SEAT_X = _SEAT_RADIUS * np.cos(np.arange(64) * 2.4)
SEAT_Y = 0.8 * _SEAT_RADIUS * np.sin(np.arange(64) * 2.4)
"""By a unit's id and 63: how far off its true place it stands, so that a stack reads as a crowd."""


class Figures(Bundle):
    """A row a unit; the first `count` are drawn. A unit should keep its row, which sets its rhythm."""

    frame: Ints
    x: Floats
    y: Floats
    last_x: Floats
    last_y: Floats
    pose: Bytes
    facing_x: Floats
    facing_y: Floats
    """From -1 to 1. It looks left if `facing_x` is negative, and lunges this way."""
    speed: Floats
    health: Floats
    """A share of its hit points. Below 1 it has a bar."""
    since: Floats
    """When it landed or fell, in seconds."""
    size: Floats
    tint: Longs
    group: Ints
    count: int = 0


_USUAL = {"pose": STANDING, "speed": 2.5, "health": 1, "since": -math.inf, "size": 1, "tint": UNTINTED, "group": NONE}


def new_figures(frame: ArrayLike, x: ArrayLike, y: ArrayLike, **columns: ArrayLike) -> Figures:
    """A figure at each `x`. The rest are numbers or arrays as long, for any of the fields of `Figures`."""
    given: dict[str, Any] = {**_USUAL, "facing_x": 0, "facing_y": 0, "last_x": x, "last_y": y}
    given |= {"frame": frame, "x": x, "y": y, **columns}
    count = int(np.size(x))
    hints = Figures.__annotations__
    arrays: dict[str, Any] = {name: np.full(count, value, hints[name].__metadata__[0]) for name, value in given.items()}
    return Figures(**arrays, count=count)


class Depths(Bundle):
    """Scratch for putting figures in order from back to front, and for leaving out those that others hide."""

    first: Ints
    next: Ints
    order: Ints
    spots: Ints


def new_depths(capacity: int) -> Depths:
    return Depths(ints(_DEPTHS), ints(capacity), ints(capacity), ints(_SPOTS))


@kernel
def append_figures(figures: Figures, more: Figures) -> None:
    """There must be room."""
    for row in range(more.count):
        to = figures.count + row
        figures.frame[to] = more.frame[row]
        figures.x[to], figures.y[to] = more.x[row], more.y[row]
        figures.last_x[to], figures.last_y[to] = more.last_x[row], more.last_y[row]
        figures.pose[to] = more.pose[row]
        figures.facing_x[to], figures.facing_y[to] = more.facing_x[row], more.facing_y[row]
        figures.speed[to] = more.speed[row]
        figures.health[to] = more.health[row]
        figures.since[to] = more.since[row]
        figures.size[to] = more.size[row]
        figures.tint[to] = more.tint[row]
        figures.group[to] = more.group[row]
    figures.count += more.count


@inlined
def blow_phase(row: int, seconds: float) -> float:
    """Counts a unit's blows; the blow lands as it passes a whole number."""
    return seconds * BLOWS_PER_SECOND + row * 0.381


@inlined
def place_of(figures: Figures, view: View, row: int) -> tuple[float, float]:
    x, y = figures.last_x[row], figures.last_y[row]
    return x + (figures.x[row] - x) * view.blend, y + (figures.y[row] - y) * view.blend


@inlined
def _group_tint(art: Art, group: int) -> int:
    return art.no_group if group == NONE else art.groups[group % len(art.groups)]


@inlined
def _is_afar(view: View) -> bool:
    return view.zoom < (LEAST_RINGED_ZOOM if view.by_group else LEAST_ANIMATED_ZOOM)


@inlined
def _takes_spot(view: View, depths: Depths, x: float, y: float) -> bool:
    """False if a figure already stands on these few pixels. Spots share slots, so a hidden one may still be drawn."""
    column = int(x * view.zoom / _SPOT_POINTS + 4)
    line = int(y * view.zoom / _SPOT_POINTS + 4)
    slot = (column + 131 * line) % _SPOTS
    spot = line << 16 | column
    taken = depths.spots[slot] == spot
    depths.spots[slot] = spot
    return not taken


@helper
def _put_from_afar(sheet: Sheet, art: Art, view: View, figures: Figures, depths: Depths) -> None:
    """One who would be hidden stands a few pixels aside, so that a stack shows as a crowd, or else is left out."""
    least = _LEAST_POINTS / view.zoom
    depths.spots[:] = NONE
    for row in range(figures.count):
        x, y = place_of(figures, view, row)
        if figures.pose[row] <= FALLEN or not in_sight(view, x, y):
            continue
        if not _takes_spot(view, depths, x, y):
            x, y = x + 1.5 * least * SEAT_X[row % 64], y + 1.5 * least * SEAT_Y[row % 64]
            if not _takes_spot(view, depths, x, y):
                continue
        if view.by_group:
            put(sheet, art.dot, x, y, least, least, _group_tint(art, figures.group[row]), 0.0)
        else:
            span = max(art.unit_cells, least) * figures.size[row]
            put(sheet, figures.frame[row], x, y, span, span, figures.tint[row], 0.0)


@helper
def _sort(view: View, figures: Figures, depths: Depths) -> int:
    """Put the living who are in sight in `depths.order`, and return how many they are."""
    for depth in range(_DEPTHS):
        depths.first[depth] = NONE
    scale = (_DEPTHS - 1) / max(view.bottom - view.top, 1)
    count = 0
    for row in range(figures.count):
        x, y = place_of(figures, view, row)
        if figures.pose[row] > FALLEN and in_sight(view, x, y):
            depth = int((y - view.top) * scale)
            depths.next[row] = depths.first[depth]
            depths.first[depth] = row
    for depth in range(_DEPTHS):
        row = depths.first[depth]
        while row != NONE:
            depths.order[count] = row
            count = count + 1
            row = depths.next[row]
    return count


@helper
def _put_posed(sheet: Sheet, art: Art, view: View, figures: Figures, row: int) -> None:
    """Walkers hop and squash as they come down, hitters lunge, and all squash on arrival."""
    x, y = place_of(figures, view, row)
    span = art.unit_cells * figures.size[row]
    squash = 0.4 * min(max(1 - 4 * (view.seconds - figures.since[row]), 0.0), 1.0)
    hop = 0.0
    lunge = 0.0
    if figures.pose[row] == HOPPING:
        hop = abs(math.sin(view.seconds * (4.5 + 1.3 * min(figures.speed[row], 6.0)) + row * 1.7))
        squash += 0.16 * (1 - hop) ** 3 - 0.05 * hop
    elif figures.pose[row] == STRIKING:
        lunge = (2 * (blow_phase(row, view.seconds) % 1) - 1) ** 4
    side = -1.0 if figures.facing_x[row] < 0 else 1.0
    height = span * (1 - squash)
    x += 0.3 * lunge * figures.facing_x[row]
    y += FEET_BELOW_CELLS - height * (art.feet_share - 0.5) - 0.2 * hop + 0.25 * lunge * figures.facing_y[row]
    put(sheet, figures.frame[row], x, y, span * (1 + squash) * side, height, figures.tint[row], 0.35 * lunge * side)


@helper
def _put_dying(sheet: Sheet, art: Art, figures: Figures, row: int, along: float) -> None:
    """It keels over backwards and fades, while a skull rises."""
    x = figures.x[row]
    feet = figures.y[row] + FEET_BELOW_CELLS
    span = art.unit_cells * figures.size[row]
    side = -1.0 if figures.facing_x[row] < 0 else 1.0
    arm = span * (art.feet_share - 0.5)
    angle = -side * 1.5 * min(4 * along, 1.0)
    tint = with_alpha(art.bad, 2 - 2.6 * along)
    put(
        sheet,
        figures.frame[row],
        x + arm * math.sin(angle),
        feet - arm * math.cos(angle),
        span * side,
        span,
        tint,
        angle,
    )
    size = 1.1 * min(0.4 + 4 * along, 1.0)
    tint = with_alpha(UNTINTED, 3 - 3 * along)
    put(sheet, art.skull, x, feet - 0.7 - 1.2 * math.sqrt(along), size, size, tint, 0.0)


@kernel
def put_footing(sheet: Sheet, art: Art, view: View, figures: Figures) -> None:
    """What lies on the ground: graves, and when shown by group, a ring under each unit that shares a plan."""
    if _is_afar(view):
        return
    every = 1 + figures.count // _MOST_RINGS
    for row in range(figures.count):
        x, y = place_of(figures, view, row)
        age = view.seconds - figures.since[row]
        if figures.pose[row] == ABSENT or not in_sight(view, x, y):
            continue
        if figures.pose[row] == FALLEN:
            alpha = min(2 * age - 1, (_GRAVE_SECONDS - age) / 3)
            if alpha > 0:
                put(sheet, art.grave, figures.x[row], figures.y[row], 0.7, 0.7, with_alpha(UNTINTED, alpha), 0.0)
        elif view.by_group and figures.group[row] != NONE and row % every == 0:
            size = figures.size[row]
            tint = _group_tint(art, figures.group[row])
            put(sheet, art.ring, x, y + FEET_BELOW_CELLS, 1.15 * size, 0.7 * size, tint, 0.0)


@kernel
def put_figures(sheet: Sheet, art: Art, view: View, figures: Figures, depths: Depths) -> None:
    """Shadows, the living from back to front, the dying, and bars on the hurt."""
    if _is_afar(view):
        _put_from_afar(sheet, art, view, figures, depths)
        return
    count = _sort(view, figures, depths)
    for row in depths.order[: count if count <= _MOST_SHADOWS else 0]:
        x, y = place_of(figures, view, row)
        size = figures.size[row]
        width, height = art.shadow_width * size, art.shadow_height * size
        if size >= 1 or count <= _MOST_SMALL_SHADOWS:
            put(sheet, art.shadow, x, y + FEET_BELOW_CELLS, width, height, figures.tint[row] | 0xFFFFFF, 0.0)
    for row in depths.order[:count]:
        _put_posed(sheet, art, view, figures, row)
    for row in range(figures.count):
        age = view.seconds - figures.since[row]
        if figures.pose[row] == FALLEN and age < _DYING_SECONDS:
            _put_dying(sheet, art, figures, row, max(age, 0.0) / _DYING_SECONDS)
    for row in depths.order[:count]:
        if figures.health[row] < 1:
            x, y = place_of(figures, view, row)
            size = figures.size[row]
            put_bar(sheet, art, x, y + FEET_BELOW_CELLS - 1.2 * size, 0.8 * size, max(figures.health[row], 0.0))
