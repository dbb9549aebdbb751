"""Bringing units onto the field: the defenders before a wave, and the attackers as they land."""

from engine.crowd.bodies import PATH, place_body
from engine.crowd.formations import slot_position
from engine.crowd.wall_collision import centre_of
from engine.kernels import helper, inlined
from engine.kernels.random import uniform
from engine.siege.state import COMMANDER, SiegeState
from engine.siege.systems.defenders import take_slot
from engine.sim.systems.arrivals import land_units
from engine.sim.unit_table import is_alive

_RADIUS_CELLS = 0.3
_STOUT_RADIUS_CELLS = 0.4
_STOUT_HP = 250
_LANDING_SPREAD_CELLS = 0.8
"""Units that land on one cell are scattered over this much of it, or they could not push each other apart."""


@inlined
def _add_body(siege: SiegeState, unit: int, x: float, y: float) -> None:
    troops = siege.world.troops
    radius = _STOUT_RADIUS_CELLS if troops.full_hp[unit] >= _STOUT_HP else _RADIUS_CELLS
    place_body(siege.bodies, unit, x, y, troops.speed[unit], radius, troops.team[unit])


@helper
def place_defenders(siege: SiegeState, post: int, facing: tuple[float, float]) -> None:
    """Stand the Commander on a cell, with the allies in their slots. They are in the unit table already."""
    bodies = siege.bodies
    graph = siege.world.site.graph
    x, y = centre_of(graph, post)
    for unit in range(siege.first_attacker):
        if is_alive(siege.world.troops, unit):
            _add_body(siege, unit, x, y)
            bodies.facing_x[unit], bodies.facing_y[unit] = facing
            siege.fighters.look_x[unit], siege.fighters.look_y[unit] = facing
            bodies.weights[unit, PATH] = 1.0
    for ally in range(COMMANDER + 1, siege.first_attacker):
        if bodies.active[ally]:
            take_slot(siege, ally)
            bodies.x[ally], bodies.y[ally] = slot_position(bodies, graph, ally)
            bodies.last_x[ally], bodies.last_y[ally] = bodies.x[ally], bodies.y[ally]


@helper
def land_attackers(siege: SiegeState) -> None:
    troops = siege.world.troops
    first = troops.count
    land_units(siege.world)
    for unit in range(first, troops.count):
        x = troops.x[unit] + _LANDING_SPREAD_CELLS * (uniform(siege.random) - 0.5)
        y = troops.y[unit] + _LANDING_SPREAD_CELLS * (uniform(siege.random) - 0.5)
        _add_body(siege, unit, x, y)
        siege.fighters.home[unit] = troops.cell[unit]
        siege.fighters.since_tick[unit] = siege.world.tick
