"""The reservation table. A body picks the chokepoint with the least travel plus wait, books a slot, and queues.

From a kernel: `add_chokepoint`, then `reserve` for a body that must cross, and `guide_bodies` before each step. While
`table.choice[body]` is not NONE, PATH leads to that chokepoint and its waypoints are ignored. In the tick in which it
gets there, `table.crossed[body]` names the chokepoint, and the body needs a route onward.
"""

import math

import numpy as np

from engine.crowd.bodies import Bodies
from engine.crowd.wall_collision import cell_under, centre_of, is_open, raycast
from engine.crowd.waypoints import CHEAPEST_STEP, MAX_LEG_CELLS
from engine.grid.graph import Graph, cell_at, xy_of
from engine.kernels import NONE, Bundle, Floats, FloatTable, Ints, IntTable, helper, inlined, ints
from engine.nav.pricing import walls_blocked
from engine.nav.search.descent import next_cell
from engine.nav.search.dijkstra import begin, seed, settle_all

SLOTS = 4096
"""How far ahead a chokepoint can be booked. Beyond that, bodies share the last slot."""
_QUEUE_START_CELLS = 2.5
"""The queue begins this far from a chokepoint."""
_QUEUE_GROWTH = 0.6
"""A queue forms a half disc, so its depth in cells is this times the square root of its length."""
_MIN_WAIT_S = 1.0
"""A body that is less early than this walks on. Stopping and starting would leave the chokepoint idle."""
_REAIM_AFTER_S = 0.5
"""A body that has stalled for this long picks a new cell to head for, even though it has not left its own."""
_WAVE_THROUGH_CELLS = 6.0
"""About the depth of the crush at a busy gap."""
_SWITCH_AFTER_S = 1.0
_SWITCH_CELLS = 4.0
"""A body that is held up for so long, so near to another chokepoint, does not fight its way on to its own."""
_TIE_CELLS = 1e-6


class Chokepoints(Bundle):
    first: Ints
    last: Ints
    """Opposite corners of the box of cells that spans each chokepoint, across the way through."""
    barrier: Ints
    """Chokepoints with the same number are alternatives, such as the bridges of one river."""
    slot_s: Floats
    """The time between two bodies."""
    costs: FloatTable
    """[chokepoint, cell]: the cost of walking there."""
    booked: IntTable
    """[chokepoint, slot % SLOTS] holds the slot's own number while it is taken. Slot n starts at n * slot_s."""
    queue: Ints
    """How many bodies hold a slot at each."""
    first_waiting: Ints
    """Of the bodies that wait at each, the one that could be there soonest, or NONE."""

    choice: Ints
    slot: Ints
    """For each body: its chokepoint or NONE, and its slot there."""
    crossed: Ints
    """For each body: the chokepoint that it reached in the last `guide_bodies`, or NONE."""
    last_barrier: Ints
    """For each traveller of a `Crowd`: the barrier that it was last let through, and does not book again, or NONE."""
    guided_from: Ints
    """For each body: the cell that it stood on when its `override_cell` was last chosen."""
    count: int = 0


def new_chokepoints(capacity: int, body_capacity: int, cell_count: int) -> Chokepoints:
    """An empty table, with room for `capacity` chokepoints."""
    return Chokepoints(
        first=ints(capacity),
        last=ints(capacity),
        barrier=ints(capacity),
        slot_s=np.ones(capacity),
        costs=np.zeros((capacity, cell_count)),
        booked=ints((capacity, SLOTS), NONE),
        queue=ints(capacity),
        first_waiting=ints(capacity, NONE),
        choice=ints(body_capacity, NONE),
        slot=ints(body_capacity),
        crossed=ints(body_capacity, NONE),
        last_barrier=ints(body_capacity, NONE),
        guided_from=ints(body_capacity, NONE),
    )


@helper
def compute_chokepoint_costs(table: Chokepoints, bodies: Bodies, graph: Graph, chokepoint: int) -> None:
    """Compute the cost from every cell to a chokepoint, with one whole search. Repeat it when the map changes."""
    x, y = xy_of(graph, table.first[chokepoint])
    other_x, other_y = xy_of(graph, table.last[chokepoint])
    begin(bodies.search, CHEAPEST_STEP)
    for row in range(min(y, other_y), max(y, other_y) + 1):
        for column in range(min(x, other_x), max(x, other_x) + 1):
            if is_open(graph, cell_at(graph, column, row)):
                seed(bodies.search, cell_at(graph, column, row), 0.0)
    settle_all(bodies.search, graph, walls_blocked())
    for cell in range(len(graph.access)):
        table.costs[chokepoint, cell] = bodies.search.costs[cell]
    table.guided_from[:] = NONE


