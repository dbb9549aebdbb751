"""The plan that the units follow: the building that each one is sent to, and the building that comes after each."""

from typing import Any

from engine.kernels import NONE, Bools, Bundle, Ints, helper, inlined, ints
from engine.planners.budget import is_planned_attacker
from engine.sim.combat.position_sharing import POSITIONS_AT_A_WALL, hitter_count
from engine.sim.combat.reach import is_ranged
from engine.sim.site import Site, stands
from engine.sim.unit_table import UnitTable, follows_planner
from engine.sim.world import World

_SAPPER_RATIO = 10
"""A sapper does more than this many times as much damage to walls as to buildings."""


class Assignments(Bundle):
    building: Ints
    """By unit: the building that it is sent to. A unit with NONE is *free*, and goes for the nearest one."""
    is_reinforcement: Bools
    """By unit: it helps a team whose tour this is. A tour is planned as if that team were alone."""
    wants_new_route: Bools
    """By unit: its route still works, but there may be a better one."""
    standoff_target: Ints
    """By unit: the last gun that it stopped to shoot on its way, or NONE."""
    in_district: Bools
    """By unit: a district plans for it, so the rounds leave it out."""
    has_district_orders: Bools
    """By unit: its district has given it an order, which may be to stand still."""
    successor: Ints
    """By building: the next one of its tour, or NONE."""
    building_in_district: Bools
    is_wanted: Bools
    """By building: it need not fall, but is worth a place on a tour."""
    has_sappers: bool = False
    """Whether the army has both sappers and other attackers. The sappers then open walls, and make no tours."""
    sapper_dps: float = 0.0
    """The damage a second that a team can expect sappers to add at a wall."""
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
        is_wanted=ints(buildings).astype(bool),
    )


@inlined
def building_stands(site: Site, building: int) -> bool:
    return stands(site, site.buildings.cell[building])


@inlined
def needs_tour(site: Site, assignments: Assignments, building: int) -> bool:
    """Whether a building stands, should fall, and no district plans for it."""
    should_fall = site.buildings.required[building] or assignments.is_wanted[building]
    return should_fall and building_stands(site, building) and not assignments.building_in_district[building]


@inlined
def is_sapper(troops: UnitTable, unit: Any) -> Any:
    """From Python it also takes a slice of the units."""
    return troops.wall_dps[unit] > _SAPPER_RATIO * troops.dps[unit]


@inlined
def is_on_sapper_duty(world: World, assignments: Assignments, unit: int) -> bool:
    """Whether a unit opens walls for the teams."""
    is_available = assignments.has_sappers and not assignments.has_district_orders[unit]
    return is_available and is_sapper(world.troops, unit) and follows_planner(world.troops, unit)


@inlined
def wall_dps_of(world: World, assignments: Assignments, unit: int, size: int) -> float:
    """The damage a second that a team of units like this one brings to a wall, with the help of sappers."""
    troops = world.troops
    hitters = hitter_count(world.stacking or is_ranged(troops.range[unit]), size, POSITIONS_AT_A_WALL)
    return troops.wall_dps[unit] * hitters + assignments.sapper_dps


@inlined
def is_on_tours(world: World, assignments: Assignments, unit: int) -> bool:
    """Whether the rounds plan for a unit."""
    is_specialist = assignments.has_sappers and is_sapper(world.troops, unit)
    return is_planned_attacker(world.troops, unit) and not assignments.in_district[unit] and not is_specialist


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
