"""Maps, purchases and repairs."""

import pytest
from msgspec.structs import replace

from engine.scenario import ScenarioError, editing, shapes
from engine.scenario.model import Building, WallHp
from engine.siege import construction, repairs
from engine.siege.campaign import Ruin, new_campaign
from engine.siege.map_import import to_siege_map
from engine.siege.map_queries import cells_around, cells_around_base, find_bridges
from engine.siege.maps import BUILT_IN_MAPS, river_map, seeded_map
from engine.sim.site import new_site
from engine.sim.site_grid import copy_as_nav_grid
from tests.support.sieges import IRON, STONE, WOOD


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


@pytest.mark.parametrize("kind", BUILT_IN_MAPS)
@pytest.mark.parametrize("seed", range(8))
def test_every_camp_can_walk_to_the_base_and_to_both_mines(kind, seed):
    campaign = new_campaign(BUILT_IN_MAPS[kind].make(seed), "easy", seed)
    grid = copy_as_nav_grid(new_site(campaign.map))
    assert campaign.mines() == [1, 2]
    for building in campaign.map.buildings:
        field = grid.flow_field(cells_around(campaign.map, building))
        assert all(field.is_reachable((camp.x, camp.y)) for camp in campaign.map.spawns)


def test_a_map_keeps_a_cannon_of_its_own_design():
    plain = editing.toggle_spawn(editing.place_building(editing.blank(30, 9), "hq", 25, 3), 1, 1)
    assert to_siege_map(plain).building_types["cannon"] == river_map().building_types["cannon"]
    assert to_siege_map(editing.change_building_type(plain, "cannon", dps=77)).building_types["cannon"].dps == 77


def test_walls_cost_their_price_as_far_as_the_gold_goes(campaign):
    row = shapes.line((24, 12), (33, 12))
    built = construction.build_walls(campaign, row, STONE)
    assert (built.gold, built.map.rows[12][24:34]) == (campaign.gold - 30, STONE * 10)
    assert construction.build_walls(replace(campaign, gold=13), row, IRON).map.rows[12][24:27] == IRON * 2 + "."
    assert construction.sell(built, row) == replace(campaign, gold=campaign.gold - 15)
    with pytest.raises(construction.Refused, match="as strong"):
        construction.build_walls(built, row, WOOD)


def test_gates_and_tar_are_bought_and_sold(campaign):
    gate = construction.build_gate(campaign, (30, 12))
    assert (gate.gold, gate.gates, gate.map.rows[12][30]) == (campaign.gold - 8 - 3, ((30, 12),), STONE)
    stronger = construction.build_walls(gate, [(30, 12)], IRON)
    assert stronger.gates == gate.gates
    with pytest.raises(construction.Refused, match="A gate stands there"):
        construction.build_gate(stronger, (30, 12))
    assert construction.sell(stronger, [(30, 12)]) == replace(campaign, gold=stronger.gold + (8 + 6) // 2)
    cells = shapes.line((28, 14), (31, 14))
    tar = construction.pour_tar(campaign, cells)
    assert (tar.gold, construction.tar_cells(tar)) == (campaign.gold - 8, cells)
    assert construction.sell(tar, cells) == replace(campaign, gold=campaign.gold - 4)


def test_a_marsh_is_not_tar_and_a_mine_is_not_for_sale():
    campaign = new_campaign(BUILT_IN_MAPS["pass"].make(0), "easy", 0)
    assert construction.tar_cells(campaign) == []
    with pytest.raises(construction.Refused, match="can be sold"):
        construction.sell(campaign, shapes.rectangle((0, 0), (53, 28), filled=True))
    with pytest.raises(construction.Refused, match="on sale"):
        construction.build_gun(campaign, "mine", (30, 8))


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ((5, 14), "camp"),
        ((14, 14), "on bridge"),
        ((18, 14), "near a bridge"),
        ((39, 14), "building"),
        ((-1, 3), "off the map"),
        ((36, 14), "Commander"),
    ],
)
def test_where_nothing_can_be_built(campaign, cell, cause):
    for build in (
        lambda: construction.build_walls(campaign, [cell], WOOD),
        lambda: construction.build_gun(campaign, "cannon", cell),
        lambda: construction.build_gate(campaign, cell),
        lambda: construction.pour_tar(campaign, [cell]),
    ):
        with pytest.raises(construction.Refused, match=cause):
            build()


def test_repairs_come_in_order_of_need(campaign):
    scenario = construction.build_walls(campaign, [(44, 14)], IRON).map
    base, *mines = scenario.buildings
    scenario = replace(scenario, wall_hp=(WallHp(44, 14, 250),), buildings=(replace(base, hp=1500), *mines))
    wreck = Building("cannon", 42, 10)
    damaged = replace(campaign, map=scenario, ruins=(Ruin(44, 15, STONE),), wrecks=(wreck,), allies=5)
    assert repairs.repair_price(damaged) == 68  # 3 + 70 / 2 + 500 / 25 + 8 + 1.5
    repaired = repairs.repair(damaged)
    assert (repaired.gold, repaired.allies, repaired.base_health, repaired.ruins) == (campaign.gold - 68, 6, 1, ())
    assert (repaired.map.rows[15][44], repaired.map.wall_hp) == (STONE, ())
    assert (repaired.map.buildings[-1], repaired.wrecks) == (wreck, ())
    partly = repairs.repair(replace(damaged, gold=38))
    assert (partly.gold, partly.allies, partly.base_health, partly.ruins, partly.wrecks) == (0, 5, 0.75, (), ())


def test_building_on_a_wreck_clears_it(campaign):
    wrecked = replace(campaign, wrecks=(Building("cannon", 42, 10),))
    assert construction.build_walls(wrecked, [(43, 11)], WOOD).wrecks == ()
