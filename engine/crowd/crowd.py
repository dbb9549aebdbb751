"""`Crowd`: the front door to steering, neighbours, formations and chokepoints."""

import math
from collections.abc import Sequence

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
    EVADE,
    FLEE,
    FLOW,
    FORMATION,
    PATH,
    PURSUE,
    SEEK,
    WANDER,
    Bodies,
    new_bodies,
    place_body,
)
from engine.crowd.field_following import FieldFollowing
from engine.crowd.formations import SHAPES, slot_offset
from engine.crowd.integration import advance_bodies
from engine.crowd.neighbours import ANY_TEAM, bodies_within
from engine.crowd.storage import WayPool
from engine.grid.graph import cell_at, xy_of
from engine.grid.kinds import PASSABLE
from engine.kernels import NONE, Bools, Floats, FloatTable, Ints, IntTable, ints, kernel
from engine.nav.arguments import checked_count, checked_point
from engine.nav.flow_fields.flow_field import FlowField
from engine.nav.navgrid import NavGrid
from engine.nav.path import Path, Waypoints

MAX_UNITS = 1_000_000
MAX_CHOKEPOINTS = 256
_WAY_ROOM = 16
_LEAST = 1e-6
_MOST_RADIUS = 8.0

_within = kernel(bodies_within)


@kernel
def _place(bodies: Bodies, units: Ints, points: FloatTable, speeds: Floats, radii: Floats) -> None:
    for i in range(len(units)):
        place_body(bodies, units[i], points[i, 0], points[i, 1], speeds[i], radii[i], 0)


@kernel
def _give_slots(bodies: Bodies, units: Ints, shape: int, spacing: float) -> None:
    for place in range(len(units)):
        bodies.slot_ahead[units[place]], bodies.slot_aside[units[place]] = slot_offset(
            shape, place, len(units), spacing
        )