@helper
def add_chokepoint(
    table: Chokepoints, bodies: Bodies, graph: Graph, first: int, last: int, bodies_per_s: float, barrier: int
) -> int:
    """Add and survey a chokepoint, at any time. Returns its number, or NONE if the table is full.

    `first` and `last` are the cells at its two sides, and are the same cell for a gap one wide. For bodies of radius
    0.3, each cell of width lets through about `1.4 * speed` bodies a second.
    """
    chokepoint = table.count
    if chokepoint == len(table.first):
        return NONE
    table.first[chokepoint] = first
    table.last[chokepoint] = last
    table.barrier[chokepoint] = barrier
    table.slot_s[chokepoint] = 1 / bodies_per_s
    table.queue[chokepoint] = 0
    table.count = chokepoint + 1
    table.booked[chokepoint, :] = NONE
    compute_chokepoint_costs(table, bodies, graph, chokepoint)
    return chokepoint


@helper
def release(table: Chokepoints, bodies: Bodies, body: int) -> None:
    """Give up a body's slot, if it has one."""
    chokepoint = table.choice[body]
    slot = table.slot[body]
    if chokepoint != NONE:
        if table.booked[chokepoint, slot % SLOTS] == slot:
            table.booked[chokepoint, slot % SLOTS] = NONE
        table.queue[chokepoint] -= 1
    table.choice[body] = NONE
    bodies.override_cell[body] = NONE
    bodies.waiting[body] = False


@inlined
def _is_on_the_way(table: Chokepoints, chokepoint: int, here: int, goal: int, cost_to_goal: float) -> bool:
    return table.costs[chokepoint, here] + table.costs[chokepoint, goal] <= cost_to_goal + _TIE_CELLS


@helper
def wave_through(table: Chokepoints, bodies: Bodies, body: int, here: int, goal: int, cost_to_goal: float) -> None:
    """Count a body as having crossed if its turn has come, it is nearly there, and its cheapest walk leads through.

    Bodies that aim through a gap get in each other's way less than bodies that aim at its mouth.
    """
    chokepoint = table.choice[body]
    if chokepoint == NONE or table.costs[chokepoint, here] > _WAVE_THROUGH_CELLS:
        return
    is_due = _early_s(table, bodies, body, table.costs[chokepoint, here]) <= _MIN_WAIT_S
    if is_due and _is_on_the_way(table, chokepoint, here, goal, cost_to_goal):
        release(table, bodies, body)
        table.crossed[body] = chokepoint


@helper
def barrier_ahead(table: Chokepoints, here: int, goal: int, cost_to_goal: float, behind: int) -> int:
    """The barrier that the cheapest walk to a goal crosses first, given what that walk costs; NONE if it crosses none.

    `behind` is a barrier to leave out, as the one just crossed, or NONE.
    """
    barrier = NONE
    nearest = math.inf
    for chokepoint in range(table.count):
        cost_there = table.costs[chokepoint, here]
        on_the_way = _is_on_the_way(table, chokepoint, here, goal, cost_to_goal)
        if on_the_way and cost_there < nearest and table.barrier[chokepoint] != behind:
            barrier = table.barrier[chokepoint]
            nearest = cost_there
    return barrier


@inlined
def _is_behind_another(table: Chokepoints, chokepoint: int, cell: int) -> bool:
    """Whether the way between a cell and a chokepoint leads through one of its alternatives."""
    for other in range(table.count):
        between = min(table.costs[chokepoint, table.first[other]], table.costs[chokepoint, table.last[other]])
        is_alternative = other != chokepoint and table.barrier[other] == table.barrier[chokepoint] and between > 0
        if (
            is_alternative
            and table.costs[other, cell] + between <= table.costs[chokepoint, cell] + _TIE_CELLS < math.inf
        ):
            return True
    return False


@inlined
def _free_slot(table: Chokepoints, chokepoint: int, now_s: float, arrival_s: float) -> int:
    last = int(now_s / table.slot_s[chokepoint]) + SLOTS - 1
    slot = int(min(arrival_s / table.slot_s[chokepoint], last))
    while slot < last and table.booked[chokepoint, slot % SLOTS] == slot:
        slot += 1
    return slot


@inlined
def _book(table: Chokepoints, bodies: Bodies, body: int, chokepoint: int, slot: int) -> None:
    table.choice[body] = chokepoint
    table.slot[body] = slot
    table.guided_from[body] = NONE
    table.booked[chokepoint, slot % SLOTS] = slot
    table.queue[chokepoint] += 1
    bodies.queue[body] = chokepoint


@helper
def reserve(table: Chokepoints, bodies: Bodies, graph: Graph, body: int, goal: int, barrier: int) -> int:
    """Book the slot at a barrier that gets a body to an open cell soonest. Returns the chokepoint, or NONE."""
    release(table, bodies, body)
    here = cell_under(graph, bodies.x[body], bodies.y[body])
    speed = bodies.speed[body]
    best = NONE
    best_slot = 0
    soonest_s = math.inf
    for chokepoint in range(table.count):
        cost_there = table.costs[chokepoint, here]
        cost_onward = table.costs[chokepoint, goal]
        if table.barrier[chokepoint] != barrier or cost_there + cost_onward == math.inf or speed <= 0:
            continue
        if _is_behind_another(table, chokepoint, here) or _is_behind_another(table, chokepoint, goal):
            continue
        arrival_s = bodies.time_s + cost_there / speed
        slot = _free_slot(table, chokepoint, bodies.time_s, arrival_s)
        done_s = max(arrival_s, slot * table.slot_s[chokepoint]) + cost_onward / speed
        if done_s < soonest_s:
            best = chokepoint
            best_slot = slot
            soonest_s = done_s
    if best != NONE:
        _book(table, bodies, body, best, best_slot)
    return best


