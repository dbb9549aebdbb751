"""Units hit units, walls and buildings."""

import math

from engine.crowd.bodies import remove_body
from engine.crowd.wall_collision import length_of
from engine.grid.graph import cell_at, on_map, xy_of
from engine.grid.kinds import BREAKABLE
from engine.grid.neighbours import DIRECTIONS
from engine.kernels import NONE, helper, inlined
from engine.siege.state import TICK_S, SiegeState, can_walk_to, cell_of
from engine.sim.site import size_of, target_at
from engine.sim.systems.damage import HP_EPSILON, strike
from engine.sim.systems.defences import wound
from engine.sim.unit_table import HITTING, is_alive

WALL_REACH_CELLS = 0.9
"""Less than a wall is thick, so that nothing is hit through one."""
_BEHIND = -0.25
"""A blow is from behind if the cosine of its angle to the victim's gaze is below this."""


@inlined
def _face(field: SiegeState, body: int, dx: float, dy: float) -> None:
    fighters = field.fighters
    distance = max(length_of(dx, dy), 1e-9)
    fighters.look_x[body], fighters.look_y[body] = dx / distance, dy / distance
    fighters.striking[body] = True
    fighters.contact_tick[body] = field.world.tick


@helper
def fall(field: SiegeState, body: int) -> None:
    remove_body(field.bodies, body)
    field.fighters.hp[body] = 0.0
    field.fighters.since_tick[body] = field.world.tick
    field.path_requests.goal[body] = NONE


@helper
def hit_fighter(field: SiegeState, body: int, victim: int, by_hand: bool) -> None:
    bodies = field.bodies
    fighters = field.fighters
    troops = field.world.troops
    _face(field, body, bodies.x[victim] - bodies.x[body], bodies.y[victim] - bodies.y[body])
    facing = -fighters.look_x[body] * fighters.look_x[victim] - fighters.look_y[body] * fighters.look_y[victim]
    damage = fighters.dps[body] * TICK_S * (field.terms.backstab if by_hand and facing < _BEHIND else 1.0)
    fighters.hp[victim] -= damage
    if victim < field.commander and is_alive(troops, victim):
        wound(field.world, victim, damage)
    if fighters.hp[victim] <= HP_EPSILON:
        fall(field, victim)


@helper
def way_to_target(field: SiegeState, unit: int, target: int) -> tuple[float, float]:
    """From a unit to the nearest point of a wall or building."""
    site = field.world.site
    x, y = field.bodies.x[unit], field.bodies.y[unit]
    left, top = xy_of(site.graph, target)
    size = size_of(site, target)
    return min(max(x, float(left)), float(left + size)) - x, min(max(y, float(top)), float(top + size)) - y


@helper
def hit_target(field: SiegeState, unit: int, target: int) -> bool:
    """Strike a wall or building if it is in reach."""
    dx, dy = way_to_target(field, unit, target)
    troops = field.world.troops
    if length_of(dx, dy) > WALL_REACH_CELLS:
        return False
    _face(field, unit, dx, dy)
    troops.state[unit], troops.engaged[unit], troops.post[unit] = HITTING, target, cell_of(field, unit)
    strike(field.world, unit, target)
    return True


@helper
def target_in_reach(field: SiegeState, unit: int) -> int:
    """The nearest wall or building that a unit could hit, or NONE."""
    site = field.world.site
    here = cell_of(field, unit)
    nearest = NONE
    least = math.inf
    for k in range(DIRECTIONS):
        target = target_at(site, here + site.graph.neighbours.offset[k])
        if target != NONE:
            dx, dy = way_to_target(field, unit, target)
            if length_of(dx, dy) < min(least, WALL_REACH_CELLS):
                nearest = target
                least = length_of(dx, dy)
    return nearest


@helper
def wall_nearby(field: SiegeState, unit: int, cells: int) -> int:
    """The nearest wall within so many cells that a unit can walk straight up to, or NONE."""
    graph = field.world.site.graph
    x, y = field.bodies.x[unit], field.bodies.y[unit]
    nearest = NONE
    least = float(cells)
    for row in range(int(y) - cells, int(y) + cells + 1):
        for column in range(int(x) - cells, int(x) + cells + 1):
            if on_map(graph, column, row) and graph.access[cell_at(graph, column, row)] == BREAKABLE:
                dx, dy = way_to_target(field, unit, cell_at(graph, column, row))
                if length_of(dx, dy) < least and can_walk_to(field, unit, x + 0.9 * dx, y + 0.9 * dy):
                    nearest = cell_at(graph, column, row)
                    least = length_of(dx, dy)
    return nearest
