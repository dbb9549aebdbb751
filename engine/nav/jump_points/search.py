"""A* over jump points (Harabor and Grastien), on any layout.

A ray is one look-up in the jump table. A sweep is walked, and offers the jump points that its rays find without
queueing its own cells. So a node is reached from its parent by one sweep and then one ray. Costs count in cell widths.
"""

import math
from typing import TypeAlias

from engine.grid.lattice import axial_of, grid_distance, xy_from_axial
from engine.grid.neighbours import DIRECTIONS
from engine.kernels import NONE, IntTable, helper, inlined, kernel, lowest_bit, unsigned
from engine.nav.jump_points.cluttered import cluttered_path
from engine.nav.jump_points.table import JumpTable, jump_from, successors_of
from engine.nav.maps.search_graph import SearchGraph
from engine.nav.search.astar import SearchResult
from engine.nav.search.bucket_queue import Window, get, lowest_key, next_bucket, open_window, push, push_heap, reset
from engine.nav.search.buffers import Scratch
from engine.nav.search.descent import TIE
from engine.nav.search.node_search import NodeSearch, cost_of, record, restart

_BUCKET_WIDTH = 0.5
"""Nodes in one bucket are taken in any order, and some are then expanded twice. Narrower buckets send more to the heap.
"""
_MAX_SWEEP = 32
"""A sweep is queued as a node after this many steps, so that one which leads away from the goal goes no farther."""
_SWEEP_SHIFT = 4
_SWEEP_STEPS_SHIFT = 8
_RAY_STEPS_SHIFT = 16
_Origin: TypeAlias = tuple[int, float, int, int]
"""The node that is being expanded, its cost, and the axial offset from it to the goal."""
_Way: TypeAlias = tuple[int, int, int, int]
"""From a node to its child: a sweep and its steps, then a ray and its steps. With no ray, the sweep stands twice."""


@inlined
def _pack_way(sweep: int, sweep_steps: int, ray: int, ray_steps: int) -> int:
    """A way as one number, which fits a visit's `via`."""
    return ray | sweep << _SWEEP_SHIFT | sweep_steps << _SWEEP_STEPS_SHIFT | ray_steps << _RAY_STEPS_SHIFT


@inlined
def unpack_way(way: int) -> _Way:
    return way >> _SWEEP_SHIFT & 0xF, way >> _SWEEP_STEPS_SHIFT & 0xFF, way & 0xF, way >> _RAY_STEPS_SHIFT


@inlined
def _offer(
    nodes: NodeSearch,
    search_graph: SearchGraph,
    window: Window,
    origin: _Origin,
    way: _Way,
) -> None:
    """Queue the cell at the end of a way, unless it has been reached as cheaply before."""
    node, cost, to_goal_q, to_goal_r = origin
    sweep, sweep_steps, ray, ray_steps = way
    steps = search_graph.graph.neighbours
    lattice = search_graph.lattice
    cell = node + sweep_steps * steps.offset[unsigned(sweep)] + ray_steps * steps.offset[unsigned(ray)]
    cost += sweep_steps * steps.length[unsigned(sweep)] + ray_steps
    visit = nodes.visits[unsigned(cell)]
    if visit["stamp"] < nodes.stamp or cost * TIE < visit["cost"]:
        record(nodes, cell, cost, node, _pack_way(sweep, sweep_steps, ray, ray_steps))
        to_goal_q -= sweep_steps * lattice.step_q[unsigned(sweep)] + ray_steps * lattice.step_q[unsigned(ray)]
        to_goal_r -= sweep_steps * lattice.step_r[unsigned(sweep)] + ray_steps * lattice.step_r[unsigned(ray)]
        push(nodes.frontier, window, cost + grid_distance(lattice, to_goal_q, to_goal_r), cell, True)


@inlined
def _steps_to_goal(search_graph: SearchGraph, to_goal_q: int, to_goal_r: int, sweep: int, ray: int) -> tuple[int, int]:
    """How many steps of a sweep and of a ray beside it add up to an offset. Either may be negative."""
    lattice = search_graph.lattice
    sweep_q, sweep_r = lattice.step_q[unsigned(sweep)], lattice.step_r[unsigned(sweep)]
    ray_q, ray_r = lattice.step_q[unsigned(ray)], lattice.step_r[unsigned(ray)]
    sign = sweep_q * ray_r - sweep_r * ray_q
    return sign * (to_goal_q * ray_r - to_goal_r * ray_q), sign * (sweep_q * to_goal_r - sweep_r * to_goal_q)


@inlined
def _follow_ray(
    nodes: NodeSearch,
    search_graph: SearchGraph,
    table: JumpTable,
    window: Window,
    origin: _Origin,
    ray: int,
) -> None:
    node, _, to_goal_q, to_goal_r = origin
    steps = jump_from(table, node, ray)
    ray_q, ray_r = search_graph.lattice.step_q[unsigned(ray)], search_graph.lattice.step_r[unsigned(ray)]
    to_goal = max(abs(to_goal_q), abs(to_goal_r))
    if (to_goal * ray_q == to_goal_q) & (to_goal * ray_r == to_goal_r) & (to_goal <= abs(steps)):
        steps = to_goal
    if steps > 0:
        _offer(nodes, search_graph, window, origin, (0, 0, ray, steps))


