"""`fixed-price` and `health-price`: the ways in which shipped games price walls, whoever does the breaking.

Each unit takes the building with the cheapest route, and plans again whenever the map changes. With stacking off it
leaves out the positions that others hold or are heading for, and it loses patience with gates that keep
changing, both as `solo` does.
"""

from engine.kernels import NONE, inlined, kernel
from engine.nav.pricing import Pricing, walls_blocked
from engine.nav.search.dijkstra import settle_all
from engine.planners.base import KernelPlanner
from engine.planners.budget import (
    PlanningContext,
    count_all_inbound,
    end_planning,
    has_budget,
    needs_decision,
)
from engine.planners.explain import Explainer
from engine.planners.hysteresis import Hysteresis, new_hysteresis
from engine.planners.protocol import Explanation
from engine.planners.single_unit import Terms, begin_lone_field, decide_on
from engine.planners.solo import collect_requests
from engine.scenario.model import Settings
from engine.sim.combat.damage import can_attack
from engine.sim.world import World

FIXED_PRICE = Pricing(40.0, (0.0, 0.0, 0.0), NONE)
HEALTH_PRICE = Pricing(70 / 13, (0.2 / 13, 0.2 / 13, 0.2 / 13), NONE)


class FlatPrice(KernelPlanner):
    def __init__(self, pricing: Pricing, world: World, settings: Settings) -> None:
        self._pricing = pricing
        super().__init__(world, settings)

    def allocate(self) -> None:
        super().allocate()
        self._hysteresis = new_hysteresis(self.world)
        self._explainer = Explainer(self)
        self.memory.append(self._hysteresis)

    def plan(self) -> bool:
        self.prepare_tick()
        return _plan(self.world, self.context, self._hysteresis, self._pricing)

    def explain(self, unit: int) -> Explanation:
        _fill_field(self.world, self.context, self._pricing, unit)
        return self._explainer.explain_alone(unit, walls_blocked=not can_attack(self.world.troops, unit))


@inlined
def _terms(world: World, pricing: Pricing, unit: int) -> Terms:
    """Any cheaper route replaces the current one; an equal one does not, so a unit keeps its place at a target."""
    armed = can_attack(world.troops, unit)
    return Terms(pricing if armed else walls_blocked(), NONE, 1.0, int(armed))


@kernel
def _plan(world: World, context: PlanningContext, hysteresis: Hysteresis, pricing: Pricing) -> bool:
    holding = collect_requests(world, context, hysteresis)
    count_all_inbound(world, context, 1)
    for unit in context.requests.queue[: context.requests.count]:
        if has_budget(context) and needs_decision(world, context, unit):
            decide_on(_terms(world, pricing, unit), world, context, hysteresis, unit)
    count_all_inbound(world, context, -1)
    return end_planning(world, context) or holding


@kernel
def _fill_field(world: World, context: PlanningContext, pricing: Pricing, unit: int) -> None:
    terms = _terms(world, pricing, unit)
    begin_lone_field(world, context, terms, NONE)
    settle_all(context.search, world.site.graph, terms.pricing)
