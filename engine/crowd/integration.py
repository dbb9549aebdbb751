"""One step of every body: blend its behaviours, then move it. All decide before any moves, so order does not matter."""

import math

from engine.crowd.behaviours import SpeedLimit, avoidance_push, desired_velocity, is_active, slowing_seconds
from engine.crowd.bodies import AVOID, BEHAVIOUR_COUNT, FLEE, FORMATION, PATH, SEEK, SEPARATE, Bodies
from engine.crowd.neighbours import rebuild_spatial_hash
from engine.crowd.separation import separation
from engine.crowd.wall_collision import cell_under, is_open, length_of, move_and_slide, push_out_of_wall
from engine.crowd.waypoints import (
    STUCK_S,
    advance_waypoint,
    arrive_at_end,
    plan_detour,
    replan,
    waypoint_ahead,
    waypoints_left,
)
from engine.grid.graph import Graph
from engine.kernels import NONE, helper, inlined, kernel

_RESPONSE_PER_S = 8.0
"""A steering force is this times the difference between the wanted velocity and the real one."""
_TURN_PER_S = 10.0
_MIN_TURNING_SPEED_SHARE = 0.05
"""Below this share of its speed a body keeps its facing, so that a nudge does not turn it."""
_SEPARATION_GAIN = 0.25
"""Scales the neighbours' push, so that one neighbour at its strongest asks for the whole budget."""
_MAX_SEPARATION_SHARE = 0.5
_MAX_AVOIDANCE_SHARE = 0.7
"""The most of the budget that SEPARATE and AVOID ask for at weight 1, so that a jostled body still moves on."""
_MIN_FOLLOWING_SHARE = 0.25
"""The share of its speed that a body keeps behind others, so that every jam clears in the end."""
_MIN_PROGRESS_SHARE = 0.1
"""A body is not stuck while it nears its target at this share of its speed."""
_NEAR_ENOUGH_CELLS = 1.0
"""A follower this near to its slot is not stuck."""
_MAX_REPLANS_PER_STEP = 4


@inlined
def _clamp_length(x: float, y: float, limit: float) -> tuple[float, float]:
    squared = x * x + y * y
    scale = limit / math.sqrt(squared) if squared > limit * limit else 1.0
    return x * scale, y * scale


@inlined
def _allocate_force(bodies: Bodies, body: int, first: int, end: int, budget_left: float) -> tuple[float, float, float]:
    """Fit the forces of one priority rank into the remaining budget. Returns their sum, and the budget then left."""
    x = y = 0.0
    for behaviour in range(first, end):
        x, y = x + bodies.force_x[body, behaviour], y + bodies.force_y[body, behaviour]
    magnitude = length_of(x, y)
    if magnitude <= budget_left:
        return x, y, budget_left - magnitude
    for behaviour in range(first, end):
        bodies.force_x[body, behaviour] *= budget_left / magnitude
        bodies.force_y[body, behaviour] *= budget_left / magnitude
    return x * budget_left / magnitude, y * budget_left / magnitude, 0.0


@inlined
def _reset_stuck_timer(bodies: Bodies, body: int) -> None:
    bodies.progress_cells[body] = 0.0
    bodies.stalled_s[body] = 0.0


@inlined
def _track_progress(
    bodies: Bodies, body: int, desired: tuple[float, float, float], speed: float, seconds: float
) -> None:
    vx, vy, distance = desired
    wanted = length_of(vx, vy)
    if distance > 0 and wanted > 0:
        moved = (bodies.x[body] - bodies.last_x[body]) * vx + (bodies.y[body] - bodies.last_y[body]) * vy
        bodies.progress_cells[body] += moved / wanted
        bodies.stalled_s[body] += seconds
    if distance <= 0 or bodies.progress_cells[body] >= _MIN_PROGRESS_SHARE * speed * STUCK_S:
        _reset_stuck_timer(bodies, body)


