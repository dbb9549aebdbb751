"""A level and a player's attempt at it, as data. Neither ever changes."""

from typing import Literal, TypeAlias

import msgspec

from engine.scenario.model import Scenario
from engine.scenario.shapes import Cell, rectangle

Kind: TypeAlias = Literal["hold", "storm"]
HOLD: Kind = "hold"
STORM: Kind = "storm"
MAX_STARS = 3


class _Data(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Zone(_Data, frozen=True):
    """A rectangle of cells, given by its top-left cell and its size."""

    x: int
    y: int
    width: int = 1
    height: int = 1

    @property
    def cells(self) -> list[Cell]:
        return rectangle((self.x, self.y), (self.x + self.width - 1, self.y + self.height - 1), filled=True)


class Dial(Zone, frozen=True):
    """The walls in a rectangle, whose hit points the player sets with one slider."""

    least: int = 100
    most: int = 2000
    step: int = 50
    price: int = 0
    """What each step above `least` costs."""


class Piece(_Data, frozen=True):
    """A wall, a patch of terrain or a building that the player has put down."""

    type: str
    """A key of the level's `prices`."""
    x: int
    y: int
    """Its cell; for a building, the top-left one."""


class Order(_Data, frozen=True):
    """A new list of targets for one group, in place of the one that it had."""

    group: int
    """The group's number, from 1, in the order of the scenario's deployments."""
    targets: tuple[Cell, ...]
    """The group goes to each cell in turn. If a wall or building stood there when the order was given, it hits that."""
    tick: int = 0
    """How many ticks had been played when the order was given."""


class Attempt(_Data, frozen=True):
    """All that a player has done in a level. The empty attempt is that of a player who does nothing."""

    pieces: tuple[Piece, ...] = ()
    """Hold: what was built."""
    strength: int = 0
    """Hold: the hit points on the level's dial, or 0 if it was left at its least."""
    landings: tuple[Cell, ...] = ()
    """Storm: where each group lands. With none, nobody does."""
    orders: tuple[Order, ...] = ()
    """Storm: the orders, earliest first."""


class Challenge(_Data, frozen=True):
    """What turns a scenario into a level: the `[challenge]` table of its file."""

    kind: Kind
    hint: str = ""
    """The level's idea, for a player who asks."""
    guided: bool = False
    """Whether the map points out each step of the stored solution, as in the tutorial."""
    time_limit: float = 120.0
    """An attack that has not won after this many seconds has failed."""
    zones: tuple[Zone, ...] = ()
    """Where the player may build, or land. With none, it is the whole map."""
    budget: int = 0
    prices: dict[str, int] = {}
    """Hold: what the player may spend, and the price of each kind of cell or type of building on sale, by its name."""
    stars: tuple[float, ...] = ()
    """Hold: the seconds to hold out for one, two and three stars. With inf, the attack must fail."""
    dial: Dial | None = None


class Level(_Data, frozen=True):
    """One level. Making one checks nothing; `validation.validate_level` does."""

    id: str
    """Its file's stem."""
    scenario: Scenario
    """The map and the attackers. In Storm each deployment is a group, and its cell is where the planners land it."""
    challenge: Challenge
    solution: Attempt | None = None

    @property
    def kind(self) -> Kind:
        return self.challenge.kind

    @property
    def name(self) -> str:
        return self.scenario.name or self.id
