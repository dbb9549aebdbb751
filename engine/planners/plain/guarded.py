"""A wrapper round a plug-in planner that turns any exception it raises into a `PlannerError`."""

from collections.abc import Callable
from typing import Any

from engine.planners.plain.errors import PlannerError, blamed_on
from engine.planners.protocol import Explanation, Planner


class Guarded:
    def __init__(self, origin: str, make: Callable[[], Planner]) -> None:
        """`origin` names the planner in messages: it is the entry point's value, or the name of the class."""
        self._origin = origin
        with blamed_on(origin):
            self._planner = make()

    def _call(self, method: str, *arguments: Any) -> Any:
        with blamed_on(f"{self._origin}.{method}", unless=PlannerError):
            return getattr(self._planner, method)(*arguments)

    def plan(self) -> bool:
        return self._call("plan")

    def explain(self, unit: int) -> Explanation:
        return self._call("explain", unit)

    def snapshot(self) -> Any:
        return self._call("snapshot")

    def restore(self, saved: Any) -> None:
        self._call("restore", saved)

    def fit_to_world(self, keep_memory: bool) -> None:
        self._call("fit_to_world", keep_memory)
