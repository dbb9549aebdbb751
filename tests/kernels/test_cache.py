"""The cache is tried on a toy engine, in new processes, so that the real one stays warm."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import engine.kernels

CALLEE = "from engine.kernels import helper\n@helper\ndef number(): return {}\n"
CALLER = "from engine.kernels import kernel\nfrom engine.callee import number\n@kernel\ndef answer(): return number()\n"
HOST = """
import os, numba
settings = lambda: ({k: v for k, v in vars(numba.config).items() if k.isupper()}, dict(os.environ))
before = settings()
from engine.caller import answer
from engine.kernels.watching import watch_compiling
compiled = []
with watch_compiling(compiled.append):
    print(answer(), "compiled" if compiled else "loaded")
assert settings() == before
"""


@pytest.fixture
def toy(tmp_path):
    shutil.copytree(Path(engine.kernels.__file__).parent, tmp_path / "engine/kernels")
    for name, source in {"__init__": "", "callee": CALLEE.format(1), "caller": CALLER}.items():
        (tmp_path / f"engine/{name}.py").write_text(source)
    return tmp_path


def ask(toy):
    environment = os.environ | {"BREACHLINE_CACHE_DIR": str(toy / "cache")}
    done = subprocess.run([sys.executable, "-B", "-c", HOST], cwd=toy, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def test_a_kernel_is_kept_until_its_callee_changes(toy):
    assert [ask(toy), ask(toy)] == ["1 compiled", "1 loaded"]
    (toy / "engine/callee.py").write_text(CALLEE.format(2))
    assert ask(toy) == "2 compiled"


def test_damaged_files_cost_one_compilation(toy):
    ask(toy)
    for pattern in ("*.nbi", "*.nbc"):
        (path,) = (toy / "cache").rglob(pattern)
        path.write_bytes(path.read_bytes()[:40])
        assert ask(toy) == "1 compiled"
    assert ask(toy) == "1 loaded"


def test_damage_inside_the_machine_code_costs_one_compilation(toy):
    ask(toy)
    (path,) = (toy / "cache").rglob("*.nbc")
    data = path.read_bytes()
    path.write_bytes(data[:200] + bytes(128) + data[328:])
    assert [ask(toy), ask(toy)] == ["1 compiled", "1 loaded"]


def test_a_folder_that_cannot_be_made_is_done_without(toy):
    (toy / "cache").write_text("a file is in the way")
    assert ask(toy) == "1 compiled"
