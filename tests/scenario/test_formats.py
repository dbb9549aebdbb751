"""Format 2, and the promise that files and programs written for format 1 mean what they always did."""

import pytest
from msgspec.structs import replace

from engine.scenario import (
    BUILDING_TYPES,
    UNIT_TYPES,
    Building,
    BuildingType,
    Deployment,
    Scenario,
    ScenarioError,
    UnitType,
    dumps,
    editing,
    limits,
    loads,
    validate,
)
from engine.scenario.formats import FORMAT_1_BUILDING_TYPES, FORMAT_1_UNIT_TYPES
from engine.siege.campaign import new_campaign
from engine.siege.map_import import to_siege_map
from engine.siege.waves import wave_scenario

ROWS = ("........",) * 3
ONE = 'format = 1\nmap = """\n' + "\n".join(ROWS) + '\n"""\n'
TWO = ONE.replace("format = 1", "format = 2")
OWN_TYPES = """
buildings = [{ type = "mortar", x = 3, y = 0 }, { type = "depot", x = 7, y = 0 }]
deployments = [{ type = "archer", x = 0, y = 0 }, { type = "sapper", x = 0, y = 1 }]
unit_types.Archer = { speed = 3, dps = 20, hp = 50 }
unit_types.sapper = { speed = 3, dps = 250, hp = 70 }
building_types.mortar = { size = 1, hp = 500 }
"""
GUN_AND_DEPOT = Scenario(ROWS, buildings=(Building("hq", 0, 0, required=False), Building("depot", 7, 0)))


def test_format_2_reads_the_new_keys():
    scenario = loads(
        TWO + 'buildings = [{ type = "gun", x = 0, y = 0, required = false }, { type = "mortar", x = 3, y = 0 }]\n'
        "unit_types.ram = { speed = 1, dps = 0, hp = 9, range = 32, wall_dps = 70 }\n"
        "unit_types.archer.dps = 7\n"
        "building_types.gun = { size = 1, hp = 5, range = 6, dps = 2, min_range = 6, splash = 0.5 }\n"
    )
    assert [building.required for building in scenario.buildings] == [False, True]
    assert scenario.unit_types["ram"] == UnitType(1, 0, 9, 32, 70)
    assert scenario.unit_types["archer"] == replace(UNIT_TYPES["archer"], dps=7)
    assert scenario.building_types["gun"] == BuildingType(1, 5, 6, 2, 6, 0.5)


def test_own_types_of_format_1_inherit_nothing_and_keep_their_places():
    scenario = loads(ONE + OWN_TYPES)
    assert scenario.unit_types["archer"] == UnitType(3, 20, 50)
    assert scenario.unit_types["sapper"] == UnitType(3, 250, 70)
    assert scenario.building_types["mortar"] == BuildingType(1, 500)
    assert list(scenario.unit_types)[:5] == ["fast", "balanced", "heavy", "archer", "sapper"]
    assert dumps(scenario).startswith("format = 1\n")
    assert loads(dumps(scenario)) == scenario


def test_own_types_of_format_1_survive_a_save_in_format_2():
    scenario = loads(ONE + OWN_TYPES)
    mortar, depot = scenario.buildings
    scenario = replace(scenario, buildings=(replace(mortar, required=False), depot))
    assert dumps(scenario).startswith("format = 2\n")
    assert loads(dumps(scenario)) == scenario


@pytest.mark.parametrize(
    ("fields", "file_format"),
    [
        ({}, 1),
        ({"deployments": (Deployment("heavy", 0, 0),), "buildings": (Building("cannon", 3, 0),)}, 1),
        ({"deployments": (Deployment("sapper", 0, 0),)}, 2),
        ({"buildings": (Building("mortar", 3, 0),)}, 2),
        ({"buildings": GUN_AND_DEPOT.buildings}, 2),
        ({"unit_types": UNIT_TYPES | {"unused": UnitType(1, 1, 1, wall_dps=0)}}, 2),
        ({"unit_types": UNIT_TYPES | {"archer": UnitType(1, 1, 1)}}, 1),
        ({"building_types": BUILDING_TYPES | {"cannon": BuildingType(1, 1, 5, 5, splash=1)}}, 2),
    ],
)
def test_the_writer_chooses_the_oldest_format_that_will_do(fields, file_format):
    scenario = Scenario(ROWS, **fields)
    assert dumps(scenario).startswith(f"format = {file_format}\n")
    assert loads(dumps(scenario)) == scenario


