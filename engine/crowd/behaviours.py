"""What each behaviour wants of a body. Most want a velocity; AVOID gives a push, as SEPARATE does in `neighbours`."""

import math
from typing import NamedTuple

from engine.crowd.bodies import ARRIVE, EVADE, FLEE, FLOW, FORMATION, PATH, PURSUE, SEEK, WANDER, Bodies
from engine.crowd.formations import slot_position
from engine.crowd.wall_collision import cast, centre_of, in_sight, is_plainly_free, length_of
from engine.crowd.waypoints import on_detour, upcoming
from engine.grid.graph import Graph
from engine.kernels import NONE, inlined
from engine.kernels.random import uniform

_SLOWING_S = 0.5
FARTHEST_GUESS_S = 2.0
WANDER_AHEAD = 2.0
WANDER_RADIUS = 1.2
_WANDER_JITTER = 4.0
"""Radians in a second, at most. A random walk grows with the root of the time."""
FEELER_S = 0.35
_SIDE_FEELER = (0.5, 0.35)
"""The end of a side feeler, ahead and aside, as shares of the middle one."""


class Pace(NamedTuple):
    speed: float
    """The most on this ground."""
    slowing_s: float


class Wish(NamedTuple):
    vx: float
    vy: float
    distance: float
    """To where it wants to be; inf if that is no one place, and below 0 if it wants nothing."""


@inlined
def slowing_seconds(bodies: Bodies, body: int) -> float:
    """Arriving starts to slow this long, at full speed, from the target. A body with little force starts sooner."""
    return max(_SLOWING_S, bodies.speed[body] / bodies.budget[body])


@inlined
def _nothing() -> Wish:
    return Wish(0.0, 0.0, -1.0)


@inlined
def _towards(dx: float, dy: float, speed: float, slowing_s: float) -> Wish:
    distance = length_of(dx, dy)
    scale = min(speed / distance, 1 / slowing_s) if distance > 1e-9 else 0.0
    return Wish(dx * scale, dy * scale, distance)


@inlined
def _away(bodies: Bodies, body: int, dx: float, dy: float, speed: float) -> Wish:
    distance = length_of(dx, dy)
    if distance < 1e-9:
        return Wish(bodies.facing_x[body] * speed, bodies.facing_y[body] * speed, math.inf)
    return Wish(-dx * speed / distance, -dy * speed / distance, math.inf)


@inlined
def predicted(bodies: Bodies, body: int, other: int) -> tuple[float, float]:
    """Where another body will be in the time that this one needs to get to where it is now."""
    distance = length_of(bodies.x[other] - bodies.x[body], bodies.y[other] - bodies.y[body])
    seconds = min(distance / max(bodies.speed[body], 1e-9), FARTHEST_GUESS_S)
    return bodies.x[other] + bodies.vx[other] * seconds, bodies.y[other] + bodies.vy[other] * seconds


@inlined
def is_present(bodies: Bodies, other: int) -> bool:
    return other != NONE and bodies.active[other]


@inlined
def _evade(bodies: Bodies, body: int, pace: Pace) -> Wish:
    hunter = bodies.hunter[body]
    x, y = bodies.x[body], bodies.y[body]
    if not is_present(bodies, hunter):
        return _nothing()
    dx, dy = bodies.x[hunter] - x, bodies.y[hunter] - y
    if length_of(dx, dy) > bodies.wary_cells[body]:
        return _nothing()
    then_x, then_y = predicted(bodies, body, hunter)
    if (then_x - x) * dx + (then_y - y) * dy > 0:  # else the guess is past it, and would send it at the hunter
        dx, dy = then_x - x, then_y - y
    return _away(bodies, body, dx, dy, pace.speed)


@inlined
def _follow(bodies: Bodies, graph: Graph, body: int, pace: Pace) -> Wish:
    cell = bodies.via[body] if bodies.via[body] != NONE else upcoming(bodies, body, 0)
    if cell == NONE or bodies.waiting[body]:
        return _nothing()
    x, y = centre_of(graph, cell)
    last = bodies.via[body] == NONE and upcoming(bodies, body, 1) == NONE
    return _towards(x - bodies.x[body], y - bodies.y[body], pace.speed, pace.slowing_s if last else 1e-9)


@inlined
def _keep_slot(bodies: Bodies, graph: Graph, body: int, pace: Pace) -> Wish:
    leader = bodies.leader[body]
    x, y = bodies.x[body], bodies.y[body]
    if not is_present(bodies, leader):
        return _nothing()
    slot_x, slot_y = slot_position(bodies, graph, body)
    if not in_sight(graph, x, y, slot_x, slot_y):
        to_x, to_y = bodies.x[leader], bodies.y[leader]
        if on_detour(bodies, body):
            to_x, to_y = centre_of(graph, upcoming(bodies, body, 0))
        return _towards(to_x - x, to_y - y, pace.speed, 1e-9)
    if bodies.weights[body, PATH] == 0:
        bodies.detour_at[body] = bodies.detour_end[body]
    dx, dy = slot_x - x, slot_y - y
    lead_x, lead_y = bodies.vx[leader] * pace.slowing_s, bodies.vy[leader] * pace.slowing_s
    wish = _towards(dx + lead_x, dy + lead_y, pace.speed, pace.slowing_s)
    return Wish(wish.vx, wish.vy, length_of(dx, dy))


