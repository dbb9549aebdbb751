"""Joins the planner's orders to the crowd: a route becomes waypoints, and a chokepoint on it a reservation."""

import math

from engine.crowd.chokepoints import release, reserve
from engine.crowd.wall_collision import centre_of, is_open, length_of
from engine.crowd.waypoints import waypoints_left
from engine.kernels import NONE, helper, inlined
from engine.siege.state import BRIDGES, SiegeState, can_walk_to, cell_of, seconds_since
from engine.siege.systems.path_requests import follow_requested_path, halt, request_path, walk_cells
from engine.sim.site import stands, target_at
from engine.sim.unit_table import ROUTE_BLOCKED

_REJOIN_CELLS = 3.0
_BOOK_BRIDGE_CELLS = 32.0
_BOOK_BREACH_CELLS = 7.0
_TOO_LATE_CELLS = 1.5
"""A slot is booked between these distances from a chokepoint."""
_ASK_AGAIN_S = 1.0
_SHUNNED = -2


@inlined
def cells_away(field: SiegeState, unit: int, cell: int) -> float:
    x, y = centre_of(field.world.site.graph, cell)
    return length_of(x - field.bodies.x[unit], y - field.bodies.y[unit])


@helper
def _catch_up(field: SiegeState, unit: int, most_nodes: int) -> bool:
    """Move an order on to its node nearest the unit, short of any wall. Returns False if the unit is off the route."""
    world = field.world
    node = field.world.troops.node[unit]
    nearest = NONE
    least = _REJOIN_CELLS
    for _ in range(most_nodes):
        if node == NONE or not is_open(world.site.graph, world.routes.cell[node]):
            break
        away = cells_away(field, unit, world.routes.cell[node])
        x, y = centre_of(world.site.graph, world.routes.cell[node])
        if away < least and can_walk_to(field, unit, x, y):
            nearest = node
            least = away
        node = world.routes.next[node]
    if nearest != NONE and nearest != world.troops.node[unit]:
        world.troops.node[unit] = nearest
        world.troops.reached[unit] = NONE
    return nearest != NONE


@helper
def _list_route(field: SiegeState, unit: int) -> int:
    """Write the order's cells up to its first wall into `field.cells`, note what it meets, and return how many."""
    world = field.world
    marches = field.marches
    node = field.world.troops.node[unit]
    count = 0
    marches.objective[unit] = world.troops.target[unit]
    marches.gate[unit] = NONE
    while node != NONE and count < len(field.cells):
        cell = world.routes.cell[node]
        if not is_open(world.site.graph, cell):
            marches.objective[unit] = target_at(world.site, cell)
            break
        gate = field.gate_at[cell]
        if gate != NONE and marches.gate[unit] == NONE and field.gates.barrier[gate] != marches.behind[unit]:
            marches.gate[unit] = gate
        field.cells[count] = cell
        count = count + 1
        node = world.routes.next[node]
    reached = world.troops.reached[unit]
    marches.stand[unit] = field.cells[count - 1] if count else reached if reached != NONE else cell_of(field, unit)
    return count


@helper
def read_order(field: SiegeState, unit: int, forced: bool) -> None:
    """If the order or the map is new, set the unit walking: along the route, or by an errand if it is far from that."""
    world = field.world
    troops = field.world.troops
    marches = field.marches
    gates = field.gates
    same = marches.node[unit] == troops.node[unit] and marches.target[unit] == troops.target[unit]
    if same and marches.version[unit] == world.site.version and not forced:
        return
    on_route = _catch_up(field, unit, len(field.cells))
    count = _list_route(field, unit)
    marches.node[unit] = troops.node[unit]
    marches.target[unit] = troops.target[unit]
    marches.version[unit] = world.site.version
    gate = marches.gate[unit]
    booked = gates.choice[unit]
    if booked != NONE and (gate == NONE or gates.barrier[gate] != gates.barrier[booked]):
        release(gates, field.bodies, unit)
    if not stands(world.site, marches.objective[unit]):
        halt(field, unit)
    elif on_route:
        field.path_requests.goal[unit] = NONE
        walk_cells(field, unit, field.cells[:count])
    elif gates.choice[unit] == NONE and field.path_requests.goal[unit] != marches.stand[unit]:
        halt(field, unit)
        request_path(field, unit, marches.stand[unit])


@helper
def hand_back(field: SiegeState, unit: int) -> None:
    """Tell the planner that a unit is no longer where its order thinks."""
    troops = field.world.troops
    troops.asking[unit] = True
    troops.state[unit] = ROUTE_BLOCKED
    field.marches.asked_tick[unit] = field.world.tick


@helper
def _book(field: SiegeState, unit: int, gate: int) -> None:
    """Reserve the quickest of a chokepoint's alternatives. A wary unit takes none that is under more fire."""
    gates = field.gates
    barrier = field.gates.barrier[gate]
    for other in range(gates.count if field.terms.wary else 0):
        if gates.barrier[other] == barrier and field.danger[gates.first[other]] > field.danger[gates.first[gate]]:
            gates.barrier[other] = _SHUNNED
    chosen = reserve(gates, field.bodies, field.world.site.graph, unit, field.marches.stand[unit], barrier)
    for other in range(gates.count):
        gates.barrier[other] = barrier if gates.barrier[other] == _SHUNNED else gates.barrier[other]
    field.diverted += chosen != NONE and chosen != gate
    if chosen == NONE:
        field.marches.gate[unit] = NONE


@helper
def _find_work(field: SiegeState, unit: int) -> None:
    """A unit has come to a stop. It asks its planner, and if that has no use for it, makes for the base."""
    world = field.world
    marches = field.marches
    if seconds_since(field, marches.asked_tick[unit]) < _ASK_AGAIN_S:
        return
    ignored = seconds_since(field, marches.asked_tick[unit]) < 2 * _ASK_AGAIN_S
    hand_back(field, unit)
    if stands(world.site, marches.objective[unit]):
        request_path(field, unit, marches.stand[unit])
    elif ignored:
        request_path(field, unit, world.site.buildings.cell[0])


@helper
def march(field: SiegeState, unit: int) -> None:
    troops = field.world.troops
    marches = field.marches
    gates = field.gates
    here = cell_of(field, unit)
    crossed = gates.crossed[unit]
    if crossed != NONE:
        marches.behind[unit] = gates.barrier[crossed]
        if crossed != marches.gate[unit] and field.terms.wary:
            hand_back(field, unit)
    read_order(field, unit, crossed != NONE)
    if gates.choice[unit] != NONE:
        return
    gate = marches.gate[unit]
    away = math.inf if gate == NONE else gates.costs[gate, here]
    if gate != NONE and away < (_BOOK_BRIDGE_CELLS if gates.barrier[gate] == BRIDGES else _BOOK_BREACH_CELLS):
        if away > _TOO_LATE_CELLS:
            _book(field, unit, gate)
        else:
            marches.gate[unit] = NONE
    elif not follow_requested_path(field, unit):
        if (field.world.tick + unit) % 4 == 0:
            _catch_up(field, unit, 8)
            marches.node[unit] = troops.node[unit]
        if waypoints_left(field.bodies, unit) == 0:
            _find_work(field, unit)
