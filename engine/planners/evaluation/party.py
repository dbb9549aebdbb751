"""A party is the units that decide together. This module works out what walls and buildings cost it."""

import math

import numpy as np

from engine.grid.kinds import PASSABLE
from engine.kernels import NONE, Bundle, Floats, Ints, helper, inlined, ints
from engine.nav.pricing import Pricing
from engine.planners.budget import PlanningContext, spend
from engine.sim.combat.reach import attack_cell, attack_cell_count
from engine.sim.site import stands
from engine.sim.world import World


class Party(Bundle):
    members: Ints
    """In id order. The first is the leader."""
    strongest_dps: Floats
    """Entry k is the total damage a second of the k strongest members."""
    count: int = 0
    speed: float = 1.0
    """The speed of the slowest member."""
    dps: float = 0.0
    """The total damage a second."""


def new_party(world: World) -> Party:
    largest_size = int(world.site.buildings.size.max(initial=1))
    most_attack_cells = 4 * largest_size + 4
    return Party(ints(len(world.troops.x)), np.zeros(most_attack_cells + 1))


@helper
def update_party_stats(world: World, party: Party) -> None:
    """Work out the party's speed and damage from its members."""
    troops = world.troops
    strongest = party.strongest_dps
    party.speed = math.inf
    party.dps = 0.0
    strongest[:] = 0.0
    for unit in party.members[: party.count]:
        dps = troops.dps[unit]
        party.speed = min(party.speed, troops.speed[unit])
        party.dps += dps
        # An insertion sort that keeps only the strongest, from entry 1 on.
        index = len(strongest) - 1
        if dps > strongest[index]:
            while index > 1 and strongest[index - 1] < dps:
                strongest[index] = strongest[index - 1]
                index -= 1
            strongest[index] = dps
    for index in range(1, len(strongest)):
        strongest[index] += strongest[index - 1]


@inlined
def _cells_per_hp(world: World, party: Party, positions: int) -> float:
    """How far the party walks in the time it needs for one hit point of a target with this many attack positions."""
    dps = party.dps if world.stacking else party.strongest_dps[max(1, positions)]
    return party.speed / dps


@helper
def party_pricing(world: World, party: Party, wall_scale: float, banned_wall: int) -> Pricing:
    """The pricing in which a wall costs `wall_scale` times the party's time to break it. With inf, walls block."""
    if wall_scale == math.inf or party.dps <= 0:
        return Pricing(math.inf, (0.0, 0.0, 0.0), NONE)
    with_one_position = _cells_per_hp(world, party, 1) * wall_scale
    with_two_positions = _cells_per_hp(world, party, 2) * wall_scale
    with_three_positions = _cells_per_hp(world, party, 3) * wall_scale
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
            for index in range(attack_cell_count(site, target)):
                if site.graph.access[attack_cell(site, target, index)] == PASSABLE:
                    positions += 1
        cells_per_hp = _cells_per_hp(world, party, positions) if party.dps > 0 else 0.0
        context.building_cost[building] = site.graph.hp[target] * cells_per_hp
        spend(context, 1)
