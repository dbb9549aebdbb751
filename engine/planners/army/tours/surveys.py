"""The steps of a round that measure legs: from the camps to the buildings, and between neighbouring buildings."""

import math

from engine.kernels import NONE, Bundle, helper, inlined, kernel
from engine.nav.search.dijkstra import seed
from engine.planners.army.tours.assignments import Assignments, needs_tour
from engine.planners.army.tours.building_search import (
    BuildingSearch,
    begin_finding,
    has_found,
    mark_buildings,
    measure_way,
    pricing_of,
    radius_of,
    search_further,
)
from engine.planners.army.tours.cohorts import Cohorts, typical_cells_per_hp
from engine.planners.army.tours.legs import (
    CAMP_LEGS_PER_BUILDING,
    NEIGHBOURS,
    Legs,
    clear_table,
    note_connected,
    store_between,
    store_leg,
)
from engine.planners.budget import PlanningContext, has_budget, spend
from engine.planners.sliced_fields import search_to, seed_round_target
from engine.sim.combat.reach import attack_cell, attack_cell_count
from engine.sim.world import World

_RADIUS_FACTOR = 1.5
_RADIUS_MARGIN_CELLS = 24.0
"""A camp searches somewhat farther than it is from the camps to the remotest building."""
_MIN_NEIGHBOUR_CELLS = 2_000
_NEIGHBOUR_MAPS = 8
"""A building's search for neighbours may settle its share of this many times the cells that matter, or the minimum."""
_MIN_STANDING_NEIGHBOURS = 3


class Survey(Bundle):
    """How far a step has got. Each source is searched from, and then what was found is measured."""

    finder: BuildingSearch
    radius: float = 0.0
    """How far the camps search, in cells."""
    area: int = 0
    """The cells that lie between the camps and the remotest building."""
    source: int = 0
    is_searching: bool = False
    next_found: int = 0
    """The place in `finder.found`, or the camp, that is dealt with next."""
    open_found: int = 0
    """How many of the buildings found need a tour."""

    transient = ("finder",)


@inlined
def _begin_source(world: World, context: PlanningContext, cohorts: Cohorts, survey: Survey) -> None:
    begin_finding(world.site, context, survey.finder, typical_cells_per_hp(world, cohorts))
    survey.is_searching = True
    survey.next_found = 0
    survey.open_found = 0


@inlined
def _next_source(survey: Survey) -> None:
    survey.source += 1
    survey.is_searching = False


@kernel
def measure_battlefield(
    world: World, context: PlanningContext, assignments: Assignments, cohorts: Cohorts, survey: Survey, is_new: bool
) -> bool:
    """Search from all the camps at once to the remotest building. The other searches need not go much farther."""
    finder = survey.finder
    if is_new:
        _begin_source(world, context, cohorts, survey)
        for origin in cohorts.origin[: cohorts.camps]:
            seed(finder.search, origin, 0.0)
        survey.radius = 0.0
    while survey.open_found < cohorts.open_buildings and radius_of(finder) < math.inf:
        if not has_budget(context):
            return False
        search_further(world.site, context, finder)
        for building in finder.found[survey.next_found : finder.found_count]:
            if needs_tour(world.site, assignments, building):
                survey.open_found += 1
                survey.radius = max(survey.radius, finder.cost[building])
                survey.area = finder.settled
        survey.next_found = finder.found_count
    survey.radius = _RADIUS_FACTOR * survey.radius + _RADIUS_MARGIN_CELLS
    return True


@kernel
def has_unreachable_building(world: World, assignments: Assignments, cohorts: Cohorts, survey: Survey) -> bool:
    """After `measure_battlefield`: whether some required building is out of every unit's reach for good."""
    site = world.site
    finder = survey.finder
    has_unreachable = False
    for building in range(len(site.buildings.cell) if survey.open_found < cohorts.open_buildings else 0):
        if not site.buildings.required[building]:
            if has_found(finder, building):
                return False  # It may stand in the way.
        elif needs_tour(site, assignments, building) and not has_found(finder, building) and not has_unreachable:
            target = site.buildings.cell[building]
            has_unreachable = True
            for index in range(attack_cell_count(site, target, cohorts.top_range)):
                has_unreachable &= finder.search.costs[attack_cell(site, target, index, cohorts.top_range)] == math.inf
    return has_unreachable


@helper
def _survey_from_camp(world: World, context: PlanningContext, cohorts: Cohorts, legs: Legs, survey: Survey) -> bool:
    """A camp with a small share of the army only needs the buildings near it."""
    finder = survey.finder
    camp = survey.source
    share = cohorts.camp_dps[camp] / cohorts.army_dps
    wanted = max(NEIGHBOURS, CAMP_LEGS_PER_BUILDING * share * world.site.buildings.standing)
    wanted = min(wanted, world.site.buildings.standing)
    if not survey.is_searching:
        _begin_source(world, context, cohorts, survey)
        seed(finder.search, cohorts.origin[camp], 0.0)
    while survey.next_found == 0 and not _has_found_enough(finder, wanted, survey.radius):
        if not has_budget(context):
            return False
        search_further(world.site, context, finder)
    for building in finder.found[survey.next_found : finder.found_count]:
        if not has_budget(context):
            return False
        store_leg(legs.from_camps, camp, building, measure_way(world.site, context, finder, finder.end[building]))
        note_connected(legs, finder.found[0], building)
        survey.next_found += 1
    return True


