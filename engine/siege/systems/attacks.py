"""Striking units, walls and buildings, and finding a wall or a building to strike."""

import math

from engine.crowd.bodies import knock_body, remove_body
from engine.crowd.neighbours import bodies_within
from engine.crowd.wall_collision import direction_of, length_of
from engine.grid.graph import cell_at, on_map, xy_of
from engine.grid.kinds import BREAKABLE
from engine.kernels import NONE, helper, inlined, kernel
from engine.siege.state import COMMANDER, MIN_DISTANCE_CELLS, SiegeState, cell_of, has_clear_line, is_shooter
from engine.sim.combat.damage import damage_per_tick
from engine.sim.combat.reach import MELEE, can_hit_from, cells_in_reach, target_in_reach
from engine.sim.site import size_of, stands
from engine.sim.systems.damage import strike, wound
from engine.sim.unit_table import ATTACKERS, is_alive

_BACKSTAB_COSINE = -0.25
"""A blow is from behind if the cosine of the angle between the victim's gaze and the attacker is below this."""
_STRIKING_DISTANCE_CELLS = 0.9
"""A body may stand anywhere in an attack position, so it must also be this near. That keeps a crowd's back rows out."""
_SHORT_OF_WALL_SHARE = 0.9
"""A line to a wall is tested over this share of its length, or the wall itself would block it."""


@inlined
def _begin_blow(siege: SiegeState, unit: int, dx: float, dy: float) -> None:
    """Turn a unit in the direction of its blow, and record that it is striking."""
    combat = siege.combat
    distance = max(length_of(dx, dy), MIN_DISTANCE_CELLS)
    combat.look_x[unit] = dx / distance
    combat.look_y[unit] = dy / distance
    combat.is_striking[unit] = True
    combat.last_action_tick[unit] = siege.world.tick


@inlined
def _wound_by(siege: SiegeState, unit: int, victim: int, damage: float) -> None:
    wound(siege.world, victim, damage)
    if unit < siege.first_attacker and not is_alive(siege.world.troops, victim):
        siege.combat.was_slain_by_squad[victim] = True


@helper
def shoot_unit(siege: SiegeState, unit: int, victim: int) -> None:
    """Deal one tick of damage to a living unit from a distance."""
    bodies = siege.bodies
    _begin_blow(siege, unit, bodies.x[victim] - bodies.x[unit], bodies.y[victim] - bodies.y[unit])
    _wound_by(siege, unit, victim, damage_per_tick(siege.world.troops.dps[unit]))


@helper
def strike_unit(siege: SiegeState, unit: int, victim: int) -> None:
    """Deal one tick of melee damage to a living unit. A blow from behind does more."""
    bodies = siege.bodies
    combat = siege.combat
    _begin_blow(siege, unit, bodies.x[victim] - bodies.x[unit], bodies.y[victim] - bodies.y[unit])
    damage = damage_per_tick(siege.world.troops.dps[unit])
    cosine = -combat.look_x[unit] * combat.look_x[victim] - combat.look_y[unit] * combat.look_y[victim]
    if cosine < _BACKSTAB_COSINE:
        damage *= siege.settings.backstab_multiplier
    _wound_by(siege, unit, victim, damage)


@helper
def remove_dead_bodies(siege: SiegeState) -> None:
    """Take the units that have just died out of the crowd."""
    for unit in range(siege.world.troops.count):
        if siege.bodies.active[unit] and not is_alive(siege.world.troops, unit):
            remove_body(siege.bodies, unit)
            siege.combat.spawn_or_death_tick[unit] = siege.world.tick
            siege.path_requests.goal[unit] = NONE


