"""Neighbour queries on the spatial hash. They are exact, except that separation looks at only so many in a pile."""

import math

from engine.crowd.bodies import MAX_CHECKS_PER_BIN, Bodies
from engine.crowd.wall_collision import length_of
from engine.grid.spatial_hash import add_point, bin_of, clear_bins, first_in
from engine.kernels import NONE, Ints, helper, inlined, unsigned

ANY_TEAM = -1
PERSONAL_SPACE_CELLS = 0.3
"""The gap that a body tries to keep between itself and the next."""
_HEADWAY_S = 0.25
"""A body keeps this many seconds behind the one in front."""
_MAX_PUSH = 4.0
"""Caps the inverse-square push of one neighbour."""
_COINCIDENT_CELLS = 1e-6
_COINCIDENT_SQUARED = 1e-12
"""Two bodies this close have no direction between them, so they are given one."""
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


@helper
def rebuild_spatial_hash(bodies: Bodies) -> None:
    """Bring the spatial hash up to date. Bins are sized so that a block of 2 x 2 holds every body that can push one."""
    if not bodies.hash_is_stale:
        return
    max_radius = 0.0
    present = 0
    for body in range(bodies.count):
        if bodies.active[body]:
            max_radius = max(max_radius, bodies.radius[body])
            present += 1
    bodies.max_radius = max_radius
    bodies.present = present
    bodies.hash_is_stale = False
    clear_bins(bodies.bins, 2 * (2 * max_radius + PERSONAL_SPACE_CELLS), 2 * present)  # A sparse table probes less.
    for body in range(bodies.count):
        if bodies.active[body]:
            add_point(bodies.bins, body, bodies.x[body], bodies.y[body])


@inlined
def _add_if_within(
    bodies: Bodies, other: int, circle: tuple[float, float, float], team: int, found: Ints, count: int
) -> int:
    x, y, radius = circle
    dx, dy = bodies.x[other] - x, bodies.y[other] - y
    if dx * dx + dy * dy > radius * radius or (team != ANY_TEAM and bodies.team[other] != team):
        return count
    if count < len(found):
        found[count] = other
    return count + 1


@helper
def bodies_within(bodies: Bodies, x: float, y: float, radius: float, team: int, found: Ints) -> int:
    """Write into `found` the bodies of a team, or ANY_TEAM, whose centres are within `radius` of a point.

    Returns how many were written; those that do not fit are left out.
    """
    rebuild_spatial_hash(bodies)
    bins = bodies.bins
    count = 0
    if (2 * radius / bins.side + 1) ** 2 > bodies.count:  # Trying every body is less work than every bin.
        for other in range(bodies.count):
            if bodies.active[other]:
                count = _add_if_within(bodies, other, (x, y, radius), team, found, count)
        return min(count, len(found))
    for row in range(bin_of(bins, y - radius), bin_of(bins, y + radius) + 1):
        for column in range(bin_of(bins, x - radius), bin_of(bins, x + radius) + 1):
            other = first_in(bins, column, row)
            while other != NONE:
                count = _add_if_within(bodies, other, (x, y, radius), team, found, count)
                other = bins.next[other]
    return min(count, len(found))


@helper
def nearest_body(bodies: Bodies, x: float, y: float, radius: float, team: int, found: Ints) -> int:
    """The nearest of `bodies_within` or NONE, with ties to the lowest id. `found` is scratch with room for all
    bodies.
    """
    nearest = NONE
    best_gap = math.inf
    for i in range(bodies_within(bodies, x, y, radius, team, found)):
        gap = length_of(bodies.x[found[i]] - x, bodies.y[found[i]] - y)
        if gap < best_gap or (gap == best_gap and found[i] < nearest):
            nearest = found[i]
            best_gap = gap
    return nearest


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
