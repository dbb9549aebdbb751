"""The event log: what happened, in order."""

import enum
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine.kernels import Bundle, helper


class Event(enum.IntEnum):
    """The values are part of the state hash."""

    LANDED = 0
    EDITED = 1
    WALL_STRUCK = 2
    """Logged for the first blow only, as is BUILDING_STRUCK."""
    WALL_FELL = 3
    BUILDING_STRUCK = 4
    BUILDING_FELL = 5
    DIED = 6


EVENT = np.dtype([("tick", "<i4"), ("event", "<i4"), ("unit", "<i4"), ("x", "<i4"), ("y", "<i4")])
"""`unit` is the one that landed, struck or died, else NONE. `x, y` is its cell, or the target's top-left cell."""
Events: TypeAlias = Annotated[NDArray[np.void], EVENT, 1]


class Log(Bundle):
    entries: Events
    count: int = 0


def new_log(units: int, targets: int, edits: int) -> Log:
    """Room for all that can happen: two events a unit and a target, and each edit may raise a new target."""
    return Log(np.zeros(2 * units + 2 * targets + 3 * edits, EVENT))


@helper
def add_event(log: Log, tick: int, event: Event, unit: int, place: tuple[int, int]) -> None:
    entry = log.entries[log.count]
    entry["tick"] = tick
    entry["event"] = event.value
    entry["unit"] = unit
    entry["x"] = place[0]
    entry["y"] = place[1]
    log.count += 1
