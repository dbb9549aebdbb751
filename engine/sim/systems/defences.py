"""Each defence shoots the nearest living attacker in its range."""

import numpy as np

from engine.grid.spatial_hash import add_point, bin_of, clear_bins, first_in
from engine.kernels import NONE, helper, inlined
from engine.scenario.model import TICKS_PER_SECOND
from engine.sim.events import Event, add_event
from engine.sim.orders import cancel_order
from engine.sim.site import centre_of, stands
from engine.sim.systems.damage import HP_EPSILON
from engine.sim.unit_table import DEAD, is_alive
from engine.sim.world import World


@inlined
def _rounded(squared_distance: float) -> float:
    """In billionths, so that a tie goes to the lowest id and not to the luckier rounding."""
    return np.floor(squared_distance * 1e9 + 0.5)


@inlined
def _nearest_attacker(world: World, x: float, y: float, reach: float) -> int:
    troops = world.troops
    bins = world.bins
    best = (_rounded(reach * reach) + 1, NONE)
    for row in range(bin_of(bins, y - reach), bin_of(bins, y + reach) + 1):
        for column in range(bin_of(bins, x - reach), bin_of(bins, x + reach) + 1):
            unit = first_in(bins, column, row)
            while unit != NONE:
                found = (_rounded((troops.x[unit] - x) ** 2 + (troops.y[unit] - y) ** 2), int(unit))
                if found < best and is_alive(troops, unit):
                    best = found
                unit = bins.next[unit]
    return best[1]


@helper
def wound(world: World, unit: int, damage: float) -> None:
    troops = world.troops
    troops.hp[unit] -= damage
    if troops.hp[unit] <= HP_EPSILON:
        troops.hp[unit] = 0.0
        troops.state[unit] = DEAD
        troops.asking[unit] = False
        troops.alive -= 1
        cancel_order(world, unit)
        add_event(world.log, world.tick, Event.DIED, unit, (int(troops.x[unit]), int(troops.y[unit])))


@helper
def fire_defences(world: World) -> None:
    troops = world.troops
    buildings = world.site.buildings
    longest = 1.0
    for reach in buildings.range:
        longest = max(longest, reach)
    clear_bins(world.bins, max(4.0, longest / 4), troops.count)
    for unit in range(troops.count):
        if is_alive(troops, unit):
            add_point(world.bins, unit, troops.x[unit], troops.y[unit])
    for building in range(len(buildings.cell)):
        buildings.aim[building] = NONE
        if buildings.dps[building] > 0 and stands(world.site, buildings.cell[building]):
            x, y = centre_of(world.site, buildings.cell[building])
            unit = buildings.aim[building] = _nearest_attacker(world, x, y, buildings.range[building])
            if unit != NONE:
                wound(world, unit, buildings.dps[building] / TICKS_PER_SECOND)
