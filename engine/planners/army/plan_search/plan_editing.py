"""The draft: the plan that the search is changing, with what it takes to undo a move.

A unit's *tour* is its itinerary without the walls. A *leg* is the part of an itinerary that leads to one building from
the one before: the walls on the way, and then the building. Most moves read a tour, edit it, and write it back.
"""

import numpy as np

from engine.kernels import NONE, Bools, Bundle, Floats, Ints, helper, inlined, ints
from engine.kernels.random import Random
from engine.planners.army.plan_search.breach_hints import BreachHints, append_leg, new_breach_hints
from engine.planners.army.plan_search.plan import (
    MAX_UNITS,
    MAX_VISITS,
    Plan,
    copy_itinerary,
    find_visit,
    insert_visit,
    is_building,
    new_plan,
)
from engine.planners.army.plan_search.threat_map import ThreatMap
from engine.sim.world import World

_MAX_TOUR = 2 * MAX_VISITS + 2
"""A move can join two whole tours before the duplicates are dropped."""


class Draft(Bundle):
    plan: Plan
    random: Random
    """The search's own random generator, which the hints share."""
    hints: BreachHints
    edited: Bools
    backup: Plan
    """By unit: whether the current move has changed its itinerary, and if so, the itinerary as it was."""
    tour: Ints
    """The tour that is being edited."""
    selected: Ints
    """The units that the current move applies to."""
    tour_length: int = 0
    selected_count: int = 0
    hint_variant: int = 0
    """Which of a building's hints the current move uses for new legs."""
    failed: bool = False
    """Whether the current move needed a leg for which there is no route."""
    work: int = 0
    """What the current move has cost, for the budget."""

    transient = ("edited", "backup", "tour", "selected")


def new_draft(world: World, threat_map: ThreatMap, class_ranges: Floats) -> Draft:
    random = Random()
    return Draft(
        plan=new_plan(),
        random=random,
        hints=new_breach_hints(world, threat_map, random, class_ranges),
        edited=np.zeros(MAX_UNITS, np.bool_),
        backup=new_plan(),
        tour=ints(_MAX_TOUR),
        selected=ints(MAX_UNITS),
    )


@inlined
def begin_edit(draft: Draft, unit: int) -> None:
    """Back up a unit's itinerary, so that the move can be undone. Call this before any change to it."""
    if not draft.edited[unit]:
        draft.edited[unit] = True
        copy_itinerary(draft.plan, draft.backup, unit)
        draft.work += 2 + draft.plan.length[unit] // 2


@inlined
def plan_before_move(draft: Draft, unit: int) -> Plan:
    """The plan that holds a unit's itinerary as it was before the current move."""
    return draft.backup if draft.edited[unit] else draft.plan


@helper
def is_unchanged(draft: Draft, unit_count: int) -> bool:
    """Whether the current move has left every itinerary as it was."""
    plan = draft.plan
    backup = draft.backup
    for unit in range(unit_count):
        if not draft.edited[unit]:
            continue
        if plan.length[unit] != backup.length[unit] or plan.sets_out_tick[unit] != backup.sets_out_tick[unit]:
            return False
        for visit in range(plan.length[unit]):
            if plan.target[unit, visit] != backup.target[unit, visit]:
                return False
            if plan.cell[unit, visit] != backup.cell[unit, visit]:
                return False
    return True


@helper
def end_move(draft: Draft, unit_count: int, keep: bool) -> None:
    """Keep the current move, or undo it."""
    for unit in range(unit_count):
        if draft.edited[unit] and not keep:
            copy_itinerary(draft.backup, draft.plan, unit)
        draft.edited[unit] = False
    draft.failed = False


@helper
def read_tour(world: World, draft: Draft, unit: int) -> None:
    """Put a unit's tour in `draft.tour`."""
    draft.tour_length = 0
    for target in draft.plan.target[unit, : draft.plan.length[unit]]:
        if is_building(world.site, target):
            draft.tour[draft.tour_length] = target
            draft.tour_length += 1


@inlined
def index_in_tour(draft: Draft, building: int) -> int:
    for index in range(draft.tour_length):
        if draft.tour[index] == building:
            return index
    return NONE


@helper
def remove_from_tour(draft: Draft, building: int) -> None:
    kept = 0
    for index in range(draft.tour_length):
        if draft.tour[index] != building:
            draft.tour[kept] = draft.tour[index]
            kept += 1
    draft.tour_length = kept


@helper
def insert_in_tour(draft: Draft, index: int, building: int) -> None:
    for later in range(draft.tour_length, index, -1):
        draft.tour[later] = draft.tour[later - 1]
    draft.tour[index] = building
    draft.tour_length += 1


@inlined
def _leg_start(world: World, plan: Plan, unit: int, visit: int) -> int:
    """The first visit of the leg that a visit belongs to."""
    while visit > 0 and not is_building(world.site, plan.target[unit, visit - 1]):
        visit -= 1
    return visit


@inlined
def building_before(world: World, plan: Plan, unit: int, visit: int) -> int:
    """The last building that a unit attacks before a visit, or NONE."""
    start = _leg_start(world, plan, unit, visit)
    return NONE if start == 0 else plan.target[unit, start - 1]


@helper
def _copy_leg(world: World, draft: Draft, owner: int, unit: int, origin: int, building: int) -> bool:
    """Give a unit the leg from `origin` to a building that `owner` had before this move. False if it had none."""
    source = plan_before_move(draft, owner)
    plan = draft.plan
    end = find_visit(source, owner, building)
    if end == NONE or building_before(world, source, owner, end) != origin:
        return False
    for visit in range(_leg_start(world, source, owner, end), end + 1):
        insert_visit(plan, unit, plan.length[unit], source.target[owner, visit], source.cell[owner, visit])
    return True


@helper
def write_tour(world: World, draft: Draft, unit: int, model_unit: int, rerouted_building: int) -> None:
    """Make `draft.tour` a unit's itinerary, by adding the walls of each leg.

    A leg is copied from `model_unit` or from the unit's old itinerary if either has it, and else comes from a hint. The
    leg to `rerouted_building` always comes from a hint. Both arguments may be NONE.
    """
    plan = draft.plan
    previous = NONE
    begin_edit(draft, unit)
    plan.length[unit] = 0
    for building in draft.tour[: draft.tour_length]:
        if find_visit(plan, unit, building) != NONE:
            continue  # An earlier leg already goes through this building.
        may_copy = building != rerouted_building
        copied = False
        if may_copy and model_unit != NONE and world.troops.range[model_unit] == world.troops.range[unit]:
            copied = _copy_leg(world, draft, model_unit, unit, previous, building)
        if may_copy and not copied:
            copied = _copy_leg(world, draft, unit, unit, previous, building)
        if not copied and not append_leg(world, draft.hints, plan, unit, building, draft.hint_variant):
            draft.failed = True
        previous = building
    draft.work += 2 + 2 * draft.tour_length
