"""Coming to rest, staying there, and going back after being pushed away.

A body is IDLE with nowhere to go, SETTLED at its goal or in the group round it, and BLOCKED behind resting bodies that
it cannot pass. Bodies with the same goal are mates. They make room for each other, and give way only to strangers.
"""

import math

from engine.crowd.bodies import (
    ARRIVE,
    BLOCKED,
    FLOW,
    IDLE,
    PATH,
    SEPARATE,
    SETTLED,
    WALKING,
    Bodies,
    is_knocked,
    reset_progress,
    start_afresh,
)
from engine.crowd.goal_side import is_on_goal_side
from engine.crowd.replanning import STUCK_S
from engine.crowd.wall_collision import cell_under, clamp_length, direction_of, in_sight, length_of
from engine.crowd.waypoints import (
    ARRIVED_CELLS,
    add_waypoint,
    arrive_at_end,
    clear_waypoints,
    on_detour,
    waypoint_ahead,
    waypoint_position,
    waypoints_left,
)
from engine.grid.graph import Graph
from engine.kernels import NONE, helper, inlined

# The bits of `Bodies.touches`.
_SETTLED_MATE = 1
_RESTING_AHEAD = 2
_RESTING_DEAD_AHEAD = 4
_POST_TAKEN = 8
_AHEAD_COSINE = 0.1
_DEAD_AHEAD_COSINE = 0.4
"""A body stops only for what is well in front of it, and stays for less, so that it does not stop and go by turns."""

_SPACING = 1.25
"""Mates rest this many times as far apart as touching bodies, which leaves room to shuffle."""
_TAKEN_SHARE = 0.9
"""A post is given up when another is nearer than this share of the spacing."""
_ROOM_PER_S = 12.0
_MIN_ROOM_CELLS_PER_S = 0.1
_SHUFFLE_S = 1.5
"""A resting body ignores a weaker urge to make room, and any urge this long after its group was last stirred."""
_STIR_DELAY_S = 0.02
"""A stir counts as this much older for each body that it has passed through."""
_BACKWARD_SHARE = 0.4
_PACKING = 0.55
"""The share of the ground that a resting group covers."""
_SETTLE_AFTER_S = 2.0
"""A body joins the edge of its group, however far out, once it has been held up for this long."""
_GIVE_UP_S = 4.0
"""A body that is held up for this long stops trying. It has replanned twice by then."""
_OBSTRUCTED_S = 1.5
"""It first leans on the resting body in its way for this long, which gives that one time to make room."""
_PATIENCE_WITH_DETOUR = 3.0
_RETURN_PER_S = 8.0
_AT_POST_CELLS = 0.01
_NEAR_POST_CELLS = 1.0
_STOPPED_CELLS_PER_S = 0.05


@inlined
def are_mates(bodies: Bodies, body: int, other: int) -> bool:
    """Whether two neighbours follow one field, head for one chokepoint, or have goals too close for both."""
    if bodies.override_cell[body] != NONE and bodies.override_cell[other] != NONE:
        return bodies.queue[body] == bodies.queue[other]
    dx, dy = bodies.goal_x[other] - bodies.goal_x[body], bodies.goal_y[other] - bodies.goal_y[body]
    if math.isnan(dx):
        return False
    if bodies.flow_goal[body] != NONE and bodies.flow_goal[other] != NONE:
        return bodies.flow_group[body] == bodies.flow_group[other] or dx * dx + dy * dy == 0
    return dx * dx + dy * dy <= (_TAKEN_SHARE * (bodies.radius[body] + bodies.radius[other])) ** 2


@inlined
def _goal_cell(bodies: Bodies, graph: Graph, body: int) -> int:
    return cell_under(graph, bodies.goal_x[body], bodies.goal_y[body])


@inlined
def count_gathered(bodies: Bodies, graph: Graph) -> None:
    """Bring `gathered_area` up to date for every goal in use."""
    for body in range(bodies.count):
        if bodies.active[body] and not math.isnan(bodies.goal_x[body]):
            bodies.gathered_area[_goal_cell(bodies, graph, body)] = 0.0
    for body in range(bodies.count):
        if bodies.active[body] and bodies.state[body] == SETTLED:
            bodies.gathered_area[_goal_cell(bodies, graph, body)] += bodies.radius[body] ** 2


@helper
def resume_walking(bodies: Bodies, body: int) -> None:
    """Send a body that has been taken from its place of rest, or off its route, on to its goal again."""
    goal = bodies.arrived_at[body]
    if goal != NONE:
        clear_waypoints(bodies, body)
        add_waypoint(bodies, body, goal)
    start_afresh(bodies, body)


