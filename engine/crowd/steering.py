"""Turns a body's behaviours into forces, and shares its force among them by rank."""

from engine.crowd.behaviours import SpeedLimit, avoidance_push, desired_velocity, slowing_seconds
from engine.crowd.bodies import (
    AVOID,
    BEHAVIOUR_COUNT,
    FLEE,
    FORMATION,
    SEEK,
    SEPARATE,
    WALKING,
    Bodies,
    is_yielding,
    reset_progress,
)
from engine.crowd.lanes import lane_push
from engine.crowd.right_of_way import yielding_velocity
from engine.crowd.settling import resting_velocity, update_state
from engine.crowd.wall_collision import clamp_length, length_of
from engine.grid.graph import Graph
from engine.kernels import inlined

_RESPONSE_PER_S = 8.0
"""A steering force is this times the difference between the wanted velocity and the real one."""
_MAX_SEPARATION_SHARE = 0.7
_MAX_AVOIDANCE_SHARE = 0.7
"""The most of the budget that SEPARATE and AVOID ask for at weight 1, so that a jostled body still moves on."""
_HEADWAY_S = 0.15
"""A body has made headway when it has gone as far in the direction that it steers in as it could in this time."""
_MAX_SETBACK = 4.0
"""A body must make good a setback of up to this many times the headway, so that milling about is not progress."""
_NIMBLE_S = 1.0
"""A body that takes longer than this to reach its speed is that much slower to count as held up."""
_NEAR_ENOUGH_CELLS = 1.0
"""A follower this near to its slot is not held up."""


@inlined
def _compute_goal_forces(bodies: Bodies, graph: Graph, body: int, seconds: float) -> int:
    """Write a body's wish, and the forces of the behaviours from FLEE on. Returns a bit for each that is at work."""
    kinematic = bodies.kinematic
    speed = bodies.pace[body]
    at_work = 0
    total_weight = 0.0
    farthest = 0.0
    wish_x = wish_y = 0.0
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
                wish_x += desired.vx * weight
                wish_y += desired.vy * weight
                at_work |= 1 << behaviour
                total_weight += weight
                farthest = max(farthest, desired.distance)
        bodies.force_x[body, behaviour], bodies.force_y[body, behaviour] = x, y
    scale = 1 / total_weight if at_work else 0.0
    bodies.wish_x[body], bodies.wish_y[body] = wish_x * scale, wish_y * scale
    bodies.goal_weight[body] = total_weight
    bodies.target_cells[body] = farthest
    return at_work


@inlined
def _track_progress(bodies: Bodies, body: int, at_work: int, seconds: float) -> None:
    drive_x, drive_y = bodies.drive_x[body], bodies.drive_y[body]
    wanted = length_of(drive_x, drive_y)
    if wanted == 0 or (at_work == 1 << FORMATION and bodies.target_cells[body] <= _NEAR_ENOUGH_CELLS):
        reset_progress(bodies, body)
        return
    moved = (bodies.x[body] - bodies.last_x[body]) * drive_x + (bodies.y[body] - bodies.last_y[body]) * drive_y
    headway = _HEADWAY_S * bodies.pace[body]
    bodies.progress_cells[body] = max(bodies.progress_cells[body] + moved / wanted, -_MAX_SETBACK * headway)
    bodies.held_s[body] += seconds * min(bodies.budget[body] * _NIMBLE_S / bodies.speed[body], 1.0)
    bodies.stalled_s[body] += seconds
    if bodies.progress_cells[body] >= headway:
        reset_progress(bodies, body)


@inlined
def consider_goals(bodies: Bodies, graph: Graph, body: int, seconds: float) -> None:
    """Work out what a body's behaviours ask for, and whether it walks or rests."""
    at_work = _compute_goal_forces(bodies, graph, body, seconds)
    update_state(bodies, graph, body, at_work, seconds)
    if bodies.state[body] == WALKING and not is_yielding(bodies, body):
        bodies.drive_x[body], bodies.drive_y[body] = bodies.wish_x[body], bodies.wish_y[body]
    _track_progress(bodies, body, at_work, seconds)


@inlined
def clear_forces(bodies: Bodies, body: int) -> None:
    for behaviour in range(BEHAVIOUR_COUNT):
        bodies.force_x[body, behaviour] = bodies.force_y[body, behaviour] = 0.0


