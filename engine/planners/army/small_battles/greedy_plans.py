"""Greedy plans for the search to start from."""

import math

from engine.kernels import NONE, Bundle, Floats, Ints, helper, inlined, ints
from engine.planners.army.small_battles.breach_hints import add_leg, site_guide
from engine.planners.army.small_battles.plan import MAX_UNITS
from engine.planners.army.small_battles.plan_editing import Draft, touch
from engine.planners.army.small_battles.random_choices import apart
from engine.planners.budget import is_planned_attacker
from engine.sim.combat.defences import is_shooting
from engine.sim.site import stands
from engine.sim.world import World

_CREW_REACH = 24
"""How far apart, in half cells, the members of a crew may be."""


class Crews(Bundle):
    leader: Ints
    """By unit."""
    place: Ints
    free_at: Floats
    dps: Floats
    """By leader: where its crew's tour has got to, in about how many seconds, and the crew's damage."""
    taken: Ints
    """By building."""


def new_crews(buildings: int) -> Crews:
    return Crews.zeros(MAX_UNITS, taken=ints(buildings))


@helper
def _form(world: World, crews: Crews, size: int, by_type: bool) -> None:
    troops = world.troops
    crews.leader[:] = NONE
    for leader in range(troops.count):
        crews.free_at[leader] = math.inf
        if crews.leader[leader] == NONE and is_planned_attacker(troops, leader):
            crews.place[leader] = troops.to[leader]
            crews.free_at[leader] = 0.0
            crews.dps[leader] = 0.0
            members = 0
            for unit in range(leader, troops.count):
                fits = apart(world, troops.to[unit], troops.to[leader]) <= _CREW_REACH and members < size
                fits &= not by_type or troops.type[unit] == troops.type[leader]
                if fits and crews.leader[unit] == NONE and is_planned_attacker(troops, unit):
                    crews.leader[unit], crews.dps[leader] = leader, crews.dps[leader] + troops.dps[unit]
                    members += 1


@inlined
def _nearest(world: World, draft: Draft, crews: Crews, cell: int, at_most_taken: int, guns_only: bool) -> int:
    cells = world.site.buildings.cell
    best = NONE
    least = 1 << 30
    for index in range(len(cells)):
        wanted = crews.taken[index] <= at_most_taken and (not guns_only or is_shooting(world.site, index))
        if wanted and stands(world.site, cells[index]):
            reachable = draft.guides.obstacle[site_guide(world, cells[index], 0), cell] != NONE
            if reachable and apart(world, cell, cells[index]) < least:
                best = index
                least = apart(world, cell, cells[index])
    return best


@helper
def draft_opening(world: World, draft: Draft, crews: Crews, opening: tuple[int, bool, bool]) -> None:
    """Split the army into crews. Whichever is free first takes the nearest building that is left.

    An opening is the most in a crew, whether a crew is of one type, and whether the defences go first.
    """
    troops = world.troops
    plan = draft.plan
    size, by_type, guns_first = opening
    _form(world, crews, size, by_type)
    crews.taken[:] = 0
    for unit in range(troops.count):
        touch(draft, unit)
        plan.length[unit] = 0
    while True:
        leader = 0
        for other in range(troops.count):
            leader = other if crews.free_at[other] < crews.free_at[leader] else leader
        if crews.free_at[leader] == math.inf:
            return
        index = _nearest(world, draft, crews, crews.place[leader], 0, guns_first)
        if index == NONE and guns_first:
            index = _nearest(world, draft, crews, crews.place[leader], 0, False)
        if index == NONE and plan.length[leader] == 0:
            index = _nearest(world, draft, crews, crews.place[leader], MAX_UNITS, False)
        if index == NONE:
            crews.free_at[leader] = math.inf
            continue
        building = world.site.buildings.cell[index]
        for unit in range(leader, troops.count):
            length = plan.length[unit]
            origin = troops.to[unit] if length == 0 else plan.target[unit, length - 1]
            if crews.leader[unit] == leader and not add_leg(world, draft.guides, plan, unit, origin, building, 0):
                plan.length[unit] = length
        walk_seconds = apart(world, crews.place[leader], building) / 2 / troops.speed[leader]
        crews.free_at[leader] += walk_seconds + world.site.graph.hp[building] / crews.dps[leader]
        crews.place[leader] = building
        crews.taken[index] = crews.taken[index] + 1
        draft.work += troops.count + len(crews.taken)
        if plan.length[leader] == 0:
            crews.free_at[leader] = math.inf
