"""The price of being shot at, and the map with that price on it.

Losses are turned into time: the whole army is worth `ARMY_SECONDS`. A second under fire therefore counts for more
than a second, and the more so the smaller the army.
"""

import dataclasses

import numpy as np

from engine.grid.graph import Graph
from engine.kernels import NONE, Bundle, Floats, helper, inlined
from engine.planners.desk import Desk, spend
from engine.sim.danger import add_danger, is_shooting
from engine.sim.site import Site
from engine.sim.troops import is_armed
from engine.sim.world import World

ARMY_SECONDS = 120.0


class Caution(Bundle):
    """On a map with no defences the arrays are empty, and `graph` is the real one."""

    graph: Graph
    """The map with `cost` in place of its own."""
    cost: Floats
    danger: Floats
    """By cell: damage a second."""
    seconds_per_hp: float = 0.0
    guns: int = 0
    """The defences that stand."""
    map_version: int = NONE
    landed: int = 0

    transient = ("graph",)


def new_caution(world: World) -> Caution:
    real = world.site.graph
    if world.site.buildings.defences == 0:
        return Caution(real, np.zeros(0), np.zeros(0))
    cost = real.cost.copy()
    return Caution(dataclasses.replace(real, cost=cost), cost, np.zeros(len(cost)))


@inlined
def dread(caution: Caution, cell: int) -> float:
    """The seconds that a second in a cell costs beyond itself."""
    return caution.danger[cell] * caution.seconds_per_hp if caution.guns > 0 else 0.0


@helper
def price_cells(site: Site, caution: Caution, silenced: int) -> None:
    """Price the fire of all the defences that stand, but for one target or NONE."""
    caution.danger[:] = 0.0
    for building in range(len(site.buildings.cell)):
        if is_shooting(site, building) and site.buildings.cell[building] != silenced:
            add_danger(site, building, caution.danger)
    for cell in range(len(caution.cost)):
        caution.cost[cell] = site.graph.cost[cell] * (1 + dread(caution, cell))


@helper
def update_caution(world: World, desk: Desk, caution: Caution) -> bool:
    """Bring the prices up to date with the map and the landings. Returns whether they were worked out anew."""
    site, troops = world.site, world.troops
    if site.buildings.defences == 0 or (caution.map_version == site.version and caution.landed == troops.landed):
        return False
    caution.map_version, caution.landed, caution.guns, hp = site.version, troops.landed, 0, 0.0
    for building in range(len(site.buildings.cell)):
        caution.guns += is_shooting(site, building)
    for unit in range(troops.landed):
        hp += troops.hp[unit] if is_armed(troops, unit) else 0.0
    caution.seconds_per_hp = ARMY_SECONDS / max(hp, 1.0)
    price_cells(site, caution, NONE)
    spend(desk, len(caution.cost) // 24 + 8 * caution.guns)
    return True
