"""The step of a round that sends the spare units, a few at a time, to join the teams that they help the most."""

import numpy as np

from engine.kernels import NONE, Bundle, Floats, Ints, helper, inlined, ints, kernel
from engine.planners.army.tours.cohorts import Cohorts, typical_team_size
from engine.planners.army.tours.improvement import tour_cost
from engine.planners.army.tours.legs import Legs, leg_at
from engine.planners.army.tours.loads import UnitStats, no_load, plus, plus_leg
from engine.planners.army.tours.teams import (
    Teams,
    cohort_stats,
    cut_team,
    has_room,
    head_of,
    leg_to,
    longest_tour,
    read_load,
    seconds_with,
)
from engine.planners.budget import PlanningContext, has_budget, spend
from engine.sim.combat.position_sharing import POSITIONS_AT_A_WALL, hitter_count
from engine.sim.world import World

_SQUARINGS = 3
"""Help is valued by the eighth power of a team's time."""
_LARGEST_UNSTACKED_PARTY = 4


class Reinforcements(Bundle):
    falls: Floats
    hit_seconds: Floats
    later_hit_seconds: Floats
    """By building, without help: when it falls, how long it is hit for, and how long the rest of its tour is."""
    joined: Ints
    joined_dps: Floats
    """By team: the units that have been sent to join it, and the damage a second that they add."""
    first_entry: Ints
    """By camp: its first entry in the table of legs from the camps, or NONE."""
    next_entry: Ints
    scale_seconds: float = 1.0
    sent_in_pass: int = 0


def new_reinforcements(cohorts: Cohorts, legs: Legs, teams: Teams) -> Reinforcements:
    return Reinforcements.zeros(
        len(teams.team_of),
        joined=ints(len(teams.size)),
        joined_dps=np.zeros(len(teams.size)),
        first_entry=ints(len(cohorts.camp)),
        next_entry=ints(len(legs.from_camps.source)),
    )


@inlined
def _hit_seconds(teams: Teams, team: int, building: int) -> float:
    load = read_load(teams.work, building)
    return max(load.hp / teams.size[team], 0.0 if teams.stacking else load.hp_per_position) / teams.dps[team]


@helper
def _time_tour(teams: Teams, plan: Reinforcements, team: int) -> None:
    load = no_load()
    last = NONE
    building = teams.next[head_of(teams, team)]
    while building != NONE:
        load = plus_leg(plus(load, read_load(teams.work, building), 1.0), leg_to(teams, building), 1.0)
        plan.falls[building] = seconds_with(teams, team, load)
        last = building
        building = teams.next[building]
    later = 0.0
    while last != NONE and last < len(teams.team_of):
        plan.hit_seconds[last] = _hit_seconds(teams, team, last)
        plan.later_hit_seconds[last] = later
        later += plan.hit_seconds[last]
        last = teams.previous[last]
    anchor = teams.anchor[team]
    if anchor != NONE:
        plan.falls[anchor] = teams.start[team]
        plan.hit_seconds[anchor] = _hit_seconds(teams, team, anchor)
        plan.later_hit_seconds[anchor] = later


