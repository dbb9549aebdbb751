"""The base class that turns one method, `decide`, into a whole planner."""

import abc
import copy
from collections.abc import Mapping
from typing import Any

from engine.nav.navgrid import NavGrid
from engine.planners.plain.errors import blamed_on
from engine.planners.plain.orders import Order
from engine.planners.plain.runner import Runner, Target, Unit
from engine.planners.protocol import Cell, Explanation
from engine.scenario.model import Settings
from engine.sim.world import World

_RUNNER = "_PlainPlanner__runner"
"""The mangled name of `self.__runner`, the one attribute that is not the subclass's."""
_CALLED_ON_THE_CLASS = ("revise_orders",)
"""These methods are looked up on the class, so a planner may also have an attribute with the same name."""


class PlainPlanner(abc.ABC):
    """A planner in plain Python. Subclass it, and write `decide`.

    It takes care of turns, the work budget, snapshots and explanations. A snapshot deep-copies your attributes.
    """

    def __init__(self, world: World, settings: Settings) -> None:
        self.__runner = Runner(world, settings)
        with blamed_on(f"{type(self).__name__}.prepare"):
            self.prepare()

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in _CALLED_ON_THE_CLASS and callable(getattr(PlainPlanner, name, None)):
            raise AttributeError(f"PlainPlanner needs the name {name!r} itself; call your attribute something else")
        super().__setattr__(name, value)

    def prepare(self) -> None:  # noqa: B027
        """Called once before the first decision, to set up attributes of your own."""

    @abc.abstractmethod
    def decide(self, unit: Unit) -> Order | None:
        """Choose an order for a unit that is new, has finished its order or cannot go on.

        Args:
            unit: The unit as it is now.

        Returns:
            Its order. With None it stands until the map changes, and a battle in which all do so ends as stuck.
        """

    def revise_orders(self, seconds: float) -> Mapping[int, Order | None]:
        """Called once a tick, before any `decide`. Override it to replace orders that units are still following.

        Args:
            seconds: The battle's clock.

        Returns:
            The new orders by unit id. The other units go on as they were.
        """
        return {}

    def buildings(self) -> list[Target]:
        """The buildings that stand."""
        return self.__runner.buildings()

    def units(self) -> list[Unit]:
        """The units that this planner commands, by id."""
        return self.__runner.units()

    def nav_grid(self) -> NavGrid:
        """A copy of the map as it stands, for routes of your own. Buildings are blocked cells."""
        return self.__runner.nav_grid()

    def quickest(self, unit: Unit, target: Cell) -> Order | None:
        """The quickest order for a unit to bring down a target alone.

        Args:
            unit: The unit, as `decide` or `units` gave it in this tick.
            target: Any cell (x, y) of a wall or building that stands.

        Returns:
            The order, with its estimate in `seconds`. None if the unit cannot get there, or cannot hurt that target.
        """
        return self.__runner.quickest(unit, target)

    # The rest is the `Planner` protocol, which the engine calls.

    def plan(self) -> bool:
        return self.__runner.plan(self)

    def explain(self, unit: int) -> Explanation:
        return self.__runner.explainer.explain_solo(unit, rule="")

    def snapshot(self) -> Any:
        attributes = [(name, value) for name, value in vars(self).items() if name != _RUNNER]
        return self.__runner.snapshot() | {"attributes": copy.deepcopy(attributes)}

    def restore(self, saved: Any) -> None:
        self.__runner.restore(saved)
        for name in vars(self).keys() - {_RUNNER}:
            delattr(self, name)
        vars(self).update(copy.deepcopy(saved["attributes"]))

    def fit_to_world(self, keep_memory: bool) -> None:
        self.__runner.fit_to_world(keep_memory)
