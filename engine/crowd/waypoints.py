"""The waypoints that PATH follows, and replanning the next two for a body that is stuck."""

import math

from engine.crowd.bodies import MAX_DETOUR_WAYPOINTS, Bodies
from engine.crowd.wall_collision import cell_under, centre_of, in_sight, is_open, length_of, raycast
from engine.grid.graph import Graph
from engine.kernels import NONE, Ints, helper, inlined
from engine.nav.pricing import walls_blocked
from engine.nav.search.descent import descend
from engine.nav.search.dijkstra import begin, expand, seed

STUCK_S = 1.5
ARRIVED_CELLS = 0.3
_TURN_CELLS = 1.2
"""This near to a waypoint, a body goes on to the next as soon as it sees it."""
_OVERSHOOT_CELLS = 3 * _TURN_CELLS
"""The same, for a body that has already been pushed past the waypoint."""
_MAX_LEG_CELLS = 12
"""Smoothing joins at most this many cells into one straight leg, which bounds the cost of its raycasts."""
_MAX_REPLAN_CELLS = 4000
"""About the most cells that one replanning may search."""
CHEAPEST_STEP = 0.25
"""The width of the searches' buckets. Over cheaper ground a route may be a little longer than the best."""


@inlined
def clear_waypoints(bodies: Bodies, body: int) -> None:
    bodies.waypoint_at[body] = bodies.waypoint_end[body] = body * bodies.waypoint_room
    bodies.detour_at[body] = bodies.detour_end[body] = 0
    bodies.arrived_at[body] = NONE


@helper
def add_waypoint(bodies: Bodies, body: int, cell: int) -> bool:
    """Add one after those given since `clear_waypoints`. Returns False if the body has no room for it."""
    if bodies.waypoint_at[body] == bodies.waypoint_end[body]:
        clear_waypoints(bodies, body)
    if not 0 <= bodies.waypoint_end[body] - body * bodies.waypoint_room < bodies.waypoint_room:
        return False
    bodies.way[bodies.waypoint_end[body]] = cell
    bodies.waypoint_end[body] += 1
    return True


@inlined
def waypoints_left(bodies: Bodies, body: int) -> int:
    """How many waypoints a body has left, not counting a detour. It is 0 once the body has arrived."""
    return bodies.waypoint_end[body] - bodies.waypoint_at[body]


@helper
def _leg_end(graph: Graph, cells: Ints, first: int) -> int:
    """The farthest index in a route that a straight line from `first` reaches, over ground that costs no more."""
    x, y = centre_of(graph, cells[first])
    last = first + 1
    cheapest = graph.cost[cells[first + 1]]
    while last + 1 < len(cells) and last - first < _MAX_LEG_CELLS:
        to_x, to_y = centre_of(graph, cells[last + 1])
        cheapest = min(cheapest, graph.cost[cells[last + 1]])
        if raycast(graph, x, y, to_x - x, to_y - y, cheapest)[0] < math.inf:
            break
        last += 1
    return last


@helper
def follow_cells(bodies: Bodies, graph: Graph, body: int, cells: Ints) -> int:
    """Make smoothed waypoints of a route that starts at or beside the body. PATH needs a weight too.

    They end before the route's first wall, or where the body's room runs out. Returns how many cells they cover.
    """
    clear_waypoints(bodies, body)
    walkable = 0
    while walkable < len(cells) and is_open(graph, cells[walkable]):
        walkable += 1
    if walkable == 0:
        return 0
    if walkable == 1 or cells[0] != cell_under(graph, bodies.x[body], bodies.y[body]):
        add_waypoint(bodies, body, cells[0])
    at = 0
    while at + 1 < walkable:
        end = _leg_end(graph, cells[:walkable], at)
        if not add_waypoint(bodies, body, cells[end]):
            break
        at = end
    return at + 1


@inlined
def on_detour(bodies: Bodies, body: int) -> bool:
    return bodies.detour_at[body] < bodies.detour_end[body]


