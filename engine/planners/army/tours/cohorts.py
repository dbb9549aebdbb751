"""The first step of a round: gather the units that it may send anywhere.

A *cohort* is some units of one type that stand together. Teams are cut from it. A *camp* is some cohorts that stand
together, and share one search for the ways to the buildings.
"""

import math

from engine.kernels import NONE, Bundle, Floats, Ints, helper, inlined, kernel
from engine.planners.army.tours.assignments import Assignments, is_on_tours, needs_tour
from engine.planners.army.tours.building_search import cells_per_wall_hp
from engine.planners.army.tours.groups import Groups, begin_groups, join_group, new_groups
from engine.planners.army.tours.legs import octile_distance
from engine.planners.budget import PlanningContext, has_budget, spend
from engine.sim.combat.position_sharing import POSITIONS_AT_A_WALL, hitter_count
from engine.sim.orders import start_count, start_option
from engine.sim.world import World

_MAX_COHORTS = 1024
_CELLS_PER_COHORT = 8
"""A small map has room for fewer cohorts. Units that find no room stay free until a later round."""
_FIRST_REACH_CELLS = 2.0
_MAX_REACH_CELLS = 16.0
_WANTED_COHORTS = 256
"""A cohort's members stand close to its leader. If that makes more cohorts than this, they may stand twice as far."""
_CAMP_REACH_FACTOR = 1.5
_UNITS_PER_WORK = 4


class Cohorts(Bundle):
    groups: Groups
    camp: Ints
    next_in_camp: Ints
    """By cohort."""
    first_in_camp: Ints
    origin: Ints
    camp_dps: Floats
    """By camp: its first cohort, the cell that its search starts from, and all its units' damage a second."""
    camps: int = 0
    next_cohort: int = 0
    army_size: int = 0
    army_dps: float = 0.0
    army_wall_dps: float = 0.0
    army_speed: float = 0.0
    """Over all the units on tours, in a cohort or not: their number, and the sums of their damage and speed."""
    top_speed: float = 0.0
    top_range: float = 0.0
    sapper_dps: float = 0.0
    """What sappers add to a team's damage to a wall."""
    open_buildings: int = 0
    """How many buildings need a tour."""


def new_cohorts(world: World) -> Cohorts:
    capacity = min(_MAX_COHORTS, 1 + len(world.site.kind) // _CELLS_PER_COHORT)
    return Cohorts.zeros(capacity, groups=new_groups(len(world.troops.x)))


@helper
def origin_of(world: World, unit: int) -> int:
    """A passable cell from which a unit can set out, or NONE."""
    for option in range(start_count(world, unit)):
        cell, lead = start_option(world, unit, option)
        if lead < math.inf:
            return cell
    return NONE


@inlined
def typical_team_size(cohorts: Cohorts) -> int:
    return math.ceil(cohorts.army_size / max(cohorts.open_buildings, 1))


@inlined
def typical_cells_per_hp(world: World, cohorts: Cohorts) -> float:
    """What a wall's hit point costs a typical team, in cells. It is inf if no unit can break walls."""
    hitters = hitter_count(world.stacking, typical_team_size(cohorts), POSITIONS_AT_A_WALL)
    wall_dps = cohorts.army_wall_dps * hitters + cohorts.sapper_dps * cohorts.army_size
    return cells_per_wall_hp(cohorts.army_speed, wall_dps)


@helper
def _begin(world: World, assignments: Assignments, cohorts: Cohorts, reach_cells: float) -> None:
    begin_groups(world.troops, cohorts.groups, reach_cells)
    cohorts.camps = 0
    cohorts.next_cohort = 0
    cohorts.army_size = 0
    cohorts.army_dps = 0.0
    cohorts.army_wall_dps = 0.0
    cohorts.army_speed = 0.0
    cohorts.top_range = 0.0
    cohorts.sapper_dps = assignments.sapper_dps
    cohorts.top_speed = 0.0
    cohorts.open_buildings = 0
    for building in range(len(world.site.buildings.cell)):
        cohorts.open_buildings += needs_tour(world.site, assignments, building)


@helper
def _join_camp(world: World, context: PlanningContext, cohorts: Cohorts, cohort: int) -> None:
    leader = cohorts.groups.leader[cohort]
    origin = origin_of(world, leader)
    origin = world.troops.to[leader] if origin == NONE else origin
    reach_cells = _CAMP_REACH_FACTOR * cohorts.groups.reach_cells
    camp = 0
    while camp < cohorts.camps and octile_distance(world.site, origin, cohorts.origin[camp]) > reach_cells:
        camp += 1
    spend(context, 1 + camp // _UNITS_PER_WORK)
    if camp == cohorts.camps:
        cohorts.camps += 1
        cohorts.origin[camp] = origin
        cohorts.first_in_camp[camp] = NONE
        cohorts.camp_dps[camp] = 0.0
    cohorts.camp[cohort] = camp
    cohorts.next_in_camp[cohort] = cohorts.first_in_camp[camp]
    cohorts.first_in_camp[camp] = cohort
    cohorts.camp_dps[camp] += cohorts.groups.size[cohort] * world.troops.dps[leader]


@kernel
def gather_cohorts(
    world: World, context: PlanningContext, assignments: Assignments, cohorts: Cohorts, everyone: bool, is_new: bool
) -> bool:
    """Gather the free units, or `everyone` on tours. Returns whether the step is finished."""
    troops = world.troops
    groups = cohorts.groups
    if is_new:
        _begin(world, assignments, cohorts, _FIRST_REACH_CELLS)
    while groups.next_unit < groups.end_unit and has_budget(context):
        unit = groups.next_unit
        groups.next_unit += 1
        spend(context, unit % _UNITS_PER_WORK == 0)
        if is_on_tours(world, assignments, unit):
            cohorts.army_size += 1
            cohorts.army_dps += troops.dps[unit]
            cohorts.army_wall_dps += troops.wall_dps[unit]
            cohorts.top_range = max(cohorts.top_range, troops.range[unit])
            cohorts.army_speed += troops.speed[unit]
            cohorts.top_speed = max(cohorts.top_speed, troops.speed[unit])
            if everyone or assignments.building[unit] == NONE:
                join_group(troops, context, groups, unit, 0, len(cohorts.camp))
        if groups.count > _WANTED_COHORTS and groups.reach_cells < _MAX_REACH_CELLS:
            _begin(world, assignments, cohorts, 2 * groups.reach_cells)
    while cohorts.next_cohort < groups.count and has_budget(context):
        _join_camp(world, context, cohorts, cohorts.next_cohort)
        cohorts.next_cohort += 1
    return groups.next_unit == groups.end_unit and cohorts.next_cohort == groups.count
