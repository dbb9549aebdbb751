"""Plays the synthesised sounds. With no audio device it stays silent."""

import io
import math
import time
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from assets_code import sounds
from game.settings import Settings


class _Sound(NamedTuple):
    min_interval_seconds: float
    """A sound is not played again sooner than this, which limits how many play at once."""
    make_variants: Callable[[], list[bytes]]


_SOUNDS = {
    "hit": _Sound(0.12, lambda: [sounds.hit_wav(variant) for variant in range(4)]),
    "crack": _Sound(0.2, lambda: [sounds.crack_wav()]),
    "collapse": _Sound(0.35, lambda: [sounds.collapse_wav()]),
    "shot": _Sound(0.2, lambda: [sounds.shot_wav(variant) for variant in range(3)]),
    "bow": _Sound(0.15, lambda: [sounds.bow_wav(variant) for variant in range(3)]),
    "catapult": _Sound(0.4, lambda: [sounds.catapult_wav()]),
    "pick": _Sound(0.2, lambda: [sounds.pick_wav()]),
    "blast": _Sound(0.4, lambda: [sounds.blast_wav()]),
    "death": _Sound(0.3, lambda: [sounds.death_wav()]),
    "victory": _Sound(1.5, lambda: [sounds.victory_wav()]),
    "horn": _Sound(1.8, lambda: [sounds.horn_wav()]),
    "alarm": _Sound(2.5, lambda: [sounds.alarm_wav()]),
    "slam": _Sound(0.4, lambda: [sounds.slam_wav()]),
    "rally": _Sound(0.8, lambda: [sounds.rally_wav()]),
    "volley": _Sound(0.6, lambda: [sounds.volley_wav()]),
    "coin": _Sound(0.1, lambda: [sounds.coin_wav()]),
    "fanfare": _Sound(2.0, lambda: [sounds.fanfare_wav()]),
    "defeat": _Sound(2.0, lambda: [sounds.defeat_wav()]),
}


class Audio:
    """Plays sounds by name. Each is synthesised when it is first needed, and its variants are played in turn."""

    def __init__(self, settings: Settings, enabled: bool = True) -> None:
        self._settings = settings
        self._enabled = enabled
        self._sources: dict[str, list[Any]] = {}
        self._last_played: dict[str, float] = {}
        self._play_count = 0

    def play(self, names: Iterable[str]) -> None:
        """Play each of these sounds, unless it was played a moment ago."""
        if not self._enabled or self._settings.muted or self._settings.volume == 0:
            return
        now = time.monotonic()
        for name in names:
            if now - self._last_played.get(name, -math.inf) >= _SOUNDS[name].min_interval_seconds:
                self._last_played[name] = now
                try:
                    self._start(name)
                except Exception:  # Each audio back end has its own errors, and none is worth a crash.
                    self._enabled = False

    def _start(self, name: str) -> None:
        from pyglet import media
        from pyglet.media.codecs.wave import WaveSource

        if type(media.get_audio_driver()).__name__ in ("SilentDriver", "NoneType"):  # type: ignore[no-untyped-call]
            self._enabled = False
            return
        if name not in self._sources:
            variants = _SOUNDS[name].make_variants()
            waves = (WaveSource(name, io.BytesIO(wav)) for wav in variants)  # type: ignore[no-untyped-call]
            self._sources[name] = [media.StaticSource(wave) for wave in waves]
        self._play_count += 1
        sources = self._sources[name]
        player = sources[self._play_count % len(sources)].play()
        player.volume = self._settings.volume
