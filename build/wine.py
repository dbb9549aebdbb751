"""A Windows Python that runs under Wine, for building and testing the Windows executable on Linux.

The settings here work round gaps in Wine 8. Windows has none of them, so they stay out of the product.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from folders import WORK

_FOLDER = WORK / "wine"
_PREFIX = _FOLDER / "prefix"
_PYTHON_VERSION = "3.11"
"""3.12's `platform` module calls a function that Wine lacks."""
_OVERRIDES = "ucrtbase=n,b;xinput1_4=d;mscoree=d;mshtml=d"
"""numpy needs Microsoft's own C library, and pyglet asks XInput for a function that Wine's lacks. The last two stop
Wine from offering to download .NET and a browser."""
_SET_UP_COMMANDS = (
    ("wineboot", "--init"),
    ("wine", "winecfg", "-v", "win10"),
    ("wineserver", "--wait"),
)
_LIBRARIES_THAT_SHIP = ("libexpat", "libffi", "libzlib", "vc14_runtime")

PYTHON = _FOLDER / "python"
SITE_PACKAGES = PYTHON / "Lib" / "site-packages"
UV_OPTIONS = (
    "--python-platform=x86_64-pc-windows-msvc",
    f"--python-version={_PYTHON_VERSION}",
    "--only-binary=:all:",
    f"--target={SITE_PACKAGES}",
)
"""Make `uv pip install` install into it."""


def windows_path(path: Path) -> str:
    """Wine shows the whole file system as drive Z."""
    return "Z:" + str(path.absolute()).replace("/", "\\")


def settings() -> dict[str, str]:
    """The environment variables under which any Windows program is run."""
    return {"WINEPREFIX": str(_PREFIX), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": _OVERRIDES}


def python_command() -> tuple[list[str], dict[str, str]]:
    """The command that starts the Windows Python, and its environment variables."""
    libraries = f"{windows_path(PYTHON)};{windows_path(PYTHON / 'Library' / 'bin')}"
    return ["wine", str(PYTHON / "python.exe")], settings() | {"WINEPATH": libraries}


def _keep_licences() -> None:
    """conda-forge keeps them in its cache, and `notices.py` looks for them beside Python."""
    (PYTHON / "licences").mkdir(exist_ok=True)
    for record in (PYTHON / "conda-meta").glob("*.json"):
        package = json.loads(record.read_text("utf-8"))
        if package["name"] in _LIBRARIES_THAT_SHIP:
            files = sorted(Path(package["extracted_package_dir"], "info", "licenses").rglob("*"))
            texts = [
                file.read_text("utf-8", "replace")
                for file in files
                if file.is_file() and file.suffix.lower() not in (".rtf", ".docx")
            ]
            (PYTHON / "licences" / f"{package['name']}.txt").write_text("\n\n".join(texts), "utf-8")


def set_up() -> None:
    """Make the Python and Wine's own folder, unless an earlier build has."""
    if missing := [program for program in ("wine", "micromamba") if not shutil.which(program)]:
        sys.exit(f"A Windows build on Linux needs {' and '.join(missing)}. See docs/packaging.md.")
    ready = _FOLDER / "ready"
    if ready.exists():
        return
    shutil.rmtree(_FOLDER, ignore_errors=True)
    _FOLDER.mkdir(parents=True)
    create = ["micromamba", "create", "--yes", "--quiet", f"--prefix={PYTHON}", "--platform=win-64"]
    subprocess.run([*create, "--override-channels", "--channel=conda-forge", f"python={_PYTHON_VERSION}"], check=True)
    _keep_licences()
    environment = os.environ | settings()
    for command in _SET_UP_COMMANDS:
        subprocess.run(command, env=environment, check=True, capture_output=True)
    shutil.copyfile(PYTHON / "ucrtbase.dll", _PREFIX / "drive_c" / "windows" / "system32" / "ucrtbase.dll")
    ready.touch()


def stop() -> None:
    """End this prefix's server, which holds on to the screen that it first saw."""
    subprocess.run(["wineserver", "--kill"], env=os.environ | settings(), check=False, capture_output=True)
