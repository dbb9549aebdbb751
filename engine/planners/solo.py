"""`solo`: each unit takes the target and route that are quickest for it alone, with walls priced in seconds."""

from engine.kernels import helper, kernel
from engine.planners.alone import decide_alone
from engine.planners.base import KernelPlanner
from engine.planners.desk import Desk, ask, close_tick, count_all_heading, has_budget, is_due, open_tick, take_request
from engine.planners.explain import Explainer
from engine.planners.protocol import Explanation
from engine.planners.resolve import Resolve, is_waiting, new_resolve, start_afresh, wait_is_over
from engine.scenario.model import Settings
from engine.sim.troops import is_alive
from engine.sim.world import World


class Solo(KernelPlanner):
    def __init__(self, world: World, settings: Settings) -> None:
        super().__init__(world, settings)
        self._resolve = new_resolve(world)
        self.memory.append(self._resolve)
        self._explainer = Explainer(self)

    def plan(self) -> bool:
        self.make_room_for_routes()
        return _plan(self.world, self.desk, self._resolve)

    def explain(self, unit: int) -> Explanation:
        return self._explainer.explain_solo(unit)


@helper
def _serve(world: World, desk: Desk, resolve: Resolve) -> None:
    """Oldest first; with stacking on, each field then serves all who wait for the same one.

    A field is lost with the tick, so one that overspends serves on for as much work again. Otherwise a large map
    would pay for a whole field for each unit.
    """
    queue, types = desk.turns.queue[: desk.turns.count], world.troops.type
    for place in range(len(queue)):
        if is_due(world, desk, queue[place]):
            overtime = 0
            for unit in queue[place : len(queue) if world.stacking else place + 1]:
                if not has_budget(desk) and desk.search.work >= overtime:
                    return
                if types[unit] == types[queue[place]] and is_due(world, desk, unit):
                    decide_alone(world, desk, resolve, unit)
                    if overtime == 0 and not has_budget(desk):
                        overtime = desk.search.work + min(desk.turns.work[unit], len(desk.heading))


@helper
def collect_requests(world: World, desk: Desk, resolve: Resolve) -> bool:
    """Start a tick in which any change of the map makes all decide. Returns whether any waits for a shut route."""
    (newcomers, changed), holding = open_tick(world, desk), False
    for unit in range(world.troops.landed):
        if unit >= newcomers:
            start_afresh(world, resolve, unit)
        if is_alive(world.troops, unit):
            holding |= is_waiting(world, resolve, unit)
            if take_request(world, unit) or changed or wait_is_over(world, resolve, unit):
                ask(desk.turns, unit)
    return holding


@kernel
def _plan(world: World, desk: Desk, resolve: Resolve) -> bool:
    holding = collect_requests(world, desk, resolve)
    count_all_heading(world, desk, 1)
    _serve(world, desk, resolve)
    count_all_heading(world, desk, -1)
    return close_tick(world, desk) or holding
