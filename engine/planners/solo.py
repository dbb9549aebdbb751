"""`solo`: each unit takes the target and route that are quickest for it alone, with walls priced in seconds."""

from engine.kernels import NONE, helper, kernel
from engine.planners.budget import (
    PlanningContext,
    begin_planning,
    count_all_inbound,
    end_planning,
    has_budget,
    needs_decision,
    request_decision,
)
from engine.planners.explain import Explainer
from engine.planners.hysteresis import Hysteresis, is_waiting, new_hysteresis, reset_hysteresis, wait_is_over
from engine.planners.protocol import Explanation
from engine.planners.simple import SimplePlanner
from engine.planners.single_unit import decide_alone, share_field, solo_rules
from engine.sim.orders import take_request
from engine.sim.unit_table import follows_planner
from engine.sim.world import World


class Solo(SimplePlanner):
    def allocate(self) -> None:
        super().allocate()
        world = self.world
        self._hysteresis = new_hysteresis(world)
        self.memory.append(self._hysteresis)
        self._explainer = Explainer(self)

    def plan(self) -> bool:
        self.prepare_tick()
        return _plan(self.world, self.context, self._hysteresis)

    def explain(self, unit: int) -> Explanation:
        return self._explainer.explain_solo(unit)


@helper
def _serve_requests(world: World, context: PlanningContext, hysteresis: Hysteresis) -> None:
    """Serve the oldest request first. Its field then serves the other waiting units that can use it."""
    if context.field_key != NONE:
        share_field(world, context, hysteresis, solo_rules(world, context.field.unit))
    for unit in context.requests.queue[: context.requests.count]:
        if has_budget(context) and needs_decision(world, context, unit):
            decide_alone(world, context, hysteresis, unit)
            share_field(world, context, hysteresis, solo_rules(world, unit))


@helper
def collect_requests(world: World, context: PlanningContext, hysteresis: Hysteresis) -> bool:
    """Start the tick and queue the units that need a decision, which is all of them if the map has changed.

    Returns whether any unit is waiting for a closed route to reopen.
    """
    first_new_unit, map_changed = begin_planning(world, context)
    any_waiting = False
    for unit in range(world.troops.count):
        if unit >= first_new_unit:
            reset_hysteresis(world, hysteresis, unit)
        if follows_planner(world.troops, unit):
            any_waiting |= is_waiting(world, hysteresis, unit)
            has_asked = take_request(world, unit)
            if has_asked or map_changed or wait_is_over(world, hysteresis, unit):
                request_decision(context.requests, unit)
    return any_waiting


@kernel
def _plan(world: World, context: PlanningContext, hysteresis: Hysteresis) -> bool:
    any_waiting = collect_requests(world, context, hysteresis)
    count_all_inbound(world, context, 1)
    _serve_requests(world, context, hysteresis)
    count_all_inbound(world, context, -1)
    return end_planning(world, context) or any_waiting
