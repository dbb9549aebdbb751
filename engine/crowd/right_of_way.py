"""Who gives way to whom. One that stands makes way for one that walks, and walkers that block each other take turns.

When two walkers are stuck face to face, one draws a ticket, which spreads to those that go its way. A body that is in
the path of a lower ticket steps aside if it can. Otherwise it backs away, and passes the demand on to those behind it.
"""

import math

from engine.crowd.bodies import NO_TICKET, PURSUE, WALKING, Bodies, is_much_heavier, is_yielding, reset_progress
from engine.crowd.contacts import wall_radius
from engine.crowd.settling import are_mates
from engine.crowd.wall_collision import direction_of, free_share, in_sight, length_of, raycast
from engine.grid.graph import Graph
from engine.kernels import helper, inlined

_YIELD_S = 0.25
"""A body goes on giving way for this long after it was last asked to."""
_TICKET_S = 1.0
"""A ticket lapses when its holders have walked freely in the open for this long."""
_TURN_S = 20.0
"""No more bodies join a turn that has lasted this long, and those that have waited this long go next."""
_WAIT_OVER_S = 5.0
"""A body that has not given way for this long is no longer waiting for its turn."""
_DEADLOCK_S = 0.25
_OPEN_DEADLOCK_S = 3.0
"""The least and the most time that two bodies are stuck face to face before one draws a ticket."""
_SINGLE_FILE_ABREAST = 2.1
_TIGHT_ABREAST = 3.2
_PASSAGE_ABREAST = 4.2
_OPEN_ABREAST = 8.0
"""Widths, in bodies: no two can pass; turns are quicker than lanes; a ticket does not lapse; walls do not matter."""
_PATIENCE_S_PER_BODY = 1.5
_LONG_RETREAT_CELLS = 10.0
_MIN_RADIUS_CELLS = 0.1
_SLOWED_S = 0.2
_RETURN_HELD_S = 0.5
_RETURN_S = 12.0
"""For this long after a walker has passed, resting bodies make way for each other to get back to their posts."""
_STANDING_SHARE = 0.15
"""A body that asks for less than this share of its speed counts as standing."""
_OPPOSED_COSINE = -0.3
_SAME_WAY_COSINE = 0.7
_IN_PATH_SHARE = 1.1
"""A body is in another's path if it is nearer to its line than this many times their two radii."""
_BEND_SHARE = 0.3
"""How much each body that passes on a demand bends it its own way, so that it follows a winding passage."""
_PROBE_CELLS = 3.5
_STEP_ASIDE_ANGLES = (1.5, 1.0, 0.5, 0.0, -0.5, -1.0, -1.5)
"""The directions that a body tries, in radians from that in which it is pressed toward its own side."""
_NEXT_CHOICE_SHARE = 0.97
"""Each of those directions is worth this share of the one before."""
_TICKET_TIE = 1e-9


@inlined
def _is_standing(bodies: Bodies, body: int) -> bool:
    wish = length_of(bodies.wish_x[body], bodies.wish_y[body])
    return bodies.state[body] != WALKING or wish < _STANDING_SHARE * bodies.pace[body]


@inlined
def _wish_cosine(bodies: Bodies, body: int, x: float, y: float) -> float:
    wish_x, wish_y = direction_of(bodies.wish_x[body], bodies.wish_y[body])
    return wish_x * x + wish_y * y


@inlined
def _waited_s(bodies: Bodies, body: int) -> float:
    is_waiting = bodies.time_s < bodies.yield_until_s[body] + _WAIT_OVER_S
    return bodies.time_s - bodies.first_yield_s[body] if is_waiting else 0.0


@helper
def _goes_first(bodies: Bodies, body: int, other: int) -> bool:
    """Which of two deadlocked bodies draws the ticket. The side that is passing keeps its turn, but not for ever."""
    waited_s, other_waited_s = _waited_s(bodies, body), _waited_s(bodies, other)
    if waited_s != other_waited_s:
        return (waited_s > other_waited_s) == (max(waited_s, other_waited_s) > _TURN_S)
    if bodies.mass[body] != bodies.mass[other]:
        return bodies.mass[body] > bodies.mass[other]
    return body < other


@helper
def _give_way(bodies: Bodies, body: int, asker: int, ticket: float, until_s: float) -> None:
    if is_yielding(bodies, body) and until_s <= bodies.yield_until_s[body]:
        return
    x, y = direction_of(bodies.drive_x[asker], bodies.drive_y[asker])
    if is_yielding(bodies, asker):
        x, y = direction_of(bodies.yield_x[asker] + _BEND_SHARE * x, bodies.yield_y[asker] + _BEND_SHARE * y)
    if _waited_s(bodies, body) == 0:
        bodies.first_yield_s[body] = bodies.time_s
    aside = x * (bodies.y[body] - bodies.y[asker]) - y * (bodies.x[body] - bodies.x[asker])
    bodies.yield_x[body], bodies.yield_y[body] = x, y
    bodies.yield_side[body] = 1.0 if aside > 0 else -1.0
    bodies.yield_until_s[body] = until_s
    bodies.yield_ticket[body] = ticket
    is_for_walker = bodies.state[asker] == WALKING
    return_by_s = bodies.time_s + _RETURN_S if is_for_walker else bodies.return_by_s[asker]
    bodies.return_by_s[body] = max(bodies.return_by_s[body], return_by_s)
    bodies.ticket[body] = NO_TICKET
    reset_progress(bodies, body)


