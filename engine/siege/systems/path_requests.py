"""Turning cells into waypoints, and asking for the legs of an errand."""

from engine.crowd.wall_collision import centre_of, length_of
from engine.crowd.waypoints import clear_waypoints, follow_cells, waypoint_ahead, waypoints_left
from engine.kernels import NONE, Ints, helper, inlined, kernel
from engine.siege.state import SiegeState

_NEXT_LEG_CELLS = 2.5
"""The next leg is asked for this near the end of the last, so that a body need not stop."""


@helper
def walk_cells(siege: SiegeState, body: int, cells: Ints) -> bool:
    """Returns whether the waypoints reach the last of the cells."""
    path_requests = siege.path_requests
    graph = siege.wary_graph if body >= siege.first_attacker else siege.world.site.graph
    covered = follow_cells(siege.bodies, graph, body, cells)
    path_requests.raw_count[body] = min(covered, path_requests.raw.shape[1])
    for index in range(path_requests.raw_count[body]):
        path_requests.raw[body, index] = cells[index]
    return covered == len(cells)


@inlined
def _ask_for_leg(siege: SiegeState, body: int) -> None:
    path_requests = siege.path_requests
    if not path_requests.listed[body]:
        path_requests.listed[body] = True
        path_requests.queue[path_requests.asked % len(path_requests.queue)] = body
        path_requests.asked += 1


@helper
def request_path(siege: SiegeState, body: int, goal: int) -> None:
    path_requests = siege.path_requests
    path_requests.goal[body] = goal
    path_requests.fresh[body] = True
    path_requests.last_leg[body] = False
    _ask_for_leg(siege, body)


@helper
def halt(siege: SiegeState, body: int) -> None:
    """Drop a body's errand and waypoints."""
    siege.path_requests.goal[body] = NONE
    siege.path_requests.raw_count[body] = 0
    clear_waypoints(siege.bodies, body)


@helper
def follow_requested_path(siege: SiegeState, body: int) -> bool:
    """Returns whether the body is still on an errand."""
    bodies = siege.bodies
    path_requests = siege.path_requests
    if path_requests.goal[body] == NONE or path_requests.listed[body]:
        return path_requests.goal[body] != NONE
    left = waypoints_left(bodies, body)
    if path_requests.last_leg[body]:
        path_requests.goal[body] = path_requests.goal[body] if left else NONE
    elif left == 0:
        _ask_for_leg(siege, body)
    elif left == 1:
        x, y = centre_of(siege.world.site.graph, waypoint_ahead(bodies, body, 0))
        if length_of(x - bodies.x[body], y - bodies.y[body]) < _NEXT_LEG_CELLS:
            _ask_for_leg(siege, body)
    return path_requests.goal[body] != NONE


@kernel
def take_leg(siege: SiegeState, body: int, cells: Ints, is_last: bool) -> None:
    siege.path_requests.last_leg[body] = walk_cells(siege, body, cells) and is_last
    siege.path_requests.fresh[body] = False
