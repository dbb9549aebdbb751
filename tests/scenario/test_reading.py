"""Files as people type them, and wrong ones."""

import re
from pathlib import Path

import pytest

from engine.scenario import Scenario, ScenarioError, limits, loads, validate
from engine.scenario.model import Building, Deployment, Settings, Spawn, Terrain, UnitType

MAP = "..2...\n..2.~.\n......\n"
BARE = f'format = 1\nmap = """\n{MAP}"""\n'
CLEAN = BARE + 'buildings = [{ type = "depot", x = 5, y = 0 }]\ndeployments = [{ type = "fast", x = 0, y = 1 }]\n'
SAPPER = "speed = 2\ndps = 400\nhp = 80\n"


def test_a_clean_file():
    assert loads(CLEAN) == Scenario(
        tuple(MAP.split()), buildings=(Building("depot", 5, 0),), deployments=(Deployment("fast", 0, 1),)
    )


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(MAP, "\n \n" + MAP.replace("\n", " \n\t") + "\n"),
        CLEAN.replace("depot", "Depot").replace("fast", "FAST"),
        CLEAN.replace("x = 5", "x = 5.0").replace("format = 1", "format = 1.0"),
        CLEAN + "[unit_types.Fast]\nspeed = 4\n",
        BARE + '[[buildings]]\ntype = "depot"\nx = 5\ny = 0\n[[deployments]]\ntype = "fast"\nx = 0\ny = 1\n',
    ],
)
def test_other_spellings_mean_the_same(text):
    assert loads(text) == loads(CLEAN)


def test_types_and_terrain_start_from_the_built_in_values():
    scenario = loads(f"{BARE}[unit_types.Sapper]\n{SAPPER}[unit_types.heavy]\ndps = 0\n[terrain.'.']\ncost = 2\n")
    assert scenario.unit_types["sapper"] == UnitType(2, 400, 80)
    assert scenario.unit_types["heavy"] == UnitType(1.5, 0, 600)
    assert scenario.terrain == {".": Terrain("ground", 2)}
    assert scenario.kinds()["2"].cost == 2  # A wall leaves ground, so it costs what ground does.


WRONG = [
    ("", "'format' is missing"),
    ("format = 7\nhexes = true", "format: 7 is not known"),
    ("format = 1\nname = \n", "line 2"),
    ('format = 1\nmap = """\n..\n', "line 3"),
    ("format =\xa01\n", r"(at line 1, column 9): 'format =\xa01'"),
    ("a = " + "[" * 5000, "nested past the limit"),
    ("a = " + "9" * 5000, "limit"),
    ('format = 1\nmap = ""', "map: has no rows"),
    (CLEAN.replace("buildings", "bildings"), "unknown key 'bildings'; did you mean 'buildings'?"),
    (CLEAN.replace("x = 0", "X = 0"), "deployments[1]: unknown key 'X'; did you mean 'x'?"),
    (CLEAN.replace("x = 0, ", ""), "deployments[1]: the key 'x' is missing"),
    (CLEAN.replace("fast", "fsat"), "deployments[1].type: unknown unit type 'fsat'; did you mean 'fast'?"),
    (CLEAN.replace("x = 0", "x = 0.5"), "deployments[1].x: must be a whole number, not 0.5"),
    (CLEAN.replace("x = 0", "x = true"), "deployments[1].x: must be a whole number, not true"),
    (CLEAN.replace("x = 0", "x = -1"), "deployments[1].x: -1 is off the map"),
    (CLEAN.replace("x = 0", "x = 0x" + "f" * 5000), "a huge number is off the map"),
    (CLEAN.replace("x = 0", "x = 0, count = 250001"), "count: 250001 is over the limit of 250,000"),
    (CLEAN.replace("x = 0", "x = 0, count = 250000, y = 0 }, { type = 'fast', x = 0"), "250,001 units in all"),
    (CLEAN.replace("x = 0", "x = 0, time = inf"), "time: must be a finite number, not inf"),
    (CLEAN.replace("x = 5", "x = 2"), "buildings[1]: the 1x1 'depot' at x = 2, y = 0 covers stone"),
    (CLEAN.replace("depot", "tower"), "reaches past the edge"),
    (CLEAN.replace("y = 0 }", "y = 0 }, { type = 'depot', x = 5, y = 0 }"), "overlaps the 'depot' of buildings[1]"),
    (CLEAN.replace("..2.~.", "..2.Z."), "map row 2, column 5 (x = 4, y = 1): unknown letter 'Z'"),
    (CLEAN.replace("..2...", "..2.."), "map row 1 (y = 0): has 5 cells where other rows have 6"),
    (CLEAN.replace("..2.~.", "\n..2.~."), "map row 2: is blank"),
    (CLEAN.replace("..2.~.", "." * 2049), "limit of 2,048"),
    (CLEAN.replace(MAP, MAP * 700), "limit of 2,048"),
    (CLEAN.replace("map =", "[settings]\nmap ="), "settings: 'map' is not a key of this table"),
    (f"{BARE}[unit_types.a]\n{SAPPER}spawns = []", "move it above the first [header]"),
    (CLEAN + "squad_radius = 2", "belongs under a [settings] header"),
    (CLEAN + "[spawns]\nx = 1\ny = 1", "spawns: must be a list"),
    (CLEAN + "spawns = [{ x = 0, y = 0 }, { x = 0, y = 3 }]", "spawns[2].y: 3 is off the map"),
    (CLEAN + "wall_hp = [{ x = 0, y = 0, hp = 5 }]", "is 'ground', not a wall"),
    (CLEAN + "wall_hp = [{ x = 2, y = 0, hp = 5 }, { x = 2, y = 0, hp = 6 }]", "hit points from wall_hp[1]"),
    (CLEAN + "edits = [{ time = 1, x = 5, y = 0, cell = '1' }]", "is under the 'depot'"),
    (CLEAN + "edits = [{ time = 1, x = 0, y = 0, cell = '11' }]", "edits[1].cell: unknown letter '11'"),
    (CLEAN + "[settings]\nmax_candidates = 33", "limit of 32"),
    (CLEAN + "[settings]\nwall_hp_multiplier = 0", "must be above 0"),
    (CLEAN + "[unit_types.fast]\nspeed = 0", "unit_types.fast.speed: 0.0 is under the lower limit"),
    (CLEAN + "[unit_types.fast]\ndps = 1e-9", "use 0 for no damage"),
    (CLEAN + "[unit_types.haevy]\ndps = 1", "did you mean 'heavy'?"),
    (f"{CLEAN}[unit_types.a]\n{SAPPER}[unit_types.A]\n{SAPPER}", "'a' and 'A' are one type"),
    (CLEAN + "[building_types.hq]\nsize = 17", "limit of 16"),
    (CLEAN + "[terrain.1]\ncost = 2", "already stands for wood"),
    (CLEAN + "[terrain.sand]\ncost = 2", "'sand' cannot be a map letter"),
    (CLEAN + "".join(f"[terrain.'{chr(0x4E00 + i)}']\ncost = 2\n" for i in range(201)), "limit of 200"),
]


