"""Claiming and giving up attack positions. With stacking off, only one unit can attack from a cell."""

from engine.kernels import NONE, helper, inlined
from engine.sim.combat.position_sharing import list_positions
from engine.sim.combat.reach import MELEE, can_hit_from, cells_in_reach, is_ranged, target_in_reach
from engine.sim.world import World


@helper
def disengage(world: World, unit: int) -> None:
    """Give up a unit's attack position, if it has one."""
    troops = world.troops
    vacancies = world.vacancies
    post = troops.post[unit]
    if post != NONE and not world.stacking:
        world.holder[post] = NONE
        vacancies.clock += 1
        for index in range(cells_in_reach(MELEE)):
            target = target_in_reach(world.site, post, index, MELEE)
            if target != NONE:
                vacancies.freed[target] = vacancies.clock
    troops.engaged[unit] = NONE
    troops.post[unit] = NONE


@inlined
def _is_known_full(world: World, target: int, cell: int, range_cells: float) -> bool:
    """Whether a search from this cell found every position taken, and nothing has changed since."""
    vacancies = world.vacancies
    if vacancies.map_version != world.site.version:
        vacancies.clock += 1
        vacancies.map_version = world.site.version
        vacancies.map_changed = vacancies.clock
    # Only the positions that touch a target are kept track of, so for a ranged unit any that came free counts.
    last_change = vacancies.clock if is_ranged(range_cells) else max(vacancies.freed[target], vacancies.map_changed)
    is_same_search = vacancies.full_target[cell] == target and vacancies.full_range[cell] == range_cells
    return is_same_search and vacancies.full_since[cell] >= last_change


@helper
def _nearest_free_position(world: World, target: int, cell: int, range_cells: float) -> int:
    if _is_known_full(world, target, cell, range_cells):
        return NONE
    search = world.position_search
    count = list_positions(search, world.site, target, cell, range_cells)
    for entry in search.positions[:count]:
        if world.holder[search.cell[entry]] == NONE:
            return search.cell[entry]
    world.vacancies.full_target[cell] = target
    world.vacancies.full_range[cell] = range_cells
    world.vacancies.full_since[cell] = world.vacancies.clock
    return NONE


@helper
def engage(world: World, unit: int, target: int) -> bool:
    """Claim an attack position for a unit that has stopped: its own cell or the nearest free one. False if none."""
    cell = world.troops.cell[unit]
    range_cells = world.troops.range[unit]
    if world.holder[cell] != NONE or not can_hit_from(world.site, cell, target, range_cells):
        cell = _nearest_free_position(world, target, cell, range_cells)
    if cell == NONE:
        return False
    world.troops.engaged[unit] = target
    world.troops.post[unit] = cell
    if not world.stacking:
        world.holder[cell] = unit
    return True
