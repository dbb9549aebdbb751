"""The planners by name: the built-in ones, and those that other packages offer through an entry point."""

import difflib
import functools
import importlib.metadata
import inspect
from collections.abc import Callable
from typing import TypeAlias

from engine.planners.army import Army
from engine.planners.classic import Classic
from engine.planners.flat_price import FIXED_PRICE, HEALTH_PRICE, FlatPrice
from engine.planners.plain.errors import describe_error
from engine.planners.plain.guarded import Guarded
from engine.planners.plain.planner import PlainPlanner
from engine.planners.protocol import Planner
from engine.planners.solo import Solo
from engine.planners.squad import Squad
from engine.scenario.model import Settings
from engine.sim.world import World

PlannerFactory: TypeAlias = Callable[[World, Settings], Planner]

PlannerChoice: TypeAlias = str | type[PlainPlanner]
DEFAULT_PLANNER = "army"
ENTRY_POINT_GROUP = "breachline.planners"
_BUILT_IN: dict[str, PlannerFactory] = {
    "classic": Classic,
    "fixed-price": functools.partial(FlatPrice, FIXED_PRICE),
    "health-price": functools.partial(FlatPrice, HEALTH_PRICE),
    "solo": Solo,
    "squad": Squad,
    "army": Army,
}
_FALLBACK = "engine.planners.fallback"
_KERNEL_PACKAGES = {
    "classic": ("engine.planners.classic", _FALLBACK),
    "fixed-price": ("engine.planners.flat_price", _FALLBACK),
    "health-price": ("engine.planners.flat_price", _FALLBACK),
    "solo": ("engine.planners.solo", _FALLBACK),
    "squad": ("engine.planners.squad", _FALLBACK),
    "army": ("engine.planners.army",),
}
_PLUG_IN_KERNEL_PACKAGES = ("engine.planners.plain", "engine.nav")
_BATTLE_KERNEL_PACKAGES = ("engine.grid", "engine.sim")


class UnknownPlanner(ValueError):
    """No planner has this name, or the package that offers it cannot be loaded."""


@functools.cache
def _plug_ins() -> dict[str, importlib.metadata.EntryPoint]:
    points = {point.name.lower(): point for point in importlib.metadata.entry_points(group=ENTRY_POINT_GROUP)}
    return {name: points[name] for name in sorted(points) if name not in _BUILT_IN}


def planner_names() -> list[str]:
    """The built-in planners, and then those of other installed packages."""
    return [*_BUILT_IN, *_plug_ins()]


def planner_name(typed: str) -> str:
    """A planner's name as it is registered, whatever the letter case."""
    name = typed.strip().lower()
    if name not in _BUILT_IN and name not in _plug_ins():
        near = difflib.get_close_matches(name, planner_names(), 1)
        hint = f"Did you mean {near[0]!r}?" if near else f"Choose from {', '.join(planner_names())}."
        raise UnknownPlanner(f"there is no planner {typed!r}. {hint}")
    return name


def checked_planner(planner: PlannerChoice) -> PlannerChoice:
    """Return a planner's registered name, or its class. Raises `UnknownPlanner` if it is neither."""
    if isinstance(planner, str):
        return planner_name(planner)
    if not (isinstance(planner, type) and issubclass(planner, PlainPlanner)):
        raise UnknownPlanner(
            f"a planner is a name or a subclass of PlainPlanner (not an instance), not {planner!r:.60}"
        )
    if inspect.isabstract(planner):
        raise UnknownPlanner(f"the planner {planner.__name__} has no method decide")
    return planner


def is_built_in(name: str) -> bool:
    return name in _BUILT_IN


def kernel_packages(*planners: str) -> tuple[str, ...]:
    """The packages whose kernels a battle between these planners can call, apart from those of explanations."""
    own = (package for name in planners for package in _KERNEL_PACKAGES.get(name, _PLUG_IN_KERNEL_PACKAGES))
    return *_BATTLE_KERNEL_PACKAGES, *own


def new_planner(choice: PlannerChoice, world: World, settings: Settings) -> Planner:
    if not isinstance(choice, str):
        return Guarded(choice.__name__, lambda: choice(world, settings))
    name = planner_name(choice)
    if name in _BUILT_IN:
        return _BUILT_IN[name](world, settings)
    point = _plug_ins()[name]
    try:
        factory: PlannerFactory = point.load()
    except (Exception, SystemExit) as error:  # Importing another package's module can raise anything.
        cause = describe_error(error)
        raise UnknownPlanner(f"the planner {name!r} cannot be loaded from {point.value}: {cause}") from error
    return Guarded(point.value, lambda: factory(world, settings))