@helper
def _begin(context: PlanningContext, cohorts: Cohorts, legs: Legs, teams: Teams, plan: Reinforcements) -> None:
    plan.falls[:] = 0.0
    plan.joined[:] = 0
    plan.joined_dps[:] = 0.0
    for team in range(teams.count):
        _time_tour(teams, plan, team)
    plan.first_entry[:] = NONE
    for entry in range(legs.from_camps.count):
        camp = legs.from_camps.source[entry]
        plan.next_entry[entry] = plan.first_entry[camp]
        plan.first_entry[camp] = entry
    plan.scale_seconds = max(longest_tour(teams), 1e-3)
    plan.sent_in_pass = 0
    cohorts.next_cohort = 0
    spend(context, len(teams.team_of) + legs.from_camps.count // 8)


@inlined
def _added_dps(teams: Teams, plan: Reinforcements, building: int, stats: UnitStats, size: int) -> float:
    """With stacking off, units beyond the attack positions only add what they have over those that they replace."""
    if teams.stacking:
        return size * stats.dps
    team = teams.team_of[building]
    load = read_load(teams.work, building)
    positions = load.hp / load.hp_per_position
    free = min(max(positions - teams.size[team] - plan.joined[team], 0.0), size)
    full_dps = min(teams.size[team], positions) * teams.dps[team] + plan.joined_dps[team]
    return free * stats.dps + min(size - free, positions) * max(stats.dps - full_dps / positions, 0.0)


@inlined
def _seconds_saved(
    teams: Teams, plan: Reinforcements, building: int, stats: UnitStats, added_dps: float, arrival: float
) -> float:
    """Units that can keep up with a team go on helping it for the rest of its tour."""
    team = teams.team_of[building]
    own_dps = teams.size[team] * teams.dps[team]
    helped_dps = own_dps + plan.joined_dps[team]
    seconds = min(plan.hit_seconds[building] * own_dps / helped_dps, plan.falls[building] - arrival)
    if stats.speed >= teams.speed[team]:
        seconds += plan.later_hit_seconds[building] * own_dps / helped_dps
    return seconds * added_dps / (helped_dps + added_dps)


@helper
def _send_party(
    world: World,
    context: PlanningContext,
    cohorts: Cohorts,
    legs: Legs,
    teams: Teams,
    plan: Reinforcements,
    cohort: int,
) -> bool:
    """Send some of a cohort's spare units where they gain the most. Returns False if they would gain nothing."""
    size = hitter_count(teams.stacking, (typical_team_size(cohorts) + 1) // 2, _LARGEST_UNSTACKED_PARTY)
    size = min(size, teams.spare[cohort])
    stats = cohort_stats(world, cohorts, cohort)
    wall_dps = (
        stats.dps / stats.wall_factor * hitter_count(teams.stacking, cohorts.groups.size[cohort], POSITIONS_AT_A_WALL)
    )
    best = (0.0, 0.0, 0.0, NONE)
    entry = plan.first_entry[cohorts.camp[cohort]]
    tried = 0
    while entry != NONE:
        building = int(legs.from_camps.building[entry])
        leg = leg_at(legs.from_camps, entry)
        arrival = max(leg.walk - stats.extra_reach, 0.0) / stats.speed + leg.wall_hp / wall_dps
        if arrival < plan.falls[building]:
            seconds = teams.seconds[teams.team_of[building]]
            added_dps = _added_dps(teams, plan, building, stats, size)
            saved = min(_seconds_saved(teams, plan, building, stats, added_dps, arrival), seconds)
            cost_before = tour_cost(seconds, plan.scale_seconds, _SQUARINGS)
            gain = cost_before - tour_cost(seconds - saved, plan.scale_seconds, _SQUARINGS)
            if gain > best[0]:
                best = (gain, saved, added_dps, building)
        entry = plan.next_entry[entry]
        tried += 1
    spend(context, 2 + tried // 2)
    _, saved, added_dps, building = best
    if building == NONE:
        return False
    team = teams.team_of[building]
    teams.seconds[team] -= saved
    plan.falls[building] -= min(saved, plan.hit_seconds[building])
    plan.joined[team] += size
    plan.joined_dps[team] += added_dps
    teams.reinforces[cut_team(world, cohorts, teams, cohort, size)] = building
    return True


@kernel
def send_reinforcements(
    world: World,
    context: PlanningContext,
    cohorts: Cohorts,
    legs: Legs,
    teams: Teams,
    plan: Reinforcements,
    is_new: bool,
) -> bool:
    """The cohorts take turns. Units that can help nowhere stay spare. Returns whether the step is finished."""
    if is_new:
        _begin(context, cohorts, legs, teams, plan)
    while has_budget(context):
        if cohorts.next_cohort == cohorts.groups.count:
            if plan.sent_in_pass == 0:
                return True
            cohorts.next_cohort = 0
            plan.sent_in_pass = 0
        cohort = cohorts.next_cohort
        cohorts.next_cohort += 1
        if teams.spare[cohort] > 0 and has_room(teams):
            if _send_party(world, context, cohorts, legs, teams, plan, cohort):
                plan.sent_in_pass += 1
            else:
                teams.spare[cohort] = 0
    return False
