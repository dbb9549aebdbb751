"""Siege, played through the real window."""

import numpy as np
import pytest
from msgspec.structs import replace

from engine.scenario import editing, save
from engine.siege import rules, saves
from engine.siege.campaign import new_campaign
from engine.siege.fight import Fight, FightOptions
from engine.siege.maps import river_map
from engine.siege.state import COMMANDER
from engine.siege.waves import WAVES
from game.cli.profile import _measure_siege
from game.siege.overlay_drawing import _MAX_PATHS, _is_sampled
from game.siege.saves import SiegeSaves
from game.siege.session import Phase


def open_siege(start, **options):
    player = start(**options)
    player.click("Siege")
    player.wait(4)
    return player, player.window.shell.tab.inner


def screen_point(tab, x, y):
    return tab.pane.camera.to_screen(tab.pane.box, x + 0.5, y + 0.5)


def finish_wave(player, session):
    while not session.fight.outcome:
        session.fight.step()
    player.wait(10, 0.25)


@pytest.mark.parametrize("size", [(1400, 800), (700, 560)])
def test_building_a_wave_and_coming_back(start, size):
    player, tab = open_siege(start, size=size)
    session = tab.session
    player.click("New game", "Stone")
    player.drag(screen_point(tab, 47, 10), screen_point(tab, 59, 22))
    player.press("c")
    player.drag(screen_point(tab, 49.5, 12.5))
    player.drag(screen_point(tab, 49.5, 19.5))
    player.press("ctrl+z")
    assert session.campaign.gold == rules.STARTING_GOLD - 48 * 3 - rules.CANNON_PRICE
    assert [(building.x, building.y) for building in session.campaign.map.buildings[1:]] == [(49, 12)]
    player.drag(screen_point(tab, 27, 14))
    assert "cannot build" in player.dialogs.notice
    player.click("start wave")
    for name in ("formation", "horde", "faster", "overlay 7"):
        assert player.places[name][2] <= size[0]
    finish_wave(player, session)
    assert (session.phase, session.campaign.wave) == (Phase.BUILD, 1)
    player, reopened = open_siege(start)
    player.click("continue")
    assert reopened.session.campaign == session.campaign


def test_every_key_of_a_wave(start):
    player, tab = open_siege(start)
    session = tab.session
    player.click("New game")
    player.press("space")
    siege = session.fight.siege
    player.drag(screen_point(tab, 36, 16))
    for key in "fgkpt":
        player.press(key)
    player.wait(16, 0.25)
    assert siege.formation == 2
    assert siege.guarding
    assert siege.bodies.kinematic
    assert siege.decisions.predictable
    assert siege.world.troops.count > 300
    assert siege.bodies.x[COMMANDER] < 40
    player.press("escape")
    tick = siege.world.tick
    for key in "1234567":
        before = np.asarray(player.window.screenshot())[200:700]
        player.press(key)
        assert (np.asarray(player.window.screenshot())[200:700] != before).any() or key == "6"  # no cannon stands
        player.press(key)
    player.press("h")
    assert player.dialogs.title == "How to play Siege"
    player.press("escape")
    assert (session.paused, siege.world.tick) == (True, tick)
    player.click("Resume")
    player.wait(4)
    assert siege.world.tick > tick


def test_the_paths_overlay_shows_all_eight_enemies_of_the_first_wave():
    fight = Fight(new_campaign(river_map(), "easy", 0), FightOptions())
    while fight.seconds < 2:
        fight.step()
    enemies = range(fight.siege.first_attacker, fight.world.troops.count)
    assert sum(_is_sampled(fight.siege, enemy, _MAX_PATHS) for enemy in enemies) == 8


def test_the_profile_counts_only_the_enemies(start):
    report = _measure_siege(start().window, frames=30, level="hard", overlays=False)
    assert report["units"] == sum(WAVES[4].values()) + rules.HORDE_SIZE


def test_a_loss_keeps_the_score_and_offers_the_seed_again(start, home):
    player, tab = open_siege(start)
    session = tab.session
    session.begin(replace(new_campaign(river_map(), "easy", 5), wave=6, score=40))
    player.press("space")
    finish_wave(player, session)
    assert (session.phase, session.is_best_score) == (Phase.END, True)
    assert saves.load_scores(home / "siege-scores.json") == {"easy": session.campaign.score}
    assert not (home / "siege-game.json").exists()
    player.click("Play this seed again")
    assert session.campaign == new_campaign(river_map(), "easy", 5)


def test_the_players_own_map(start, tmp_path):
    player, tab = open_siege(start)
    own = editing.place_building(editing.blank(30, 12), "hq", 24, 4)
    save(own, tmp_path / "own.toml")
    player.window.shell.open_file(tmp_path / "own.toml")
    assert player.dialogs.title == "This map will not do"
    player.wait()
    player.press("escape")
    save(editing.toggle_spawn(own, 1, 1), tmp_path / "own.toml")
    player.click("Your own…")
    player.enter(str(tmp_path / "own.toml"))
    player.click("New game")
    assert (tab.session.phase, tab.session.campaign.map.width) == (Phase.BUILD, 30)


def test_a_damaged_save_is_reported_and_kept(tmp_path):
    (tmp_path / "siege-game.json").write_text('{"format": 1, "se')
    files = SiegeSaves(tmp_path)
    assert files.campaign is None
    assert "siege-game.json: it is damaged" in files.warnings[0]
    campaign = new_campaign(river_map(), "easy", 0)
    files.save(campaign)
    assert (tmp_path / "siege-game-damaged-1.json").read_text() == '{"format": 1, "se'
    assert SiegeSaves(tmp_path).campaign == campaign
