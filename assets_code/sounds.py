"""Soft sound effects, synthesised as 16-bit mono WAV files in memory."""

import io
import wave
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

SAMPLE_RATE_HZ = 44_100

_Samples = NDArray[np.float64]


def _envelope(seconds: float) -> _Samples:
    """A quick swell and a long decay, both ending at zero, since any step is heard as a click."""
    time = np.arange(round(seconds * SAMPLE_RATE_HZ)) / SAMPLE_RATE_HZ
    edges = np.minimum(time / 0.005, 1) * np.minimum((time[-1] - time) / 0.02, 1)
    return np.sin(edges * np.pi / 2) ** 2 * np.exp(-5 * time / seconds)


def _tone(start_hz: float, end_hz: float, seconds: float) -> _Samples:
    envelope = _envelope(seconds)
    phase = 2 * np.pi * np.cumsum(np.geomspace(start_hz, end_hz, len(envelope))) / SAMPLE_RATE_HZ
    return envelope * (np.sin(phase) + 0.25 * envelope * np.sin(2 * phase))


def _noise(cutoff_hz: float, seconds: float, seed: int) -> _Samples:
    """A burst of noise with the hiss above `cutoff_hz` taken out."""
    envelope = _envelope(seconds)
    spectrum = np.fft.rfft(np.random.default_rng(seed).uniform(-1, 1, len(envelope)))
    hertz = np.fft.rfftfreq(len(envelope), 1 / SAMPLE_RATE_HZ)
    noise = np.fft.irfft(spectrum / (1 + (hertz / cutoff_hz) ** 4), len(envelope))
    return envelope * noise / np.abs(noise).max()


def _brass(hz: float, seconds: float) -> _Samples:
    """A held note of a horn. It is scooped up to its pitch, and grows brighter as it grows louder."""
    time = np.arange(round(seconds * SAMPLE_RATE_HZ)) / SAMPLE_RATE_HZ
    edges = np.minimum(time / 0.05, 1) * np.minimum((time[-1] - time) / (0.4 * seconds), 1)
    envelope = np.sin(edges * np.pi / 2) ** 2
    pitch = hz * (1 - 0.05 * np.exp(-time / 0.04) + 0.004 * np.sin(2 * np.pi * 5.5 * time))
    phase = 2 * np.pi * np.cumsum(pitch) / SAMPLE_RATE_HZ
    return np.sum([envelope ** (1 + n / 3) * np.sin(n * phase) / n**1.2 for n in range(1, 7)], axis=0)


def _wav(peak: float, *parts: tuple[float, _Samples]) -> bytes:
    """Mix parts, each with its start in seconds. A low `peak` leaves room for many sounds at once."""
    placed = [(round(start * SAMPLE_RATE_HZ), samples) for start, samples in parts]
    mixed = np.zeros(max(start + len(samples) for start, samples in placed))
    for start, samples in placed:
        mixed[start : start + len(samples)] += samples
    return as_wav_file(mixed, peak, SAMPLE_RATE_HZ)


def as_wav_file(samples: _Samples, peak: float, sample_rate_hz: int) -> bytes:
    """The samples as a WAV file, scaled so that the loudest is `peak`."""
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setnchannels(1)
        file.setsampwidth(2)
        file.setframerate(sample_rate_hz)
        file.writeframes((samples * (peak * 32767 / np.abs(samples).max())).round().astype(np.int16).tobytes())
    return buffer.getvalue()


@lru_cache(maxsize=8)
def hit_wav(variant: int = 0) -> bytes:
    """A short knock. Four variants differ in pitch, so that a siege does not drone."""
    pitch = (1.0, 1.12, 0.89, 1.26)[variant % 4]
    return _wav(0.3, (0, _tone(330 * pitch, 170 * pitch, 0.12)), (0, 0.5 * _noise(1800, 0.05, variant % 4)))


@lru_cache(maxsize=1)
def crack_wav() -> bytes:
    """Three dry snaps, for a new damage stage."""
    snaps = [(0.045 * i, 0.8**i * _noise(3000 - 600 * i, 0.08, i)) for i in range(3)]
    return _wav(0.36, *snaps, (0, 0.4 * _tone(520, 240, 0.18)))


@lru_cache(maxsize=1)
def collapse_wav() -> bytes:
    """A thud and a rumble, with chunks landing after it."""
    chunks = [
        (0.1 + 0.075 * i, 0.35 * 0.82**i * _tone(hz, hz * 0.7, 0.1))
        for i, hz in enumerate((310, 420, 260, 370, 290, 450))
    ]
    return _wav(0.5, (0, _tone(140, 55, 0.5)), (0, _noise(520, 0.9, 7)), (0.02, 0.35 * _noise(1800, 0.35, 8)), *chunks)


@lru_cache(maxsize=4)
def shot_wav(variant: int = 0) -> bytes:
    """A muffled boom, in three pitches."""
    pitch = (1.0, 0.9, 1.1)[variant % 3]
    return _wav(0.26, (0, _tone(170 * pitch, 60 * pitch, 0.26)), (0, 0.7 * _noise(700, 0.18, variant % 3)))


