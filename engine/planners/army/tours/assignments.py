"""The plan that the units follow: the building that each one is sent to, and the building that comes after each."""

from engine.kernels import NONE, Bools, Bundle, Ints, helper, inlined, ints
from engine.planners.budget import is_planned_attacker
from engine.sim.site import Site, stands
from engine.sim.world import World


class Assignments(Bundle):
    building: Ints
    """By unit: the building that it is sent to. A unit with NONE is *free*, and goes for the nearest one."""
    is_reinforcement: Bools
    """By unit: it helps a team whose tour this is. A tour is planned as if that team were alone."""
    wants_new_route: Bools
    """By unit: its route still works, but there may be a better one."""
    in_district: Bools
    """By unit: a district plans for it, so the rounds leave it out."""
    has_district_orders: Bools
    """By unit: its district has given it an order, which may be to stand still."""
    successor: Ints
    """By building: the next one of its tour, or NONE."""
    building_in_district: Bools
    known_units: int = 0
    """The units below this row have their entries filled in."""
    is_held: bool = False
    """The plan is frozen, and a unit that has finished its tour stands still. This is how forecasts are tested."""


def new_assignments(world: World) -> Assignments:
    buildings = len(world.site.buildings.cell)
    return Assignments.zeros(
        len(world.troops.x),
        successor=ints(buildings, NONE),
        building_in_district=ints(buildings).astype(bool),
    )


@inlined
def building_stands(site: Site, building: int) -> bool:
    return stands(site, site.buildings.cell[building])


@inlined
def needs_tour(site: Site, assignments: Assignments, building: int) -> bool:
    """Whether a building stands and no district plans for it."""
    return building_stands(site, building) and not assignments.building_in_district[building]


@inlined
def is_on_tours(world: World, assignments: Assignments, unit: int) -> bool:
    """Whether the rounds plan for a unit."""
    return is_planned_attacker(world.troops, unit) and not assignments.in_district[unit]


@inlined
def assign(assignments: Assignments, unit: int, building: int, is_reinforcement: bool) -> None:
    assignments.wants_new_route[unit] |= assignments.building[unit] != building and building != NONE
    assignments.building[unit] = building
    assignments.is_reinforcement[unit] = is_reinforcement


@helper
def next_standing(site: Site, assignments: Assignments, building: int) -> int:
    """The first building after one that still stands on its tour, or NONE."""
    found = assignments.successor[building]
    while found != NONE and not building_stands(site, found):
        found = assignments.successor[found]
    assignments.successor[building] = found
    return found
