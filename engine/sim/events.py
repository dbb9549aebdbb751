"""The event log: what happened, in order."""

import enum
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine.kernels import Bundle, helper


class Event(enum.IntEnum):
    """A kind of event in a battle."""

    # The values are part of the state hash.
    LANDED = 0
    """A unit landed."""
    EDITED = 1
    """An edit changed a cell."""
    WALL_STRUCK = 2
    """A wall took its first blow."""
    WALL_FELL = 3
    """A wall was destroyed."""
    BUILDING_STRUCK = 4
    """A building took its first blow."""
    BUILDING_FELL = 5
    """A building was destroyed."""
    DIED = 6
    """A unit was killed."""


EVENT = np.dtype([("tick", "<i4"), ("event", "<i4"), ("unit", "<i4"), ("x", "<i4"), ("y", "<i4")])
"""`unit` is the one that landed, struck or died, else NONE. `x, y` is its cell, or the target's top-left cell."""
Events: TypeAlias = Annotated[NDArray[np.void], EVENT, 1]


class Log(Bundle):
    """A battle's log has room for all its events. A raid has no end, so there the newest replace the oldest."""

    entries: Events
    count: int = 0


def new_log(units: int, targets: int, edits: int) -> Log:
    """A log with room for all that can happen.

    A unit lands and dies, and a target is struck and falls. An edit is an event itself, and may add a target.
    """
    return Log(np.zeros(1 + 2 * units + 2 * targets + 3 * edits, EVENT))


@helper
def add_event(log: Log, tick: int, event: Event, unit: int, xy: tuple[int, int]) -> None:
    entry = log.entries[log.count % len(log.entries)]
    entry["tick"] = tick
    entry["event"] = event.value
    entry["unit"] = unit
    entry["x"] = xy[0]
    entry["y"] = xy[1]
    log.count += 1
