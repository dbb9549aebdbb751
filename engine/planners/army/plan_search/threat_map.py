"""The threat map: a district's map with higher move costs wherever the defences can shoot."""

import dataclasses
import math

import numpy as np

from engine.grid.graph import Graph, cell_at
from engine.kernels import NONE, Bundle, Floats, helper, inlined
from engine.planners.army.price_of_fire import seconds_per_hp
from engine.planners.budget import PlanningContext, spend
from engine.sim.combat.defence_rules import defence_dps, has_dead_zone, is_in_range, is_shooting
from engine.sim.danger import fill_danger
from engine.sim.site import Site, centre_of
from engine.sim.unit_table import UnitTable
from engine.sim.world import World

_STAY_CELLS = 10.0
"""A unit is taken to stand at a target for as long as it takes to walk this far."""
_MAX_RING_PENALTY = 4.0
"""At a higher price, a unit would go far round a ring of fire to find a place where it is a sliver narrower."""


class ThreatMap(Bundle):
    """On a map with no defences the arrays are empty, and `graph` is the real one."""

    graph: Graph
    """The real map, with `cost` as its move costs."""
    cost: Floats
    danger: Floats
    """By cell: the damage a second of all the defences that can shoot there."""
    seconds_per_hp: float = 0.0
    active_defences: int = 0
    map_version: int = NONE
    unit_count: int = 0
    """The map and the number of units for which the costs were worked out."""

    transient = ("graph",)


def new_threat_map(world: World) -> ThreatMap:
    real = world.site.graph
    if world.site.buildings.defences == 0:
        return ThreatMap(real, np.zeros(0), np.zeros(0))
    cost = real.cost.copy()
    return ThreatMap(dataclasses.replace(real, cost=cost), cost, np.zeros(len(cost)))


@inlined
def threat_penalty(threat_map: ThreatMap, cell: int) -> float:
    """The extra seconds that each second spent in a cell costs, for the damage taken there."""
    if threat_map.active_defences == 0:
        return 0.0
    return threat_map.danger[cell] * threat_map.seconds_per_hp


@inlined
def cost_of_standing(threat_map: ThreatMap, cell: int) -> float:
    """What the fire on a cell costs a unit that attacks from it, in cells."""
    return _STAY_CELLS * threat_penalty(threat_map, cell)


@helper
def _soften_edges(site: Site, threat_map: ThreatMap, building: int) -> None:
    """Price the cells on the edges of a defence's ring of fire by the share of each that it covers.

    The way into a dead zone should be straight. With whole cells, a detour can seem to cross less of the ring.
    """
    graph = site.graph
    outer = site.buildings.range[building]
    inner = site.buildings.min_range[building]
    centre_x, centre_y = centre_of(site, site.buildings.cell[building])
    penalty = defence_dps(site, building) * threat_map.seconds_per_hp
    for y in range(max(int(centre_y - outer - 1), 0), min(int(centre_y + outer + 2), graph.height)):
        for x in range(max(int(centre_x - outer - 1), 0), min(int(centre_x + outer + 2), graph.width)):
            distance = math.sqrt((x + 0.5 - centre_x) ** 2 + (y + 0.5 - centre_y) ** 2)
            share = max(min(outer - distance + 0.5, distance - inner + 0.5, 1.0), 0.0)
            priced_share = 1.0 if is_in_range(site, building, distance * distance) else 0.0
            cell = cell_at(graph, x, y)
            correction = min(penalty, _MAX_RING_PENALTY) * share - penalty * priced_share
            threat_map.cost[cell] += graph.cost[cell] * correction


@helper
def price_cells(site: Site, threat_map: ThreatMap, ignored_target: int) -> None:
    """Work out every cell's cost from the standing defences, leaving out `ignored_target` unless it is NONE."""
    fill_danger(site, threat_map.danger, ignored_target)
    for cell in range(len(threat_map.cost)):
        threat_map.cost[cell] = site.graph.cost[cell] * (1 + threat_penalty(threat_map, cell))
    for building in range(len(site.buildings.cell)):
        is_priced = is_shooting(site, building) and site.buildings.cell[building] != ignored_target
        if is_priced and has_dead_zone(site, building):
            _soften_edges(site, threat_map, building)


@helper
def update_threat_map(world: World, context: PlanningContext, threat_map: ThreatMap, army: UnitTable) -> bool:
    """Work the costs out again if the map has changed or units have landed. Returns whether it did.

    `army` is the table of real units, whose hit points set the price of fire.
    """
    site = world.site
    troops = world.troops
    up_to_date = threat_map.map_version == site.version and threat_map.unit_count == troops.count
    if site.buildings.defences == 0 or up_to_date:
        return False
    threat_map.map_version = site.version
    threat_map.unit_count = troops.count
    threat_map.active_defences = 0
    for building in range(len(site.buildings.cell)):
        if is_shooting(site, building):
            threat_map.active_defences += 1
    threat_map.seconds_per_hp = seconds_per_hp(army)
    price_cells(site, threat_map, NONE)
    spend(context, len(threat_map.cost) // 24 + 8 * threat_map.active_defences)
    return True
