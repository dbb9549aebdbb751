"""What playing Hold and Storm have in common: a plan, then a battle, then a result. It needs no window."""

import abc
import math
import time
from typing import Any

from engine.challenges.model import Attempt, Level
from engine.challenges.replay import Result, is_over, result_of
from engine.challenges.scoring import Goals, goals_of
from engine.scenario import Scenario
from engine.sim.clock import Clock
from engine.sim.world import World
from game.challenges.sliced_job import SlicedJob

_WORK_SECONDS_PER_FRAME = 0.04
"""The most of a frame that the battle's ticks may take, as in a skip."""


class Play(abc.ABC):
    """One level in the player's hands."""

    def __init__(self, level: Level, goals: Goals | None = None) -> None:
        self.level = level
        self.goals = goals or goals_of(level)
        self.clock = Clock()
        self.has_started = False
        """Whether the battle has begun. Until then the player is planning."""
        self.is_paused = False
        self.is_skipping = False
        self.is_replay = False
        """Whether the battle is one that was given to `watch`, in which the player has no say."""
        self.result: Result | None = None
        self.jumps = 0
        """Counts restarts and skips. When it changes, a view must drop what it remembers of the world."""
        self._job: SlicedJob[Any] | None = None

    @property
    @abc.abstractmethod
    def attempt(self) -> Attempt:
        """What the player has done so far."""

    @property
    @abc.abstractmethod
    def world(self) -> World: ...

    @property
    @abc.abstractmethod
    def scenario(self) -> Scenario: ...

    @abc.abstractmethod
    def load(self, attempt: Attempt) -> None:
        """Make a valid attempt the player's plan."""

    @abc.abstractmethod
    def undo(self) -> None: ...

    @abc.abstractmethod
    def _step(self) -> None: ...

    @property
    def shown(self) -> tuple[World, Scenario]:
        """The world to draw, and its scenario."""
        return self.world, self.scenario

    @property
    def is_forecasting(self) -> bool:
        return self._job is not None and not self._job.is_done

    @property
    def is_running(self) -> bool:
        return self.has_started and not self.is_paused and self.result is None

    @property
    def blend(self) -> float:
        """How far between the last two ticks to draw, from 0 to 1."""
        return self.clock.blend if self.is_running else 1.0

    def start(self) -> None:
        self.has_started = True
        self.is_paused = False
        self.clock.reset()

    def watch(self, attempt: Attempt) -> None:
        """Play a valid attempt as it was made."""
        self.load(attempt)
        self.is_replay = True
        self.start()

    def start_or_pause(self) -> None:
        if not self.has_started:
            self.start()
        elif self.result is None:
            self.is_paused = not self.is_paused
            self.is_skipping = False

    def skip(self) -> None:
        """Play on as fast as the computer can."""
        if not self.has_started:
            self.start()
        self.is_paused = False
        self.is_skipping = self.has_started

    def back_to_planning(self) -> None:
        self.has_started = self.is_paused = self.is_skipping = self.is_replay = False
        self.result = None
        self.jumps += 1

    def advance(self, seconds: float, is_real_time: bool = False) -> None:
        """Let `seconds` pass. In real time, work that does not fit in a frame waits for the next."""
        deadline = time.perf_counter() + _WORK_SECONDS_PER_FRAME if is_real_time else math.inf
        ticks = self.clock.advance(seconds) if self.is_running else 0
        if self.is_running and self.is_skipping:
            self.jumps += 1
        while self.is_running and (ticks > 0 or self.is_skipping) and time.perf_counter() < deadline:
            ticks -= 1
            self._step()
            if is_over(self.level, self.world):
                self.result = result_of(self.level, self.goals, self.world)
        self.is_skipping &= self.is_running
        if self._job:
            self._job.run(is_real_time)
