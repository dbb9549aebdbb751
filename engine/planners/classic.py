"""`classic`: the nearest building in a straight line, round any wall; walls only when there is no way or it is long."""

import math

from engine.grid.graph import cell_at, on_map, step_length
from engine.grid.kinds import BREAKABLE
from engine.kernels import NONE, Bundle, Ints, helper, inlined, ints, kernel
from engine.nav.maps.region_labels import label_regions
from engine.nav.pricing import walls_blocked
from engine.nav.search.descent import next_cell
from engine.nav.search.dijkstra import settle_all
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
    attack_cost,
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
from engine.sim.combat.damage import can_attack
from engine.sim.combat.reach import attack_cell, attack_cell_count
from engine.sim.orders import cancel_order, give_order, start_count, start_option, take_request
from engine.sim.site import centre_of, stands
from engine.sim.unit_table import ASK_AT_WALLS, ROUTE_BLOCKED, follows_planner
from engine.sim.world import World


class _Lay(Bundle):
    """The lie of the land: which cells a walk can join."""

    region: Ints
    stack: Ints
    max_walk: float
    version: int = NONE

    transient = ("stack", "max_walk")


class Classic(KernelPlanner):
    def allocate(self) -> None:
        super().allocate()
        world = self.world
        cells = len(world.site.kind)
        limit = self.settings.classic_max_walk
        self._lay = _Lay(ints(cells), ints(cells), math.inf if limit is None else limit)
        self._hysteresis = new_hysteresis(world)
        self.memory += [self._lay, self._hysteresis]
        self._explainer = Explainer(self)

    def plan(self) -> bool:
        self.prepare_tick()
        return _plan(self.world, self.context, self._lay, self._hysteresis)

    def explain(self, unit: int) -> Explanation:
        _fill_field(self.world, self.context, unit)
        return self._explainer.explain_alone(unit)


@helper
def _reachable(world: World, lay: _Lay, unit: int, target: int, context: PlanningContext) -> tuple[bool, bool]:
    """Whether a unit can walk to a cell that touches a target, and whether to one that is free for it."""
    reachable = free = False
    for option in range(start_count(world, unit)):
        start, lead = start_option(world, unit, option)
        for index in range(attack_cell_count(world.site, target) if lead < math.inf else 0):
            cell = attack_cell(world.site, target, index)
            if lay.region[cell] == lay.region[start]:
                reachable = True
                free = free or is_free_for(world, context, cell, unit)
    spend(context, 2)
    return reachable, free


@helper
def _way_to(world: World, context: PlanningContext, lay: _Lay, unit: int, target: int) -> int:
    """Search for the walk to a target's nearest attack position. Returns the cell that it starts from, or NONE."""
    reachable, free = _reachable(world, lay, unit, target, context)
    if not reachable:
        return NONE
    picky = free and not world.stacking and can_attack(world.troops, unit)
    if picky or context.field_key != target:
        begin_field(world, context, NONE if picky else target)
        seed_attack_cells(world, context, target, 0.0, unit if picky else NONE)
    return best_start(world, context, walls_blocked(), unit, math.inf)[0]


@helper
def _is_too_long(world: World, context: PlanningContext, start: int, max_walk: float) -> bool:
    graph = world.site.graph
    cell = start
    length = 0.0
    while max_walk < math.inf and length <= max_walk + 1e-9:
        ahead = next_cell(graph, walls_blocked(), context.search.costs, cell)
        if ahead == NONE:
            break
        cell, length = ahead, length + step_length(graph, cell, ahead)
        spend(context, 2)
    return length > max_walk + 1e-9


@inlined
def _ring_offset(radius: int, index: int) -> tuple[int, int]:
    side, along = divmod(index, 2 * radius)
    return ((along - radius, -radius), (radius, along - radius), (radius - along, radius), (-radius, radius - along))[
        side
    ]


@helper
def _nearest_wall(world: World, context: PlanningContext, lay: _Lay, unit: int, building: int) -> int:
    """Of the walls that a unit can walk up to, the one nearest a building's centre; else NONE."""
    graph = world.site.graph
    centre_x, centre_y = centre_of(world.site, building)
    best = (math.inf, NONE)
    for radius in range(1, max(graph.width, graph.height)):
        if (radius - 0.5) ** 2 > best[0]:
            break
        for index in range(8 * radius):
            dx, dy = _ring_offset(radius, index)
            x, y = int(centre_x) + dx, int(centre_y) + dy
            if on_map(graph, x, y) and graph.access[cell_at(graph, x, y)] == BREAKABLE:
                found = ((x + 0.5 - centre_x) ** 2 + (y + 0.5 - centre_y) ** 2, cell_at(graph, x, y))
                if found < best and _reachable(world, lay, unit, found[1], context)[0]:
                    best = found
        spend(context, 2 * radius)
    return best[1]


