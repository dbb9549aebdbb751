"""The components of moving bodies. A body is an index. Lengths are in cells; cell (0, 0) is centred on 0.5, 0.5.

To use them from a kernel: `place_body`, give it weights and targets, and call `integration.step_bodies` once a tick.
"""

from typing import Any

import numpy as np

from engine.grid.spatial_hash import SpatialHash, new_spatial_hash
from engine.kernels import NONE, Bools, Bundle, Floats, FloatTable, Ints, IntTable, helper, inlined, ints
from engine.kernels.random import Random
from engine.nav.search.dijkstra import Search, new_search

# The behaviours, in order of priority. They are the columns of `Bodies.weights`.
AVOID, SEPARATE, FLEE, EVADE, SEEK, ARRIVE, PURSUE, PATH, FLOW, FORMATION, WANDER = range(11)
BEHAVIOURS = ("avoid", "separate", "flee", "evade", "seek", "arrive", "pursue", "path", "flow", "formation", "wander")
"""The names of the behaviours in order of priority, as `Crowd.set_weight` and `Crowd.forces` take them."""
BEHAVIOUR_COUNT = len(BEHAVIOURS)

MAX_DETOUR_WAYPOINTS = 8
"""The most waypoints in a detour."""
MAX_CHECKS_PER_BIN = 20
"""More bodies than fit side by side in a bin. Without a cap, a pile would cost the square of its size."""
_SECONDS_TO_FULL_SPEED = 0.2


class Bodies(Bundle):
    """Each array has one entry per body. Callers may write the first two groups, and only read the third."""

    speed: Floats
    """The top speed in cells per second, on ground of cost 1. The ground's cost divides it."""
    budget: Floats
    """The maximum steering force, in cells per second squared, which all behaviours share."""
    radius: Floats
    team: Ints
    """Only queries read it."""
    anchored: Bools
    """An anchored body stands still, and others cannot push it."""

    weights: FloatTable
    """[body, behaviour]. 0 turns a behaviour off. A body with nowhere to go brakes."""
    target_x: Floats
    target_y: Floats
    """For SEEK and ARRIVE."""
    threat_x: Floats
    threat_y: Floats
    """For FLEE."""
    quarry: Ints
    hunter: Ints
    """The body to PURSUE and the one to EVADE, or NONE."""
    flee_radius_cells: Floats
    """FLEE and EVADE act within this distance."""
    flow_x: Floats
    flow_y: Floats
    """For FLOW: a direction of length 1, or 0 to stop."""
    leader: Ints
    slot_ahead: Floats
    slot_aside: Floats
    """For FORMATION: see `formations.join_formation`."""

    active: Bools
    x: Floats
    y: Floats
    """Set `Bodies.hash_is_stale` after writing these."""
    last_x: Floats
    last_y: Floats
    """The position one step earlier."""
    vx: Floats
    vy: Floats
    facing_x: Floats
    facing_y: Floats
    force_x: FloatTable
    force_y: FloatTable
    """[body, behaviour]: the force applied in the last step, as a share of the budget."""
    wander_angle: Floats

    way: Ints
    waypoint_at: Ints
    waypoint_end: Ints
    """A body's waypoints for PATH are the cells `way[way_at:way_end]`. See `waypoints`."""
    detour: IntTable
    detour_at: Ints
    detour_end: Ints
    resume_at: Ints
    """Replanned waypoints, which come first, and the place in `way` that they lead to."""
    override_cell: Ints
    waiting: Bools
    """Set by `chokepoints`: a cell that PATH heads for instead of its waypoints, and whether it is queueing."""
    arrived_at: Ints
    """The final waypoint once the body has arrived there, and NONE until then."""
    progress_cells: Floats
    stalled_s: Floats
    """The progress made and the time spent since the stuck timer was last reset."""
    replanned_at_s: Floats
    """When it last replanned, on the clock `time_s`; -inf if never."""

    move_x: Floats
    move_y: Floats
    """Scratch: the move that the body is about to try."""
    bins: SpatialHash
    random: Random
    search: Search
    route: Ints
    nearby: Ints
    waypoint_room: int
    """How many waypoints each body has room for in its own part of `way`."""
    count: int = 0
    """One more than the highest body ever placed."""
    kinematic: bool = False
    """Velocities are set outright, not steered. It can change between any two steps."""
    arrive_on_contact: bool = False
    """Whether a body also arrives by touching one that has arrived at the same final waypoint."""
    hash_is_stale: bool = True
    """Whether the spatial hash must be rebuilt."""
    time_s: float = 0.0
    max_radius: float = 0.0
    present: int = 0
    """The largest radius among the active bodies, and their number."""
    checks: int = 0
    checks_saved: int = 0
    """Distances measured in the last step, and how many more it would take to try every pair both ways."""
    replans: int = 0

    transient = ("search", "route", "nearby", "move_x", "move_y")