@helper
def _switch_queue(table: Chokepoints, bodies: Bodies, body: int, here: int) -> None:
    """Have a body that is caught in the crowd at an alternative to its chokepoint cross there instead."""
    booked = table.choice[body]
    for other in range(table.count):
        cost = table.costs[other, here]
        is_at_hand = cost <= _SWITCH_CELLS and cost + _SWITCH_CELLS < table.costs[booked, here]
        if is_at_hand and table.barrier[other] == table.barrier[booked]:
            release(table, bodies, body)
            slot = _free_slot(table, other, bodies.time_s, bodies.time_s + cost / bodies.speed[body])
            _book(table, bodies, body, other, slot)
            return


@helper
def _farthest_visible(graph: Graph, costs: Floats, here: int, x: float, y: float) -> int:
    """The farthest of the next few cells along a field that the body can walk to in a straight line."""
    override_cell = next_cell(graph, walls_blocked(), costs, here)
    if override_cell == NONE:
        return here
    for _ in range(MAX_LEG_CELLS - 1):
        following = next_cell(graph, walls_blocked(), costs, override_cell)
        if following == NONE:
            break
        to_x, to_y = centre_of(graph, following)
        if raycast(graph, x, y, to_x - x, to_y - y, max(graph.cost[override_cell], graph.cost[here]))[0] < math.inf:
            break
        override_cell = following
    return override_cell


@inlined
def _early_s(table: Chokepoints, bodies: Bodies, body: int, cost: float) -> float:
    """How long before its slot a body would reach its chokepoint, given what the walk there costs."""
    return table.slot[body] * table.slot_s[table.choice[body]] - bodies.time_s - cost / bodies.speed[body]


@inlined
def _must_wait(table: Chokepoints, bodies: Bodies, body: int, cost: float) -> bool:
    """Whether a body is early for its slot and has reached its place in the queue."""
    slot_s = table.slot_s[table.choice[body]]
    early_s = _early_s(table, bodies, body, cost)
    return early_s > _MIN_WAIT_S and 1 < cost <= _QUEUE_START_CELLS + _QUEUE_GROWTH * math.sqrt(early_s / slot_s)


@inlined
def _walk_s(table: Chokepoints, bodies: Bodies, graph: Graph, body: int) -> float:
    """How long a body would take to reach its chokepoint if nobody were in its way."""
    return table.costs[table.choice[body], cell_under(graph, bodies.x[body], bodies.y[body])] / bodies.speed[body]


@helper
def _keep_slots_in_order(table: Chokepoints, bodies: Bodies, graph: Graph) -> None:
    """Have the first body in each queue trade slots with any behind it that hold earlier ones.

    A crowd does not arrive in the order that it booked. Without this, those who are due stand behind those who wait.
    """
    table.first_waiting[: table.count] = NONE
    for body in range(bodies.count):
        if table.choice[body] != NONE and bodies.waiting[body]:
            first = table.first_waiting[table.choice[body]]
            if first == NONE or _walk_s(table, bodies, graph, body) < _walk_s(table, bodies, graph, first):
                table.first_waiting[table.choice[body]] = body
    for body in range(bodies.count):
        first = NONE if table.choice[body] == NONE else table.first_waiting[table.choice[body]]
        if first == NONE or table.slot[body] >= table.slot[first]:
            continue
        if _walk_s(table, bodies, graph, body) > _walk_s(table, bodies, graph, first):
            table.slot[body], table.slot[first] = table.slot[first], table.slot[body]


@helper
def guide_bodies(table: Chokepoints, bodies: Bodies, graph: Graph, seconds: float) -> None:
    """Lead each body that has a slot to its chokepoint, and hold it while it is early. Call it before each step.

    A body is released when it gets there, is removed or is cut off.
    """
    for body in range(bodies.count):
        chokepoint = table.choice[body]
        table.crossed[body] = NONE
        if chokepoint == NONE:
            continue
        here = cell_under(graph, bodies.x[body], bodies.y[body])
        if bodies.held_s[body] >= _SWITCH_AFTER_S and bodies.speed[body] > 0:
            _switch_queue(table, bodies, body, here)
            chokepoint = table.choice[body]
        cost = table.costs[chokepoint, here]
        if not bodies.active[body] or (cost == math.inf and is_open(graph, here)):
            release(table, bodies, body)
        elif cost <= bodies.speed[body] * seconds:
            release(table, bodies, body)
            table.crossed[body] = chokepoint
        else:
            if here != table.guided_from[body] or bodies.stalled_s[body] > _REAIM_AFTER_S:
                bodies.override_cell[body] = _farthest_visible(
                    graph, table.costs[chokepoint], here, bodies.x[body], bodies.y[body]
                )
                table.guided_from[body] = here
            bodies.waiting[body] = _must_wait(table, bodies, body, cost)
    _keep_slots_in_order(table, bodies, graph)
