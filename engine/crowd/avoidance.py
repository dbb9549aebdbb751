"""Local avoidance by time to collision. Bodies that are going to meet swerve early, and none walks into another.

For each pair on a collision course, the sideways change of velocity that makes them just miss is shared between the
two by mass. The same search lists the pairs that are near each other, for the rest of the step to use.
"""

import math

from engine.crowd.bodies import PURSUE, SEPARATE, WALKING, Bodies, is_much_heavier
from engine.crowd.contacts import CONTACT_SLACK, MAX_SHOVE, push_share, wall_radius
from engine.crowd.pairs import BESIDE, MAX_CHECKS_PER_BIN, MAX_STANDING_CHECKS_PER_BIN
from engine.crowd.settling import are_mates
from engine.crowd.wall_collision import direction_of, in_sight, length_of
from engine.grid.graph import Graph
from engine.grid.spatial_hash import bin_of, first_in
from engine.kernels import NONE, helper, inlined, unsigned

HORIZON_S = 2.0
"""Collisions later than this are ignored."""
_MIN_TIME_S = 0.15
_CLEARANCE = 1.3
"""Bodies aim to pass this many times as far apart as they touch."""
_KEEP_RIGHT = 0.3
"""Bodies whose lines miss by less than this share of their clearance keep right, which breaks ties and makes lanes."""
_DODGE_PER_S = 16.0
"""A body's goal pulls it back on course all the time, so the swerve must be the stronger of the two."""
_INTENT_SHARE = 0.3
"""How much a body's intent counts against its velocity. Without it, a body that is held up would foresee nothing."""
_EQUAL_SPEED_SHARE = 0.85
_HELD_UP_SHARE = 0.7
_SWERVE_MARGIN = 1.5
_MAX_SIGHT_BINS = 4.0
_STANDING_SIGHT_BINS = 1.01
"""A body that cannot move sees a little farther than most, so it finds its own pairs."""
_MAX_PAIRS_FOUND = 24
"""The most pairs that one body of ordinary size lists, so that the first in a pile leave room for the rest."""
_MOVING_PAIRS_SHARE = 0.7
"""The rest of the room for pairs is kept for bodies that cannot move, so that they hold back even a pile."""
_COINCIDENT_CELLS = 1e-6
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


@inlined
def prepare_to_look(bodies: Bodies, body: int, seconds: float) -> None:
    """Say how a body is expected to move, and how far it must look to have time to swerve round one like itself."""
    vx, vy = bodies.vx[body], bodies.vy[body]
    bodies.expected_x[body] = vx + _INTENT_SHARE * (bodies.drive_x[body] - vx)
    bodies.expected_y[body] = vy + _INTENT_SHARE * (bodies.drive_y[body] - vy)
    bodies.dodge_x[body] = bodies.dodge_y[body] = 0.0
    width = 2 * bodies.radius[body]
    knock = abs(bodies.knock_x[body]) + abs(bodies.knock_y[body])
    speed = length_of(vx, vy)
    next_speed = bodies.pace[body] if bodies.kinematic else speed + bodies.budget[body] * seconds
    move = (min(next_speed, bodies.pace[body]) + knock) * seconds
    if bodies.pace[body] == 0:
        move += MAX_SHOVE * bodies.longest_move  # Nothing may be pushed through it unseen.
    bodies.near_cells[body] = max(BESIDE * bodies.radius[body], CONTACT_SLACK * bodies.radius[body] + move)
    ahead = 2 * bodies.near_cells[body] - width
    if bodies.pace[body] > 0:
        swerve_s = _SWERVE_MARGIN * math.sqrt(width / bodies.budget[body])
        ahead = max(ahead, 2 * speed * swerve_s)
    side = bodies.bins.side
    least = side if bodies.pace[body] > 0 else _STANDING_SIGHT_BINS * side
    bodies.sight_cells[body] = max(least, BESIDE * width, width + min(ahead, _MAX_SIGHT_BINS * side))


@inlined
def _dodge_weight(bodies: Bodies, body: int, other: int, time_s: float) -> float:
    """How readily a body swerves for another. It does not for its quarry, nor for one beyond its target."""
    if bodies.state[body] != WALKING or bodies.target_cells[body] < time_s * bodies.pace[body]:
        return 0.0
    if bodies.weights[body, SEPARATE] == 0 or bodies.pace[body] == 0:
        return 0.0
    if bodies.quarry[body] == other and bodies.weights[body, PURSUE] > 0:
        return 0.0
    return 1 / bodies.mass[body]