@inlined
def _is_in_path(bodies: Bodies, body: int, other: int, ahead_x: float, ahead_y: float) -> bool:
    dx, dy = bodies.x[other] - bodies.x[body], bodies.y[other] - bodies.y[body]
    width = _IN_PATH_SHARE * (bodies.radius[body] + bodies.radius[other])
    return dx * ahead_x + dy * ahead_y > 0 and abs(ahead_x * dy - ahead_y * dx) < width


@inlined
def _is_before_post(bodies: Bodies, body: int, other: int) -> bool:
    """Whether a body's post is farther from it than the other body is."""
    x, y = bodies.x[body], bodies.y[body]
    to_post = length_of(bodies.post_x[body] - x, bodies.post_y[body] - y)
    return length_of(bodies.x[other] - x, bodies.y[other] - y) < to_post


@inlined
def _may_join(bodies: Bodies, ticket: float) -> bool:
    return ticket != NO_TICKET and bodies.time_s < ticket + _TURN_S


@inlined
def _waits_for(bodies: Bodies, body: int, ticket: float) -> bool:
    return _waited_s(bodies, body) > 0 and bodies.yield_ticket[body] <= ticket


@helper
def _bodies_abreast(bodies: Bodies, graph: Graph, body: int, ahead_cells: float) -> float:
    """How many like this body would fit between the walls, at a distance ahead of it. It is inf in the open."""
    ahead_x, ahead_y = direction_of(bodies.wish_x[body], bodies.wish_y[body])
    x, y = bodies.x[body] + ahead_x * ahead_cells, bodies.y[body] + ahead_y * ahead_cells
    if not in_sight(graph, bodies.x[body], bodies.y[body], x, y):
        return math.inf
    reach = _OPEN_ABREAST * 2 * max(bodies.radius[body], _MIN_RADIUS_CELLS)
    right = raycast(graph, x, y, -ahead_y * reach, ahead_x * reach, math.inf)[0]
    left = raycast(graph, x, y, ahead_y * reach, -ahead_x * reach, math.inf)[0]
    return _OPEN_ABREAST * (left + right)


@inlined
def _suits_lanes(bodies: Bodies, graph: Graph, body: int, abreast: float) -> bool:
    """Whether a passage has room for two, and goes on too far to drive the oncoming bodies out of it."""
    return abreast > _SINGLE_FILE_ABREAST and _bodies_abreast(bodies, graph, body, _LONG_RETREAT_CELLS) < _OPEN_ABREAST


@helper
def _needs_ticket(bodies: Bodies, graph: Graph, body: int) -> bool:
    abreast = _bodies_abreast(bodies, graph, body, 0.0)
    return abreast < _PASSAGE_ABREAST and not _suits_lanes(bodies, graph, body, abreast)


@helper
def _are_deadlocked(bodies: Bodies, graph: Graph, body: int, other: int) -> bool:
    """The more room two bodies have, and the farther one would have to back away, the longer they try to pass."""
    held_s = min(bodies.held_s[body], bodies.held_s[other])
    if not _DEADLOCK_S <= held_s < _OPEN_DEADLOCK_S:
        return held_s >= _OPEN_DEADLOCK_S
    abreast = min(_bodies_abreast(bodies, graph, body, 0.0), _bodies_abreast(bodies, graph, other, 0.0))
    if _suits_lanes(bodies, graph, body, abreast):
        return False
    return held_s >= _PATIENCE_S_PER_BODY * (abreast - _TIGHT_ABREAST)


