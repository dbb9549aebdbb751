"""The ways of Windows and macOS, each imposed on the real window."""

import ctypes
import subprocess
import sys
from pathlib import PureWindowsPath
from types import SimpleNamespace

import pytest

from engine.scenario import load, save
from game import operating_systems
from game.settings import MIN_WINDOW_SIZE
from tests.support import windows_files


@pytest.fixture
def mac(monkeypatch):
    """macOS, with a stand-in for the menu that pyglet makes. Gives the menu's actions."""
    actions = ["hide:", None, "terminate:"]
    menu = SimpleNamespace(
        indexOfItemWithTarget_andAction_=lambda _target, action: actions.index(action) if action in actions else -1,
        itemAtIndex_=lambda place: SimpleNamespace(setAction_=lambda action: actions.__setitem__(place, action)),
    )
    bar = SimpleNamespace(itemAtIndex_=lambda _place: SimpleNamespace(submenu=lambda: menu))
    application = SimpleNamespace(sharedApplication=lambda: SimpleNamespace(mainMenu=lambda: bar))
    cocoa = SimpleNamespace(ObjCClass={"NSApplication": application}.get, get_selector=str)
    monkeypatch.setitem(sys.modules, "pyglet.libs.darwin.cocoapy", cocoa)
    monkeypatch.setattr(operating_systems, "SYSTEM", "darwin")
    return actions


def press_with_cmd(player, *names):
    """macOS sends no release for a key while Cmd is down."""
    from pyglet.window import key

    player.send("on_key_press", key.LCOMMAND, key.MOD_COMMAND)
    for name in names:
        player.send("on_key_press", getattr(key, name), key.MOD_COMMAND)
        player.wait(60)
    player.send("on_key_release", key.LCOMMAND, 0)
    player.wait()


def play_with(player, monkeypatch, *steps):
    """Run the game's own loop, and take one step after each frame. Returns the exit status."""
    window = player.window
    remaining = list(steps)
    frame = window.frame

    def frame_and_step(*arguments):
        frame(*arguments)
        remaining.pop(0)() if remaining else setattr(window, "_quitting", True)

    with monkeypatch.context() as patch:
        patch.setattr(window, "frame", frame_and_step)
        patch.setattr(window, "close", lambda: None)
        return window.play()


def test_cmd_z_undoes_one_wall_and_cmd_s_saves_the_rest(start, mac, tmp_path):
    save(load("blank"), tmp_path / "a.toml")
    player = start(size=MIN_WINDOW_SIZE)
    player.drop(tmp_path / "a.toml")
    player.press("3")
    for x in range(5):
        player.drag(player.cell(3 + 2 * x, 5))
    press_with_cmd(player, "Z")
    press_with_cmd(player, "S")
    assert sum(letter != "." for letter in load(tmp_path / "a.toml").rows[5]) == 4


def test_a_key_that_was_down_before_cmd_does_not_stay_down(start, mac):
    from imgui_bundle import imgui
    from pyglet.window import key

    player = start(size=MIN_WINDOW_SIZE)
    player.send("on_key_press", key.RIGHT, 0)
    player.wait()
    press_with_cmd(player)
    assert not imgui.is_key_down(imgui.Key.right_arrow)


def test_a_mac_is_told_of_cmd_and_never_of_ctrl(start, mac, monkeypatch):
    from imgui_bundle import imgui

    from game.ui import widgets

    player = start()
    shown = []

    def recorded(control):
        def record(*arguments, **options):
            shown.append(str(arguments))
            return control(*arguments, **options)

        return record

    for module, name in ((widgets, "text"), (widgets, "button"), (imgui, "menu_item")):
        monkeypatch.setattr(module, name, recorded(getattr(module, name)))
    player.press("f1")
    player.click("Close", "file")
    for keys in ("Cmd+Shift+Z", "Cmd+O', False"):
        assert any(keys in words for words in shown), keys
    assert any("Undo (Cmd+Z)" in words for words in shown)
    assert not any("Ctrl" in words for words in shown)


def test_cmd_q_asks_about_unsaved_work(start, mac, monkeypatch):
    player = start(size=MIN_WINDOW_SIZE)
    asked = []
    player.change_the_map()

    def choose_quit():
        {"performClose:": lambda: player.send("on_close"), "terminate:": lambda: sys.exit("ended at once")}[mac[2]]()

    play_with(player, monkeypatch, choose_quit, lambda: asked.append(player.dialogs.is_open))
    assert asked == [True]


def test_frames_come_from_pyglets_loop_which_is_never_polled(start, monkeypatch):
    import pyglet

    player = start(size=MIN_WINDOW_SIZE)
    running = []
    monkeypatch.setattr(player.window, "dispatch_events", lambda: pytest.fail("the window polled for events"))
    assert play_with(player, monkeypatch, lambda: running.append(pyglet.app.event_loop.is_running)) == 0
    assert running == [True] and pyglet.options.osx_alt_loop


