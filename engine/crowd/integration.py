"""One step of every body: blend its behaviours, then move it. All decide before any moves, so order does not matter."""

import math

from engine.crowd.behaviours import Pace, feel, is_present, slowing_seconds, wish_of
from engine.crowd.bodies import AVOID, BEHAVIOUR_COUNT, FLEE, FORMATION, PATH, SEEK, SEPARATE, Bodies
from engine.crowd.neighbours import look_round, sort_bodies
from engine.crowd.wall_collision import cell_under, climb_out, is_open, length_of, walk
from engine.crowd.waypoints import (
    STUCK_S,
    arrive_at_end,
    pass_waypoint,
    plan_detour,
    replan,
    upcoming,
    waypoints_left,
)
from engine.grid.graph import Graph
from engine.kernels import NONE, helper, inlined, kernel

_RESPONSE_PER_S = 8.0
"""A steering force is this times the difference between the wanted velocity and the real one."""
_TURN_PER_S = 10.0
_PUSH_SHARE = 0.5
_FEELER_SHARE = 0.7
"""The most of the budget that SEPARATE and AVOID ask for at weight 1, so that a jostled body still gets on."""
_CRAWL = 0.25
"""The share of its speed that a body keeps behind others, so that no jam is for ever."""
_PROGRESS = 0.1
"""It makes progress if it nears its aim at this share of its speed."""
_NEAR_ENOUGH_CELLS = 1.0
_REPLANS_A_STEP = 4


@inlined
def _at_most(x: float, y: float, limit: float) -> tuple[float, float]:
    squared = x * x + y * y
    scale = limit / math.sqrt(squared) if squared > limit * limit else 1.0
    return x * scale, y * scale


@inlined
def _grant(bodies: Bodies, body: int, first: int, end: int, left: float) -> tuple[float, float, float]:
    """Scale the forces of one rank of priority to what is left of the budget. Returns their sum, and the rest."""
    x = y = 0.0
    for behaviour in range(first, end):
        x, y = x + bodies.force_x[body, behaviour], y + bodies.force_y[body, behaviour]
    asked = length_of(x, y)
    if asked <= left:
        return x, y, left - asked
    for behaviour in range(first, end):
        bodies.force_x[body, behaviour] *= left / asked
        bodies.force_y[body, behaviour] *= left / asked
    return x * left / asked, y * left / asked, 0.0


@inlined
def _watch_progress(bodies: Bodies, body: int, wish: tuple[float, float, float], speed: float, seconds: float) -> None:
    vx, vy, distance = wish
    wanted = length_of(vx, vy)
    if distance > 0 and wanted > 0:
        moved = (bodies.x[body] - bodies.last_x[body]) * vx + (bodies.y[body] - bodies.last_y[body]) * vy
        bodies.gained_cells[body] += moved / wanted
        bodies.stalled_s[body] += seconds
    if distance <= 0 or bodies.gained_cells[body] >= _PROGRESS * speed * STUCK_S:
        bodies.gained_cells[body] = bodies.stalled_s[body] = 0.0


@inlined
def _ask(bodies: Bodies, graph: Graph, body: int, speed: float, seconds: float) -> tuple[float, float]:
    """Write what the behaviours from FLEE on ask for. Returns their total weight, and how far the body wants to go."""
    kinematic = bodies.kinematic
    total = 0.0
    farthest = 0.0
    pace = Pace(speed, seconds if kinematic else max(slowing_seconds(bodies, body), seconds))
    vx, vy = (0.0, 0.0) if kinematic else (bodies.vx[body], bodies.vy[body])
    gain = 1 / speed if kinematic else min(_RESPONSE_PER_S, 1 / seconds) / bodies.budget[body]
    for behaviour in range(FLEE, BEHAVIOUR_COUNT):
        weight = bodies.weights[body, behaviour]
        x, y = 0.0, 0.0
        if weight > 0:
            wish = wish_of(bodies, graph, body, behaviour, pace, seconds)
            if wish.distance >= 0:
                x, y = (wish.vx - vx) * weight * gain, (wish.vy - vy) * weight * gain
                total = total + weight
                farthest = max(farthest, wish.distance)
            if behaviour == PATH or (behaviour == FORMATION and bodies.weights[body, PATH] == 0):
                slack = _NEAR_ENOUGH_CELLS if behaviour == FORMATION else 0.0
                _watch_progress(bodies, body, (wish.vx, wish.vy, wish.distance - slack), speed, seconds)
        bodies.force_x[body, behaviour], bodies.force_y[body, behaviour] = x, y
    return total, farthest