@helper
def _ask_for_way(bodies: Bodies, graph: Graph, body: int, other: int) -> None:
    """Have `other` give way if it is in the path of `body`, and should."""
    ahead_x, ahead_y = direction_of(bodies.drive_x[body], bodies.drive_y[body])
    if not _is_in_path(bodies, body, other, ahead_x, ahead_y):
        return
    cosine = _wish_cosine(bodies, other, ahead_x, ahead_y)
    if is_yielding(bodies, body):
        ticket = bodies.yield_ticket[body]
        if _is_standing(bodies, other) or (ticket < bodies.ticket[other] and cosine < _SAME_WAY_COSINE):
            _give_way(bodies, other, body, ticket, bodies.yield_until_s[body])
        return
    if _is_standing(bodies, body):
        is_kept_from_post = bodies.held_s[body] >= _RETURN_HELD_S and bodies.time_s < bodies.return_by_s[body]
        if is_kept_from_post and _is_standing(bodies, other) and _is_before_post(bodies, body, other):
            _give_way(bodies, other, body, NO_TICKET, bodies.time_s + _YIELD_S)
        return
    if are_mates(bodies, body, other):
        # Mates queue, and need no tickets. Two that have long been face to face have wedged, as in a doorway.
        is_wedged = cosine < -_SAME_WAY_COSINE and min(bodies.held_s[body], bodies.held_s[other]) >= _OPEN_DEADLOCK_S
        if is_wedged and bodies.state[other] == WALKING:
            _give_way(bodies, other, body, NO_TICKET, bodies.time_s + _YIELD_S)
        return
    if _is_standing(bodies, other):
        is_quarry = bodies.weights[body, PURSUE] > 0 and bodies.quarry[body] == other
        holds_ground = is_much_heavier(bodies, other, body) and bodies.held_s[body] < _DEADLOCK_S
        if not (is_quarry or holds_ground):
            _give_way(bodies, other, body, bodies.ticket[body], bodies.time_s + _YIELD_S)
        return
    is_opposed = cosine < _OPPOSED_COSINE
    is_tie = is_opposed and bodies.ticket[body] == bodies.ticket[other]
    if is_tie and _are_deadlocked(bodies, graph, body, other) and _goes_first(bodies, body, other):
        bodies.ticket[body] = min(bodies.ticket[body], bodies.time_s) - _TICKET_TIE * (body + 1)
        bodies.ticket_until_s[body] = bodies.time_s + _TICKET_S
    is_needed = _waited_s(bodies, other) > 0 or (is_opposed and bodies.held_s[body] >= _SLOWED_S)
    if is_needed and bodies.ticket[body] < bodies.ticket[other]:
        _give_way(bodies, other, body, bodies.ticket[body], bodies.time_s + _YIELD_S)


@helper
def _share_ticket(bodies: Bodies, body: int, other: int) -> None:
    """Pass a ticket to a neighbour that goes the same way, or keep alive the one that they both hold."""
    ticket = bodies.ticket[body]
    if ticket == bodies.ticket[other]:
        bodies.ticket_until_s[other] = max(bodies.ticket_until_s[other], bodies.ticket_until_s[body])
        return
    if ticket > bodies.ticket[other] or not _may_join(bodies, ticket) or _is_standing(bodies, other):
        return
    ahead_x, ahead_y = direction_of(bodies.wish_x[body], bodies.wish_y[body])
    is_same_way = _wish_cosine(bodies, other, ahead_x, ahead_y) > _SAME_WAY_COSINE
    if (is_same_way or are_mates(bodies, body, other)) and not _waits_for(bodies, other, ticket):
        bodies.ticket[other] = ticket
        bodies.ticket_until_s[other] = bodies.ticket_until_s[body]
        bodies.yield_until_s[other] = -math.inf


@inlined
def settle_right_of_way(bodies: Bodies, graph: Graph) -> None:
    """Decide from this step's pairs who gives way in the next."""
    pairs = bodies.pairs
    for pair in range(pairs.count):
        first, second = pairs.first[pair], pairs.second[pair]
        can_both_move = min(bodies.pace[first], bodies.pace[second]) > 0
        if not (pairs.is_beside[pair] and can_both_move and bodies.team[first] == bodies.team[second]):
            continue
        if min(bodies.ticket[first], bodies.ticket[second]) != NO_TICKET:
            _share_ticket(bodies, first, second)
            _share_ticket(bodies, second, first)
        _ask_for_way(bodies, graph, first, second)
        _ask_for_way(bodies, graph, second, first)
    for body in range(bodies.count):
        if not bodies.active[body] or bodies.ticket[body] == NO_TICKET:
            continue
        if bodies.held_s[body] >= _DEADLOCK_S or _needs_ticket(bodies, graph, body):
            bodies.ticket_until_s[body] = bodies.time_s + _TICKET_S
        if bodies.ticket_until_s[body] < bodies.time_s or bodies.state[body] != WALKING:
            bodies.ticket[body] = NO_TICKET


@helper
def yielding_velocity(bodies: Bodies, graph: Graph, body: int) -> tuple[float, float]:
    """The velocity of a body that gives way: as far to the side as the walls allow."""
    x, y = bodies.x[body], bodies.y[body]
    pressed_x, pressed_y = bodies.yield_x[body], bodies.yield_y[body]
    probe = wall_radius(bodies, body) + _PROBE_CELLS
    best_x = best_y = 0.0
    best_score = 0.0
    preference = 1.0
    for angle in _STEP_ASIDE_ANGLES:
        along = math.cos(angle)
        aside = math.sin(angle) * bodies.yield_side[body]
        dx, dy = along * pressed_x - aside * pressed_y, along * pressed_y + aside * pressed_x
        score = preference * free_share(graph, x, y, dx * probe, dy * probe)
        if score > best_score:
            best_x, best_y = dx, dy
            best_score = score
        preference *= _NEXT_CHOICE_SHARE
    return best_x * bodies.pace[body], best_y * bodies.pace[body]
