"""The units of a `Crowd` that move by a flow field: those given one with `flow`, and those that `travel`."""

import math

import numpy as np

from engine.crowd.bodies import Bodies
from engine.crowd.chokepoints import (
    Chokepoints,
    add_chokepoint,
    barrier_ahead,
    compute_chokepoint_costs,
    guide_bodies,
    new_chokepoints,
    release,
    reserve,
)
from engine.crowd.storage import copy_into
from engine.crowd.wall_collision import cell_under
from engine.crowd.waypoints import clear_waypoints, follow_cells, waypoints_left
from engine.grid.graph import Graph
from engine.kernels import NONE, Floats, FloatTable, Ints, helper, kernel
from engine.nav.flow_fields.flow_field import FlowField
from engine.nav.maps.map_state import MapState
from engine.nav.pricing import walls_blocked
from engine.nav.search.descent import descend

_STEPS_PER_VECTOR = 8
"""A unit that stays in one cell reads its flow vector again after this many steps."""

_add = kernel(add_chokepoint)
_survey = kernel(compute_chokepoint_costs)
_guide = kernel(guide_bodies)


@kernel
def _cancel(table: Chokepoints, bodies: Bodies, units: Ints) -> None:
    for body in units:
        release(table, bodies, body)
        clear_waypoints(bodies, body)
        table.crossed[body] = NONE


@helper
def _needs_route(table: Chokepoints, bodies: Bodies, body: int, goal: int) -> bool:
    """Whether a traveller has neither a slot nor waypoints, or is near the end of a route that was cut short to fit."""
    left = waypoints_left(bodies, body)
    if table.choice[body] != NONE or bodies.arrived_at[body] == goal:
        return False
    return left == 0 or (left == 1 and bodies.way[bodies.waypoint_at[body]] != goal)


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
            length = descend(graph, walls_blocked(), costs, here, bodies.route)
            follow_cells(bodies, graph, body, bodies.route[:length])


@kernel
def _list_due_for_vector(bodies: Bodies, units: Ints, step: int, due: Ints, points: FloatTable) -> int:
    """List the units that need a fresh flow vector, with their positions, and return how many there are.

    The vector hardly changes within a cell, so it is read on entering one, when it is zero, and every few steps.
    Each unit is written and then counted or not, which avoids an unpredictable branch.
    """
    count = 0
    for body in units:
        x, y = bodies.x[body], bodies.y[body]
        entered = (int(x) != int(bodies.last_x[body])) | (int(y) != int(bodies.last_y[body]))
        has_no_vector = (bodies.flow_x[body] == 0) & (bodies.flow_y[body] == 0)
        due[count] = body
        points[count, 0] = x
        points[count, 1] = y
        count += entered | has_no_vector | ((body + step) % _STEPS_PER_VECTOR == 0)
    return count


def _without(groups: dict[FlowField, Ints], units: Ints) -> dict[FlowField, Ints]:
    left = ((field, members[~np.isin(members, units)]) for field, members in groups.items())
    return {field: members for field, members in left if len(members)}


class FieldFollowing:
    def __init__(self, map_state: MapState) -> None:
        self._map = map_state
        self._version = map_state.walking_edits.version
        self.table = new_chokepoints(0, 0, map_state.cell_count)
        self._flowing: dict[FlowField, Ints] = {}
        self._travelling: dict[FlowField, Ints] = {}
        self._fields: dict[int, FlowField] = {}
        """The travellers' field to each goal."""
        self._must_rebook = False
        self._steps = 0

    def make_room(self, chokepoints: int, bodies: int) -> None:
        self.table = copy_into(self.table, new_chokepoints(chokepoints, bodies, self._map.cell_count))

    def add_chokepoint(self, bodies: Bodies, ends: tuple[int, int], units_per_s: float, barrier: int) -> int:
        if self.table.count == len(self.table.first):
            self.make_room(2 * self.table.count + 1, len(bodies.x))
        self._must_rebook = True
        return _add(self.table, bodies, self._map.graph, *ends, units_per_s, barrier)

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
        cell = self._map.cell(goal, "goal")
        field = self._fields.get(cell) or FlowField(self._map, [goal], 1.0, 0.0, math.inf)
        self.cancel(bodies, units)
        self._fields[cell] = field
        travellers = np.union1d(self._travelling.get(field, units), units)
        self._travelling[field] = self._nearest_first(bodies, field, travellers)

    def _nearest_first(self, bodies: Bodies, field: FlowField, units: Ints) -> Ints:
        """Sort units into the order of booking, so that no unit's slot comes up while it is stuck behind others."""
        costs = field.costs[bodies.y[units].astype(int), bodies.x[units].astype(int)]
        return units[np.argsort(costs, kind="stable")]

    def guide(self, bodies: Bodies, seconds: float) -> None:
        """Give each unit its flow vector, waypoints or slot for the next step."""
        graph = self._map.graph
        self._steps += 1
        for field, units in self._flowing.items():
            due = np.empty_like(units)
            points = np.empty((len(units), 2))
            count = _list_due_for_vector(bodies, units, self._steps, due, points)
            bodies.flow_x[due[:count]], bodies.flow_y[due[:count]] = field.vectors(points[:count]).T
        if not self._travelling:
            return
        self._sync(bodies)
        _guide(self.table, bodies, graph, seconds)
        for goal, field in self._fields.items():
            _route(self.table, bodies, graph, self._travelling[field], field._current(), goal)

    def _sync(self, bodies: Bodies) -> None:
        """After an edit or a new chokepoint, make every traveller that has not arrived choose its route again."""
        if self._version != self._map.walking_edits.version:
            self._version = self._map.walking_edits.version
            self._must_rebook = True
            for chokepoint in range(self.table.count):
                _survey(self.table, bodies, self._map.graph, chokepoint)
        if self._must_rebook:
            self._must_rebook = False
            for field, units in self._travelling.items():
                _cancel(self.table, bodies, units[bodies.arrived_at[units] == NONE])
                self._travelling[field] = self._nearest_first(bodies, field, units)