@lru_cache(maxsize=4)
def bow_wav(variant: int = 0) -> bytes:
    """A twang and a swish, in three pitches."""
    pitch = (1.0, 1.12, 0.9)[variant % 3]
    return _wav(0.22, (0, _tone(420 * pitch, 300 * pitch, 0.16)), (0.02, 0.5 * _noise(3200, 0.2, variant % 3)))


@lru_cache(maxsize=1)
def catapult_wav() -> bytes:
    """A rising creak, and the arm striking its crossbar."""
    return _wav(0.32, (0, 0.35 * _tone(110, 240, 0.16)), (0.1, _tone(150, 80, 0.2)), (0.1, 0.6 * _noise(900, 0.1, 4)))


@lru_cache(maxsize=1)
def pick_wav() -> bytes:
    """Steel ringing on stone."""
    return _wav(0.22, (0, _tone(1480, 1400, 0.16)), (0, 0.5 * _tone(2210, 2150, 0.09)), (0, _noise(1500, 0.05, 5)))


@lru_cache(maxsize=1)
def blast_wav() -> bytes:
    """A shell's burst: deeper and longer than a shot."""
    return _wav(0.36, (0, _tone(110, 40, 0.45)), (0, _noise(420, 0.6, 6)), (0, 0.4 * _noise(2200, 0.12, 9)))


@lru_cache(maxsize=1)
def death_wav() -> bytes:
    """Two falling notes."""
    return _wav(0.24, (0, _tone(620, 480, 0.14)), (0.1, _tone(440, 220, 0.3)))


@lru_cache(maxsize=1)
def victory_wav() -> bytes:
    """A rising major arpeggio that ends on its chord."""
    notes_hz = (392.0, 523.25, 659.26, 783.99)
    run = [(0.12 * i, _tone(hz, hz, 0.5)) for i, hz in enumerate(notes_hz)]
    chord = [(0.54, 0.5 * _tone(hz, hz, 1.3)) for hz in (*notes_hz[1:], 1046.5)]
    return _wav(0.45, *run, *chord)


@lru_cache(maxsize=1)
def horn_wav() -> bytes:
    """A war horn: a short low note and a long one a fifth above."""
    return _wav(0.4, (0, _brass(110, 0.5)), (0.4, _brass(164.81, 1.4)), (0.4, 0.4 * _brass(82.41, 1.4)))


@lru_cache(maxsize=1)
def alarm_wav() -> bytes:
    """A bell struck quickly, on two clashing notes."""
    strokes = [(0.16 * i, _tone(hz, hz, 0.45)) for i, hz in enumerate((988, 698, 988, 698))]
    return _wav(0.5, *strokes)


@lru_cache(maxsize=1)
def slam_wav() -> bytes:
    """A blow that shakes the ground: a crack, a deep thud and a long rumble."""
    return _wav(0.55, (0, 1.3 * _tone(120, 32, 0.8)), (0, _noise(260, 1.0, 11)), (0, 0.5 * _noise(2000, 0.1, 12)))


@lru_cache(maxsize=1)
def rally_wav() -> bytes:
    """A bugle's call of three rising notes."""
    return _wav(0.36, (0, _brass(392, 0.16)), (0.13, _brass(523.25, 0.16)), (0.26, _brass(659.26, 0.55)))


@lru_cache(maxsize=1)
def volley_wav() -> bytes:
    """Many bows, the rush of their arrows, and the thuds as they land."""
    bows = [(0.03 * i, 0.5 * _tone(380 + 35 * i, 290, 0.15)) for i in range(4)]
    rush = [(0.08 * i, 0.3 * _noise(2600 - 200 * i, 0.4, 20 + i)) for i in range(6)]
    thuds = [(0.5 + 0.055 * i, 0.6 * _tone(200 + 37 * (i % 3), 110, 0.08)) for i in range(8)]
    return _wav(0.36, *bows, *rush, *thuds)


@lru_cache(maxsize=1)
def coin_wav() -> bytes:
    """Two bright notes."""
    return _wav(0.22, (0, _tone(1318.5, 1318.5, 0.12)), (0.07, _tone(1760, 1760, 0.4)))


@lru_cache(maxsize=1)
def fanfare_wav() -> bytes:
    """Horns and drums, for a whole game won: a triplet and a rise to a held chord."""
    call = [(0.13 * i, _brass(392, 0.13)) for i in range(3)]
    rise = [(0.39, _brass(523.25, 0.3)), (0.69, _brass(466.16, 0.15)), (0.84, _brass(587.33, 0.15))]
    chord = [(0.99, 0.6 * _brass(hz, 0.98)) for hz in (261.63, 392, 523.25, 659.26)]
    drums = [(start, 1.5 * _tone(130, 60, 0.4)) for start in (0.39, 0.99)]
    return _wav(0.5, *call, *rise, *chord, *drums)


@lru_cache(maxsize=1)
def defeat_wav() -> bytes:
    """Horns that fall to a minor chord, over one drum."""
    fall = [(0.3 * i, _brass(hz, 0.36)) for i, hz in enumerate((293.66, 261.63, 233.08))]
    chord = [(0.9, 0.6 * _brass(hz, 1.05)) for hz in (110, 174.61, 220, 146.83)]
    return _wav(0.45, *fall, *chord, (0.9, 2 * _tone(90, 40, 0.9)))
