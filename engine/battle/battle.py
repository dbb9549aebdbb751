"""A battle: a world and the planner that commands it."""

import math
import time
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

from engine.grid.graph import unpad
from engine.grid.kinds import BREAKABLE
from engine.kernels import NONE, Floats, FloatTable
from engine.planners.plain.planner import PlainPlanner
from engine.planners.protocol import Explanation
from engine.planners.registry import DEFAULT_PLANNER, PlannerChoice, checked_planner, new_planner
from engine.scenario import validate
from engine.scenario.model import Scenario
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.order_arrays import Orders, read_orders
from engine.sim.schedule import due_by
from engine.sim.snapshot import Saved, compressed, decompressed, load_world, save_world, saved_bytes
from engine.sim.tick import begin_tick, finish_tick, rejudge
from engine.sim.unit_table import is_alive
from engine.sim.world import LOST, RUNNING, STUCK, WON, new_world, state_hash

Outcome: TypeAlias = Literal["won", "stuck", "lost", "timeout"]
"""How a battle ended: every building fell ("won"), the attackers that live can do nothing more ("stuck"), none is left
alive ("lost"), or the time limit came first ("timeout")."""

_ROUNDING_TICKS = 1e-6
_OUTCOMES: dict[int, Outcome] = {WON: "won", STUCK: "stuck", LOST: "lost"}


@dataclass(frozen=True)
class Result:
    """How a battle has gone."""

    outcome: Outcome
    """`won`, `stuck` or `lost`; `timeout` if it had not ended."""
    seconds: float
    """The battle's clock at the outcome."""
    ticks: int
    """The same in ticks, of which there are 30 a second."""
    walls_destroyed: int
    """The walls that units brought down."""
    walls_damaged: int
    """The walls that units hit, the destroyed ones included."""
    units_lost: int
    """The units that defences killed."""
    state_hash: str
    """A hash of the events and the final state. Two battles that went the same way have the same one."""


@dataclass(frozen=True)
class Snapshot:
    """A battle at one tick: its world, and its planner's memory."""

    tick: int
    """How many ticks had been played."""
    nbytes: int
    """The memory that it takes."""
    _fits: tuple[Any, ...]
    _world: Saved
    _planner: Any

    def __getstate__(self) -> dict[str, Any]:
        return compressed(vars(self))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(decompressed(state))


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    copy = array.copy()
    copy.setflags(write=False)
    return copy


