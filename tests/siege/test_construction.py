"""Maps, purchases, waves and the saved game."""

import json

import pytest
from msgspec.structs import replace

from engine.scenario import ScenarioError, editing, load, shapes
from engine.scenario.model import Spawn, WallHp
from engine.siege import construction, repairs, rules, saves
from engine.siege.campaign import Ruin, new_campaign
from engine.siege.map_import import to_siege_map
from engine.siege.map_queries import cells_around_base, find_bridges
from engine.siege.maps import river_map, seeded_map
from engine.siege.waves import WAVES, wave_scenario
from engine.sim.site import new_site
from engine.sim.site_grid import copy_as_nav_grid

WOOD, STONE, IRON = (kind.letter for kind in rules.walls_on_sale())


@pytest.fixture
def campaign():
    return new_campaign(river_map(), "normal", 7)


@pytest.mark.parametrize("seed", range(25))
def test_every_seeded_map_has_three_bridges_and_no_other_crossing(seed):
    scenario = seeded_map(seed)
    assert scenario == seeded_map(seed) != seeded_map(seed + 1)
    grid = copy_as_nav_grid(new_site(scenario))
    goal = cells_around_base(scenario)[0]
    assert len(scenario.spawns) == len(find_bridges(scenario)) == 3
    assert all(grid.find_path((camp.x, camp.y), goal) for camp in scenario.spawns)
    for cell in (cell for ends in find_bridges(scenario) for cell in shapes.line(*ends)):
        grid.set_cell(cell, float("inf"))
    assert not any(grid.find_path((camp.x, camp.y), goal) for camp in scenario.spawns)


def test_a_map_that_cannot_be_used_says_why():
    empty = editing.blank(20, 9)
    with_base = editing.place_building(empty, "hq", 15, 3)
    cut_off = editing.paint(editing.toggle_spawn(with_base, 1, 1), shapes.line((9, 0), (9, 8)), "~")
    for scenario, cause in (
        (editing.place_building(empty, "cannon", 3, 3), "no base"),
        (with_base, "nowhere to come from"),
        (cut_off, "could reach the base"),
        (editing.blank(200, 20), "200 by 20"),
    ):
        with pytest.raises(ScenarioError, match=cause):
            to_siege_map(scenario)


def test_walls_cost_their_price_as_far_as_the_gold_goes(campaign):
    row = shapes.line((40, 14), (49, 14))
    built = construction.build_walls(campaign, row, STONE)
    assert (built.gold, built.map.rows[14][40:50]) == (campaign.gold - 30, STONE * 10)
    assert construction.build_walls(replace(campaign, gold=13), row, IRON).map.rows[14][40:43] == IRON * 2 + "."
    assert construction.sell(built, row) == replace(campaign, gold=campaign.gold - 15)
    with pytest.raises(construction.Refused, match="as strong"):
        construction.build_walls(built, row, WOOD)


@pytest.mark.parametrize(
    ("cell", "cause"),
    [((5, 16), "camp"), ((26, 16), "on bridge"), ((52, 15), "building"), ((-1, 3), "off the map"), ((50, 16), "Comm")],
)
def test_where_nothing_can_be_built(campaign, cell, cause):
    for build in (
        lambda: construction.build_walls(campaign, [cell], WOOD),
        lambda: construction.build_cannon(campaign, cell),
    ):
        with pytest.raises(construction.Refused, match=cause):
            build()


def test_repairs_come_in_order_of_need(campaign):
    scenario = construction.build_walls(campaign, [(44, 14)], IRON).map
    scenario = replace(scenario, wall_hp=(WallHp(44, 14, 250),), buildings=(replace(scenario.buildings[0], hp=2500),))
    damaged = replace(campaign, map=scenario, ruins=(Ruin(44, 15, STONE),), allies=5)
    assert repairs.repair_price(damaged) == 37  # 500 / 25 + 3 + 12 + 1.5
    repaired = repairs.repair(damaged)
    assert (repaired.gold, repaired.allies, repaired.base_health, repaired.ruins) == (campaign.gold - 37, 6, 1, ())
    assert (repaired.map.rows[15][44], repaired.map.wall_hp) == (STONE, ())
    partly = repairs.repair(replace(damaged, gold=23))
    assert (partly.gold, partly.allies, partly.base_health, partly.ruins) == (0, 5, 1, ())


def test_waves_grow_and_are_the_same_on_every_level(campaign):
    waves = [wave_scenario(replace(campaign, wave=wave)) for wave in range(len(WAVES))]
    strengths = [sum(wave.unit_types[landing.type].hp for landing in wave.deployments) for wave in waves]
    assert strengths == sorted(set(strengths))
    assert all(wave_scenario(replace(campaign, wave=4, level=level)) == waves[4] for level in rules.LEVELS)


@pytest.mark.parametrize(("gap", "camp"), [(5, Spawn(2, 5)), (26, Spawn(2, 27))])
def test_a_wave_comes_from_the_camp_nearest_the_weak_point(campaign, gap, camp):
    wall = [(35, y) for y in range(campaign.map.height) if y != gap]
    for seed in range(5):
        wave = wave_scenario(replace(campaign, seed=seed, map=editing.paint(campaign.map, wall, "5")))
        assert {(landing.x, landing.y) for landing in wave.deployments} == {(camp.x, camp.y)}


def test_a_saved_game_comes_back_whole(campaign, tmp_path):
    file = tmp_path / "new" / "game.json"
    built = replace(construction.build_cannon(campaign, (46, 12)), wave=3, ruins=(Ruin(44, 15, STONE),), score=90)
    for saved in (built, new_campaign(load("castle"), "hard", 1)):
        saves.save_game(saved, file)
        assert saves.load_game(file) == saved
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert saves.load_game(file) == saved


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2}, "format 2"),
        ({"wave": 7}, "wave"),
        ({"gold": -1}, "gold"),
        ({"level": "hrad"}, "did you mean 'hard'"),
        ({"post": [27, 14]}, "open ground"),
        ({"ruins": [{"x": 900, "y": 1, "letter": "1"}]}, "no wall can have fallen"),
        ({"fort": "rows = 3"}, "fort"),
    ],
)
def test_a_damaged_save_is_refused_with_its_cause(campaign, tmp_path, change, cause):
    file = tmp_path / "game.json"
    saves.save_game(campaign, file)
    file.write_text(json.dumps(json.loads(file.read_text()) | change))
    with pytest.raises(ScenarioError, match=f"game.json: .*{cause}"):
        saves.load_game(file)
