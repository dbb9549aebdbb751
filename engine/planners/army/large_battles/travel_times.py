"""One field from a cohort, which gives its travel time and its route to every building at once."""

import dataclasses
import math

import numpy as np

from engine.grid.graph import Graph, step_length, xy_of
from engine.grid.kinds import BREAKABLE, PASSABLE
from engine.kernels import NONE, Bundle, Floats, Ints, helper, inlined, ints
from engine.nav.pricing import Pricing, priced_in_seconds, wall_cost
from engine.nav.search.bucket_queue import lowest_key
from engine.nav.search.descent import descend
from engine.nav.search.dijkstra import Search, begin, expand, new_search, seed
from engine.planners.army.threat_map import ThreatMap, threat_penalty, update_threat_map
from engine.planners.budget import PlanningContext, spend
from engine.scenario.model import TICKS_PER_SECOND
from engine.sim.combat.damage import ticks_to_destroy
from engine.sim.combat.reach import attack_cell, attack_cell_count
from engine.sim.site import stands
from engine.sim.world import World

_CELLS_A_FIELD = 70_000
"""On a larger map a survey stops here if it has found a building, so that it fits in a tick."""


class Survey(Bundle):
    opens: Floats
    """By cell: the tick at which a wall that some band will break should fall. One in the past means nothing."""
    graph: Graph
    """The cautious map, with each wall's toll for this cohort in place of its hit points."""
    threat_map: ThreatMap
    search: Search
    cost: Floats
    end: Ints
    """By building: the cohort's way there in cells, inf if none was found, and the cell in which it ends."""
    route: Ints

    transient = ("graph", "threat_map", "search", "cost", "end", "route")


def new_survey(world: World, threat_map: ThreatMap) -> Survey:
    cells = len(world.holder)
    buildings = len(world.site.buildings.cell)
    graph = dataclasses.replace(threat_map.graph, hp=np.zeros(cells))
    return Survey(
        np.zeros(cells), graph, threat_map, new_search(cells), np.zeros(buildings), ints(buildings), ints(cells)
    )


@inlined
def _as_priced() -> Pricing:
    return priced_in_seconds(1.0, 1.0)


@helper
def _price_walls(world: World, survey: Survey, origin: int, speed: float, dps: float) -> None:
    """A wall costs the time to break it, or the likely wait for others who will."""
    real = world.site.graph
    origin_x, origin_y = xy_of(world.site.graph, origin)
    for cell in range(len(real.access)):
        if real.access[cell] == BREAKABLE:
            price = real.hp[cell] * speed / dps
            if survey.opens[cell] >= world.tick:
                x, y = xy_of(real, cell)
                wait = (survey.opens[cell] - world.tick) * speed / TICKS_PER_SECOND - math.hypot(
                    x - origin_x, y - origin_y
                )
                price = min(price, max(wait, 0.0))
            survey.graph.hp[cell] = price * (1 + threat_penalty(survey.threat_map, cell))


@helper
def _read_costs(world: World, survey: Survey, final_below: float) -> bool:
    """Returns whether any building was reached."""
    site = world.site
    found = False
    for building in range(len(survey.cost)):
        target = site.buildings.cell[building]
        survey.cost[building] = math.inf
        for index in range(attack_cell_count(site, target) if stands(site, target) else 0):
            cell = attack_cell(site, target, index)
            cost = survey.search.costs[cell] + wall_cost(survey.graph, _as_priced(), cell)
            if survey.search.costs[cell] < final_below and cost < survey.cost[building]:
                survey.cost[building] = cost
                survey.end[building] = cell
                found = True
    return found


@helper
def run_survey(
    world: World, context: PlanningContext, survey: Survey, origin: int, crew: tuple[float, float], limit: float
) -> None:
    """Search from a cell for a crew of this speed and damage, as far as `limit` cells of cost."""
    search = survey.search
    searching = True
    update_threat_map(world, context, survey.threat_map)
    _price_walls(world, survey, origin, crew[0], crew[1])
    search.work = 0
    begin(search, world.site.cheapest_step)
    seed(search, origin, 0.0)
    while searching:
        done = expand(search, survey.graph, _as_priced(), NONE, limit, _CELLS_A_FIELD)
        final_below = limit - search.frontier.width if done else lowest_key(search.frontier)
        searching = not _read_costs(world, survey, final_below) and not done
    spend(context, search.work + len(survey.opens) // 24 + 4 * len(survey.cost))


@helper
def trace_route(context: PlanningContext, survey: Survey, building: int) -> int:
    """Write the route from the survey's origin to a building into `survey.route`, and return its length."""
    route = survey.route
    count = descend(survey.graph, _as_priced(), survey.search.costs, survey.end[building], route)
    for at in range(count // 2):
        route[at], route[count - 1 - at] = route[count - 1 - at], route[at]
    spend(context, 2 * count)
    return count


@helper
def book_wall(world: World, survey: Survey, wall: int, arrival: float, dps: float) -> float:
    """When a crew that comes to a wall gets through it, by its own blows or by those of others."""
    opens = arrival + ticks_to_destroy(world.site.graph.hp[wall], dps)
    if survey.opens[wall] >= world.tick:
        opens = min(opens, survey.opens[wall])
    survey.opens[wall] = opens
    return max(arrival, opens)


@helper
def book_route(world: World, survey: Survey, route: Ints, speed: float, dps: float) -> tuple[float, float]:
    """The tick at which a crew that sets out now ends a route, and the damage that it draws on the way."""
    graph = world.site.graph
    time = world.tick - 1.0
    damage = 0.0
    for at in range(1, len(route)):
        before = time
        if graph.access[route[at]] != PASSABLE:
            time = book_wall(world, survey, route[at], time, dps)
        time += step_length(graph, route[at - 1], route[at]) * graph.cost[route[at]] * TICKS_PER_SECOND / speed
        if survey.threat_map.active_defences > 0:
            damage += survey.threat_map.danger[route[at - 1]] * (time - before) / TICKS_PER_SECOND
    return time, damage
