"""`classic`: each unit walks to the building that is nearest in a straight line, going round any wall.

It breaks a wall only if there is no way round, or if the way is longer than the setting `classic_max_walk`. It then
takes the wall nearest to the building, however strong that is.
"""

import math

from engine.grid.graph import cell_at, on_map, step_length
from engine.grid.kinds import BREAKABLE, PASSABLE
from engine.kernels import NONE, Bundle, Ints, helper, ints, kernel
from engine.nav.pricing import walls_blocked
from engine.nav.search.descent import next_cell
from engine.planners.budget import (
    UNKNOWN,
    PlanningContext,
    begin_planning,
    count_all_inbound,
    count_inbound,
    end_planning,
    forget_field,
    has_budget,
    is_free_for,
    mark_unfinished,
    needs_decision,
    request_decision,
    spend,
)
from engine.planners.explain import Explainer
from engine.planners.fields import (
    lay_route,
    nearest_building,
    optional_cost,
    seed_attack_cells,
    squared_distance,
    target_field_key,
)
from engine.planners.hysteresis import (
    Hysteresis,
    is_waiting,
    new_hysteresis,
    reset_hysteresis,
    should_switch,
    wait_is_over,
)
from engine.planners.protocol import Explanation
from engine.planners.resumable_field import (
    finish_request,
    is_outdated,
    leads_nowhere,
    may_use_field,
    open_field,
    search_for_start,
)
from engine.planners.rings import ring_offset
from engine.planners.simple import SimplePlanner
from engine.planners.walkable_regions import NO, YES, Regions, are_connected, new_regions, refresh_regions
from engine.sim.combat.damage import can_attack, can_break_walls
from engine.sim.combat.reach import attack_cell, attack_cell_count, is_in_reach, squared_reach
from engine.sim.orders import cancel_order, give_order, start_count, start_option, take_request
from engine.sim.site import centre_of, stands
from engine.sim.unit_table import ASK_AT_WALLS, ROUTE_BLOCKED, follows_planner
from engine.sim.world import World

_ROUNDING_CELLS = 1e-9

# The steps of a decision, in order. Each is taken only if the one before it finds no target.
_TRY_NEAREST_BUILDING, _FIND_WALL, _FIND_BUILDING, _WALK_TO_TARGET = range(4)


class _Decision(Bundle):
    """How far one unit's decision has got, so that it can go on in the next tick."""

    unit: int = NONE
    step: int = _TRY_NEAREST_BUILDING
    building: int = NONE
    """The building that is nearest in a straight line."""
    measured_to: int = NONE
    measured_cells: float = 0.0
    """The cell up to which the walk to that building has been measured, and its length so far."""
    radius: int = 0
    index: int = 0
    """The ring round the building and the cell on it, or else the building, that is to be looked at next."""
    target: int = NONE
    squared_distance: float = math.inf
    """The best target so far, and how near it is."""


class _LastWall(Bundle):
    """The last search for a wall. It has the same result for every unit with the same range in the same region."""

    building: int = NONE
    start: int = NONE
    range_cells: float = 0.0
    first_flood: int = NONE
    """It holds only as long as the regions' labels do."""
    wall: int = NONE


class _ClassicState(Bundle):
    regions: Regions
    hysteresis: Hysteresis
    decision: _Decision
    last_wall: _LastWall
    bound_for: Ints
    """By unit: the target that its route stops short of, or NONE. It goes on to that target without choosing again."""
    max_walk_cells: float


class Classic(SimplePlanner):
    at_walls = ASK_AT_WALLS

    def allocate(self) -> None:
        super().allocate()
        world = self.world
        max_walk = self.settings.classic_max_walk
        self._state = _ClassicState(
            regions=new_regions(world),
            hysteresis=new_hysteresis(world),
            decision=_Decision(),
            last_wall=_LastWall(),
            bound_for=ints(len(world.troops.x), NONE),
            max_walk_cells=math.inf if max_walk is None else float(max_walk),
        )
        self.memory.append(self._state)
        self._explainer = Explainer(self)

    def plan(self) -> bool:
        self.prepare_tick()
        return _plan(self.world, self.context, self._state)

    def explain(self, unit: int) -> Explanation:
        return self._explainer.explain_walker(unit)


