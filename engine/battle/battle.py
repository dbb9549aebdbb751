"""A battle: a world and the planner that commands it."""

import math
import time
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from engine.planners.protocol import Explanation
from engine.planners.registry import DEFAULT_PLANNER, new_planner, planner_name
from engine.scenario import validate
from engine.scenario.model import TICKS_PER_SECOND, Scenario
from engine.sim.events import Events
from engine.sim.schedule import due_by
from engine.sim.snapshot import Saved, load_world, save_world, saved_bytes
from engine.sim.tick import begin_tick, finish_tick, rejudge
from engine.sim.unit_table import is_alive
from engine.sim.world import LOST, RUNNING, STUCK, WON, new_world, state_hash

Outcome: TypeAlias = Literal["won", "stuck", "lost", "timeout"]
_OUTCOMES: dict[int, Outcome] = {WON: "won", STUCK: "stuck", LOST: "lost"}


@dataclass(frozen=True)
class Result:
    outcome: Outcome
    seconds: float
    ticks: int
    walls_destroyed: int
    walls_damaged: int
    """The destroyed ones included."""
    units_lost: int
    state_hash: str


@dataclass(frozen=True)
class Snapshot:
    """A battle at one tick: the world with its random generator, and the planner's memory."""

    tick: int
    nbytes: int
    _fits: tuple[Any, ...]
    _world: Saved
    _planner: Any


class Battle:
    """
    >>> from engine.scenario import load
    >>> Battle(load("l-corner"), "squad").run().walls_destroyed
    1
    """

    def __init__(self, scenario: Scenario, planner: str = DEFAULT_PLANNER) -> None:
        self.planner_name = planner_name(planner)
        self.planning_seconds = 0.0
        """The real time that the planner took in the last tick."""
        self._build(scenario)

    def _build(self, scenario: Scenario) -> None:
        validate(scenario)
        self.scenario, self.world = scenario, new_world(scenario)
        self.planner = new_planner(self.planner_name, self.world, scenario.settings)

    @property
    def tick(self) -> int:
        """How many ticks have been played."""
        return self.world.tick

    @property
    def outcome(self) -> Outcome | None:
        """None while the battle goes on."""
        return _OUTCOMES.get(self.world.outcome)

    @property
    def seconds(self) -> float:
        """The battle's clock, which stops at the outcome."""
        return (self.world.tick if self.world.outcome == RUNNING else self.world.ended) / TICKS_PER_SECOND

    @property
    def events(self) -> Events:
        """All that has happened, as a structured array (`engine.sim.events`)."""
        return self.world.log.entries[: self.world.log.count]

    def step(self) -> None:
        """Play one tick. Ticks go on after an outcome, so that battles stay in lockstep."""
        begin_tick(self.world)
        started = time.perf_counter()
        busy = self.planner.plan()
        self.planning_seconds = time.perf_counter() - started
        finish_tick(self.world, bool(busy))

    def goes_on(self, max_seconds: float = math.inf) -> bool:
        """Whether there is no outcome yet and time for another tick."""
        return self.world.outcome == RUNNING and self.world.tick + 1e-6 < max_seconds * TICKS_PER_SECOND

    def run(self, max_seconds: float = 3600) -> Result:
        """Play until there is an outcome, or the clock shows `max_seconds`."""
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
        world = save_world(self.world)
        planner = self.planner.snapshot()
        return Snapshot(self.tick, saved_bytes(world) + saved_bytes(planner), self._past(self.tick), world, planner)

    def restore(self, snapshot: Snapshot) -> None:
        """Go to a snapshot of this battle, or of one that differs only in what was still to land or change."""
        if snapshot._fits != self._past(snapshot.tick):
            raise ValueError("the snapshot is of another battle: its planner, map or past differs")
        load_world(self.world, snapshot._world)
        self.planner.restore(snapshot._planner)
        rejudge(self.world)

    def revise(self, scenario: Scenario) -> None:
        """Go on under a scenario that differs only in what is still to land or change. `world` is then a new one."""
        snapshot = self.snapshot()
        revised = Battle(scenario, self.planner_name)
        revised.restore(snapshot)
        self.scenario = scenario
        self.world = revised.world
        self.planner = revised.planner

    def _past(self, tick: int) -> tuple[Any, ...]:
        """All that decides the battle up to a tick."""
        scenario = self.scenario
        setting = (scenario.rows, scenario.stacking, scenario.buildings, scenario.wall_hp, scenario.settings)
        types = (list(scenario.unit_types.items()), scenario.building_types, list(scenario.terrain.items()))
        return self.planner_name, setting, types, due_by(self.world.schedule, tick)
