"""A unit hits a wall or a building, which may fall."""

from engine.grid.graph import xy_of
from engine.kernels import NONE, helper, inlined
from engine.scenario.model import TICKS_PER_SECOND
from engine.sim.events import Event, add_event
from engine.sim.site import paint, size_of
from engine.sim.world import World

HP_EPSILON = 1e-6
"""Hit points below this are rounding left by adding up thirtieths."""


@helper
def _first_blow(world: World, unit: int, target: int) -> None:
    site = world.site
    is_wall = world.site.building_at[target] == NONE
    site.damaged[target] = True
    site.walls_damaged += is_wall
    add_event(
        world.log, world.tick, Event.WALL_STRUCK if is_wall else Event.BUILDING_STRUCK, unit, xy_of(site.graph, target)
    )


@helper
def _fall(world: World, unit: int, target: int) -> None:
    site = world.site
    is_wall = world.site.building_at[target] == NONE
    size = size_of(world.site, target)
    for row in range(size):
        for column in range(size):
            paint(site, target + row * site.graph.stride + column, 0)
    site.walls_destroyed += is_wall
    site.buildings.standing -= not is_wall
    add_event(
        world.log, world.tick, Event.WALL_FELL if is_wall else Event.BUILDING_FELL, unit, xy_of(site.graph, target)
    )


@inlined
def strike(world: World, unit: int, target: int) -> None:
    hp = world.site.graph.hp
    world.troops.hit[unit] = target
    if not world.site.damaged[target]:
        _first_blow(world, unit, target)
    hp[target] -= world.troops.dps[unit] / TICKS_PER_SECOND
    if hp[target] <= HP_EPSILON:
        _fall(world, unit, target)
