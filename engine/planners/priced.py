"""`fixed-price` and `health-price`: the ways in which shipped games price walls, whoever does the breaking.

Each unit takes the building with the cheapest route, and plans again whenever the map changes. With stacking off it
leaves out the positions that others hold or are heading for, and it loses patience with gates that keep
changing, both as `solo` does.
"""

import math

from engine.kernels import NONE, helper, inlined, kernel
from engine.nav.dijkstra import settle_all
from engine.nav.pricing import Pricing, walls_shut
from engine.planners.base import KernelPlanner
from engine.planners.desk import (
    Desk,
    best_start,
    close_tick,
    count_all_heading,
    count_heading,
    has_budget,
    is_due,
    served,
)
from engine.planners.explain import Explainer
from engine.planners.fields import begin_field, building_for, lay_route, order_costs, route_costs, seed_buildings
from engine.planners.protocol import Explanation
from engine.planners.resolve import SWITCH_BELOW, Resolve, new_resolve, switches
from engine.planners.solo import collect_requests
from engine.scenario.model import Settings
from engine.sim.orders import cancel_order, give_order
from engine.sim.site import stands
from engine.sim.troops import BLOCKED_IN, BREAK_WALLS
from engine.sim.world import World

FIXED_PRICE = Pricing(40.0, (0.0, 0.0, 0.0), NONE)
HEALTH_PRICE = Pricing(70 / 13, (0.2 / 13, 0.2 / 13, 0.2 / 13), NONE)


class Priced(KernelPlanner):
    def __init__(self, pricing: Pricing, world: World, settings: Settings) -> None:
        super().__init__(world, settings)
        self._pricing, self._resolve, self._explainer = pricing, new_resolve(world), Explainer(self)
        self.memory.append(self._resolve)

    def plan(self) -> bool:
        self.make_room_for_routes()
        return _plan(self.world, self.desk, self._resolve, self._pricing)

    def explain(self, unit: int) -> Explanation:
        _fill_field(self.world, self.desk, self._pricing, unit)
        return self._explainer.explain_alone(unit, walls_shut=self.world.troops.dps[unit] == 0)


@helper
def _begin(world: World, desk: Desk, armed: bool, free_for: int) -> None:
    begin_field(world, desk, int(armed) if free_for == NONE else NONE)
    for building in range(len(desk.building_cost)):
        desk.building_cost[building] = 0.0 if stands(world.site, world.site.buildings.cell[building]) else math.inf
    seed_buildings(world, desk, free_for)


@inlined
def _pricing_for(world: World, pricing: Pricing, unit: int) -> Pricing:
    return pricing if world.troops.dps[unit] > 0 else walls_shut()


@helper
def _cheapest(world: World, desk: Desk, pricing: Pricing, unit: int, limit: float) -> tuple[int, float]:
    armed = world.troops.dps[unit] > 0
    if armed and not world.stacking:
        _begin(world, desk, armed, unit)
        start, cost = best_start(world, desk, pricing, unit, limit)
        if start != NONE or limit < math.inf:
            return start, cost
    if desk.field_key != int(armed):
        _begin(world, desk, armed, NONE)
    return best_start(world, desk, pricing, unit, limit)


@helper
def _decide(world: World, desk: Desk, resolve: Resolve, pricing: Pricing, unit: int) -> None:
    """Any cheaper route replaces the current one; an equal one does not, so a unit keeps its place at a target."""
    speed, before = world.troops.speed[unit], desk.search.work
    count_heading(world, desk, unit, -1)
    walk, tolls = order_costs(world, desk, pricing, unit)
    old = math.inf if world.troops.state[unit] == BLOCKED_IN else walk + tolls
    start, new = _cheapest(world, desk, pricing, unit, old)
    node = NONE if start == NONE else lay_route(world, desk, pricing, start)
    detour = route_costs(world, desk, pricing, node)[0] - walk if resolve.turns[unit] else 0.0
    if switches(world, resolve, unit, old / SWITCH_BELOW / speed, new / speed, detour):
        give_order(world, unit, node, building_for(world, desk, world.routes.last[node]), BREAK_WALLS)
    elif old == new == math.inf:
        cancel_order(world, unit)
    count_heading(world, desk, unit, 1)
    served(desk, unit, before)


@kernel
def _plan(world: World, desk: Desk, resolve: Resolve, pricing: Pricing) -> bool:
    holding = collect_requests(world, desk, resolve)
    count_all_heading(world, desk, 1)
    for unit in desk.turns.queue[: desk.turns.count]:
        if has_budget(desk) and is_due(world, desk, unit):
            _decide(world, desk, resolve, _pricing_for(world, pricing, unit), unit)
    count_all_heading(world, desk, -1)
    return close_tick(world, desk) or holding


@kernel
def _fill_field(world: World, desk: Desk, pricing: Pricing, unit: int) -> None:
    _begin(world, desk, True, NONE)
    settle_all(desk.search, world.site.graph, _pricing_for(world, pricing, unit))
