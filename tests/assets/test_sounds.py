"""The sounds are valid WAV files that neither clip nor click."""

import io
import wave

import numpy as np
import pytest

from assets_code import sounds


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
