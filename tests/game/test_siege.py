"""Siege, played through the real window."""

import numpy as np
import pytest
from msgspec.structs import replace

from engine.scenario import editing, save
from engine.siege import rules, saves
from engine.siege.campaign import new_campaign
from engine.siege.maps import river_map
from engine.siege.state import COMMANDER
from game.siege.saves import SiegeSaves
from game.siege.session import Phase


def open_siege(start, **options):
    player = start(**options)
    player.click("Siege")
    player.wait(4)
    return player, player.window.shell.tab.inner


def spot(play, x, y):
    return play.pane.camera.to_screen(play.pane.box, x + 0.5, y + 0.5)


def finish_wave(player, session):
    while not session.fight.verdict:
        session.fight.step()
    player.wait(10, 0.25)


@pytest.mark.parametrize("size", [(1400, 800), (700, 560)])
def test_building_a_wave_and_coming_back(start, size):
    player, play = open_siege(start, size=size)
    session = play.session
    player.click("New game", "Stone")
    player.drag(spot(play, 47, 10), spot(play, 59, 22))
    player.press("c")
    player.drag(spot(play, 49.5, 12.5))
    player.drag(spot(play, 49.5, 19.5))
    player.press("ctrl+z")
    assert session.game.gold == rules.FIRST_GOLD - 48 * 3 - rules.CANNON_PRICE
    assert [(building.x, building.y) for building in session.game.fort.buildings[1:]] == [(49, 12)]
    player.drag(spot(play, 27, 14))
    assert "cannot build" in player.dialogs.notice
    player.click("start wave")
    for name in ("formation", "horde", "faster", "overlay 7"):
        assert player.places[name][2] <= size[0]
    finish_wave(player, session)
    assert (session.phase, session.game.wave) == (Phase.BUILD, 1)
    player, again = open_siege(start)
    player.click("continue")
    assert again.session.game == session.game


def test_every_key_of_a_wave(start):
    player, play = open_siege(start)
    session = play.session
    player.click("New game")
    player.press("space")
    siege = session.fight.siege
    player.drag(spot(play, 36, 16))
    for key in "fgkpt":
        player.press(key)
    player.wait(16, 0.25)
    assert (siege.formation, siege.guarding, siege.bodies.kinematic, siege.decisions.predictable) == (
        2,
        True,
        True,
        True,
    )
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


def test_a_loss_keeps_the_score_and_offers_the_seed_again(start, home):
    player, play = open_siege(start)
    session = play.session
    session.begin(replace(new_campaign(river_map(), "easy", 5), wave=6, score=40))
    player.press("space")
    finish_wave(player, session)
    assert (session.phase, session.is_best) == (Phase.END, True)
    assert saves.load_scores(home / "siege-scores.json") == {"easy": session.game.score}
    assert not (home / "siege-game.json").exists()
    player.click("Play this seed again")
    assert session.game == new_campaign(river_map(), "easy", 5)


def test_the_players_own_map(start, tmp_path):
    player, play = open_siege(start)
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
    assert (play.session.phase, play.session.game.fort.width) == (Phase.BUILD, 30)


def test_a_damaged_save_is_reported_and_kept(tmp_path):
    (tmp_path / "siege-game.json").write_text('{"format": 1, "se')
    keeping = SiegeSaves(tmp_path)
    assert keeping.game is None
    assert "siege-game.json: it is damaged" in keeping.troubles[0]
    keeping.keep(game := new_campaign(river_map(), "easy", 0))
    assert (tmp_path / "siege-game-damaged-1.json").read_text() == '{"format": 1, "se'
    assert SiegeSaves(tmp_path).game == game
