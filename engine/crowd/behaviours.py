"""The steering behaviours. Most give a desired velocity. AVOID gives a push, as SEPARATE does in `avoidance`."""

import math
from typing import NamedTuple

from engine.crowd.bodies import ARRIVE, EVADE, FLEE, FLOW, FORMATION, PATH, PURSUE, SEEK, WANDER, Bodies
from engine.crowd.formations import slot_position
from engine.crowd.wall_collision import in_sight, is_trivially_free, length_of, raycast
from engine.crowd.waypoints import on_detour, waypoint_ahead, waypoint_position, waypoints_left
from engine.grid.graph import Graph
from engine.kernels import NONE, inlined
from engine.kernels.random import uniform

_SLOWING_S = 0.5
_NO_SLOWING_S = 1e-9
"""A slowing time so short that the body keeps its full speed. It is not 0, since it is divided by."""
_EPSILON = 1e-9
MAX_PREDICTION_S = 2.0
WANDER_AHEAD = 2.0
WANDER_RADIUS = 1.2
"""A wanderer seeks a point on a circle of this radius, whose centre is `WANDER_AHEAD` cells in front of it."""
_WANDER_JITTER = 4.0
"""The most radians that the point moves in one second. As a random walk, it scales with the root of the time."""
FEELER_S = 0.35
"""The middle feeler reaches as far as the body moves in this time."""
_SIDE_FEELER_AHEAD = 0.5
_SIDE_FEELER_ASIDE = 0.35
"""Where a side feeler ends, as shares of the middle feeler's length."""
_SIDE_FEELER_STRENGTH = 0.5
_ROAMING_STRENGTH = 2.0
_MIN_DETOUR_S = 3.0


class SpeedLimit(NamedTuple):
    speed: float
    """The body's top speed on the ground under it, in cells per second."""
    slowing_s: float


class DesiredVelocity(NamedTuple):
    vx: float
    vy: float
    distance: float
    """The distance to the target. It is inf if there is no one target, and negative if the behaviour is idle."""


@inlined
def slowing_seconds(bodies: Bodies, body: int) -> float:
    """ARRIVE starts to brake this many seconds from the target. A body with little force starts sooner."""
    return max(_SLOWING_S, bodies.speed[body] / bodies.budget[body])


@inlined
def _idle() -> DesiredVelocity:
    return DesiredVelocity(0.0, 0.0, -1.0)


@inlined
def _seek(dx: float, dy: float, speed: float, slowing_s: float) -> DesiredVelocity:
    distance = length_of(dx, dy)
    scale = min(speed / distance, 1 / slowing_s) if distance > _EPSILON else 0.0
    return DesiredVelocity(dx * scale, dy * scale, distance)


@inlined
def _stopping_speed(bodies: Bodies, body: int, distance: float, limit: SpeedLimit) -> float:
    """The speed from which a body stops smoothly within a distance, with half its force to spare."""
    if bodies.kinematic:
        return min(limit.speed, distance / limit.slowing_s)
    return min(limit.speed, distance / _SLOWING_S, math.sqrt(bodies.budget[body] * distance))


@inlined
def _arrive(bodies: Bodies, body: int, dx: float, dy: float, limit: SpeedLimit) -> DesiredVelocity:
    return _seek(dx, dy, _stopping_speed(bodies, body, length_of(dx, dy), limit), _NO_SLOWING_S)


@inlined
def _flee(bodies: Bodies, body: int, dx: float, dy: float, speed: float) -> DesiredVelocity:
    distance = length_of(dx, dy)
    if distance < _EPSILON:
        return DesiredVelocity(bodies.facing_x[body] * speed, bodies.facing_y[body] * speed, math.inf)
    return DesiredVelocity(-dx * speed / distance, -dy * speed / distance, math.inf)


@inlined
def predicted(bodies: Bodies, body: int, other: int) -> tuple[float, float]:
    """Where another body will be by the time this one could reach its current position."""
    distance = length_of(bodies.x[other] - bodies.x[body], bodies.y[other] - bodies.y[body])
    seconds = min(distance / max(bodies.speed[body], _EPSILON), MAX_PREDICTION_S)
    return bodies.x[other] + bodies.vx[other] * seconds, bodies.y[other] + bodies.vy[other] * seconds


@inlined
def is_active(bodies: Bodies, other: int) -> bool:
    return other != NONE and bodies.active[other]


