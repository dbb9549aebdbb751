"""A cohort's turn: survey the map once, split it into bands, and send each where it gains the most."""

import math

import numpy as np

from engine.grid.graph import step_length
from engine.grid.kinds import BREAKABLE, PASSABLE
from engine.kernels import NONE, Bools, Bundle, Floats, Ints, helper, inlined, ints
from engine.nav.pricing import walls_blocked
from engine.nav.search.dijkstra import seed
from engine.planners.army.large_battles.assignments import Assignments, book, gain, new_assignments, tally
from engine.planners.army.large_battles.travel_times import (
    Survey,
    book_route,
    book_wall,
    new_survey,
    run_survey,
    trace_route,
)
from engine.planners.army.threat_map import ThreatMap
from engine.planners.budget import PlanningContext, best_start, is_planned_attacker, spend
from engine.planners.fields import begin_field, lay_route
from engine.scenario.model import TICKS_PER_SECOND
from engine.sim.combat.damage import damage_per_tick
from engine.sim.combat.defences import defence_dps
from engine.sim.combat.positions import POSITIONS_AT_A_WALL, hitter_count
from engine.sim.orders import give_order, set_group, start_count, start_option
from engine.sim.routes import lay_cells, offer_as_tail
from engine.sim.site import stands
from engine.sim.unit_table import BREAK_WALLS, planned_count
from engine.sim.world import World

_COHORT_REACH = 8.0
_JOIN_CELLS = 20
"""Members join their band's route within this many cells of its start."""
_BAND_WITHOUT_STACKING = 12
_LOYALTY = 1.5
"""Another building must gain this many times more before a band leaves its own."""
_REVIEW_TICKS = 90


class LargeBattlePlanner(Bundle):
    arrival: Floats
    """By unit: the tick at which it should begin to hit its building; inf if that is not known, or it dies first."""
    doomed: Bools
    due: Floats
    """By unit: when it next wants its cohort's turn. The earliest goes first."""
    rest: Ints
    """By unit: the ticks between turns, which double whenever a turn changes nothing."""
    survey: Survey
    assignments: Assignments
    cohort: Ints
    band: Ints
    finish_tick: float = math.inf
    losses: int = 0
    """The units that are dead, or should die on their way."""
    fallback_due: bool = False

    transient = ("cohort", "band")


def new_large_battle_planner(world: World, threat_map: ThreatMap) -> LargeBattlePlanner:
    units = len(world.troops.x)
    assignments = new_assignments(len(world.site.buildings.cell))
    return LargeBattlePlanner(
        np.zeros(units),
        np.zeros(units, np.bool_),
        np.zeros(units),
        ints(units),
        new_survey(world, threat_map),
        assignments,
        ints(units),
        ints(units),
    )


@inlined
def is_movable(world: World, unit: int) -> bool:
    """Those who have their place at a target are left to it."""
    return is_planned_attacker(world.troops, unit) and world.troops.engaged[unit] == NONE


@helper
def _gather(world: World, planner: LargeBattlePlanner, first: int) -> int:
    """A unit and its like round it, itself first. Returns how many."""
    troops = world.troops
    count = 1
    planner.cohort[0] = first
    for unit in range(troops.count):
        near = max(abs(troops.x[unit] - troops.x[first]), abs(troops.y[unit] - troops.y[first])) <= _COHORT_REACH
        if near and unit != first and troops.type[unit] == troops.type[first] and is_movable(world, unit):
            planner.cohort[count] = unit
            count += 1
    return count


@inlined
def _wall_dps(world: World, unit: int, count: int) -> float:
    return world.troops.dps[unit] * hitter_count(world.stacking, count, POSITIONS_AT_A_WALL)


@helper
def _book_first_wall(world: World, planner: LargeBattlePlanner, unit: int, count: int) -> None:
    """The whole cohort can help at a wall just ahead. Pricing it so keeps the bands from each breaking their own."""
    graph = world.site.graph
    routes = world.routes
    node = world.troops.node[unit]
    steps = 0
    while node != NONE and steps < _JOIN_CELLS and graph.access[routes.cell[node]] == PASSABLE:
        node = routes.next[node]
        steps = steps + 1
    if node != NONE and graph.access[routes.cell[node]] == BREAKABLE:
        arrival = world.tick + steps * TICKS_PER_SECOND / world.troops.speed[unit]
        book_wall(world, planner.survey, routes.cell[node], arrival, _wall_dps(world, unit, count))


@helper
def _choose_building(world: World, planner: LargeBattlePlanner, unit: int, size: int) -> int:
    """Where a band gains the most. If nowhere, its own building, or else the one that it is least late for."""
    troops = world.troops
    survey = planner.survey
    assignments = planner.assignments
    own = world.site.building_at[troops.target[unit]] if stands(world.site, troops.target[unit]) else NONE
    best = NONE
    most = (-1.0, 0.0)
    rate = damage_per_tick(troops.dps[unit] * size)
    for building in range(len(survey.cost)):
        if survey.cost[building] < math.inf:
            arrival = world.tick - 1 + survey.cost[building] * TICKS_PER_SECOND / troops.speed[unit]
            worth = gain(world, assignments, building, rate, arrival)
            worth *= 1 + defence_dps(world.site, building) * survey.threat_map.seconds_per_hp  # silence it sooner
            merit = (worth * _LOYALTY, math.inf) if building == own else (worth, assignments.falls[building] - arrival)
            if merit > most:
                best = building
                most = merit
    return best


