"""A quiet tune in D Dorian for lute, flute and drone, synthesised as a WAV file that loops without a seam."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from assets_code.sounds import as_wav_file

SAMPLE_RATE_HZ = 22_050
BEAT_SECONDS = 0.8
BEATS_PER_BAR = 3

_Samples = NDArray[np.float64]

# Pitches are MIDI note numbers: 62 is the D above middle C.
_D_MINOR = (50, 57, 62, 65)
_C_MAJOR = (48, 55, 60, 64)
_F_MAJOR = (53, 57, 60, 65)
_G_MAJOR = (43, 55, 59, 62)
_A_MINOR = (45, 57, 60, 64)
_VERSE = (
    (_D_MINOR, ((69, 2), (74, 1))),
    (_C_MAJOR, ((72, 1.5), (69, 0.5), (67, 1))),
    (_F_MAJOR, ((69, 2), (65, 1))),
    (_G_MAJOR, ((67, 3),)),
    (_D_MINOR, ((65, 1), (67, 1), (69, 1))),
    (_C_MAJOR, ((67, 1.5), (64, 0.5), (60, 1))),
    (_A_MINOR, ((64, 2), (60, 1))),
    (_D_MINOR, ((62, 3),)),
)
"""Each bar is a chord, and the flute's notes with their lengths in beats."""
_CHORUS = (
    (_F_MAJOR, ((72, 2), (77, 1))),
    (_C_MAJOR, ((76, 1.5), (74, 0.5), (72, 1))),
    (_G_MAJOR, ((74, 2), (71, 1))),
    (_D_MINOR, ((69, 3),)),
    (_F_MAJOR, ((69, 1), (72, 1), (74, 1))),
    (_G_MAJOR, ((71, 1.5), (69, 0.5), (67, 1))),
    (_A_MINOR, ((69, 2), (64, 1))),
    (_A_MINOR, ((69, 3),)),
)
_LUTE_ALONE = tuple((chord, ()) for chord, _ in _VERSE)
BARS = (*_LUTE_ALONE, *_VERSE, *_CHORUS, *_VERSE)
_PICKING = ((0, 1.0), (1, 0.55), (2, 0.65), (3, 0.7), (2, 0.55), (1, 0.5))
"""For each half beat, the string of the chord that the lute plucks, and how hard."""
_PLUCK_SECONDS = 2.0
_ECHOES = ((0.11, 0.25), (0.23, 0.18), (0.41, 0.12), (0.67, 0.07))
"""The delay in seconds and the loudness of each echo, which put the players in a hall."""
_PEAK = 0.3


def _time_and_phase(note: int, seconds: float) -> tuple[_Samples, _Samples]:
    time = np.arange(round(seconds * SAMPLE_RATE_HZ)) / SAMPLE_RATE_HZ
    return time, 2 * np.pi * 440 * 2 ** ((note - 69) / 12) * time


def _swell(time: _Samples, attack_seconds: float, release_seconds: float) -> _Samples:
    edges = np.minimum(time / attack_seconds, 1) * np.minimum((time[-1] - time) / release_seconds, 1)
    return np.sin(edges * np.pi / 2) ** 2


def _lute(note: int) -> _Samples:
    """A plucked string, whose higher harmonics die sooner."""
    time, phase = _time_and_phase(note, _PLUCK_SECONDS)
    harmonics = [np.sin(n * phase) * np.exp(-(1.2 + 1.3 * n) * time) / n**1.3 for n in range(1, 6)]
    return _swell(time, 0.006, 0.3) * np.sum(harmonics, axis=0)


def _flute(note: int, seconds: float) -> _Samples:
    """A soft note, with a vibrato that grows while it is held."""
    time, phase = _time_and_phase(note, seconds)
    phase += 0.35 * np.minimum(time, 1) * np.sin(2 * np.pi * 5 * time)
    return _swell(time, 0.09, 0.25) * (np.sin(phase) + 0.18 * np.sin(2 * phase) + 0.06 * np.sin(3 * phase))


def _drone(note: int, seconds: float) -> _Samples:
    time, phase = _time_and_phase(note, seconds)
    return _swell(time, 0.6, 0.8) * (np.sin(phase) + 0.3 * np.sin(2.003 * phase))


def _add(loop: _Samples, beat: float, samples: _Samples) -> None:
    """Mix a note in. What rings on past the end is heard at the start, so the loop has no seam."""
    start = round(beat * BEAT_SECONDS * SAMPLE_RATE_HZ)
    fitting = min(len(samples), len(loop) - start)
    loop[start : start + fitting] += samples[:fitting]
    loop[: len(samples) - fitting] += samples[fitting:]


def music_wav() -> bytes:
    lute, flute, drone = (lru_cache(instrument) for instrument in (_lute, _flute, _drone))
    loop = np.zeros(round(len(BARS) * BEATS_PER_BAR * BEAT_SECONDS * SAMPLE_RATE_HZ))
    for bar, (chord, melody) in enumerate(BARS):
        beat = float(bar * BEATS_PER_BAR)
        _add(loop, beat, 0.2 * drone(chord[0], (BEATS_PER_BAR + 1) * BEAT_SECONDS))
        for half_beat, (string, loudness) in enumerate(_PICKING):
            _add(loop, beat + half_beat / 2, 0.6 * loudness * lute(chord[string]))
        for note, beats in melody:
            _add(loop, beat, 0.3 * flute(note, beats * BEAT_SECONDS + 0.1))
            beat += beats
    heard = loop.copy()
    for delay_seconds, loudness in _ECHOES:
        heard += loudness * np.roll(loop, round(delay_seconds * SAMPLE_RATE_HZ))
    return as_wav_file(heard, _PEAK, SAMPLE_RATE_HZ)
