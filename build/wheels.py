"""Builds the wheels in dist/, with their kernels compiled. See docs/packaging.md."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from extension import build_extension
from folders import DIST, PROJECT, ROOT, VERSION
from packaging.requirements import Requirement
from pruning import prune
from systems import SYSTEMS, System, this_system

from assets_code import predrawn
from engine.kernels.errors import CompileError
from engine.kernels.registry import OWN_PACKAGES

_PYTHON_TAG = "cp311-abi3"
_PYINSTALLER_HOOK = "hook-dirs = engine._pyinstaller:hook_folders"
_COMPILER_PACKAGES = ("engine.kernels.compiler", "engine.kernels.jit")
_PACKAGES_FOR_THE_GAME = ("engine.analysis", "engine.challenges", "engine.sharing", "engine.siege")
"""They have no public names, and only `game` imports them."""
_COMPILER_LIBRARIES = ("numba", "llvmlite")


class Product(NamedTuple):
    name: str
    summary: str
    packages: tuple[str, ...]
    left_out: tuple[str, ...]
    """The subpackages that it does without."""
    libraries: tuple[str, ...]
    """Those of the project's dependencies that it needs."""
    scripts: dict[str, str]


_DEPENDENCIES = {Requirement(line).name: line for line in PROJECT["dependencies"]}
GAME = Product(
    PROJECT["name"],
    PROJECT["description"],
    ("engine", "game", "assets_code"),
    _COMPILER_PACKAGES,
    tuple(name for name in _DEPENDENCIES if name not in _COMPILER_LIBRARIES),
    PROJECT["scripts"],
)
ENGINE = Product(
    f"{PROJECT['name']}-engine",
    "Breachline's engine alone: pathfinding that prices walls in seconds, for your own game",
    ("engine",),
    (*_COMPILER_PACKAGES, *_PACKAGES_FOR_THE_GAME),
    ("msgspec", "numpy", "tomli-w"),
    {},
)


def _copy_packages(product: Product, root: Path) -> None:
    unwanted = shutil.ignore_patterns("__pycache__", ".*")
    for package in product.packages:
        shutil.copytree(ROOT / package, root / package, ignore=unwanted)
    for package in product.left_out:
        shutil.rmtree(root.joinpath(*package.split(".")))
    shutil.copytree(ROOT / "build" / "pyinstaller_hook", root / "engine" / "_pyinstaller", ignore=unwanted)


def _headers(*fields: tuple[str, str]) -> str:
    return "".join(f"{name}: {value}\n" for name, value in fields)


def _write_metadata(product: Product, system: System, folder: Path) -> None:
    metadata = _headers(
        ("Metadata-Version", "2.1"),
        ("Name", product.name),
        ("Version", VERSION),
        ("Summary", product.summary),
        ("Requires-Python", PROJECT["requires-python"]),
        *(("Requires-Dist", _DEPENDENCIES[library]) for library in product.libraries),
        ("Description-Content-Type", "text/markdown"),
    )
    scripts = "".join(f"{name} = {function}\n" for name, function in product.scripts.items())
    files = {
        "METADATA": f"{metadata}\n{(ROOT / PROJECT['readme']).read_text('utf-8')}",
        "WHEEL": _headers(
            ("Wheel-Version", "1.0"),
            ("Generator", "breachline"),
            ("Root-Is-Purelib", "false"),
            ("Tag", f"{_PYTHON_TAG}-{system.wheel_tag}"),
        ),
        "entry_points.txt": f"[console_scripts]\n{scripts}\n[pyinstaller40]\n{_PYINSTALLER_HOOK}\n",
    }
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())


def build_wheel(product: Product, system: System, folder: Path = DIST) -> Path:
    stem = f"{product.name.replace('-', '_')}-{VERSION}"
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        _copy_packages(product, root)
        if product is ENGINE:
            prune(root / "engine")
        kernel_packages = [package for package in product.packages if package in OWN_PACKAGES]
        build_extension(kernel_packages, system, root, product.left_out)
        if "assets_code" in product.packages:
            pictures = root / predrawn.FILE.relative_to(ROOT)
            subprocess.run([sys.executable, ROOT / "build" / "predraw.py", pictures], check=True)
        _write_metadata(product, system, root / f"{stem}.dist-info")
        pack = [sys.executable, "-m", "wheel", "pack", scratch, f"--dest-dir={folder}"]
        subprocess.run(pack, check=True, stdout=subprocess.DEVNULL)
    return folder / f"{stem}-{_PYTHON_TAG}-{system.wheel_tag}.whl"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--system", action="append", choices=[*SYSTEMS, "this"], help="only this one; repeatable")
    parser.add_argument("--out", type=Path, default=DIST, metavar="DIR", help="where to put them")
    options = parser.parse_args()
    systems = [this_system() if name == "this" else SYSTEMS[name] for name in options.system or SYSTEMS]
    try:
        for system in systems:
            for product in (GAME, ENGINE):
                wheel = build_wheel(product, system, options.out)
                print(f"{wheel}: {wheel.stat().st_size / 1e6:.1f} MB", flush=True)
    except (CompileError, subprocess.SubprocessError) as error:
        sys.exit(f"Failed: {error}")


if __name__ == "__main__":
    main()
