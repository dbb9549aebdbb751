"""The step of a round that makes its tours the plan, and tells each cohort's units which team they are in.

The router would need one field for each team. So a cohort with several teams gets its routes here instead, all from one
search outwards.
"""

from engine.grid.graph import step_length
from engine.grid.kinds import PASSABLE
from engine.kernels import NONE, Bundle, Ints, helper, inlined, kernel
from engine.nav.search.dijkstra import UNLIMITED, Search, expand, seed
from engine.planners.army.tours.assignments import (
    Assignments,
    assign,
    building_stands,
    is_on_tours,
    next_standing,
    wall_dps_of,
)
from engine.planners.army.tours.building_search import (
    BuildingSearch,
    begin_finding,
    cells_per_wall_hp,
    find_building,
    has_found,
    pricing_of,
    trace_way,
)
from engine.planners.army.tours.cohorts import Cohorts, origin_of
from engine.planners.army.tours.legs import octile_distance
from engine.planners.army.tours.routing import order_along, share_new_walls
from engine.planners.army.tours.teams import Teams, head_of, list_by_cohort, node_of
from engine.planners.budget import PlanningContext, has_budget, spend
from engine.planners.sliced_fields import begin_search, find_start
from engine.sim.combat.reach import is_in_reach, is_ranged
from engine.sim.orders import set_group
from engine.sim.routes import begin_batch, lay_cells, lay_descent, offer_as_tail
from engine.sim.world import World

_MIN_TEAMS_FOR_ONE_SEARCH = 3
_MAX_JOIN_CELLS = 24.0
"""A member that is farther than this from where its team's route begins is left to the router."""
_ON_ROUTE_DISCOUNT = 0.999
"""Makes a member that has come to its team's route stay on it."""
_WORK_PER_ORDER = 3


class Dispatch(Bundle):
    finder: BuildingSearch
    joining: Search
    """The small field that leads a team's members to its route."""
    team: int = NONE
    """The next team of the cohort in hand, or NONE if that cohort has not been begun."""
    member: int = NONE
    """The cohort's first unit that is in no team yet."""
    is_searching: bool = False

    transient = ("finder",)


@helper
def _adopt_tours(assignments: Assignments, teams: Teams) -> None:
    for building in range(len(teams.team_of)):
        node = node_of(teams, building)
        if node != NONE:
            assignments.successor[building] = teams.next[node]
        elif teams.team_of[building] == NONE and teams.anchored == 0:
            assignments.successor[building] = NONE


