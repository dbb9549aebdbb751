"""Kills, full disks, read-only homes, second copies and odd names, met in the window."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from engine.scenario import editing, load, save
from engine.siege import saves
from engine.siege.campaign import new_campaign
from engine.siege.maps import river_map
from game.sandbox.autosave import Recovery
from game.settings import HOME_VARIABLE, MIN_WINDOW_SIZE
from game.siege.saves import SiegeSaves

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs signals, limits and any name for a file")

_EDITING_GAME = """
import os, sys
from game.cli import main
from game.display import starting_opengl
with starting_opengl():
    from game.sandbox.tab import Sandbox

def advance(tab, seconds, advance=Sandbox.advance):
    if tab.session.scenario.stacking == {stacking} and not tab.session.document.undo_stack:
        tab._toggle_stacking()
        {then}
    return advance(tab, seconds)

Sandbox.advance = advance
main([sys.argv[1]])
"""


def _edit_in_a_process(path, then):
    """The real command, in which the map is edited and `then` happens within the same frame."""
    stacking = load(path).stacking
    script = _EDITING_GAME.format(stacking=stacking, then=then)
    ended = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True, timeout=600)
    return ended, editing.set_stacking(load(path), not stacking)


@contextlib.contextmanager
def _full_disk():
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (64, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def _until(condition, each=lambda: None):
    for _ in range(1500):
        each()
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("it never happened")


def _copies(home):
    return [load(path) for path in home.glob("recovery/*.toml")]


def test_ctrl_c_keeps_the_last_edit_and_the_settings(display, home, tmp_path):
    save(load("maze"), tmp_path / "a.toml")
    ended, edited = _edit_in_a_process(tmp_path / "a.toml", f"os.kill(os.getpid(), {signal.SIGINT:d})")
    assert ended.returncode == 130 and "Traceback" not in ended.stderr
    assert "the next start will offer to restore" in ended.stderr
    assert _copies(home) == [edited]
    assert json.loads((home / "settings.json").read_text())["recent_files"] == [str(tmp_path / "a.toml")]


def test_a_kill_in_mid_save_leaves_the_old_file_and_the_copy(start, home, tmp_path):
    save(load("maze"), tmp_path / "a.toml")
    wait = "advance(tab, 0); tab._autosave._recovery._writer.shutdown()"
    kill = f"os.fsync = lambda _: os.kill(os.getpid(), {signal.SIGKILL:d})"
    ended, edited = _edit_in_a_process(tmp_path / "a.toml", f"{wait}; {kill}; tab._files.save()")
    assert ended.returncode == -signal.SIGKILL
    assert load(tmp_path / "a.toml") == load("maze")
    player = start(size=MIN_WINDOW_SIZE)
    player.wait()
    player.click("Restore")
    assert player.session.scenario == edited


@pytest.mark.parametrize("ending", ["terminated", "fault", "discarded"])
def test_only_the_player_can_give_work_up(start, home, monkeypatch, ending):
    player = start(size=MIN_WINDOW_SIZE)
    player.change_the_map()
    edited = player.session.scenario
    monkeypatch.setattr(player.window, "close", lambda: None)
    if ending == "discarded":
        player.send("on_close")
        player.wait(3)
        player.click("Discard")
        assert player.window.play() == 0
    elif ending == "terminated":
        monkeypatch.setattr(player.tab, "draw", lambda: signal.raise_signal(signal.SIGTERM))
        assert player.window.play() == 143
    else:
        monkeypatch.setattr(player.tab, "draw", lambda: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            player.window.play()
    monkeypatch.delattr(player.window, "close")
    assert _copies(home) == [edited] * (ending != "discarded")
    assert not list(home.glob("recovery/*.lock"))


def test_a_running_copy_keeps_its_work_to_itself(start, home):
    other = Recovery()
    other.update(load("maze"))
    _until(other.path.exists)
    player = start(size=MIN_WINDOW_SIZE)
    player.wait()
    assert not player.dialogs.is_open
    player.change_the_map()
    player.tab.close()
    other.close(load("maze"))
    assert sorted(copy.name for copy in _copies(home)) == sorted([load("maze").name, load("l-corner").name])
    assert len(Recovery().orphaned_copies()) == 2


def test_a_damaged_copy_does_not_hide_an_older_one(start, home):
    (home / "recovery").mkdir(parents=True)
    save(load("maze"), home / "recovery" / "old.toml")
    os.utime(home / "recovery" / "old.toml", (1, 1))
    (home / "recovery" / "new.toml").write_text("format = ")
    player = start(size=MIN_WINDOW_SIZE)
    for answer in ("Restore", "Keep it", "Restore"):
        player.wait(3)
        player.click(answer)
    assert player.session.scenario == load("maze")
    assert (home / "recovery" / "new.toml").exists()


def test_a_copy_that_cannot_be_deleted_can_still_be_declined(start, home):
    (home / "recovery" / "folder.toml").mkdir(parents=True)
    player = start(size=MIN_WINDOW_SIZE)
    player.wait(3)
    player.click("Discard")
    assert not player.dialogs.is_open


def test_an_edit_just_before_leaving_the_tab_is_copied(start, home):
    player = start(size=MIN_WINDOW_SIZE)
    player.change_the_map()  # and the sandbox gets no further frame
    _until(lambda: _copies(home) == [player.session.scenario])


def test_an_unwritable_home_is_reported_and_the_work_goes_elsewhere(start, tmp_path, monkeypatch, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setenv(HOME_VARIABLE, str(tmp_path / "file" / "home"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    player = start(size=MIN_WINDOW_SIZE)
    player.change_the_map()
    _until(lambda: "save often" in player.dialogs.notice, player.wait)
    player.press("f4")
    assert player.dialogs.title == "The capture was not saved"
    player.tab.close()
    [spare] = tmp_path.glob("breachline-*.toml")
    assert load(spare) == player.session.scenario and str(spare) in caplog.text


def test_a_full_disk_spoils_no_file_and_the_copy_catches_up(start, home, tmp_path, monkeypatch):
    from game.sandbox import recording

    monkeypatch.setattr(recording, "_MAX_FRAMES", 2)
    save(load("l-corner"), tmp_path / "a.toml")
    for name in ("a.gif", "frames.csv", "frames.json"):
        (tmp_path / name).write_text("old")
    player = start(size=MIN_WINDOW_SIZE)
    player.drop(tmp_path / "a.toml")
    player.change_the_map()
    _until(lambda: _copies(home))
    before = {path: path.read_bytes() for path in tmp_path.glob("*.*")}
    with _full_disk():
        player.change_the_map((9, 8))
        _until(lambda: "save often" in player.dialogs.notice, player.wait)
        player.press("ctrl+s")
        assert player.dialogs.title == "The map was not saved"
        for keys in ("escape", "ctrl+e", "enter", "enter"):
            player.press(keys)
        _until(lambda: player.dialogs.title == "The GIF was not saved", player.wait)
        with pytest.raises(OSError, match="too large"):
            player.window.profiler.save(tmp_path / "frames", "")
    assert {path: path.read_bytes() for path in tmp_path.glob("*.*")} == before
    _until(lambda: _copies(home) == [player.session.scenario], player.wait)


NAMES_THAT_ONLY_LINUX_ALLOWS = ["two\nlines.toml", os.fsdecode(b"caf\xe9.toml")] if sys.platform == "linux" else []


@pytest.mark.parametrize("name", ["a##b %s.toml", " 城 ж.toml", *NAMES_THAT_ONLY_LINUX_ALLOWS])
def test_any_file_name_can_be_picked_and_saved_again(start, tmp_path, monkeypatch, name):
    (folder := tmp_path / "maps").mkdir()
    (folder / "loop").symlink_to("loop")
    monkeypatch.setattr(Path, "home", lambda: folder)
    save(load("maze"), folder / name)
    player = start(size=MIN_WINDOW_SIZE)
    player.press("ctrl+o")
    player.wait()
    player.click("entry 0", "Open")
    assert player.session.document.path == folder / name
    for keys in ("s", "ctrl+shift+s", "enter", "enter"):
        player.press(keys)
    assert load(folder / name) == player.session.scenario != load("maze")
    assert "\u200b" not in player.window.caption


def test_names_in_a_map_stay_text(start, tmp_path, monkeypatch):
    from imgui_bundle import imgui

    words, base = "a##b %s%n ж城", load("l-corner")
    types = base.unit_types | {words: next(iter(base.unit_types.values()))}
    waves = tuple(replace(wave, type=words) for wave in base.deployments)
    save(replace(base, name=words, description=words, unit_types=types, deployments=waves), tmp_path / "a.toml")
    player = start(tmp_path / "a.toml")
    labels = []
    for name in ("button", "menu_item", "text_unformatted"):
        control = getattr(imgui, name)
        monkeypatch.setattr(imgui, name, lambda text, *rest, show=control: labels.append(text) or show(text, *rest))
    player.click("all choices")
    shown = [label.split("##")[0].replace("\u200b", "") for label in labels if "%n" in label]
    assert len(set(shown)) >= 3 and all(words in label for label in shown)


def test_a_side_button_is_not_a_click(start):
    player = start(size=MIN_WINDOW_SIZE)
    player.drag(player.cell(8, 12), button=8)
    assert player.session.scenario == load("l-corner")


@pytest.mark.parametrize("scale", [1.25, 2])
def test_a_dense_screen_shows_the_same_picture(start, monkeypatch, scale):
    import pyglet

    def picture(player):
        player.press("space")
        player.press("r")
        return np.asarray(player.window.screenshot().resize((70, 56), reducing_gap=3), float)

    plain = picture(start(size=MIN_WINDOW_SIZE))
    screen = pyglet.display.get_display().get_default_screen()
    if screen.width < MIN_WINDOW_SIZE[0] * scale or screen.height < MIN_WINDOW_SIZE[1] * scale:
        pytest.skip("the screen is too small")
    monkeypatch.setattr(type(screen), "get_dpi", lambda _screen: round(96 * scale))
    player = start(size=MIN_WINDOW_SIZE)
    least_px = tuple(round(side * scale) for side in MIN_WINDOW_SIZE)
    assert player.window.get_framebuffer_size() == player.window._minimum_size == least_px
    assert np.abs(picture(player) - plain).mean() < 2
    player.window.set_size(least_px[0] + 30, least_px[1] + 30)
    player.wait()
    panel = player.tab.panels[1]
    stage = player.window.stage
    with stage.panel(panel.box, player.tab.camera):
        assert stage.panel_viewport_px == stage.ctx.screen._viewport
    width, height = start(size=(16_000, 16_000)).window.get_framebuffer_size()
    assert width <= screen.width and height <= screen.height


def test_two_games_of_siege_keep_both_saves_and_both_scores(tmp_path):
    one = SiegeSaves(tmp_path)
    two = SiegeSaves(tmp_path)
    easy, hard = (new_campaign(river_map(), level, 1) for level in ("easy", "hard"))
    one.save(easy)
    two.save(hard)
    assert sorted(saves.load_game(path).level for path in tmp_path.glob("siege-game*")) == ["easy", "hard"]
    assert "siege-game-other-1.json" in two.warnings[0]
    one.save(replace(easy, ending="won", score=5))
    assert SiegeSaves(tmp_path).campaign == hard
    two.save(replace(hard, ending="won", score=7))
    assert (SiegeSaves(tmp_path).campaign, SiegeSaves(tmp_path).best_scores) == (None, {"own easy": 5, "own hard": 7})


def test_siege_is_saved_once_the_disk_has_room_again(tmp_path):
    files = SiegeSaves(tmp_path)
    game = new_campaign(river_map(), "easy", 1)
    with _full_disk():
        files.save(game)
    assert "not saved" in files.warnings.pop()
    files.save(game)
    assert (SiegeSaves(tmp_path).campaign, files.warnings) == (game, [])
