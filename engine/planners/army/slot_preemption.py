"""With stacking off, a strong unit that waits takes the place of a weaker one that hits."""

import numpy as np

from engine.kernels import NONE, helper, inlined
from engine.planners.budget import PlanningContext, spend
from engine.sim.claims import disengage, engage
from engine.sim.positions import list_positions
from engine.sim.site import stands
from engine.sim.unit_table import WAITING
from engine.sim.world import World


@inlined
def _waits_for(world: World, unit: int) -> int:
    """The target at which a unit has found no place, or NONE."""
    troops = world.troops
    node = world.troops.node[unit]
    if troops.state[unit] != WAITING or troops.engaged[unit] != NONE or troops.cell[unit] != troops.to[unit]:
        return NONE
    target = troops.target[unit] if node == NONE else world.routes.cell[node]
    return target if stands(world.site, target) else NONE


@helper
def _weakest_at(world: World, target: int, cell: int) -> int:
    """Of those who hold the target's positions as seen from a cell, the weakest and then the nearest; or NONE."""
    near = world.position_search
    troops = world.troops
    weakest = NONE
    for entry in near.positions[: list_positions(near, world.site, target, cell)]:
        holder = world.holder[near.cell[entry]]
        if holder == NONE:
            return NONE
        if troops.engaged[holder] == target and (weakest == NONE or troops.dps[holder] < troops.dps[weakest]):
            weakest = holder
    return weakest


@helper
def relieve(world: World, context: PlanningContext, first: int, stride: int) -> None:
    """Look at every `stride`-th unit from `first`. A crowd is thus worked through over several ticks."""
    troops = world.troops
    hopeless = (NONE, np.int64(NONE), 0.0)
    for unit in range(first, troops.count, stride):
        target = _waits_for(world, unit)
        case = (target, np.int64(troops.cell[unit]), troops.dps[unit])
        if target != NONE and case != hopeless:
            weakest = _weakest_at(world, target, troops.cell[unit])
            spend(context, 40)
            if weakest != NONE and troops.dps[weakest] < troops.dps[unit]:
                disengage(world, weakest)
                engage(world, unit, target)
            else:
                hopeless = case


@helper
def insist(world: World, unit: int) -> None:
    """A unit that has come to the very cell in its order takes it from a weaker hitter, rather than go elsewhere."""
    troops = world.troops
    cell = world.troops.goal[unit]
    holder = world.holder[cell] if cell != NONE and troops.cell[unit] == troops.to[unit] == cell else NONE
    if holder != NONE and troops.dps[holder] < troops.dps[unit] and troops.engaged[holder] == troops.target[unit]:
        disengage(world, unit)
        disengage(world, holder)
        engage(world, unit, troops.target[unit])
