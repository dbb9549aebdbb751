"""A battle's events with one row for each kind of event in each tick, so a landing of 100,000 units is one row."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.sim.events import Event, Log

_ROW = np.dtype([(name, np.int32) for name in ("tick", "event", "x", "y", "count")])


class EventSummary:
    """Follows one battle's log, and reads each of its entries only once."""

    def __init__(self) -> None:
        self.rows: NDArray[Any] = np.zeros(0, _ROW)
        """In order of `tick` and then `event`. `x` and `y` are those of the first of the `count` events.

        It is replaced by a new array whenever it changes.
        """
        self._entries_read = 0

    def catch_up(self, log: Log) -> None:
        """Add the entries that are new. The log must not be in the middle of a tick."""
        entries = log.entries[self._entries_read : log.count]
        if not len(entries):
            return
        keys = entries["tick"].astype(np.int64) * len(Event) + entries["event"]
        _, first, counts = np.unique(keys, return_index=True, return_counts=True)
        rows = np.zeros(len(first), _ROW)
        for name in ("tick", "event", "x", "y"):
            rows[name] = entries[name][first]
        rows["count"] = counts
        self.rows = np.concatenate([self.rows, rows])
        self._entries_read = log.count

    def forget_after(self, tick: int) -> None:
        self.rows = self.rows[self.rows["tick"] <= tick]
        self._entries_read = int(self.rows["count"].sum())
