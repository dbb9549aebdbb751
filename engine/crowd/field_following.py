"""`Crowd`'s units that go by a field: those that flow along one, and travellers, who book chokepoints on the way."""

import math

import numpy as np

from engine.crowd.bodies import Bodies
from engine.crowd.chokepoints import (
    Chokepoints,
    add_chokepoint,
    barrier_ahead,
    guide_bodies,
    new_chokepoints,
    release,
    reserve,
    survey,
)
from engine.crowd.storage import carried_over
from engine.crowd.wall_collision import cell_under
from engine.crowd.waypoints import clear_waypoints, follow_cells, waypoints_left
from engine.grid.graph import Graph
from engine.kernels import NONE, Floats, FloatTable, Ints, helper, kernel
from engine.nav.flow_fields.flow_field import FlowField
from engine.nav.maps.map_state import MapState
from engine.nav.pricing import walls_blocked
from engine.nav.search.descent import descend

_STEPS_A_BEARING = 8

_add = kernel(add_chokepoint)
_survey = kernel(survey)
_guide = kernel(guide_bodies)


@kernel
def _cancel(table: Chokepoints, bodies: Bodies, units: Ints) -> None:
    for body in units:
        release(table, bodies, body)
        clear_waypoints(bodies, body)
        table.crossed[body] = NONE


@helper
def _needs_route(table: Chokepoints, bodies: Bodies, body: int, goal: int) -> bool:
    """It has neither slot nor waypoints, or those that it had room for are running out."""
    left = waypoints_left(bodies, body)
    if table.choice[body] != NONE or bodies.rest[body] == goal:
        return False
    return left == 0 or (left == 1 and bodies.way[bodies.way_at[body]] != goal)


@kernel
def _route(table: Chokepoints, bodies: Bodies, graph: Graph, units: Ints, costs: Floats, goal: int) -> None:
    for body in units:
        here = cell_under(graph, bodies.x[body], bodies.y[body])
        if not _needs_route(table, bodies, body, goal) or costs[here] == math.inf:
            continue
        behind = NONE if table.crossed[body] == NONE else table.barrier[table.crossed[body]]
        barrier = barrier_ahead(table, here, goal, costs[here], behind)
        if barrier != NONE and reserve(table, bodies, graph, body, goal, barrier) != NONE:
            clear_waypoints(bodies, body)
        else:
            follow_cells(
                bodies, graph, body, bodies.route[: descend(graph, walls_blocked(), costs, here, bodies.route)]
            )


@kernel
def _due_for_bearing(bodies: Bodies, units: Ints, step: int, due: Ints, points: FloatTable) -> int:
    """A bearing hardly changes within a cell, so it is read on entering one, when there is none, and now and then."""
    count = 0
    for body in units:
        x, y = bodies.x[body], bodies.y[body]
        entered = (int(x) != int(bodies.last_x[body])) | (int(y) != int(bodies.last_y[body]))
        lost = (bodies.flow_x[body] == 0) & (bodies.flow_y[body] == 0)
        due[count] = body
        points[count, 0] = x
        points[count, 1] = y
        count += entered | lost | ((body + step) % _STEPS_A_BEARING == 0)
    return count


def _without(groups: dict[FlowField, Ints], units: Ints) -> dict[FlowField, Ints]:
    left = ((field, members[~np.isin(members, units)]) for field, members in groups.items())
    return {field: members for field, members in left if len(members)}


class FieldFollowing:
    def __init__(self, ground: MapState) -> None:
        self._ground = ground
        self._version = ground.walking_edits.version
        self.table = new_chokepoints(0, 0, ground.cell_count)
        self._flowing: dict[FlowField, Ints] = {}
        self._travelling: dict[FlowField, Ints] = {}
        self._fields: dict[int, FlowField] = {}
        """The travellers' field to each goal."""
        self._rebook = False
        self._steps = 0

    def make_room(self, chokepoints: int, bodies: int) -> None:
        self.table = carried_over(self.table, new_chokepoints(chokepoints, bodies, self._ground.cell_count))

    def add_chokepoint(self, bodies: Bodies, ends: tuple[int, int], units_per_s: float, barrier: int) -> int:
        if self.table.count == len(self.table.first):
            self.make_room(2 * self.table.count + 1, len(bodies.x))
        self._rebook = True
        return _add(self.table, bodies, self._ground.graph, *ends, units_per_s, barrier)

    def flow(self, units: Ints, field: FlowField | None) -> None:
        self._flowing = _without(self._flowing, units)
        if field is not None:
            self._flowing[field] = np.union1d(self._flowing.get(field, units), units)

    def cancel(self, bodies: Bodies, units: Ints) -> None:
        """Take away their goals, slots and waypoints."""
        _cancel(self.table, bodies, units)
        self._travelling = _without(self._travelling, units)
        self._fields = {goal: field for goal, field in self._fields.items() if field in self._travelling}

    def travel(self, bodies: Bodies, units: Ints, goal: tuple[int, int]) -> None:
        cell = self._ground.cell(goal, "goal")
        field = self._fields.get(cell) or FlowField(self._ground, [goal], 1.0, 0.0, math.inf)
        self.cancel(bodies, units)
        self._fields[cell] = field
        self._travelling[field] = self._nearest_first(
            bodies, field, np.union1d(self._travelling.get(field, units), units)
        )

    def _nearest_first(self, bodies: Bodies, field: FlowField, units: Ints) -> Ints:
        """The order of booking, so that nobody's turn comes while it is stuck behind others."""
        costs = field.costs[bodies.y[units].astype(int), bodies.x[units].astype(int)]
        return units[np.argsort(costs, kind="stable")]

    def guide(self, bodies: Bodies, seconds: float) -> None:
        """Give each its bearing, waypoints or slot for the next step."""
        graph = self._ground.graph
        self._steps = self._steps + 1
        for field, units in self._flowing.items():
            due = np.empty_like(units)
            points = np.empty((len(units), 2))
            count = _due_for_bearing(bodies, units, self._steps, due, points)
            bodies.flow_x[due[:count]], bodies.flow_y[due[:count]] = field.vectors(points[:count]).T
        if not self._travelling:
            return
        self._catch_up(bodies)
        _guide(self.table, bodies, graph, seconds)
        for goal, field in self._fields.items():
            _route(self.table, bodies, graph, self._travelling[field], field._current(), goal)

    def _catch_up(self, bodies: Bodies) -> None:
        """After an edit or a new chokepoint, all who are still on their way choose again."""
        if self._version != self._ground.walking_edits.version:
            self._version = self._ground.walking_edits.version
            self._rebook = True
            for chokepoint in range(self.table.count):
                _survey(self.table, bodies, self._ground.graph, chokepoint)
        if self._rebook:
            self._rebook = False
            for field, units in self._travelling.items():
                _cancel(self.table, bodies, units[bodies.rest[units] == NONE])
                self._travelling[field] = self._nearest_first(bodies, field, units)
