"""The rulebooks, and the waves and upgrades that come from them."""

from collections import Counter
from importlib import resources

import pytest
from msgspec.structs import replace

from engine.scenario import ScenarioError, load
from engine.scenario.model import Spawn
from engine.siege import campaign as campaign_module
from engine.siege import rules
from engine.siege.construction import Refused
from engine.siege.fight import Fight, FightOptions
from engine.siege.rulebook import STANDARD, load_rulebook, parse_rulebook
from engine.siege.state import COMMANDER
from engine.siege.upgrades import MAX_REPEATS, choose_upgrade, offered_upgrades, upgraded_map
from engine.siege.waves import next_army, wave_scenario
from tests.support.sieges import OBSIDIAN, STONE, built_by, campaign_at, painted, run

TEXT = (resources.files("engine.siege") / "rulebooks/standard.toml").read_text(encoding="utf-8")
BOOK = load_rulebook(STANDARD)
OGRE = '\n[enemies.ogre]\ncalled = "ogre"\nhint = "Big."\nspeed = 2\ndps = 9\nhp = 777\nthreat = 5\npoints = 1\n'


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[themes]", OGRE + "[themes]", "enemies.ogre: no theme has this enemy"),
        ("rabble = { peasant", "rabble = { paesant", "themes.rabble: there is no enemy 'paesant'; did you mean"),
        ("[themes]", "[themes]\nlost = { fast = 1 }", "themes.lost: no wave has this theme"),
        ('["rabble", "warband"]', '["rubble", "warband"]', r"waves\[1\]: there is no theme 'rubble'"),
        ('"cannon.dps"', '"cannon.splash"', "upgrades.grapeshot: there is no statistic 'cannon.splash'"),
        ("raids = true", "raid = true", "unknown field `raid`"),
        ("points = 2\n", "points = -2\n", "points"),
        ('key = "B"', 'key = "C"', "buildings: two have the key C"),
        ('key = "B"', "", "buildings.mortar: a building with a price needs a key"),
        ("income = ", "range = ", "buildings.mine: it has neither a price nor an income"),
        ("[themes]", "[themes", "line"),
    ],
)
def test_a_wrong_entry_is_an_error(old, new, cause):
    assert old in TEXT
    with pytest.raises(ScenarioError, match=cause):
        parse_rulebook(TEXT.replace(old, new, 1))


def test_an_enemy_that_is_added_as_data_lands(monkeypatch):
    book = parse_rulebook(TEXT.replace("= { peasant", "= { ogre = 3, peasant") + OGRE)
    monkeypatch.setattr(campaign_module, "load_rulebook", lambda _name: book)
    fight = run(Fight(campaign_at(), FightOptions()), 4)
    assert (fight.world.troops.full_hp == 777).sum() == next_army(fight.campaign).counts["ogre"] > 0


@pytest.mark.parametrize("wave", range(len(BOOK.waves)))
def test_the_make_up_that_is_shown_is_what_lands_whatever_the_build(wave):
    campaign = campaign_at(seed=3, wave=wave)
    counts = next_army(campaign).counts
    for other in (campaign, built_by("builder", campaign)):
        scenario, by_camp = wave_scenario(other)
        assert Counter(landing.type for landing in scenario.deployments) == counts
        assert sum(by_camp.values()) == sum(counts.values())
    threat = sum(BOOK.enemies[name].threat * count for name, count in counts.items())
    assert threat == pytest.approx(BOOK.waves[wave].strength, rel=0.08)
    easy, hard = (sum(next_army(replace(campaign, level=level)).counts.values()) for level in ("easy", "hard"))
    assert easy < sum(counts.values()) < hard


def test_waves_change_with_the_seed_and_end_in_hundreds():
    campaign = campaign_at(wave=len(BOOK.waves) - 1)
    armies = [next_army(replace(campaign, seed=seed)) for seed in range(20)]
    assert len({tuple(army.counts.items()) for army in armies}) == 20
    assert min(sum(army.counts.values()) for army in armies) > 300


def test_endless_waves_keep_growing_with_a_bounded_crowd():
    campaign = campaign_at(endless=True)
    hit_points = []
    for wave in (6, 12, 30, 60):
        scenario, _ = wave_scenario(replace(campaign, wave=wave))
        assert scenario.unit_count <= rules.MAX_ENEMIES_PER_WAVE + len(BOOK.enemies)
        hit_points.append(sum(scenario.unit_types[landing.type].hp for landing in scenario.deployments))
    assert hit_points == sorted(set(hit_points))
    assert run(Fight(replace(campaign, wave=rules.MAX_WAVES - 1), FightOptions()), 1).enemies_alive > 0


@pytest.mark.parametrize(("gap", "camp"), [(4, Spawn(2, 4)), (24, Spawn(2, 24))])
def test_a_wave_comes_from_the_camp_nearest_the_weak_point(gap, camp):
    campaign = painted(campaign_at(), [(22, y) for y in range(29) if y != gap], OBSIDIAN)
    for seed in range(5):
        assert list(wave_scenario(replace(campaign, seed=seed))[1]) == [camp]


def test_one_of_three_upgrades_follows_each_wave():
    assert offered_upgrades(campaign_at()) == []
    offers = {tuple(offered_upgrades(campaign_at(seed=seed, wave=1))) for seed in range(10)}
    assert len(offers) > 5
    assert all(len(set(offer)) == 3 for offer in offers)
    campaign = campaign_at(wave=1)
    offer = offered_upgrades(campaign)
    assert offered_upgrades(choose_upgrade(campaign, offer[1])) == []
    with pytest.raises(Refused):
        choose_upgrade(campaign, next(name for name in BOOK.upgrades if name not in offer))


def test_upgrades_run_out_and_those_for_mines_need_a_mine():
    chosen = built_by("idle", campaign_at(wave=99, endless=True, scenario=load("castle"))).upgrades
    assert Counter(chosen) == {name: MAX_REPEATS for name in BOOK.upgrades if name != "deep shafts"}


def test_upgrades_reach_the_fight():
    plain = painted(built_by("cannons", campaign_at()), [(25, 14)], STONE)
    better = replace(plain, upgrades=("grapeshot", "grapeshot", "masonry", "plate armour", "full quivers"))
    before, after = (Fight(replace(each, map=upgraded_map(each)), FightOptions()) for each in (plain, better))
    assert after.world.site.buildings.dps[-1] == pytest.approx(1.2**2 * before.world.site.buildings.dps[-1])
    assert after.mirror.grid.wall_hp_at((25, 14)) == pytest.approx(1.3 * 250)
    assert after.world.troops.hp[COMMANDER] == pytest.approx(1.5 * BOOK.commander.hp)
    assert after.abilities.by_name["volley"].cooldown == pytest.approx(0.65 * BOOK.abilities["volley"].cooldown)
