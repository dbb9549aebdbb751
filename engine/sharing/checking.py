"""Checks a shared result by playing its battle again, a tick at a time, so that a window can show the progress."""

import enum
from collections.abc import Generator, Iterator

from engine.battle import Battle
from engine.challenges import replay
from engine.planners.registry import kernel_packages
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sharing.codes import longest_replay
from engine.sharing.model import Finish, Shared, SharedLevel, SharedMap

_OVERTIME_TICKS = 60 * TICKS_PER_SECOND
"""A sandbox battle that outlasts its code's time is played this much longer, to tell what its time really is."""


class Verdict(enum.Enum):
    CONFIRMED = enum.auto()
    """The battle ended just as the code says, whichever release made it."""
    OTHER_RELEASE = enum.auto()
    """It ended otherwise, but the code's release plays otherwise too, so its time may have been true there."""
    WRONG = enum.auto()


def finish_of(battle: Battle) -> Finish:
    result = battle.result()
    return Finish(result.outcome, result.ticks)


class ResultCheck:
    """Run `steps` to its end, and then read `finishes` and `verdict`."""

    def __init__(self, shared: Shared) -> None:
        self._shared = shared
        self.kernel_packages = (
            kernel_packages(*shared.planners) if isinstance(shared, SharedMap) else replay.KERNEL_PACKAGES
        )
        self.finishes: list[Finish] = []
        """How the battles end in this release."""

    @property
    def verdict(self) -> Verdict:
        if tuple(self.finishes) == self._shared.finishes:
            return Verdict.CONFIRMED
        return Verdict.OTHER_RELEASE if self._shared.other_release else Verdict.WRONG

    def steps(self) -> Generator[float, None, None]:
        """Play one tick for each item, which is the share that is done if the code's times are right."""
        shared = self._shared
        expected = max(sum(finish.ticks for finish in shared.finishes), 1)
        ticks = self._play_map(shared) if isinstance(shared, SharedMap) else self._play_level(shared)
        for played, _ in enumerate(ticks):
            yield min(played / expected, 1.0)

    def _play_map(self, shared: SharedMap) -> Iterator[None]:
        for planner, claimed in zip(shared.planners, shared.finishes, strict=True):
            battle = Battle(shared.scenario, planner)
            last_tick = min(claimed.ticks + _OVERTIME_TICKS, longest_replay(shared.scenario))
            while not battle.outcome and battle.tick < last_tick:
                battle.step()
                yield
            self.finishes.append(finish_of(battle))

    def _play_level(self, shared: SharedLevel) -> Iterator[None]:
        battle = replay.start(shared.level, shared.attempt)
        while not replay.is_over(shared.level, battle.world):
            battle.step()
            yield
        self.finishes.append(Finish(replay.outcome_of(battle.world), battle.world.tick))
