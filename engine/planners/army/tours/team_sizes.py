"""The step of a round that shares each cohort's units out among its teams, so that they all finish together."""

import math

from engine.kernels import NONE, helper, inlined, kernel
from engine.planners.army.tours.cohorts import Cohorts
from engine.planners.army.tours.loads import safe_size, size_for
from engine.planners.army.tours.teams import Teams, list_by_cohort, read_load, resize, stats_of
from engine.planners.budget import PlanningContext, has_budget, spend

_BISECTIONS = 12


@inlined
def _size_needed(teams: Teams, team: int, deadline: float) -> float:
    load = read_load(teams.load, team)
    stats = stats_of(teams, team)
    size = max(size_for(load, stats, deadline, teams.stacking), min(safe_size(load, stats), teams.size[team]), 1.0)
    return size if size == math.inf else float(math.ceil(size))


@helper
def _units_needed(context: PlanningContext, teams: Teams, cohort: int, deadline: float) -> float:
    units = 0.0
    team = teams.first_in_cohort[cohort]
    while team != NONE:
        units += _size_needed(teams, team, deadline)
        spend(context, 1)
        team = teams.next_in_cohort[team]
    return units


@helper
def _share_out(context: PlanningContext, teams: Teams, cohort: int, units: int) -> None:
    """Bisect for the earliest deadline that the cohort has enough units for."""
    too_early = 0.0
    deadline = 0.0
    team = teams.first_in_cohort[cohort]
    while team != NONE:
        deadline = max(deadline, teams.seconds[team])
        team = teams.next_in_cohort[team]
    for _ in range(_BISECTIONS):
        middle = (too_early + deadline) / 2
        if _units_needed(context, teams, cohort, middle) <= units:
            deadline = middle
        else:
            too_early = middle
    if _units_needed(context, teams, cohort, deadline) <= units:
        team = teams.first_in_cohort[cohort]
        while team != NONE:
            resize(teams, team, int(_size_needed(teams, team, deadline)))
            team = teams.next_in_cohort[team]


@kernel
def size_teams(context: PlanningContext, cohorts: Cohorts, teams: Teams, is_new: bool) -> bool:
    """Returns whether the step is finished."""
    if is_new:
        list_by_cohort(teams)
        cohorts.next_cohort = 0
    while cohorts.next_cohort < cohorts.groups.count and has_budget(context):
        _share_out(context, teams, cohorts.next_cohort, cohorts.groups.size[cohorts.next_cohort])
        cohorts.next_cohort += 1
    return cohorts.next_cohort == cohorts.groups.count