@inlined
def _goal_of(bodies: Bodies, graph: Graph, body: int, at_work: int) -> tuple[float, float]:
    """Where a body means to settle, given a bit for each behaviour at work. Only one that ends somewhere settles."""
    cell = NONE
    if at_work == 1 << ARRIVE:
        return bodies.target_x[body], bodies.target_y[body]
    if at_work == 1 << FLOW:
        cell = bodies.flow_goal[body]
    elif at_work == 1 << PATH and waypoints_left(bodies, body):
        cell = bodies.way[bodies.waypoint_end[body] - 1]
    elif at_work == 0 and bodies.weights[body, PATH] > 0:
        cell = bodies.arrived_at[body]
    return (math.nan, math.nan) if cell == NONE else waypoint_position(bodies, graph, body, cell)


@helper
def _rest(bodies: Bodies, body: int, state: int) -> None:
    bodies.state[body] = state
    bodies.stirred_s[body] = bodies.time_s
    bodies.has_post[body] = False
    bodies.detour_at[body] = bodies.detour_end[body]
    reset_progress(bodies, body)


@helper
def _try_to_settle(bodies: Bodies, graph: Graph, body: int, at_work: int) -> None:
    """Settle on the goal itself, or against a settled mate. A body walks round a group that is not yet round."""
    x, y = bodies.x[body], bodies.y[body]
    distance = length_of(bodies.goal_x[body] - x, bodies.goal_y[body] - y)
    if at_work == 1 << PATH and waypoints_left(bodies, body) > 2 * distance + 2:
        return  # Its path only passes the goal here.
    is_on_goal = distance <= ARRIVED_CELLS or (at_work == 1 << FLOW and bodies.flow_x[body] == bodies.flow_y[body] == 0)
    if not is_on_goal and not bodies.touches[body] & _SETTLED_MATE:
        return
    goal = _goal_cell(bodies, graph, body)
    group_radius = math.sqrt(bodies.gathered_area[goal] / _PACKING) + 2 * bodies.radius[body]
    must_stop = bodies.held_s[body] >= _SETTLE_AFTER_S or bodies.state[body] != WALKING
    cell = cell_under(graph, x, y)
    if not is_on_goal and not ((must_stop or distance <= group_radius) and is_on_goal_side(graph, cell, goal)):
        return
    if at_work == 1 << PATH:
        arrive_at_end(bodies, body)
    _rest(bodies, body, SETTLED)
    bodies.checked_cell[body] = cell
    if is_on_goal:
        bodies.has_post[body] = True
        bodies.post_x[body], bodies.post_y[body] = bodies.goal_x[body], bodies.goal_y[body]


@helper
def _check_side(bodies: Bodies, graph: Graph, body: int) -> None:
    """Send a settled body on its way again if its post has come to lie behind a wall."""
    cell = cell_under(graph, bodies.post_x[body], bodies.post_y[body])
    if cell != bodies.checked_cell[body]:
        bodies.checked_cell[body] = cell
        if not is_on_goal_side(graph, cell, _goal_cell(bodies, graph, body)):
            resume_walking(bodies, body)


@inlined
def _is_walled_off(bodies: Bodies, graph: Graph, body: int, at_work: int) -> bool:
    """Whether a body heads straight for a goal that is behind a wall."""
    x, y = bodies.x[body], bodies.y[body]
    return at_work == 1 << ARRIVE and not in_sight(graph, x, y, bodies.goal_x[body], bodies.goal_y[body])


@inlined
def _is_blocked(bodies: Bodies, graph: Graph, body: int, at_work: int) -> bool:
    if bodies.held_s[body] < _GIVE_UP_S:
        return False
    knows_way_round = on_detour(bodies, body) and bodies.detour_is_exact[body]
    patience_s = _PATIENCE_WITH_DETOUR * _GIVE_UP_S if knows_way_round else _GIVE_UP_S
    is_obstructed = bodies.held_s[body] >= patience_s and bodies.obstructed_s[body] >= _OBSTRUCTED_S
    return is_obstructed or _is_walled_off(bodies, graph, body, at_work)


@inlined
def _is_unblocked(bodies: Bodies, graph: Graph, body: int, at_work: int) -> bool:
    return not (bodies.touches[body] & _RESTING_AHEAD or _is_walled_off(bodies, graph, body, at_work))


