"""The price of being shot at, and the map with that price on it.

Losses are turned into time: the whole army is worth `ARMY_SECONDS`. A second under fire therefore counts for more
than a second, and the more so the smaller the army.
"""

import dataclasses

import numpy as np

from engine.grid.graph import Graph
from engine.kernels import NONE, Bundle, Floats, helper, inlined
from engine.planners.budget import PlanningContext, is_planned_attacker, spend
from engine.sim.combat.defences import is_shooting
from engine.sim.danger import fill_danger
from engine.sim.site import Site
from engine.sim.world import World

ARMY_SECONDS = 120.0


class ThreatMap(Bundle):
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


def new_threat_map(world: World) -> ThreatMap:
    real = world.site.graph
    if world.site.buildings.defences == 0:
        return ThreatMap(real, np.zeros(0), np.zeros(0))
    cost = real.cost.copy()
    return ThreatMap(dataclasses.replace(real, cost=cost), cost, np.zeros(len(cost)))


@inlined
def threat_penalty(threat_map: ThreatMap, cell: int) -> float:
    """The seconds that a second in a cell costs beyond itself."""
    return threat_map.danger[cell] * threat_map.seconds_per_hp if threat_map.guns > 0 else 0.0


@helper
def price_cells(site: Site, threat_map: ThreatMap, silenced: int) -> None:
    """Price the fire of all the defences that stand, but for one target or NONE."""
    fill_danger(site, threat_map.danger, silenced)
    for cell in range(len(threat_map.cost)):
        threat_map.cost[cell] = site.graph.cost[cell] * (1 + threat_penalty(threat_map, cell))


@helper
def update_threat_map(world: World, context: PlanningContext, threat_map: ThreatMap) -> bool:
    """Bring the prices up to date with the map and the landings. Returns whether they were worked out anew."""
    site = world.site
    troops = world.troops
    if site.buildings.defences == 0 or (threat_map.map_version == site.version and threat_map.landed == troops.count):
        return False
    threat_map.map_version = site.version
    threat_map.landed = troops.count
    threat_map.guns = 0
    hp = 0.0
    for building in range(len(site.buildings.cell)):
        threat_map.guns += is_shooting(site, building)
    for unit in range(troops.count):
        hp += troops.hp[unit] if is_planned_attacker(troops, unit) else 0.0
    threat_map.seconds_per_hp = ARMY_SECONDS / max(hp, 1.0)
    price_cells(site, threat_map, NONE)
    spend(context, len(threat_map.cost) // 24 + 8 * threat_map.guns)
    return True
