"""Where a ranged unit stands in a forecast with stacking off, if the cell that it prefers is taken."""

import math

from engine.kernels import NONE, helper, inlined
from engine.planners.army.plan_search.distance_cache import can_stand
from engine.planners.army.plan_search.forecast_state import Forecast, is_taken, take_cell
from engine.planners.army.plan_search.threat_map import cost_of_standing
from engine.planners.rings import ring_cell
from engine.sim.combat.position_sharing import search_margin
from engine.sim.combat.reach import is_in_reach
from engine.sim.world import World

_MAX_DETOUR_PER_RING = 2.0
"""A cell whose distance differs by more than this for each ring lies behind a wall."""
_RINGS_PER_STEP = 2


@inlined
def _is_free_position(
    world: World, forecast: Forecast, unit: int, target: int, centre: int, cell: int, radius: int
) -> bool:
    distance = forecast.distances.distance[forecast.row[unit]]
    if not can_stand(distance[cell]) or is_taken(forecast, cell):
        return False
    is_near = abs(distance[cell] - distance[centre]) <= _MAX_DETOUR_PER_RING * radius * world.site.graph.cost[cell]
    return is_near and is_in_reach(world.site, cell, target, world.troops.range[unit])


@helper
def free_firing_position(world: World, forecast: Forecast, unit: int, target: int, centre: int) -> int:
    """The best free position on the nearest ring round a cell that has one, or NONE."""
    distances = forecast.distances
    best_cell = NONE
    best_cost = math.inf
    for radius in range(1, search_margin(world.troops.range[unit]) + 1):
        for index in range(8 * radius):
            cell = ring_cell(world.site.graph, centre, radius, index)
            if _is_free_position(world, forecast, unit, target, centre, cell, radius):
                cost = distances.distance[forecast.row[unit], cell] + cost_of_standing(distances.threat_map, cell)
                if cost < best_cost:
                    best_cell = cell
                    best_cost = cost
        forecast.steps += 1 + radius // _RINGS_PER_STEP
        if best_cell != NONE:
            break
    return best_cell


@helper
def take_firing_positions(world: World, forecast: Forecast, unit: int, target: int, wanted: int) -> tuple[int, float]:
    """Take free positions round a unit's own, nearest first. Returns how many, and the sum of the walks to them."""
    centre = forecast.position[unit]
    taken = 0
    walks = 0.0
    for radius in range(1, 2 * search_margin(world.troops.range[unit])):
        for index in range(8 * radius):
            cell = ring_cell(world.site.graph, centre, radius, index)
            if taken < wanted and _is_free_position(world, forecast, unit, target, centre, cell, radius):
                take_cell(forecast, unit, cell)
                taken += 1
                walks += radius
        forecast.steps += 1 + radius // _RINGS_PER_STEP
        if taken == wanted:
            break
    return taken, walks