@inlined
def _blend(bodies: Bodies, body: int) -> tuple[float, float, float]:
    """The sum of the forces, and what is left of the budget. Walls come first, then neighbours, danger and goals."""
    wall_x, wall_y, left = _grant(bodies, body, AVOID, SEPARATE, 1.0)
    room_x, room_y, left = _grant(bodies, body, SEPARATE, FLEE, left)
    fear_x, fear_y, left = _grant(bodies, body, FLEE, SEEK, left)
    goal_x, goal_y, left = _grant(bodies, body, SEEK, BEHAVIOUR_COUNT, left)
    return wall_x + room_x + fear_x + goal_x, wall_y + room_y + fear_y + goal_y, left


@inlined
def _decide(bodies: Bodies, graph: Graph, body: int, speed: float, seconds: float) -> None:
    """Work out the move that a body will try."""
    goal = NONE
    if bodies.via[body] == NONE and upcoming(bodies, body, 0) != NONE:
        pass_waypoint(bodies, graph, body)
        if bodies.gathers and waypoints_left(bodies, body) == 1:
            goal = bodies.way[bodies.way_at[body]]
    total, farthest = _ask(bodies, graph, body, speed, seconds)
    x = y = shift_x = shift_y = 0.0
    weight = bodies.weights[body, SEPARATE]
    allowed = speed
    if weight > 0:
        x, y, shift_x, shift_y, behind, met = look_round(bodies, body, goal)
        x, y = _at_most(x * 0.25, y * 0.25, _PUSH_SHARE)
        allowed = min(speed, max(behind, _CRAWL * speed))
        if met:
            arrive_at_end(bodies, body)
    bodies.force_x[body, SEPARATE], bodies.force_y[body, SEPARATE] = x * weight, y * weight
    weight = bodies.weights[body, AVOID]
    x, y = feel(bodies, graph, body, farthest) if weight > 0 and farthest > 0 else (0.0, 0.0)
    x, y = _at_most(x, y, _FEELER_SHARE)
    bodies.force_x[body, AVOID], bodies.force_y[body, AVOID] = x * weight, y * weight
    vx, vy = _velocity(bodies, body, speed, total, seconds)
    vx, vy = _at_most(vx, vy, allowed)
    shift_x, shift_y = _at_most(shift_x / 2, shift_y / 2, speed * seconds)
    bodies.move_x[body], bodies.move_y[body] = _at_most(vx * seconds + shift_x, vy * seconds + shift_y, speed * seconds)


@inlined
def _velocity(bodies: Bodies, body: int, speed: float, total_weight: float, seconds: float) -> tuple[float, float]:
    x, y, left = _blend(bodies, body)
    if bodies.kinematic:
        return x * speed, y * speed
    vx, vy = bodies.vx[body], bodies.vy[body]
    change = bodies.budget[body] * seconds
    response = min(_RESPONSE_PER_S * seconds, 1.0)
    if total_weight == 0:
        brake_x, brake_y = _at_most(vx * response, vy * response, left * change)
        vx, vy = vx - brake_x, vy - brake_y
    change /= max(total_weight * response, 1.0)  # great weights would overshoot the wanted velocity, and shake
    return vx + x * change, vy + y * change


