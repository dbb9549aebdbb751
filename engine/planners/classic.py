"""`classic`: each unit walks to the building that is nearest in a straight line, going round any wall.

It breaks a wall only if there is no way round, or if the way is longer than the setting `classic_max_walk`. It then
takes the wall nearest to the building, however strong that is.
"""

import math

from engine.grid.graph import cell_at, on_map, step_length
from engine.grid.kinds import BREAKABLE
from engine.kernels import NONE, Bundle, Ints, helper, inlined, ints, kernel
from engine.nav.maps.region_labels import label_regions
from engine.nav.pricing import walls_blocked
from engine.nav.search.descent import next_cell
from engine.planners.base import KernelPlanner
from engine.planners.budget import (
    PlanningContext,
    begin_planning,
    best_start,
    count_all_inbound,
    count_inbound,
    end_planning,
    has_budget,
    is_free_for,
    mark_served,
    needs_decision,
    request_decision,
    spend,
)
from engine.planners.explain import Explainer
from engine.planners.fields import (
    begin_field,
    lay_route,
    nearest_building,
    seed_attack_cells,
    squared_distance,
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
from engine.planners.single_unit import budget_for_sharing
from engine.sim.combat.damage import can_attack
from engine.sim.combat.reach import attack_cell, attack_cell_count
from engine.sim.orders import cancel_order, give_order, start_count, start_option, take_request
from engine.sim.site import centre_of, stands
from engine.sim.unit_table import ASK_AT_WALLS, ROUTE_BLOCKED, follows_planner
from engine.sim.world import World

_ROUNDING_CELLS = 1e-9


class _Regions(Bundle):
    """The map's connected regions, which tell without a search whether a unit can walk to a cell."""

    label: Ints
    """By cell."""
    stack: Ints
    map_version: int = NONE

    transient = ("stack",)


class Classic(KernelPlanner):
    def allocate(self) -> None:
        super().allocate()
        world = self.world
        cells = len(world.site.kind)
        max_walk = self.settings.classic_max_walk
        self._max_walk_cells = math.inf if max_walk is None else float(max_walk)
        self._regions = _Regions(ints(cells), ints(cells))
        self._hysteresis = new_hysteresis(world)
        self.memory += [self._regions, self._hysteresis]
        self._explainer = Explainer(self)

    def plan(self) -> bool:
        self.prepare_tick()
        return _plan(self.world, self.context, self._regions, self._hysteresis, self._max_walk_cells)

    def explain(self, unit: int) -> Explanation:
        return self._explainer.explain_walker(unit)


@helper
def _check_reach(
    world: World, context: PlanningContext, regions: _Regions, unit: int, target: int
) -> tuple[bool, bool]:
    """Whether a unit can walk to a cell that touches a target, and whether one of those cells is free for it."""
    reachable = False
    has_free_cell = False
    for option in range(start_count(world, unit)):
        start, cost_to_start = start_option(world, unit, option)
        if cost_to_start == math.inf:
            continue
        for index in range(attack_cell_count(world.site, target)):
            cell = attack_cell(world.site, target, index)
            if regions.label[cell] == regions.label[start]:
                reachable = True
                has_free_cell = has_free_cell or is_free_for(world, context, cell, unit)
    spend(context, 2)
    return reachable, has_free_cell


@inlined
def _can_reach(world: World, context: PlanningContext, regions: _Regions, unit: int, target: int) -> bool:
    return _check_reach(world, context, regions, unit, target)[0]


@helper
def _search_toward(world: World, context: PlanningContext, regions: _Regions, unit: int, target: int) -> int:
    """Search for the walk to a target's nearest attack position. Returns the cell that it starts from, or NONE."""
    reachable, has_free_cell = _check_reach(world, context, regions, unit, target)
    if not reachable:
        return NONE
    if has_free_cell and not world.stacking and can_attack(world.troops, unit):
        # This field leaves out the positions of other units, so no other unit can reuse it.
        begin_field(world, context, NONE)
        seed_attack_cells(world, context, target, 0.0, unit)
    elif context.field_key != target:
        begin_field(world, context, target)
        seed_attack_cells(world, context, target, 0.0, NONE)
    return best_start(world, context, walls_blocked(), unit, math.inf)[0]


@helper
def _is_too_long(world: World, context: PlanningContext, start: int, max_walk_cells: float) -> bool:
    """Whether the route down the current field is longer than the limit. Terrain costs do not count."""
    if max_walk_cells == math.inf:
        return False
    graph = world.site.graph
    cell = start
    length = 0.0
    while length <= max_walk_cells + _ROUNDING_CELLS:
        ahead = next_cell(graph, walls_blocked(), context.search.costs, cell)
        if ahead == NONE:
            return False
        length += step_length(graph, cell, ahead)
        cell = ahead
        spend(context, 2)
    return True


@inlined
def _ring_offset(radius: int, index: int) -> tuple[int, int]:
    """The offset of one of the `8 * radius` cells on a square ring, clockwise from its top-left corner."""
    side, along = divmod(index, 2 * radius)
    if side == 0:
        return along - radius, -radius
    if side == 1:
        return radius, along - radius
    if side == 2:
        return radius - along, radius
    return -radius, radius - along


@helper
def _nearest_reachable_wall(world: World, context: PlanningContext, regions: _Regions, unit: int, building: int) -> int:
    """Of the walls that a unit can walk up to, the one nearest to a building's centre, or NONE."""
    graph = world.site.graph
    centre_x, centre_y = centre_of(world.site, building)
    best = (math.inf, NONE)  # The squared distance and then the cell, so that a tie goes to the first cell.
    for radius in range(1, max(graph.width, graph.height)):
        if (radius - 0.5) ** 2 > best[0]:
            break  # No cell of this ring or a later one can be nearer.
        for index in range(8 * radius):
            dx, dy = _ring_offset(radius, index)
            x = int(centre_x) + dx
            y = int(centre_y) + dy
            if on_map(graph, x, y) and graph.access[cell_at(graph, x, y)] == BREAKABLE:
                wall = cell_at(graph, x, y)
                found = ((x + 0.5 - centre_x) ** 2 + (y + 0.5 - centre_y) ** 2, wall)
                if found < best and _can_reach(world, context, regions, unit, wall):
                    best = found
        spend(context, 2 * radius)
    return best[1]


@helper
def _nearest_reachable_building(world: World, context: PlanningContext, regions: _Regions, unit: int) -> int:
    """Of the buildings that a unit can walk up to, the nearest in a straight line, or NONE."""
    nearest = NONE
    nearest_distance = math.inf
    for target in world.site.buildings.cell:
        distance = squared_distance(world, unit, target)
        is_nearer = distance < nearest_distance and stands(world.site, target)
        if is_nearer and _can_reach(world, context, regions, unit, target):
            nearest = target
            nearest_distance = distance
    return nearest


@helper
def _choose_target(
    world: World, context: PlanningContext, regions: _Regions, unit: int, max_walk_cells: float
) -> tuple[int, int]:
    """A unit's target and the cell to start from, or NONE for both. The current field then leads to that target."""
    _, index = nearest_building(world, context, unit, (-1.0, NONE))
    if index == NONE:
        return NONE, NONE
    building = world.site.buildings.cell[index]
    start = _search_toward(world, context, regions, unit, building)
    if start != NONE and not _is_too_long(world, context, start, max_walk_cells):
        return building, start
    target = NONE
    if can_attack(world.troops, unit):
        target = _nearest_reachable_wall(world, context, regions, unit, building)
    if target == NONE:
        target = _nearest_reachable_building(world, context, regions, unit)
    if target == NONE:
        return NONE, NONE
    return target, _search_toward(world, context, regions, unit, target)


@helper
def _decide(
    world: World, context: PlanningContext, regions: _Regions, hysteresis: Hysteresis, unit: int, max_walk_cells: float
) -> None:
    work_before = context.search.work
    if regions.map_version != world.site.version:
        label_regions(world.site.graph, regions.label, regions.stack)
        regions.map_version = world.site.version
        spend(context, len(regions.label) // 2)
    count_inbound(world, context, unit, -1)
    target, start = _choose_target(world, context, regions, unit, max_walk_cells)
    if start == NONE:
        cancel_order(world, unit)
    elif world.troops.state[unit] != ROUTE_BLOCKED or should_switch(world, hysteresis, unit, math.inf, 0.0, 0.0):
        give_order(world, unit, lay_route(world, context, walls_blocked(), start), target, ASK_AT_WALLS)
    count_inbound(world, context, unit, 1)
    mark_served(context, unit, work_before)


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


@helper
def _serve_requests(
    world: World, context: PlanningContext, regions: _Regions, hysteresis: Hysteresis, max_walk_cells: float
) -> None:
    """Serve the oldest requests first. When the budget runs out, units in the last one's cell still share its field."""
    extended_budget = 0
    last_cell = NONE
    for unit in context.requests.queue[: context.requests.count]:
        can_share_field = context.search.work < extended_budget and world.troops.cell[unit] == last_cell
        if not has_budget(context) and not can_share_field:
            break
        if needs_decision(world, context, unit):
            last_cell = world.troops.cell[unit]
            _decide(world, context, regions, hysteresis, unit, max_walk_cells)
            if extended_budget == 0 and not has_budget(context):
                extended_budget = budget_for_sharing(context, unit)


@kernel
def _plan(
    world: World, context: PlanningContext, regions: _Regions, hysteresis: Hysteresis, max_walk_cells: float
) -> bool:
    any_waiting = _collect_requests(world, context, hysteresis)
    count_all_inbound(world, context, 1)
    _serve_requests(world, context, regions, hysteresis, max_walk_cells)
    count_all_inbound(world, context, -1)
    return end_planning(world, context) or any_waiting
