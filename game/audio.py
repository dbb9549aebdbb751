"""Plays the synthesised sounds. With no audio device it stays silent."""

import io
import time
from collections.abc import Callable, Iterable
from typing import Any

from assets_code import sounds
from game.settings import Settings

_SOUNDS: dict[str, tuple[float, Callable[[], list[bytes]]]] = {
    "hit": (0.12, lambda: [sounds.hit_wav(variant) for variant in range(4)]),
    "crack": (0.2, lambda: [sounds.crack_wav()]),
    "collapse": (0.35, lambda: [sounds.collapse_wav()]),
    "shot": (0.2, lambda: [sounds.shot_wav(variant) for variant in range(3)]),
    "death": (0.3, lambda: [sounds.death_wav()]),
    "victory": (1.5, lambda: [sounds.victory_wav()]),
}
"""By name: the least seconds between two plays, which caps the voices, and the variants."""


class Audio:
    def __init__(self, settings: Settings, enabled: bool = True) -> None:
        self._settings = settings
        self._works = enabled
        self._sources: dict[str, list[Any]] = {}
        self._played: dict[str, float] = {}
        self._turn = 0

    def play(self, names: Iterable[str]) -> None:
        if not self._works or self._settings.muted or self._settings.volume == 0:
            return
        now = time.monotonic()
        for name in names:
            if now - self._played.get(name, -1e9) >= _SOUNDS[name][0]:
                self._played[name] = now
                try:
                    self._start(name)
                except Exception:  # Each audio back end has its own errors, and none is worth a crash.
                    self._works = False

    def _start(self, name: str) -> None:
        from pyglet import media
        from pyglet.media.codecs.wave import WaveSource

        if type(media.get_audio_driver()).__name__ in ("SilentDriver", "NoneType"):  # type: ignore[no-untyped-call]
            self._works = False
            return
        if name not in self._sources:
            waves = (WaveSource(name, io.BytesIO(wav)) for wav in _SOUNDS[name][1]())  # type: ignore[no-untyped-call]
            self._sources[name] = [media.StaticSource(wave) for wave in waves]
        self._turn += 1
        self._sources[name][self._turn % len(self._sources[name])].play().volume = self._settings.volume
