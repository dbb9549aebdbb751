"""Gives units their bodies in the crowd: the defenders, the attackers as they land, and a returning Commander."""

from engine.crowd.bodies import PATH, place_body
from engine.crowd.formations import slot_position
from engine.crowd.wall_collision import centre_of
from engine.kernels import NONE, helper, inlined
from engine.kernels.random import uniform
from engine.siege.state import COMMANDER, FIRST_ALLY, SiegeState
from engine.siege.systems.defenders import take_formation_slot
from engine.sim.systems.arrivals import land_units
from engine.sim.unit_table import DEAD, IDLE, is_alive

_LANDING_SPREAD_CELLS = 0.8
"""Units that land on one cell are scattered over this much of it, or they could not push each other apart."""


@inlined
def _add_body(siege: SiegeState, unit: int, x: float, y: float, radius: float, mass: float) -> None:
    troops = siege.world.troops
    place_body(siege.bodies, unit, x, y, troops.speed[unit], radius, troops.team[unit])
    siege.bodies.mass[unit] = mass


@inlined
def _add_defender(siege: SiegeState, unit: int, x: float, y: float) -> None:
    """A defender's radius and mass are in its row of the bodies already."""
    _add_body(siege, unit, x, y, siege.bodies.radius[unit], siege.bodies.mass[unit])
    siege.bodies.weights[unit, PATH] = 1.0


@helper
def place_defenders(siege: SiegeState, commander_cell: int, facing: tuple[float, float]) -> None:
    """Stand the Commander on a cell, with the allies in formation. They must be in the unit table already."""
    bodies = siege.bodies
    graph = siege.world.site.graph
    x, y = centre_of(graph, commander_cell)
    for unit in range(siege.first_attacker):
        if is_alive(siege.world.troops, unit):
            _add_defender(siege, unit, x, y)
            bodies.facing_x[unit], bodies.facing_y[unit] = facing
            siege.combat.look_x[unit], siege.combat.look_y[unit] = facing
    for ally in range(FIRST_ALLY, siege.first_attacker):
        if bodies.active[ally]:
            take_formation_slot(siege, ally)
            bodies.x[ally], bodies.y[ally] = slot_position(bodies, graph, ally)
            bodies.last_x[ally] = bodies.x[ally]
            bodies.last_y[ally] = bodies.y[ally]


@helper
def return_commander(siege: SiegeState) -> None:
    """Note when the Commander falls. When his time is up, stand him beside the base with all his hit points."""
    world = siege.world
    if world.troops.state[COMMANDER] != DEAD:
        return
    if siege.commander_returns_tick == NONE:
        siege.commander_returns_tick = world.tick + siege.settings.commander_return_ticks
        siege.commander_falls += 1
    elif world.tick >= siege.commander_returns_tick:
        siege.commander_returns_tick = NONE
        world.troops.state[COMMANDER] = IDLE
        world.troops.hp[COMMANDER] = world.troops.full_hp[COMMANDER]
        world.troops.alive += 1
        x, y = centre_of(world.site.graph, siege.combat.home_cell[COMMANDER])
        _add_defender(siege, COMMANDER, x, y)
        siege.combat.spawn_or_death_tick[COMMANDER] = world.tick


@helper
def land_attackers(siege: SiegeState) -> None:
    """Add the attackers that are due in this tick."""
    troops = siege.world.troops
    first_new_unit = troops.count
    land_units(siege.world)
    for unit in range(first_new_unit, troops.count):
        x = troops.x[unit] + _LANDING_SPREAD_CELLS * (uniform(siege.random) - 0.5)
        y = troops.y[unit] + _LANDING_SPREAD_CELLS * (uniform(siege.random) - 0.5)
        unit_type = troops.type[unit]
        _add_body(siege, unit, x, y, siege.traits.radius[unit_type], siege.traits.mass[unit_type])
        siege.combat.home_cell[unit] = troops.cell[unit]
        siege.combat.spawn_or_death_tick[unit] = siege.world.tick