@inlined
def _compute_goal_forces(bodies: Bodies, graph: Graph, body: int, speed: float, seconds: float) -> tuple[float, float]:
    """Write the forces of the behaviours from FLEE on. Returns their total weight, and the farthest target's
    distance.
    """
    kinematic = bodies.kinematic
    total_weight = 0.0
    farthest = 0.0
    limit = SpeedLimit(speed, seconds if kinematic else max(slowing_seconds(bodies, body), seconds))
    vx, vy = (0.0, 0.0) if kinematic else (bodies.vx[body], bodies.vy[body])
    gain = 1 / speed if kinematic else min(_RESPONSE_PER_S, 1 / seconds) / bodies.budget[body]
    for behaviour in range(FLEE, BEHAVIOUR_COUNT):
        weight = bodies.weights[body, behaviour]
        x, y = 0.0, 0.0
        if weight > 0:
            desired = desired_velocity(bodies, graph, body, behaviour, limit, seconds)
            if desired.distance >= 0:
                x, y = (desired.vx - vx) * weight * gain, (desired.vy - vy) * weight * gain
                total_weight += weight
                farthest = max(farthest, desired.distance)
            if behaviour == PATH or (behaviour == FORMATION and bodies.weights[body, PATH] == 0):
                slack = _NEAR_ENOUGH_CELLS if behaviour == FORMATION else 0.0
                _track_progress(bodies, body, (desired.vx, desired.vy, desired.distance - slack), speed, seconds)
        bodies.force_x[body, behaviour], bodies.force_y[body, behaviour] = x, y
    return total_weight, farthest


@inlined
def _blend(bodies: Bodies, body: int) -> tuple[float, float, float]:
    """The sum of the forces, and what is left of the budget. Walls come first, then neighbours, danger and goals."""
    wall_x, wall_y, budget_left = _allocate_force(bodies, body, AVOID, SEPARATE, 1.0)
    separation_x, separation_y, budget_left = _allocate_force(bodies, body, SEPARATE, FLEE, budget_left)
    flee_x, flee_y, budget_left = _allocate_force(bodies, body, FLEE, SEEK, budget_left)
    goal_x, goal_y, budget_left = _allocate_force(bodies, body, SEEK, BEHAVIOUR_COUNT, budget_left)
    return wall_x + separation_x + flee_x + goal_x, wall_y + separation_y + flee_y + goal_y, budget_left


@inlined
def _plan_move(bodies: Bodies, graph: Graph, body: int, speed: float, seconds: float) -> None:
    """Work out the move that a body will try."""
    goal = NONE
    if bodies.override_cell[body] == NONE and waypoint_ahead(bodies, body, 0) != NONE:
        advance_waypoint(bodies, graph, body)
        if bodies.arrive_on_contact and waypoints_left(bodies, body) == 1:
            goal = bodies.way[bodies.waypoint_at[body]]
    total_weight, farthest = _compute_goal_forces(bodies, graph, body, speed, seconds)
    x = y = 0.0
    shift_x = shift_y = 0.0
    weight = bodies.weights[body, SEPARATE]
    max_speed = speed
    if weight > 0:
        x, y, shift_x, shift_y, following_speed, touches_arrived = separation(bodies, body, goal)
        x, y = _clamp_length(x * _SEPARATION_GAIN, y * _SEPARATION_GAIN, _MAX_SEPARATION_SHARE)
        max_speed = min(speed, max(following_speed, _MIN_FOLLOWING_SHARE * speed))
        if touches_arrived:
            arrive_at_end(bodies, body)
    bodies.force_x[body, SEPARATE], bodies.force_y[body, SEPARATE] = x * weight, y * weight
    weight = bodies.weights[body, AVOID]
    x, y = avoidance_push(bodies, graph, body, farthest) if weight > 0 and farthest > 0 else (0.0, 0.0)
    x, y = _clamp_length(x, y, _MAX_AVOIDANCE_SHARE)
    bodies.force_x[body, AVOID], bodies.force_y[body, AVOID] = x * weight, y * weight
    vx, vy = _velocity(bodies, body, speed, total_weight, seconds)
    vx, vy = _clamp_length(vx, vy, max_speed)
    shift_x, shift_y = _clamp_length(shift_x / 2, shift_y / 2, speed * seconds)
    bodies.move_x[body], bodies.move_y[body] = _clamp_length(
        vx * seconds + shift_x, vy * seconds + shift_y, speed * seconds
    )


@inlined
def _velocity(bodies: Bodies, body: int, speed: float, total_weight: float, seconds: float) -> tuple[float, float]:
    x, y, budget_left = _blend(bodies, body)
    if bodies.kinematic:
        return x * speed, y * speed
    vx, vy = bodies.vx[body], bodies.vy[body]
    change = bodies.budget[body] * seconds
    response = min(_RESPONSE_PER_S * seconds, 1.0)
    if total_weight == 0:
        brake_x, brake_y = _clamp_length(vx * response, vy * response, budget_left * change)
        vx, vy = vx - brake_x, vy - brake_y
    change /= max(total_weight * response, 1.0)  # Large weights would overshoot and oscillate.
    return vx + x * change, vy + y * change