def test_the_clock_that_frees_a_sounds_voice_is_ticked_and_arcades_timer_is_not(start, monkeypatch):
    import time

    import pyglet

    player = start(size=MIN_WINDOW_SIZE)
    freed = []
    updates = []
    player.window.push_handlers(on_update=updates.append)

    def end_a_sound():
        pyglet.clock.schedule_once(freed.append, 0)  # as pyglet's XAudio2 driver does

    play_with(player, monkeypatch, end_a_sound, lambda: time.sleep(0.05), lambda: None)
    assert (len(freed), updates) == (1, [])


def test_the_window_is_drawn_before_each_flip_while_it_is_resized(start, monkeypatch):
    import pyglet

    player = start(size=MIN_WINDOW_SIZE)
    calls = []
    window = player.window
    loop = pyglet.app.event_loop
    for name in ("redraw", "flip"):
        call = getattr(window, name)
        monkeypatch.setattr(window, name, lambda *given, name=name, call=call: calls.append(name) or call(*given))
    monkeypatch.setattr(pyglet.app.platform_event_loop, "set_timer", lambda *_: None)
    step = pyglet.app.platform_event_loop.step

    def drag_the_border(timeout):
        """Windows keeps the loop inside one step for the whole drag, and pyglet then draws from a timer."""
        loop.enter_blocking()
        for _ in range(3):
            loop._blocking_timer()
        loop.exit_blocking()
        return step(timeout)

    monkeypatch.setattr(pyglet.app.platform_event_loop, "step", drag_the_border)
    play_with(player, monkeypatch, *[lambda: None] * 4)
    assert calls == ["redraw", "flip"] * 5


@pytest.mark.parametrize("vsync", [True, False])
def test_on_windows_the_vsync_switch_waits_for_the_compositor(start, monkeypatch, vsync):
    player = start(size=MIN_WINDOW_SIZE)
    waits = []
    compositor = SimpleNamespace(DwmFlush=lambda: waits.append(None))
    with monkeypatch.context() as patch:
        patch.setattr(ctypes, "windll", SimpleNamespace(dwmapi=compositor), raising=False)
        patch.setattr(operating_systems, "SYSTEM", "win32")
        player.window.settings.vsync = vsync
        player.wait(3)
    assert len(waits) == 3 * vsync


def test_on_windows_the_top_of_a_drive_leads_to_the_others(monkeypatch):
    drives = SimpleNamespace(GetLogicalDrives=lambda: 0b11100)
    monkeypatch.setattr(ctypes, "windll", SimpleNamespace(kernel32=drives), raising=False)
    monkeypatch.setattr(operating_systems, "SYSTEM", "win32")
    assert operating_systems.other_drives(PureWindowsPath("c:/")) == ["D:\\", "E:\\"]
    assert operating_systems.other_drives(PureWindowsPath("c:/maps")) == []


def test_record_and_profile_replace_their_files_under_windows_rule(display, tmp_path):
    program = """
import os, sys
from tests.support.windows_files import impose
impose()
os.chdir(sys.argv[1])
from game.cli.app import app
for command in ["record --max-seconds 0.5 --width 480", "profile --frames 1 --screenshot a.png --capture a"] * 2:
    assert not app(command.split(), standalone_mode=False)
"""
    subprocess.run([sys.executable, "-c", program, tmp_path], check=True)
    assert {path.name for path in tmp_path.glob("*.*")} == {"l-corner.gif", "a.png", "a.csv", "a.json"}


def test_the_window_saves_and_tidies_up_under_windows_rule(start, home, tmp_path, monkeypatch):
    windows_files.impose(monkeypatch.setattr)
    save(load("maze"), tmp_path / "a.toml")
    player = start(size=MIN_WINDOW_SIZE)
    player.drop(tmp_path / "a.toml")
    player.change_the_map()
    player.tab._autosave._recovery._write(player.session.scenario)
    player.press("ctrl+s")
    play_with(player, monkeypatch)
    assert load(tmp_path / "a.toml") == player.session.scenario != load("maze")
    assert [path.name for path in home.rglob("*.*")] == ["settings.json"]


def test_the_debug_view_and_a_planner_wait_in_plain_sight_while_the_battle_goes_on(start, monkeypatch):
    player = start()
    compiling = SimpleNamespace(done=False, share=0.4)
    code = player.window.host.kernels
    monkeypatch.setattr(code, "debug_view", compiling)
    monkeypatch.setitem(code.planners, "squad", compiling)
    player.press("d")
    player.click("planner 1", "squad")
    assert "compiled for this computer: 40%" in player.tab._hint()
    assert player.session.timeline.tick > 0 and player.tab.panels[0].tracker.explanation is None
    assert player.session.battles[1].planner_name == "army"
    compiling.done = True
    player.click("squad")
    player.wait(10)
    assert player.session.battles[1].planner_name == "squad" and player.tab.panels[0].tracker.explanation


def test_headless_off_linux_says_that_it_needs_linux(monkeypatch):
    from game.display import NoOpenGL, starting_opengl

    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(NoOpenGL, match="only Linux"), starting_opengl(headless=True):
        pass
