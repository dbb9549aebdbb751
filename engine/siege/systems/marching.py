"""Makes the crowd follow the raid's routes. A route becomes waypoints, and a chokepoint on it becomes a reservation."""

from engine.crowd.chokepoints import release, reserve
from engine.crowd.wall_collision import is_open
from engine.crowd.waypoints import waypoints_left
from engine.grid.graph import cell_at
from engine.kernels import NONE, Ints, IntTable, Longs, helper, kernel
from engine.siege.state import BASE, RIVER_BARRIER, SiegeState, cell_of, seconds_since
from engine.siege.systems.path_requests import follow_requested_path, request_path, stop_walking, walk_cells
from engine.siege.transitions import Enemy
from engine.sim.site import stands, target_at

_RESERVE_BRIDGE_CELLS = 32.0
_RESERVE_BREACH_CELLS = 7.0
"""A unit reserves a slot once it is this near. Bridges lie far apart, so it must choose among them early."""
_TOO_NEAR_TO_RESERVE_CELLS = 1.5
_IDLE_SECONDS = 1.0
"""A unit that has nowhere to go looks for something to do this often."""
_HIDDEN_BARRIER = -2
"""A chokepoint is given this barrier for a moment, so that `reserve` does not see it as an alternative."""


@helper
def _scan_route(siege: SiegeState, unit: int, route: IntTable) -> int:
    """Copy a route into `scratch_cells`, up to its first wall or building, and return the number of cells.

    On the way it records the unit's next chokepoint, its target and the cell to attack from.
    """
    site = siege.world.site
    march = siege.march
    march.next_chokepoint[unit] = NONE
    march.attack_cell[unit] = cell_of(siege, unit)
    for index in range(len(route)):
        cell = cell_at(site.graph, route[index, 0], route[index, 1])
        if not is_open(site.graph, cell):
            march.target[unit] = target_at(site, cell)
            return index
        chokepoint = siege.chokepoint_at[cell]
        is_first_chokepoint = chokepoint != NONE and march.next_chokepoint[unit] == NONE
        if is_first_chokepoint and siege.chokepoints.barrier[chokepoint] != march.last_barrier[unit]:
            march.next_chokepoint[unit] = chokepoint
        siege.scratch_cells[index] = cell
        march.attack_cell[unit] = cell
    return len(route)


@helper
def _set_route(siege: SiegeState, unit: int, objective: int, route: IntTable) -> None:
    march = siege.march
    chokepoints = siege.chokepoints
    march.target[unit] = objective
    march.has_order[unit] = objective != NONE
    cell_count = _scan_route(siege, unit, route)
    # A reservation is kept as long as the route crosses the same barrier next.
    upcoming = march.next_chokepoint[unit]
    reserved = chokepoints.choice[unit]
    if reserved != NONE and (upcoming == NONE or chokepoints.barrier[upcoming] != chokepoints.barrier[reserved]):
        release(chokepoints, siege.bodies, unit)
    stop_walking(siege, unit)
    if stands(siege.world.site, march.target[unit]):
        siege.was_ordered[march.target[unit]] = True
        walk_cells(siege, unit, siege.scratch_cells[:cell_count])


@kernel
def set_routes(siege: SiegeState, units: Ints, objectives: IntTable, cells: IntTable, starts: Longs) -> None:
    """Set units walking along the raid's routes. `cells` and `starts` are those of `Routes`.

    A unit that is busy with a defender, or with a breach of its own, is skipped. It asks again when it next marches.
    """
    for index in range(len(units)):
        unit = units[index]
        state = siege.enemy_machine.state[unit]
        siege.march.needs_route[unit] = False
        is_besieging_by_order = state == Enemy.BESIEGE.value and not siege.march.is_making_breach[unit]
        if state == Enemy.MARCH.value or is_besieging_by_order:
            x, y = objectives[index, 0], objectives[index, 1]
            objective = NONE if x == NONE else cell_at(siege.world.site.graph, x, y)
            _set_route(siege, unit, objective, cells[starts[index] : starts[index + 1]])


@helper
def _reserve_slot(siege: SiegeState, unit: int, planned: int) -> None:
    """Reserve the planned chokepoint or a quicker alternative. With `avoids_fire`, none under more fire is taken."""
    chokepoints = siege.chokepoints
    barrier = chokepoints.barrier[planned]
    if siege.settings.avoids_fire:
        planned_danger = siege.danger[chokepoints.first[planned]]
        for other in range(chokepoints.count):
            if chokepoints.barrier[other] == barrier and siege.danger[chokepoints.first[other]] > planned_danger:
                chokepoints.barrier[other] = _HIDDEN_BARRIER
    chosen = reserve(chokepoints, siege.bodies, siege.world.site.graph, unit, siege.march.attack_cell[unit], barrier)
    for other in range(chokepoints.count):
        if chokepoints.barrier[other] == _HIDDEN_BARRIER:
            chokepoints.barrier[other] = barrier
    if chosen == NONE:
        siege.march.next_chokepoint[unit] = NONE
    elif chosen != planned:
        siege.diversions += 1


@helper
def _recover_from_idling(siege: SiegeState, unit: int) -> None:
    """Have a unit that has stopped read its route again. If it has no order, send it towards the base."""
    march = siege.march
    if seconds_since(siege, march.idle_timer_tick[unit]) < _IDLE_SECONDS:
        return
    march.idle_timer_tick[unit] = siege.world.tick
    if march.has_order[unit]:
        march.needs_route[unit] = True
    else:
        request_path(siege, unit, siege.world.site.buildings.cell[BASE])


@helper
def follow_route(siege: SiegeState, unit: int) -> None:
    """Keep a marching unit going for one tick. While it holds a reservation, the chokepoint table guides it."""
    march = siege.march
    chokepoints = siege.chokepoints
    if chokepoints.crossed[unit] != NONE:
        march.last_barrier[unit] = chokepoints.barrier[chokepoints.crossed[unit]]
        march.needs_route[unit] = True
    if chokepoints.choice[unit] != NONE or march.needs_route[unit]:
        return
    upcoming = march.next_chokepoint[unit]
    if upcoming != NONE:
        walk_cost = chokepoints.costs[upcoming, cell_of(siege, unit)]
        if walk_cost <= _TOO_NEAR_TO_RESERVE_CELLS:
            march.next_chokepoint[unit] = NONE
            return
        is_bridge = chokepoints.barrier[upcoming] == RIVER_BARRIER
        if walk_cost < (_RESERVE_BRIDGE_CELLS if is_bridge else _RESERVE_BREACH_CELLS):
            _reserve_slot(siege, unit, upcoming)
            return
    has_request = follow_requested_path(siege, unit)
    if not has_request and waypoints_left(siege.bodies, unit) == 0:
        _recover_from_idling(siege, unit)