@inlined
def _turn(bodies: Bodies, body: int, seconds: float) -> None:
    """Face the direction of movement: at once if kinematic, and otherwise smoothly."""
    vx, vy = bodies.vx[body], bodies.vy[body]
    facing_x, facing_y = bodies.facing_x[body], bodies.facing_y[body]
    speed = length_of(vx, vy)
    if speed <= _MIN_TURNING_SPEED_SHARE * bodies.speed[body]:
        return
    x, y = vx / speed, vy / speed
    if not bodies.kinematic and _TURN_PER_S * seconds < 1:
        if x * facing_x + y * facing_y < 0:
            # For more than a right angle, aim at the nearer side first. Blending opposite vectors would give zero.
            x, y = (-facing_y, facing_x) if facing_x * y - facing_y * x >= 0 else (facing_y, -facing_x)
        x = facing_x + (x - facing_x) * _TURN_PER_S * seconds
        y = facing_y + (y - facing_y) * _TURN_PER_S * seconds
    inverse = 1 / length_of(x, y)
    bodies.facing_x[body], bodies.facing_y[body] = x * inverse, y * inverse


@inlined
def _move(bodies: Bodies, graph: Graph, body: int, seconds: float) -> None:
    x, y = bodies.x[body], bodies.y[body]
    dx, dy = bodies.move_x[body], bodies.move_y[body]
    bodies.last_x[body], bodies.last_y[body] = x, y
    bodies.vx[body], bodies.vy[body] = 0.0, 0.0
    if not is_open(graph, cell_under(graph, x, y)):
        bodies.x[body], bodies.y[body] = push_out_of_wall(graph, x, y)
    elif not bodies.anchored[body] and abs(dx) + abs(dy) < math.inf:  # This also keeps out a NaN.
        end_x, end_y = move_and_slide(graph, x, y, dx, dy, bodies.radius[body])
        bodies.x[body], bodies.y[body] = end_x, end_y
        bodies.vx[body], bodies.vy[body] = _clamp_length(
            (end_x - x) / seconds, (end_y - y) / seconds, length_of(dx, dy) / seconds
        )
        _turn(bodies, body, seconds)


@helper
def _unstick(bodies: Bodies, graph: Graph, body: int) -> None:
    _reset_stuck_timer(bodies, body)
    leader = bodies.leader[body]
    if bodies.weights[body, PATH] > 0 and bodies.override_cell[body] == NONE and waypoints_left(bodies, body):
        replan(bodies, graph, body)
    elif bodies.weights[body, FORMATION] > 0 and is_active(bodies, leader):
        plan_detour(
            bodies, graph, body, cell_under(graph, bodies.x[leader], bodies.y[leader]), bodies.waypoint_at[body]
        )
    else:
        return
    bodies.replanned_at_s[body] = bodies.time_s
    bodies.replans += 1


@helper
def step_bodies(bodies: Bodies, graph: Graph, seconds: float) -> None:
    """Move every active body by a time step above 0. The line from its old position to its new one crosses no wall."""
    rebuild_spatial_hash(bodies)
    bodies.checks = 0
    last_replan = bodies.replans + _MAX_REPLANS_PER_STEP
    for body in range(bodies.count):
        if not bodies.active[body]:
            continue
        cell = cell_under(graph, bodies.x[body], bodies.y[body])
        if is_open(graph, cell) and not bodies.anchored[body] and min(bodies.speed[body], bodies.budget[body]) > 0:
            if bodies.stalled_s[body] >= STUCK_S - 1e-9 and bodies.replans < last_replan:
                _unstick(bodies, graph, body)
            _plan_move(bodies, graph, body, bodies.speed[body] / graph.cost[cell], seconds)
        else:
            bodies.move_x[body] = bodies.move_y[body] = 0.0
            for behaviour in range(BEHAVIOUR_COUNT):
                bodies.force_x[body, behaviour] = bodies.force_y[body, behaviour] = 0.0
    for body in range(bodies.count):
        if bodies.active[body]:
            _move(bodies, graph, body, seconds)
    bodies.checks_saved = bodies.present * (bodies.present - 1) - bodies.checks
    bodies.time_s += seconds
    bodies.hash_is_stale = True


advance_bodies = kernel(step_bodies)
"""`step_bodies`, for Python."""
