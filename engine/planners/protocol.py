"""What a planner is, and what it says when asked to explain itself."""

from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias

from engine.kernels import FloatTable, Ints, ints

Cell: TypeAlias = tuple[int, int]


@dataclass(frozen=True)
class Candidate:
    """One way to bring down a target."""

    target: Cell
    """The top-left cell of the building, or of the wall if that is the end of the plan."""
    route: list[Cell]
    """Up to the cell to attack from."""
    walls: list[Cell]
    """Those of its cells that must be broken first."""
    positions: list[list[Cell]]
    """For each wall and then the target, the cells from which it would be hit."""
    seconds: float
    """From now until the target is forecast to fall; inf if it never would."""
    in_use: bool = False
    damage: float = 0.0
    """What the defences that stand would deal to a party that walked the route without a stop."""


@dataclass(frozen=True)
class Task:
    """One group's part in bringing down one target. Times are seconds on the battle's clock."""

    group: int
    """As in `troops.group`."""
    units: int
    target: Cell
    is_wall: bool
    begins: float
    ends: float
    rows: Ints = field(default_factory=lambda: ints(0), compare=False)
    """The units' rows in the unit table."""


@dataclass(frozen=True)
class Agenda:
    """A plan for the whole battle."""

    tasks: list[Task]
    """In order of falling."""
    finish_seconds: float
    """When the last building is forecast to fall; inf if there is no plan that brings it down."""
    history: list[tuple[float, float]]
    """The clock and the forecast finish, at each change so far."""
    thinking: bool
    losses: int = 0
    """The units that are dead by the finish, as forecast."""
    cannot_win: bool = False
    """The planner sees no way to bring every building down, and the tasks are the most harm that it can do."""
    damaged: dict[Cell, float] = field(default_factory=dict)
    """If it cannot win: the buildings that it will hit but not bring down, with the share of its hit points that each
    should lose."""


@dataclass(frozen=True)
class Explanation:
    """Why a unit does what it does, as things stand now."""

    unit: int
    members: list[int]
    """The units that share its decision, itself included."""
    field: FloatTable
    """Seconds [y, x] from each cell until the target falls, as this planner prices the map; inf for no way."""
    route: list[Cell]
    """What is left of the unit's own order."""
    breaks: list[Cell]
    """The walls that it will break."""
    plan: Candidate | None
    """The plan in use, with its estimate; None if the unit has none."""
    candidates: list[Candidate]
    """All that the planner weighs, quickest first, the plan in use among them."""
    best_walk: Candidate | None
    best_break: Candidate | None
    """The quickest way that breaks no wall, and the quickest found that breaks some."""
    work: int
    """The counted work of the unit's last decision."""
    agenda: Agenda | None = None
    """From a planner that plans the whole battle."""


class Planner(Protocol):
    """Gives orders to the units of one world. Its factory takes that world and the scenario's settings.

    It reads the map and the units that have landed, never `world.schedule`, and plans nothing before tick 1.
    """

    def plan(self) -> bool:
        """Do one tick's planning, within the work budget. Returns whether work is left over for later ticks."""
        ...

    def explain(self, unit: int) -> Explanation:
        """Explain a living unit's decision without changing the battle."""
        ...

    def snapshot(self) -> Any:
        """A copy of all that the planner remembers between ticks."""
        ...

    def restore(self, saved: Any) -> None:
        """Go back to a snapshot, which may be restored again later. The world may have room for more units by now."""
        ...

    def fit_to_world(self, keep_memory: bool) -> None:
        """The world has more buildings or room for more units. If its units were renumbered, memory cannot be kept."""
        ...
