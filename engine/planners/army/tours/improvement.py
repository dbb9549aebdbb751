"""The step of a round that shortens the tours, by simulated annealing.

The moves are those of vehicle routing: move a run of buildings, exchange two runs, reverse one, or give one to a new
team. The cost is the sum of a power of each team's time. The power rises as the search cools, so that at first every
short cut counts, and in the end only the slowest teams do.
"""

import math

from engine.kernels import NONE, Bundle, Ints, helper, inlined, ints, kernel
from engine.kernels.random import Random, below, uniform
from engine.planners.army.tours.cohorts import Cohorts
from engine.planners.army.tours.legs import NEIGHBOURS, Legs, LegTable
from engine.planners.army.tours.loads import plus
from engine.planners.army.tours.teams import (
    MAX_RUN,
    Run,
    Teams,
    backwards,
    change_in_load,
    cut_team,
    disband_if_idle,
    empty_run,
    has_room,
    head_of,
    link,
    longest_tour,
    node_of,
    read_load,
    resize,
    run_from,
    seconds_with,
    set_load,
    team_at,
)
from engine.planners.budget import PlanningContext, has_budget, spend
from engine.sim.site import Site
from engine.sim.world import World

WORK_PER_MOVE = 6
_LAST_SQUARINGS = 4
"""The last power is 16, which is four squarings."""
_COLD_SHARE = 0.03
"""The last temperature, as a share of the first."""
_MOVES_PER_COOLING = 64
_SHORT_RUN = 3


class Improvement(Bundle):
    random: Random
    movable: Ints
    """The buildings that are on tours and not pinned."""
    run: Ints
    other_run: Ints
    movable_count: int = 0
    moves: int = 0
    moves_made: int = 0
    first_squarings: int = 0
    squarings: int = 0
    scale_seconds: float = 1.0
    """Times are divided by this, the longest tour's time, before they are raised to the power."""
    first_temperature: float = 0.0
    temperature: float = 0.0
    """In the cost's own units."""

    transient = ("run", "other_run")


def new_improvement(buildings: int) -> Improvement:
    return Improvement(Random(), ints(buildings), ints(MAX_RUN), ints(MAX_RUN))


@inlined
def tour_cost(seconds: float, scale_seconds: float, squarings: int) -> float:
    """The power is divided by its exponent, so that a second of the longest tour costs the same at every power."""
    cost = seconds / scale_seconds
    for _ in range(squarings):
        cost *= cost
    return cost / (1 << squarings)


@helper
def _total_cost(teams: Teams, scale_seconds: float) -> float:
    total = 0.0
    for team in range(teams.count):
        total += tour_cost(teams.seconds[team], scale_seconds, _LAST_SQUARINGS)
    return total


@kernel
def soft_longest_tour(teams: Teams) -> float:
    """The longest tour's seconds, and more if others come close. Of two sets of tours, the lower one is better."""
    longest = longest_tour(teams)
    exponent = 1 << _LAST_SQUARINGS
    return longest * (exponent * _total_cost(teams, longest)) ** (1 / exponent) if longest > 0 else 0.0


@inlined
def _cost(search: Improvement, seconds: float) -> float:
    return tour_cost(seconds, search.scale_seconds, search.squarings)


@inlined
def _accepts(search: Improvement, rise: float) -> bool:
    return rise <= 0 or rise < -search.temperature * math.log(1 - uniform(search.random))


@helper
def _list_run(teams: Teams, run: Run, is_backwards: bool, buildings: Ints) -> int:
    """Write a run into `buildings`, and return its length."""
    count = int(run.load.buildings)
    building = run.first
    for place in range(count):
        buildings[count - 1 - place if is_backwards else place] = building
        building = teams.next[building]
    return count


@helper
def _link_run(site: Site, legs: Legs, teams: Teams, before: int, buildings: Ints, after: int) -> None:
    node = before
    for building in buildings:
        link(site, legs, teams, node, building)
        node = building
    link(site, legs, teams, node, after)


