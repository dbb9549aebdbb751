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
from engine.planners.single_unit import decide_alone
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
def _serve(world: World, context: PlanningContext, hysteresis: Hysteresis) -> None:
    """Oldest first; with stacking on, each field then serves all who wait for the same one.

    A field is lost with the tick, so one that overspends serves on for as much work again. Otherwise a large map
    would pay for a whole field for each unit.
    """
    queue = context.requests.queue[: context.requests.count]
    types = world.troops.type
    for place in range(len(queue)):
        if needs_decision(world, context, queue[place]):
            overtime = 0
            for unit in queue[place : len(queue) if world.stacking else place + 1]:
                if not has_budget(context) and context.search.work >= overtime:
                    return
                if types[unit] == types[queue[place]] and needs_decision(world, context, unit):
                    decide_alone(world, context, hysteresis, unit)
                    if overtime == 0 and not has_budget(context):
                        overtime = context.search.work + min(context.requests.work[unit], len(context.inbound))


@helper
def collect_requests(world: World, context: PlanningContext, hysteresis: Hysteresis) -> bool:
    """Start a tick in which any change of the map makes all decide. Returns whether any waits for a shut route."""
    newcomers, changed = begin_planning(world, context)
    holding = False
    for unit in range(world.troops.count):
        if unit >= newcomers:
            reset_hysteresis(world, hysteresis, unit)
        if follows_planner(world.troops, unit):
            holding |= is_waiting(world, hysteresis, unit)
            if take_request(world, unit) or changed or wait_is_over(world, hysteresis, unit):
                request_decision(context.requests, unit)
    return holding


@kernel
def _plan(world: World, context: PlanningContext, hysteresis: Hysteresis) -> bool:
    holding = collect_requests(world, context, hysteresis)
    count_all_inbound(world, context, 1)
    _serve(world, context, hysteresis)
    count_all_inbound(world, context, -1)
    return end_planning(world, context) or holding
