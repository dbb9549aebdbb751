"""Makes the executable's folder. package.py runs this with a Python that has the wheel and PyInstaller."""

import shutil
import sys
from pathlib import Path

import PyInstaller.__main__
from folders import ROOT, VERSION
from notices import notices
from recipe import EXTRAS, ICON
from slimming import slim

from assets_code.icon import icon_image


def _make_extras() -> None:
    shutil.rmtree(EXTRAS, ignore_errors=True)
    texts = {
        # The installed metadata also holds the builder's paths.
        f"breachline-{VERSION}.dist-info/METADATA": f"Metadata-Version: 2.1\nName: breachline\nVersion: {VERSION}\n",
        # arcade parses this at every start, and the game takes no controller.
        "arcade/resources/system/gamecontrollerdb.txt": "",
    }
    for name, text in texts.items():
        (EXTRAS / name).parent.mkdir(parents=True)
        (EXTRAS / name).write_text(text, "utf-8")
    icon_image().save(ICON)


def freeze(parent: Path) -> None:
    """Make the folder `breachline` inside `parent`."""
    _make_extras()
    options = ["--noconfirm", "--clean", "--log-level=ERROR", f"--distpath={parent}", f"--workpath={EXTRAS.parent}"]
    PyInstaller.__main__.run([*options, str(ROOT / "build" / "breachline.spec")])
    folder = parent / "breachline"
    if sys.platform == "linux":
        for library in (folder / "_internal").rglob("*.so*"):
            if library.is_file() and not library.is_symlink():
                slim(library)
    (folder / "THIRD-PARTY-NOTICES.txt").write_text(notices(), "utf-8")


if __name__ == "__main__":
    freeze(Path(sys.argv[1]))
