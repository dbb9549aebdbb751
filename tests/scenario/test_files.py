"""Finding files, the round trip, and saves that lose nothing."""

import errno
import os

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.grid.kinds import is_map_letter, registered_kinds
from engine.scenario import Scenario, ScenarioError, dumps, limits, load, loads, model, save

SMALL = Scenario(("..1.",), name="Small")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and permission bits")


@st.composite
def scenarios(draw):
    text = st.text(st.characters(codec="utf-8") | st.sampled_from("\"'\\\r\n\t\0\x7f\ufeff"), max_size=8)
    names = text.map(str.lower).filter(bool) | st.sampled_from(["fast", "depot", "archer", "sapper", "mortar"])
    number, time = st.floats(0.001, 1000), st.floats(0, 1e6)
    letters = st.characters(codec="utf-8").filter(lambda c: is_map_letter(c) and c not in registered_kinds())
    terrain = draw(st.dictionaries(letters | st.just("."), st.builds(model.Terrain, text, number), max_size=2))
    plain_units = st.builds(model.UnitType, *[number] * 3)
    own_units = plain_units | st.builds(model.UnitType, *[number] * 3, st.floats(0, 32), st.none() | number)
    units = model.UNIT_TYPES | draw(st.dictionaries(names, own_units, max_size=2))
    own_buildings = st.builds(model.BuildingType, st.integers(1, 3), number, number | st.just(0), number)
    own_buildings |= st.builds(model.BuildingType, st.just(1), number, st.just(1000), number, number, number)
    buildings = model.BUILDING_TYPES | draw(st.dictionaries(names, own_buildings, max_size=2))
    open_letter = st.sampled_from([".", "f", *terrain])
    return Scenario(
        rows=(*(draw(st.text(open_letter, min_size=4, max_size=4)) for _ in range(3)), "#1.~"),
        name=draw(text),
        description=draw(text),
        stacking=draw(st.booleans()),
        buildings=(model.Building(draw(st.sampled_from(list(buildings))), 0, 0, draw(st.none() | number)),),
        deployments=(model.Deployment(draw(st.sampled_from(list(units))), 3, 0, draw(st.integers(1, 9)), draw(time)),),
        spawns=(model.Spawn(3, 1),),
        wall_hp=(model.WallHp(1, 3, draw(number)),),
        edits=(model.Edit(draw(time), 0, 3, draw(open_letter)),),
        settings=model.Settings(draw(st.none() | number), draw(number), draw(st.integers(1, 32)), draw(number)),
        unit_types=units,
        building_types=buildings,
        terrain=terrain,
    )


@settings(max_examples=80, deadline=None, derandomize=True, database=None)
@given(scenarios())
def test_the_round_trip_loses_nothing(scenario):
    read = loads(dumps(scenario))
    assert read == scenario
    assert list(read.kinds()) == list(scenario.kinds())


def test_a_written_file_leaves_defaults_out():
    scenario = Scenario(
        ("..", ".1"),
        deployments=(model.Deployment("fast", np.int32(1), 0), model.Deployment("fast", 0, 0, 2, np.float64(1.5))),
        unit_types=model.UNIT_TYPES | {"fast": model.UnitType(4, 25.0, 60)},
    )
    assert dumps(scenario) == (
        'format = 1\nmap = """\n..\n.1\n"""\n'
        "deployments = [\n"
        '  { type = "fast", x = 1, y = 0 },\n'
        '  { type = "fast", x = 0, y = 0, count = 2, time = 1.5 },\n'
        "]\n\n[unit_types.fast]\ndps = 25\n"
    )


def test_a_file_wins_over_a_ready_map_but_a_folder_does_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(SMALL, "maze")
    (tmp_path / "Castle").mkdir()
    assert load("maze") == SMALL
    assert load("Castle").name == "Castle"


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("casle", "did you mean 'castle'"),
        ("wdie.toml", "did you mean 'wide.toml'"),
        ("wide.toml", "line 1: byte 0xff is not UTF-8"),
        (".", "is a folder"),
    ],
)
def test_what_cannot_be_read(name, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "wide.toml").write_text(dumps(SMALL), encoding="utf-16")
    with pytest.raises(ScenarioError, match=f"^{name}: .*{words}"):
        load(name)


def test_a_file_over_the_limit_is_neither_read_nor_written(tmp_path, monkeypatch):
    save(SMALL, path := tmp_path / "a.toml")
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    with pytest.raises(ScenarioError, match="limit"):
        load(path)
    with pytest.raises(ScenarioError, match="limit"):
        save(SMALL, path)


@posix_only
def test_a_save_follows_a_link_and_keeps_permissions(tmp_path):
    real, link = tmp_path / "real.toml", tmp_path / "link.toml"
    real.touch()
    real.chmod(0o640)
    link.symlink_to(real)
    save(SMALL, link)
    assert link.is_symlink() and load(real) == SMALL and real.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("step", ["fsync", "replace"])
def test_a_failed_save_leaves_the_old_file_and_no_litter(step, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    save(SMALL, path := tmp_path / "a.toml")
    monkeypatch.setattr(os, step, fail)
    with pytest.raises(ScenarioError, match=r"a\.toml: not saved: No space"):
        save(load("blank"), path)
    assert load(path) == SMALL and list(tmp_path.iterdir()) == [path]


def test_what_cannot_be_saved(tmp_path):
    for scenario, path in ((SMALL, tmp_path), (SMALL, tmp_path / "no" / "a.toml"), (Scenario(()), tmp_path / "a.toml")):
        with pytest.raises(ScenarioError, match="not saved"):
            save(scenario, path)
    assert not list(tmp_path.iterdir())
