"""Each defence shoots the nearest attacker in its range, and its splash hurts those who are near that one."""

import math

from engine.grid.spatial_hash import add_point, bin_of, clear_bins, first_in
from engine.kernels import NONE, helper, inlined
from engine.sim.combat.damage import damage_per_tick
from engine.sim.combat.defence_rules import defence_dps, has_splash, is_in_range, is_in_splash, is_shooting, target_rank
from engine.sim.site import centre_of
from engine.sim.systems.damage import wound
from engine.sim.unit_table import ATTACKERS, is_alive
from engine.sim.world import World

_SMALLEST_BIN_CELLS = 4.0
_MOST_BINS_PER_RANGE = 4
"""Bins grow with the longest range or splash, so that no defence looks into very many."""


@inlined
def _choose_victim(world: World, building: int) -> int:
    troops = world.troops
    bins = world.bins
    x, y = centre_of(world.site, world.site.buildings.cell[building])
    range_cells = world.site.buildings.range[building]
    best = (math.inf, NONE)
    for row in range(bin_of(bins, y - range_cells), bin_of(bins, y + range_cells) + 1):
        for column in range(bin_of(bins, x - range_cells), bin_of(bins, x + range_cells) + 1):
            unit = first_in(bins, column, row)
            while unit != NONE:
                squared_distance = (troops.x[unit] - x) ** 2 + (troops.y[unit] - y) ** 2
                found = (target_rank(squared_distance), int(unit))
                if found < best and is_alive(troops, unit) and is_in_range(world.site, building, squared_distance):
                    best = found
                unit = bins.next[unit]
    return best[1]


@helper
def _splash(world: World, building: int, victim: int, damage: float) -> None:
    """Wound every living attacker near the victim, and the victim too."""
    troops = world.troops
    bins = world.bins
    x = troops.x[victim]
    y = troops.y[victim]
    radius = world.site.buildings.splash[building]
    for row in range(bin_of(bins, y - radius), bin_of(bins, y + radius) + 1):
        for column in range(bin_of(bins, x - radius), bin_of(bins, x + radius) + 1):
            unit = first_in(bins, column, row)
            while unit != NONE:
                squared_distance = (troops.x[unit] - x) ** 2 + (troops.y[unit] - y) ** 2
                if is_alive(troops, unit) and is_in_splash(world.site, building, squared_distance):
                    wound(world, unit, damage)
                unit = bins.next[unit]


@helper
def _sort_attackers_into_bins(world: World) -> None:
    troops = world.troops
    buildings = world.site.buildings
    bin_cells = _SMALLEST_BIN_CELLS
    for building in range(len(buildings.cell)):
        bin_cells = max(bin_cells, max(buildings.range[building], buildings.splash[building]) / _MOST_BINS_PER_RANGE)
    clear_bins(world.bins, bin_cells, troops.count)
    for unit in range(troops.count):
        if is_alive(troops, unit) and troops.team[unit] == ATTACKERS:
            add_point(world.bins, unit, troops.x[unit], troops.y[unit])


@helper
def fire_defences(world: World) -> None:
    """Each defence shoots for one tick, in the order listed."""
    buildings = world.site.buildings
    if buildings.defences == 0:
        return
    _sort_attackers_into_bins(world)
    for building in range(len(buildings.cell)):
        victim = _choose_victim(world, building) if is_shooting(world.site, building) else NONE
        buildings.aim[building] = victim
        damage = damage_per_tick(defence_dps(world.site, building))
        if victim != NONE and has_splash(world.site, building):
            _splash(world, building, victim, damage)
        elif victim != NONE:
            wound(world, victim, damage)
