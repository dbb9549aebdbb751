import gc

import launcher
import pytest

from game.display import NoOpenGL


@pytest.fixture
def alerts(monkeypatch):
    shown = []
    monkeypatch.setattr(launcher, "alert", shown.append)
    monkeypatch.setattr(launcher, "has_terminal", lambda: False)
    yield shown
    gc.unfreeze()


@pytest.mark.parametrize("terminal", [False, True])
def test_missing_opengl_gets_a_dialog_only_without_a_terminal(alerts, monkeypatch, terminal):
    def refuse(*_arguments, **_options):
        raise NoOpenGL("no OpenGL 3.3")

    monkeypatch.setattr("game.cli.start.play_in_window", refuse)
    monkeypatch.setattr("game.cli.start.has_display", lambda: True)
    monkeypatch.setattr(launcher, "has_terminal", lambda: terminal)
    with pytest.raises(SystemExit, match="1"):
        launcher.launch([])
    assert alerts == ([] if terminal else ["no OpenGL 3.3"])


def test_a_bad_file_opened_with_the_executable_gets_a_dialog(alerts, tmp_path):
    (tmp_path / "bad.toml").write_text("not toml")
    with pytest.raises(SystemExit, match="2"):
        launcher.launch([str(tmp_path / "bad.toml")])
    assert len(alerts) == 1 and "bad.toml" in alerts[0]


def test_a_script_is_never_held_up_by_a_dialog(alerts):
    with pytest.raises(SystemExit, match="2"):
        launcher.launch(["run", "missing.toml"])
    assert alerts == []
