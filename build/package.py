"""Builds dist/breachline/ and an archive of it, and smoke-tests the archive. See docs/packaging.md."""

import argparse
import importlib.metadata
import platform
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from notices import notices
from recipe import DIST, EXTRAS, ROOT, WORK
from slimming import slim
from smoke import SmokeFailure, executable_in, smoke_test, time_start
from warm import cold_kernels, copy_kernels, warm_kernels

from assets_code.icon import icon_image
from game.display import has_display

_FOLDER = DIST / "breachline"
_VERSION = importlib.metadata.version("breachline")


def _make_extras() -> None:
    shutil.rmtree(EXTRAS, ignore_errors=True)
    copy_kernels(EXTRAS)
    texts = {
        # The installed metadata also holds the builder's paths.
        f"breachline-{_VERSION}.dist-info/METADATA": f"Metadata-Version: 2.1\nName: breachline\nVersion: {_VERSION}\n",
        # arcade parses this at every start, and the game takes no controller.
        "arcade/resources/system/gamecontrollerdb.txt": "",
    }
    for name, text in texts.items():
        (EXTRAS / name).parent.mkdir(parents=True)
        (EXTRAS / name).write_text(text, "utf-8")
    icon_image().save(WORK / "icon.ico")


def _freeze() -> None:
    options = ["--noconfirm", "--log-level=WARN", f"--distpath={DIST}", f"--workpath={WORK}"]
    subprocess.run([sys.executable, "-m", "PyInstaller", *options, ROOT / "build" / "breachline.spec"], check=True)
    if sys.platform == "linux":
        for library in (_FOLDER / "_internal").rglob("*.so*"):
            if library.is_file() and not library.is_symlink():
                slim(library)
    (_FOLDER / "THIRD-PARTY-NOTICES.txt").write_text(notices(), "utf-8")


def _without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def _archive() -> Path:
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    stem = DIST / f"breachline-{_VERSION}-{system}-{platform.machine().lower()}"
    if sys.platform == "win32":
        return Path(shutil.make_archive(str(stem), "zip", DIST, _FOLDER.name))
    with tarfile.open(path := Path(f"{stem}.tar.gz"), "w:gz", compresslevel=6) as archive:
        archive.add(_FOLDER, _FOLDER.name, filter=_without_owner)
    return path


def build(window: bool) -> None:
    print("Warming the kernels", flush=True)
    warm_kernels(window)
    _make_extras()
    if cold := cold_kernels(EXTRAS):
        print(f"Not reached, so shipped uncompiled: {', '.join(cold)}")
    print("Freezing", flush=True)
    _freeze()
    _archive_and_test(window)


def _archive_and_test(window: bool) -> None:
    archive = _archive()
    print(f"{_FOLDER}: {sum(file.lstat().st_size for file in _FOLDER.rglob('*')) / 1e6:.0f} MB")
    print(f"{archive}: {archive.stat().st_size / 1e6:.0f} MB")
    print("Smoke-testing", flush=True)
    smoke_test(archive, window)
    print("The smoke test passed." if window else "The commands passed. The window was NOT tested.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-window", action="store_true", help="draw nothing, for a screen without OpenGL 3.3")
    parser.add_argument("--time-start", action="store_true", help="only time the start of the last build")
    options = parser.parse_args()
    if options.time_start and not executable_in(_FOLDER).exists():
        parser.error("there is no build to time yet")
    try:
        if options.time_start:
            print(time_start(executable_in(_FOLDER)))
        else:
            build(window=has_display() and not options.no_window)
    except (SmokeFailure, subprocess.SubprocessError) as error:
        sys.exit(f"Failed: {error}")


if __name__ == "__main__":
    main()
