"""Uses the executable as a player would."""

import contextlib
import dataclasses
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import wine
from folders import VERSION
from PIL import Image
from screen import Screen
from systems import System

_TIMEOUT_SECONDS = 300
_POLL_SECONDS = 0.04
_PLAY_SECONDS = 2
_TAB_BUTTONS = {"Lab": (343, 23), "Siege": (398, 23)}
_SANDBOX_BUTTON = (280, 23)
"""Where they are in the window, in points."""
_LEAST_COLOURS = 500
"""A blank frame has one, and the interface alone a few hundred."""
_TILED_MAP = {
    "type": "map",
    "version": "1.10",
    "tiledversion": "1.10.2",
    "orientation": "orthogonal",
    "renderorder": "right-down",
    "infinite": False,
    **dict.fromkeys(("width", "height", "tilewidth", "tileheight", "nextlayerid", "nextobjectid"), 4),
    "tilesets": [],
    "layers": [
        {"type": "tilelayer", "id": 1, "name": "ground", "x": 0, "y": 0, "opacity": 1, "visible": True}
        | {"width": 4, "height": 4, "data": [0] * 16}
    ],
}


class SmokeFailure(Exception):
    """The program did not do what a player would expect."""


@dataclass(frozen=True)
class Build:
    system: System
    folder: Path
    under_wine: bool = False


@dataclass(frozen=True)
class Program:
    command: Sequence[str]
    folder: Path
    """Where it is run."""
    environment: Mapping[str, str]

    def run(self, *arguments: str, says: str = "", status: int = 0) -> None:
        print(f"  breachline {' '.join(arguments)}", flush=True)
        done = subprocess.run(
            [*self.command, *arguments],
            cwd=self.folder,
            env=self.environment,
            input="",
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_TIMEOUT_SECONDS,
        )
        output = done.stdout + done.stderr
        if done.returncode != status or says not in output or "Traceback" in output:
            raise SmokeFailure(f"wanted status {status} and {says!r}, got status {done.returncode} and:\n{output}")


def use_commands(program: Program) -> None:
    program.run("--version", says=f"breachline {VERSION}")
    program.run("--help", says="compare")
    program.run("maps", says="l-corner")
    program.run("run", "l-corner", "--json", says='"won"')
    program.run("run", "missing.toml", says="missing.toml", status=2)
    program.run("compare", "l-corner", "castle", "--jobs", "2", "--chart", "standings.png", says="castle")
    program.run("check", "castle", "--json", says='"ok": true')
    program.run("oracle", "--maps", "2", says="of 2 maps")
    program.run("oracle", "forecast", "--maps", "1")
    program.run("oracle", "optimum", "--maps", "1")
    program.run("siege", "--script", "sensible", "--seeds", "1", says="hard")
    program.run("challenges", "--json", says='"citadel", "kind": "storm", "stars_by_solution": 3')
    program.run("bench", "--quick", "--json", says="field_ms")
    (program.folder / "tiled.tmj").write_text(json.dumps(_TILED_MAP), "utf-8")
    program.run("import", "tiled.tmj", "--output", "imported.toml", "--open-ground", says="imported.toml")


def use_drawing_commands(program: Program, build: Build) -> None:
    program.run("profile", "--frames", "5", "--debug", "--screenshot", "profile.png", "--json", says="renderer")
    with Image.open(program.folder / "profile.png") as picture:
        check_drawn(picture, "the profile's screenshot")
    program.run("profile", "--siege", "--frames", "5", "--debug", "--json", says="renderer")
    for _ in range(2):  # The second replaces the first one's file.
        program.run("record", "--max-seconds", "1", "--width", "480", says="Saved")
    if build.system.family == "linux":
        program.run("profile", "--frames", "1", "--headless", "--json", says="renderer")


