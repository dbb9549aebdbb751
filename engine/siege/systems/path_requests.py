"""The kernels' side of path requests: asking `PathService` for a path leg by leg, and turning cells into waypoints."""

from engine.crowd.waypoints import clear_waypoints, follow_cells, waypoint_ahead, waypoints_left
from engine.kernels import NONE, Ints, helper, inlined, kernel
from engine.siege.state import SiegeState, distance_to_cell

_REQUEST_AHEAD_CELLS = 2.5
"""A unit asks for the next leg when it is this near the end of the present one, so that it need not stop."""


@helper
def walk_cells(siege: SiegeState, unit: int, cells: Ints) -> bool:
    """Smooth a path into a unit's waypoints. Returns whether there was room for all of it."""
    requests = siege.path_requests
    graph = siege.attacker_graph if unit >= siege.first_attacker else siege.defender_graph
    covered = follow_cells(siege.bodies, graph, unit, cells)
    requests.raw_path_length[unit] = min(covered, requests.raw_path.shape[1])
    for index in range(requests.raw_path_length[unit]):
        requests.raw_path[unit, index] = cells[index]
    return covered == len(cells)


@inlined
def has_path_request(siege: SiegeState, unit: int) -> bool:
    return siege.path_requests.goal[unit] != NONE


@inlined
def _enqueue(siege: SiegeState, unit: int) -> None:
    requests = siege.path_requests
    if not requests.is_queued[unit]:
        requests.is_queued[unit] = True
        requests.queue[requests.queue_tail % len(requests.queue)] = unit
        requests.queue_tail += 1


@helper
def request_path(siege: SiegeState, unit: int, goal: int) -> None:
    """Ask for a path to a cell. The unit must then call `follow_requested_path` in every tick."""
    requests = siege.path_requests
    requests.goal[unit] = goal
    requests.is_new[unit] = True
    requests.is_on_last_leg[unit] = False
    _enqueue(siege, unit)


@helper
def stop_walking(siege: SiegeState, unit: int) -> None:
    """Drop a unit's path request and its waypoints."""
    siege.path_requests.goal[unit] = NONE
    siege.path_requests.raw_path_length[unit] = 0
    clear_waypoints(siege.bodies, unit)


@helper
def follow_requested_path(siege: SiegeState, unit: int) -> bool:
    """Ask for the next leg when it is needed, or end the request on arrival. Returns whether the request goes on."""
    requests = siege.path_requests
    if not has_path_request(siege, unit):
        return False
    if requests.is_queued[unit]:
        return True
    remaining = waypoints_left(siege.bodies, unit)
    if requests.is_on_last_leg[unit]:
        if remaining == 0:
            requests.goal[unit] = NONE
    elif remaining == 0:
        _enqueue(siege, unit)
    elif remaining == 1:
        last_waypoint = waypoint_ahead(siege.bodies, unit, 0)
        if distance_to_cell(siege, unit, last_waypoint) < _REQUEST_AHEAD_CELLS:
            _enqueue(siege, unit)
    return has_path_request(siege, unit)


@kernel
def start_leg(siege: SiegeState, unit: int, cells: Ints, is_last: bool) -> None:
    """Set a unit walking along a leg that `PathService` has found."""
    fits_whole = walk_cells(siege, unit, cells)
    siege.path_requests.is_on_last_leg[unit] = is_last and fits_whole
    siege.path_requests.is_new[unit] = False