@inlined
def _follow_sweep(
    nodes: NodeSearch,
    search_graph: SearchGraph,
    table: JumpTable,
    window: Window,
    origin: _Origin,
    sweep: int,
) -> None:
    node, _, to_goal_q, to_goal_r = origin
    offset = search_graph.graph.neighbours.offset[unsigned(sweep)]
    forced = ~table.ordering.natural[unsigned(sweep)]
    left = table.ordering.beside[unsigned(sweep), 0]
    right = table.ordering.beside[unsigned(sweep), 1]
    cell = node
    steps = 0
    while True:
        cell += offset
        steps += 1
        moves = successors_of(table, cell, sweep)
        if moves & forced or steps == _MAX_SWEEP:
            _offer(nodes, search_graph, window, origin, (sweep, steps, sweep, 0))
            break
        jump = jump_from(table, cell, left)
        if jump > 0:
            _offer(nodes, search_graph, window, origin, (sweep, steps, left, jump))
        jump = jump_from(table, cell, right)
        if jump > 0:
            _offer(nodes, search_graph, window, origin, (sweep, steps, right, jump))
        if not moves >> sweep & 1:
            break
    # The table knows nothing of the goal, so see whether a ray of the sweep runs through it.
    for ray in (left, right):
        sweep_steps, ray_steps = _steps_to_goal(search_graph, to_goal_q, to_goal_r, sweep, ray)
        passes_goal = (sweep_steps > 0) & (sweep_steps <= steps) & (ray_steps >= 0)
        if passes_goal and ray_steps <= abs(jump_from(table, node + sweep_steps * offset, ray)):
            _offer(nodes, search_graph, window, origin, (sweep, sweep_steps, ray, ray_steps))


@inlined
def _expand(
    nodes: NodeSearch, search_graph: SearchGraph, table: JumpTable, window: Window, node: int, goal: tuple[int, int]
) -> None:
    visit = nodes.visits[unsigned(node)]
    visit["stamp"] += 1
    _, _, arrival, _ = unpack_way(visit["via"])
    q, r = axial_of(search_graph.lattice, node)
    origin = (node, visit["cost"], goal[0] - q, goal[1] - r)
    moves = successors_of(table, node, arrival)
    rays = moves & table.ordering.rays
    sweeps = moves ^ rays
    while rays:
        _follow_ray(nodes, search_graph, table, window, origin, lowest_bit(rays))
        rays &= rays - 1
    while sweeps:
        _follow_sweep(nodes, search_graph, table, window, origin, lowest_bit(sweeps))
        sweeps &= sweeps - 1


@helper
def _trace_path(nodes: NodeSearch, search_graph: SearchGraph, goal: int, points: IntTable) -> int:
    """Write every cell of the way to the goal into `points`, and return how many there are."""
    lattice = search_graph.lattice
    count = 1
    node = goal
    while node != NONE:
        _, sweep_steps, _, ray_steps = unpack_way(nodes.visits[node]["via"])
        count += sweep_steps + ray_steps
        node = nodes.visits[node]["parent"]
    at = count - 1
    q, r = axial_of(lattice, goal)
    points[at, 0], points[at, 1] = xy_from_axial(lattice, q, r)
    node = goal
    while at > 0:
        sweep, sweep_steps, ray, ray_steps = unpack_way(nodes.visits[node]["via"])
        for k, steps in ((ray, ray_steps), (sweep, sweep_steps)):
            step_q, step_r = lattice.step_q[k], lattice.step_r[k]
            for _ in range(steps):
                q -= step_q
                r -= step_r
                at -= 1
                points[unsigned(at), 0], points[unsigned(at), 1] = xy_from_axial(lattice, q, r)
        node = nodes.visits[node]["parent"]
    return count


@helper
def _jump_path(scratch: Scratch, search_graph: SearchGraph, table: JumpTable, start: int, goal: int) -> SearchResult:
    """Like `shortest_path`, but it counts the jump points that it expands."""
    nodes = scratch.nodes
    frontier = nodes.frontier
    goal_axial = axial_of(search_graph.lattice, goal)
    q, r = axial_of(search_graph.lattice, start)
    restart(nodes)
    reset(frontier, _BUCKET_WIDTH)
    record(nodes, goal, math.inf, NONE, 0)
    record(nodes, start, 0.0, NONE, _pack_way(0, 0, DIRECTIONS, 0))
    frontier.base = grid_distance(search_graph.lattice, goal_axial[0] - q, goal_axial[1] - r)
    push_heap(frontier, frontier.base, start)
    expanded = 0
    while True:
        slot = next_bucket(frontier)
        if slot < 0 or lowest_key(frontier) * TIE >= cost_of(nodes, goal):
            break
        window = open_window(frontier)
        while frontier.fill[unsigned(slot)] > 0:
            top = frontier.fill[unsigned(slot)] - 1
            frontier.fill[unsigned(slot)] = top
            key, node = get(frontier.ring, slot * frontier.bucket_capacity + top)
            if nodes.visits[unsigned(node)]["stamp"] == nodes.stamp and key * TIE < cost_of(nodes, goal):
                _expand(nodes, search_graph, table, window, node, goal_axial)
                expanded += 1
    if cost_of(nodes, goal) == math.inf:
        return 0, math.inf, expanded
    count = _trace_path(nodes, search_graph, goal, scratch.points)
    return count, cost_of(nodes, goal) * search_graph.cheapest_step, expanded


@inlined
def uniform_path(scratch: Scratch, search_graph: SearchGraph, table: JumpTable, start: int, goal: int) -> SearchResult:
    """The cheapest path between two passable cells on uniform ground, by whichever search suits the map."""
    if table.is_cluttered:
        return cluttered_path(scratch, search_graph, table, start, goal)
    return _jump_path(scratch, search_graph, table, start, goal)


find_uniform_path = kernel(uniform_path)
