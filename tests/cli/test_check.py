import json
import shutil
from pathlib import Path

import pytest

from game.cli import main
from tests.support.samples import SAMPLES, SAVED

KINDS = {
    "scenario.toml": "scenario",
    "recovery/0bc58abb5443.toml": "scenario",
    "settings.json": "settings",
    "siege-game.json": "siege-game",
    "siege-scores.json": "siege-scores",
}


@pytest.fixture(autouse=True)
def saved_by_1_0(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(SAVED / "1.0", tmp_path / "home"))


@pytest.fixture
def check(capsys):
    def run(*files):
        before = {path: path.read_bytes() for path in Path().rglob("*.*")}
        with pytest.raises(SystemExit) as stop:
            main(["check", *files, "--json"])
        assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before
        return stop.value.code, [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return run


def test_all_that_1_0_saved_is_sound(check):
    expected = [{"file": file, "kind": kind, "ok": True} for file, kind in KINDS.items()]
    expected[3] |= {"wave": 2, "gold": 124, "score": 650}
    assert check(*KINDS) == (0, expected)


@pytest.mark.parametrize(("file", "kind"), KINDS.items())
def test_a_file_is_known_under_any_name_and_as_notepad_saves_it(check, file, kind):
    Path("copy.txt").write_bytes(b"\xef\xbb\xbf" + Path(file).read_bytes().replace(b"\n", b"\r\n"))
    status, (line,) = check("copy.txt")
    assert (status, line["kind"]) == (0, kind)


@pytest.mark.parametrize(("file", "kind"), KINDS.items())
@pytest.mark.parametrize("kept_bytes", [0, 22])
def test_a_file_cut_short_is_not_sound_and_the_others_are_still_checked(check, file, kind, kept_bytes):
    Path(file).write_bytes(Path(file).read_bytes()[:kept_bytes])
    status, (cut, ready_map) = check(file, "castle")
    assert (status, cut["kind"], cut["ok"], ready_map["ok"]) == (2, kind, False, True)
    assert cut["error"].startswith(file)


@pytest.mark.parametrize(("suffix", "kind"), [(".map", "map"), (".tmx", "map"), (".tmj", "map"), (".scen", "problems")])
def test_files_to_import(check, suffix, kind):
    Path(f"a{suffix}").write_text(SAMPLES[suffix], encoding="utf-8")
    assert check(f"a{suffix}") == (0, [{"file": f"a{suffix}", "kind": kind, "ok": True}])


@pytest.mark.parametrize(
    ("text", "kind", "cause"),
    [
        ('{"volume": 7}', "settings", "volume"),
        ('{"format": 2, "best": {}}', "siege-scores", "format 2"),
        ('{"name": "left-pad"}', "unknown", "it is not"),
        (None, "unknown", "no such file"),
    ],
)
def test_the_cause_is_named(check, text, kind, cause):
    if text:
        Path("a.json").write_text(text)
    status, (line,) = check("a.json")
    assert (status, line["kind"]) == (2, kind) and cause in line["error"]


def test_people_get_a_line_a_file_and_the_cause_on_standard_error(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["check", "siege-game.json", "[red]gone.toml"])
    out, errors = capsys.readouterr()
    assert (
        out == "siege-game.json: siege-game, sound, wave 2, gold 124, score 650\n[red]gone.toml: scenario, NOT sound\n"
    )
    assert "[red]gone.toml: no such file" in errors