@inlined
def _can_walk_through_group(bodies: Bodies, body: int) -> bool:
    """Whether a body rests short of its goal, although it no longer keeps apart from others."""
    is_short = bodies.post_x[body] != bodies.goal_x[body] or bodies.post_y[body] != bodies.goal_y[body]
    return is_short and bodies.weights[body, SEPARATE] == 0


@inlined
def update_state(bodies: Bodies, graph: Graph, body: int, at_work: int, seconds: float) -> None:
    """Decide whether a body walks or rests, given a bit for each of its behaviours that is at work."""
    goal_x, goal_y = _goal_of(bodies, graph, body, at_work) if bodies.settles else (math.nan, math.nan)
    has_same_goal = goal_x == bodies.goal_x[body] and goal_y == bodies.goal_y[body]
    bodies.goal_x[body], bodies.goal_y[body] = goal_x, goal_y
    state = bodies.state[body]
    if state == WALKING:
        if bodies.touches[body] & _RESTING_DEAD_AHEAD:
            bodies.obstructed_s[body] += seconds
        if at_work == 0:
            _rest(bodies, body, IDLE)
        elif has_same_goal and _is_blocked(bodies, graph, body, at_work):
            _rest(bodies, body, BLOCKED)
    elif state == IDLE:
        if at_work != 0:
            start_afresh(bodies, body)
    elif not has_same_goal or (state == BLOCKED and _is_unblocked(bodies, graph, body, at_work)):
        start_afresh(bodies, body)
    elif is_knocked(bodies, body) or _can_walk_through_group(bodies, body):
        resume_walking(bodies, body)
    elif state == SETTLED:
        _check_side(bodies, graph, body)
    if has_same_goal and bodies.state[body] != SETTLED and not is_knocked(bodies, body):
        _try_to_settle(bodies, graph, body, at_work)
    if not bodies.has_post[body]:
        bodies.post_x[body], bodies.post_y[body] = bodies.x[body], bodies.y[body]


@helper
def _room_velocity(bodies: Bodies, graph: Graph, body: int) -> tuple[float, float]:
    """The velocity at which a resting body makes room. A settled one does not leave its goal's side to do so."""
    room_x, room_y = bodies.room_x[body], bodies.room_y[body]
    if length_of(room_x, room_y) < _MIN_ROOM_CELLS_PER_S or bodies.time_s > bodies.stirred_s[body] + _SHUFFLE_S:
        return 0.0, 0.0
    if bodies.state[body] == BLOCKED:
        return 0.0, 0.0
    if bodies.state[body] == SETTLED:
        ahead_x, ahead_y = direction_of(room_x, room_y)
        x, y = bodies.x[body], bodies.y[body]
        to_x, to_y = x + ahead_x * ARRIVED_CELLS, y + ahead_y * ARRIVED_CELLS
        cell = cell_under(graph, to_x, to_y)
        is_new_cell = cell != bodies.checked_cell[body] and in_sight(graph, x, y, to_x, to_y)
        if is_new_cell and not is_on_goal_side(graph, cell, _goal_cell(bodies, graph, body)):
            return 0.0, 0.0
    return clamp_length(room_x, room_y, bodies.pace[body])


@helper
def resting_velocity(bodies: Bodies, graph: Graph, body: int) -> tuple[float, float]:
    """The velocity that a resting body steers for. It stops, makes room, or returns to its post."""
    x, y = bodies.x[body], bodies.y[body]
    room_x, room_y = _room_velocity(bodies, graph, body)
    if (
        room_x != 0
        or room_y != 0
        or bodies.touches[body] & _POST_TAKEN
        or bodies.waiting[body]
        or is_knocked(bodies, body)
    ):
        bodies.has_post[body] = False
        return room_x, room_y
    if not bodies.has_post[body]:
        bodies.has_post[body] = length_of(bodies.vx[body], bodies.vy[body]) < _STOPPED_CELLS_PER_S
        return 0.0, 0.0
    to_x, to_y = bodies.post_x[body], bodies.post_y[body]
    distance = length_of(to_x - x, to_y - y)
    if distance < _AT_POST_CELLS:
        return 0.0, 0.0
    is_near = distance < _NEAR_POST_CELLS
    if bodies.held_s[body] >= (_SETTLE_AFTER_S if is_near else _GIVE_UP_S):
        bodies.has_post[body] = False
        if not is_near:
            resume_walking(bodies, body)
        return 0.0, 0.0
    if in_sight(graph, x, y, to_x, to_y):
        bodies.detour_at[body] = bodies.detour_end[body]
    elif on_detour(bodies, body):
        to_x, to_y = waypoint_position(bodies, graph, body, waypoint_ahead(bodies, body, 0))
    elif bodies.replanned_at_s[body] < bodies.time_s - STUCK_S:
        bodies.stalled_s[body] = STUCK_S
    speed = min(bodies.pace[body], math.sqrt(bodies.budget[body] * distance), _RETURN_PER_S * distance)
    ahead_x, ahead_y = direction_of(to_x - x, to_y - y)
    return ahead_x * speed, ahead_y * speed


