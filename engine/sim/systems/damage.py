"""Applying damage: to a wall or a building, which may fall, and to a unit, which may die."""

from engine.grid.graph import xy_of
from engine.kernels import NONE, helper, inlined
from engine.sim.combat.damage import damage_per_tick, dps_against, is_destroyed
from engine.sim.events import Event, add_event
from engine.sim.orders import cancel_order
from engine.sim.site import count_fall, paint, size_of
from engine.sim.unit_table import BY_PLANNER, DEAD
from engine.sim.world import World

_GROUND_KIND = 0


@helper
def _note_first_blow(world: World, unit: int, target: int) -> None:
    site = world.site
    site.damaged[target] = True
    if site.building_at[target] == NONE:
        site.walls_damaged += 1
        add_event(world.log, world.tick, Event.WALL_STRUCK, unit, xy_of(site.graph, target))
    else:
        add_event(world.log, world.tick, Event.BUILDING_STRUCK, unit, xy_of(site.graph, target))


@helper
def note_fall(world: World, unit: int, target: int) -> None:
    """Count and log the fall of a target that is still on the map."""
    site = world.site
    if site.building_at[target] == NONE:
        site.walls_destroyed += 1
        add_event(world.log, world.tick, Event.WALL_FELL, unit, xy_of(site.graph, target))
    else:
        count_fall(site.buildings, site.building_at[target])
        add_event(world.log, world.tick, Event.BUILDING_FELL, unit, xy_of(site.graph, target))


@helper
def _destroy(world: World, unit: int, target: int) -> None:
    site = world.site
    size = size_of(site, target)
    note_fall(world, unit, target)
    for row in range(size):
        for column in range(size):
            paint(site, target + row * site.graph.stride + column, _GROUND_KIND)


@inlined
def strike(world: World, unit: int, target: int) -> None:
    """Deal one tick of a unit's damage to a target."""
    hp = world.site.graph.hp
    world.troops.hit[unit] = target
    if not world.site.damaged[target]:
        _note_first_blow(world, unit, target)
    hp[target] -= damage_per_tick(dps_against(world.site, world.troops, unit, target))
    if is_destroyed(hp[target]):
        _destroy(world, unit, target)


@helper
def kill(world: World, unit: int) -> None:
    """Take a living unit out of play. Its row stays in the table."""
    troops = world.troops
    troops.hp[unit] = 0.0
    troops.state[unit] = DEAD
    troops.asking[unit] = False
    troops.alive -= 1
    if troops.command[unit] != BY_PLANNER:
        troops.manual -= 1
    cancel_order(world, unit)
    add_event(world.log, world.tick, Event.DIED, unit, (int(troops.x[unit]), int(troops.y[unit])))


@helper
def wound(world: World, unit: int, damage: float) -> None:
    """Take hit points from a living unit."""
    world.troops.hp[unit] -= damage
    if is_destroyed(world.troops.hp[unit]):
        kill(world, unit)
