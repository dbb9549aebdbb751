"""`Crowd`: the Python interface to steering, neighbours, formations and chokepoints."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine.crowd.arguments import (
    LARGEST,
    checked_amounts,
    checked_choice,
    checked_number,
    checked_points,
    checked_units,
)
from engine.crowd.bodies import (
    ARRIVE,
    BEHAVIOURS,
    BLOCKED,
    EVADE,
    FLEE,
    FLOW,
    FORMATION,
    PATH,
    PURSUE,
    SEEK,
    SETTLED,
    WALKING,
    WANDER,
    Bodies,
    knock_body,
    new_bodies,
    new_scratch,
    place_body,
    put_body,
    set_body_speed,
)
from engine.crowd.flowing import Flows
from engine.crowd.formations import SHAPES, slot_offset
from engine.crowd.integration import advance_bodies
from engine.crowd.neighbours import ANY_TEAM, bodies_within
from engine.crowd.replanning import keep_on_routes
from engine.crowd.settling import resume_walking
from engine.crowd.sizes import by_size, corners_of, margin_of, sizes_for
from engine.crowd.storage import WaypointPool
from engine.crowd.travelling import Travellers
from engine.grid.graph import cell_at, xy_of
from engine.grid.kinds import PASSABLE
from engine.kernels import NONE, Bools, Floats, FloatTable, Ints, IntTable, ints, kernel
from engine.nav.arguments import checked_count, checked_point
from engine.nav.flow_fields.flow_field import FlowField
from engine.nav.navgrid import NavGrid, map_state_of
from engine.nav.path import Path, Waypoints

MAX_UNITS = 1_000_000
MAX_CHOKEPOINTS = 256
_WAYPOINTS_PER_UNIT = 16
_MIN_POSITIVE = 1e-6
_MAX_RADIUS_CELLS = 8.0
_TICK_S = 1 / 30
_ROUNDING_S = 1e-7
"""A step that ends this near to the end of a tick ends with it."""
_MAX_STEP_S = 600.0
"""A longer step is cut to this, so that a game that wakes from a night's sleep does not hang."""

_within = kernel(bodies_within)
_keep_on_routes = kernel(keep_on_routes)


@kernel
def _place(bodies: Bodies, units: Ints, points: FloatTable, speeds: Floats, radii: Floats) -> None:
    for i in range(len(units)):
        place_body(bodies, units[i], points[i, 0], points[i, 1], speeds[i], radii[i], 0)


@kernel
def _teleport(bodies: Bodies, units: Ints, points: FloatTable) -> None:
    for i in range(len(units)):
        put_body(bodies, units[i], points[i, 0], points[i, 1])
        resume_walking(bodies, units[i])


@kernel
def _knock(bodies: Bodies, units: Ints, offsets: FloatTable) -> None:
    for i in range(len(units)):
        knock_body(bodies, units[i], offsets[i, 0], offsets[i, 1])


@kernel
def _set_speeds(bodies: Bodies, units: Ints, speeds: Floats) -> None:
    for i in range(len(units)):
        set_body_speed(bodies, units[i], speeds[i])


@kernel
def _assign_slots(bodies: Bodies, units: Ints, shape: int, spacing: float) -> None:
    for index in range(len(units)):
        body = units[index]
        bodies.slot_ahead[body], bodies.slot_aside[body] = slot_offset(shape, index, len(units), spacing)


