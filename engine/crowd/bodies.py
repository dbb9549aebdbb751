"""The components of moving bodies. A body is an index. Lengths are in cells; cell (0, 0) is centred on 0.5, 0.5.

To use them from a kernel: `place_body`, give it weights and targets, and call `integration.step_bodies` once a tick.
"""

from typing import Any

import numpy as np

from engine.crowd.pairs import Pairs, new_pairs
from engine.grid.spatial_hash import SpatialHash, new_spatial_hash
from engine.kernels import NONE, Bools, Bundle, Floats, FloatTable, Ints, IntTable, helper, inlined, ints
from engine.kernels.random import Random
from engine.nav.search.dijkstra import Search, new_search

# The behaviours, in order of priority. They are the columns of `Bodies.weights`.
AVOID, SEPARATE, FLEE, EVADE, SEEK, ARRIVE, PURSUE, PATH, FLOW, FORMATION, WANDER = range(11)
BEHAVIOURS = ("avoid", "separate", "flee", "evade", "seek", "arrive", "pursue", "path", "flow", "formation", "wander")
"""The names of the behaviours in order of priority, as `Crowd.set_weight` and `Crowd.forces` take them."""
BEHAVIOUR_COUNT = len(BEHAVIOURS)

# The values of `Bodies.state`. In all but the first, a body rests.
WALKING, IDLE, SETTLED, BLOCKED = range(4)

MAX_DETOUR_WAYPOINTS = 8
"""The most waypoints in a detour."""
SECONDS_TO_FULL_SPEED = 0.2
"""With the default steering force."""
NO_TICKET = np.inf
_MUCH_HEAVIER = 2.0
KNOCK_S = 0.25
"""A knock-back carries a body as far as its first speed would in this time."""


class Bodies(Bundle):
    """Each array has one entry per body. Callers may write the first two groups, and only read the others."""

    speed: Floats
    """The top speed in cells per second, on ground of cost 1. The ground's cost divides it."""
    budget: Floats
    """The maximum steering force, in cells per second squared, which all behaviours share."""
    has_own_budget: Bools
    """Whether the budget was chosen, and so does not change with the speed."""
    radius: Floats
    mass: Floats
    size: Ints
    """The width in cells that its routes allow for. Its waypoints are cells of `NavGrid.for_size(size)`."""
    knock_x: Floats
    knock_y: Floats
    """The velocity of a knock-back, which adds to its own and dies away."""
    team: Ints
    """A body gives way only to its own team."""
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
    flow_goal: Ints
    flow_group: Ints
    """For FLOW: the cell that the field leads to or NONE, and a number that the bodies on one field share."""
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
    detour_is_exact: Bools
    """Whether the detour leads round standing bodies. Lines of sight ignore those, so no corner of it may be cut."""
    override_cell: Ints
    queue: Ints
    waiting: Bools
    """Set by `chokepoints`: a cell that PATH heads for instead, the chokepoint beyond it, and whether to wait."""
    arrived_at: Ints
    """The final waypoint once the body has no more to walk, and NONE until then."""
    progress_cells: Floats
    held_s: Floats
    """The progress made and the time spent since the body last made headway."""
    obstructed_s: Floats
    """The part of `held_s` in which a resting body stood right in front of it."""
    stalled_s: Floats
    """Like `held_s`, but it also starts again when the body replans."""
    replanned_at_s: Floats
    """When it last replanned, on the clock `time_s`; -inf if never."""

    state: Ints
    goal_x: Floats
    goal_y: Floats
    """Where the body means to settle, or NaN. See `settling`."""
    post_x: Floats
    post_y: Floats
    has_post: Bools
    """The place that a resting body returns to. Until it has one, this is its position."""
    checked_cell: Ints
    """The cell on which a settled body last found itself on its goal's side of the walls."""
    is_still: Bools
    stirred_s: Floats
    """When a walker last joined or pressed on the group that it rests in."""
    touches: Ints
    room_x: Floats
    room_y: Floats
    """What its neighbours are, as bits, and the velocity at which it should make room for them."""
    return_by_s: Floats
    """Until when it may ask others to let it back to its post."""

    ticket: Floats
    ticket_until_s: Floats
    """Its right of way. The lower ticket goes first. See `right_of_way`."""
    yield_until_s: Floats
    yield_ticket: Floats
    yield_x: Floats
    yield_y: Floats
    yield_side: Floats
    """Until when it gives way and to which ticket, the direction in which it is pressed, and the side to step to."""
    first_yield_s: Floats
    """When it began to wait for its turn."""
    keep_right_until_s: Floats
    """Until when it bears right, to make a lane for oncoming bodies. See `lanes`."""

    pace: Floats
    """Its top speed on the ground under it in this step, or 0 if it cannot move."""
    wish_x: Floats
    wish_y: Floats
    """The velocity that its behaviours ask for."""
    drive_x: Floats
    drive_y: Floats
    """The velocity that it steers for. This is its wish, unless it rests or gives way."""
    goal_weight: Floats
    target_cells: Floats
    """The total weight of the behaviours that are at work, and the distance to their farthest target."""
    expected_x: Floats
    expected_y: Floats
    """The velocity that its neighbours reckon with."""
    sight_cells: Floats
    """How far it looks for neighbours."""
    near_cells: Floats
    """Two bodies are listed as a pair within the sum of these."""
    dodge_x: Floats
    dodge_y: Floats
    """The acceleration that would take it clear of the collisions ahead."""
    move_x: Floats
    move_y: Floats
    """The move that it is about to try."""
    end_x: Floats
    end_y: Floats
    """Where the move ends, once walls and other bodies have had their say."""
    is_in_contact: Bools

    pairs: Pairs
    gathered_area: Floats
    """For each goal cell, the sum of the squared radii of the bodies that have settled round it."""
    bins: SpatialHash
    random: Random
    search: Search
    route: Ints
    waypoint_room: int
    """How many waypoints each body has room for in its own part of `way`."""
    count: int = 0
    """One more than the highest body ever placed."""
    kinematic: bool = False
    """Velocities are set outright, not steered. It can change between any two steps."""
    solid: bool = False
    """Whether a body's whole radius counts against walls."""
    settles: bool = False
    """Whether bodies with the same goal come to rest round it. Otherwise each presses on to the very spot."""
    hash_is_stale: bool = True
    """Whether the spatial hash must be rebuilt."""
    time_s: float = 0.0
    present: int = 0
    """The number of active bodies."""
    longest_move: float = 0.0
    """The farthest that any body could go by itself in this step."""
    farthest_moved: float = 0.0
    """The farthest that any body went in the last step, summed over both axes."""
    checks: int = 0
    checks_saved: int = 0
    """Distances measured in the last step, and how many more it would take to try every pair both ways."""
    replans: int = 0

    transient = ("search", "route", "pairs", "gathered_area")