@inlined
def _cosine_ahead(bodies: Bodies, body: int, normal_x: float, normal_y: float) -> float:
    ahead_x, ahead_y = direction_of(bodies.wish_x[body], bodies.wish_y[body])
    return ahead_x * normal_x + ahead_y * normal_y


@helper
def _note_resting_neighbour(bodies: Bodies, body: int, other: int, normal_x: float, normal_y: float) -> None:
    """Record what a resting body means to one that has a goal. The normal points to the resting one."""
    if bodies.state[body] == SETTLED or math.isnan(bodies.goal_x[body]) or bodies.waiting[other]:
        return
    if bodies.state[other] == SETTLED and are_mates(bodies, body, other):
        bodies.touches[body] |= _SETTLED_MATE
    cosine = _cosine_ahead(bodies, body, normal_x, normal_y)
    # Two blocked bodies must not each wait for the other.
    if bodies.state[other] == BLOCKED and _cosine_ahead(bodies, other, -normal_x, -normal_y) >= cosine:
        return
    if cosine > _AHEAD_COSINE:
        bodies.touches[body] |= _RESTING_AHEAD
    if cosine > _DEAD_AHEAD_COSINE:
        bodies.touches[body] |= _RESTING_DEAD_AHEAD


@inlined
def _urge(bodies: Bodies, body: int, other: int, vx: float, vy: float) -> None:
    """Add a neighbour's push to a body's urge to make room, and pass on how lately the neighbour was stirred.

    A push back toward where the stir came from counts less. Room for a newcomer then travels out to the group's edge
    like a wave, where equal pushes would take time in proportion to the group's area.
    """
    stirred_s = bodies.time_s if bodies.state[other] == WALKING else bodies.stirred_s[other]
    is_fresh = bodies.time_s < bodies.stirred_s[body] + _SHUFFLE_S / 2
    share = _BACKWARD_SHARE if is_fresh and stirred_s < bodies.stirred_s[body] else 1.0
    bodies.room_x[body] += vx * share
    bodies.room_y[body] += vy * share
    bodies.stirred_s[body] = max(bodies.stirred_s[body], stirred_s - _STIR_DELAY_S)


@helper
def _make_room(bodies: Bodies, body: int, other: int) -> None:
    """Push apart two posts that are too close. Positions do not count, so that a passer-by disturbs no post."""
    spacing = bodies.radius[body] + bodies.radius[other]
    if are_mates(bodies, body, other):
        spacing *= _SPACING
    elif bodies.state[body] == WALKING or bodies.state[other] == WALKING:
        return
    dx, dy = bodies.post_x[other] - bodies.post_x[body], bodies.post_y[other] - bodies.post_y[body]
    distance = length_of(dx, dy)
    if distance >= spacing:
        return
    if distance < _TAKEN_SHARE * spacing:
        bodies.touches[body] |= _POST_TAKEN
        bodies.touches[other] |= _POST_TAKEN
    away_x, away_y = direction_of(dx, dy)
    speed = _ROOM_PER_S * (spacing - distance)
    _urge(bodies, body, other, -away_x * speed, -away_y * speed)
    _urge(bodies, other, body, away_x * speed, away_y * speed)


@inlined
def note_resting_neighbours(bodies: Bodies) -> None:
    """Fill `touches` and `room_x` from this step's pairs."""
    pairs = bodies.pairs
    bodies.touches[: bodies.count] = 0
    bodies.room_x[: bodies.count] = 0.0
    bodies.room_y[: bodies.count] = 0.0
    for pair in range(pairs.count):
        first, second = pairs.first[pair], pairs.second[pair]
        if not pairs.is_beside[pair] or (bodies.state[first] == WALKING and bodies.state[second] == WALKING):
            continue
        if bodies.state[second] != WALKING:
            _note_resting_neighbour(bodies, first, second, pairs.normal_x[pair], pairs.normal_y[pair])
        if bodies.state[first] != WALKING:
            _note_resting_neighbour(bodies, second, first, -pairs.normal_x[pair], -pairs.normal_y[pair])
        _make_room(bodies, first, second)