@helper
def _lead_out(world: World, context: PlanningContext, route: Ints) -> None:
    """Lay a route, and begin the field by which the band's members join it."""
    graph = world.site.graph
    rest = 0.0
    begin_field(world, context, NONE)
    first = lay_cells(world.routes, route)
    spend(context, 2 * len(route))
    for at in range(min(len(route) - 1, _JOIN_CELLS), -1, -1):
        if graph.access[route[at]] == PASSABLE:
            seed(context.search, route[at], rest)
        if at > 0:
            rest += step_length(graph, route[at - 1], route[at]) * graph.cost[route[at]] * 0.999
    for at in range(min(len(route) - 1, _JOIN_CELLS) + 1):
        offer_as_tail(world.routes, first + at)


@helper
def _send_band(
    world: World, context: PlanningContext, planner: LargeBattlePlanner, band: Ints, building: int, crowd: int
) -> None:
    """The fire on its way is shared with the whole cohort, a `crowd` of that many."""
    troops = world.troops
    target = world.site.buildings.cell[building]
    speed = world.troops.speed[band[0]]
    route = planner.survey.route[: trace_route(context, planner.survey, building)]
    sent = 0
    _lead_out(world, context, route)
    arrival, damage = book_route(world, planner.survey, route, speed, _wall_dps(world, band[0], len(band)))
    damage *= len(band) / crowd
    limit = (2 * _JOIN_CELLS + 3 * _COHORT_REACH) * world.site.graph.cost[route[0]]
    for unit in band:
        start = best_start(world, context, walls_blocked(), unit, limit)[0]
        if start != NONE:
            planner.rest[unit] = 2 * planner.rest[unit] if troops.target[unit] == target else 0
            planner.rest[unit] = min(max(planner.rest[unit], _REVIEW_TICKS), 1 << 20)
            give_order(world, unit, lay_route(world, context, walls_blocked(), start), target, BREAK_WALLS)
            planner.doomed[unit] = damage >= troops.hp[unit]
            damage = damage - troops.hp[unit]
            planner.arrival[unit] = math.inf if planner.doomed[unit] else arrival
            planner.due[unit] = world.tick + planner.rest[unit]
            set_group(world, unit, building)
            sent += not planner.doomed[unit]
        else:
            planner.due[unit] = world.tick + 1  # it is beyond a wall, and needs a turn of its own
    if sent > 0:
        book(world, planner.assignments, building, sent, damage_per_tick(troops.dps[band[0]] * sent), arrival)


@helper
def _draw_band(world: World, planner: LargeBattlePlanner, cohort: Ints, place: int, size: int) -> int:
    """Take the member at a place and others with its target out of the cohort. A small remainder comes along."""
    target = world.troops.target[cohort[place]]
    alike = 0
    count = 0
    for unit in cohort[place:]:
        alike += unit != NONE and world.troops.target[unit] == target
    size = alike if 2 * alike < 3 * size else size
    for at in range(place, len(cohort)):
        if count < size and cohort[at] != NONE and world.troops.target[cohort[at]] == target:
            planner.band[count] = cohort[at]
            cohort[at] = NONE
            count += 1
    return count


@inlined
def _origin(world: World, unit: int) -> int:
    for option in range(start_count(world, unit)):
        cell, lead = start_option(world, unit, option)
        if lead < math.inf:
            return cell
    return NONE


@helper
def dispatch(world: World, context: PlanningContext, planner: LargeBattlePlanner, first: int) -> None:
    """Give the cohort round a unit its turn."""
    troops = world.troops
    cohort = planner.cohort[: _gather(world, planner, first)]
    origin = _origin(world, first)
    size = max(POSITIONS_AT_A_WALL, planned_count(troops) // (2 * world.site.buildings.standing))
    size = min(hitter_count(world.stacking, size, _BAND_WITHOUT_STACKING), len(cohort))
    horizon = tally(world, context, planner.assignments, planner.arrival)
    for unit in cohort:
        planner.arrival[unit] = math.inf
        planner.due[unit] = world.tick + max(planner.rest[unit], _REVIEW_TICKS)
    if origin == NONE:
        return
    limit = max(horizon, tally(world, context, planner.assignments, planner.arrival)) - world.tick + TICKS_PER_SECOND
    _book_first_wall(world, planner, first, len(cohort))
    crew = (troops.speed[first], _wall_dps(world, first, size))
    run_survey(world, context, planner.survey, origin, crew, limit * troops.speed[first] / TICKS_PER_SECOND)
    deadline = context.search.work + context.budget
    for place in range(len(cohort)):
        if cohort[place] != NONE and context.search.work > deadline:
            planner.due[cohort[place]] = world.tick
        elif cohort[place] != NONE:
            band = planner.band[: _draw_band(world, planner, cohort, place, size)]
            building = _choose_building(world, planner, band[0], len(band))
            spend(context, (len(cohort) + 2 * len(planner.survey.cost)) // 4)
            if building != NONE:
                _send_band(world, context, planner, band, building, len(cohort))
