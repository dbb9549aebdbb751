"""A game as it stands between two waves. It never changes: a purchase or a wave makes a new one."""

from typing import Literal, TypeAlias

import msgspec
import numpy as np

from engine.scenario import Scenario, ScenarioError
from engine.scenario.errors import suggest
from engine.siege import rules
from engine.siege.maps import Cell, adopt, open_cells
from engine.sim.site import new_site

Ending: TypeAlias = Literal["won", "base fell", "commander fell"]


class Ruin(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A wall that has fallen, and that a repair would raise again."""

    x: int
    y: int
    letter: str


class Campaign(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    seed: int
    level: str
    land: Scenario
    """The map as the game began."""
    fort: Scenario
    """The map now. Its first building is the base."""
    post: Cell
    """Where the Commander stands when a wave begins."""
    wave: int = 0
    """How many waves have been held."""
    gold: int = rules.FIRST_GOLD
    allies: int = rules.ALLIES
    score: int = 0
    kills: int = 0
    ticks: int = 0
    ruins: tuple[Ruin, ...] = ()
    ending: Ending | None = None

    @property
    def base_health(self) -> float:
        base = self.fort.buildings[0]
        full = self.fort.building_types[base.type].hp
        return 0.0 if self.ending == "base fell" else 1.0 if base.hp is None else min(base.hp / full, 1.0)


def level_name(typed: str) -> str:
    name = typed.strip().lower()
    if name not in rules.LEVELS:
        raise ScenarioError(f"there is no level {typed!r}; {suggest(name, rules.LEVELS)}")
    return name


def new_campaign(land: Scenario, level: str, seed: int) -> Campaign:
    """Raises `ScenarioError` if the map, the level or the seed will not do."""
    if not 0 <= seed <= rules.LARGEST_SEED:
        raise ScenarioError(f"a seed is a whole number from 0 to {rules.LARGEST_SEED:,}")
    land = adopt(land)
    base = land.buildings[0]
    camp = land.spawns[len(land.spawns) // 2]
    centre = np.array([base.x, base.y]) + (land.building_types[base.type].size - 1) / 2
    way = np.array([camp.x, camp.y]) - centre
    x, y = centre + 3 * way / np.hypot(*way)
    return Campaign(seed, level_name(level), land, land, nearest_open(land, (round(x), round(y))))


def nearest_open(fort: Scenario, cell: Cell) -> Cell:
    """The nearest cell on which a unit can stand."""
    ys, xs = np.nonzero(open_cells(new_site(fort)))
    nearest = np.argmin((xs - cell[0]) ** 2 + (ys - cell[1]) ** 2)
    return int(xs[nearest]), int(ys[nearest])
