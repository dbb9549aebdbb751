"""The units of a `Crowd` that steer along a flow field."""

import math

import numpy as np

from engine.crowd.bodies import Bodies
from engine.crowd.sizes import by_size, corners_of
from engine.crowd.storage import without_units
from engine.crowd.wall_collision import cell_under, centre_of, is_open
from engine.crowd.waypoints import route_cell, route_position
from engine.grid.graph import Graph, xy_of
from engine.kernels import NONE, Floats, FloatTable, Ints, ints, kernel
from engine.nav.flow_fields.flow_field import FlowField
from engine.nav.navgrid import NavGrid

_STEPS_PER_VECTOR = 8
"""A unit that stays in one cell reads its flow vector again after this many steps."""


@kernel
def _list_due_for_vector(bodies: Bodies, graph: Graph, units: Ints, step: int, due: Ints, points: FloatTable) -> int:
    """List the units that need a fresh flow vector, with their places on the field, and return how many there are.

    The vector hardly changes within a cell, so it is read on entering one, when it is zero, and every few steps.
    Each unit is written and then counted or not, which avoids an unpredictable branch.
    """
    count = 0
    for body in units:
        x, y = route_position(bodies, body)
        is_wide = bodies.size[body] > 1
        entered = (int(x) != int(bodies.last_x[body])) | (int(y) != int(bodies.last_y[body]))
        has_no_vector = (bodies.flow_x[body] == 0) & (bodies.flow_y[body] == 0)
        if is_wide and not is_open(graph, cell_under(graph, x, y)):
            x, y = centre_of(graph, route_cell(bodies, graph, body))
        due[count] = body
        points[count, 0] = x
        points[count, 1] = y
        count += is_wide | entered | has_no_vector | ((body + step) % _STEPS_PER_VECTOR == 0)
    return count


@kernel
def _set_flow(
    bodies: Bodies, graph: Graph, units: Ints, sampled: tuple[FloatTable, FloatTable], field: tuple[Floats, Ints, Ints]
) -> None:
    """Give units the vectors that were read at some points, and the goals that the field leads to from there."""
    points, vectors = sampled
    costs, goals, nearest_goals = field
    for index in range(len(units)):
        body = units[index]
        cell = cell_under(graph, points[index, 0], points[index, 1])
        goal_index = nearest_goals[cell] if len(nearest_goals) else 0
        bodies.flow_x[body], bodies.flow_y[body] = vectors[index, 0], vectors[index, 1]
        bodies.flow_goal[body] = goals[goal_index] if costs[cell] < math.inf and goal_index != NONE else NONE


class Flows:
    """Solid units that are wider than a cell follow a field to the same goals on the map for their size."""

    def __init__(self, grid: NavGrid) -> None:
        self._grid = grid
        self._members: dict[tuple[FlowField, int], Ints] = {}
        """The units on each field, by size."""
        self._wide_fields: dict[tuple[FlowField, int], tuple[int, FlowField]] = {}
        """The field for each larger size, after the count of updates that its original had when it was made."""
        self._steps = 0

    def start(self, bodies: Bodies, units: Ints, field: FlowField) -> None:
        self._members = without_units(self._members, units)
        for size, sized in by_size(bodies, units):
            self._members[field, size] = np.union1d(self._members.get((field, size), sized), sized)
        self._regroup(bodies, units)

    def cancel(self, bodies: Bodies, units: Ints) -> None:
        self._members = without_units(self._members, units)
        bodies.flow_goal[units] = NONE
        self._regroup(bodies, units)

    def _regroup(self, bodies: Bodies, changed: Ints) -> None:
        bodies.flow_x[changed] = bodies.flow_y[changed] = 0
        self._wide_fields = {key: wide for key, wide in self._wide_fields.items() if key in self._members}
        groups: dict[FlowField, int] = {}
        for (field, _), units in self._members.items():
            bodies.flow_group[units] = groups.setdefault(field, len(groups))

    def guide(self, bodies: Bodies) -> None:
        """Give each unit its flow vector for the next step."""
        self._steps += 1
        for (original, size), units in self._members.items():
            field = original if size == 1 else self._wide_field(original, size)
            graph = field._map.graph
            due = np.empty_like(units)
            points = np.empty((len(units), 2))
            count = _list_due_for_vector(bodies, graph, units, self._steps, due, points)
            vectors = field.vectors(points[:count])
            nearest_goals = ints(0) if len(field._goals) == 1 else field._current_nearest_goals()
            _set_flow(bodies, graph, due[:count], (points, vectors), (field._current(), field._goals, nearest_goals))

    def _wide_field(self, original: FlowField, size: int) -> FlowField:
        costs = original.costs  # This brings it up to date.
        updates, field = self._wide_fields.get((original, size), (0, original))
        if updates == original._updates:
            return field
        wide_grid = self._grid.for_size(size)
        goals = np.stack(xy_of(original._map.graph, original._goals[original._goals != NONE]), axis=1)
        goals = goals[np.isfinite(costs[goals[:, 1], goals[:, 0]])]
        corners = corners_of(goals, size)
        # Where the body does not fit with its middle on a goal, any place at which it covers the goal will do.
        cramped = goals[np.isinf(wide_grid.cost[corners[:, 1], corners[:, 0]])]
        covering = cramped[:, None] - np.argwhere(np.ones((size, size)))
        field = wide_grid.flow_field(np.concatenate([corners, covering.reshape(-1, 2)]).tolist())
        self._wide_fields[original, size] = original._updates, field
        return field
