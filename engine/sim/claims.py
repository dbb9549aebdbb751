"""Taking and giving up a place at a target. With stacking off, a cell holds one hitter."""

from engine.grid.kinds import PASSABLE
from engine.grid.neighbours import DIRECTIONS
from engine.kernels import NONE, helper, inlined
from engine.sim.positions import list_positions
from engine.sim.site import target_at, touches
from engine.sim.world import World


@helper
def disengage(world: World, unit: int) -> None:
    troops = world.troops
    vacancies = world.vacancies
    post = world.troops.post[unit]
    if post != NONE and not world.stacking:
        world.holder[post] = NONE
        vacancies.clock += 1
        for k in range(DIRECTIONS):
            target = target_at(world.site, post + world.site.graph.neighbours.offset[k])
            if target != NONE:
                vacancies.freed[target] = vacancies.clock
    troops.engaged[unit] = troops.post[unit] = NONE


@inlined
def _known_full(world: World, target: int, cell: int) -> bool:
    vacancies = world.vacancies
    if vacancies.map_version != world.site.version:
        vacancies.clock += 1
        vacancies.map_version = world.site.version
        vacancies.map_changed = vacancies.clock
    since = vacancies.full_since[cell]
    return vacancies.full_target[cell] == target and since >= max(vacancies.freed[target], vacancies.map_changed)


@helper
def _nearest_unclaimed(world: World, target: int, cell: int) -> int:
    if not _known_full(world, target, cell):
        near = world.position_search
        for entry in near.positions[: list_positions(near, world.site, target, cell)]:
            if world.holder[near.cell[entry]] == NONE:
                return near.cell[entry]
        world.vacancies.full_target[cell] = target
        world.vacancies.full_since[cell] = world.vacancies.clock
    return NONE


@helper
def engage(world: World, unit: int, target: int) -> bool:
    """Find a standing unit its place at a target. Returns False if there is none."""
    cell = world.troops.cell[unit]
    may_stay = world.holder[cell] == NONE and world.site.graph.access[cell] == PASSABLE
    if not (may_stay and touches(world.site, cell, target)):
        cell = _nearest_unclaimed(world, target, cell)
    if cell != NONE:
        world.troops.engaged[unit] = target
        world.troops.post[unit] = cell
        if not world.stacking:
            world.holder[cell] = unit
    return cell != NONE