def new_bodies(capacity: int, cell_count: int, seed: int = 0, waypoint_room: int = 32) -> Bodies:
    """Room for this many bodies, none of them placed, on a graph with `cell_count = len(graph.access)`."""
    fields: dict[str, Any] = {
        "weights": np.zeros((capacity, BEHAVIOUR_COUNT)),
        "force_x": np.zeros((capacity, BEHAVIOUR_COUNT)),
        "force_y": np.zeros((capacity, BEHAVIOUR_COUNT)),
        "way": ints(capacity * waypoint_room),
        "detour": ints((capacity, MAX_DETOUR_WAYPOINTS)),
        "bins": new_spatial_hash(capacity),
        "random": Random(seed),
        "search": new_search(cell_count),
        "route": ints(cell_count),
        "nearby": ints(4 * MAX_CHECKS_PER_BIN),
        "waypoint_room": waypoint_room,
    }
    return Bodies.zeros(capacity, **fields)


@helper
def place_body(bodies: Bodies, body: int, x: float, y: float, speed: float, radius: float, team: int) -> None:
    """Bring a body into play, at rest, avoiding walls and others. Any index below the capacity will do, used or not."""
    bodies.active[body] = True
    bodies.anchored[body] = False
    bodies.team[body] = team
    bodies.speed[body] = speed
    bodies.budget[body] = speed / _SECONDS_TO_FULL_SPEED
    bodies.radius[body] = radius
    bodies.x[body], bodies.y[body] = x, y
    bodies.last_x[body], bodies.last_y[body] = x, y
    bodies.target_x[body], bodies.target_y[body] = x, y
    bodies.threat_x[body], bodies.threat_y[body] = x, y
    bodies.vx[body] = bodies.vy[body] = 0.0
    bodies.flow_x[body] = bodies.flow_y[body] = 0.0
    bodies.facing_x[body], bodies.facing_y[body] = 1.0, 0.0
    bodies.wander_angle[body] = 0.0
    for behaviour in range(BEHAVIOUR_COUNT):
        bodies.weights[body, behaviour] = 1.0 if behaviour <= SEPARATE else 0.0
        bodies.force_x[body, behaviour] = bodies.force_y[body, behaviour] = 0.0
    bodies.quarry[body] = NONE
    bodies.hunter[body] = NONE
    bodies.leader[body] = NONE
    bodies.override_cell[body] = NONE
    bodies.arrived_at[body] = NONE
    bodies.waypoint_at[body] = bodies.waypoint_end[body] = 0
    bodies.detour_at[body] = bodies.detour_end[body] = 0
    bodies.progress_cells[body] = 0.0
    bodies.stalled_s[body] = 0.0
    bodies.flee_radius_cells[body] = np.inf
    bodies.replanned_at_s[body] = -np.inf
    bodies.waiting[body] = False
    bodies.count = max(bodies.count, body + 1)
    bodies.hash_is_stale = True


@inlined
def remove_body(bodies: Bodies, body: int) -> None:
    bodies.active[body] = False
    bodies.hash_is_stale = True


@helper
def only_behaviour(bodies: Bodies, body: int, behaviour: int) -> None:
    """Give one behaviour weight 1, and turn off all others but AVOID and SEPARATE. With NONE the body halts."""
    for other in range(SEPARATE + 1, BEHAVIOUR_COUNT):
        bodies.weights[body, other] = 1.0 if other == behaviour else 0.0
