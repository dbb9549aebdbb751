"""`classic`: the nearest building in a straight line, round any wall; walls only when there is no way or it is long."""

import math

from engine.grid.graph import cell_at, on_map, step_length
from engine.grid.kinds import BREAKABLE
from engine.kernels import NONE, Bundle, Ints, helper, inlined, ints, kernel
from engine.nav.descent import next_cell
from engine.nav.dijkstra import settle_all
from engine.nav.pricing import walls_shut
from engine.nav.regions import label_regions
from engine.planners.base import KernelPlanner
from engine.planners.desk import (
    Desk,
    ask,
    best_start,
    close_tick,
    count_all_heading,
    count_heading,
    has_budget,
    is_due,
    is_free_for,
    open_tick,
    served,
    spend,
    take_request,
)
from engine.planners.explain import Explainer
from engine.planners.fields import begin_field, hitting_cost, lay_route, nearest_building, seed_round, squared_distance
from engine.planners.protocol import Explanation
from engine.planners.resolve import Resolve, is_waiting, new_resolve, start_afresh, switches, wait_is_over
from engine.scenario.model import Settings
from engine.sim.orders import cancel_order, give_order, start_count, start_option
from engine.sim.site import centre_of, ring_cell, ring_size, stands
from engine.sim.troops import ASK_AT_WALLS, BLOCKED_IN, is_alive
from engine.sim.world import World


class _Lay(Bundle):
    """The lie of the land: which cells a walk can join."""

    region: Ints
    stack: Ints
    max_walk: float
    version: int = NONE

    transient = ("stack", "max_walk")


class Classic(KernelPlanner):
    def __init__(self, world: World, settings: Settings) -> None:
        super().__init__(world, settings)
        cells, limit = len(world.site.kind), settings.classic_max_walk
        self._lay = _Lay(ints(cells), ints(cells), math.inf if limit is None else limit)
        self._resolve = new_resolve(world)
        self.memory += [self._lay, self._resolve]
        self._explainer = Explainer(self)

    def plan(self) -> bool:
        self.make_room_for_routes()
        return _plan(self.world, self.desk, self._lay, self._resolve)

    def explain(self, unit: int) -> Explanation:
        _fill_field(self.world, self.desk, unit)
        return self._explainer.explain_alone(unit)


@helper
def _reachable(world: World, lay: _Lay, unit: int, target: int, desk: Desk) -> tuple[bool, bool]:
    """Whether a unit can walk to a cell that touches a target, and whether to one that is free for it."""
    reachable = free = False
    for option in range(start_count(world, unit)):
        start, lead = start_option(world, unit, option)
        for index in range(ring_size(world.site, target) if lead < math.inf else 0):
            cell = ring_cell(world.site, target, index)
            if lay.region[cell] == lay.region[start]:
                reachable, free = True, free or is_free_for(world, desk, cell, unit)
    spend(desk, 2)
    return reachable, free


@helper
def _way_to(world: World, desk: Desk, lay: _Lay, unit: int, target: int) -> int:
    """Search for the walk to a target's nearest attack position. Returns the cell that it starts from, or NONE."""
    reachable, free = _reachable(world, lay, unit, target, desk)
    if not reachable:
        return NONE
    picky = free and not world.stacking and world.troops.dps[unit] > 0
    if picky or desk.field_key != target:
        begin_field(world, desk, NONE if picky else target)
        seed_round(world, desk, target, 0.0, unit if picky else NONE)
    return best_start(world, desk, walls_shut(), unit, math.inf)[0]


@helper
def _is_too_long(world: World, desk: Desk, start: int, max_walk: float) -> bool:
    graph, cell, length = world.site.graph, start, 0.0
    while max_walk < math.inf and length <= max_walk + 1e-9:
        ahead = next_cell(graph, walls_shut(), desk.search.costs, cell)
        if ahead == NONE:
            break
        cell, length = ahead, length + step_length(graph, cell, ahead)
        spend(desk, 2)
    return length > max_walk + 1e-9


@inlined
def _ring_offset(radius: int, index: int) -> tuple[int, int]:
    side, along = divmod(index, 2 * radius)
    return ((along - radius, -radius), (radius, along - radius), (radius - along, radius), (-radius, radius - along))[
        side
    ]


