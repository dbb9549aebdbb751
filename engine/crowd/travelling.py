"""The units of a `Crowd` that `travel`. They read their routes off a flow field, and book the chokepoints on them."""

import math

import numpy as np

from engine.crowd.bodies import SETTLED, WALKING, Bodies, start_afresh
from engine.crowd.chokepoints import (
    Chokepoints,
    add_chokepoint,
    barrier_ahead,
    compute_chokepoint_costs,
    guide_bodies,
    new_chokepoints,
    release,
    reserve,
    wave_through,
)
from engine.crowd.replanning import STUCK_S
from engine.crowd.sizes import by_size, corners_of
from engine.crowd.storage import copy_into, without_units
from engine.crowd.wall_collision import is_open
from engine.crowd.waypoints import (
    add_waypoint,
    clear_waypoints,
    follow_cells,
    route_cell,
    sees_waypoint,
    waypoints_left,
)
from engine.grid.graph import Graph, xy_of
from engine.grid.kinds import PASSABLE
from engine.kernels import NONE, Bools, Floats, Ints, helper, ints, kernel
from engine.nav.flow_fields.flow_field import FlowField
from engine.nav.navgrid import NavGrid, map_state_of
from engine.nav.path import Cell
from engine.nav.pricing import walls_blocked
from engine.nav.search.descent import descend

_LOST_S = STUCK_S / 3
"""A traveller that is held up for this long, out of sight of its waypoint, reads a new route off its field."""

_add = kernel(add_chokepoint)
_survey = kernel(compute_chokepoint_costs)
_guide = kernel(guide_bodies)


@kernel
def _drop_routes(table: Chokepoints, bodies: Bodies, units: Ints) -> None:
    for body in units:
        release(table, bodies, body)
        clear_waypoints(bodies, body)
        table.crossed[body] = table.last_barrier[body] = NONE
        if bodies.state[body] != WALKING:
            start_afresh(bodies, body)


@kernel
def _find_cells(bodies: Bodies, graph: Graph, units: Ints, cells: Ints) -> None:
    for index in range(len(units)):
        cells[index] = route_cell(bodies, graph, units[index])


@helper
def _needs_route(table: Chokepoints, bodies: Bodies, graph: Graph, body: int, goal: int) -> bool:
    """Whether a traveller has no slot and no use for its waypoints, or nears the end of a route that was cut to fit."""
    left = waypoints_left(bodies, body)
    if table.choice[body] != NONE or bodies.arrived_at[body] == goal:
        return False
    if table.crossed[body] != NONE or left == 0 or (left == 1 and bodies.way[bodies.waypoint_at[body]] != goal):
        return True
    return bodies.stalled_s[body] >= _LOST_S and not sees_waypoint(bodies, graph, body)


@kernel
def _route(table: Chokepoints, bodies: Bodies, graph: Graph, units: Ints, costs: Floats, goal: int) -> bool:
    """Give a route or a slot to each unit that needs one. Returns whether any unit is cut off from the goal."""
    is_any_cut_off = False
    for body in units:
        here = route_cell(bodies, graph, body)
        if costs[here] == math.inf:
            is_any_cut_off |= is_open(graph, here)
            continue
        wave_through(table, bodies, body, here, goal, costs[here])
        if not _needs_route(table, bodies, graph, body, goal):
            continue
        if table.crossed[body] != NONE:
            table.last_barrier[body] = table.barrier[table.crossed[body]]
        behind = table.last_barrier[body]
        # The table's costs are for units that fit any gap.
        barrier = barrier_ahead(table, here, goal, costs[here], behind) if bodies.size[body] == 1 else NONE
        if barrier != NONE and reserve(table, bodies, graph, body, goal, barrier) != NONE:
            clear_waypoints(bodies, body)
            add_waypoint(bodies, body, goal)  # It is not walked to yet, but tells the unit who its mates are.
        else:
            length = descend(graph, walls_blocked(), costs, here, bodies.route)
            follow_cells(bodies, graph, body, bodies.route[:length])
    return is_any_cut_off


