"""Once something has prepared its kernels, it calls no other. Each case has a new process, with none loaded."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

from engine.kernels.jit.catalogue import find_kernels
from engine.kernels.jit.pool import Job, Pool
from engine.kernels.jit.target import this_process
from engine.planners.registry import planner_names
from tests.support.marks import needs_egl

ROOT = Path(__file__).parents[2]
FORBID = "from tests.support.preparing import forbid_late_kernels; forbid_late_kernels()\n"


def run(program):
    done = subprocess.run([sys.executable, "-c", FORBID + program], cwd=ROOT, capture_output=True, text=True)
    return done.returncode, done.stderr


def test_a_kernel_that_was_not_prepared_is_noticed():
    status, errors = run("import engine; engine.NavGrid([[1]])")
    assert status == 3 and "was not prepared" in errors


def test_every_kernel_in_the_source_is_found():
    def is_made_here(node):
        decorated = any(ast.unparse(each) == "kernel" for each in getattr(node, "decorator_list", ()))
        return decorated or (isinstance(node, ast.Call) and ast.unparse(node.func) == "kernel")

    files = [*ROOT.glob("engine/**/*.py"), *ROOT.glob("game/**/*.py")]
    made = sum(is_made_here(node) for file in files for node in ast.walk(ast.parse(file.read_bytes())))
    assert len(find_kernels(["engine", "game"])) == made > 80


def test_after_warm_up_a_wall_can_fall_and_an_army_can_grow():
    program = """
import engine, numpy as np
engine.warm_up()
from engine.battle import Battle
from engine.crowd import Crowd
from engine.scenario.generators import city
grid = engine.NavGrid(np.ones((9, 9)), np.eye(9) * 10)
field = grid.flow_field([(8, 0)], dps=1)
grid.damage_wall((4, 4), 10)
crowd = Crowd(grid)
crowd.flow(crowd.add([(0.5, 8.5)]), field)
crowd.step(0.1)
Battle(city(0, 500)).run(1)
"""
    assert run(program) == (0, "")


@pytest.mark.parametrize(
    "command",
    [
        *(f"run under-the-guns ten-thousand --max-seconds 2 --planner {name}" for name in planner_names()),
        "compare castle --jobs 1 --no-stacking",
        "oracle squad --maps 2",
        "oracle optimum --maps 1",
        "oracle forecast --maps 1",
        "siege --script sensible --seeds 1",
        "challenges first-raid kill-zone",
        "bench --quick",
        pytest.param("profile under-the-guns --frames 300 --size 700x560 --debug --headless", marks=needs_egl),
        pytest.param("profile --siege --frames 30 --size 700x560 --debug --headless", marks=needs_egl),
        pytest.param("record under-the-guns --max-seconds 3 --width 480 --headless", marks=needs_egl),
    ],
)
def test_a_command_prepares_all_that_it_calls(command, tmp_path):
    arguments = command.split() + ["--output", str(tmp_path / "a.gif")] * command.startswith("record")
    status, errors = run(f"from game.cli import main; main({arguments})")
    assert status == 0, errors


def test_urgent_jobs_go_first_and_the_largest_of_them_before_the_rest(monkeypatch):
    monkeypatch.setattr("engine.kernels.jit.pool.usable_cores", lambda: 0)
    jobs = sorted(
        (Job(listed, this_process(), id) for listed in find_kernels(["engine.sim"])), key=lambda job: job.size
    )
    pool = Pool()
    pool.submit(jobs[2:4])
    pool.submit(jobs[1:2])
    pool.submit([jobs[0], jobs[2]], urgent=True)
    assert list(pool._queue) == [jobs[2], jobs[0], jobs[3], jobs[1]]
