"""The move that sends many units through one wall at once.

A new breach often pays only if all the units that gain by it use it, whichever building each is going to. Changing them
one at a time would lead through plans that are too bad for the annealing to accept.
"""

import math

from engine.kernels import NONE, helper, inlined
from engine.kernels.random import below, uniform
from engine.planners.army.plan_search.breach_hints import VARIANTS, hint_index, reach_class_of
from engine.planners.army.plan_search.distance_cache import approach_cell, row_from
from engine.planners.army.plan_search.forecast_state import Forecast
from engine.planners.army.plan_search.plan import find_visit, insert_visit, is_building, remove_visit
from engine.planners.army.plan_search.plan_editing import Draft, begin_edit, building_before
from engine.planners.army.plan_search.random_choices import chance, pick_planned_wall, pick_unit, pick_wall_near
from engine.planners.budget import PlanningContext
from engine.sim.site import target_at
from engine.sim.world import World

_MIN_SAVING_CELLS = 1e-3
_MAX_WALL_WORTH_CELLS = 12
"""A wall that a shortcut avoids counts as a saving too. Each move values it at random, at up to this many cells."""


@helper
def _visits_to_replace(
    world: World, context: PlanningContext, draft: Draft, forecast: Forecast, unit: int, wall: int, wall_worth: float
) -> tuple[int, int]:
    """Where in a unit's itinerary going through a wall saves most, as the range of visits that the wall replaces.

    The range holds only walls, each worth `wall_worth` cells, and may be empty. It is (NONE, NONE) if nothing is saved.
    """
    site = world.site
    plan = draft.plan
    cache = forecast.distances
    range_cells = world.troops.range[unit]
    row = forecast.start_row[unit, 0]
    row_from_wall = row_from(site, context, cache, wall, wall, range_cells)
    best_range = (NONE, NONE)
    best_saving = _MIN_SAVING_CELLS
    # By leaving its itinerary before visit `first`, the unit would stand in the wall `lead` cells sooner than it
    # now reaches the current visit.
    first = NONE
    lead = -math.inf
    for visit in range(plan.length[unit] if row_from_wall != NONE else 0):
        target = plan.target[unit, visit]
        cell = NONE if row == NONE else approach_cell(site, cache, row, target)
        if cell == NONE:
            break
        lead_if_leaving_here = -abs(cache.distance[row, wall])
        if lead_if_leaving_here > lead:
            first = visit
            lead = lead_if_leaving_here
        lead += cache.distance[row, cell]
        cell_from_wall = approach_cell(site, cache, row_from_wall, target)
        if cell_from_wall != NONE:
            saving = lead - cache.distance[row_from_wall, cell_from_wall]
            if saving > best_saving:
                best_range = (first, visit)
                best_saving = saving
        lead = -math.inf if is_building(site, target) else lead + wall_worth  # A building cannot be skipped.
        row = row_from(site, context, cache, cell, target, range_cells) if visit + 1 < plan.length[unit] else NONE
    draft.work += 2 * plan.length[unit]
    return best_range


@inlined
def _pick_wall_on_leg(world: World, draft: Draft, unit: int) -> int:
    """A wall that a hint names for a random leg of a unit, or else one near that leg, or NONE."""
    plan = draft.plan
    random = draft.random
    visit = below(random, plan.length[unit])
    target = plan.target[unit, visit]
    previous = building_before(world, plan, unit, visit)
    cell = world.troops.to[unit] if previous == NONE else previous
    if is_building(world.site, target) and chance(random, 0.5):
        hint = hint_index(world, reach_class_of(world, draft.hints, unit), target, below(random, VARIANTS))
        while draft.hints.is_built[hint] and cell != NONE:
            is_at_end = draft.hints.next_obstacle[hint, cell] == cell
            cell = draft.hints.next_obstacle[hint, cell]
            obstacle = NONE if cell == NONE else target_at(world.site, cell)
            if obstacle == target or cell == NONE or is_at_end:
                break
            if obstacle != NONE and not is_building(world.site, obstacle) and chance(random, 0.6):
                return obstacle
    centre = cell if cell != NONE and chance(random, 0.5) else target
    return pick_wall_near(world, random, centre, 2 + below(random, 8))


@helper
def make_shortcut_move(world: World, context: PlanningContext, draft: Draft, forecast: Forecast) -> None:
    """Pick a wall, and send through it every unit that would then walk less.

    If the plan breaks that wall anyway, a few units can gain by it too, so the move may take only one unit or one type.
    """
    plan = draft.plan
    troops = world.troops
    chosen = pick_unit(world, draft.random)
    roll = uniform(draft.random)
    if plan.length[chosen] == 0:
        return
    use_planned_wall = chance(draft.random, 0.4)
    if use_planned_wall:
        wall = pick_planned_wall(world, draft, troops.to[chosen])
    else:
        wall = _pick_wall_on_leg(world, draft, chosen)
    wall_worth = _MAX_WALL_WORTH_CELLS * uniform(draft.random) ** 2
    if wall == NONE:
        return
    chosen_unit_only = use_planned_wall and roll < 0.4
    chosen_type_only = use_planned_wall and roll < 0.6
    for unit in range(troops.count):
        if (chosen_unit_only and unit != chosen) or (chosen_type_only and troops.type[unit] != troops.type[chosen]):
            continue
        if plan.length[unit] == 0 or find_visit(plan, unit, wall) != NONE:
            continue
        first, end = _visits_to_replace(world, context, draft, forecast, unit, wall, wall_worth)
        if first != NONE:
            begin_edit(draft, unit)
            for _ in range(first, end):
                remove_visit(plan, unit, first)
            insert_visit(plan, unit, first, wall, NONE)
