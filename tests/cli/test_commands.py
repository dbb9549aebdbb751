import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest

from engine.battle import Battle
from engine.scenario import ready_maps, save
from game.cli import main
from tests.support.marks import linux_only
from tests.support.referee import record
from tests.support.scenes import scene

LANE = scene("...1..D", ("even", 0, 0, 2))


@pytest.fixture
def breachline(capsys, tmp_path, monkeypatch):
    """Runs the command in a folder that holds lane.toml, and returns its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    save(LANE, tmp_path / "lane.toml")

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(list(arguments))
        return ended.value.code, *capsys.readouterr()

    return run


def test_json_is_one_line_a_file_and_nothing_else(breachline, planner):
    status, out, _ = breachline("run", "lane.toml", "blank", "lane.toml", "--planner", planner.upper(), "--json")
    first, blank, again = map(json.loads, out.splitlines())
    assert (status, blank["scenario"], blank["outcome"]) == (0, "blank", "lost")
    timing = first.pop("tick_ms")
    assert timing.keys() == {"mean", "p99", "max"} and 0 < timing["mean"] <= timing["max"]
    assert first == {
        "scenario": "lane",
        "planner": planner,
        "stacking": True,
        "outcome": "won",
        "seconds": round(first["ticks"] / 30, 4),
        "ticks": Battle(LANE, planner).run().ticks,
        "walls_destroyed": 1,
        "walls_damaged": 1,
        "units_lost": 0,
        "state_hash": again["state_hash"],
    }


def test_options_override_the_file(breachline):
    status, out, _ = breachline("run", "lane.toml", "--no-stacking", "--max-seconds", "2", "--json")
    row = json.loads(out)
    assert (status, row["stacking"], row["outcome"], row["ticks"]) == (0, False, "timeout", 60)


def test_a_trace_holds_the_battle(breachline, tmp_path):
    scenario = scene("...... .1..C. ......", ("even", 0, 2, 1, 1), ("scout", 0, 0), ("heavy", 0, 1, 1, 3))
    save(scenario, tmp_path / "v1.2.toml")
    assert breachline("run", "v1.2.toml", "blank", "--trace", "a/b", "--planner", "solo")[0] == 0
    expected = record(Battle(scenario, "solo"))
    with np.load("a/b/v1.2.npz") as trace, np.load("a/b/blank.npz") as empty:
        for column in ("x", "y", "hit"):
            np.testing.assert_allclose(trace[column], getattr(expected, column), atol=1e-5)
        assert set(trace["hit"].flat) == {-1, 1 * 6 + 4} and empty["x"].shape == (1, 0)


@pytest.mark.parametrize(
    "stem", ["[bold]x", "two words", "belägring", "100%", ":smile:", pytest.param("bell\a", marks=linux_only)]
)
def test_an_odd_file_name_stays_text(breachline, tmp_path, stem):
    save(LANE, tmp_path / f"{stem}.toml")
    assert json.loads(breachline("run", f"{stem}.toml", "--json", "--trace", ".")[1])["scenario"] == stem
    assert (tmp_path / f"{stem}.npz").exists()
    assert stem.replace("\a", "\\x07") in breachline("run", f"{stem}.toml")[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run", "FILE"),
        ("run lane.toml missing.toml --json", "missing.toml"),
        ("run castel", "castle"),
        ("run lane.toml --planner sqad", "squad"),
        ("run lane.toml --trace lane.toml", "cannot make the folder"),
        *((f"run lane.toml --max-seconds {seconds}", "above 0") for seconds in ("nan", "inf", "0", "-1")),
        ("oracle --maps 0", "--maps"),
        ("orakle", "oracle"),
    ],
)
def test_bad_input_gets_status_2_and_a_message(breachline, arguments, cause):
    status, out, errors = breachline(*arguments.split())
    assert (status, out) == (2, "")
    assert cause in errors and "Traceback" not in errors


@pytest.mark.parametrize("linked", [False, pytest.param(True, marks=linux_only)])
def test_one_trace_may_not_replace_another(breachline, tmp_path, linked):
    (tmp_path / "old").mkdir()
    save(scene(".D"), tmp_path / "old/other.toml")
    (tmp_path / "old/lane.toml").symlink_to("other.toml") if linked else save(LANE, tmp_path / "old/lane.toml")
    status, _, errors = breachline("run", "lane.toml", "old/lane.toml", "--trace", "out")
    assert status == 2 and "two files are named 'lane'" in errors


def test_maps_lists_every_ready_map(breachline):
    status, out, _ = breachline("maps")
    assert status == 0 and set(ready_maps()) <= set(out.split())


@pytest.mark.parametrize("seed", ["0", "-3"])
def test_the_oracle_prints_its_verdict(breachline, seed):
    status, out, _ = breachline("oracle", "--maps", "3", "--seed", seed, "--no-stacking", "--json")
    verdict = json.loads(out)
    assert (status, verdict["maps"]) == (0, 3)
    assert verdict.keys() == {"maps", "within_5_percent", "worst_pick", "mean_error"}


def start(*arguments, stdout=subprocess.PIPE):
    return subprocess.Popen(
        [sys.executable, "-m", "game", *arguments], stdout=stdout, stderr=subprocess.PIPE, text=True
    )


@pytest.mark.parametrize("arguments", ["maps", "run castle --json"])
def test_a_closed_pipe_ends_the_command_quietly(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    with start(*arguments.split(), stdout=writer) as process:
        os.close(writer)
        errors = process.communicate()[1]
    assert "Traceback" not in errors and "BrokenPipe" not in errors


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_ends_a_long_battle_quietly(tmp_path):
    save(scene(".D", ("even", 0, 0, 1, 900_000)), tmp_path / "long.toml")
    with start("run", "castle", str(tmp_path / "long.toml"), "--json", "--max-seconds", "1e6") as process:
        assert json.loads(process.stdout.readline())["outcome"] == "won"
        process.send_signal(signal.SIGINT)
        errors = process.communicate()[1]
    assert process.returncode == 130 and "Traceback" not in errors
