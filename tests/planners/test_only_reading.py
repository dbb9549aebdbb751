"""Planners only read: the map, the events, and the units' positions and hit points are write-protected as they plan."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

from engine.planners.registry import planner_names

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs mprotect, and a crash that opens no dialog")


def play_protected(*planners):
    command = [sys.executable, "-X", "faulthandler", "-m", "tests.support.write_protection", *planners]
    return subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False)


def test_no_planner_writes_to_the_world_even_for_a_moment():
    process = play_protected(*planner_names(), "weakest")
    assert process.returncode == 0, process.stdout + process.stderr


def test_the_protection_catches_a_write_that_is_undone():
    process = play_protected("vandal")
    assert process.returncode == -signal.SIGSEGV
    assert "in decide" in process.stderr
