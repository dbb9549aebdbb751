"""The base class of the built-in planners. It holds their buffers, and saves and restores them."""

from typing import TYPE_CHECKING, Any

from engine.kernels import Bundle
from engine.planners.budget import WORK_PER_TICK, PlanningContext, load_context, new_context, save_context
from engine.sim.routes import make_room
from engine.sim.snapshot import load_bundle, save_bundle
from engine.sim.world import World

if TYPE_CHECKING:
    from engine.scenario.model import Settings


class KernelPlanner:
    """A planner that keeps its state in bundles. A snapshot holds every bundle that `allocate` puts in `memory`."""

    def __init__(self, world: World, settings: "Settings") -> None:
        self.world = world
        self.settings = settings
        self.allocate()

    def allocate(self) -> None:
        """Make empty buffers that fit the world. A subclass adds its own."""
        self.context = new_context(self.world)
        self.memory: list[Bundle] = [self.context]

    def fit_to_world(self, keep_memory: bool) -> None:
        saved = self.snapshot() if keep_memory else None
        self.allocate()
        if saved:
            self.restore(saved)

    def prepare_tick(self) -> None:
        """Set this tick's budget, and make room for the routes that it can pay for."""
        self.context.budget = int(WORK_PER_TICK * self.world.planning_share)
        # A node costs two units of work. The planner and its fallback may each spend a budget, and a few routes more.
        nodes = self.context.budget + 4 * len(self.context.inbound)
        make_room(self.world.routes, self.world.troops.node, self.world.troops.count, nodes)

    def snapshot(self) -> Any:
        return {str(index): _save(bundle) for index, bundle in enumerate(self.memory)}

    def restore(self, saved: Any) -> None:
        for index, bundle in enumerate(self.memory):
            if isinstance(bundle, PlanningContext):
                load_context(bundle, saved[str(index)])
            else:
                load_bundle(bundle, saved[str(index)])


def _save(bundle: Bundle) -> Any:
    return save_context(bundle) if isinstance(bundle, PlanningContext) else save_bundle(bundle)
