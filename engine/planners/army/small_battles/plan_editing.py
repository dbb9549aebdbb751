"""The plan under trial: changing itineraries in a way that can be taken back.

A unit's *tour* is the buildings of its itinerary. A *leg* is the way to one from the one before, walls included.
"""

import numpy as np

from engine.kernels import NONE, Bools, Bundle, Ints, helper, inlined, ints
from engine.kernels.random import Random
from engine.planners.army.small_battles.breach_hints import Guides, add_leg, new_guides
from engine.planners.army.small_battles.plan import (
    MAX_UNITS,
    MAX_VISITS,
    Plan,
    copy_itinerary,
    find_visit,
    insert_visit,
    is_building,
    new_plan,
)
from engine.planners.army.threat_map import ThreatMap
from engine.sim.world import World


class Draft(Bundle):
    plan: Plan
    random: Random
    """The search's own random generator, which the guides share."""
    guides: Guides
    before: Plan
    touched: Bools
    """The itineraries that the move in hand has changed, as they were."""
    tour: Ints
    tour_length: int
    crew: Ints
    crew_size: int
    """The units that the move applies to."""
    variant: int = 0
    """The guide for new legs."""
    wall_worth: float = 0.0
    failed: bool = False
    work: int = 0

    transient = ("before", "touched", "tour", "crew")


def new_draft(world: World, threat_map: ThreatMap) -> Draft:
    random = Random()
    touched = np.zeros(MAX_UNITS, np.bool_)
    return Draft(
        new_plan(),
        random,
        new_guides(world, threat_map, random),
        new_plan(),
        touched,
        ints(2 * MAX_VISITS + 2),
        0,
        ints(MAX_UNITS),
        0,
    )


@inlined
def touch(draft: Draft, unit: int) -> None:
    """Call before changing an itinerary."""
    if not draft.touched[unit]:
        draft.touched[unit] = True
        copy_itinerary(draft.plan, draft.before, unit)
        draft.work += 2 + draft.plan.length[unit] // 2


@helper
def is_unchanged(draft: Draft, units: int) -> bool:
    plan = draft.plan
    before = draft.before
    for unit in range(units):
        if draft.touched[unit]:
            if plan.length[unit] != before.length[unit]:
                return False
            for at in range(plan.length[unit]):
                if plan.target[unit, at] != before.target[unit, at] or plan.cell[unit, at] != before.cell[unit, at]:
                    return False
    return True


@helper
def settle(draft: Draft, units: int, keep: bool) -> None:
    """Keep the move in hand, or take it back."""
    for unit in range(units):
        if draft.touched[unit] and not keep:
            copy_itinerary(draft.before, draft.plan, unit)
        draft.touched[unit] = False
    draft.failed = False


@helper
def read_tour(world: World, draft: Draft, unit: int) -> None:
    draft.tour_length = 0
    for target in draft.plan.target[unit, : draft.plan.length[unit]]:
        draft.tour[draft.tour_length] = target
        draft.tour_length += is_building(world.site, target)


@inlined
def place_in_tour(draft: Draft, building: int) -> int:
    for place in range(draft.tour_length):
        if draft.tour[place] == building:
            return place
    return NONE


@helper
def take_from_tour(draft: Draft, building: int) -> None:
    kept = 0
    for place in range(draft.tour_length):
        draft.tour[kept] = draft.tour[place]
        kept += draft.tour[place] != building
    draft.tour_length = kept


@helper
def put_in_tour(draft: Draft, place: int, building: int) -> None:
    for later in range(draft.tour_length, place, -1):
        draft.tour[later] = draft.tour[later - 1]
    draft.tour[place] = building
    draft.tour_length += 1


@inlined
def leg_start(world: World, plan: Plan, unit: int, visit: int) -> int:
    """The first visit of the leg that a visit belongs to."""
    while visit > 0 and not is_building(world.site, plan.target[unit, visit - 1]):
        visit -= 1
    return visit


@inlined
def building_before(world: World, plan: Plan, unit: int, visit: int) -> int:
    start = leg_start(world, plan, unit, visit)
    return NONE if start == 0 else plan.target[unit, start - 1]


@helper
def _copy_leg(world: World, source: Plan, owner: int, plan: Plan, unit: int, leg: tuple[int, int]) -> bool:
    """Extend an itinerary by the leg between two buildings, if the owner has that leg."""
    end = find_visit(source, owner, leg[1])
    if end == NONE or building_before(world, source, owner, end) != leg[0]:
        return False
    for visit in range(leg_start(world, source, owner, end), end + 1):
        insert_visit(plan, unit, plan.length[unit], source.target[owner, visit], source.cell[owner, visit])
    return True


@helper
def write_tour(world: World, draft: Draft, unit: int, model: int, anew: int) -> None:
    """Make `draft.tour` a unit's itinerary. Legs that a `model` unit or it had are kept, but for the one to `anew`."""
    plan = draft.plan
    previous = NONE
    touch(draft, unit)
    plan.length[unit] = 0
    for building in draft.tour[: draft.tour_length]:
        if find_visit(plan, unit, building) != NONE:
            continue  # it lay on an earlier leg
        leg = (previous, building + 0)
        copied = False
        if building != anew and model != NONE:
            copied = _copy_leg(world, draft.before if draft.touched[model] else plan, model, plan, unit, leg)
        if building != anew and not copied:
            copied = _copy_leg(world, draft.before, unit, plan, unit, leg)
        if not copied:
            origin = world.troops.to[unit] if previous == NONE else previous
            draft.failed |= not add_leg(world, draft.guides, plan, unit, origin, building, draft.variant)
        previous = building
    draft.work += 2 + 2 * draft.tour_length
