"""A player who works the real window through its mouse and keyboard events."""

import os

import pytest

from engine.kernels.preparation import prepare
from engine.scenario import load
from game.display import NoOpenGL, has_display
from game.launch import open_window
from game.settings import HOME_VARIABLE, Settings

_MODIFIERS = {"ctrl": "LCTRL", "shift": "LSHIFT"}


class Player:
    def __init__(self, places, scenario="l-corner", size=(1400, 800)):
        self.places = places
        self.window = open_window(load(scenario), Settings(*size, vsync=False))
        prepare("engine", "game").wait()
        self.wait(2)
        self.tab = self.window.shell.tab
        self.dialogs = self.window.host.dialogs
        self.session = self.tab.session

    def wait(self, frames=2, seconds=1 / 60):
        for _ in range(frames):
            self.window.dispatch_events()
            self.window.frame(seconds)

    def send(self, event, *arguments):
        self.window.dispatch_event(event, *arguments)

    def move(self, point):
        self.send("on_mouse_motion", point[0], self.window.height - point[1], 0, 0)
        self.wait(1)

    def drag(self, *points, button=1):
        self.move(points[0])
        self.send("on_mouse_press", points[0][0], self.window.height - points[0][1], button, 0)
        self.wait(1)
        for point in points[1:]:
            self.move(point)
        self.send("on_mouse_release", points[-1][0], self.window.height - points[-1][1], button, 0)
        self.wait()

    def at(self, name, share=0.5):
        left, top, right, bottom = self.places[name]
        return left + share * (right - left), (top + bottom) / 2

    def click(self, *names):
        for name in names:
            self.drag(self.at(name))

    def cell(self, x, y, side=0):
        return self.tab.camera.to_screen(self.tab.panels[side].box, x + 0.5, y + 0.5)

    def press(self, chord):
        from pyglet.window import key

        names = [_MODIFIERS.get(name, f"_{name}" if name.isdigit() else name.upper()) for name in chord.split("+")]
        for event in ("on_key_press", "on_key_release"):
            for name in names:
                self.send(event, getattr(key, name), 0)
            self.wait(1)
        self.wait(1)

    def enter(self, text):
        self.wait()
        self.send("on_text", text)
        self.wait()
        self.press("enter")

    def change_the_map(self, cell=(8, 8)):
        """Build a wall, which leaves unsaved work."""
        self.press("3")
        self.drag(self.cell(*cell))

    def drop(self, path):
        self.send("on_file_drop", 0, 0, [str(path)])
        self.wait(4)

    def visit(self, title):
        """Open a tab, and wait until it is ready."""
        self.click(title)
        tab = self.window.shell.tab
        self.wait(3)
        return tab

    def finish(self):
        self.session.timeline.clock.speed = 4.0
        while self.session.running:
            self.wait(1, 0.25)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv(HOME_VARIABLE, str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def display():
    if not has_display():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no display")


@pytest.fixture
def start(display, monkeypatch):
    """Opens a window, noting where each control is drawn so that the player can find it by name."""
    from imgui_bundle import imgui

    places = {}
    players = []

    def noting(control):
        def noted(label, *arguments):
            result = control(label, *arguments)
            places[label.split("##")[-1].lstrip("#")] = (*imgui.get_item_rect_min(), *imgui.get_item_rect_max())
            return result

        return noted

    for name in ("button", "invisible_button", "menu_item", "selectable", "slider_float", "checkbox"):
        monkeypatch.setattr(imgui, name, noting(getattr(imgui, name)))

    def noting_menu(label, *arguments, control=imgui.begin_menu):
        if not (is_open := control(label, *arguments)):
            places[label] = (*imgui.get_item_rect_min(), *imgui.get_item_rect_max())
        return is_open

    monkeypatch.setattr(imgui, "begin_menu", noting_menu)

    def opened(*arguments, **options):
        if players:
            players.pop().window.close()
        try:
            players.append(Player(places, *arguments, **options))
        except NoOpenGL as error:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
        return players[0]

    yield opened
    for player in players:
        player.window.close()