@pytest.mark.parametrize(("text", "words"), WRONG, ids=[words for _, words in WRONG])
def test_a_wrong_file_gets_one_line(text, words):
    with pytest.raises(ScenarioError) as caught:
        loads(text, "siege.toml")
    message = str(caught.value)
    assert message.startswith("siege.toml: ") and words in message and "\n" not in message


@pytest.mark.parametrize(
    ("x", "y", "time", "edits", "lands"),
    [
        (2, 0, 0, [], False),
        (2, 0, 1 / 30, [], False),
        (2, 0, 0.04, [], True),  # The wall may have fallen.
        (5, 0, 0, [], False),
        (5, 0, 1, [], True),  # So may the building.
        (4, 1, 1, [], False),
        (4, 1, 1, [(1, "=")], True),
        (4, 1, 1, [(2, "=")], False),
        (4, 1, 3, [(2, "~"), (1, "=")], False),
        (2, 0, 0, [(0, ".")], True),
        (0, 0, 1, [(0, "#")], True),  # Open at the start.
    ],
)
def test_where_a_unit_may_land(x, y, time, edits, lands):
    text = CLEAN.replace("x = 0, y = 1", f"x = {x}, y = {y}, time = {time}")
    text += "edits = [" + ",".join(f"{{ time = {at}, x = {x}, y = {y}, cell = '{cell}' }}" for at, cell in edits) + "]"
    if lands:
        assert loads(text).unit_count == 1
    else:
        with pytest.raises(ScenarioError, match="cannot land"):
            loads(text)


@pytest.mark.parametrize(
    "fields",
    [
        {"rows": ()},
        {"rows": ["..."]},
        {"name": "\ud800"},
        {"stacking": 1},
        {"spawns": ((0, 0),)},
        {"spawns": (Spawn(1.0, 0),)},
        {"deployments": (Deployment("Fast", 0, 0),)},
        {"deployments": (Deployment("fast", 0, 0, -1),)},
        {"buildings": (Building("depot", 0, 0, float("nan")),)},
        {"settings": Settings(squad_radius="5")},
        {"unit_types": {}},
    ],
)
def test_a_scenario_built_in_code_is_checked_too(fields):
    with pytest.raises(ScenarioError):
        validate(Scenario(**{"rows": ("...",), **fields}))


def test_the_largest_map_is_valid():
    validate(Scenario(("." * limits.MAP_SIDE,) * limits.MAP_SIDE))


def test_the_manual_s_example():
    manual = (Path(__file__).parents[2] / "docs" / "scenario-format.md").read_text(encoding="utf-8")
    scenario = loads(re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)[0])
    assert (scenario.name, scenario.width, scenario.height, scenario.unit_count) == ("River fort", 14, 6, 4)