@helper
def _try_exchange(
    site: Site, legs: Legs, teams: Teams, search: Improvement, run: Run, before: int, other: Run, is_backwards: bool
) -> bool:
    """Put a run after the node `before`, and the `other` run that was there in its place. They must not touch."""
    own_before = teams.previous[run.first]
    team = team_at(teams, own_before)
    other_team = team_at(teams, before)
    other_change = change_in_load(site, legs, teams, before, other, backwards(run) if is_backwards else run)
    if other_change.walk == math.inf:
        return False
    load = plus(read_load(teams.load, team), change_in_load(site, legs, teams, own_before, run, other), 1.0)
    other_load = plus(load if team == other_team else read_load(teams.load, other_team), other_change, 1.0)
    rise = _cost(search, seconds_with(teams, other_team, other_load)) - _cost(search, teams.seconds[other_team])
    if team != other_team:
        rise += _cost(search, seconds_with(teams, team, load)) - _cost(search, teams.seconds[team])
    if not (load.walk < math.inf and _accepts(search, rise)):
        return False
    own_after = teams.next[run.last]
    after = teams.next[before if other.first == NONE else other.last]
    length = _list_run(teams, run, is_backwards, search.run)
    other_length = _list_run(teams, other, False, search.other_run)
    _link_run(site, legs, teams, own_before, search.other_run[:other_length], own_after)
    _link_run(site, legs, teams, before, search.run[:length], after)
    set_load(teams, team, load)
    set_load(teams, other_team, other_load)
    return True


@helper
def _steps_between(teams: Teams, node: int, building: int, most: int) -> int:
    """How many places after a node a building comes, or NONE if not within the most."""
    for steps in range(most + 1):
        if node == building:
            return steps
        if node == NONE:
            break
        node = teams.next[node]
    return NONE


@helper
def _try_reversal(site: Site, legs: Legs, teams: Teams, search: Improvement, node: int, building: int) -> int:
    """Turn round the run between a node and a later building, so that it follows at once. Returns the run's length."""
    steps = _steps_between(teams, node, building, MAX_RUN)
    if steps < 2:
        return 0
    team = team_at(teams, node)
    run = run_from(teams, teams.next[node], steps)
    load = plus(read_load(teams.load, team), change_in_load(site, legs, teams, node, run, backwards(run)), 1.0)
    if _accepts(search, _cost(search, seconds_with(teams, team, load)) - _cost(search, teams.seconds[team])):
        after = teams.next[building]
        length = _list_run(teams, run, True, search.run)
        _link_run(site, legs, teams, node, search.run[:length], after)
        set_load(teams, team, load)
    return steps


@helper
def _random_source(table: LegTable, random: Random, building: int, most: int) -> int:
    """One of the first few camps or buildings with a measured leg to a building, or NONE."""
    entry = table.first_to[building]
    for _ in range(below(random, most) if entry != NONE else 0):
        entry = table.next_to_same[entry]
        entry = table.first_to[building] if entry == NONE else entry
    return NONE if entry == NONE else table.source[entry]


@helper
def _try_new_team(world: World, cohorts: Cohorts, legs: Legs, teams: Teams, search: Improvement, building: int) -> None:
    """Give a building, or the rest of its tour, to spare units or to some of the units of its own team."""
    random = search.random
    team = teams.team_of[building]
    camp = _random_source(legs.from_camps, random, building, 2 * NEIGHBOURS)
    cohort = NONE if camp == NONE else cohorts.first_in_camp[camp]
    while cohort != NONE and (teams.spare[cohort] == 0 or uniform(random) < 0.3):
        cohort = cohorts.next_in_camp[cohort]
    size_before = teams.size[team]
    seconds_before = teams.seconds[team]
    if cohort == NONE and teams.cohort[team] != NONE and size_before > 1:
        cohort = teams.cohort[team]
        resize(teams, team, 1 + below(random, size_before - 1))
        teams.seconds[team] = seconds_before  # The move is judged against the time before the split.
    if cohort == NONE:
        return
    spare = teams.spare[cohort]
    size = spare if teams.size[team] < size_before else 1 + below(random, spare)
    new_team = cut_team(world, cohorts, teams, cohort, size)
    run = run_from(teams, building, 1 if uniform(random) < 0.5 else MAX_RUN)
    if _try_exchange(world.site, legs, teams, search, run, head_of(teams, new_team), empty_run(), False):
        disband_if_idle(teams, team)
    else:
        disband_if_idle(teams, new_team)
        if teams.size[team] < size_before:
            resize(teams, team, size_before)