@kernel
def hit_circle(siege: SiegeState, x: float, y: float, radius: float, damage: float, knock_back_cells: float) -> None:
    """The Commander wounds every enemy within a circle, and throws it away from the centre. Heavy ones fly less far."""
    bodies = siege.bodies
    for index in range(bodies_within(bodies, x, y, radius, ATTACKERS, siege.scratch_units)):
        enemy = siege.scratch_units[index]
        away_x, away_y = direction_of(bodies.x[enemy] - x, bodies.y[enemy] - y)
        knock_body(bodies, enemy, knock_back_cells * away_x, knock_back_cells * away_y)
        _wound_by(siege, COMMANDER, enemy, damage)
    remove_dead_bodies(siege)


@helper
def offset_to_target(siege: SiegeState, unit: int, target: int) -> tuple[float, float]:
    """The vector from a unit to the nearest point of a wall or a building."""
    site = siege.world.site
    x, y = siege.bodies.x[unit], siege.bodies.y[unit]
    left, top = xy_of(site.graph, target)
    size = size_of(site, target)
    nearest_x = min(max(x, float(left)), float(left + size))
    nearest_y = min(max(y, float(top)), float(top + size))
    return nearest_x - x, nearest_y - y


@inlined
def can_shoot_target(siege: SiegeState, unit: int, target: int) -> bool:
    """Whether a unit is a shooter that has a wall or a building in range."""
    range_cells = siege.world.troops.range[unit]
    return is_shooter(siege, unit) and can_hit_from(siege.world.site, cell_of(siege, unit), target, range_cells)


@helper
def try_strike_target(siege: SiegeState, unit: int, target: int) -> bool:
    """Strike a wall or a building if it is in reach, and return whether it was."""
    dx, dy = offset_to_target(siege, unit, target)
    is_touching = can_hit_from(siege.world.site, cell_of(siege, unit), target, MELEE)
    is_close = is_touching and length_of(dx, dy) <= _STRIKING_DISTANCE_CELLS
    if not (is_close or can_shoot_target(siege, unit, target)):
        return False
    _begin_blow(siege, unit, dx, dy)
    strike(siege.world, unit, target)
    return True


@helper
def nearest_target_in_reach(siege: SiegeState, unit: int) -> int:
    """The nearest wall or building that a unit could strike from where it stands, or NONE."""
    nearest = NONE
    nearest_distance = _STRIKING_DISTANCE_CELLS
    for index in range(cells_in_reach(MELEE)):
        target = target_in_reach(siege.world.site, cell_of(siege, unit), index, MELEE)
        if target == NONE:
            continue
        dx, dy = offset_to_target(siege, unit, target)
        distance = length_of(dx, dy)
        if distance < nearest_distance:
            nearest = target
            nearest_distance = distance
    return nearest


@helper
def nearest_building_in_range(siege: SiegeState, unit: int) -> int:
    """The nearest building that a unit can shoot from where it stands, or NONE."""
    site = siege.world.site
    nearest = NONE
    nearest_distance = math.inf
    for target in site.buildings.cell:
        if stands(site, target) and can_shoot_target(siege, unit, target):
            distance = length_of(*offset_to_target(siege, unit, target))
            if distance < nearest_distance:
                nearest = target
                nearest_distance = distance
    return nearest


@helper
def nearest_visible_wall(siege: SiegeState, unit: int, range_cells: int) -> int:
    """The nearest wall in range that a unit can walk straight up to, or NONE."""
    graph = siege.world.site.graph
    x, y = siege.bodies.x[unit], siege.bodies.y[unit]
    nearest = NONE
    nearest_distance = float(range_cells)
    for row in range(int(y) - range_cells, int(y) + range_cells + 1):
        for column in range(int(x) - range_cells, int(x) + range_cells + 1):
            cell = cell_at(graph, column, row)
            if not on_map(graph, column, row) or graph.access[cell] != BREAKABLE:
                continue
            dx, dy = offset_to_target(siege, unit, cell)
            distance = length_of(dx, dy)
            front_x = x + _SHORT_OF_WALL_SHARE * dx
            front_y = y + _SHORT_OF_WALL_SHARE * dy
            if distance < nearest_distance and has_clear_line(siege, unit, front_x, front_y):
                nearest = cell
                nearest_distance = distance
    return nearest
