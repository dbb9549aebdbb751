"""A full disk, a kill, a second writer and Ctrl-C: a message where one is due, and the user's files stay whole."""

import csv
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from engine.scenario import load, save
from game.cli import main
from game.settings import HOME_VARIABLE, Settings, load_settings, save_settings
from tests.support.samples import SAMPLES

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits, signals and devices")
resource = pytest.importorskip("resource")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(HOME_VARIABLE, str(tmp_path))


def status_of(command):
    with pytest.raises(SystemExit) as ended:
        main(command.split())
    return ended.value.code


def on_a_full_disk(job):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20, before[1]))
    try:
        return job()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def files():
    return {file.name: file.read_bytes() for file in Path().iterdir()}


def start(*arguments, stdout=subprocess.PIPE, **environment):
    pipes = {"stdout": stdout, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, *arguments], env=os.environ | environment, **pipes)


@pytest.mark.parametrize(
    "command",
    [
        "compare l-corner --planner solo --jobs 1 --csv a.csv",
        "compare l-corner --planner solo --jobs 1 --chart a.png",
        "run l-corner --planner solo --trace .",
        "generate fort -o a.toml --force",
        "import a.map -o a.toml --force",
    ],
)
def test_a_full_disk_leaves_the_old_file(capsys, command):
    Path("a.map").write_text(SAMPLES[".map"])
    assert status_of(command) == 0
    before = files()
    assert on_a_full_disk(lambda: status_of(command)) == 2
    assert "not saved: File too large" in capsys.readouterr().err and files() == before


def test_a_kill_in_mid_save_leaves_the_old_files():
    save(load("castle"), "a.toml")
    save_settings(Settings(width=900))
    code = """
import os, resource, signal
from engine.scenario import load, save
from game.settings import Settings, save_settings
for job in (lambda: save(load("maze"), "a.toml"), lambda: save_settings(Settings())):
    if os.fork() == 0:
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))
        job()
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""
    assert start("-c", code).communicate()[0].split() == [str(-signal.SIGXFSZ)] * 2
    assert load("a.toml") == load("castle") and load_settings().width == 900


def test_two_writers_never_leave_a_mixture():
    scenarios = [load("castle"), load("maze")]

    def save_and_load(turn):
        save(scenarios[turn % 2], "a.toml")
        return load("a.toml")

    with ThreadPoolExecutor(4) as pool:
        assert all(found in scenarios for found in pool.map(save_and_load, range(40)))
    assert list(files()) == ["a.toml"]


@pytest.mark.parametrize("command", ["generate skirmish", "maps"])
def test_output_to_a_full_disk_gets_one_line(command):
    with Path("/dev/full").open("w") as full, start("-m", "game", *command.split(), stdout=full) as process:
        errors = process.communicate()[1]
    assert (process.returncode, errors) == (1, "breachline: [Errno 28] No space left on device\n")


def test_a_closed_pipe_does_not_cost_the_csv():
    reader, writer = os.pipe()
    os.close(reader)
    with start("-m", "game", "compare", "l-corner", "--planner=solo", "--csv=a.csv", stdout=writer) as process:
        os.close(writer)
        assert "Traceback" not in process.communicate()[1]
    assert "l-corner" in Path("a.csv").read_text()


def test_a_terminal_without_some_letter_gets_an_escape():
    out, errors = start("-m", "game", "maps", PYTHONIOENCODING="ascii").communicate()
    assert "256\\xd7256" in out and not errors


def test_ctrl_c_while_compiling_is_quiet_and_a_cache_that_cannot_be_kept_is_told_of():
    Path("file").touch()
    with start("-m", "game", "run", "castle", BREACHLINE_CACHE_DIR="file/cache") as process:
        assert "at every start" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.communicate() == ("", "")
    assert process.returncode == 130


def test_ctrl_c_while_loading_is_quiet():
    code = """
import runpy, signal, sys
sys.addaudithook(lambda event, its: event == "import" and its[0] == "numpy" and signal.raise_signal(signal.SIGINT))
runpy.run_module("game", run_name="__main__")
"""
    with start("-c", code, "maps") as process:
        assert process.communicate() == ("", "")
    assert process.returncode == 130


@pytest.mark.parametrize(
    "command", ["{}", "run {}", "compare {}", "import {}.map -o a.toml", "import a.map -o {}", "record -o {}/a.gif"]
)
def test_a_name_too_long_for_a_file_is_bad_input(command):
    Path("a.map").write_text(SAMPLES[".map"])
    assert status_of(command.format("x" * 300)) == 2


@pytest.mark.parametrize("stem", ["=1+1", '[red]a,"b"', "a\nb\x1b[2J", "caf\udce9"])
def test_a_maps_name_stays_text_in_every_report(capsys, stem):
    Path(stem).mkdir()
    save(load("l-corner"), f"{stem}/{stem}.toml")
    with pytest.raises(SystemExit, match="0"):
        main(
            ["compare", stem, "maze", "--planner=solo", "--planner=classic", "--jobs=1", "--csv=a.csv", "--chart=a.png"]
        )
    assert ascii(stem)[1:-1] in capsys.readouterr().out
    with Path("a.csv").open(encoding="utf-8-sig", newline="") as file:
        cell = next(csv.DictReader(file))["scenario"]
    assert cell == {"=1+1": "'=1+1", "caf\udce9": "caf\\udce9"}.get(stem, stem)