class _Party:
    """The units of one size with one goal. Those that are cut off from it end at the nearest place they can reach."""

    def __init__(self, grid: NavGrid, goal: Cell, size: int) -> None:
        self._grid = grid.for_size(size)
        self._map = map_state_of(self._grid)
        self._size = size
        self._goal = goal
        x, y = corners_of(np.array([goal]), size)[0].tolist()
        self._best_end = x, y
        self._fields: dict[Cell, FlowField] = {}
        self.units_by_end: dict[Cell, Ints] = {}

    @property
    def units(self) -> Ints:
        return np.concatenate([ints(0), *self.units_by_end.values()])

    def falling_short(self) -> Ints:
        """The units whose routes end where they do not cover the goal."""
        short = [
            units
            for end, units in self.units_by_end.items()
            if not all(0 <= goal - corner < self._size for goal, corner in zip(self._goal, end, strict=True))
        ]
        return np.concatenate([ints(0), *short])

    def choose_ends(self, bodies: Bodies, units: Ints) -> None:
        """Make these the party's units, and sort them by where their routes end."""
        cells = np.empty_like(units)
        _find_cells(bodies, self._map.graph, units, cells)
        known_fields = self._fields
        self._fields = {}
        self.units_by_end = {}
        end = self._best_end
        while True:
            self._fields[end] = known_fields.get(end) or self._grid.flow_field([end])
            costs = self._fields[end]._current()[cells]
            # A unit inside a wall waits with those that can reach the goal, until it has stepped out.
            joins = (costs < math.inf) | (self._map.graph.access[cells] != PASSABLE)
            # The nearest book first, so that no unit's slot comes up while it is stuck behind others.
            self.units_by_end[end] = units[joins][np.argsort(costs[joins], kind="stable")]
            units, cells = units[~joins], cells[~joins]
            if len(units) == 0:
                return
            start = xy_of(self._map.graph, cells.item(0))
            path = self._grid.find_path(start, self._best_end, nearest=True)
            assert path is not None  # The start is open ground, so it can at least stay where it is.
            end = path.cells[-1]

    def route(self, table: Chokepoints, bodies: Bodies) -> None:
        is_any_cut_off = False
        for end, units in self.units_by_end.items():
            costs = self._fields[end]._current()
            is_any_cut_off |= _route(table, bodies, self._map.graph, units, costs, self._map.cell(end, "goal"))
        if is_any_cut_off:
            self.choose_ends(bodies, self.units)


class Travellers:
    def __init__(self, grid: NavGrid) -> None:
        self._grid = grid
        self._map = map_state_of(grid)
        self._version = self._map.walking_edits.version
        self.table = new_chokepoints(0, 0, self._map.cell_count)
        self._parties: dict[tuple[Cell, int], _Party] = {}
        """By goal and size."""
        self._must_rebook = False

    def make_room(self, chokepoints: int, bodies: int) -> None:
        self.table = copy_into(self.table, new_chokepoints(chokepoints, bodies, self._map.cell_count))

    def add_chokepoint(self, bodies: Bodies, ends: tuple[int, int], units_per_s: float, barrier: int) -> int:
        if self.table.count == len(self.table.first):
            self.make_room(2 * self.table.count + 1, len(bodies.x))
        self._must_rebook = True
        return _add(self.table, bodies, self._map.graph, *ends, units_per_s, barrier)

    def start(self, bodies: Bodies, units: Ints, goal: Cell) -> None:
        """Send units to a goal. Those that have already settled there are left alone."""
        for size, sized in by_size(bodies, units):
            party = self._parties.get((goal, size)) or _Party(self._grid, goal, size)
            members = party.units
            is_there = (bodies.state[sized] == SETTLED) & (bodies.arrived_at[sized] != NONE) & np.isin(sized, members)
            self.cancel(bodies, sized[~is_there])
            party.choose_ends(bodies, np.union1d(members, sized))
            self._parties[goal, size] = party

    def cancel(self, bodies: Bodies, units: Ints) -> None:
        """Take away their goals, slots and waypoints."""
        _drop_routes(self.table, bodies, units)
        for party in self._parties.values():
            party.units_by_end = without_units(party.units_by_end, units)
        self._parties = {key: party for key, party in self._parties.items() if party.units_by_end}

    def reroute(self, bodies: Bodies, units: Ints) -> None:
        """Have the travellers among these units choose their routes again."""
        for party in self._parties.values():
            _drop_routes(self.table, bodies, units[np.isin(units, party.units)])

    def falling_short(self, count: int) -> Bools:
        """For each id, whether the unit is cut off from its goal."""
        is_short = np.zeros(count, bool)
        for party in self._parties.values():
            is_short[party.falling_short()] = True
        return is_short

    def guide(self, bodies: Bodies, seconds: float) -> None:
        """Give each unit its waypoints or slot for the next step."""
        if not self._parties:
            return
        self._sync(bodies)
        _guide(self.table, bodies, self._map.graph, seconds)
        for party in self._parties.values():
            party.route(self.table, bodies)

    def _sync(self, bodies: Bodies) -> None:
        """After an edit or a new chokepoint, make every traveller that has not arrived choose its route again."""
        if self._version != self._map.walking_edits.version:
            self._version = self._map.walking_edits.version
            self._must_rebook = True
            for chokepoint in range(self.table.count):
                _survey(self.table, bodies, self._map.graph, chokepoint)
        if self._must_rebook:
            self._must_rebook = False
            for party in self._parties.values():
                units = party.units
                _drop_routes(self.table, bodies, units[bodies.arrived_at[units] == NONE])
                party.choose_ends(bodies, units)
