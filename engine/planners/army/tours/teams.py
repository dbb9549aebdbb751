"""The tours that a round is working on.

A tour is a linked list of *nodes*. A building's node is its number. Each tour begins with a head node, whose number is
the team's plus the number of buildings.

A team is either cut from a cohort and starts at its camp, or it is already on its way and starts at its *anchor*: the
last building that it is sure to attack before the round is over.
"""

import math
from typing import NamedTuple

import numpy as np

from engine.kernels import NONE, Bools, Bundle, Floats, FloatTable, Ints, helper, inlined, ints, unsigned
from engine.planners.army.tours.cohorts import Cohorts, typical_team_size
from engine.planners.army.tours.legs import Leg, Legs, leg_between, leg_from_camp
from engine.planners.army.tours.loads import Load, UnitStats, no_load, plus, plus_leg, seconds_for, stats_of_unit
from engine.sim.site import Site
from engine.sim.world import World

MAX_RUN = 64
"""The most buildings that one change may move."""
_TEAMS_PER_BUILDING = 4
"""One for its tour, and the others for reinforcements."""


class Teams(Bundle):
    next: Ints
    previous: Ints
    """By node."""

    team_of: Ints
    """By building: the team on whose tour it is, or NONE."""
    is_pinned: Bools
    """By building: it is an anchor, or comes before one."""
    leg_walk: Floats
    leg_wall_hp: Floats
    """By building: the leg that leads to it."""
    work: FloatTable
    """[building, field of `Load`]: the building's own load."""

    cohort: Ints
    camp: Ints
    anchor: Ints
    """By team. A team has a cohort and a camp, or else an anchor."""
    reinforces: Ints
    """By team: the building at which it joins another team, or NONE if it has a tour of its own."""
    size: Ints
    speed: Floats
    dps: Floats
    unit_hp: Floats
    wall_factor: Floats
    extra_reach: Floats
    start: Floats
    """By team: the seconds from now until it leaves its anchor."""
    load: FloatTable
    seconds: Floats
    """By team: the seconds from now until its tour is done."""
    next_in_cohort: Ints
    disbanded: Ints
    """A stack of the teams whose numbers can be used again."""

    spare: Ints
    first_in_cohort: Ints
    """By cohort: its units that are in no team, and the head of a list of its teams that `list_by_cohort` makes."""
    count: int = 0
    disbanded_count: int = 0
    anchored: int = 0
    """The teams below this number have anchors."""
    stacking: bool = True


class Run(NamedTuple):
    """Some buildings in a row on a tour, and their load without the leg to the first. If none, `first` is NONE."""

    first: int
    last: int
    load: Load


def new_teams(world: World, cohorts: Cohorts) -> Teams:
    buildings = len(world.site.buildings.cell)
    capacity = _TEAMS_PER_BUILDING * buildings + len(cohorts.camp)
    return Teams.zeros(
        capacity,
        next=ints(buildings + capacity),
        previous=ints(buildings + capacity),
        team_of=ints(buildings),
        is_pinned=np.zeros(buildings, np.bool_),
        leg_walk=np.zeros(buildings),
        leg_wall_hp=np.zeros(buildings),
        work=np.zeros((buildings, len(Load._fields))),
        load=np.zeros((capacity, len(Load._fields))),
        spare=ints(len(cohorts.camp)),
        first_in_cohort=ints(len(cohorts.camp)),
        stacking=world.stacking,
    )


@inlined
def read_load(table: FloatTable, row: int) -> Load:
    at = unsigned(row)
    return Load(table[at, 0], table[at, 1], table[at, 2], table[at, 3], table[at, 4], table[at, 5])


@inlined
def write_load(table: FloatTable, row: int, load: Load) -> None:
    table[row, 0] = load.buildings
    table[row, 1] = load.walk
    table[row, 2] = load.wall_hp
    table[row, 3] = load.hp
    table[row, 4] = load.hp_per_position
    table[row, 5] = load.exposure


@inlined
def head_of(teams: Teams, team: int) -> int:
    return len(teams.team_of) + team


@inlined
def team_at(teams: Teams, node: int) -> int:
    return teams.team_of[node] if node < len(teams.team_of) else node - len(teams.team_of)


@inlined
def node_of(teams: Teams, building: int) -> int:
    """The node after which a building can be followed by another, or NONE."""
    team = teams.team_of[building]
    if team == NONE or (teams.is_pinned[building] and teams.anchor[team] != building):
        return NONE
    return head_of(teams, team) if teams.is_pinned[building] else building


@inlined
def stats_of(teams: Teams, team: int) -> UnitStats:
    return UnitStats(
        teams.speed[team], teams.dps[team], teams.unit_hp[team], teams.wall_factor[team], teams.extra_reach[team]
    )


@inlined
def cohort_stats(world: World, cohorts: Cohorts, cohort: int) -> UnitStats:
    return stats_of_unit(world.troops, cohorts.groups.leader[cohort], cohorts.sapper_dps / typical_team_size(cohorts))


@inlined
def seconds_with(teams: Teams, team: int, load: Load) -> float:
    return teams.start[team] + seconds_for(load, stats_of(teams, team), teams.size[team], teams.stacking)


@helper
def set_load(teams: Teams, team: int, load: Load) -> None:
    write_load(teams.load, team, load)
    teams.seconds[team] = seconds_with(teams, team, load)