@inlined
def _evade(bodies: Bodies, body: int, limit: SpeedLimit) -> DesiredVelocity:
    hunter = bodies.hunter[body]
    x, y = bodies.x[body], bodies.y[body]
    if not is_active(bodies, hunter):
        return _idle()
    dx, dy = bodies.x[hunter] - x, bodies.y[hunter] - y
    if length_of(dx, dy) > bodies.flee_radius_cells[body]:
        return _idle()
    future_x, future_y = predicted(bodies, body, hunter)
    # A prediction that lies past this body would send it toward the hunter, so it is not used.
    if (future_x - x) * dx + (future_y - y) * dy > 0:
        dx, dy = future_x - x, future_y - y
    return _flee(bodies, body, dx, dy, limit.speed)


@inlined
def _follow_path(bodies: Bodies, graph: Graph, body: int, limit: SpeedLimit) -> DesiredVelocity:
    cell = bodies.override_cell[body]
    if cell == NONE and waypoints_left(bodies, body):  # With none left, a detour is only the way back to its post.
        cell = waypoint_ahead(bodies, body, 0)
    if cell == NONE or bodies.waiting[body]:
        return _idle()
    x, y = waypoint_position(bodies, graph, body, cell)
    dx, dy = x - bodies.x[body], y - bodies.y[body]
    is_last = bodies.override_cell[body] == NONE and waypoint_ahead(bodies, body, 1) == NONE
    return _arrive(bodies, body, dx, dy, limit) if is_last else _seek(dx, dy, limit.speed, _NO_SLOWING_S)


@inlined
def _follow_flow(bodies: Bodies, graph: Graph, body: int, limit: SpeedLimit) -> DesiredVelocity:
    if on_detour(bodies, body) and bodies.weights[body, PATH] == 0:
        x, y = waypoint_position(bodies, graph, body, waypoint_ahead(bodies, body, 0))
        return _seek(x - bodies.x[body], y - bodies.y[body], limit.speed, _NO_SLOWING_S)
    speed = limit.speed
    goal_x, goal_y = bodies.goal_x[body], bodies.goal_y[body]
    distance = length_of(goal_x - bodies.x[body], goal_y - bodies.y[body])  # It is NaN unless the body means to settle.
    if distance < speed * limit.slowing_s and in_sight(graph, bodies.x[body], bodies.y[body], goal_x, goal_y):
        speed = _stopping_speed(bodies, body, distance, limit)
    return DesiredVelocity(bodies.flow_x[body] * speed, bodies.flow_y[body] * speed, math.inf)


@inlined
def _keep_slot(bodies: Bodies, graph: Graph, body: int, limit: SpeedLimit) -> DesiredVelocity:
    leader = bodies.leader[body]
    x, y = bodies.x[body], bodies.y[body]
    if not is_active(bodies, leader):
        return _idle()
    slot_x, slot_y = slot_position(bodies, graph, body)
    # A detour may lead round what the line of sight does not show: a gap that is too narrow, or standing bodies.
    has_fresh_detour = on_detour(bodies, body) and bodies.time_s < bodies.replanned_at_s[body] + _MIN_DETOUR_S
    if has_fresh_detour or not in_sight(graph, x, y, slot_x, slot_y):
        to_x, to_y = bodies.x[leader], bodies.y[leader]
        if on_detour(bodies, body):
            to_x, to_y = waypoint_position(bodies, graph, body, waypoint_ahead(bodies, body, 0))
        return _seek(to_x - x, to_y - y, limit.speed, _NO_SLOWING_S)
    if bodies.weights[body, PATH] == 0:
        bodies.detour_at[body] = bodies.detour_end[body]
    dx, dy = slot_x - x, slot_y - y
    lead_x, lead_y = bodies.vx[leader] * limit.slowing_s, bodies.vy[leader] * limit.slowing_s
    desired = _seek(dx + lead_x, dy + lead_y, limit.speed, limit.slowing_s)
    return DesiredVelocity(desired.vx, desired.vy, length_of(dx, dy))


@inlined
def wander_point(angle: float) -> tuple[float, float]:
    """A point on the wander circle, ahead and aside of its centre. From Python it also takes arrays.

    This rational form stands in for a sine and a cosine, which are slower.
    """
    half = angle / 2
    scale = WANDER_RADIUS / (1 + half * half)
    return (1 - half * half) * scale, angle * scale


