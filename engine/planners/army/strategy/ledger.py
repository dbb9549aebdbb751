"""The ledger: when each building is forecast to fall to the units sent to it, in ticks of the battle."""

import math

import numpy as np

from engine.kernels import Bundle, Floats, Ints, helper, inlined, ints
from engine.planners.desk import Desk, spend
from engine.scenario.model import TICKS_PER_SECOND
from engine.sim.site import ring_size, stands
from engine.sim.troops import is_armed
from engine.sim.world import World

_PASSES = 3
_UNCOVERED_GAIN = 1e18


class Ledger(Bundle):
    """By building."""

    falls: Floats
    """inf if nobody is sent."""
    rate: Floats
    head_start: Floats
    """Over those who come in time: the sum of their damage a tick, and of that times their arrival."""
    hitters: Ints
    first_arrival: Floats


def new_ledger(buildings: int) -> Ledger:
    return Ledger(np.zeros(buildings), np.zeros(buildings), np.zeros(buildings), ints(buildings), np.zeros(buildings))


@inlined
def _hp(world: World, building: int) -> float:
    return world.site.graph.hp[world.site.buildings.cell[building]]


@inlined
def _enter(ledger: Ledger, building: int, count: int, rate: float, arrival: float) -> None:
    ledger.rate[building] += rate
    ledger.head_start[building] += rate * arrival
    ledger.hitters[building] += count
    ledger.first_arrival[building] = min(ledger.first_arrival[building], arrival)


@helper
def tally(world: World, desk: Desk, ledger: Ledger, arrival: Floats) -> float:
    """Fill the ledger from each unit's arrival, which is inf for one not to count. Returns the last fall."""
    troops, site = world.troops, world.site
    ledger.falls[:] = math.inf
    for _ in range(_PASSES):  # each pass leaves out those who come too late for the last one's answer
        ledger.rate[:] = ledger.head_start[:] = 0.0
        ledger.hitters[:], ledger.first_arrival[:] = 0, math.inf
        for unit in range(troops.landed):
            if arrival[unit] < math.inf and is_armed(troops, unit) and stands(site, troops.target[unit]):
                building, comes = site.building_at[troops.target[unit]], max(arrival[unit], world.tick - 1.0)
                if comes < ledger.falls[building]:
                    _enter(ledger, building, 1, troops.dps[unit] / TICKS_PER_SECOND, comes)
        for building in range(len(ledger.falls)):
            if ledger.rate[building] > 0:
                ledger.falls[building] = (_hp(world, building) + ledger.head_start[building]) / ledger.rate[building]
    spend(desk, (troops.landed + len(ledger.falls)) // 2)
    last = 0.0
    for building in range(len(ledger.falls)):
        last = max(last, ledger.falls[building] if _hp(world, building) > 0 else 0.0)
    return last


@inlined
def _fall_with(world: World, ledger: Ledger, building: int, rate: float, arrival: float) -> float:
    alone = arrival + _hp(world, building) / rate
    together = (_hp(world, building) + ledger.head_start[building] + rate * arrival) / (ledger.rate[building] + rate)
    return min(alone, together, ledger.falls[building])


@helper
def gain(world: World, ledger: Ledger, building: int, rate: float, arrival: float) -> float:
    """What a band would be worth at a building. The fourth power makes the latest falls count the most."""
    before = ledger.falls[building]
    if not arrival < before:
        return 0.0
    after = _fall_with(world, ledger, building, rate, arrival)
    if before == math.inf:
        return _UNCOVERED_GAIN / (1 + after - world.tick)
    full = not world.stacking and ledger.hitters[building] >= ring_size(world.site, world.site.buildings.cell[building])
    if full and arrival >= ledger.first_arrival[building]:
        return 0.0
    return (before - world.tick + 1) ** 4 - (after - world.tick + 1) ** 4


@helper
def book(world: World, ledger: Ledger, building: int, count: int, rate: float, arrival: float) -> None:
    if arrival < ledger.falls[building]:
        ledger.falls[building] = _fall_with(world, ledger, building, rate, arrival)
        _enter(ledger, building, count, rate, arrival)
