"""Compiling and caching are tried on a toy engine, in new processes, so that the real cache is left alone."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import engine.kernels

CALLEE = "from engine.kernels import helper\n@helper\ndef number(): return {}\n"
CALLER = """from engine.kernels import kernel
from engine import callee
number = callee.number
@kernel
def answer() -> int: return number()
@kernel
def twice() -> int: return 2 * answer()
"""
ASK = """
import sys
from engine.caller import answer
print(answer(), "compiled" if "numba" in sys.modules else "loaded")
"""
WARM_UP = """
import sys
from engine.kernels.preparation import warm_up
shares = []
warm_up(shares.append)
from engine.caller import answer, twice
assert shares == sorted(shares) and all(0 <= share <= 1 for share in shares)
print(answer(), twice(), "compiled" if shares else "loaded", "numba" in sys.modules)
"""


@pytest.fixture
def toy(tmp_path):
    shutil.copytree(Path(engine.kernels.__file__).parent, tmp_path / "engine/kernels")
    for name, source in {"__init__": "", "callee": CALLEE.format(1), "caller": CALLER}.items():
        (tmp_path / f"engine/{name}.py").write_text(source)
    return tmp_path


def run(toy, program):
    """As a script with no main guard, on a machine with no C compiler and no linker."""
    (toy / "host.py").write_text(program)
    path = os.environ["PATH"] if sys.platform == "win32" else ""
    environment = os.environ | {"BREACHLINE_CACHE_DIR": str(toy / "cache"), "PATH": path}
    return subprocess.run([sys.executable, "-B", "host.py"], cwd=toy, env=environment, capture_output=True, text=True)


def ask(toy, program=ASK):
    done = run(toy, program)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def test_a_kernel_is_kept_until_its_callee_changes(toy):
    assert [ask(toy), ask(toy)] == ["1 compiled", "1 loaded"]
    (toy / "engine/callee.py").write_text(CALLEE.format(2))
    assert ask(toy) == "2 compiled"


@pytest.mark.parametrize("damage", [lambda data: data[:40], lambda data: data[:200] + bytes(64) + data[264:]])
def test_damaged_files_cost_one_compilation(toy, damage):
    ask(toy)
    for path in (toy / "cache").rglob("*.z"):
        path.write_bytes(damage(path.read_bytes()))
    assert [ask(toy), ask(toy)] == ["1 compiled", "1 loaded"]


def test_warm_up_compiles_every_kernel_elsewhere_without_running_any(toy):
    assert [ask(toy, WARM_UP), ask(toy, WARM_UP)] == ["1 2 compiled False", "1 2 loaded False"]


def test_a_folder_that_cannot_be_made_is_done_without(toy):
    (toy / "cache").write_text("a file is in the way")
    assert [ask(toy), ask(toy, WARM_UP)] == ["1 compiled", "1 2 compiled False"]


def test_a_kernel_that_does_not_compile_is_named_with_its_fault(toy):
    (toy / "engine/callee.py").write_text(CALLEE.format("no_such_name"))
    errors = run(toy, WARM_UP).stderr
    assert "CompileError: engine.caller." in errors and "no_such_name" in errors


def test_code_for_a_source_that_was_edited_under_a_running_program_is_not_loaded(toy):
    edit = f"import engine.caller, pathlib; pathlib.Path('engine/callee.py').write_text({CALLEE.format(2)!r})"
    assert "its source has changed" in run(toy, edit + WARM_UP).stderr


def test_a_worker_that_dies_is_reported_and_the_next_try_works(toy):
    program = """
from engine.kernels.errors import CompileError
from engine.kernels.jit.loading import _pool
from engine.kernels.preparation import prepare
preparation = prepare("engine")
for thread, worker in list(_pool._workers.items()):
    worker.kill()
    thread.join()
try:
    preparation.wait()
except CompileError as error:
    print("Memory may have run out" in str(error))
"""
    assert ask(toy, program + WARM_UP).split() == ["True", "1", "2", "compiled", "False"]


def test_the_hosts_own_numba_is_left_as_it_was(toy):
    program = """
import os, numba, numpy as np
settings = lambda: ({k: v for k, v in vars(numba.config).items() if k.isupper()}, dict(os.environ))
before = settings()
from engine.caller import answer
print(answer(), numba.njit(lambda n: (np.arange(n) * 2).sum() + min(n, 3))(4), settings() == before)
"""
    assert ask(toy, program) == "1 15 True"
