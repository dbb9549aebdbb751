"""`fixed-price` and `health-price`: a wall has the same price for every unit, as in many shipped games.

Each unit takes the building with the cheapest route, and plans again whenever the map changes. As in `solo`, with
stacking off it avoids the positions that others hold or are heading for, and `hysteresis` keeps it from oscillating.
"""

from typing import TYPE_CHECKING

from engine.kernels import NONE, inlined, kernel
from engine.nav.pricing import Pricing, walls_blocked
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
from engine.planners.simple import SimplePlanner
from engine.planners.single_unit import DecisionRules, decide_by_rules, share_field
from engine.planners.solo import collect_requests
from engine.sim.combat.damage import ability_of, can_break_walls
from engine.sim.world import World

if TYPE_CHECKING:
    from engine.scenario.model import Settings

FIXED_PRICE = Pricing(40.0, (0.0, 0.0, 0.0), NONE)
"""Any wall costs 40 cells, as in base-attack games."""
HEALTH_PRICE = Pricing(70 / 13, (0.2 / 13, 0.2 / 13, 0.2 / 13), NONE)
"""A wall costs (70 + 0.2 × hp) ÷ 13 cells, as it does for sappers in colony games."""


class FlatPrice(SimplePlanner):
    def __init__(self, pricing: Pricing, world: World, settings: "Settings") -> None:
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
        return self._explainer.explain_priced(unit, self._pricing)


@inlined
def _rules_for(world: World, pricing: Pricing, unit: int) -> DecisionRules:
    """Any cheaper route replaces the current one. An equal one does not, so a unit keeps its place at a target."""
    can_break = can_break_walls(world.troops, unit)
    return DecisionRules(pricing if can_break else walls_blocked(), NONE, 1.0, ability_of(world.troops, unit))


@kernel
def _plan(world: World, context: PlanningContext, hysteresis: Hysteresis, pricing: Pricing) -> bool:
    any_waiting = collect_requests(world, context, hysteresis)
    count_all_inbound(world, context, 1)
    if context.field_key != NONE:
        share_field(world, context, hysteresis, _rules_for(world, pricing, context.field.unit))
    for unit in context.requests.queue[: context.requests.count]:
        if has_budget(context) and needs_decision(world, context, unit):
            decide_by_rules(world, context, hysteresis, unit, _rules_for(world, pricing, unit))
            share_field(world, context, hysteresis, _rules_for(world, pricing, unit))
    count_all_inbound(world, context, -1)
    return end_planning(world, context) or any_waiting
