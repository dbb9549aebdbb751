"""Units hit units, walls and buildings."""

import math

from engine.crowd.bodies import remove_body
from engine.crowd.wall_collision import length_of
from engine.grid.graph import cell_at, on_map, xy_of
from engine.grid.kinds import BREAKABLE
from engine.kernels import NONE, helper, inlined
from engine.siege.state import SiegeState, can_walk_to, cell_of
from engine.sim.combat.damage import damage_per_tick
from engine.sim.combat.reach import CELLS_IN_REACH, can_hit_from, target_in_reach
from engine.sim.site import size_of
from engine.sim.systems.damage import strike, wound
from engine.sim.unit_table import is_alive

_BEHIND = -0.25
"""A blow is from behind if the cosine of its angle to the victim's gaze is below this."""


@inlined
def _face(siege: SiegeState, body: int, dx: float, dy: float) -> None:
    fighters = siege.fighters
    distance = max(length_of(dx, dy), 1e-9)
    fighters.look_x[body], fighters.look_y[body] = dx / distance, dy / distance
    fighters.striking[body] = True
    fighters.contact_tick[body] = siege.world.tick


@helper
def hit_fighter(siege: SiegeState, body: int, victim: int, by_hand: bool) -> None:
    """Deal one tick's damage to a living unit."""
    bodies = siege.bodies
    fighters = siege.fighters
    _face(siege, body, bodies.x[victim] - bodies.x[body], bodies.y[victim] - bodies.y[body])
    facing = -fighters.look_x[body] * fighters.look_x[victim] - fighters.look_y[body] * fighters.look_y[victim]
    factor = siege.terms.backstab if by_hand and facing < _BEHIND else 1.0
    wound(siege.world, victim, damage_per_tick(siege.world.troops.dps[body]) * factor)


@helper
def remove_fallen(siege: SiegeState) -> None:
    """Take the bodies of those who have just died out of the crowd."""
    for unit in range(siege.world.troops.count):
        if siege.bodies.active[unit] and not is_alive(siege.world.troops, unit):
            remove_body(siege.bodies, unit)
            siege.fighters.since_tick[unit] = siege.world.tick
            siege.path_requests.goal[unit] = NONE


@helper
def way_to_target(siege: SiegeState, unit: int, target: int) -> tuple[float, float]:
    """From a unit to the nearest point of a wall or building."""
    site = siege.world.site
    x, y = siege.bodies.x[unit], siege.bodies.y[unit]
    left, top = xy_of(site.graph, target)
    size = size_of(site, target)
    return min(max(x, float(left)), float(left + size)) - x, min(max(y, float(top)), float(top + size)) - y


@helper
def hit_target(siege: SiegeState, unit: int, target: int) -> bool:
    """Strike a wall or building if it is in reach."""
    if not can_hit_from(siege.world.site, cell_of(siege, unit), target):
        return False
    dx, dy = way_to_target(siege, unit, target)
    _face(siege, unit, dx, dy)
    strike(siege.world, unit, target)
    return True


@helper
def nearest_target_in_reach(siege: SiegeState, unit: int) -> int:
    """The nearest wall or building that a unit could hit, or NONE."""
    nearest = NONE
    least = math.inf
    for index in range(CELLS_IN_REACH):
        target = target_in_reach(siege.world.site, cell_of(siege, unit), index)
        if target != NONE:
            dx, dy = way_to_target(siege, unit, target)
            if length_of(dx, dy) < least:
                nearest = target
                least = length_of(dx, dy)
    return nearest


@helper
def wall_nearby(siege: SiegeState, unit: int, cells: int) -> int:
    """The nearest wall within so many cells that a unit can walk straight up to, or NONE."""
    graph = siege.world.site.graph
    x, y = siege.bodies.x[unit], siege.bodies.y[unit]
    nearest = NONE
    least = float(cells)
    for row in range(int(y) - cells, int(y) + cells + 1):
        for column in range(int(x) - cells, int(x) + cells + 1):
            if on_map(graph, column, row) and graph.access[cell_at(graph, column, row)] == BREAKABLE:
                dx, dy = way_to_target(siege, unit, cell_at(graph, column, row))
                if length_of(dx, dy) < least and can_walk_to(siege, unit, x + 0.9 * dx, y + 0.9 * dy):
                    nearest = cell_at(graph, column, row)
                    least = length_of(dx, dy)
    return nearest