@helper
def _begin_cohort(
    world: World, context: PlanningContext, assignments: Assignments, cohorts: Cohorts, teams: Teams, dispatch: Dispatch
) -> None:
    cohort = cohorts.next_cohort
    leader = cohorts.groups.leader[cohort]
    dispatch.member = leader
    dispatch.team = teams.first_in_cohort[cohort]
    count = 0
    units = 0
    team = dispatch.team
    while team != NONE:
        count += 1
        units += teams.size[team]
        team = teams.next_in_cohort[team]
    origin = origin_of(world, leader)
    dispatch.is_searching = count >= _MIN_TEAMS_FOR_ONE_SEARCH and origin != NONE
    if dispatch.is_searching:
        wall_dps = wall_dps_of(world, assignments, leader, units // count)
        cells_per_hp = cells_per_wall_hp(world.troops.speed[leader], wall_dps)
        begin_finding(world.site, context, dispatch.finder, cells_per_hp)
        seed(dispatch.finder.search, origin, 0.0)


@inlined
def _first_building(world: World, assignments: Assignments, teams: Teams, team: int) -> int:
    building = teams.reinforces[team]
    building = teams.next[head_of(teams, team)] if building == NONE else building
    return building if building_stands(world.site, building) else next_standing(world.site, assignments, building)


@helper
def _spread_of(world: World, cohorts: Cohorts, first_member: int, size: int, origin: int) -> float:
    """How far from a cell the members of a team are, apart from those that are too far to join."""
    spread = 0.0
    unit = first_member
    for _ in range(size):
        distance = octile_distance(world.site, world.troops.to[unit], origin)
        spread = max(spread, distance if distance <= _MAX_JOIN_CELLS else 0.0)
        unit = cohorts.groups.next_member[unit]
    return spread


@helper
def _lay_team_route(world: World, context: PlanningContext, dispatch: Dispatch, route: Ints, spread: float) -> float:
    """Lay a route, and search the field by which members join its first cells. Returns that field's radius."""
    graph = dispatch.finder.cost_map.graph
    routes = world.routes
    begin_batch(routes)
    first_node = lay_cells(routes, route)
    share_new_walls(world, context, dispatch.finder.cost_map, first_node)
    begin_search(context, dispatch.joining, world.site)
    rest = 0.0
    for at in range(min(len(route) - 1, int(2 * spread) + 2), -1, -1):
        if graph.access[route[at]] == PASSABLE:
            seed(dispatch.joining, route[at], rest)
            offer_as_tail(routes, first_node + at)
        if at > 0:
            rest += step_length(graph, route[at - 1], route[at]) * graph.cost[route[at]] * _ON_ROUTE_DISCOUNT
    return rest + (spread + 3) * graph.cost[route[0]]


@helper
def _join_route(
    world: World, context: PlanningContext, dispatch: Dispatch, unit: int, target: int, limit: float
) -> bool:
    finder = dispatch.finder
    joining = dispatch.joining
    graph = finder.cost_map.graph
    settled_before = joining.work
    expand(joining, graph, pricing_of(finder), world.troops.to[unit], limit, UNLIMITED)
    spend(context, joining.work - settled_before + _WORK_PER_ORDER)
    if not joining.costs[world.troops.to[unit]] < limit:
        return False
    start = find_start(world, context, joining, graph, pricing_of(finder), unit, limit)
    start = world.troops.to[unit] if start < 0 else start
    if graph.access[start] != PASSABLE:
        return False
    first_node = world.routes.used
    node = lay_descent(world.routes, graph, pricing_of(finder), joining.costs, start)
    share_new_walls(world, context, finder.cost_map, first_node)
    order_along(world, unit, node, target)
    return True


@inlined
def _cells_until_in_reach(world: World, route: Ints, target: int, range_cells: float) -> int:
    """The length of a route up to the first cell from which a ranged unit can hit its target."""
    length = 1 if is_ranged(range_cells) else len(route)
    while length < len(route) and not is_in_reach(world.site, route[length - 1], target, range_cells):
        length += 1
    return length


@helper
def _send_team(
    world: World,
    context: PlanningContext,
    assignments: Assignments,
    cohorts: Cohorts,
    teams: Teams,
    dispatch: Dispatch,
    building: int,
) -> None:
    finder = dispatch.finder
    team = dispatch.team
    range_cells = world.troops.range[dispatch.member]
    limit = 0.0
    if dispatch.is_searching and building != NONE and has_found(finder, building):
        route = finder.trail[: trace_way(context, finder, finder.end[building])]
        if len(route) > 0 and finder.search.costs[route[0]] == 0:
            route = route[: _cells_until_in_reach(world, route, world.site.buildings.cell[building], range_cells)]
            spread = _spread_of(world, cohorts, dispatch.member, teams.size[team], route[0])
            limit = _lay_team_route(world, context, dispatch, route, spread)
    for _ in range(teams.size[team]):
        unit = dispatch.member
        dispatch.member = cohorts.groups.next_member[unit]
        if is_on_tours(world, assignments, unit):
            assign(assignments, unit, building, teams.reinforces[team] != NONE)
            if limit > 0 and _join_route(world, context, dispatch, unit, world.site.buildings.cell[building], limit):
                assignments.wants_new_route[unit] = is_ranged(range_cells)  # There may be a better place to shoot from.
                set_group(world, unit, building)
    spend(context, 1 + teams.size[team] // 4)


@helper
def _free_the_rest(world: World, assignments: Assignments, cohorts: Cohorts, dispatch: Dispatch) -> None:
    while dispatch.member != NONE:
        if is_on_tours(world, assignments, dispatch.member):
            assign(assignments, dispatch.member, NONE, False)
        dispatch.member = cohorts.groups.next_member[dispatch.member]


@kernel
def dispatch_teams(
    world: World,
    context: PlanningContext,
    assignments: Assignments,
    cohorts: Cohorts,
    teams: Teams,
    dispatch: Dispatch,
    is_new: bool,
) -> bool:
    """Returns whether the step is finished."""
    if is_new:
        _adopt_tours(assignments, teams)
        list_by_cohort(teams)
        spend(context, (len(teams.team_of) + teams.count) // 8)
        cohorts.next_cohort = 0
        dispatch.team = NONE
    while cohorts.next_cohort < cohorts.groups.count:
        if not has_budget(context):
            return False
        if dispatch.team == NONE:
            _begin_cohort(world, context, assignments, cohorts, teams, dispatch)
        else:
            building = _first_building(world, assignments, teams, dispatch.team)
            needs_search = dispatch.is_searching and building != NONE
            if needs_search and not find_building(world.site, context, dispatch.finder, building):
                return False
            _send_team(world, context, assignments, cohorts, teams, dispatch, building)
            dispatch.team = teams.next_in_cohort[dispatch.team]
        if dispatch.team == NONE:
            _free_the_rest(world, assignments, cohorts, dispatch)
            cohorts.next_cohort += 1
    return True