@contextlib.contextmanager
def _started(program: Program) -> Iterator["subprocess.Popen[bytes]"]:
    """The game, started as by a double click. If the block fails, the error has what the game printed."""
    with subprocess.Popen(
        program.command,
        cwd=program.folder,
        env=program.environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as game:
        try:
            yield game
        except SmokeFailure as failure:
            game.kill()
            printed = game.communicate(timeout=_TIMEOUT_SECONDS)[0].decode(errors="replace")
            raise SmokeFailure(f"{failure}\n{printed}") from None
        finally:
            game.kill()


def _wait_for_tab(game: "subprocess.Popen[bytes]", screen: Screen, title: str) -> str:
    """The window's id, once its title shows that a tab is open."""
    deadline = time.monotonic() + _TIMEOUT_SECONDS / 10
    while not (window := screen.find_window(f"{title}.* - Breachline")):
        if game.poll() is not None or time.monotonic() > deadline:
            raise SmokeFailure(f"no window showed {title or 'the first map'}")
        time.sleep(_POLL_SECONDS)
    return window


def _quit(game: "subprocess.Popen[bytes]", screen: Screen, window: str) -> None:
    screen.press(window, "ctrl+q")
    if game.wait(_TIMEOUT_SECONDS / 10) != 0:
        raise SmokeFailure(f"Ctrl+Q ended the game with status {game.returncode}")


def play(program: Program, screen: Screen) -> None:
    """Open the first level, turn the sandbox's debug view on, visit the other tabs and quit, as a player would."""
    print("  the window", flush=True)
    with _started(program) as game:
        window = _wait_for_tab(game, screen, "Challenges")
        time.sleep(_PLAY_SECONDS)
        screen.press(window, "Return")
        _wait_for_tab(game, screen, "Mind the gap")
        time.sleep(_PLAY_SECONDS)
        check_drawn(screen.picture(window), "the first level")
        screen.click(window, *_SANDBOX_BUTTON)
        _wait_for_tab(game, screen, "L corner")
        screen.press(window, "d")
        time.sleep(_PLAY_SECONDS)
        check_drawn(screen.picture(window), "the sandbox")
        for title, place in _TAB_BUTTONS.items():
            screen.click(window, *place)
            _wait_for_tab(game, screen, title)
            time.sleep(_PLAY_SECONDS)
            check_drawn(screen.picture(window), title)
        _quit(game, screen, window)
    if not json.loads((program.folder / "settings.json").read_text("utf-8"))["debug"]:
        raise SmokeFailure("the key for the debug view did nothing, or the settings were not saved")


def check_drawn(picture: Image.Image, name: str) -> None:
    if picture.getcolors(_LEAST_COLOURS) is not None:
        raise SmokeFailure(f"{name} is nearly blank")


def _as_a_player(build: Build, folder: Path, program: str = "breachline") -> Program:
    """With no Python, and none of the builder's settings. The game keeps its own in `folder`."""
    ours = ("PYTHON", "NUMBA_", "BREACHLINE_", "VIRTUAL_ENV")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    environment |= {"PATH": os.defpath, "BREACHLINE_HOME": str(folder)}
    command = [str(build.folder / (f"{program}.exe" if build.system.family == "windows" else program))]
    if build.under_wine:
        command.insert(0, str(shutil.which("wine")))
        environment |= wine.settings() | {"BREACHLINE_HOME": wine.windows_path(folder), "LC_ALL": "C.UTF-8"}
    return Program(command, folder, environment)


def time_start(build: Build, screen: Screen) -> float:
    """The seconds from launch until the first tab is on the screen."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        with _started(_as_a_player(build, Path(folder))) as game:
            window = _wait_for_tab(game, screen, "")
            seconds = time.perf_counter() - started  # The title is set once the first frame has been shown.
            check_drawn(screen.picture(window), "the first frame")
            _quit(game, screen, window)
    return seconds


def stamps(folder: Path) -> set[tuple[str, int]]:
    return {(file.relative_to(folder).as_posix(), file.stat().st_mtime_ns) for file in folder.rglob("*")}


def check_untouched(folder: Path, before: set[tuple[str, int]]) -> None:
    """The program's folder must be able to stay read-only."""
    if changed := sorted({name for name, _ in stamps(folder) ^ before}):
        raise SmokeFailure("the executable wrote to its own folder:\n" + "\n".join(changed))


def smoke_test(archive: Path, build: Build, screen: Screen | None) -> None:
    """Unpack the archive somewhere awkward, and use it from somewhere else. With no screen, nothing is drawn."""
    with tempfile.TemporaryDirectory() as scratch:
        unpacked = Path(scratch, "My gämes (new)")
        elsewhere = Path(scratch, "else where")
        elsewhere.mkdir()
        shutil.unpack_archive(archive, unpacked)
        before = stamps(unpacked)
        build = dataclasses.replace(build, folder=unpacked / "breachline")
        game = _as_a_player(build, elsewhere)
        terminal = _as_a_player(build, elsewhere, "breachline-cli") if build.system.family == "windows" else game
        use_commands(terminal)
        if terminal is not game:
            game.run("run", "l-corner", "--json", says='"won"')
        if screen:
            use_drawing_commands(terminal, build)
            play(game, screen)
        check_untouched(unpacked, before)
