"""Keeps bodies on their routes, and finds a detour for one that is stuck."""

import math

from engine.crowd.behaviours import is_active
from engine.crowd.bodies import FLOW, FORMATION, MAX_DETOUR_WAYPOINTS, PATH, WALKING, Bodies
from engine.crowd.wall_collision import cell_under, centre_of, in_sight, is_open, length_of
from engine.crowd.waypoints import (
    CHEAPEST_STEP,
    MAX_LEG_CELLS,
    advance_waypoint,
    leg_end,
    route_cell,
    route_offset,
    route_position,
    waypoint_ahead,
    waypoints_left,
)
from engine.grid.graph import Graph
from engine.kernels import NONE, Ints, helper, inlined
from engine.nav.pricing import walls_blocked
from engine.nav.search.descent import descend
from engine.nav.search.dijkstra import begin, expand, mark_dirty, seed

STUCK_S = 1.5 - 1e-9
"""It is a hair short, since the steps that add up to it are rounded."""
_MAX_REPLANS_PER_STEP = 4
_MAX_REPLAN_CELLS = 4000
"""About the most cells that one replanning may search."""
_CLOSED = math.nan
"""A search never enters a cell that has this cost, since no offer compares as lower."""


@helper
def _close_cells_of_standing_bodies(bodies: Bodies, graph: Graph, body: int) -> None:
    """Keep the search off the cells on which a body would overlap one that cannot move."""
    for other in range(bodies.count):
        if not bodies.active[other] or bodies.pace[other] > 0 or other == body:
            continue
        x = bodies.x[other] - route_offset(bodies, body)
        y = bodies.y[other] - route_offset(bodies, body)
        reach = bodies.radius[other] + bodies.radius[body]
        for row in range(math.floor(y - reach), math.floor(y + reach) + 1):
            for column in range(math.floor(x - reach), math.floor(x + reach) + 1):
                if length_of(column + 0.5 - x, row + 0.5 - y) < reach:
                    cell = cell_under(graph, column + 0.5, row + 0.5)
                    bodies.search.costs[cell] = _CLOSED
                    mark_dirty(bodies.search, cell, cell + 1)


@helper
def _crosses_closed_cell(bodies: Bodies, graph: Graph, start: int, end: int) -> bool:
    x, y = centre_of(graph, start)
    end_x, end_y = centre_of(graph, end)
    samples = int(2 * length_of(end_x - x, end_y - y))
    for sample in range(1, samples):
        cell = cell_under(graph, x + (end_x - x) * sample / samples, y + (end_y - y) * sample / samples)
        if math.isnan(bodies.search.costs[cell]):
            return True
    return False


@helper
def _passes_closed_cell(bodies: Bodies, graph: Graph, cells: Ints) -> bool:
    for cell in cells:
        for offset in graph.neighbours.offset:
            if math.isnan(bodies.search.costs[cell + offset]):
                return True
    return False


@helper
def _detour_leg_end(bodies: Bodies, graph: Graph, cells: Ints, first: int) -> int:
    last = leg_end(graph, cells, first)
    while last > first + 1 and _crosses_closed_cell(bodies, graph, cells[first], cells[last]):
        last -= 1
    return last


@helper
def plan_detour(bodies: Bodies, graph: Graph, body: int, goal: int, resume_at: int) -> bool:
    """Run a bounded search to a cell, and make the route the body's detour. Returns whether it found one."""
    search = bodies.search
    start = route_cell(bodies, graph, body)
    if not is_open(graph, goal) or start == goal:
        return False
    begin(search, CHEAPEST_STEP)
    _close_cells_of_standing_bodies(bodies, graph, body)
    search.costs[start] = search.costs[goal] = math.inf
    seed(search, goal, 0.0)
    expand(search, graph, walls_blocked(), start, math.inf, _MAX_REPLAN_CELLS)
    length = descend(graph, walls_blocked(), search.costs, start, bodies.route)
    cells = bodies.route[:length]
    if cells[-1] != goal:
        return False
    bodies.detour_is_exact[body] = _passes_closed_cell(bodies, graph, cells)
    at = _detour_leg_end(bodies, graph, cells, 0)
    count = 0
    x, y = route_position(bodies, body)
    to_x, to_y = centre_of(graph, cells[at])
    if not in_sight(graph, x, y, to_x, to_y):
        at = 0  # The line is clear only from the centre of the body's cell, so go there first.
    while count < MAX_DETOUR_WAYPOINTS:
        bodies.detour[body, count] = cells[at]
        count += 1
        if at == len(cells) - 1:
            break
        at = _detour_leg_end(bodies, graph, cells, at)
    bodies.detour_at[body] = 0
    bodies.detour_end[body] = count
    bodies.resume_at[body] = resume_at
    return True


