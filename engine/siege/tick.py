"""Siege's schedule of systems. As in a battle, the planner runs between the two halves of a tick."""

from engine.crowd.chokepoints import guide_bodies
from engine.crowd.integration import step_bodies
from engine.kernels import NONE, IntTable, kernel
from engine.siege.state import BRIDGES, TICK_S, SiegeState
from engine.siege.systems.defenders import step_ally, step_commander
from engine.siege.systems.enemies import step_enemy
from engine.siege.systems.map_changes import (
    begin_turn,
    count_casualties,
    follow_map,
    open_gate,
    place_defenders,
    place_newcomers,
    report_places,
)
from engine.sim.systems.arrivals import land_units
from engine.sim.systems.defences import fire_defences


@kernel
def set_up(field: SiegeState, bridges: IntTable, post: int, defenders: int, facing: tuple[float, float]) -> None:
    """`bridges` has a row for each: the first and the last cell across it."""
    follow_map(field)
    for bridge in range(len(bridges)):
        open_gate(field, bridges[bridge, 0], bridges[bridge, 1], BRIDGES)
    place_defenders(field, post, defenders, facing)


@kernel
def begin_tick(field: SiegeState) -> None:
    field.world.tick += 1
    land_units(field.world)
    place_newcomers(field)


@kernel
def think(field: SiegeState) -> None:
    """Every mind takes its step, and blows are struck."""
    field.fighters.striking[:] = False
    for unit in range(field.world.troops.count):
        field.world.troops.hit[unit] = NONE
        if field.bodies.active[unit]:
            begin_turn(field, unit)
            step_enemy(field, field.enemies, unit)
    if field.bodies.active[field.commander]:
        step_commander(field)
    for ally in range(field.commander + 1, len(field.spotted)):
        if field.bodies.active[ally]:
            step_ally(field, field.allies, ally)


@kernel
def move(field: SiegeState) -> None:
    """Bodies queue and walk, and then the cannons fire."""
    world = field.world
    follow_map(field)
    guide_bodies(field.gates, field.bodies, world.site.graph, TICK_S)
    step_bodies(field.bodies, world.site.graph, TICK_S)
    report_places(field)
    if world.site.buildings.defences > 0:
        fire_defences(world)
    count_casualties(field)
