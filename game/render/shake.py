"""Shakes a view after a heavy blow."""

import math

_MAX_OFFSET_POINTS = 9.0
_CALMING_PER_SECOND = 2.0
_COLLAPSE_STRENGTH = 0.6
_COLLAPSE_STRENGTH_PER_CELL = 0.12
_MIN_SECONDS_BETWEEN_COLLAPSES = 1.5
"""Without a rest, a great battle would never be still."""
_RADIANS_PER_SECOND = (71.0, 53.0)
"""Across and down. They have no common beat, so the motion does not look like a swing."""


class Shake:
    """A trembling that dies away within half a second."""

    def __init__(self) -> None:
        self._strength = 0.0
        self._seconds = 0.0
        self._collapse_seconds = -math.inf

    def add(self, strength: float) -> None:
        """Shake with a strength from 0 to 1. Blows do not add up, so a run of them is no wilder than the hardest."""
        self._strength = max(self._strength, min(strength, 1.0))

    def add_collapse(self, size_cells: int) -> None:
        """Shake for the fall of a wall or a building, unless another has only just done so."""
        if self._seconds - self._collapse_seconds >= _MIN_SECONDS_BETWEEN_COLLAPSES:
            self._collapse_seconds = self._seconds
            self.add(_COLLAPSE_STRENGTH + _COLLAPSE_STRENGTH_PER_CELL * size_cells)

    def advance(self, seconds: float) -> None:
        """Let time pass. A pause ends the shaking, which would otherwise leave the view askew."""
        self._seconds += seconds
        self._strength = max(self._strength - _CALMING_PER_SECOND * seconds, 0.0) if seconds > 0 else 0.0

    def offset_px(self, pixels_per_point: float) -> tuple[int, int]:
        """Return how far right and down the picture is moved now."""
        reach_px = _MAX_OFFSET_POINTS * pixels_per_point * self._strength**2
        right, down = (round(reach_px * math.sin(rate * self._seconds)) for rate in _RADIANS_PER_SECOND)
        return right, down
