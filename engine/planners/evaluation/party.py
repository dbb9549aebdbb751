"""The units that decide together, and how they price walls and buildings."""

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
    """In id order; the first leads."""
    strongest: Floats
    """Entry k: the damage a second of its k strongest members together."""
    count: int = 0
    speed: float = 1.0
    """The slowest member's."""
    dps: float = 0.0


def new_party(world: World) -> Party:
    return Party(ints(len(world.troops.x)), np.zeros(4 * int(world.site.buildings.size.max(initial=1)) + 5))


@helper
def assess(world: World, party: Party) -> None:
    """Work out the party's pace and strength from its members."""
    troops = world.troops
    strongest = party.strongest
    party.speed = math.inf
    party.dps = 0.0
    strongest[:] = 0.0
    for unit in party.members[: party.count]:
        dps = troops.dps[unit]
        at = len(strongest) - 1
        party.speed = min(party.speed, troops.speed[unit])
        party.dps = party.dps + dps
        if dps > strongest[at]:
            while at > 1 and strongest[at - 1] < dps:
                strongest[at] = strongest[at - 1]
                at -= 1
            strongest[at] = dps
    for at in range(1, len(strongest)):
        strongest[at] += strongest[at - 1]


@inlined
def _cells_per_hp(world: World, party: Party, hitters: int) -> float:
    return party.speed / (party.dps if world.stacking else party.strongest[max(1, hitters)])


@helper
def party_pricing(world: World, party: Party, scale: float, banned: int) -> Pricing:
    """Walls at `scale` times what they cost the party; inf shuts them."""
    if scale == math.inf or party.dps <= 0:
        return Pricing(math.inf, (0.0, 0.0, 0.0), NONE)
    one = _cells_per_hp(world, party, 1)
    two = _cells_per_hp(world, party, 2)
    three = _cells_per_hp(world, party, 3)
    return Pricing(0.0, (one * scale, two * scale, three * scale), banned)


@helper
def price_buildings(world: World, context: PlanningContext, party: Party, only: int) -> None:
    """Fill `context.building_cost` for every standing building, or `only` one."""
    site = world.site
    for building in range(len(context.building_cost)):
        target = site.buildings.cell[building]
        context.building_cost[building] = math.inf
        if stands(site, target) and only in (NONE, building):
            free = 0
            for index in range(0 if world.stacking else attack_cell_count(site, target)):
                free += site.graph.access[attack_cell(site, target, index)] == PASSABLE
            context.building_cost[building] = (
                site.graph.hp[target] * _cells_per_hp(world, party, free) if party.dps > 0 else 0
            )
            spend(context, 1)
