"""Resolves by position the overlaps that steering leaves, between bodies and with walls."""

import math

from engine.crowd.bodies import Bodies, is_yielding
from engine.crowd.wall_collision import (
    clamp_length,
    clear_of_walls,
    direction_of,
    length_of,
    move_and_slide,
    offset_from_wall,
)
from engine.grid.graph import Graph
from engine.kernels import helper, inlined, unsigned

_ITERATIONS = 4
_MAX_MARGIN_CELLS = 0.4
"""The most that a body keeps from a wall unless it is solid. It is under half a cell, so it fits a gap of one."""
_YIELDING_MASS_SHARE = 0.1
CONTACT_SLACK = 1.15
"""Bodies that come within this many times their touching distance may yet be pushed into each other."""
MAX_SHOVE = 2.0
"""No body is pushed farther in a step than this many times the longest move, so that a pile comes apart smoothly."""
_SQUEEZE = 0.98
"""A body is never pressed nearer than this share of its radius to a standing body, or if solid to a wall."""
_SWEEP_CELLS = 0.1
_ROUNDING_CELLS = 1e-9


@inlined
def wall_radius(bodies: Bodies, body: int) -> float:
    """How far a body's centre keeps from walls."""
    return bodies.radius[body] if bodies.solid else min(bodies.radius[body], _MAX_MARGIN_CELLS)


@inlined
def _inverse_mass(bodies: Bodies, body: int) -> float:
    if bodies.pace[body] == 0:
        return 0.0
    return 1 / (bodies.mass[body] * (_YIELDING_MASS_SHARE if is_yielding(bodies, body) else 1.0))


@inlined
def push_share(bodies: Bodies, body: int, other: int) -> float:
    """The part of a push between two bodies that moves the first. It is NaN if neither can be moved."""
    inverse = _inverse_mass(bodies, body)
    return inverse / (inverse + _inverse_mass(bodies, other))


@inlined
def _share_until_within(dx: float, dy: float, move_x: float, move_y: float, distance: float) -> float:
    """The share of a move after which it comes within a distance of the point (dx, dy), or inf if it never does."""
    toward = dx * move_x + dy * move_y
    outside = dx * dx + dy * dy - distance * distance
    discriminant = toward * toward - (move_x * move_x + move_y * move_y) * outside
    if toward <= 0 or discriminant <= 0:
        return math.inf
    return max(outside, 0.0) / (toward + math.sqrt(discriminant))


@inlined
def _keep_only_contacts(bodies: Bodies) -> None:
    """Drop the pairs that will not touch. For the rest, turn the normal to where they first do.

    Each contact then keeps its normal for the whole step, so fast bodies cannot pass through each other.
    """
    pairs = bodies.pairs
    count = 0
    for pair in range(pairs.count):
        first, second = pairs.first[pair], pairs.second[pair]
        dx, dy = bodies.x[second] - bodies.x[first], bodies.y[second] - bodies.y[first]
        move_x = dx - (bodies.end_x[second] - bodies.end_x[first])
        move_y = dy - (bodies.end_y[second] - bodies.end_y[first])
        contact = bodies.radius[first] + bodies.radius[second]
        nearest = min(max((dx * move_x + dy * move_y) / max(move_x**2 + move_y**2, _ROUNDING_CELLS), 0.0), 1.0)
        share = min(nearest, _share_until_within(dx, dy, move_x, move_y, contact))
        dx, dy = dx - share * move_x, dy - share * move_y
        is_with_standing_body = min(bodies.pace[first], bodies.pace[second]) == 0
        if not is_with_standing_body and dx * dx + dy * dy >= (CONTACT_SLACK * contact) ** 2:
            continue
        if pairs.gap[pair] > 0:
            pairs.normal_x[count], pairs.normal_y[count] = direction_of(dx, dy)
        else:
            pairs.normal_x[count], pairs.normal_y[count] = pairs.normal_x[pair], pairs.normal_y[pair]
        pairs.first[count] = first
        pairs.second[count] = second
        pairs.gap[count] = pairs.gap[pair]
        pairs.share[count] = pairs.share[pair]
        bodies.is_in_contact[first] = bodies.is_in_contact[second] = True
        count += 1
    pairs.count = count


@inlined
def _push_apart(bodies: Bodies) -> None:
    pairs = bodies.pairs
    end_x, end_y = bodies.end_x, bodies.end_y
    for pair in range(pairs.count):
        first, second = unsigned(pairs.first[pair]), unsigned(pairs.second[pair])
        normal_x, normal_y = pairs.normal_x[pair], pairs.normal_y[pair]
        distance = (end_x[second] - end_x[first]) * normal_x + (end_y[second] - end_y[first]) * normal_y
        depth = max(bodies.radius[first] + bodies.radius[second] - distance, 0.0)
        share = pairs.share[pair]
        if math.isnan(share):
            continue
        end_x[first] -= normal_x * depth * share
        end_y[first] -= normal_y * depth * share
        end_x[second] += normal_x * depth * (1 - share)
        end_y[second] += normal_y * depth * (1 - share)


