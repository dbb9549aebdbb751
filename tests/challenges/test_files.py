"""Level files, the progress file, and the commands that read them."""

import json
from pathlib import Path

import pytest

from engine.challenges.catalogue import load_level
from engine.challenges.model import HOLD, STORM, Attempt
from engine.challenges.progress import FILE_NAME, Progress, Record, load_records
from engine.challenges.reading import loads_level
from engine.challenges.replay import replay
from engine.scenario import ScenarioError, loads
from game.cli import main
from game.file_check import check_file
from tests.support.levels import HOLD_TEXT, STORM_TEXT

WRONG_HOLD = [
    ('"hold"', '"hodl"', "challenge.kind: unknown kind of level 'hodl'; did you mean 'hold'"),
    ('kind = "hold"', "", "challenge: the key 'kind' is missing"),
    ("[challenge]", "[chalenge]", "no .challenge. table"),
    ("budget =", "budgit =", "unknown key 'budgit'; did you mean 'budget'"),
    ("budget = 4", "budget = 4.5", "challenge.budget: must be a whole number"),
    ("budget = 4", "budget = 1", "solution: it costs 2, which is over the budget of 1"),
    ("budget = 4", 'budget = 4\nname = "x"', "move it above the first"),
    ("budget = 4", "budget = 4\ntime_limit = 1e6", "time_limit: .* over the limit of 300"),
    ("budget = 4", "budget = 4\ndial = { x = 3, y = 0 }", "dial: there is no wall"),
    ("budget = 4", "budget = 4\ndial = { x = 7, y = 0, most = 125 }", "whole number of steps"),
    ("wood = 1", "water = 1", "prices: unknown wall, terrain or building type 'water'"),
    ("wood = 1", "wood = 0", "prices.wood: 0 is under the lower limit"),
    ("[6, 7, 7.5]", "[6, 7]", "one, two and three stars"),
    ("[6, 7, 7.5]", "[7, 6, 8]", "longer than the one before"),
    ("[6, 7, 7.5]", "[6, 7, nan]", r"stars\[3\]: must be a finite number"),
    ("[6, 7, 7.5]", "6", "stars: must be a list"),
    ("x = 7, y = 3", "x = 7", r"solution.pieces\[1\]: the key 'y' is missing"),
    ("x = 0, y = 0 }", "x = 0, y = 0, count = 201 }", "201 units is over the limit of 200"),
    ("[unit_types.even]", "[unit_types.odd]", r"deployments\[1\].type: unknown unit type 'even'"),
]
WRONG_STORM = [
    ("width = 2", "width = 20", r"zones\[1\]: reaches past the edge"),
    ("x = 0, y = 0, width", "x = 1, y = 0, width", "the planners must land where the player can"),
    ("time_limit = 20", "budget = 3", "budget: is only for a Hold level"),
    ("[[1, 3]]", "[1, 3]", r"landings\[1\]: must be a cell, written \[x, y\]"),
    ("targets =", "target =", "did you mean 'targets'"),
    ("[[11, 0]]", '[[11, "a"]]', r"orders\[1\].targets\[1\]: must be a whole number"),
]


@pytest.mark.parametrize(
    ("text", "old", "new", "message"),
    [*((HOLD_TEXT, *case) for case in WRONG_HOLD), *((STORM_TEXT, *case) for case in WRONG_STORM)],
    ids=[case[2] for case in (*WRONG_HOLD, *WRONG_STORM)],
)
def test_a_wrong_entry_is_named(text, old, new, message):
    assert old in text
    with pytest.raises(ScenarioError, match=f"^mine.toml: .*{message}"):
        loads_level(text.replace(old, new), "mine", "mine.toml")