class Crowd:
    """Units that steer over a `NavGrid`, follow its edits, and never pass through a wall.

    Lengths are in cells, and cell (0, 0) has its centre at (0.5, 0.5). Wherever a method takes `units`, that is one
    id, a list of ids, or a mask with an entry for each id. Points, speeds and weights are either one value for all
    those units or one each. Weights are from 0 to 1e9, and coordinates are within 1e9 of 0.

    Behaviours add up until `stop` or `set_weight`. The arrays that come out are copies, with a row for each id.

    Args:
        grid: A map of square cells without step factors.
        seed: Seeds wandering, from 0 to 2**63 - 1. The same seed and calls give the same result.
        kinematic: The first value of the property `kinematic`.
        solid_bodies: Whether a unit's radius counts against walls and in its routes. Otherwise any unit fits any gap.

    >>> crowd = Crowd(NavGrid(np.ones((10, 20))))
    >>> unit = crowd.add((1.5, 1.5), speed=4)
    >>> crowd.arrive(unit, (15, 8))
    >>> for _ in range(240):
    ...     crowd.step(1 / 30)
    >>> crowd.positions.round(1).tolist()
    [[15.0, 8.0]]
    """

    def __init__(self, grid: NavGrid, *, seed: int = 0, kinematic: bool = False, solid_bodies: bool = False) -> None:
        if not isinstance(grid, NavGrid):
            raise TypeError(f"grid must be a NavGrid, not a {type(grid).__name__}")
        map_state = map_state_of(grid)
        self._grid = grid
        self._map = map_state
        map_state.require_squares("a crowd")
        self._refuse_step_factors()
        self._bodies = new_bodies(
            0, map_state.cell_count, checked_count("seed", seed, 0, 2**63 - 1), _WAYPOINTS_PER_UNIT
        )
        self._bodies.settles = True
        self._bodies.solid = solid_bodies
        self.kinematic = kinematic
        self._waypoint_pool = WaypointPool()
        self._flows = Flows(grid)
        self._travellers = Travellers(grid)
        self._wide_grids: dict[int, NavGrid] = {}
        """The map for each size above 1 that a unit has had."""
        self._map_version = map_state.walking_edits.version
        self._lead_s = 0.0
        """How far the bodies are ahead of the caller's clock. It is less than a tick."""

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the scratch, which is larger than the map."""
        return vars(self) | {"_bodies": dataclasses.replace(self._bodies, **new_scratch(0, 0))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._bodies = dataclasses.replace(self._bodies, **new_scratch(len(self._bodies.x), self._map.cell_count))

    def add(
        self,
        positions: ArrayLike,
        *,
        speed: ArrayLike = 3.0,
        radius: ArrayLike = 0.3,
        force: ArrayLike | None = None,
        mass: ArrayLike = 1.0,
    ) -> Ints:
        """Add units. They avoid walls and each other, and do nothing else until they are given a behaviour.

        Args:
            positions: A point (x, y) or an array [n, 2], on open ground. A crowd holds at most 1,000,000 units.
            speed: The top speed in cells per second, from 0 to 1e9. The ground's cost divides it. A unit with a speed
                of 0 cannot be pushed, and is a wall to the others.
            radius: In cells, from 0 to 8.
            force: The steering force that a unit's behaviours share, in cells per second squared, from 1e-6 to 1e9.
                By default it is five times the speed.
            mass: From 1e-6 to 1e9. Of two units that meet, the lighter swerves more and is pushed farther.

        Returns:
            The new ids. Those of removed units are used again.
        """
        points = checked_points("positions", positions)
        count = len(points)
        bodies = self._bodies
        speeds = checked_amounts("speed", speed, count)
        radii = checked_amounts("radius", radius, count, 0, _MAX_RADIUS_CELLS)
        forces = None if force is None else checked_amounts("force", force, count, _MIN_POSITIVE)
        masses = checked_amounts("mass", mass, count, _MIN_POSITIVE)
        self._require_open_ground(points)
        sizes = sizes_for(radii) if bodies.solid else ints(count, 1)
        self._wide_grids |= {size: self._grid.for_size(size) for size in np.unique(sizes[sizes > 1]).tolist()}
        needed = len(self) + count
        if needed > MAX_UNITS:
            raise ValueError(f"a crowd holds at most {MAX_UNITS:,} units, not {needed:,}")
        if needed > len(bodies.x):
            capacity = max(needed, min(2 * len(bodies.x), MAX_UNITS))
            bodies = self._waypoint_pool.grown(bodies, capacity)
            self._bodies = bodies
            self._travellers.make_room(len(self._travellers.table.first), len(bodies.x))
        units = np.flatnonzero(~bodies.active)[:count].astype(np.int32)
        _place(bodies, units, points, speeds, radii)
        bodies.mass[units] = masses
        bodies.size[units] = sizes
        if forces is not None:
            bodies.budget[units] = forces
            bodies.has_own_budget[units] = True
        return units

    def remove(self, units: ArrayLike) -> None:
        """Remove units. Their rows of `positions` are NaN until `add` uses their ids again.

        Args:
            units: The units to remove.
        """
        ids = self._units(units)
        bodies = self._bodies
        self.stop(ids)
        bodies.active[ids] = False
        bodies.hash_is_stale = True
        bodies.x[ids] = bodies.y[ids] = math.nan
        bodies.vx[ids] = bodies.vy[ids] = 0
        bodies.knock_x[ids] = bodies.knock_y[ids] = 0
        bodies.force_x[ids] = bodies.force_y[ids] = 0
        for others in (bodies.quarry, bodies.hunter, bodies.leader):
            others[np.isin(others, ids)] = NONE

    def teleport(self, units: ArrayLike, positions: ArrayLike) -> None:
        """Put units somewhere else, at rest. They keep their orders, and one that had arrived walks back to its goal.

        Args:
            units: The units to move.
            positions: The points (x, y), on open ground.
        """
        ids = self._units(units)
        points = checked_points("positions", positions, len(ids))
        self._require_open_ground(points)
        _teleport(self._bodies, ids, points)
        self._travellers.reroute(self._bodies, ids)

    def knock_back(self, units: ArrayLike, offset: ArrayLike) -> None:
        """Send units sliding, whatever their speed. It takes about half a second, and walls and other units stop it.

        Args:
            units: The units that are hit. An idle one stays where it ends, and the others go on with their orders.
            offset: How far (x, y) a unit of mass 1 would slide, in cells. A unit's mass divides it.

        >>> crowd = Crowd(NavGrid(np.ones((9, 9))))
        >>> units = crowd.add([(1, 2), (1, 6)], mass=[1, 4])
        >>> crowd.knock_back(units, (4, 0))
        >>> crowd.step(2)
        >>> crowd.positions.round(1).tolist()
        [[5.0, 2.0], [2.0, 6.0]]
        """
        ids = self._units(units)
        _knock(self._bodies, ids, checked_points("offset", offset, len(ids)))

    def set_speed(self, units: ArrayLike, speed: ArrayLike, *, force: ArrayLike | None = None) -> None:
        """Change the top speed of units. They keep their orders, so a speed of 0 holds a unit until it gets another.

        Args:
            units: The units to change.
            speed: In cells per second, from 0 to 1e9.
            force: A new steering force, as in `add`. With None, a unit keeps the force that it was given, or if it
                never was given one, has five times its new speed.
        """
        ids = self._units(units)
        bodies = self._bodies
        speeds = checked_amounts("speed", speed, len(ids))
        if force is not None:
            bodies.budget[ids] = checked_amounts("force", force, len(ids), _MIN_POSITIVE)
            bodies.has_own_budget[ids] = True
        has_stale_slot = (bodies.speed[ids] != speeds) & (self._travellers.table.choice[ids] != NONE)
        _set_speeds(bodies, ids, speeds)
        self._travellers.reroute(bodies, ids[has_stale_slot])

    def step(self, seconds: float) -> None:
        """Move every unit. The result is the same however the time is cut into steps.

        The crowd runs in ticks of 1/30 s, and `positions` are interpolated between them. Orders and edits take effect
        with the next tick.

        Args:
            seconds: The time step, 0 or from 1e-6 to 1e9. Time beyond 600 s is dropped.
        """
        if seconds == 0:
            return
        if not _MIN_POSITIVE <= seconds <= LARGEST:
            raise ValueError(f"seconds must be 0, or from {_MIN_POSITIVE:g} to {LARGEST:g}, not {seconds}")
        self._refuse_step_factors()
        owed_s = min(float(seconds), _MAX_STEP_S) - self._lead_s
        ticks = math.ceil((owed_s - _ROUNDING_S) / _TICK_S)
        for _ in range(ticks):
            self._tick()
        lead_s = ticks * _TICK_S - owed_s
        self._lead_s = lead_s if lead_s > _ROUNDING_S else 0.0

    def seek(self, units: ArrayLike, target: ArrayLike, *, weight: ArrayLike = 1.0) -> None:
        """Head straight for a point at full speed.

        Args:
            units: The units that seek.
            target: The point (x, y). A unit has only one target, which `arrive` also sets.
            weight: The strength of this behaviour relative to the unit's others.
        """
        self._set_target(units, target, SEEK, weight)

    def arrive(self, units: ArrayLike, target: ArrayLike, *, weight: ArrayLike = 1.0) -> None:
        """Head straight for a point, and slow to a stop on it.

        Args:
            units: The units that arrive.
            target: The point (x, y). A unit has only one target, which `seek` also sets.
            weight: The strength of this behaviour relative to the unit's others.
        """
        self._set_target(units, target, ARRIVE, weight)

    def flee(self, units: ArrayLike, threat: ArrayLike, *, within: float = math.inf, weight: ArrayLike = 1.0) -> None:
        """Run away from a point.

        Args:
            units: The units that flee.
            threat: The point (x, y).
            within: Flee only within this many cells, at least 0. A unit has only one such distance, which `evade`
                also sets.
            weight: The strength of this behaviour relative to the unit's others.
        """
        ids = self._units(units)
        bodies = self._bodies
        within = checked_number("within", within, 0, math.inf)
        points = checked_points("threat", threat, len(ids))
        self._apply_weight(ids, FLEE, weight)
        bodies.threat_x[ids], bodies.threat_y[ids] = points.T
        bodies.flee_radius_cells[ids] = within

    def pursue(self, units: ArrayLike, quarry: int, *, weight: ArrayLike = 1.0) -> None:
        """Head for where another unit is going to be.

        Args:
            units: The units that pursue.
            quarry: The id of the unit to chase, which may not be among `units`.
            weight: The strength of this behaviour relative to the unit's others.
        """
        ids = self._units(units)
        other = self._other_unit(quarry, "quarry", ids)
        self._apply_weight(ids, PURSUE, weight)
        self._bodies.quarry[ids] = other

    def evade(self, units: ArrayLike, hunter: int, *, within: float = math.inf, weight: ArrayLike = 1.0) -> None:
        """Run away from where another unit is going to be.

        Args:
            units: The units that evade.
            hunter: The id of the unit to evade, which may not be among `units`.
            within: Evade only within this many cells, at least 0. A unit has only one such distance, which `flee`
                also sets.
            weight: The strength of this behaviour relative to the unit's others.
        """
        ids = self._units(units)
        within = checked_number("within", within, 0, math.inf)
        other = self._other_unit(hunter, "hunter", ids)
        self._apply_weight(ids, EVADE, weight)
        self._bodies.hunter[ids] = other
        self._bodies.flee_radius_cells[ids] = within

    def wander(self, units: ArrayLike, *, weight: ArrayLike = 1.0) -> None:
        """Roam at random, in smooth curves.

        Args:
            units: The units that wander.
            weight: The strength of this behaviour relative to the unit's others.
        """
        self._apply_weight(self._units(units), WANDER, weight)

    def follow(self, units: ArrayLike, path: Path | Waypoints, *, weight: ArrayLike = 1.0) -> None:
        """Walk a path from its start to its end. A unit that is stuck for 1.5 s replans its next two waypoints.

        Args:
            units: The units that follow it.
            path: A path whose cells are on this crowd's grid.
            weight: The strength of the "path" behaviour relative to the unit's others.
        """
        if not isinstance(path, Path | Waypoints):
            hint = ", as find_path gives when there is no way" if path is None else ". For a cell, use travel"
            raise TypeError(f"path must be a Path or Waypoints, not {path!r:.60}{hint}")
        ids = self._units(units)
        bodies = self._bodies
        cells = self._map.cells_of(path.cells, "a cell of the path")
        self._apply_weight(ids, PATH, weight)
        self._travellers.cancel(bodies, ids)
        points = np.stack(xy_of(self._map.graph, cells), axis=1)
        for size, sized in by_size(bodies, ids):
            first = self._waypoint_pool.share(bodies, cell_at(self._map.graph, *corners_of(points, size).T))
            bodies.waypoint_at[sized] = first
            bodies.waypoint_end[sized] = first + len(cells)

    def flow(self, units: ArrayLike, field: FlowField, *, weight: ArrayLike = 1.0) -> None:
        """Steer along a flow field. This is the cheapest way to move thousands of units to the same goals.

        Args:
            units: The units that follow it.
            field: A flow field of this crowd's grid.
            weight: The strength of this behaviour relative to the unit's others.
        """
        if not isinstance(field, FlowField):
            raise TypeError(f"field must be a FlowField, not {field!r:.60}")
        if field._map is not self._map:
            raise ValueError("the field belongs to another grid")
        ids = self._units(units)
        self._apply_weight(ids, FLOW, weight)
        self._flows.start(self._bodies, ids, field)

    def travel(self, units: ArrayLike, goal: Sequence[int], *, weight: ArrayLike = 1.0) -> None:
        """Find a path to a cell, reserve any chokepoints on it, and gather there.

        A unit that cannot reach the cell stops at the nearest one that it can, and goes on if a way opens.

        Args:
            units: The units that travel.
            goal: The cell (x, y). Each goal in use costs one flow field.
            weight: The strength of the "path" behaviour relative to the unit's others.
        """
        ids = self._units(units)
        goal = checked_point(goal, "goal")
        self._map.cell(goal, "goal")
        self._apply_weight(ids, PATH, weight)
        self._travellers.start(self._bodies, ids, goal)

    def form(
        self, units: ArrayLike, leader: int, shape: str = "line", *, spacing: float = 1.0, weight: ArrayLike = 1.0
    ) -> None:
        """Keep to slots in a formation around a leader. Followers must be faster than the leader to catch up.

        Args:
            units: The followers, in the order of their slots.
            leader: The id of the leader, which may not be among `units`.
            shape: One of `SHAPES`.
            spacing: The distance between slots in cells, from 1e-6 to 1e9.
            weight: The strength of the "formation" behaviour relative to the unit's others.
        """
        ids = self._units(units)
        kind = checked_choice("shape", shape, SHAPES)
        other = self._other_unit(leader, "leader", ids)
        spacing = checked_number("spacing", spacing, _MIN_POSITIVE)
        self._apply_weight(ids, FORMATION, weight)
        self._bodies.leader[ids] = other
        _assign_slots(self._bodies, ids, kind, spacing)

    def set_weight(self, units: ArrayLike, behaviour: str, weight: ArrayLike) -> None:
        """Change the weight of one behaviour. With "separate" at 0, a unit walks through others.

        Args:
            units: The units to change.
            behaviour: One of `BEHAVIOURS`.
            weight: The new weight. 0 turns the behaviour off.
        """
        self._apply_weight(self._units(units), checked_choice("behaviour", behaviour, BEHAVIOURS), weight)

    def stop(self, units: ArrayLike) -> None:
        """Turn off every behaviour except "avoid" and "separate", and brake.

        Args:
            units: The units to stop.
        """
        ids = self._units(units)
        bodies = self._bodies
        bodies.weights[ids, FLEE:] = 0
        self._travellers.cancel(bodies, ids)
        self._flows.cancel(bodies, ids)

    def add_chokepoint(
        self, first: Sequence[int], last: Sequence[int] | None = None, *, units_per_s: float, barrier: int = 0
    ) -> int:
        """Mark a bridge or a gap at which units that `travel` reserve a slot and queue. There can be 256.

        Args:
            first: The cell (x, y) at one side of the gap.
            last: The cell (x, y) at its other side. Leave it out for a gap one cell wide.
            units_per_s: How many units it lets through per second, from 0.001 to 1,000.
            barrier: A number from 0 to 2**31 - 1. Chokepoints with the same number are alternatives, such as the
                bridges of one river.

        Returns:
            The chokepoint's number, as it appears in `chokepoints`.
        """
        ends = self._map.cell(first, "first"), self._map.cell(first if last is None else last, "last")
        rate = checked_number("units_per_s", units_per_s, 1e-3, 1e3)
        if self._travellers.table.count == MAX_CHOKEPOINTS:
            raise ValueError(f"a crowd holds at most {MAX_CHOKEPOINTS} chokepoints")
        return self._travellers.add_chokepoint(
            self._bodies, ends, rate, checked_count("barrier", barrier, 0, 2**31 - 1)
        )

    def near(self, point: ArrayLike, radius: float) -> Ints:
        """The ids, in order, of the units whose centres are within a radius of a point.

        Args:
            point: The point (x, y).
            radius: In cells, at least 0.

        >>> crowd = Crowd(NavGrid(np.ones((9, 9))))
        >>> _ = crowd.add([(1, 1), (8, 8), (2, 1)])
        >>> crowd.near((1, 2), 1.5).tolist()
        [0, 2]
        """
        x, y = checked_points("point", point, 1)[0]
        found = np.empty(self._bodies.count, np.int32)
        radius = checked_number("radius", radius, 0, math.inf)
        margin = self._bodies.farthest_moved if self._lead_s else 0.0
        count = _within(self._bodies, x, y, radius + margin, ANY_TEAM, found)
        units = np.sort(found[:count])
        return units[np.hypot(*(self._positions_of(units) - (x, y)).T) <= radius] if margin else units

    def forces(self, behaviour: str) -> FloatTable:
        """An array [id, 2] of the force that a behaviour applied in the last tick, as a share of the unit's `force`.

        Args:
            behaviour: One of `BEHAVIOURS`.
        """
        column = checked_choice("behaviour", behaviour, BEHAVIOURS)
        return self._pairs(self._bodies.force_x[:, column], self._bodies.force_y[:, column])

    def waypoints(self, unit: int) -> IntTable:
        """An array [n, 2] of the cells (x, y) that a unit has yet to pass, with any replanned ones first.

        Args:
            unit: The unit's id.
        """
        body = self._other_unit(unit, "unit", ints(0))
        bodies = self._bodies
        detour = bodies.detour[body, bodies.detour_at[body] : bodies.detour_end[body]]
        first = bodies.resume_at[body] if len(detour) else bodies.waypoint_at[body]
        remaining = bodies.way[first : bodies.waypoint_end[body]]
        corners = np.stack(xy_of(self._map.graph, np.concatenate([detour, remaining])), axis=1)
        return corners + margin_of(bodies.size.item(body))

    def __len__(self) -> int:
        """The number of units, not counting removed ones."""
        return int(np.count_nonzero(self._bodies.active))

    @property
    def kinematic(self) -> bool:
        """Whether behaviours set the velocity directly instead of applying a force. It can be set at any time."""
        return self._bodies.kinematic

    @kinematic.setter
    def kinematic(self, value: bool) -> None:
        self._bodies.kinematic = value

    @property
    def positions(self) -> FloatTable:
        """An array [id, 2] of positions (x, y), in cells."""
        return self._positions_of(slice(self._bodies.count))

    @property
    def velocities(self) -> FloatTable:
        """An array [id, 2] of velocities, in cells per second. They include any knock-back."""
        bodies = self._bodies
        return self._pairs(bodies.vx, bodies.vy) + self._pairs(bodies.knock_x, bodies.knock_y)

    @property
    def facings(self) -> FloatTable:
        """An array [id, 2] of the unit vectors in which the units face."""
        return self._pairs(self._bodies.facing_x, self._bodies.facing_y)

    @property
    def arrived(self) -> Bools:
        """For each id, whether the unit stands still at the end of `follow` or `travel`, or in the group round it.

        It is false behind a wall or a doorway from there, and at the nearest place to a goal that cannot be reached.
        """
        bodies = self._bodies
        has_stopped = (bodies.arrived_at != NONE) & (bodies.state == SETTLED) & bodies.is_still
        return has_stopped[: bodies.count] & ~self._travellers.falling_short(bodies.count)

    @property
    def chokepoints(self) -> Ints:
        """For each id, the chokepoint at which the unit holds a slot, or -1."""
        return self._travellers.table.choice[: self._bodies.count].copy()

    @property
    def waiting(self) -> Bools:
        """For each id, whether the unit is standing in a queue for its slot."""
        return self._bodies.waiting[: self._bodies.count].copy()

    @property
    def seconds_since_replan(self) -> Floats:
        """For each id, the seconds since the unit got stuck and replanned, or inf if it never has."""
        return self._bodies.time_s - self._lead_s - self._bodies.replanned_at_s[: self._bodies.count]

    @property
    def checks(self) -> tuple[int, int]:
        """The distances measured in the last tick, and how many the spatial hash saved on trying every pair."""
        return self._bodies.checks, self._bodies.checks_saved

    @property
    def bodies(self) -> Bodies:
        """The live, unchecked arrays, for kernels of your own. `add` may replace them."""
        return self._bodies

    def _tick(self) -> None:
        bodies = self._bodies
        self._notice_edits()
        self._flows.guide(bodies)
        self._travellers.guide(bodies, _TICK_S)
        for size, wide_grid in self._wide_grids.items():
            _keep_on_routes(bodies, map_state_of(wide_grid).graph, size)
        advance_bodies(bodies, self._map.graph, _TICK_S)

    def _positions_of(self, units: Ints | slice) -> FloatTable:
        """Where units are on the caller's clock, which is part of the way along their last move."""
        bodies = self._bodies
        ends = np.stack([bodies.x[units], bodies.y[units]], axis=1)
        if self._lead_s == 0:
            return ends
        starts = np.stack([bodies.last_x[units], bodies.last_y[units]], axis=1)
        return ends + (starts - ends) * (self._lead_s / _TICK_S)

    def _notice_edits(self) -> None:
        """After an edit, have settled units check their side of the walls, and blocked ones try again."""
        if self._map_version != self._map.walking_edits.version:
            self._map_version = self._map.walking_edits.version
            bodies = self._bodies
            bodies.checked_cell[:] = NONE
            bodies.state[bodies.state == BLOCKED] = WALKING

    def _pairs(self, x: Floats, y: Floats) -> FloatTable:
        return np.stack([x[: self._bodies.count], y[: self._bodies.count]], axis=1)

    def _units(self, units: ArrayLike, name: str = "units") -> Ints:
        return checked_units(units, self._bodies.active[: self._bodies.count], name)

    def _other_unit(self, unit: int, name: str, ids: Ints) -> int:
        other = self._units(unit, name)
        if len(other) != 1:
            raise ValueError(f"{name} must be one id, not {len(other)}")
        if other[0] in ids:
            raise ValueError(f"unit {other[0]} cannot be its own {name}")
        return int(other[0])

    def _apply_weight(self, units: Ints, behaviour: int, weight: ArrayLike) -> None:
        self._bodies.weights[units, behaviour] = checked_amounts("weight", weight, len(units))

    def _set_target(self, units: ArrayLike, target: ArrayLike, behaviour: int, weight: ArrayLike) -> None:
        ids = self._units(units)
        points = checked_points("target", target, len(ids))
        self._apply_weight(ids, behaviour, weight)
        self._bodies.target_x[ids], self._bodies.target_y[ids] = points.T

    def _require_open_ground(self, points: FloatTable) -> None:
        graph = self._map.graph
        x, y = np.floor(points).clip(-1, (graph.width, graph.height)).astype(int).T
        if not (free := graph.access[cell_at(graph, x, y)] == PASSABLE).all():
            position = tuple(points[free.argmin()].tolist())
            raise ValueError(
                f"position {position} is in a wall or off the map, which is {graph.width} by {graph.height}"
            )

    def _refuse_step_factors(self) -> None:
        if self._map.has_step_factors:
            raise ValueError("a crowd moves at any angle, so it cannot keep to a grid's step factors")
