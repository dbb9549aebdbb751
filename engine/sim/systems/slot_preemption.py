"""With stacking off, a unit whose order allows it takes the attack position of a weaker hitter."""

import numpy as np

from engine.kernels import NONE, helper, inlined
from engine.sim.claims import disengage, engage
from engine.sim.combat.damage import dps_against
from engine.sim.combat.position_sharing import list_positions, outranks
from engine.sim.site import stands
from engine.sim.unit_table import WAITING
from engine.sim.world import World

_UNITS_CHECKED_PER_TICK = 96
_LONGEST_ROUND_TICKS = 8
"""Each check is a short search, so the checks of a large army are spread over up to this many ticks."""


@inlined
def _awaited_target(world: World, unit: int) -> int:
    """The target at which a unit has found no position, or NONE."""
    troops = world.troops
    if troops.state[unit] != WAITING or troops.engaged[unit] != NONE or troops.cell[unit] != troops.to[unit]:
        return NONE
    node = troops.node[unit]
    target = troops.target[unit] if node == NONE else world.routes.cell[node]
    return target if stands(world.site, target) else NONE


@inlined
def _outranks_at(world: World, target: int, unit: int, holder: int) -> bool:
    site = world.site
    return outranks(dps_against(site, world.troops, unit, target), dps_against(site, world.troops, holder, target))


@helper
def _weakest_hitter(world: World, target: int, cell: int, range_cells: float) -> int:
    """The weakest unit that attacks a target, the nearest to a cell on a tie. NONE if a position is still free."""
    search = world.position_search
    troops = world.troops
    weakest = NONE
    count = list_positions(search, world.site, target, cell, range_cells)
    for entry in search.positions[:count]:
        holder = world.holder[search.cell[entry]]
        if holder == NONE:
            return NONE
        if troops.engaged[holder] == target and (weakest == NONE or _outranks_at(world, target, weakest, holder)):
            weakest = holder
    return weakest


@helper
def _preempt_for_waiting_units(world: World) -> None:
    troops = world.troops
    round_ticks = min(1 + troops.count // _UNITS_CHECKED_PER_TICK, _LONGEST_ROUND_TICKS)
    # Waiting units come in runs with the same target, cell and type. If one of a run fails, so will the next.
    last_failure = (NONE, np.int64(NONE), np.int64(NONE))
    for unit in range(world.tick % round_ticks, troops.count, round_ticks):
        target = _awaited_target(world, unit) if troops.preempts[unit] else NONE
        case = (target, np.int64(troops.cell[unit]), np.int64(troops.type[unit]))
        if target == NONE or case == last_failure:
            continue
        weakest = _weakest_hitter(world, target, troops.cell[unit], troops.range[unit])
        if weakest != NONE and _outranks_at(world, target, unit, weakest):
            disengage(world, weakest)
            engage(world, unit, target)
        else:
            last_failure = case


@inlined
def _preempt_ordered_cell(world: World, unit: int) -> None:
    """Let a unit that stands in the last cell of its route take it from a weaker unit, rather than go elsewhere."""
    troops = world.troops
    cell = troops.goal[unit]
    if troops.cell[unit] != cell or troops.to[unit] != cell:
        return
    holder = world.holder[cell]
    if holder == NONE or troops.engaged[holder] != troops.target[unit]:
        return
    if _outranks_at(world, troops.target[unit], unit, holder):
        disengage(world, unit)
        disengage(world, holder)
        engage(world, unit, troops.target[unit])


@helper
def preempt_positions(world: World) -> None:
    if world.stacking:
        return
    for unit in range(world.troops.count):
        if world.troops.preempts[unit]:
            _preempt_ordered_cell(world, unit)
    _preempt_for_waiting_units(world)