def test_a_file_as_people_save_it_is_the_same_level(tmp_path):
    typed = HOLD_TEXT.replace('"hold"', '"Hold"').replace("stone", "Stone").replace("budget = 4", "budget = 4.0")
    (tmp_path / "mine.toml").write_bytes(typed.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_level(tmp_path / "mine.toml") == loads_level(HOLD_TEXT, "mine")
    assert check_file(str(tmp_path / "mine.toml")).kind == "level"


def test_the_manuals_example_earns_three_stars_and_none_when_idle():
    page = (Path(__file__).parents[2] / "docs/challenges.md").read_text(encoding="utf-8")
    level = loads_level(page.split("```toml\n")[1].split("```")[0], "ford")
    assert (replay(level, level.solution).stars, replay(level, Attempt()).stars) == (3, 0)


def test_the_scenario_reader_says_where_a_level_belongs():
    with pytest.raises(ScenarioError, match="level of Challenges"):
        loads(HOLD_TEXT)


def command(capsys, *arguments):
    with pytest.raises(SystemExit) as stopped:
        main(["challenges", *map(str, arguments)])
    return stopped.value.code, *capsys.readouterr()


def test_the_command_plays_a_players_own_levels(tmp_path, capsys):
    texts = {
        "good": HOLD_TEXT,
        "lazy": HOLD_TEXT.replace("[6, 7, 7.5]", "[1, 2, 9]").replace("x = 7, y = 3", "x = 4, y = 0"),
        "unsolved": STORM_TEXT.split("[solution]")[0],
    }
    for name, text in texts.items():
        (tmp_path / f"{name}.toml").write_text(text)
    status, output, _ = command(capsys, *(tmp_path / f"{name}.toml" for name in texts), "--json")
    assert status == 0
    assert list(map(json.loads, output.splitlines())) == [
        {"level": "good", "kind": "hold", "stars_by_solution": 3, "stars_when_idle": 0},
        {"level": "lazy", "kind": "hold", "stars_by_solution": 2, "stars_when_idle": 2},
        {"level": "unsolved", "kind": "storm", "stars_by_solution": 0, "stars_when_idle": 0},
    ]


def test_the_command_refuses_a_mistyped_name_before_it_plays_anything(capsys):
    status, output, errors = command(capsys, "mind-the-gap", "weak-gaet", "--json")
    assert (status, output) == (2, "") and "did you mean 'weak-gate'" in errors


def record(kind, stars, ticks):
    return Record(kind, stars, ticks, Attempt())


def test_only_a_better_result_replaces_a_record(tmp_path):
    progress = Progress(tmp_path)
    held = [progress.add("a", record(HOLD, *result)) for result in [(3, 500), (3, 499), (3, 501), (3, None), (3, 999)]]
    stormed = [progress.add("b", record(STORM, *result)) for result in [(2, 500), (2, 501), (2, 499)]]
    assert (held, stormed) == ([True, False, True, True, False], [True, False, True])
    assert Progress(tmp_path).records == {"a": record(HOLD, 3, None), "b": record(STORM, 2, 499)}
    assert check_file(str(tmp_path / FILE_NAME)).facts == {"levels": 2, "stars": 5}


def test_two_windows_lose_nothing_of_each_others(tmp_path):
    first, second = Progress(tmp_path), Progress(tmp_path)
    first.add("a", record(HOLD, 3, 500))
    second.add("a", record(HOLD, 1, 100))
    second.add("b", record(HOLD, 2, 100))
    assert {name: each.stars for name, each in load_records(tmp_path / FILE_NAME).items()} == {"a": 3, "b": 2}


@pytest.mark.parametrize("content", [b"", b'{"format": 1, "records": {"a', b'{"format": 2, "records": {}}', b"\xff"])
def test_a_file_that_cannot_be_read_is_reported_and_kept(tmp_path, content):
    (tmp_path / FILE_NAME).write_bytes(content)
    checked = check_file(str(tmp_path / FILE_NAME))
    assert checked.kind == "challenge-progress" and checked.error
    progress = Progress(tmp_path)
    assert "cannot be read" in progress.warnings[0]
    progress.add("a", record(HOLD, 1, 100))
    assert (tmp_path / "challenge-progress-damaged-1.json").read_bytes() == content
    assert Progress(tmp_path).stars("a") == 1


def test_a_save_that_fails_is_reported_and_made_good_by_the_next(tmp_path):
    folder = tmp_path / "data"
    folder.touch()
    progress = Progress(folder)
    progress.add("a", record(HOLD, 1, 100))
    assert "not saved" in progress.warnings[-1]
    folder.unlink()
    progress.add("b", record(HOLD, 1, 100))
    assert set(Progress(folder).records) == {"a", "b"}
