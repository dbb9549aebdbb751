"""Seeded random input in every tab. MONKEY_STEPS and MONKEY_SEEDS make a longer run, as in 2000 and 3,4,5."""

import os
import random
from pathlib import Path

import pytest
from msgspec.structs import replace

from engine.battle import Battle
from engine.challenges import replay
from engine.challenges.catalogue import LEVEL_IDS, built_in
from engine.challenges.model import STORM
from engine.scenario import dumps, load, save
from engine.sharing.codes import decode, encode
from engine.sharing.model import SharedLevel, SharedMap
from engine.sim.world import state_hash
from game.settings import MIN_WINDOW_SIZE

STEPS = int(os.environ.get("MONKEY_STEPS", "40"))
SEEDS = [int(seed) for seed in os.environ.get("MONKEY_SEEDS", "0,1,2").split(",")]
_STEPS_BETWEEN_CHECKS = 10
_MAX_UNITS_REPLAYED = 1000
_TEXTS = ("0", "-1", "3", "40", "1e39", "nan", "99999999999", "0.0001", "a##b", "%s%n", "城 ж\n", " ", "😀", "x" * 300)
_SECONDS = (0, 1 / 60, 1 / 60, 1 / 60, 0.1, 0.3)


class Monkey:
    def __init__(self, player, seed, files):
        from pyglet.window import key

        from game.ui.input import _KEYS, _MODIFIERS

        self.player = player
        self.random = random.Random(seed)
        self.files = files
        self.keys = [*_KEYS, *_MODIFIERS, key.F13, key.user_key(7)]
        self.modifiers = [[], [], [], [key.LCTRL], [key.LSHIFT], [key.RCTRL, key.RSHIFT], [key.LALT]]
        self.home = player.window.shell.tab.title

    def act(self):
        weights = {
            self.use_control: 30, self.use_shortcut: 16, self.drag: 20, self.press_any: 10, self.type: 5,
            self.scroll: 5, self.half_click: 2, self.resize: 1, self.drop_file: 2, self.go_home: 5, self.close: 0.3,
        }  # fmt: skip
        self.random.choices(list(weights), list(weights.values()))[0]()
        self.player.wait(1, self.random.choice(_SECONDS))

    def point(self):
        """Now and then outside the window, as in a drag."""
        return tuple(round(side * self.random.uniform(-0.05, 1.05)) for side in self.player.window.get_size())

    def use_control(self):
        player = self.player
        player.places.clear()
        player.wait(1, 0)
        if player.places:
            spot = player.at(self.random.choice(sorted(player.places)), self.random.random())
            if self.random.random() < 0.2:  # Ctrl+click turns a slider into a text field.
                player.send("on_key_press", *self.modifiers[3], 0)
                player.drag(spot)
                player.send("on_key_release", *self.modifiers[3], 0)
                player.enter(self.random.choice(_TEXTS[:8]))
            else:
                player.drag(spot, *[self.point()] * (self.random.random() < 0.1))

    def use_shortcut(self):
        names = {"esc": "escape", "[": "bracketleft", "]": "bracketright", "-": "minus", "=": "equal"}
        if shortcuts := [each.keys.lower() for each in self.player.window.shell.tab.shortcuts if each.action]:
            self.player.press("+".join(names.get(name, name) for name in self.random.choice(shortcuts).split("+")))

    def drag(self):
        points = [self.point() for _ in range(self.random.choice((1, 1, 2, 3)))]
        self.player.drag(*points, button=self.random.choice((1, 1, 1, 1, 2, 4, 8)))

    def half_click(self):
        """The other half comes whenever it does, with anything in between."""
        event = self.random.choice(("on_mouse_press", "on_mouse_press", "on_mouse_release"))
        self.player.send(event, *self.point(), self.random.choice((1, 1, 4)), 0)

    def press_any(self):
        chord = [*self.random.choice(self.modifiers), self.random.choice(self.keys)]
        for event in ("on_key_press", "on_key_release"):
            for symbol in chord:
                self.player.send(event, symbol, 0)
            self.player.wait(1)

    def type(self):
        self.player.enter(self.random.choice(_TEXTS))

    def scroll(self):
        self.player.move(self.point())
        self.player.send("on_mouse_scroll", 0, 0, self.random.choice((0, 1)), self.random.choice((-40, -3, 0.1, 3, 40)))

    def resize(self):
        if not self.player.window.fullscreen:
            self.player.window.set_size(*(side + self.random.choice((0, 0, 1, 333)) for side in MIN_WINDOW_SIZE))

    def drop_file(self):
        self.player.send("on_file_drop", 0, 0, [str(path) for path in self.random.sample(self.files, 2)])

    def close(self):
        self.player.send("on_close")
        self.player.send("on_deactivate")

    def go_home(self):
        """Or most of the run would be spent in dialogs and other tabs."""
        self.player.press("escape")
        shell = self.player.window.shell
        shell._open = [tab.title for tab in shell.tabs].index(self.home)

    def settle(self):
        """Let go of everything, and close whatever is open, so that the next input is sure to reach the tab."""
        player = self.player
        for button in (1, 4):
            player.send("on_mouse_release", 0, 0, button, 0)
        player.send("on_deactivate")
        player.window.host.settings.profiler = False
        self.go_home()
        while player.dialogs.is_open or player.window.file_to_open:
            player.press("escape")
        player.drag((1, 1))  # This closes a menu.

    def use_a_tool_on_the_map(self):
        self.player.press(self.random.choice("1113456700"))
        self.player.drag(self.point_on_the_map(), self.point_on_the_map())

    def point_on_the_map(self, box=None):
        left, top, width, height = box or self.player.window.shell.tab.moving_area
        return left + width * self.random.random(), top + height * self.random.random()


