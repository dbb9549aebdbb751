"""A match that can go back to any tick it has played, by restoring a snapshot and replaying from there."""

from collections.abc import Callable, Sequence
from typing import Any

from numpy.typing import NDArray

from engine.battle.battle import Battle, Snapshot
from engine.battle.event_summary import EventSummary
from engine.battle.match import Match, blaming
from engine.scenario.model import Scenario
from engine.scenario.ticks import TICKS_PER_SECOND

MEMORY_CAP_BYTES = 256 * 2**20
_MIN_SNAPSHOT_BYTES_PER_CELL = 32
"""A lower bound, which tells that a huge map's snapshots cannot fit under the cap without making one to find out."""
_CELLS_PER_SECOND_OF_SPACING = 20_000
"""Snapshots start a second apart, and a second more for each this many cells, since larger ones take longer to make."""


def _snapshot(battle: Battle) -> Snapshot:
    with blaming(battle.planner_name):
        return battle.snapshot()


class Timeline(Match):
    """It takes snapshots at regular ticks. When they outgrow `cap_bytes`, it drops every other one.

    >>> from engine.scenario import load
    >>> timeline = Timeline(load("l-corner"), ["classic", "squad"])
    >>> for _ in range(100):
    ...     timeline.step()
    >>> timeline.seek(40), timeline.tick, timeline.end
    (True, 40, 100)
    """

    _first_snapshot: Snapshot | None = None
    """The first battle's snapshot of this tick, while those of the others are still to be taken."""

    def __init__(self, scenario: Scenario, planners: Sequence[str], cap_bytes: int = MEMORY_CAP_BYTES) -> None:
        super().__init__(scenario, planners)
        self._cap_bytes = cap_bytes
        self._clear_history()

    def _clear_history(self) -> None:
        self.end = 0
        """The furthest tick that has been played."""
        self._snapshots: dict[int, list[Snapshot]] = {}
        self._summaries = [EventSummary() for _ in self.battles]
        cells = self.scenario.width * self.scenario.height
        self._spacing_ticks = TICKS_PER_SECOND * (1 + cells // _CELLS_PER_SECOND_OF_SPACING)
        self._takes_snapshots = cells * _MIN_SNAPSHOT_BYTES_PER_CELL * len(self.battles) <= self._cap_bytes

    @property
    def kept_bytes(self) -> int:
        return sum(snapshot.nbytes for snapshots in self._snapshots.values() for snapshot in snapshots)

    @property
    def history(self) -> list[NDArray[Any]]:
        """The rows of each battle's `EventSummary` up to `end`, wherever the timeline stands."""
        self._summarise_events()
        return [summary.rows for summary in self._summaries]

    def _summarise_events(self) -> None:
        for summary, battle in zip(self._summaries, self.battles, strict=True):
            summary.catch_up(battle.world.log)

    def advance(self, frame_seconds: float, has_time: Callable[[], bool] = lambda: True) -> None:
        self._finish_snapshots()
        super().advance(frame_seconds, has_time)

    def step(self) -> None:
        self._finish_snapshots()
        super().step()
        self.end = max(self.end, self.tick)
        if self._takes_snapshots and self.tick % self._spacing_ticks == 0 and self.tick not in self._snapshots:
            self._first_snapshot = _snapshot(self.battles[0])

    def _finish_snapshots(self) -> None:
        """Take the other battles' snapshots. That is put off to the next frame, so that no one frame pays for all."""
        first = self._first_snapshot
        self._first_snapshot = None
        if first and first.tick == self.tick:
            self._snapshots[self.tick] = [first, *map(_snapshot, self.battles[1:])]
            while self.kept_bytes > self._cap_bytes:
                self._spacing_ticks *= 2
                self._snapshots = {
                    tick: snapshots for tick, snapshots in self._snapshots.items() if tick % self._spacing_ticks == 0
                }

    def seek(self, tick: int, most_ticks: int | None = None) -> bool:
        """Go to a tick from 0 to `end`, replaying at most `most_ticks`. Returns whether it got there."""
        tick = min(max(tick, 0), self.end)
        snapshot_tick = max((saved_tick for saved_tick in self._snapshots if saved_tick <= tick), default=0)
        can_play_on = snapshot_tick <= self.tick <= tick
        if not can_play_on:
            self._restore(snapshot_tick)
        ticks_to_play = tick - self.tick
        if most_ticks is not None:
            ticks_to_play = min(ticks_to_play, most_ticks)
        for _ in range(ticks_to_play):
            self.step()
        self.clock.reset()
        return self.tick == tick

    def _restore(self, tick: int) -> None:
        self._summarise_events()
        if tick == 0:
            super().reset()
        else:
            for battle, snapshot in zip(self.battles, self._snapshots[tick], strict=True):
                with blaming(battle.planner_name):
                    battle.restore(snapshot)

    def reset(self, scenario: Scenario | None = None, planners: Sequence[str] | None = None) -> None:
        super().reset(scenario, planners)
        self._clear_history()

    def revise(self, scenario: Scenario) -> None:
        """Go on under a changed scenario. What had been played beyond this tick is discarded."""
        super().revise(scenario)
        self.end = self.tick
        for summary in self._summaries:
            summary.forget_after(self.end)
        self._snapshots = {tick: snapshots for tick, snapshots in self._snapshots.items() if tick <= self.end}