@inlined
def _wander(bodies: Bodies, body: int, limit: SpeedLimit, seconds: float) -> DesiredVelocity:
    """Seek a point that jitters round a circle ahead."""
    angle = bodies.wander_angle[body] + (2 * uniform(bodies.random) - 1) * _WANDER_JITTER * math.sqrt(seconds)
    angle *= max(1 - seconds, 0.0)  # Without this pull toward straight ahead, the body would circle.
    bodies.wander_angle[body] = angle
    ahead, aside = wander_point(angle)
    facing_x, facing_y = bodies.facing_x[body], bodies.facing_y[body]
    ahead += WANDER_AHEAD
    desired = _seek(
        ahead * facing_x - aside * facing_y, ahead * facing_y + aside * facing_x, limit.speed, _NO_SLOWING_S
    )
    return DesiredVelocity(desired.vx, desired.vy, math.inf)


@inlined
def desired_velocity(
    bodies: Bodies, graph: Graph, body: int, behaviour: int, limit: SpeedLimit, seconds: float
) -> DesiredVelocity:
    """The desired velocity of one of the behaviours from FLEE to WANDER."""
    x, y = bodies.x[body], bodies.y[body]
    if behaviour == PATH:
        return _follow_path(bodies, graph, body, limit)
    if behaviour == FLOW:
        return _follow_flow(bodies, graph, body, limit)
    if behaviour == SEEK:
        return _seek(bodies.target_x[body] - x, bodies.target_y[body] - y, limit.speed, _NO_SLOWING_S)
    if behaviour == ARRIVE:
        return _arrive(bodies, body, bodies.target_x[body] - x, bodies.target_y[body] - y, limit)
    if behaviour == FLEE:
        dx, dy = bodies.threat_x[body] - x, bodies.threat_y[body] - y
        return (
            _flee(bodies, body, dx, dy, limit.speed) if length_of(dx, dy) <= bodies.flee_radius_cells[body] else _idle()
        )
    if behaviour == EVADE:
        return _evade(bodies, body, limit)
    if behaviour == PURSUE:
        if not is_active(bodies, bodies.quarry[body]):
            return _idle()
        future_x, future_y = predicted(bodies, body, bodies.quarry[body])
        return _seek(future_x - x, future_y - y, limit.speed, _NO_SLOWING_S)
    if behaviour == FORMATION:
        return _keep_slot(bodies, graph, body, limit)
    return _wander(bodies, body, limit, seconds)


@inlined
def _is_roaming(bodies: Bodies, body: int) -> bool:
    """Whether a body wanders with no route to keep it off walls. It then needs longer and stronger feelers."""
    return bodies.weights[body, WANDER] > 0 and bodies.weights[body, PATH] + bodies.weights[body, FLOW] == 0


@inlined
def feeler_cells(bodies: Bodies, body: int) -> float:
    """Feelers shrink with speed, so that a body can turn in a lane."""
    speed = bodies.speed[body] if _is_roaming(bodies, body) else length_of(bodies.vx[body], bodies.vy[body])
    return bodies.radius[body] + speed * FEELER_S


@inlined
def feeler(side: int, ahead_x: float, ahead_y: float) -> tuple[float, float]:
    """The feeler on side -1, 0 or 1, given the middle one; from Python, also arrays of them."""
    along, aside = (_SIDE_FEELER_AHEAD, side * _SIDE_FEELER_ASIDE) if side else (1.0, 0.0)
    return along * ahead_x - aside * ahead_y, along * ahead_y + aside * ahead_x


@inlined
def avoidance_push(bodies: Bodies, graph: Graph, body: int, farthest: float) -> tuple[float, float]:
    """Obstacle avoidance: each of three feelers pushes away from the face that it hits, the harder the deeper it goes.

    The feelers are no longer than `farthest`, the distance to the target, so a body can still walk up to a wall.
    """
    x, y = bodies.x[body], bodies.y[body]
    length = min(feeler_cells(bodies, body), farthest)
    ahead_x, ahead_y = bodies.facing_x[body] * length, bodies.facing_y[body] * length
    push_x = push_y = 0.0
    for side in range(-1, 2):
        dx, dy = feeler(side, ahead_x, ahead_y)
        if is_trivially_free(graph, x, y, dx, dy):
            continue
        share, hit_vertical = raycast(graph, x, y, dx, dy, math.inf)
        if share < 1:
            depth = 1 - share
            if side:
                depth *= _SIDE_FEELER_STRENGTH
            if _is_roaming(bodies, body):
                depth *= _ROAMING_STRENGTH
            if hit_vertical:
                push_x -= math.copysign(depth, dx)
            else:
                push_y -= math.copysign(depth, dy)
    return push_x, push_y
