"""The step of a round that copies in what is left of the tours that units are following."""

import math

from engine.grid.kinds import BLOCKED
from engine.kernels import NONE, Floats, helper, inlined, kernel
from engine.planners.army.tours.assignments import Assignments, is_on_tours, needs_tour, next_standing
from engine.planners.army.tours.cohorts import Cohorts, typical_team_size
from engine.planners.army.tours.cost_map import CostMap, danger_at, priced_hp
from engine.planners.army.tours.legs import Legs, octile_distance
from engine.planners.army.tours.loads import Load, UnitStats, no_load, stats_of_unit
from engine.planners.army.tours.teams import Teams, add_team, head_of, insert_after, leg_from, set_load, write_load
from engine.planners.budget import PlanningContext, spend
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.combat.reach import MELEE, attack_cell, attack_cell_count
from engine.sim.site import Site
from engine.sim.world import World

_UNITS_PER_WORK = 8
_WORK_PER_BUILDING = 4


@helper
def _load_of_building(site: Site, cost_map: CostMap, building: int) -> Load:
    target = site.buildings.cell[building]
    positions = 0
    for index in range(attack_cell_count(site, target, MELEE)):
        positions += site.graph.access[attack_cell(site, target, index, MELEE)] != BLOCKED
    hp = priced_hp(site, cost_map, target)
    return Load(1.0, 0.0, 0.0, hp, hp / max(positions, 1), site.graph.hp[target] * danger_at(cost_map, target))


@helper
def clear_teams(cohorts: Cohorts, teams: Teams) -> None:
    teams.count = 0
    teams.disbanded_count = 0
    teams.anchored = 0
    teams.team_of[:] = NONE
    teams.is_pinned[:] = False
    for cohort in range(cohorts.groups.count):
        teams.spare[cohort] = cohorts.groups.size[cohort]


@inlined
def _join_team(world: World, cohorts: Cohorts, teams: Teams, unit: int, building: int) -> None:
    """All who are sent to one building are a team, with the means of their statistics."""
    troops = world.troops
    team = teams.team_of[building]
    if team == NONE:
        team = add_team(teams, UnitStats(0.0, 0.0, 0.0, 0.0, 0.0))
        teams.team_of[building] = team
        teams.is_pinned[building] = True
        teams.anchor[team] = building
        walk = octile_distance(world.site, troops.to[unit], world.site.buildings.cell[building])
        teams.start[team] = walk / troops.speed[unit]
    teams.size[team] += 1
    teams.speed[team] += (troops.speed[unit] - teams.speed[team]) / teams.size[team]
    teams.dps[team] += (troops.dps[unit] - teams.dps[team]) / teams.size[team]
    teams.unit_hp[team] += (troops.hp[unit] - teams.unit_hp[team]) / teams.size[team]
    stats = stats_of_unit(troops, unit, cohorts.sapper_dps / typical_team_size(cohorts))
    teams.wall_factor[team] += (stats.wall_factor - teams.wall_factor[team]) / teams.size[team]
    teams.extra_reach[team] += (stats.extra_reach - teams.extra_reach[team]) / teams.size[team]


@inlined
def _next_unclaimed(site: Site, assignments: Assignments, teams: Teams, building: int) -> int:
    following = next_standing(site, assignments, building)
    is_unclaimed = following != NONE and teams.team_of[following] == NONE and needs_tour(site, assignments, following)
    return following if is_unclaimed else NONE


@helper
def _set_anchor(
    world: World, assignments: Assignments, teams: Teams, team: int, fall_ticks: Floats, round_ticks: int
) -> None:
    """A team keeps the buildings that it should reach before this round is over."""
    site = world.site
    anchor = teams.anchor[team]
    while fall_ticks[anchor] < world.tick + round_ticks:
        following = _next_unclaimed(site, assignments, teams, anchor)
        if following == NONE:
            break
        anchor = following
        teams.team_of[anchor] = team
        teams.is_pinned[anchor] = True
    teams.anchor[team] = anchor
    if world.tick < fall_ticks[anchor] < math.inf:
        teams.start[team] = (fall_ticks[anchor] - world.tick) / TICKS_PER_SECOND
    else:
        teams.start[team] += site.graph.hp[site.buildings.cell[anchor]] / (teams.size[team] * teams.dps[team])
    set_load(teams, team, no_load())


@helper
def _copy_tour(site: Site, assignments: Assignments, legs: Legs, teams: Teams, team: int) -> None:
    node = head_of(teams, team)
    building = _next_unclaimed(site, assignments, teams, teams.anchor[team])
    while building != NONE and leg_from(site, legs, teams, node, building).walk < math.inf:
        insert_after(site, legs, teams, node, building)
        node = building
        building = _next_unclaimed(site, assignments, teams, building)


@kernel
def copy_current_tours(
    world: World,
    context: PlanningContext,
    assignments: Assignments,
    cost_map: CostMap,
    cohorts: Cohorts,
    legs: Legs,
    teams: Teams,
    fall_ticks: Floats,
    round_ticks: int,
) -> None:
    """`fall_ticks` is the last forecast, by building. `round_ticks` is how much longer the round may take."""
    site = world.site
    clear_teams(cohorts, teams)
    for building in range(len(teams.team_of)):
        if needs_tour(site, assignments, building):
            write_load(teams.work, building, _load_of_building(site, cost_map, building))
    for unit in range(cohorts.groups.end_unit):
        building = assignments.building[unit]
        leads = building != NONE and not assignments.is_reinforcement[unit] and cohorts.groups.group_of[unit] == NONE
        if leads and is_on_tours(world, assignments, unit) and needs_tour(site, assignments, building):
            _join_team(world, cohorts, teams, unit, building)
    teams.anchored = teams.count
    for team in range(teams.anchored):
        _set_anchor(world, assignments, teams, team, fall_ticks, round_ticks)
        _copy_tour(site, assignments, legs, teams, team)
    spend(context, cohorts.groups.end_unit // _UNITS_PER_WORK + _WORK_PER_BUILDING * site.buildings.standing)
