"""The state of a game between two waves."""

import math
from typing import Literal, TypeAlias, TypeVar

import msgspec
import numpy as np

from engine.scenario import Scenario, ScenarioError
from engine.scenario.errors import suggest
from engine.scenario.model import Building
from engine.siege import rules
from engine.siege.map_import import to_siege_map
from engine.siege.map_queries import Cell, base_centre, nearest_open_cell
from engine.siege.rulebook import STANDARD, VERSION_1_0, Rulebook, load_rulebook
from engine.siege.state import BASE

Ending: TypeAlias = Literal["won", "base fell"]
OWN_MAP = "own"

_COMMANDER_START_CELLS = 3
"""In a new game, the Commander stands this far from the centre of the base, towards the middle camp."""
_Statistics = TypeVar("_Statistics", bound=msgspec.Struct)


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
    """The map with all that has been built, destroyed and upgraded since. Its first building is the base."""
    commander_cell: Cell
    """Where the Commander stands when a wave begins."""
    gold: int
    rulebook_name: str = STANDARD
    map_kind: str = OWN_MAP
    """The key of a built-in map, or `OWN_MAP`."""
    endless: bool = False
    wave: int = 0
    """The number of waves held, which is also the index of the next wave."""
    allies: int = rules.MAX_ALLIES
    score: int = 0
    kills: int = 0
    ticks: int = 0
    """The total length of the waves so far."""
    ruins: tuple[Ruin, ...] = ()
    wrecks: tuple[Building, ...] = ()
    """The guns that have fallen. A repair rebuilds them."""
    gates: tuple[Cell, ...] = ()
    """The walls, standing or in ruins, that open for the defenders."""
    upgrades: tuple[str, ...] = ()
    is_ranked: bool = True
    """Whether the game may set a record. It may not once a wave was tried again or played with a test switch."""
    ending: Ending | None = None

    @property
    def rulebook(self) -> Rulebook:
        return load_rulebook(self.rulebook_name)

    @property
    def wave_count(self) -> int:
        """How many waves must be held to win."""
        return rules.MAX_WAVES if self.endless else len(self.rulebook.waves)

    @property
    def record_key(self) -> str:
        """Games with the same key compete for one record. Version 1.0 kept one record for each level."""
        if self.rulebook_name == VERSION_1_0:
            return self.level
        return f"{self.map_kind} {self.level}{' endless' if self.endless else ''}"

    @property
    def base_health(self) -> float:
        """The share of its hit points that the base has left."""
        if self.ending == "base fell":
            return 0.0
        base = self.map.buildings[BASE]
        if base.hp is None:
            return 1.0
        return min(base.hp / self.map.building_types[base.type].hp, 1.0)

    def factor(self, statistic: str) -> float:
        """What the upgrades so far multiply a statistic by, such as "cannon.dps"."""
        return math.prod(self.rulebook.upgrades[name].factors.get(statistic, 1.0) for name in self.upgrades)

    def upgraded(self, subject: str, statistics: _Statistics) -> _Statistics:
        """The statistics of a unit, a building or an ability, with the upgrades so far."""
        factors = {field: self.factor(f"{subject}.{field}") for field in statistics.__struct_fields__}
        changes = {field: getattr(statistics, field) * factor for field, factor in factors.items() if factor != 1}
        return msgspec.structs.replace(statistics, **changes)

    def income_of(self, building: Building) -> int:
        """The gold that a building pays after a wave that it survives."""
        entry = self.rulebook.buildings.get(building.type)
        return round(entry.income * self.factor(f"{building.type}.income")) if entry else 0

    def mines(self) -> list[int]:
        """The indexes of the buildings that pay gold."""
        return [
            index for index, building in enumerate(self.map.buildings) if index != BASE and self.income_of(building)
        ]


def level_name(typed: str) -> str:
    """The key in `rules.LEVELS` for a level that the user typed. Raises `ScenarioError` if there is none."""
    name = typed.strip().lower()
    if name not in rules.LEVELS:
        raise ScenarioError(f"there is no level {typed!r}; {suggest(name, rules.LEVELS)}")
    return name


def new_campaign(
    scenario: Scenario, level: str, seed: int, *, map_kind: str = OWN_MAP, endless: bool = False
) -> Campaign:
    """Begin a game on a map. Raises `ScenarioError` if the map, the level or the seed cannot be used."""
    if not 0 <= seed <= rules.MAX_SEED:
        raise ScenarioError(f"a seed is a whole number from 0 to {rules.MAX_SEED:,}")
    siege_map = to_siege_map(scenario)
    return Campaign(
        seed=seed,
        level=level_name(level),
        original_map=siege_map,
        map=siege_map,
        commander_cell=_first_commander_cell(siege_map),
        gold=load_rulebook(STANDARD).starting_gold,
        map_kind=map_kind,
        endless=endless,
    )


def _first_commander_cell(scenario: Scenario) -> Cell:
    camp = scenario.spawns[len(scenario.spawns) // 2]
    centre = np.array(base_centre(scenario))
    to_camp = np.array([camp.x, camp.y]) - centre
    x, y = centre + _COMMANDER_START_CELLS * to_camp / np.hypot(*to_camp)
    return nearest_open_cell(scenario, (round(x), round(y)))
