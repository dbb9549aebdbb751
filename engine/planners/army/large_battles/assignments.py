"""The ledger: when each building is forecast to fall to the units sent to it, in ticks of the battle."""

import math

from engine.kernels import Bundle, Floats, Ints, helper, inlined
from engine.planners.budget import PlanningContext, is_planned_attacker, spend
from engine.sim.combat.damage import damage_per_tick, destroyed_at
from engine.sim.combat.reach import attack_cell_count
from engine.sim.site import stands
from engine.sim.world import World

_PASSES = 3
_UNCOVERED_GAIN = 1e18


class Assignments(Bundle):
    """By building."""

    falls: Floats
    """inf if nobody is sent."""
    rate: Floats
    head_start: Floats
    """Over those who come in time: the sum of their damage a tick, and of that times their arrival."""
    hitters: Ints
    first_arrival: Floats


def new_assignments(buildings: int) -> Assignments:
    return Assignments.zeros(buildings)


@inlined
def _hp(world: World, building: int) -> float:
    return world.site.graph.hp[world.site.buildings.cell[building]]


@inlined
def _enter(assignments: Assignments, building: int, count: int, rate: float, arrival: float) -> None:
    assignments.rate[building] += rate
    assignments.head_start[building] += rate * arrival
    assignments.hitters[building] += count
    assignments.first_arrival[building] = min(assignments.first_arrival[building], arrival)


@helper
def tally(world: World, context: PlanningContext, assignments: Assignments, arrival: Floats) -> float:
    """Fill the ledger from each unit's arrival, which is inf for one not to count. Returns the last fall."""
    troops = world.troops
    site = world.site
    assignments.falls[:] = math.inf
    for _ in range(_PASSES):  # each pass leaves out those who come too late for the last one's answer
        assignments.rate[:] = assignments.head_start[:] = 0.0
        assignments.hitters[:] = 0
        assignments.first_arrival[:] = math.inf
        for unit in range(troops.count):
            if arrival[unit] < math.inf and is_planned_attacker(troops, unit) and stands(site, troops.target[unit]):
                building = site.building_at[troops.target[unit]]
                comes = max(arrival[unit], world.tick - 1.0)
                if comes < assignments.falls[building]:
                    _enter(assignments, building, 1, damage_per_tick(troops.dps[unit]), comes)
        for building in range(len(assignments.falls)):
            if assignments.rate[building] > 0:
                assignments.falls[building] = destroyed_at(
                    _hp(world, building), assignments.rate[building], assignments.head_start[building]
                )
    spend(context, (troops.count + len(assignments.falls)) // 2)
    last = 0.0
    for building in range(len(assignments.falls)):
        last = max(last, assignments.falls[building] if _hp(world, building) > 0 else 0.0)
    return last


@inlined
def _fall_with(world: World, assignments: Assignments, building: int, rate: float, arrival: float) -> float:
    alone = arrival + _hp(world, building) / rate
    together = (_hp(world, building) + assignments.head_start[building] + rate * arrival) / (
        assignments.rate[building] + rate
    )
    return min(alone, together, assignments.falls[building])


@helper
def gain(world: World, assignments: Assignments, building: int, rate: float, arrival: float) -> float:
    """What a band would be worth at a building. The fourth power makes the latest falls count the most."""
    before = assignments.falls[building]
    if not arrival < before:
        return 0.0
    after = _fall_with(world, assignments, building, rate, arrival)
    if before == math.inf:
        return _UNCOVERED_GAIN / (1 + after - world.tick)
    full = not world.stacking and assignments.hitters[building] >= attack_cell_count(
        world.site, world.site.buildings.cell[building]
    )
    if full and arrival >= assignments.first_arrival[building]:
        return 0.0
    return (before - world.tick + 1) ** 4 - (after - world.tick + 1) ** 4


@helper
def book(world: World, assignments: Assignments, building: int, count: int, rate: float, arrival: float) -> None:
    if arrival < assignments.falls[building]:
        assignments.falls[building] = _fall_with(world, assignments, building, rate, arrival)
        _enter(assignments, building, count, rate, arrival)
