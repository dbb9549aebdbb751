"""A match that remembers what it has played, so that it can go to any tick of it."""

from collections.abc import Sequence

from engine.battle.battle import Battle, Snapshot
from engine.battle.match import Match, blaming
from engine.scenario.model import TICKS_PER_SECOND, Scenario
from engine.sim.events import Events

MEMORY_CAP_BYTES = 256 * 2**20
_LEAST_BYTES_PER_CELL = 32
"""What a snapshot takes at the least. It spares a huge map the copy that would only show it cannot be kept."""
_CELLS_PER_SECOND_OF_SPACING = 20_000


def _snapshot(battle: Battle) -> Snapshot:
    with blaming(battle.planner_name):
        return battle.snapshot()


class Timeline(Match):
    """
    >>> from engine.scenario import load
    >>> timeline = Timeline(load("l-corner"), ["classic", "squad"])
    >>> for _ in range(100):
    ...     timeline.step()
    >>> timeline.seek(40), timeline.tick, timeline.end
    (True, 40, 100)
    """

    _begun: Snapshot | None = None

    def __init__(self, scenario: Scenario, planners: Sequence[str], cap_bytes: int = MEMORY_CAP_BYTES) -> None:
        super().__init__(scenario, planners)
        self._cap_bytes = cap_bytes
        self._forget()

    def _forget(self) -> None:
        self.end = 0
        """The furthest tick that has been played."""
        self._kept: dict[int, list[Snapshot]] = {}
        self._events_at_end: list[Events] = []
        cells = self.scenario.width * self.scenario.height
        self._spacing_ticks = TICKS_PER_SECOND * (1 + cells // _CELLS_PER_SECOND_OF_SPACING)
        self._keeps = cells * _LEAST_BYTES_PER_CELL * len(self.battles) <= self._cap_bytes

    @property
    def kept_bytes(self) -> int:
        return sum(snapshot.nbytes for snapshots in self._kept.values() for snapshot in snapshots)

    @property
    def history(self) -> list[Events]:
        """Each battle's events up to `end`, wherever the timeline stands."""
        return [battle.events for battle in self.battles] if self.tick == self.end else self._events_at_end

    def advance(self, frame_seconds: float) -> None:
        self._finish_keeping()
        super().advance(frame_seconds)

    def step(self) -> None:
        self._finish_keeping()
        super().step()
        self.end = max(self.end, self.tick)
        if self._keeps and self.tick % self._spacing_ticks == 0 and self.tick not in self._kept:
            self._begun = _snapshot(self.battles[0])

    def _finish_keeping(self) -> None:
        """The other battles' snapshots wait for the next frame or tick, so that no one frame pays for all."""
        begun = self._begun
        self._begun = None
        if begun and begun.tick == self.tick:
            self._kept[self.tick] = [begun, *map(_snapshot, self.battles[1:])]
            while self.kept_bytes > self._cap_bytes:
                self._spacing_ticks *= 2
                self._kept = {tick: kept for tick, kept in self._kept.items() if tick % self._spacing_ticks == 0}

    def seek(self, tick: int, most_ticks: int | None = None) -> bool:
        """Go to a tick from 0 to `end`, replaying at most `most_ticks`. Returns whether it got there."""
        tick = min(max(tick, 0), self.end)
        if self.tick == self.end != tick:
            self._events_at_end = [battle.events.copy() for battle in self.battles]
        start = max((kept for kept in self._kept if kept <= tick), default=0)
        if not start <= self.tick <= tick:
            self._restore(start)
        for _ in range(min(tick - self.tick, tick if most_ticks is None else most_ticks)):
            self.step()
        self.clock.reset()
        return self.tick == tick

    def _restore(self, tick: int) -> None:
        if tick == 0:
            super().reset()
        else:
            for battle, snapshot in zip(self.battles, self._kept[tick], strict=True):
                with blaming(battle.planner_name):
                    battle.restore(snapshot)

    def reset(self, scenario: Scenario | None = None, planners: Sequence[str] | None = None) -> None:
        super().reset(scenario, planners)
        self._forget()

    def revise(self, scenario: Scenario) -> None:
        """Go on under a changed scenario. What had been played beyond this tick is discarded."""
        super().revise(scenario)
        self.end = self.tick
        self._kept = {tick: kept for tick, kept in self._kept.items() if tick <= self.end}
