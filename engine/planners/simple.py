"""The base class of the built-in planners that decide for one unit or squad at a time."""

from engine.planners.base import KernelPlanner
from engine.planners.fallback import new_fallback, send_off_idle_units
from engine.sim.unit_table import BREAK_WALLS


class SimplePlanner(KernelPlanner):
    """When its queue is not served within a tick, the fallback sends off the units that have nowhere to go."""

    at_walls = BREAK_WALLS
    """What a unit that the fallback has sent off does at a wall."""

    def allocate(self) -> None:
        super().allocate()
        self.fallback = new_fallback(self.world)
        self.memory += [self.fallback, self.fallback.context]

    def prepare_tick(self) -> None:
        """The fallback has a budget of its own. What it spends, up to half, also comes off the planner's."""
        super().prepare_tick()
        context = self.context
        fallback_context = self.fallback.context
        if context.requests.count or fallback_context.requests.count:
            fallback_context.budget = context.budget
            send_off_idle_units(self.world, self.fallback, context.requests, self.at_walls)
            context.budget -= min(fallback_context.search.work, context.budget // 2)
        else:
            fallback_context.search.work = fallback_context.requests.debt = 0