@inlined
def _are_queueing(bodies: Bodies, body: int, other: int) -> bool:
    """Whether two bodies want to go the same way equally fast, and one is held up. Overtaking would gain nothing."""
    x, y = bodies.drive_x[body], bodies.drive_y[body]
    other_x, other_y = bodies.drive_x[other], bodies.drive_y[other]
    squared, other_squared = x * x + y * y, other_x * other_x + other_y * other_y
    if min(squared, other_squared) < _EQUAL_SPEED_SHARE**2 * max(squared, other_squared):
        return False
    if x * other_x + y * other_y <= 0 and not are_mates(bodies, body, other):
        return False
    is_held_up = bodies.vx[body] * x + bodies.vy[body] * y < _HELD_UP_SHARE * squared
    return is_held_up or bodies.vx[other] * other_x + bodies.vy[other] * other_y < _HELD_UP_SHARE * other_squared


@inlined
def _walks_up_to(bodies: Bodies, body: int, resting: int) -> bool:
    """Whether a body keeps straight on toward a resting one, to join it or because that one will step aside."""
    will_step_aside = bodies.pace[resting] > 0 and bodies.team[resting] == bodies.team[body]
    return are_mates(bodies, body, resting) or (will_step_aside and is_much_heavier(bodies, body, resting))


@helper
def _has_room_beside(bodies: Bodies, graph: Graph, body: int, other: int, aside_x: float, aside_y: float) -> bool:
    x, y = bodies.x[other], bodies.y[other]
    room = bodies.radius[other] + bodies.radius[body] + wall_radius(bodies, body)
    return in_sight(graph, x, y, x + aside_x * room, y + aside_y * room)


@inlined
def _dodge(bodies: Bodies, graph: Graph, body: int, other: int) -> None:
    """Add the swerves of two bodies, if they are on a collision course."""
    dx, dy = bodies.x[other] - bodies.x[body], bodies.y[other] - bodies.y[body]
    vx, vy = bodies.expected_x[body] - bodies.expected_x[other], bodies.expected_y[body] - bodies.expected_y[other]
    inverse_speed = 1 / length_of(vx, vy)
    along_x, along_y = vx * inverse_speed, vy * inverse_speed
    contact = bodies.radius[body] + bodies.radius[other]
    clearance = _CLEARANCE * contact
    ahead = dx * along_x + dy * along_y
    miss = dx * along_y - dy * along_x
    time_s = (ahead - contact) * inverse_speed
    if not (ahead > 0 and abs(miss) < clearance and time_s < HORIZON_S):
        return
    weight = _dodge_weight(bodies, body, other, time_s)
    other_weight = _dodge_weight(bodies, other, body, time_s)
    if weight + other_weight == 0 or _are_queueing(bodies, body, other):
        return
    side = 1.0 if miss > -_KEEP_RIGHT * clearance else -1.0
    aside_x, aside_y = -along_y * side, along_x * side
    if weight == 0 or other_weight == 0:
        walker, obstacle, sign = (body, other, 1.0) if weight > 0 else (other, body, -1.0)
        if bodies.state[obstacle] != WALKING and _walks_up_to(bodies, walker, obstacle):
            return
        is_shut = not _has_room_beside(bodies, graph, walker, obstacle, sign * aside_x, sign * aside_y)
        if is_shut and _has_room_beside(bodies, graph, walker, obstacle, -sign * aside_x, -sign * aside_y):
            side, aside_x, aside_y = -side, -aside_x, -aside_y
    urgency = 1 / max(time_s, _MIN_TIME_S) - 1 / HORIZON_S
    swerve = _DODGE_PER_S * (clearance - side * miss) * urgency / (weight + other_weight)
    bodies.dodge_x[body] += aside_x * swerve * weight
    bodies.dodge_y[body] += aside_y * swerve * weight
    bodies.dodge_x[other] -= aside_x * swerve * other_weight
    bodies.dodge_y[other] -= aside_y * swerve * other_weight


@helper
def _add_pair(bodies: Bodies, graph: Graph, body: int, other: int) -> None:
    pairs = bodies.pairs
    if pairs.count == len(pairs.first) or min(bodies.weights[body, SEPARATE], bodies.weights[other, SEPARATE]) == 0:
        return
    x, y = bodies.x[body], bodies.y[body]
    dx, dy = bodies.x[other] - x, bodies.y[other] - y
    distance = length_of(dx, dy)
    if distance > 1 and not bodies.solid and not in_sight(graph, x, y, x + dx, y + dy):
        return  # Wide bodies that are not solid reach through thin walls, but must not push through them.
    if distance < _COINCIDENT_CELLS:
        angle = _GOLDEN_ANGLE * (body + other)
        dx, dy = math.cos(angle), math.sin(angle)
    pair = pairs.count
    pairs.count += 1
    pairs.first[pair] = body
    pairs.second[pair] = other
    pairs.normal_x[pair], pairs.normal_y[pair] = direction_of(dx, dy)
    contact = bodies.radius[body] + bodies.radius[other]
    pairs.gap[pair] = distance - contact
    pairs.is_beside[pair] = distance < BESIDE * contact
    pairs.share[pair] = push_share(bodies, body, other)


