"""Compiles the kernels that the executable ships. They are kept between builds, so only changed ones compile."""

import importlib
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

from launcher import kernel_settings
from numba.core.dispatcher import Dispatcher
from recipe import ROOT, WORK, own_modules, source_file
from smoke import Program, use_commands, use_window

from engine.kernels.cache import source_hash

_CACHE = WORK / "cache"
_MAKES_A_KERNEL = re.compile(r"@kernel\b|\bkernel\(")


def warm_kernels(window: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, str(ROOT / "build" / "launcher.py")]
        program = Program(command, Path(folder), os.environ | kernel_settings(_CACHE))
        use_commands(program)
        if window:
            use_window(program)
        Program([sys.executable, __file__], Path(folder), program.environment).run()


def _kernel_modules() -> list[str]:
    """The game's are found by their source, since importing the rest of it would need OpenGL."""
    return [
        module
        for module in own_modules()
        if module.startswith("engine.") or _MAKES_A_KERNEL.search(source_file(module).read_text("utf-8"))
    ]


def copy_kernels(target: Path) -> None:
    """Copy those that belong to today's source. `kernel(f)` is filed under the module of `f`, which can be any."""
    for module in own_modules():
        if (folder := _CACHE / "kernels" / f"{module}-{source_hash(module)}").is_dir():
            shutil.copytree(folder, target / "kernels" / folder.name)


def cold_kernels(target: Path) -> list[str]:
    """The kernels that nothing reached. The executable would have to compile one if it came to need it."""
    return [
        f"{module}.{name}"
        for module in _kernel_modules()
        for name, value in vars(importlib.import_module(module)).items()
        if isinstance(value, Dispatcher)
        and value.py_func.__module__ == module
        and not any(target.glob(f"kernels/{module}-*/*.{value.py_func.__name__}-*.nbi"))
    ]


def _warm_like_the_window() -> None:
    """What the window and its tabs load on their threads, which a builder without OpenGL must ship too."""
    from engine.planners.registry import planner_names
    from game.lab import warming as lab
    from game.siege import warming as siege
    from game.warming import Warming

    warming = Warming(planner_names())
    warming.thread.join()
    for step in (*lab.STEPS.values(), *siege.STEPS.values()):
        step()
    sys.exit(not warming.first_ready)


if __name__ == "__main__":
    _warm_like_the_window()