@inlined
def _allocate_force(bodies: Bodies, body: int, first: int, end: int, budget_left: float) -> tuple[float, float, float]:
    """Fit the forces of one priority rank into the remaining budget. Returns their sum, and the budget then left."""
    x = y = 0.0
    for behaviour in range(first, end):
        x, y = x + bodies.force_x[body, behaviour], y + bodies.force_y[body, behaviour]
    magnitude = length_of(x, y)
    if magnitude <= budget_left:
        return x, y, budget_left - magnitude
    scale = budget_left / magnitude
    for behaviour in range(first, end):
        bodies.force_x[body, behaviour] *= scale
        bodies.force_y[body, behaviour] *= scale
    return x * scale, y * scale, 0.0


@inlined
def _blend(bodies: Bodies, body: int) -> tuple[float, float]:
    """The sum of the forces that fit into the budget. Walls come first, then neighbours, danger and goals."""
    wall_x, wall_y, budget_left = _allocate_force(bodies, body, AVOID, SEPARATE, 1.0)
    separation_x, separation_y, budget_left = _allocate_force(bodies, body, SEPARATE, FLEE, budget_left)
    flee_x, flee_y, budget_left = _allocate_force(bodies, body, FLEE, SEEK, budget_left)
    goal_x, goal_y, _ = _allocate_force(bodies, body, SEEK, BEHAVIOUR_COUNT, budget_left)
    return wall_x + separation_x + flee_x + goal_x, wall_y + separation_y + flee_y + goal_y


@inlined
def _separation_force(bodies: Bodies, body: int, seconds: float) -> tuple[float, float]:
    weight = bodies.weights[body, SEPARATE]
    scale = 1 / (_RESPONSE_PER_S * bodies.pace[body] if bodies.kinematic else bodies.budget[body])
    lane_x, lane_y = lane_push(bodies, body)
    x, y = bodies.dodge_x[body] * scale + lane_x, bodies.dodge_y[body] * scale + lane_y
    x, y = clamp_length(x, y, _MAX_SEPARATION_SHARE)
    if not bodies.kinematic:
        return x * weight, y * weight
    # With no inertia a swerve would end the threat and so itself, in every other step. It is eased in and out instead.
    last_x, last_y = bodies.force_x[body, SEPARATE], bodies.force_y[body, SEPARATE]
    ease = min(_RESPONSE_PER_S * seconds, 1.0)
    return last_x + (x * weight - last_x) * ease, last_y + (y * weight - last_y) * ease


@inlined
def _walking_velocity(bodies: Bodies, graph: Graph, body: int, seconds: float) -> tuple[float, float]:
    bodies.force_x[body, SEPARATE], bodies.force_y[body, SEPARATE] = _separation_force(bodies, body, seconds)
    weight = bodies.weights[body, AVOID]
    farthest = bodies.target_cells[body]
    x, y = avoidance_push(bodies, graph, body, farthest) if weight > 0 and farthest > 0 else (0.0, 0.0)
    x, y = clamp_length(x, y, _MAX_AVOIDANCE_SHARE)
    bodies.force_x[body, AVOID], bodies.force_y[body, AVOID] = x * weight, y * weight
    x, y = _blend(bodies, body)
    if bodies.kinematic:
        return x * bodies.pace[body], y * bodies.pace[body]
    response = min(_RESPONSE_PER_S * seconds, 1.0)
    change = bodies.budget[body] * seconds
    change /= max(bodies.goal_weight[body] * response, 1.0)  # Large weights would overshoot and oscillate.
    return bodies.vx[body] + x * change, bodies.vy[body] + y * change


@inlined
def next_velocity(bodies: Bodies, graph: Graph, body: int, seconds: float) -> tuple[float, float]:
    """A body's velocity after this step's forces. One that rests or gives way spends all its force on that."""
    if bodies.state[body] == WALKING and not is_yielding(bodies, body):
        vx, vy = _walking_velocity(bodies, graph, body, seconds)
        return clamp_length(vx, vy, bodies.pace[body])
    clear_forces(bodies, body)
    if is_yielding(bodies, body):
        bodies.drive_x[body], bodies.drive_y[body] = yielding_velocity(bodies, graph, body)
    else:
        bodies.drive_x[body], bodies.drive_y[body] = resting_velocity(bodies, graph, body)
    if bodies.kinematic:
        return bodies.drive_x[body], bodies.drive_y[body]
    vx, vy = bodies.vx[body], bodies.vy[body]
    most = bodies.budget[body] * seconds
    change_x, change_y = clamp_length(bodies.drive_x[body] - vx, bodies.drive_y[body] - vy, most)
    if is_yielding(bodies, body):
        bodies.force_x[body, SEPARATE], bodies.force_y[body, SEPARATE] = change_x / most, change_y / most
    return clamp_length(vx + change_x, vy + change_y, bodies.pace[body])