@inlined
def _turn(bodies: Bodies, body: int, seconds: float) -> None:
    """Face the way that it moves: at once if kinematic, else smoothly. A nudge does not turn it."""
    vx, vy = bodies.vx[body], bodies.vy[body]
    facing_x, facing_y = bodies.facing_x[body], bodies.facing_y[body]
    speed = length_of(vx, vy)
    if speed <= 0.05 * bodies.speed[body]:
        return
    x, y = vx / speed, vy / speed
    if not bodies.kinematic and _TURN_PER_S * seconds < 1:
        if x * facing_x + y * facing_y < 0:
            x, y = (-facing_y, facing_x) if facing_x * y - facing_y * x >= 0 else (facing_y, -facing_x)
        x, y = facing_x + (x - facing_x) * _TURN_PER_S * seconds, facing_y + (y - facing_y) * _TURN_PER_S * seconds
    inverse = 1 / length_of(x, y)
    bodies.facing_x[body], bodies.facing_y[body] = x * inverse, y * inverse


@inlined
def _move(bodies: Bodies, graph: Graph, body: int, seconds: float) -> None:
    x, y = bodies.x[body], bodies.y[body]
    dx, dy = bodies.move_x[body], bodies.move_y[body]
    bodies.last_x[body], bodies.last_y[body] = x, y
    bodies.vx[body], bodies.vy[body] = 0.0, 0.0
    if not is_open(graph, cell_under(graph, x, y)):
        bodies.x[body], bodies.y[body] = climb_out(graph, x, y)
    elif not bodies.anchored[body] and abs(dx) + abs(dy) < math.inf:  # a NaN from a caller's target goes no farther
        end_x, end_y = walk(graph, x, y, dx, dy, bodies.radius[body])
        bodies.x[body], bodies.y[body] = end_x, end_y
        bodies.vx[body], bodies.vy[body] = _at_most(
            (end_x - x) / seconds, (end_y - y) / seconds, length_of(dx, dy) / seconds
        )
        _turn(bodies, body, seconds)


@helper
def _unstick(bodies: Bodies, graph: Graph, body: int) -> None:
    bodies.gained_cells[body] = bodies.stalled_s[body] = 0.0
    leader = bodies.leader[body]
    if bodies.weights[body, PATH] > 0 and bodies.via[body] == NONE and waypoints_left(bodies, body):
        replan(bodies, graph, body)
    elif bodies.weights[body, FORMATION] > 0 and is_present(bodies, leader):
        plan_detour(bodies, graph, body, cell_under(graph, bodies.x[leader], bodies.y[leader]), bodies.way_at[body])
    else:
        return
    bodies.replanned_at_s[body] = bodies.time_s
    bodies.replans += 1


@helper
def step_bodies(bodies: Bodies, graph: Graph, seconds: float) -> None:
    """Move every active body on by a time above 0. The line from its last place to its new one crosses no wall."""
    sort_bodies(bodies)
    bodies.checks = 0
    last_replan = bodies.replans + _REPLANS_A_STEP
    for body in range(bodies.count):
        if not bodies.active[body]:
            continue
        cell = cell_under(graph, bodies.x[body], bodies.y[body])
        if is_open(graph, cell) and not bodies.anchored[body] and min(bodies.speed[body], bodies.budget[body]) > 0:
            if bodies.stalled_s[body] >= STUCK_S - 1e-9 and bodies.replans < last_replan:
                _unstick(bodies, graph, body)
            _decide(bodies, graph, body, bodies.speed[body] / graph.cost[cell], seconds)
        else:
            bodies.move_x[body] = bodies.move_y[body] = 0.0
            for behaviour in range(BEHAVIOUR_COUNT):
                bodies.force_x[body, behaviour] = bodies.force_y[body, behaviour] = 0.0
    for body in range(bodies.count):
        if bodies.active[body]:
            _move(bodies, graph, body, seconds)
    bodies.checks_saved = bodies.present * (bodies.present - 1) - bodies.checks
    bodies.time_s = bodies.time_s + seconds
    bodies.stale = True


advance_bodies = kernel(step_bodies)
"""`step_bodies`, for Python."""