@inlined
def wander_point(angle: float) -> tuple[float, float]:
    """On the circle, ahead and aside of its centre; from Python, also arrays. A sine would be slower."""
    half = angle / 2
    scale = WANDER_RADIUS / (1 + half * half)
    return (1 - half * half) * scale, angle * scale


@inlined
def _wander(bodies: Bodies, body: int, pace: Pace, seconds: float) -> Wish:
    """Seek a point that jitters round a circle ahead."""
    angle = bodies.wander_angle[body] + (2 * uniform(bodies.random) - 1) * _WANDER_JITTER * math.sqrt(seconds)
    bodies.wander_angle[body] = angle = angle * max(1 - seconds, 0.0)  # drawn back, or it would circle for long
    ahead, aside = wander_point(angle)
    facing_x, facing_y = bodies.facing_x[body], bodies.facing_y[body]
    ahead += WANDER_AHEAD
    wish = _towards(ahead * facing_x - aside * facing_y, ahead * facing_y + aside * facing_x, pace.speed, 1e-9)
    return Wish(wish.vx, wish.vy, math.inf)


@inlined
def wish_of(bodies: Bodies, graph: Graph, body: int, behaviour: int, pace: Pace, seconds: float) -> Wish:
    """The velocity that one of the behaviours from FLEE to WANDER wants."""
    x, y = bodies.x[body], bodies.y[body]
    if behaviour == PATH:
        return _follow(bodies, graph, body, pace)
    if behaviour == FLOW:
        return Wish(bodies.flow_x[body] * pace.speed, bodies.flow_y[body] * pace.speed, math.inf)
    if SEEK <= behaviour <= ARRIVE:
        slowing_s = pace.slowing_s if behaviour == ARRIVE else 1e-9
        return _towards(bodies.target_x[body] - x, bodies.target_y[body] - y, pace.speed, slowing_s)
    if behaviour == FLEE:
        dx, dy = bodies.threat_x[body] - x, bodies.threat_y[body] - y
        return _away(bodies, body, dx, dy, pace.speed) if length_of(dx, dy) <= bodies.wary_cells[body] else _nothing()
    if behaviour == EVADE:
        return _evade(bodies, body, pace)
    if behaviour == PURSUE:
        if not is_present(bodies, bodies.quarry[body]):
            return _nothing()
        then_x, then_y = predicted(bodies, body, bodies.quarry[body])
        return _towards(then_x - x, then_y - y, pace.speed, 1e-9)
    if behaviour == FORMATION:
        return _keep_slot(bodies, graph, body, pace)
    return _wander(bodies, body, pace, seconds)


@inlined
def _is_roaming(bodies: Bodies, body: int) -> bool:
    """With no route to keep it off walls, it needs longer and firmer feelers."""
    return bodies.weights[body, WANDER] > 0 and bodies.weights[body, PATH] + bodies.weights[body, FLOW] == 0


@inlined
def feeler_cells(bodies: Bodies, body: int) -> float:
    """Feelers shrink with speed, so that a body can turn in a lane."""
    speed = bodies.speed[body] if _is_roaming(bodies, body) else length_of(bodies.vx[body], bodies.vy[body])
    return bodies.radius[body] + speed * FEELER_S


@inlined
def feeler(side: int, ahead_x: float, ahead_y: float) -> tuple[float, float]:
    """The feeler on side -1, 0 or 1, given the middle one; from Python, also arrays of them."""
    along, aside = (_SIDE_FEELER[0], side * _SIDE_FEELER[1]) if side else (1.0, 0.0)
    return along * ahead_x - aside * ahead_y, along * ahead_y + aside * ahead_x


@inlined
def feel(bodies: Bodies, graph: Graph, body: int, farthest: float) -> tuple[float, float]:
    """The push of three feelers, each out of the face that it meets and as strong as it is deep. They reach no
    farther than the body wants to go, so it can still walk up to a wall."""
    x, y = bodies.x[body], bodies.y[body]
    length = min(feeler_cells(bodies, body), farthest)
    ahead_x, ahead_y = bodies.facing_x[body] * length, bodies.facing_y[body] * length
    push_x = push_y = 0.0
    for side in range(-1, 2):
        dx, dy = feeler(side, ahead_x, ahead_y)
        if is_plainly_free(graph, x, y, dx, dy):
            continue
        share, across = cast(graph, x, y, dx, dy, math.inf)
        if share < 1:
            depth = (1 - share) * (0.5 if side else 1.0) * (2.0 if _is_roaming(bodies, body) else 1.0)
            push_x -= math.copysign(depth, dx) if across else 0.0
            push_y -= 0.0 if across else math.copysign(depth, dy)
    return push_x, push_y
