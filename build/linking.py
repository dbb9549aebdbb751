"""Links object files into a library for any system, with the linkers that come in the `ziglang` wheel."""

import functools
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from folders import ROOT, WORK
from systems import System

from engine.kernels.jit.python_api import PYTHON_FUNCTIONS

_WINDOWS_IMPORTS = {
    "python3.dll": tuple(PYTHON_FUNCTIONS),
    "ucrtbase.dll": (
        *("acos", "asin", "atan", "atan2", "cos", "exp", "fmod", "hypot", "log", "log2", "pow", "sin", "tan"),
        *("memcpy", "memmove", "memset"),
    ),
    "ntdll.dll": ("__chkstk",),
}
"""What kernels may call, by library. The link fails, and names the function, if one calls anything else."""


def uv(*arguments: str | Path) -> None:
    subprocess.run([os.environ.get("UV", "uv"), "--quiet", *arguments], cwd=ROOT, check=True)


@functools.cache
def _zig_program() -> Path:
    folder = WORK / "linker"
    uv("pip", "install", "--group", "linker", "--target", folder)
    return folder / "ziglang" / "zig"


def _zig(folder: Path, *arguments: str) -> None:
    environment = os.environ | {"ZIG_GLOBAL_CACHE_DIR": str(WORK / "zig"), "ZIG_LOCAL_CACHE_DIR": str(folder)}
    subprocess.run([_zig_program(), *arguments], cwd=folder, env=environment, check=True)


def _import_libraries(folder: Path) -> list[str]:
    for library, functions in _WINDOWS_IMPORTS.items():
        (folder / f"{library}.def").write_text("\n".join([f"LIBRARY {library}", "EXPORTS", *functions]), "ascii")
        _zig(folder, "dlltool", "-m", "i386:x86-64", "-d", f"{library}.def", "-l", f"{library}.lib")
    return [f"{library}.lib" for library in _WINDOWS_IMPORTS]


def link(objects: Sequence[Path], exported: str, name: str, system: System) -> bytes:
    """A library called `name`, of object files that share a scratch folder. Python's functions stay unresolved."""
    folder = objects[0].parent
    files = [file.name for file in objects]
    if system.family == "windows":
        options = ["/dll", "/noentry", "/nodefaultlib", "/Brepro", f"/export:{exported}", f"/out:{name}"]
        _zig(folder, "lld-link", *options, *files, *_import_libraries(folder))
    else:
        options = ["-lm"] if system.family == "linux" else ["-undefined", "dynamic_lookup"]
        _zig(folder, "cc", "-target", system.zig_target, "-shared", "-s", "-O2", "-o", name, *files, *options)
    return (folder / name).read_bytes()
