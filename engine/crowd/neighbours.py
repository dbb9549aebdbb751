"""Exact neighbour queries on the spatial hash."""

import math

from engine.crowd.bodies import Bodies
from engine.crowd.wall_collision import length_of
from engine.grid.spatial_hash import add_point, bin_of, clear_bins, first_in
from engine.kernels import NONE, Ints, helper, inlined

ANY_TEAM = -1
_BIN_RADII = 10.0
"""The side of a bin, in typical radii. About 30 bodies fit in one."""
_MIN_TYPICAL_RADIUS_CELLS = 0.1


@helper
def rebuild_spatial_hash(bodies: Bodies) -> None:
    """Bring the spatial hash up to date. The harmonic mean of the radii sizes its bins, so giants hardly count."""
    if not bodies.hash_is_stale:
        return
    inverse_radii = 0.0
    present = 0
    for body in range(bodies.count):
        if bodies.active[body]:
            inverse_radii += 1 / max(bodies.radius[body], _MIN_TYPICAL_RADIUS_CELLS)
            present += 1
    bodies.present = present
    bodies.hash_is_stale = False
    side = _BIN_RADII * present / inverse_radii if present else 1.0
    side = math.floor(4 * side + 0.5) / 4  # Rounded, so that the bins do not shift whenever a body comes or goes.
    clear_bins(bodies.bins, side, present)
    # The newest in a bin is found first. Those that cannot move come last, so that no pile hides them.
    for wants_standing in (False, True):
        for body in range(bodies.count):
            if bodies.active[body] and (bodies.anchored[body] or bodies.speed[body] == 0) == wants_standing:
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
