"""The fixed-step clock, which turns frames of any length into whole ticks."""

from engine.scenario.ticks import TICKS_PER_SECOND

SLOWEST = 0.5
FASTEST = 4.0
LONGEST_FRAME_SECONDS = 0.25
"""A longer frame counts as this long, so that a stall does not end in a burst of ticks."""
_ROUNDING_TICKS = 1e-9


class Clock:
    """A frame of 0.05 s is a tick and a half, so one tick is run and the half is carried over.

    >>> clock = Clock()
    >>> clock.advance(0.05), round(clock.blend, 2)
    (1, 0.5)
    """

    def __init__(self) -> None:
        self._speed = 1.0
        self._owed_ticks = 0.0

    @property
    def speed(self) -> float:
        """How many seconds of battle pass in a real second, from 0.5 to 4."""
        return self._speed

    @speed.setter
    def speed(self, speed: float) -> None:
        if not SLOWEST <= speed <= FASTEST:
            raise ValueError(f"speed must be from {SLOWEST:g} to {FASTEST:g}, not {speed}")
        self._speed = speed

    @property
    def blend(self) -> float:
        """How far time has gone into the next tick, from 0 to 1. The view interpolates positions by it."""
        return max(0.0, self._owed_ticks)

    def advance(self, frame_seconds: float) -> int:
        """Count a frame, and return the number of ticks to run for it."""
        frame_seconds = min(max(frame_seconds, 0.0), LONGEST_FRAME_SECONDS)
        self._owed_ticks += frame_seconds * self._speed * TICKS_PER_SECOND
        ticks = int(self._owed_ticks + _ROUNDING_TICKS)
        self._owed_ticks -= ticks
        return ticks

    def reset(self) -> None:
        self._owed_ticks = 0.0
