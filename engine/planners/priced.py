"""`fixed-price` and `health-price`: the ways in which shipped games price walls, whoever does the breaking.

Each unit takes the building with the cheapest route, and plans again whenever the map changes. With stacking off it
leaves out the positions that others hold or are heading for, and it loses patience with gates that keep
changing, both as `solo` does.
"""

from engine.kernels import NONE, inlined, kernel
from engine.nav.dijkstra import settle_all
from engine.nav.pricing import Pricing, walls_shut
from engine.planners.alone import Terms, begin_lone_field, decide_on
from engine.planners.base import KernelPlanner
from engine.planners.desk import (
    Desk,
    close_tick,
    count_all_heading,
    has_budget,
    is_due,
)
from engine.planners.explain import Explainer
from engine.planners.protocol import Explanation
from engine.planners.resolve import Resolve, new_resolve
from engine.planners.solo import collect_requests
from engine.scenario.model import Settings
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


@inlined
def _terms(world: World, pricing: Pricing, unit: int) -> Terms:
    """Any cheaper route replaces the current one; an equal one does not, so a unit keeps its place at a target."""
    armed = world.troops.dps[unit] > 0
    return Terms(pricing if armed else walls_shut(), NONE, 1.0, int(armed))


@kernel
def _plan(world: World, desk: Desk, resolve: Resolve, pricing: Pricing) -> bool:
    holding = collect_requests(world, desk, resolve)
    count_all_heading(world, desk, 1)
    for unit in desk.turns.queue[: desk.turns.count]:
        if has_budget(desk) and is_due(world, desk, unit):
            decide_on(_terms(world, pricing, unit), world, desk, resolve, unit)
    count_all_heading(world, desk, -1)
    return close_tick(world, desk) or holding


@kernel
def _fill_field(world: World, desk: Desk, pricing: Pricing, unit: int) -> None:
    terms = _terms(world, pricing, unit)
    begin_lone_field(world, desk, terms, NONE)
    settle_all(desk.search, world.site.graph, terms.pricing)
