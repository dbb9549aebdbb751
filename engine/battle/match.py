"""Several planners on one scenario, in lockstep and on one clock."""

import contextlib
from collections.abc import Callable, Iterator, Sequence

from engine.battle.battle import Battle
from engine.planners.registry import planner_name
from engine.scenario.errors import ScenarioError
from engine.scenario.model import Scenario
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.clock import Clock


class PlannerFailed(RuntimeError):
    """A planner, perhaps another package's, could not be made or raised an error. The match must be reset."""

    def __init__(self, planner: str, cause: Exception) -> None:
        super().__init__(f"The planner {planner!r} failed with {type(cause).__name__}: {cause}")
        self.planner = planner


@contextlib.contextmanager
def blaming(planner: str) -> Iterator[None]:
    """Turn an error in a planner's battle into `PlannerFailed`. An invalid scenario is not the planner's fault."""
    try:
        yield
    except ScenarioError:
        raise
    except Exception as error:
        raise PlannerFailed(planner, error) from error


def _new_battle(scenario: Scenario, planner: str) -> Battle:
    with blaming(planner_name(planner)):
        return Battle(scenario, planner)


class Match:
    """One battle for each planner. They are always at the same tick."""

    def __init__(self, scenario: Scenario, planners: Sequence[str]) -> None:
        self.clock = Clock()
        self.battles = [_new_battle(scenario, name) for name in planners]
        self.planning_seconds = 0.0
        """The real time that the planners have taken, in all."""

    @property
    def scenario(self) -> Scenario:
        return self.battles[0].scenario

    @property
    def tick(self) -> int:
        return self.battles[0].tick

    @property
    def next_tick_time(self) -> float:
        """The `time` to give a deployment or an edit that should take place at once."""
        return 0.0 if self.tick == 0 else (self.tick + 1) / TICKS_PER_SECOND

    @property
    def finished(self) -> bool:
        return all(battle.outcome for battle in self.battles)

    def step(self) -> None:
        for battle in self.battles:
            with blaming(battle.planner_name):
                battle.step()
            self.planning_seconds += battle.planning_seconds

    def advance(self, frame_seconds: float, has_time: Callable[[], bool] = lambda: True) -> None:
        """Play the ticks that a frame of this length is worth.

        After each tick `has_time` is asked. Once it says no, the rest are not owed, so the battles run slow.
        """
        for _ in range(self.clock.advance(frame_seconds)):
            if self.finished:
                break
            self.step()
            if not has_time():
                break

    def reset(self, scenario: Scenario | None = None, planners: Sequence[str] | None = None) -> None:
        """Start again, with the same scenario and planners unless others are given."""
        names = planners or [battle.planner_name for battle in self.battles]
        self.battles = [_new_battle(scenario or self.scenario, name) for name in names]
        self.clock.reset()

    def revise(self, scenario: Scenario) -> None:
        """Go on under a scenario that differs only in what is still to land or change."""
        for battle in self.battles:
            with blaming(battle.planner_name):
                battle.revise(scenario)