class Crowd:
    """Units that steer over a `NavGrid` of squares, follow its edits, and never pass through a wall.

    Lengths are in cells, and cell (0, 0) has its centre at (0.5, 0.5). `units` is an id, a list of ids or a mask.
    Points and weights are one for all of them, or one each. Behaviours add up until `stop` or `set_weight`.
    Arrays that come out are copies, with a row for each id. The same seed and calls give the same crowd.

    >>> crowd = Crowd(NavGrid(np.ones((10, 20))))
    >>> unit = crowd.add((1.5, 1.5), speed=4)
    >>> crowd.arrive(unit, (15, 8))
    >>> for _ in range(240):
    ...     crowd.step(1 / 30)
    >>> crowd.positions.round(1).tolist()
    [[15.0, 8.0]]
    """

    def __init__(self, grid: NavGrid, *, seed: int = 0, kinematic: bool = False) -> None:
        if not isinstance(grid, NavGrid):
            raise TypeError(f"grid must be a NavGrid, not a {type(grid).__name__}")
        self._ground = ground = grid._ground
        ground.need_squares("a crowd")
        self._refuse_step_factors()
        self._bodies = new_bodies(0, ground.cell_count, checked_count("seed", seed, 0, 2**63 - 1), _WAY_ROOM)
        self._bodies.gathers = True
        self.kinematic = kinematic
        self._ways = WayPool()
        self._journeys = FieldFollowing(ground)

    def add(
        self, positions: ArrayLike, *, speed: ArrayLike = 3.0, radius: ArrayLike = 0.3, force: ArrayLike | None = None
    ) -> Ints:
        """Add units on open ground, and return their ids. They avoid walls and each other, and do nothing else yet.

        `speed` is in cells a second, and the ground's cost divides it. `force` is the budget that all of a unit's
        behaviours share, in cells a second squared; by default five times its speed.
        """
        points = checked_points("positions", positions)
        count = len(points)
        bodies = self._bodies
        speeds = checked_amounts("speed", speed, count)
        radii = checked_amounts("radius", radius, count, 0, _MOST_RADIUS)
        forces = None if force is None else checked_amounts("force", force, count, _LEAST)
        self._need_open_ground(points)
        if (needed := len(self) + count) > MAX_UNITS:
            raise ValueError(f"a crowd holds at most {MAX_UNITS:,} units, not {needed:,}")
        if needed > len(bodies.x):
            self._bodies = bodies = self._ways.grown(bodies, max(needed, min(2 * len(bodies.x), MAX_UNITS)))
            self._journeys.make_room(len(self._journeys.table.first), len(bodies.x))
        units = np.flatnonzero(~bodies.active)[:count].astype(np.int32)
        _place(bodies, units, points, speeds, radii)
        if forces is not None:
            bodies.budget[units] = forces
        return units

    def remove(self, units: ArrayLike) -> None:
        """Take units out. Their rows of `positions` are NaN until `add` gives their ids out again."""
        chosen = self._units(units)
        bodies = self._bodies
        self.stop(chosen)
        bodies.active[chosen] = False
        bodies.stale = True
        bodies.x[chosen] = bodies.y[chosen] = math.nan
        bodies.vx[chosen] = bodies.vy[chosen] = bodies.force_x[chosen] = bodies.force_y[chosen] = 0
        for others in (bodies.quarry, bodies.hunter, bodies.leader):
            others[np.isin(others, chosen)] = NONE

    def step(self, seconds: float) -> None:
        """Let time pass. Any step is safe; steps of up to 0.1 s also look smooth."""
        if seconds == 0:
            return
        if not _LEAST <= seconds <= LARGEST:
            raise ValueError(f"seconds must be 0, or from {_LEAST:g} to {LARGEST:g}, not {seconds}")
        self._refuse_step_factors()
        self._journeys.guide(self._bodies, float(seconds))
        advance_bodies(self._bodies, self._ground.graph, float(seconds))

    def seek(self, units: ArrayLike, target: ArrayLike, *, weight: ArrayLike = 1.0) -> None:
        """Head straight for a point at full speed. A unit has one target, which `arrive` shares."""
        self._aim(units, target, SEEK, weight)

    def arrive(self, units: ArrayLike, target: ArrayLike, *, weight: ArrayLike = 1.0) -> None:
        """Head straight for a point, and slow to a stop on it."""
        self._aim(units, target, ARRIVE, weight)

    def flee(self, units: ArrayLike, threat: ArrayLike, *, within: float = math.inf, weight: ArrayLike = 1.0) -> None:
        """Run from a point while it is `within` this distance. A unit has one such distance, which `evade` shares."""
        chosen = self._units(units)
        bodies = self._bodies
        within = checked_number("within", within, 0, math.inf)
        points = checked_points("threat", threat, len(chosen))
        self._weigh(chosen, FLEE, weight)
        bodies.threat_x[chosen], bodies.threat_y[chosen] = points.T
        bodies.wary_cells[chosen] = within

    def pursue(self, units: ArrayLike, quarry: int, *, weight: ArrayLike = 1.0) -> None:
        """Head for where another unit is going to be."""
        chosen = self._units(units)
        other = self._other(quarry, "quarry", chosen)
        self._weigh(chosen, PURSUE, weight)
        self._bodies.quarry[chosen] = other

    def evade(self, units: ArrayLike, hunter: int, *, within: float = math.inf, weight: ArrayLike = 1.0) -> None:
        """Run from where another unit is going to be, while it is `within` this distance."""
        chosen = self._units(units)
        within = checked_number("within", within, 0, math.inf)
        other = self._other(hunter, "hunter", chosen)
        self._weigh(chosen, EVADE, weight)
        self._bodies.hunter[chosen] = other
        self._bodies.wary_cells[chosen] = within

    def wander(self, units: ArrayLike, *, weight: ArrayLike = 1.0) -> None:
        """Roam in smooth curves."""
        self._weigh(self._units(units), WANDER, weight)

    def follow(self, units: ArrayLike, path: Path | Waypoints, *, weight: ArrayLike = 1.0) -> None:
        """Walk a path from its start to its end. A unit that is stuck for 1.5 s replans its next two waypoints."""
        if not isinstance(path, Path | Waypoints):
            raise TypeError(f"path must be a Path or Waypoints, not {path!r:.60}")
        chosen = self._units(units)
        bodies = self._bodies
        cells = self._ground.cells_of(path.cells, "a cell of the path")
        self._weigh(chosen, PATH, weight)
        self._journeys.cancel(bodies, chosen)
        first = self._ways.share(bodies, cells)
        bodies.way_at[chosen] = first
        bodies.way_end[chosen] = first + len(cells)

    def flow(self, units: ArrayLike, field: FlowField, *, weight: ArrayLike = 1.0) -> None:
        """Steer along a flow field of this grid. It is the cheapest way to move thousands to the same goals."""
        if not isinstance(field, FlowField):
            raise TypeError(f"field must be a FlowField, not {field!r:.60}")
        if field._ground is not self._ground:
            raise ValueError("the field belongs to another grid")
        chosen = self._units(units)
        self._weigh(chosen, FLOW, weight)
        self._bodies.flow_x[chosen] = self._bodies.flow_y[chosen] = 0
        self._journeys.flow(chosen, field)

    def travel(self, units: ArrayLike, goal: Sequence[int], *, weight: ArrayLike = 1.0) -> None:
        """Find the way to a cell, book any chokepoints on it, and gather there. With no way, a unit waits for one.

        Each goal in use costs a flow field.
        """
        chosen = self._units(units)
        goal = checked_point(goal, "goal")
        self._ground.cell(goal, "goal")
        self._weigh(chosen, PATH, weight)
        self._journeys.travel(self._bodies, chosen, goal)

    def form(
        self, units: ArrayLike, leader: int, shape: str = "line", *, spacing: float = 1.0, weight: ArrayLike = 1.0
    ) -> None:
        """Keep slots in a "line", "v" or "box" round a leader. Followers need to be faster than it, to catch up."""
        chosen = self._units(units)
        kind = checked_choice("shape", shape, SHAPES)
        other = self._other(leader, "leader", chosen)
        spacing = checked_number("spacing", spacing, _LEAST)
        self._weigh(chosen, FORMATION, weight)
        self._bodies.leader[chosen] = other
        _give_slots(self._bodies, chosen, kind, spacing)

    def set_weight(self, units: ArrayLike, behaviour: str, weight: ArrayLike) -> None:
        """Weigh one of `BEHAVIOURS` anew; 0 turns it off. With "separate" off, a unit walks through others."""
        self._weigh(self._units(units), checked_choice("behaviour", behaviour, BEHAVIOURS), weight)

    def stop(self, units: ArrayLike) -> None:
        """Drop every behaviour but "avoid" and "separate", and brake."""
        chosen = self._units(units)
        bodies = self._bodies
        bodies.weights[chosen, FLEE:] = bodies.flow_x[chosen] = bodies.flow_y[chosen] = 0
        self._journeys.cancel(bodies, chosen)
        self._journeys.flow(chosen, None)

    def add_chokepoint(
        self, first: Sequence[int], last: Sequence[int] | None = None, *, units_per_s: float, barrier: int = 0
    ) -> int:
        """Mark a bridge or a gap for `travel` to book, at any time, and return its number.

        `first` and `last` are the cells at its two sides; one cell will do for a gap one wide. Chokepoints with the
        same `barrier` are alternatives, such as the bridges of one river.
        """
        ends = self._ground.cell(first, "first"), self._ground.cell(first if last is None else last, "last")
        rate = checked_number("units_per_s", units_per_s, 1e-3, 1e3)
        if self._journeys.table.count == MAX_CHOKEPOINTS:
            raise ValueError(f"a crowd holds at most {MAX_CHOKEPOINTS} chokepoints")
        return self._journeys.add_chokepoint(self._bodies, ends, rate, checked_count("barrier", barrier, 0, 2**31 - 1))

    def near(self, point: ArrayLike, radius: float) -> Ints:
        """The ids, in order, of the units whose centres are within a radius of a point.

        >>> crowd = Crowd(NavGrid(np.ones((9, 9))))
        >>> _ = crowd.add([(1, 1), (8, 8), (2, 1)])
        >>> crowd.near((1, 2), 1.5).tolist()
        [0, 2]
        """
        x, y = checked_points("point", point, 1)[0]
        found = np.empty(self._bodies.count, np.int32)
        count = _within(self._bodies, x, y, checked_number("radius", radius, 0, math.inf), ANY_TEAM, found)
        return np.sort(found[:count])

    def forces(self, behaviour: str) -> FloatTable:
        """[id, 2]: what one of `BEHAVIOURS` was granted in the last step, as a share of the unit's budget."""
        column = checked_choice("behaviour", behaviour, BEHAVIOURS)
        return self._pairs(self._bodies.force_x[:, column], self._bodies.force_y[:, column])

    def waypoints(self, unit: int) -> IntTable:
        """The cells (x, y) that a unit has yet to walk by, any replanned ones first."""
        body = self._other(unit, "unit", ints(0))
        bodies = self._bodies
        detour = bodies.detour[body, bodies.detour_at[body] : bodies.detour_end[body]]
        rest = bodies.way[(bodies.resume_at if len(detour) else bodies.way_at)[body] : bodies.way_end[body]]
        return np.stack(xy_of(self._ground.graph, np.concatenate([detour, rest])), axis=1)

    def __len__(self) -> int:
        return int(np.count_nonzero(self._bodies.active))

    @property
    def kinematic(self) -> bool:
        """Whether velocities are set outright instead of steered. It can be changed between any two steps."""
        return self._bodies.kinematic

    @kinematic.setter
    def kinematic(self, value: bool) -> None:
        self._bodies.kinematic = value

    @property
    def positions(self) -> FloatTable:
        return self._pairs(self._bodies.x, self._bodies.y)

    @property
    def velocities(self) -> FloatTable:
        return self._pairs(self._bodies.vx, self._bodies.vy)

    @property
    def facings(self) -> FloatTable:
        """Vectors of length 1."""
        return self._pairs(self._bodies.facing_x, self._bodies.facing_y)

    @property
    def arrived(self) -> Bools:
        """Who has come to the end of `follow` or `travel`, or up against others who have."""
        return self._bodies.rest[: self._bodies.count] != NONE

    @property
    def chokepoints(self) -> Ints:
        """The chokepoint at which each holds a slot, or -1."""
        return self._journeys.table.choice[: self._bodies.count].copy()

    @property
    def waiting(self) -> Bools:
        """Who stands in a queue for its slot."""
        return self._bodies.waiting[: self._bodies.count].copy()

    @property
    def seconds_since_replan(self) -> Floats:
        """inf for a unit that was never stuck."""
        return self._bodies.time_s - self._bodies.replanned_at_s[: self._bodies.count]

    @property
    def checks(self) -> tuple[int, int]:
        """The distances measured in the last step, and how many the spatial hash saved on trying every pair."""
        return self._bodies.checks, self._bodies.checks_saved

    @property
    def bodies(self) -> Bodies:
        """The live, unchecked arrays, for kernels of your own. `add` may replace them."""
        return self._bodies

    def _pairs(self, x: Floats, y: Floats) -> FloatTable:
        return np.stack([x[: self._bodies.count], y[: self._bodies.count]], axis=1)

    def _units(self, units: ArrayLike, name: str = "units") -> Ints:
        return checked_units(units, self._bodies.active[: self._bodies.count], name)

    def _other(self, unit: int, name: str, chosen: Ints) -> int:
        other = self._units(unit, name)
        if len(other) != 1:
            raise ValueError(f"{name} must be one id, not {len(other)}")
        if other[0] in chosen:
            raise ValueError(f"unit {other[0]} cannot be its own {name}")
        return int(other[0])

    def _weigh(self, units: Ints, behaviour: int, weight: ArrayLike) -> None:
        self._bodies.weights[units, behaviour] = checked_amounts("weight", weight, len(units))

    def _aim(self, units: ArrayLike, target: ArrayLike, behaviour: int, weight: ArrayLike) -> None:
        chosen = self._units(units)
        points = checked_points("target", target, len(chosen))
        self._weigh(chosen, behaviour, weight)
        self._bodies.target_x[chosen], self._bodies.target_y[chosen] = points.T

    def _need_open_ground(self, points: FloatTable) -> None:
        graph = self._ground.graph
        x, y = np.floor(points).clip(-1, (graph.width, graph.height)).astype(int).T
        if not (free := graph.access[cell_at(graph, x, y)] == PASSABLE).all():
            place = tuple(points[free.argmin()].tolist())
            raise ValueError(f"position {place} is in a wall or off the map, which is {graph.width} by {graph.height}")

    def _refuse_step_factors(self) -> None:
        if self._ground.directed:
            raise ValueError("a crowd moves at any angle, so it cannot keep to a grid's step factors")
