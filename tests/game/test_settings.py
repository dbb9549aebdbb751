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
