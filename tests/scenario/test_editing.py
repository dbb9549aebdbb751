"""The editor's functions do what they say, and never make an invalid scenario."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.scenario import ScenarioError, dumps, loads, validate
from engine.scenario import editing as e
from engine.scenario.model import Building, BuildingType, Deployment, Edit, Spawn, UnitType, WallHp

START = loads('''
format = 1
map = """
..1...
..1...
s.1..~
"""
buildings = [{ type = "tower", x = 3, y = 0 }]
deployments = [{ type = "sapper", x = 0, y = 0 }, { type = "fast", x = 2, y = 1, time = 2 }]
spawns = [{ x = 0, y = 0 }]
wall_hp = [{ x = 2, y = 0, hp = 7 }]
edits = [{ time = 1, x = 1, y = 2, cell = "2" }]
unit_types.sapper = { speed = 2, dps = 400, hp = 80 }
terrain.s = { name = "sand", cost = 2 }
''')

coordinate = st.integers(-1, 6)
cell = st.tuples(coordinate, coordinate)
cells = st.builds(e.line, cell, cell) | st.builds(e.rectangle, cell, cell, filled=st.booleans())
letter, time = st.sampled_from(".f15#~"), st.sampled_from([0, 0.02, 1, 2.5])


def copy_and_paste(scenario, own, corner, opposite, to):
    return e.paste(scenario, e.copy_region(scenario if own else START, corner, opposite), *to)


actions = st.one_of(
    st.tuples(st.just(action), *arguments)
    for action, *arguments in [
        (e.paint, cells, letter),
        (e.erase, cells),
        (e.place_building, st.sampled_from(["depot", "Tower", "hq"]), coordinate, coordinate, st.booleans()),
        (e.set_hp, coordinate, coordinate, st.none() | st.floats(1, 1e9)),
        (e.toggle_spawn, coordinate, coordinate),
        (e.deploy, st.just("heavy"), coordinate, coordinate, time),
        (e.add_edits, cells, letter, time),
        (e.to_opening_wave, st.lists(st.integers(0, 4))),
        (e.resize, st.integers(1, 8), st.integers(1, 8), st.tuples(st.integers(-2, 2), st.integers(-2, 2))),
        (copy_and_paste, st.booleans(), cell, cell, cell),
    ]
)


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(st.lists(actions, min_size=6, max_size=20))
def test_any_sequence_of_actions_stays_valid(sequence):
    scenario, before = START, dumps(START)
    for action, *arguments in sequence:
        scenario = action(scenario, *arguments)
        validate(scenario)
    assert loads(dumps(scenario)) == scenario
    assert dumps(START) == before


def test_shapes():
    assert e.line((2, 3), (2, 1)) == [(2, 3), (2, 2), (2, 1)]
    assert e.rectangle((0, 2), (0, 0)) == [(0, 0), (0, 1), (0, 2)]
    assert set(e.rectangle((2, 2), (0, 0), filled=True)) - set(e.rectangle((0, 0), (2, 2))) == {(1, 1)}


def test_paint_skips_buildings_and_drops_what_it_buries():
    painted = e.paint(START, e.line((-2, 0), (9, 0)), "#")
    assert painted.rows == ("###..#", *START.rows[1:])
    assert (painted.deployments, painted.spawns, painted.wall_hp) == (START.deployments[1:], (), ())


def test_an_action_with_nowhere_to_act_returns_the_same_scenario():
    assert e.paint(START, [(2, 0), (3, 0), (-1, 0)], "1") is START
    assert e.erase(START, [(1, 0)]) is START
    assert e.place_building(START, "tower", 1, 0) is START
    assert e.deploy(START, "fast", 5, 2, time=9) is START
    assert e.toggle_spawn(START, 4, 1) is START
    assert e.set_hp(START, 0, 0, 5) is START


def test_erase_takes_a_whole_building():
    erased = e.erase(START, [(4, 1), (2, 0), (1, 2)])
    assert (erased.rows[0], erased.buildings, erased.wall_hp, erased.edits) == ("......", (), (), ())


def test_things_are_added_and_changed():
    assert e.place_building(START, "Depot", 0, 0).deployments == START.deployments[1:]
    assert e.set_hp(START, 4, 1, 9).buildings == (Building("tower", 3, 0, 9),)
    assert e.set_hp(START, 2, 0, 9).wall_hp == (WallHp(2, 0, 9),)
    assert e.toggle_spawn(e.toggle_spawn(START, 1, 1), 0, 0).spawns == (Spawn(1, 1),)
    assert e.deploy(START, "Fast", 0, 0).deployments == (*START.deployments, Deployment("fast", 0, 0))
    assert e.add_edits(START, [(3, 0), (5, 0)], "1", 4).edits == (*START.edits, Edit(4, 5, 0, "1"))
    assert e.change_unit_type(START, "fast", dps=0).unit_types["fast"] == UnitType(4, 0, 60)
    assert e.change_settings(START, classic_max_walk=9).settings.classic_max_walk == 9


def test_types_are_added_and_changed():
    added = e.add_building_type(e.add_unit_type(START, "Ram", UnitType(1, 0, 9, 0, 5)), "Hut", BuildingType(1, 5))
    changed = loads(dumps(e.change_building_type(added, "hut", range=3, dps=1, splash=2)))
    assert changed.unit_types["ram"] == UnitType(1, 0, 9, 0, 5)
    assert changed.building_types["hut"] == BuildingType(1, 5, 3, 1, splash=2)


def test_restoring_the_built_in_types_spares_a_maps_own_sapper():
    changed = e.change_building_type(e.change_unit_type(START, "archer", range=9), "mortar", splash=5)
    assert e.restore_built_in_types(changed) == START


def test_a_building_can_be_optional_while_another_is_required():
    two = e.set_required(e.place_building(START, "depot", 0, 1), 4, 1, False)
    assert [building.required for building in two.buildings] == [False, True]
    assert e.place_building(e.blank(3, 3), "depot", 0, 0, required=False).buildings[0].required


def test_the_opening_wave_lands_on_the_nearest_open_cell():
    assert e.to_opening_wave(START, [1]).deployments == (START.deployments[0], Deployment("fast", 1, 1))


def test_resize_shifts_and_crops():
    resized = e.resize(START, 5, 2, (1, -1))
    assert resized.rows == ("...1.", ".s.1.")
    assert (resized.buildings, resized.deployments) == ((), (Deployment("fast", 3, 0, 1, 2),))


def test_paste_brings_its_own_types_and_terrain():
    pasted = e.paste(e.blank(5, 3), e.copy_region(START, (2, 2), (0, 0)), 2, 0)
    assert pasted.rows == ("....1", "....1", "..s.1")
    assert (pasted.terrain, pasted.unit_types, pasted.wall_hp) == (START.terrain, START.unit_types, (WallHp(4, 0, 7),))


@pytest.mark.parametrize(
    "action",
    [
        lambda: e.blank(0, 5),
        lambda: e.resize(START, 5, 10**9),
        lambda: e.paint(START, [(0, 0)], "?"),
        lambda: e.deploy(START, "fast", 0, 0, count=250_000),
        lambda: e.set_hp(START, 2, 0, 0),
        lambda: e.change_unit_type(START, "fast", speed=0),
        lambda: e.change_building_type(START, "mortar", range=1),
        lambda: e.change_building_type(START, "tower", size=3),
        lambda: e.add_unit_type(START, "Fast", UnitType(1, 1, 1)),
        lambda: e.add_unit_type(START, "", UnitType(1, 1, 1)),
        lambda: e.add_building_type(START, "hut", BuildingType(0, 1)),
        lambda: e.set_required(START, 3, 0, False),
        lambda: e.change_settings(START, max_candidates=0),
        lambda: e.paste(loads(dumps(START) + "[building_types.tower]\nsize = 1"), START, 0, 0),
    ],
)
def test_wrong_values_are_refused(action):
    with pytest.raises(ScenarioError):
        action()
