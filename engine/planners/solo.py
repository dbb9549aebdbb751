"""`solo`: each unit takes the target and route that are quickest for it alone, with walls priced in seconds."""

from engine.kernels import helper, kernel
from engine.planners.base import KernelPlanner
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
from engine.planners.single_unit import budget_for_sharing, decide_alone
from engine.sim.orders import take_request
from engine.sim.unit_table import follows_planner
from engine.sim.world import World


class Solo(KernelPlanner):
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
    """Serve the oldest request first. With stacking on, its field then serves all the waiting units of that type."""
    queue = context.requests.queue[: context.requests.count]
    types = world.troops.type
    for index in range(len(queue)):
        oldest = queue[index]
        if not needs_decision(world, context, oldest):
            continue
        end = len(queue) if world.stacking else index + 1
        extended_budget = 0
        for unit in queue[index:end]:
            if not has_budget(context) and context.search.work >= extended_budget:
                return
            if types[unit] == types[oldest] and needs_decision(world, context, unit):
                decide_alone(world, context, hysteresis, unit)
                if extended_budget == 0 and not has_budget(context):
                    extended_budget = budget_for_sharing(context, unit)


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