def new_scratch(capacity: int, cell_count: int) -> dict[str, Any]:
    """The fields that `Bodies.transient` lists."""
    return {
        "search": new_search(cell_count),
        "route": ints(cell_count),
        "pairs": new_pairs(capacity),
        "gathered_area": np.zeros(cell_count),
    }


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
        "waypoint_room": waypoint_room,
    }
    return Bodies.zeros(capacity, **fields, **new_scratch(capacity, cell_count))


@helper
def place_body(bodies: Bodies, body: int, x: float, y: float, speed: float, radius: float, team: int) -> None:
    """Bring a body into play, at rest, avoiding walls and others. Any index below the capacity will do, used or not."""
    bodies.active[body] = True
    bodies.anchored[body] = False
    bodies.team[body] = team
    bodies.has_own_budget[body] = False
    set_body_speed(bodies, body, speed)
    bodies.radius[body] = radius
    bodies.mass[body] = 1.0
    bodies.size[body] = 1
    bodies.target_x[body], bodies.target_y[body] = x, y
    bodies.threat_x[body], bodies.threat_y[body] = x, y
    bodies.flow_goal[body] = NONE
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
    bodies.flee_radius_cells[body] = np.inf
    bodies.replanned_at_s[body] = -np.inf
    bodies.waiting[body] = False
    bodies.count = max(bodies.count, body + 1)
    put_body(bodies, body, x, y)


@helper
def put_body(bodies: Bodies, body: int, x: float, y: float) -> None:
    """Stand a body on a point. It keeps its behaviours, and forgets how it was getting on where it was."""
    bodies.x[body], bodies.y[body] = x, y
    bodies.last_x[body], bodies.last_y[body] = x, y
    bodies.vx[body] = bodies.vy[body] = 0.0
    bodies.knock_x[body] = bodies.knock_y[body] = 0.0
    bodies.flow_x[body] = bodies.flow_y[body] = 0.0
    bodies.drive_x[body] = bodies.drive_y[body] = 0.0
    bodies.ticket[body] = NO_TICKET
    bodies.return_by_s[body] = -np.inf
    bodies.keep_right_until_s[body] = -np.inf
    bodies.yield_until_s[body] = -np.inf
    bodies.hash_is_stale = True
    start_afresh(bodies, body)


@helper
def knock_body(bodies: Bodies, body: int, dx: float, dy: float) -> None:
    """Send a body sliding by this offset divided by its mass, unless something stops it. An anchored one stays."""
    bodies.knock_x[body] += dx / (KNOCK_S * bodies.mass[body])
    bodies.knock_y[body] += dy / (KNOCK_S * bodies.mass[body])
    bodies.is_still[body] = False


@helper
def set_body_speed(bodies: Bodies, body: int, speed: float) -> None:
    """Change a body's top speed, and with it its steering force, unless that was chosen."""
    bodies.speed[body] = speed
    if not bodies.has_own_budget[body]:
        bodies.budget[body] = speed / SECONDS_TO_FULL_SPEED


@inlined
def reset_progress(bodies: Bodies, body: int) -> None:
    bodies.progress_cells[body] = 0.0
    bodies.held_s[body] = 0.0
    bodies.obstructed_s[body] = 0.0
    bodies.stalled_s[body] = 0.0


@helper
def start_afresh(bodies: Bodies, body: int) -> None:
    """End a body's rest. In the next step it walks if it has somewhere to go, and otherwise stops where it is."""
    bodies.state[body] = WALKING
    bodies.has_post[body] = False
    bodies.touches[body] = 0
    bodies.detour_at[body] = bodies.detour_end[body]
    reset_progress(bodies, body)


@inlined
def is_knocked(bodies: Bodies, body: int) -> bool:
    return bodies.knock_x[body] != 0 or bodies.knock_y[body] != 0


@inlined
def is_much_heavier(bodies: Bodies, body: int, other: int) -> bool:
    return bodies.mass[body] >= _MUCH_HEAVIER * bodies.mass[other]


@inlined
def is_yielding(bodies: Bodies, body: int) -> bool:
    return bodies.yield_until_s[body] > bodies.time_s


@inlined
def remove_body(bodies: Bodies, body: int) -> None:
    bodies.active[body] = False
    bodies.hash_is_stale = True


@helper
def only_behaviour(bodies: Bodies, body: int, behaviour: int) -> None:
    """Give one behaviour weight 1, and turn off all others but AVOID and SEPARATE. With NONE the body halts."""
    for other in range(SEPARATE + 1, BEHAVIOUR_COUNT):
        bodies.weights[body, other] = 1.0 if other == behaviour else 0.0