@helper
def _choose(world: World, context: PlanningContext, lay: _Lay, unit: int) -> tuple[int, int]:
    """A unit's target and the cell to start from, with the field for it in the desk; NONE if there is none."""
    cells = world.site.buildings.cell
    nearest = nearest_building(world, context, unit, (-1.0, NONE))
    if nearest[1] == NONE:
        return NONE, NONE
    start = _way_to(world, context, lay, unit, cells[nearest[1]])
    if start != NONE and not _is_too_long(world, context, start, lay.max_walk):
        return cells[nearest[1]], start
    target = _nearest_wall(world, context, lay, unit, cells[nearest[1]]) if can_attack(world.troops, unit) else NONE
    if target == NONE:
        best = (math.inf, NONE)
        for building in range(len(cells)):
            found = (squared_distance(world, unit, cells[building]), building)
            if (
                found < best
                and stands(world.site, cells[building])
                and _reachable(world, lay, unit, cells[building], context)[0]
            ):
                best = found
        if best[1] == NONE:
            return NONE, NONE
        target = cells[best[1]]
    return target, _way_to(world, context, lay, unit, target)


@helper
def _decide(world: World, context: PlanningContext, lay: _Lay, hysteresis: Hysteresis, unit: int) -> None:
    before = context.search.work
    if lay.version != world.site.version:
        label_regions(world.site.graph, lay.region, lay.stack)
        lay.version = world.site.version
        spend(context, len(lay.region) // 2)
    count_inbound(world, context, unit, -1)
    target, start = _choose(world, context, lay, unit)
    if start == NONE:
        cancel_order(world, unit)
    elif world.troops.state[unit] != ROUTE_BLOCKED or should_switch(world, hysteresis, unit, math.inf, 0.0, 0.0):
        give_order(world, unit, lay_route(world, context, walls_blocked(), start), target, ASK_AT_WALLS)
    count_inbound(world, context, unit, 1)
    mark_served(context, unit, before)


@helper
def _collect_requests(world: World, context: PlanningContext, hysteresis: Hysteresis) -> bool:
    """Returns whether any unit is waiting for a shut route to reopen."""
    troops = world.troops
    newcomers, changed = begin_planning(world, context)
    holding = False
    for unit in range(newcomers, troops.count):
        reset_hysteresis(world, hysteresis, unit)
    for unit in range(troops.count):
        if follows_planner(troops, unit):
            shut_out = troops.state[unit] == ROUTE_BLOCKED
            holding |= shut_out and is_waiting(world, hysteresis, unit)
            at_a_loss = changed and (troops.state[unit] <= ROUTE_BLOCKED or not stands(world.site, troops.target[unit]))
            if take_request(world, unit) or at_a_loss or (shut_out and wait_is_over(world, hysteresis, unit)):
                request_decision(context.requests, unit)
    return holding


@helper
def _serve(world: World, context: PlanningContext, lay: _Lay, hysteresis: Hysteresis) -> None:
    """Oldest first. A field is lost with the tick, so one that overspends still serves those in the same cell."""
    overtime = 0
    cell = NONE
    for unit in context.requests.queue[: context.requests.count]:
        if not has_budget(context) and not (context.search.work < overtime and world.troops.cell[unit] == cell):
            break
        if needs_decision(world, context, unit):
            cell = world.troops.cell[unit]
            _decide(world, context, lay, hysteresis, unit)
            if overtime == 0 and not has_budget(context):
                overtime = context.search.work + min(context.requests.work[unit], len(context.inbound))


@kernel
def _plan(world: World, context: PlanningContext, lay: _Lay, hysteresis: Hysteresis) -> bool:
    holding = _collect_requests(world, context, hysteresis)
    count_all_inbound(world, context, 1)
    _serve(world, context, lay, hysteresis)
    count_all_inbound(world, context, -1)
    return end_planning(world, context) or holding


@kernel
def _fill_field(world: World, context: PlanningContext, unit: int) -> None:
    target = world.troops.target[unit]
    begin_field(world, context, NONE)
    if stands(world.site, target):
        seed_attack_cells(world, context, target, attack_cost(world, unit, target), NONE)
    settle_all(context.search, world.site.graph, walls_blocked())