@helper
def _push_off_walls(bodies: Bodies, graph: Graph, only_in_contact: bool) -> None:
    """Bring the ends of the moves back to where the walls allow."""
    limit = MAX_SHOVE * bodies.longest_move
    for body in range(bodies.count):
        if not bodies.active[body] or (only_in_contact and not bodies.is_in_contact[body]):
            continue
        x, y = bodies.x[body], bodies.y[body]
        if bodies.pace[body] == 0 and bodies.end_x[body] == x and bodies.end_y[body] == y:
            continue
        dx, dy = clamp_length(bodies.end_x[body] - x, bodies.end_y[body] - y, limit)
        if not abs(dx) + abs(dy) < math.inf:  # This also keeps out a NaN.
            dx = dy = 0.0
        end_x, end_y = move_and_slide(graph, x, y, dx, dy)
        clear_x, clear_y = clear_of_walls(graph, end_x, end_y, wall_radius(bodies, body))
        if clear_x != end_x or clear_y != end_y:
            dx, dy = clamp_length(clear_x - x, clear_y - y, limit)
            end_x, end_y = move_and_slide(graph, x, y, dx, dy)
        bodies.end_x[body], bodies.end_y[body] = end_x, end_y


@inlined
def _shorten_move(bodies: Bodies, body: int, share: float) -> None:
    bodies.end_x[body] = bodies.x[body] + share * (bodies.end_x[body] - bodies.x[body])
    bodies.end_y[body] = bodies.y[body] + share * (bodies.end_y[body] - bodies.y[body])


@helper
def _stop_at_standing_body(bodies: Bodies, body: int, standing: int) -> None:
    x, y = bodies.x[body], bodies.y[body]
    share = _share_until_within(
        bodies.x[standing] - x,
        bodies.y[standing] - y,
        bodies.end_x[body] - x,
        bodies.end_y[body] - y,
        _SQUEEZE * bodies.radius[body] + bodies.radius[standing],
    )
    if share < 1:
        _shorten_move(bodies, body, share)


@inlined
def _has_room(graph: Graph, x: float, y: float, radius: float) -> bool:
    return length_of(*offset_from_wall(graph, x, y, radius)) >= radius - _ROUNDING_CELLS


@helper
def _stop_at_narrow_gap(bodies: Bodies, graph: Graph, body: int) -> None:
    """End a solid body's move short of any gap that it does not fit. On its way it may graze a corner."""
    x, y = bodies.x[body], bodies.y[body]
    dx, dy = bodies.end_x[body] - x, bodies.end_y[body] - y
    radius = bodies.radius[body]
    samples = math.ceil(length_of(dx, dy) / _SWEEP_CELLS)
    allowed = length_of(*offset_from_wall(graph, x, y, _SQUEEZE * radius))
    clear_share = 0.0
    for sample in range(1, samples + 1):
        share = sample / samples
        at_x, at_y = x + dx * share, y + dy * share
        if _has_room(graph, at_x, at_y, allowed):
            clear_share = share
            continue
        beside_x, beside_y = clear_of_walls(graph, at_x, at_y, radius)
        if sample == samples or not _has_room(graph, beside_x, beside_y, allowed):
            _shorten_move(bodies, body, clear_share)
            return


@inlined
def resolve_contacts(bodies: Bodies, graph: Graph) -> None:
    """Move each body's `end_x` and `end_y` until bodies no longer overlap, the lighter ones farther.

    Under great pressure some overlap is left. The last pass only shortens moves, so what it enforces always holds.
    """
    pairs = bodies.pairs
    bodies.is_in_contact[: bodies.count] = False
    _push_off_walls(bodies, graph, False)
    _keep_only_contacts(bodies)
    for _ in range(_ITERATIONS if pairs.count else 0):
        _push_apart(bodies)
        _push_off_walls(bodies, graph, True)
    for pair in range(pairs.count):
        first, second = pairs.first[pair], pairs.second[pair]
        if bodies.pace[second] == 0:
            _stop_at_standing_body(bodies, first, second)
        if bodies.pace[first] == 0:
            _stop_at_standing_body(bodies, second, first)
    if bodies.solid:
        for body in range(bodies.count):
            if bodies.active[body]:
                _stop_at_narrow_gap(bodies, graph, body)