@inlined
def _pick_building(teams: Teams, search: Improvement) -> int:
    """Of two buildings, the one on the slower tour."""
    one = search.movable[below(search.random, search.movable_count)]
    other = search.movable[below(search.random, search.movable_count)]
    return one if teams.seconds[teams.team_of[one]] >= teams.seconds[teams.team_of[other]] else other


@inlined
def _pick_node(legs: Legs, teams: Teams, search: Improvement, building: int) -> int:
    """A node that a building could follow: mostly a neighbour, sometimes any building or the start of any tour."""
    roll = uniform(search.random)
    if roll < 0.1:
        team = below(search.random, teams.count)
        return head_of(teams, team) if teams.size[team] > 0 else NONE
    neighbour = NONE if roll < 0.15 else _random_source(legs.between, search.random, building, 2 * NEIGHBOURS)
    if neighbour == NONE or teams.team_of[neighbour] == NONE:
        return search.movable[below(search.random, search.movable_count)]
    return node_of(teams, neighbour)


@helper
def _try_move(world: World, cohorts: Cohorts, legs: Legs, teams: Teams, search: Improvement) -> int:
    """Returns how many buildings it had to go through."""
    site = world.site
    random = search.random
    building = _pick_building(teams, search)
    team = teams.team_of[building]
    roll = uniform(random)
    if roll < 0.05 and has_room(teams):
        _try_new_team(world, cohorts, legs, teams, search, building)
        return _SHORT_RUN
    node = _pick_node(legs, teams, search, building)
    if node == NONE or building == node:
        return 0
    other_team = team_at(teams, node)
    if team == other_team and roll < 0.5:
        return _try_reversal(site, legs, teams, search, node, building)
    if roll < 0.25:
        run = run_from(teams, building, MAX_RUN)
        other = run_from(teams, teams.next[node], MAX_RUN)
    else:
        run = run_from(teams, building, 1 + below(random, _SHORT_RUN) * below(random, 2))
        other = run_from(teams, teams.next[node], (1 + below(random, _SHORT_RUN) * below(random, 2)) * (roll < 0.65))
    goes_before = roll > 0.82 and node < len(teams.team_of)
    before = teams.previous[node] if goes_before else node
    if team == other_team:
        other = empty_run()
        if _steps_between(teams, teams.previous[building], before, int(run.load.buildings)) != NONE:
            return 0
    if _try_exchange(site, legs, teams, search, run, before, other, goes_before):
        disband_if_idle(teams, team)
    return int(run.load.buildings + other.load.buildings)


@kernel
def begin_improving(teams: Teams, search: Improvement, moves_per_building: int, max_moves: int, heat: float) -> None:
    """`heat` is the first temperature, as a share of the time of the mean leg."""
    search.movable_count = 0
    leg_seconds = 0.0
    for building in range(len(teams.team_of)):
        if teams.team_of[building] != NONE and not teams.is_pinned[building]:
            search.movable[search.movable_count] = building
            search.movable_count += 1
            if teams.previous[building] < len(teams.team_of):
                leg_seconds += teams.leg_walk[building] / teams.speed[teams.team_of[building]]
    search.moves = min(moves_per_building * search.movable_count, max_moves)
    search.moves_made = 0
    search.scale_seconds = max(longest_tour(teams), 1e-3)
    thoroughness = search.moves / max(moves_per_building * search.movable_count, 1)
    search.first_squarings = 2 if thoroughness > 0.2 else _LAST_SQUARINGS
    search.first_temperature = heat * thoroughness * leg_seconds / max(search.movable_count, 1) / search.scale_seconds


@kernel
def improve_tours(
    world: World,
    context: PlanningContext,
    cohorts: Cohorts,
    legs: Legs,
    teams: Teams,
    search: Improvement,
    time_share: float,
) -> bool:
    """Returns whether the step is finished. Moves are skipped if they lag behind the share of its time that is gone."""
    search.moves_made = max(search.moves_made, int(min(time_share, 1.0) * search.moves))
    while search.moves_made < search.moves and has_budget(context):
        if search.moves_made % _MOVES_PER_COOLING == 0:
            progress = search.moves_made / search.moves
            search.temperature = search.first_temperature * _COLD_SHARE**progress
            search.squarings = search.first_squarings + int(progress * (1 + _LAST_SQUARINGS - search.first_squarings))
        spend(context, WORK_PER_MOVE + _try_move(world, cohorts, legs, teams, search) // 4)
        search.moves_made += 1
    return search.moves_made == search.moves