@helper
def resize(teams: Teams, team: int, size: int) -> None:
    """Take a team's new members from its cohort's spare units, or give some back."""
    teams.spare[teams.cohort[team]] -= size - teams.size[team]
    teams.size[team] = size
    set_load(teams, team, read_load(teams.load, team))


@inlined
def has_room(teams: Teams) -> bool:
    return teams.disbanded_count > 0 or teams.count < len(teams.size)


@helper
def add_team(teams: Teams, stats: UnitStats) -> int:
    """Add a team with no units, no tour and nowhere to start from."""
    if teams.disbanded_count > 0:
        teams.disbanded_count -= 1
        team = teams.disbanded[teams.disbanded_count]
    else:
        team = teams.count
        teams.count += 1
    teams.cohort[team] = teams.camp[team] = teams.anchor[team] = teams.reinforces[team] = NONE
    teams.next[head_of(teams, team)] = NONE
    teams.size[team] = 0
    teams.speed[team], teams.dps[team], teams.unit_hp[team], teams.wall_factor[team], teams.extra_reach[team] = stats
    teams.start[team] = 0.0
    set_load(teams, team, no_load())
    return team


@helper
def cut_team(world: World, cohorts: Cohorts, teams: Teams, cohort: int, size: int) -> int:
    """Make a team of a cohort's spare units."""
    team = add_team(teams, cohort_stats(world, cohorts, cohort))
    teams.cohort[team] = cohort
    teams.camp[team] = cohorts.camp[cohort]
    resize(teams, team, size)
    return team


@helper
def disband_if_idle(teams: Teams, team: int) -> None:
    """A team from a cohort that has lost its whole tour gives its units back."""
    if teams.cohort[team] != NONE and teams.next[head_of(teams, team)] == NONE:
        resize(teams, team, 0)
        teams.cohort[team] = NONE
        teams.disbanded[teams.disbanded_count] = team
        teams.disbanded_count += 1


@helper
def list_by_cohort(teams: Teams) -> None:
    teams.first_in_cohort[:] = NONE
    for team in range(teams.count - 1, -1, -1):
        if teams.cohort[team] != NONE:
            teams.next_in_cohort[team] = teams.first_in_cohort[teams.cohort[team]]
            teams.first_in_cohort[teams.cohort[team]] = team


@helper
def longest_tour(teams: Teams) -> float:
    """The seconds until the last team is done."""
    longest = 0.0
    for team in range(teams.count):
        longest = max(longest, teams.seconds[team])
    return longest


@helper
def leg_from(site: Site, legs: Legs, teams: Teams, node: int, building: int) -> Leg:
    team = node - len(teams.team_of)
    if team < 0:
        return leg_between(site, legs, node, building)
    if teams.anchor[team] != NONE:
        return leg_between(site, legs, teams.anchor[team], building)
    return leg_from_camp(legs, teams.camp[team], building)


@inlined
def leg_to(teams: Teams, building: int) -> Leg:
    return Leg(teams.leg_walk[unsigned(building)], teams.leg_wall_hp[unsigned(building)])


@inlined
def empty_run() -> Run:
    return Run(NONE, NONE, no_load())


@inlined
def lone_run(teams: Teams, building: int) -> Run:
    return Run(np.int64(building), np.int64(building), read_load(teams.work, building))  # type: ignore[arg-type]


@helper
def run_from(teams: Teams, first: int, length: int) -> Run:
    """The run of up to `length` buildings that begins with `first`, which may be NONE."""
    if first == NONE or length == 0:
        return empty_run()
    run = lone_run(teams, first)
    while run.load.buildings < length and teams.next[run.last] != NONE:
        added = lone_run(teams, teams.next[run.last])
        run = Run(run.first, added.last, plus_leg(plus(run.load, added.load, 1.0), leg_to(teams, added.last), 1.0))
    return run


@inlined
def backwards(run: Run) -> Run:
    """Legs cost the same in both directions."""
    return Run(run.last, run.first, run.load)


@helper
def change_in_load(site: Site, legs: Legs, teams: Teams, before: int, old: Run, new: Run) -> Load:
    """What a tour's load would gain if the run that follows a node were replaced. Either run may be empty."""
    after = teams.next[before if old.first == NONE else old.last]
    change = plus(new.load, old.load, -1.0)
    if old.first != NONE:
        change = plus_leg(change, leg_to(teams, old.first), -1.0)
    if new.first != NONE:
        change = plus_leg(change, leg_from(site, legs, teams, before, new.first), 1.0)
    if after != NONE and change.walk < math.inf:
        change = plus_leg(change, leg_to(teams, after), -1.0)
        change = plus_leg(change, leg_from(site, legs, teams, before if new.first == NONE else new.last, after), 1.0)
    return change


@helper
def link(site: Site, legs: Legs, teams: Teams, node: int, building: int) -> None:
    """Make a building, or NONE, follow a node. The team's load is left to the caller."""
    teams.next[node] = building
    if building != NONE:
        teams.previous[building] = node
        teams.team_of[building] = team_at(teams, node)
        teams.leg_walk[building], teams.leg_wall_hp[building] = leg_from(site, legs, teams, node, building)


@helper
def insert_after(site: Site, legs: Legs, teams: Teams, node: int, building: int) -> None:
    """Put a building that is on no tour after a node."""
    team = team_at(teams, node)
    change = change_in_load(site, legs, teams, node, empty_run(), lone_run(teams, building))
    after = teams.next[node]
    link(site, legs, teams, node, building)
    link(site, legs, teams, building, after)
    set_load(teams, team, plus(read_load(teams.load, team), change, 1.0))