@inlined
def _has_found_enough(finder: BuildingSearch, wanted: float, radius: float) -> bool:
    """A building that was found through a wall may have a cheaper way, so the search goes on to its cost."""
    if radius_of(finder) >= radius:
        return True
    if finder.found_count < wanted:
        return False
    return finder.cost[finder.found[finder.found_count - 1]] <= radius_of(finder)


@helper
def _survey_from_building(world: World, context: PlanningContext, cohorts: Cohorts, legs: Legs, survey: Survey) -> bool:
    finder = survey.finder
    building = survey.source
    if not survey.is_searching:
        _begin_source(world, context, cohorts, survey)
        seed_round_target(context, finder.search, world.site, world.site.buildings.cell[building])
    while survey.next_found < cohorts.camps:
        camp = survey.next_found
        origin = cohorts.origin[camp]
        if not has_budget(context):
            return False
        if not search_to(context, finder.search, finder.cost_map.graph, pricing_of(finder), origin, survey.radius):
            return False
        if finder.search.costs[origin] < survey.radius:
            store_leg(legs.from_camps, camp, building, measure_way(world.site, context, finder, origin))
        survey.next_found += 1
    return True


@kernel
def survey_camps(
    world: World,
    context: PlanningContext,
    assignments: Assignments,
    cohorts: Cohorts,
    legs: Legs,
    survey: Survey,
    is_new: bool,
) -> bool:
    """Measure the legs from the camps. It searches from the buildings instead if they are much fewer."""
    if is_new:
        clear_table(legs.from_camps)
        spend(context, len(legs.from_camps.slots) // 128)
        survey.source = 0
        survey.is_searching = False
    from_buildings = cohorts.open_buildings < min(cohorts.camps, NEIGHBOURS)
    while survey.source < (len(world.site.buildings.cell) if from_buildings else cohorts.camps):
        if not has_budget(context):
            return False
        if not from_buildings:
            if not _survey_from_camp(world, context, cohorts, legs, survey):
                return False
        elif needs_tour(world.site, assignments, survey.source):  # noqa: SIM102
            if not _survey_from_building(world, context, cohorts, legs, survey):
                return False
        _next_source(survey)
    return True


@helper
def _knows_its_neighbours(world: World, assignments: Assignments, cohorts: Cohorts, legs: Legs, building: int) -> bool:
    standing = 0
    entry = legs.between.first_to[building]
    while entry != NONE:
        standing += needs_tour(world.site, assignments, legs.between.source[entry])
        entry = legs.between.next_to_same[entry]
    return legs.clear_radius[building] > 0 and standing >= min(_MIN_STANDING_NEIGHBOURS, cohorts.open_buildings - 1)


@helper
def _survey_neighbours(world: World, context: PlanningContext, cohorts: Cohorts, legs: Legs, survey: Survey) -> bool:
    site = world.site
    finder = survey.finder
    building = survey.source
    wanted = min(NEIGHBOURS + 1, site.buildings.standing)  # It finds itself too.
    max_cells = max(_MIN_NEIGHBOUR_CELLS, _NEIGHBOUR_MAPS * survey.area // max(cohorts.open_buildings, 1))
    if not survey.is_searching:
        _begin_source(world, context, cohorts, survey)
        seed_round_target(context, finder.search, site, site.buildings.cell[building])
    while finder.settled < max_cells and not _has_found_enough(finder, wanted, math.inf):
        if not has_budget(context):
            return False
        search_further(site, context, finder)
    least_wall_hp = math.inf
    farthest = 1.0
    for other in finder.found[: min(finder.found_count, 2 * NEIGHBOURS)]:
        if other != building:
            leg = measure_way(site, context, finder, finder.end[other])
            store_between(site, legs, building, other, leg)
            least_wall_hp = min(least_wall_hp, leg.wall_hp)
            farthest = max(farthest, leg.walk)
    legs.clear_radius[building] = farthest
    legs.enclosure_hp[building] = least_wall_hp if least_wall_hp < math.inf else 0.0
    return True


@helper
def _forget_neighbours(legs: Legs) -> None:
    clear_table(legs.between)
    legs.clear_radius[:] = 0.0
    for building in range(len(legs.joined_to)):
        legs.joined_to[building] = building


@kernel
def prepare_surveys(world: World, context: PlanningContext, legs: Legs, survey: Survey, afresh: bool) -> None:
    """The legs between buildings are kept, unless the round starts `afresh` or the map was edited."""
    mark_buildings(world.site, context, survey.finder)
    is_full = legs.between.count == len(legs.between.source)
    if afresh or is_full or legs.seen_edits != world.edits_applied:
        legs.seen_edits = world.edits_applied
        _forget_neighbours(legs)
        spend(context, len(legs.between.slots) // 128)


@kernel
def survey_buildings(
    world: World,
    context: PlanningContext,
    assignments: Assignments,
    cohorts: Cohorts,
    legs: Legs,
    survey: Survey,
    is_new: bool,
) -> bool:
    """Measure the legs to its neighbours for each building that has few left that stand."""
    if is_new:
        survey.source = 0
        survey.is_searching = False
    while survey.source < len(world.site.buildings.cell):
        if not has_budget(context):
            return False
        if needs_tour(world.site, assignments, survey.source):
            spend(context, 2)
            is_due = survey.is_searching or not _knows_its_neighbours(world, assignments, cohorts, legs, survey.source)
            if is_due and not _survey_neighbours(world, context, cohorts, legs, survey):
                return False
        _next_source(survey)
    return True
