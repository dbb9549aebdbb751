"""Turns ways into the forecast's stages: the route that a party is on, and the legs that it will be given later."""

import math

from engine.grid.graph import step_length, xy_of
from engine.grid.kinds import BLOCKED, BREAKABLE
from engine.kernels import NONE, Ints, IntTable, helper, inlined
from engine.nav.search.dijkstra import seed
from engine.planners.army.tours.assignments import wall_dps_of
from engine.planners.army.tours.building_search import (
    begin_finding,
    cells_per_wall_hp,
    find_building,
    has_found,
    measure_way,
    trace_way,
)
from engine.planners.army.tours.cost_map import priced_hp, share_wall
from engine.planners.army.tours.forecast_state import TourForecast, add_stage, include_point, reset_box, slot_of_wall
from engine.planners.army.tours.legs import Legs, octile_distance, store_between
from engine.planners.budget import PlanningContext, spend
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.combat.reach import MELEE, attack_cell, attack_cell_count, is_in_reach, is_ranged
from engine.sim.orders import rest_of_step
from engine.sim.site import Site
from engine.sim.world import World

NO_WAY = -2
"""In place of a leg's first stage."""
_OPEN_WALL_TOLL = 1e-3
_NODES_PER_WORK = 2


@inlined
def _cells_per_hp(world: World, forecast: TourForecast, party: int) -> float:
    leader = forecast.parties.leader[party]
    wall_dps = wall_dps_of(world, forecast.assignments, leader, math.ceil(forecast.members[party]))
    return cells_per_wall_hp(world.troops.speed[leader], wall_dps)


@helper
def _add_way(
    world: World, forecast: TourForecast, party: int, way: Ints, lead: float, building: int, boxes: IntTable, row: int
) -> None:
    """Add the stages of a way to a building, which begins after a walk of `lead`, and put it in a row of boxes."""
    site = world.site
    graph = site.graph
    stages = forecast.stages
    walk = lead
    for at in range(1, len(way)):
        cell = way[at]
        if graph.access[cell] == BREAKABLE:
            if stages.walls < stages.max_walls:
                stages.walls += 1
                add_stage(stages, slot_of_wall(site, forecast.slots, cell), walk, way[at - 1])
                walk = 0.0
            else:
                walk += graph.hp[cell] * _cells_per_hp(world, forecast, party)
        walk += step_length(graph, way[at - 1], cell) * graph.cost[cell]
        include_point(boxes, row, xy_of(graph, cell))
    add_stage(stages, building, walk, way[-1])


@helper
def copy_route(world: World, context: PlanningContext, forecast: TourForecast, party: int, building: int) -> None:
    """Give a party the stages of its leader's route. If that leads elsewhere, it is taken to walk straight."""
    site = world.site
    troops = world.troops
    leader = forecast.parties.leader[party]
    way = forecast.finder.trail
    forecast.stage[party] = forecast.leg_start[party] = forecast.stages.count
    reset_box(site, forecast.party_box, party, troops.to[leader])
    node = troops.node[leader]
    has_left_route = node != NONE and troops.reached[leader] != NONE and world.routes.cell[node] != troops.to[leader]
    way[0] = (
        troops.reached[leader] if has_left_route else troops.to[leader] if node == NONE else world.routes.cell[node]
    )
    count = 1
    while node != NONE and count < len(way):
        if world.routes.cell[node] != way[count - 1]:
            way[count] = world.routes.cell[node]
            count += 1
        node = world.routes.next[node]
    hold_cells = (troops.sets_out_tick[leader] - world.tick) * troops.speed[leader] / TICKS_PER_SECOND
    lead = max(rest_of_step(troops, leader), hold_cells)
    target = site.buildings.cell[building]
    if troops.target[leader] != target:
        count = 1
        lead += octile_distance(site, way[0], target)
    _add_way(world, forecast, party, way[:count], lead, building, forecast.party_box, party)
    spend(context, 4 + count // _NODES_PER_WORK)


@helper
def begin_leg(world: World, context: PlanningContext, forecast: TourForecast, party: int) -> None:
    """Begin the search from where a party stands. It can cross the ruin of its building to any cell beside that."""
    site = world.site
    finder = forecast.finder
    ruin = forecast.slots.cell[forecast.leaving]
    stand = forecast.stages.stand[forecast.stage[party]]
    begin_finding(site, context, finder, _cells_per_hp(world, forecast, party))
    seed(finder.search, stand, 0.0)
    finder.range_cells = world.troops.range[forecast.parties.leader[party]]
    if is_ranged(finder.range_cells):
        finder.shot_building = forecast.leg_goal
    for index in range(attack_cell_count(site, ruin, MELEE) if is_in_reach(site, stand, ruin, MELEE) else 0):
        cell = attack_cell(site, ruin, index, MELEE)
        if site.graph.access[cell] != BLOCKED:
            seed(finder.search, cell, octile_distance(site, stand, cell))


@helper
def _set_walls_open(site: Site, forecast: TourForecast, party: int, is_open: bool) -> None:
    """The walls that a party has just come through will be gone, although they stand now."""
    cost_map = forecast.finder.cost_map
    for stage in range(forecast.leg_start[party], forecast.stage[party]):
        wall = forecast.slots.cell[forecast.stages.slot[stage]]
        cost_map.tolls[wall] = _OPEN_WALL_TOLL if is_open else priced_hp(site, cost_map, wall)
        share_wall(site, cost_map, wall)


@helper
def _add_leg(world: World, context: PlanningContext, legs: Legs, forecast: TourForecast, party: int) -> None:
    site = world.site
    finder = forecast.finder
    building = forecast.leaving
    goal = forecast.leg_goal
    if not has_found(finder, goal):
        forecast.onward_stage[building] = NO_WAY
        return
    if finder.shot_building == NONE:
        store_between(site, legs, building, goal, measure_way(site, context, finder, finder.end[goal]))
    way = finder.trail[: trace_way(context, finder, finder.end[goal])]
    forecast.onward_stage[building] = forecast.stages.count
    include_point(forecast.box, goal, xy_of(site.graph, forecast.slots.cell[building]))
    if len(way) == 0:
        add_stage(forecast.stages, goal, finder.cost[goal], finder.end[goal])
    else:
        _add_way(world, forecast, party, way, finder.search.costs[way[0]], goal, forecast.box, goal)


@helper
def finish_leg(world: World, context: PlanningContext, legs: Legs, forecast: TourForecast, party: int) -> bool:
    """Go on with the search that `begin_leg` began. Returns False if the budget ran out first."""
    _set_walls_open(world.site, forecast, party, True)
    is_done = find_building(world.site, context, forecast.finder, forecast.leg_goal)
    if is_done:
        _add_leg(world, context, legs, forecast, party)
    _set_walls_open(world.site, forecast, party, False)
    return is_done
