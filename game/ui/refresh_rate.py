"""How often the interface is built: in every frame while it is being used, and less often while it is only watched."""

from typing import Any

import arcade
from imgui_bundle import imgui

_WATCHED_SECONDS = 1 / 20 - 1e-3
_ALERT_SECONDS = 1.0
_INPUT = (
    *("on_mouse_motion", "on_mouse_drag", "on_mouse_press", "on_mouse_release", "on_mouse_scroll"),
    *("on_key_press", "on_key_release", "on_text", "on_file_drop"),
)


class Pace:
    def __init__(self, window: arcade.Window) -> None:
        self._calm_seconds = _ALERT_SECONDS
        self._owed_seconds = _WATCHED_SECONDS
        self._stale = False
        window.push_handlers(**dict.fromkeys(_INPUT, self._stir), on_resize=self._refresh, on_expose=self._refresh)

    def _stir(self, *_event: Any) -> None:
        self._calm_seconds = 0.0

    def _refresh(self, *_event: Any) -> None:
        self._stale = True

    def due(self, seconds: float, urgent: bool) -> float | None:
        """Count a frame. If the interface is to be built in it, returns the time since it last was."""
        self._calm_seconds += seconds
        self._owed_seconds += seconds
        in_use = self._calm_seconds < _ALERT_SECONDS or imgui.is_any_mouse_down()
        if not (urgent or in_use or self._stale or seconds == 0 or self._owed_seconds >= _WATCHED_SECONDS):
            return None
        owed = self._owed_seconds
        self._owed_seconds = 0.0
        self._stale = False
        return owed
