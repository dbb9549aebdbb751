"""The planners by name."""

import difflib
from collections.abc import Callable
from typing import TypeAlias

from engine.planners.classic import Classic
from engine.planners.protocol import Planner
from engine.planners.solo import Solo
from engine.planners.squad import Squad
from engine.scenario.model import Settings
from engine.sim.world import World

PlannerFactory: TypeAlias = Callable[[World, Settings], Planner]

DEFAULT_PLANNER = "squad"
_PLANNERS: dict[str, PlannerFactory] = {"classic": Classic, "solo": Solo, "squad": Squad}


class UnknownPlanner(ValueError):
    """No planner has this name."""


def planner_names() -> list[str]:
    return list(_PLANNERS)


def planner_name(typed: str) -> str:
    """A planner's name as it is registered, whatever the letter case."""
    name = typed.strip().lower()
    if name not in planner_names():
        near = difflib.get_close_matches(name, planner_names(), 1)
        hint = f"Did you mean {near[0]!r}?" if near else f"Choose from {', '.join(planner_names())}."
        raise UnknownPlanner(f"there is no planner {typed!r}. {hint}")
    return name


def new_planner(name: str, world: World, settings: Settings) -> Planner:
    return _PLANNERS[planner_name(name)](world, settings)
