"""Joins the raid's routes to the crowd: a route becomes waypoints, and a chokepoint on it a reservation."""

import math

from engine.crowd.chokepoints import release, reserve
from engine.crowd.wall_collision import centre_of, is_open, length_of
from engine.crowd.waypoints import waypoints_left
from engine.grid.graph import cell_at
from engine.kernels import NONE, Ints, IntTable, Longs, helper, inlined, kernel
from engine.siege.state import BRIDGES, SiegeState, cell_of, seconds_since
from engine.siege.systems.path_requests import follow_requested_path, halt, request_path, walk_cells
from engine.siege.transitions import Enemy
from engine.sim.site import stands, target_at

_BOOK_BRIDGE_CELLS = 32.0
_BOOK_BREACH_CELLS = 7.0
_TOO_LATE_CELLS = 1.5
"""A slot is booked between these distances from a chokepoint."""
_IDLE_SECONDS = 1.0
"""How long a unit stands about before it finds itself something to do."""
_SHUNNED = -2


@inlined
def cells_away(siege: SiegeState, unit: int, cell: int) -> float:
    x, y = centre_of(siege.world.site.graph, cell)
    return length_of(x - siege.bodies.x[unit], y - siege.bodies.y[unit])


@helper
def _list_route(siege: SiegeState, unit: int, route: IntTable) -> int:
    """Write a route's cells up to its first wall into `siege.cells`, note what it meets, and return how many."""
    site = siege.world.site
    marches = siege.marches
    marches.gate[unit] = NONE
    marches.stand[unit] = cell_of(siege, unit)
    for index in range(len(route)):
        cell = cell_at(site.graph, route[index, 0], route[index, 1])
        if not is_open(site.graph, cell):
            marches.objective[unit] = target_at(site, cell)
            return index
        gate = siege.gate_at[cell]
        if gate != NONE and marches.gate[unit] == NONE and siege.gates.barrier[gate] != marches.behind[unit]:
            marches.gate[unit] = gate
        siege.cells[index] = marches.stand[unit] = cell
    return len(route)


@helper
def _take_route(siege: SiegeState, unit: int, objective: int, route: IntTable) -> None:
    marches = siege.marches
    gates = siege.gates
    marches.objective[unit] = objective
    marches.has_order[unit] = objective != NONE
    count = _list_route(siege, unit, route)
    gate = marches.gate[unit]
    booked = gates.choice[unit]
    if booked != NONE and (gate == NONE or gates.barrier[gate] != gates.barrier[booked]):
        release(gates, siege.bodies, unit)
    halt(siege, unit)
    if stands(siege.world.site, marches.objective[unit]):
        walk_cells(siege, unit, siege.cells[:count])


@kernel
def take_routes(siege: SiegeState, units: Ints, objectives: IntTable, cells: IntTable, starts: Longs) -> None:
    """Set units walking along new routes. One that is fighting or sapping asks again when it marches on."""
    for index in range(len(units)):
        unit = units[index]
        state = siege.enemies.state[unit]
        siege.marches.wants_route[unit] = False
        if state == Enemy.MARCH.value or (state == Enemy.BESIEGE.value and not siege.marches.sapping[unit]):
            x, y = objectives[index, 0], objectives[index, 1]
            objective = NONE if x == NONE else cell_at(siege.world.site.graph, x, y)
            _take_route(siege, unit, objective, cells[starts[index] : starts[index + 1]])


@helper
def _book(siege: SiegeState, unit: int, gate: int) -> None:
    """Reserve the quickest of a chokepoint's alternatives. A wary unit takes none that is under more fire."""
    gates = siege.gates
    barrier = siege.gates.barrier[gate]
    for other in range(gates.count if siege.terms.wary else 0):
        if gates.barrier[other] == barrier and siege.danger[gates.first[other]] > siege.danger[gates.first[gate]]:
            gates.barrier[other] = _SHUNNED
    chosen = reserve(gates, siege.bodies, siege.world.site.graph, unit, siege.marches.stand[unit], barrier)
    for other in range(gates.count):
        gates.barrier[other] = barrier if gates.barrier[other] == _SHUNNED else gates.barrier[other]
    siege.diverted += chosen != NONE and chosen != gate
    if chosen == NONE:
        siege.marches.gate[unit] = NONE


@helper
def _find_work(siege: SiegeState, unit: int) -> None:
    """A unit has come to a stop. It reads its route again, and if the planner has no use for it, makes for the base."""
    marches = siege.marches
    if seconds_since(siege, marches.busy_tick[unit]) < _IDLE_SECONDS:
        return
    marches.busy_tick[unit] = siege.world.tick
    if marches.has_order[unit]:
        marches.wants_route[unit] = True
    else:
        request_path(siege, unit, siege.world.site.buildings.cell[0])


@helper
def march(siege: SiegeState, unit: int) -> None:
    """One tick of a unit on its way."""
    marches = siege.marches
    gates = siege.gates
    if gates.crossed[unit] != NONE:
        marches.behind[unit] = gates.barrier[gates.crossed[unit]]
        marches.wants_route[unit] = True
    if gates.choice[unit] != NONE or marches.wants_route[unit]:
        return
    gate = marches.gate[unit]
    away = math.inf if gate == NONE else gates.costs[gate, cell_of(siege, unit)]
    if gate != NONE and away < (_BOOK_BRIDGE_CELLS if gates.barrier[gate] == BRIDGES else _BOOK_BREACH_CELLS):
        if away > _TOO_LATE_CELLS:
            _book(siege, unit, gate)
        else:
            marches.gate[unit] = NONE
    elif not follow_requested_path(siege, unit) and waypoints_left(siege.bodies, unit) == 0:
        _find_work(siege, unit)