class Battle:
    """A scenario, played by one planner in ticks of 1/30 s.

    Its arrays have a row for each unit that has landed, by id. They are read-only copies, so a later tick does not
    change them.

    Args:
        scenario: The map and its units.
        planner: A planner's name, or a subclass of `PlainPlanner`.

    Raises:
        ScenarioError: The scenario is not valid.
        UnknownPlanner: There is no such planner.

    >>> from engine.scenario import load
    >>> Battle(load("l-corner"), "squad").run().walls_destroyed
    1
    """

    @overload
    def __init__(self, scenario: Scenario, planner: str = DEFAULT_PLANNER) -> None: ...

    @overload
    def __init__(self, scenario: Scenario, planner: type[PlainPlanner]) -> None: ...

    def __init__(self, scenario: Scenario, planner: PlannerChoice = DEFAULT_PLANNER) -> None:
        self._build(scenario, planner)

    def _build(self, scenario: Scenario, planner: PlannerChoice) -> None:
        choice = checked_planner(planner)
        validate(scenario)
        self._planner_choice = choice
        self.planner_name = choice if isinstance(choice, str) else choice.__name__
        """The planner's registered name, or the name of its class."""
        self.planning_seconds = 0.0
        """The real time that the planner took in the last tick."""
        self.scenario = scenario
        """The scenario that is being played."""
        self.world = new_world(scenario)
        self.planner = new_planner(choice, self.world, scenario.settings)

    def __getstate__(self) -> tuple[Scenario, PlannerChoice, Snapshot]:
        """A pickle leaves out the search buffers, which are far larger than the battle."""
        return self.scenario, self._planner_choice, self.snapshot()

    def __setstate__(self, state: tuple[Scenario, PlannerChoice, Snapshot]) -> None:
        scenario, planner, snapshot = state
        self._build(scenario, planner)
        self.restore(snapshot)

    @property
    def tick(self) -> int:
        """How many ticks have been played."""
        return self.world.tick

    @property
    def outcome(self) -> Outcome | None:
        """`won`, `stuck` or `lost`, or None while the battle goes on."""
        return _OUTCOMES.get(self.world.outcome)

    @property
    def seconds(self) -> float:
        """The battle's clock, which stops at the outcome."""
        return (self.world.tick if self.world.outcome == RUNNING else self.world.ended) / TICKS_PER_SECOND

    @property
    def positions(self) -> FloatTable:
        """Rows of (x, y) in cells. A unit's is NaN from the tick after its death."""
        troops = self.world.troops
        return _read_only(np.stack([troops.x[: troops.count], troops.y[: troops.count]], axis=1))

    @property
    def unit_hp(self) -> Floats:
        """Each unit's hit points; 0 for the dead."""
        return _read_only(self.world.troops.hp[: self.world.troops.count])

    @property
    def building_hp(self) -> Floats:
        """The hit points of each of the scenario's buildings; 0 for the fallen."""
        site = self.world.site
        cells = site.buildings.cell
        return _read_only(np.where(site.building_at[cells] == NONE, 0.0, site.graph.hp[cells]))

    @property
    def wall_hp(self) -> FloatTable:
        """An array [y, x] of the walls' hit points; 0 where no wall stands."""
        graph = self.world.site.graph
        return _read_only(unpad(graph, np.where(graph.access == BREAKABLE, graph.hp, 0.0)))

    @property
    def orders(self) -> Orders:
        """What each unit is doing."""
        rows = np.arange(self.world.troops.count, dtype=np.int32)
        buildings = np.arange(len(self.scenario.buildings), dtype=np.int32)
        return read_orders(self.world, rows, buildings)

    @property
    def events(self) -> NDArray[np.void]:
        """All that has happened, in order, as a structured array with the fields `tick`, `event`, `unit`, `x` and `y`.

        `event` is an `Event`. `unit` is the one that landed, struck or died, or else -1. `x` and `y` are the cell where
        it happened; for a building, the top-left one.
        """
        return _read_only(self.world.log.entries[: self.world.log.count])

    def step(self) -> None:
        """Play one tick. Ticks go on after an outcome, so that battles stay in lockstep."""
        begin_tick(self.world)
        started = time.perf_counter()
        busy = self.planner.plan()
        self.planning_seconds = time.perf_counter() - started
        finish_tick(self.world, bool(busy))

    def goes_on(self, max_seconds: float = math.inf) -> bool:
        """Whether there is no outcome yet, and time for another tick.

        Args:
            max_seconds: The time limit, on the battle's clock.
        """
        return self.world.outcome == RUNNING and self.world.tick + _ROUNDING_TICKS < max_seconds * TICKS_PER_SECOND

    def run(self, max_seconds: float = 3600) -> Result:
        """Play until there is an outcome, or time is up.

        Args:
            max_seconds: The time limit, on the battle's clock.
        """
        while self.goes_on(max_seconds):
            self.step()
        return self.result()

    def result(self) -> Result:
        """The battle so far; `timeout` if it has no outcome."""
        site = self.world.site
        troops = self.world.troops
        return Result(
            outcome=self.outcome or "timeout",
            seconds=self.seconds,
            ticks=round(self.seconds * TICKS_PER_SECOND),
            walls_destroyed=site.walls_destroyed,
            walls_damaged=site.walls_damaged,
            units_lost=troops.count - troops.alive,
            state_hash=state_hash(self.world),
        )

    def explain(self, unit: int) -> Explanation:
        """Why a living unit does what it does. Asking changes nothing."""
        if not (0 <= unit < self.world.troops.count and is_alive(self.world.troops, unit)):
            raise ValueError(f"unit {unit} is not on the field")
        return self.planner.explain(int(unit))

    def snapshot(self) -> Snapshot:
        """A copy of the battle as it stands. Restoring it and playing on equals playing straight through."""
        world = save_world(self.world)
        planner = self.planner.snapshot()
        return Snapshot(self.tick, saved_bytes(world) + saved_bytes(planner), self._past(self.tick), world, planner)

    def restore(self, snapshot: Snapshot) -> None:
        """Go to a snapshot of this battle, or of one that differs only in what was still to land or change.

        Args:
            snapshot: It can be restored any number of times.

        Raises:
            ValueError: It is of a battle with another planner, map or past.
        """
        if snapshot._fits != self._past(snapshot.tick):
            raise ValueError("the snapshot is of another battle: its planner, map or past differs")
        load_world(self.world, snapshot._world)
        self.planner.restore(snapshot._planner)
        rejudge(self.world)

    def revise(self, scenario: Scenario) -> None:
        """Go on under a scenario that differs only in what is still to land or change. `world` is then a new one."""
        snapshot = self.snapshot()
        revised = Battle(scenario, self._planner_choice)
        revised.restore(snapshot)
        self.scenario = scenario
        self.world = revised.world
        self.planner = revised.planner

    def _past(self, tick: int) -> tuple[Any, ...]:
        """All that decides the battle up to a tick."""
        scenario = self.scenario
        setting = (scenario.rows, scenario.stacking, scenario.buildings, scenario.wall_hp, scenario.settings)
        types = (list(scenario.unit_types.items()), scenario.building_types, list(scenario.terrain.items()))
        return self._planner_choice, setting, types, due_by(self.world.schedule, tick)
