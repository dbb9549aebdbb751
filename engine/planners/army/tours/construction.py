"""The step of a round that puts every building on a tour.

It aims at a deadline. The remotest building goes first, to wherever the fewest more units are needed to meet that
deadline: a new team, or a place in a tour beside one of its neighbours. When all the teams are new, it bisects to find
the earliest deadline that it can meet.
"""

import math
from typing import NamedTuple

import numpy as np

from engine.kernels import NONE, Bundle, Floats, Ints, helper, inlined, ints, kernel
from engine.planners.army.tours.assignments import Assignments, needs_tour
from engine.planners.army.tours.cohorts import Cohorts, typical_cells_per_hp
from engine.planners.army.tours.current_tours import clear_teams
from engine.planners.army.tours.legs import Legs, leg_at
from engine.planners.army.tours.loads import Load, UnitStats, plus, plus_leg, safe_size, seconds_for, size_for
from engine.planners.army.tours.teams import (
    Teams,
    change_in_load,
    cohort_stats,
    cut_team,
    empty_run,
    has_room,
    head_of,
    insert_after,
    lone_run,
    longest_tour,
    node_of,
    read_load,
    resize,
    stats_of,
    team_at,
)
from engine.planners.budget import PlanningContext, has_budget, spend
from engine.sim.world import World

_DEADLINE_PRECISION = 1.03
_MAX_TRIES = 24
_FAR_PLACES = 24
"""How many places anywhere are tried for a building that fits beside none of its neighbours."""
_MISSES_DEADLINE = 1e6
"""A place that misses the deadline costs this, plus the seconds that its tour would take."""


class Construction(Bundle):
    remoteness: Floats
    """By building: the cost from the nearest camp. It is -1 if no camp has a leg to it, and -inf if it is on a tour."""
    order: Ints
    """The buildings to put on tours, the remotest first."""
    queue: Ints
    """The ones that this try has still to place. A building that has no place yet is kept for another pass."""
    order_count: int = 0
    queue_count: int = 0
    next_place: int = 0
    kept: int = 0
    deadline: float = 0.0
    missed: float = 0.0
    met: float = math.inf
    """The latest deadline that a try has missed, and the earliest that one has met."""
    tries: int = 0
    is_last_try: bool = False
    last_placed: int = NONE
    far_cursor: int = 0


class _Place(NamedTuple):
    """Where a building could go: after a node, or else to a new team from a cohort. `size` is what the team becomes."""

    cost: float
    node: int
    cohort: int
    size: int


def new_construction(buildings: int) -> Construction:
    return Construction(np.zeros(buildings), ints(buildings), ints(buildings))


def order_buildings(
    world: World, assignments: Assignments, cohorts: Cohorts, legs: Legs, teams: Teams, construction: Construction
) -> None:
    _rate_remoteness(world, assignments, cohorts, legs, teams, construction)
    unplaced = np.flatnonzero(construction.remoteness > -math.inf)
    construction.order[: len(unplaced)] = unplaced[np.argsort(-construction.remoteness[unplaced], kind="stable")]
    construction.order_count = len(unplaced)


@kernel
def _rate_remoteness(
    world: World, assignments: Assignments, cohorts: Cohorts, legs: Legs, teams: Teams, construction: Construction
) -> None:
    table = legs.from_camps
    cells_per_hp = typical_cells_per_hp(world, cohorts)
    if cells_per_hp == math.inf:  # Then no leg has a wall.
        cells_per_hp = cohorts.army_speed / cohorts.army_dps
    for building in range(len(teams.team_of)):
        construction.remoteness[building] = -math.inf
        if teams.team_of[building] == NONE and needs_tour(world.site, assignments, building):
            least = math.inf
            entry = table.first_to[building]
            while entry != NONE:
                least = min(least, table.walk[entry] + table.wall_hp[entry] * cells_per_hp)
                entry = table.next_to_same[entry]
            own_cost = read_load(teams.work, building).hp * cells_per_hp
            construction.remoteness[building] = least + own_cost if least < math.inf else -1.0


