"""A battle as data. A scenario never changes: an edit makes a new one."""

import dataclasses
from collections.abc import Mapping

import msgspec
import numpy as np

from engine.grid.kinds import BREAKABLE, DEFAULT, CellKind, registered_kinds
from engine.kernels import Bytes
from engine.scenario.ticks import TICKS_PER_SECOND as TICKS_PER_SECOND
from engine.scenario.ticks import due_tick as due_tick


class _Data(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class UnitType(_Data, frozen=True):
    """The statistics of one type of attacker."""

    speed: float
    """Cells per second on ground of cost 1, from 0.001 to 1,000."""
    dps: float
    """Damage per second: 0, or from 0.001 to 1e9. If `wall_dps` is given, this is for buildings only."""
    hp: float
    """Hit points, above 0 and at most 1e9."""
    range: float = 0.0
    """How far it shoots, from the centre of its cell to that of one of the target's. From 0 to 32 cells."""
    wall_dps: float | None = None
    """Damage per second to walls: 0, or from 0.001 to 1e9. None means its `dps`."""

    @property
    def dps_to_walls(self) -> float:
        """Its `wall_dps`, or its `dps` if that is None."""
        return self.dps if self.wall_dps is None else self.wall_dps


class BuildingType(_Data, frozen=True):
    """The statistics of one type of building. With both `range` and `dps`, it is a defence that shoots."""

    size: int
    """The side of its square in cells, from 1 to 16."""
    hp: float
    """Hit points, above 0 and at most 1e9."""
    range: float = 0.0
    """How far it shoots, in cells from its centre. From 0 to 1e9."""
    dps: float = 0.0
    """Damage per second: 0, or from 0.001 to 1e9."""
    min_range: float = 0.0
    """It cannot shoot an attacker nearer to its centre than this. From 0 to `range`."""
    splash: float = 0.0
    """Every attacker within this many cells of its victim takes the same damage. From 0 to 1e9."""

    @property
    def shoots(self) -> bool:
        """Whether it is a defence."""
        return self.range > 0 and self.dps > 0


class Terrain(_Data, frozen=True):
    """A passable kind of cell that a scenario adds or redefines."""

    name: str
    """The name shown to the player, of at most 200 characters."""
    cost: float
    """Multiplies the time to enter the cell. From 0.001 to 1,000."""


class Building(_Data, frozen=True):
    """A building. It must lie wholly on passable cells and overlap no other."""

    type: str
    """A key of `Scenario.building_types`."""
    x: int
    """The column of its top-left cell."""
    y: int
    """The row of its top-left cell."""
    hp: float | None = None
    """Its own hit points, above 0 and at most 1e9. None means those of its type."""
    required: bool = True
    """Whether it must fall for the battle to be won. A scenario with buildings needs at least one that must."""


class Deployment(_Data, frozen=True):
    """Attackers that land on one cell at one time."""

    type: str
    """A key of `Scenario.unit_types`."""
    x: int
    """The cell's column."""
    y: int
    """The cell's row."""
    count: int = 1
    """How many units land, at least 1."""
    time: float = 0.0
    """Seconds from the start of the battle, from 0 to 1e6."""


class Spawn(_Data, frozen=True):
    """A marker at which the sandbox's "add at spawn points" drops units."""

    x: int
    """The cell's column."""
    y: int
    """The cell's row."""


class WallHp(_Data, frozen=True):
    """Overrides the hit points of one wall of the starting map."""

    x: int
    """The wall's column."""
    y: int
    """The wall's row."""
    hp: float
    """Hit points, above 0 and at most 1e9."""


class Edit(_Data, frozen=True):
    """A change to one cell during the battle. The cell may not be under a building."""

    time: float
    """Seconds from the start of the battle, from 0 to 1e6."""
    x: int
    """The cell's column."""
    y: int
    """The cell's row."""
    cell: str
    """The map letter that the cell becomes. A new wall has full hit points."""


class Settings(_Data, frozen=True):
    """Settings of the planners and the walls."""

    classic_max_walk: float | None = None
    """The longest walk that `classic` prefers to attacking a wall, from 0 to 1e9 cells. None means no limit."""
    squad_radius: float = 5.0
    """Units within this many cells of each other, directly or in a chain, decide together. From 0 to 1e9."""
    max_candidates: int = 6
    """How many routes a squad compares, from 1 to 32."""
    wall_hp_multiplier: float = 1.0
    """Scales the hit points of every wall. Above 0 and at most 1e6."""
    army_thinking: float = 1.0
    """Multiplies the work that `army` may do in a tick. From 0.1 to 100."""


UNIT_TYPES = {
    "fast": UnitType(4, 20, 60),
    "balanced": UnitType(2.5, 50, 200),
    "heavy": UnitType(1.5, 150, 600),
    "archer": UnitType(2.5, 25, 80, range=5),
    "sapper": UnitType(3, 10, 100, wall_dps=400),
    "catapult": UnitType(1, 80, 150, range=9),
}
"""The built-in unit types by name. To add your own, give a `Scenario` an extended copy."""
BUILDING_TYPES = {
    "depot": BuildingType(1, 300),
    "tower": BuildingType(2, 800),
    "hq": BuildingType(3, 2000),
    "cannon": BuildingType(2, 900, range=7, dps=30),
    "mortar": BuildingType(2, 700, range=11, dps=20, min_range=4, splash=1.5),
}
"""The built-in building types by name. To add your own, give a `Scenario` an extended copy."""
FORMAT_2_UNITS = ("archer", "sapper", "catapult")
FORMAT_2_BUILDINGS = ("mortar",)
"""The built-in types that a format 1 file does not have, and whose names it may use for its own."""


class Scenario(_Data, frozen=True):
    """One battle: a map, what stands on it and who attacks.

    It is immutable, and `msgspec.structs.replace` makes a changed copy. Making one checks nothing; `validate` does.
    """

    rows: tuple[str, ...]
    """The map from top to bottom, with one letter per cell. Rows are equally long, and a side is at most 2,048."""
    name: str = ""
    """The name shown to the player, of at most 200 characters."""
    description: str = ""
    """The description shown to the player, of at most 10,000 characters."""
    stacking: bool = True
    """Whether several attackers may hit from one cell."""
    buildings: tuple[Building, ...] = ()
    """The buildings, at most 50,000."""
    deployments: tuple[Deployment, ...] = ()
    """The attackers, at most 250,000 units in all."""
    spawns: tuple[Spawn, ...] = ()
    """The spawn markers, at most 10,000."""
    wall_hp: tuple[WallHp, ...] = ()
    """The walls that have their own hit points, at most 250,000."""
    edits: tuple[Edit, ...] = ()
    """The timed changes to the map, at most 250,000."""
    settings: Settings = Settings()
    """The settings of the planners and the walls."""
    unit_types: dict[str, UnitType] = msgspec.field(default_factory=lambda: dict(UNIT_TYPES))
    """At most 1,000 unit types by lower-case name, which must include `fast`, `balanced` and `heavy`.

    Any other built-in type that is left out is added, and does not count towards the limit.
    """
    building_types: dict[str, BuildingType] = msgspec.field(default_factory=lambda: dict(BUILDING_TYPES))
    """At most 1,000 building types by lower-case name, which must include `depot`, `tower`, `hq` and `cannon`.

    Any other built-in type that is left out is added, and does not count towards the limit.
    """
    terrain: dict[str, Terrain] = {}
    """The map's own passable letters, at most 200."""

    def __post_init__(self) -> None:
        # A table written before these types existed gains them, so every scenario equals the one read from its file.
        self._add_missing("unit_types", UNIT_TYPES, FORMAT_2_UNITS)
        self._add_missing("building_types", BUILDING_TYPES, FORMAT_2_BUILDINGS)

    def _add_missing(self, field: str, built_in: Mapping[str, object], names: tuple[str, ...]) -> None:
        types = getattr(self, field)
        if not isinstance(types, dict):
            return
        missing = {name: built_in[name] for name in names if name not in types}
        if missing:
            msgspec.structs.force_setattr(self, field, types | missing)

    @property
    def width(self) -> int:
        """The number of columns."""
        return len(self.rows[0])

    @property
    def height(self) -> int:
        """The number of rows."""
        return len(self.rows)

    @property
    def unit_count(self) -> int:
        """The number of units in all deployments."""
        return sum(deployment.count for deployment in self.deployments)

    def kinds(self) -> dict[str, CellKind]:
        """The registered kinds and this map's own, by letter. A kind's id is its index here; the default kind is 0."""
        kinds = registered_kinds()
        for letter, own in self.terrain.items():
            kinds[letter] = dataclasses.replace(kinds.get(letter, CellKind(letter, "")), name=own.name, cost=own.cost)
        if DEFAULT.letter in self.terrain:  # A wall's cost is that of the cell it leaves.
            for letter, kind in kinds.items():
                if kind.access == BREAKABLE:
                    kinds[letter] = dataclasses.replace(kind, cost=kinds[DEFAULT.letter].cost)
        return kinds

    def kind_ids(self) -> Bytes:
        """Each cell's kind as an array [y, x] of indices into `kinds()`."""
        ids = {ord(letter): index for index, letter in enumerate(self.kinds())}
        cells = "".join(self.rows).translate(ids).encode("latin-1")
        return np.frombuffer(cells, np.uint8).reshape(self.height, self.width)
