import csv
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from engine.battle import Battle
from engine.scenario import load, loads, save
from engine.scenario.generators import FAMILIES, city, generate
from game.cli import main
from tests.support.scenes import scene


@pytest.fixture
def breachline(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")

    def run(arguments):
        with pytest.raises(SystemExit) as ended:
            main(arguments.split())
        return ended.value.code, *capsys.readouterr()

    return run


def test_generate_prints_or_writes_and_replaces_nothing_unasked(breachline):
    assert loads(breachline("generate City --seed 4 --units 50")[1], "text") == city(4, 50)
    assert breachline("generate all --maps 2 --seed 5 -o a/b")[0] == 0
    assert len(list(Path("a/b").iterdir())) == 2 * len(FAMILIES) and load("a/b/fort-6.toml") == generate("fort", 6)
    assert breachline("generate base -o a/b/fort-6.toml")[0] == 2 and load("a/b/fort-6.toml").name == "fort-6"
    assert breachline("generate base -o a/b/fort-6.toml --force")[0] == 0 and load("a/b/fort-6.toml").name == "base-0"


def test_every_source_and_every_output_with_any_number_of_processes(breachline):
    Path("mine/old").mkdir(parents=True)
    save(scene("..D", ("even", 0, 0)), "mine/a.toml")
    save(scene(".#D", ("scout", 0, 0)), "mine/old/a.toml")
    command = "compare mine mine/a.toml maze --generate skirmish --maps 2 --seed 3 --planner solo --planner army --json"
    alone = breachline(f"{command} --jobs 1")
    pooled = breachline(f"{command} --jobs 3 --csv a.csv --chart a.png")
    assert alone[:2] == pooled[:2]
    data = json.loads(alone[1])
    lines = list(csv.DictReader(Path("a.csv").read_text("utf-8-sig").splitlines()))
    assert list(data["groups"]) == ["mine", "old", "maps", "skirmish"] and data["planners"]["army"]["not_won"] == 1
    names = [str(Path("mine/a.toml")), str(Path("mine/old/a.toml")), "maze", "skirmish-3", "skirmish-4"]
    assert [line["scenario"] for line in lines[::2]] == names
    assert int(lines[-1]["ticks"]) == data["battles"][-1]["ticks"] == Battle(generate("skirmish", 4)).run().ticks
    with Image.open("a.png") as picture:
        assert picture.format == "PNG"


def test_the_tables_fit_80_columns_without_folding(breachline):
    status, out, _ = breachline("compare narrow-passage building-order blank --jobs 1 --max-seconds 18")
    assert status == 0 and max(map(len, out.splitlines())) <= 80
    assert ["map", "classic", "fixed-price", "health-price", "solo", "squad", "army"] in map(
        str.split, out.splitlines()
    )
    assert "narrow-passage" in out and "timeout" in out and "No planner won on" in out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("generate frot", "fort"),
        ("generate fort --maps 2", "--out"),
        ("generate fort --units 9", "cities only"),
        ("compare .", "no .toml files"),
        ("compare --maps 3", "--generate"),
        ("compare --generate bass", "base"),
        ("compare --csv castle.toml", "ends in .csv"),
        ("compare --chart nowhere/a.png", "does not exist"),
        ("compare --jobs 0", "--jobs"),
    ],
)
def test_bad_input_gets_status_2_and_a_message(breachline, arguments, cause):
    status, out, errors = breachline(arguments)
    assert (status, out) == (2, "") and cause in errors


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_ends_every_process_quietly(tmp_path):
    save(scene(".D", ("even", 0, 0, 1, 900_000)), tmp_path / "long.toml")
    command = ["compare", str(tmp_path / "long.toml"), "--planner", "solo", "--planner", "classic", "--jobs", "2"]
    # The first battle to end reports at once, which shows that the processes are at work.
    code = "from game.cli import main, terminal; terminal._LOG_SECONDS = -1; main()"
    save(scene(".D", ("even", 0, 0, 2)), tmp_path / "short.toml")
    with subprocess.Popen(
        [sys.executable, "-c", code, *command, str(tmp_path / "short.toml"), "--max-seconds", "1e6"],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        assert any("Battles: 1 of 4" in line for line in process.stderr)
        os.killpg(process.pid, signal.SIGINT)
        errors = process.communicate(timeout=60)[1]  # the pipe closes only when the workers have ended too
    assert process.returncode == 130 and "Traceback" not in errors and "leaked" not in errors
