"""The sounds are valid WAV files that neither clip nor click."""

import io
import wave

import numpy as np
import pytest

from assets_code import music, sounds


@pytest.mark.parametrize(
    "make", [make for name, make in vars(sounds).items() if name.endswith("_wav") and name != "_wav"]
)
def test_a_sound_is_audible_and_gentle(make):
    with wave.open(io.BytesIO(make())) as file:
        assert (file.getnchannels(), file.getsampwidth(), file.getframerate()) == (1, 2, sounds.SAMPLE_RATE_HZ)
        samples = np.frombuffer(file.readframes(file.getnframes()), np.int16) / 32768
    assert 0.1 < len(samples) / sounds.SAMPLE_RATE_HZ < 2
    assert 0.2 < abs(samples).max() < 0.6
    assert abs(samples[:5]).max() < 0.002 and abs(samples[-5:]).max() < 0.002
    assert abs(np.diff(samples)).max() < 0.15


def test_hits_vary():
    assert len({sounds.hit_wav(variant) for variant in range(4)}) == 4


def test_the_music_is_quiet_and_in_tune_and_loops_without_a_click():
    with wave.open(io.BytesIO(music.music_wav())) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), np.int16) / 32768
        rate_hz = file.getframerate()
    assert len(samples) > 60 * rate_hz
    assert 0.02 < samples.std() < 0.1 and abs(samples).max() < 0.35
    assert abs(samples[0] - samples[-1]) < np.percentile(abs(np.diff(samples)), 99)
    power = abs(np.fft.rfft(samples)[1:]) ** 2
    semitones_above_c = np.round(12 * np.log2(np.fft.rfftfreq(len(samples), 1 / rate_hz)[1:] / 261.63)) % 12
    assert power[np.isin(semitones_above_c, (0, 2, 4, 5, 7, 9, 11))].sum() > 0.98 * power.sum()