def check_undo_restores(monkey):
    """One gesture is one step back, and all the steps back and forward again change nothing."""
    player = monkey.player
    session = player.session
    before = session.scenario
    monkey.use_a_tool_on_the_map()
    after = session.scenario
    if after != before:
        player.press("ctrl+z")
        assert session.scenario == before
        player.press("ctrl+y")
        assert session.scenario == after
    steps = len(session.document.undo_stack)
    for step in (session.undo, session.redo):
        for _ in range(steps):
            step()
            assert [battle.scenario.rows for battle in session.battles] == [session.scenario.rows] * 2
    assert session.scenario == after
    return after != before


def check_saved_map_reopens_equal(monkey):
    scenario = monkey.player.session.scenario
    path = monkey.files[0].with_name("checked.toml")
    save(scenario, path)
    assert load(path) == scenario == decode(encode(SharedMap(scenario))).scenario
    return True


def check_replay_equals_play(monkey):
    """Whatever drops, live edits and seeks led here, the scenario alone leads to the same state."""
    player = monkey.player
    session = player.session
    if session.scenario.unit_count > _MAX_UNITS_REPLAYED:
        return False
    side = int(player.window.settings.shown_panels == "right")
    for _ in range(2):
        session.playing = True
        player.wait(3, 0.2)
        session.seek(session.timeline.tick - monkey.random.choice((0, 5)))
        player.wait()
        player.press(monkey.random.choice("10"))
        player.drag(player.cell(monkey.random.randrange(4), monkey.random.randrange(4), side))
    for played in session.battles:
        replayed = Battle(session.scenario, played.planner_name)
        while replayed.tick < played.tick:
            replayed.step()
        assert replayed.result() == played.result()
    return session.timeline.tick > 0


def check_a_level(monkey):
    """In a level of either kind: undo restores the plan, and the code of an attempt replays to the same state."""
    player = monkey.player
    tab = player.window.shell.tab.inner
    level = built_in(monkey.random.choice(LEVEL_IDS[:6]))
    play = tab.open_level(level, level.solution).play
    player.wait()
    for _ in range(3):
        before = play.attempt
        if play.result is None:
            player.drag(monkey.point_on_the_map(tab.screen.board.box))
        if play.attempt != before and monkey.random.random() < 0.5:
            player.press("ctrl+z")
            assert play.attempt == before
        if level.kind == STORM:  # The next order is given in mid-battle.
            play.start()
            player.wait(2, 0.2)
    if play.result is None:
        play.skip()
        player.wait()
    shared = decode(encode(SharedLevel(level, play.attempt)))
    battle = replay.start(shared.level, shared.attempt)
    while battle.world.tick < play.world.tick:
        battle.step()
    assert state_hash(battle.world) == state_hash(play.world)
    return play.world.tick > 0


INVARIANTS = {
    "Challenges": (check_a_level,),
    "Sandbox": (check_replay_equals_play, check_undo_restores, check_saved_map_reopens_equal),
}
"""What is checked now and then in each tab. A check returns whether it had anything to check."""


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Files to drop, good and bad, in a folder that the file picker cannot leave."""
    from game.ui.file_picker import FilePicker

    def inside(path):
        return path if Path(os.path.realpath(path)).is_relative_to(tmp_path.resolve()) else tmp_path

    enter = FilePicker._enter
    chosen = FilePicker._path
    monkeypatch.setattr(FilePicker, "_enter", lambda picker, folder: enter(picker, inside(folder)))
    monkeypatch.setattr(FilePicker, "_path", lambda picker, **options: inside(chosen(picker, **options)))
    own = load("l-corner")
    contents = {
        "a##b %s.toml": dumps(load("under-the-guns")),
        "城.TOML": dumps(load("maze")),
        "own.toml": dumps(replace(own, unit_types=own.unit_types | {"o##gre %n": own.unit_types["balanced"]})),
        "blank.toml": dumps(load("blank")),
        "one.map": "type octile\nheight 1\nwidth 1\nmap\n.\n",
        "strip.map": f"type octile\nheight 1\nwidth 300\nmap\n{'.' * 300}\n",
        "cut.toml": dumps(load("maze"))[:200],
        "empty.tmx": "",
        "notes.txt": "\0",
        "code.txt": encode(SharedLevel(built_in("first-raid"))),
        "cut.eml": encode(SharedMap(own))[:200],
    }
    for name, text in contents.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    return [*(tmp_path / name for name in contents), tmp_path, tmp_path / "no\nfile.toml"]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("title", ["Challenges", "Sandbox", "Lab", "Siege"])
def test_random_input_breaks_nothing(display, files, start, monkeypatch, title, seed):
    from pyglet import gl

    random.seed(seed)  # the game's own random maps
    monkeypatch.setattr("secrets.randbelow", random.randrange)
    player = start(size=MIN_WINDOW_SIZE)
    player.visit(title)
    monkey = Monkey(player, f"{title} {seed}", files)
    invariants = INVARIANTS.get(title, ())
    exercised = set()
    for step in range(STEPS):
        monkey.act()
        assert gl.glGetError() == gl.GL_NO_ERROR, step
        assert player.dialogs.title != "A planner failed", step
        if invariants and step % _STEPS_BETWEEN_CHECKS == 0:
            monkey.settle()
            exercised.update(check for check in invariants if check(monkey))
    assert exercised == set(invariants)
    for tab in player.window.shell.tabs:
        tab.close()
