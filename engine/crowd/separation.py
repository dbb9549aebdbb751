"""Separation steering: neighbours push a body away, and slow it down. In a pile it looks at only so many of them."""

import math

from engine.crowd.bodies import MAX_CHECKS_PER_BIN, Bodies
from engine.crowd.neighbours import PERSONAL_SPACE_CELLS
from engine.crowd.wall_collision import length_of
from engine.grid.spatial_hash import bin_of, first_in
from engine.kernels import NONE, inlined, unsigned

_HEADWAY_S = 0.25
"""A body keeps this many seconds behind the one in front."""
_MAX_PUSH = 4.0
"""Caps the inverse-square push of one neighbour."""
_COINCIDENT_CELLS = 1e-6
_COINCIDENT_SQUARED = 1e-12
"""Two bodies this close have no direction between them, so they are given one."""
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


@inlined
def _tie_break_offset(body: int, other: int) -> tuple[float, float]:
    """A tiny offset for two bodies on one spot, opposite for the two."""
    angle = _GOLDEN_ANGLE * (body + other)
    size = _COINCIDENT_CELLS if body < other else -_COINCIDENT_CELLS
    return size * math.cos(angle), size * math.sin(angle)


@inlined
def _following_speed(bodies: Bodies, body: int, other: int, dx: float, dy: float, gap: float) -> float:
    """How fast a body may go without running into another, which lies at (-dx, -dy)."""
    facing_x, facing_y = bodies.facing_x[unsigned(body)], bodies.facing_y[unsigned(body)]
    ahead = -dx * facing_x - dy * facing_y
    aside = abs(dx * facing_y - dy * facing_x)
    other_speed = bodies.vx[unsigned(other)] * facing_x + bodies.vy[unsigned(other)] * facing_y
    return max(other_speed, 0.0) + gap / _HEADWAY_S if ahead > aside else math.inf


@inlined
def _list_nearby(bodies: Bodies, body: int) -> int:
    """Write the bodies within pushing distance into `bodies.nearby`, and return how many there are.

    Each candidate is written and then counted or not, on purpose: a branch here would often be mispredicted.
    """
    bins = bodies.bins
    x, y = bodies.x[body], bodies.y[body]
    room = bodies.radius[body] + PERSONAL_SPACE_CELLS
    left, top = math.floor(x / bins.side - 0.5), math.floor(y / bins.side - 0.5)
    own_bin = 2 * (bin_of(bins, y) - top) + bin_of(bins, x) - left
    count = 0
    checks = 0
    for corner in range(4):
        first = first_in(bins, left + (corner & 1), top + (corner >> 1))
        # In its own bin it starts after itself and goes round, so that in a pile each body sees different others.
        other, end = (bins.next[body], body) if corner == own_bin else (first, NONE)
        for _ in range(MAX_CHECKS_PER_BIN):
            other = first if (other == NONE) & (end != NONE) else other
            if other == end:
                break
            dx, dy = x - bodies.x[unsigned(other)], y - bodies.y[unsigned(other)]
            bodies.nearby[unsigned(count)] = other
            checks += 1
            count += dx * dx + dy * dy < (room + bodies.radius[unsigned(other)]) ** 2
            other = bins.next[unsigned(other)]
    bodies.checks += checks
    return count


@inlined
def separation(bodies: Bodies, body: int, goal: int) -> tuple[float, float, float, float, float, bool]:
    """The effect of a body's neighbours on it.

    Returns the inverse-square push (x, y), the shift (x, y) that undoes overlaps, the speed that those in front
    allow, and whether one of them has arrived at `goal`.
    """
    x, y = bodies.x[body], bodies.y[body]
    radius = bodies.radius[body]
    push_x = push_y = 0.0
    shift_x = shift_y = 0.0
    max_speed = math.inf
    touches_arrived = False
    for index in range(_list_nearby(bodies, body)):
        other = bodies.nearby[index]
        dx, dy = x - bodies.x[unsigned(other)], y - bodies.y[unsigned(other)]
        if dx * dx + dy * dy < _COINCIDENT_SQUARED:
            dx, dy = _tie_break_offset(body, other)
        distance = length_of(dx, dy)
        contact_distance = radius + bodies.radius[unsigned(other)]
        inverse = 1 / distance
        reach = contact_distance + PERSONAL_SPACE_CELLS
        push = min((reach * inverse) ** 2 - 1, _MAX_PUSH) * inverse
        # Each body undoes half of an overlap, or all of it if the other is anchored. The product avoids a branch.
        shift = max(contact_distance - distance, 0.0) * inverse * (0.5 + 0.5 * bodies.anchored[unsigned(other)])
        push_x, push_y = push_x + push * dx, push_y + push * dy
        shift_x, shift_y = shift_x + shift * dx, shift_y + shift * dy
        max_speed = min(max_speed, _following_speed(bodies, body, other, dx, dy, distance - contact_distance))
        touches_arrived |= goal != NONE and bodies.arrived_at[unsigned(other)] == goal
    return push_x, push_y, shift_x, shift_y, max_speed, touches_arrived
