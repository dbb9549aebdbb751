"""Seeded maps. The same seed gives the same scenario, and in every one each building can be reached."""

from collections.abc import Callable

from engine.scenario.errors import ScenarioError, format_value, suggest
from engine.scenario.generators.arms import arms
from engine.scenario.generators.cities import city
from engine.scenario.generators.gates import gates
from engine.scenario.generators.outposts import outposts
from engine.scenario.generators.plain import plain
from engine.scenario.generators.rooms import rooms
from engine.scenario.generators.small import scattered_squads as scattered_squads
from engine.scenario.generators.small import skirmish as skirmish
from engine.scenario.generators.strongholds import base, battery, fort
from engine.scenario.generators.trickle import trickle
from engine.scenario.generators.tunnels import tunnels
from engine.scenario.generators.village import village
from engine.scenario.model import Scenario

__all__ = ["FAMILIES", "city", "generate"]

_GENERATORS: dict[str, Callable[[int], Scenario]] = {
    "skirmish": skirmish,
    "base": base,
    "battery": battery,
    "fort": fort,
    "city": city,
    "tunnels": tunnels,
    "rooms": rooms,
    "outposts": outposts,
    "village": village,
    "plain": plain,
    "trickle": trickle,
    "gates": gates,
    "arms": arms,
}
FAMILIES = tuple(_GENERATORS)
"""The names of the kinds of map that `generate` makes. A later release may add to the end."""


def family_name(typed: str) -> str:
    """A family's name as it is in `FAMILIES`, whatever the letter case."""
    name = typed.strip().lower()
    if name not in FAMILIES:
        raise ScenarioError(f"there is no family of maps {format_value(typed)}; {suggest(name, FAMILIES)}")
    return name


def generate(family: str, seed: int) -> Scenario:
    """Generate a scenario.

    Args:
        family: One of `FAMILIES`, in any letter case.
        seed: Any whole number. The same family and seed give the same scenario.

    Raises:
        ScenarioError: There is no such family.

    >>> generate("fort", 7).name
    'fort-7'
    """
    return _GENERATORS[family_name(family)](seed)
