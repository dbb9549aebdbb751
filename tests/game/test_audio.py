"""The music follows its settings. The machine's audio device is replaced by pyglet's silent one."""

import time

import pytest

from game.settings import Settings


@pytest.fixture
def audio(display, monkeypatch):
    from pyglet import media
    from pyglet.media.drivers import silent

    from game import audio

    driver = silent.create_audio_driver()
    monkeypatch.setattr(media.player, "get_audio_driver", lambda: driver)
    monkeypatch.setattr(audio, "_has_device", lambda: True)
    monkeypatch.setattr(audio, "_MUSIC_DELAY_SECONDS", 0)
    yield audio
    driver.delete()


def test_the_music_loops_at_its_own_volume_and_rests_while_muted(audio):
    settings = Settings(volume=0, music_volume=0.25)
    speaker = audio.Audio(settings)
    deadline = time.monotonic() + 30
    while speaker._music_player is None and time.monotonic() < deadline:
        speaker.update_music()
        time.sleep(0.01)
    player = speaker._music_player
    for settings.muted, volume in ((False, 0.25), (True, 0), (False, 0.25)):
        speaker.update_music()
        assert (player.playing, player.volume, player.loop) == (volume > 0, volume, True)
    speaker.close()


def test_no_music_is_composed_while_it_is_turned_off(audio):
    speaker = audio.Audio(Settings(music_volume=0))
    speaker.update_music()
    assert speaker._composing is None
