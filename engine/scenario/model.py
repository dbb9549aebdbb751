"""A battle as data. A scenario never changes: an edit makes a new one."""

import dataclasses
import math

import msgspec
import numpy as np

from engine.grid.kinds import BREAKABLE, DEFAULT, CellKind, registered_kinds
from engine.kernels import Bytes

FORMAT = 1
TICKS_PER_SECOND = 30


def due_tick(seconds: float) -> int:
    """The tick in which a deployment or an edit with this time takes place."""
    return max(1, math.ceil(seconds * TICKS_PER_SECOND - 1e-6))


class _Data(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class UnitType(_Data, frozen=True):
    speed: float
    """Cells a second."""
    dps: float
    hp: float


class BuildingType(_Data, frozen=True):
    size: int
    hp: float
    range: float = 0.0
    """Cells from the building's centre. With `dps`, it makes the building a defence."""
    dps: float = 0.0


class Terrain(_Data, frozen=True):
    name: str
    cost: float


class Building(_Data, frozen=True):
    type: str
    x: int
    y: int
    hp: float | None = None


class Deployment(_Data, frozen=True):
    type: str
    x: int
    y: int
    count: int = 1
    time: float = 0.0


class Spawn(_Data, frozen=True):
    x: int
    y: int


class WallHp(_Data, frozen=True):
    x: int
    y: int
    hp: float


class Edit(_Data, frozen=True):
    time: float
    x: int
    y: int
    cell: str


class Settings(_Data, frozen=True):
    classic_max_walk: float | None = None
    squad_radius: float = 5.0
    max_candidates: int = 6
    wall_hp_multiplier: float = 1.0
    army_thinking: float = 1.0
    """Multiplies the work that `army` may do in a tick."""


UNIT_TYPES = {"fast": UnitType(4, 20, 60), "balanced": UnitType(2.5, 50, 200), "heavy": UnitType(1.5, 150, 600)}
BUILDING_TYPES = {
    "depot": BuildingType(1, 300),
    "tower": BuildingType(2, 800),
    "hq": BuildingType(3, 2000),
    "cannon": BuildingType(2, 900, range=7, dps=30),
}


class Scenario(_Data, frozen=True):
    """Type names are in lower case. `unit_types` and `building_types` hold whole types, built-in ones included."""

    rows: tuple[str, ...]
    name: str = ""
    description: str = ""
    stacking: bool = True
    buildings: tuple[Building, ...] = ()
    deployments: tuple[Deployment, ...] = ()
    spawns: tuple[Spawn, ...] = ()
    wall_hp: tuple[WallHp, ...] = ()
    edits: tuple[Edit, ...] = ()
    settings: Settings = Settings()
    unit_types: dict[str, UnitType] = msgspec.field(default_factory=lambda: dict(UNIT_TYPES))
    building_types: dict[str, BuildingType] = msgspec.field(default_factory=lambda: dict(BUILDING_TYPES))
    terrain: dict[str, Terrain] = {}

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @property
    def height(self) -> int:
        return len(self.rows)

    @property
    def unit_count(self) -> int:
        return sum(deployment.count for deployment in self.deployments)

    def kinds(self) -> dict[str, CellKind]:
        """The registered kinds and this map's own, by letter. A kind's id is its place here; the default kind is 0."""
        kinds = registered_kinds()
        for letter, own in self.terrain.items():
            kinds[letter] = dataclasses.replace(kinds.get(letter, CellKind(letter, "")), name=own.name, cost=own.cost)
        if DEFAULT.letter in self.terrain:  # A wall's cost is that of the cell it leaves.
            for letter, kind in kinds.items():
                if kind.access == BREAKABLE:
                    kinds[letter] = dataclasses.replace(kind, cost=kinds[DEFAULT.letter].cost)
        return kinds

    def kind_ids(self) -> Bytes:
        """Each cell's kind as an array [y, x] of places in `kinds()`."""
        ids = {ord(letter): place for place, letter in enumerate(self.kinds())}
        cells = "".join(self.rows).translate(ids).encode("latin-1")
        return np.frombuffer(cells, np.uint8).reshape(self.height, self.width)