@helper
def _nearest_wall(world: World, desk: Desk, lay: _Lay, unit: int, building: int) -> int:
    """Of the walls that a unit can walk up to, the one nearest a building's centre; else NONE."""
    graph, (centre_x, centre_y), best = world.site.graph, centre_of(world.site, building), (math.inf, NONE)
    for radius in range(1, max(graph.width, graph.height)):
        if (radius - 0.5) ** 2 > best[0]:
            break
        for index in range(8 * radius):
            dx, dy = _ring_offset(radius, index)
            x, y = int(centre_x) + dx, int(centre_y) + dy
            if on_map(graph, x, y) and graph.access[cell_at(graph, x, y)] == BREAKABLE:
                found = ((x + 0.5 - centre_x) ** 2 + (y + 0.5 - centre_y) ** 2, cell_at(graph, x, y))
                if found < best and _reachable(world, lay, unit, found[1], desk)[0]:
                    best = found
        spend(desk, 2 * radius)
    return best[1]


@helper
def _choose(world: World, desk: Desk, lay: _Lay, unit: int) -> tuple[int, int]:
    """A unit's target and the cell to start from, with the field for it in the desk; NONE if there is none."""
    cells, nearest = world.site.buildings.cell, nearest_building(world, desk, unit, (-1.0, NONE))
    if nearest[1] == NONE:
        return NONE, NONE
    start = _way_to(world, desk, lay, unit, cells[nearest[1]])
    if start != NONE and not _is_too_long(world, desk, start, lay.max_walk):
        return cells[nearest[1]], start
    target = _nearest_wall(world, desk, lay, unit, cells[nearest[1]]) if world.troops.dps[unit] > 0 else NONE
    if target == NONE:
        best = (math.inf, NONE)
        for building in range(len(cells)):
            found = (squared_distance(world, unit, cells[building]), building)
            if (
                found < best
                and stands(world.site, cells[building])
                and _reachable(world, lay, unit, cells[building], desk)[0]
            ):
                best = found
        if best[1] == NONE:
            return NONE, NONE
        target = cells[best[1]]
    return target, _way_to(world, desk, lay, unit, target)


@helper
def _decide(world: World, desk: Desk, lay: _Lay, resolve: Resolve, unit: int) -> None:
    before = desk.search.work
    if lay.version != world.site.version:
        label_regions(world.site.graph, lay.region, lay.stack)
        lay.version = world.site.version
        spend(desk, len(lay.region) // 2)
    count_heading(world, desk, unit, -1)
    target, start = _choose(world, desk, lay, unit)
    if start == NONE:
        cancel_order(world, unit)
    elif world.troops.state[unit] != BLOCKED_IN or switches(world, resolve, unit, math.inf, 0.0, 0.0):
        give_order(world, unit, lay_route(world, desk, walls_shut(), start), target, ASK_AT_WALLS)
    count_heading(world, desk, unit, 1)
    served(desk, unit, before)


@helper
def _collect_requests(world: World, desk: Desk, resolve: Resolve) -> bool:
    """Returns whether any unit is waiting for a shut route to reopen."""
    troops, (newcomers, changed), holding = world.troops, open_tick(world, desk), False
    for unit in range(newcomers, troops.landed):
        start_afresh(world, resolve, unit)
    for unit in range(troops.landed):
        if is_alive(troops, unit):
            shut_out = troops.state[unit] == BLOCKED_IN
            holding |= shut_out and is_waiting(world, resolve, unit)
            at_a_loss = changed and (troops.state[unit] <= BLOCKED_IN or not stands(world.site, troops.target[unit]))
            if take_request(world, unit) or at_a_loss or (shut_out and wait_is_over(world, resolve, unit)):
                ask(desk.turns, unit)
    return holding


@helper
def _serve(world: World, desk: Desk, lay: _Lay, resolve: Resolve) -> None:
    """Oldest first. A field is lost with the tick, so one that overspends still serves those in the same cell."""
    overtime, cell = 0, NONE
    for unit in desk.turns.queue[: desk.turns.count]:
        if not has_budget(desk) and not (desk.search.work < overtime and world.troops.cell[unit] == cell):
            break
        if is_due(world, desk, unit):
            cell = world.troops.cell[unit]
            _decide(world, desk, lay, resolve, unit)
            if overtime == 0 and not has_budget(desk):
                overtime = desk.search.work + min(desk.turns.work[unit], len(desk.heading))


@kernel
def _plan(world: World, desk: Desk, lay: _Lay, resolve: Resolve) -> bool:
    holding = _collect_requests(world, desk, resolve)
    count_all_heading(world, desk, 1)
    _serve(world, desk, lay, resolve)
    count_all_heading(world, desk, -1)
    return close_tick(world, desk) or holding


@kernel
def _fill_field(world: World, desk: Desk, unit: int) -> None:
    target = world.troops.target[unit]
    begin_field(world, desk, NONE)
    if stands(world.site, target):
        seed_round(world, desk, target, hitting_cost(world, unit, target), NONE)
    settle_all(desk.search, world.site.graph, walls_shut())
