"""A plan gives each unit an itinerary: the walls and buildings that it will attack, in order. Each is a *visit*.

Every wall that a unit must pass is a visit too. If the wall is gone when the unit arrives, it walks through, and if
not, it helps to break it. A unit that cannot hurt a target waits there until others have brought it down.
"""

from engine.kernels import NONE, Bundle, Ints, IntTable, helper, inlined, ints
from engine.sim.site import Site, stands

MAX_UNITS = 96
MAX_VISITS = 128


class Plan(Bundle):
    target: IntTable
    """By [unit, visit]: the wall, or the building's own cell."""
    cell: IntTable
    """By [unit, visit]: the cell to attack from, or NONE to let the forecast choose."""
    length: Ints
    """By unit: how many visits it has."""
    sets_out_tick: Ints
    """By unit: the tick of the battle until which it stands still."""


def new_plan() -> Plan:
    return Plan(ints((MAX_UNITS, MAX_VISITS)), ints((MAX_UNITS, MAX_VISITS)), ints(MAX_UNITS), ints(MAX_UNITS))


@helper
def copy_itinerary(source: Plan, plan: Plan, unit: int) -> None:
    plan.length[unit] = source.length[unit]
    plan.sets_out_tick[unit] = source.sets_out_tick[unit]
    for visit in range(source.length[unit]):
        plan.target[unit, visit] = source.target[unit, visit]
        plan.cell[unit, visit] = source.cell[unit, visit]


@helper
def copy_plan(source: Plan, plan: Plan, unit_count: int) -> None:
    for unit in range(unit_count):
        copy_itinerary(source, plan, unit)


@helper
def insert_visit(plan: Plan, unit: int, index: int, target: int, cell: int) -> bool:
    """Returns False if the itinerary is full."""
    if plan.length[unit] == MAX_VISITS:
        return False
    for visit in range(plan.length[unit], index, -1):
        plan.target[unit, visit] = plan.target[unit, visit - 1]
        plan.cell[unit, visit] = plan.cell[unit, visit - 1]
    plan.target[unit, index] = target
    plan.cell[unit, index] = cell
    plan.length[unit] += 1
    return True


@helper
def remove_visit(plan: Plan, unit: int, index: int) -> None:
    plan.length[unit] -= 1
    for visit in range(index, plan.length[unit]):
        plan.target[unit, visit] = plan.target[unit, visit + 1]
        plan.cell[unit, visit] = plan.cell[unit, visit + 1]


@inlined
def find_visit(plan: Plan, unit: int, target: int) -> int:
    """The first visit of a unit to a target, or NONE."""
    for visit in range(plan.length[unit]):
        if plan.target[unit, visit] == target:
            return visit
    return NONE


@helper
def remove_fallen_targets(site: Site, plan: Plan, unit: int) -> None:
    for visit in range(plan.length[unit] - 1, -1, -1):
        if not stands(site, plan.target[unit, visit]):
            remove_visit(plan, unit, visit)


@inlined
def is_building(site: Site, target: int) -> bool:
    return site.building_at[target] != NONE