@inlined
def waypoint_ahead(bodies: Bodies, body: int, ahead: int) -> int:
    """The waypoint that a body heads for (0) or a later one, detour included. NONE past the last."""
    at = bodies.waypoint_at[body]
    left = bodies.detour_end[body] - bodies.detour_at[body]
    if ahead < left:
        return bodies.detour[body, bodies.detour_at[body] + ahead]
    at = (bodies.resume_at[body] if left else at) + ahead - left
    return bodies.way[at] if at < bodies.waypoint_end[body] else NONE


@inlined
def arrive_at_end(bodies: Bodies, body: int) -> None:
    bodies.arrived_at[body] = bodies.way[bodies.waypoint_end[body] - 1]
    bodies.waypoint_at[body] = bodies.waypoint_end[body]
    bodies.detour_at[body] = bodies.detour_end[body]


@helper
def advance_waypoint(bodies: Bodies, graph: Graph, body: int) -> None:
    """Go on to the next waypoint if this one is reached, or is near or behind and the next is in sight."""
    x, y = bodies.x[body], bodies.y[body]
    following = waypoint_ahead(bodies, body, 1)
    here_x, here_y = centre_of(graph, waypoint_ahead(bodies, body, 0))
    gap = length_of(here_x - x, here_y - y)
    if gap > ARRIVED_CELLS:
        if following == NONE:
            return
        next_x, next_y = centre_of(graph, following)
        beyond = (x - here_x) * (next_x - here_x) + (y - here_y) * (next_y - here_y) > 0
        if gap > (_OVERSHOOT_CELLS if beyond else _TURN_CELLS) or not in_sight(graph, x, y, next_x, next_y):
            return
    if on_detour(bodies, body):
        bodies.detour_at[body] += 1
        if not on_detour(bodies, body):
            bodies.waypoint_at[body] = bodies.resume_at[body]
    elif following == NONE:
        arrive_at_end(bodies, body)
    else:
        bodies.waypoint_at[body] += 1


@helper
def plan_detour(bodies: Bodies, graph: Graph, body: int, goal: int, resume_at: int) -> bool:
    """Run a bounded search to a cell, and make the route the body's detour. Returns whether it found one."""
    search = bodies.search
    start = cell_under(graph, bodies.x[body], bodies.y[body])
    if not is_open(graph, goal) or start == goal:
        return False
    begin(search, CHEAPEST_STEP)
    seed(search, goal, 0.0)
    expand(search, graph, walls_blocked(), start, math.inf, _MAX_REPLAN_CELLS)
    length = descend(graph, walls_blocked(), search.costs, start, bodies.route)
    cells = bodies.route[:length]
    if cells[-1] != goal:
        return False
    at = _leg_end(graph, cells, 0)
    count = 0
    to_x, to_y = centre_of(graph, cells[at])
    if not in_sight(graph, bodies.x[body], bodies.y[body], to_x, to_y):
        at = 0  # The line is clear only from the centre of the body's cell, so go there first.
    while count < MAX_DETOUR_WAYPOINTS:
        bodies.detour[body, count] = cells[at]
        count += 1
        if at == len(cells) - 1:
            break
        at = _leg_end(graph, cells, at)
    bodies.detour_at[body] = 0
    bodies.detour_end[body] = count
    bodies.resume_at[body] = resume_at
    return True


@helper
def replan(bodies: Bodies, graph: Graph, body: int) -> None:
    """Replace the next two waypoints by a fresh route to the second, or failing that to the first."""
    for at in range(min(bodies.waypoint_at[body] + 1, bodies.waypoint_end[body] - 1), bodies.waypoint_at[body] - 1, -1):
        if plan_detour(bodies, graph, body, bodies.way[at], at):
            return
    if not is_open(graph, bodies.way[bodies.waypoint_at[body]]) and waypoints_left(bodies, body) > 1:
        bodies.waypoint_at[body] += 1  # The waypoint was built over, so the next try looks one farther.
        bodies.detour_at[body] = bodies.detour_end[body]
