"""Builds the executable's folder and an archive of it in dist/, and smoke-tests the archive. See docs/packaging.md."""

import argparse
import contextlib
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import screen
import wine
from folders import DIST, ROOT, VERSION, WORK
from linking import uv
from smoke import Build, SmokeFailure, smoke_test, time_start
from systems import WINDOWS, System, this_system
from wheels import GAME, build_wheel

from engine.kernels.errors import CompileError

_TIMED_STARTS = 5


def _install(wheel: Path, *where: str) -> None:
    """The wheel, PyInstaller and the pinned libraries. numba is not among them, so it cannot be frozen by mistake."""
    constraints = ROOT / "build" / "constraints.txt"
    uv(
        "pip",
        "install",
        *where,
        "--constraints",
        constraints,
        "--reinstall-package",
        GAME.name,
        "--group",
        "package",
        wheel,
    )


def _freeze(build: Build, wheel: Path) -> None:
    script = ROOT / "build" / "freeze.py"
    parent = build.folder.parent
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    if build.under_wine:
        _install(wheel, *wine.UV_OPTIONS)
        python, settings = wine.python_command()
        command = [*python, wine.windows_path(script), wine.windows_path(parent)]
        environment |= settings
    else:
        venv = WORK / "venv"
        uv("venv", "--clear", "--python", sys.executable, venv)
        _install(wheel, f"--python={venv}")
        command = [str(venv / ("Scripts" if sys.platform == "win32" else "bin") / "python"), str(script), str(parent)]
    # Through pipes, since Python under Wine cannot use every kind of file that the builder's output may be.
    done = subprocess.run(
        command, cwd=WORK, env=environment, input="", capture_output=True, text=True, errors="replace"
    )
    if done.returncode != 0:
        sys.exit(f"{done.stdout}{done.stderr}Failed: PyInstaller ended with status {done.returncode}")


def _without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def _archive(folder: Path, system: System) -> Path:
    stem = DIST / f"breachline-{VERSION}-{system.name}"
    if system.family == "windows":
        return Path(shutil.make_archive(str(stem), "zip", folder.parent, folder.name))
    with tarfile.open(path := Path(f"{stem}.tar.gz"), "w:gz", compresslevel=6) as archive:
        archive.add(folder, folder.name, filter=_without_owner)
    return path


def _make(build: Build, desktop: screen.Screen | None) -> None:
    wheel = build_wheel(GAME, build.system, WORK)
    print("Freezing", flush=True)
    _freeze(build, wheel)
    archive = _archive(build.folder, build.system)
    print(f"{build.folder}: {sum(file.lstat().st_size for file in build.folder.rglob('*')) / 1e6:.0f} MB")
    print(f"{archive}: {archive.stat().st_size / 1e6:.0f} MB")
    print("Smoke-testing", flush=True)
    smoke_test(archive, build, desktop)
    print("The smoke test passed." if desktop else "The commands passed. The window was NOT tested.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--windows", action="store_true", help="build for Windows; on Linux this is done under Wine")
    parser.add_argument("--no-window", action="store_true", help="test only the commands that draw nothing")
    parser.add_argument("--time-start", action="store_true", help="only time the start of the last build")
    options = parser.parse_args()
    system = WINDOWS if options.windows else this_system()
    under_wine = system != this_system()
    build = Build(system, (DIST / "windows" if under_wine else DIST) / "breachline", under_wine)
    window = sys.platform == "linux" and not options.no_window
    if window and not screen.can_be_made():
        parser.error("testing the window needs Xvfb and xdotool. Install them, or add --no-window")
    if options.time_start and not (window and build.folder.exists()):
        parser.error("there is no build to time yet, or no virtual screen to time it on")
    try:
        with contextlib.ExitStack() as stack:
            desktop = stack.enter_context(screen.virtual_screen()) if window else None
            if desktop:
                os.environ["DISPLAY"] = desktop.display
            if under_wine:
                stack.callback(wine.stop)
                wine.set_up()
            if options.time_start and desktop:
                seconds = sorted(time_start(build, desktop) for _ in range(_TIMED_STARTS))
                print(f"Playable after {', '.join(f'{each:.2f}' for each in seconds)} s")
            else:
                _make(build, desktop)
    except (CompileError, SmokeFailure, subprocess.SubprocessError) as error:
        sys.exit(f"Failed: {error}")


if __name__ == "__main__":
    main()
