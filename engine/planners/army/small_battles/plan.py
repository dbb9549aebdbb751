"""A plan: for each unit, the walls and buildings that it will hit, in order.

Every wall that a unit must pass is a visit too. If the wall is gone when the unit comes, it walks through; if not, it
helps to break it. So no plan can deadlock, and squads appear wherever itineraries agree.
"""

from engine.kernels import NONE, Bundle, Ints, IntTable, helper, inlined, ints
from engine.sim.site import Site, stands

MAX_UNITS = 96
MAX_VISITS = 128


class Plan(Bundle):
    target: IntTable
    """[unit, visit]"""
    cell: IntTable
    """The cell to attack from; NONE leaves the choice to the forecast."""
    length: Ints


def new_plan() -> Plan:
    return Plan(ints((MAX_UNITS, MAX_VISITS)), ints((MAX_UNITS, MAX_VISITS)), ints(MAX_UNITS))


@helper
def copy_itinerary(source: Plan, plan: Plan, unit: int) -> None:
    plan.length[unit] = source.length[unit]
    for visit in range(source.length[unit]):
        plan.target[unit, visit] = source.target[unit, visit]
        plan.cell[unit, visit] = source.cell[unit, visit]


@helper
def copy_plan(source: Plan, plan: Plan, units: int) -> None:
    for unit in range(units):
        copy_itinerary(source, plan, unit)


@helper
def insert_visit(plan: Plan, unit: int, at: int, target: int, cell: int) -> bool:
    """Returns False if the itinerary is full."""
    if plan.length[unit] == MAX_VISITS:
        return False
    for visit in range(plan.length[unit], at, -1):
        plan.target[unit, visit] = plan.target[unit, visit - 1]
        plan.cell[unit, visit] = plan.cell[unit, visit - 1]
    plan.target[unit, at] = target
    plan.cell[unit, at] = cell
    plan.length[unit] += 1
    return True


@helper
def remove_visit(plan: Plan, unit: int, at: int) -> None:
    plan.length[unit] -= 1
    for visit in range(at, plan.length[unit]):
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
def drop_fallen(site: Site, plan: Plan, unit: int) -> None:
    for visit in range(plan.length[unit] - 1, -1, -1):
        if not stands(site, plan.target[unit, visit]):
            remove_visit(plan, unit, visit)


@inlined
def is_building(site: Site, target: int) -> bool:
    return site.building_at[target] != NONE
