"""Uses the program as a player would. From source this warms the kernels; on the executable it is the smoke test."""

import importlib.metadata
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from launcher import TOUR_OPTION
from PIL import Image

_TIMEOUT_SECONDS = 1800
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
class Program:
    command: Sequence[str]
    folder: Path
    """Where it is run, and keeps its settings."""
    environment: Mapping[str, str]

    def run(self, *arguments: str, says: str = "", status: int = 0) -> None:
        print(f"  breachline {' '.join(arguments)}", flush=True)
        done = subprocess.run(
            [*self.command, *arguments],
            cwd=self.folder,
            env={**self.environment, "BREACHLINE_HOME": str(self.folder), "PYTHONUTF8": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_TIMEOUT_SECONDS,
        )
        output = done.stdout + done.stderr
        if done.returncode != status or says not in output or "Traceback" in output:
            raise SmokeFailure(f"wanted status {status} and {says!r}, got status {done.returncode} and:\n{output}")


def use_commands(program: Program) -> None:
    program.run("--version", says=f"breachline {importlib.metadata.version('breachline')}")
    program.run("--help", says="compare")
    program.run("maps", says="l-corner")
    program.run("run", "l-corner", "--json", says='"won"')
    program.run("run", "missing.toml", says="missing.toml", status=2)
    program.run("compare", "l-corner", "castle", "--jobs", "2", "--chart", "standings.png", says="castle")
    program.run("oracle", "--maps", "2", says="of 2 maps")
    program.run("oracle", "forecast", "--maps", "1")
    program.run("oracle", "optimum", "--maps", "1")
    program.run("siege", "--script", "sensible", "--seeds", "1", says="hard")
    program.run("bench", "--quick", "--json", says="field_ms")
    (program.folder / "tiled.tmj").write_text(json.dumps(_TILED_MAP), "utf-8")
    program.run("import", "tiled.tmj", "--output", "imported.toml", "--open-ground", says="imported.toml")


def use_window(program: Program) -> None:
    program.run(TOUR_OPTION, ".")
    program.run("profile", "--frames", "5", "--debug", "--screenshot", "profile.png", "--json", says="renderer")
    program.run("profile", "--siege", "--frames", "5", "--debug", "--json", says="renderer")
    program.run("record", "--max-seconds", "1", "--width", "480", says="Saved")
    for picture in (program.folder / "profile.png", *program.folder.glob("tab-*.png")):
        check_drawn(picture)
    if sys.platform == "linux":
        program.run("profile", "--frames", "1", "--headless", "--json", says="renderer")


def check_drawn(picture: Path) -> None:
    with Image.open(picture) as image:
        if image.getcolors(_LEAST_COLOURS) is not None:
            raise SmokeFailure(f"{picture.name} is nearly blank")


def _as_a_player(executable: Path, folder: Path) -> Program:
    """With no Python, and none of the builder's settings."""
    ours = ("PYTHON", "NUMBA_", "BREACHLINE_", "VIRTUAL_ENV")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return Program([str(executable)], folder, environment | {"PATH": os.defpath})


def executable_in(folder: Path) -> Path:
    return folder / ("breachline.exe" if sys.platform == "win32" else "breachline")


def time_start(executable: Path) -> str:
    with tempfile.TemporaryDirectory() as folder:
        started = time.time()
        _as_a_player(executable, Path(folder)).run(TOUR_OPTION, ".")
        times = json.loads(Path(folder, "tour.json").read_text("utf-8"))
    first_seconds, playable_seconds = times["first_frame"] - started, times["playable"] - started
    return f"First frame after {first_seconds:.2f} s, playable after {playable_seconds:.2f} s"


def stamps(folder: Path) -> set[tuple[str, int]]:
    return {(file.relative_to(folder).as_posix(), file.stat().st_mtime_ns) for file in folder.rglob("*")}


def check_untouched(folder: Path, before: set[tuple[str, int]]) -> None:
    """A compiled kernel would be saved in the program's folder, which must also be able to stay read-only."""
    if changed := sorted({name for name, _ in stamps(folder) ^ before}):
        raise SmokeFailure("the executable compiled a kernel, or wrote to its own folder:\n" + "\n".join(changed))


def smoke_test(archive: Path, window: bool) -> None:
    """Unpack the archive somewhere awkward, and use it from somewhere else."""
    with tempfile.TemporaryDirectory() as scratch:
        unpacked, elsewhere = Path(scratch, "My gämes (new)"), Path(scratch, "else where")
        elsewhere.mkdir()
        shutil.unpack_archive(archive, unpacked)
        before, executable = stamps(unpacked), executable_in(unpacked / "breachline")
        program = _as_a_player(executable, elsewhere)
        use_commands(program)
        if window:
            use_window(program)
            print(time_start(executable))
        check_untouched(unpacked, before)
