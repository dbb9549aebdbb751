"""Gives units their bodies in the crowd: the defenders before a wave, and the attackers as they land."""

from engine.crowd.bodies import PATH, place_body
from engine.crowd.formations import slot_position
from engine.crowd.wall_collision import centre_of
from engine.kernels import helper, inlined
from engine.kernels.random import uniform
from engine.siege.state import FIRST_ALLY, SiegeState
from engine.siege.systems.defenders import take_formation_slot
from engine.sim.systems.arrivals import land_units
from engine.sim.unit_table import is_alive

_RADIUS_CELLS = 0.3
_LARGE_RADIUS_CELLS = 0.4
_LARGE_FROM_HP = 250
"""The Commander and the heavy enemies are large."""
_LANDING_SPREAD_CELLS = 0.8
"""Units that land on one cell are scattered over this much of it, or they could not push each other apart."""


@inlined
def _add_body(siege: SiegeState, unit: int, x: float, y: float) -> None:
    troops = siege.world.troops
    radius = _LARGE_RADIUS_CELLS if troops.full_hp[unit] >= _LARGE_FROM_HP else _RADIUS_CELLS
    place_body(siege.bodies, unit, x, y, troops.speed[unit], radius, troops.team[unit])


@helper
def place_defenders(siege: SiegeState, commander_cell: int, facing: tuple[float, float]) -> None:
    """Stand the Commander on a cell, with the allies in formation. They must be in the unit table already."""
    bodies = siege.bodies
    graph = siege.world.site.graph
    x, y = centre_of(graph, commander_cell)
    for unit in range(siege.first_attacker):
        if is_alive(siege.world.troops, unit):
            _add_body(siege, unit, x, y)
            bodies.facing_x[unit], bodies.facing_y[unit] = facing
            siege.combat.look_x[unit], siege.combat.look_y[unit] = facing
            bodies.weights[unit, PATH] = 1.0
    for ally in range(FIRST_ALLY, siege.first_attacker):
        if bodies.active[ally]:
            take_formation_slot(siege, ally)
            bodies.x[ally], bodies.y[ally] = slot_position(bodies, graph, ally)
            bodies.last_x[ally] = bodies.x[ally]
            bodies.last_y[ally] = bodies.y[ally]


@helper
def land_attackers(siege: SiegeState) -> None:
    """Add the attackers that are due in this tick."""
    troops = siege.world.troops
    first_new_unit = troops.count
    land_units(siege.world)
    for unit in range(first_new_unit, troops.count):
        x = troops.x[unit] + _LANDING_SPREAD_CELLS * (uniform(siege.random) - 0.5)
        y = troops.y[unit] + _LANDING_SPREAD_CELLS * (uniform(siege.random) - 0.5)
        _add_body(siege, unit, x, y)
        siege.combat.home_cell[unit] = troops.cell[unit]
        siege.combat.spawn_or_death_tick[unit] = siege.world.tick
