"""The saved game, also as version 1.0 wrote it."""

import dataclasses
import json

import pytest
from msgspec.structs import replace

from engine.scenario import ScenarioError, editing, load, loads
from engine.scenario.model import Building
from engine.siege import construction, saves
from engine.siege.campaign import Ruin, new_campaign
from engine.siege.fight import Fight, FightOptions
from engine.siege.map_import import to_siege_map
from engine.siege.players.scripts import SCRIPTS
from engine.siege.players.strategy import Purchase, play
from engine.siege.upgrades import offered_upgrades
from engine.siege.wave_result import campaign_after
from engine.siege.waves import next_army
from tests.support.samples import SAVED
from tests.support.sieges import STONE, built_by, campaign_at, run


def test_a_saved_game_comes_back_whole(tmp_path):
    file = tmp_path / "new" / "game.json"
    built = built_by("builder", campaign_at(wave=9, endless=True, gold=900, map_kind="river", is_ranked=False))
    built = construction.pour_tar(built, [(25, 14)])
    built = replace(built, ruins=(Ruin(26, 15, STONE),), wrecks=(Building("mortar", 27, 12),), score=90)
    assert built.gates and len(built.upgrades) == 9
    for saved in (built, new_campaign(load("castle"), "hard", 1)):
        saves.save_game(saved, file)
        assert saves.load_game(file) == saved
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert saves.load_game(file) == saved


def test_a_map_whose_strongest_building_is_optional_keeps_its_base_through_a_save(tmp_path):
    own = editing.toggle_spawn(editing.blank(30, 12), 1, 1)
    optional = (Building("hq", 15, 1, required=False), Building("cannon", 4, 1, hp=1, required=False))
    own = replace(own, buildings=(*optional, Building("tower", 26, 9)))
    campaign = new_campaign(to_siege_map(own), "easy", 1)  # The window and the command both convert a map first.
    assert campaign.map.buildings[0].type == "tower"
    fight = run(Fight(campaign, FightOptions()), 5)
    fight.outcome = "held"
    after = campaign_after(fight)
    assert after.wrecks == (Building("cannon", 4, 1),)
    for saved in (campaign, after):
        saves.save_game(saved, tmp_path / "game.json")
        assert saves.load_game(tmp_path / "game.json") == saved


def test_a_game_saved_by_1_0_keeps_its_fort_its_waves_and_its_record_and_can_be_won(tmp_path):
    file = SAVED / "1.0/siege-game.json"
    game = saves.load_game(file)
    fort = loads(json.loads(file.read_text(encoding="utf-8"))["fort"])
    assert (game.map.rows, game.map.buildings, game.map.wall_hp) == (fort.rows, fort.buildings, fort.wall_hp)
    assert game.map.building_types["cannon"] == fort.building_types["cannon"]
    assert next_army(game).counts == {"fast": 6, "balanced": 11, "heavy": 2}
    assert next_army(replace(game, wave=6)).counts == {"fast": 22, "balanced": 30, "heavy": 11}
    assert (game.record_key, game.is_ranked, offered_upgrades(game)) == ("normal", True, [])
    saves.save_game(game, tmp_path / "game.json")
    assert saves.load_game(tmp_path / "game.json") == game
    cannons = SCRIPTS["cannons"](game.map)
    strategy = dataclasses.replace(cannons, purchases=(Purchase("stone", (47, 10), (59, 22)), *cannons.purchases))
    assert play(strategy, game).ending == "won"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 3}, "format 3"),
        ({"wave": 7}, "wave"),
        ({"gold": -1}, "gold"),
        ({"level": "hrad"}, "did you mean 'hard'"),
        ({"post": [14, 12]}, "open ground"),
        ({"ruins": [{"x": 900, "y": 1, "letter": "1"}]}, "no wall can have fallen"),
        ({"rules": "house"}, "no rulebook 'house'"),
        ({"map_kind": "moon"}, "map_kind"),
        ({"upgrades": ["masonry"]}, "upgrades"),
        ({"wave": 1, "upgrades": ["wings"]}, "upgrades"),
        ({"gates": [[30, 12]]}, "no wall for the gate"),
        ({"wrecks": [{"type": "hq", "x": 30, "y": 12}]}, "no gun can have fallen"),
        ({"wrecks": [{"type": "cannon", "x": 30, "y": 12}] * 2}, "no gun can have fallen"),
        ({"fort": "rows = 3"}, "fort"),
    ],
)
def test_a_damaged_save_is_refused_with_its_cause(tmp_path, change, cause):
    file = tmp_path / "game.json"
    saves.save_game(campaign_at(), file)
    file.write_text(json.dumps(json.loads(file.read_text()) | change))
    with pytest.raises(ScenarioError, match=f"game.json: .*{cause}"):
        saves.load_game(file)