def test_full_tables_written_for_format_1_are_valid_and_round_trip():
    units = FORMAT_1_UNIT_TYPES | {f"unit{number}": UnitType(1, 1, 1) for number in range(limits.TYPES - 3)}
    scenario = Scenario(ROWS, unit_types=units, building_types=dict(FORMAT_1_BUILDING_TYPES))
    assert loads(dumps(scenario)) == scenario
    assert len(units) == limits.TYPES
    with pytest.raises(ScenarioError, match="limit of 1,000"):
        validate(replace(scenario, unit_types=units | {"another": UnitType(1, 1, 1)}))


WRONG = [
    (ONE + "unit_types.fast.range = 3", "unit_types.fast: the key 'range' is not in format 1; write format = 2"),
    (ONE + "unit_types.fast.wall_dps = 3", "'wall_dps' is not in format 1; write format = 2"),
    (ONE + "building_types.cannon.splash = 0", "'splash' is not in format 1; write format = 2"),
    (ONE + "building_types.cannon.min_range = 1", "'min_range' is not in format 1; write format = 2"),
    (ONE + "buildings = [{ type = 'hq', x = 0, y = 0, required = true }]", "buildings[1]: the key 'required' is not"),
    (ONE + "deployments = [{ type = 'Archer', x = 0, y = 0 }]", "built-in 'archer' is not in format 1"),
    (ONE + "buildings = [{ type = 'mortar', x = 0, y = 0 }]", "built-in 'mortar' is not in format 1"),
    (ONE + "unit_types.sapper.dps = 3", "'speed' is missing; to change the built-in sapper, write format = 2"),
    (TWO.replace("2", "3"), "format: 3 is not known; this version reads formats 1 and 2"),
    (TWO + "unit_types.archer.range = -1", "archer.range: -1.0 is under the lower limit of 0"),
    (TWO + "unit_types.archer.range = 32.5", "archer.range: 32.5 is over the limit of 32"),
    (TWO + "unit_types.archer.wall_dps = nan", "archer.wall_dps: must be a finite number"),
    (TWO + "unit_types.archer.wall_dps = 'lots'", "archer.wall_dps: must be a number, not 'lots'"),
    (TWO + "unit_types.archer.splash = 1", "unknown key 'splash'"),
    (TWO + "building_types.mortar.range = 3", "min_range: the dead zone of 4.0 is wider than the range of 3.0"),
    (TWO + "building_types.mortar.splash = -2", "mortar.splash: -2.0 is under the lower limit"),
    (TWO + "buildings = [{ type = 'hq', x = 0, y = 0, required = 0 }]", "required: must be true or false, not 0"),
    (TWO + "buildings = [{ type = 'hq', x = 0, y = 0, required = false }]", "buildings: none is required"),
]


@pytest.mark.parametrize(("text", "words"), WRONG, ids=[words for _, words in WRONG])
def test_a_wrong_file_gets_one_line(text, words):
    with pytest.raises(ScenarioError) as caught:
        loads(text)
    assert words in str(caught.value)
    assert "\n" not in str(caught.value)


def test_an_edit_never_leaves_only_optional_buildings():
    for edited in (
        editing.erase(GUN_AND_DEPOT, [(7, 0)]),
        editing.resize(GUN_AND_DEPOT, 5, 3),
        editing.paste(GUN_AND_DEPOT, editing.blank(1, 1), 7, 0),
    ):
        assert edited.buildings == (Building("hq", 0, 0),)


def test_a_pasted_building_stays_optional():
    pasted = editing.paste(GUN_AND_DEPOT, editing.copy_region(GUN_AND_DEPOT, (0, 0), (2, 2)), 3, 0)
    assert pasted.buildings[2] == Building("hq", 3, 0, required=False)


def test_a_pasted_type_takes_a_built_in_name_only_while_the_map_does_not_use_it():
    piece = editing.copy_region(loads(ONE + OWN_TYPES), (0, 0), (3, 1))
    pasted = editing.paste(editing.deploy(Scenario(ROWS), "archer", 7, 2), piece, 0, 0)
    assert pasted.unit_types["archer"] == UNIT_TYPES["archer"]
    assert pasted.unit_types["sapper"] == UnitType(3, 250, 70)
    assert pasted.building_types["mortar"] == BuildingType(1, 500)


def test_siege_defends_a_required_building_with_its_own_enemies():
    armed = editing.change_unit_type(editing.deploy(GUN_AND_DEPOT, "archer", 4, 2), "fast", range=9)
    siege_map = to_siege_map(armed)
    assert siege_map.buildings == (Building("depot", 7, 0), Building("hq", 0, 0, required=False))
    assert to_siege_map(siege_map) == siege_map
    wave, _ = wave_scenario(new_campaign(siege_map, "easy", 0))
    assert wave.unit_types["fast"].range == 0
