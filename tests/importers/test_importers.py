import base64
import json
import pickle
import zlib

import numpy as np
import pytest

from engine import read_map, read_problems
from engine.scenario import ScenarioError, load
from engine.scenario.importers import LayerChoiceNeeded, Options, Problem, import_scenario, movingai
from game.cli import main

GRID = "type octile\nheight 2\nwidth 3\nmap\n.@G\nST.\n"
PACKED = base64.b64encode(zlib.compress(np.array([0, 2 | 1 << 31, 3], "<u4").tobytes())).decode()
TILES = """<tile id="1"><properties><property name="kind" value="Stone"/></properties></tile>
<tile id="2"><properties><property name="cost" value="2.5"/></properties></tile>"""


def write(folder, name, text):
    (folder / name).write_bytes(text.encode())
    return folder / name


def tmx(data, tiles="", head='orientation="orthogonal"'):
    layer = f'<group><layer name="Top" width="3" height="1">{data}</layer></group>'
    return f'<map {head} width="3" height="1"><tileset firstgid="1">{tiles}</tileset>{layer}</map>'


@pytest.mark.parametrize("text", [GRID, "\ufeff" + GRID.replace("\n", " \r\n"), GRID.strip()])
def test_the_command_imports_a_moving_ai_map(tmp_path, text):
    with pytest.raises(SystemExit, match="0"):
        main(["import", str(write(tmp_path, "a.map", text)), "--output", str(tmp_path / "a.toml")])
    assert load(tmp_path / "a.toml").rows == (".#.", ".#.")


def test_a_problem_keeps_the_size_of_the_map_that_it_was_made_for(tmp_path):
    problems = read_problems(write(tmp_path, "a.scen", "version 1\n0 a.map 6 4 0 1 2 0 2.5\n0 b.map 3 2 0 1 2 0 2.5\n"))
    for each in (problems, pickle.loads(pickle.dumps(problems))):
        assert [problem.map_size for problem in each] == [(6, 4), (3, 2)]
    start, goal, length = problems[0]
    by_hand = Problem(start, goal, length)
    assert (by_hand, repr(by_hand), by_hand.map_size) == (problems[0], repr(problems[0]), None)


def test_problems_are_read_up_to_the_limit_and_none_past_it_is_parsed(tmp_path, monkeypatch):
    monkeypatch.setattr(movingai, "MAX_PROBLEMS", 20)
    full = "version 1\n" + "0 a.map 3 2 0 1 2 0 2.5\n\n" * 20
    assert len(read_problems(write(tmp_path, "a.scen", full))) == 20
    with pytest.raises(ScenarioError, match="over the limit of 20 problems"):
        read_problems(write(tmp_path, "a.scen", full + "not parsed\n"))


def test_problems(tmp_path):
    assert read_problems(write(tmp_path, "a.scen", "version 1\n0\tmy a.map\t3\t2\t0\t1\t2\t0\t2.5\n")) == [
        ((0, 1), (2, 0), 2.5)
    ]


@pytest.mark.parametrize(
    "data",
    [
        '<data encoding="csv">\n0,2,\n3\n</data>',
        f'<data encoding="base64" compression="zlib">\n {PACKED}\n</data>',
        '<data><tile/><tile gid="2"/><tile gid="3"/></data>',
        '<data encoding="csv"><chunk x="-16" y="-16" width="3" height="1">0,2,3</chunk></data>',
    ],
)
def test_tile_properties_in_every_encoding(tmp_path, data):
    scenario = import_scenario(write(tmp_path, "a.tmx", tmx(data, TILES)))
    assert (scenario.rows, scenario.terrain["a"].cost) == ((".2a",), 2.5)


def test_an_unmarked_map_offers_its_layers(tmp_path):
    layer = {"type": "tilelayer", "name": "Top", "width": 2, "height": 1, "data": [0, 5]}
    path = write(tmp_path, "a.tmj", json.dumps({"orientation": "orthogonal", "layers": [layer]}))
    with pytest.raises(LayerChoiceNeeded, match=r"a\.tmj.*'Top'") as caught:
        import_scenario(path)
    assert import_scenario(path, Options(rock_layers=caught.value.layers)).rows == (".#",)
    assert import_scenario(path, Options(wall_tiles=[5], wall_kind="iron")).rows == (".3",)


def test_hexes_are_for_the_library_only(tmp_path):
    path = write(
        tmp_path, "a.tmx", tmx('<data encoding="csv">1,1,3</data>', TILES, 'orientation="hexagonal" staggeraxis="x"')
    )
    grid = read_map(path).nav_grid()
    assert (grid.layout.name, grid.find_path((0, 0), (2, 0)).cost) == ("flat-odd", 3.5)
    with pytest.raises(ScenarioError, match="battles are on squares"):
        import_scenario(path)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.map", GRID.replace("T", "?"), "line 6: unknown letter"),
        ("a.map", GRID.replace("width 3", "width 99999"), "a side runs"),
        ("a.tmx", "<map", "damaged"),
        ("a.tmj", "[]", "damaged"),
        ("a.tmx", tmx('<data encoding="csv">1</data>'), "does not hold"),
    ],
)
def test_bad_files_name_the_cause(tmp_path, name, text, words):
    with pytest.raises(ScenarioError, match=words):
        read_map(write(tmp_path, name, text))