@helper
def _can_reach(
    world: World, context: PlanningContext, regions: Regions, unit: int, target: int, only_free: bool
) -> int:
    """Whether a unit can walk to a cell with a target in reach, or to one that is free for it: YES, NO or UNKNOWN."""
    range_cells = world.troops.range[unit]
    spend(context, 2 + squared_reach(range_cells) // 3)
    for option in range(start_count(world, unit)):
        start, cost_to_start = start_option(world, unit, option)
        if cost_to_start == math.inf:
            continue
        for index in range(attack_cell_count(world.site, target, range_cells)):
            cell = attack_cell(world.site, target, index, range_cells)
            if only_free and not is_free_for(world, context, cell, unit):
                continue
            answer = are_connected(context, regions, world.site.graph, cell, start)
            if answer != NO:
                return answer
    return NO


@helper
def _search_field(world: World, context: PlanningContext, unit: int, target: int, is_private: bool) -> int:
    range_cells = world.troops.range[unit]
    key = target_field_key(target, range_cells)
    if not may_use_field(context, key, unit, is_private):
        if not open_field(world, context, key, unit, is_private):
            return UNKNOWN
        seed_attack_cells(world, context, target, 0.0, range_cells, unit if is_private else NONE)
    return search_for_start(world, context, walls_blocked(), unit, math.inf)[0]


@helper
def _search_toward(world: World, context: PlanningContext, regions: Regions, unit: int, target: int) -> int:
    """Search for the walk to a target's nearest attack position. Returns its first cell, or NONE or UNKNOWN."""
    if not stands(world.site, target):
        return NONE
    can_reach = _can_reach(world, context, regions, unit, target, False)
    if can_reach != YES:
        return NONE if can_reach == NO else UNKNOWN
    has_free_cell = NO
    if not world.stacking and can_attack(world.troops, unit):
        has_free_cell = _can_reach(world, context, regions, unit, target, True)
    if has_free_cell == UNKNOWN:
        return UNKNOWN
    start = _search_field(world, context, unit, target, has_free_cell == YES)
    if start == NONE and context.field.is_private and context.field.unit != unit:
        forget_field(context)  # Another unit's field may leave out the only positions that this one can reach.
        return _search_field(world, context, unit, target, True)
    return start


@helper
def _is_too_long(world: World, context: PlanningContext, state: _ClassicState, start: int) -> int:
    """Whether the route down the field is longer than the limit: YES, NO or UNKNOWN. Terrain costs do not count."""
    if state.max_walk_cells == math.inf:
        return NO
    graph = world.site.graph
    decision = state.decision
    if decision.measured_to == NONE:
        decision.measured_to = start
    while decision.measured_cells <= state.max_walk_cells + _ROUNDING_CELLS:
        ahead = next_cell(graph, walls_blocked(), context.search.costs, decision.measured_to)
        if ahead == NONE:
            return NO
        decision.measured_cells += step_length(graph, decision.measured_to, ahead)
        decision.measured_to = ahead
        spend(context, 2)
        if not has_budget(context):
            return UNKNOWN
    return YES


@helper
def _search_rings(world: World, context: PlanningContext, regions: Regions, decision: _Decision) -> bool:
    """Go on looking for the wall in ever larger rings round the building. Returns False if the budget ran out."""
    graph = world.site.graph
    centre_x, centre_y = centre_of(world.site, decision.building)
    while decision.radius < max(graph.width, graph.height):
        if (decision.radius - 0.5) ** 2 > decision.squared_distance:
            break  # No cell of this ring or a later one can be nearer.
        for index in range(decision.index, 8 * decision.radius):
            dx, dy = ring_offset(decision.radius, index)
            x = int(centre_x) + dx
            y = int(centre_y) + dy
            if not on_map(graph, x, y) or graph.access[cell_at(graph, x, y)] != BREAKABLE:
                continue
            wall = cell_at(graph, x, y)
            distance = (x + 0.5 - centre_x) ** 2 + (y + 0.5 - centre_y) ** 2
            if (distance, wall) >= (decision.squared_distance, decision.target):  # A tie goes to the first cell.
                continue
            can_reach = _can_reach(world, context, regions, decision.unit, wall, False)
            if can_reach == UNKNOWN:
                decision.index = index
                return False
            if can_reach == YES:
                decision.target = wall
                decision.squared_distance = distance
        spend(context, 2 * decision.radius)
        decision.radius += 1
        decision.index = 0
        if not has_budget(context):
            return False
    return True


@helper
def _find_wall(world: World, context: PlanningContext, state: _ClassicState) -> bool:
    """Of the walls that the unit can walk up to, take the nearest to the building. Returns False if out of budget."""
    graph = world.site.graph
    decision = state.decision
    last = state.last_wall
    start = world.troops.to[decision.unit]
    is_in_a_region = graph.access[start] == PASSABLE
    range_cells = world.troops.range[decision.unit]
    is_same_search = last.building == decision.building and last.range_cells == range_cells
    if is_in_a_region and is_same_search and last.first_flood == state.regions.first_flood:
        is_same_region = are_connected(context, state.regions, graph, last.start, start)
        if is_same_region == UNKNOWN:
            return False
        if is_same_region == YES:
            decision.target = last.wall
            return True
    if not _search_rings(world, context, state.regions, decision):
        return False
    if is_in_a_region:
        last.building = decision.building
        last.start = start
        last.range_cells = range_cells
        last.first_flood = state.regions.first_flood
        last.wall = decision.target
    return True


@helper
def _find_building(world: World, context: PlanningContext, regions: Regions, decision: _Decision) -> bool:
    """Of the buildings that the unit can walk up to, take the nearest. Returns False if the budget ran out."""
    targets = world.site.buildings.cell
    while decision.index < len(targets):
        target = targets[decision.index]
        distance = squared_distance(world, decision.unit, target) + optional_cost(world.site, target) ** 2
        if distance < decision.squared_distance and stands(world.site, target):
            can_reach = _can_reach(world, context, regions, decision.unit, target, False)
            if can_reach == UNKNOWN:
                return False
            if can_reach == YES:
                decision.target = target
                decision.squared_distance = distance
        decision.index += 1
        spend(context, 1)
        if not has_budget(context):
            return False
    return True


@helper
def _begin_decision(world: World, context: PlanningContext, state: _ClassicState, unit: int) -> None:
    decision = state.decision
    decision.unit = unit
    decision.step = _WALK_TO_TARGET
    decision.building = NONE
    decision.measured_to = NONE
    decision.measured_cells = 0.0
    decision.radius = 1
    decision.index = 0
    decision.target = NONE
    decision.squared_distance = math.inf
    if stands(world.site, state.bound_for[unit]):
        decision.target = state.bound_for[unit]
        return
    _, index = nearest_building(world, context, unit, (-1.0, NONE))
    if index != NONE:
        decision.building = world.site.buildings.cell[index]
        decision.step = _TRY_NEAREST_BUILDING


@helper
def _choose_target(world: World, context: PlanningContext, state: _ClassicState) -> int:
    """Go on with the decision. Returns the cell from which the field leads to its target, or NONE or UNKNOWN."""
    decision = state.decision
    unit = decision.unit
    if decision.step != _WALK_TO_TARGET and not stands(world.site, decision.building):
        return NONE
    if decision.step == _TRY_NEAREST_BUILDING:
        start = _search_toward(world, context, state.regions, unit, decision.building)
        if start == UNKNOWN:
            return UNKNOWN
        is_too_long = YES if start == NONE else _is_too_long(world, context, state, start)
        if is_too_long == UNKNOWN:
            return UNKNOWN
        if is_too_long == NO:
            decision.target = decision.building
            return start
        decision.step = _FIND_WALL if can_break_walls(world.troops, unit) else _FIND_BUILDING
    if decision.step == _FIND_WALL:
        if not _find_wall(world, context, state):
            return UNKNOWN
        decision.index = 0
        decision.squared_distance = math.inf
        decision.step = _FIND_BUILDING if decision.target == NONE else _WALK_TO_TARGET
    if decision.step == _FIND_BUILDING:
        if not _find_building(world, context, state.regions, decision):
            return UNKNOWN
        decision.step = _WALK_TO_TARGET
    return _search_toward(world, context, state.regions, unit, decision.target)


@helper
def _send_to_target(world: World, context: PlanningContext, state: _ClassicState, start: int) -> bool:
    """Give the decision's unit its order. Returns whether the route leads nowhere."""
    unit = state.decision.unit
    target = state.decision.target
    node = lay_route(world, context, walls_blocked(), start)
    if not is_in_reach(world.site, world.routes.last[node], target, world.troops.range[unit]):
        state.bound_for[unit] = target
        target = NONE
    give_order(world, unit, node, target, ASK_AT_WALLS)
    return leads_nowhere(world, context, node, target)


@helper
def _decide(world: World, context: PlanningContext, state: _ClassicState, unit: int) -> None:
    """Begin or go on with a unit's decision. If the budget runs out first, the unit goes on waiting."""
    work_before = context.search.work
    refresh_regions(world, context, state.regions, unit)
    if state.decision.unit != unit:
        _begin_decision(world, context, state, unit)
    start = _choose_target(world, context, state)
    if start == UNKNOWN:
        mark_unfinished(context, unit, work_before)
        return
    was_bound = stands(world.site, state.bound_for[unit])
    state.bound_for[unit] = NONE
    is_blocked = world.troops.state[unit] == ROUTE_BLOCKED
    must_repeat = False
    if start == NONE:
        cancel_order(world, unit)
        has_old_field = context.field_key != NONE and is_outdated(world, context)
        must_repeat = was_bound or has_old_field or state.regions.map_version != world.site.version
    elif not is_blocked or should_switch(world, state.hysteresis, unit, math.inf, 0.0, 0.0):
        must_repeat = _send_to_target(world, context, state, start)
    state.decision.unit = NONE
    finish_request(context, unit, work_before, must_repeat)


@helper
def _collect_requests(world: World, context: PlanningContext, hysteresis: Hysteresis) -> bool:
    """Start the tick and queue the units that need a decision. Returns whether any waits for a route to reopen."""
    troops = world.troops
    first_new_unit, map_changed = begin_planning(world, context)
    any_waiting = False
    for unit in range(first_new_unit, troops.count):
        reset_hysteresis(world, hysteresis, unit)
    for unit in range(troops.count):
        if not follows_planner(troops, unit):
            continue
        is_blocked = troops.state[unit] == ROUTE_BLOCKED
        any_waiting |= is_blocked and is_waiting(world, hysteresis, unit)
        has_asked = take_request(world, unit)
        has_nothing_to_do = troops.state[unit] <= ROUTE_BLOCKED or not stands(world.site, troops.target[unit])
        if has_asked or (map_changed and has_nothing_to_do) or (is_blocked and wait_is_over(world, hysteresis, unit)):
            request_decision(context.requests, unit)
    return any_waiting


@kernel
def _plan(world: World, context: PlanningContext, state: _ClassicState) -> bool:
    any_waiting = _collect_requests(world, context, state.hysteresis)
    if state.decision.unit != NONE and not needs_decision(world, context, state.decision.unit):
        state.decision.unit = NONE
    count_all_inbound(world, context, 1)
    for unit in context.requests.queue[: context.requests.count]:
        if has_budget(context) and needs_decision(world, context, unit):
            count_inbound(world, context, unit, -1)
            _decide(world, context, state, unit)
            count_inbound(world, context, unit, 1)
    count_all_inbound(world, context, -1)
    return end_planning(world, context) or any_waiting
