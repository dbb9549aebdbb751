"""Archers, sappers, catapults, mortars and optional buildings in the real window."""

import pytest
from msgspec.structs import replace

from engine.battle import Battle
from engine.scenario import BUILDING_TYPES, UNIT_TYPES, dumps, load, loads
from game.sandbox import messages
from game.sandbox.unit_report import report_on
from game.settings import MIN_WINDOW_SIZE


def test_add_a_unit_type_and_give_it_a_range(start):
    player = start("blank")
    player.click("sapper", "add type")
    player.enter("Archer")
    assert player.dialogs.is_open
    player.click("Cancel", "add type")
    player.enter(" Grenadier ")
    assert player.session.scenario.unit_types["grenadier"] == UNIT_TYPES["sapper"]
    player.drag(player.at("Range", 0.25))
    player.drag(player.cell(3, 3))
    scenario = loads(dumps(player.session.scenario))
    assert scenario.unit_types["grenadier"].range == pytest.approx(8, abs=1.5)
    assert scenario.unit_types["sapper"] == UNIT_TYPES["sapper"]
    assert scenario.deployments[-1].type == "grenadier"


def test_a_shorter_range_takes_the_dead_zone_with_it(start):
    player = start("dead-zone")
    player.click("Buildings", "mortar")
    player.drag(player.at("Range", 0.08))
    mortar = player.session.scenario.building_types["mortar"]
    assert 0 < mortar.min_range == mortar.range < 4
    player.click("page Rules", "Standard rules and units")
    assert player.session.scenario.building_types["mortar"] == BUILDING_TYPES["mortar"]


def test_place_an_optional_building_and_swap_which_one_is_required(start):
    player = start("blank")
    [depot] = player.session.scenario.buildings
    player.press("8")
    player.drag(player.cell(depot.x, depot.y))
    player.click("optional", "Apply")
    assert player.dialogs.is_open
    player.click("Cancel", "Buildings", "mortar", "place optional")
    player.drag(player.cell(5, 5))
    assert [building.required for building in player.session.scenario.buildings] == [True, False]
    player.press("8")
    for x, y in ((5, 5), (depot.x, depot.y)):
        player.drag(player.cell(x, y))
        player.click("optional", "Apply")
    assert player.session.scenario.buildings[0] == replace(depot, required=False)
    assert player.session.scenario.buildings[1].required


@pytest.mark.parametrize("size", [MIN_WINDOW_SIZE, (1060, 700), (1400, 800)])
def test_the_toolbar_has_room_for_every_type(start, size):
    player = start("blank", size)
    for tool, last_button in (("Units", "×25"), ("Buildings", "place optional")):
        player.click(tool)
        _, top, right, _ = player.places[last_button]
        undo_left, undo_top, _, _ = player.places["undo"]
        assert right <= (undo_left if top == undo_top else size[0])


@pytest.mark.parametrize(
    ("name", "sounds"),
    [("dead-zone", {"bow", "blast", "victory"}), ("sappers-first", {"pick"}), ("out-of-range", {"catapult"})],
)
def test_each_weapon_is_heard_and_changes_no_battle(start, monkeypatch, name, sounds):
    player = start(name)
    heard = set()
    monkeypatch.setattr(player.window.host.audio, "play", heard.update)
    player.press("d")
    battle = player.session.battles[1]
    while not sounds <= heard and not battle.outcome:
        player.wait(1, 0.2)
    assert sounds <= heard
    assert Battle(load(name), battle.planner_name).run(battle.seconds).state_hash == battle.result().state_hash


def test_the_plan_says_which_optional_buildings_it_takes():
    battle = Battle(load("optional-guns"), "army")
    battle.run(3)
    sentence = messages.describe_optional(battle, battle.explain(0).agenda)
    assert sentence == "Optional: it takes cannon 2, and leaves cannon 3 and depot 4."
    assert messages.name_at(battle, (20, 6)) == "optional cannon 2"
    assert messages.count_buildings(battle.scenario) == "4 buildings, 3 of them optional"
    assert sorted(target.number for target in report_on(battle, 0).named_targets) == [1, 2, 3, 4]


def test_shooting_over_a_wall_is_not_called_walking():
    battle = Battle(load("over-the-wall"), "squad")
    battle.run(2)
    report = report_on(battle, 0)
    explanation = report.explanation
    assert [messages.manner_of(way) for way in (explanation.plan, explanation.other_way)] == ["Shoot over", "Break"]
    assert report.candidate_names[explanation.candidates.index(explanation.plan)].endswith(", over wall")


def test_an_island_does_not_flatten_the_heat_map(start):
    player = start("spread-out")
    player.press("d")
    player.wait(10, 0.2)
    heat = player.tab.panels[1].tracker.heat
    assert 0 < heat.low < heat.high < 60
