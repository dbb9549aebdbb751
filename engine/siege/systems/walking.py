"""Turning cells into waypoints, and asking for the legs of an errand."""

from engine.crowd.walls import centre_of, length_of
from engine.crowd.waypoints import clear_waypoints, follow_cells, upcoming, waypoints_left
from engine.kernels import NONE, Ints, helper, inlined, kernel
from engine.siege.field import Field

_NEXT_LEG_CELLS = 2.5
"""The next leg is asked for this near the end of the last, so that a body need not stop."""


@helper
def walk_cells(field: Field, body: int, cells: Ints) -> bool:
    """Returns whether the waypoints reach the last of the cells."""
    errands, graph = field.errands, field.wary_graph if body < field.commander else field.world.site.graph
    covered = follow_cells(field.bodies, graph, body, cells)
    errands.raw_count[body] = min(covered, errands.raw.shape[1])
    for index in range(errands.raw_count[body]):
        errands.raw[body, index] = cells[index]
    return covered == len(cells)


@inlined
def _ask_for_leg(field: Field, body: int) -> None:
    errands = field.errands
    if not errands.listed[body]:
        errands.listed[body], errands.queue[errands.asked % len(errands.queue)] = True, body
        errands.asked += 1


@helper
def begin_errand(field: Field, body: int, goal: int) -> None:
    errands = field.errands
    errands.goal[body], errands.fresh[body], errands.last_leg[body] = goal, True, False
    _ask_for_leg(field, body)


@helper
def halt(field: Field, body: int) -> None:
    """Drop a body's errand and waypoints."""
    field.errands.goal[body], field.errands.raw_count[body] = NONE, 0
    clear_waypoints(field.bodies, body)


@helper
def run_errand(field: Field, body: int) -> bool:
    """Returns whether the body is still on an errand."""
    bodies, errands = field.bodies, field.errands
    if errands.goal[body] == NONE or errands.listed[body]:
        return errands.goal[body] != NONE
    left = waypoints_left(bodies, body)
    if errands.last_leg[body]:
        errands.goal[body] = errands.goal[body] if left else NONE
    elif left == 0:
        _ask_for_leg(field, body)
    elif left == 1:
        x, y = centre_of(field.world.site.graph, upcoming(bodies, body, 0))
        if length_of(x - bodies.x[body], y - bodies.y[body]) < _NEXT_LEG_CELLS:
            _ask_for_leg(field, body)
    return errands.goal[body] != NONE


@kernel
def take_leg(field: Field, body: int, cells: Ints, is_last: bool) -> None:
    field.errands.last_leg[body] = walk_cells(field, body, cells) and is_last
    field.errands.fresh[body] = False
