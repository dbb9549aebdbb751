"""The move that sends many units through one wall at once.

A new breach pays only if all who gain by it take it, whatever building each is going to. Changing them one at a time
would pass through plans too bad to be accepted.
"""

import math

from engine.kernels import NONE, helper, inlined
from engine.kernels.random import below, uniform
from engine.planners.army.small_battles.breach_hints import VARIANTS, site_guide
from engine.planners.army.small_battles.distance_cache import approach, row_from
from engine.planners.army.small_battles.forecast_state import Forecast
from engine.planners.army.small_battles.plan import find_visit, insert_visit, is_building, remove_visit
from engine.planners.army.small_battles.plan_editing import Draft, building_before, touch
from engine.planners.army.small_battles.random_choices import chance, pick_planned_wall, pick_unit, pick_wall_near
from engine.planners.budget import PlanningContext
from engine.sim.site import target_at
from engine.sim.world import World


@helper
def _best_stretch(
    world: World, context: PlanningContext, draft: Draft, forecast: Forecast, unit: int, wall: int
) -> tuple[int, int]:
    """The visits, from one up to another, whose place the wall would best take; NONE if it shortens nothing.

    They are walls, and may be none. Each one that is dropped counts as `draft.wall_worth` cells saved.
    """
    site = world.site
    plan = draft.plan
    distances = forecast.distances
    row = forecast.start_row[unit, 0]
    beyond = row_from(site, context, distances, wall, wall)
    best = (NONE, NONE)
    most = 1e-3
    first = NONE
    lead = -math.inf
    for visit in range(plan.length[unit] if beyond != NONE else 0):
        target = plan.target[unit, visit]
        cell = NONE if row == NONE else approach(site, distances, row, target)
        if cell == NONE:
            break
        if -abs(distances.walk[row, wall]) > lead:  # `lead` is how far ahead the unit would be, standing in the wall
            first = visit
            lead = -abs(distances.walk[row, wall])
        lead += distances.walk[row, cell]
        entry = approach(site, distances, beyond, target)
        if entry != NONE and lead - distances.walk[beyond, entry] > most:
            best = (first, visit)
            most = lead - distances.walk[beyond, entry]
        lead = -math.inf if is_building(site, target) else lead + draft.wall_worth
        row = row_from(site, context, distances, cell, target) if visit + 1 < plan.length[unit] else NONE
    draft.work += 2 * plan.length[unit]
    return best


@inlined
def _suggested_wall(world: World, draft: Draft, unit: int) -> int:
    """A wall that a guide names on one of a unit's legs, or one near it."""
    plan = draft.plan
    visit = below(draft.random, plan.length[unit])
    target = plan.target[unit, visit]
    previous = building_before(world, plan, unit, visit)
    origin = world.troops.to[unit] if previous == NONE else previous
    if is_building(world.site, target) and chance(draft.random, 0.5):
        guide = site_guide(world, target, below(draft.random, VARIANTS))
        while draft.guides.drawn[guide] and origin != NONE:
            origin = draft.guides.obstacle[guide, origin]
            found = NONE if origin == NONE else target_at(world.site, origin)
            if found == target or origin == NONE:
                break
            if found != NONE and not is_building(world.site, found) and chance(draft.random, 0.6):
                return found
    return pick_wall_near(
        world,
        draft.random,
        origin if origin != NONE and chance(draft.random, 0.5) else target,
        2 + below(draft.random, 8),
    )


@helper
def take_shortcut(world: World, context: PlanningContext, draft: Draft, forecast: Forecast) -> None:
    """Pick a wall, and send through it all who would walk less, or one unit or one type of them."""
    plan = draft.plan
    chosen = pick_unit(world, draft.random)
    roll = uniform(draft.random)
    if plan.length[chosen] == 0:
        return
    planned = chance(draft.random, 0.4)
    wall = (
        pick_planned_wall(world, draft, world.troops.to[chosen]) if planned else _suggested_wall(world, draft, chosen)
    )
    draft.wall_worth = 12 * uniform(draft.random) ** 2
    for unit in range(world.troops.count if wall != NONE else 0):
        left_out = (
            unit != chosen
            and planned
            and (roll < 0.4 or (roll < 0.6 and world.troops.type[unit] != world.troops.type[chosen]))
        )
        if plan.length[unit] == 0 or left_out or find_visit(plan, unit, wall) != NONE:
            continue
        first, end = _best_stretch(world, context, draft, forecast, unit, wall)
        if first != NONE:
            touch(draft, unit)
            for _ in range(first, end):
                remove_visit(plan, unit, first)
            insert_visit(plan, unit, first, wall, NONE)
