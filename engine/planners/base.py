"""What the built-in planners have in common on the Python side."""

from typing import Any

from engine.kernels import Bundle
from engine.planners.budget import new_context
from engine.scenario.model import Settings
from engine.sim.routes import make_room
from engine.sim.snapshot import load_bundle, save_bundle
from engine.sim.world import World


class KernelPlanner:
    """A planner whose memory is bundles: `context`, and those that it adds to `memory`."""

    def __init__(self, world: World, settings: Settings) -> None:
        self.world, self.settings, self.context = world, settings, new_context(world)
        self.memory: list[Bundle] = [self.context]

    def make_room_for_routes(self) -> None:
        # A node costs two units of work, and the last decision of a tick lays no cell more than twice.
        troops = self.world.troops
        make_room(
            self.world.routes, troops.node, troops.count, self.context.budget // 2 + 3 * len(self.context.heading)
        )

    def snapshot(self) -> Any:
        return {str(place): save_bundle(bundle) for place, bundle in enumerate(self.memory)}

    def restore(self, saved: Any) -> None:
        for place, bundle in enumerate(self.memory):
            load_bundle(bundle, saved[str(place)])