@helper
def _skip_waypoints(bodies: Bodies, graph: Graph, body: int) -> None:
    """Of the next few waypoints, skip those that a body was pushed past, and any before one that is stood on."""
    begin(bodies.search, CHEAPEST_STEP)
    _close_cells_of_standing_bodies(bodies, graph, body)
    x, y = route_position(bodies, body)
    last_x, last_y = x, y
    walked = 0.0
    nearest = math.inf
    resume_at = bodies.waypoint_at[body]
    for at in range(bodies.waypoint_at[body], bodies.waypoint_end[body]):
        to_x, to_y = centre_of(graph, bodies.way[at])
        walked += length_of(to_x - last_x, to_y - last_y)
        last_x, last_y = to_x, to_y
        if walked > MAX_LEG_CELLS:
            break
        distance = length_of(to_x - x, to_y - y)
        if math.isnan(bodies.search.costs[bodies.way[at]]):
            resume_at = min(at + 1, bodies.waypoint_end[body] - 1)
        elif distance < nearest and in_sight(graph, x, y, to_x, to_y):
            resume_at = max(resume_at, at)
        nearest = min(nearest, distance)
    if resume_at != bodies.waypoint_at[body]:
        bodies.waypoint_at[body] = resume_at
        bodies.detour_at[body] = bodies.detour_end[body]


@helper
def _replan_waypoints(bodies: Bodies, graph: Graph, body: int) -> None:
    """Replace the next two waypoints by a fresh route to the second, or failing that to the first."""
    _skip_waypoints(bodies, graph, body)
    while waypoints_left(bodies, body) > 1 and not is_open(graph, bodies.way[bodies.waypoint_at[body]]):
        bodies.waypoint_at[body] += 1  # The waypoint was built over, or the body does not fit there.
        bodies.detour_at[body] = bodies.detour_end[body]
    first = bodies.waypoint_at[body]
    for at in range(min(first + 1, bodies.waypoint_end[body] - 1), first - 1, -1):
        if plan_detour(bodies, graph, body, bodies.way[at], at):
            return


@helper
def _replan(bodies: Bodies, graph: Graph, body: int) -> None:
    bodies.stalled_s[body] = 0.0
    leader = bodies.leader[body]
    offset = route_offset(bodies, body)
    goal = NONE
    if bodies.state[body] != WALKING:
        goal = cell_under(graph, bodies.post_x[body] - offset, bodies.post_y[body] - offset)
    elif bodies.weights[body, PATH] > 0 and bodies.override_cell[body] == NONE and waypoints_left(bodies, body):
        _replan_waypoints(bodies, graph, body)
    elif bodies.weights[body, FORMATION] > 0 and is_active(bodies, leader):
        goal = cell_under(graph, bodies.x[leader] - offset, bodies.y[leader] - offset)
    elif bodies.weights[body, FLOW] > 0 and bodies.flow_goal[body] != NONE:
        goal = bodies.flow_goal[body]
    else:
        return
    if goal != NONE:
        plan_detour(bodies, graph, body, goal, bodies.waypoint_at[body])
    bodies.replanned_at_s[body] = bodies.time_s
    bodies.replans += 1


@inlined
def keep_on_routes(bodies: Bodies, graph: Graph, size: int) -> None:
    """Advance the waypoints of the bodies of one size, on the graph for that size. A few that are stuck replan."""
    last_replan = bodies.replans + _MAX_REPLANS_PER_STEP
    for body in range(bodies.count):
        if not bodies.active[body] or bodies.size[body] != size or bodies.pace[body] == 0:
            continue
        if bodies.stalled_s[body] >= STUCK_S and bodies.replans < last_replan:
            _replan(bodies, graph, body)
        if bodies.override_cell[body] == NONE and waypoint_ahead(bodies, body, 0) != NONE:
            advance_waypoint(bodies, graph, body)
