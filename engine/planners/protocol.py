"""The `Planner` protocol, and the plain data with which a planner explains its decisions."""

import math
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias

from engine.kernels import FloatTable, Ints, ints

Cell: TypeAlias = tuple[int, int]

_SAME_TIME_SECONDS = 0.2
_SAME_TIME_SHARE = 0.01
"""Two forecasts of one fall count as the same if they are within either of these of each other."""


@dataclass(frozen=True)
class Candidate:
    """One way to bring down a target."""

    target: Cell
    """The top-left cell of the building, or of the wall if that is the end of the plan."""
    route: list[Cell]
    """The cells to walk through, ending with the one to attack from."""
    walls: list[Cell]
    """The walls on the route."""
    positions: list[list[Cell]]
    """For each wall and then the target, the cells from which it would be hit."""
    seconds: float
    """The time from now until the target falls, or inf if it never would.

    It counts only the explanation's `members`, and none of them dies, so all of its candidates can be compared.
    """
    in_use: bool = False
    """Whether this is the plan that is being followed."""
    damage: float = 0.0
    """The damage that the standing defences would deal to a group that walked the route without stopping."""
    target_is_wall: bool = False
    shoots_over_wall: bool = False
    """Whether a wall that it leaves standing lies between the end of the route and the target."""


@dataclass(frozen=True)
class Task:
    """One group's part in bringing down one target. Times are seconds on the battle's clock."""

    group: int
    """The number that its units have in `troops.group`."""
    units: int
    """How many units take part."""
    target: Cell
    is_wall: bool
    begins: float
    ends: float
    """When the first unit starts to attack, and when the target falls."""
    rows: Ints = field(default_factory=lambda: ints(0), compare=False)
    """The units' rows in the unit table."""


@dataclass(frozen=True)
class Agenda:
    """A plan for the whole battle."""

    tasks: list[Task]
    """In the order in which their targets fall."""
    finish_seconds: float
    """When the last required building is forecast to fall; inf if there is no plan that brings it down."""
    history: list[tuple[float, float]]
    """How the forecast has changed, as pairs of the battle's clock and the forecast finish at that time."""
    thinking: bool
    """Whether the planner is still looking for a better plan."""
    losses: int = 0
    """How many units are forecast to be dead by the finish."""
    cannot_win: bool = False
    """The planner sees no way to bring every required building down, and the tasks are the most harm that it can do."""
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
    """By [y, x]: the seconds from that cell until the target falls, by this planner's prices, or inf for no route."""
    route: list[Cell]
    """What is left of the unit's own order."""
    breaks: list[Cell]
    """The walls that it will break."""
    plan: Candidate | None
    """The plan in use, with its estimate; None if the unit has none."""
    candidates: list[Candidate]
    """The ways that were tried, to the plan's target and to others, quickest first. The plan in use is one of them."""
    estimate: float
    """The seconds until the plan's target falls, counting all the units and the defences as far as that is known."""
    clock: float
    """The battle's clock when this was worked out."""
    rule: str
    """A sentence on how the planner chooses, which is why it may pass over the quickest candidate. It may be empty."""
    work: int
    """The counted work of the unit's last decision."""
    agenda: Agenda | None = None
    """The plan for the whole battle, if the planner makes one."""
    breaks_walls: bool = True
    """Whether the unit can break walls. If not, others must open any that are on its route."""
    holds_seconds: float = 0.0
    """How long it will stand still before it sets out."""

    @property
    def seconds(self) -> float:
        """The best forecast of the seconds until the plan's target falls, or inf if it is not expected to.

        An agenda knows of every group and of the losses, so its time is taken unless that has already passed. The
        plan's own time is taken if it is as good as equal, so that a reader does not meet two figures for one thing.
        """
        if self.plan is None:
            return math.inf
        seconds = self.estimate
        if self.agenda:
            falls = (task.ends - self.clock for task in self.agenda.tasks if task.target == self.plan.target)
            forecast = next(falls, math.inf if self.agenda.cannot_win else seconds)
            seconds = forecast if forecast > 0 else seconds
        is_as_good = math.isclose(seconds, self.plan.seconds, rel_tol=_SAME_TIME_SHARE, abs_tol=_SAME_TIME_SECONDS)
        return self.plan.seconds if is_as_good else seconds

    @property
    def other_way(self) -> Candidate | None:
        """The quickest way to the plan's own target that walks round if the plan breaks in, or breaks in if not.

        If the plan shoots over a wall, it is the quickest way that goes right up to the target.
        """
        plan = self.plan
        if plan is None:
            return None
        ways = (way for way in self.candidates if way.target == plan.target and way.seconds < math.inf)
        if plan.shoots_over_wall:
            return next((way for way in ways if not way.shoots_over_wall), None)
        return next((way for way in ways if bool(way.walls) != bool(plan.walls)), None)

    @property
    def other_target(self) -> Candidate | None:
        """The quickest way to any building but the plan's target."""
        ways = (way for way in self.candidates if way.seconds < math.inf)
        return next((way for way in ways if self.plan and way.target != self.plan.target), None)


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
        """Resize the buffers after the world has gained buildings or room for more units.

        `keep_memory` is False if the units were renumbered, so that what the planner remembers no longer applies.
        """
        ...