@inlined
def _size_and_cost(
    teams: Teams, load: Load, stats: UnitStats, seconds: float, size_before: float, size: int, spare: int
) -> tuple[int, float]:
    """The size that a team needs for a load, and the share of its cohort's spare units that the growth uses up."""
    needed = size_for(load, stats, seconds, teams.stacking)
    needed = max(needed, min(safe_size(load, stats), size + spare))
    if needed > size + spare:
        size += spare if size > 0 else (spare + 1) // 2
        return size, _MISSES_DEADLINE + seconds_for(load, stats, size, teams.stacking) - seconds
    return max(size, math.ceil(needed)), (needed - size_before) / (spare + 1)


@helper
def _try_after(world: World, legs: Legs, teams: Teams, deadline: float, node: int, building: int) -> _Place:
    team = team_at(teams, node)
    old_load = read_load(teams.load, team)
    change = change_in_load(world.site, legs, teams, node, empty_run(), lone_run(teams, building))
    if change.walk == math.inf:
        return _Place(math.inf, NONE, NONE, 0)
    stats = stats_of(teams, team)
    seconds = deadline - teams.start[team]
    spare = 0 if teams.cohort[team] == NONE else teams.spare[teams.cohort[team]]
    size_before = min(size_for(old_load, stats, seconds, teams.stacking), teams.size[team])
    load = plus(old_load, change, 1.0)
    size, cost = _size_and_cost(teams, load, stats, seconds, size_before, teams.size[team], spare)
    return _Place(cost, np.int64(node), NONE, size)  # type: ignore[arg-type]


@helper
def _best_new_team(
    world: World, context: PlanningContext, cohorts: Cohorts, legs: Legs, teams: Teams, deadline: float, building: int
) -> _Place:
    table = legs.from_camps
    best = _Place(math.inf, NONE, NONE, 0)
    entry = table.first_to[building] if has_room(teams) else NONE
    while entry != NONE:
        load = plus_leg(read_load(teams.work, building), leg_at(table, entry), 1.0)
        cohort = cohorts.first_in_camp[table.source[entry]]
        while cohort != NONE:
            if teams.spare[cohort] > 0:
                stats = cohort_stats(world, cohorts, cohort)
                size, cost = _size_and_cost(teams, load, stats, deadline, 0.0, 0, teams.spare[cohort])
                if cost < best.cost:
                    best = _Place(cost, NONE, np.int64(cohort), max(size, 1))  # type: ignore[arg-type]
            cohort = cohorts.next_in_camp[cohort]
        spend(context, 1)
        entry = table.next_to_same[entry]
    return best


@helper
def _best_beside(
    world: World, context: PlanningContext, legs: Legs, teams: Teams, deadline: float, other: int, building: int
) -> _Place:
    """The better of the places before and after another building."""
    node = node_of(teams, other)
    if node == NONE:
        return _Place(math.inf, NONE, NONE, 0)
    spend(context, 4)
    after = _try_after(world, legs, teams, deadline, node, building)
    if teams.is_pinned[other]:
        return after
    before = _try_after(world, legs, teams, deadline, teams.previous[other], building)
    return before if before.cost < after.cost else after


@helper
def _best_far_place(
    world: World, context: PlanningContext, legs: Legs, teams: Teams, construction: Construction, building: int
) -> _Place:
    """Try beside the building that was placed last, and at the start of some tours, a different few each time."""
    deadline = construction.deadline
    best = _Place(math.inf, NONE, NONE, 0)
    if construction.last_placed != NONE:
        best = _best_beside(world, context, legs, teams, deadline, construction.last_placed, building)
    for _ in range(min(_FAR_PLACES, teams.count)):
        construction.far_cursor = (construction.far_cursor + 1) % teams.count
        team = construction.far_cursor
        first = teams.next[head_of(teams, team)]
        if teams.size[team] > 0:
            place = _best_beside(
                world, context, legs, teams, deadline, teams.anchor[team] if first == NONE else first, building
            )
            best = place if place.cost < best.cost else best
    return best


