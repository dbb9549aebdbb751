"""A party is the units that decide together. This module works out what walls and buildings cost it."""

import math

import numpy as np

from engine.grid.kinds import PASSABLE
from engine.kernels import NONE, Bundle, Floats, Ints, helper, inlined, ints
from engine.nav.pricing import Pricing
from engine.planners.budget import PlanningContext, spend
from engine.planners.fields import optional_cost
from engine.sim.combat.position_sharing import POSITIONS_AT_A_WALL
from engine.sim.combat.reach import attack_cell, attack_cell_count, is_ranged
from engine.sim.site import stands
from engine.sim.world import World


class Party(Bundle):
    members: Ints
    """In id order. The first is the leader."""
    strongest_dps: Floats
    strongest_wall_dps: Floats
    """Entry k is the total damage a second of the k strongest members, to buildings and to walls."""
    count: int = 0
    speed: float = 1.0
    """The speed of the slowest member."""
    dps: float = 0.0
    wall_dps: float = 0.0
    """The total damage a second, to buildings and to walls."""
    range_cells: float = 0.0
    """The range that all the members have."""


def new_party(world: World) -> Party:
    largest_size = int(world.site.buildings.size.max(initial=1))
    most_attack_cells = 4 * largest_size + 4
    return Party(ints(len(world.troops.x)), np.zeros(most_attack_cells + 1), np.zeros(POSITIONS_AT_A_WALL + 1))


@helper
def _sum_strongest(members: Ints, dps_by_unit: Floats, strongest: Floats) -> float:
    """Fill in the total damage of the strongest one, two and so on. Returns that of all the members."""
    total = 0.0
    strongest[:] = 0.0
    for unit in members:
        dps = dps_by_unit[unit]
        total += dps
        # An insertion sort that keeps only the strongest, from entry 1 on.
        index = len(strongest) - 1
        if dps > strongest[index]:
            while index > 1 and strongest[index - 1] < dps:
                strongest[index] = strongest[index - 1]
                index -= 1
            strongest[index] = dps
    for index in range(1, len(strongest)):
        strongest[index] += strongest[index - 1]
    return total


@helper
def update_party_stats(world: World, party: Party) -> None:
    """Work out the party's speed, range and damage from its members."""
    troops = world.troops
    members = party.members[: party.count]
    party.speed = math.inf
    for unit in members:
        party.speed = min(party.speed, troops.speed[unit])
        party.range_cells = troops.range[unit]
    party.dps = _sum_strongest(members, troops.dps, party.strongest_dps)
    party.wall_dps = _sum_strongest(members, troops.wall_dps, party.strongest_wall_dps)


@inlined
def _cells_per_wall_hp(world: World, party: Party, positions: int) -> float:
    """How far the party walks in the time it needs for one hit point of a wall that this many cells touch."""
    all_can_hit = world.stacking or is_ranged(party.range_cells)
    return party.speed / (party.wall_dps if all_can_hit else party.strongest_wall_dps[positions])


@inlined
def _cells_per_building_hp(world: World, party: Party, positions: int) -> float:
    """The same for a building with this many attack positions."""
    if world.stacking:
        return party.speed / party.dps
    if positions >= len(party.strongest_dps):
        return party.speed / (party.dps * min(positions / party.count, 1.0))
    return party.speed / party.strongest_dps[max(1, positions)]


@helper
def party_pricing(world: World, party: Party, wall_scale: float, banned_wall: int) -> Pricing:
    """The pricing in which a wall costs `wall_scale` times the party's time to break it. With inf, walls block."""
    if wall_scale == math.inf or party.wall_dps <= 0:
        return Pricing(math.inf, (0.0, 0.0, 0.0), NONE)
    with_one_position = _cells_per_wall_hp(world, party, 1) * wall_scale
    with_two_positions = _cells_per_wall_hp(world, party, 2) * wall_scale
    with_three_positions = _cells_per_wall_hp(world, party, 3) * wall_scale
    return Pricing(0.0, (with_one_position, with_two_positions, with_three_positions), banned_wall)


@helper
def price_buildings(world: World, context: PlanningContext, party: Party, only_building: int) -> None:
    """Fill `context.building_cost` with the party's time to destroy each building, or only one unless that is NONE."""
    site = world.site
    for building in range(len(context.building_cost)):
        target = site.buildings.cell[building]
        if not stands(site, target) or only_building not in (NONE, building):
            context.building_cost[building] = math.inf
            continue
        positions = 0
        if not world.stacking:
            for index in range(attack_cell_count(site, target, party.range_cells)):
                if site.graph.access[attack_cell(site, target, index, party.range_cells)] == PASSABLE:
                    positions += 1
        cells_per_hp = _cells_per_building_hp(world, party, positions) if party.dps > 0 else 0.0
        context.building_cost[building] = site.graph.hp[target] * cells_per_hp + optional_cost(site, target)
        spend(context, 1)
