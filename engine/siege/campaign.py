"""The state of a game between two waves."""

from typing import Literal, TypeAlias

import msgspec
import numpy as np

from engine.scenario import Scenario, ScenarioError
from engine.scenario.errors import suggest
from engine.siege import rules
from engine.siege.map_import import to_siege_map
from engine.siege.map_queries import Cell, base_centre, nearest_open_cell
from engine.siege.state import BASE

Ending: TypeAlias = Literal["won", "base fell", "commander fell"]

_COMMANDER_START_CELLS = 3
"""In a new game, the Commander stands this far from the centre of the base, towards the middle camp."""


class Ruin(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A wall that has fallen. A repair rebuilds it."""

    x: int
    y: int
    letter: str


class Campaign(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A game between two waves. It is immutable: each purchase and each wave makes a new one."""

    seed: int
    level: str
    original_map: Scenario
    """The map as it was when the game began."""
    map: Scenario
    """The map with all that has been built and destroyed since. Its first building is the base."""
    commander_cell: Cell
    """Where the Commander stands when a wave begins."""
    wave: int = 0
    """The number of waves held, which is also the index of the next wave."""
    gold: int = rules.STARTING_GOLD
    allies: int = rules.MAX_ALLIES
    score: int = 0
    kills: int = 0
    ticks: int = 0
    """The total length of the waves so far."""
    ruins: tuple[Ruin, ...] = ()
    ending: Ending | None = None

    @property
    def base_health(self) -> float:
        """The share of its hit points that the base has left."""
        if self.ending == "base fell":
            return 0.0
        base = self.map.buildings[BASE]
        if base.hp is None:
            return 1.0
        return min(base.hp / self.map.building_types[base.type].hp, 1.0)


def level_name(typed: str) -> str:
    """The key in `rules.LEVELS` for a level that the user typed. Raises `ScenarioError` if there is none."""
    name = typed.strip().lower()
    if name not in rules.LEVELS:
        raise ScenarioError(f"there is no level {typed!r}; {suggest(name, rules.LEVELS)}")
    return name


def new_campaign(scenario: Scenario, level: str, seed: int) -> Campaign:
    """Begin a game on a map. Raises `ScenarioError` if the map, the level or the seed cannot be used."""
    if not 0 <= seed <= rules.MAX_SEED:
        raise ScenarioError(f"a seed is a whole number from 0 to {rules.MAX_SEED:,}")
    siege_map = to_siege_map(scenario)
    return Campaign(seed, level_name(level), siege_map, siege_map, _first_commander_cell(siege_map))


def _first_commander_cell(scenario: Scenario) -> Cell:
    camp = scenario.spawns[len(scenario.spawns) // 2]
    centre = np.array(base_centre(scenario))
    to_camp = np.array([camp.x, camp.y]) - centre
    x, y = centre + _COMMANDER_START_CELLS * to_camp / np.hypot(*to_camp)
    return nearest_open_cell(scenario, (round(x), round(y)))
