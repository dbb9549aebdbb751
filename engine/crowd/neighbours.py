"""Who is near whom, by the spatial hash. Queries are exact; a body's own look round is capped, for dense piles."""

import math

from engine.crowd.bodies import MOST_CHECKS_A_BIN, Bodies
from engine.crowd.wall_collision import length_of
from engine.grid.spatial_hash import add_point, bin_of, clear_bins, first_in
from engine.kernels import NONE, Ints, helper, inlined, unsigned

ANY_TEAM = -1
ELBOW_CELLS = 0.3
"""The room that a body likes between itself and the next."""
_HEADWAY_S = 0.25
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


@helper
def sort_bodies(bodies: Bodies) -> None:
    """Bring the hash up to date. A bin is so wide that all who can crowd a body are in two bins by two."""
    if not bodies.stale:
        return
    widest = 0.0
    present = 0
    for body in range(bodies.count):
        if bodies.active[body]:
            widest = max(widest, bodies.radius[body])
            present = present + 1
    bodies.widest = widest
    bodies.present = present
    bodies.stale = False
    clear_bins(bodies.bins, 2 * (2 * widest + ELBOW_CELLS), 2 * present)  # a sparse table is probed less
    for body in range(bodies.count):
        if bodies.active[body]:
            add_point(bodies.bins, body, bodies.x[body], bodies.y[body])


@inlined
def _consider(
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
    sort_bodies(bodies)
    bins = bodies.bins
    count = 0
    if (2 * radius / bins.side + 1) ** 2 > bodies.count:  # fewer bodies than bins to try
        for other in range(bodies.count):
            if bodies.active[other]:
                count = _consider(bodies, other, (x, y, radius), team, found, count)
        return min(count, len(found))
    for row in range(bin_of(bins, y - radius), bin_of(bins, y + radius) + 1):
        for column in range(bin_of(bins, x - radius), bin_of(bins, x + radius) + 1):
            other = first_in(bins, column, row)
            while other != NONE:
                count = _consider(bodies, other, (x, y, radius), team, found, count)
                other = bins.next[other]
    return min(count, len(found))


@helper
def nearest_body(bodies: Bodies, x: float, y: float, radius: float, team: int, found: Ints) -> int:
    """The nearest of `bodies_within`, or NONE; of equals, the lowest. `found` is scratch, with room for all bodies."""
    nearest = NONE
    least = math.inf
    for i in range(bodies_within(bodies, x, y, radius, team, found)):
        gap = length_of(bodies.x[found[i]] - x, bodies.y[found[i]] - y)
        if gap < least or (gap == least and found[i] < nearest):
            nearest = found[i]
            least = gap
    return nearest


@inlined
def _apart(body: int, other: int) -> tuple[float, float]:
    """A tiny offset for two bodies on one spot, opposite for the two."""
    angle = _GOLDEN_ANGLE * (body + other)
    size = 1e-6 if body < other else -1e-6
    return size * math.cos(angle), size * math.sin(angle)


@inlined
def _pace_behind(bodies: Bodies, body: int, other: int, dx: float, dy: float, gap: float) -> float:
    """How fast a body may go without running into another, which lies at (-dx, -dy)."""
    facing_x, facing_y = bodies.facing_x[unsigned(body)], bodies.facing_y[unsigned(body)]
    ahead = -dx * facing_x - dy * facing_y
    aside = abs(dx * facing_y - dy * facing_x)
    theirs = bodies.vx[unsigned(other)] * facing_x + bodies.vy[unsigned(other)] * facing_y
    return max(theirs, 0.0) + gap / _HEADWAY_S if ahead > aside else math.inf


@inlined
def _list_close(bodies: Bodies, body: int) -> int:
    """Write those within elbow room into `bodies.close`, and return how many. Sifting them takes no branch."""
    bins = bodies.bins
    x, y = bodies.x[body], bodies.y[body]
    room = bodies.radius[body] + ELBOW_CELLS
    left, top = math.floor(x / bins.side - 0.5), math.floor(y / bins.side - 0.5)
    own = 2 * (bin_of(bins, y) - top) + bin_of(bins, x) - left
    count = 0
    checks = 0
    for corner in range(4):
        first = first_in(bins, left + (corner & 1), top + (corner >> 1))
        # In its own bin it starts after itself and goes round, so that in a pile each body sees different others.
        other, end = (bins.next[body], body) if corner == own else (first, NONE)
        for _ in range(MOST_CHECKS_A_BIN):
            other = first if (other == NONE) & (end != NONE) else other
            if other == end:
                break
            dx, dy = x - bodies.x[unsigned(other)], y - bodies.y[unsigned(other)]
            bodies.close[unsigned(count)] = other
            checks = checks + 1
            count += dx * dx + dy * dy < (room + bodies.radius[unsigned(other)]) ** 2
            other = bins.next[unsigned(other)]
    bodies.checks += checks
    return count


@inlined
def look_round(bodies: Bodies, body: int, goal: int) -> tuple[float, float, float, float, float, bool]:
    """What its neighbours do to a body.

    Returns the inverse-square push (x, y), the shift (x, y) that undoes overlaps, the speed that those in front allow,
    and whether one of them rests at `goal`.
    """
    x, y = bodies.x[body], bodies.y[body]
    radius = bodies.radius[body]
    push_x = push_y = shift_x = shift_y = 0.0
    pace = math.inf
    met = False
    for index in range(_list_close(bodies, body)):
        other = bodies.close[index]
        dx, dy = x - bodies.x[unsigned(other)], y - bodies.y[unsigned(other)]
        if dx * dx + dy * dy < 1e-12:
            dx, dy = _apart(body, other)
        distance = length_of(dx, dy)
        touch = radius + bodies.radius[unsigned(other)]
        inverse = 1 / distance
        reach = touch + ELBOW_CELLS
        push = min((reach * inverse) ** 2 - 1, 4.0) * inverse
        shift = max(touch - distance, 0.0) * inverse * (0.5 + 0.5 * bodies.anchored[unsigned(other)])
        push_x, push_y = push_x + push * dx, push_y + push * dy
        shift_x, shift_y = shift_x + shift * dx, shift_y + shift * dy
        pace = min(pace, _pace_behind(bodies, body, other, dx, dy, distance - touch))
        met |= goal != NONE and bodies.rest[unsigned(other)] == goal
    return push_x, push_y, shift_x, shift_y, pace, met