@inlined
def _list_candidates(bodies: Bodies, body: int, other: int) -> int:
    """List those of a bin, from `other` on, that are near a body or may collide with it. Returns how many there are.

    Each is written and then counted or not, on purpose: a branch here would often be mispredicted.
    """
    xs, ys = bodies.x, bodies.y
    radii, near_cells = bodies.radius, bodies.near_cells
    expected_x, expected_y = bodies.expected_x, bodies.expected_y
    following, candidates = bodies.bins.next, bodies.pairs.candidates
    own = unsigned(body)
    x, y = xs[own], ys[own]
    radius, near = radii[own], near_cells[own]
    own_vx, own_vy = expected_x[own], expected_y[own]
    sight_squared = bodies.sight_cells[own] ** 2
    max_checks = MAX_CHECKS_PER_BIN if bodies.pace[own] > 0 else MAX_STANDING_CHECKS_PER_BIN
    count = 0
    checks = 0
    while other != NONE and checks < max_checks:
        at = unsigned(other)
        dx, dy = xs[at] - x, ys[at] - y
        vx, vy = own_vx - expected_x[at], own_vy - expected_y[at]
        contact = radius + radii[at]
        squared = dx * dx + dy * dy
        is_near = squared < (near + near_cells[at]) ** 2
        is_on_course = (dx * vy - dy * vx) ** 2 < (_CLEARANCE * contact) ** 2 * (vx * vx + vy * vy)
        candidates[unsigned(count)] = other
        count += (squared < sight_squared) & (is_near | (is_on_course & (dx * vx + dy * vy > 0)))
        checks += 1
        other = following[at]
    bodies.checks += checks
    return count


@inlined
def _look(bodies: Bodies, graph: Graph, body: int) -> None:
    """Deal with the pairs that are a body's to find.

    Most bodies see one bin far. Such a body looks at those after it in its own bin and at four of the eight bins round
    it, so that each pair is found once. One that sees farther looks all round, and takes those that see less far.
    """
    bins = bodies.bins
    x, y = bodies.x[body], bodies.y[body]
    sight = bodies.sight_cells[body]
    sees_far = sight > bins.side
    left = bin_of(bins, x - sight) if sees_far else bin_of(bins, x) - 1
    right = bin_of(bins, x + sight) if sees_far else left + 2
    top = bin_of(bins, y - sight if sees_far else y)
    bottom = bin_of(bins, y + sight) if sees_far else top + 1
    last_pair = int(_MOVING_PAIRS_SHARE * len(bodies.pairs.first))
    if not sees_far:
        last_pair = min(last_pair, bodies.pairs.count + _MAX_PAIRS_FOUND)
    for row in range(top, bottom + 1):
        starts_at_home = row == top and not sees_far
        for column in range(left + starts_at_home, right + 1):
            is_home = starts_at_home and column == left + 1
            first = bins.next[body] if is_home else first_in(bins, column, row)
            for index in range(_list_candidates(bodies, body, first)):
                other = bodies.pairs.candidates[index]
                other_sight = bodies.sight_cells[other]
                if other_sight > sight or (sees_far and other_sight == sight and other <= body):
                    continue
                _dodge(bodies, graph, body, other)
                near = bodies.near_cells[body] + bodies.near_cells[other]
                is_near = (bodies.x[other] - x) ** 2 + (bodies.y[other] - y) ** 2 < near * near
                if is_near and (bodies.pairs.count < last_pair or bodies.pace[body] * bodies.pace[other] == 0):
                    _add_pair(bodies, graph, body, other)


@inlined
def look_ahead(bodies: Bodies, graph: Graph) -> None:
    """Work out every body's dodge, and list the pairs that are near each other."""
    bodies.checks = 0
    bodies.pairs.count = 0
    for body in range(bodies.count):
        if bodies.active[body]:
            _look(bodies, graph, body)
    bodies.checks_saved = bodies.present * (bodies.present - 1) - bodies.checks
