"""The order in which Siege's systems run. `Fight.step` calls these kernels, and plans paths between them."""

from engine.crowd.chokepoints import guide_bodies
from engine.crowd.wall_collision import cell_under
from engine.kernels import NONE, IntTable, helper, kernel
from engine.siege.state import COMMANDER, FIRST_ALLY, RIVER_BARRIER, SECONDS_PER_TICK, SiegeState, current_speed
from engine.siege.systems.attacks import remove_dead_bodies
from engine.siege.systems.defenders import step_ally, step_commander
from engine.siege.systems.enemies import step_enemy
from engine.siege.systems.gates import swing_gates
from engine.siege.systems.map_changes import register_chokepoint, sync_with_map
from engine.siege.systems.placement import land_attackers, place_defenders, return_commander
from engine.sim.movement.steered import steer_units
from engine.sim.systems.defence_targeting import fire_defences
from engine.sim.unit_table import is_alive

_MIN_TURNING_SPEED_SHARE = 0.2
"""A unit that moves at less than this share of its top speed does not turn, so that jostling does not spin it."""


@kernel
def set_up(siege: SiegeState, bridges: IntTable, commander_cell: int, facing: tuple[float, float]) -> None:
    """Prepare a new wave. Each row of `bridges` holds the first and the last cell of a line across a bridge."""
    sync_with_map(siege)
    for bridge in range(len(bridges)):
        register_chokepoint(siege, bridges[bridge, 0], bridges[bridge, 1], RIVER_BARRIER)
    place_defenders(siege, commander_cell, facing)


@kernel
def begin_tick(siege: SiegeState) -> None:
    """Advance the clock, land the attackers that are due, and bring back a fallen Commander."""
    siege.world.tick += 1
    land_attackers(siege)
    return_commander(siege)


@kernel
def update_units(siege: SiegeState) -> None:
    """Let every unit decide what to do and strike its blows, the enemies first."""
    troops = siege.world.troops
    siege.combat.is_striking[:] = False
    for enemy in range(siege.first_attacker, troops.count):
        troops.hit[enemy] = NONE
        if is_alive(troops, enemy):
            step_enemy(siege, siege.enemy_machine, enemy)
    remove_dead_bodies(siege)
    if is_alive(troops, COMMANDER):
        step_commander(siege)
    for ally in range(FIRST_ALLY, siege.first_attacker):
        if is_alive(troops, ally):
            step_ally(siege, siege.ally_machine, ally)
    remove_dead_bodies(siege)


@helper
def _face_direction_of_travel(siege: SiegeState) -> None:
    bodies = siege.bodies
    combat = siege.combat
    for unit in range(bodies.count):
        is_moving = current_speed(siege, unit) > _MIN_TURNING_SPEED_SHARE * bodies.speed[unit]
        if bodies.active[unit] and is_moving and not combat.is_striking[unit]:
            combat.look_x[unit] = bodies.facing_x[unit]
            combat.look_y[unit] = bodies.facing_y[unit]


@helper
def _count_footfall(siege: SiegeState) -> None:
    bodies = siege.bodies
    troops = siege.world.troops
    for enemy in range(siege.first_attacker, troops.count):
        if bodies.active[enemy]:
            last_cell = cell_under(siege.world.site.graph, bodies.last_x[enemy], bodies.last_y[enemy])
            siege.footfall[troops.cell[enemy]] += troops.cell[enemy] != last_cell


@kernel
def finish_tick(siege: SiegeState) -> None:
    """Swing the gates, move the units, and then fire the guns."""
    world = siege.world
    swing_gates(siege)
    sync_with_map(siege)
    guide_bodies(siege.chokepoints, siege.bodies, world.site.graph, SECONDS_PER_TICK)
    steer_units(world, siege.bodies)
    _face_direction_of_travel(siege)
    _count_footfall(siege)
    fire_defences(world)
    remove_dead_bodies(siege)
