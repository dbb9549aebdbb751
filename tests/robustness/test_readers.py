"""Every reader, on files as people save them and on seeded damage. `FUZZ_ROUNDS` lengthens the search."""

import os
import random
import sys

import pytest

from engine.scenario import Scenario, ScenarioError, dumps, loads, save
from game.settings import HOME_VARIABLE, Settings, load_settings, save_settings
from tests.support.samples import SAMPLES, SAVED, damaged, read

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 500))
FORMS = {
    "Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old Mac": lambda text: text.replace("\n", "\r"),
    "padded": lambda text: "\n \n" + text.replace("\n", " \t\n") + "\n\n",
    "no last line end": str.rstrip,
}
each_reader = pytest.mark.parametrize("suffix", SAMPLES)


def written(path, text):
    path.write_bytes(text.encode())
    return path


@each_reader
@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, suffix, form):
    clean = read(written(tmp_path / f"a{suffix}", SAMPLES[suffix]))
    assert read(written(tmp_path / f"b{suffix.upper()}", FORMS[form](SAMPLES[suffix]))) == clean


@each_reader
@pytest.mark.skipif(sys.platform != "linux", reason="other systems forbid some of these names")
def test_a_files_name_makes_no_difference(tmp_path, suffix):
    clean = read(written(tmp_path / f"a{suffix}", SAMPLES[suffix]))
    for stem in ["-x", " a b ", "[red]*?{0}%s", "a.b.c", "城", "a\nb", "caf\udce9", "x" * 245]:
        assert read(written(tmp_path / f"{stem}{suffix}", SAMPLES[suffix])) == clean


@each_reader
@pytest.mark.parametrize("stem", ["a\0b", "x" * 5000, "folder"])
def test_a_name_that_is_no_file_gets_a_message(tmp_path, suffix, stem):
    (tmp_path / f"folder{suffix}").mkdir()
    with pytest.raises(ScenarioError):
        read(tmp_path / f"{stem}{suffix}")
    with pytest.raises(ScenarioError, match="not saved"):
        save(Scenario((".",)), tmp_path / f"{stem}{suffix}")


@each_reader
def test_a_damaged_file_is_read_or_refused_in_one_line(tmp_path, suffix):
    path, refused = tmp_path / f"a{suffix}", 0
    for seed in range(ROUNDS):
        path.write_bytes(damaged(SAMPLES[suffix], random.Random(seed)))
        try:
            found = read(path)
        except ScenarioError as error:
            assert str(error).startswith(str(path)) and "\n" not in str(error) and len(str(error)) < 700, seed
            refused += 1
        else:
            assert suffix != ".toml" or loads(dumps(found)) == found, seed
    assert 0 < refused < ROUNDS


def test_damaged_settings_never_stop_the_game(tmp_path, monkeypatch):
    monkeypatch.setenv(HOME_VARIABLE, str(tmp_path))
    text = (SAVED / "1.0/settings.json").read_text(encoding="utf-8")
    for seed in range(ROUNDS // 5):
        (tmp_path / "settings.json").write_bytes(damaged(text, random.Random(seed)))
        save_settings(settings := load_settings())
        assert isinstance(settings, Settings) and load_settings() == settings, seed


@pytest.mark.parametrize("line", ["0", "0 a.map", "0 a.map 3 2 0 0 1 1 inf", "0 a.map 3 2 0 0 3 1 1"])
def test_a_wrong_problem_names_its_line(tmp_path, line):
    with pytest.raises(ScenarioError, match="line 3"):
        read(written(tmp_path / "a.scen", f"version 1\n\n{line}\n"))


def test_map_rows_and_comments_are_not_taken_for_long_keys():
    row = "f." * 100
    for quotes in ('"""', "'''"):
        assert loads(f"format = 1 # it's {row}\nname = '{row}'\nmap = {quotes}\n#.{row}\n..{row}{quotes}").width == 202
