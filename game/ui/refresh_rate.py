"""Decides how often the interface is rebuilt: in every frame while there is input, and less often otherwise."""

from typing import Any

import arcade
from imgui_bundle import imgui

_IDLE_INTERVAL_SECONDS = 1 / 20 - 1e-3
"""Without input, the interface is rebuilt 20 times a second. The millisecond less allows for uneven frames."""
_ACTIVE_SECONDS = 1.0
"""The interface counts as in use for this long after any input."""
_INPUT_EVENTS = (
    *("on_mouse_motion", "on_mouse_drag", "on_mouse_press", "on_mouse_release", "on_mouse_scroll"),
    *("on_key_press", "on_key_release", "on_text", "on_file_drop"),
)


class RefreshLimiter:
    """Listens to the window's input, and says in which frames the interface must be rebuilt."""

    def __init__(self, window: arcade.Window) -> None:
        self._seconds_since_input = _ACTIVE_SECONDS
        self._seconds_since_build = _IDLE_INTERVAL_SECONDS
        self._stale = False
        window.push_handlers(
            **dict.fromkeys(_INPUT_EVENTS, self._on_input), on_resize=self._invalidate, on_expose=self._invalidate
        )

    def _on_input(self, *_event: Any) -> None:
        self._seconds_since_input = 0.0

    def _invalidate(self, *_event: Any) -> None:
        self._stale = True

    def due(self, seconds: float, urgent: bool) -> float | None:
        """Count a frame. If the interface should be rebuilt in it, return the time since it last was, or else None."""
        self._seconds_since_input += seconds
        self._seconds_since_build += seconds
        in_use = self._seconds_since_input < _ACTIVE_SECONDS or imgui.is_any_mouse_down()
        if not (urgent or in_use or self._stale or seconds == 0 or self._seconds_since_build >= _IDLE_INTERVAL_SECONDS):
            return None
        elapsed = self._seconds_since_build
        self._seconds_since_build = 0.0
        self._stale = False
        return elapsed
