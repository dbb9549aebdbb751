"""Plays the synthesised sounds and music. With no audio device it stays silent."""

import contextlib
import io
import math
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

from pyglet import media
from pyglet.media.codecs.wave import WaveSource

from assets_code import music, sounds
from game.settings import Settings

_MUSIC_DELAY_SECONDS = 1.5
"""The music is composed on a thread, and only after this long, so that it does not slow the start."""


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


def _has_device() -> bool:
    return type(media.get_audio_driver()).__name__ not in ("SilentDriver", "NoneType")  # type: ignore[no-untyped-call]


def _source(name: str, wav: bytes) -> media.StaticSource:
    return media.StaticSource(WaveSource(name, io.BytesIO(wav)))  # type: ignore[no-untyped-call]


class Audio:
    """Plays sounds by name. Each is synthesised when it is first needed, and its variants are played in turn."""

    def __init__(self, settings: Settings, enabled: bool = True) -> None:
        self._settings = settings
        self._enabled = enabled
        self._sources: dict[str, list[Any]] = {}
        self._last_played: dict[str, float] = {}
        self._play_count = 0
        self._music_due = math.inf
        self._composing: Future[bytes] | None = None
        self._music_player: Any = None

    def play(self, names: Iterable[str]) -> None:
        """Play each of these sounds, unless it was played a moment ago."""
        if not self._enabled or self._settings.muted or self._settings.volume == 0:
            return
        now = time.monotonic()
        for name in names:
            if now - self._last_played.get(name, -math.inf) >= _SOUNDS[name].min_interval_seconds:
                self._last_played[name] = now
                with self._falling_silent_on_error():
                    self._start(name)

    def update_music(self) -> None:
        """Start, stop or turn down the music to suit the settings. Call this in every frame."""
        volume = 0.0 if self._settings.muted else self._settings.music_volume
        if not self._enabled or (volume == 0 and self._music_player is None):
            return
        with self._falling_silent_on_error():
            if self._music_player is None:
                self._prepare_music()
            elif volume != self._music_player.volume or self._music_player.playing != (volume > 0):
                self._music_player.volume = volume
                if volume > 0:
                    self._music_player.play()
                else:
                    self._music_player.pause()

    def close(self) -> None:
        with self._falling_silent_on_error():
            if self._music_player is not None:
                self._music_player.delete()
        self._enabled = False

    @contextlib.contextmanager
    def _falling_silent_on_error(self) -> Iterator[None]:
        try:
            yield
        except Exception:  # Each audio back end has its own errors, and none is worth a crash.
            self._enabled = False

    def _prepare_music(self) -> None:
        now = time.monotonic()
        self._music_due = min(self._music_due, now + _MUSIC_DELAY_SECONDS)
        if now < self._music_due:
            return
        if not _has_device():
            self._enabled = False
        elif self._composing is None:
            composer = ThreadPoolExecutor(1, "music")
            self._composing = composer.submit(music.music_wav)
            composer.shutdown(wait=False)
        elif self._composing.done():
            player = media.Player()
            player.loop = True
            player.queue(_source("music", self._composing.result()))
            self._music_player = player

    def _start(self, name: str) -> None:
        if not _has_device():
            self._enabled = False
            return
        if name not in self._sources:
            self._sources[name] = [_source(name, wav) for wav in _SOUNDS[name].make_variants()]
        self._play_count += 1
        sources = self._sources[name]
        player = sources[self._play_count % len(sources)].play()
        player.volume = self._settings.volume