@helper
def _best_place(
    world: World,
    context: PlanningContext,
    cohorts: Cohorts,
    legs: Legs,
    teams: Teams,
    construction: Construction,
    building: int,
) -> _Place:
    best = _best_new_team(world, context, cohorts, legs, teams, construction.deadline, building)
    entry = legs.between.first_to[building]
    while entry != NONE:
        place = _best_beside(world, context, legs, teams, construction.deadline, legs.between.source[entry], building)
        best = place if place.cost < best.cost else best
        entry = legs.between.next_to_same[entry]
    if best.cost >= _MISSES_DEADLINE:
        place = _best_far_place(world, context, legs, teams, construction, building)
        best = place if place.cost < best.cost else best
    spend(context, 4)
    return best


@helper
def _put_in_place(world: World, cohorts: Cohorts, legs: Legs, teams: Teams, place: _Place, building: int) -> None:
    node = place.node
    if node == NONE:
        node = head_of(teams, cut_team(world, cohorts, teams, place.cohort, place.size))
    elif teams.cohort[team_at(teams, node)] != NONE:
        resize(teams, team_at(teams, node), place.size)
    insert_after(world.site, legs, teams, node, building)


@helper
def _begin_try(context: PlanningContext, cohorts: Cohorts, teams: Teams, construction: Construction) -> None:
    if teams.anchored == 0:
        clear_teams(cohorts, teams)
    for place in range(construction.order_count):
        construction.queue[place] = construction.order[place]
    construction.queue_count = construction.order_count
    construction.next_place = 0
    construction.kept = 0
    construction.last_placed = NONE
    construction.tries += 1
    spend(context, 1 + len(teams.team_of) // 16)


@helper
def _choose_next_deadline(construction: Construction, was_met: bool) -> None:
    if was_met:
        construction.met = construction.deadline
    else:
        construction.missed = construction.deadline
    if construction.met == math.inf:
        construction.deadline *= 2
    elif construction.missed == 0:
        construction.deadline /= 2
    else:
        construction.deadline = math.sqrt(construction.missed * construction.met)
    if construction.met <= construction.missed * _DEADLINE_PRECISION or construction.tries >= _MAX_TRIES:
        construction.deadline = min(construction.met, 2 * construction.deadline)
        construction.is_last_try = True


@inlined
def _first_deadline(cohorts: Cohorts, teams: Teams, construction: Construction) -> float:
    """A guess: the time that the whole army needs to hit every building, and the way to the remotest."""
    hp = 0.0
    for building in construction.order[: construction.order_count]:
        hp += read_load(teams.work, building).hp
    remotest = max(construction.remoteness[construction.order[0]], 1.0)
    return hp / cohorts.army_dps + remotest / cohorts.top_speed


@kernel
def construct_tours(
    world: World,
    context: PlanningContext,
    cohorts: Cohorts,
    legs: Legs,
    teams: Teams,
    construction: Construction,
    is_new: bool,
) -> bool:
    """Call `order_buildings` first. Returns whether the step is finished."""
    if construction.order_count == 0:
        return True
    if is_new:
        construction.missed = 0.0
        construction.met = math.inf
        construction.tries = 0
        construction.is_last_try = teams.anchored > 0
        construction.deadline = max(longest_tour(teams), _first_deadline(cohorts, teams, construction))
        _begin_try(context, cohorts, teams, construction)
    while has_budget(context):
        if construction.next_place < construction.queue_count:
            building = construction.queue[construction.next_place]
            construction.next_place += 1
            place = _best_place(world, context, cohorts, legs, teams, construction, building)
            if place.cost == math.inf:
                construction.queue[construction.kept] = building
                construction.kept += 1
            elif place.cost < _MISSES_DEADLINE or construction.is_last_try:
                _put_in_place(world, cohorts, legs, teams, place, building)
                construction.last_placed = building
            else:
                _choose_next_deadline(construction, False)
                _begin_try(context, cohorts, teams, construction)
        elif 0 < construction.kept < construction.queue_count:
            construction.queue_count = construction.kept
            construction.next_place = 0
            construction.kept = 0
        elif construction.is_last_try:
            return True
        else:
            _choose_next_deadline(construction, True)
            _begin_try(context, cohorts, teams, construction)
    return False
