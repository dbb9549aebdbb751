"""One step of every body: decide, look ahead, steer, resolve contacts, and move. All decide before any moves."""

import math

from engine.crowd.avoidance import look_ahead, prepare_to_look
from engine.crowd.bodies import IDLE, KNOCK_S, WALKING, Bodies
from engine.crowd.contacts import resolve_contacts
from engine.crowd.lanes import form_lanes
from engine.crowd.neighbours import rebuild_spatial_hash
from engine.crowd.queueing import keep_distance
from engine.crowd.replanning import keep_on_routes
from engine.crowd.right_of_way import settle_right_of_way
from engine.crowd.settling import count_gathered, note_resting_neighbours
from engine.crowd.steering import clear_forces, consider_goals, next_velocity
from engine.crowd.wall_collision import cell_under, clamp_length, is_open, length_of, push_out_of_wall
from engine.grid.graph import Graph
from engine.kernels import helper, inlined, kernel

_MIN_KNOCK_CELLS_PER_S = 0.02
_STILL_CELLS_PER_S = 0.02
_TURN_PER_S = 10.0
_MIN_TURNING_SPEED_SHARE = 0.05
"""Below this share of its speed a body keeps its facing, so that a nudge does not turn it."""


@inlined
def _set_paces(bodies: Bodies, graph: Graph, seconds: float) -> None:
    fastest = 0.0
    for body in range(bodies.count):
        if not bodies.active[body]:
            continue
        cell = cell_under(graph, bodies.x[body], bodies.y[body])
        is_free = is_open(graph, cell) and not bodies.anchored[body]
        if not is_free:
            bodies.knock_x[body] = bodies.knock_y[body] = 0.0
        bodies.pace[body] = bodies.speed[body] / graph.cost[cell] if is_free and bodies.budget[body] > 0 else 0.0
        fastest = max(fastest, bodies.pace[body] + abs(bodies.knock_x[body]) + abs(bodies.knock_y[body]))
    bodies.longest_move = fastest * seconds


@inlined
def _stand(bodies: Bodies, body: int) -> None:
    """Decide for a body that cannot move. If it had come to rest, it stays so."""
    if bodies.state[body] == WALKING:
        bodies.state[body] = IDLE
        bodies.goal_x[body] = bodies.goal_y[body] = math.nan
    bodies.has_post[body] = False
    bodies.post_x[body], bodies.post_y[body] = bodies.x[body], bodies.y[body]
    bodies.drive_x[body] = bodies.drive_y[body] = 0.0
    clear_forces(bodies, body)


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
def _move(bodies: Bodies, graph: Graph, body: int, seconds: float, knock_left: float) -> None:
    """Put a body at the end of its move. Being pushed can take away its speed, but never adds to it."""
    x, y = bodies.x[body], bodies.y[body]
    end_x, end_y = bodies.end_x[body], bodies.end_y[body]
    if not is_open(graph, cell_under(graph, x, y)):
        end_x, end_y = push_out_of_wall(graph, x, y)
    elif not is_open(graph, cell_under(graph, end_x, end_y)):  # Rounding can do this to a move that was shortened.
        end_x, end_y = x, y
    bodies.last_x[body], bodies.last_y[body] = x, y
    bodies.x[body], bodies.y[body] = end_x, end_y
    bodies.farthest_moved = max(bodies.farthest_moved, abs(end_x - x) + abs(end_y - y))
    vx, vy = (end_x - x) / seconds, (end_y - y) / seconds
    bodies.is_still[body] = vx * vx + vy * vy < _STILL_CELLS_PER_S**2
    own_vx, own_vy = bodies.move_x[body] / seconds, bodies.move_y[body] / seconds
    own_speed = length_of(own_vx, own_vy)
    knock_x, knock_y = bodies.knock_x[body], bodies.knock_y[body]
    if knock_x == 0 and knock_y == 0:
        bodies.vx[body], bodies.vy[body] = clamp_length(vx, vy, own_speed)
    else:
        bodies.vx[body], bodies.vy[body] = own_vx, own_vy
        knock_x, knock_y = clamp_length(knock_x * knock_left, knock_y * knock_left, length_of(vx, vy) + own_speed)
        is_spent = length_of(knock_x, knock_y) < _MIN_KNOCK_CELLS_PER_S
        bodies.knock_x[body], bodies.knock_y[body] = (0.0, 0.0) if is_spent else (knock_x, knock_y)
    _turn(bodies, body, seconds)


@helper
def step_bodies(bodies: Bodies, graph: Graph, seconds: float) -> None:
    """Move every active body by a time step above 0, and up to about 1/30 s. No move crosses a wall."""
    rebuild_spatial_hash(bodies)
    _set_paces(bodies, graph, seconds)
    keep_on_routes(bodies, graph, 1)
    if bodies.settles:
        count_gathered(bodies, graph)
    for body in range(bodies.count):
        if not bodies.active[body]:
            continue
        if bodies.pace[body] > 0:
            consider_goals(bodies, graph, body, seconds)
        else:
            _stand(bodies, body)
        prepare_to_look(bodies, body, seconds)

    look_ahead(bodies, graph)
    note_resting_neighbours(bodies)
    for body in range(bodies.count):
        is_moving = bodies.active[body] and bodies.pace[body] > 0
        vx, vy = next_velocity(bodies, graph, body, seconds) if is_moving else (0.0, 0.0)
        is_finite = abs(vx) + abs(vy) < math.inf  # This also keeps out a NaN.
        bodies.move_x[body], bodies.move_y[body] = (vx * seconds, vy * seconds) if is_finite else (0.0, 0.0)
    keep_distance(bodies, seconds)
    form_lanes(bodies)
    settle_right_of_way(bodies, graph)

    knock_left = math.exp(-seconds / KNOCK_S)
    knock_s = KNOCK_S * (1 - knock_left)
    for body in range(bodies.count):
        bodies.end_x[body] = bodies.x[body] + bodies.move_x[body] + bodies.knock_x[body] * knock_s
        bodies.end_y[body] = bodies.y[body] + bodies.move_y[body] + bodies.knock_y[body] * knock_s
    resolve_contacts(bodies, graph)
    bodies.farthest_moved = 0.0
    for body in range(bodies.count):
        if bodies.active[body]:
            _move(bodies, graph, body, seconds, knock_left)
    bodies.time_s += seconds
    bodies.hash_is_stale = True


advance_bodies = kernel(step_bodies)
"""`step_bodies`, for Python."""
