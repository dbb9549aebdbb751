import json
from pathlib import Path

import pytest

from game.settings import Settings, load_settings, save_settings


def test_settings_come_back_as_they_were_saved():
    settings = Settings(width=900, muted=True)
    for name in ("a", "é", "a"):
        settings.remember_file(Path(name))
    save_settings(settings)
    assert load_settings() == Settings(width=900, muted=True, recent_files=["a", "é"])


@pytest.mark.parametrize(
    "content", [b"", b"{", b"\xff\xfe", b'{"volume": 7}', b"[]", b"\0" * 99, b'{"recent_files": [3]}']
)
def test_unreadable_settings_give_the_defaults(home, content):
    home.mkdir()
    (home / "settings.json").write_bytes(content)
    assert load_settings() == Settings()


def test_one_wrong_value_costs_only_itself_and_the_old_file_is_kept(home, caplog):
    home.mkdir()
    (home / "settings.json").write_text(typed := '{"volume": 7, "width": 900, "of_a_later_version": 1}')
    settings = load_settings()
    assert settings == Settings(width=900) and "volume" in caplog.text
    save_settings(settings)
    assert (home / "settings.damaged.json").read_text() == typed
    assert json.loads((home / "settings.json").read_text())["of_a_later_version"] == 1


def test_a_file_of_version_1_0_keeps_its_values_and_gains_music_and_shaking(home):
    home.mkdir()
    old = (Path(__file__).parents[1] / "fixtures/1.0/settings.json").read_text()
    (home / "settings.json").write_text(old)
    settings = load_settings()
    assert settings.music_volume > 0 and settings.screen_shake
    settings.music_volume, settings.screen_shake = 0.1, False
    save_settings(settings)
    saved = json.loads((home / "settings.json").read_text())
    assert saved.items() >= (json.loads(old) | {"music_volume": 0.1, "screen_shake": False}).items()


def test_a_file_name_that_is_not_text_does_not_stop_the_saving():
    settings = Settings(width=900)
    settings.remember_file(Path("caf\udce9.toml"))
    save_settings(settings)
    assert load_settings() == Settings(width=900)


def test_two_windows_keep_each_others_recent_files():
    windows = load_settings(), load_settings()
    for settings, name in zip(windows, "ab", strict=True):
        settings.remember_file(Path(name))
        save_settings(settings)
    assert load_settings().recent_files == ["b", "a"]


def test_a_home_that_cannot_be_written_gets_a_message(home, caplog):
    home.write_text("in the way")
    save_settings(load_settings())
    assert "the settings were not saved" in caplog.text
