"""Siege's schedule of systems. As in a battle, the planner runs between the two halves of a tick."""

from engine.crowd.chokepoints import guide_bodies
from engine.crowd.wall_collision import length_of
from engine.kernels import NONE, IntTable, kernel
from engine.siege.state import BRIDGES, COMMANDER, TICK_S, SiegeState
from engine.siege.systems.attacks import remove_fallen
from engine.siege.systems.defenders import step_ally, step_commander
from engine.siege.systems.enemies import step_enemy
from engine.siege.systems.map_changes import follow_map, open_gate
from engine.siege.systems.placement import land_attackers, place_defenders
from engine.sim.movement.steered import steer_units
from engine.sim.systems.defences import fire_defences
from engine.sim.unit_table import is_alive

_TURNING_SHARE = 0.2
"""A unit looks the way that it goes once it moves at this share of its speed."""


@kernel
def set_up(siege: SiegeState, bridges: IntTable, post: int, facing: tuple[float, float]) -> None:
    """`bridges` has a row for each: the first and the last cell across it."""
    follow_map(siege)
    for bridge in range(len(bridges)):
        open_gate(siege, bridges[bridge, 0], bridges[bridge, 1], BRIDGES)
    place_defenders(siege, post, facing)


@kernel
def begin_tick(siege: SiegeState) -> None:
    siege.world.tick += 1
    land_attackers(siege)


@kernel
def think(siege: SiegeState) -> None:
    """Every unit's state machine takes its step, and blows are struck."""
    troops = siege.world.troops
    siege.fighters.striking[:] = False
    for unit in range(siege.first_attacker, troops.count):
        troops.hit[unit] = NONE
        if is_alive(troops, unit):
            step_enemy(siege, siege.enemies, unit)
    remove_fallen(siege)
    if is_alive(troops, COMMANDER):
        step_commander(siege)
    for ally in range(COMMANDER + 1, siege.first_attacker):
        if is_alive(troops, ally):
            step_ally(siege, siege.allies, ally)
    remove_fallen(siege)


@kernel
def move(siege: SiegeState) -> None:
    """Bodies queue and walk, and then the cannons fire."""
    world = siege.world
    bodies = siege.bodies
    follow_map(siege)
    guide_bodies(siege.gates, bodies, world.site.graph, TICK_S)
    steer_units(world, bodies)
    for body in range(bodies.count):
        is_moving = length_of(bodies.vx[body], bodies.vy[body]) > _TURNING_SHARE * bodies.speed[body]
        if bodies.active[body] and is_moving and not siege.fighters.striking[body]:
            siege.fighters.look_x[body], siege.fighters.look_y[body] = bodies.facing_x[body], bodies.facing_y[body]
    fire_defences(world)
    remove_fallen(siege)
