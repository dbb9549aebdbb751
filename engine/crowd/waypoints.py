"""The waypoints that PATH follows. Where a function here takes a graph, it is the map for the body's `size`."""

import math

from engine.crowd.bodies import Bodies
from engine.crowd.wall_collision import cell_under, centre_of, in_sight, is_open, length_of, raycast
from engine.grid.graph import Graph
from engine.kernels import NONE, Ints, helper, inlined

ARRIVED_CELLS = 0.3
_TURN_CELLS = 1.2
"""This near to a waypoint, a body goes on to the next as soon as it sees it. One that turns slowly does so sooner."""
_EXACT_TURN_CELLS = 0.6
_OVERSHOOT_FACTOR = 3.0
"""The distance is this many times as long for a body that has already been pushed past the waypoint."""
MAX_LEG_CELLS = 12
"""Smoothing joins at most this many cells into one straight leg, which bounds the cost of its raycasts."""
CHEAPEST_STEP = 0.25
"""The width of the searches' buckets. Over cheaper ground a route may be a little longer than the best."""


@inlined
def route_offset(bodies: Bodies, body: int) -> float:
    """How far a body's centre is, along each axis, from that of the top-left cell of its footprint."""
    return (bodies.size[body] - 1) / 2


@inlined
def route_position(bodies: Bodies, body: int) -> tuple[float, float]:
    """Where a body is on the map for its size."""
    offset = route_offset(bodies, body)
    return max(bodies.x[body] - offset, 0.0), max(bodies.y[body] - offset, 0.0)


@inlined
def waypoint_position(bodies: Bodies, graph: Graph, body: int, cell: int) -> tuple[float, float]:
    """Where a body's centre is when it stands on a waypoint."""
    x, y = centre_of(graph, cell)
    return x + route_offset(bodies, body), y + route_offset(bodies, body)


@helper
def route_cell(bodies: Bodies, graph: Graph, body: int) -> int:
    """The cell that a body's routes start from.

    A wide disc can stand nearer to a corner than its square footprint. It then starts from the nearest cell that fits.
    """
    x, y = route_position(bodies, body)
    best = cell_under(graph, x, y)
    if bodies.size[body] == 1 or is_open(graph, best):
        return best
    reach = (bodies.size[body] + 1) // 2
    best_gap = math.inf
    for down in range(-reach, reach + 1):
        for across in range(-reach, reach + 1):
            cell = cell_under(graph, x + across, y + down)
            centre_x, centre_y = centre_of(graph, cell)
            gap = length_of(centre_x - x, centre_y - y)
            if gap < best_gap and is_open(graph, cell):
                best = cell
                best_gap = gap
    return best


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
def leg_end(graph: Graph, cells: Ints, first: int) -> int:
    """The farthest index in a route that a straight line from `first` reaches, over ground that costs no more."""
    x, y = centre_of(graph, cells[first])
    last = first + 1
    cheapest = graph.cost[cells[first + 1]]
    while last + 1 < len(cells) and last - first < MAX_LEG_CELLS:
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
    x, y = route_position(bodies, body)
    if walkable == 1 or cells[0] != cell_under(graph, x, y):
        add_waypoint(bodies, body, cells[0])
    at = 0
    while at + 1 < walkable:
        end = leg_end(graph, cells[:walkable], at)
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
def sees_waypoint(bodies: Bodies, graph: Graph, body: int) -> bool:
    """Whether a body has a waypoint, and can walk to it in a straight line."""
    cell = waypoint_ahead(bodies, body, 0)
    if cell == NONE:
        return False
    x, y = route_position(bodies, body)
    to_x, to_y = centre_of(graph, cell)
    return in_sight(graph, x, y, to_x, to_y)


@helper
def advance_waypoint(bodies: Bodies, graph: Graph, body: int) -> None:
    """Go on to the next waypoint if this one is reached, or is near or behind and the next is in sight."""
    x, y = route_position(bodies, body)
    following = waypoint_ahead(bodies, body, 1)
    here_x, here_y = centre_of(graph, waypoint_ahead(bodies, body, 0))
    gap = length_of(here_x - x, here_y - y)
    if gap > ARRIVED_CELLS:
        is_exact = on_detour(bodies, body) and bodies.detour_is_exact[body]
        if following == NONE or (is_exact and gap > _EXACT_TURN_CELLS):
            return
        next_x, next_y = centre_of(graph, following)
        beyond = (x - here_x) * (next_x - here_x) + (y - here_y) * (next_y - here_y) > 0
        braking_cells = (bodies.vx[body] ** 2 + bodies.vy[body] ** 2) / (2 * bodies.budget[body])
        turn_cells = max(_TURN_CELLS, 0.0 if bodies.kinematic else braking_cells)
        if beyond:
            turn_cells *= _OVERSHOOT_FACTOR
        if gap > turn_cells or not in_sight(graph, x, y, next_x, next_y):
            return
    if on_detour(bodies, body):
        bodies.detour_at[body] += 1
        if not on_detour(bodies, body):
            bodies.waypoint_at[body] = bodies.resume_at[body]
    elif following == NONE:
        arrive_at_end(bodies, body)
    else:
        bodies.waypoint_at[body] += 1
